/* The checks and the fallback, against LAPACK routines that the linker wraps to spoil results. */
#include <float.h>
#include <lapacke.h>
#include <math.h>

/* First, since its parameters would shadow the test support's `arena`. */
#include "linalg/factorize/routine.h"

#include "factorizations.h"
#include "tests/faults/wrap.h"

typedef enum harm {
    NO_HARM,
    GIVES_UP,
    GIVES_UP_ONCE,
    NAN_VALUE,
    NAN_VECTOR,
    WRONG_VALUE,
    SWAPPED_VALUES,
    SKEW_LEFT, /* in the last column, whose value is zero, so the residual stays small */
    SKEW_RIGHT,
    NEGATED_VECTOR,
    NOISY_TAIL /* harmless */
} harm;

/* Set while no work runs. */
static struct routine {
    harm harm;
    int calls;
} gesdd, gesvd, syevd, orgqr;

enum {
    N = 6
};

static lapack_int spoil(struct routine *routine, lapack_int info, lapack_int lwork, double *values,
                        double *left, double *right)
{
    if (lwork == -1)
        return info;
    ++routine->calls;
    const double first = values[0];
    switch (routine->harm) {
    case NO_HARM:
        break;
    case GIVES_UP:
        return 3;
    case GIVES_UP_ONCE:
        return routine->calls == 1 ? 3 : info;
    case NAN_VALUE:
        values[N - 1] = NAN;
        break;
    case NAN_VECTOR:
        left[N * N - 1] = NAN;
        break;
    case WRONG_VALUE:
        values[0] *= 1 + 1e-11;
        break;
    case SWAPPED_VALUES:
        values[0] = values[1];
        values[1] = first;
        break;
    case SKEW_LEFT:
        for (int i = 0; i < N; ++i)
            left[N * (N - 1) + i] *= 1 + 1e-11;
        break;
    case SKEW_RIGHT:
        for (int j = 0; j < N; ++j)
            right[N * j + N - 1] = 0;
        break;
    case NEGATED_VECTOR:
        for (int i = 0; i < N; ++i)
            left[i] = -left[i];
        break;
    case NOISY_TAIL:
        values[N - 2] = -1e-17;
        values[N - 1] = 1e-17;
        break;
    }
    return info;
}

#define SVD_PARAMETERS(type, real)                                                                 \
    lapack_int m, lapack_int n, type *a, lapack_int lda, real *s, type *u, lapack_int ldu,         \
        type *vt, lapack_int ldvt, type *work, lapack_int lwork
#define SVD_ARGUMENTS m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork

WRAP(lapack_int, LAPACKE_dgesdd_work)
(int layout, char job, SVD_PARAMETERS(double, double), lapack_int *iwork)
{
    const lapack_int info = REAL(LAPACKE_dgesdd_work)(layout, job, SVD_ARGUMENTS, iwork);
    return spoil(&gesdd, info, lwork, s, u, vt);
}

WRAP(lapack_int, LAPACKE_dgesvd_work)
(int layout, char jobu, char jobvt, SVD_PARAMETERS(double, double))
{
    const lapack_int info = REAL(LAPACKE_dgesvd_work)(layout, jobu, jobvt, SVD_ARGUMENTS);
    return spoil(&gesvd, info, lwork, s, u, vt);
}

WRAP(lapack_int, LAPACKE_dsyevd_work)
(int layout, char job, char uplo, lapack_int n, double *a, lapack_int lda, double *w, double *work,
 lapack_int lwork, lapack_int *iwork, lapack_int liwork)
{
    const lapack_int info =
        REAL(LAPACKE_dsyevd_work)(layout, job, uplo, n, a, lda, w, work, lwork, iwork, liwork);
    return spoil(&syevd, info, lwork, w, a + (n > N ? n * n - N * N : 0), a);
}

WRAP(lapack_int, LAPACKE_dorgqr_work)
(int layout, lapack_int m, lapack_int n, lapack_int k, double *a, lapack_int lda, const double *tau,
 double *work, lapack_int lwork)
{
    const lapack_int info = REAL(LAPACKE_dorgqr_work)(layout, m, n, k, a, lda, tau, work, lwork);
    return spoil(&orgqr, info, lwork, a, a, a);
}

