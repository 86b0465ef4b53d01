/* The time of a gathering contraction. Each resource of a GPU would need some time by itself, and
 * the estimate is a smooth maximum of those. */
#include <math.h>
#include <stdlib.h>

#include "linalg/contract/gather.h"

enum {
    OUT = UNI20__GATHER_OUT,
    ROWS = UNI20__GATHER_ROWS,
    COLUMNS = UNI20__GATHER_COLUMNS,
    DEPTH = UNI20__GATHER_DEPTH,
    BATCH = UNI20__GATHER_BATCH,
    WARP = 32,
    SECTOR = 32,
    SCHEDULERS = 4
};

/* What a warp's work takes from one resource. */
typedef struct prices {
    double step, copy, cut_copy, copied_line, crossed_copy;
    double turn, read, read_word, multiply, tensor_multiply;
    double tile, drain, store, stored_line, stored_sector, join;
} prices;

/* Nanoseconds, fitted to timings of random contractions and shapes on an H100. */
static const struct {
    prices issue, banks, alone;
    double launch, start, latency, arithmetic, tensor_arithmetic, imbalance;
    double read, write, read_gap, write_gap, cache_read, cache_write, partial_write, crowding,
        flight;
    double join_launch, join_bytes;
} fit = {
    .issue = {.step = 27.9,
              .copy = 0.355,
              .cut_copy = 0.0301,
              .copied_line = 0.0262,
              .crossed_copy = 0.00456,
              .turn = 0.00666,
              .read = 0.285,
              .read_word = 0.000909,
              .multiply = 0.193,
              .tensor_multiply = 0.318,
              .tile = 9.09,
              .drain = 1.44,
              .store = 0.00371,
              .stored_line = 0.00535,
              .stored_sector = 0.000715,
              .join = 4.34},
    .banks = {.step = 0.0324,
              .copy = 2.5,
              .cut_copy = 0.353,
              .copied_line = 0.136,
              .crossed_copy = 1.09,
              .turn = 0.0034,
              .read = 0.207,
              .read_word = 0.282,
              .multiply = 0.043,
              .tensor_multiply = 0.0036,
              .tile = 0.0182,
              .drain = 0.532,
              .store = 1.35,
              .stored_line = 0.003,
              .stored_sector = 0.595,
              .join = 5.47},
    .alone = {.step = 475,
              .copy = 10.3,
              .cut_copy = 0.571,
              .copied_line = 1.07,
              .crossed_copy = 3.54,
              .turn = 0.0163,
              .read = 2.42,
              .read_word = 2.06,
              .multiply = 0.842,
              .tensor_multiply = 23.5,
              .tile = 95.3,
              .drain = 9.71,
              .store = 0.164,
              .stored_line = 0.0494,
              .stored_sector = 2.82,
              .join = 94.3},
    .launch = 5420,
    .start = 3660,
    .latency = 789,
    .arithmetic = 1.41,
    .tensor_arithmetic = 1.33,
    .imbalance = 0.162,
    .read = 0.97,
    .write = 1.02,
    .read_gap = 16.8,
    .write_gap = 2.51,
    .cache_read = 0.0261,
    .cache_write = 0.0227,
    .partial_write = 5.09,
    .crowding = 0.309,
    .flight = 415,
    .join_launch = 3780,
    .join_bytes = 1.5,
};

/* The neighbours in memory that a box of an operand consists of. */
typedef struct stretch {
    double bytes;
    double touched; /* the bytes of the sectors that one lies in, for each byte that it needs */
} stretch;

static stretch stretch_of(const uni20__gather_problem *problem, const uni20__gather_shape *shape,
                          int k)
{
    int64_t span = 1, elements = 1;
    int i = 0;
    for (bool whole = true; whole && i < problem->ranks[k]; ++i) {
        const int a = problem->orders[k][i];
        const uni20__problem_axis *axis = &problem->key.axes[a];
        const int64_t stride = llabs(axis->strides[k]);
        if (stride == 0 || (stride - span) * problem->size > SECTOR)
            break;
        span += (shape->box[a] - 1) * stride;
        elements *= shape->box[a];
        whole = shape->box[a] == axis->extent;
    }
    int64_t starts = span;
    for (; i < problem->ranks[k]; ++i)
        starts |= problem->key.axes[problem->orders[k][i]].strides[k];
    const int64_t alignment = (starts & -starts) * problem->size;
    const double bytes = (double)(span * problem->size);
    const double slack = alignment < SECTOR ? (double)(SECTOR - alignment) : 0;
    return (stretch){bytes, (bytes + slack) / (double)(elements * problem->size)};
}

