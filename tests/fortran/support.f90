! TAP, and a device, a stream and tensors that last for one test.
module support
    use, intrinsic :: iso_c_binding
    use uni20
    implicit none (type, external)
    private
    public :: run, finish, expect, ok, refused, near, has_linear_algebra, tensor, pinned, noise

    integer, parameter, public :: dp = c_double
    type(uni20_device), public, protected :: device
    type(uni20_stream), public, protected :: stream

    type(uni20_tensor) :: tensors(32)
    type(c_ptr) :: memory(8)
    integer :: tests = 0, checks = 0, tensor_count = 0, memory_count = 0
    logical :: passing, skipped, all_passed = .true.

contains

    subroutine run(name, test)
        character(*), intent(in) :: name
        interface
            subroutine test()
            end subroutine
        end interface
        tests = tests + 1
        checks = 0
        passing = .true.
        skipped = .false.
        call set_up()
        call test()
        call tear_down()
        all_passed = all_passed .and. passing
        print '(*(g0))', trim(merge('ok    ', 'not ok', passing)), ' ', tests, ' - ', name, &
            repeat(' # SKIP the host device has no LAPACK', merge(1, 0, skipped))
    end subroutine

    subroutine finish()
        print '(*(g0))', '1..', tests
        if (.not. all_passed) stop 1, quiet=.true.
    end subroutine

    subroutine set_up()
        character(64) :: name
        call get_environment_variable('UNI20_DEVICE', name)
        if (name == '') name = 'auto'
        if (uni20_device_open(device, name) /= UNI20_OK) then
            print '(*(g0))', 'Bail out! ', uni20_last_error()
            stop 1, quiet=.true.
        end if
        if (tests == 1) print '(*(g0))', '# device ', uni20_device_name(device)
        call ok(uni20_stream_create(stream, device))
    end subroutine

    subroutine tear_down()
        integer :: i
        do i = 1, tensor_count
            call ok(uni20_tensor_destroy(tensors(i)))
        end do
        call ok(uni20_device_synchronize(device))
        do i = 1, memory_count
            call ok(uni20_pinned_free(device, memory(i)))
        end do
        tensor_count = 0
        memory_count = 0
        call ok(uni20_stream_destroy(stream))
        call ok(uni20_device_close(device))
    end subroutine

    ! Fortran has no name for the present line, so a failure gives the check's number in its test.
    subroutine expect(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        checks = checks + 1
        if (condition) return
        passing = .false.
        print '(*(g0))', '# check ', checks, ' failed: ', what
    end subroutine

    subroutine ok(status)
        integer(c_int), intent(in) :: status
        call expect(status == UNI20_OK, uni20_last_error())
    end subroutine

    subroutine refused(status, expected, words)
        integer(c_int), intent(in) :: status, expected
        character(*), intent(in) :: words
        call expect(status == expected, uni20_status_name(status)//' is not '//uni20_status_name(expected))
        call expect(index(uni20_last_error(), words) > 0, '"'//uni20_last_error()//'" lacks "'//words//'"')
    end subroutine

    ! Without a tolerance the errors must be zero. A NaN is never near.
    subroutine near(errors, what, tolerance)
        real(dp), intent(in) :: errors(:)
        character(*), intent(in) :: what
        real(dp), intent(in), optional :: tolerance
        real(dp) :: bound
        bound = 0
        if (present(tolerance)) bound = tolerance
        call expect(all(abs(errors) <= bound), what)
    end subroutine

    ! If it has none, the test counts as skipped.
    logical function has_linear_algebra()
        skipped = uni20_device_kind_of(device) == UNI20_DEVICE_HOST .and. UNI20_WITH_LAPACK == 0
        has_linear_algebra = .not. skipped
    end function

    type(uni20_tensor) function tensor(dtype, extents, order)
        integer(c_int), intent(in) :: dtype, extents(:)
        integer(c_int), intent(in), optional :: order
        tensor_count = tensor_count + 1
        call ok(uni20_tensor_create(tensors(tensor_count), stream, dtype, extents, order))
        tensor = tensors(tensor_count)
    end function

    ! Both kinds of device can wrap this memory, and the host can read it under a lease.
    type(c_ptr) function pinned(bytes)
        integer, intent(in) :: bytes
        memory_count = memory_count + 1
        call ok(uni20_pinned_allocate(memory(memory_count), device, bytes))
        pinned = memory(memory_count)
    end function

    ! Numbers that all differ, in both parts, and are the same on every run.
    function noise(count, seed)
        integer, intent(in) :: count, seed
        complex(dp) :: noise(count)
        integer :: i
        noise = [(cmplx(sin(real(i*i + seed, dp)), cos(real(3*i*i + 7*seed, dp)), dp), i=1, count)]
    end function
end module
