/** @file
 * Acquiring leases on buffers, and releasing any lease.
 *
 * A lease is permission to read or write a buffer. Acquiring one gives you the buffer's pointer,
 * and orders your work after all earlier work that conflicts with it. Releasing it records a
 * completion, which later conflicting work will wait for:
 *
 *     uni20_access w;
 *     uni20_acquire_buffer_write_access_async(&w, buffer, stream);
 *     my_kernel<<<grid, block, 0, uni20_stream_native(stream)>>>(w.span.data);
 *     uni20_release(&w);
 *
 * The release and query calls also accept a pointer to a typed access, such as a
 * uni20_write_access_f64. docs/leases.md has the rules.
 */
#ifndef UNI20_ACCESS_H
#define UNI20_ACCESS_H

#include <uni20/buffer.h>
#include <uni20/span.h>

UNI20__BEGIN_DECLS

/** Identifies the lease that an access holds. Its fields are private. */
typedef struct uni20_lease {
    /** @privatesection */
    uint64_t buffer;
    uint64_t ticket;
    int64_t slot;
    int64_t element_size;
} uni20_lease;

/** Holds one lease, and the span (pointer and layout) that the lease gives. A zeroed access is
 * empty. The span of a buffer has rank 1.
 *
 * An access usually lives on the caller's stack, and needs no initialisation before an acquire. A
 * failed acquire leaves it empty. An acquire overwrites the access, so never acquire into one that
 * holds a lease: that lease could no longer be released. A lease keeps its buffer and its stream
 * alive until it is released, even if they are destroyed meanwhile.
 *
 * Two threads must not use one access at once, but one thread may acquire it and another release
 * it. */
typedef struct uni20_access {
    uni20_span span;   /**< Valid until the release, which sets its pointer to NULL. */
    uni20_lease lease; /**< Private. */
} uni20_access;

/** Holds one completion that all the leases of an operation share. Its fields are private. */
typedef struct uni20_access_completion {
    /** @privatesection */
    uni20_completion *completion;
    uint64_t stream;
    uint64_t sequence;
} uni20_access_completion;

/** Leases a buffer for reading, until uni20_release(). The stream waits for the buffer's last
 * writer. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_BUSY if a caller holds a write lease on the buffer, and
 * UNI20_ERROR_WRONG_DEVICE if one of the buffer and the stream is on a GPU and the other on the
 * host device. */
uni20_status uni20_acquire_buffer_read_access_async(uni20_access *access, uni20_buffer buffer,
                                                    uni20_stream *stream);

/** Leases a buffer for reading and writing, until uni20_release(). The stream waits for the
 * buffer's last writer and all its readers. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_BUSY if a caller holds any lease on the buffer, UNI20_ERROR_READ_ONLY if the
 * buffer is read-only, and UNI20_ERROR_WRONG_DEVICE if one of the buffer and the stream is on a GPU
 * and the other on the host device. */
uni20_status uni20_acquire_buffer_write_access_async(uni20_access *access, uni20_buffer buffer,
                                                     uni20_stream *stream);

/** Leases a buffer for reading, without a stream. The calling thread waits for the buffer's last
 * writer. Finish your own work on the buffer before uni20_release(), or else end the lease with
 * uni20_release_with_completion().
 *
 * Returns UNI20_ERROR_BUSY if a caller holds a write lease on the buffer. */
uni20_status uni20_acquire_buffer_read_access_sync(uni20_access *access, uni20_buffer buffer);

/** Leases a buffer for reading and writing, without a stream. The calling thread waits for the
 * buffer's last writer and all its readers. Finish your own work on the buffer before
 * uni20_release(), or else end the lease with uni20_release_with_completion().
 *
 * Returns UNI20_ERROR_BUSY if a caller holds any lease on the buffer, and UNI20_ERROR_READ_ONLY if
 * the buffer is read-only. */
uni20_status uni20_acquire_buffer_write_access_sync(uni20_access *access, uni20_buffer buffer);

/** Ends a lease and empties the access. An empty access is ignored.
 *
 * The call records a completion after the work now in the lease's stream, and publishes it: later
 * leases that conflict will wait for it. A sync lease has no stream, and publishes nothing. The
 * calling thread waits only if the completion cannot be recorded, and then until the stream is
 * idle.
 *
 * The lease ends even if CUDA fails; UNI20_ERROR_DEVICE_FAILED then reports that the device is
 * lost. Three errors change nothing:
 * - UNI20_ERROR_STALE: the access is a copy of a lease that has already ended.
 * - UNI20_ERROR_CAPTURING: your own CUDA graph capture is open on the lease's stream.
 * - UNI20_ERROR_WRONG_THREAD: the stream is another thread's `cudaStreamPerThread`. */
uni20_status uni20_release(uni20_access *access);

/** Ends a lease as uni20_release() does, but publishes the completion that you give. It must come
 * after your work on the buffer, and may be from any stream. You keep your reference to it. The
 * calling thread waits for the completion if it is from the other kind of device (host or GPU).
 *
 * Returns the statuses of uni20_release(), and UNI20_ERROR_CAPTURING if the lease is on a graph's
 * stream. */
uni20_status uni20_release_with_completion(uni20_access *access, uni20_completion *completion);

