/* The public calls that synchronize, trim, count or destroy, and so concern every layer below. */
#include "base/sized.h"
#include "core/memory/storage.h"
#include "core/stream/automatic.h"

enum {
    /* How many unfinished buffers a synchronize looks at before it stops freeing. */
    POLL_AFTER_SYNCHRONIZE = 64
};

uni20_status uni20_device_get_counters(uni20_device_counters *counters, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check_open(device)))
        return status;
    uni20__traffic traffic = uni20__streams_traffic(device);
    uni20__device_memory memory = uni20__storage_snapshot(device);
    uni20_device_counters found = {
        .waits_issued = traffic.waits_issued,
        .waits_skipped = traffic.waits_skipped,
        .events_recorded = traffic.events_recorded,
        .events_created = device->events_created,
        .events_live = device->events_live,
        .buffers_live = memory.buffers_live,
        .bytes_live = memory.bytes_live,
        .bytes_peak = memory.bytes_peak,
        .bytes_pending = memory.bytes_pending,
    };
    return uni20__sized_write(counters, &found, sizeof found, "counters");
}

uni20_status uni20_device_synchronize(uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    uni20__loans_end_overdue((uni20__loan_filter){.device = device});
    status = uni20__streams_synchronize(device);
    if (status)
        return status;
    uni20__graveyard_poll(device, INT64_MAX);
    uni20__graveyard_settle(device);
    return uni20__device_health(device);
}

uni20_status uni20_device_trim(uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    uni20__loans_end_overdue((uni20__loan_filter){.device = device});
    uni20__graveyard_poll(device, INT64_MAX);
    int64_t free_bytes;
    status = uni20__device_health(device);
    return status ? status : UNI20__DRIVE(device, memory_trim, &free_bytes);
}

uni20_status uni20_stream_synchronize(uni20_stream *stream)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__stream_check_ready(stream)))
        return status;
    if ((status = uni20__stream_check_eager(stream, "a wait on the host")))
        return status;
    uni20__loans_end_overdue((uni20__loan_filter){.native = stream->native});
    for (unsigned i = 0; stream->lanes && i < stream->lanes->count; ++i) {
        uni20_stream *lane = stream->lanes->streams[i];
        if ((status = uni20__stream_check_capture(lane)) ||
            (status = uni20__stream_synchronize(lane)))
            return status;
    }
    if ((status = uni20__stream_synchronize(stream)))
        return status;
    uni20__graveyard_poll(stream->device, POLL_AFTER_SYNCHRONIZE);
    return uni20__device_health(stream->device);
}

uni20_status uni20_stream_destroy(uni20_stream *stream)
{
    uni20_status status = uni20__enter(__func__);
    if (status || !stream || (status = uni20__stream_check_handle(stream)))
        return status;
    if (uni20__stream_is_borrowed(stream))
        return uni20__fail(UNI20_ERROR_NOT_OWNER, "the stream belongs to %s",
                           stream->recording ? "a graph" : "the automatic stream");
    /* The caller may destroy an adopted stream's handle next, which an overdue loan needs. */
    uni20__loans_end_overdue((uni20__loan_filter){.native = stream->native});
    uni20__stream_destroy(stream);
    return UNI20_OK;
}
