/* A user's work on arrays of uint32_t: a kernel on a GPU, a host function on the host. */
#ifndef TESTS_SUPPORT_WORK_H
#define TESTS_SUPPORT_WORK_H

#include <uni20/access.h>

UNI20__BEGIN_DECLS

/* Each enqueues work on a stream, over all the bytes of dense leases that the caller holds. */
void work_set(uni20_stream *stream, const uni20_access *to, uint32_t value);
void work_add(uni20_stream *stream, const uni20_access *to, uint32_t value);
void work_copy(uni20_stream *stream, const uni20_access *to, const uni20_access *from);

/* The same as work_set(), on memory that no buffer covers. */
void work_set_memory(uni20_stream *stream, void *to, int64_t count, uint32_t value);

/* Each acquires on the stream, enqueues the work, and releases. */
void leased_set(uni20_stream *stream, uni20_buffer to, uint32_t value);
void leased_add(uni20_stream *stream, uni20_buffer to, uint32_t value);
void leased_copy(uni20_stream *stream, uni20_buffer to, uni20_buffer from);

/* Takes and releases a read lease, with no work. */
void leased_read(uni20_stream *stream, uni20_buffer from);

/* Whether the access holds no lease and no pointer, and is no stale copy either. */
bool access_is_empty(const uni20_access *access);

/* Copies the test device's memory to the host at once, waiting for no stream. */
void memory_peek(void *to, const void *from, size_t bytes);

/* Whether there are words, and each equals `value` now. They print the first that does not. */
bool memory_holds(const void *memory, int64_t count, uint32_t value);
bool access_holds(const uni20_access *access, uint32_t value);

/* The same under a sync read lease, so once the last writer is over. */
bool buffer_holds(uni20_buffer buffer, uint32_t value);

UNI20__END_DECLS

#endif
