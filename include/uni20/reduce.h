/** @file
 * Reductions of any views. docs/operations.md has the rules.
 *
 * Single precision accumulates in double, a NaN propagates, and no elements give zero. On one
 * device, the same views at the same alignment give the same bits on every run and every stream.
 *
 * A call that has an `out` leases its tensors, publishes one completion, and does not block. `out`
 * has rank 0 unless the call says otherwise, and may overlap an input. A `_to_host` call blocks
 * until it has stored one element at `result`; typed.h checks that pointer's type.
 *
 * A call returns UNI20_ERROR_DTYPE, UNI20_ERROR_RANK, UNI20_ERROR_SHAPE, UNI20_ERROR_WRONG_DEVICE
 * for a tensor that is not on the stream's device, UNI20_ERROR_READ_ONLY for a conjugated or
 * read-only output, UNI20_ERROR_BUSY if a caller holds a conflicting lease, and
 * UNI20_ERROR_OUT_OF_MEMORY.
 */
#ifndef UNI20_REDUCE_H
#define UNI20_REDUCE_H

#include <uni20/tensor.h>

UNI20_BEGIN_DECLS

/** `out = sum of x[i]`, in x's dtype. */
uni20_status uni20_sum(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** `out = sum of x[i] * y[i]`, over one shape and in one dtype. Nothing is conjugated: for an inner
 * product, pass `uni20_conj(x)`. */
uni20_status uni20_dot(uni20_stream *stream, uni20_tensor out, uni20_tensor x, uni20_tensor y);

/** `out = sqrt(sum of abs(x[i])^2)`, in x's real dtype. No square overflows or underflows. */
uni20_status uni20_norm(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** `out = the largest abs(x[i])`, in x's real dtype. */
uni20_status uni20_max_abs(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** `out = sum of x[i, i]`, for a square matrix, in its dtype. */
uni20_status uni20_trace(uni20_stream *stream, uni20_tensor out, uni20_tensor x);

/** Sums x over `count` different axes, in any order. `out` has x's dtype, and its other axes in
 * their order. Also returns UNI20_ERROR_OUT_OF_BOUNDS for an axis that x lacks,
 * UNI20_ERROR_INVALID_ARGUMENT for one named twice, and UNI20_ERROR_OVERLAP if `out` overlaps
 * itself. */
uni20_status uni20_sum_axes(uni20_stream *stream, uni20_tensor out, uni20_tensor x, int count,
                            const int *axes);

/** uni20_sum() to the host. Blocks. */
uni20_status uni20_sum_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** uni20_dot() to the host. Blocks. */
uni20_status uni20_dot_to_host(uni20_stream *stream, void *result, uni20_tensor x, uni20_tensor y);

/** uni20_norm() to the host. Blocks. */
uni20_status uni20_norm_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** uni20_max_abs() to the host. Blocks. */
uni20_status uni20_max_abs_to_host(uni20_stream *stream, void *result, uni20_tensor x);

/** uni20_trace() to the host. Blocks. */
uni20_status uni20_trace_to_host(uni20_stream *stream, void *result, uni20_tensor x);

UNI20_END_DECLS

#endif
