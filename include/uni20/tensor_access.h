/** @file
 * Acquiring leases on tensors, and acquiring several leases at once.
 *
 *     uni20_access in, out;
 *     uni20_request both[] = {uni20_request_read(&in, &x), uni20_request_write(&out, &y)};
 *     uni20_acquire_all_async(2, both, stream);
 *     my_kernel<<<grid, block, 0, uni20_stream_native(stream)>>>(out.span, in.span);
 *     uni20_release_all(2, both);
 *
 * A lease on a view covers the view's whole buffer or part, and follows the rules of access.h. With
 * typed.h these calls also accept typed accesses, and then check the tensor's dtype.
 */
#ifndef UNI20_TENSOR_ACCESS_H
#define UNI20_TENSOR_ACCESS_H

#include <uni20/access.h>
#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Leases a tensor for reading, until uni20_release(). The stream waits for the last writer of the
 * tensor's buffer or part. The calling thread does not wait.
 *
 * Returns the statuses of uni20_acquire_buffer_read_access_async(). */
uni20_status uni20_acquire_read_access_async(uni20_access *access, uni20_tensor tensor,
                                             uni20_stream *stream);

/** Leases a tensor for reading and writing, until uni20_release(). The stream waits for the last
 * writer and all the readers of the tensor's buffer or part. The calling thread does not wait.
 *
 * Returns the statuses of uni20_acquire_buffer_write_access_async(), UNI20_ERROR_READ_ONLY for a
 * conjugated or read-only view, and UNI20_ERROR_OVERLAP for a view that overlaps itself. */
uni20_status uni20_acquire_write_access_async(uni20_access *access, uni20_tensor tensor,
                                              uni20_stream *stream);

/** Leases a tensor for reading, without a stream. The calling thread waits for the last writer. The
 * rule for releasing and the statuses are those of uni20_acquire_buffer_read_access_sync(). */
uni20_status uni20_acquire_read_access_sync(uni20_access *access, uni20_tensor tensor);

/** Leases a tensor for reading and writing, without a stream. The calling thread waits for the last
 * writer and all the readers. The rule for releasing and the statuses are those of
 * uni20_acquire_buffer_write_access_sync(). It also refuses the views that
 * uni20_acquire_write_access_async() refuses. */
uni20_status uni20_acquire_write_access_sync(uni20_access *access, uni20_tensor tensor);

/** Leases a tensor for reading, and transfers its ownership to the lease. `*tensor` is emptied. The
 * memory is freed after the release, once the work that the release publishes has finished. After
 * a failure you still own the tensor. The stream waits for the last writer. The calling thread
 * does not wait.
 *
 * Returns the statuses of uni20_acquire_read_access_async(), and UNI20_ERROR_NOT_OWNER for a
 * view. */
uni20_status uni20_acquire_owning_read_access_async(uni20_access *access, uni20_tensor *tensor,
                                                    uni20_stream *stream);

/** Works as uni20_acquire_owning_read_access_async() does, without a stream. The calling thread
 * waits for the last writer. */
uni20_status uni20_acquire_owning_read_access_sync(uni20_access *access, uni20_tensor *tensor);

/** Describes one lease of a group, for uni20_acquire_all_async(). Make it with uni20_request_read()
 * or one of the three calls after that. It owns nothing. */
typedef struct uni20_request {
    uni20_access *access;       /**< The access that receives the lease. */
    const uni20_tensor *tensor; /**< The tensor to lease, or NULL. Only the acquire reads it. */
    uni20_buffer buffer;        /**< The buffer to lease if `tensor` is NULL. */
    int64_t element_size;       /**< The size that elements must have; 0 for any. */
    int64_t alignment;          /**< The alignment that the address must have; 0 for any. */
    uni20_dtype dtype;          /**< The dtype that a tensor must have; 0 for any. */
    bool write;                 /**< True for a write lease, and false for a read lease. */
} uni20_request;

/** Makes a request for a read lease on a tensor. It only stores the two pointers, which the acquire
 * checks. */
uni20_request uni20_request_read(uni20_access *access, const uni20_tensor *tensor);

/** Makes a request for a write lease on a tensor. It only stores the two pointers, which the
 * acquire checks. */
uni20_request uni20_request_write(uni20_access *access, const uni20_tensor *tensor);

/** Makes a request for a read lease on a buffer. It only stores its arguments, which the acquire
 * checks. */
uni20_request uni20_request_buffer_read(uni20_access *access, uni20_buffer buffer);

/** Makes a request for a write lease on a buffer. It only stores its arguments, which the acquire
 * checks. */
uni20_request uni20_request_buffer_write(uni20_access *access, uni20_buffer buffer);

/** Acquires all the requested leases, or none: after a failure, every access is empty. The stream
 * waits for the conflicting work of all of them, without repeating a wait. The calling thread does
 * not wait. End the leases with uni20_release_all(), or one by one.
 *
 * A group never conflicts with itself, so it may name a buffer twice, or a buffer and its parts.
 * The buffer is then held until each of those accesses has been released.
 *
 * Returns the statuses of the calls that acquire one lease, and these:
 * - UNI20_ERROR_INVALID_ARGUMENT: two requests share an access.
 * - UNI20_ERROR_DTYPE: a dtype or an element size differs from the one requested.
 * - UNI20_ERROR_MISALIGNED: an address lacks the requested alignment.
 * - UNI20_ERROR_NEGATIVE_EXTENT: `count` is negative. */
uni20_status uni20_acquire_all_async(int64_t count, const uni20_request *requests,
                                     uni20_stream *stream);

/** Acquires a group of leases as uni20_acquire_all_async() does, without a stream. The calling
 * thread waits for the conflicting work. Finish your own work before the release, or else end the
 * leases with uni20_release_with_completion(). */
uni20_status uni20_acquire_all_sync(int64_t count, const uni20_request *requests);

/** Releases the accesses of all the requests as uni20_release() does, with one completion for all
 * of them. It continues after an error, and returns the first one. It also returns
 * UNI20_ERROR_NEGATIVE_EXTENT for a negative count. */
uni20_status uni20_release_all(int64_t count, const uni20_request *requests);

UNI20__END_DECLS

#endif
