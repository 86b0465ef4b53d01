/* Products on the host. */
#include <cblas.h>
#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "linalg/blas/blas.h"
#include "linalg/blas/turn.h"

enum {
    DEEP = 1 << 16,
    RUN = 1024,
    LARGE_SIDE = 1024,
    SMALL_SIDE = 16,
    DOUBLES_AN_ELEMENT = 3
};

static void call_cblas(const uni20__blas_product *p)
{
    static const enum CBLAS_TRANSPOSE ops[] = {CblasNoTrans, CblasTrans, CblasConjTrans};
#define GEMM(function, type, alpha, beta)                                                          \
    function(CblasColMajor, ops[p->a.op], ops[p->b.op], (int)p->m, (int)p->n, (int)p->k, alpha,    \
             (const type *)p->a.data, (int)p->a.leading, (const type *)p->b.data,                  \
             (int)p->b.leading, beta, (type *)p->c.data, (int)p->c.leading)
    switch (p->dtype) {
    case UNI20_F32:
        GEMM(cblas_sgemm, float, p->alpha.f32, p->beta.f32);
        break;
    case UNI20_F64:
        GEMM(cblas_dgemm, double, p->alpha.f64, p->beta.f64);
        break;
    case UNI20_C64:
        GEMM(cblas_cgemm, void, &p->alpha, &p->beta);
        break;
    case UNI20_C128:
        GEMM(cblas_zgemm, void, &p->alpha, &p->beta);
        break;
    }
#undef GEMM
}

static uni20_status multiply_piece(void *context, const uni20__blas_product *piece)
{
    (void)context;
    uni20__blas_turn_begin();
    call_cblas(piece);
    uni20__blas_turn_end();
    return UNI20_OK;
}

void uni20__cblas_gemm_within(const uni20__blas_product *product, int64_t limit)
{
    (void)uni20__blas_in_pieces(product, limit, 1, multiply_piece, NULL);
}

/* The element c = total + beta c, of `parts` real numbers. */
static void add_total(float *c, const double *total, const float *beta, int parts)
{
    const bool turns = parts == 2 && beta[1] != 0;
    const double old[] = {beta[0] != 0 || turns ? c[0] : 0,
                          beta[0] != 0 || turns ? c[parts - 1] : 0};
    c[0] = (float)(total[0] + beta[0] * old[0] - (turns ? beta[1] * old[1] : 0));
    if (parts == 2)
        c[1] = (float)(total[1] + beta[0] * old[1] + (turns ? beta[1] * old[0] : 0));
}

/* `totals` has room for the tile in double precision, and then once more in single. */
static void multiply_in_runs(const uni20__blas_product *tile, double *totals)
{
    const int parts = tile->dtype == UNI20_C64 ? 2 : 1;
    const int64_t count = tile->m * tile->n * parts;
    float *sums = (float *)(totals + count), beta[2];
    memset(totals, 0, (size_t)count * sizeof *totals);
    for (int64_t l = 0; l < tile->k; l += RUN) {
        uni20__blas_product run =
            uni20__blas_piece(tile, (uni20__blas_corner){.term = l}, INT64_MAX);
        run.k = run.k < RUN ? run.k : RUN;
        run.c = (uni20__blas_matrix){(char *)sums, tile->m, 0, UNI20__BLAS_PLAIN};
        run.beta = (uni20__blas_scalar){.widest = {0, 0}};
        uni20__cblas_gemm_within(&run, INT_MAX);
        for (int64_t i = 0; i < count; ++i)
            totals[i] += sums[i];
    }
    memcpy(beta, &tile->beta, sizeof beta);
    for (int64_t j = 0; j < tile->n; ++j)
        for (int64_t i = 0; i < tile->m; ++i)
            add_total((float *)tile->c.data + (i + j * tile->c.leading) * parts,
                      totals + (i + j * tile->m) * parts, beta, parts);
}

static void multiply_deep(const uni20__blas_product *product, int64_t side, double *totals)
{
    for (int64_t batch = 0; batch < product->batch; ++batch) {
        for (int64_t j = 0; j < product->n; j += side) {
            for (int64_t i = 0; i < product->m; i += side) {
                uni20__blas_product tile =
                    uni20__blas_piece(product, (uni20__blas_corner){batch, i, j, 0}, INT64_MAX);
                tile.m = tile.m < side ? tile.m : side;
                tile.n = tile.n < side ? tile.n : side;
                tile.batch = 1;
                multiply_in_runs(&tile, totals);
            }
        }
    }
}

/* BLAS's error grows with the depth, so single precision adds a deep sum's runs in double. A
 * routine cannot fail: without memory for large tiles, which are faster, it takes small ones. */
void uni20__cblas_gemm(const void *params)
{
    const uni20__blas_product *product = params;
    if (product->k <= DEEP || uni20_dtype_real(product->dtype) != UNI20_F32) {
        uni20__cblas_gemm_within(product, INT_MAX);
        return;
    }
    const int64_t rows = product->m < LARGE_SIDE ? product->m : LARGE_SIDE;
    const int64_t columns = product->n < LARGE_SIDE ? product->n : LARGE_SIDE;
    double *totals = uni20__malloc((size_t)(rows * columns), DOUBLES_AN_ELEMENT * sizeof *totals);
    double few[SMALL_SIDE * SMALL_SIDE * DOUBLES_AN_ELEMENT];
    multiply_deep(product, totals ? LARGE_SIDE : SMALL_SIDE, totals ? totals : few);
    uni20__free(totals);
}
