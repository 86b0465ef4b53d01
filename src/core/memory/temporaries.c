/* The temporaries of recorded operations. A graph keeps every buffer that it uses, so one that an
 * operation destroys only becomes idle, and serves later operations on the same recording stream.
 *
 * A caller's buffers cannot be shared like this: the caller may fill one outside the graph. */
#include "core/memory/storage.h"

/* Prefers the smallest that is large enough, and then the largest. */
static bool is_better(const uni20__buffer *one, const uni20__buffer *other, int64_t bytes)
{
    if (!other)
        return true;
    const bool larger = one->facts.bytes > other->facts.bytes;
    return other->facts.bytes < bytes ? larger : !larger && one->facts.bytes >= bytes;
}

/* With the recording locked, so nobody else takes an idle one. */
static uni20__buffer *find_idle(const uni20_stream *stream, int64_t bytes)
{
    uni20__buffer *best = NULL;
    for (uni20__buffer *each = stream->recording->temporaries; each; each = each->next_temporary) {
        uni20__take_lock(&each->slot.lock);
        if (each->idle && each->recorder == stream && is_better(each, best, bytes))
            best = each;
        uni20__unlock(&each->slot.lock);
    }
    return best;
}

/* With the recording locked. */
static uni20_buffer hand_out(uni20__buffer *buffer, uni20_stream *stream, int64_t element_size,
                             uni20__owner owner)
{
    uni20__take_lock(&buffer->slot.lock);
    if (!buffer->recorder) {
        buffer->recorder = stream;
        buffer->next_temporary = stream->recording->temporaries;
        stream->recording->temporaries = buffer;
    }
    buffer->idle = false;
    buffer->owner = owner;
    buffer->facts.tag = 0;
    buffer->facts.element_size = element_size;
    buffer->size = buffer->facts.bytes / element_size;
    uni20__unlock(&buffer->slot.lock);
    return (uni20_buffer){buffer->id};
}

/* Doubling keeps the sum of all that growing sizes leave behind in proportion to the last. */
static uni20_status create(uni20_buffer *made, uni20_stream *stream, int64_t bytes,
                           int64_t outgrown)
{
    const bool has_room = outgrown < stream->device->properties.memory_bytes / 16;
    if (has_room && 2 * outgrown > bytes &&
        !uni20__buffer_create_lasting(made, stream, 2 * outgrown, 1, UNI20__OWNED_BY_HANDLE))
        return UNI20_OK;
    return uni20__buffer_create_lasting(made, stream, bytes, 1, UNI20__OWNED_BY_HANDLE);
}

uni20_status uni20__temporaries_take(uni20_buffer *buffer, uni20_stream *stream, int64_t bytes,
                                     int64_t element_size, uni20__owner owner)
{
    pthread_mutex_t *lock = &stream->recording->lock;
    pthread_mutex_lock(lock);
    uni20__buffer *found = find_idle(stream, bytes);
    if (!found || found->facts.bytes < bytes) {
        const int64_t outgrown = found ? found->facts.bytes : 0;
        pthread_mutex_unlock(lock);
        uni20_buffer made;
        uni20_status status = create(&made, stream, bytes, outgrown);
        if (status)
            return status;
        found = uni20__buffer_slot(made);
        pthread_mutex_lock(lock);
    }
    *buffer = hand_out(found, stream, element_size, owner);
    pthread_mutex_unlock(lock);
    return UNI20_OK;
}

void uni20__temporaries_destroy(uni20__buffer *list)
{
    for (uni20__buffer *each; (each = list);) {
        list = each->next_temporary;
        uni20__take_lock(&each->slot.lock);
        each->recorder = NULL;
        each->destroyed = each->idle;
        if (uni20__buffer_unlock(each))
            uni20__storage_bury(each);
    }
}
