#include "core/memory/storage.h"

enum {
    POLL_ON_DESTROY = 2
};

pthread_mutex_t uni20__memory_lock = PTHREAD_MUTEX_INITIALIZER;
void (*_Atomic uni20__overdue_hook)(uni20__loan_filter filter);

uni20__device_memory uni20__storage_snapshot(const uni20_device *device)
{
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__device_memory memory = device->memory;
    pthread_mutex_unlock(&uni20__memory_lock);
    return memory;
}

void uni20__storage_enrol(uni20__buffer *buffer, char *data, int64_t capacity)
{
    uni20__device_memory *memory = &buffer->facts.device->memory;
    buffer->facts.data = data;
    uni20__addresses_claim(buffer, capacity);
    ++memory->buffers_live;
    uni20__count(&memory->bytes_live, buffer->storage.wrapped ? 0 : buffer->facts.bytes);
    if (memory->bytes_peak < memory->bytes_live)
        memory->bytes_peak = memory->bytes_live;
}

/* With the memory lock held. */
static uni20_status try_wrap(uni20__buffer *buffer, uni20_completion **foreign)
{
    uni20_status status = uni20__addresses_check(buffer->facts.data, buffer->facts.bytes);
    if (!status)
        status = uni20__addresses_inherit(buffer, foreign);
    if (!status)
        uni20__storage_enrol(buffer, buffer->facts.data, buffer->facts.bytes);
    return status;
}

uni20_status uni20__storage_wrap(uni20__buffer *buffer)
{
    const uintptr_t start = (uintptr_t)buffer->facts.data;
    uni20__loans_end_overdue(
        (uni20__loan_filter){.start = start, .end = start + (uintptr_t)buffer->facts.bytes});
    for (;;) {
        uni20_completion *foreign = NULL;
        pthread_mutex_lock(&uni20__memory_lock);
        uni20_status status = try_wrap(buffer, &foreign);
        pthread_mutex_unlock(&uni20__memory_lock);
        if (!foreign)
            return status;
        status = uni20__completion_poll(foreign, UNI20_FOREVER);
        uni20__completion_release(foreign);
        if (status)
            return status;
    }
}

void uni20__storage_bury(uni20__buffer *buffer)
{
    uni20_device *device = buffer->facts.device;
    pthread_mutex_lock(&uni20__memory_lock);
    /* The caller may wrap its own memory again at once; ours stays ours until it is freed. */
    if (buffer->storage.wrapped) {
        uni20__addresses_let_linger(buffer);
    } else {
        uni20__count(&device->memory.bytes_live, -buffer->facts.bytes);
        device->memory.bytes_pending += buffer->facts.bytes;
    }
    --device->memory.buffers_live;
    uni20__graveyard_add(buffer);
    /* Another thread may close the device as soon as the lock is free. */
    ++device->references;
    pthread_mutex_unlock(&uni20__memory_lock);
    uni20__graveyard_poll(device, POLL_ON_DESTROY);
    uni20__device_release(device);
}

void uni20__storage_let_go(uni20__buffer *whole)
{
    uni20__take_lock(&whole->slot.lock);
    --whole->leases;
    if (uni20__buffer_unlock(whole))
        uni20__storage_bury(whole);
}
