/* The memory under buffers: who covers which address, and when it may be used again.
 *
 * A destroyed buffer waits in its device's graveyard, ledger and all, until the host has seen its
 * work end. Nothing is enqueued for it, so a destroy can stall no stream and ruin no capture. Until
 * then, only an allocation on a stream that follows that work may take its memory. */
#ifndef UNI20_CORE_STORAGE_H
#define UNI20_CORE_STORAGE_H

#include "core/memory/buffer.h"
#include "core/stream/stream.h"

/* The size of the block under a whole buffer. */
static inline int64_t uni20__capacity(const uni20__buffer *buffer)
{
    return (int64_t)(buffer->storage.range.end - buffer->storage.range.start);
}

/* storage.c */

/* Guards every device's uni20__device_memory, and every unreachable buffer in a graveyard. */
extern pthread_mutex_t uni20__memory_lock;

/* An overdue loan keeps its buffer, and only the layer above can end it. That layer sets this hook
 * while there is one. */
extern void (*_Atomic uni20__overdue_hook)(uni20__loan_filter filter);

/* Ends the selected overdue loans whose captures are over, or waits for the thread that is doing
 * so. Runs no deleter. Neither memory, a device, a stream nor a buffer may be locked. */
static inline void uni20__loans_end_overdue(uni20__loan_filter filter)
{
    void (*end_overdue)(uni20__loan_filter) = uni20__overdue_hook;
    if (end_overdue)
        end_overdue(filter);
}

uni20__device_memory uni20__storage_snapshot(const uni20_device *device);

/* With the memory lock held: counts a new buffer as live, over `capacity` bytes at `data`. */
void uni20__storage_enrol(uni20__buffer *buffer, char *data, int64_t capacity);

/* Registers a new buffer's range. Its ledger gets the work of destroyed buffers over that range. */
uni20_status uni20__storage_wrap(uni20__buffer *buffer);

/* Takes an unreachable buffer. May run deleters. Leaves the thread's message alone. */
void uni20__storage_bury(uni20__buffer *buffer);

/* For one who has kept a whole buffer by counting among its `leases`. May bury it. */
void uni20__storage_let_go(uni20__buffer *whole);

/* allocate.c */

/* Finds memory for a new buffer's `facts.bytes`, and sets its `facts.data`. */
uni20_status uni20__storage_allocate(uni20__buffer *buffer, uni20_stream *stream);

/* shortage.c */

/* A device's `ease_shortage`. */
bool uni20__storage_ease_shortage(uni20__shortage *shortage, uni20_device *device,
                                  uni20_status *status);

/* Blocks until the bytes that wait to be freed are no longer `pending`. Gives
 * UNI20_ERROR_OUT_OF_MEMORY if the driver can tell nothing about their work. */
uni20_status uni20__storage_await_a_free(uni20_device *device, int64_t pending);

/* temporaries.c */

/* As uni20__buffer_create(), for a recording stream. */
uni20_status uni20__temporaries_take(uni20_buffer *buffer, uni20_stream *stream, int64_t bytes,
                                     int64_t element_size, uni20__owner owner);

/* Destroys a recording's list of temporaries, once it has ended. May run deleters. */
void uni20__temporaries_destroy(uni20__buffer *list);

/* addresses.c: with the memory lock held. */

/* Refuses a range that a buffer covers. */
uni20_status uni20__addresses_check(const char *data, int64_t bytes);

/* Registers `capacity` bytes from the buffer's `facts.data` on. */
void uni20__addresses_claim(uni20__buffer *buffer, int64_t capacity);

/* Lets a destroyed wrapped buffer's range be wrapped again, and its work be inherited. */
void uni20__addresses_let_linger(uni20__buffer *buffer);
void uni20__addresses_forget(uni20__buffer *buffer);

/* Whether a buffer, or a destroyed one's work, covers any of the range. */
bool uni20__addresses_in_use(uintptr_t start, uintptr_t end);

/* Gives a new wrapped buffer the work of destroyed ones over its range. UNI20_PENDING if some is
 * from the other kind of device: wait for `*foreign`, release it, and call again. */
uni20_status uni20__addresses_inherit(uni20__buffer *heir, uni20_completion **foreign);

/* graveyard.c */

/* With the memory lock held. */
void uni20__graveyard_add(uni20__buffer *buffer);
void uni20__graveyard_remove(uni20__buffer *buffer);

/* With the memory lock held: whether the work in a destroyed buffer's ledgers is over. */
bool uni20__graveyard_work_is_over(uni20__buffer *buffer);

/* Frees buffers whose work is over, until it has met `patience` others in each graveyard. Runs
 * deleters, so no lock may be held. Leaves the thread's message alone. */
void uni20__graveyard_poll(uni20_device *device, int64_t patience);

/* Adds to a count of the thread's. While that is not zero, its polls run no deleter, and so may
 * be made with a device or a stream locked. */
void uni20__graveyard_hold_deleters(int change);

/* Whether allocations wait to be freed, and asking about the work of each gives an error. */
bool uni20__graveyard_is_stuck(uni20_device *device);

/* Blocks until other threads have finished the frees and deleters that they began. */
void uni20__graveyard_settle(uni20_device *device);

/* Blocks until both graveyards are empty, whatever fails. */
void uni20__graveyard_drain(uni20_device *device);

/* pinned.c */

/* Whether the address is in one of our pinned allocations, and that allocation's range. */
bool uni20__pinned_find(uintptr_t *start, uintptr_t *end, uni20_device_kind kind,
                        const void *address);

/* These do nothing for an address outside our pinned allocations. */

/* Makes a free wait for `done`, which follows a copy to or from the address. */
void uni20__pinned_note_transfer(const void *address, uni20_completion *done);

/* Before such a copy is recorded: keeps the memory until the recording's list is let go. */
uni20_status uni20__pinned_keep(uni20__recording *recording, const void *address);
void uni20__pinned_let_go(struct uni20__pinned_use *uses);

/* pointer.c */

/* Refuses a range that the device cannot address, or that leaves its CUDA allocation. */
uni20_status uni20__device_range_check(uni20_device *device, const void *data, int64_t bytes);

#endif
