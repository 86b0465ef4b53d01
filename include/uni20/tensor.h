/** @file
 * Creating and destroying tensors. A tensor describes elements of a buffer by an offset, extents
 * and strides, and is passed by value.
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

/** A tensor, or a view of one. It holds no pointer: pass it to an operation, or lease it to get a
 * span. A zeroed struct is an empty tensor value, which refers to no buffer.
 *
 * You may read the fields freely. Every call validates them against the buffer, so changing one
 * cannot cause an access outside it. */
typedef struct uni20_tensor {
    uni20_buffer buffer;             /**< The storage. */
    int64_t offset;                  /**< The buffer index of element (0, ..., 0). */
    uni20_dtype dtype;               /**< The element type. */
    int rank;                        /**< The number of axes, 0 to UNI20_MAX_RANK. */
    uni20_status status;             /**< UNI20_OK, or why this view is invalid. */
    bool conjugate;                  /**< Values are the conjugates of what memory holds. */
    bool read_only;                  /**< Writes are refused. */
    bool owner;                      /**< This value owns the storage; views do not. */
    int64_t extents[UNI20_MAX_RANK]; /**< The length of each axis. */
    int64_t strides[UNI20_MAX_RANK]; /**< In elements; may be negative or zero. */
} uni20_tensor;

/** Allocates a dense tensor, whose elements are uninitialised. `extents` may be NULL at rank 0. The
 * resulting value owns the storage until uni20_tensor_destroy(). The calling thread waits only for
 * the memory of destroyed buffers, as in uni20_buffer_create().
 *
 * Returns UNI20_ERROR_DTYPE for an unknown dtype, UNI20_ERROR_RANK for a rank outside 0 to 64,
 * UNI20_ERROR_NEGATIVE_EXTENT for a negative extent, UNI20_ERROR_OVERFLOW if the size does not fit
 * in 64 bits, and UNI20_ERROR_INVALID_ARGUMENT for an unknown order. */
uni20_status uni20_tensor_create(uni20_tensor *tensor, uni20_stream *stream, uni20_dtype dtype,
                                 int rank, const int64_t *extents, uni20_order order);

/** Allocates a tensor as uni20_tensor_create() does, but with any strides. The storage is just
 * large enough for the elements that the strides reach. */
uni20_status uni20_tensor_create_strided(uni20_tensor *tensor, uni20_stream *stream,
                                         uni20_dtype dtype, int rank, const int64_t *extents,
                                         const int64_t *strides);

/** Makes a tensor over your own memory. `data` points to the element whose indices are all zero,
 * and the range that the strides reach is wrapped as by uni20_buffer_wrap(). The resulting value
 * owns that buffer until uni20_tensor_destroy(), but the memory remains yours. The calling thread
 * does not wait.
 *
 * Returns the statuses of uni20_tensor_create() and uni20_buffer_wrap(). */
uni20_status uni20_tensor_wrap(uni20_tensor *tensor, uni20_device *device, void *data,
                               uni20_dtype dtype, int rank, const int64_t *extents,
                               const int64_t *strides, const uni20_wrap_options *options);

/** Destroys a tensor's storage as uni20_buffer_destroy() does, and empties the value. An empty
 * value is ignored. Using a view or a copy of the tensor afterwards gives UNI20_ERROR_STALE. The
 * calling thread does not wait.
 *
 * Returns UNI20_ERROR_NOT_OWNER for a view. */
uni20_status uni20_tensor_destroy(uni20_tensor *tensor);

/** Computes the strides of a dense tensor into `strides`, which has `rank` entries. Returns the
 * statuses of uni20_tensor_create() for a bad rank, extents or order. */
uni20_status uni20_dense_strides(int64_t *strides, int rank, const int64_t *extents,
                                 uni20_order order);

/** Checks that a tensor can be used, and returns UNI20_OK if so. The calling thread does not wait.
 *
 * Otherwise it gives the status and the message that a use of the tensor would. An invalid view
 * gives its own status, an empty value gives UNI20_ERROR_NULL_ARGUMENT, and a destroyed tensor
 * gives UNI20_ERROR_STALE. Bad fields give the statuses of uni20_view(). */
uni20_status uni20_tensor_check(uni20_tensor tensor);

/** Returns the number of elements, or 0 for an empty value or an invalid view. It does not check
 * that the buffer still exists. */
int64_t uni20_tensor_size(uni20_tensor tensor);

/** Returns whether the elements lie without gaps in the given order. The result is false for an
 * invalid view. */
bool uni20_tensor_is_dense(uni20_tensor tensor, uni20_order order);

UNI20__END_DECLS

#endif
