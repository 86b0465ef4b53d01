/* From the geometry of a gathering contraction to its kernel's parameters. */
#include <stdlib.h>

#include "linalg/contract/gather.h"

enum {
    OUT = UNI20__GATHER_OUT,
    ROWS = UNI20__GATHER_ROWS,
    COLUMNS = UNI20__GATHER_COLUMNS,
    DEPTH = UNI20__GATHER_DEPTH,
    RUN = 256, /* terms that single precision adds before it starts afresh */
    SPOT_BYTES = 16
};

typedef struct draft {
    uni20__gather *params;
    const uni20__gather_problem *problem;
    const uni20__gather_shape *shape;
    const uni20__gather_geometry *geometry;
    int32_t spacings[UNI20__GATHER_AXES];
    int32_t fields[UNI20__GATHER_AXES]; /* the lowest bit of an axis's field, or 0 */
} draft;

static void number_indices(draft *d)
{
    uni20__gather *params = d->params;
    int sizes[UNI20__GATHER_KINDS] = {1, 1, 1, 1};
    uint32_t field = 1;
    params->room = params->guards = 0;
    for (int a = 0; a < d->problem->key.count; ++a) {
        const uni20__problem_axis *axis = &d->problem->key.axes[a];
        const uint32_t extent = d->shape->box[a];
        d->spacings[a] = uni20__gather_spacing(d->problem, d->shape, a, sizes[axis->kind]);
        sizes[axis->kind] = d->spacings[a] * (int)extent;
        d->fields[a] = 0;
        if (axis->extent % extent == 0)
            continue;
        const uint32_t guard = field << uni20__bits_below(extent);
        d->fields[a] = (int32_t)field;
        params->guards |= guard;
        params->room |= guard | (extent - 1) * field;
        field = guard << 1;
    }
}

static void add_axis(uni20__walk *walk, int *count, int extent, uni20__spot stride, int factor)
{
    if (extent == 1)
        return;
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
        stride.of[k] *= factor;
    walk->axes[walk->thread_axes + walk->turn_axes] =
        (uni20__spot_axis){uni20__divisor32_of((uint32_t)extent), stride};
    ++*count;
}

static void describe_walk(const draft *d, int k)
{
    const uni20__gather_share *share = &d->geometry->shares[k];
    uni20__walk *walk = &d->params->walks[k];
    walk->thread_axes = walk->turn_axes = 0;
    walk->threads = walk->full_threads = (uint32_t)share->threads;
    walk->turns = walk->fewer_turns = (uint32_t)share->turns;
    uni20__spot split = {{0}};
    int split_extent = 1;
    for (int i = 0; i < d->problem->ranks[k]; ++i) {
        const int a = d->problem->orders[k][i], extent = d->shape->box[a];
        const uni20__problem_axis *axis = &d->problem->key.axes[a];
        if (extent == 1)
            continue;
        const uni20__spot stride = {{(int32_t)axis->strides[k],
                                     d->spacings[a] * d->geometry->layouts[k].strides[axis->kind],
                                     d->fields[a]}};
        if (i == share->whole_axes) {
            split = stride;
            split_extent = extent;
        }
        add_axis(walk, i <= share->whole_axes ? &walk->thread_axes : &walk->turn_axes,
                 i == share->whole_axes ? share->part : extent, stride, 1);
    }
    const int rounds = (split_extent - 1) / share->part + 1;
    add_axis(walk, &walk->turn_axes, rounds, split, share->part);
    walk->full_threads -=
        (uint32_t)((rounds * share->part - split_extent) * (share->threads / share->part));
    walk->fewer_turns -= walk->turns / (uint32_t)rounds;
}

/* Neighbouring units have neighbouring pieces. */
static void describe_units(const draft *d)
{
    uni20__gather *params = d->params;
    const uni20__gather_geometry *geometry = d->geometry;
    const bool tensor = geometry->core->kind == UNI20__CORE_TENSOR;
    const int width =
        geometry->core->kind == UNI20__CORE_VECTOR ? UNI20__VECTOR_BYTES / d->problem->size : 1;
    params->units = 1;
    for (int kind = 0; kind < UNI20__GATHER_KINDS; ++kind) {
        const int units = geometry->units[kind];
        params->units *= (uint32_t)units;
        params->sizes[kind] = geometry->sizes[kind];
        params->unit_axes[kind].extent = uni20__divisor32_of((uint32_t)units);
        for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k) {
            const int piece = kind == ROWS                          ? (tensor ? 16 : width)
                              : kind == COLUMNS                     ? (tensor ? 8 : width)
                              : kind == DEPTH && tensor && k != OUT ? 8
                                                                    : 1;
            const int32_t stride = geometry->layouts[k].strides[kind];
            params->unit_axes[kind].stride.of[k] = piece * stride;
            params->layouts[k].strides[kind] = stride;
            params->layouts[k].leaps[kind] = units * piece * stride;
        }
    }
    params->groups = geometry->units[DEPTH];
    params->depth_turns = geometry->depth_turns;
}

