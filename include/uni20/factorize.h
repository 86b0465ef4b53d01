/** @file
 * The SVD, the Hermitian eigendecomposition, and the QR and LQ factorizations of a matrix, and the
 * truncated forms that tensor networks use. uni20_tensor_svd() and the calls after it take a tensor
 * of any rank, and make their own results.
 *
 * The input `a` is any view with extents (m, n), and k stands for min(m, n). You allocate the
 * outputs. They may have any layout, but must not overlap each other. `a` is left unchanged unless
 * an output overlaps it. The factors have the dtype of `a`; the values `s` and `w` have the real
 * dtype of the same precision. docs/factorizations.md has the rules.
 *
 * Except in a call that truncates, `a` may be a stack of matrices, as in NumPy: its last two axes
 * are a matrix, and each output has the same leading axes as `a`.
 *
 * Each call leases its tensors itself, and writes its outputs only if it succeeds. The calling
 * thread waits until the result has been checked, so a graph cannot record these calls. The calls
 * whose names end in `_async` are the exception.
 *
 * In each left singular vector and each eigenvector, the first entry whose magnitude is within 0.1%
 * of the largest is real and positive. So the vectors of distinct values are the same, to rounding,
 * on every device and with every algorithm.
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

#include <uni20/scope.h>

UNI20__BEGIN_DECLS

/** Selects the algorithm of an SVD. Except with UNI20_SVD_AUTO, only that algorithm is tried, and
 * the call returns UNI20_ERROR_UNSUPPORTED if the device lacks it. */
typedef enum uni20_svd_driver {
    UNI20_SVD_AUTO = 0,   /**< The fastest algorithm whose result passes the accuracy checks. */
    UNI20_SVD_QR = 1,     /**< QR iteration: gesvd. */
    UNI20_SVD_JACOBI = 2, /**< Jacobi rotations. */
    UNI20_SVD_POLAR = 3,  /**< Polar decomposition: gesvdp. On a GPU only. */
    /** Divide and conquer: gesdd on the host, and the library's own kernels on a GPU. If those give
     * a matrix up, it goes on as with UNI20_SVD_AUTO. */
    UNI20_SVD_DIVIDE = 4
} uni20_svd_driver;

/** Options for an SVD. A NULL pointer, or zero in a field, selects the default. */
typedef struct uni20_svd_options {
    size_t struct_size;      /**< Set to sizeof(uni20_svd_options). */
    uni20_svd_driver driver; /**< Which algorithm to use. */
} uni20_svd_options;

/** Which factors of a truncated SVD are multiplied by the singular values. */
typedef enum uni20_absorb {
    UNI20_ABSORB_NONE = 0,  /**< Neither, so both are orthonormal. */
    UNI20_ABSORB_LEFT = 1,  /**< `u` becomes u diag(s). */
    UNI20_ABSORB_RIGHT = 2, /**< `vh` becomes diag(s) vh. */
    UNI20_ABSORB_BOTH = 3   /**< Each is multiplied by the square roots of the values. */
} uni20_absorb;

/** Says how many singular values to keep, and what to do with them. A NULL pointer, or zero in a
 * field, means no limit.
 *
 * The weight of a set of values is the sum of their squares, divided by the sum of the squares of
 * all the values. Where the limits disagree, `max_rank` and the room in the outputs win, then
 * `min_rank`, then `multiplet_tolerance`, and last `max_weight` and the cut-offs. */
typedef struct uni20_truncation {
    size_t struct_size;     /**< Set to sizeof(uni20_truncation). */
    int64_t max_rank;       /**< Keep at most this many values. */
    double max_weight;      /**< Drop the smallest values, up to this total weight. */
    int64_t min_rank;       /**< Keep at least this many values, even zeros. One is always kept. */
    double absolute_cutoff; /**< Drop the values that are at most this. */
    double relative_cutoff; /**< Drop the values that are at most this times the largest. */
    /** Two neighbouring values belong to one multiplet if they differ by at most this times the
     * larger. A multiplet is kept whole, or else dropped whole if there is no room for it. */
    double multiplet_tolerance;
    uni20_absorb absorb; /**< For a truncated SVD only: which factors take the values. */
    /** Scale the values so that those kept have the norm that all had, which is the norm of `a`. */
    bool renormalize;
} uni20_truncation;

/** One of the two factors of a split. */
typedef enum uni20_side {
    UNI20_LEFT = 0, /**< The factor with the rows of `a`. */
    UNI20_RIGHT = 1 /**< The factor with the columns of `a`. */
} uni20_side;

