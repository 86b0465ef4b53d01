! Krylov solvers over a Fortran procedure.
module solvers
    use, intrinsic :: iso_c_binding
    use support
    use uni20
    implicit none (type, external)
    private
    public :: test_solvers

    integer, parameter :: n = 30

contains

    subroutine test_solvers()
        call run('Krylov solvers call a Fortran operator', krylov)
    end subroutine

    integer(c_int) function multiply(diagonal, on, y, x) bind(c)
        type(uni20_tensor), intent(in) :: diagonal
        type(uni20_stream), value :: on
        type(uni20_tensor), value :: y, x
        multiply = uni20_multiply(on, y, diagonal, x)
    end function

    subroutine krylov()
        type(uni20_tensor), target :: diagonal
        type(uni20_tensor) :: vectors(2), values
        type(uni20_operator) :: h
        real(dp) :: levels(n), found(n)
        integer :: i
        levels = [(i/10.0_dp, i=1, n)]
        diagonal = tensor(UNI20_F64, [n])
        call ok(uni20_upload(stream, diagonal, levels))
        h = uni20_operator(c_funloc(multiply), c_loc(diagonal))
        values = tensor(UNI20_F64, [2])
        do i = 1, 2
            vectors(i) = tensor(UNI20_F64, [n])
            call ok(uni20_fill(stream, vectors(i), 1))
        end do

        call ok(uni20_krylov_exp(stream, vectors(1), uni20_tensor(), -0.5_dp, vectors(2), h, &
            uni20_krylov_options(steps=20)))
        call ok(uni20_download(stream, found, vectors(1)))
        call near(found - exp(-levels/2), 'the exponential', 1e-13_dp)

        call ok(uni20_krylov_lowest(stream, values, uni20_tensor(), vectors, vectors, h))
        call ok(uni20_download(stream, found(1:2), values))
        call near(found(1:2) - levels(1:2), 'the eigenvalues', 1e-12_dp)
        call refused(uni20_krylov_lowest(stream, values, uni20_tensor(), vectors, vectors(1:1), h), &
            UNI20_ERROR_INVALID_ARGUMENT, 'starts')
    end subroutine
end module
