/** @file
 * Krylov solvers for an operator that you supply as a function: its lowest or largest eigenpairs,
 * and its exponential times a vector. docs/krylov.md has an example and the rules.
 *
 * A vector is a tensor of any rank and layout. For a symmetric tensor, pass its data. All the input
 * vectors of a call have one shape and dtype, which are also those that your function sees. An
 * output may overlap an input, but not another output.
 *
 * With `steps` in the options, the calling thread never waits, and a graph can record the call. A
 * NaN or an infinity then shows in the outputs. Otherwise the thread waits until the tolerance is
 * met. Each call leases its tensors itself, and holds no lease while your function runs.
 *
 * Every call here may return these statuses:
 * - Any status that your function returns. The outputs are then unchanged.
 * - UNI20_ERROR_NOT_CONVERGED: `max_steps` did not reach the tolerance. The outputs hold the best
 *   estimates, and their residuals.
 * - UNI20_ERROR_NOT_FINITE: without `steps`, a vector or a result holds a NaN or an infinity.
 * - UNI20_ERROR_INVALID_ARGUMENT: a count or an option is out of range, or options conflict.
 * - UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or UNI20_ERROR_SHAPE: the tensors do not fit together.
 * - UNI20_ERROR_WRONG_DEVICE: a tensor is not on the stream's device.
 * - UNI20_ERROR_READ_ONLY: an output is conjugated or read-only.
 * - UNI20_ERROR_OVERLAP: an output overlaps itself or another output.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 */
#ifndef UNI20_KRYLOV_H
#define UNI20_KRYLOV_H

#include <uni20/scalar.h>

UNI20__BEGIN_DECLS

/** The most eigenpairs that one call finds. */
#define UNI20_MAX_KRYLOV_COUNT 16

/** The most vectors that a solver stays orthogonal to. */
#define UNI20_MAX_KRYLOV_ORTHOGONAL 32

/** The largest `basis` in uni20_krylov_options. */
#define UNI20_MAX_KRYLOV_BASIS 128

/** A linear operator H, given by a function. */
typedef struct uni20_operator {
    /** Enqueues `y = H x`, and returns UNI20_OK or the status that should end the solver. It runs
     * on the calling thread, and may call the library or lease the tensors for a kernel. The old
     * contents of `y` are undefined. `x` and `y` last until it returns. Each fills a buffer of its
     * own from offset 0: in column-major order if the first start does, else in row-major order. */
    uni20_status (*apply)(void *context, uni20_stream *stream, uni20_tensor y, uni20_tensor x);
    void *context; /**< Passed to `apply`. */
} uni20_operator;

/** Options for a Krylov solver. A NULL pointer, or zero in a field, selects the default. A step is
 * one product `H x`. Set either `steps`, or any of `tolerance` and `max_steps`. */
typedef struct uni20_krylov_options {
    size_t struct_size; /**< Set to sizeof(uni20_krylov_options). */
    /** Take this many steps and never wait. A vector with fewer elements takes fewer steps. */
    int64_t steps;
    /** Stop when each eigenpair's residual is at most this times the norm of H, or when the
     * exponential's is at most this. The default is 1e-12, or 1e-5 in single precision. */
    double tolerance;
    int64_t max_steps; /**< Give up after this many steps. The default is 10000 for each vector. */
    /** Restart when the basis has this many vectors. It is at least `2 * count + 2`. The default
     * is `18 + 6 * count`, where `count` is 1 for the exponential. */
    int64_t basis;
    /** Eigenvectors stay orthogonal to these vectors, which may have any norm, be zero, or depend
     * on each other. The solver then sees H projected onto their complement. */
    const uni20_tensor *orthogonal;
    int64_t orthogonal_count; /**< The length of `orthogonal`. */
} uni20_krylov_options;

/** Finds the `count` lowest eigenpairs of a Hermitian operator, by the block Lanczos method.
 *
 * `starts` holds `count` guesses, and may be the same array as `vectors`. A guess that is zero, or
 * depends on the others, is replaced by a random vector. `vectors` receives orthonormal
 * eigenvectors, and `values` their eigenvalues in ascending order. `residuals` receives each
 * `norm(H v - value v)`; pass an empty tensor value if you do not need them. `values` and
 * `residuals` have the real dtype of the vectors' precision, and `count` elements at rank 0 or 1.
 *
 * Returns the statuses listed in krylov.h. Without `steps`, it returns UNI20_ERROR_INVALID_ARGUMENT
 * if H is found not to be Hermitian, or if `orthogonal` leaves fewer than `count` dimensions. */
uni20_status uni20_krylov_lowest(uni20_stream *stream, uni20_tensor values, uni20_tensor residuals,
                                 int count, const uni20_tensor *vectors, const uni20_tensor *starts,
                                 uni20_operator h, const uni20_krylov_options *options);

/** Finds the `count` eigenpairs of largest magnitude of any operator, by the block Arnoldi method.
 *
 * The arguments and statuses are those of uni20_krylov_lowest(), but `values` and `vectors` are
 * complex even if `starts` are real. The values come in descending order of magnitude. The vectors
 * are right eigenvectors of norm 1, and need not be orthogonal. With real starts, your function
 * sees only real vectors, and a real eigenvalue's vector has no imaginary part. */
uni20_status uni20_krylov_largest(uni20_stream *stream, uni20_tensor values, uni20_tensor residuals,
                                  int count, const uni20_tensor *vectors,
                                  const uni20_tensor *starts, uni20_operator h,
                                  const uni20_krylov_options *options);

/** Computes `out = exp(t H) v` for any operator. `t` may be complex if the vectors are. `residual`
 * receives an estimate of `norm(error) / norm(out)`. It has one element, of the real dtype of the
 * vectors' precision; pass an empty tensor value if you do not need it.
 *
 * Returns the statuses listed in krylov.h, and UNI20_ERROR_INVALID_ARGUMENT if the options have
 * vectors to stay orthogonal to. */
uni20_status uni20_krylov_exp(uni20_stream *stream, uni20_tensor out, uni20_tensor residual,
                              uni20_scalar t, uni20_tensor v, uni20_operator h,
                              const uni20_krylov_options *options);

UNI20__END_DECLS

/** @cond */
#ifdef __cplusplus
extern "C++" inline uni20_status uni20_krylov_exp(uni20_stream *stream, uni20_tensor out,
                                                  uni20_tensor residual, uni20__any_scalar t,
                                                  uni20_tensor v, uni20_operator h,
                                                  const uni20_krylov_options *options)
{
    return uni20_krylov_exp(stream, out, residual, t.value, v, h, options);
}
#else
#define uni20_krylov_exp(stream, out, residual, t, ...)                                            \
    uni20_krylov_exp(stream, out, residual, UNI20__SCALAR(t), __VA_ARGS__)
#endif
/** @endcond */

#endif
