/* Matrices on the host, and the plain loops that judge their factors. */
#ifndef TESTS_LINALG_MATRICES_H
#define TESTS_LINALG_MATRICES_H

#include <complex.h>

#include <uni20/tensor.h>

#include "tests/support/random.h"

/* Row-major. Free `at`. */
typedef struct matrix {
    int64_t rows, columns;
    double complex *at;
} matrix;

typedef enum matrix_kind {
    MATRIX_RANDOM,
    MATRIX_GRADED,    /* singular values that fall evenly from 1 to far below the precision */
    MATRIX_DEFICIENT, /* half of them are zero */
    MATRIX_REPEATED,  /* all are 1 */
    MATRIX_CONSTANT,  /* equal entries */
    MATRIX_SPARSE,    /* mostly exact zeros, with whole rows and columns of them */
    MATRIX_ZERO,
    MATRIX_KINDS
} matrix_kind;

/* Each is real if the dtype is. A zero matrix needs no `random`. */
matrix matrix_make(rng *random, uni20_dtype dtype, matrix_kind kind, int64_t rows, int64_t columns);
matrix matrix_with_singular_values(rng *random, uni20_dtype dtype, int64_t rows, int64_t columns,
                                   const double *values);

/* A vector is a matrix of one column. */
void matrix_upload(uni20_stream *stream, uni20_tensor view, matrix x);
matrix matrix_download(uni20_stream *stream, uni20_tensor view);

/* A new tensor that holds x, which is freed. It lasts until the test ends. */
uni20_tensor tensor_from(uni20_stream *stream, uni20_dtype dtype, matrix x);

/* The relative error that factors of this input may have. */
double factor_tolerance(uni20_tensor a);

/* Each checks all that factorize.h promises of the outputs, and gives whether it holds. For an SVD
 * with fewer than k triplets, `discarded` is the weight of the others. */
bool check_svd(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
               uni20_tensor a, double discarded);
bool check_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a);
bool check_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a);

/* Whether q has orthonormal columns, and q r is within `loss` of a, relative to its norm. */
bool check_isometry_times(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a,
                          double loss);

/* Whether a vector holds these values, each within `error`. */
bool check_values(uni20_stream *stream, uni20_tensor s, const double *values, double error);

#endif
