/* Leasing a group of buffers at once. All are locked together, so a group that fails has never
 * been in anyone's way, and a group that must wait holds nothing meanwhile. */
#include <stdio.h>

#include "base/clock.h"
#include "core/lease/lease.h"
#include "core/memory/storage.h"

enum {
    FEW_CLAIMS = 8
};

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
    if (count > FEW_CLAIMS)
        return merge(sort(claims, count / 2), sort(claims + count / 2, count - count / 2));
    uni20__claim *first = NULL;
    for (uni20__claim *claim = claims; claim < claims + count; ++claim) {
        uni20__claim **link = &first;
        while (*link && (uintptr_t)(*link)->whole < (uintptr_t)claim->whole)
            link = &(*link)->next;
        claim->next = *link;
        *link = claim;
    }
    return first;
}

static bool is_last_of_its_whole(const uni20__claim *claim)
{
    return !claim->next || claim->next->whole != claim->whole;
}

static void lock_all(uni20__group *group, uni20_stream *stream)
{
    group->waits = stream ? uni20__waits_begin(stream) : (uni20__waits){0};
    for (const uni20__claim *claim = group->first; claim; claim = claim->next)
        if (is_last_of_its_whole(claim))
            uni20__take_lock(&claim->whole->slot.lock);
}

uni20_status uni20__group_unlock(uni20__group *group)
{
    for (const uni20__claim *claim = group->first; claim; claim = claim->next)
        if (is_last_of_its_whole(claim))
            uni20__unlock(&claim->whole->slot.lock);
    return group->waits.stream ? uni20__waits_issue(&group->waits) : UNI20_OK;
}

