/** @file
 * Ragged batches: one operation over many blocks of different shapes. docs/batching.md has the
 * rules.
 *
 * A run is one submission, with one completion and a number of launches that does not depend on the
 * list. A plan has lists of views, and each list lies in one buffer, or in its parts. The plan
 * keeps only their layouts, so it runs on any whole buffers that are large enough. Of a partitioned
 * buffer it leases only the parts that the blocks reach.
 *
 * A run returns UNI20_ERROR_OUT_OF_BOUNDS for a buffer that is too small, UNI20_ERROR_MISALIGNED,
 * UNI20_ERROR_WRONG_DEVICE, UNI20_ERROR_READ_ONLY, UNI20_ERROR_BUSY, and
 * UNI20_ERROR_INVALID_ARGUMENT for a part, or a plan that does not suit the operation.
 */
#ifndef UNI20_BATCH_H
#define UNI20_BATCH_H

#include <uni20/scalar.h>

UNI20__BEGIN_DECLS

/** A plan. Several threads may run one at once. */
typedef struct uni20_batch uni20_batch;

/** Plans for `count` pairs of views, of one dtype, on the stream's device. Each pair has one shape;
 * `inputs` is NULL for a plan that only fills or takes norms. An empty list suits any dtype. The
 * caller owns the plan until uni20_batch_destroy(); it keeps neither the arrays nor their buffers.
 *
 * Blocks until the plan is on the device. Returns UNI20_ERROR_OVERLAP, naming the two, if outputs
 * overlap; UNI20_ERROR_INVALID_ARGUMENT if a list is not in one buffer; UNI20_ERROR_READ_ONLY,
 * UNI20_ERROR_DTYPE, UNI20_ERROR_SHAPE or UNI20_ERROR_WRONG_DEVICE; and UNI20_ERROR_NEGATIVE_EXTENT
 * or UNI20_ERROR_OVERFLOW for a count outside 0 to INT32_MAX. */
uni20_status uni20_batch_create(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                const uni20_tensor *outputs, const uni20_tensor *inputs);

/** Like uni20_batch_create(), for a plan that writes neither list, so that `x` may be conjugated
 * and overlap itself. `y` may be NULL. */
uni20_status uni20_batch_create_read_only(uni20_batch **batch, uni20_stream *stream, int64_t count,
                                          const uni20_tensor *x, const uni20_tensor *y);

/** Destroys a plan without blocking; NULL is ignored. Its runs, recorded ones too, stay good. */
uni20_status uni20_batch_destroy(uni20_batch *batch);

/** `dst[i] = src[i]` for each block i, as if all of src were read first. Does not block. Returns
 * the statuses of batch.h. */
uni20_status uni20_batch_copy(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_buffer src);

/** `y[i] = alpha[i]*x[i] + times(beta[i], y[i])`, as uni20_axpby(). A scalar on the device may have
 * rank 1 here, with an element for each block. Does not block. Returns the statuses of batch.h, and
 * UNI20_ERROR_DTYPE, UNI20_ERROR_RANK or UNI20_ERROR_SHAPE for a scalar. */
uni20_status uni20_batch_axpby(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                               uni20_scalar alpha, uni20_buffer x, uni20_scalar beta);

/** Sets every element of the outputs to a number. Does not block. Returns the statuses of batch.h,
 * UNI20_ERROR_DTYPE for an imaginary part on a real plan, and UNI20_ERROR_UNSUPPORTED for a scalar
 * on the device. */
uni20_status uni20_batch_fill(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_scalar value);

/** `out` = the sum over all blocks of uni20_dot(); x holds the first list, and y the second. `out`
 * has rank 0 and the plan's dtype. Does not block. Returns the statuses of batch.h, and
 * UNI20_ERROR_RANK or UNI20_ERROR_DTYPE for `out`. */
uni20_status uni20_batch_dot(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                             uni20_buffer x, uni20_buffer y);

/** `out` = the norm of all the elements of the first list, as uni20_norm(). `out` has rank 0 and
 * the plan's real dtype. Does not block. Returns what uni20_batch_dot() does. */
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
