/** @file
 * Tensors: strided descriptions of a buffer's elements, passed by value.
 */
#ifndef UNI20_TENSOR_H
#define UNI20_TENSOR_H

#include <uni20/buffer.h>
#include <uni20/dtype.h>
#include <uni20/span.h>

UNI20__BEGIN_DECLS

/** The order of a dense tensor's elements. */
typedef enum uni20_order {
    UNI20_ROW_MAJOR = 0,   /**< The last axis is the fastest, as in C. */
    UNI20_COLUMN_MAJOR = 1 /**< The first axis is the fastest, as in Fortran. */
} uni20_order;

/** A tensor or a view of one. It holds no pointer: lease it to get a span. All zero is empty.
 * Read its fields freely; every call checks them again, so no change to them is unsafe. */
typedef struct uni20_tensor {
    uni20_buffer buffer;             /**< The storage. */
    int64_t offset;                  /**< In elements, to the one whose indices are all zero. */
    uni20_dtype dtype;               /**< The element type. */
    int rank;                        /**< The number of axes, 0 to UNI20_MAX_RANK. */
    uni20_status status;             /**< UNI20_OK, or why this view is invalid. */
    bool conjugate;                  /**< Values are the conjugates of what memory holds. */
    bool read_only;                  /**< Writes are refused. */
    bool owner;                      /**< This value owns the storage; views do not. */
    int64_t extents[UNI20_MAX_RANK]; /**< The length of each axis. */
    int64_t strides[UNI20_MAX_RANK]; /**< In elements; may be negative or zero. */
} uni20_tensor;

/** Allocates a dense, uninitialised tensor, and blocks only as uni20_buffer_create() does. The
 * value owns the storage until uni20_tensor_destroy(). `extents` may be NULL at rank 0. Returns
 * UNI20_ERROR_DTYPE, UNI20_ERROR_RANK, UNI20_ERROR_NEGATIVE_EXTENT, UNI20_ERROR_OVERFLOW, or
 * UNI20_ERROR_INVALID_ARGUMENT for an unknown order. */
uni20_status uni20_tensor_create(uni20_tensor *tensor, uni20_stream *stream, uni20_dtype dtype,
                                 int rank, const int64_t *extents, uni20_order order);

/** Like uni20_tensor_create(), with any strides. The storage spans just what they reach. */
uni20_status uni20_tensor_create_strided(uni20_tensor *tensor, uni20_stream *stream,
                                         uni20_dtype dtype, int rank, const int64_t *extents,
                                         const int64_t *strides);

/** Makes a tensor over the caller's memory, as uni20_buffer_wrap() does for the range that the
 * strides reach. `data` is the element whose indices are all zero. The value owns the buffer, not
 * the memory, until uni20_tensor_destroy(). Does not block. Returns the statuses of
 * uni20_tensor_create() and uni20_buffer_wrap(). */
uni20_status uni20_tensor_wrap(uni20_tensor *tensor, uni20_device *device, void *data,
                               uni20_dtype dtype, int rank, const int64_t *extents,
                               const int64_t *strides, const uni20_wrap_options *options);

/** Destroys the storage as uni20_buffer_destroy() does, without blocking, and empties the tensor;
 * an empty one is ignored. Views and copies of it become stale. Returns UNI20_ERROR_NOT_OWNER for a
 * view. */
uni20_status uni20_tensor_destroy(uni20_tensor *tensor);

/** Fills `strides`, which has `rank` entries, with those of a dense tensor. Returns what
 * uni20_tensor_create() does for such extents and order. */
uni20_status uni20_dense_strides(int64_t *strides, int rank, const int64_t *extents,
                                 uni20_order order);

/** UNI20_OK if the tensor can be used, else the status and message that a use of it would give: an
 * invalid view's own, UNI20_ERROR_NULL_ARGUMENT if it is empty, UNI20_ERROR_STALE, or what
 * uni20_view() says of such fields. Does not block. */
uni20_status uni20_tensor_check(uni20_tensor tensor);

/** The number of elements; 0 for an empty value or an invalid view. It does not look at the
 * buffer. */
int64_t uni20_tensor_size(uni20_tensor tensor);

/** Whether the elements lie without gaps in the given order. False for an invalid view. */
bool uni20_tensor_is_dense(uni20_tensor tensor, uni20_order order);

UNI20__END_DECLS

#endif
