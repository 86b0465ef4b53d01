/* Scenarios for solve.h and for factorizations by labels. A subject's elements must stay equal, so
 * each matrix is 1 by 1, and each result is the value that it replaces. */
#include "sweep.h"

/* The sweep does not check a subject of zeros. */
static uni20_tensor stack_of(double value, int64_t count)
{
    subject *x = busy_subject(HOME);
    CHECK_OK(uni20_fill(new_stream(HOME), x->tensor, value));
    x->value = x->if_written = value;
    return uni20_reshape(uni20_slice(uni20_select(x->tensor, 0, 0), 0, 0, count, 1), 3,
                         (int64_t[]){count, 1, 1}, UNI20_ROW_MAJOR);
}

SCENARIO_IF(needs_linalg_kernels, uni20_solve, of_one_entry)
{
    const uni20_tensor x = stack_of(3, 1), a = stack_of(2, 1), b = stack_of(6, 1);
    ATTEMPT(uni20_solve(main_stream(), x, a, b));
}

SCENARIO_IF(needs_linalg_kernels, uni20_solve_triangular, in_place)
{
    const uni20_tensor a = stack_of(1, 2), b = stack_of(6, 2);
    ATTEMPT(uni20_solve_triangular(main_stream(), b, a, b, UNI20_UPPER));
}

SCENARIO_IF(needs_linalg_kernels, uni20_inv, of_a_stack)
{
    const uni20_tensor out = stack_of(2, 2), a = stack_of(0.5, 2);
    ATTEMPT(uni20_inv(main_stream(), out, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_pinv, in_place)
{
    const uni20_tensor a = stack_of(-1, 1);
    ATTEMPT(uni20_pinv(main_stream(), a, a, 0));
}

SCENARIO_IF(needs_linalg_kernels, uni20_cholesky, of_one_entry)
{
    const uni20_tensor l = stack_of(2, 1), a = stack_of(4, 1);
    ATTEMPT(uni20_cholesky(main_stream(), l, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_expm, with_a_squaring)
{
    const uni20_tensor out = stack_of(0, 1), a = stack_of(1, 1);
    ATTEMPT(uni20_expm(main_stream(), out, a));
}

static const char *needs_lapack_routines(void)
{
    return UNI20_WITH_LAPACK ? NULL : "the library was built without LAPACK";
}

/* A subject of zeros, as complex numbers. */
static uni20_tensor complex_output(int rank)
{
    const int64_t ones[] = {1, 1, 1};
    return uni20_view(stack_of(0, 1).buffer, UNI20_C128, 0, rank, ones, ones);
}

SCENARIO_IF(needs_lapack_routines, uni20_eig, of_one_entry)
{
    const uni20_tensor w = complex_output(2), v = complex_output(3), a = stack_of(4, 1);
    ATTEMPT(uni20_eig(main_stream(), w, v, a));
}

SCENARIO_IF(needs_lapack_routines, uni20_eig_values, of_one_entry)
{
    const uni20_tensor w = complex_output(2), a = stack_of(4, 1);
    ATTEMPT(uni20_eig_values(main_stream(), w, a));
}

static uni20_tensor results[3];

static void check_results(uni20_status status, int count)
{
    for (int k = 0; k < count; ++k) {
        CHECK_OUTPUT(status, results[k].buffer.id);
        if (results[k].owner)
            CHECK_OK(uni20_tensor_destroy(&results[k]));
        results[k] = (uni20_tensor){0};
    }
}

SCENARIO_IF(needs_linalg_kernels, uni20_tensor_svd, in_a_scope)
{
    const uni20_tensor a = stack_of(4, 1);
    uni20_scope *scope = NULL;
    CHECK_OK(uni20_scope_create(&scope));
    check_results(ATTEMPT(uni20_tensor_svd(main_stream(), &results[0], &results[1], &results[2],
                                           scope, NULL, a, "lsr->lsm,mr", NULL)),
                  3);
    CHECK_OK(uni20_scope_destroy(scope));
}

SCENARIO_IF(needs_linalg_kernels, uni20_tensor_split, without_values)
{
    const uni20_tensor a = stack_of(4, 1);
    check_results(ATTEMPT(uni20_tensor_split(main_stream(), &results[0], NULL, &results[1], NULL,
                                             NULL, a, "lsr->msr,lm", NULL, UNI20_SPLIT_SVD)),
                  2);
}

SCENARIO_IF(needs_linalg_kernels, uni20_tensor_eigh, of_one_entry)
{
    const uni20_tensor a = uni20_select(stack_of(4, 1), 0, 0);
    check_results(ATTEMPT(uni20_tensor_eigh(main_stream(), &results[0], &results[1], NULL, NULL, a,
                                            "ij->im", NULL)),
                  2);
}

SCENARIO_IF(needs_linalg_kernels, uni20_tensor_qr, of_a_column)
{
    const uni20_tensor a = stack_of(4, 2);
    check_results(
        ATTEMPT(uni20_tensor_qr(main_stream(), &results[0], &results[1], NULL, a, "lsr->lsm,mr")),
        2);
}
