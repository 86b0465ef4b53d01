/* Scenarios for factorizations. A subject's elements must stay equal, so each matrix is 1 by 1, and
 * each result is the value that it replaces. */
#include "sweep.h"

/* The sweep does not check a subject of zeros. */
static uni20_tensor matrix_of(double value)
{
    subject *x = busy_subject(HOME);
    CHECK_OK(uni20_fill(new_stream(HOME), x->tensor, value));
    x->value = x->if_written = value;
    return uni20_slice(uni20_slice(x->tensor, 0, 0, 1, 1), 1, 0, 1, 1);
}

static uni20_tensor vector_of(double value)
{
    return uni20_select(matrix_of(value), 0, 0);
}

SCENARIO_IF(needs_linalg_kernels, uni20_svd, by_a_named_driver)
{
    const uni20_tensor u = matrix_of(0), s = vector_of(4), a = matrix_of(-4), vh = matrix_of(0);
    const uni20_svd_options options = {sizeof options, UNI20_SVD_QR};
    ATTEMPT(uni20_svd(main_stream(), u, s, vh, a, &options));
}

SCENARIO_IF(needs_linalg_kernels, uni20_svd_values, of_one_entry)
{
    const uni20_tensor s = vector_of(4), a = matrix_of(-4);
    ATTEMPT(uni20_svd_values(main_stream(), s, a, NULL));
}

SCENARIO_IF(needs_linalg_kernels, uni20_svd_truncated, of_zero)
{
    const uni20_tensor u = matrix_of(0), s = vector_of(0), vh = matrix_of(0);
    int64_t rank = 0;
    const uni20_status status =
        ATTEMPT(uni20_svd_truncated(main_stream(), u, s, vh, &rank, NULL, u, NULL, NULL));
    CHECK_OUTPUT(status, rank == 1);
}

SCENARIO_IF(needs_linalg_kernels, uni20_eigh, in_place)
{
    const uni20_tensor v = matrix_of(0), a = matrix_of(-4);
    ATTEMPT(uni20_eigh(main_stream(), uni20_select(a, 0, 0), v, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_qr, of_one_entry)
{
    const uni20_tensor q = matrix_of(-1), r = matrix_of(4), a = matrix_of(-4);
    ATTEMPT(uni20_qr(main_stream(), q, r, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_lq, in_place)
{
    const uni20_tensor q = matrix_of(1), a = matrix_of(4);
    ATTEMPT(uni20_lq(main_stream(), a, q, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_split, by_the_density_matrix)
{
    const uni20_tensor left = matrix_of(1), s = vector_of(4), a = matrix_of(-4);
    const uni20_split_options options = {sizeof options, UNI20_LEFT, UNI20_SPLIT_DENSITY_MATRIX};
    int64_t rank = 0;
    const uni20_status status =
        ATTEMPT(uni20_split(main_stream(), left, s, a, &rank, NULL, a, NULL, &options));
    CHECK_OUTPUT(status, rank == 1);
}

SCENARIO_IF(needs_linalg_kernels, uni20_eigh_truncated, of_one_entry)
{
    const uni20_tensor v = matrix_of(1), w = vector_of(-4), a = matrix_of(-4);
    int64_t rank = 0;
    const uni20_status status =
        ATTEMPT(uni20_eigh_truncated(main_stream(), w, v, &rank, NULL, a, NULL));
    CHECK_OUTPUT(status, rank == 1);
}

SCENARIO_IF(needs_linalg_kernels, uni20_svd_async, with_a_status)
{
    const uni20_tensor u = matrix_of(1), s = vector_of(4), a = matrix_of(-4), vh = matrix_of(-1);
    const uni20_tensor outcome = uni20_select(vector_of(UNI20_OK), 0, 0);
    ATTEMPT(uni20_svd_async(main_stream(), u, s, vh, &outcome, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_eigh_async, in_place)
{
    const uni20_tensor v = matrix_of(1), a = matrix_of(-4);
    ATTEMPT(uni20_eigh_async(main_stream(), uni20_select(a, 0, 0), v, NULL, a));
}

SCENARIO_IF(needs_linalg_kernels, uni20_qr_async, of_one_entry)
{
    const uni20_tensor q = matrix_of(-1), r = matrix_of(4), a = matrix_of(-4);
    ATTEMPT(uni20_qr_async(main_stream(), q, r, NULL, a));
}
