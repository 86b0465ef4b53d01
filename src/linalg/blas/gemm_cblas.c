/* Products on the host. */
#include <cblas.h>
#include <limits.h>

#include "linalg/blas/blas.h"
#include "linalg/blas/turn.h"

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

/* Steps over rows and columns of the matrix as the product sees it. */
static void advance(uni20__blas_matrix *x, uni20_dtype dtype, int64_t rows, int64_t columns)
{
    const bool plain = x->op == UNI20__BLAS_PLAIN;
    x->data += (plain ? rows + columns * x->leading : columns + rows * x->leading) *
               uni20__dtype_size(dtype);
}

/* A leading dimension beyond the limit is of no account in a piece with one column. */
static void confine(uni20__blas_matrix *x, int64_t *rows, int64_t *columns, int64_t limit)
{
    if (x->leading > limit) {
        *(x->op == UNI20__BLAS_PLAIN ? columns : rows) = 1;
        x->leading = limit;
    }
}

static int64_t least(int64_t x, int64_t y)
{
    return x < y ? x : y;
}

/* Multiplies the largest piece that starts at row i, column j and term l. Gives its extents. */
static uni20__blas_product multiply_piece(const uni20__blas_product *whole, int64_t i, int64_t j,
                                          int64_t l, int64_t limit)
{
    uni20__blas_product piece = *whole;
    piece.m = least(whole->m - i, limit);
    piece.n = least(whole->n - j, limit);
    piece.k = least(whole->k - l, limit);
    advance(&piece.c, piece.dtype, i, j);
    advance(&piece.a, piece.dtype, i, l);
    advance(&piece.b, piece.dtype, l, j);
    confine(&piece.c, &piece.m, &piece.n, limit);
    confine(&piece.a, &piece.m, &piece.k, limit);
    confine(&piece.b, &piece.k, &piece.n, limit);
    if (l > 0)
        uni20__element_set(&piece.beta, piece.dtype, 1, 0);
    uni20__blas_turn_begin();
    call_cblas(&piece);
    uni20__blas_turn_end();
    return piece;
}

void uni20__cblas_gemm_within(const uni20__blas_product *product, int64_t limit)
{
    const int64_t size = uni20__dtype_size(product->dtype);
    uni20__blas_product one = *product, piece = *product;
    for (int64_t index = 0; index < product->batch; ++index) {
        one.c.data = product->c.data + index * product->c.batch_stride * size;
        one.a.data = product->a.data + index * product->a.batch_stride * size;
        one.b.data = product->b.data + index * product->b.batch_stride * size;
        for (int64_t j = 0; j < one.n; j += piece.n)
            for (int64_t i = 0; i < one.m; i += piece.m)
                for (int64_t l = 0; l < one.k; l += piece.k)
                    piece = multiply_piece(&one, i, j, l, limit);
    }
}

void uni20__cblas_gemm(const void *params)
{
    uni20__cblas_gemm_within(params, INT_MAX);
}
