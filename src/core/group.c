/* Leasing a group of buffers at once. All are locked together, so a group that fails has never
 * been in anyone's way, and a group that must wait holds nothing meanwhile. */
#include "core/lease.h"
#include "core/storage.h"
#include "core/waits.h"

static uni20__claim *merge(uni20__claim *a, uni20__claim *b)
{
    uni20__claim *first = NULL;
    uni20__claim **link = &first;
    while (a && b) {
        uni20__claim **least = (uintptr_t)a->whole <= (uintptr_t)b->whole ? &a : &b;
        *link = *least;
        link = &(*least)->next;
        *least = *link;
    }
    *link = a ? a : b;
    return first;
}

/* Links the claims in the order of their locks. The recursion is log2(count) deep. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static uni20__claim *sort(uni20__claim *claims, int64_t count)
{
    if (count == 1) {
        claims->next = NULL;
        return claims;
    }
    return merge(sort(claims, count / 2), sort(claims + count / 2, count - count / 2));
}

static bool is_last_of_its_whole(const uni20__claim *claim)
{
    return !claim->next || claim->next->whole != claim->whole;
}

void uni20__group_unlock(const uni20__claim *group)
{
    for (const uni20__claim *claim = group; claim; claim = claim->next)
        if (is_last_of_its_whole(claim))
            pthread_mutex_unlock(&claim->whole->slot.lock);
}

static uni20_status check_claim(const uni20__claim *claim, uni20_stream *stream)
{
    const uni20__buffer *buffer = claim->buffer;
    if (!uni20__buffer_is(buffer, claim->handle, claim->whole) || claim->whole->destroyed)
        return uni20__buffer_report_bad_handle(claim->handle, claim->role);
    const uni20_device *device = buffer->facts.device;
    if (stream && stream->device->properties.kind != device->properties.kind)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "%s is on %s, but the stream is on %s",
                           claim->role, device->name, stream->device->name);
    if (claim->write && buffer->facts.read_only)
        return uni20__fail(UNI20_ERROR_READ_ONLY, "%s cannot be written: %s is read-only",
                           claim->role, uni20__buffer_label(buffer).text);
    if (uni20__conflicts(buffer, UNI20__CALLER, claim->write))
        return uni20__report_conflict(claim);
    return uni20__device_health(device);
}

/* With the group locked; unlocks it. The wait keeps the buffer as a lease would. */
static void await_operation(const uni20__claim *group, const uni20__claim *blocked)
{
    uni20__buffer *whole = blocked->whole;
    ++whole->leases;
    uni20__group_unlock(group);
    pthread_mutex_lock(&whole->slot.lock);
    ++whole->sleepers;
    while (uni20__conflicts(blocked->buffer, UNI20__OPERATION, blocked->write))
        pthread_cond_wait(&whole->released, &whole->slot.lock);
    --whole->sleepers;
    --whole->leases;
    if (uni20__buffer_unlock(whole))
        uni20__storage_bury(whole);
}

/* UNI20_PENDING, with nothing locked, after it has waited for an operation. */
static uni20_status try_lock(const uni20__claim *group, const uni20__claim *claims, int64_t count,
                             uni20_stream *stream)
{
    for (const uni20__claim *claim = group; claim; claim = claim->next)
        if (is_last_of_its_whole(claim))
            pthread_mutex_lock(&claim->whole->slot.lock);
    const uni20__claim *blocked = NULL;
    for (const uni20__claim *claim = claims; claim < claims + count; ++claim) {
        uni20_status status = check_claim(claim, stream);
        if (status) {
            uni20__group_unlock(group);
            return status;
        }
        if (uni20__conflicts(claim->buffer, UNI20__OPERATION, claim->write))
            blocked = claim;
    }
    if (!blocked)
        return UNI20_OK;
    await_operation(group, blocked);
    return UNI20_PENDING;
}

uni20_status uni20__group_lock(uni20__claim **group, uni20__claim *claims, int64_t count,
                               uni20_stream *stream)
{
    for (uni20__claim *claim = claims; claim < claims + count; ++claim) {
        if (!(claim->buffer = uni20__buffer_slot(claim->handle)))
            return uni20__buffer_report_bad_handle(claim->handle, claim->role);
        claim->whole = uni20__whole(claim->buffer);
    }
    *group = count ? sort(claims, count) : NULL;
    uni20_status status;
    do
        status = try_lock(*group, claims, count, stream);
    while (status == UNI20_PENDING);
    return status;
}

uni20_status uni20__group_order(const uni20__claim *group, uni20_stream *stream, uint64_t *sequence)
{
    /* Parts whose work is over must not cost every later lease of the whole. */
    for (const uni20__claim *claim = group; claim; claim = claim->next)
        if (claim->buffer == claim->whole && claim->whole->next_busy)
            uni20__buffer_tidy(claim->buffer, false);

    uni20__waits waits = uni20__waits_begin(stream);
    for (const uni20__claim *claim = group; claim; claim = claim->next) {
        const uni20__buffer *buffer = claim->buffer;
        for (const uni20__buffer *each = buffer; each; each = uni20__next_related(buffer, each)) {
            const uni20__ledger *ledger = &each->ledger;
            for (int i = 0; i < ledger->count; ++i)
                if (uni20__ledger_blocks(ledger, &ledger->entries[i], claim->write))
                    uni20__waits_add(&waits, ledger->entries[i].completion);
        }
    }
    return uni20__waits_issue(&waits, sequence);
}

void uni20__group_grant(uni20__claim *group, uni20__holder holder)
{
    for (uni20__claim *claim = group; claim; claim = claim->next) {
        uni20__buffer *whole = claim->whole;
        ++claim->buffer->held.of[holder][claim->write];
        whole->held_in_parts.of[holder][claim->write] += claim->buffer != whole;
        ++whole->leases;
        claim->stamp = ++whole->clock;
    }
}
