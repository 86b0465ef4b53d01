/* From handles to buffers. A handle is a slot's index under a count of the slot's uses. */
#include <stdio.h>

#include "core/device/device.h"
#include "core/memory/buffer.h"

static uni20__table table = UNI20__TABLE(uni20__buffer);

uni20__buffer *uni20__buffer_new(uni20__buffer *whole)
{
    uni20__buffer *buffer = uni20__table_take(&table);
    if (!buffer)
        return NULL;
    memset(&buffer->facts, 0, sizeof *buffer - offsetof(uni20__buffer, facts));
    uni20__ledger_init(&buffer->ledger);
    uni20__holds_init(&buffer->holds);
    buffer->whole = whole ? whole : buffer;
    return buffer;
}

uni20_buffer uni20__buffer_publish(uni20__buffer *buffer)
{
    buffer->size = buffer->facts.bytes / buffer->facts.element_size;
    if (++buffer->generation >> (64 - UNI20__INDEX_BITS))
        buffer->generation = 1;
    uni20_buffer handle = {buffer->generation << UNI20__INDEX_BITS | buffer->slot.index};
    buffer->id = handle.id;
    return handle;
}

void uni20__buffer_delete(uni20__buffer *buffer)
{
    while (buffer) {
        uni20__buffer *next = buffer->next_part;
        uni20__ledger_destroy(&buffer->ledger);
        uni20__holds_destroy(&buffer->holds);
        uni20__table_give_back(&table, &buffer->slot);
        buffer = next;
    }
}

uni20__buffer *uni20__buffer_slot(uni20_buffer handle)
{
    uint32_t index = (uint32_t)(handle.id & ((1U << UNI20__INDEX_BITS) - 1));
    uni20__buffer *buffer = handle.id ? uni20__table_at(&table, index) : NULL;
    return buffer && uni20__whole(buffer) ? buffer : NULL;
}

uni20__buffer *uni20__buffer_lock(uni20_buffer handle)
{
    uni20__buffer *buffer = uni20__buffer_slot(handle);
    if (!buffer)
        return NULL;
    uni20__buffer *whole = uni20__whole(buffer);
    uni20__take_lock(&whole->slot.lock);
    if (uni20__buffer_is(buffer, handle, whole))
        return buffer;
    uni20__unlock(&whole->slot.lock);
    return NULL;
}

uni20_status uni20__buffer_report_bad_handle(uni20_buffer handle, const char *role)
{
    if (!handle.id)
        return uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s is empty: its buffer handle is null",
                           role);
    return uni20__fail(UNI20_ERROR_STALE, "%s is stale: its storage has been destroyed", role);
}

uni20_status uni20__buffer_lock_live(uni20__buffer **buffer, uni20_buffer handle, const char *role)
{
    uni20__buffer *found = uni20__buffer_lock(handle);
    if (found && !uni20__whole(found)->destroyed) {
        *buffer = found;
        return UNI20_OK;
    }
    if (found)
        uni20__unlock(&uni20__whole(found)->slot.lock);
    (void)uni20__buffer_report_bad_handle(handle, role);
    return handle.id ? UNI20_ERROR_STALE : UNI20_ERROR_NULL_ARGUMENT;
}

bool uni20__buffer_unlock(uni20__buffer *buffer)
{
    uni20__buffer *whole = uni20__whole(buffer);
    bool dead = whole->destroyed && !whole->leases;
    if (dead)
        for (uni20__buffer *each = whole; each; each = each->next_part)
            each->id = 0;
    uni20__unlock(&whole->slot.lock);
    return dead;
}

uni20__label uni20__buffer_label(const uni20__buffer *buffer)
{
    const uni20__buffer *whole = uni20__whole(buffer);
    uni20__label label = uni20__name_label(&whole->name, "buffer", whole->slot.index);
    if (buffer == whole)
        return label;
    uni20__label part = uni20__name_label(&buffer->name, "part", buffer->part_number);
    uni20__label both;
    (void)snprintf(both.text, sizeof both.text, "%.72s of %.80s", part.text, label.text);
    return both;
}

uni20_status uni20__buffer_check_owner(const uni20__buffer *buffer, uni20__owner owner)
{
    if (buffer != uni20__whole(buffer))
        return uni20__fail(UNI20_ERROR_NOT_OWNER, "%s is only a part; destroy the whole",
                           uni20__buffer_label(buffer).text);
    if (buffer->owner != owner)
        return uni20__fail(UNI20_ERROR_NOT_OWNER, "%s is owned by %s",
                           uni20__buffer_label(buffer).text,
                           buffer->owner == UNI20__OWNED_BY_TENSOR
                               ? "a tensor; destroy that tensor"
                               : "its handle, not by a tensor; use uni20_buffer_destroy");
    return UNI20_OK;
}
