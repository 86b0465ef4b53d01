/** @file
 * Factorizations of a matrix. docs/linear-algebra.md has the rules.
 *
 * `a` is any view with extents (m, n), and is left as it was unless an output overlaps it; k is
 * min(m, n). The caller makes the outputs. The factors have a's dtype, and `s` and `w` that of its
 * real part. They may have any layout, but must not overlap each other.
 *
 * Each call leases its tensors itself, and blocks until it has checked its result, so a graph
 * cannot record it. It writes its outputs only if it succeeds. It returns UNI20_ERROR_NOT_FINITE if
 * `a` holds a NaN or an infinity, or a result would; UNI20_ERROR_NOT_CONVERGED if no driver gave
 * accurate, orthonormal factors; UNI20_ERROR_DTYPE, UNI20_ERROR_RANK, UNI20_ERROR_SHAPE,
 * UNI20_ERROR_WRONG_DEVICE, UNI20_ERROR_READ_ONLY, UNI20_ERROR_OVERLAP or UNI20_ERROR_BUSY;
 * UNI20_ERROR_OVERFLOW for a matrix that is too large for the drivers; and UNI20_ERROR_UNSUPPORTED
 * on the host device of a build without LAPACK.
 */
#ifndef UNI20_FACTORIZE_H
#define UNI20_FACTORIZE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** How an SVD is computed. A driver that is named is the only one tried; one that the device lacks
 * gives UNI20_ERROR_UNSUPPORTED. */
typedef enum uni20_svd_driver {
    UNI20_SVD_AUTO = 0,   /**< The fastest whose result passes the checks. */
    UNI20_SVD_QR = 1,     /**< QR iteration: gesvd. */
    UNI20_SVD_JACOBI = 2, /**< Jacobi rotations. */
    UNI20_SVD_POLAR = 3,  /**< Polar decomposition: gesvdp. On a GPU only. */
    UNI20_SVD_DIVIDE = 4  /**< Divide and conquer: gesdd. On the host only. */
} uni20_svd_driver;

/** Options of an SVD. NULL, and zero in any field, mean the default. */
typedef struct uni20_svd_options {
    size_t struct_size;      /**< Set to sizeof(uni20_svd_options). */
    uni20_svd_driver driver; /**< Which algorithm to use. */
} uni20_svd_options;

/** Limits on the singular values to keep. NULL, and zero in any field, mean no limit. The weight of
 * some values is the sum of their squares over that of all the squares. */
typedef struct uni20_truncation {
    size_t struct_size; /**< Set to sizeof(uni20_truncation). */
    int64_t max_rank;   /**< Keep at most this many values. */
    double max_weight;  /**< Also drop the smallest values while their weight is within this. */
} uni20_truncation;

/** `a = u diag(s) vh`, with orthonormal columns in u (m, k) and rows in vh (k, n); s (k) falls.
 * `options` may be NULL. Blocks. Returns the statuses of factorize.h, UNI20_ERROR_INVALID_ARGUMENT
 * for an unknown driver, and UNI20_ERROR_UNSUPPORTED for one that the device lacks. */
uni20_status uni20_svd(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
                       uni20_tensor a, const uni20_svd_options *options);

/** The `s` of uni20_svd() alone. Blocks, and returns what that does. */
uni20_status uni20_svd_values(uni20_stream *stream, uni20_tensor s, uni20_tensor a,
                              const uni20_svd_options *options);

/** The leading r triplets of uni20_svd(), where the outputs have extents (m, r), (r) and (r, n) for
 * any r up to k. Sets `*rank` to how many of them to keep, from 1 to r unless r is 0: slice the
 * outputs to that. Values computed as zero go even without limits. `*discarded_weight`, unless it
 * is NULL, gets the weight of all that go; 0 for a zero matrix. Blocks. Besides what uni20_svd()
 * does, returns UNI20_ERROR_INVALID_ARGUMENT for a negative or NaN limit. */
uni20_status uni20_svd_truncated(uni20_stream *stream, uni20_tensor u, uni20_tensor s,
                                 uni20_tensor vh, int64_t *rank, double *discarded_weight,
                                 uni20_tensor a, const uni20_truncation *limits,
                                 const uni20_svd_options *options);

/** `a = v diag(w) adjoint(v)` for a Hermitian matrix, of which only the lower triangle and the real
 * part of the diagonal count. The columns of v (n, n) are orthonormal, and w (n) rises. Blocks.
 * Returns the statuses of factorize.h. */
uni20_status uni20_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a);

/** `a = q r`, with orthonormal columns in q (m, k). r (k, n) is upper triangular, and its diagonal
 * is real and not negative. Blocks. Returns the statuses of factorize.h. */
uni20_status uni20_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a);

/** `a = l q`, with orthonormal rows in q (k, n). l (m, k) is lower triangular, and its diagonal is
 * real and not negative. Blocks. Returns the statuses of factorize.h. */
uni20_status uni20_lq(uni20_stream *stream, uni20_tensor l, uni20_tensor q, uni20_tensor a);

UNI20__END_DECLS

#endif
