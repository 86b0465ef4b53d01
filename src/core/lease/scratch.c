/* A stream's scratch and workspace are ordinary buffers, so leases keep threads apart in them, and
 * the graveyard keeps them until their work is over.
 *
 * A workspace is large, and a graph keeps its own for life. So a device's graphs share a few, and
 * the leases of their replays take turns with them. */
#include "core/lease/route.h"
#include "core/memory/storage.h"

/* Counts one more stream that has the buffer. A graph may have kept it since its last one went. */
static bool take_share(uni20_buffer handle)
{
    uni20__buffer *buffer = uni20__buffer_lock(handle);
    if (!buffer)
        return false;
    ++buffer->streams;
    buffer->destroyed = false;
    (void)uni20__buffer_unlock(buffer);
    return true;
}

static void drop_share(uint64_t id)
{
    uni20__buffer *buffer = uni20__buffer_lock((uni20_buffer){id});
    if (!buffer)
        return;
    buffer->destroyed = --buffer->streams == 0;
    if (uni20__buffer_unlock(buffer))
        uni20__storage_bury(buffer);
}

static void drop_both(uni20_stream *stream)
{
    drop_share(atomic_exchange(&stream->scratch, 0));
    drop_share(atomic_exchange(&stream->workspace, 0));
}

static uni20_status create(uni20_buffer *made, uni20_stream *stream, int64_t bytes)
{
    uni20_status status =
        uni20__buffer_create_lasting(made, stream, bytes, 1, UNI20__OWNED_BY_HANDLE);
    if (!status)
        (void)take_share(*made);
    return status;
}

/* In turn, so that the streams of one graph, and graphs recorded together, can run side by side. */
static uni20_status share(uni20_buffer *made, uni20_stream *stream, int64_t bytes)
{
    uni20_device *device = stream->device;
    _Atomic uint64_t *shared =
        &device->graph_workspaces[device->graph_workspace_turn++ % UNI20__GRAPH_WORKSPACES];
    made->id = *shared;
    if (take_share(*made))
        return UNI20_OK;
    uni20_status status = create(made, stream, bytes);
    if (!status)
        *shared = made->id;
    return status;
}

static uni20_status provide(_Atomic uint64_t *place, uni20_stream *stream, int64_t bytes)
{
    const bool shared = stream->recording && place == &stream->workspace;
    uni20_buffer made;
    uni20_status status = (shared ? share : create)(&made, stream, bytes);
    if (status)
        return status;
    stream->destroy_buffers = drop_both;
    uint64_t none = 0;
    if (!atomic_compare_exchange_strong(place, &none, made.id))
        drop_share(made.id); /* another thread was first */
    return UNI20_OK;
}

static uni20_status claim(uni20__claim *made, char **data, _Atomic uint64_t *place,
                          uni20_stream *stream, int64_t bytes, const char *role)
{
    uni20__buffer_facts facts;
    uni20_status status = *place ? UNI20_OK : provide(place, stream, bytes);
    const uni20_buffer buffer = {*place};
    if (status || (status = uni20__buffer_describe(&facts, buffer, role)))
        return status;
    *made = (uni20__claim){.handle = buffer, .write = true, .role = role};
    *data = facts.data;
    return UNI20_OK;
}

static void settle(uni20_stream **stream, uni20__claim *claims, int64_t count)
{
    if ((*stream)->lanes)
        *stream = uni20__lanes_choose((*stream)->lanes, claims, count);
}

uni20_status uni20__scratch_claim(uni20__claim *claims, int64_t count, char **data,
                                  uni20_stream **stream)
{
    settle(stream, claims, count);
    return claim(&claims[count], data, &(*stream)->scratch, *stream, UNI20__SCRATCH_BYTES,
                 "the stream's scratch");
}

uni20_status uni20__workspace_claim(uni20__claim *claims, int64_t count, char **data, int64_t bytes,
                                    uni20_stream **stream)
{
    settle(stream, claims, count);
    return claim(&claims[count], data, &(*stream)->workspace, *stream, bytes,
                 "the stream's workspace");
}
