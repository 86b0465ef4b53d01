/* Steps on streams, completions and devices. */
#include "world.h"

marker marker_record(actor *self, uni20_stream *stream)
{
    marker made = {0};
    order_call_begin(self->step_name, NULL, 0);
    CHECK_OK(uni20_completion_record(&made.completion, stream));
    made.point = order_call_last_point();
    order_call_end();
    return made;
}

void marker_await(actor *self, uni20_stream *stream, marker awaited)
{
    order_call_begin(self->step_name, NULL, 0);
    order_call_asks_for(awaited.point);
    CHECK_OK(uni20_stream_wait(stream, awaited.completion));
    order_call_end();
}

void marker_drop(marker *dropped)
{
    uni20_completion_release(dropped->completion);
    order_point_release(dropped->point);
    *dropped = (marker){0};
}

void synchronize(actor *self, uni20_stream *stream)
{
    order_call_begin(self->step_name, NULL, 0);
    CHECK_OK(uni20_stream_synchronize(stream));
    order_call_end();
}

static marker *pick_kept(actor *self)
{
    return &self->kept[pick(self, KEPT_POINTS)];
}

bool step_record(actor *self)
{
    marker *kept = pick_kept(self);
    marker_drop(kept);
    *kept = marker_record(self, pick_stream(self));
    return true;
}

bool step_stream_wait(actor *self)
{
    uni20_stream *stream = pick_stream(self);
    marker_await(self, stream, *pick_kept(self));
    return true;
}

bool step_query(actor *self)
{
    order_call_begin(self->step_name, NULL, 0);
    const uni20_status status = uni20_completion_query(pick_kept(self)->completion);
    return finish_call(status == UNI20_PENDING ? UNI20_OK : status);
}

bool step_host_wait(actor *self)
{
    order_call_begin(self->step_name, NULL, 0);
    return finish_call(uni20_completion_wait(pick_kept(self)->completion, UNI20_FOREVER));
}

bool step_stream_synchronize(actor *self)
{
    synchronize(self, pick_stream(self));
    return true;
}

static bool call_on_a_device(actor *self, uni20_status (*call)(uni20_device *))
{
    order_call_begin(self->step_name, NULL, 0);
    return finish_call(call(self->world->devices[pick(self, WATCH_DEVICES)]));
}

bool step_device_synchronize(actor *self)
{
    return call_on_a_device(self, uni20_device_synchronize);
}

bool step_trim(actor *self)
{
    return call_on_a_device(self, uni20_device_trim);
}

/* The stream that is given up may have work and live leases. */
static bool replace_stream(actor *self, uni20_status (*get)(uni20_stream **, uni20_device *))
{
    const int device = pick(self, WATCH_DEVICES);
    uni20_stream **place = &self->streams[device][pick(self, OWN_STREAMS)];
    uni20_stream *old = *place;
    order_call_begin(self->step_name, NULL, 0);
    const uni20_status status = get(place, self->world->devices[device]);
    if (status == UNI20_OK)
        CHECK_OK(uni20_stream_destroy(old));
    const bool none_idle = status == UNI20_ERROR_POOL_EXHAUSTED || status == UNI20_ERROR_TIMEOUT;
    return finish_call(none_idle ? UNI20_ERROR_BUSY : status);
}

bool step_create_stream(actor *self)
{
    return replace_stream(self, uni20_stream_create);
}

uni20_status create_deferred(uni20_stream **stream, uni20_device *device)
{
    const uni20_status status = uni20_stream_create_deferred(stream, device);
    if (status == UNI20_OK)
        order_stream_defers(watch_name_of(*stream));
    return status;
}

bool step_create_deferred_stream(actor *self)
{
    return replace_stream(self, create_deferred);
}

/* The actors may hold the whole pool, so a longer wait could be in vain. */
static uni20_status take_at_once(uni20_stream **stream, uni20_device *device)
{
    return uni20_stream_take(stream, device, 0);
}

bool step_take_stream(actor *self)
{
    return replace_stream(self, one_in(self, 2) ? uni20_stream_try_take : take_at_once);
}
