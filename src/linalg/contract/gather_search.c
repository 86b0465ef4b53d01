/* The search for a shape. For each core, a box grows from one element while that lowers the cost,
 * and small changes are then tried until none helps. */
#include <math.h>

#include "linalg/contract/gather.h"

enum {
    MOST_CORES = 8,
    MOST_MOVERS = 12,
    MOST_ROUNDS = 6
};

typedef struct search {
    const uni20__gather_problem *problem;
    double cost;
    uni20__gather_shape shape;
    int mover_count, movers[MOST_MOVERS]; /* the axes whose extents are worth changing */
} search;

/* The least extent, up to `most`, that makes as few boxes. Multiples of 8 or 4 keep boxes aligned.
 */
static int balanced(int64_t whole, int most)
{
    if (whole <= most)
        return (int)whole;
    const int64_t multiple = most % 8 == 0 ? 8 : most % 4 == 0 ? 4 : 1;
    const int64_t extent = uni20__divide_up(whole, uni20__divide_up(whole, most));
    return (int)(uni20__divide_up(extent, multiple) * multiple);
}

/* The sequence 1, 2, 3, 4, 6, 8, 12 and so on. */
static int rung(int index)
{
    return index == 0 ? 1 : (index % 2 ? 2 : 3) << (index - 1) / 2;
}

/* The extent that is `steps` rungs above or below. */
static uint16_t moved(int64_t whole, int extent, int steps)
{
    int index = extent < 3 ? extent - 1 : 2 * (int)uni20__bits_below((uint64_t)extent) - 2;
    index += rung(index) < extent;
    for (index += steps; index > 0; index += steps > 0 ? 1 : -1) {
        const int next = balanced(whole, rung(index));
        if (steps > 0 ? next > extent || next == whole : next < extent)
            return (uint16_t)next;
    }
    return 1;
}

static void add_mover(search *s, int axis)
{
    for (int i = 0; i < s->mover_count; ++i)
        if (s->movers[i] == axis)
            return;
    if (s->mover_count < MOST_MOVERS)
        s->movers[s->mover_count++] = axis;
}

/* In each operand and for each kind: the fastest axis that can grow, and if `shrinking` also the
 * slowest that can shrink. */
static void find_movers(search *s, bool shrinking)
{
    const uni20__gather_problem *problem = s->problem;
    s->mover_count = 0;
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k) {
        unsigned growing = 0;
        int last[UNI20__GATHER_KINDS] = {-1, -1, -1, -1};
        for (int i = 0; i < problem->ranks[k]; ++i) {
            const int a = problem->orders[k][i];
            const uni20__problem_axis *axis = &problem->key.axes[a];
            if (s->shape.box[a] < axis->extent && !(growing >> axis->kind & 1)) {
                add_mover(s, a);
                growing |= 1U << axis->kind;
            }
            last[axis->kind] = s->shape.box[a] > 1 ? a : last[axis->kind];
        }
        for (int kind = 0; shrinking && kind < UNI20__GATHER_KINDS; ++kind)
            if (last[kind] >= 0)
                add_mover(s, last[kind]);
    }
}

static bool offer(search *s, const uni20__gather_shape *shape)
{
    const double cost = uni20__gather_cost(s->problem, shape);
    if (!(cost < s->cost))
        return false;
    s->shape = *shape;
    s->cost = cost;
    return true;
}

static bool move(uni20__gather_shape *shape, const search *s, int mover, int steps)
{
    const int a = s->movers[mover];
    const uint16_t before = shape->box[a];
    shape->box[a] = moved(s->problem->key.axes[a].extent, before, steps);
    return shape->box[a] != before;
}

/* Doubles the axis that gives the lowest cost, even if that is higher than before: a core that is
 * mostly padding gains nothing at first. False if none can grow. */
