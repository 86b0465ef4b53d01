#include "core/stream/automatic.h"

#include "base/memory.h"

uni20_stream *uni20__stream_for_host_memory(uni20_stream *stream)
{
    return stream->lanes ? stream->lanes->streams[0] : stream;
}

void uni20__lanes_destroy(uni20__lanes *lanes)
{
    for (unsigned i = 0; lanes && i < lanes->count; ++i)
        uni20__stream_destroy(lanes->streams[i]);
    uni20__free(lanes);
}

static uni20_status create_lanes(uni20__lanes **lanes, uni20_device *device, unsigned count)
{
    uni20__lanes *made = uni20__calloc(1, sizeof *made + count * sizeof(uni20_stream *));
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    *lanes = made;
    uni20_status status = UNI20_OK;
    while (!status && made->count < count) {
        status =
            uni20__stream_create_owned(&made->streams[made->count], device, UNI20__STREAM_LANE);
        made->count += !status;
    }
    return status;
}

/* Another handle to the device's automatic stream. If there is none, `*lanes` become one's; and if
 * there are no lanes either, UNI20_PENDING, with the number that it should have. */
static uni20_status share_or_add(uni20_stream **stream, unsigned *count, uni20_device *device,
                                 uni20__lanes **lanes)
{
    uni20_status status = UNI20_PENDING;
    uni20__take_lock(&device->slot.lock);
    *count = (unsigned)device->pool_size;
    for (uni20_stream *each = device->streams; each && status; each = each->next) {
        if (each->origin == UNI20__STREAM_AUTOMATIC && each->handles) {
            ++each->handles;
            *stream = each;
            status = UNI20_OK;
        }
    }
    if (status && *lanes &&
        !(status = uni20__streams_add(stream, device, UNI20__STREAM_AUTOMATIC, NULL))) {
        (*stream)->lanes = *lanes;
        *lanes = NULL;
    }
    uni20__unlock(&device->slot.lock);
    return status;
}

uni20_status uni20_stream_create_automatic(uni20_stream **stream, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    if (!stream)
        return uni20__fail_null("stream");
    uni20__lanes *lanes = NULL;
    unsigned count = 0;
    status = share_or_add(stream, &count, device, &lanes);
    if (status == UNI20_PENDING && !(status = create_lanes(&lanes, device, count)))
        status = share_or_add(stream, &count, device, &lanes);
    uni20__lanes_destroy(lanes);
    return status;
}
