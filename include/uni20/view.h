/** @file
 * Views. None moves data, blocks or owns storage, and they compose.
 *
 * Bad arguments give an invalid view, as does any view of one. The first call that uses it returns
 * the status named here, with a message from the view call. Axes and indices count from 0; a bad
 * one is UNI20_ERROR_OUT_OF_BOUNDS.
 */
#ifndef UNI20_VIEW_H
#define UNI20_VIEW_H

#include <uni20/tensor.h>

UNI20_BEGIN_DECLS

/** Views a buffer or a part as a tensor; `offset` and `strides` count elements of `dtype`. Besides
 * the statuses of uni20_tensor_create(): UNI20_ERROR_OUT_OF_BOUNDS, UNI20_ERROR_MISALIGNED. */
uni20_tensor uni20_view(uni20_buffer buffer, uni20_dtype dtype, int64_t offset, int rank,
                        const int64_t *extents, const int64_t *strides);

/** Axis i of the result is axis `axes[i]` of x. UNI20_ERROR_RANK if `rank` is not x's;
 * UNI20_ERROR_INVALID_ARGUMENT if an axis repeats. */
uni20_tensor uni20_permute(uni20_tensor x, int rank, const int *axes);

/** Reverses the order of all axes, as NumPy's `x.T`. */
uni20_tensor uni20_transpose(uni20_tensor x);

/** Conjugates lazily. It is the identity on real types, and twice is the identity on all. */
uni20_tensor uni20_conj(uni20_tensor x);

/** The conjugate of the transpose. */
uni20_tensor uni20_adjoint(uni20_tensor x);

/** Keeps the indices start, start + step, ... that come before `stop`. A positive step needs
 * 0 <= start <= stop <= extent, and a negative one -1 <= stop <= start < extent; nothing is clamped
 * or counted from the end. UNI20_ERROR_INVALID_ARGUMENT for a zero step. */
uni20_tensor uni20_slice(uni20_tensor x, int axis, int64_t start, int64_t stop, int64_t step);

/** Fixes one index, and drops its axis. */
uni20_tensor uni20_select(uni20_tensor x, int axis, int64_t index);

/** Runs one axis backwards. */
uni20_tensor uni20_reverse(uni20_tensor x, int axis);

/** Repeats x to fill `extents`, by NumPy's rules. UNI20_ERROR_SHAPE if they do not allow it. */
uni20_tensor uni20_broadcast(uni20_tensor x, int rank, const int64_t *extents);

/** Drops two different axes and appends their diagonal, as long as the shorter of them.
 * UNI20_ERROR_INVALID_ARGUMENT if they are the same. */
uni20_tensor uni20_diagonal(uni20_tensor x, int axis1, int axis2);

/** The same elements, counted in `order`, under new extents. UNI20_ERROR_SHAPE if their number
 * differs; UNI20_ERROR_NEEDS_COPY if no strides can express it. */
uni20_tensor uni20_reshape(uni20_tensor x, int rank, const int64_t *extents, uni20_order order);

/** The real parts, as a real tensor; a real x itself. */
uni20_tensor uni20_real(uni20_tensor x);

/** The imaginary parts, as a real tensor. UNI20_ERROR_DTYPE for a real x; UNI20_ERROR_NEEDS_COPY
 * for a conjugated one, since a view cannot negate. */
uni20_tensor uni20_imag(uni20_tensor x);

/** The same view, with writes refused. */
uni20_tensor uni20_read_only(uni20_tensor x);

UNI20_END_DECLS

#endif