/** Ends a lease as uni20_release() does, but publishes nothing. Use it when you know that your work
 * on the buffer has finished. The calling thread does not wait.
 *
 * Returns the statuses of uni20_release(), and UNI20_ERROR_CAPTURING if the lease is on a graph's
 * stream. */
uni20_status uni20_release_after_synchronization(uni20_access *access);

/** Records one completion for several leases to share through uni20_release_through(). Call it
 * after submitting all of an operation's work to the stream. You own the result until
 * uni20_access_completion_destroy(). After an error it is empty.
 *
 * The calling thread waits only if the completion cannot be recorded. It then waits until the
 * stream is idle, and releases through the result publish nothing. Returns
 * UNI20_ERROR_INVALID_ARGUMENT for the automatic stream. */
uni20_status uni20_access_completion_record(uni20_access_completion *shared, uni20_stream *stream);

/** Ends a lease as uni20_release() does, but publishes the shared completion, which you still own.
 * If that completion is empty, is older than the lease or is from another stream, the call is a
 * plain uni20_release(). */
uni20_status uni20_release_through(uni20_access *access, const uni20_access_completion *shared);

/** Empties a shared completion. NULL and an empty one are ignored. The leases that were released
 * through it stay ordered. If you copied the struct, destroy only one of the copies. The calling
 * thread does not wait. */
void uni20_access_completion_destroy(uni20_access_completion *shared);

/** Moves the lease in `src` to `dst`, and empties `src`. `dst` must be empty or hold a lease, which
 * is then released first. Only that release can make the calling thread wait.
 *
 * Returns UNI20_ERROR_STALE if either access is a copy of a lease that has ended, and the statuses
 * of uni20_release(). */
uni20_status uni20_access_move(uni20_access *dst, uni20_access *src);

/** Returns whether the access is live, which means that it holds a lease. The result is false for
 * NULL, an empty access, and a copy of a lease that has ended. */
bool uni20_access_is_live(const uni20_access *access);

/** Returns the span's pointer, which is valid until the release, or NULL if the access is not live.
 * Do not write through the pointer of a read lease. */
void *uni20_access_data(const uni20_access *access);

/** Returns the number of elements in the span, or 0 if the access is not live. */
int64_t uni20_access_size(const uni20_access *access);

/** Returns the total size of the span's elements in bytes, or 0 if the access is not live. */
int64_t uni20_access_size_bytes(const uni20_access *access);

/** Returns the handle of the leased buffer or part, or the null handle if the access is not live.
 * The buffer's owner does not change. */
uni20_buffer uni20_access_storage(const uni20_access *access);

/** Returns the stream that the lease is on, or NULL for a sync lease or an access that is not live.
 * The stream is valid until the release; do not destroy it through this pointer. */
uni20_stream *uni20_access_stream(const uni20_access *access);

/** Releases an access on behalf of UNI20_SCOPED. Unlike uni20_release(), it returns no status and
 * leaves uni20_last_error() unchanged. */
void uni20_release_at_scope_exit(void *access);

UNI20__END_DECLS

/** Releases an access when it leaves its scope: `UNI20_SCOPED uni20_access a = UNI20_EMPTY;` */
#define UNI20_SCOPED __attribute__((unused, cleanup(uni20_release_at_scope_exit)))

/** @cond */
/* A typed access is a union of a uni20_access and a typed view of its span. The sizeof admits only
 * pointers to such types. */
char uni20__needs_mutable(uni20_mapping *mapping); /* never called, so never defined */
#define UNI20__ACCESS(p)                                                                           \
    ((void)sizeof(uni20__needs_mutable(&(p)->span.mapping)), (uni20_access *)(p))
#define UNI20__CONST_ACCESS(p) ((void)sizeof((p)->span.mapping), (const uni20_access *)(p))
/* Compiles only if the two point to one type. */
#define UNI20__SAME_TYPE(p, q) ((void)sizeof(char[sizeof((p) - (q))]))

#define uni20_release(a) uni20_release(UNI20__ACCESS(a))
#define uni20_release_with_completion(a, c) uni20_release_with_completion(UNI20__ACCESS(a), c)
#define uni20_release_after_synchronization(a) uni20_release_after_synchronization(UNI20__ACCESS(a))
#define uni20_release_through(a, shared) uni20_release_through(UNI20__ACCESS(a), shared)
#define uni20_access_move(dst, src)                                                                \
    uni20_access_move((UNI20__SAME_TYPE(dst, src), UNI20__ACCESS(dst)), UNI20__ACCESS(src))
#define uni20_access_is_live(a) uni20_access_is_live(UNI20__CONST_ACCESS(a))
#define uni20_access_data(a) uni20_access_data(UNI20__CONST_ACCESS(a))
#define uni20_access_size(a) uni20_access_size(UNI20__CONST_ACCESS(a))
#define uni20_access_size_bytes(a) uni20_access_size_bytes(UNI20__CONST_ACCESS(a))
#define uni20_access_storage(a) uni20_access_storage(UNI20__CONST_ACCESS(a))
#define uni20_access_stream(a) uni20_access_stream(UNI20__CONST_ACCESS(a))
/** @endcond */

#endif