static bool grow(search *s)
{
    const uni20__gather_shape from = s->shape;
    find_movers(s, false);
    s->cost = INFINITY;
    for (int i = 0; i < s->mover_count; ++i) {
        uni20__gather_shape shape = from;
        if (move(&shape, s, i, 2))
            (void)offer(s, &shape);
    }
    return isfinite(s->cost);
}

static bool change_launch(search *s)
{
    bool better = false;
    for (int stages = 2; stages <= UNI20__GATHER_STAGES; ++stages) {
        uni20__gather_shape shape = s->shape;
        shape.stages = (uint8_t)stages;
        better |= stages != s->shape.stages && offer(s, &shape);
    }
    for (uint8_t waves = 0; waves <= 3; ++waves) {
        uni20__gather_shape shape = s->shape;
        shape.waves = waves;
        better |= waves != s->shape.waves && offer(s, &shape);
    }
    uni20__gather_shape shape = s->shape;
    shape.warps = shape.warps == 8 ? 4 : 8;
    return offer(s, &shape) || better;
}

/* Moves one axis, or one up and another down. */
static bool change_box(search *s)
{
    bool better = false;
    find_movers(s, true);
    for (int i = 0; i < s->mover_count; ++i) {
        uni20__gather_shape shape = s->shape;
        better |= move(&shape, s, i, -1) && offer(s, &shape);
        for (int steps = 1; steps <= 2; ++steps) {
            uni20__gather_shape raised = s->shape;
            if (!move(&raised, s, i, steps))
                break;
            bool taken = offer(s, &raised);
            for (int j = 0; j < s->mover_count && !taken; ++j) {
                shape = raised;
                taken = j != i && move(&shape, s, j, -steps) && offer(s, &shape);
            }
            better |= taken;
        }
    }
    return better;
}

/* Whether a core could beat `cost`, by the time that its arithmetic takes with its padding. */
static bool is_promising(const uni20__gather_problem *problem, const uni20__gather_core *core,
                         double cost)
{
    const double *sizes = problem->sizes;
    const double rate =
        core->kind == UNI20__CORE_TENSOR ? problem->rates.tensor_terms : problem->rates.terms;
    return fmax(sizes[UNI20__GATHER_ROWS], core->rows) *
               fmax(sizes[UNI20__GATHER_COLUMNS], core->columns) * sizes[UNI20__GATHER_DEPTH] *
               sizes[UNI20__GATHER_BATCH] <
           cost * rate;
}

static search search_core(const uni20__gather_problem *problem, int core)
{
    search s = {.problem = problem,
                .shape = {.core = (uint8_t)core, .stages = 2, .warps = 8, .waves = 1}};
    for (int a = 0; a < problem->key.count; ++a)
        s.shape.box[a] = 1;
    s.cost = uni20__gather_cost(problem, &s.shape);
    for (search path = s; grow(&path) && path.cost < 1.25 * s.cost;)
        s = path.cost < s.cost ? path : s;
    return s;
}

static void refine(search *s)
{
    for (int round = 0; round < MOST_ROUNDS; ++round) {
        const bool better = change_launch(s);
        if (!change_box(s) && !better)
            break;
    }
}

/* Only the cores that are near the best after growing are refined. */
double uni20__gather_search(uni20__gather_shape *shape, const uni20__gather_problem *problem)
{
    search grown[MOST_CORES];
    int count = 0;
    double best = INFINITY;
    for (int core = 0; core < MOST_CORES && problem->cores[core].rows > 0; ++core) {
        if (!is_promising(problem, &problem->cores[core], best))
            continue;
        grown[count] = search_core(problem, core);
        best = fmin(best, grown[count++].cost);
    }
    const double bar = 1.3 * best;
    best = INFINITY;
    for (search *s = grown; s < grown + count; ++s) {
        if (s->cost <= bar)
            refine(s);
        uni20__gather_geometry geometry;
        if (s->cost < best && uni20__gather_measure(&geometry, problem, &s->shape) &&
            geometry.countable) {
            best = s->cost;
            *shape = s->shape;
        }
    }
    return best;
}
