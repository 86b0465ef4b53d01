/* The set of address ranges, against a plain array. */
#include "base/range.h"
#include "tests/support/support.h"

enum {
    NODES = 200,
    ADDRESSES = 500
};

static uni20__range nodes[NODES];
static bool is_member[NODES];

static uni20__range random_range(rng *random)
{
    const uintptr_t start = (uintptr_t)rng_between(random, 0, ADDRESSES);
    const int64_t longest = rng_one_in(random, 10) ? ADDRESSES : 8;
    return (uni20__range){.start = start,
                          .end = start + (uintptr_t)rng_between(random, 1, longest)};
}

static void check_search(uni20__range *set, uni20__range wanted)
{
    int visits[NODES] = {0};
    const uni20__range *last = NULL;
    for (const uni20__range *found;
         (found = uni20__range_find(set, wanted.start, wanted.end, last)); last = found)
        if (!CHECK_EQ(++visits[found - nodes], 1) || !CHECK(!last || last->start <= found->start))
            return;
    for (int i = 0; i < NODES; ++i)
        CHECK_EQ(visits[i],
                 is_member[i] && nodes[i].start < wanted.end && wanted.start < nodes[i].end);
}

TEST(a_search_gives_each_overlapping_member_once_and_in_order)
{
    rng random = rng_start();
    uni20__range *set = NULL;
    for (int step = 0; step < 20000 && !tap_failed(); ++step) {
        const int64_t i = rng_between(&random, 0, NODES - 1);
        if (is_member[i]) {
            uni20__range_remove(&set, &nodes[i]);
        } else {
            nodes[i] = random_range(&random);
            uni20__range_insert(&set, &nodes[i]);
        }
        is_member[i] = !is_member[i];
        check_search(set, random_range(&random));
    }
    for (int i = 0; i < NODES; ++i)
        if (is_member[i])
            uni20__range_remove(&set, &nodes[i]);
    CHECK_PTR(set, NULL);
}

static int depth_of(const uni20__range *set)
{
    const int below = set->below ? depth_of(set->below) : 0;
    const int above = set->above ? depth_of(set->above) : 0;
    return 1 + (below > above ? below : above);
}

TEST(ranges_that_come_in_order_leave_the_tree_shallow)
{
    static uni20__range many[100000];
    uni20__range *set = NULL;
    for (int i = 0; i < COUNT_OF(many); ++i) {
        many[i] = (uni20__range){.start = (uintptr_t)i, .end = (uintptr_t)i + 1};
        uni20__range_insert(&set, &many[i]);
    }
    /* A random tree of this size is about 40 deep. */
    CHECK(depth_of(set) < 100);
}
