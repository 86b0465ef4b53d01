/** @file
 * Leases on tensors, and several leases at once.
 *
 * A lease on a view is a lease on its whole buffer or part, under the rules of access.h. With
 * typed.h these calls take typed accesses too, and then check the dtype.
 */
#ifndef UNI20_TENSOR_ACCESS_H
#define UNI20_TENSOR_ACCESS_H

#include <uni20/access.h>
#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** Leases a tensor for reading, until uni20_release(). The stream waits for the last writer of its
 * buffer or part; the host does not. Returns what uni20_acquire_buffer_read_access_async() does. */
uni20_status uni20_acquire_read_access_async(uni20_access *access, uni20_tensor tensor,
                                             uni20_stream *stream);

/** Leases a tensor for reading and writing, until uni20_release(). The stream waits for all the
 * work on its buffer or part; the host does not. Returns what
 * uni20_acquire_buffer_write_access_async() does, UNI20_ERROR_READ_ONLY for a conjugated or
 * read-only view, and UNI20_ERROR_OVERLAP for one that overlaps itself. */
uni20_status uni20_acquire_write_access_async(uni20_access *access, uni20_tensor tensor,
                                              uni20_stream *stream);

/** Leases a tensor for reading, and blocks until its last writer is over. Otherwise as
 * uni20_acquire_buffer_read_access_sync(). */
uni20_status uni20_acquire_read_access_sync(uni20_access *access, uni20_tensor tensor);

/** Leases a tensor for reading and writing, and blocks until all its work is over. It refuses the
 * views that uni20_acquire_write_access_async() does. Otherwise as
 * uni20_acquire_buffer_write_access_sync(). */
uni20_status uni20_acquire_write_access_sync(uni20_access *access, uni20_tensor tensor);

/** Like uni20_acquire_read_access_async(), but the lease takes over the tensor and empties it. The
 * memory is freed after the release and the work that it publishes. After a failure the caller
 * still owns the tensor. Also returns UNI20_ERROR_NOT_OWNER for a view. */
uni20_status uni20_acquire_owning_read_access_async(uni20_access *access, uni20_tensor *tensor,
                                                    uni20_stream *stream);

/** Like uni20_acquire_owning_read_access_async(), but blocks until the last writer is over. */
uni20_status uni20_acquire_owning_read_access_sync(uni20_access *access, uni20_tensor *tensor);

/** One lease of a group, for uni20_acquire_all_async(). Make it with uni20_request_read() or its
 * like. It owns nothing. */
typedef struct uni20_request {
    uni20_access *access;       /**< Where the lease goes. */
    const uni20_tensor *tensor; /**< What to lease, or NULL for `buffer`. Read at acquire only. */
    uni20_buffer buffer;        /**< What to lease if `tensor` is NULL. */
    int64_t element_size;       /**< The size that elements must have; 0 for any. */
    int64_t alignment;          /**< What the address must be a multiple of; 0 for anything. */
    uni20_dtype dtype;          /**< The dtype that a tensor must have; 0 for any. */
    bool write;                 /**< A write lease, not a read lease. */
} uni20_request;

/** Asks for a read lease on a tensor. It only keeps the two pointers; the acquire checks them. */
uni20_request uni20_request_read(uni20_access *access, const uni20_tensor *tensor);

/** Asks for a write lease on a tensor. It only keeps the two pointers; the acquire checks them. */
uni20_request uni20_request_write(uni20_access *access, const uni20_tensor *tensor);

/** Asks for a read lease on a buffer. It only keeps its arguments; the acquire checks them. */
uni20_request uni20_request_buffer_read(uni20_access *access, uni20_buffer buffer);

/** Asks for a write lease on a buffer. It only keeps its arguments; the acquire checks them. */
uni20_request uni20_request_buffer_write(uni20_access *access, uni20_buffer buffer);

/** Takes all the leases or none; after a failure every access is empty. The stream waits, with the
 * waits merged; the host does not. End them with uni20_release_all(), or one by one. A buffer may
 * be named twice, or with its parts: the group never conflicts with itself, and holds the buffer
 * until each of those accesses is released.
 *
 * Besides the statuses of the single acquires, returns UNI20_ERROR_INVALID_ARGUMENT if two requests
 * share an access, UNI20_ERROR_DTYPE for another dtype or element size than a request asks for,
 * UNI20_ERROR_MISALIGNED, and UNI20_ERROR_NEGATIVE_EXTENT. */
uni20_status uni20_acquire_all_async(int64_t count, const uni20_request *requests,
                                     uni20_stream *stream);

/** Like uni20_acquire_all_async(), but blocks until the conflicting work is over. The caller's own
 * work must be over at release, unless the release is given a completion. */
uni20_status uni20_acquire_all_sync(int64_t count, const uni20_request *requests);

/** Releases the requests' accesses as uni20_release() does, with one completion for all. It goes on
 * after an error, and returns the first. Also returns UNI20_ERROR_NEGATIVE_EXTENT. */
uni20_status uni20_release_all(int64_t count, const uni20_request *requests);

UNI20__END_DECLS

#endif
