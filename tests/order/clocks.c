/* What is ordered: a vector clock for each stream, each point and the host. */
#include <stdlib.h>
#include <string.h>

#include "model.h"
#include "tests/support/tap.h"

static const void *streams[MAX_LANES]; /* NULL once a lane's stream is gone */
static uint64_t clocks[MAX_LANES][MAX_LANES];
static int width;

/* One for all threads: work enqueued after any of them saw a point passed does follow it. */
static uint64_t host[MAX_LANES];

void clocks_reset(void)
{
    memset(streams, 0, sizeof streams);
    memset(clocks, 0, (size_t)width * sizeof *clocks);
    memset(host, 0, sizeof host);
    width = 0;
}

int lanes_used(void)
{
    return width;
}

static int find_lane(const void *stream)
{
    for (int lane = 0; lane < width; ++lane)
        if (streams[lane] == stream)
            return lane;
    return -1;
}

static int start_lane(const void *stream)
{
    int lane = 0;
    while (lane < width && (streams[lane] || host[lane] < clocks[lane][lane]))
        ++lane;
    if (lane == MAX_LANES)
        tap_bail_out("more than %d streams at once", MAX_LANES);
    width += lane == width;
    streams[lane] = stream;
    memset(clocks[lane], 0, (size_t)width * sizeof **clocks);
    clocks[lane][lane] = host[lane];
    waits_start_lane((moment){lane, host[lane]});
    return lane;
}

int lane_of(const void *stream)
{
    const int lane = find_lane(stream);
    return lane >= 0 ? lane : start_lane(stream);
}

void order_stream_gone(const void *stream)
{
    order_lock();
    streams[lane_of(stream)] = NULL;
    order_unlock();
}

moment lane_advance(int lane)
{
    return (moment){lane, ++clocks[lane][lane]};
}

bool lane_follows(int lane, moment earlier)
{
    return clocks[lane][earlier.lane] >= earlier.tick;
}

bool host_follows(moment earlier)
{
    return host[earlier.lane] >= earlier.tick;
}

void clock_join(uint64_t *into, const uint64_t *from, int count)
{
    for (int lane = 0; lane < count; ++lane)
        into[lane] = into[lane] > from[lane] ? into[lane] : from[lane];
}

order_point *order_tail(const void *stream)
{
    order_lock();
    const int lane = lane_of(stream);
    const size_t clock_bytes = (size_t)width * sizeof **clocks;
    order_point *point = model_allocate(sizeof *point + clock_bytes);
    point->references = 1;
    point->at = (moment){lane, clocks[lane][lane]};
    point->width = width;
    memcpy(point->clock, clocks[lane], clock_bytes);
    order_unlock();
    return point;
}

order_point *order_record(const void *stream)
{
    order_lock();
    lane_advance(lane_of(stream));
    order_point *point = order_tail(stream);
    waits_note_record(point);
    order_unlock();
    return point;
}

order_point *order_point_retain(order_point *point)
{
    order_lock();
    ++point->references;
    order_unlock();
    return point;
}

void order_point_release(order_point *point)
{
    order_lock();
    if (point && --point->references == 0) {
        free(point->leases);
        free(point);
    }
    order_unlock();
}

void order_wait(const void *stream, const order_point *point)
{
    order_lock();
    const int lane = lane_of(stream);
    waits_judge(lane, point);
    clock_join(clocks[lane], point->clock, point->width);
    order_unlock();
}

void order_host_saw(const order_point *point)
{
    order_lock();
    clock_join(host, point->clock, point->width);
    waits_note_seen(point->at);
    order_unlock();
}