/** How a split finds its isometry. Here eps is the dtype's machine epsilon. */
typedef enum uni20_split_method {
    /** By the SVD. The values are right to a small multiple of eps times the norm of `a`, and the
     * truncation error exceeds the least possible one by no more than that. */
    UNI20_SPLIT_SVD = 0,
    /** By the eigenvectors of the density matrix, which is `a` times its adjoint. It is up to 1.5
     * times as fast, and the isometry is as orthonormal. But the bounds above hold with sqrt(eps)
     * for eps, so values below about 1e-8 of the largest (3e-4 in single precision) are noise. The
     * library takes the SVD anyway where that is as fast. */
    UNI20_SPLIT_DENSITY_MATRIX = 1
} uni20_split_method;

/** Options for a split. A NULL pointer, or zero in a field, selects the default. */
typedef struct uni20_split_options {
    size_t struct_size;        /**< Set to sizeof(uni20_split_options). */
    uni20_side isometry;       /**< Which factor is orthonormal. */
    uni20_split_method method; /**< Which method to use. */
} uni20_split_options;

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

/** Splits `a` into `left` (m, r) times `right` (r, n), truncated as by uni20_svd_truncated(). One
 * factor is an isometry: by default `left`, whose columns are the leading left singular vectors.
 * The other is the remainder, which carries the values. `s` gets the r largest singular values.
 *
 * Only the first `*rank` columns of `left` and rows of `right` are computed, and the others are set
 * to zero. `limits`, `options` and `discarded_weight` may be NULL. The calling thread waits once,
 * for the values.
 *
 * Returns the statuses of uni20_svd_truncated(), and UNI20_ERROR_INVALID_ARGUMENT for an unknown
 * side or method, or if `limits->absorb` is set. */
uni20_status uni20_split(uni20_stream *stream, uni20_tensor left, uni20_tensor s,
                         uni20_tensor right, int64_t *rank, double *discarded_weight,
                         uni20_tensor a, const uni20_truncation *limits,
                         const uni20_split_options *options);

/** Computes the eigendecomposition `a = v diag(w) adjoint(v)` of a Hermitian matrix. Only the lower
 * triangle of `a` and the real part of its diagonal are used. `v` is (n, n) with orthonormal
 * columns, and `w` holds the n eigenvalues in ascending order. The calling thread waits for the
 * results. Returns the statuses listed in factorize.h. */
uni20_status uni20_eigh(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a);

/** Computes the r eigenvalues of a Hermitian matrix that are largest in magnitude, in descending
 * order of magnitude, and decides how many to keep. `a` is read as by uni20_eigh(), `w` is (r) and
 * `v` is (n, r). The limits apply to the magnitudes, which are the singular values of `a`.
 *
 * Only the first `*rank` columns of `v` are computed, and the others are set to zero. `limits` and
 * `discarded_weight` may be NULL. The calling thread waits once, for the values.
 *
 * Returns the statuses listed in factorize.h, and UNI20_ERROR_INVALID_ARGUMENT for a negative or
 * NaN limit, or if `limits->absorb` is set. */
uni20_status uni20_eigh_truncated(uni20_stream *stream, uni20_tensor w, uni20_tensor v,
                                  int64_t *rank, double *discarded_weight, uni20_tensor a,
                                  const uni20_truncation *limits);

/** Computes the thin QR factorization `a = q r`. `q` is (m, k) with orthonormal columns. `r` is (k,
 * n) and upper triangular, with a real, non-negative diagonal. The calling thread waits for the
 * results. Returns the statuses listed in factorize.h. */
uni20_status uni20_qr(uni20_stream *stream, uni20_tensor q, uni20_tensor r, uni20_tensor a);

/** Computes the thin LQ factorization `a = l q`. `q` is (k, n) with orthonormal rows. `l` is (m, k)
 * and lower triangular, with a real, non-negative diagonal. The calling thread waits for the
 * results. Returns the statuses listed in factorize.h. */
uni20_status uni20_lq(uni20_stream *stream, uni20_tensor l, uni20_tensor q, uni20_tensor a);

