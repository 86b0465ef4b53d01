/* Which buffer covers which address. Everything here runs with the memory lock held. */
#include <inttypes.h>

#include "core/memory/storage.h"
#include "core/stream/waits.h"

/* Live wrapped buffers, and allocations until they are freed. These are disjoint. */
static uni20__range *claimed;

/* Destroyed wrapped buffers whose work may not be over. The caller may wrap their memory again. */
static uni20__range *lingering;

static uni20__buffer *find(uni20__range *set, uintptr_t start, uintptr_t end,
                           const uni20__buffer *after)
{
    uni20__range *range =
        start < end ? uni20__range_find(set, start, end, after ? &after->storage.range : NULL)
                    : NULL;
    return range ? (uni20__buffer *)((char *)range - offsetof(uni20__buffer, storage)) : NULL;
}

void uni20__addresses_forget(uni20__buffer *buffer)
{
    if (buffer->storage.set)
        uni20__range_remove(buffer->storage.set, &buffer->storage.range);
    buffer->storage.set = NULL;
}

static void file_under(uni20__range **set, uni20__buffer *buffer)
{
    uni20__addresses_forget(buffer);
    if (buffer->facts.bytes) {
        uni20__range_insert(set, &buffer->storage.range);
        buffer->storage.set = set;
    }
}

uni20_status uni20__addresses_check(const char *data, int64_t bytes)
{
    const uni20__buffer *other =
        find(claimed, (uintptr_t)data, (uintptr_t)data + (uintptr_t)bytes, NULL);
    if (other)
        return uni20__fail(UNI20_ERROR_OVERLAP,
                           "the %" PRId64 " bytes at %p overlap the %" PRId64 " at %p that buffer "
                           "%u %s; take views or parts of one buffer instead",
                           bytes, (const void *)data, other->facts.bytes, (void *)other->facts.data,
                           other->slot.index, other->storage.wrapped ? "wraps" : "allocated");
    return UNI20_OK;
}

void uni20__addresses_claim(uni20__buffer *buffer, int64_t capacity)
{
    uni20__range *range = &buffer->storage.range;
    range->start = (uintptr_t)buffer->facts.data;
    range->end = range->start + (uintptr_t)capacity;
    file_under(&claimed, buffer);
}

void uni20__addresses_let_linger(uni20__buffer *buffer)
{
    file_under(&lingering, buffer);
}

bool uni20__addresses_in_use(uintptr_t start, uintptr_t end)
{
    for (uni20__buffer *dead = NULL; (dead = find(lingering, start, end, dead));)
        if (!dead->facts.device->failed && !uni20__graveyard_work_is_over(dead))
            return true;
    return find(claimed, start, end, NULL);
}

static bool overlaps(const uni20__buffer_facts *facts, uintptr_t start, uintptr_t end)
{
    return (uintptr_t)facts->data < end && start < (uintptr_t)facts->data + (uintptr_t)facts->bytes;
}

static uni20_status inherit_ledger(uni20__buffer *heir, const uni20__ledger *ledger,
                                   uni20_completion **foreign)
{
    for (int i = 0; i < ledger->count; ++i) {
        uni20__entry entry = ledger->entries[i];
        entry.stamp = ++heir->clock;
        if (uni20__known_finished(entry.completion))
            continue;
        if (!uni20__can_wait_for(heir->facts.device, entry.completion)) {
            *foreign = uni20__completion_retain(entry.completion);
            return UNI20_PENDING;
        }
        if (!uni20__ledger_add(&heir->ledger, entry))
            return UNI20_ERROR_OUT_OF_MEMORY;
    }
    return UNI20_OK;
}

uni20_status uni20__addresses_inherit(uni20__buffer *heir, uni20_completion **foreign)
{
    uintptr_t start = (uintptr_t)heir->facts.data;
    uintptr_t end = start + (uintptr_t)heir->facts.bytes;
    uni20_status status = UNI20_OK;
    for (const uni20__buffer *dead = NULL; !status && (dead = find(lingering, start, end, dead));)
        for (const uni20__buffer *each = dead; each && !status; each = each->next_busy)
            if (overlaps(&each->facts, start, end))
                status = inherit_ledger(heir, &each->ledger, foreign);

    /* The heir now stands for those that it covers, so wrapping one range over and over is cheap.
     */
    for (uni20__buffer *dead = NULL; !status && (dead = find(lingering, start, end, dead));)
        if (start <= dead->storage.range.start && dead->storage.range.end <= end)
            uni20__addresses_forget(dead);
    return status;
}
