/* A stream: its place in time, and what it knows of other streams' places. */
#ifndef UNI20_CORE_STREAM_H
#define UNI20_CORE_STREAM_H

#include "base/thread.h"
#include "core/device/device.h"
#include "core/device/name.h"
#include "core/stream/deferral.h"
#include "core/stream/trace.h"

typedef enum uni20__stream_origin {
    UNI20__STREAM_CREATED,
    UNI20__STREAM_ADOPTED,
    UNI20__STREAM_POOLED,
    UNI20__STREAM_AUTOMATIC,
    UNI20__STREAM_LANE,     /* owned by the automatic stream */
    UNI20__STREAM_RECORDING /* owned by a graph */
} uni20__stream_origin;

/* Another stream, as this one sees it. */
typedef struct uni20__peer {
    uint64_t waited;          /* the latest of its points that this stream has waited for */
    uni20_completion *wanted; /* while waits are gathered: the latest point that is needed */
    uint32_t next_wanted;
} uni20__peer;

/* What the streams that record one graph share. */
typedef struct uni20__recording {
    pthread_mutex_t lock;          /* taken before all others; guards the lists and the graph */
    uni20_stream *allocator;       /* a real stream, since memory is allocated at once */
    struct uni20__shadow *shadows; /* each of a whole keeps the real one, as a lease would */
    struct uni20__range *by_handle;
    struct uni20__buffer *temporaries;
    struct uni20__pinned_use *pinned; /* the allocations that its transfers keep */
    atomic_bool uses_host_memory;     /* it has transfers or host functions */
    _Atomic uni20_status fault;       /* some work may be recorded in part */
    char fault_message[UNI20__MESSAGE_SIZE];
} uni20__recording;

struct uni20_stream {
    uni20__slot slot; /* its lock guards `sequence`, the peers, the pool and the traffic */
    /* Counts records. It goes on where the slot's last stream stopped, so what other streams
     * remember of that one says nothing about this one. */
    uint64_t sequence;
    _Atomic uint64_t finished; /* the host has seen every point up to this one passed */
    uni20_device *device;
    void *native;
    uint64_t thread; /* the only thread on which `native` means this stream, or 0 */
    bool traced;
    struct uni20__lanes *lanes;  /* of the automatic stream, else NULL */
    uni20__recording *recording; /* of a recording stream, else NULL */
    uni20_stream *next_recording;

    uni20__peer *peers; /* by slot index */
    uint32_t peer_count;
    uni20__event_pool pool;
    uni20__deferral deferral;
    uni20__traffic traffic;
    uni20__lock name_lock;
    uni20__name name;
    atomic_bool renamed; /* since the trace last showed the name */
    uni20__track track;
    _Atomic uint64_t scratch, workspace; /* each a buffer's handle, or 0 */
    /* Set by the layer that makes those two, to destroy them when the stream's last use ends. */
    void (*_Atomic destroy_buffers)(uni20_stream *stream);
    uni20__attachment *attachments; /* guarded by the lease of the workspace */
    atomic_int recorders;           /* visitors that are using `native` now */

    atomic_long users;      /* the caller's leases, and one for all its handles */
    atomic_long references; /* the completions made, and one while the device lists it */

    /* These change under the device's lock. */
    atomic_int handles;
    int visitors; /* threads that wait on it without holding a handle */
    bool in_use;  /* until `users` has reached zero */
    uni20__stream_origin origin;
    uint64_t native_id; /* of an adopted stream */
    uni20_stream *next;
};

static inline bool uni20__known_finished(const uni20_completion *completion)
{
    return completion->sequence <=
           atomic_load_explicit(&completion->stream->finished, memory_order_acquire);
}

/* Whether `native` means this stream on the calling thread. */
static inline bool uni20__stream_is_nameable(const uni20_stream *stream)
{
    return !stream->thread || stream->thread == uni20__thread_serial();
}

/* Whether a graph or the automatic stream owns it, so that the caller may not destroy it. */
static inline bool uni20__stream_is_borrowed(const uni20_stream *stream)
{
    return stream->origin == UNI20__STREAM_LANE || stream->origin == UNI20__STREAM_RECORDING;
}

/* stream.c */

uni20_status uni20__check_timeout(int64_t timeout_ns);

/* Refuses NULL and a destroyed stream. */
uni20_status uni20__stream_check_handle(const uni20_stream *stream);

/* Refuses a stream that this thread cannot name. */
uni20_status uni20__stream_check_thread(const uni20_stream *stream);

/* Refuses a stream that the caller is capturing. */
uni20_status uni20__stream_check_capture(uni20_stream *stream);

/* uni20__stream_check(), and then the capture: all that must hold before work is enqueued. */
uni20_status uni20__stream_check_ready(uni20_stream *stream);

/* Refuses the automatic stream, for a call that needs one queue. */
uni20_status uni20__stream_check_single(const uni20_stream *stream);

/* Remembers the thread's message: the recording cannot end well. */
UNI20__SELDOM void uni20__recording_spoil(uni20__recording *recording, uni20_status status);

/* As uni20_stream_wait(), with nothing checked. */
uni20_status uni20__stream_wait(uni20_stream *stream, uni20_completion *completion);

void uni20__stream_mark_finished(uni20_stream *stream, uint64_t sequence);

/* Waits, without an event, until the stream is idle. `*sequence`, if asked for, is a new point that
 * stands for this moment. UNI20_PENDING if the time passes. */
uni20_status uni20__stream_await_idle(uni20_stream *stream, int64_t timeout_ns, uint64_t *sequence);

/* Blocks until the work so far is over, even while other threads add more. */
uni20_status uni20__stream_synchronize(uni20_stream *stream);

void uni20__stream_rename(uni20_stream *stream, const char *name);
uni20__label uni20__stream_label(uni20_stream *stream);

/* attachment.c */

/* For a stream whose last use is ending. */
void uni20__attachments_spare(uni20_stream *stream);

/* For a device that has no streams left. */
void uni20__attachments_drop(uni20_device *device);

/* stream_source.c */

/* Makes a stream that the caller of the library may use, but not destroy. */
uni20_status uni20__stream_create_owned(uni20_stream **stream, uni20_device *device,
                                        uni20__stream_origin origin);

/* stream_set.c: the streams of a device. */

/* Ends one use: a lease, or the last handle. */
void uni20__stream_unuse(uni20_stream *stream);
void uni20__stream_release_slot(uni20_stream *stream);

/* With the device's lock held. The stream is in use, with one handle. */
uni20_status uni20__streams_add(uni20_stream **stream, uni20_device *device,
                                uni20__stream_origin origin, const uni20__stream_identity *adopted);

/* With the device's lock held: UNI20_OK if nobody uses or visits it and its work is over, else
 * UNI20_PENDING or the driver's error. */
uni20_status uni20__stream_query_idle(uni20_stream *stream);

/* With the device's lock held: gives a stream that is not in use its first handle. */
void uni20__stream_hand_out(uni20_stream *stream);

int uni20__streams_in_use(uni20_device *device);
bool uni20__streams_exist(uni20_device *device);
uni20__traffic uni20__streams_traffic(uni20_device *device);
uni20_status uni20__streams_synchronize(uni20_device *device);

/* Waits for the streams that are not in use, and removes them, whatever fails. */
void uni20__streams_drain(uni20_device *device);

#endif
