/* The records of callers' leases, which tell a live lease from a stale copy of one. */
#include "base/memory.h"
#include "core/memory/buffer.h"

static void free_records_from(uni20__holds *holds, int32_t first)
{
    holds->first_free = -1;
    for (int32_t index = holds->capacity - 1; index >= first; --index)
        uni20__holds_give_back(holds, index);
}

void uni20__holds_init(uni20__holds *holds)
{
    holds->records = holds->local;
    holds->capacity = UNI20__LOCAL_HOLDS;
    free_records_from(holds, 0);
}

void uni20__holds_destroy(uni20__holds *holds)
{
    if (holds->records != holds->local)
        uni20__free(holds->records);
    holds->records = NULL;
}

static UNI20__SELDOM bool grow(uni20__holds *holds)
{
    int32_t used = holds->capacity;
    if (used > INT32_MAX / 4) {
        uni20__set_message("one buffer has %d live leases, which is the limit", used);
        return false;
    }
    uni20__hold *records = uni20__malloc(2 * (size_t)used, sizeof *records);
    if (!records)
        return false;
    memcpy(records, holds->records, (size_t)used * sizeof *records);
    uni20__holds_destroy(holds);
    holds->records = records;
    holds->capacity = 2 * used;
    free_records_from(holds, used);
    return true;
}

int32_t uni20__holds_take(uni20__holds *holds)
{
    if (holds->first_free < 0 && !grow(holds))
        return -1;
    int32_t index = holds->first_free;
    holds->first_free = holds->records[index].next_free;
    return index;
}

void uni20__holds_give_back(uni20__holds *holds, int32_t index)
{
    holds->records[index].stamp = 0;
    holds->records[index].next_free = holds->first_free;
    holds->first_free = index;
}

uni20__hold *uni20__hold_lock(uni20__buffer **buffer, const uni20_lease *lease)
{
    uni20__buffer *found = uni20__buffer_lock((uni20_buffer){lease->buffer});
    if (!found)
        return NULL;
    const uni20__holds *holds = &found->holds;
    if (lease->ticket && lease->slot >= 0 && lease->slot < holds->capacity &&
        holds->records[lease->slot].stamp == lease->ticket && !holds->records[lease->slot].ending) {
        *buffer = found;
        return &holds->records[lease->slot];
    }
    uni20__unlock(&uni20__whole(found)->slot.lock);
    return NULL;
}
