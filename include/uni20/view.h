/** @file
 * Views. None moves data, blocks or owns storage, and they compose. A view is good while its
 * storage lives, and needs no destroying.
 *
 * Bad arguments give an invalid view, as does any view of one. The first call that uses it returns
 * the status named here, with a message from the view call. Axes and indices count from 0.
 */
#ifndef UNI20_VIEW_H
#define UNI20_VIEW_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Views a buffer or a part as a tensor; `offset` and `strides` count elements of `dtype`. Like
 * every view in view.h, it owns nothing. It is invalid with a status of uni20_tensor_create(),
 * UNI20_ERROR_OUT_OF_BOUNDS if it leaves the buffer, or UNI20_ERROR_MISALIGNED. */
uni20_tensor uni20_view(uni20_buffer buffer, uni20_dtype dtype, int64_t offset, int rank,
                        const int64_t *extents, const int64_t *strides);

/** A view whose axis i is axis `axes[i]` of x. It is invalid with UNI20_ERROR_RANK if `rank` is not
 * x's, UNI20_ERROR_OUT_OF_BOUNDS for an axis that x lacks, or UNI20_ERROR_INVALID_ARGUMENT if one
 * repeats. */
uni20_tensor uni20_permute(uni20_tensor x, int rank, const int *axes);

/** A view with the order of all axes reversed, as NumPy's `x.T`. */
uni20_tensor uni20_transpose(uni20_tensor x);

/** A view of the conjugates, which cannot be written if it is complex. It is the identity on real
 * types, and twice is the identity on all. */
uni20_tensor uni20_conj(uni20_tensor x);

/** A view of the conjugate of the transpose. */
uni20_tensor uni20_adjoint(uni20_tensor x);

/** A view of the indices from `start`, by `step`, that come before `stop`. A positive step needs 0
 * <= start <= stop <= extent, and a negative one -1 <= stop <= start < extent; nothing is clamped
 * or counted from the end. It is invalid with UNI20_ERROR_OUT_OF_BOUNDS otherwise, or for an axis
 * that x lacks, and with UNI20_ERROR_INVALID_ARGUMENT for a zero step. */
uni20_tensor uni20_slice(uni20_tensor x, int axis, int64_t start, int64_t stop, int64_t step);

/** A view with one index fixed, and its axis dropped. It is invalid with UNI20_ERROR_OUT_OF_BOUNDS
 * for an axis or an index that x lacks. */
uni20_tensor uni20_select(uni20_tensor x, int axis, int64_t index);

/** A view with one axis run backwards. It is invalid with UNI20_ERROR_OUT_OF_BOUNDS for an axis
 * that x lacks. */
uni20_tensor uni20_reverse(uni20_tensor x, int axis);

/** A view that repeats x to fill `extents`, by NumPy's rules. It is invalid with UNI20_ERROR_SHAPE
 * if they do not allow it, or with what uni20_tensor_create() says of such extents. */
uni20_tensor uni20_broadcast(uni20_tensor x, int rank, const int64_t *extents);

/** A view that drops two axes and appends their diagonal, as long as the shorter of them. It is
 * invalid with UNI20_ERROR_OUT_OF_BOUNDS for an axis that x lacks, or UNI20_ERROR_INVALID_ARGUMENT
 * if the two are the same. */
uni20_tensor uni20_diagonal(uni20_tensor x, int axis1, int axis2);

/** A view of the same elements, counted in `order`, under new extents. It is invalid with
 * UNI20_ERROR_SHAPE if their number differs, UNI20_ERROR_NEEDS_COPY if no strides can express it,
 * or what uni20_tensor_create() says of such extents and order. */
uni20_tensor uni20_reshape(uni20_tensor x, int rank, const int64_t *extents, uni20_order order);

/** A view of the real parts, as a real tensor; all of a real x. */
uni20_tensor uni20_real(uni20_tensor x);

/** A view of the imaginary parts, as a real tensor. It is invalid with UNI20_ERROR_DTYPE for a real
 * x, or UNI20_ERROR_NEEDS_COPY for a conjugated one, since a view cannot negate. */
uni20_tensor uni20_imag(uni20_tensor x);

/** A view of the same elements, with writes refused. */
uni20_tensor uni20_read_only(uni20_tensor x);

UNI20__END_DECLS

#endif
