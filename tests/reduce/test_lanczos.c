/* A Lanczos recurrence whose scalars never leave the device. The matrix is that of a particle on a
 * chain: (H v)[i] = d[i] v[i] + v[i - 1] + v[i + 1]. */
#include <math.h>
#include <stdlib.h>

#include "reference.h"

enum {
    SITES = 20000,
    STEPS = 8
};

typedef struct lanczos {
    uni20_stream *stream;
    uni20_tensor d, start;
    uni20_tensor basis; /* a vector for each step, and one more */
    uni20_tensor alphas, betas;
} lanczos;

static void submit_product(const lanczos *run, uni20_tensor w, uni20_tensor v)
{
    CHECK_OK(uni20_multiply_real(run->stream, w, v, run->d));
    for (int up = 0; up < 2; ++up)
        CHECK_OK(uni20_axpby(run->stream, uni20_slice(w, 0, up, SITES - 1 + up, 1), 1,
                             uni20_slice(v, 0, 1 - up, SITES - up, 1), 1));
}

/* Makes vector k the unit vector along x, and keeps x's length as beta k. */
static void submit_normalization(const lanczos *run, int k, uni20_tensor x, uni20_tensor inverse)
{
    const uni20_tensor beta = uni20_select(run->betas, 0, k);
    CHECK_OK(uni20_norm(run->stream, beta, x));
    CHECK_OK(uni20_reciprocal(run->stream, inverse, beta));
    CHECK_OK(uni20_scale(run->stream, uni20_select(run->basis, 0, k), &inverse, x));
}

static void submit_recurrence(const lanczos *run, uni20_tensor inverse)
{
    submit_normalization(run, 0, run->start, inverse);
    for (int k = 0; k < STEPS; ++k) {
        const uni20_tensor v = uni20_select(run->basis, 0, k);
        const uni20_tensor w = uni20_select(run->basis, 0, k + 1);
        const uni20_tensor alpha = uni20_select(run->alphas, 0, k);
        const uni20_tensor beta = uni20_select(run->betas, 0, k);
        submit_product(run, w, v);
        CHECK_OK(uni20_dot(run->stream, alpha, uni20_conj(v), w));
        CHECK_OK(uni20_axpby(run->stream, w, uni20_device_scalar_times(&alpha, -1, 0), v, 1));
        if (k > 0)
            CHECK_OK(uni20_axpby(run->stream, w, uni20_device_scalar_times(&beta, -1, 0),
                                 uni20_select(run->basis, 0, k - 1), 1));
        submit_normalization(run, k + 1, w, inverse);
    }
}

static long double normalize(number *v)
{
    long double square = 0;
    for (int i = 0; i < SITES; ++i)
        square += creall(v[i] * conjl(v[i]));
    for (int i = 0; i < SITES; ++i)
        v[i] /= sqrtl(square);
    return sqrtl(square);
}

static void check_against_plain_loops(const lanczos *run, const double *d, const void *start)
{
    static number basis[STEPS + 1][SITES];
    uni20_c128 alphas[STEPS];
    double betas[STEPS + 1];
    CHECK_OK(uni20_download(run->stream, alphas, run->alphas));
    CHECK_OK(uni20_download(run->stream, betas, run->betas));
    for (int i = 0; i < SITES; ++i)
        basis[0][i] = element_get(start, UNI20_C128, i);
    long double beta = normalize(basis[0]);
    for (int k = 0; k < STEPS; ++k) {
        number *v = basis[k], *w = basis[k + 1], alpha = 0;
        for (int i = 0; i < SITES; ++i) {
            w[i] = d[i] * v[i] + (i > 0 ? v[i - 1] : 0) + (i + 1 < SITES ? v[i + 1] : 0);
            alpha += conjl(v[i]) * w[i];
        }
        for (int i = 0; i < SITES; ++i)
            w[i] -= alpha * v[i] + (k > 0 ? beta * basis[k - 1][i] : 0);
        beta = normalize(w);
        CHECK(is_close(element_get(alphas, UNI20_C128, k), (answer){alpha, 1}, UNI20_C128));
        CHECK(is_close(betas[k + 1], (answer){beta, 1}, UNI20_F64));
    }
}

TEST_IF(needs_gates, a_whole_recurrence_is_submitted_before_any_of_it_runs)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    double *d = random_values(&random, UNI20_F64, SITES);
    void *start = random_values(&random, UNI20_C128, SITES);
    const lanczos run = {
        .stream = stream,
        .d = tensor_of(stream, UNI20_F64, EXTENTS(SITES), d),
        .start = random_tensor(&random, stream, UNI20_C128, EXTENTS(SITES)),
        .basis = tensor_of(stream, UNI20_C128, EXTENTS(STEPS + 1, SITES), NULL),
        .alphas = tensor_of(stream, UNI20_C128, EXTENTS(STEPS), NULL),
        .betas = tensor_of(stream, UNI20_F64, EXTENTS(STEPS + 1), NULL),
    };
    const uni20_tensor inverse = tensor_of(stream, UNI20_F64, 0, NULL, NULL);
    /* CUDA may wait for the device as it loads a kernel, so a run from another start comes first.
     */
    submit_recurrence(&run, inverse);
    CHECK_OK(uni20_upload(stream, run.start, start));

    gate *shut = gate_shut(stream);
    submit_recurrence(&run, inverse);
    CHECK(stream_is_held(stream));
    gate_open(shut);
    check_against_plain_loops(&run, d, start);
    free(start);
    free(d);
}
