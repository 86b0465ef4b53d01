/* Creating, adopting and taking streams, and giving up their handles. */
#include <inttypes.h>

#include "base/clock.h"
#include "core/stream/stream.h"

static uni20_status check_arguments(uni20_stream **stream, const uni20_device *device)
{
    return stream ? uni20__device_check(device) : uni20__fail_null("stream");
}

uni20_status uni20__stream_create_owned(uni20_stream **stream, uni20_device *device,
                                        uni20__stream_origin origin)
{
    uni20_status status = check_arguments(stream, device);
    if (status)
        return status;
    uni20__take_lock(&device->slot.lock);
    status = uni20__streams_add(stream, device, origin, NULL);
    uni20__unlock(&device->slot.lock);
    return status;
}

uni20_status uni20__stream_create(uni20_stream **stream, uni20_device *device)
{
    return uni20__stream_create_owned(stream, device, UNI20__STREAM_CREATED);
}

uni20_status uni20_stream_create(uni20_stream **stream, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    return status ? status : uni20__stream_create(stream, device);
}

uni20_status uni20_stream_create_deferred(uni20_stream **stream, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__stream_create(stream, device)))
        return status;
    /* A trace needs to know where each lease ends. */
    (*stream)->deferral.enabled = !device->traced;
    return UNI20_OK;
}

/* Our own handles cannot have been reused, but an adopted one may name a new stream by now. */
static bool is_same_stream(const uni20_stream *stream, const uni20__stream_identity *identity)
{
    if (!stream->handles || uni20__stream_is_borrowed(stream) || stream->native != identity->native)
        return false;
    return stream->origin != UNI20__STREAM_ADOPTED ||
           (stream->native_id == identity->id && uni20__stream_is_nameable(stream));
}

uni20_status uni20_stream_adopt(uni20_stream **stream, uni20_device *device,
                                struct CUstream_st *native)
{
    uni20__stream_identity identity;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = check_arguments(stream, device)) ||
        (status = UNI20__DRIVE(device, stream_identify, &identity, native)))
        return status;
    uni20__take_lock(&device->slot.lock);
    uni20_stream *known = device->streams;
    while (known && !is_same_stream(known, &identity))
        known = known->next;
    if (known) {
        ++known->handles;
        *stream = known;
    } else {
        status = uni20__streams_add(stream, device, UNI20__STREAM_ADOPTED, &identity);
    }
    uni20__unlock(&device->slot.lock);
    return status;
}

/* With the device's lock held. */
static uni20_status take_locked(uni20_stream **stream, uni20_device *device)
{
    for (uni20_stream *each = device->streams; each; each = each->next) {
        uni20_status idle =
            each->origin == UNI20__STREAM_POOLED ? uni20__stream_query_idle(each) : UNI20_PENDING;
        if (idle == UNI20_PENDING)
            continue;
        if (idle)
            return idle;
        uni20__stream_rename(each, NULL);
        uni20__stream_hand_out(each);
        *stream = each;
        return UNI20_OK;
    }
    uni20_status status = uni20__device_health(device);
    if (status)
        return status;
    if (device->pooled < device->pool_size)
        return uni20__streams_add(stream, device, UNI20__STREAM_POOLED, NULL);
    return uni20__fail(UNI20_ERROR_POOL_EXHAUSTED,
                       "all %d of %s's pooled streams are taken or still working",
                       device->pool_size, device->name);
}

static uni20_status try_take(uni20_stream **stream, uni20_device *device)
{
    uni20__take_lock(&device->slot.lock);
    uni20_status status = take_locked(stream, device);
    uni20__unlock(&device->slot.lock);
    return status;
}

uni20_status uni20_stream_try_take(uni20_stream **stream, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = check_arguments(stream, device)))
        return status;
    return try_take(stream, device);
}

uni20_status uni20_stream_take(uni20_stream **stream, uni20_device *device, int64_t timeout_ns)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = check_arguments(stream, device)) ||
        (status = uni20__check_timeout(timeout_ns)))
        return status;
    /* Nothing signals that one of several streams has gone idle, so poll. */
    uni20__timer timer = uni20__timer_start(timeout_ns);
    while ((status = try_take(stream, device)) == UNI20_ERROR_POOL_EXHAUSTED)
        if (!uni20__timer_pause(&timer))
            return uni20__fail(UNI20_ERROR_TIMEOUT,
                               "none of %s's pooled streams was idle within %" PRId64 " ns",
                               device->name, timeout_ns);
    return status;
}

uni20_status uni20_device_set_stream_pool_size(uni20_device *device, int size)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    if (size < 1)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "size is %d, but must be at least 1",
                           size);
    uni20__take_lock(&device->slot.lock);
    if (size < device->pooled)
        status = uni20__fail(UNI20_ERROR_IN_USE, "size is %d, but %s's pool has %d streams", size,
                             device->name, device->pooled);
    else
        device->pool_size = size;
    uni20__unlock(&device->slot.lock);
    return status;
}

void uni20__stream_destroy(uni20_stream *stream)
{
    uni20_device *device = stream->device;
    uni20__take_lock(&device->slot.lock);
    bool last = stream->handles && --stream->handles == 0;
    uni20__unlock(&device->slot.lock);
    if (last)
        uni20__stream_unuse(stream);
}
