/* Both questions become one: is a target the sum of step * x over some terms, 0 <= x <= most?
 * Lengths count elements of 4 bytes or more, so sums over two views cannot overflow. */
#include "tensor/overlap.h"

#include <stdlib.h>

enum {
    MAX_TERMS = 2 * UNI20_MAX_RANK + 1,
    SEARCH_STEPS = 1 << 16 /* about a millisecond */
};

typedef struct term {
    int64_t step, most;
} term;

/* In order of rising step. */
typedef struct term_list {
    int count;
    term at[MAX_TERMS];
} term_list;

/* What the search knows of one term and those before it. */
typedef struct level {
    term term;
    int64_t reach, divisor; /* their highest sum, and what divides every sum */
    /* Only every period-th x leaves a multiple of the previous divisor; the inverse finds one. */
    int64_t period, inverse;
} level;

static void insert(term_list *list, int64_t step, int64_t most)
{
    int i = list->count++;
    for (; i > 0 && list->at[i - 1].step > step; --i)
        list->at[i] = list->at[i - 1];
    list->at[i] = (term){step, most};
}

/* Goes from the last axis, since row-major views then need no sorting. */
static void insert_axes(term_list *list, const uni20_tensor *view, int64_t scale)
{
    for (int axis = view->rank - 1; axis >= 0; --axis)
        if (view->extents[axis] > 1)
            insert(list, llabs(view->strides[axis]) * scale, view->extents[axis] - 1);
}

static int64_t multiply_modulo(int64_t a, int64_t b, int64_t modulus)
{
    return (int64_t)(__extension__(__int128) a * b % modulus);
}

/* Euclid's algorithm: the divisor of the step and `below`, and the step's inverse. */
static level make_level(term next, int64_t reach_below, int64_t below)
{
    int64_t a = next.step, b = below, x = 1, y = 0;
    while (b != 0) {
        const int64_t quotient = a / b, remainder = a % b, z = x - quotient * y;
        a = b;
        b = remainder;
        x = y;
        y = z;
    }
    const int64_t period = below > 0 ? below / a : 1;
    return (level){next, reach_below + next.step * next.most, a, period, x < 0 ? x + period : x};
}

/* Joins terms whose sums together are evenly spaced, and returns the number of levels. */
static int make_levels(level *levels, const term *terms, int count)
{
    int used = 0;
    for (int i = 0; i < count; ++i) {
        const term next = terms[i];
        if (next.step == 0 || next.most == 0)
            continue;
        level *last = used > 0 ? &levels[used - 1] : NULL;
        if (last && next.step % last->term.step == 0 &&
            next.step / last->term.step <= last->term.most + 1) {
            last->term.most += next.step / last->term.step * next.most;
            last->reach += next.step * next.most;
        } else {
            levels[used++] = make_level(next, last ? last->reach : 0, last ? last->divisor : 0);
        }
    }
    return used;
}

/* Tries the largest step first. The target is within the top level's reach, and a multiple of its
 * divisor. The depth is at most MAX_TERMS. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static uni20__overlap search(const level *levels, int top, int64_t target, int *budget)
{
    if (top == 0)
        return UNI20__OVERLAPPING;
    const level *here = &levels[top];
    const int64_t step = here->term.step, excess = target - levels[top - 1].reach;
    const int64_t lowest = excess > 0 ? (excess - 1) / step + 1 : 0;
    const int64_t highest = target / step < here->term.most ? target / step : here->term.most;
    const int64_t residue = multiply_modulo(target / here->divisor, here->inverse, here->period);
    const int64_t first = lowest + (residue - lowest % here->period + here->period) % here->period;
    for (int64_t x = first; x <= highest; x += here->period) {
        if (--*budget < 0)
            return UNI20__UNDECIDED;
        const uni20__overlap found = search(levels, top - 1, target - step * x, budget);
        if (found != UNI20__DISJOINT)
            return found;
    }
    return UNI20__DISJOINT;
}

static uni20__overlap solve(const term *terms, int count, int64_t target, int *budget)
{
    level levels[MAX_TERMS];
    const int top = make_levels(levels, terms, count) - 1;
    if (top < 0)
        return target == 0 ? UNI20__OVERLAPPING : UNI20__DISJOINT;
    if (target > levels[top].reach || target % levels[top].divisor != 0)
        return UNI20__DISJOINT;
    return search(levels, top, target, budget);
}

/* Whether a move of 1 or more along axis k can be undone by moves, either way, along the axes
 * before it, which reach `reach`. Shifting each move to start at zero gives the terms. */
static uni20__overlap can_be_undone(const term_list *axes, int k, int64_t reach, int *budget)
{
    term moves[UNI20_MAX_RANK];
    for (int i = 0; i < k; ++i)
        moves[i] = (term){axes->at[i].step, 2 * axes->at[i].most};
    moves[k] = (term){axes->at[k].step, axes->at[k].most - 1};
    return solve(moves, k + 1, reach - axes->at[k].step, budget);
}

uni20__overlap uni20__self_overlap(const uni20_tensor *view)
{
    term_list axes;
    axes.count = 0;
    insert_axes(&axes, view, 1);
    int budget = SEARCH_STEPS;
    int64_t reach = 0;
    for (int k = 0; k < axes.count; ++k) {
        if (axes.at[k].step <= reach) {
            const uni20__overlap found = can_be_undone(&axes, k, reach, &budget);
            if (found != UNI20__DISJOINT)
                return found;
        }
        reach += axes.at[k].step * axes.at[k].most;
    }
    return UNI20__DISJOINT;
}

/* Counts up from a's lowest unit and down from b's highest, in units of the narrower element. */
uni20__overlap uni20__overlap_of(const uni20__placed *a, const uni20__placed *b)
{
    if (a->end <= b->begin || b->end <= a->begin || a->size == 0 || b->size == 0)
        return UNI20__DISJOINT;
    const int64_t a_size = uni20__dtype_size(a->view->dtype);
    const int64_t b_size = uni20__dtype_size(b->view->dtype);
    const int64_t unit = a_size < b_size ? a_size : b_size;
    term_list terms;
    terms.count = 0;
    insert(&terms, 1, llabs(a_size - b_size) / unit);
    insert_axes(&terms, a->view, a_size / unit);
    insert_axes(&terms, b->view, b_size / unit);
    int budget = SEARCH_STEPS;
    return solve(terms.at, terms.count, (int64_t)((b->end - a->begin) / (uint64_t)unit) - 1,
                 &budget);
}
