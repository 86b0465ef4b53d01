/* A treap: a search tree by address and a heap by a hash of it, which keeps it balanced. */
#include "base/range.h"

#include <stddef.h>

static uint64_t priority(const uni20__range *range)
{
    uint64_t hash = range->start * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ (hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
}

uni20__range *uni20__range_find(uni20__range *set, uintptr_t start, uintptr_t end)
{
    while (set && (end <= set->start || set->end <= start))
        set = end <= set->start ? set->below : set->above;
    return set;
}

void uni20__range_insert(uni20__range **set, uni20__range *range)
{
    while (*set && priority(*set) > priority(range))
        set = range->start < (*set)->start ? &(*set)->below : &(*set)->above;

    /* The subtree that it displaces splits into its two children. */
    uni20__range **below = &range->below;
    uni20__range **above = &range->above;
    for (uni20__range *rest = *set; rest;) {
        if (rest->start < range->start) {
            *below = rest;
            below = &rest->above;
            rest = rest->above;
        } else {
            *above = rest;
            above = &rest->below;
            rest = rest->below;
        }
    }
    *below = *above = NULL;
    *set = range;
}

void uni20__range_remove(uni20__range **set, const uni20__range *range)
{
    while (*set != range)
        set = range->start < (*set)->start ? &(*set)->below : &(*set)->above;

    uni20__range *below = range->below;
    uni20__range *above = range->above;
    while (below && above) {
        if (priority(below) > priority(above)) {
            *set = below;
            set = &below->above;
            below = below->above;
        } else {
            *set = above;
            set = &above->below;
            above = above->below;
        }
    }
    *set = below ? below : above;
}
