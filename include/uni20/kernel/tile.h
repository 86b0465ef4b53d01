/* Tile plans: the tables from which a block of threads finds its elements. docs/kernels.md explains
 * them. They hold no pointer, and are right for any operands of the same layouts. */
#ifndef UNI20_KERNEL_TILE_H
#define UNI20_KERNEL_TILE_H

#include <uni20/kernel/divisor.h>
#include <uni20/kernel/loop.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__TILE_THREADS = 256,
    UNI20__TILE_COLUMN_AXES = 8, /* each at least doubles the columns, of which a thread has one */
    UNI20__TILE_ROWS = 32,       /* over half the threads have a column, so 4096 elements fit */
    UNI20__TILE_ROW_BATCH = 4,   /* the rows are padded to a multiple of this */
    UNI20__TILE_GRID_AXES = 30   /* each at least doubles the tiles, which are below 2^31 */
};

/* The `indices` of a row that only pads: a guard bit above all the fields. */
#define UNI20__TILE_SPARE_ROW (UINT32_C(1) << 31)

/* Where an element lies, relative to its tile's first. Slots add: element = column + row. */
typedef struct uni20__tile_slot {
    UNI20__ALIGNAS(16) int64_t offset; /* in the operand, in bytes */
    uint32_t place;                    /* in the staged tile, in elements */
    uint32_t indices;                  /* one bit field an axis, each below a guard bit */
} uni20__tile_slot;

/* How the threads go through one operand's tile, in that operand's memory order. Each has a column,
 * which it decodes from its index, and they visit the rows together. */
typedef struct uni20__tile_walk {
    uint32_t columns, rows;
    uint16_t column_axes;
    /* It walks as operand 0 does, and its buffer has room to keep the elements in that order, at
     * row * columns + column, instead of at their places. Copies to scattered places are slower. */
    bool serial;
    bool repeats;    /* the operand is broadcast, so its elements are read many times */
    uint32_t buffer; /* where its staged tile starts in shared memory, in bytes */
    uni20__divisor32 column_divisors[UNI20__TILE_COLUMN_AXES];
    uni20__tile_slot column_steps[UNI20__TILE_COLUMN_AXES];
    uni20__tile_slot row_slots[UNI20__TILE_ROWS];
    int64_t tile_steps[UNI20__TILE_GRID_AXES]; /* bytes to the next tile along each grid axis */
} uni20__tile_walk;

/* An axis with more than one tile. */
typedef struct uni20__tile_grid_axis {
    UNI20__ALIGNAS(16) uni20__divisor32 count;
    uint32_t trim; /* what the last tile lacks, in this axis's field of `indices` */
} uni20__tile_grid_axis;

/* An element exists if `indices` + `bias` + the tile's trims has no bit of `guards`. */
typedef struct uni20__tile_grid {
    uint32_t tiles, rank;
    uint32_t bias, guards;
    uni20__tile_grid_axis axes[UNI20__TILE_GRID_AXES];
} uni20__tile_grid;

typedef struct uni20__tile_plan {
    uint32_t threads, shared_bytes;
    uni20__tile_grid grid;
    uni20__tile_walk walks[UNI20__MAX_OPERANDS]; /* last, so that a kernel takes only its own */
} uni20__tile_plan;

/* Plans a loop that is not empty. Every operand but the first is staged in shared memory, within
 * the 48 KiB that any kernel may have. Gives false if there would be 2^31 tiles or more. */
bool uni20__tile_plan_init(uni20__tile_plan *plan, const uni20__loop *loop);

/* The arithmetic that reads a plan, shared by the kernels and by tests on the host. */

/* Keeps a loop of a few turns from being unrolled, which would only lengthen a kernel. */
#ifdef __CUDA_ARCH__
#define UNI20__ROLLED _Pragma("unroll 1")
#else
#define UNI20__ROLLED
#endif

/* Sets each operand's offset to a tile, and gives what to add to that tile's `indices`. */
UNI20_INLINE uint32_t uni20__tile_locate(int64_t *offsets, const uni20__tile_grid *grid,
                                         const uni20__tile_walk *walks, int operands,
                                         uint32_t number)
{
    uint32_t bias = grid->bias;
    for (int k = 0; k < operands; ++k)
        offsets[k] = 0;
    UNI20__ROLLED
    for (uint32_t a = 0; a < grid->rank; ++a) {
        const uint32_t index = uni20__take_index32(&number, &grid->axes[a].count);
        bias += index + 1 == grid->axes[a].count.value ? grid->axes[a].trim : 0;
        for (int k = 0; k < operands; ++k)
            offsets[k] += index * walks[k].tile_steps[a];
    }
    return bias;
}

UNI20_INLINE uni20__tile_slot uni20__tile_advance(uni20__tile_slot from, uni20__tile_slot step,
                                                  uint32_t times)
{
    from.offset += times * step.offset;
    from.place += times * step.place;
    from.indices += times * step.indices;
    return from;
}

/* Moves a tile's first slot to the top of a column. */
UNI20_INLINE uni20__tile_slot uni20__tile_column(uni20__tile_slot slot,
                                                 const uni20__tile_walk *walk, uint32_t column)
{
    UNI20__ROLLED
    for (uint32_t a = 0; a < walk->column_axes; ++a)
        slot = uni20__tile_advance(slot, walk->column_steps[a],
                                   uni20__take_index32(&column, &walk->column_divisors[a]));
    return slot;
}

UNI20__END_DECLS

#endif
