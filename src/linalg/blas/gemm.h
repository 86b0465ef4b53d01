/* Matrix products by BLAS, on either device. */
#ifndef UNI20_LINALG_GEMM_H
#define UNI20_LINALG_GEMM_H

#include "linalg/blas/linalg.h"

enum {
    /* cuBLAS's kernels for 64-bit extents are far slower, so larger products go in pieces. */
    UNI20__CUBLAS_LIMIT = 1 << 30
};

/* A matrix, or a batch of them. Strides are in elements. */
typedef struct uni20__matrix {
    char *data;
    int64_t row_stride, column_stride, batch_stride;
    bool conjugate;
} uni20__matrix;

/* c (m, n) = alpha a (m, k) b (k, n) + beta c, `batch` times. No extent is zero, and `c` overlaps
 * neither input. */
typedef struct uni20__product {
    uni20_dtype dtype;
    int64_t m, n, k, batch;
    uni20__matrix c, a, b;
    uni20_c128 alpha, beta;
} uni20__product;

/* Refuses operands that are not matrices of those extents. */
uni20_status uni20__gemm_check(const uni20__placed *c, const uni20__placed *a,
                               const uni20__placed *b);

/* Whether BLAS can take these strides and conjugations as they are. */
bool uni20__gemm_fits(const uni20__product *product);

/* Launches a product that fits. The op's lease holds the matrices, after uni20__linalg_claim(). */
uni20_status uni20__gemm_launch(const uni20__op *op, const uni20__product *product);

#endif
