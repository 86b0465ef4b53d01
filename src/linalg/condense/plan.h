/* Shares a GPU's multiprocessors out among the matrices of a list.
 *
 * A list that is too large for the chip goes in *rounds*. Each round reduces the largest matrices
 * only until some number of steps is left, and the next one deals their remainders out afresh. */
#ifndef UNI20_LINALG_CONDENSE_PLAN_H
#define UNI20_LINALG_CONDENSE_PLAN_H

#include "linalg/condense/team.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__CONDENSE_LAUNCHES = 3
};

/* Takes `count` tasks, which follow those of the launch before. */
typedef struct uni20__condense_launch {
    int64_t count, blocks, shared_bytes;
    int threads;
    bool crowd, cooperative, in_panels;
} uni20__condense_launch;

typedef struct uni20__condense_round {
    int64_t count; /* it takes the list's first tasks */
    uni20__condense_launch launches[UNI20__CONDENSE_LAUNCHES];
    int64_t mail_bytes; /* at the start of the room; they must be zeroed */
} uni20__condense_round;

/* The most room that any round takes for an m x n matrix. */
int64_t uni20__condense_room(const uni20__condense_setting *setting, int64_t m, int64_t n);

/* Reorders the tasks, and fills in the steps, teams and parts of `room` of those that it takes. */
uni20__condense_round uni20__condense_plan_round(const uni20__condense_setting *setting,
                                                 uni20__condense_task *tasks, int64_t count,
                                                 char *room);

/* Replaces the list by what the round leaves to do, and gives its new count. */
int64_t uni20__condense_remainder(const uni20__condense_setting *setting,
                                  uni20__condense_task *tasks, int64_t count,
                                  const uni20__condense_round *round);

/* The expected time of an m x n matrix that has the GPU to itself. */
double uni20__condense_microseconds(const uni20__condense_setting *setting, int64_t m, int64_t n);

UNI20__END_DECLS

#endif
