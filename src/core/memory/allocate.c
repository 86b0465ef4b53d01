/* Finding memory for a new buffer.
 *
 * A loop that makes and destroys buffers runs far ahead of its streams, and would hold one for each
 * turn in flight. So the blocks under live and destroyed buffers are together kept within a bound.
 * In order of preference, a new buffer gets
 *
 *  1. a destroyed buffer's block, if its stream already follows that buffer's work;
 *  2. a new block, within the bound;
 *  3. a destroyed buffer's block, after its stream has been made to wait for that work;
 *  4. a new block, after the host has waited for others to be freed. */
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>

#include "core/memory/storage.h"
#include "core/stream/waits.h"
#include "driver/cuda/cuda_memory.h"

enum {
    /* The bound is the larger of these bytes, and this many times the peak of live memory. */
    LEAST_BOUND = 64 * 1000 * 1000,
    BOUND_FACTOR = 4,
    /* Within the bound, an allocation looks at this many destroyed buffers for one to reuse, */
    REUSE_CANDIDATES = 32,
    /* and takes one that is larger by up to this fraction. */
    SLACK_DIVISOR = 4,
    /* A GPU's pool is held to the bound whenever this many bytes have been allocated. */
    SHRINK_STEP = 16 * 1024 * 1024
};

/* An allocation, and what it must do next. */
typedef struct request {
    uni20__buffer *buffer;
    uni20_stream *stream;
    int64_t bytes, bound;
    int64_t capacity;       /* of a new block */
    uni20__buffer *dead;    /* whose block it has taken */
    uni20_completion *work; /* that the stream must wait for */
    int64_t pending;        /* the bytes that wait to be freed */
} request;

typedef enum step {
    REUSED,
    ALLOCATE,
    STREAM_WAITS,
    HOST_WAITS,
    STREAM_IS_BUSY
} step;

/* Sets `ask->work` to some work that the stream does not follow. It never waits for the stream's
 * lock, which comes before the memory lock, and leaves `ask->work` NULL if that is taken. */
static bool follows_all_work(request *ask, const uni20__buffer *dead)
{
    ask->work = NULL;
    if (!uni20__try_lock(&ask->stream->slot.lock))
        return false;
    for (const uni20__buffer *each = dead; each; each = each->next_busy)
        for (int i = 0; i < each->ledger.count; ++i)
            if (!uni20__stream_follows(ask->stream, each->ledger.entries[i].completion))
                ask->work = uni20__later_of(ask->work, each->ledger.entries[i].completion);
    uni20__unlock(&ask->stream->slot.lock);
    return !ask->work;
}

static step reuse(request *ask, uni20__buffer *dead)
{
    uni20__graveyard_remove(dead);
    ask->stream->device->memory.bytes_pending -= dead->facts.bytes;
    uni20__storage_enrol(ask->buffer, dead->facts.data, uni20__capacity(dead));
    ask->dead = dead;
    return REUSED;
}

/* A block that is just too small shows that sizes are growing. The new one then gets room to grow,
 * so that it can be reused, unless the device may need that memory. */
static uni20__buffer *find_recent(request *ask)
{
    const uni20_device *device = ask->stream->device;
    const int64_t slack = ask->bytes / SLACK_DIVISOR;
    ask->capacity = ask->bytes;
    uni20__buffer *dead = device->memory.allocated.newest;
    for (int seen = 0; dead && seen < REUSE_CANDIDATES; ++seen, dead = dead->storage.older) {
        const int64_t spare = uni20__capacity(dead) - ask->bytes;
        if (spare >= 0 && spare <= slack && follows_all_work(ask, dead))
            return dead;
        if (spare < 0 && spare >= -slack && ask->bound < device->properties.memory_bytes)
            ask->capacity = ask->bytes + slack;
    }
    return NULL;
}

/* The oldest block's work is likely to end first. One of up to twice the size will do. */
static step choose_at_the_bound(request *ask)
{
    const uni20__device_memory *memory = &ask->stream->device->memory;
    ask->pending = memory->bytes_pending;
    for (uni20__buffer *dead = memory->allocated.oldest; dead; dead = dead->storage.newer) {
        if (uni20__capacity(dead) < ask->bytes || uni20__capacity(dead) > 2 * ask->bytes)
            continue;
        if (follows_all_work(ask, dead))
            return reuse(ask, dead);
        if (!ask->work)
            return STREAM_IS_BUSY;
        if (!ask->work->stream->device->failed) {
            uni20__completion_retain(ask->work);
            return STREAM_WAITS;
        }
    }
    return HOST_WAITS;
}

/* With the memory lock held. A new block is counted at once, so that other threads see it. */
static step choose(request *ask, bool may_wait)
{
    uni20__device_memory *memory = &ask->stream->device->memory;
    const int64_t live = memory->bytes_live + ask->bytes;
    const int64_t most = BOUND_FACTOR * (live > memory->bytes_peak ? live : memory->bytes_peak);
    ask->bound = most > LEAST_BOUND ? most : LEAST_BOUND;
    uni20__buffer *dead = find_recent(ask);
    if (dead)
        return reuse(ask, dead);
    if (may_wait && memory->bytes_pending && memory->bytes_held + ask->capacity > ask->bound)
        return choose_at_the_bound(ask);
    memory->bytes_held += ask->capacity;
    return ALLOCATE;
}

