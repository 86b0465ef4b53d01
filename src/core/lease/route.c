/* Which lane of the automatic stream takes a group of leases. */
#include "core/lease/route.h"

/* The best work so far for a group to follow on the same lane. */
typedef struct candidate {
    uni20_completion *work; /* retained */
    int merit;
} candidate;

static bool is_lane(const uni20__lanes *lanes, const uni20_stream *stream)
{
    for (unsigned i = 0; i < lanes->count; ++i)
        if (lanes->streams[i] == stream)
            return true;
    return false;
}

/* Work has one successor on its own lane; the others spread, or readers would not overlap. A
 * producer counts for more than a reader, and work on the output for more than work on an input. */
static void consider(candidate *best, const uni20__lanes *lanes, const uni20__ledger *ledger,
                     bool write)
{
    for (const uni20__entry *entry = ledger->entries; entry < ledger->entries + ledger->count;
         ++entry) {
        uni20_completion *work = entry->completion;
        int merit = 2 * entry->write + write;
        if (merit <= best->merit || !uni20__ledger_blocks(ledger, entry, write) ||
            work->continued || uni20__known_finished(work) || !is_lane(lanes, work->stream))
            continue;
        uni20_completion_release(best->work);
        *best = (candidate){uni20__completion_retain(work), merit};
    }
}

/* Never blocks. Under the lane's lock, the answer holds for every point recorded so far. */
static bool is_idle(uni20_stream *lane)
{
    if (!uni20__try_lock(&lane->slot.lock))
        return false;
    bool idle = !uni20__stream_check_capture(lane) &&
                !UNI20__DRIVE(lane->device, stream_synchronize, lane->native, 0);
    if (idle)
        uni20__stream_mark_finished(lane, lane->sequence);
    uni20__unlock(&lane->slot.lock);
    return idle;
}

/* In turn, but past one busy lane: asking about them all would cost more than a launch. */
static uni20_stream *next_lane(uni20__lanes *lanes)
{
    unsigned turn = lanes->turn++;
    uni20_stream *first = lanes->streams[turn % lanes->count];
    uni20_stream *second = lanes->streams[(turn + 1) % lanes->count];
    if (is_idle(first) || !is_idle(second))
        return first;
    ++lanes->turn;
    return second;
}

uni20_stream *uni20__lanes_choose(uni20__lanes *lanes, const uni20__claim *claims, int64_t count)
{
    candidate best = {NULL, 0};
    for (const uni20__claim *claim = claims; claim < claims + count; ++claim) {
        uni20__buffer *buffer = uni20__buffer_lock(claim->handle);
        if (!buffer)
            continue;
        for (const uni20__buffer *each = buffer; each;
             each = uni20__next_related(buffer, each, claim->write))
            consider(&best, lanes, &each->ledger, claim->write);
        uni20__buffer_unlock(buffer);
    }
    if (!best.work)
        return next_lane(lanes);
    uni20_stream *lane = best.work->stream;
    best.work->continued = true;
    uni20__completion_release(best.work);
    return lane;
}