WRAP(lapack_int, LAPACKE_cgesvd_work)
(int layout, char jobu, char jobvt, SVD_PARAMETERS(float complex, float), float *rwork)
{
    ++gesvd.calls;
    return REAL(LAPACKE_cgesvd_work)(layout, jobu, jobvt, SVD_ARGUMENTS, rwork);
}

/* A complex matrix too must be able to reach the dilation. */
WRAP(lapack_int, LAPACKE_cgesdd_work)
(int layout, char job, SVD_PARAMETERS(float complex, float), float *rwork, lapack_int *iwork)
{
    const lapack_int info = REAL(LAPACKE_cgesdd_work)(layout, job, SVD_ARGUMENTS, rwork, iwork);
    return gesdd.harm == GIVES_UP && lwork != -1 ? 1 : info;
}

static double gesdd_perturbation;

/* Only a GPU's gesvdp reports a perturbation, so gesdd stands in for it. */
WRAP(uni20_status, uni20__routine_run)
(double *perturbation, const uni20__arena *memory, uni20__routine routine,
 const uni20__operands *operands)
{
    const uni20_status status = REAL(uni20__routine_run)(perturbation, memory, routine, operands);
    if (routine == UNI20__GESDD)
        *perturbation = gesdd_perturbation;
    return status;
}

static void start_afresh(void)
{
    gesdd = gesvd = syevd = orgqr = (struct routine){NO_HARM, 0};
    gesdd_perturbation = 0;
}

static const double values[N] = {1, 0.5, 0.25, 0.125};

static factorization of_rank_four(method how)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    start_afresh();
    tap_after_test(start_afresh);
    const matrix a = matrix_with_singular_values(&random, UNI20_F64, N, N, values);
    return factorization_of(stream, how, tensor_from(stream, UNI20_F64, a));
}

typedef struct finding {
    harm harm;
    const char *message;
} finding;

static const finding findings[] = {
    {GIVES_UP, "info 3"},           {NAN_VECTOR, "orthonormality"}, {SKEW_LEFT, "orthonormality"},
    {SKEW_RIGHT, "orthonormality"}, {NAN_VALUE, "residual"},        {WRONG_VALUE, "residual"},
    {SWAPPED_VALUES, "residual"},   {NEGATED_VECTOR, "residual"},
};

TEST_IF(needs_host, a_named_driver_that_fails_a_check_is_the_only_one_tried)
{
    factorization f = of_rank_four(SVD);
    f.options.driver = UNI20_SVD_DIVIDE;
    for (int i = 0; i < COUNT_OF(findings); ++i) {
        gesdd.harm = findings[i].harm;
        CHECK_FAILS(factorization_run(&f), UNI20_ERROR_NOT_CONVERGED, findings[i].message);
    }
    CHECK_EQ(syevd.calls + gesvd.calls, 0);
    CHECK(factorization_is_untouched(&f));
}

TEST_IF(needs_host, the_automatic_driver_falls_back_after_any_failed_check)
{
    const factorization f = of_rank_four(SVD);
    for (int i = 0; i < COUNT_OF(findings); ++i) {
        gesdd.harm = findings[i].harm;
        CHECK_OK(factorization_run(&f));
        CHECK_EQ(syevd.calls, i + 1);
        factorization_check(&f);
    }
    CHECK_EQ(gesvd.calls, 0);
    syevd.harm = NAN_VECTOR;
    CHECK_OK(factorization_run(&f));
    CHECK_EQ(gesvd.calls, 1);
    factorization_check(&f);
}

TEST_IF(needs_host, a_reported_perturbation_must_be_within_rounding)
{
    factorization f = of_rank_four(SVD);
    f.options.driver = UNI20_SVD_DIVIDE;
    double norm = 0;
    CHECK_OK(uni20_norm_to_host(f.stream, &norm, f.a));
    double peak = 0;
    CHECK_OK(uni20_max_abs_to_host(f.stream, &peak, f.a));
    /* The driver sees the matrix scaled to a peak from 1/2 to 1. */
    gesdd_perturbation = 100 * DBL_EPSILON * norm / peak;
    CHECK_FAILS(factorization_run(&f), UNI20_ERROR_NOT_CONVERGED, "perturbation");
    CHECK(factorization_is_untouched(&f));
    f.options.driver = UNI20_SVD_AUTO;
    CHECK_OK(factorization_run(&f));
    CHECK_EQ(syevd.calls, 1);
    gesdd_perturbation = 1e-16;
    CHECK_OK(factorization_run(&f));
    CHECK_EQ(syevd.calls, 1);
}