/* The memory that a system has free says nothing of a limit on one process. */
static uni20_status report_shortage(const uni20_device *device, const uni20__shortage *shortage)
{
    char reason[96] = "the system refuses them";
    struct rlimit limit;
    if (shortage->free_bytes < shortage->wanted)
        (void)snprintf(reason, sizeof reason, "%" PRId64 " are free", shortage->free_bytes);
    else if (!getrlimit(RLIMIT_AS, &limit) && limit.rlim_cur != RLIM_INFINITY)
        (void)snprintf(reason, sizeof reason, "the process may address %ju in all (ulimit -v)",
                       (uintmax_t)limit.rlim_cur);
    return uni20__fail(
        UNI20_ERROR_OUT_OF_MEMORY,
        "%s is out of memory: %" PRId64 " bytes are wanted, %s, and its buffers hold %" PRId64,
        device->name, shortage->wanted, reason, uni20__storage_snapshot(device).bytes_live);
}

static uni20_status allocate_block(void **data, request *ask)
{
    uni20_device *device = ask->stream->device;
    uni20__shortage shortage = {.wanted = ask->bytes};
    for (;;) {
        uni20_status status =
            UNI20__DRIVE(device, memory_allocate, data, (size_t)ask->capacity, ask->stream->native);
        if (status != UNI20_ERROR_OUT_OF_MEMORY)
            return status;
        ask->capacity = ask->bytes;
        if (!shortage.tries)
            uni20__loans_end_overdue((uni20__loan_filter){.device = device});
        uni20_status failure = UNI20_OK;
        if (!uni20__shortage_ease(&shortage, device, &failure))
            return failure ? failure : report_shortage(device, &shortage);
    }
}

/* The pool keeps freed blocks, which later allocations of other sizes may not fit. */
static void shrink_pool(uni20_device *device, int64_t bound)
{
#if UNI20_WITH_CUDA
    if (device->properties.kind == UNI20_DEVICE_CUDA)
        (void)uni20__device_note(device, uni20__cuda_pool_shrink(device->context, bound));
#endif
    (void)device, (void)bound;
}

static uni20_status allocate(request *ask)
{
    uni20_device *device = ask->stream->device;
    uni20__device_memory *memory = &device->memory;
    const int64_t counted = ask->capacity;
    void *data = NULL;
    uni20_status status = ask->bytes ? allocate_block(&data, ask) : UNI20_OK;
    pthread_mutex_lock(&uni20__memory_lock);
    /* The check fails only if the caller freed memory that a buffer still wraps. */
    if (!status && !(status = uni20__addresses_check(data, ask->capacity)))
        uni20__storage_enrol(ask->buffer, data, ask->capacity);
    memory->bytes_held += (status ? 0 : ask->capacity) - counted;
    const bool shrink = !status && (memory->bytes_unshrunk += ask->capacity) >= SHRINK_STEP;
    if (shrink)
        memory->bytes_unshrunk = 0;
    pthread_mutex_unlock(&uni20__memory_lock);
    if (shrink)
        shrink_pool(device, ask->bound);
    if (status && data) {
        (void)uni20__stream_outlast(ask->stream);
        device->driver->memory_free(device->context, data, (size_t)ask->capacity, false);
    }
    return status;
}

uni20_status uni20__storage_allocate(uni20__buffer *buffer, uni20_stream *stream)
{
    uni20_device *device = stream->device;
    request ask = {buffer, stream, .bytes = buffer->facts.bytes};
    if (ask.bytes > device->properties.memory_bytes)
        return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY,
                           "%s is out of memory: %" PRId64 " bytes are wanted, and it has %" PRId64,
                           device->name, ask.bytes, device->properties.memory_bytes);
    uni20_status status;
    /* If a wait fails, the bound gives way rather than the allocation. */
    for (bool may_wait = true; !(status = uni20__device_health(device));) {
        pthread_mutex_lock(&uni20__memory_lock);
        const step next = ask.bytes ? choose(&ask, may_wait) : ALLOCATE;
        pthread_mutex_unlock(&uni20__memory_lock);
        switch (next) {
        case REUSED:
            uni20__buffer_delete(ask.dead);
            return UNI20_OK;
        case ALLOCATE:
            return allocate(&ask);
        case STREAM_WAITS:
            may_wait = !uni20__stream_wait(stream, ask.work);
            uni20__completion_release(ask.work);
            break;
        case HOST_WAITS:
            may_wait = !uni20__storage_await_a_free(device, ask.pending);
            break;
        case STREAM_IS_BUSY:
            uni20__take_lock(&stream->slot.lock);
            uni20__unlock(&stream->slot.lock);
        }
    }
    return status;
}
