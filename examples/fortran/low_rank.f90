! Approximates a Hilbert matrix by one of low rank, and checks the error that the SVD reports.
! docs/fortran.md tells how to build it.
program low_rank
    use, intrinsic :: iso_fortran_env, only: int64, real64
    use uni20
    implicit none
    integer, parameter :: m = 60, n = 40, k = 5
    real(real64) :: hilbert(m, n), approximation(m, n), weight, error
    type(uni20_device) :: device
    type(uni20_stream) :: stream
    type(uni20_tensor) :: a, u, s, vh
    integer(int64) :: kept
    integer :: i, j

    hilbert = reshape([((1.0_real64/(i + j - 1), i=1, m), j=1, n)], [m, n])

    call check(uni20_device_open(device))
    call check(uni20_stream_create(stream, device))
    call check(uni20_tensor_create(a, stream, UNI20_F64, shape(hilbert)))
    call check(uni20_tensor_create(u, stream, UNI20_F64, [m, k]))
    call check(uni20_tensor_create(s, stream, UNI20_F64, [k]))
    call check(uni20_tensor_create(vh, stream, UNI20_F64, [k, n]))

    call check(uni20_upload(stream, a, hilbert))
    call check(uni20_svd_truncated(stream, u, s, vh, kept, weight, a))
    call check(uni20_multiply(stream, u, u, s)) ! s is repeated for each row
    call check(uni20_contract(stream, a, 1.0, u, vh, 0.0, 'ik,kj->ij'))
    call check(uni20_download(stream, approximation, a))

    error = norm2(hilbert - approximation)/norm2(hilbert)
    print '(a, i0, 2(a, es9.3))', 'rank ', kept, ': relative error ', error, ', reported ', sqrt(weight)
    if (.not. abs(error - sqrt(weight)) < 1e-10_real64) error stop 'the two differ'

    call check(uni20_tensor_destroy(vh))
    call check(uni20_tensor_destroy(s))
    call check(uni20_tensor_destroy(u))
    call check(uni20_tensor_destroy(a))
    call check(uni20_stream_destroy(stream))
    call check(uni20_device_close(device))

contains

    subroutine check(status)
        integer, intent(in) :: status
        if (status /= UNI20_OK) error stop uni20_last_error()
    end subroutine
end program
