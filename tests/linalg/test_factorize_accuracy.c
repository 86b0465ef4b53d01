/* The accuracy of the library's own factorizations, judged by CBLAS and LAPACKE. */
#include <cblas.h>
#include <float.h>
#include <inttypes.h>
#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sectors.h"

/* The Frobenius norm of x less left right, where `left` may be taken as its adjoint. */
static double distance(matrix x, matrix left, bool adjoint, matrix right)
{
    const double complex minus_one = -1, one = 1;
    cblas_zgemm(CblasRowMajor, adjoint ? CblasConjTrans : CblasNoTrans, CblasNoTrans, (int)x.rows,
                (int)x.columns, (int)right.rows, &minus_one, left.at, (int)left.columns, right.at,
                (int)right.columns, &one, x.at, (int)x.columns);
    return cblas_dznrm2((int)(x.rows * x.columns), x.at, 1);
}

static double skew_of(uni20_stream *stream, uni20_tensor columns)
{
    const matrix q = matrix_download(stream, columns);
    const matrix identity = matrix_make(NULL, UNI20_F64, MATRIX_ZERO, q.columns, q.columns);
    for (int64_t i = 0; i < q.columns; ++i)
        identity.at[i * q.columns + i] = 1;
    const double skew = distance(identity, q, true, q);
    free(identity.at);
    free(q.at);
    return skew;
}

/* The largest difference from LAPACK's values. */
static double error_of_values(const factorization *f, matrix values)
{
    const matrix a = matrix_download(f->stream, f->a);
    double *theirs = test_allocate((size_t)values.rows * sizeof *theirs), error = 0;
    const int m = (int)a.rows, n = (int)a.columns;
    /* OpenBLAS's zgemv may read one stride past a vector, and so one column past the matrix. */
    void *copy = memcpy(test_allocate((size_t)(m + 1) * (size_t)n * sizeof *a.at), a.at,
                        (size_t)m * (size_t)n * sizeof *a.at);
    CHECK_EQ(f->method == EIGH
                 ? LAPACKE_zheevd(LAPACK_COL_MAJOR, 'N', 'U', n, copy, n, theirs)
                 : LAPACKE_zgesdd(LAPACK_COL_MAJOR, 'N', n, m, copy, n, theirs, NULL, 1, NULL, 1),
             0);
    for (int64_t i = 0; i < values.rows; ++i)
        error = fmax(error, fabs(creal(values.at[i]) - theirs[i]));
    free(theirs);
    free(copy);
    free(a.at);
    return error;
}

