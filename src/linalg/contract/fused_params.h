/* What the fused contraction's kernels and host loops are given.
 *
 * They take any strides, and at most UNI20__FUSED_DEPTH terms for each element of the output. A
 * row is an index of the output's modes that the narrow input lacks, and a column one of
 * those that only it and the output have. */
#ifndef UNI20_LINALG_CONTRACT_FUSED_PARAMS_H
#define UNI20_LINALG_CONTRACT_FUSED_PARAMS_H

#include <uni20/kernel/map_params.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__FUSED_OUT,
    UNI20__FUSED_WIDE,
    UNI20__FUSED_NARROW,
    UNI20__FUSED_OPERANDS,

    UNI20__FUSED_DEPTH = 32,
    UNI20__FUSED_COLUMNS = 64, /* that one block holds */
    UNI20__FUSED_THREADS = 256
};

/* In bytes. */
typedef struct uni20__fused_offsets {
    int64_t of[UNI20__FUSED_OPERANDS];
} uni20__fused_offsets;

typedef struct uni20__fused_axis {
    uni20__divisor64 extent;
    uni20__fused_offsets strides;
} uni20__fused_axis;

/* Some of the axes, the fastest first. */
typedef struct uni20__fused_range {
    int64_t size;
    int first, count;
} uni20__fused_range;

typedef struct uni20__fused {
    uni20__map_arguments
        arguments; /* the output's flips are for each sum; the wide input has none */
    uni20__fused_range rows, columns, batch;
    uint32_t row_blocks, column_blocks;
    int depth;
    int64_t wide_terms[UNI20__FUSED_DEPTH], narrow_terms[UNI20__FUSED_DEPTH]; /* offsets */
    uni20__fused_axis axes[UNI20_MAX_RANK];
} uni20__fused;

/* A kernel, which takes up to `depth` terms. */
typedef struct uni20__fused_kernel {
    const void *address;
    int depth, rows_per_block;
} uni20__fused_kernel;

/* By dtype. A list of row kernels rises in depth up to UNI20__FUSED_DEPTH. */
extern const uni20__fused_kernel *const uni20__fused_row_kernels[];
extern const void *const uni20__fused_point_kernels[];
extern void (*const uni20__fused_routines[])(const void *params);

/* Adds the offsets of a range's index to `at`. */
UNI20_INLINE uni20__fused_offsets uni20__fused_locate(const uni20__fused *params,
                                                      const uni20__fused_range *range,
                                                      uint64_t index, uni20__fused_offsets at)
{
    const int end = range->first + range->count;
    UNI20__ROLLED
    for (int a = range->first; a < end; ++a) {
        const uni20__fused_axis *axis = &params->axes[a];
        const int64_t own =
            (int64_t)(a + 1 < end ? uni20__take_index64(&index, &axis->extent) : index);
        for (int k = 0; k < UNI20__FUSED_OPERANDS; ++k)
            at.of[k] += own * axis->strides.of[k];
    }
    return at;
}

UNI20__END_DECLS

#endif
