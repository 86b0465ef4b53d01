/* Extents and strides beyond CBLAS's integers, tried with a low limit in their place. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "linalg/blas/blas.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    MOST = 9,
    ROOM = 2 * MOST * MOST
};

static uni20__blas_matrix random_matrix(double *data, rng *random, int64_t rows, int64_t columns,
                                        bool transposed)
{
    for (int i = 0; i < ROOM; ++i)
        data[i] = (double)rng_between(random, -9, 9);
    return (uni20__blas_matrix){(char *)data,
                                (transposed ? columns : rows) + rng_between(random, 0, MOST), 0,
                                transposed ? UNI20__BLAS_TRANSPOSE : UNI20__BLAS_PLAIN};
}

static double entry(const uni20__blas_matrix *x, int64_t row, int64_t column)
{
    const double *data = (const double *)x->data;
    return x->op == UNI20__BLAS_PLAIN ? data[row + column * x->leading]
                                      : data[column + row * x->leading];
}

TEST(a_product_beyond_the_limit_is_made_in_pieces)
{
    rng random = rng_start();
    for (int trial = 0; trial < 500 && !tap_failed(); ++trial) {
        double a[ROOM], b[ROOM], c[ROOM], want[ROOM];
        uni20__blas_product p = {.alpha.f64 = 2, .beta.f64 = -3, .dtype = UNI20_F64, .batch = 1};
        p.m = rng_between(&random, 1, MOST);
        p.n = rng_between(&random, 1, MOST);
        p.k = rng_between(&random, 1, MOST);
        p.c = random_matrix(c, &random, p.m, p.n, false);
        p.a = random_matrix(a, &random, p.m, p.k, rng_one_in(&random, 2));
        p.b = random_matrix(b, &random, p.k, p.n, rng_one_in(&random, 2));
        memcpy(want, c, sizeof c);
        for (int64_t i = 0; i < p.m; ++i) {
            for (int64_t j = 0; j < p.n; ++j) {
                want[i + j * p.c.leading] *= -3;
                for (int64_t l = 0; l < p.k; ++l)
                    want[i + j * p.c.leading] += 2 * entry(&p.a, i, l) * entry(&p.b, l, j);
            }
        }
        uni20__cblas_gemm_within(&p, rng_between(&random, 1, 2 * MOST));
        for (int i = 0; i < ROOM && CHECK(c[i] == want[i]); ++i)
            ;
    }
}

/* Small integers, so that every sum is exact. */
static void check_deep(float complex beta)
{
    enum {
        M = 3,
        N = 2,
        K = (1 << 16) + 1030,
        BATCH = 2
    };
    rng random = rng_start();
    float complex *a = test_allocate((M * K + BATCH) * sizeof *a), *b = a + 5, c[BATCH][N][M + 1];
    for (int i = 0; i < M * K + BATCH; ++i)
        a[i] = (float)rng_between(&random, -3, 3) + (float)rng_between(&random, -3, 3) * I;
    const float complex old = beta == 0 ? NAN : 1 + 4 * I;
    for (int i = 0; i < BATCH * N * (M + 1); ++i)
        c[i / (M + 1) / N][i / (M + 1) % N][i % (M + 1)] = i % (M + 1) < M ? old : 7;
    uni20__blas_product p = {.dtype = UNI20_C64,
                             .m = M,
                             .n = N,
                             .k = K,
                             .batch = BATCH,
                             .c = {(char *)c, M + 1, N * (M + 1), UNI20__BLAS_PLAIN},
                             .a = {(char *)a, K, 1, UNI20__BLAS_ADJOINT},
                             .b = {(char *)b, K, 0, UNI20__BLAS_PLAIN}};
    uni20__element_set(&p.alpha, p.dtype, 0, 2);
    uni20__element_set(&p.beta, p.dtype, crealf(beta), cimagf(beta));
    uni20__cblas_gemm(&p);
    for (int64_t index = 0; index < BATCH * N * M; ++index) {
        const int64_t batch = index / M / N, j = index / M % N, i = index % M;
        float complex sum = 0;
        for (int64_t l = 0; l < K; ++l)
            sum += conjf(a[batch + i * K + l]) * b[j * K + l];
        CHECK(c[batch][j][i] == 2 * I * sum + (beta == 0 ? 0 : beta * old));
        CHECK(c[batch][j][M] == 7);
    }
    free(a);
}

TEST(a_deep_product_in_single_precision_is_made_in_runs)
{
    check_deep(0);
    check_deep(-2);
    check_deep(3 * I);
}
