#include "core/storage.h"

#include <inttypes.h>

#include "core/waits.h"

enum {
    /* An allocation looks at this many destroyed buffers for one to reuse, */
    REUSE_CANDIDATES = 32,
    /* and takes one that is larger by up to this fraction. */
    REUSE_SLACK_DIVISOR = 4,
    POLL_ON_DESTROY = 2
};

pthread_mutex_t uni20__memory_lock = PTHREAD_MUTEX_INITIALIZER;
static uni20__range *ranges;
static uni20_device *devices;

void uni20__storage_add_device(uni20_device *device)
{
    pthread_mutex_lock(&uni20__memory_lock);
    device->memory.next = devices;
    devices = device;
    pthread_mutex_unlock(&uni20__memory_lock);
}

void uni20__storage_remove_device(const uni20_device *device)
{
    pthread_mutex_lock(&uni20__memory_lock);
    uni20_device **link = &devices;
    while (*link != device)
        link = &(*link)->memory.next;
    *link = device->memory.next;
    pthread_mutex_unlock(&uni20__memory_lock);
}

uni20__device_memory uni20__storage_snapshot(const uni20_device *device)
{
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__device_memory memory = device->memory;
    pthread_mutex_unlock(&uni20__memory_lock);
    return memory;
}

static const uni20__buffer *find(uintptr_t start, uintptr_t end)
{
    uni20__range *range = uni20__range_find(ranges, start, end);
    return range ? (uni20__buffer *)((char *)range - offsetof(uni20__buffer, storage)) : NULL;
}

bool uni20__storage_is_wrapped(uintptr_t start, uintptr_t end)
{
    for (const uni20_device *device = devices; device; device = device->memory.next)
        for (uni20__buffer *dead = device->memory.wrapped.newest; dead; dead = dead->storage.older)
            if (dead->storage.range.start < end && start < dead->storage.range.end &&
                !device->failed && !uni20__graveyard_work_is_over(dead))
                return true;
    return find(start, end);
}

void uni20__storage_forget(uni20__buffer *buffer)
{
    if (buffer->facts.bytes)
        uni20__range_remove(&ranges, &buffer->storage.range);
}

/* With the memory lock held. */
static uni20_status check_unclaimed(const char *data, int64_t bytes)
{
    const uni20__buffer *other =
        bytes ? find((uintptr_t)data, (uintptr_t)data + (uintptr_t)bytes) : NULL;
    if (other)
        return uni20__fail(UNI20_ERROR_OVERLAP,
                           "the %" PRId64 " bytes at %p overlap the %" PRId64 " at %p that buffer "
                           "%u %s; take views or parts of one buffer instead",
                           bytes, (const void *)data, other->facts.bytes, (void *)other->facts.data,
                           other->slot.index, other->storage.wrapped ? "wraps" : "allocated");
    return UNI20_OK;
}

/* With the memory lock held. */
static void enrol(uni20__buffer *buffer, char *data, int64_t capacity)
{
    uni20__device_memory *memory = &buffer->facts.device->memory;
    buffer->facts.data = data;
    buffer->storage.range.start = (uintptr_t)data;
    buffer->storage.range.end = (uintptr_t)data + (uintptr_t)capacity;
    if (capacity)
        uni20__range_insert(&ranges, &buffer->storage.range);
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
        uni20__storage_forget(dead);
        enrol(buffer, dead->facts.data, capacity_of(dead));
    }
    pthread_mutex_unlock(&uni20__memory_lock);
    uni20__buffer_delete(dead);
    return dead;
}

/* Gives back what is cached, and then waits for destroyed buffers, if they would be enough. */
static uni20_status allocate_when_short(void **data, uni20_stream *stream, int64_t bytes)
{
    uni20_device *device = stream->device;
    for (;;) {
        int64_t free_bytes = 0;
        uni20__graveyard_poll(device, INT64_MAX);
        uni20_status status = UNI20__DRIVE(device, memory_trim, &free_bytes);
        if (!status)
            status = UNI20__DRIVE(device, memory_allocate, data, (size_t)bytes, stream->native);
        if (status != UNI20_ERROR_OUT_OF_MEMORY)
            return status;
        uni20__device_memory memory = uni20__storage_snapshot(device);
        if (!memory.allocated.count || free_bytes + memory.bytes_pending < bytes)
            return uni20__fail(status,
                               "%s is out of memory: %" PRId64 " bytes are wanted, %" PRId64
                               " are free, and its buffers hold %" PRId64,
                               device->name, bytes, free_bytes, memory.bytes_live);
        if ((status = uni20__graveyard_await_oldest(device)))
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
    if (!(status = check_unclaimed(data, bytes)))
        enrol(buffer, data, bytes);
    pthread_mutex_unlock(&uni20__memory_lock);
    if (status) {
        const uni20_device *device = stream->device;
        (void)uni20__stream_synchronize(stream);
        device->driver->memory_free(device->context, data, (size_t)bytes, false);
    }
    return status;
}

static bool overlap(const uni20__buffer_facts *a, const uni20__buffer_facts *b)
{
    return a->bytes && b->bytes && (uintptr_t)a->data < (uintptr_t)b->data + (uintptr_t)b->bytes &&
           (uintptr_t)b->data < (uintptr_t)a->data + (uintptr_t)a->bytes;
}

/* Work that the heir's streams cannot wait for goes to `*foreign`, retained, for a host wait. */
static uni20_status inherit(uni20__buffer *heir, const uni20__buffer *dead,
                            uni20_completion **foreign)
{
    for (const uni20__buffer *each = dead; each; each = each->next_busy) {
        for (int i = 0; i < each->ledger.count && overlap(&heir->facts, &each->facts); ++i) {
            uni20__entry entry = each->ledger.entries[i];
            entry.stamp = ++heir->clock;
            if (uni20__known_finished(entry.completion))
                continue;
            if (!uni20__can_wait_for(heir->facts.device, entry.completion)) {
                *foreign = uni20__completion_retain(entry.completion);
                return UNI20_PENDING;
            }
            if (!uni20__ledger_add(&heir->ledger, entry))
                return UNI20_ERROR_OUT_OF_MEMORY;
        }
    }
    return UNI20_OK;
}

/* With the memory lock held. */
static uni20_status try_wrap(uni20__buffer *buffer, uni20_completion **foreign)
{
    uni20_status status = check_unclaimed(buffer->facts.data, buffer->facts.bytes);
    for (const uni20_device *device = devices; device; device = device->memory.next)
        for (const uni20__buffer *dead = device->memory.wrapped.newest; dead && !status;
             dead = dead->storage.older)
            if (overlap(&buffer->facts, &dead->facts))
                status = inherit(buffer, dead, foreign);
    if (!status)
        enrol(buffer, buffer->facts.data, buffer->facts.bytes);
    return status;
}

uni20_status uni20__storage_wrap(uni20__buffer *buffer)
{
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
    if (buffer->storage.wrapped)
        uni20__storage_forget(buffer);
    else
        device->memory.bytes_live -= buffer->facts.bytes;
    --device->memory.buffers_live;
    uni20__graveyard_add(buffer);
    /* Another thread may close the device as soon as the lock is free. */
    ++device->references;
    pthread_mutex_unlock(&uni20__memory_lock);
    uni20__graveyard_poll(device, POLL_ON_DESTROY);
    uni20__device_release(device);
}
