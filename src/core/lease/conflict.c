/* Whether a new lease conflicts with a live one, and with whose. */
#include "core/lease/lease.h"

static bool any_conflict(const uni20__lease_counts *counts, uni20__holder holder, bool write)
{
    return counts->of[holder][true] || (write && counts->of[holder][false]);
}

bool uni20__conflicts(const uni20__buffer *buffer, uni20__holder holder, bool write)
{
    const uni20__buffer *whole = uni20__whole(buffer);
    return any_conflict(&whole->held, holder, write) ||
           any_conflict(buffer == whole ? &whole->held_in_parts : &buffer->held, holder, write);
}

static const uni20__buffer *find_held(const uni20__buffer *buffer, bool write)
{
    const uni20__buffer *whole = uni20__whole(buffer);
    if (any_conflict(&whole->held, UNI20__CALLER, write))
        return whole;
    while (!any_conflict(&buffer->held, UNI20__CALLER, write))
        buffer = buffer->next_part;
    return buffer;
}

/* There is one, as the counts said. */
static const uni20__hold *find_hold(const uni20__holds *holds, bool write)
{
    const uni20__hold *hold = holds->records;
    while (!hold->stamp || !(write || hold->write))
        ++hold;
    return hold;
}

static const char *holder_of(const uni20__hold *hold)
{
    if (hold->lent)
        return "a DLPack export";
    return hold->thread == uni20__thread_serial() ? "this thread" : "another thread";
}

uni20_status uni20__report_conflict(const uni20__claim *claim)
{
    const uni20__buffer *held = find_held(claim->buffer, claim->write);
    const uni20__hold *hold = find_hold(&held->holds, claim->write);
    const char *verb = claim->write ? "written" : "read";
    uni20__label place = {"the host"};
    if (hold->stream)
        place = uni20__stream_label(hold->stream);
    return uni20__fail(UNI20_ERROR_BUSY, "%s cannot be %s: %s holds a %s lease on %s, taken on %s",
                       claim->role, verb, holder_of(hold), hold->write ? "write" : "read",
                       uni20__buffer_label(held).text, place.text);
}
