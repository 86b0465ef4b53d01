/* What the gathering contraction's kernels and host loop are given.
 *
 * A contraction is cut into boxes, each of which has some indices of every axis. Along the output's
 * axes a box is a tile, and along the summed ones a chunk. A step copies one box of each input to
 * shared memory and multiplies them. After a tile's last chunk its sums are laid out in shared
 * memory, and copied from there to the output. */
#ifndef UNI20_LINALG_CONTRACT_GATHER_PARAMS_H
#define UNI20_LINALG_CONTRACT_GATHER_PARAMS_H

#include <uni20/kernel/map_params.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__GATHER_OUT,
    UNI20__GATHER_LEFT,  /* the input that has the rows */
    UNI20__GATHER_RIGHT, /* and the one that has the columns */
    UNI20__GATHER_OPERANDS
};

/* The kinds of axis. */
enum {
    UNI20__GATHER_ROWS,
    UNI20__GATHER_COLUMNS,
    UNI20__GATHER_DEPTH,
    UNI20__GATHER_BATCH,
    UNI20__GATHER_KINDS
};

enum {
    UNI20__GATHER_THREADS = 256, /* at most */
    UNI20__GATHER_STAGES = 4,    /* at most */
    UNI20__GATHER_BOX = 1 << 14, /* the most elements of one operand in a box */
    UNI20__WALK_AXES = 16,
    UNI20__GATHER_GRID_AXES = 32,
    UNI20__GATHER_STATIC_BYTES = 2304,     /* a bound on the kernels' own shared memory */
    UNI20__GATHER_HOST_BYTES = 128 * 1024, /* for the boxes; the totals take up to twice as much */
    UNI20__BANK_BYTES = 128                /* one row of shared memory's banks */
};

/* What a walk adds up for an element of a box. */
enum {
    UNI20__SPOT_OFFSET, /* in the operand, in elements */
    UNI20__SPOT_PLACE,  /* in shared memory: an input's in bytes, and the output's in elements */
    UNI20__SPOT_INDICES /* see uni20__gather_inside() */
};

typedef struct uni20__spot {
    int32_t of[UNI20__GATHER_OPERANDS];
} uni20__spot;

typedef struct uni20__spot_axis {
    uni20__divisor32 extent;
    uni20__spot stride;
} uni20__spot_axis;

/* How threads visit a box of one operand, in the order of its strides. An element's spot is that of
 * its thread plus that of its turn. The last axis of the threads continues as the last of the
 * turns, so the threads from `full_threads` on may have fewer turns. */
typedef struct uni20__walk {
    int thread_axes, turn_axes;
    uint32_t threads, full_threads, turns, fewer_turns;
    uint32_t table;              /* where shared memory has the turns' spots, in bytes */
    uint32_t start, stage_bytes; /* and the box; an input that never changes has one stage, of 0 */
    uni20__spot_axis axes[UNI20__WALK_AXES];
} uni20__walk;

/* An axis that has several boxes. */
typedef struct uni20__gather_axis {
    uni20__divisor32 count;
    uint32_t shortfall;                      /* the last box's, as indices */
    int64_t strides[UNI20__GATHER_OPERANDS]; /* in bytes, from one box to the next */
} uni20__gather_axis;

/* An operand's box in shared memory, in the units of its places. */
typedef struct uni20__gather_layout {
    int32_t strides[UNI20__GATHER_KINDS];
    int32_t leaps[UNI20__GATHER_KINDS]; /* from one piece of a unit to its next */
} uni20__gather_layout;

/* A unit, which is a thread or a warp, keeps the sums of some rows and columns. Units that have the
 * same ones take the depth in turns, and each such group lays out its own copy of the tile. */
