/* A set of address ranges. The nodes are the caller's, so nothing here can fail. */
#ifndef UNI20_BASE_RANGE_H
#define UNI20_BASE_RANGE_H

#include <stdint.h>

/* A set is a pointer to its root, NULL when empty. */
typedef struct uni20__range {
    uintptr_t start, end;
    uintptr_t reach; /* the highest end in its subtree */
    struct uni20__range *below, *above;
} uni20__range;

/* The first member that overlaps [start, end) and comes after `after`, which may be NULL. */
uni20__range *uni20__range_find(uni20__range *set, uintptr_t start, uintptr_t end,
                                const uni20__range *after);

/* The range must not be empty. It may overlap others. */
void uni20__range_insert(uni20__range **set, uni20__range *range);

/* The range must be a member. */
void uni20__range_remove(uni20__range **set, const uni20__range *range);

#endif
