program test_module
    use calls, only: test_calls
    use errors, only: test_errors
    use files, only: test_files
    use layout, only: test_layout
    use leases, only: test_leases
    use solvers, only: test_solvers
    use support, only: finish
    use symmetric, only: test_symmetric
    use typed, only: test_typed
    implicit none (type, external)

    call test_layout()
    call test_typed()
    call test_calls()
    call test_leases()
    call test_solvers()
    call test_files()
    call test_symmetric()
    call test_errors()
    call finish()
end program
