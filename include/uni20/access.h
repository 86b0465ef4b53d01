/** @file
 * Leases on buffers, and how every lease ends. docs/leases.md has the rules.
 *
 * Each call here that takes a `uni20_access *` takes a pointer to any typed access too.
 */
#ifndef UNI20_ACCESS_H
#define UNI20_ACCESS_H

#include <uni20/buffer.h>
#include <uni20/span.h>

UNI20__BEGIN_DECLS

/** The library's record of which lease an access holds. Its fields are private. */
typedef struct uni20_lease {
    /** @privatesection */
    uint64_t buffer;
    uint64_t ticket;
    int64_t slot;
    int64_t element_size;
} uni20_lease;

/** A lease and the span that it gives. All zero is empty. A buffer's span has rank 1.
 *
 * An access lives wherever the caller puts it, and needs no initialisation before an acquire; a
 * failed acquire leaves it empty. So never acquire into a live one: its lease could not be ended. A
 * lease keeps its buffer and its stream, even destroyed ones, until it is released.
 *
 * One access must not be used by two threads at once, but it may pass to another for release. */
typedef struct uni20_access {
    uni20_span span;   /**< Good until release, which nulls its pointer. */
    uni20_lease lease; /**< Private. */
} uni20_access;

/** One completion for all the leases of an operation. Its fields are private. */
typedef struct uni20_access_completion {
    /** @privatesection */
    uni20_completion *completion;
    uint64_t stream;
    uint64_t sequence;
} uni20_access_completion;

/** Leases a buffer for reading, until uni20_release(). The stream waits for the last writer; the
 * host does not. Returns UNI20_ERROR_BUSY if a caller holds a write lease, and
 * UNI20_ERROR_WRONG_DEVICE for a stream of the other kind of device. */
uni20_status uni20_acquire_buffer_read_access_async(uni20_access *access, uni20_buffer buffer,
                                                    uni20_stream *stream);

/** Leases a buffer for reading and writing, until uni20_release(). The stream waits for the last
 * writer and all readers; the host does not. Returns UNI20_ERROR_BUSY if a caller holds any lease,
 * UNI20_ERROR_READ_ONLY, and UNI20_ERROR_WRONG_DEVICE for a stream of the other kind of device. */
uni20_status uni20_acquire_buffer_write_access_async(uni20_access *access, uni20_buffer buffer,
                                                     uni20_stream *stream);

/** Leases a buffer for reading, and blocks until its last writer is over. The caller's own work
 * must be over at uni20_release(), unless the release is given a completion. Returns
 * UNI20_ERROR_BUSY if a caller holds a write lease. */
uni20_status uni20_acquire_buffer_read_access_sync(uni20_access *access, uni20_buffer buffer);

/** Leases a buffer for reading and writing, and blocks until all its work is over. The caller's own
 * work must be over at uni20_release(), unless the release is given a completion. Returns
 * UNI20_ERROR_BUSY if a caller holds any lease, and UNI20_ERROR_READ_ONLY. */
uni20_status uni20_acquire_buffer_write_access_sync(uni20_access *access, uni20_buffer buffer);

/** Ends the lease, publishes a completion at its stream's tail, and empties the access. A sync
 * lease publishes nothing, and an empty access is ignored. It blocks only if no completion can be
 * recorded, and then until the stream is idle.
 *
 * The lease ends whatever the driver does, and UNI20_ERROR_DEVICE_FAILED tells of a lost device.
 * These leave everything as it was: UNI20_ERROR_STALE, for a copy of an ended lease, and
 * UNI20_ERROR_CAPTURING or UNI20_ERROR_WRONG_THREAD, when the stream cannot be touched. */
uni20_status uni20_release(uni20_access *access);

/** Like uni20_release(), but publishes the caller's completion, which must follow the caller's work
 * and may be from any stream. The caller keeps its reference. It blocks for a completion from the
 * other kind of device. Also returns UNI20_ERROR_CAPTURING on a graph's stream. */
uni20_status uni20_release_with_completion(uni20_access *access, uni20_completion *completion);

/** Like uni20_release(), but publishes nothing, and does not block: the caller's work is known to
 * be over. Also returns UNI20_ERROR_CAPTURING on a graph's stream. */
uni20_status uni20_release_after_synchronization(uni20_access *access);

/** Records the stream's tail for uni20_release_through(), once an operation's work is all
 * submitted. The caller owns the result until uni20_access_completion_destroy(); after an error it
 * is empty. It blocks only if the record fails: then until the stream is idle, and releases through
 * it publish nothing. Returns UNI20_ERROR_INVALID_ARGUMENT for the automatic stream. */
uni20_status uni20_access_completion_record(uni20_access_completion *shared, uni20_stream *stream);

/** Like uni20_release(), but publishes the shared completion, which the caller keeps. One that is
 * empty, older than the lease or from another stream gives a plain release. */
uni20_status uni20_release_through(uni20_access *access, const uni20_access_completion *shared);

/** Empties a shared completion, without blocking; NULL and an empty one are ignored. What was
 * released through it stays ordered. Do not destroy copies of one. */
void uni20_access_completion_destroy(uni20_access_completion *shared);

/** Moves a lease, and empties `src`. `dst` must be empty or live; a live one is released first, and
 * only that can block. Returns UNI20_ERROR_STALE if either is a stale copy, and what
 * uni20_release() returns. */
uni20_status uni20_access_move(uni20_access *dst, uni20_access *src);

/** Whether the access holds a lease: false for an empty access, a stale copy and a null pointer. */
bool uni20_access_is_live(const uni20_access *access);

/** The span's pointer, good until release; NULL if the access is not live. Do not write through a
 * read lease. */
void *uni20_access_data(const uni20_access *access);

/** The elements in the span, or 0 if the access is not live. */
int64_t uni20_access_size(const uni20_access *access);

/** The bytes in the span's elements, or 0 if the access is not live. */
int64_t uni20_access_size_bytes(const uni20_access *access);

/** The leased buffer or part, whose owner does not change; the null handle if the access is not
 * live. */
uni20_buffer uni20_access_storage(const uni20_access *access);

/** The stream that the lease is on; NULL for a sync lease, or if the access is not live. It is
 * borrowed, and good until release. */
uni20_stream *uni20_access_stream(const uni20_access *access);

/** What UNI20_SCOPED calls: uni20_release() without a status. It keeps uni20_last_error() as it
 * was. */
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
