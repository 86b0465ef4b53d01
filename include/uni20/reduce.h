/** @file
 * Reductions: sums, dot products, norms and traces of any views.
 *
 *     uni20_dot(stream, overlap, uni20_conj(x), y);   // into a rank-0 tensor
 *     uni20_norm_to_host(stream, &length, x);         // into a host variable
 *
 * Each call leases its tensors itself. Except in the `_axes` calls, `out` has rank 0. It may
 * overlap an input. A `_to_host` call stores one value at `result`, and typed.h checks that
 * pointer's type.
 *
 * Single precision is accumulated in double precision. A NaN in the input gives a NaN, and an input
 * with no elements gives zero. On one device, the same views at the same alignment give the same
 * bits on every run and every stream. docs/reductions.md has the rules.
 *
 * Every call here may return these statuses:
 * - UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or UNI20_ERROR_SHAPE: the tensors do not fit together.
 * - UNI20_ERROR_WRONG_DEVICE: a tensor is not on the stream's device, or `result` is in a GPU's own
 *   memory.
 * - UNI20_ERROR_READ_ONLY: `out` is conjugated or read-only.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 */
#ifndef UNI20_REDUCE_H
#define UNI20_REDUCE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Sets `out` to the sum of all the elements of `x`. `out` has the dtype of `x`. The calling thread
 * does not wait. Returns the statuses listed in reduce.h. */
uni20_status uni20_sum(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** Sets `out` to the sum of `x[i] * y[i]` over all the elements. `x` and `y` have one shape and
 * one precision, and `out` is complex if either is. The call conjugates nothing, so pass
 * `uni20_conj(x)` for an inner product. The calling thread does not wait. Returns the statuses
 * listed in reduce.h. */
uni20_status uni20_dot(uni20_stream *stream, uni20_tensor out, uni20_tensor x, uni20_tensor y);

/** Sets `out` to the 2-norm of all the elements, `sqrt(sum of abs(x[i])^2)`. `out` has the real
 * dtype of the precision of `x`. No intermediate square overflows or underflows. The calling
 * thread does not wait. Returns the statuses listed in reduce.h. */
uni20_status uni20_norm(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** Sets `out` to the largest `abs(x[i])`. `out` has the real dtype of the precision of `x`. The
 * calling thread does not wait. Returns the statuses listed in reduce.h. */
uni20_status uni20_max_abs(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** Sets `out` to the sum of the diagonal of the square matrix `x`. `out` has the dtype of `x`. The
 * calling thread does not wait. Returns the statuses listed in reduce.h. */
uni20_status uni20_trace(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** Sums `x` over the `count` distinct axes in `axes`, which may be listed in any order. `out` has
 * the dtype of `x`, and the remaining axes of `x` in their original order. The calling thread does
 * not wait.
 *
 * Returns the statuses listed in reduce.h, UNI20_ERROR_OUT_OF_BOUNDS for an axis that `x` lacks,
 * UNI20_ERROR_INVALID_ARGUMENT for an axis that is listed twice, and UNI20_ERROR_OVERLAP if `out`
 * overlaps itself. */
uni20_status uni20_sum_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                            const int *axes);

/** Computes uni20_norm() over the `count` distinct axes in `axes`. `out` has the real dtype of the
 * precision of `x`, and the remaining axes of `x` in their original order. No intermediate square
 * overflows or underflows. The calling thread does not wait. Returns the statuses of
 * uni20_sum_axes(). */
uni20_status uni20_norm_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                             const int *axes);

/** Sums `abs(x[i])^2` over the `count` distinct axes in `axes`. For a normalized state, that gives
 * the probabilities of the remaining axes. `out` is as for uni20_norm_axes(). The calling thread
 * does not wait. Returns the statuses of uni20_sum_axes(). */
uni20_status uni20_squared_norm_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x,
                                     int count, const int *axes);

/** Computes uni20_max_abs() over the `count` distinct axes in `axes`. `out` is as for
 * uni20_norm_axes(). The calling thread does not wait. Returns the statuses of uni20_sum_axes(). */
uni20_status uni20_max_abs_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                                const int *axes);

/** Computes uni20_sum() into `*result`, a host variable of the dtype of `x`. The calling thread
 * waits for the result. Returns the statuses listed in reduce.h. */
uni20_status uni20_sum_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** Computes uni20_dot() into `*result`, a host variable of the result's dtype. The calling thread
 * waits for the result. Returns the statuses listed in reduce.h. */
uni20_status uni20_dot_to_host(uni20_stream *stream, void *result, uni20_tensor x, uni20_tensor y);

/** Computes uni20_norm() into `*result`, a real host variable of the precision of `x`. The calling
 * thread waits for the result. Returns the statuses listed in reduce.h. */
uni20_status uni20_norm_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** Computes uni20_max_abs() into `*result`, a real host variable of the precision of `x`. The
 * calling thread waits for the result. Returns the statuses listed in reduce.h. */
uni20_status uni20_max_abs_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** Computes uni20_trace() into `*result`, a host variable of the dtype of `x`. The calling thread
 * waits for the result. Returns the statuses listed in reduce.h. */
uni20_status uni20_trace_to_host(uni20_stream *stream, void *result, uni20_tensor x);

UNI20__END_DECLS

#endif
