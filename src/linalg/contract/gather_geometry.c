/* What follows from the shape of a gathering contraction: its threads, memory and blocks. */
#include <stdlib.h>

#include <uni20/config.h>

#include "linalg/contract/gather.h"
#include "tensor/layout.h"

enum {
    OUT = UNI20__GATHER_OUT,
    LEFT = UNI20__GATHER_LEFT,
    RIGHT = UNI20__GATHER_RIGHT,
    ROWS = UNI20__GATHER_ROWS,
    COLUMNS = UNI20__GATHER_COLUMNS,
    DEPTH = UNI20__GATHER_DEPTH,
    BATCH = UNI20__GATHER_BATCH,

    WARP = 32,
    TENSOR_DEPTH = 8,
    LEAST_THREADS = 128,
    REGISTERS = 65536,
    RESIDENT_THREADS = 2048,
    RESERVED_BYTES = 1024, /* the shared memory that CUDA takes for each block */
    SPOT_BYTES = 16,
    DEEP = 4,             /* chunks from which a block takes just one tile */
    LONGEST_SINGLE = 2048 /* terms that single precision adds in one run, if runs cost memory */
};

static const uni20__gather_core host_cores[] = {{NULL, UNI20__CORE_HOST, 1, 1, 0}, {0}};

/* An axis that does not move comes last. */
static uint64_t distance(const uni20__gather_key *key, int axis, int operand)
{
    return (uint64_t)llabs(key->axes[axis].strides[operand]) - 1;
}

static void sort_axes(uni20__gather_problem *problem, int k)
{
    const uni20__gather_key *key = &problem->key;
    uint8_t *order = problem->orders[k];
    problem->ranks[k] = 0;
    problem->elements[k] = 1;
    for (int a = 0; a < key->count; ++a) {
        if (!uni20__gather_has(k, key->axes[a].kind))
            continue;
        int place = problem->ranks[k]++;
        for (; place > 0 && distance(key, order[place - 1], k) > distance(key, a, k); --place)
            order[place] = order[place - 1];
        order[place] = (uint8_t)a;
        problem->elements[k] *= key->axes[a].strides[k] ? (double)key->axes[a].extent : 1;
    }
}

void uni20__gather_survey(uni20__gather_problem *problem)
{
    const uni20__gather_key *key = &problem->key;
    problem->rates = uni20__rates_of(&key->machine, (uni20_dtype)key->dtype);
    problem->size = (int)uni20__dtype_size((uni20_dtype)key->dtype);
    problem->cores = host_cores;
#if UNI20_WITH_CUDA
    if (key->machine.processors > 0)
        problem->cores = uni20__gather_cores[key->dtype - UNI20_F32];
#endif
    for (int kind = 0; kind < UNI20__GATHER_KINDS; ++kind)
        problem->sizes[kind] = 1;
    for (int a = 0; a < key->count; ++a)
        problem->sizes[key->axes[a].kind] *= (double)key->axes[a].extent;
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
        sort_axes(problem, k);
    const int fastest = problem->ranks[RIGHT] > 0 ? problem->orders[RIGHT][0] : 0;
    problem->crossing =
        fastest > 0 && key->axes[fastest].kind == DEPTH && key->axes[fastest - 1].kind == DEPTH
            ? fastest
            : -1;
}

/* A term of zero after each line keeps the copies along the crossing axis off one bank. */
int uni20__gather_spacing(const uni20__gather_problem *problem, const uni20__gather_shape *shape,
                          int axis, int before)
{
    return before + (axis == problem->crossing && shape->box[axis] > 2 && before % 8 == 0 &&
                     problem->cores[shape->core].kind == UNI20__CORE_SCALAR);
}

static int up(int count, int each)
{
    return (count + each - 1) / each;
}

static int least(int x, int y)
{
    return x < y ? x : y;
}

static bool cut_into_boxes(uni20__gather_geometry *made, const uni20__gather_problem *problem,
                           const uni20__gather_shape *shape)
{
    int grid_axes = 0;
    uint32_t field_bits = 0;
    double boxes[UNI20__GATHER_KINDS] = {1, 1, 1, 1};
    unsigned cut = 0;
    for (int kind = 0; kind < UNI20__GATHER_KINDS; ++kind)
        made->sizes[kind] = 1;
    for (int a = 0; a < problem->key.count; ++a) {
        const uni20__problem_axis *axis = &problem->key.axes[a];
        int *size = &made->sizes[axis->kind];
        *size = uni20__gather_spacing(problem, shape, a, *size) * shape->box[a];
        if (*size > UNI20__GATHER_BOX)
            return false;
        const int64_t count = shape->box[a] == 1 ? axis->extent
                              : shape->box[a] == axis->extent
                                  ? 1
                                  : uni20__divide_up(axis->extent, shape->box[a]);
        boxes[axis->kind] *= (double)count;
        grid_axes += count > 1;
        if (count * shape->box[a] != axis->extent) {
            field_bits += uni20__bits_below(shape->box[a]) + 1;
            cut |= 1U << axis->kind;
        }
    }
    const double tiles = boxes[ROWS] * boxes[COLUMNS] * boxes[BATCH];
    if (field_bits > 31 || tiles * boxes[DEPTH] > 0x1p48)
        return false;
    made->countable = grid_axes <= UNI20__GATHER_GRID_AXES && tiles * boxes[DEPTH] <= 0x1p30;
    made->tiles = (int64_t)tiles;
    made->chunks = (int64_t)boxes[DEPTH];
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k) {
        uni20__gather_share *share = &made->shares[k];
        *share = (uni20__gather_share){.fixed = k != OUT};
        for (int kind = 0; kind < UNI20__GATHER_KINDS; ++kind) {
            share->fixed &= !uni20__gather_has(k, kind) || boxes[kind] == 1;
            share->cut |= uni20__gather_has(k, kind) && cut >> kind & 1;
        }
    }
    return true;
}

