/* Extents and strides beyond CBLAS's integers, tried with a low limit in their place. */
#include <string.h>

#include "linalg/blas/blas.h"
#include "tests/support/support.h"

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
