/* The table of a ragged product, which lives on its device, and what its kernel and host loop are
 * given. Outputs are cut into tiles. One CUDA block owns a tile, and adds up its terms in order.
 *
 * Offsets and strides are in bytes, and offsets count from the start of a list's buffer. */
#ifndef UNI20_LINALG_RAGGED_GEMM_GEMM_TILES_H
#define UNI20_LINALG_RAGGED_GEMM_GEMM_TILES_H

#include <uni20/kernel/map_params.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__GEMM_SIDE = 8, /* a CUDA block's threads form a square */
    UNI20__GEMM_THREADS = UNI20__GEMM_SIDE * UNI20__GEMM_SIDE,
    UNI20__GEMM_EDGE = 4 * UNI20__GEMM_SIDE /* the most rows or columns of a tile */
};

/* One factor of a term. Its lines are the rows of `a`, or the columns of `b`. */
typedef struct uni20__gemm_factor {
    int64_t offset, line_stride, depth_stride;
} uni20__gemm_factor;

typedef struct uni20__gemm_term {
    UNI20__ALIGNAS(16) uni20__gemm_factor factors[2];
    int64_t depth;    /* the extent that is summed over; never zero */
    uint8_t flips[2]; /* as in uni20__map_arguments */
} uni20__gemm_term;

/* Index 0 stands for rows, and so for `a`; index 1 for columns and `b`. */
typedef struct uni20__gemm_tile {
    UNI20__ALIGNAS(16) int64_t offset; /* of its first element */
    int64_t strides[2];
    int64_t starts[2]; /* its place in the output */
    int32_t extents[2];
    uint32_t first_term, term_count;
} uni20__gemm_tile;

typedef struct uni20__gemm_tiles {
    uni20__map_arguments arguments; /* `data` has the buffers of c, a and b; alpha precedes beta */
    const uni20__gemm_tile *tiles;
    const uni20__gemm_term *terms;
    uint32_t count; /* of tiles */
} uni20__gemm_tiles;

/* Where factor `side` of the term starts, for this tile. */
UNI20_INLINE const char *uni20__gemm_factor_start(const uni20__gemm_tiles *params,
                                                  const uni20__gemm_tile *tile,
                                                  const uni20__gemm_term *term, int side)
{
    const uni20__gemm_factor *factor = &term->factors[side];
    return params->arguments.data[1 + side] +
           (factor->offset + tile->starts[side] * factor->line_stride);
}

UNI20_INLINE char *uni20__gemm_element(const uni20__gemm_tiles *params,
                                       const uni20__gemm_tile *tile, int row, int column)
{
    return params->arguments.data[0] +
           (tile->offset + row * tile->strides[0] + column * tile->strides[1]);
}

/* By dtype. The kernels exist only in a build with CUDA. */
extern const void *const uni20__ragged_gemm_kernels[];
extern void (*const uni20__ragged_gemm_routines[])(const void *params);

UNI20__END_DECLS

#endif
