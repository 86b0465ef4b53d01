/** @file
 * Copying elements between views, to and from host arrays, and to a file.
 *
 * A host array holds a view's elements densely in row-major order, at any alignment, and remains
 * yours. typed.h checks the element type of a pointer or an array against the tensor's dtype.
 *
 * Each call leases its tensors itself, and may return these statuses:
 * - UNI20_ERROR_BUSY: a caller holds a conflicting lease.
 * - UNI20_ERROR_READ_ONLY: the output is conjugated or read-only.
 * - UNI20_ERROR_OVERLAP: the output overlaps itself.
 * - UNI20_ERROR_WRONG_DEVICE: a host array is in a GPU's own memory, or a tensor is not on the
 *   stream's device. Only uni20_copy() accepts a tensor on another device. The host device also
 *   refuses an array in managed memory where uni20_buffer_wrap() would.
 * - UNI20_ERROR_OUT_OF_BOUNDS: a host array runs past the end of its pinned allocation.
 */
#ifndef UNI20_COPY_H
#define UNI20_COPY_H

#include <stdio.h>

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Computes `dst = src` for any two views of one dtype and shape, as if all of `src` were read
 * first. The stream must be on the device of one of them. The copy needs temporary memory only if
 * the views overlap or are on different devices. The calling thread waits only for a copy between
 * the host device and a GPU.
 *
 * Returns the statuses listed in copy.h, UNI20_ERROR_DTYPE or UNI20_ERROR_SHAPE if the views differ
 * in those, and UNI20_ERROR_WRONG_DEVICE if neither is on the stream's device. */
uni20_status uni20_copy(uni20_stream *stream, uni20_tensor dst, uni20_tensor src);

/** Sets every element of `dst` to `*value`, a host value of the tensor's dtype that is read during
 * the call. The calling thread does not wait. Returns the statuses listed in copy.h.
 *
 * With typed.h you may pass any real or complex number instead, as in `uni20_fill(stream, x, 1)`.
 * It is rounded to the tensor's dtype. An imaginary part for a real tensor gives
 * UNI20_ERROR_DTYPE. */
uni20_status uni20_fill(uni20_stream *stream, uni20_tensor dst, const void *value);

/** Copies a dense, row-major host array into a view. The calling thread waits until the array may
 * be reused. Returns the statuses listed in copy.h. */
uni20_status uni20_upload(uni20_stream *stream, uni20_tensor dst, const void *array);

/** Copies a view into a dense, row-major host array. The calling thread waits until the array is
 * filled. Returns the statuses listed in copy.h. */
uni20_status uni20_download(uni20_stream *stream, void *array, uni20_tensor src);

/** Starts to copy a pinned host array into a view. The calling thread does not wait. The array may
 * be reused once the completion `*done` has finished. You own that completion until
 * uni20_completion_release(); pass NULL for `done` if you do not need it.
 *
 * Returns the statuses listed in copy.h, and UNI20_ERROR_INVALID_ARGUMENT if the array is not
 * pinned. On the host device, only memory from uni20_pinned_allocate() counts as pinned. */
uni20_status uni20_upload_async(uni20_stream *stream, uni20_tensor dst, const void *array,
                                uni20_completion **done);

/** Starts to copy a view into a pinned host array. The calling thread does not wait. The array is
 * filled once the completion `*done` has finished. The ownership of `*done` and the statuses are
 * those of uni20_upload_async(). */
uni20_status uni20_download_async(uni20_stream *stream, void *array, uni20_tensor src,
                                  uni20_completion **done);

/** Prints a tensor's dtype, its shape, and its values in nested brackets. If it has more than 1000
 * elements, a summary of at most 500 is printed, taken from the ends of the axes. Numbers have
 * decimal points in any locale. The calling thread waits for the values, and until all the text is
 * written, even if a signal arrives.
 *
 * Returns the statuses listed in copy.h, and UNI20_ERROR_IO if the file cannot be written. */
uni20_status uni20_print(uni20_stream *stream, FILE *file, uni20_tensor tensor);

UNI20__END_DECLS

#endif
