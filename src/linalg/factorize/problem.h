/* One factorization: checking its arguments, solving it, and cutting its spectrum. */
#ifndef UNI20_LINALG_FACTORIZE_PROBLEM_H
#define UNI20_LINALG_FACTORIZE_PROBLEM_H

#include <uni20/factorize.h>

#include "linalg/blas/linalg.h"

/* With a (m, n) and k = min(m, n), the outputs that each kind has. */
typedef enum uni20__factor_kind {
    UNI20__SVD,           /* left (m, k), values (k), right (k, n) */
    UNI20__SVD_TRUNCATED, /* the same with r for k, where r <= k is the extent of values */
    UNI20__SVD_VALUES,    /* values (k) */
    UNI20__EIGH,          /* left (n, n), values (n) */
    UNI20__QR,            /* left (m, k), right (k, n) */
    UNI20__LQ             /* the same; only checked, and then solved as the QR of the transposes */
} uni20__factor_kind;

/* Indices of a problem's tensors. The outputs come first. */
enum {
    UNI20__LEFT,
    UNI20__VALUES,
    UNI20__RIGHT,
    UNI20__INPUT,
    UNI20__FACTOR_TENSORS
};

/* It points to the caller's views and role names, which must outlive it. */
typedef struct uni20__factor_problem {
    uni20__factor_kind kind;
    uni20_svd_driver driver;
    uni20_dtype dtype; /* the input's */
    int64_t m, n, k;
    int64_t wanted;                               /* r, or else k */
    uni20__placed tensors[UNI20__FACTOR_TENSORS]; /* all zero for an output that the kind lacks */
} uni20__factor_problem;

static inline bool uni20__is_svd(uni20__factor_kind kind)
{
    return kind == UNI20__SVD || kind == UNI20__SVD_TRUNCATED || kind == UNI20__SVD_VALUES;
}

/* Swaps the axes of a matrix. It stays placed as it was. */
static inline void uni20__matrix_transpose(uni20_tensor *view)
{
    const int64_t rows = view->extents[0], row_stride = view->strides[0];
    view->extents[0] = view->extents[1];
    view->strides[0] = view->strides[1];
    view->extents[1] = rows;
    view->strides[1] = row_stride;
}

/* Reads the options. Refuses a driver that is unknown, or that the op's device lacks. */
uni20_status uni20__svd_driver_read(uni20_svd_driver *driver, const uni20__op *op,
                                    const uni20_svd_options *options);

/* Checks the dtypes, ranks and extents of the problem's tensors, and that its outputs do not
 * overlap each other. Its kind and tensors are set; this sets its dtype and extents. */
uni20_status uni20__factor_check(uni20__factor_problem *problem);

/* Solves a checked problem, which is not empty, by LAPACK or cuSOLVER. It blocks, reads the input
 * before it writes, and writes all outputs under one lease, only if the result is sound. For an
 * SVD, `spectrum`, unless NULL, gets all k singular values; it is undefined after a failure. */
uni20_status uni20__factor_solve(uni20_stream *stream, const uni20__factor_problem *problem,
                                 double *spectrum);

/* Copies the caller's limits, which may be NULL. Refuses one that is negative or NaN. */
uni20_status uni20__truncation_read(uni20_truncation *read, const uni20_truncation *limits);

/* Gives the rank, at most `room`, and sets `*discarded_weight` unless it is NULL. The values are
 * finite and not negative, and the first `room` of them fall. */
int64_t uni20__truncation_cut(double *discarded_weight, const uni20_truncation *limits,
                              const double *values, int64_t count, int64_t room);

#endif
