#include "core/memory/storage.h"

#include <inttypes.h>

#include "base/clock.h"
#include "core/stream/waits.h"

enum {
    /* An allocation looks at this many destroyed buffers for one to reuse, */
    REUSE_CANDIDATES = 32,
    /* and takes one that is larger by up to this fraction. */
    REUSE_SLACK_DIVISOR = 4,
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

/* With the memory lock held. */
static void enrol(uni20__buffer *buffer, char *data, int64_t capacity)
{
    uni20__device_memory *memory = &buffer->facts.device->memory;
    buffer->facts.data = data;
    uni20__addresses_claim(buffer, capacity);
    ++memory->buffers_live;
    memory->bytes_live += buffer->storage.wrapped ? 0 : buffer->facts.bytes;
    if (memory->bytes_peak < memory->bytes_live)
        memory->bytes_peak = memory->bytes_live;
}

static int64_t capacity_of(const uni20__buffer *buffer)
{
    return (int64_t)(buffer->storage.range.end - buffer->storage.range.start);
}

/* Never waits for the stream's lock: its holder may be blocked on a full queue. */
static bool follows_all_work(uni20_stream *stream, const uni20__buffer *dead)
{
    if (!uni20__try_lock(&stream->slot.lock))
        return false;
    bool follows = true;
    for (const uni20__buffer *each = dead; each && follows; each = each->next_busy)
        for (int i = 0; i < each->ledger.count && follows; ++i)
            follows = uni20__stream_follows(stream, each->ledger.entries[i].completion);
    uni20__unlock(&stream->slot.lock);
    return follows;
}

/* A loop that makes and destroys a temporary runs far ahead of its stream, and would otherwise hold
 * one for each turn in flight. */
static bool reuse(uni20__buffer *buffer, uni20_stream *stream)
{
    int64_t bytes = buffer->facts.bytes;
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__buffer *dead = stream->device->memory.allocated.newest;
    for (int seen = 1; dead; dead = ++seen > REUSE_CANDIDATES ? NULL : dead->storage.older) {
        int64_t spare = capacity_of(dead) - bytes;
        if (spare >= 0 && spare <= bytes / REUSE_SLACK_DIVISOR && follows_all_work(stream, dead))
            break;
    }
    if (dead) {
        uni20__graveyard_remove(dead);
        stream->device->memory.bytes_pending -= dead->facts.bytes;
        enrol(buffer, dead->facts.data, capacity_of(dead));
    }
    pthread_mutex_unlock(&uni20__memory_lock);
    uni20__buffer_delete(dead);
    return dead;
}

/* Blocks until fewer than `pending` bytes wait to be freed. */
static uni20_status await_a_free(uni20_device *device, int64_t pending)
{
    uni20__timer timer = uni20__timer_start(UNI20_FOREVER);
    uni20_status status;
    do {
        uni20__timer_pause(&timer);
        uni20__graveyard_poll(device, INT64_MAX);
        bool stuck = uni20__graveyard_is_stuck(device);
        status = uni20__device_health(device);
        if (!status && stuck)
            return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY,
                               "%s is out of memory, and cannot wait for its destroyed buffers: %s",
                               device->name, uni20_last_error());
    } while (!status && uni20__storage_snapshot(device).bytes_pending == pending);
    return status;
}

/* Gives back what is cached, and then waits for destroyed buffers, if they would be enough. */
static uni20_status allocate_when_short(void **data, uni20_stream *stream, int64_t bytes)
{
    uni20_device *device = stream->device;
    uni20__loans_end_overdue((uni20__loan_filter){.device = device});
    for (;;) {
        uni20__graveyard_poll(device, INT64_MAX);
        /* Before the attempt, so that no free between the two is missed. */
        uni20__device_memory memory = uni20__storage_snapshot(device);
        int64_t free_bytes = 0;
        uni20_status status = UNI20__DRIVE(device, memory_trim, &free_bytes);
        if (!status)
            status = UNI20__DRIVE(device, memory_allocate, data, (size_t)bytes, stream->native);
        if (status != UNI20_ERROR_OUT_OF_MEMORY)
            return status;
        if (!memory.bytes_pending || free_bytes + memory.bytes_pending < bytes)
            return uni20__fail(status,
                               "%s is out of memory: %" PRId64 " bytes are wanted, %" PRId64
                               " are free, and its buffers hold %" PRId64,
                               device->name, bytes, free_bytes, memory.bytes_live);
        if ((status = await_a_free(device, memory.bytes_pending)))
            return status;
    }
}

static uni20_status allocate(void **data, uni20_stream *stream, int64_t bytes)
{
    uni20_device *device = stream->device;
    if (bytes > device->properties.memory_bytes)
        return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY,
                           "%s is out of memory: %" PRId64 " bytes are wanted, and it has %" PRId64,
                           device->name, bytes, device->properties.memory_bytes);
    uni20_status status = uni20__device_health(device);
    if (!status)
        status = UNI20__DRIVE(device, memory_allocate, data, (size_t)bytes, stream->native);
    return status == UNI20_ERROR_OUT_OF_MEMORY ? allocate_when_short(data, stream, bytes) : status;
}

uni20_status uni20__storage_allocate(uni20__buffer *buffer, uni20_stream *stream)
{
    int64_t bytes = buffer->facts.bytes;
    if (bytes && reuse(buffer, stream))
        return UNI20_OK;
    void *data = NULL;
    uni20_status status = bytes ? allocate(&data, stream, bytes) : UNI20_OK;
    if (status)
        return status;
    pthread_mutex_lock(&uni20__memory_lock);
    /* This fails only if the caller freed memory that a buffer still wraps. */
    if (!(status = uni20__addresses_check(data, bytes)))
        enrol(buffer, data, bytes);
    pthread_mutex_unlock(&uni20__memory_lock);
    if (status) {
        const uni20_device *device = stream->device;
        (void)uni20__stream_outlast(stream);
        device->driver->memory_free(device->context, data, (size_t)bytes, false);
    }
    return status;
}

/* With the memory lock held. */
static uni20_status try_wrap(uni20__buffer *buffer, uni20_completion **foreign)
{
    uni20_status status = uni20__addresses_check(buffer->facts.data, buffer->facts.bytes);
    if (!status)
        status = uni20__addresses_inherit(buffer, foreign);
    if (!status)
        enrol(buffer, buffer->facts.data, buffer->facts.bytes);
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
        device->memory.bytes_live -= buffer->facts.bytes;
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
