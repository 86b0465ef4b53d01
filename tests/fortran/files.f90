! Checkpoints.
module files
    use, intrinsic :: iso_c_binding
    use support
    use uni20
    implicit none (type, external)
    private
    public :: test_files

    ! ThreadSanitizer objects to the order of the locks in libgfortran's OPEN and CLOSE.
    interface
        integer(c_int) function remove(path) bind(c)
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: path(*)
        end function
    end interface

contains

    subroutine test_files()
        if (UNI20_WITH_HDF5 == 1) call run('a checkpoint keeps arrays and attributes', checkpoint)
    end subroutine

    subroutine checkpoint()
        character(*), parameter :: path = 'fortran-checkpoint.h5'
        type(uni20_checkpoint) :: file
        type(uni20_checkpoint_text) :: model
        type(uni20_tensor) :: x, y
        complex(dp) :: a(3, 4), b(3, 4)
        integer(c_int64_t) :: sweep
        a = reshape(noise(12, 1), [3, 4])
        x = tensor(UNI20_C128, [3, 4])
        call ok(uni20_upload(stream, x, a))
        call ok(uni20_checkpoint_create(file, path))
        call ok(uni20_checkpoint_save(stream, file, 'mps/1', x))
        call ok(uni20_checkpoint_set_integer(file, 'sweep', 12))
        call ok(uni20_checkpoint_set_text(file, 'model', 'Hubbard  '))
        call ok(uni20_checkpoint_commit(file))
        call ok(uni20_checkpoint_close(file))

        sweep = 0
        call ok(uni20_checkpoint_open(file, path))
        call ok(uni20_checkpoint_load(stream, y, file, 'mps/1'))
        call ok(uni20_checkpoint_get_integer(sweep, file, 'sweep'))
        call ok(uni20_checkpoint_get_text(model, file, 'model'))
        call ok(uni20_checkpoint_close(file))
        call ok(uni20_download(stream, b, y))
        call near([abs(b - a)], 'the array', 0.0_dp)
        call expect(uni20_tensor_is_dense(y), 'column-major')
        call expect(sweep == 12 .and. uni20_string(model%text) == 'Hubbard', 'the attributes')
        call ok(uni20_tensor_destroy(y))
        call expect(remove(path//c_null_char) == 0, 'the file is deleted')
    end subroutine
end module
