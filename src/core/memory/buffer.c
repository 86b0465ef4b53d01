/* Making, describing and destroying buffers. */
#include "core/memory/buffer.h"

#include <inttypes.h>

#include "base/sized.h"
#include "core/memory/storage.h"
#include "core/stream/tail.h"
#include "core/stream/waits.h"

enum {
    /* Each buffer made pays for looking at this many unfinished ones. */
    POLL_ON_CREATE = 2,
    LARGEST_DEFAULT_ALIGNMENT = 16
};

static uni20_status check_size(int64_t *bytes, int64_t size, int64_t element_size)
{
    if (size < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "size is %" PRId64 ", which is negative",
                           size);
    if (element_size < 1)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "element_size is %" PRId64 ", but must be at least 1", element_size);
    if (__builtin_mul_overflow(size, element_size, bytes))
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "size %" PRId64 " times element_size %" PRId64 " overflows 64 bits",
                           size, element_size);
    return UNI20_OK;
}

/* The allocation counts as a write. */
static uni20_status publish_allocation(uni20__buffer *buffer, uni20_stream *stream)
{
    uni20_device *device = stream->device;
    uni20_status status = UNI20_OK;
    if (device->poison)
        UNI20__DRIVE_OR_RETRY(status, device, memory_set, stream->native, buffer->facts.data, 0xff,
                              (size_t)buffer->facts.bytes);
    uni20_access_completion tail;
    status = uni20__tail_after(&tail, stream, true, status);
    if (tail.completion) {
        /* A new ledger has room. */
        uni20__ledger_add(&buffer->ledger, (uni20__entry){tail.completion, ++buffer->clock, true});
        uni20__completion_release(tail.completion);
    }
    return status;
}

uni20_status uni20__buffer_create_lasting(uni20_buffer *buffer, uni20_stream *stream, int64_t size,
                                          int64_t element_size, uni20__owner owner)
{
    int64_t bytes = 0;
    uni20_status status = uni20__stream_check_ready(stream);
    if (status || (status = check_size(&bytes, size, element_size)))
        return status;
    if (stream->recording)
        stream = stream->recording->allocator;
    uni20__graveyard_poll(stream->device, POLL_ON_CREATE);
    uni20__buffer *made = uni20__buffer_new(NULL);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->owner = owner;
    made->facts =
        (uni20__buffer_facts){stream->device, .bytes = bytes, .element_size = element_size};
    if ((status = uni20__storage_allocate(made, stream))) {
        uni20__buffer_delete(made);
        return status;
    }
    if (bytes && (status = publish_allocation(made, stream))) {
        uni20__storage_bury(made);
        return status;
    }
    *buffer = uni20__buffer_publish(made);
    return UNI20_OK;
}

uni20_status uni20__buffer_create(uni20_buffer *buffer, uni20_stream *stream, int64_t size,
                                  int64_t element_size, uni20__owner owner)
{
    int64_t bytes = 0;
    uni20_status status = uni20__stream_check(stream);
    if (!status && !stream->recording)
        return uni20__buffer_create_lasting(buffer, stream, size, element_size, owner);
    if (status || (status = check_size(&bytes, size, element_size)))
        return status;
    return uni20__temporaries_take(buffer, stream, bytes, element_size, owner);
}

uni20_status uni20_buffer_create(uni20_buffer *buffer, uni20_stream *stream, int64_t size,
                                 int64_t element_size)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!buffer)
        return uni20__fail_null("buffer");
    return uni20__buffer_create_lasting(buffer, stream, size, element_size, UNI20__OWNED_BY_HANDLE);
}

static uni20_status check_alignment(const void *data, int64_t element_size, int64_t alignment)
{
    if (alignment < 0 || (alignment & (alignment - 1)))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->alignment is %" PRId64 ", which is not a power of two",
                           alignment);
    if (!alignment) {
        int64_t bits = element_size | LARGEST_DEFAULT_ALIGNMENT;
        alignment = bits & -bits;
    }
    if ((uintptr_t)data % (uintptr_t)alignment)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "data is %p, which is not aligned to %" PRId64 " bytes", data,
                           alignment);
    return UNI20_OK;
}

static uni20_status check_wrapped(const uni20__buffer_facts *facts,
                                  const uni20_wrap_options *options)
{
    if (!facts->data && facts->bytes)
        return uni20__fail_null("data");
    uni20_status status = check_alignment(facts->data, facts->element_size, options->alignment);
    if (!status && options->ready)
        status = uni20__check_same_kind(facts->device, options->ready, "options->ready");
    if (!status && facts->bytes)
        status = uni20__device_range_check(facts->device, facts->data, facts->bytes);
    return status;
}

