#include "plan/tile_shape.h"

#include <math.h>
#include <string.h>

enum {
    SECTOR_BYTES = 32,      /* the least that memory moves */
    LINE_BYTES = 128,       /* what one cache request can carry */
    AMPLE_RUN_BYTES = 4096, /* half of this still moves at full speed */
    PROPOSALS = 3
};

/* What starting a tile costs, and a run of the output that shares a sector with its neighbour. The
 * unit is the cost of starting any run. They are fitted to timings on an H100. */
static const double tile_cost = 16, shared_sector_cost = 32;

/* The fewest steps of `step` bytes that make a multiple of `bytes`, a power of two. */
static int period(int step, int bytes)
{
    const int factor = step & -step;
    return factor >= bytes ? 1 : bytes / factor;
}

/* Where to cut an axis that has `room` for only a part of it. Prefers parts of even length that end
 * on a line, else on a sector. `step` is the bytes that each index adds to the run. */
static int cut_length(int64_t extent, int room, int step)
{
    const int64_t parts = uni20__divide_up(extent, room);
    const int even = (int)uni20__divide_up(extent, parts);
    for (int bytes = LINE_BYTES; bytes >= SECTOR_BYTES; bytes /= 2) {
        const int unit = period(step, bytes);
        const int above = (even + unit - 1) & -unit;
        if (above <= room)
            return above;
        if (room >= 4 * unit || (bytes == SECTOR_BYTES && room >= unit))
            return room & -unit;
    }
    return even;
}

/* Lengthens an operand's run as far as a tile of `capacity` elements allows. */
static void grow(uni20__tile_shape *shape, const uni20__loop *loop, int operand, int capacity)
{
    int step = loop->element_sizes[operand];
    for (int i = 0; i < loop->rank; ++i) {
        const int axis = shape->orders[operand][i];
        const int64_t extent = loop->axes[axis].extent;
        int *length = &shape->lengths[axis];
        if (*length < extent) {
            const int others = shape->volume / *length;
            const int room = capacity / others;
            if (room <= *length)
                return;
            const int longer = extent <= room ? (int)extent : cut_length(extent, room, step);
            *length = longer > *length ? longer : *length;
            shape->volume = others * *length;
        }
        if (*length < extent)
            return;
        step *= *length;
    }
}

/* Gives operand 0 a run of up to 2^lead elements, shares the rest of the 2^bits among the `rivals`
 * that have other orders, and hands what they leave back to operand 0. */
static void propose(uni20__tile_shape *shape, const uni20__loop *loop, int lead, int bits,
                    int rivals)
{
    shape->volume = 1;
    for (int a = 0; a < loop->rank; ++a)
        shape->lengths[a] = 1;
    grow(shape, loop, 0, 1 << lead);
    for (int k = 1, served = 0; served < rivals; ++k)
        if (shape->distinct[k])
            grow(shape, loop, k, 1 << (lead + (bits - lead) * ++served / rivals));
    grow(shape, loop, 0, 1 << bits);
    for (int a = 0; a < loop->rank; ++a)
        shape->counts[a] = uni20__divide_up(loop->axes[a].extent, shape->lengths[a]);
}

/* The cost, for each element, of starting an operand's runs. */
static double run_cost(const uni20__tile_shape *shape, const uni20__loop *loop, int operand)
{
    const uint8_t *order = shape->orders[operand];
    double elements = 1;
    int i = 0;
    for (; i < loop->rank - 1 && shape->counts[order[i]] == 1; ++i)
        elements *= shape->lengths[order[i]];
    const uni20__loop_axis *cut = &loop->axes[order[i]];
    elements *= (double)cut->extent / (double)shape->counts[order[i]];
    if (operand > 0)
        return 1 / elements;

    uint64_t starts = SECTOR_BYTES | (uintptr_t)loop->data[0] |
                      (uint64_t)shape->lengths[order[i]] * (uint64_t)cut->strides[0];
    while (++i < loop->rank)
        starts |= (uint64_t)loop->axes[order[i]].strides[0];
    const double unaligned = 1 - (double)(starts & -starts) / SECTOR_BYTES;
    return (1 + shared_sector_cost * unaligned) / elements;
}

static double cost(const uni20__tile_shape *shape, const uni20__loop *loop)
{
    double total = tile_cost / (double)loop->size;
    for (int a = 0; a < loop->rank; ++a)
        total *= (double)shape->counts[a];
    for (int k = 0; k < loop->operands; ++k)
        total += run_cost(shape, loop, k);
    return total;
}

/* Gives the number of different orders besides operand 0's. */
static int find_orders(uni20__tile_shape *shape, const uni20__loop *loop)
{
    int rivals = 0;
    for (int k = 0; k < loop->operands; ++k) {
        uni20__loop_order(shape->orders[k], loop, k);
        shape->distinct[k] = true;
        for (int earlier = 0; earlier < k; ++earlier)
            if (memcmp(shape->orders[earlier], shape->orders[k], (size_t)loop->rank) == 0)
                shape->distinct[k] = false;
        rivals += k > 0 && shape->distinct[k];
    }
    return rivals;
}

/* A tile that is cut along just one axis, and is long there, streams. It does better at half the
 * length, which keeps the tiles in flight closer together. */
static void shorten_stream(uni20__tile_shape *shape, const uni20__loop *loop)
{
    int cuts = 0, axis = 0;
    for (int a = 0; a < loop->rank; ++a) {
        if (shape->lengths[a] > 1 && shape->counts[a] > 1) {
            ++cuts;
            axis = a;
        }
    }
    const int length = shape->lengths[axis], size = loop->element_sizes[0];
    if (cuts != 1 || length * size < AMPLE_RUN_BYTES)
        return;
    shape->lengths[axis] = cut_length(loop->axes[axis].extent, length / 2, size);
    shape->counts[axis] = uni20__divide_up(loop->axes[axis].extent, shape->lengths[axis]);
    shape->volume = shape->volume / length * shape->lengths[axis];
}

void uni20__tile_shape_choose(uni20__tile_shape *shape, const uni20__loop *loop, int capacity)
{
    const int rivals = find_orders(shape, loop);
    const int bits = __builtin_ctz((unsigned)capacity);
    const int fair = (bits + rivals) / (rivals + 1);
    /* With one order, or with one tile, there is nothing to choose. */
    if (rivals == 0 || loop->size <= capacity) {
        propose(shape, loop, bits, bits, 0);
        return;
    }
    int best = fair;
    double lowest = INFINITY;
    for (int lead = fair; lead < fair + PROPOSALS && lead <= bits; ++lead) {
        propose(shape, loop, lead, bits, rivals);
        const double estimate = cost(shape, loop);
        if (estimate < lowest) {
            best = lead;
            lowest = estimate;
        }
    }
    propose(shape, loop, best, bits, rivals);
    shorten_stream(shape, loop);
}
