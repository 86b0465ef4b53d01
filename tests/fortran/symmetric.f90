! Legs, shapes and symmetric tensors.
module symmetric
    use, intrinsic :: iso_c_binding
    use support
    use uni20
    implicit none (type, external)
    private
    public :: test_symmetric

contains

    subroutine test_symmetric()
        call run('symmetric tensors are made, contracted and split', operations)
    end subroutine

    subroutine operations()
        type(uni20_sector) :: sectors(2)
        type(uni20_leg) :: leg
        type(uni20_sym_shape) :: form
        type(uni20_sym_tensor) :: a, u, rest
        type(uni20_tensor) :: dense, values
        real(dp) :: matrix(3, 3), found(3, 3), largest(1), lost
        sectors%extent = [2, 1]
        sectors(2)%charge%values(0) = 1
        call ok(uni20_leg_create(leg, uni20_symmetry(factors=1), UNI20_OUT, sectors))
        form%rank = 2
        form%legs(0:1) = [leg, uni20_leg_dual(leg)]
        matrix = reshape([0, 1, 0, 2, 0, 0, 0, 0, 3], [3, 3])
        dense = tensor(UNI20_F64, [3, 3])
        call ok(uni20_upload(stream, dense, matrix))
        call ok(uni20_sym_from_dense(stream, a, form, dense, 0.0_dp))
        call expect(uni20_sym_block_count(a) == 2, 'blocks')
        call ok(uni20_download(stream, found(1:2, 1:2), uni20_sym_find_block(a, sectors([1, 1])%charge)))
        call near([found(1:2, 1:2) - matrix(1:2, 1:2)], 'a block', 0.0_dp)

        call ok(uni20_sym_contract(stream, rest, a, a, 'ij,jk->ik'))
        call ok(uni20_sym_to_dense(stream, dense, rest))
        call ok(uni20_download(stream, found, dense))
        call near([found - matmul(matrix, matrix)], 'the square', 1e-14_dp)
        call refused(uni20_sym_contract(stream, rest, a, a, 'ij,kj->ik'), UNI20_ERROR_SHAPE, 'both incoming')

        if (has_linear_algebra()) then
            call ok(uni20_sym_svd(stream, u, values, rest, lost, a, 'ij->im,mj', uni20_truncation(max_rank=1)))
            call ok(uni20_download(stream, largest, values))
            call near([largest - 3, lost - 5/14.0_dp], 'the truncation', 1e-14_dp)
            call ok(uni20_sym_split(stream, u, remainder=rest, a=a, labels='ij->im,mj', method=UNI20_SPLIT_SVD))
        end if
        call ok(uni20_tensor_destroy(values))
        call ok(uni20_sym_destroy(a))
        call ok(uni20_sym_destroy(u))
        call ok(uni20_sym_destroy(rest))
        call ok(uni20_leg_destroy(leg))
    end subroutine
end module
