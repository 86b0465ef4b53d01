/* A set of disjoint address ranges. The nodes are the caller's, so nothing here can fail. */
#ifndef UNI20_BASE_RANGE_H
#define UNI20_BASE_RANGE_H

#include <stdint.h>

/* A set is a pointer to its root, NULL when empty. */
typedef struct uni20__range {
    uintptr_t start, end;
    struct uni20__range *below, *above;
} uni20__range;

/* Some member that overlaps [start, end), or NULL. */
uni20__range *uni20__range_find(uni20__range *set, uintptr_t start, uintptr_t end);

/* The range must not be empty, nor overlap a member. */
void uni20__range_insert(uni20__range **set, uni20__range *range);

/* The range must be a member. */
void uni20__range_remove(uni20__range **set, const uni20__range *range);

#endif
