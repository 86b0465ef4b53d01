/** @file
 * Reductions of any views. docs/operations.md has the rules.
 *
 * Single precision accumulates in double, a NaN propagates, and no elements give zero. On one
 * device, the same views at the same alignment give the same bits on every run and every stream.
 *
 * A call leases its tensors itself. `out` has rank 0 unless the call says otherwise, and may
 * overlap an input. A `_to_host` call stores one element at `result`; typed.h checks that pointer's
 * type.
 *
 * A call returns UNI20_ERROR_DTYPE, UNI20_ERROR_RANK, UNI20_ERROR_SHAPE, UNI20_ERROR_WRONG_DEVICE
 * for a tensor that is not on the stream's device or a `result` in a GPU's own memory,
 * UNI20_ERROR_READ_ONLY for a conjugated or read-only output, and UNI20_ERROR_BUSY if a caller
 * holds a conflicting lease.
 */
#ifndef UNI20_REDUCE_H
#define UNI20_REDUCE_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** `out = sum of x[i]`, in x's dtype. Does not block. Returns the statuses of reduce.h. */
uni20_status uni20_sum(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** `out = sum of x[i] * y[i]`, over one shape and in one dtype. Nothing is conjugated: for an inner
 * product, pass `uni20_conj(x)`. Does not block. Returns the statuses of reduce.h. */
uni20_status uni20_dot(uni20_stream *stream, uni20_tensor out, uni20_tensor x, uni20_tensor y);

/** `out = sqrt(sum of abs(x[i])^2)`, in x's real dtype. No square overflows or underflows. Does not
 * block. Returns the statuses of reduce.h. */
uni20_status uni20_norm(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** `out = the largest abs(x[i])`, in x's real dtype. Does not block. Returns the statuses of
 * reduce.h. */
uni20_status uni20_max_abs(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** `out = sum of x[i, i]`, for a square matrix, in its dtype. Does not block. Returns the statuses
 * of reduce.h. */
uni20_status uni20_trace(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** Sums x over `count` different axes, in any order. `out` has x's dtype, and its other axes in
 * their order. Does not block. Besides the statuses of reduce.h, returns UNI20_ERROR_OUT_OF_BOUNDS
 * for an axis that x lacks, UNI20_ERROR_INVALID_ARGUMENT for one named twice, and
 * UNI20_ERROR_OVERLAP if `out` overlaps itself. */
uni20_status uni20_sum_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                            const int *axes);

/** Like uni20_sum(), but blocks until `*result`, one host value of x's dtype, is set. */
uni20_status uni20_sum_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** Like uni20_dot(), but blocks until `*result`, one host value of x's dtype, is set. */
uni20_status uni20_dot_to_host(uni20_stream *stream, void *result, uni20_tensor x, uni20_tensor y);

/** Like uni20_norm(), but blocks until `*result`, one host value of x's real dtype, is set. */
uni20_status uni20_norm_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** Like uni20_max_abs(), but blocks until `*result`, one host value of x's real dtype, is set. */
uni20_status uni20_max_abs_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** Like uni20_trace(), but blocks until `*result`, one host value of x's dtype, is set. */
uni20_status uni20_trace_to_host(uni20_stream *stream, void *result, uni20_tensor x);

UNI20__END_DECLS

#endif