typedef struct uni20__gather {
    uni20__map_arguments arguments; /* the output's flips are for each sum; the left has none */
    char *host_memory;              /* what the host has in place of shared memory */
    uint32_t tiles, chunks, slices; /* slice s has chunks s, s + slices and so on */
    uni20__divisor32 slice_chunks;
    uint32_t run_mask;   /* a unit lays out its sums and starts afresh after this many chunks + 1 */
    int64_t slice_bytes; /* between the slices' outputs */
    uint32_t room, guards;
    int stages, depth_turns, groups;
    uint32_t units, stages_bytes;
    int32_t sizes[UNI20__GATHER_KINDS];              /* of a box */
    uni20__spot_axis unit_axes[UNI20__GATHER_KINDS]; /* a unit's place in each operand */
    uni20__gather_layout layouts[UNI20__GATHER_OPERANDS];
    uni20__walk walks[UNI20__GATHER_OPERANDS];
    int tile_axes, chunk_axes;
    uni20__gather_axis axes[UNI20__GATHER_GRID_AXES];
} uni20__gather;

/* Adds up the slices of a dense result, and applies the scalars. */
typedef struct uni20__gather_join {
    uni20__map_arguments arguments; /* the output, and the slices */
    uint32_t size, slices;
    uint32_t team; /* the threads that share an element: a power of two */
    int rank;
    struct {
        uni20__divisor32 extent;
        int64_t stride; /* in bytes */
    } axes[UNI20__GATHER_GRID_AXES];
} uni20__gather_join;

typedef enum uni20__core_kind {
    UNI20__CORE_SCALAR, /* a thread, which takes any layout */
    UNI20__CORE_VECTOR, /* a thread, which reads 16 bytes of rows or of columns at once */
    UNI20__CORE_TENSOR, /* a warp, on the tensor cores */
    UNI20__CORE_HOST    /* the whole tile at once */
} uni20__core_kind;

/* One way to multiply boxes, and its kernel. A list of them ends with one of no rows. */
typedef struct uni20__gather_core {
    const void *kernel;
    uni20__core_kind kind;
    int rows, columns; /* of a unit */
    int registers;
} uni20__gather_core;

/* By dtype. */
extern const uni20__gather_core *const uni20__gather_cores[];
extern const void *const uni20__gather_join_kernels[];
extern void (*const uni20__gather_routines[])(const void *params);

/* Where a box starts in each operand, and how much of it lies inside the tensors. */
typedef struct uni20__gather_corner {
    int64_t offsets[UNI20__GATHER_OPERANDS]; /* in bytes */
    uint32_t room;
} uni20__gather_corner;

UNI20_INLINE uni20__spot uni20__spot_of(const uni20__spot_axis *axes, int count, uint32_t index)
{
    uni20__spot spot = UNI20_EMPTY;
    UNI20__ROLLED
    for (int a = 0; a < count; ++a) {
        const int32_t own = (int32_t)uni20__take_index32(&index, &axes[a].extent);
        for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
            spot.of[k] += own * axes[a].stride.of[k];
    }
    return spot;
}

UNI20_INLINE uint32_t uni20__walk_turns(const uni20__walk *walk, uint32_t thread)
{
    return thread < walk->full_threads ? walk->turns
           : thread < walk->threads    ? walk->fewer_turns
                                       : 0;
}

UNI20_INLINE uni20__gather_corner uni20__gather_corner_of(const uni20__gather *params,
                                                          uint32_t tile, uint32_t chunk)
{
    uni20__gather_corner corner = {{0, 0, 0}, params->room};
    UNI20__ROLLED
    for (int a = 0; a < params->tile_axes + params->chunk_axes; ++a) {
        const uni20__gather_axis *axis = &params->axes[a];
        tile = a == params->tile_axes ? chunk : tile;
        const uint32_t own = uni20__take_index32(&tile, &axis->count);
        for (int k = 0; k < UNI20__GATHER_OPERANDS; ++k)
            corner.offsets[k] += own * axis->strides[k];
        corner.room -= own + 1 == axis->count.value ? axis->shortfall : 0;
    }
    return corner;
}

/* Each axis whose last box is short has a field of bits in one word. A box's `room` has its last
 * index there, under a guard bit. Subtracting an element's indices clears a guard unless the
 * element exists, so one test serves all the axes. */
UNI20_INLINE bool uni20__gather_inside(const uni20__gather *params, uint32_t room, int32_t indices)
{
    return (~(room - (uint32_t)indices) & params->guards) == 0;
}

UNI20__END_DECLS

#endif