/* The units that the tile leaves over become groups. */
static bool assign_units(uni20__gather_geometry *made, const uni20__gather_shape *shape)
{
    const uni20__gather_core *core = made->core;
    const bool tensor = core->kind == UNI20__CORE_TENSOR, host = core->kind == UNI20__CORE_HOST;
    int *units = made->units;
    units[ROWS] = up(made->sizes[ROWS], core->rows);
    units[COLUMNS] = up(made->sizes[COLUMNS], core->columns);
    units[BATCH] = made->sizes[BATCH];
    const int most = host ? UNI20__GATHER_BOX : tensor ? shape->warps : shape->warps * WARP;
    if ((int64_t)units[ROWS] * units[COLUMNS] * units[BATCH] > most)
        return false;
    const int of_tile = units[ROWS] * units[COLUMNS] * units[BATCH];
    const int depth = up(made->sizes[DEPTH], tensor ? TENSOR_DEPTH : 1);
    made->depth_turns = up(depth, host ? 1 : least(most / of_tile, depth));
    units[DEPTH] = up(depth, made->depth_turns);
    const int threads = up(of_tile * units[DEPTH], tensor ? 1 : WARP) * WARP;
    made->threads = host                      ? UNI20__GATHER_THREADS
                    : threads < LEAST_THREADS ? LEAST_THREADS
                                              : threads;
    return true;
}

/* Offsets within a box must fit 32 bits. */
static bool share_box(uni20__gather_share *share, const uni20__gather_problem *problem,
                      const uni20__gather_shape *shape, int k, int threads)
{
    double reach = 0;
    share->elements = share->part = share->threads = share->turns = 1;
    for (int i = 0; i < problem->ranks[k]; ++i) {
        const int a = problem->orders[k][i], extent = shape->box[a];
        if ((share->elements *= extent) > UNI20__GATHER_BOX)
            return false;
        reach += (extent - 1) * (double)llabs(problem->key.axes[a].strides[k]);
        if (share->elements <= threads) {
            share->whole_axes = i + 1;
            share->threads = share->elements;
        } else if (i == share->whole_axes) {
            share->turns = up(extent, threads / share->threads);
            share->part = up(extent, share->turns);
            share->threads *= share->part;
        } else {
            share->turns *= extent;
        }
    }
    return reach < 0x1p30;
}

/* The pitch that suits a core's reads, for lines of `length` elements of the kind `inner`. */
static int pitch_of(uni20__core_kind core, int length, int size, int inner)
{
    const int pack = UNI20__VECTOR_BYTES / size;
    switch (core) {
    case UNI20__CORE_VECTOR:
        return (up(length, pack) | 1) * pack;
    case UNI20__CORE_TENSOR:
        return length + (inner == DEPTH ? 4 : 2 * pack);
    default:
        return length | 1;
    }
}

/* Where the core allows, the input's fastest kind of axis stays the fastest. Gives the bytes. */
static int64_t lay_out_input(uni20__gather_geometry *made, const uni20__gather_problem *problem,
                             int k)
{
    const uni20__core_kind core = made->core->kind;
    const int own = k == LEFT ? ROWS : COLUMNS, size = problem->size;
    const int terms = core == UNI20__CORE_TENSOR ? TENSOR_DEPTH : 1;
    int64_t fastest = problem->ranks[k] ? problem->key.axes[problem->orders[k][0]].kind : own;
    if (core == UNI20__CORE_VECTOR || (fastest == BATCH && core != UNI20__CORE_SCALAR))
        fastest = own;
    const int order[] = {(int)fastest, fastest == own ? DEPTH : own,
                         fastest == BATCH ? DEPTH : BATCH};
    int lengths[UNI20__GATHER_KINDS];
    lengths[own] = made->units[own] * (k == LEFT ? made->core->rows : made->core->columns);
    lengths[DEPTH] = made->units[DEPTH] * made->depth_turns * terms;
    lengths[BATCH] = made->units[BATCH];
    if ((int64_t)lengths[own] * lengths[DEPTH] * lengths[BATCH] > 2 * UNI20__GATHER_BOX)
        return INT32_MAX;
    uni20__gather_layout *layout = &made->layouts[k];
    *layout = (uni20__gather_layout){0};
    int stride = 1;
    for (int i = 0; i < 3; ++i) {
        layout->strides[order[i]] = stride * size;
        stride *= lengths[order[i]];
        stride = i == 0 || core != UNI20__CORE_TENSOR ? pitch_of(core, stride, size, order[i])
                                                      : stride + 1;
    }
    return up(stride * size, UNI20__VECTOR_BYTES) * UNI20__VECTOR_BYTES;
}

