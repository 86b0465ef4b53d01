/** @file
 * The SVD, the Hermitian eigendecomposition, and the QR and LQ factorizations of a matrix.
 *
 * The input `a` is any view with extents (m, n), and k stands for min(m, n). You allocate the
 * outputs. They may have any layout, but must not overlap each other. `a` is left unchanged unless
 * an output overlaps it. The factors have the dtype of `a`; the values `s` and `w` have the real
 * dtype of the same precision. docs/linear-algebra.md has the rules.
 *
 * Each call leases its tensors itself, and writes its outputs only if it succeeds. The calling
 * thread waits until the result has been checked, so a graph cannot record these calls.
 *
 * Every call here may return these statuses:
 * - UNI20_ERROR_NOT_FINITE: `a` holds a NaN or an infinity, or a result would.
 * - UNI20_ERROR_NOT_CONVERGED: no algorithm gave accurate, orthonormal factors.
 * - UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or UNI20_ERROR_SHAPE: the tensors do not fit together.
 * - UNI20_ERROR_WRONG_DEVICE: a tensor is not on the stream's device.
 * - UNI20_ERROR_READ_ONLY: an output is conjugated or read-only.
 * - UNI20_ERROR_OVERLAP: an output overlaps itself or another output.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 * - UNI20_ERROR_OVERFLOW: the matrix is too large for LAPACK or cuSOLVER.
 * - UNI20_ERROR_UNSUPPORTED: the stream is on the host device, and the build has no LAPACK.
 */
#ifndef UNI20_FACTORIZE_H
#define UNI20_FACTORIZE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Selects the algorithm of an SVD. Except with UNI20_SVD_AUTO, only that algorithm is tried, and
 * the call returns UNI20_ERROR_UNSUPPORTED if the device lacks it. */
typedef enum uni20_svd_driver {
    UNI20_SVD_AUTO = 0,   /**< The fastest algorithm whose result passes the accuracy checks. */
    UNI20_SVD_QR = 1,     /**< QR iteration: gesvd. */
    UNI20_SVD_JACOBI = 2, /**< Jacobi rotations. */
    UNI20_SVD_POLAR = 3,  /**< Polar decomposition: gesvdp. On a GPU only. */
    UNI20_SVD_DIVIDE = 4  /**< Divide and conquer: gesdd. On the host only. */
} uni20_svd_driver;

/** Options for an SVD. A NULL pointer, or zero in a field, selects the default. */
typedef struct uni20_svd_options {
    size_t struct_size;      /**< Set to sizeof(uni20_svd_options). */
    uni20_svd_driver driver; /**< Which algorithm to use. */
} uni20_svd_options;

/** Limits how many singular values a truncated SVD keeps. A NULL pointer, or zero in a field, means
 * no limit. The weight of a set of values is the sum of their squares, divided by the sum of the
 * squares of all the values. */
typedef struct uni20_truncation {
    size_t struct_size; /**< Set to sizeof(uni20_truncation). */
    int64_t max_rank;   /**< Keep at most this many values. */
    double max_weight;  /**< Also drop the smallest values, up to this total weight. */
} uni20_truncation;

/** Computes the thin SVD `a = u diag(s) vh`. `u` is (m, k) with orthonormal columns, `vh` is (k, n)
 * with orthonormal rows, and `s` holds the k singular values in descending order. `options` may be
 * NULL. The calling thread waits for the results.
 *
 * Returns the statuses listed in factorize.h, UNI20_ERROR_INVALID_ARGUMENT for an unknown
 * algorithm, and UNI20_ERROR_UNSUPPORTED for one that the device lacks. */
uni20_status uni20_svd(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
                       uni20_tensor a, const uni20_svd_options *options);

/** Computes only the k singular values of `a`, in descending order. The calling thread waits for
 * the results. Returns the statuses of uni20_svd(). */
uni20_status uni20_svd_values(uni20_stream *stream, uni20_tensor s, uni20_tensor a,
                              const uni20_svd_options *options);

/** Computes the r largest singular values of `a` with their vectors, and decides how many to keep.
 * You choose r, up to k, by the extents of the outputs: `u` is (m, r), `s` is (r) and `vh` is (r,
 * n).
 *
 * `*rank` is set to the number to keep, so slice the outputs to that length. It is between 1 and r,
 * unless r is 0. Values that are computed as zero are dropped even if `limits` is NULL. Unless
 * `discarded_weight` is NULL, it receives the weight of all the values that are not kept, which is
 * 0 for a zero matrix. The calling thread waits for the results.
 *
 * Returns the statuses of uni20_svd(), and UNI20_ERROR_INVALID_ARGUMENT for a negative or NaN
 * limit. */
uni20_status uni20_svd_truncated(uni20_stream *stream, uni20_tensor u, uni20_tensor s,
                                 uni20_tensor vh, int64_t *rank, double *discarded_weight,
                                 uni20_tensor a, const uni20_truncation *limits,
                                 const uni20_svd_options *options);

/** Computes the eigendecomposition `a = v diag(w) adjoint(v)` of a Hermitian matrix. Only the lower
 * triangle of `a` and the real part of its diagonal are used. `v` is (n, n) with orthonormal
 * columns, and `w` holds the n eigenvalues in ascending order. The calling thread waits for the
 * results. Returns the statuses listed in factorize.h. */
uni20_status uni20_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a);

/** Computes the thin QR factorization `a = q r`. `q` is (m, k) with orthonormal columns. `r` is (k,
 * n) and upper triangular, with a real, non-negative diagonal. The calling thread waits for the
 * results. Returns the statuses listed in factorize.h. */
uni20_status uni20_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a);

/** Computes the thin LQ factorization `a = l q`. `q` is (k, n) with orthonormal rows. `l` is (m, k)
 * and lower triangular, with a real, non-negative diagonal. The calling thread waits for the
 * results. Returns the statuses listed in factorize.h. */
uni20_status uni20_lq(uni20_stream *stream, uni20_tensor l, uni20_tensor q, uni20_tensor a);

UNI20__END_DECLS

#endif