/* Each error is within 10 n eps, in the Frobenius norm. */
static void check_accuracy(const factorization *f, bool against_lapack)
{
    const matrix a = matrix_download(f->stream, f->a), left = matrix_download(f->stream, f->left);
    const matrix values = matrix_download(f->stream, f->values);
    const matrix right =
        matrix_download(f->stream, f->method == EIGH ? uni20_adjoint(f->left) : f->right);
    for (int64_t i = 0; f->method != QR && i < left.rows * left.columns; ++i)
        left.at[i] *= creal(values.at[i % left.columns]);
    const double norm = cblas_dznrm2((int)(a.rows * a.columns), a.at, 1);
    const double limit = 10 * fmax((double)a.rows, (double)a.columns) *
                         (uni20_dtype_real(f->a.dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON);
    const double residual = distance(a, left, false, right);
    const double skew = fmax(skew_of(f->stream, f->left),
                             f->method == SVD ? skew_of(f->stream, uni20_adjoint(f->right)) : 0);
    const double error = against_lapack && f->method != QR ? error_of_values(f, values) : 0;
    if (!(residual <= limit * norm && skew <= limit && error <= limit * norm))
        FAIL("method %d on %" PRId64 " x %" PRId64 " of %s: residual %g, skew %g and values %g, "
             "but the limit is %g",
             (int)f->method, a.rows, a.columns, uni20_dtype_name(f->a.dtype), residual / norm, skew,
             error / norm, limit);
    free(a.at);
    free(left.at);
    free(values.at);
    free(right.at);
}

/* Without waiting, so that no matrix can be handed to cuSOLVER or LAPACK. */
static void run_and_check(sectors *list, bool against_lapack)
{
    list->async = test_on_gpu() || against_lapack;
    CHECK_OK(sectors_run(list));
    for (int i = 0; i < list->count; ++i)
        if (CHECK_OK(list->statuses[i]))
            check_accuracy(&list->each[i], against_lapack);
}

/* For eigh, x gives way to its Hermitian part, or to x^H x if it is not square or is to be squared.
 */
static void add(sectors *list, uni20_dtype dtype, matrix x, bool squared, double scale)
{
    if (list->method == EIGH) {
        const int64_t n = x.columns;
        const matrix h = matrix_make(NULL, dtype, MATRIX_ZERO, n, n);
        if (squared || x.rows != n)
            (void)distance(h, x, true, x);
        const matrix from = squared || x.rows != n ? h : x;
        for (int64_t i = 0; i < n; ++i)
            for (int64_t j = 0; j <= i; ++j) {
                h.at[i * n + j] = (from.at[i * n + j] + conj(from.at[j * n + i])) / 2;
                h.at[j * n + i] = conj(h.at[i * n + j]);
            }
        free(x.at);
        x = h;
    }
    for (int64_t i = 0; i < x.rows * x.columns; ++i)
        x.at[i] *= scale;
    sectors_add(list, tensor_from(list->stream, dtype, x));
}

static matrix clustered(rng *random, uni20_dtype dtype, int64_t rows, int64_t columns)
{
    double *values = test_allocate((size_t)rows * sizeof *values);
    for (int64_t i = 0; i < rows; ++i)
        values[i] = (double)(1 + i % 3) + 1e-14 * (double)i;
    const matrix x = matrix_with_singular_values(random, dtype, rows, columns, values);
    free(values);
    return x;
}

/* Random, and then scaled down to 1e-20 along the rows, the columns or both. */
static matrix scaled_along(rng *random, uni20_dtype dtype, int64_t rows, int64_t columns, int axes)
{
    const matrix x = matrix_make(random, dtype, MATRIX_RANDOM, rows, columns);
    for (int64_t i = 0; i < rows; ++i)
        for (int64_t j = 0; j < columns; ++j)
            x.at[i * columns + j] *=
                pow(1e-20, (axes & 1) * (double)i / (double)rows +
                               (axes >> 1) * (1 - (double)j / (double)columns));
    return x;
}

static void check_hard_matrices(uni20_dtype dtype)
{
    const double huge = uni20_dtype_real(dtype) == UNI20_F32 ? 1e30 : 1e290;
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how <= QR; ++how) {
        sectors *list = sectors_start(stream, how);
        for (int kind = 0; kind < 2 * (MATRIX_KINDS + 6); ++kind) {
            const int64_t most = kind % 2 ? 12 : test_on_gpu() ? 200 : 48;
            const int64_t rows = rng_between(&random, kind % 2 ? 1 : most / 2, most);
            const int64_t columns = kind % 3 ? rows : rng_between(&random, 1, most);
            const int other = kind / 2 - MATRIX_KINDS;
            const matrix x =
                other < 0    ? matrix_make(&random, dtype, (matrix_kind)(kind / 2), rows, columns)
                : other == 0 ? clustered(&random, dtype, rows, columns)
                : other < 4  ? scaled_along(&random, dtype, rows, columns, other)
                             : matrix_make(&random, dtype, MATRIX_GRADED, rows, columns);
            add(list, dtype, x, other <= 0 && kind > 1,
                other == 4   ? huge
                : other == 5 ? 1 / huge
                             : 1);
        }
        run_and_check(list, true);
    }
}

TEST(hard_real_matrices_are_factorized_within_ten_n_epsilons)
{
    check_hard_matrices(UNI20_F32);
    check_hard_matrices(UNI20_F64);
}

TEST(hard_complex_matrices_are_factorized_within_ten_n_epsilons)
{
    check_hard_matrices(UNI20_C64);
    check_hard_matrices(UNI20_C128);
}

TEST(the_sectors_of_a_dmrg_run_are_factorized_within_ten_n_epsilons)
{
    static const double numbers[] = {
#include "dmrg_sectors.inc"
    };
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 12; ++trial) {
        const uni20_dtype dtype = UNI20_F32 + trial % 4;
        sectors *list = sectors_start(stream, (method)(trial / 4));
        for (const double *next = numbers; next < numbers + COUNT_OF(numbers);) {
            const matrix x =
                matrix_make(NULL, dtype, MATRIX_ZERO, (int64_t)next[0], (int64_t)next[1]);
            next += 2;
            for (int64_t i = 0; i < x.rows * x.columns; ++i)
                x.at[i] = *next++;
            add(list, dtype, x, true, 1);
        }
        run_and_check(list, true);
    }
}

/* Zero, the identity, of rank 1, and with half of its values equal. */
TEST(large_degenerate_sectors_get_orthonormal_factors_that_multiply_back)
{
    const int64_t n = test_on_gpu() ? 600 : 150;
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    double *values = test_allocate((size_t)n * sizeof *values);
    for (int trial = 0; trial < 12; ++trial) {
        const int kind = trial % 4;
        const uni20_dtype dtype = UNI20_F32 + (kind + trial / 4) % 4;
        for (int64_t i = 0; i < n; ++i)
            values[i] = kind == 2 ? i == 0 : 2 * i < n ? 1 : 1 / (double)i;
        const matrix x = kind < 2 ? matrix_make(NULL, dtype, MATRIX_ZERO, n, n)
                                  : matrix_with_singular_values(&random, dtype, n, n, values);
        for (int64_t i = 0; kind == 1 && i < n; ++i)
            x.at[i * n + i] = 1;
        sectors *list = sectors_start(stream, (method)(trial / 4));
        add(list, dtype, x, kind >= 2, 1);
        run_and_check(list, false);
    }
    free(values);
}
