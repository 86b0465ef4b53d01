#include "core/memory/ledger.h"

#include "base/memory.h"
#include "core/stream/stream.h"

enum {
    /* A ledger smaller than this grows without asking which of its entries are over. */
    FEW_ENTRIES = 16
};

void uni20__ledger_init(uni20__ledger *ledger)
{
    ledger->entries = ledger->local;
    ledger->count = 0;
    ledger->capacity = UNI20__LOCAL_ENTRIES;
    ledger->read_past = 0;
}

void uni20__ledger_destroy(uni20__ledger *ledger)
{
    uni20__ledger_drop_before(ledger, UINT64_MAX);
    if (ledger->entries != ledger->local)
        uni20__free(ledger->entries);
    uni20__ledger_init(ledger);
}

static void drop(uni20__ledger *ledger, int index)
{
    uni20__completion_release(ledger->entries[index].completion);
    ledger->entries[index] = ledger->entries[--ledger->count];
}

void uni20__ledger_renew(uni20__ledger *ledger, const uni20_completion *completion, uint64_t stamp)
{
    for (int i = 0; i < ledger->count; ++i)
        if (ledger->entries[i].completion == completion)
            ledger->entries[i].stamp = stamp;
}

void uni20__ledger_drop_before(uni20__ledger *ledger, uint64_t stamp)
{
    for (int i = ledger->count - 1; i >= 0; --i)
        if (ledger->entries[i].stamp < stamp)
            drop(ledger, i);
}

void uni20__ledger_drop_completion(uni20__ledger *ledger, const uni20_completion *completion)
{
    for (int i = ledger->count - 1; i >= 0; --i)
        if (ledger->entries[i].completion == completion)
            drop(ledger, i);
}

void uni20__ledger_drop_finished(uni20__ledger *ledger, bool ask)
{
    for (int i = ledger->count - 1; i >= 0; --i) {
        uni20_completion *completion = ledger->entries[i].completion;
        if (uni20__known_finished(completion) || (ask && !uni20__completion_poll(completion, 0)))
            drop(ledger, i);
    }
}

/* Leaves at least half free where it can, so that the queries are paid for by later additions. */
static UNI20__SELDOM bool make_room(uni20__ledger *ledger)
{
    uni20__ledger_drop_finished(ledger, ledger->capacity >= FEW_ENTRIES);
    if (ledger->count <= ledger->capacity / 2)
        return true;
    uni20__entry *entries = uni20__malloc(2 * (size_t)ledger->capacity, sizeof *entries);
    if (!entries)
        return ledger->count < ledger->capacity;
    memcpy(entries, ledger->entries, (size_t)ledger->count * sizeof *entries);
    if (ledger->entries != ledger->local)
        uni20__free(ledger->entries);
    ledger->entries = entries;
    ledger->capacity *= 2;
    return true;
}

bool uni20__ledger_add(uni20__ledger *ledger, uni20__entry entry)
{
    if (uni20__known_finished(entry.completion))
        return true;
    for (int i = 0; i < ledger->count; ++i) {
        const uni20__entry *old = &ledger->entries[i];
        if (old->write != entry.write || old->completion->stream != entry.completion->stream)
            continue;
        if (old->completion->sequence >= entry.completion->sequence)
            return true;
        drop(ledger, i);
        break;
    }
    if (ledger->count == ledger->capacity && !make_room(ledger))
        return false;
    uni20__completion_retain(entry.completion);
    ledger->entries[ledger->count++] = entry;
    return true;
}