static double host_cost(const uni20__gather_problem *problem, const uni20__gather_shape *shape,
                        const uni20__gather_geometry *geometry)
{
    const double tiles = (double)geometry->tiles, steps = tiles * (double)geometry->chunks;
    const double sums = geometry->shares[OUT].elements;
    double cost = steps * (100 + 60 * geometry->sizes[BATCH] +
                           sums * (1 + 2 * geometry->sizes[DEPTH] / problem->rates.terms));
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k) {
        const uni20__gather_share *share = &geometry->shares[k];
        const stretch of = stretch_of(problem, shape, k);
        const double each =
            1 + problem->size * of.touched * (1 + 128 / of.bytes) / problem->rates.bytes;
        cost += (k == OUT ? tiles : share->fixed ? 1 : steps) * share->elements * each;
    }
    return cost;
}

/* How often a warp does each thing that has a price, in its block's whole life. */
typedef struct tally {
    prices counts;
    double steps, tiles, warps, active_warps;
    double memory_bytes, cache_bytes, bytes_in_flight;
} tally;

static double priced(const prices *counts, const prices *each, double of_warps, double of_units)
{
    return of_warps * (counts->step * each->step + counts->copy * each->copy +
                       counts->cut_copy * each->cut_copy + counts->copied_line * each->copied_line +
                       counts->crossed_copy * each->crossed_copy + counts->tile * each->tile +
                       counts->store * each->store + counts->stored_line * each->stored_line +
                       counts->stored_sector * each->stored_sector + counts->join * each->join) +
           of_units *
               (counts->turn * each->turn + counts->read * each->read +
                counts->read_word * each->read_word + counts->multiply * each->multiply +
                counts->tensor_multiply * each->tensor_multiply + counts->drain * each->drain);
}

/* Whether the copies of a warp run across the lines of the box in shared memory. */
static bool crosses(const uni20__gather_problem *problem, const uni20__gather_geometry *geometry,
                    int k)
{
    if (problem->ranks[k] == 0)
        return false;
    const int a = problem->orders[k][0];
    const int64_t kind = problem->key.axes[a].kind;
    return geometry->core->kind != UNI20__CORE_SCALAR &&
           (geometry->layouts[k].strides[kind] != problem->size ||
            (a > 0 && problem->key.axes[a - 1].kind == kind));
}

static void count_traffic(tally *t, const uni20__gather_problem *problem,
                          const uni20__gather_shape *shape, const uni20__gather_geometry *geometry,
                          int k)
{
    const uni20__gather_share *share = &geometry->shares[k];
    const stretch of = stretch_of(problem, shape, k);
    const double boxes = k == OUT ? t->tiles : share->fixed ? 1 : t->steps;
    const double bytes = (double)share->elements * problem->size;
    const double turns = boxes * share->turns;
    const double lines =
        boxes * bytes * of.touched * (1 / of.bytes + 1.0 / UNI20__BANK_BYTES) / t->warps;
    const double all = problem->elements[k] * problem->size;
    const double moved = boxes * (double)geometry->blocks * bytes * of.touched;
    if (k == OUT) {
        t->counts.store = turns;
        t->counts.stored_line = lines;
        t->counts.stored_sector = boxes * bytes * of.touched / SECTOR / t->warps;
        t->memory_bytes +=
            all * (fit.write + fit.partial_write * (of.touched - 1) + fit.write_gap / of.bytes);
        t->cache_bytes += moved * fit.cache_write * of.touched;
        return;
    }
    t->counts.copy += turns;
    t->counts.cut_copy += share->cut ? turns : 0;
    t->counts.copied_line += lines;
    t->counts.crossed_copy += crosses(problem, geometry, k) ? turns : 0;
    t->memory_bytes += all * (fit.read + fit.read_gap / of.bytes);
    t->cache_bytes += moved * fit.cache_read;
    t->bytes_in_flight += share->fixed ? 0 : bytes * (shape->stages - 1);
}

