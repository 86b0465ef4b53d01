/* The memory under buffers: who covers which address, and when it may be used again.
 *
 * A destroyed buffer waits in its device's graveyard, ledger and all, until the host has seen its
 * work end. Nothing is enqueued for it, so a destroy can stall no stream and ruin no capture. Until
 * then, only an allocation on a stream that already follows that work may take its memory. */
#ifndef UNI20_CORE_STORAGE_H
#define UNI20_CORE_STORAGE_H

#include "core/buffer.h"
#include "core/device.h"

/* storage.c */

/* Guards every device's uni20__device_memory, and every unreachable buffer in a graveyard. */
extern pthread_mutex_t uni20__memory_lock;

void uni20__storage_add_device(uni20_device *device);
void uni20__storage_remove_device(const uni20_device *device);
uni20__device_memory uni20__storage_snapshot(const uni20_device *device);

/* Finds memory for a new buffer's `facts.bytes`, and sets its `facts.data`. */
uni20_status uni20__storage_allocate(uni20__buffer *buffer, uni20_stream *stream);

/* Registers a new buffer's range. Its ledger gets the work of destroyed buffers over that range. */
uni20_status uni20__storage_wrap(uni20__buffer *buffer);

/* Takes an unreachable buffer. May run deleters. Leaves the thread's message alone. */
void uni20__storage_bury(uni20__buffer *buffer);

/* With the memory lock held: whether a buffer, or a destroyed one's work, covers any of the range.
 */
bool uni20__storage_is_wrapped(uintptr_t start, uintptr_t end);

/* With the memory lock held: forgets an allocation that is about to be freed or handed on. */
void uni20__storage_forget(uni20__buffer *buffer);

/* graveyard.c */

/* With the memory lock held. */
void uni20__graveyard_add(uni20__buffer *buffer);
void uni20__graveyard_remove(uni20__buffer *buffer);

/* With the memory lock held: whether the work in a destroyed buffer's ledgers is over. */
bool uni20__graveyard_work_is_over(uni20__buffer *buffer);

/* Frees buffers whose work is over, until it has met `patience` others in each graveyard. Runs
 * deleters, so no lock may be held. Leaves the thread's message alone. */
void uni20__graveyard_poll(uni20_device *device, int64_t patience);

/* Blocks until some work of the allocation destroyed longest ago is over. */
uni20_status uni20__graveyard_await_oldest(uni20_device *device);

/* Blocks until both graveyards are empty, whatever fails. */
void uni20__graveyard_drain(uni20_device *device);

/* pointer.c */

/* Refuses a range that the device cannot address, or that leaves its CUDA allocation. */
uni20_status uni20__device_range_check(const uni20_device *device, const void *data, int64_t bytes);

#endif
