/* What the layers above keep for a stream. Making and dropping such a thing may wait for the whole
 * device, so one that a stream leaves behind goes to a later stream, until the device closes. */
#include "core/stream/stream.h"

static uni20__attachment **find(uni20__attachment **link, const void *kind)
{
    while (*link && (*link)->kind != kind)
        link = &(*link)->next;
    return link;
}

static void push(uni20__attachment **list, uni20__attachment *attachment)
{
    attachment->next = *list;
    *list = attachment;
}

static uni20__attachment *pop(uni20__attachment **link)
{
    uni20__attachment *attachment = *link;
    if (attachment)
        *link = attachment->next;
    return attachment;
}

void uni20__attach(uni20_stream *stream, uni20__attachment *attachment)
{
    push(&stream->attachments, attachment);
}

uni20__attachment *uni20__attachment_find(uni20_stream *stream, const void *kind)
{
    uni20__attachment *found = *find(&stream->attachments, kind);
    if (found)
        return found;
    uni20_device *device = stream->device;
    uni20__take_lock(&device->spares_lock);
    found = pop(find(&device->spares, kind));
    uni20__unlock(&device->spares_lock);
    if (found)
        uni20__attach(stream, found);
    return found;
}

void uni20__attachments_spare(uni20_stream *stream)
{
    uni20_device *device = stream->device;
    uni20__take_lock(&device->spares_lock);
    for (uni20__attachment *each; (each = pop(&stream->attachments));)
        push(&device->spares, each);
    uni20__unlock(&device->spares_lock);
}

void uni20__attachments_drop(uni20_device *device)
{
    for (uni20__attachment *each; (each = pop(&device->spares));)
        each->drop(each, device->context);
}