/* The next pitch that is about odd once the kernel has skewed it. */
static int skewed_pitch(int length, int banks)
{
    while ((length + (length + banks / 2) / banks) % 2 == 0)
        ++length;
    return length;
}

static int lay_out_sums(uni20__gather_geometry *made, int size)
{
    const int banks = UNI20__BANK_BYTES / size;
    uni20__gather_layout *layout = &made->layouts[OUT];
    *layout = (uni20__gather_layout){.strides[ROWS] = 1};
    int stride = made->units[ROWS] * made->core->rows;
    const int columns = made->units[COLUMNS] * made->core->columns;
    layout->strides[COLUMNS] = stride = columns > 1 ? skewed_pitch(stride, banks) : stride;
    stride *= columns;
    layout->strides[BATCH] = stride = made->units[BATCH] > 1 ? skewed_pitch(stride, banks) : stride;
    stride *= made->units[BATCH];
    layout->strides[DEPTH] = stride = made->units[DEPTH] > 1 ? skewed_pitch(stride, banks) : stride;
    stride *= made->units[DEPTH];
    return up((stride + stride / banks) * size, UNI20__VECTOR_BYTES) * UNI20__VECTOR_BYTES;
}

/* Sums that are laid out in several runs need memory of their own. */
static bool needs_runs(const uni20__gather_geometry *made, const uni20__gather_problem *problem,
                       const uni20__gather_shape *shape)
{
    const int64_t slices = shape->waves * (int64_t)problem->key.machine.processors / made->tiles;
    return uni20__is_single((uni20_dtype)problem->key.dtype) &&
           made->chunks * made->depth_turns > LONGEST_SINGLE * (slices > 1 ? slices : 1);
}

static bool fit_memory(uni20__gather_geometry *made, const uni20__gather_problem *problem,
                       const uni20__gather_shape *shape)
{
    const bool host = made->core->kind == UNI20__CORE_HOST;
    const int64_t most = host ? UNI20__GATHER_HOST_BYTES
                              : problem->key.machine.shared_bytes - UNI20__GATHER_STATIC_BYTES;
    int64_t stages = 0, tables = 0;
    for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k) {
        uni20__gather_share *share = &made->shares[k];
        if (!share_box(share, problem, shape, k, made->threads))
            return false;
        share->bytes =
            k == OUT ? lay_out_sums(made, problem->size) : (int)lay_out_input(made, problem, k);
        stages += k == OUT ? 0 : (int64_t)share->bytes * (share->fixed || host ? 1 : shape->stages);
        tables += (int64_t)share->turns * SPOT_BYTES;
    }
    const int64_t sums = made->shares[OUT].bytes;
    made->reuses_stages =
        !host && made->chunks >= DEEP && shape->waves > 0 && !needs_runs(made, problem, shape);
    const int64_t all = tables + (!made->reuses_stages ? stages + sums
                                  : stages > sums      ? stages
                                                       : sums);
    if (all > most)
        return false;
    made->stages_bytes = (int)stages;
    made->shared_bytes = (int)all;
    return true;
}

/* The slices' results take at most an eighth of the inputs' memory. */
static void spread(uni20__gather_geometry *made, const uni20__gather_problem *problem,
                   const uni20__gather_shape *shape)
{
    const uni20__machine *machine = &problem->key.machine;
    made->resident = 1;
    made->slices = made->blocks = 1;
    if (made->core->kind == UNI20__CORE_HOST)
        return;
    const int each = made->shared_bytes + UNI20__GATHER_STATIC_BYTES + RESERVED_BYTES;
    const int by_memory = (machine->shared_bytes + RESERVED_BYTES) / each;
    const int warps = 4 * (REGISTERS / 4 / (WARP * made->core->registers));
    made->resident = least(by_memory, least(warps * WARP, RESIDENT_THREADS) / made->threads);
    const int64_t room = (int64_t)made->resident * machine->processors;
    if (made->chunks < DEEP || shape->waves == 0) {
        made->blocks = made->tiles < room ? made->tiles : room;
        return;
    }
    const double most =
        (problem->elements[LEFT] + problem->elements[RIGHT]) / 8 / problem->elements[OUT];
    int64_t slices = shape->waves * room / made->tiles;
    slices = (double)slices > most ? (int64_t)most : slices;
    if (slices > 1)
        made->slices = uni20__divide_up(made->chunks, uni20__divide_up(made->chunks, slices));
    made->blocks = made->tiles * made->slices;
}

bool uni20__gather_measure(uni20__gather_geometry *made, const uni20__gather_problem *problem,
                           const uni20__gather_shape *shape)
{
    made->core = &problem->cores[shape->core];
    if (!cut_into_boxes(made, problem, shape) || !assign_units(made, shape) ||
        !fit_memory(made, problem, shape))
        return false;
    spread(made, problem, shape);
    return true;
}
