/* The streams of a device, from their making to their removal. A stream that nobody uses stays
 * listed until its work is over, so that synchronizing or closing the device can wait for it. */
#include <sched.h>

#include "base/memory.h"
#include "core/stream/automatic.h"

static uni20__table table = UNI20__TABLE(uni20_stream);

void uni20__stream_release_slot(uni20_stream *stream)
{
    if (atomic_fetch_sub(&stream->references, 1) > 1)
        return;
    uni20_device *device = stream->device;
    uni20__table_give_back(&table, &stream->slot);
    uni20__device_release(device);
}

void uni20__stream_hand_out(uni20_stream *stream)
{
    stream->in_use = true;
    stream->users = 1;
    stream->handles = 1;
}

uni20_status uni20__streams_add(uni20_stream **stream, uni20_device *device,
                                uni20__stream_origin origin, const uni20__stream_identity *adopted)
{
    uni20_stream *made = uni20__table_take(&table);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    void *native = adopted ? adopted->native : NULL;
    uni20_status status = UNI20_OK;
    if (!adopted)
        UNI20__DRIVE_OR_RETRY(status, device, stream_create, &native);
    if (status) {
        uni20__table_give_back(&table, &made->slot);
        return status;
    }
    uint64_t sequence = made->sequence;
    UNI20__SLOT_CLEAR(made);
    made->sequence = sequence;
    made->device = device;
    made->native = native;
    made->origin = origin;
    made->traced = device->traced && origin != UNI20__STREAM_RECORDING;
    made->native_id = adopted ? adopted->id : 0;
    made->thread = adopted && adopted->per_thread ? uni20__thread_serial() : 0;
    made->references = 1;
    made->next = device->streams;
    device->streams = made;
    device->pooled += origin == UNI20__STREAM_POOLED;
    ++device->references;
    uni20__stream_hand_out(made);
    *stream = made;
    return UNI20_OK;
}

static void add_traffic(uni20__traffic *total, const uni20_stream *stream)
{
    total->waits_issued += __atomic_load_n(&stream->traffic.waits_issued, __ATOMIC_RELAXED);
    total->waits_skipped += __atomic_load_n(&stream->traffic.waits_skipped, __ATOMIC_RELAXED);
    total->events_recorded += __atomic_load_n(&stream->traffic.events_recorded, __ATOMIC_RELAXED);
    total->events_recorded += __atomic_load_n(&stream->deferral.events_recorded, __ATOMIC_RELAXED);
}

static void unlist(uni20_stream **link)
{
    uni20_stream *stream = *link;
    *link = stream->next;
    stream->device->pooled -= stream->origin == UNI20__STREAM_POOLED;
    add_traffic(&stream->device->gone, stream);
}

static void dismantle(uni20_stream *stream)
{
    const uni20_device *device = stream->device;
    uni20__deferral_end(stream);
    uni20__event_pool_close(stream);
    if (stream->origin != UNI20__STREAM_ADOPTED)
        device->driver->stream_destroy(device->context, stream->native);
    uni20__free(stream->peers);
    stream->peers = NULL;
    uni20__stream_release_slot(stream);
}

static bool is_unused(const uni20_stream *stream)
{
    return !stream->in_use && !stream->visitors;
}

uni20_status uni20__stream_query_idle(uni20_stream *stream)
{
    uni20_status status = is_unused(stream) ? uni20__stream_check_capture(stream) : UNI20_PENDING;
    if (status == UNI20_ERROR_CAPTURING)
        return UNI20_PENDING;
    return status ? status : uni20__stream_await_idle(stream, 0, NULL);
}

/* An adopted stream's handle may be gone already, and a recording one has run nothing. */
static bool can_remove(uni20_stream *stream)
{
    return is_unused(stream) && stream->origin != UNI20__STREAM_POOLED &&
           (stream->origin == UNI20__STREAM_ADOPTED || stream->origin == UNI20__STREAM_RECORDING ||
            !uni20__stream_query_idle(stream));
}

/* With the device's lock held. */
static void sweep(uni20_device *device)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    for (uni20_stream **link = &device->streams, *stream; (stream = *link);) {
        if (can_remove(stream)) {
            unlist(link);
            dismantle(stream);
        } else {
            link = &stream->next;
        }
    }
    uni20__error_restore(&saved);
}

