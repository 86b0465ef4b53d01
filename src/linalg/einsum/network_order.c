/* The order of a network's contractions: greedy steps until few tensors are left, and then the best
 * of all orders for those. */
#include <math.h>

#include "base/memory.h"
#include "linalg/einsum/network.h"

enum {
    MOST = UNI20_MAX_EINSUM_OPERANDS,
    EXHAUSTIVE = 12 /* tensors; the search weighs 3^n / 2 splits */
};

typedef struct search {
    const uni20__network *network;
    double cap;
    uni20_einsum_pair *order;
    int steps;
    int count; /* the tensors that are left */
    uint64_t sets[MOST];
    int nodes[MOST];
} search;

double uni20__network_size(const uni20__network *network, uint64_t set)
{
    double size = 1;
    for (int e = 0; e < network->edge_count; ++e)
        if (uni20__edge_leaves(&network->edges[e], set))
            size *= (double)network->edges[e].chunk;
    return size;
}

static int add_step(search *work, int first, int second)
{
    work->order[work->steps] = (uni20_einsum_pair){first, second};
    return work->network->inputs + work->steps++;
}

/* How a greedy step ranks a pair; the least is taken. */
typedef struct merit {
    int tier;      /* one for a pair that shares no edge, and two more for one past the cap */
    double growth; /* in elements */
} merit;

static merit merit_of(const search *work, uint64_t first, uint64_t second)
{
    const uni20__network *network = work->network;
    bool joined = false;
    for (const uni20__edge *edge = network->edges;
         !joined && edge < network->edges + network->edge_count; ++edge)
        joined = edge->inputs & first && edge->inputs & second && !edge->in_result;
    const double size = uni20__network_size(network, first | second);
    const double parts = uni20__network_size(network, first) + uni20__network_size(network, second);
    /* Multiplying two unjoined tensors is free of harm only if it makes nothing larger. */
    return (merit){(!joined && size > parts) + 2 * (size > work->cap), size - parts};
}

static void rank_pairs_of(merit (*merits)[MOST], const search *work, int i, int others)
{
    for (int j = 0; j < others; ++j)
        if (j != i)
            merits[i][j] = merits[j][i] = merit_of(work, work->sets[i], work->sets[j]);
}

static uni20_status take_greedy_steps(search *work)
{
    merit(*merits)[MOST] = uni20__calloc((size_t)work->count, sizeof *merits);
    if (!merits)
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int i = 1; i < work->count; ++i)
        rank_pairs_of(merits, work, i, i);
    while (work->count > EXHAUSTIVE) {
        int first = 0, second = 1;
        for (int j = 1; j < work->count; ++j)
            for (int i = 0; i < j; ++i) {
                const merit best = merits[first][second], each = merits[i][j];
                if (each.tier != best.tier ? each.tier < best.tier : each.growth < best.growth) {
                    first = i;
                    second = j;
                }
            }
        const int last = --work->count;
        work->nodes[first] = add_step(work, work->nodes[first], work->nodes[second]);
        work->sets[first] |= work->sets[second];
        work->nodes[second] = work->nodes[last];
        work->sets[second] = work->sets[last];
        for (int j = 0; j < last; ++j)
            merits[second][j] = merits[j][second] = merits[last][j];
        rank_pairs_of(merits, work, first, last);
    }
    uni20__free(merits);
    return UNI20_OK;
}

/* The product of some of the tensors that are left, and the best way to it. */
typedef struct subset {
    double size;
    double summed; /* the product of the extents of the edges that end within it */
    double cost;
    unsigned part; /* one side of its last step */
    bool is_complex;
} subset;

static void measure_subsets(subset *subsets, const search *work)
{
    const unsigned all = (1U << work->count) - 1;
    unsigned complex_ones = 0;
    for (int i = 0; i < work->count; ++i)
        complex_ones |= (unsigned)((work->sets[i] & work->network->complex_inputs) != 0) << i;
    /* A factor that all steps share would only loosen the search's bound. */
    complex_ones = complex_ones == all ? 0 : complex_ones;
    for (unsigned s = 0; s <= all; ++s)
        subsets[s] = (subset){.size = 1, .summed = 1, .is_complex = s & complex_ones};
    for (int e = 0; e < work->network->edge_count; ++e) {
        const uni20__edge *edge = &work->network->edges[e];
        unsigned holders = 0;
        for (int i = 0; i < work->count; ++i)
            holders |= (unsigned)uni20__edge_leaves(edge, work->sets[i]) << i;
        for (unsigned s = 1; holders && s <= all; ++s)
            if (holders & s)
                *(edge->in_result || holders & ~s ? &subsets[s].size : &subsets[s].summed) *=
                    (double)edge->chunk;
    }
}