/** Enqueues uni20_svd(), and returns without waiting. A graph can record it.
 *
 * Unless `statuses` is NULL, it points to one f32 or f64 tensor on the device, whose extents are
 * the leading ones of `a`: rank 0 for a single matrix. It receives each matrix's outcome as a
 * number: UNI20_OK, UNI20_ERROR_NOT_FINITE or UNI20_ERROR_NOT_CONVERGED. The outputs of a matrix
 * that fails are filled with NaNs. The call itself returns the other statuses in factorize.h.
 *
 * A matrix that is too large for the library's own kernels goes to cuSOLVER or LAPACK. The calling
 * thread then does wait, and a graph cannot record the call. That never happens for sides up to
 * 1100 on a GPU, or up to 64 on the host. */
uni20_status uni20_svd_async(uni20_stream *stream, uni20_tensor u, uni20_tensor s, uni20_tensor vh,
                             const uni20_tensor *statuses, uni20_tensor a);

/** Enqueues uni20_eigh(), and returns without waiting. uni20_svd_async() has the rules. */
uni20_status uni20_eigh_async(uni20_stream *stream, uni20_tensor w, uni20_tensor v,
                              const uni20_tensor *statuses, uni20_tensor a);

/** Enqueues uni20_qr(), and returns without waiting. uni20_svd_async() has the rules. For `a = l
 * q`, pass the transposes of q, l and a. */
uni20_status uni20_qr_async(uni20_stream *stream, uni20_tensor q, uni20_tensor r,
                            const uni20_tensor *statuses, uni20_tensor a);

/** Computes the SVD of a tensor of any rank, whose axes are grouped by labels:
 *
 *     uni20_tensor_svd(stream, &u, &s, &vh, scope, NULL, theta, "lstr->lsm,mtr", NULL);
 *
 * Labels are those of uni20_contract(), without `...`. Each label of `a` goes to one of the two
 * factors, and both have one more label, for the new axis. The matrix that is factorized has the
 * axes of the first factor as rows, and the others as columns, each in their order in `a`.
 *
 * The results are new row-major tensors, with their axes in the order of their labels. If `scope`
 * is NULL, each owns its storage until uni20_tensor_destroy(). Otherwise the scope owns them, and
 * they are views. The previous values of `*u`, `*s` and `*vh` are overwritten, not destroyed.
 *
 * Unless `limits` is NULL, the call truncates as uni20_svd_truncated() does, and the extent of the
 * new axis is the number of values that are kept. `s` and `discarded_weight` may be NULL. The
 * calling thread waits for the results.
 *
 * Returns the statuses of uni20_svd_truncated(), and UNI20_ERROR_INVALID_ARGUMENT for bad labels.
 */
uni20_status uni20_tensor_svd(uni20_stream *stream, uni20_tensor *u, uni20_tensor *s,
                              uni20_tensor *vh, uni20_scope *scope, double *discarded_weight,
                              uni20_tensor a, const char *labels, const uni20_truncation *limits);

/** Splits a tensor into an isometry and the remainder, as uni20_split() does, by the rules of
 * uni20_tensor_svd(). To get an isometry on other axes, name those first, as in "lstr->mtr,lsm".
 * The call always truncates: with NULL for `limits`, it drops zero values. */
uni20_status uni20_tensor_split(uni20_stream *stream, uni20_tensor *isometry, uni20_tensor *s,
                                uni20_tensor *remainder, uni20_scope *scope,
                                double *discarded_weight, uni20_tensor a, const char *labels,
                                const uni20_truncation *limits, uni20_split_method method);

/** Computes the eigendecomposition of a Hermitian tensor, with labels such as "ijkl->ijm", by the
 * rules of uni20_tensor_svd(). The axes that `v` lacks must have the extents of those that it has,
 * in the same order in `a`. `w` may be NULL.
 *
 * With NULL for `limits`, the values are in ascending order. Otherwise the call truncates as
 * uni20_eigh_truncated() does, and they are in descending order of magnitude. */
uni20_status uni20_tensor_eigh(uni20_stream *stream, uni20_tensor *w, uni20_tensor *v,
                               uni20_scope *scope, double *discarded_weight, uni20_tensor a,
                               const char *labels, const uni20_truncation *limits);

/** Computes the thin QR factorization of a tensor, with labels such as "lsr->lsm,mr", by the rules
 * of uni20_tensor_svd(). For an LQ, name the other axes first, as in "lsr->msr,lm". */
uni20_status uni20_tensor_qr(uni20_stream *stream, uni20_tensor *q, uni20_tensor *r,
                             uni20_scope *scope, uni20_tensor a, const char *labels);

UNI20__END_DECLS

#endif
