! Each way in which an argument or a result crosses between the languages.
module calls
    use, intrinsic :: iso_c_binding
    use support
    use uni20
    implicit none (type, external)
    private
    public :: test_calls

contains

    subroutine test_calls()
        call run('tensors are column-major unless asked otherwise', orders)
        call run('views agree with sections, and count from 0', views)
        call run('a copy permutes as reshape does', permutation)
        call run('scalars may be numbers or tensors', scalars)
        call run('strings pass both ways', strings)
        call run('options and optional results may be given or left out', truncation)
        call run('lists of views and buffers pass', lists)
        call run('a table has a column of extents for each term', tables)
        call run('einsum takes an array of operands', networks)
        call run('a stream calls a Fortran procedure', callback)
    end subroutine

    type(uni20_tensor) function holding(array) result(x)
        real(dp), intent(in), contiguous :: array(..)
        x = tensor(UNI20_F64, shape(array))
        call ok(uni20_upload(stream, x, array))
    end function

    subroutine holds(x, expected, what)
        type(uni20_tensor), intent(in) :: x
        real(dp), intent(in) :: expected(:, :)
        character(*), intent(in) :: what
        real(dp) :: found(size(expected, 1), size(expected, 2))
        call ok(uni20_download(stream, found, x))
        call near([found - expected], what, 1e-14_dp)
    end subroutine

    function matrix(m, n)
        integer, intent(in) :: m, n
        real(dp) :: matrix(m, n)
        matrix = reshape(real(noise(m*n, m)), [m, n])
    end function

    subroutine orders()
        type(uni20_tensor) :: x
        call ok(uni20_tensor_create(x, stream, UNI20_C64, [2_c_int64_t, 3_c_int64_t, 4_c_int64_t]))
        call expect(x%rank == 3 .and. all(x%extents(0:2) == [2, 3, 4]), 'extents')
        call expect(all(x%strides(0:2) == [1, 2, 6]), 'strides')
        call expect(uni20_tensor_is_dense(x), 'dense')
        call expect(.not. uni20_tensor_is_dense(x, UNI20_ROW_MAJOR), 'not row-major')
        call expect(uni20_tensor_size(uni20_broadcast(x, [2_c_int64_t**33, x%extents(0:2)])) == 24*2_c_int64_t**33, &
            'a size above 32 bits')
        call ok(uni20_tensor_destroy(x))
    end subroutine

    subroutine views()
        real(dp) :: a(4, 6)
        type(uni20_tensor) :: x
        integer :: i
        a = matrix(4, 6)
        x = holding(a)
        call holds(uni20_transpose(x), transpose(a), 'transpose')
        call holds(uni20_slice(x, 1, 1, 5, 2), a(:, 2:5:2), 'slice')
        call holds(uni20_reverse(x, 0), a(4:1:-1, :), 'reverse')
        call holds(uni20_reshape(x, [8, 3]), reshape(a, [8, 3]), 'reshape')
        call holds(uni20_broadcast(uni20_select(x, 0, 2), [5, 6]), spread(a(3, :), 1, 5), 'broadcast')
        call holds(uni20_reshape(uni20_diagonal(x, 0, 1), [1, 4]), reshape([(a(i, i), i=1, 4)], [1, 4]), 'diagonal')
        call holds(uni20_view(x%buffer, UNI20_F64, 5, [2, 3], [1, 8]), a(2:3, 2:6:2), 'view')
    end subroutine

    subroutine permutation()
        real(dp) :: a(2, 3, 4), b(4, 2, 3)
        type(uni20_tensor) :: y, sums
        a = reshape(matrix(6, 4), shape(a))
        y = tensor(UNI20_F64, shape(b))
        call ok(uni20_copy(stream, y, uni20_permute(holding(a), [2, 0, 1])))
        call ok(uni20_download(stream, b, y))
        call near([b - reshape(a, shape(b), order=[2, 3, 1])], 'permute')
        sums = tensor(UNI20_F64, [4, 3])
        call ok(uni20_sum_axes(stream, sums, y, [1]))
        call holds(sums, sum(b, dim=2), 'sum_axes')
    end subroutine

    subroutine scalars()
        type(uni20_tensor), target :: alpha
        type(uni20_tensor) :: x
        x = holding(matrix(2, 3))
        alpha = holding(3.0_dp)
        call ok(uni20_scale(stream, x, 0.1_dp, x))
        call holds(x, 0.1_dp*matrix(2, 3), 'all the digits of a number count')
        call ok(uni20_axpby(stream, x, uni20_device_scalar(alpha), x, 2.0))
        call ok(uni20_scale(stream, x, uni20_device_scalar_times(alpha, -1.0_dp, 0.0_dp), x))
        call holds(x, -1.5_dp*matrix(2, 3), 'device scalars')
        call refused(uni20_scale(stream, x, (0.0, 1.0), x), UNI20_ERROR_DTYPE, 'alpha')
    end subroutine

    subroutine strings()
        type(uni20_device) :: host
        type(uni20_device_properties) :: properties
        character(16) :: version
        call ok(uni20_device_open(host, 'host:1   '))
        call expect(uni20_device_name(host)//'.' == 'host:1.', uni20_device_name(host))
        call ok(uni20_device_get_properties(properties, host))
        call expect(properties%kind == UNI20_DEVICE_HOST .and. properties%ordinal == 1, 'properties')
        call ok(uni20_device_close(host))
        call expect(len(uni20_device_name(uni20_device())) == 0, 'a null handle has no name')
        call expect(uni20_string(['a', 'b', c_null_char, 'c'])//uni20_string(['d'])//'.' == 'abd.', 'arrays')
        call expect(len(uni20_string([c_null_char])) == 0, 'an empty text')
        call expect(uni20_string(properties%model) /= '', 'model')
        write (version, '(*(i0, :, "."))') UNI20_VERSION_MAJOR, UNI20_VERSION_MINOR, UNI20_VERSION_PATCH
        call expect(uni20_version_string() == version, uni20_version_string())
    end subroutine

    subroutine truncation()
        type(uni20_tensor) :: a, u, s, vh
        integer(c_int64_t) :: kept
        real(dp) :: weight
        if (.not. has_linear_algebra()) return
        a = holding(reshape([3.0_dp, 0.0_dp, 0.0_dp, 4.0_dp], [2, 2]))
        u = tensor(UNI20_F64, [2, 2])
        s = tensor(UNI20_F64, [2])
        vh = tensor(UNI20_F64, [2, 2])
        call ok(uni20_svd_truncated(stream, u, s, vh, kept, a=a))
        call expect(kept == 2, 'no limits')
        call ok(uni20_svd_truncated(stream, u, s, vh, kept, weight, a, uni20_truncation(max_rank=1), &
            uni20_svd_options(driver=UNI20_SVD_QR)))
        call expect(kept == 1, 'a limit')
        call near([weight - 0.36_dp], 'weight', 1e-14_dp)
        call refused(uni20_svd_values(stream, s, a, uni20_svd_options(driver=99)), UNI20_ERROR_INVALID_ARGUMENT, '99')
    end subroutine

    subroutine lists()
        real(dp) :: a(4, 4)
        type(uni20_tensor) :: x, y
        type(uni20_batch) :: batch
        type(uni20_buffer) :: parts(2)
        a = matrix(4, 4)
        x = holding(a)
        y = tensor(UNI20_F64, shape(a))
        call ok(uni20_batch_create(batch, stream, [uni20_select(y, 1, 0), uni20_select(y, 1, 1)], &
            [uni20_select(x, 0, 3), uni20_select(x, 0, 1)]))
        call ok(uni20_batch_axpby(stream, batch, y%buffer, 2.0, x%buffer, 0.0))
        call ok(uni20_batch_destroy(batch))
        call holds(uni20_slice(y, 1, 0, 2, 1), 2*transpose(a(4:2:-2, :)), 'batch')
        call ok(uni20_batch_create(batch, stream, [y]))
        call ok(uni20_batch_destroy(batch))

        call ok(uni20_buffer_partition(parts, x%buffer, sizes=[4, 8]))
        call holds(uni20_view(parts(2), UNI20_F64, 0, [4, 2], [1, 4]), a(:, 2:3), 'parts back to back')
        y = holding(a)
        call ok(uni20_buffer_partition(parts, y%buffer, [0, 8], [4, 8]))
        call holds(uni20_view(parts(2), UNI20_F64, 0, [4, 2], [1, 4]), a(:, 3:4), 'parts at offsets')
    end subroutine

    subroutine tables()
        real(dp) :: a(4, 4)
        integer(c_int64_t), target :: offsets(2) = 0, strides(2, 2) = reshape([1, 4, 4, 1], [2, 2])
        integer(c_int64_t), target :: straight(2, 2) = reshape([1, 4, 1, 4], [2, 2])
        type(uni20_tensor) :: x, y
        type(uni20_block_table) :: to, from
        type(uni20_batch) :: batch
        a = matrix(4, 4)
        x = holding(a)
        y = tensor(UNI20_F64, shape(a))
        to = uni20_block_table(y%buffer, c_loc(offsets), c_loc(straight))
        from = uni20_block_table(x%buffer, c_loc(offsets), c_loc(strides))
        call ok(uni20_batch_create_sums(batch, stream, UNI20_F64, reshape([4, 4, 4, 4], [2, 2]), &
            cmplx([2, -1], kind=dp), to, from))
        call ok(uni20_batch_sum(stream, batch, y%buffer, 1.0, x%buffer, uni20_buffer(), 0.0))
        call ok(uni20_batch_destroy(batch))
        call holds(y, 2*a - transpose(a), 'sum')
        call refused(uni20_batch_create_products(batch, stream, UNI20_F64, reshape([4, 4], [2, 1]), &
            c=to, a=from, b=from), UNI20_ERROR_INVALID_ARGUMENT, 'needs 3')
        call refused(uni20_batch_create_sums(batch, stream, UNI20_F64, reshape([4, 4], [2, 1]), &
            cmplx([2, -1], kind=dp), to, from), UNI20_ERROR_INVALID_ARGUMENT, 'coefficients has 2')
    end subroutine

    subroutine networks()
        type(uni20_tensor) :: a, b, c, made
        type(uni20_einsum_operand) :: labelled(2)
        type(uni20_scope) :: scope
        type(uni20_einsum_plan) :: plan
        type(uni20_einsum_info) :: info
        real(dp) :: product(2, 2)
        if (.not. has_linear_algebra()) return
        a = holding(matrix(2, 3))
        b = holding(matrix(3, 2))
        c = holding(matrix(2, 2))
        product = matmul(matrix(2, 3), matrix(3, 2))
        call ok(uni20_scope_create(scope))
        call ok(uni20_einsum_new(stream, made, scope, 'ij,jk,kl', [a, b, c]))
        call holds(made, matmul(product, matrix(2, 2)), 'a new result')
        call ok(uni20_scope_destroy(scope))
        call ok(uni20_einsum(stream, c, 2.0, 0.0, 'ij,jk', [a, b]))
        call holds(c, 2*product, 'by a string')
        labelled%tensor = [a, b]
        labelled(1)%labels(0:1) = [1, 2]
        labelled(2)%labels(0:1) = [2, 3]
        call ok(uni20_einsum_plan_create_arrays(plan, c, [1, 3], labelled))
        call ok(uni20_einsum_plan_get_info(info, plan))
        call expect(nint(info%flops) == 24, 'flops')
        call ok(uni20_einsum_run(stream, plan, c, 1.0, 1.0, [a, b]))
        call holds(c, 3*product, 'by a plan')
        call uni20_einsum_plan_destroy(plan)
    end subroutine

    subroutine add_one(counter) bind(c)
        integer(c_int), intent(inout) :: counter
        counter = counter + 1
    end subroutine

    subroutine callback()
        integer(c_int), target :: counter
        counter = 41
        call ok(uni20_stream_call(stream, c_funloc(add_one), c_loc(counter)))
        call ok(uni20_stream_synchronize(stream))
        call expect(counter == 42, 'it ran')
    end subroutine
end module
