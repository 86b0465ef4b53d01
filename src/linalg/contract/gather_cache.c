/* The shapes of recent problems, for all threads. A thread that finds a set in use searches by
 * itself, so none ever waits, and it finds the same shape. */
#include <math.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "linalg/contract/gather.h"

enum {
    SET_BITS = 6,
    WAYS = 4
};

typedef struct entry {
    uint64_t last_use; /* 0 while it is empty */
    double cost;
    uni20__gather_shape shape;
    uni20__gather_key key;
} entry;

static struct set {
    atomic_bool busy;
    uint64_t uses;
    entry ways[WAYS];
} sets[1 << SET_BITS];

static size_t bytes_of(const uni20__gather_key *key)
{
    return offsetof(uni20__gather_key, axes) + (size_t)key->count * sizeof *key->axes;
}

static struct set *set_of(const uni20__gather_key *key)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < bytes_of(key); at += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return &sets[hash >> (64 - SET_BITS)];
}

/* The key's entry. If it has none, a search fills the one that was used least recently. */
static entry *find(struct set *set, const uni20__gather_problem *problem)
{
    entry *oldest = set->ways;
    for (entry *each = set->ways; each < set->ways + WAYS; ++each) {
        if (each->last_use > 0 && memcmp(&each->key, &problem->key, bytes_of(&problem->key)) == 0)
            return each;
        oldest = each->last_use < oldest->last_use ? each : oldest;
    }
    oldest->cost = uni20__gather_search(&oldest->shape, problem);
    memcpy(&oldest->key, &problem->key, bytes_of(&problem->key));
    return oldest;
}

double uni20__gather_recall(uni20__gather_shape *shape, const uni20__gather_problem *problem)
{
    struct set *set = set_of(&problem->key);
    if (atomic_exchange_explicit(&set->busy, true, memory_order_acquire))
        return uni20__gather_search(shape, problem);
    entry *found = find(set, problem);
    found->last_use = ++set->uses;
    *shape = found->shape;
    const double cost = found->cost;
    atomic_store_explicit(&set->busy, false, memory_order_release);
    return cost;
}
