/* The table of a plan of pairs, which lives on its device, and what its kernels and host loops are
 * given.
 *
 * A GPU's work is cut into items of about equal size, one for each CUDA block. Large blocks are cut
 * into tiles, as a single copy's are. The elements of all the others are numbered in one sequence,
 * which is cut into chunks; a chunk may hold hundreds of blocks. */
#ifndef UNI20_RAGGED_PAIRS_PARAMS_H
#define UNI20_RAGGED_PAIRS_PARAMS_H

#include "ops/reduce/reduce_params.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__PAIR_LISTS = 2,
    UNI20__PAIR_SCALARS = 2,
    UNI20__PAIR_SHARE = 4, /* a thread's elements of a chunk */
    UNI20__PAIR_CHUNK = UNI20__PAIR_SHARE * UNI20__TILE_THREADS,
    /* A block of this many elements is tiled: its plan is then under a tenth of its size. */
    UNI20__PAIR_LARGE = 8192
};

typedef struct uni20__pair_axis {
    UNI20__ALIGNAS(16) int64_t strides[UNI20__PAIR_LISTS]; /* in bytes */
    union {
        int64_t extent;           /* on the host, where a block may have any size */
        uni20__divisor32 divisor; /* on a GPU */
    };
} uni20__pair_axis;

/* A pair of views that has elements, as a loop. With one list, both entries describe it. */
typedef struct uni20__pair_block {
    UNI20__ALIGNAS(16) int64_t offsets[UNI20__PAIR_LISTS]; /* in bytes, from each buffer's start */
    int64_t first_axis;
    uint32_t number; /* its place in the caller's lists */
    uint8_t rank;
    uint8_t flips[UNI20__PAIR_LISTS]; /* as in uni20__map_arguments */
} uni20__pair_block;

typedef struct uni20__pair_tiling {
    uni20__pair_block block;
    uint32_t first_tile;
    uni20__tile_grid grid;
    uni20__tile_walk walks[UNI20__PAIR_LISTS]; /* the first's buffer follows the second's */
} uni20__pair_tiling;

typedef struct uni20__pair_table {
    const uni20__pair_block *blocks; /* those that are not tiled */
    const uni20__pair_axis *axes;
    const int64_t *starts;        /* each block's place in the sequence */
    const uint32_t *chunk_blocks; /* the block where each chunk starts, and then the last */
    const uni20__pair_tiling *tilings;
    const uint32_t *tile_owners; /* each tile's tiling */
    int64_t elements;            /* of the sequence */
    uint32_t block_count, chunks, tiles;
} uni20__pair_table;

typedef struct uni20__pair_params {
    uni20__map_arguments
        arguments; /* `data` has the two buffers, and `sources` block 0's scalars */
    int64_t source_strides[UNI20__PAIR_SCALARS];
    uni20__pair_table table;
    uni20__reduce_arguments reduce;
    /* For the host device. */
    uni20__map_routine *line;
    void (*finish)(void *out, uni20__total total);
    int operands, element_size;
} uni20__pair_params;

/* The arguments with the scalars of block `number`. */
UNI20_INLINE uni20__map_arguments uni20__pair_arguments(const uni20__pair_params *params,
                                                        uint32_t number)
{
    uni20__map_arguments arguments = params->arguments;
    for (int i = 0; i < UNI20__PAIR_SCALARS; ++i)
        if (arguments.sources[i])
            arguments.sources[i] += number * params->source_strides[i];
    return arguments;
}

/* The offsets of a small block's element `index`, in each list. */
UNI20_INLINE void uni20__pair_locate(int64_t *offsets, const uni20__pair_table *table,
                                     const uni20__pair_block *block, uint32_t index)
{
    const uni20__pair_axis *axis = table->axes + block->first_axis;
    offsets[0] = block->offsets[0];
    offsets[1] = block->offsets[1];
    UNI20__ROLLED
    for (int a = 0; a < block->rank; ++a, ++axis) {
        const uint32_t step = uni20__take_index32(&index, &axis->divisor);
        offsets[0] += step * axis->strides[0];
        offsets[1] += step * axis->strides[1];
    }
}

/* The block, from `low` to `high`, that holds element `position` of the sequence. */
UNI20_INLINE uint32_t uni20__pair_find(const uni20__pair_table *table, uint32_t low, uint32_t high,
                                       int64_t position)
{
    while (low < high) {
        const uint32_t middle = high - (high - low) / 2;
        if (table->starts[middle] <= position)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* The kernels, by instance of the operation or by dtype. They exist only in a build with CUDA. */
extern const void *const uni20__pair_copy_kernels[], *const uni20__pair_fill_kernels[];
extern const void *const uni20__pair_scale_kernels[], *const uni20__pair_axpby_kernels[];
extern const void *const uni20__pair_dot_kernels[], *const uni20__pair_norm_kernels[];

UNI20__END_DECLS

#endif
