/* Scenarios for the fake CUDA alone, with matrices large enough for cuBLAS and cuSOLVER. */
#include "fault.h"
#include "linalg/solve/geev.h"
#include "sweep.h"

enum {
    SIDE = 200
};

static uni20_tensor a, left, right, values;
static uni20_tensor *const tensors[] = {&values, &a, &left, &right};

static void make_tensors(void)
{
    for (int i = 0; i < COUNT_OF(tensors); ++i)
        CHECK_OK(uni20_tensor_create(tensors[i], main_stream(), UNI20_F32, i ? 2 : 1,
                                     (int64_t[]){SIDE, SIDE}, UNI20_ROW_MAJOR));
}

static void destroy_tensors(void)
{
    for (int i = 0; i < COUNT_OF(tensors); ++i)
        CHECK_OK(uni20_tensor_destroy(tensors[i]));
}

/* Unless the GPU is lost, the same call must work straight after the fault. */
#define ATTEMPT_AND_REPEAT(call)                                                                   \
    make_tensors();                                                                                \
    ATTEMPT(call);                                                                                 \
    if (!world_has_failed() && fault_at(SITE_DRIVER, "a later call") == UNI20_OK)                  \
        CHECK_OK(call);                                                                            \
    destroy_tensors()

static uni20_status svd_by(uni20_svd_driver driver)
{
    const uni20_svd_options options = {sizeof options, driver};
    return uni20_svd(main_stream(), left, values, right, a, &options);
}

SCENARIO(uni20_gemm, by_cublas)
{
    ATTEMPT_AND_REPEAT(uni20_gemm(main_stream(), left, 1, a, a, 1));
}

SCENARIO(uni20_svd, by_gesvd)
{
    ATTEMPT_AND_REPEAT(svd_by(UNI20_SVD_QR));
}

SCENARIO(uni20_svd, by_gesvdj)
{
    ATTEMPT_AND_REPEAT(svd_by(UNI20_SVD_JACOBI));
}

SCENARIO(uni20_svd, by_gesvdp)
{
    ATTEMPT_AND_REPEAT(svd_by(UNI20_SVD_POLAR));
}

SCENARIO(uni20_eigh, of_a_large_matrix)
{
    ATTEMPT_AND_REPEAT(uni20_eigh(main_stream(), values, left, a));
}

SCENARIO(uni20_qr, of_a_large_matrix)
{
    ATTEMPT_AND_REPEAT(uni20_qr(main_stream(), left, right, a));
}

/* A matrix as a stack of 2 by 2 ones, which go to the batched routines. */
static uni20_tensor stack_in(uni20_tensor matrix)
{
    matrix.rank = 3;
    matrix.extents[0] = 5;
    matrix.extents[1] = matrix.extents[2] = 2;
    matrix.strides[1] = 2;
    matrix.strides[2] = 1;
    return matrix;
}

SCENARIO(uni20_solve, by_getrf_and_getrs)
{
    ATTEMPT_AND_REPEAT(uni20_solve(main_stream(), left, a, right));
}

SCENARIO(uni20_inv, of_a_batch)
{
    ATTEMPT_AND_REPEAT(uni20_inv(main_stream(), stack_in(left), stack_in(a)));
}

SCENARIO(uni20_cholesky, by_potrf)
{
    ATTEMPT_AND_REPEAT(uni20_cholesky(main_stream(), left, a));
}

SCENARIO(uni20_cholesky, of_a_batch)
{
    ATTEMPT_AND_REPEAT(uni20_cholesky(main_stream(), stack_in(left), stack_in(a)));
}

SCENARIO(uni20_solve_triangular, by_trsm)
{
    ATTEMPT_AND_REPEAT(uni20_solve_triangular(main_stream(), left, a, right, UNI20_LOWER));
}

SCENARIO(uni20_solve_triangular, of_a_batch)
{
    ATTEMPT_AND_REPEAT(uni20_solve_triangular(main_stream(), stack_in(left), stack_in(a),
                                              stack_in(right), UNI20_UPPER));
}

static const char *needs_geev(void)
{
    if (UNI20_WITH_LAPACK)
        return "LAPACK finds the eigenpairs in this build";
    return uni20__cusolver_has_geev ? NULL : "this cuSOLVER has no geev";
}

SCENARIO_IF(needs_geev, uni20_eig_values, by_geev)
{
    const int64_t extents[] = {SIDE};
    uni20_tensor w;
    CHECK_OK(uni20_tensor_create(&w, main_stream(), UNI20_C64, 1, extents, UNI20_ROW_MAJOR));
    ATTEMPT_AND_REPEAT(uni20_eig_values(main_stream(), w, a));
    CHECK_OK(uni20_tensor_destroy(&w));
}
