#include "core/stream/tail.h"

static UNI20__SELDOM uni20_status synchronize_instead(uni20_access_completion *tail,
                                                      uni20_stream *stream)
{
    *tail = (uni20_access_completion){.stream = stream->slot.index};
    if (stream->recording) {
        /* Nothing is running, and the graph never will: its end reports the failure. */
        uni20_status status = uni20__device_health(stream->device);
        uni20__recording_spoil(stream->recording, status ? status : UNI20_ERROR_DRIVER);
        tail->sequence = 1;
        return status;
    }
    if (!uni20__stream_await_idle(stream, UNI20_FOREVER, &tail->sequence))
        return UNI20_OK;
    uni20__device_mark_failed(stream->device);
    return uni20__device_report_failure(stream->device);
}

/* A shared completion may be numbered before a lease that it follows. */
static uni20_access_completion tail_of(uni20_completion *completion, bool shared)
{
    return (uni20_access_completion){completion, completion->stream->slot.index,
                                     shared ? UINT64_MAX : completion->sequence};
}

static uni20_status take_tail(uni20_access_completion *tail, uni20_stream *stream, bool may_defer)
{
    const bool deferred = may_defer && stream->deferral.enabled;
    uni20_completion *completion;
    if (stream->device->failed || (deferred ? uni20__completion_defer(&completion, stream)
                                            : uni20__completion_record(&completion, stream)))
        return synchronize_instead(tail, stream);
    *tail = tail_of(completion, deferred);
    return UNI20_OK;
}

bool uni20__tail_try_share(uni20_access_completion *tail, uni20_stream *stream)
{
    uni20_completion *shared = stream->deferral.enabled && !stream->device->failed
                                   ? uni20__completion_try_share(stream)
                                   : NULL;
    if (shared)
        *tail = tail_of(shared, true);
    return shared;
}

uni20_status uni20__tail_record(uni20_access_completion *tail, uni20_stream *stream)
{
    return take_tail(tail, stream, false);
}

uni20_status uni20__tail_defer(uni20_access_completion *tail, uni20_stream *stream)
{
    return take_tail(tail, stream, true);
}

uni20_status uni20__tail_after(uni20_access_completion *tail, uni20_stream *stream, bool may_defer,
                               uni20_status status)
{
    if (!status)
        return take_tail(tail, stream, may_defer);
    uni20__saved_error saved;
    uni20__error_save(&saved);
    uni20_status recorded = take_tail(tail, stream, may_defer);
    if (recorded && recorded != status)
        return recorded;
    uni20__error_restore(&saved);
    return status;
}

uni20_status uni20_access_completion_record(uni20_access_completion *shared, uni20_stream *stream)
{
    uni20_status status = uni20__enter(__func__);
    if (!shared)
        return uni20__fail_null("shared");
    *shared = (uni20_access_completion){0};
    if (status || (status = uni20__stream_check(stream)) ||
        (status = uni20__stream_check_single(stream)))
        return status;
    status = uni20__stream_check_capture(stream);
    return status == UNI20_ERROR_CAPTURING ? status : uni20__tail_record(shared, stream);
}

void uni20_access_completion_destroy(uni20_access_completion *shared)
{
    if (!shared)
        return;
    uni20_completion_release(shared->completion);
    *shared = (uni20_access_completion){0};
}
