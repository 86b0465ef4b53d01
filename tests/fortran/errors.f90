! What the module refuses before C is called, and how the library's own refusals come through.
module errors
    use, intrinsic :: iso_c_binding
    use support
    use uni20
    implicit none (type, external)
    private
    public :: test_errors

contains

    subroutine test_errors()
        call run('a transfer refuses another shape, rank or type, and changes nothing', transfers)
        call run('an unusable tensor gives its own error, whatever the array', unusable)
        call run('an array that outlasts the call must be contiguous', sections)
        call run('an array of components is copied, but not wrapped', components)
        call run('a misaligned complex array is copied, but not wrapped', alignment)
        call run('a lease refuses a pointer that cannot describe its view', pointers)
        call run('arrays that share a count must have one size', lengths)
    end subroutine

    subroutine transfers()
        real(dp) :: a(2, 3), swapped(3, 2), flat(6)
        complex(c_float_complex) :: same_width(2, 3)
        type(uni20_tensor) :: x
        x = tensor(UNI20_F64, shape(a))
        swapped = 7
        call ok(uni20_fill(stream, x, 1))
        call refused(uni20_upload(stream, x, swapped), UNI20_ERROR_SHAPE, '(3, 2)')
        call expect(uni20_last_error()//'.' == 'uni20_upload: array has extents (3, 2), but the tensor has (2, 3).', &
            uni20_last_error())
        call refused(uni20_download(stream, swapped, x), UNI20_ERROR_SHAPE, 'uni20_download: ')
        call refused(uni20_download(stream, flat, x), UNI20_ERROR_RANK, 'extents (6)')
        call refused(uni20_download(stream, flat(1), x), UNI20_ERROR_RANK, 'extents ()')
        call refused(uni20_download(stream, same_width, x), UNI20_ERROR_DTYPE, 'f64')
        call refused(uni20_fill(stream, x, (1.0, 2.0)), UNI20_ERROR_DTYPE, 'imaginary part')
        call refused(uni20_sum_to_host(stream, same_width(1, 1), x), UNI20_ERROR_DTYPE, 'c64')
        call ok(uni20_download(stream, a, x))
        call near([a - 1, swapped - 7], 'unchanged')
    end subroutine

    subroutine unusable()
        real(dp), pointer :: leased(:)
        real(dp) :: a(2)
        type(uni20_tensor) :: x
        type(uni20_access) :: access
        call refused(uni20_download(stream, a, x), UNI20_ERROR_NULL_ARGUMENT, 'no buffer')
        x = tensor(UNI20_F64, [2, 2])
        call refused(uni20_download(stream, a, uni20_select(x, 2, 0)), UNI20_ERROR_OUT_OF_BOUNDS, 'axis is 2')
        call refused(uni20_acquire_read_access_sync(access, uni20_select(x, 0, 2), leased), &
            UNI20_ERROR_OUT_OF_BOUNDS, 'uni20_select')
        call refused(uni20_copy(uni20_stream(), x, x), UNI20_ERROR_NULL_ARGUMENT, 'stream')
        x%rank = 1000
        call refused(uni20_download(stream, a, x), UNI20_ERROR_RANK, '1000')
    end subroutine

    subroutine sections()
        real(dp), pointer :: a(:, :)
        type(uni20_tensor) :: x
        nullify (a)
        call refused(uni20_tensor_wrap(x, device, a), UNI20_ERROR_NULL_ARGUMENT, 'not associated')
        call c_f_pointer(pinned(8*16), a, [4, 4])
        call refused(uni20_tensor_wrap(x, device, a(1:2, :)), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        call refused(uni20_tensor_wrap(x, device, a(4:1:-1, 1)), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        ! Its ends are as far apart as a contiguous array's.
        call refused(uni20_tensor_wrap(x, device, a(2:1:-1, 1:2)), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        call ok(uni20_tensor_wrap(x, device, a(:, 2:3)))
        call ok(uni20_tensor_destroy(x))
        x = tensor(UNI20_F64, [2, 4])
        call refused(uni20_upload_async(stream, x, a(1:2, :)), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        call refused(uni20_download_async(stream, a(::2, :), x), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
    end subroutine

    subroutine components()
        type :: pair
            real(dp) :: first, second
        end type
        type(pair), pointer :: pairs(:, :)
        real(dp), pointer :: firsts(:, :)
        type(uni20_tensor) :: x
        call c_f_pointer(pinned(16*6), pairs, [2, 3])
        pairs%first = reshape(real(noise(6, 1)), [2, 3])
        firsts => pairs%first
        call refused(uni20_tensor_wrap(x, device, pairs%first), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        call refused(uni20_tensor_wrap(x, device, firsts), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        x = tensor(UNI20_F64, [2, 3])
        call refused(uni20_upload_async(stream, x, firsts), UNI20_ERROR_INVALID_ARGUMENT, 'not contiguous')
        call ok(uni20_upload(stream, x, firsts))
        call ok(uni20_download(stream, pairs%second, x))
        call near([pairs%second] - real(noise(6, 1)), 'values')
    end subroutine

    ! Fortran aligns a complex number only as its parts, so a derived type can put one like this.
    subroutine alignment()
        type, bind(c) :: record
            real(dp) :: first
            complex(c_double_complex) :: z(3)
        end type
        type(record), pointer :: r
        type(uni20_tensor) :: x
        call c_f_pointer(pinned(64), r)
        r%z = [(1, 2), (3, 4), (5, 6)]
        call refused(uni20_tensor_wrap(x, device, r%z), UNI20_ERROR_MISALIGNED, 'multiple of 16')
        x = tensor(UNI20_C128, [3])
        call ok(uni20_upload(stream, x, r%z))
        call ok(uni20_fill(stream, uni20_select(x, 0, 0), r%z(2)))
        call ok(uni20_download(stream, r%z, uni20_reverse(x, 0)))
        call ok(uni20_sum_to_host(stream, r%z(2), x))
        call near(abs(r%z - [(5, 6), (11, 14), (3, 4)]), 'values')
    end subroutine

    subroutine pointers()
        complex(c_float_complex), pointer :: plane(:, :), line(:)
        real(dp), pointer :: same_width(:, :)
        type(uni20_tensor) :: x
        type(uni20_access) :: access
        nullify (plane, line, same_width)
        x = tensor(UNI20_C64, [2, 3])
        call refused(uni20_acquire_read_access_sync(access, x, line), UNI20_ERROR_RANK, 'array has rank 1')
        call refused(uni20_acquire_read_access_sync(access, x, same_width), UNI20_ERROR_DTYPE, 'c64')
        call refused(uni20_acquire_read_access_sync(access, uni20_conj(x), plane), UNI20_ERROR_NEEDS_COPY, 'conjugated')
        call refused(uni20_acquire_read_access_sync(access, uni20_transpose(x), plane), UNI20_ERROR_NEEDS_COPY, 'dense')
        call expect(.not. (associated(plane) .or. associated(line) .or. associated(same_width)), 'no pointer is set')
        call ok(uni20_negate(stream, x, x))
    end subroutine

    subroutine lengths()
        type(uni20_tensor) :: x, made
        type(uni20_batch) :: batch
        integer(c_int) :: statuses(1)
        x = tensor(UNI20_F64, [2, 2])
        call refused(uni20_tensor_create_strided(made, stream, UNI20_F64, [2, 2], [1]), &
            UNI20_ERROR_INVALID_ARGUMENT, 'strides has size 1, but extents has size 2')
        call refused(uni20_copy(stream, x, uni20_view(x%buffer, UNI20_F64, 0, [2, 2], [1])), &
            UNI20_ERROR_INVALID_ARGUMENT, 'uni20_copy: src is an invalid view: uni20_view: strides has size 1')
        call refused(uni20_batch_create(batch, stream, [x], [x, x]), UNI20_ERROR_INVALID_ARGUMENT, 'inputs has size 2')
        call refused(uni20_ragged_qr(stream, [x, x], [x, x], statuses, [x, x]), &
            UNI20_ERROR_INVALID_ARGUMENT, 'statuses has size 1')
        call refused(uni20_contract_arrays(stream, x, 1.0, x, x, 0.0, [1, 2], [1], [3, 2]), &
            UNI20_ERROR_RANK, 'a_labels has size 1, but its tensor has rank 2')
    end subroutine
end module
