/* Making completions, and recycling them and their events. */
#include <limits.h>

#include "base/memory.h"
#include "core/stream/stream.h"

enum {
    /* Below this many events, making another is cheaper than asking which are finished. */
    FEW_EVENTS = 64,
    /* One query frees this many events. */
    QUERY_STRIDE = 32,
    TAKEN_BACK = INT_MIN / 2
};

/* In `returned`, this means that the stream is gone. */
static uni20_completion closed;

static void push(uni20_completion **stack, uni20_completion *completion)
{
    completion->next_unused = *stack;
    *stack = completion;
}

static uni20_completion *pop(uni20_completion **stack)
{
    uni20_completion *top = *stack;
    if (top)
        *stack = top->next_unused;
    return top;
}

static void link_newest(uni20__event_pool *pool, uni20_completion *completion)
{
    completion->older = pool->newest;
    completion->newer = NULL;
    *(pool->newest ? &pool->newest->newer : &pool->oldest) = completion;
    pool->newest = completion;
}

static void unlink_recorded(uni20__event_pool *pool, const uni20_completion *completion)
{
    *(completion->older ? &completion->older->newer : &pool->oldest) = completion->newer;
    *(completion->newer ? &completion->newer->older : &pool->newest) = completion->older;
}

static void shelve(uni20__event_pool *pool, uni20_completion *completion)
{
    push(completion->event ? &pool->with_event : &pool->without_event, completion);
}

static void sort_returned(uni20__event_pool *pool)
{
    if (!atomic_load_explicit(&pool->returned, memory_order_relaxed))
        return;
    uni20_completion *returned = atomic_exchange(&pool->returned, NULL);
    for (uni20_completion *each; (each = pop(&returned));) {
        if (each->event)
            unlink_recorded(pool, each);
        shelve(pool, each);
    }
}

/* The oldest event, if its point is known to be passed and nobody is using it. */
static void *take_back_oldest(uni20__event_pool *pool)
{
    uni20_completion *oldest = pool->oldest;
    int unpinned = 0;
    if (!oldest || !uni20__known_finished(oldest) ||
        !atomic_compare_exchange_strong(&oldest->pins, &unpinned, TAKEN_BACK))
        return NULL;
    unlink_recorded(pool, oldest);
    void *event = oldest->event;
    oldest->event = NULL;
    return event;
}

static void query_ahead(const uni20__event_pool *pool)
{
    uni20_completion *probe = pool->oldest;
    for (int i = 1; probe && probe->newer && i < QUERY_STRIDE; ++i)
        probe = probe->newer;
    if (probe)
        (void)uni20__completion_poll(probe, 0);
}

static __attribute__((noinline)) uni20_status find_event(void **event, uni20_stream *stream)
{
    uni20__event_pool *pool = &stream->pool;
    uni20_device *device = stream->device;
    *event = take_back_oldest(pool);
    if (!*event && pool->events >= FEW_EVENTS) {
        query_ahead(pool);
        *event = take_back_oldest(pool);
    }
    if (*event)
        return UNI20_OK;
    uni20_status status = uni20__device_health(device);
    if (!status)
        UNI20__DRIVE_OR_RETRY(status, device, event_create, event);
    if (status)
        return status;
    ++pool->events;
    ++device->events_created;
    ++device->events_live;
    return UNI20_OK;
}

static uni20_status take_unused(uni20_completion **completion, uni20_stream *stream)
{
    uni20__event_pool *pool = &stream->pool;
    if (!pool->with_event)
        sort_returned(pool);
    if ((*completion = pop(&pool->with_event)))
        return UNI20_OK;

    uni20_completion *bare = pop(&pool->without_event);
    if (!bare) {
        if (!(bare = uni20__calloc(1, sizeof *bare)))
            return UNI20_ERROR_OUT_OF_MEMORY;
        bare->stream = stream;
        ++stream->references;
    }
    uni20_status status = find_event(&bare->event, stream);
    if (status)
        shelve(pool, bare);
    else
        *completion = bare;
    return status;
}

static void hand_out(uni20_completion *made, uni20__record_state state)
{
    atomic_store_explicit(&made->references, 1, memory_order_relaxed);
    atomic_store_explicit(&made->pins, 0, memory_order_relaxed);
    atomic_store_explicit(&made->continued, false, memory_order_relaxed);
    atomic_store_explicit(&made->state, state, memory_order_relaxed);
    link_newest(&made->stream->pool, made);
}

/* Ends the sharing of the deferred completion. If its record fails, whoever needs it tries again.
 */
