/* The second direction: no wait is needless, as checker.h defines it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "tests/support/tap.h"

/* The last wait of one stream for another. */
typedef struct last_wait {
    uint64_t tick;
    uint64_t burst;
} last_wait;

static last_wait last_waits[MAX_LANES][MAX_LANES];

/* The latest points that calls which have returned saw passed, by lane and by no inference. */
static uint64_t seen_by_all[MAX_LANES];

/* A lane's ticks up to this one belong to the streams that had it before. */
static uint64_t inherited[MAX_LANES];

static bool defers[MAX_LANES];

static uint64_t calls, bursts;

static _Thread_local struct {
    const char *name;
    uint64_t number;
    uint64_t burst; /* names the stretch since the call began or last recorded */
    const order_lease *leases;
    int lease_count;
    const order_point *asked;
    order_point *recorded;
    uint64_t seen[MAX_LANES];
} call;

void waits_reset(void)
{
    memset(seen_by_all, 0, sizeof seen_by_all);
    memset(call.seen, 0, sizeof call.seen);
    calls = 0;
}

void waits_start_lane(moment start)
{
    memset(last_waits[start.lane], 0, sizeof last_waits[start.lane]);
    inherited[start.lane] = start.tick;
    defers[start.lane] = false;
}

void order_stream_defers(const void *stream)
{
    order_lock();
    defers[lane_of(stream)] = true;
    order_unlock();
}

const char *call_name(void)
{
    return call.name ? call.name : "none";
}

uint64_t call_number(void)
{
    return call.number;
}

void order_call_begin(const char *name, const order_lease *leases, int count)
{
    order_lock();
    call.name = name;
    call.number = ++calls;
    call.burst = ++bursts;
    call.leases = leases;
    call.lease_count = count;
    memcpy(call.seen, seen_by_all, (size_t)lanes_used() * sizeof *call.seen);
    order_unlock();
}

void order_call_end(void)
{
    order_lock();
    clock_join(seen_by_all, call.seen, lanes_used());
    order_point_release(call.recorded);
    order_unlock();
    call.name = NULL;
    call.number = 0;
    call.lease_count = 0;
    call.asked = call.recorded = NULL;
}

void order_call_asks_for(const order_point *point)
{
    call.asked = point;
}

order_point *order_call_last_point(void)
{
    if (!call.recorded)
        tap_bail_out("%s recorded no event", call_name());
    return order_point_retain(call.recorded);
}

void order_lease_ends_at(order_point *point, order_lease lease)
{
    order_lock();
    point->leases = realloc(point->leases, (size_t)(point->lease_count + 1) * sizeof lease);
    if (!point->leases)
        tap_bail_out("out of memory");
    point->leases[point->lease_count++] = lease;
    order_unlock();
}

void waits_note_record(order_point *point)
{
    point->deferred = defers[point->at.lane];
    if (!call.number)
        return;
    point->call = call.number;
    point->call_name = call.name;
    for (int i = 0; i < call.lease_count; ++i)
        order_lease_ends_at(point, call.leases[i]);
    order_point_release(call.recorded);
    call.recorded = order_point_retain(point);
    call.burst = ++bursts;
}

void waits_note_seen(moment seen)
{
    if (call.seen[seen.lane] < seen.tick)
        call.seen[seen.lane] = seen.tick;
}

static bool leases_conflict(const order_lease *a, const order_lease *b)
{
    const bool apart = a->buffer == b->buffer && a->part != b->part && a->part != ORDER_WHOLE &&
                       b->part != ORDER_WHOLE;
    return a->memory == b->memory && (a->write || b->write) && !apart;
}

order_reason order_reason_to_wait(const order_point *point)
{
    order_lock();
    const bool requested = point == call.asked || (call.number && point->call == call.number);
    order_reason reason = requested ? ORDER_FOR_REQUEST : ORDER_FOR_NOTHING;
    for (int i = 0; i < point->lease_count && reason != ORDER_FOR_WRITER; ++i)
        for (int k = 0; k < call.lease_count; ++k)
            if (leases_conflict(&point->leases[i], &call.leases[k]))
                reason = point->leases[i].write ? ORDER_FOR_WRITER : ORDER_FOR_READER;
    order_unlock();
    return reason;
}

/* NULL if the wait is needed. */
static const char *why_needless(int lane, const order_point *point)
{
    const last_wait *last = &last_waits[lane][point->at.lane];
    if (lane == point->at.lane && point->at.tick > inherited[lane])
        return "the point is its own";
    if (last->tick >= point->at.tick)
        return "it has waited that far already";
    if (call.seen[point->at.lane] >= point->at.tick)
        return "the host has seen the point passed";
    if (!defers[lane] && last->tick && last->burst == call.burst)
        return "it could have been merged with the wait before";
    if (!point->deferred && order_reason_to_wait(point) == ORDER_FOR_NOTHING)
        return "no conflicting lease ended there";
    return NULL;
}

void waits_judge(int lane, const order_point *point)
{
    const char *why = why_needless(lane, point);
    if (why)
        order_report(ORDER_NEEDLESS_WAIT,
                     "in call %" PRIu64 " (%s), stream %d needlessly waits for the point that call "
                     "%" PRIu64 " (%s) recorded on stream %d: %s",
                     call.number, call_name(), lane, point->call,
                     point->call ? point->call_name : "none", point->at.lane, why);
    ++totals.waits;
    totals.implied_waits += lane_follows(lane, point->at) || host_follows(point->at);
    last_wait *last = &last_waits[lane][point->at.lane];
    if (last->tick < point->at.tick)
        *last = (last_wait){point->at.tick, call.burst};
}