/* How far neighbouring boxes along an axis lie apart, in the operand that matters most. Boxes that
 * share the larger input are not apart at all. */
static double distance_along(const draft *d, int a)
{
    const uni20__gather_problem *problem = d->problem;
    const uni20__problem_axis *axis = &problem->key.axes[a];
    if (axis->strides[UNI20__GATHER_LEFT] == 0 && axis->kind != DEPTH &&
        4 * problem->elements[UNI20__GATHER_LEFT] > problem->elements[OUT])
        return 0;
    double nearest = 0;
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k) {
        const double distance =
            d->shape->box[a] * (double)llabs(axis->strides[k]) / problem->elements[k];
        nearest = distance > 0 && (nearest == 0 || distance < nearest) ? distance : nearest;
    }
    return nearest;
}

/* Blocks that run at the same time get boxes that lie close together, so that they share the
 * memory's pages and the cache's lines. Gives the number of axes. */
static int describe_grid(const draft *d, uni20__gather_axis *grid, bool summed)
{
    double distances[UNI20__GATHER_GRID_AXES];
    int count = 0;
    for (int a = 0; a < d->problem->key.count; ++a) {
        const uni20__problem_axis *axis = &d->problem->key.axes[a];
        const int64_t extent = d->shape->box[a];
        if ((axis->kind == DEPTH) != summed || extent == axis->extent)
            continue;
        const double distance = distance_along(d, a);
        int place = count++;
        for (; place > 0 && distances[place - 1] > distance; --place) {
            distances[place] = distances[place - 1];
            grid[place] = grid[place - 1];
        }
        const int64_t boxes = uni20__divide_up(axis->extent, extent);
        distances[place] = distance;
        grid[place].count = uni20__divisor32_of((uint32_t)boxes);
        grid[place].shortfall = (uint32_t)((boxes * extent - axis->extent) * d->fields[a]);
        for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
            grid[place].strides[k] = extent * axis->strides[k] * d->problem->size;
    }
    return count;
}

/* The stages come first, then the sums, and then the tables. */
static void describe_memory(const draft *d)
{
    uni20__gather *params = d->params;
    const uni20__gather_geometry *geometry = d->geometry;
    params->stages = geometry->core->kind == UNI20__CORE_HOST ? 1 : d->shape->stages;
    params->stages_bytes = (uint32_t)geometry->stages_bytes;
    uint32_t start = 0, end = (uint32_t)geometry->shared_bytes;
    for (int k = UNI20__GATHER_OPERANDS; k-- > 0;) {
        const uni20__gather_share *share = &geometry->shares[k];
        uni20__walk *walk = &params->walks[k];
        walk->table = end -= walk->turns * SPOT_BYTES;
        walk->start = k == OUT && geometry->reuses_stages ? 0 : start;
        walk->stage_bytes = share->fixed ? 0 : (uint32_t)share->bytes;
        start += (uint32_t)(share->bytes * (share->fixed ? 1 : params->stages));
    }
}

void uni20__gather_describe(uni20__gather *params, const uni20__gather_problem *problem,
                            const uni20__gather_shape *shape,
                            const uni20__gather_geometry *geometry)
{
    draft d = {.params = params, .problem = problem, .shape = shape, .geometry = geometry};
    number_indices(&d);
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
        describe_walk(&d, k);
    describe_units(&d);
    describe_memory(&d);
    params->tile_axes = describe_grid(&d, params->axes, false);
    params->chunk_axes = describe_grid(&d, params->axes + params->tile_axes, true);
    params->tiles = (uint32_t)geometry->tiles;
    params->chunks = (uint32_t)geometry->chunks;
    params->slices = (uint32_t)geometry->slices;
    params->slice_chunks =
        uni20__divisor32_of((uint32_t)uni20__divide_up(geometry->chunks, geometry->slices));
    const bool runs = uni20__is_single((uni20_dtype)problem->key.dtype) && !geometry->reuses_stages;
    const uint64_t run_chunks = (uint64_t)uni20__divide_up(RUN, geometry->depth_turns);
    params->run_mask = runs ? (1U << uni20__bits_below(run_chunks)) - 1 : UINT32_MAX;
}
