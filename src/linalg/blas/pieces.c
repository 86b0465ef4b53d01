/* Cutting a product into pieces that a BLAS with 32-bit integers takes. */
#include "linalg/blas/blas.h"

/* Steps over matrices, and over rows and columns as the product sees them. */
static void advance(uni20__blas_matrix *x, uni20_dtype dtype, int64_t batch, int64_t rows,
                    int64_t columns)
{
    const bool plain = x->op == UNI20__BLAS_PLAIN;
    x->data += (batch * x->batch_stride +
                (plain ? rows + columns * x->leading : columns + rows * x->leading)) *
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

uni20__blas_product uni20__blas_piece(const uni20__blas_product *whole, uni20__blas_corner at,
                                      int64_t limit)
{
    uni20__blas_product piece = *whole;
    piece.batch = whole->batch - at.batch;
    piece.m = least(whole->m - at.row, limit);
    piece.n = least(whole->n - at.column, limit);
    piece.k = least(whole->k - at.term, limit);
    advance(&piece.c, piece.dtype, at.batch, at.row, at.column);
    advance(&piece.a, piece.dtype, at.batch, at.row, at.term);
    advance(&piece.b, piece.dtype, at.batch, at.term, at.column);
    confine(&piece.c, &piece.m, &piece.n, limit);
    confine(&piece.a, &piece.m, &piece.k, limit);
    confine(&piece.b, &piece.k, &piece.n, limit);
    if (at.term > 0)
        uni20__element_set(&piece.beta, piece.dtype, 1, 0);
    return piece;
}

uni20_status uni20__blas_in_pieces(const uni20__blas_product *product, int64_t limit,
                                   int64_t batch_limit, uni20__blas_multiply *multiply,
                                   void *context)
{
    uni20__blas_product piece = *product;
    uni20__blas_corner at;
    for (at.batch = 0; at.batch < product->batch; at.batch += batch_limit) {
        for (at.column = 0; at.column < product->n; at.column += piece.n) {
            for (at.row = 0; at.row < product->m; at.row += piece.m) {
                for (at.term = 0; at.term < product->k; at.term += piece.k) {
                    piece = uni20__blas_piece(product, at, limit);
                    piece.batch = least(piece.batch, batch_limit);
                    const uni20_status status = multiply(context, &piece);
                    if (status)
                        return status;
                }
            }
        }
    }
    return UNI20_OK;
}
