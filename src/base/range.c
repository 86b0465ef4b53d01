/* A treap: a search tree by start, and a heap by a hash of the node's address. That keeps it
 * balanced, so the recursion is about 2 log2(members) deep. */
#include "base/range.h"

#include <stdbool.h>
#include <stddef.h>

/* NOLINTBEGIN(misc-no-recursion) */

static uint64_t priority(const uni20__range *range)
{
    uint64_t hash = (uintptr_t)range * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ (hash >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool precedes(const uni20__range *a, const uni20__range *b)
{
    return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static uni20__range *update_reach(uni20__range *range)
{
    range->reach = range->end;
    if (range->below && range->below->reach > range->reach)
        range->reach = range->below->reach;
    if (range->above && range->above->reach > range->reach)
        range->reach = range->above->reach;
    return range;
}

uni20__range *uni20__range_find(uni20__range *set, uintptr_t start, uintptr_t end,
                                const uni20__range *after)
{
    for (; set && set->reach > start; set = set->above) {
        if (after && !precedes(after, set))
            continue;
        uni20__range *found = uni20__range_find(set->below, start, end, after);
        if (found || set->start >= end)
            return found;
        if (set->end > start)
            return set;
    }
    return NULL;
}

static void split(uni20__range *set, const uni20__range *at, uni20__range **below,
                  uni20__range **above)
{
    if (!set) {
        *below = *above = NULL;
    } else if (precedes(set, at)) {
        split(set->above, at, &set->above, above);
        *below = update_reach(set);
    } else {
        split(set->below, at, below, &set->below);
        *above = update_reach(set);
    }
}

static uni20__range *join(uni20__range *below, uni20__range *above)
{
    if (!below || !above)
        return below ? below : above;
    if (priority(below) > priority(above)) {
        below->above = join(below->above, above);
        return update_reach(below);
    }
    above->below = join(below, above->below);
    return update_reach(above);
}

void uni20__range_insert(uni20__range **set, uni20__range *range)
{
    uni20__range *root = *set;
    if (root && priority(root) > priority(range)) {
        uni20__range_insert(precedes(range, root) ? &root->below : &root->above, range);
        update_reach(root);
    } else {
        split(root, range, &range->below, &range->above);
        *set = update_reach(range);
    }
}

void uni20__range_remove(uni20__range **set, const uni20__range *range)
{
    uni20__range *root = *set;
    if (root == range) {
        *set = join(root->below, root->above);
    } else {
        uni20__range_remove(precedes(range, root) ? &root->below : &root->above, range);
        update_reach(root);
    }
}

/* NOLINTEND(misc-no-recursion) */
