/* A stream's scratch is an ordinary buffer, so leases keep threads apart in it, and the graveyard
 * keeps it until its work is over. */
#include "core/automatic.h"

static uni20_status create_scratch(uni20_buffer *scratch, uni20_stream *stream)
{
    uni20_buffer made;
    uni20_status status =
        uni20__buffer_create(&made, stream, UNI20__SCRATCH_BYTES, 1, UNI20__OWNED_BY_HANDLE);
    if (status)
        return status;
    scratch->id = 0;
    if (!atomic_compare_exchange_strong(&stream->scratch, &scratch->id, made.id))
        return uni20__buffer_destroy(made, UNI20__OWNED_BY_HANDLE); /* another thread was first */
    *scratch = made;
    return UNI20_OK;
}

uni20_status uni20__scratch_claim(uni20__claim *claims, int64_t count, char **data,
                                  uni20_stream **stream)
{
    if ((*stream)->lanes)
        *stream = uni20__lanes_choose((*stream)->lanes, claims, count);
    const char *role = "the stream's scratch";
    uni20_buffer scratch = {atomic_load(&(*stream)->scratch)};
    uni20__buffer_facts facts;
    uni20_status status = scratch.id ? UNI20_OK : create_scratch(&scratch, *stream);
    if (status || (status = uni20__buffer_describe(&facts, scratch, role)))
        return status;
    claims[count] = (uni20__claim){.handle = scratch, .write = true, .role = role};
    *data = facts.data;
    return UNI20_OK;
}

void uni20__scratch_destroy(uni20_stream *stream)
{
    uni20_buffer scratch = {atomic_exchange(&stream->scratch, 0)};
    if (scratch.id)
        (void)uni20__buffer_destroy(scratch, UNI20__OWNED_BY_HANDLE);
}
