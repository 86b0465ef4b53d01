/* What an access tells about its lease.
 *
 * Names in parentheses are the functions behind the macros of <uni20/access.h>. */
#include "core/memory/buffer.h"

static const uni20__hold *lock_live(uni20__buffer **buffer, const uni20_access *access)
{
    return access && !uni20__is_forked() ? uni20__hold_lock(buffer, &access->lease) : NULL;
}

static bool find_stream(uni20_stream **stream, const uni20_access *access)
{
    uni20__buffer *buffer;
    const uni20__hold *hold = lock_live(&buffer, access);
    if (!hold)
        return false;
    *stream = hold->stream;
    uni20__buffer_unlock(buffer);
    return true;
}

bool(uni20_access_is_live)(const uni20_access *access)
{
    uni20_stream *stream;
    return find_stream(&stream, access);
}

void *(uni20_access_data)(const uni20_access *access)
{
    return uni20_access_is_live(access) ? access->span.data : NULL;
}

int64_t(uni20_access_size)(const uni20_access *access)
{
    return uni20_access_is_live(access) ? access->span.mapping.size : 0;
}

int64_t(uni20_access_size_bytes)(const uni20_access *access)
{
    return uni20_access_is_live(access) ? access->span.mapping.size * access->lease.element_size
                                        : 0;
}

uni20_buffer(uni20_access_storage)(const uni20_access *access)
{
    uni20__buffer *buffer;
    if (!lock_live(&buffer, access))
        return (uni20_buffer){0};
    uni20_buffer storage = buffer->shadow_of.id ? buffer->shadow_of : (uni20_buffer){buffer->id};
    uni20__buffer_unlock(buffer);
    return storage;
}

uni20_stream *(uni20_access_stream)(const uni20_access *access)
{
    uni20_stream *stream;
    return find_stream(&stream, access) ? stream : NULL;
}