TEST_IF(needs_host, the_dilation_takes_every_kind_of_matrix)
{
    static const int64_t shapes[][2] = {{1, 1}, {2, 1}, {3, 3}, {26, 13}, {20, 33}, {90, 90}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    start_afresh();
    gesdd.harm = GIVES_UP;
    for (uni20_dtype dtype = UNI20_F64; dtype <= UNI20_C64; ++dtype)
        for (matrix_kind kind = MATRIX_RANDOM; kind < MATRIX_KINDS; ++kind)
            for (int i = 0; i < COUNT_OF(shapes); ++i) {
                const matrix a = matrix_make(&random, dtype, kind, shapes[i][0], shapes[i][1]);
                const factorization f =
                    factorization_of(stream, SVD, tensor_from(stream, dtype, a));
                if (CHECK_OK(factorization_run(&f)))
                    factorization_check(&f);
            }
    CHECK_EQ(gesvd.calls, 0);
}

TEST_IF(needs_host, when_every_driver_fails_nothing_is_written)
{
    const factorization f = of_rank_four(SVD);
    int64_t rank = -1;
    double weight = -1;
    gesdd.harm = gesvd.harm = GIVES_UP;
    syevd.harm = NAN_VECTOR;
    CHECK_FAILS(
        uni20_svd_truncated(f.stream, f.left, f.values, f.right, &rank, &weight, f.a, NULL, NULL),
        UNI20_ERROR_NOT_CONVERGED, "gesvd gave up on a");
    CHECK(rank == -1 && weight == -1);
    CHECK(factorization_is_untouched(&f));
}

TEST_IF(needs_host, disorder_within_rounding_is_mended_without_a_fallback)
{
    const factorization f = of_rank_four(SVD);
    gesdd.harm = NOISY_TAIL;
    CHECK_OK(factorization_run(&f));
    CHECK_EQ(syevd.calls + gesvd.calls, 0);
    factorization_check(&f);
}

TEST_IF(needs_host, singular_values_alone_are_checked_too)
{
    static const harm harms[] = {GIVES_UP, NAN_VALUE, WRONG_VALUE, SWAPPED_VALUES};
    const factorization f = of_rank_four(SVD);
    for (int i = 0; i < COUNT_OF(harms); ++i) {
        gesdd.harm = harms[i];
        CHECK_OK(uni20_svd_values(f.stream, f.values, f.a, NULL));
        CHECK_EQ(gesvd.calls, i + 1);
        check_values(f.stream, f.values, values, 1e-14);
    }
}

TEST_IF(needs_host, the_last_driver_gets_a_second_try_with_harmless_noise)
{
    for (method how = SVD; how < METHODS; ++how) {
        factorization f = of_rank_four(how);
        CHECK_OK(uni20_fill(f.stream, f.a, 0.7));
        f.options.driver = UNI20_SVD_QR;
        gesvd.harm = syevd.harm = orgqr.harm = GIVES_UP_ONCE;
        CHECK_OK(factorization_run(&f));
        CHECK_EQ(gesvd.calls + syevd.calls + orgqr.calls, 2);
        factorization_check(&f);
    }
}

TEST_IF(needs_host, a_spoilt_eigh_is_reported)
{
    const factorization f = of_rank_four(EIGH);
    for (int i = 0; i < COUNT_OF(findings); ++i) {
        if (findings[i].harm == NEGATED_VECTOR)
            continue; /* still an eigenvector */
        syevd.harm = findings[i].harm;
        CHECK_FAILS(factorization_run(&f), UNI20_ERROR_NOT_CONVERGED, findings[i].message);
    }
    CHECK(factorization_is_untouched(&f));
}

TEST_IF(needs_host, a_spoilt_qr_is_reported)
{
    const factorization f = of_rank_four(QR);
    for (int i = 0; i < COUNT_OF(findings); ++i) {
        orgqr.harm = findings[i].harm;
        CHECK_FAILS(factorization_run(&f), UNI20_ERROR_NOT_CONVERGED, "geqrf");
    }
    CHECK(factorization_is_untouched(&f));
}