void uni20__stream_unuse(uni20_stream *stream)
{
    if (atomic_fetch_sub(&stream->users, 1) > 1)
        return;
    if (stream->destroy_buffers)
        stream->destroy_buffers(stream);
    uni20__attachments_spare(stream);
    uni20__lanes_destroy(stream->lanes);
    stream->lanes = NULL;
    uni20_device *device = stream->device;
    uni20__take_lock(&device->slot.lock);
    stream->in_use = false;
    /* The caller may destroy an adopted stream's handle as soon as this returns. */
    while (stream->origin == UNI20__STREAM_ADOPTED && stream->recorders) {
        ++stream->visitors;
        uni20__unlock(&device->slot.lock);
        sched_yield();
        uni20__take_lock(&device->slot.lock);
        --stream->visitors;
    }
    sweep(device);
    uni20__unlock(&device->slot.lock);
}

int uni20__streams_in_use(uni20_device *device)
{
    int count = 0;
    uni20__take_lock(&device->slot.lock);
    for (const uni20_stream *stream = device->streams; stream; stream = stream->next)
        count += stream->in_use;
    uni20__unlock(&device->slot.lock);
    return count;
}

bool uni20__streams_exist(uni20_device *device)
{
    uni20__take_lock(&device->slot.lock);
    bool exist = device->streams;
    uni20__unlock(&device->slot.lock);
    return exist;
}

uni20__traffic uni20__streams_traffic(uni20_device *device)
{
    uni20__take_lock(&device->slot.lock);
    uni20__traffic total = device->gone;
    for (uni20_stream *stream = device->streams; stream; stream = stream->next)
        add_traffic(&total, stream);
    uni20__unlock(&device->slot.lock);
    return total;
}

static bool can_synchronize(const uni20_stream *stream)
{
    if (stream->origin != UNI20__STREAM_ADOPTED)
        return stream->origin != UNI20__STREAM_RECORDING;
    return stream->in_use && uni20__stream_is_nameable(stream);
}

/* With the device's lock held, which it lets go meanwhile. */
static uni20_status visit_and_synchronize(uni20_stream *stream)
{
    uni20_device *device = stream->device;
    ++stream->visitors;
    ++stream->recorders;
    uni20__unlock(&device->slot.lock);
    uni20_completion *tail = NULL;
    uni20_status status = uni20__stream_check_capture(stream);
    if (!status && uni20__completion_record(&tail, stream))
        status = uni20__stream_await_idle(stream, UNI20_FOREVER, NULL);
    --stream->recorders;
    if (tail) {
        status = uni20__completion_poll(tail, UNI20_FOREVER);
        uni20__completion_release(tail);
    }
    uni20__take_lock(&device->slot.lock);
    --stream->visitors;
    return status;
}

uni20_status uni20__streams_synchronize(uni20_device *device)
{
    uni20_status status = UNI20_OK;
    uni20__take_lock(&device->slot.lock);
    for (uni20_stream *stream = device->streams; stream && !status; stream = stream->next)
        if (can_synchronize(stream))
            status = visit_and_synchronize(stream);
    sweep(device);
    uni20__unlock(&device->slot.lock);
    return status;
}

static uni20_stream *unlist_an_unused_one(uni20_device *device)
{
    uni20__take_lock(&device->slot.lock);
    uni20_stream **link = &device->streams;
    while (*link && !is_unused(*link))
        link = &(*link)->next;
    uni20_stream *stream = *link;
    if (stream)
        unlist(link);
    uni20__unlock(&device->slot.lock);
    return stream;
}

void uni20__streams_drain(uni20_device *device)
{
    for (uni20_stream *stream; (stream = unlist_an_unused_one(device));) {
        bool ours = stream->origin != UNI20__STREAM_ADOPTED;
        if (ours && uni20__stream_check_capture(stream) != UNI20_ERROR_CAPTURING)
            (void)uni20__stream_outlast(stream);
        dismantle(stream);
    }
    /* Any that remain have visitors, who are about to leave. */
    sched_yield();
}