uni20_status uni20__buffer_wrap(uni20_buffer *buffer, uni20_device *device, void *data,
                                int64_t size, int64_t element_size,
                                const uni20_wrap_options *options, uni20__owner owner)
{
    uni20_wrap_options chosen;
    int64_t bytes = 0;
    uni20_status status = uni20__device_check(device);
    if (status || (status = check_size(&bytes, size, element_size)) ||
        (status = uni20__sized_read(&chosen, sizeof chosen,
                                    UNI20__SIZE_THROUGH(uni20_wrap_options, read_only), options,
                                    "options")))
        return status;
    uni20__buffer_facts facts = {device, data, bytes, element_size, .read_only = chosen.read_only};
    if ((status = check_wrapped(&facts, &chosen)))
        return status;
    uni20__graveyard_poll(device, POLL_ON_CREATE);
    uni20__buffer *made = uni20__buffer_new(NULL);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->owner = owner;
    made->facts = facts;
    made->storage =
        (uni20__storage){.wrapped = true, .deleter = chosen.deleter, .context = chosen.context};
    if (chosen.ready) /* A new ledger has room. */
        uni20__ledger_add(&made->ledger, (uni20__entry){chosen.ready, ++made->clock, true});
    if ((status = uni20__storage_wrap(made))) {
        uni20__buffer_delete(made);
        return status;
    }
    *buffer = uni20__buffer_publish(made);
    return UNI20_OK;
}

uni20_status uni20_buffer_wrap(uni20_buffer *buffer, uni20_device *device, void *data, int64_t size,
                               int64_t element_size, const uni20_wrap_options *options)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!buffer)
        return uni20__fail_null("buffer");
    return uni20__buffer_wrap(buffer, device, data, size, element_size, options,
                              UNI20__OWNED_BY_HANDLE);
}

void uni20__buffer_tag(uni20_buffer buffer, int tag)
{
    uni20__buffer_slot(buffer)->facts.tag = tag;
}

uni20_status uni20__buffer_destroy(uni20_buffer buffer, uni20__owner owner)
{
    uni20__buffer *found;
    const char *role = owner == UNI20__OWNED_BY_TENSOR ? "tensor" : "buffer";
    uni20_status status = uni20__buffer_lock_live(&found, buffer, role);
    if (status)
        return status;
    if (!(status = uni20__buffer_check_owner(found, owner)))
        *(found->recorder ? &found->idle : &found->destroyed) = true;
    if (uni20__buffer_unlock(found))
        uni20__storage_bury(found);
    return status;
}

uni20_status uni20_buffer_destroy(uni20_buffer *buffer)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!buffer)
        return uni20__fail_null("buffer");
    /* The handle is nulled first, since a deleter may free the memory that holds it. */
    uni20_buffer handle = *buffer;
    buffer->id = 0;
    if (handle.id && (status = uni20__buffer_destroy(handle, UNI20__OWNED_BY_HANDLE)))
        *buffer = handle;
    return status;
}

uni20_status uni20__buffer_describe(uni20__buffer_facts *facts, uni20_buffer buffer,
                                    const char *role)
{
    uni20__buffer *found;
    uni20_status status = uni20__buffer_lock_live(&found, buffer, role);
    if (status)
        return status;
    *facts = found->facts;
    uni20__buffer_unlock(found);
    return UNI20_OK;
}

uni20_status uni20_buffer_get_properties(uni20_buffer_properties *properties, uni20_buffer buffer)
{
    uni20__buffer *found;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__buffer_lock_live(&found, buffer, "buffer")))
        return status;
    const uni20__buffer_facts *facts = &found->facts;
    uni20_buffer_properties ours = {
        .device = facts->device,
        .size = found->size,
        .element_size = facts->element_size,
        .size_bytes = facts->bytes,
        .whole = {uni20__whole(found)->id},
        .read_only = facts->read_only,
    };
    uni20__buffer_unlock(found);
    return uni20__sized_write(properties, &ours, sizeof ours, "properties");
}

uni20_status uni20_buffer_set_name(uni20_buffer buffer, const char *name)
{
    uni20__buffer *found;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__buffer_lock_live(&found, buffer, "buffer")))
        return status;
    uni20__name_set(&found->name, name);
    uni20__buffer_unlock(found);
    return UNI20_OK;
}
