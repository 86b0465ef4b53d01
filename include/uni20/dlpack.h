/** @file
 * Exchanging tensors with other libraries through DLPack, without copying. docs/dlpack.md has the
 * rules.
 *
 * You need <dlpack/dlpack.h> only to look inside the structs. DLPack has an unversioned and a
 * versioned struct. If the library was built without one of them, the calls for it always return
 * UNI20_ERROR_UNSUPPORTED; see UNI20_WITH_DLPACK and UNI20_WITH_DLPACK_VERSIONED.
 */
#ifndef UNI20_DLPACK_H
#define UNI20_DLPACK_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** DLPack's description of a tensor, with its deleter. */
struct DLManagedTensor;

/** The struct of DLPack 1.0 and later, which adds a version and a read-only flag. */
struct DLManagedTensorVersioned;

/** Makes a tensor over another library's memory, as uni20_tensor_wrap() does. Leases on the tensor
 * wait for the work submitted so far to the stream `producer`. Pass NULL if the producer's work
 * has finished. The calling thread does not wait.
 *
 * On success the tensor owns `managed`. Its deleter is called once, after uni20_tensor_destroy()
 * and after all work on the tensor, like the deleter of uni20_wrap_options. The producer must leave
 * the memory alone until then. After a failure you still own `managed`.
 *
 * The call may return these statuses:
 * - UNI20_ERROR_DTYPE: the element type is not one of the four dtypes.
 * - UNI20_ERROR_WRONG_DEVICE: `device` cannot use the memory, or `producer` is on the other kind of
 *   device (host or GPU).
 * - UNI20_ERROR_MISALIGNED: the address is not a multiple of the element size.
 * - UNI20_ERROR_OVERLAP: another tensor covers some of the memory. It may be an earlier import, or
 *   the tensor that `managed` was exported from.
 * - UNI20_ERROR_INVALID_ARGUMENT: `producer` is the automatic stream.
 * - UNI20_ERROR_RANK, UNI20_ERROR_NEGATIVE_EXTENT, UNI20_ERROR_OVERFLOW or
 *   UNI20_ERROR_OUT_OF_BOUNDS: the layout is invalid. */
uni20_status uni20_dlpack_import(uni20_tensor *tensor, uni20_device *device,
                                 struct DLManagedTensor *managed, uni20_stream *producer);

/** Imports the versioned struct, as uni20_dlpack_import() does the unversioned one. The tensor is
 * read-only if `managed` is. The call also returns UNI20_ERROR_UNSUPPORTED if the struct's major
 * version is not the one that the library was built with. */
uni20_status uni20_dlpack_import_versioned(uni20_tensor *tensor, uni20_device *device,
                                           struct DLManagedTensorVersioned *managed,
                                           uni20_stream *producer);

/** Lends a view to another library for reading. The unversioned struct has no read-only flag, so
 * you must make sure that the consumer does not write.
 *
 * The export holds a read lease on the stream `consumer`, which waits for the last writer. The
 * calling thread does not wait. If `consumer` is NULL, the calling thread waits for the last writer
 * instead.
 *
 * You own `*managed`. Its deleter ends the lease and must be called once, on any thread, but not
 * from a host function that a stream runs. By then, all the consumer's work on the memory must have
 * finished, be in `consumer`, or be waited for by `consumer`. You may destroy the tensor and the
 * uni20_stream before that. You may not destroy an adopted `cudaStream_t`, and the device cannot be
 * closed.
 *
 * The call may return these statuses:
 * - UNI20_ERROR_NEEDS_COPY: the view is conjugated, which DLPack cannot express.
 * - UNI20_ERROR_BUSY: a caller or another export holds a write lease.
 * - UNI20_ERROR_WRONG_DEVICE: `consumer` is on the other kind of device (host or GPU).
 * - UNI20_ERROR_INVALID_ARGUMENT: `consumer` is the automatic stream.
 * - UNI20_ERROR_CAPTURING: `consumer` is a graph's stream.
 * - UNI20_ERROR_WRONG_THREAD: `consumer` is any thread's `cudaStreamPerThread`. */
uni20_status uni20_dlpack_export_read(struct DLManagedTensor **managed, uni20_tensor tensor,
                                      uni20_stream *consumer);

/** Lends a view for reading and writing. It works as uni20_dlpack_export_read() does, with a write
 * lease, which waits for all readers too.
 *
 * It also returns UNI20_ERROR_BUSY if a caller or an export holds any lease, UNI20_ERROR_READ_ONLY
 * for a read-only view, and UNI20_ERROR_OVERLAP for a view that overlaps itself. */
uni20_status uni20_dlpack_export_write(struct DLManagedTensor **managed, uni20_tensor tensor,
                                       uni20_stream *consumer);

/** Works as uni20_dlpack_export_read() does, but gives the versioned struct, with its read-only
 * flag set. */
uni20_status uni20_dlpack_export_read_versioned(struct DLManagedTensorVersioned **managed,
                                                uni20_tensor tensor, uni20_stream *consumer);

/** Works as uni20_dlpack_export_write() does, but gives the versioned struct. */
uni20_status uni20_dlpack_export_write_versioned(struct DLManagedTensorVersioned **managed,
                                                 uni20_tensor tensor, uni20_stream *consumer);

UNI20__END_DECLS

#endif
