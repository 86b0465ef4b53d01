/* The kernels that factorize small matrices, a CUDA block each, and the shared memory that they
 * use. They take a uni20__factor_params. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_SMALL_H
#define UNI20_LINALG_RAGGED_FACTORIZE_SMALL_H

#include "linalg/ragged_factorize/task.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__SMALL_TEAM = 16, /* the threads that share a column, or a pair of columns */
    UNI20__SMALL_MOST_THREADS = 512
};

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
