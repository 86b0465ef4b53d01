/** @file
 * Ragged plans: one operation over many blocks of different shapes.
 *
 * Describe the blocks once, as lists of views, and then run the plan as often as you like:
 *
 *     uni20_batch *plan;
 *     uni20_batch_create(&plan, stream, count, output_views, input_views);
 *     uni20_batch_copy(stream, plan, output_buffer, input_buffer);
 *     uni20_batch_destroy(plan);
 *
 * All the views of one list must lie in one buffer, or in its parts. The plan keeps only their
 * layouts, so it runs on any whole buffers that are large enough and hold the same dtype. A run
 * leases those buffers and publishes one completion, and the number of its kernel launches does not
 * depend on the lists. In a partitioned buffer, it leases only the parts that the blocks reach.
 * docs/batching.md has the rules.
 *
 * Every run may return these statuses:
 * - UNI20_ERROR_OUT_OF_BOUNDS: a buffer is too small for the plan.
 * - UNI20_ERROR_DTYPE: a buffer is a tensor's, and its dtype is not the one that was planned on.
 * - UNI20_ERROR_MISALIGNED: a buffer is not aligned to the plan's dtype.
 * - UNI20_ERROR_WRONG_DEVICE: a buffer or the stream is not on the plan's device.
 * - UNI20_ERROR_READ_ONLY: the output is read-only.
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 * - UNI20_ERROR_INVALID_ARGUMENT: a buffer is a part, or the plan does not suit the operation.
 */
#ifndef UNI20_BATCH_H
#define UNI20_BATCH_H

#include <uni20/scalar.h>

UNI20__BEGIN_DECLS

/** A ragged plan. Several threads may run one plan at once. */
typedef struct uni20_batch uni20_batch;

/** Makes a plan for `count` pairs of views on the stream's device. All the views have one dtype,
 * and `outputs[i]` has the shape of `inputs[i]`. Pass NULL for `inputs` if the plan will only fill
 * or take norms. A plan with no blocks suits any dtype.
 *
 * You own the plan until uni20_batch_destroy(). It refers neither to the arrays nor to their
 * buffers. The calling thread does not wait: the plan reaches the device in the stream's order, and
 * a run on any stream follows that.
 *
 * The call may return these statuses:
 * - UNI20_ERROR_OVERLAP: outputs overlap. The message names the two views.
 * - UNI20_ERROR_INVALID_ARGUMENT: the views of a list are not all in one buffer.
 * - UNI20_ERROR_READ_ONLY, UNI20_ERROR_DTYPE, UNI20_ERROR_SHAPE or UNI20_ERROR_WRONG_DEVICE: a view
 *   is unsuitable.
 * - UNI20_ERROR_NEGATIVE_EXTENT or UNI20_ERROR_OVERFLOW: `count` is outside 0 to INT32_MAX. */
uni20_status uni20_batch_create(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                const uni20_tensor *outputs, const uni20_tensor *inputs);

/** Makes a plan that writes neither list, for dots and norms. The views in `x` may therefore be
 * conjugated and may overlap. `y` may be NULL. The call fails as uni20_batch_create()
 * does. */
uni20_status uni20_batch_create_read_only(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                          const uni20_tensor *x, const uni20_tensor *y);

/** Destroys a plan. NULL is ignored. Runs that are under way or recorded in a graph stay valid. The
 * calling thread does not wait. */
uni20_status uni20_batch_destroy(uni20_batch *batch);

/** Computes `dst[i] = src[i]` for each block i, as if all of `src` were read first. The calling
 * thread does not wait. Returns the statuses listed in batch.h. */
uni20_status uni20_batch_copy(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_buffer src);

/** Computes `y[i] = alpha[i]*x[i] + beta[i]*y[i]` for each block i. As in uni20_axpby(), a zero
 * beta ignores what y held. Each scalar is one value for all the blocks, or a rank-1 tensor with
 * an element for each block. The calling thread does not wait.
 *
 * Returns the statuses listed in batch.h, and UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or
 * UNI20_ERROR_SHAPE for an unsuitable scalar. */
uni20_status uni20_batch_axpby(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                               uni20_scalar alpha, uni20_buffer x, uni20_scalar beta);

/** Sets every element of the output blocks to a number. The calling thread does not wait.
 *
 * Returns the statuses listed in batch.h, UNI20_ERROR_DTYPE if the plan is real and the number has
 * an imaginary part, and UNI20_ERROR_UNSUPPORTED for a scalar on the device. */
uni20_status uni20_batch_fill(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_scalar value);

/** Sets `out` to the sum of uni20_dot() over all the blocks. `x` holds the plan's first list of
 * views, and `y` its second. `out` has rank 0 and the plan's dtype. The calling thread does not
 * wait.
 *
 * Returns the statuses listed in batch.h, and UNI20_ERROR_RANK or UNI20_ERROR_DTYPE for an
 * unsuitable `out`. */
uni20_status uni20_batch_dot(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                             uni20_buffer x, uni20_buffer y);

/** Sets `out` to the 2-norm of all the elements of the plan's first list, as uni20_norm() would.
 * `out` has rank 0 and the real dtype of the plan's precision. The calling thread does not wait.
 * Returns the statuses of uni20_batch_dot(). */
uni20_status uni20_batch_norm(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                              uni20_buffer x);

UNI20__END_DECLS

/** @cond */
#ifdef __cplusplus
extern "C++" inline uni20_status uni20_batch_axpby(uni20_stream *stream, uni20_batch *batch,
                                                   uni20_buffer y, uni20__any_scalar alpha,
                                                   uni20_buffer x, uni20__any_scalar beta)
{
    return uni20_batch_axpby(stream, batch, y, alpha.value, x, beta.value);
}

extern "C++" inline uni20_status uni20_batch_fill(uni20_stream *stream, uni20_batch *batch,
                                                  uni20_buffer dst, uni20__any_scalar value)
{
    return uni20_batch_fill(stream, batch, dst, value.value);
}
#else
#define uni20_batch_fill(stream, batch, dst, value)                                                \
    uni20_batch_fill(stream, batch, dst, UNI20__SCALAR(value))
#define uni20_batch_axpby(stream, batch, y, alpha, x, beta)                                        \
    uni20_batch_axpby(stream, batch, y, UNI20__SCALAR(alpha), x, UNI20__SCALAR(beta))
#endif
/** @endcond */

#endif
