/** @file
 * Leases on tensors, and several leases at once.
 *
 * A lease on a view is a lease on its whole buffer or part, with the waits and statuses of the
 * buffer calls in <uni20/access.h>. A write lease also returns UNI20_ERROR_READ_ONLY for a
 * conjugated or read-only view, and UNI20_ERROR_OVERLAP for one that overlaps itself.
 *
 * <uni20/typed.h> lets these calls take typed accesses, and then checks the dtype.
 */
#ifndef UNI20_TENSOR_ACCESS_H
#define UNI20_TENSOR_ACCESS_H

#include <uni20/access.h>
#include <uni20/tensor.h>

UNI20_BEGIN_DECLS

/** Leases a tensor for reading. The stream waits; the host does not. */
uni20_status uni20_acquire_read_access_async(uni20_access *access, uni20_tensor tensor,
                                             uni20_stream *stream);

/** Leases a tensor for reading and writing. The stream waits; the host does not. */
uni20_status uni20_acquire_write_access_async(uni20_access *access, uni20_tensor tensor,
                                              uni20_stream *stream);

/** Leases a tensor for reading, and blocks until its last writer is over. */
uni20_status uni20_acquire_read_access_sync(uni20_access *access, uni20_tensor tensor);

/** Leases a tensor for reading and writing, and blocks until all its work is over. */
uni20_status uni20_acquire_write_access_sync(uni20_access *access, uni20_tensor tensor);

/** A read lease that takes over the tensor and empties it. The memory is freed after the release
 * and the work that it publishes. Returns UNI20_ERROR_NOT_OWNER for a view. */
uni20_status uni20_acquire_owning_read_access_async(uni20_access *access, uni20_tensor *tensor,
                                                    uni20_stream *stream);

/** The same, blocking until the last writer is over. */
uni20_status uni20_acquire_owning_read_access_sync(uni20_access *access, uni20_tensor *tensor);

/** One lease of a group. Make it with the four calls below. */
typedef struct uni20_request {
    uni20_access *access;       /**< Where the lease goes. */
    const uni20_tensor *tensor; /**< What to lease, or NULL for `buffer`. Read at acquire only. */
    uni20_buffer buffer;        /**< What to lease if `tensor` is NULL. */
    int64_t element_size;       /**< The size that elements must have; 0 for any. */
    int64_t alignment;          /**< What the address must be a multiple of; 0 for anything. */
    uni20_dtype dtype;          /**< The dtype that a tensor must have; 0 for any. */
    bool write;                 /**< A write lease, not a read lease. */
} uni20_request;

/** Asks for a read lease on a tensor. */
uni20_request uni20_request_read(uni20_access *access, const uni20_tensor *tensor);

/** Asks for a write lease on a tensor. */
uni20_request uni20_request_write(uni20_access *access, const uni20_tensor *tensor);

/** Asks for a read lease on a buffer. */
uni20_request uni20_request_buffer_read(uni20_access *access, uni20_buffer buffer);

/** Asks for a write lease on a buffer. */
uni20_request uni20_request_buffer_write(uni20_access *access, uni20_buffer buffer);

/** Takes all the leases or none, with their waits merged; after a failure every access is empty.
 * A buffer may be named twice, or with its parts: the group never conflicts with itself, and holds
 * the buffer until each of those accesses is released. Returns UNI20_ERROR_INVALID_ARGUMENT if two
 * requests share an access, UNI20_ERROR_DTYPE for another dtype or element size than a request
 * asks for, and UNI20_ERROR_MISALIGNED. */
uni20_status uni20_acquire_all_async(const uni20_request *requests, int64_t count,
                                     uni20_stream *stream);

/** The same, blocking until the conflicting work is over. */
uni20_status uni20_acquire_all_sync(const uni20_request *requests, int64_t count);

/** Releases the requests' accesses as uni20_release() does, with one completion for all. It goes on
 * after an error, and returns the first. */
uni20_status uni20_release_all(const uni20_request *requests, int64_t count);

UNI20_END_DECLS

#endif
