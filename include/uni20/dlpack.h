/** @file
 * Exchanging tensors with other libraries through DLPack, without copying. docs/dlpack.md has the
 * rules.
 *
 * Include <dlpack/dlpack.h> only if you look inside the structs. Whatever its arguments, a call
 * returns UNI20_ERROR_UNSUPPORTED if the library was built without its form: see UNI20_WITH_DLPACK
 * and UNI20_WITH_DLPACK_VERSIONED.
 */
#ifndef UNI20_DLPACK_H
#define UNI20_DLPACK_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** DLPack's tensor and its deleter. */
struct DLManagedTensor;

/** The same with a version and a read-only flag, from DLPack 1.0 on. */
struct DLManagedTensorVersioned;

/** Makes a tensor over a producer's memory, as uni20_tensor_wrap() does. Leases wait for the work
 * that `producer` has been given so far; NULL means that no work is left. Does not block.
 *
 * On success the tensor owns `managed`, whose deleter runs once, after uni20_tensor_destroy() and
 * all work on the tensor, as the deleter of uni20_wrap_options does. The producer must leave the
 * memory alone until then. After a failure `managed` is still the caller's.
 *
 * Returns UNI20_ERROR_DTYPE for any element type but our four; UNI20_ERROR_WRONG_DEVICE if the
 * memory is not for `device`, or `producer` is on the other kind of device; UNI20_ERROR_MISALIGNED;
 * UNI20_ERROR_OVERLAP if another tensor covers any of the memory, be it an earlier import or the
 * source of an export; UNI20_ERROR_INVALID_ARGUMENT for the automatic stream; and UNI20_ERROR_RANK,
 * UNI20_ERROR_NEGATIVE_EXTENT, UNI20_ERROR_OVERFLOW or UNI20_ERROR_OUT_OF_BOUNDS for a bad layout.
 */
uni20_status uni20_dlpack_import(uni20_tensor *tensor, uni20_device *device,
                                 struct DLManagedTensor *managed, uni20_stream *producer);

/** uni20_dlpack_import() for the versioned form. The tensor is read-only if `managed` is. Also
 * returns UNI20_ERROR_UNSUPPORTED for another major version than the library was built with. */
uni20_status uni20_dlpack_import_versioned(uni20_tensor *tensor, uni20_device *device,
                                           struct DLManagedTensorVersioned *managed,
                                           uni20_stream *producer);

/** Lends a view to a consumer for reading. This form has no flag to say so: the consumer must not
 * write. The export holds a read lease on `consumer`, which waits for the last writer; the host
 * does not. A NULL `consumer` means the host, and then the call blocks as a sync lease does.
 *
 * The caller owns `*managed`. Its deleter ends the lease, and must be called once, on any thread,
 * but not from a function that a stream runs. By then all the consumer's work on the memory must be
 * over, or in `consumer`, or waited for by `consumer`. The tensor and the uni20_stream may be
 * destroyed earlier, but an adopted `cudaStream_t` may not, and the device cannot be closed.
 *
 * Returns UNI20_ERROR_NEEDS_COPY for a conjugated view; UNI20_ERROR_BUSY if a caller or an export
 * holds a write lease; UNI20_ERROR_WRONG_DEVICE for a stream of the other kind of device;
 * UNI20_ERROR_INVALID_ARGUMENT for the automatic stream; UNI20_ERROR_CAPTURING for a graph's; and
 * UNI20_ERROR_WRONG_THREAD for any `cudaStreamPerThread`. */
uni20_status uni20_dlpack_export_read(struct DLManagedTensor **managed, uni20_tensor tensor,
                                      uni20_stream *consumer);

/** uni20_dlpack_export_read() with a write lease, which waits for all readers too. Also returns
 * UNI20_ERROR_BUSY for any other lease, UNI20_ERROR_READ_ONLY, and UNI20_ERROR_OVERLAP for a view
 * that overlaps itself. */
uni20_status uni20_dlpack_export_write(struct DLManagedTensor **managed, uni20_tensor tensor,
                                       uni20_stream *consumer);

/** uni20_dlpack_export_read() in the versioned form, with the read-only flag set. */
uni20_status uni20_dlpack_export_read_versioned(struct DLManagedTensorVersioned **managed,
                                                uni20_tensor tensor, uni20_stream *consumer);

/** uni20_dlpack_export_write() in the versioned form. */
uni20_status uni20_dlpack_export_write_versioned(struct DLManagedTensorVersioned **managed,
                                                 uni20_tensor tensor, uni20_stream *consumer);

UNI20__END_DECLS

#endif
