/** @file
 * Moving elements: between views, to and from the host, and to a file.
 *
 * Each call leases its tensors itself, and returns UNI20_ERROR_BUSY if a caller holds a conflicting
 * lease. An output returns UNI20_ERROR_READ_ONLY if it is conjugated or read-only, and
 * UNI20_ERROR_OVERLAP if it overlaps itself. Except in uni20_copy(), a tensor that is not on the
 * stream's device returns UNI20_ERROR_WRONG_DEVICE.
 *
 * A host array stays the caller's, and holds the view's elements densely in row-major order, at any
 * alignment. One in a GPU's own memory returns UNI20_ERROR_WRONG_DEVICE, and one that runs past its
 * pinned allocation UNI20_ERROR_OUT_OF_BOUNDS. typed.h checks the type of a typed pointer against
 * the dtype.
 */
#ifndef UNI20_COPY_H
#define UNI20_COPY_H

#include <stdio.h>

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** `dst = src`, for any two views of one dtype and shape, as if src were read first. The stream
 * must be on the device of one of them. It needs no memory beyond the operands unless they overlap
 * or lie on different devices, and blocks only between the host device and a GPU. Returns
 * UNI20_ERROR_DTYPE, UNI20_ERROR_SHAPE, UNI20_ERROR_WRONG_DEVICE, and the statuses of copy.h. */
uni20_status uni20_copy(uni20_stream *stream, uni20_tensor dst, uni20_tensor src);

/** Sets every element to `*value`, a host value of the tensor's dtype, which is read during the
 * call. With typed.h, it also takes the value itself. Does not block. Returns the statuses of
 * copy.h. */
uni20_status uni20_fill(uni20_stream *stream, uni20_tensor dst, const void *value);

/** Copies a dense, row-major host array into a view. Blocks until the array may be reused. Returns
 * the statuses of copy.h. */
uni20_status uni20_upload(uni20_stream *stream, uni20_tensor dst, const void *array);

/** Copies a view into a dense, row-major host array. Blocks until the array is filled. Returns the
 * statuses of copy.h. */
uni20_status uni20_download(uni20_stream *stream, void *array, uni20_tensor src);

/** Starts uni20_upload() from pinned memory, without blocking. The array may be reused after
 * `*done`, which the caller owns until uni20_completion_release(); `done` may be NULL. Also returns
 * UNI20_ERROR_INVALID_ARGUMENT if the array is not pinned: on the host device, if it is not from
 * uni20_pinned_allocate(). */
uni20_status uni20_upload_async(uni20_stream *stream, uni20_tensor dst, const void *array,
                                uni20_completion **done);

/** Starts uni20_download() to pinned memory, without blocking. The array is filled after `*done`.
 * Otherwise as uni20_upload_async(). */
uni20_status uni20_download_async(uni20_stream *stream, void *array, uni20_tensor src,
                                  uni20_completion **done);

/** Writes the dtype, the shape and the values in nested brackets; above 1000 elements, only the
 * ends of each axis. Blocks. Returns UNI20_ERROR_IO if the file cannot be written, and the statuses
 * of copy.h. */
uni20_status uni20_print(uni20_stream *stream, FILE *file, uni20_tensor tensor);

UNI20__END_DECLS

#endif