/* A step multiplies once for each index of its product and of the edges that end in it. */
static double step_cost(const subset *subsets, unsigned first, unsigned second)
{
    const subset *whole = &subsets[first | second];
    return uni20__multiplications(subsets[first].is_complex, subsets[second].is_complex) *
           whole->size * whole->summed / (subsets[first].summed * subsets[second].summed);
}

/* Of two orders with equal work, this prefers the one with the smaller intermediates. */
static double holding_cost(const search *work, const subset *product)
{
    return product->size > work->cap ? INFINITY : 0x1p-24 * product->size;
}

static double growth(const subset *subsets, unsigned first, unsigned second)
{
    return subsets[first | second].size - subsets[first].size - subsets[second].size;
}

/* The cost of greedy steps, which bounds that of the best order. */
static double some_cost(const subset *subsets, const search *work)
{
    unsigned left[EXHAUSTIVE] = {0};
    double cost = 0;
    for (int i = 0; i < work->count; ++i)
        left[i] = 1U << i;
    for (int count = work->count; count > 1; --count) {
        int first = 0, second = 1;
        for (int j = 1; j < count; ++j)
            for (int i = 0; i < j; ++i)
                if (growth(subsets, left[i], left[j]) <
                    growth(subsets, left[first], left[second])) {
                    first = i;
                    second = j;
                }
        cost += step_cost(subsets, left[first], left[second]);
        left[first] |= left[second];
        left[second] = left[count - 1];
        cost += count > 2 ? holding_cost(work, &subsets[left[first]]) : 0;
    }
    return cost;
}

static void split_best(subset *subsets, unsigned s)
{
    subset *whole = &subsets[s];
    const unsigned rest = s & (s - 1);
    for (unsigned part = rest; part; part = (part - 1) & rest) {
        double cost = subsets[part].cost + subsets[s ^ part].cost;
        if (cost < whole->cost && (cost += step_cost(subsets, part, s ^ part)) < whole->cost) {
            whole->cost = cost;
            whole->part = part;
        }
    }
}

static int add_steps_of(search *work, const subset *subsets, unsigned s)
{
    if (!(s & (s - 1)))
        return work->nodes[__builtin_ctz(s)];
    const int first = add_steps_of(work, subsets, s ^ subsets[s].part);
    return add_step(work, first, add_steps_of(work, subsets, subsets[s].part));
}

static uni20_status take_best_steps(search *work)
{
    const unsigned all = (1U << work->count) - 1;
    subset *subsets = uni20__malloc(all + 1, sizeof *subsets);
    if (!subsets)
        return UNI20_ERROR_OUT_OF_MEMORY;
    measure_subsets(subsets, work);
    const double bound = some_cost(subsets, work);
    for (unsigned s = 1; s <= all; ++s) {
        subset *each = &subsets[s];
        if (!(s & (s - 1)))
            continue;
        each->cost = INFINITY;
        each->part = s & (s - 1);
        /* Making an intermediate and using it each cost at least its size. */
        if (s < all && 2 * each->size > bound)
            continue;
        split_best(subsets, s);
        each->cost += s < all ? holding_cost(work, each) : 0;
    }
    (void)add_steps_of(work, subsets, all);
    uni20__free(subsets);
    return UNI20_OK;
}

uni20_status uni20__network_order(uni20_einsum_pair *order, const uni20__network *network,
                                  double cap)
{
    search work = {.network = network, .cap = cap, .order = order, .count = network->inputs};
    for (int i = 0; i < work.count; ++i) {
        work.sets[i] = UINT64_C(1) << i;
        work.nodes[i] = i;
    }
    const uni20_status status = work.count > EXHAUSTIVE ? take_greedy_steps(&work) : UNI20_OK;
    return status ? status : take_best_steps(&work);
}