static __attribute__((noinline)) void catch_up(uni20_stream *stream)
{
    uni20_completion *latest = stream->deferral.latest;
    stream->deferral.latest = NULL;
    if (uni20__completion_pin(latest)) {
        (void)uni20__deferral_settle(latest);
        uni20__completion_unpin(latest);
    }
    uni20__completion_release(latest);
}

static uni20_status record_locked(uni20_completion **completion, uni20_stream *stream)
{
    if (stream->deferral.latest)
        catch_up(stream);
    uni20_completion *made;
    uni20_status status = take_unused(&made, stream);
    if (status)
        return status;
    made->sequence = ++stream->sequence;
    made->mark = stream->traced ? uni20__trace_end(stream, 0) : 0;
    if ((status = UNI20__DRIVE(stream->device, event_record, made->event, stream->native))) {
        shelve(&stream->pool, made);
        return status;
    }
    hand_out(made, UNI20__RECORDED);
    uni20__count(&stream->traffic.events_recorded, 1);
    *completion = made;
    return UNI20_OK;
}

uni20_status uni20__completion_record(uni20_completion **completion, uni20_stream *stream)
{
    /* One lock over both, so that sequence numbers are in the order of the records. */
    uni20__take_lock(&stream->slot.lock);
    uni20_status status = record_locked(completion, stream);
    uni20__unlock(&stream->slot.lock);
    return status;
}

static __attribute__((noinline)) uni20_status start_sharing(uni20_stream *stream)
{
    if (stream->deferral.latest)
        catch_up(stream);
    uni20_completion *made;
    uni20_status status = take_unused(&made, stream);
    if (status)
        return status;
    made->sequence = ++stream->sequence;
    made->mark = 0;
    hand_out(made, UNI20__SHARED);
    stream->deferral.latest = made;
    return UNI20_OK;
}

/* A later point that is seen to be passed would pass this one too, so only the last is shared. */
static bool can_share(const uni20_stream *stream)
{
    const uni20_completion *latest = stream->deferral.latest;
    return latest && latest->sequence == stream->sequence && latest->state == UNI20__SHARED;
}

uni20_status uni20__completion_defer(uni20_completion **completion, uni20_stream *stream)
{
    uni20__take_lock(&stream->slot.lock);
    uni20_status status = can_share(stream) ? UNI20_OK : start_sharing(stream);
    if (!status)
        *completion = uni20__completion_retain(stream->deferral.latest);
    uni20__unlock(&stream->slot.lock);
    return status;
}

uni20_completion *uni20__completion_try_share(uni20_stream *stream)
{
    if (!uni20__try_lock(&stream->slot.lock))
        return NULL;
    uni20_completion *shared =
        can_share(stream) ? uni20__completion_retain(stream->deferral.latest) : NULL;
    uni20__unlock(&stream->slot.lock);
    return shared;
}

static void destroy_event(uni20_device *device, void *event)
{
    device->driver->event_destroy(device->context, event);
    --device->events_live;
}

static UNI20__SELDOM void destroy(uni20_completion *completion)
{
    uni20_stream *stream = completion->stream;
    if (completion->event)
        destroy_event(stream->device, completion->event);
    uni20__free(completion);
    uni20__stream_release_slot(stream);
}

/* Takes no lock: a stream's may be held for long, by a thread whose queue is full. */
void uni20__completion_release(uni20_completion *completion)
{
    if (atomic_fetch_sub_explicit(&completion->references, 1, memory_order_acq_rel) > 1)
        return;
    uni20__event_pool *pool = &completion->stream->pool;
    uni20_completion *top = atomic_load(&pool->returned);
    do {
        if (top == &closed) {
            destroy(completion);
            return;
        }
        completion->next_unused = top;
    } while (!atomic_compare_exchange_weak(&pool->returned, &top, completion));
}

bool uni20__completion_pin(uni20_completion *completion)
{
    if (uni20__known_finished(completion))
        return false;
    if (atomic_fetch_add(&completion->pins, 1) >= 0)
        return true;
    uni20__completion_unpin(completion);
    return false;
}

void uni20__completion_unpin(uni20_completion *completion)
{
    atomic_fetch_sub(&completion->pins, 1);
}

void uni20__event_pool_close(uni20_stream *stream)
{
    uni20__event_pool *pool = &stream->pool;
    for (void *event; (event = take_back_oldest(pool));)
        destroy_event(stream->device, event);
    /* From here on other threads free recorded completions, so their list must not be walked. */
    uni20_completion *stacks[] = {atomic_exchange(&pool->returned, &closed), pool->with_event,
                                  pool->without_event};
    for (size_t i = 0; i < sizeof stacks / sizeof(uni20_completion *); ++i)
        for (uni20_completion *each; (each = pop(&stacks[i]));)
            destroy(each);
}
