/** @file
 * The leading singular values and vectors of a large matrix, by randomized subspace iteration.
 * docs/low-rank.md has an example, and says when this is faster than uni20_svd_truncated().
 */
#ifndef UNI20_LOW_RANK_H
#define UNI20_LOW_RANK_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Options for a low-rank SVD. A NULL pointer, or zero in a field, selects the default. */
typedef struct uni20_low_rank_options {
    size_t struct_size; /**< Set to sizeof(uni20_low_rank_options). */
    uint64_t seed;      /**< Selects the random vectors, as in uni20_random_normal(). */
    /** Stop once the residual is at most this, or rounding errors keep it from falling further. The
     * default is 1e-12 in double precision, and 1e-5 in single precision. */
    double tolerance;
    /** Stop after this many iterations, even if the residual is above the tolerance. By default
     * there is no limit, and the basis is widened while convergence is slow. */
    int64_t max_iterations;
    /** The number of random vectors that the basis has beyond r, or beyond the columns of `start`
     * if those are more. The default is r / 2 + 8. */
    int64_t oversampling;
    /** A guess at the left singular vectors, such as the `u` of a similar matrix. It has the dtype
     * and the number of rows of `a`, and any number of columns, which need not be orthonormal. It
     * may overlap the outputs. */
    const uni20_tensor *start;
} uni20_low_rank_options;

/** Computes the r largest singular values of `a`, in descending order, with their vectors. `a` is
 * any view with extents (m, n). You choose r, up to min(m, n), by the extents of the outputs: `u`
 * is (m, r), `s` is (r) and `vh` is (r, n). The rules of factorize.h for dtypes, overlap and phases
 * apply.
 *
 * The vectors are orthonormal, and `a adjoint(vh) = u diag(s)` holds to rounding. Unless `residual`
 * is NULL, it receives the Frobenius norm of `adjoint(u) a - diag(s) vh`, divided by `s[0]`, or 0
 * for a zero matrix. Unless `iterations` is NULL, it receives the number of iterations, each of
 * which multiplies by `a` twice. Reaching `max_iterations` is no error, so look at the residual if
 * you set that limit. `options` may be NULL.
 *
 * The call leases its tensors itself, and writes its outputs only if it succeeds. It reads `a`
 * several times, so no other thread may write `a` meanwhile. The calling thread waits for the
 * iteration, so a graph cannot record the call.
 *
 * Returns the statuses listed in factorize.h, and UNI20_ERROR_INVALID_ARGUMENT for an option that
 * is negative or NaN. */
uni20_status uni20_svd_low_rank(uni20_stream *stream, uni20_tensor u, uni20_tensor s,
                                uni20_tensor vh, double *residual, int64_t *iterations,
                                uni20_tensor a, const uni20_low_rank_options *options);

UNI20__END_DECLS

#endif
