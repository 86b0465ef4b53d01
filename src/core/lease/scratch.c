/* A stream's scratch and workspace are ordinary buffers, so leases keep threads apart in them, and
 * the graveyard keeps them until their work is over. */
#include "core/lease/route.h"

static void destroy(_Atomic uint64_t *place)
{
    uni20_buffer buffer = {atomic_exchange(place, 0)};
    if (buffer.id)
        (void)uni20__buffer_destroy(buffer, UNI20__OWNED_BY_HANDLE);
}

static void destroy_both(uni20_stream *stream)
{
    destroy(&stream->scratch);
    destroy(&stream->workspace);
}

static uni20_status create(uni20_buffer *buffer, _Atomic uint64_t *place, uni20_stream *stream,
                           int64_t bytes)
{
    uni20_buffer made;
    uni20_status status = uni20__buffer_create(&made, stream, bytes, 1, UNI20__OWNED_BY_HANDLE);
    if (status)
        return status;
    stream->destroy_buffers = destroy_both;
    buffer->id = 0;
    if (!atomic_compare_exchange_strong(place, &buffer->id, made.id))
        return uni20__buffer_destroy(made, UNI20__OWNED_BY_HANDLE); /* another thread was first */
    *buffer = made;
    return UNI20_OK;
}

static uni20_status claim(uni20__claim *made, char **data, _Atomic uint64_t *place,
                          uni20_stream *stream, int64_t bytes, const char *role)
{
    uni20_buffer buffer = {atomic_load(place)};
    uni20__buffer_facts facts;
    uni20_status status = buffer.id ? UNI20_OK : create(&buffer, place, stream, bytes);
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
