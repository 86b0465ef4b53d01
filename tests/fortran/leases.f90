! Leases, and tensors over Fortran's own arrays.
module leases
    use, intrinsic :: iso_c_binding
    use support
    use uni20
    implicit none (type, external)
    private
    public :: test_leases

contains

    subroutine test_leases()
        call run('a lease gives a c_ptr and a mapping, and excludes a writer', span)
        call run('a lease gives a pointer of the rank of its view', ranks)
        call run('an owning lease takes over its tensor', owning)
        call run('a group of leases is taken and released at once', group)
        call run('a DLPack export is a lease, with or without a stream', exported)
        call run('the host device wraps an allocatable array, with options', host_array)
    end subroutine

    subroutine span()
        type(uni20_tensor) :: x
        type(uni20_access) :: access
        x = tensor(UNI20_F32, [2, 3])
        call ok(uni20_buffer_set_name(x%buffer, 'psi   '))
        call ok(uni20_acquire_read_access_async(access, uni20_transpose(x), stream))
        call expect(c_associated(uni20_access_data(access), access%span%data), 'data')
        call expect(all(access%span%mapping%strides(0:1) == [2, 1]), 'strides')
        call refused(uni20_fill(stream, x, 1.0), UNI20_ERROR_BUSY, '"psi"')
        call ok(uni20_buffer_set_name(x%buffer))
        call refused(uni20_fill(stream, x, 1.0), UNI20_ERROR_BUSY, 'lease')
        call expect(index(uni20_last_error(), 'psi') == 0, 'the name is gone')
        call ok(uni20_release(access))
        call expect(.not. uni20_access_is_live(access), 'released')
        call ok(uni20_fill(stream, x, 1.0))
    end subroutine

    subroutine ranks()
        real(dp), pointer :: a(:, :, :), plane(:, :), one, deep(:, :, :, :, :, :, :, :, :, :, :, :, :, :, :)
        type(uni20_tensor) :: x
        type(uni20_access) :: access
        integer :: i
        nullify (one)
        call c_f_pointer(pinned(8*24), a, [2, 3, 4])
        call ok(uni20_tensor_wrap(x, device, a))
        call ok(uni20_acquire_read_access_async(access, uni20_select(x, 2, 1), stream, plane))
        call expect(associated(plane, a(:, :, 2)) .and. all(lbound(plane) == 1), 'rank 2')
        call ok(uni20_release(access))
        call ok(uni20_acquire_read_access_sync(access, uni20_select(uni20_reshape(x, [24]), 0, 23), one))
        call expect(associated(one, a(2, 3, 4)), 'rank 0')
        call ok(uni20_release(access))
        call ok(uni20_acquire_write_access_async(access, uni20_reshape(x, [4, (1, i=1, 13), 6]), stream, deep))
        call expect(all(shape(deep) == [4, (1, i=1, 13), 6]), 'rank 15')
        call ok(uni20_release(access))
        call ok(uni20_acquire_read_access_sync(access, tensor(UNI20_F64, [3, 0]), plane))
        call expect(associated(plane) .and. all(shape(plane) == [3, 0]), 'no elements')
        call ok(uni20_release(access))
        call ok(uni20_tensor_destroy(x))
    end subroutine

    subroutine owning()
        real(c_float), pointer :: leased(:)
        type(uni20_tensor) :: x
        type(uni20_access) :: access
        call ok(uni20_tensor_create(x, stream, UNI20_F32, [7]))
        call ok(uni20_acquire_owning_read_access_sync(access, x, leased))
        call expect(x%buffer%id == 0 .and. size(leased) == 7, 'taken over')
        call ok(uni20_release(access))
    end subroutine

    subroutine group()
        type(uni20_tensor), target :: x, y
        type(uni20_access), target :: from, to
        type(uni20_request) :: requests(2)
        x = tensor(UNI20_F32, [2])
        y = tensor(UNI20_F32, [5])
        requests = [uni20_request_read(from, x), uni20_request_write(to, y)]
        call ok(uni20_acquire_all_async(requests, stream))
        call expect(from%span%mapping%size == 2 .and. to%span%mapping%size == 5, 'spans')
        call refused(uni20_copy(stream, y, y), UNI20_ERROR_BUSY, 'write lease')
        call ok(uni20_release_all(requests))
        call expect(.not. c_associated(to%span%data), 'released')
    end subroutine

    subroutine exported()
        type, bind(c) :: managed_tensor
            type(c_ptr) :: data
            integer(c_int32_t) :: device(2), rank, dtype
            type(c_ptr) :: extents, strides
            integer(c_int64_t) :: byte_offset
            type(c_ptr) :: context
            type(c_funptr) :: deleter
        end type
        abstract interface
            subroutine deleter_of(address) bind(c)
                import :: c_ptr
                type(c_ptr), value :: address
            end subroutine
        end interface
        procedure(deleter_of), pointer :: deleter
        type(managed_tensor), pointer :: managed
        type(c_ptr) :: addresses(2)
        type(uni20_tensor) :: x
        integer :: i
        x = tensor(UNI20_F32, [2, 3])
        if (UNI20_WITH_DLPACK == 0) then
            call refused(uni20_dlpack_export_read(addresses(1), x), UNI20_ERROR_UNSUPPORTED, 'DLPack')
            return
        end if
        call ok(uni20_dlpack_export_read(addresses(1), x))
        call ok(uni20_dlpack_export_read(addresses(2), x, stream))
        do i = 1, 2
            call refused(uni20_fill(stream, x, 1.0), UNI20_ERROR_BUSY, 'lease')
            call c_f_pointer(addresses(i), managed)
            call expect(managed%rank == 2, 'rank')
            call c_f_procpointer(managed%deleter, deleter)
            call deleter(addresses(i))
        end do
        call ok(uni20_fill(stream, x, 1.0))
    end subroutine

    subroutine mark(flag) bind(c)
        logical(c_bool), intent(inout) :: flag
        flag = .true.
    end subroutine

    subroutine host_array()
        complex(dp), allocatable, target :: a(:, :), none(:, :)
        complex(dp) :: back(2, 3)
        logical(c_bool), target :: deleted
        type(uni20_device) :: host
        type(uni20_stream) :: queue
        type(uni20_tensor) :: x
        allocate (a(-1:1, 5:6), none(0, 2))
        a = reshape(noise(6, 1), [3, 2])
        deleted = .false.
        call ok(uni20_device_open(host, 'host:1'))
        call ok(uni20_stream_create(queue, host))
        call ok(uni20_tensor_wrap(x, host, a, &
            uni20_wrap_options(deleter=c_funloc(mark), context=c_loc(deleted), read_only=.true.)))
        call ok(uni20_download(queue, back, uni20_adjoint(x)))
        call near([abs(back - conjg(transpose(a)))], 'adjoint')
        call refused(uni20_negate(queue, x, x), UNI20_ERROR_READ_ONLY, 'read-only')
        call ok(uni20_tensor_destroy(x))
        call ok(uni20_tensor_wrap(x, host, none))
        call expect(x%rank == 2 .and. all(x%extents(0:1) == [0, 2]), 'no elements')
        call ok(uni20_tensor_destroy(x))
        call ok(uni20_stream_destroy(queue))
        call ok(uni20_device_close(host))
        call expect(logical(deleted), 'the deleter ran')
    end subroutine
end module
