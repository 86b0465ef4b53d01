/* What the kernels that factorize small matrices are given, and the shared memory that they use.
 *
 * A CUDA block takes one job. It reads all of its input before it writes anything, and writes its
 * outputs only if it succeeds. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_PARAMS_H
#define UNI20_LINALG_RAGGED_FACTORIZE_PARAMS_H

#include <uni20/dtype.h>
#include <uni20/status.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__SMALL_TEAM = 16, /* the threads that share a column, or a pair of columns */
    UNI20__SMALL_MOST_THREADS = 512
};

/* A vector is one column. Strides are in elements. */
typedef struct uni20__small_view {
    char *data;
    int64_t strides[2];
} uni20__small_view;

/* a = left diag(values) right for an SVD, whose `a` is never wide; a = left right for QR; and
 * a left = left diag(values) for eigh. */
typedef struct uni20__small_job {
    uni20__small_view a, left, values, right;
    double *report; /* gets the status, and then all the singular values of an SVD */
    int32_t rows, columns;
    int32_t kept;      /* how many singular triplets the outputs hold */
    uint8_t conjugate; /* of `a` */
    uint8_t vectors;   /* else an SVD has neither `left` nor `right` */
} uni20__small_job;

typedef struct uni20__small_params {
    const uni20__small_job *jobs;
} uni20__small_params;

/* Shared memory holds the matrix; for all but QR, a square of as many columns; and three vectors,
 * with room in each for an element a column. */
UNI20_INLINE int64_t uni20__small_elements(int64_t rows, int64_t columns, bool square)
{
    return (rows + (square ? columns : 0) + 3) * columns + UNI20__SMALL_MOST_THREADS / 32;
}

/* By dtype. */
extern const void *const uni20__small_svd_kernels[];
extern const void *const uni20__small_eigh_kernels[];
extern const void *const uni20__small_qr_kernels[];

UNI20__END_DECLS

#endif
