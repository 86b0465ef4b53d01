/* Asking about completions, and waiting for them on the host. */
#include <inttypes.h>

#include "base/clock.h"
#include "core/stream/stream.h"

enum {
    WAIT_SLICE_NS = 100 * 1000 * 1000
};

uni20_status uni20__device_wait(uni20_device *device, uni20_status (*wait)(void *, void *, int64_t),
                                void *object, int64_t timeout_ns)
{
    uni20__timer timer = timeout_ns ? uni20__timer_start(timeout_ns) : (uni20__timer){0};
    for (int64_t left = timeout_ns;;) {
        uni20_status status = uni20__device_health(device);
        if (status)
            return status;
        int64_t slice = left < WAIT_SLICE_NS ? left : WAIT_SLICE_NS;
        status = uni20__device_note(device, wait(device->context, object, slice));
        if (device->traced && timeout_ns)
            uni20__trace_collect(true);
        if (status != UNI20_PENDING || left == 0)
            return status ? status : uni20__device_health(device);
        left = uni20__timer_left(&timer);
    }
}

uni20_completion *uni20__completion_finished(void)
{
    static uni20_device no_device;
    static uni20_stream no_stream = {.device = &no_device};
    static uni20_completion finished = {.references = 1, .stream = &no_stream};
    return uni20__completion_retain(&finished);
}

static uni20_status poll_pinned(uni20_completion *completion, int64_t timeout_ns)
{
    uni20_device *device = completion->stream->device;
    if (!timeout_ns && !uni20__is_recorded(completion))
        return uni20__deferral_query(completion);
    uni20_status status = uni20__deferral_settle(completion);
    if (status || !uni20__is_recorded(completion))
        return status;
    status = uni20__device_wait(device, device->driver->event_synchronize, completion->event,
                                timeout_ns);
    if (!status)
        uni20__stream_mark_finished(completion->stream, completion->sequence);
    return status;
}

uni20_status uni20__completion_poll(uni20_completion *completion, int64_t timeout_ns)
{
    /* Recorded work never finishes, and asking about it would ruin the capture. */
    if (completion->stream->origin == UNI20__STREAM_RECORDING)
        return UNI20_PENDING;
    if (!uni20__completion_pin(completion))
        return uni20__device_health(completion->stream->device);
    uni20_status status = poll_pinned(completion, timeout_ns);
    uni20__completion_unpin(completion);
    return status;
}

void uni20__completion_outlast(uni20_completion *completion)
{
    if (!uni20__completion_poll(completion, UNI20_FOREVER) || !uni20__completion_pin(completion))
        return;
    const uni20_device *device = completion->stream->device;
    const bool over =
        uni20__is_recorded(completion) &&
        !device->driver->event_synchronize(device->context, completion->event, UNI20_FOREVER);
    if (!over && completion->stream->deferral.enabled)
        uni20__deferral_outlast(completion);
    uni20__completion_unpin(completion);
}

uni20_status uni20__completion_wait(uni20_completion *completion, int64_t timeout_ns)
{
    uni20_status status = uni20__completion_poll(completion, timeout_ns);
    if (status == UNI20_PENDING)
        return uni20__fail(UNI20_ERROR_TIMEOUT, "the work was not over after %" PRId64 " ns",
                           timeout_ns);
    return status;
}

uni20_status uni20__stream_record(uni20_completion **completion, uni20_stream *stream)
{
    uni20_status status = uni20__stream_check_ready(stream);
    if (status || (status = uni20__stream_check_single(stream)) ||
        (status = uni20__stream_check_eager(stream, "a completion")))
        return status;
    return uni20__completion_record(completion, stream);
}

uni20_status uni20_completion_record(uni20_completion **completion, uni20_stream *stream)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    return completion ? uni20__stream_record(completion, stream) : uni20__fail_null("completion");
}

uni20_completion *uni20_completion_retain(uni20_completion *completion)
{
    return completion ? uni20__completion_retain(completion) : NULL;
}

void uni20_completion_release(uni20_completion *completion)
{
    if (completion && !uni20__is_forked())
        uni20__completion_release(completion);
}

uni20_status uni20_completion_query(uni20_completion *completion)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    return completion ? uni20__completion_poll(completion, 0) : uni20__fail_null("completion");
}

uni20_status uni20_completion_wait(uni20_completion *completion, int64_t timeout_ns)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!completion)
        return uni20__fail_null("completion");
    status = uni20__check_timeout(timeout_ns);
    return status ? status : uni20__completion_wait(completion, timeout_ns);
}
