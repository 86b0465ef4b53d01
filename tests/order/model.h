/* What the checker's files share. All of it is used with the lock held. */
#ifndef TESTS_ORDER_MODEL_H
#define TESTS_ORDER_MODEL_H

#include "checker.h"

enum {
    MAX_LANES = 512
};

/* A stream has a lane of every vector clock, and each access or record takes its next tick. A lane
 * passes to a new stream once the host has seen all of it over, and its ticks go on. */
typedef struct moment {
    int lane;
    uint64_t tick;
} moment;

struct order_point {
    int references;
    moment at;
    uint64_t call; /* that recorded it */
    const char *call_name;
    bool deferred; /* its stream is */
    order_lease *leases;
    int lease_count;
    int width;
    uint64_t clock[]; /* by lane: the last tick that comes before the point */
};

extern order_totals totals;

/* Zeroed. Ends the program if there is no memory. */
void *model_allocate(size_t bytes);

/* clocks.c */

void clocks_reset(void);
int lanes_used(void);
int lane_of(const void *stream);
moment lane_advance(int lane);
bool lane_follows(int lane, moment earlier); /* by its own order and its waits */
bool host_follows(moment earlier);
void clock_join(uint64_t *into, const uint64_t *from, int count);

/* accesses.c */

void accesses_reset(void);

/* waits.c */

void waits_reset(void);
void waits_start_lane(moment start);
void waits_note_record(order_point *point);
void waits_note_seen(moment seen);
void waits_judge(int lane, const order_point *point);

/* The running call's name and number, for messages. */
const char *call_name(void);
uint64_t call_number(void);

#endif
