/* One factorization by LAPACK or cuSOLVER. */
#ifndef UNI20_LINALG_FACTORIZE_PROBLEM_H
#define UNI20_LINALG_FACTORIZE_PROBLEM_H

#include <uni20/factorize.h>

#include "linalg/blas/linalg.h"

/* With a (m, n) and k = min(m, n), the outputs that each kind has. */
typedef enum uni20__factor_kind {
    UNI20__SVD,           /* left (m, k), values (k), right (k, n) */
    UNI20__SVD_TRUNCATED, /* the same, but left and right may have fewer vectors */
    UNI20__SVD_VALUES,    /* values (k) */
    UNI20__EIGH,          /* left (n, n), values (n) */
    UNI20__QR             /* left (m, k), right (k, n) */
} uni20__factor_kind;

/* Indices of a problem's tensors. The outputs come first. */
enum {
    UNI20__LEFT,
    UNI20__VALUES,
    UNI20__RIGHT,
    UNI20__INPUT,
    UNI20__FACTOR_TENSORS
};

/* The libraries index with ints, and LAPACK's workspace holds several times the matrix. So a matrix
 * has fewer elements than these. */
enum {
    UNI20__LAPACK_ELEMENTS = 1 << 28,
    UNI20__CUSOLVER_ELEMENTS = 1 << 30
};

/* It points to the caller's views and role names, which must outlive it. */
typedef struct uni20__factor_problem {
    uni20__factor_kind kind;
    uni20_svd_driver driver;
    uni20_dtype dtype; /* the input's */
    int64_t m, n, k;
    bool handed_over;                             /* the library's own kernels have given it up */
    uni20__placed tensors[UNI20__FACTOR_TENSORS]; /* matrices; empty for an output it lacks */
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

/* What a call expects of its tensors. */
typedef struct uni20__factor_form {
    bool hermitian;
    bool truncated; /* the values' extent says how many vectors the factors hold */
    bool stacks;    /* the input may have leading axes */
} uni20__factor_form;

/* Checks the dtypes, ranks and extents of a caller's tensors, which are in a problem's order, and
 * that the outputs do not overlap each other. One that the call lacks is all zero. */
uni20_status uni20__factor_shapes(const uni20__placed *tensors, uni20__factor_form form);

/* Refuses two outputs that may overlap. Either may be all zero. */
uni20_status uni20__check_apart(const uni20__placed *out, const uni20__placed *other);

/* Solves a problem that is not empty. It blocks, and writes all the outputs under one lease, only
 * if the result is sound. */
uni20_status uni20__factor_solve(uni20_stream *stream, const uni20__factor_problem *problem);

#endif
