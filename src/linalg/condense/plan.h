/* Shares a GPU's multiprocessors out among the matrices of a list. */
#ifndef UNI20_LINALG_CONDENSE_PLAN_H
#define UNI20_LINALG_CONDENSE_PLAN_H

#include <stddef.h>

#include "linalg/condense/task.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__CONDENSE_LAUNCHES = 3
};

/* All that a plan depends on besides the matrices' sizes. */
typedef struct uni20__condense_setting {
    uni20__condense_form form;
    int element_bytes;
    int processors;
    int64_t shared_bytes;
} uni20__condense_setting;

/* Takes `count` tasks, which follow those of the launch before. */
typedef struct uni20__condense_launch {
    int64_t count, blocks, shared_bytes;
    int threads;
    bool crowd, cooperative;
} uni20__condense_launch;

typedef struct uni20__condense_plan {
    uni20__condense_launch launches[UNI20__CONDENSE_LAUNCHES];
    int64_t mail_bytes; /* at the start of the room; they must be zeroed */
} uni20__condense_plan;

/* The most room that any plan takes for an m x n matrix. */
int64_t uni20__condense_room(const uni20__condense_setting *setting, int64_t m, int64_t n);

/* The expected time of an m x n matrix that has the GPU to itself. */
double uni20__condense_microseconds(const uni20__condense_setting *setting, int64_t m, int64_t n);

/* Reorders the tasks, and fills in their teams, tiles and parts of `room`. */
uni20__condense_plan uni20__condense_make_plan(const uni20__condense_setting *setting,
                                               uni20__condense_task *tasks, int64_t count,
                                               char *room);

UNI20__END_DECLS

#endif