static uni20_status check_claim(const uni20__claim *claim, uni20_stream *stream, bool kept)
{
    const uni20__buffer *buffer = claim->buffer;
    if (!uni20__buffer_is(buffer, claim->handle, claim->whole) ||
        (claim->whole->destroyed && !kept))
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

/* UNI20_PENDING if an operation is in the way, or a group whose turn comes before `turn`. */
static uni20_status check_claims(const uni20__group *group, const uni20__claim *claims,
                                 int64_t count, uni20_stream *stream, uint64_t turn)
{
    bool blocked = false;
    for (const uni20__claim *claim = claims; claim < claims + count; ++claim) {
        uni20_status status = check_claim(claim, stream, group->kept);
        if (status)
            return status;
        uint64_t next = claim->whole->next_in_line;
        blocked |= uni20__conflicts(claim->buffer, UNI20__OPERATION, claim->write) ||
                   (next && next < turn);
    }
    return blocked ? UNI20_PENDING : UNI20_OK;
}

static void set_place_in_line(const uni20__claim *group, uint64_t turn, bool waiting)
{
    for (const uni20__claim *claim = group; claim; claim = claim->next) {
        if (!uni20__buffer_is(claim->buffer, claim->handle, claim->whole))
            continue;
        uint64_t *next = &claim->whole->next_in_line;
        if (waiting ? !*next || turn < *next : *next == turn)
            *next = waiting ? turn : 0;
    }
}

/* With the group locked, before and after. Later groups stand back for it, or a thread that submits
 * without a pause would keep it out. The earliest waits for operations alone, so all get a turn. */
static UNI20__SELDOM uni20_status wait_in_line(uni20__group *group, const uni20__claim *claims,
                                               int64_t count, uni20_stream *stream)
{
    static _Atomic uint64_t last_turn;
    uint64_t turn = ++last_turn;
    uni20__timer timer = uni20__timer_start(UNI20_FOREVER);
    uni20_status status = UNI20_PENDING;
    while (status == UNI20_PENDING) {
        set_place_in_line(group->first, turn, true);
        (void)uni20__group_unlock(group);
        uni20__timer_pause(&timer);
        lock_all(group, stream);
        status = check_claims(group, claims, count, stream, turn);
    }
    set_place_in_line(group->first, turn, false);
    return status;
}

/* With the group locked, before and after. The lease that is in the way may be an overdue loan. */
static UNI20__SELDOM uni20_status check_again(uni20__group *group, const uni20__claim *claims,
                                              int64_t count, uni20_stream *stream)
{
    (void)uni20__group_unlock(group);
    for (const uni20__claim *claim = claims; claim < claims + count; ++claim)
        uni20__loans_end_overdue((uni20__loan_filter){.whole = claim->whole});
    lock_all(group, stream);
    return check_claims(group, claims, count, stream, UINT64_MAX);
}

uni20_status uni20__group_lock(uni20__group *group, uni20__claim *claims, int64_t count,
                               uni20_stream *stream)
{
    for (uni20__claim *claim = claims; claim < claims + count; ++claim) {
        if (!(claim->buffer = uni20__buffer_slot(claim->handle)))
            return uni20__buffer_report_bad_handle(claim->handle, claim->role);
        claim->whole = uni20__whole(claim->buffer);
    }
    group->first = sort(claims, count);
    lock_all(group, stream);
    uni20_status status = check_claims(group, claims, count, stream, UINT64_MAX);
    if (status == UNI20_ERROR_BUSY)
        status = check_again(group, claims, count, stream);
    if (status == UNI20_PENDING)
        status = wait_in_line(group, claims, count, stream);
    if (status)
        (void)uni20__group_unlock(group);
    return status;
}

static void gather_from(uni20__waits *waits, const uni20__ledger *ledger, bool write)
{
    for (int i = 0; i < ledger->count; ++i)
        if (uni20__ledger_blocks(ledger, &ledger->entries[i], write))
            uni20__waits_add(waits, ledger->entries[i].completion);
}

static void gather_waits(uni20__waits *waits, const uni20__claim *group)
{
    /* Parts whose work is over must not cost every later lease of the whole. */
    for (const uni20__claim *claim = group; claim; claim = claim->next)
        if (claim->whole->next_part && claim->buffer == claim->whole &&
            uni20__next_related(claim->whole, claim->whole, claim->write))
            uni20__buffer_tidy(claim->buffer, claim->write, true);

    for (const uni20__claim *claim = group; claim; claim = claim->next) {
        const uni20__buffer *each = claim->buffer;
        do
            gather_from(waits, &each->ledger, claim->write);
        while (claim->whole->next_part &&
               (each = uni20__next_related(claim->buffer, each, claim->write)));
    }
    uni20__waits_keep(waits);
}

/* The title of the group's slice in the trace: the running call, and what it leases. */
static UNI20__SELDOM void describe_group(uni20__trace_text *text, const uni20__claim *group)
{
    size_t used = (size_t)snprintf(text->text, sizeof text->text, "%s", uni20__current_call());
    const char *separator = ": ";
    for (int write = 1; write >= 0; --write) {
        for (const uni20__claim *claim = group; claim; claim = claim->next) {
            if (claim->write != write || used >= sizeof text->text)
                continue;
            used += (size_t)snprintf(text->text + used, sizeof text->text - used, "%s%s %s",
                                     separator, write ? "writes" : "reads",
                                     uni20__buffer_label(claim->buffer).text);
            separator = ", ";
        }
    }
}

void uni20__group_grant(uni20__group *group, uni20__holder holder)
{
    const uni20_stream *stream = group->waits.stream;
    if (stream)
        gather_waits(&group->waits, group->first);
    if (stream && stream->traced) {
        describe_group(&group->title, group->first);
        group->waits.title = group->title.text;
    }
    for (uni20__claim *claim = group->first; claim; claim = claim->next) {
        uni20__buffer *whole = claim->whole;
        ++claim->buffer->held.of[holder][claim->write];
        whole->held_in_parts.of[holder][claim->write] += claim->buffer != whole;
        ++whole->leases;
        claim->stamp = ++whole->clock;
    }
}
