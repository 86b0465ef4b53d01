/* Completions, and the events that each stream recycles for them.
 *
 * A completion is a stream and a sequence number. It has an event only while that may be needed:
 * the stream takes the event back when the last reference goes, or once the point is known to have
 * been passed. So the events alive follow the work in flight, not the buffers alive. */
#ifndef UNI20_CORE_COMPLETION_H
#define UNI20_CORE_COMPLETION_H

#include <stdatomic.h>

#include "core/core.h"

/* Only a deferred stream has the last two; see deferral.h. */
typedef enum uni20__record_state {
    UNI20__RECORDED,
    UNI20__SHARED, /* not recorded, and later releases may publish it too */
    UNI20__WANTED  /* not recorded, and they may not */
} uni20__record_state;

struct uni20_completion {
    atomic_long references;
    atomic_int pins; /* threads using the event now; negative once the stream has taken it back */
    atomic_bool continued; /* the automatic stream has put a successor on the same lane */
    _Atomic uni20__record_state state;
    uni20_stream *stream;
    uint64_t sequence;
    void *event;
    uint64_t mark;                   /* its place in the trace, or 0 */
    uni20_completion *older, *newer; /* among the stream's recorded events */
    uni20_completion *next_unused;
};

/* Guarded by the stream's lock, but for `returned`. */
typedef struct uni20__event_pool {
    uni20_completion *oldest, *newest;            /* recorded, and holding an event */
    uni20_completion *with_event, *without_event; /* unused */
    _Atomic(uni20_completion *) returned;         /* unreferenced; still to be sorted into those */
    int64_t events;
} uni20__event_pool;

/* Waits with `wait(context, object, time)` in slices, so that it notices when another thread finds
 * the device lost. UNI20_PENDING if the time passes. */
uni20_status uni20__device_wait(uni20_device *device, uni20_status (*wait)(void *, void *, int64_t),
                                void *object, int64_t timeout_ns);

/* Records the stream's tail. The caller has checked the stream and its capture. */
uni20_status uni20__completion_record(uni20_completion **completion, uni20_stream *stream);

/* The same on a deferred stream, with the record put off. */
uni20_status uni20__completion_defer(uni20_completion **completion, uni20_stream *stream);

/* The same if that needs no wait and no call of the driver; else NULL. Any locks may be held. */
uni20_completion *uni20__completion_try_share(uni20_stream *stream);

/* A completion that is over, and belongs to no device. */
uni20_completion *uni20__completion_finished(void);

static inline uni20_completion *uni20__completion_retain(uni20_completion *completion)
{
    atomic_fetch_add_explicit(&completion->references, 1, memory_order_relaxed);
    return completion;
}

/* For picking work to wait for: `first`, which may be NULL, unless `other` is later on its stream.
 */
static inline uni20_completion *uni20__later_of(uni20_completion *first, uni20_completion *other)
{
    return !first || (other->stream == first->stream && other->sequence > first->sequence) ? other
                                                                                           : first;
}

void uni20__completion_release(uni20_completion *completion);

/* Keeps the event bound to this point until unpinned. False if the point is passed. */
bool uni20__completion_pin(uni20_completion *completion);
void uni20__completion_unpin(uni20_completion *completion);

/* As uni20__completion_wait(), but gives UNI20_PENDING, with no message, if the time passes. */
uni20_status uni20__completion_poll(uni20_completion *completion, int64_t timeout_ns);

/* Waits for the work to end, or for the driver to give up, even on a failed device. */
void uni20__completion_outlast(uni20_completion *completion);

/* Frees what the stream pools. Completions still referenced free themselves later. */
void uni20__event_pool_close(uni20_stream *stream);

#endif
