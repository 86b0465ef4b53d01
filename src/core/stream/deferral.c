#include "core/stream/deferral.h"

#include "core/stream/stream.h"

/* The caller's capture would take in a record, and be ruined by a query. Any other failure of the
 * check is left for those to meet. */
static uni20_status check_usable(uni20_stream *stream)
{
    if (stream->deferral.ended)
        return uni20__fail(UNI20_ERROR_STALE, "a deferred stream was removed with work left");
    if (uni20__stream_check_capture(stream) == UNI20_ERROR_CAPTURING)
        return uni20__fail(
            UNI20_ERROR_CAPTURING,
            "earlier work on a deferred stream must be waited for, but a CUDA graph "
            "capture is open there; call uni20_completion_record() before it begins");
    return UNI20_OK;
}

static uni20_status record_locked(uni20_completion *completion)
{
    uni20_stream *stream = completion->stream;
    completion->state = UNI20__WANTED;
    uni20_status status = check_usable(stream);
    /* The stream's owner may have begun a capture meanwhile. */
    if (status ||
        (status = UNI20__DRIVE(stream->device, event_record, completion->event, stream->native)) ||
        (status = check_usable(stream)))
        return status;
    uni20__count(&stream->deferral.events_recorded, 1);
    completion->state = UNI20__RECORDED;
    return UNI20_OK;
}

uni20_status uni20__deferral_record(uni20_completion *completion)
{
    uni20__lock *lock = &completion->stream->deferral.lock;
    uni20__take_lock(lock);
    uni20_status status = uni20__device_health(completion->stream->device);
    if (!status && !uni20__is_recorded(completion) && !uni20__known_finished(completion))
        status = record_locked(completion);
    uni20__unlock(lock);
    return status;
}

/* With the lock held. */
static uni20_status await_idle(uni20_completion *completion, int64_t timeout_ns)
{
    uni20_stream *stream = completion->stream;
    if (uni20__known_finished(completion))
        return UNI20_OK;
    if (!uni20__is_recorded(completion))
        completion->state = UNI20__WANTED;
    uni20_status status = check_usable(stream);
    if (!status &&
        !(status = UNI20__DRIVE(stream->device, stream_synchronize, stream->native, timeout_ns)))
        uni20__stream_mark_finished(stream, completion->sequence);
    return status;
}

uni20_status uni20__deferral_query(uni20_completion *completion)
{
    uni20__lock *lock = &completion->stream->deferral.lock;
    uni20_status status = uni20__device_health(completion->stream->device);
    if (status || !uni20__try_lock(lock))
        return status ? status : UNI20_PENDING;
    status = uni20__is_recorded(completion) ? UNI20_PENDING : await_idle(completion, 0);
    uni20__unlock(lock);
    return status;
}

void uni20__deferral_outlast(uni20_completion *completion)
{
    uni20__lock *lock = &completion->stream->deferral.lock;
    uni20__take_lock(lock);
    (void)await_idle(completion, UNI20_FOREVER);
    uni20__unlock(lock);
}

void uni20__deferral_end(uni20_stream *stream)
{
    uni20__deferral *deferral = &stream->deferral;
    uni20__take_lock(&deferral->lock);
    deferral->ended = true;
    uni20__unlock(&deferral->lock);
    if (deferral->latest)
        uni20__completion_release(deferral->latest);
    deferral->latest = NULL;
}
