/* A product in BLAS's own terms, and the two libraries that take it. */
#ifndef UNI20_LINALG_BLAS_H
#define UNI20_LINALG_BLAS_H

#include "linalg/blas/linalg.h"

typedef enum uni20__blas_op {
    UNI20__BLAS_PLAIN,
    UNI20__BLAS_TRANSPOSE,
    UNI20__BLAS_ADJOINT
} uni20__blas_op;

/* Column-major before `op`. */
typedef struct uni20__blas_matrix {
    char *data;
    int64_t leading, batch_stride;
    uni20__blas_op op;
} uni20__blas_matrix;

/* One element of any dtype. */
typedef union uni20__blas_scalar {
    float f32;
    double f64;
    uni20_c128 widest;
} uni20__blas_scalar;

typedef struct uni20__blas_product {
    uni20__blas_scalar alpha, beta;
    uni20_dtype dtype;
    int64_t m, n, k, batch;
    uni20__blas_matrix c, a, b;
    const uni20__op *op; /* for cuBLAS, which is called at once */
} uni20__blas_product;

typedef struct uni20__blas_corner {
    int64_t batch, row, column, term;
} uni20__blas_corner;

/* The largest piece from a corner on whose extents and leading dimensions are within `limit`. */
uni20__blas_product uni20__blas_piece(const uni20__blas_product *whole, uni20__blas_corner at,
                                      int64_t limit);

/* Calls `multiply` for pieces that make up the product, until it fails. */
typedef uni20_status uni20__blas_multiply(void *context, const uni20__blas_product *piece);
uni20_status uni20__blas_in_pieces(const uni20__blas_product *product, int64_t limit,
                                   int64_t batch_limit, uni20__blas_multiply *multiply,
                                   void *context);

/* A launch's routine and call, which take a uni20__blas_product. */
void uni20__cblas_gemm(const void *params);
uni20_status uni20__cublas_gemm(const void *params);

/* One call for each piece, for a CBLAS whose integers stop at `limit`. */
void uni20__cblas_gemm_within(const uni20__blas_product *product, int64_t limit);

#endif
