/** @file
 * Views: tensors that describe another tensor's elements in a new arrangement.
 *
 *     uni20_copy(stream, y, uni20_adjoint(uni20_slice(x, 0, 0, 10, 1)));
 *
 * Making a view moves no data, and the calling thread does not wait. A view owns nothing, so it is
 * not destroyed; it is valid as long as its storage is. Axes and indices count from 0.
 *
 * These calls return no status. Bad arguments give an invalid view, and any view of an invalid view
 * is invalid too. The first call that uses an invalid view returns the status listed here, with a
 * message that names the view call.
 */
#ifndef UNI20_VIEW_H
#define UNI20_VIEW_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Views a buffer or a part as a tensor. `offset` and `strides` count elements of `dtype`.
 *
 * The view is invalid with UNI20_ERROR_OUT_OF_BOUNDS if it reaches outside the buffer, with
 * UNI20_ERROR_MISALIGNED if the buffer is not aligned for `dtype`, or with a status of
 * uni20_tensor_create() for a bad dtype, rank or extents. */
uni20_tensor uni20_view(uni20_buffer buffer, uni20_dtype dtype, int64_t offset, int rank,
                        const int64_t *extents, const int64_t *strides);

/** Returns a view whose axis i is axis `axes[i]` of `x`.
 *
 * The view is invalid with UNI20_ERROR_RANK if `rank` is not the rank of `x`, with
 * UNI20_ERROR_OUT_OF_BOUNDS for an axis that `x` lacks, or with UNI20_ERROR_INVALID_ARGUMENT if an
 * axis is repeated. */
uni20_tensor uni20_permute(uni20_tensor x, int rank, const int *axes);

/** Returns a view with the order of all the axes reversed, like NumPy's `x.T`. */
uni20_tensor uni20_transpose(uni20_tensor x);

/** Returns a view of the complex conjugates. A conjugated view cannot be written. Conjugating a
 * real tensor changes nothing, and conjugating twice gives the original view. */
uni20_tensor uni20_conj(uni20_tensor x);

/** Returns a view of the conjugate transpose, `uni20_conj(uni20_transpose(x))`. */
uni20_tensor uni20_adjoint(uni20_tensor x);

/** Returns a view of the indices `start`, `start + step` and so on along one axis, up to but not
 * including `stop`. Unlike in NumPy, no index is clamped or counted from the end. A positive step
 * needs `0 <= start <= stop <= extent`, and a negative step needs `-1 <= stop <= start < extent`.
 *
 * The view is invalid with UNI20_ERROR_OUT_OF_BOUNDS for any other range or for an axis that `x`
 * lacks, or with UNI20_ERROR_INVALID_ARGUMENT for a zero step. */
uni20_tensor uni20_slice(uni20_tensor x, int axis, int64_t start, int64_t stop, int64_t step);

/** Returns a view with one axis fixed at `index` and removed, such as one row of a matrix.
 *
 * The view is invalid with UNI20_ERROR_OUT_OF_BOUNDS for an axis or an index that `x` lacks. */
uni20_tensor uni20_select(uni20_tensor x, int axis, int64_t index);

/** Returns a view in which one axis runs backwards.
 *
 * The view is invalid with UNI20_ERROR_OUT_OF_BOUNDS for an axis that `x` lacks. */
uni20_tensor uni20_reverse(uni20_tensor x, int axis);

/** Returns a view that repeats `x` to fill `extents`, by NumPy's broadcasting rules.
 *
 * The view is invalid with UNI20_ERROR_SHAPE if those rules do not allow it, or with a status of
 * uni20_tensor_create() for a bad rank or extents. */
uni20_tensor uni20_broadcast(uni20_tensor x, int rank, const int64_t *extents);

/** Returns a view in which two axes are removed, and their diagonal is appended as the last axis.
 * The diagonal is as long as the shorter of the two.
 *
 * The view is invalid with UNI20_ERROR_OUT_OF_BOUNDS for an axis that `x` lacks, or with
 * UNI20_ERROR_INVALID_ARGUMENT if the two axes are the same. */
uni20_tensor uni20_diagonal(uni20_tensor x, int axis1, int axis2);

/** Returns a view of the same elements with new extents. The elements keep their sequence when both
 * tensors are traversed in `order`.
 *
 * The view is invalid with UNI20_ERROR_SHAPE if the number of elements differs, with
 * UNI20_ERROR_NEEDS_COPY if no strides can express the result, or with a status of
 * uni20_tensor_create() for a bad rank, extents or order. */
uni20_tensor uni20_reshape(uni20_tensor x, int rank, const int64_t *extents, uni20_order order);

/** Returns a view of the real parts, as a real tensor. If `x` is real, this is a view of all of
 * it. */
uni20_tensor uni20_real(uni20_tensor x);

/** Returns a view of the imaginary parts, as a real tensor.
 *
 * The view is invalid with UNI20_ERROR_DTYPE if `x` is real. It is invalid with
 * UNI20_ERROR_NEEDS_COPY if `x` is conjugated, because a view cannot negate. */
uni20_tensor uni20_imag(uni20_tensor x);

/** Returns a view of the same elements, through which writes are refused. */
uni20_tensor uni20_read_only(uni20_tensor x);

UNI20__END_DECLS

#endif