static void count_arithmetic(tally *t, const uni20__gather_problem *problem,
                             const uni20__gather_geometry *geometry)
{
    const uni20__gather_core *core = geometry->core;
    const bool tensor = core->kind == UNI20__CORE_TENSOR;
    const double turns = t->steps * geometry->depth_turns, sums = core->rows * core->columns;
    const double parts = uni20_dtype_is_complex((uni20_dtype)problem->key.dtype) ? 4 : 1;
    const double elements = (core->rows + core->columns) / (tensor ? 4.0 : 1.0);
    t->counts.step = t->steps;
    t->counts.tile = t->tiles;
    t->counts.turn = turns;
    t->counts.read =
        turns * elements * (core->kind == UNI20__CORE_VECTOR ? problem->size / 16.0 : 1);
    t->counts.read_word = turns * elements * problem->size / 4;
    t->counts.multiply = tensor ? 0 : turns * sums * parts;
    t->counts.tensor_multiply = tensor ? turns * sums * parts / 128 : 0;
    t->counts.drain = t->tiles * sums / (tensor ? WARP : 1);
    const int groups = geometry->units[DEPTH];
    t->counts.join =
        t->tiles * (uni20__bits_below((uint64_t)groups) +
                    (groups - 1.0) * geometry->layouts[OUT].strides[DEPTH] / geometry->threads / 2);
}

static double gpu_cost(const uni20__gather_problem *problem, const uni20__gather_shape *shape,
                       const uni20__gather_geometry *geometry)
{
    const uni20__machine *machine = &problem->key.machine;
    const bool tensor = geometry->core->kind == UNI20__CORE_TENSOR;
    const int *units = geometry->units;
    const double blocks = (double)geometry->blocks, slices = (double)geometry->slices;
    const double jobs = (double)geometry->tiles * slices;
    tally t = {.tiles = jobs / blocks, .warps = geometry->threads / (double)WARP};
    t.steps = t.tiles * ceil((double)geometry->chunks / slices);
    t.active_warps =
        ceil(units[ROWS] * units[COLUMNS] * units[DEPTH] * units[BATCH] / (tensor ? 1.0 : WARP));
    count_arithmetic(&t, problem, geometry);
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
        count_traffic(&t, problem, shape, geometry, k);

    /* The blocks' worth of work on the busiest multiprocessor, side by side and in a row. */
    const double load = ceil(jobs / machine->processors) / t.tiles;
    const double in_a_row = ceil(jobs / machine->processors / geometry->resident) / t.tiles;
    const double side_by_side = fmin(geometry->resident, blocks / machine->processors);
    const double even = ceil(t.active_warps / SCHEDULERS) * SCHEDULERS;
    const double busy = t.active_warps + fit.imbalance * (even - t.active_warps);
    const double terms =
        t.counts.turn * geometry->core->rows * geometry->core->columns * (tensor ? 8 : WARP);
    const double arithmetic = load * busy * terms * machine->processors *
                              (tensor ? fit.tensor_arithmetic / problem->rates.tensor_terms
                                      : fit.arithmetic / problem->rates.terms);
    const double issue = load * priced(&t.counts, &fit.issue, t.warps, busy);
    const double banks = load * priced(&t.counts, &fit.banks, t.warps, t.active_warps);
    const double alone = in_a_row * (fit.start + priced(&t.counts, &fit.alone, 1, 1));
    const double waiting = in_a_row * t.steps * fit.latency / (shape->stages - 1);
    /* Copies in flight need room in the cache, which shared memory takes away. */
    const double filled = side_by_side * geometry->shared_bytes / machine->shared_bytes;
    const double memory = t.memory_bytes / problem->rates.bytes *
                          (1 + fit.crowding * filled * filled * filled * filled +
                           fit.flight / (side_by_side * t.bytes_in_flight + 32768));
    const double cache = t.cache_bytes / machine->processors;
    const double times[] = {arithmetic, issue, banks, alone, waiting, memory, cache};
    const double slice_bytes = slices * problem->elements[OUT] * problem->size;
    return fit.launch + uni20__smooth_max(times, sizeof times / sizeof *times) +
           (slices > 1 ? fit.join_launch + fit.join_bytes * slice_bytes / problem->rates.bytes : 0);
}

double uni20__gather_cost(const uni20__gather_problem *problem, const uni20__gather_shape *shape)
{
    uni20__gather_geometry geometry;
    if (!uni20__gather_measure(&geometry, problem, shape))
        return INFINITY;
    return (geometry.core->kind == UNI20__CORE_HOST ? host_cost : gpu_cost)(problem, shape,
                                                                            &geometry);
}
