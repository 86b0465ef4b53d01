/* The table of a plan of sums, and what its kernel and host loop are given.
 *
 * An output's elements are numbered, and each warp takes one share of them through all the terms.
 * Axis 0 is the output's fastest. If the first term has another, that is axis 1, and the numbering
 * follows strips that are a few steps of axis 1 wide: so a warp both reads and writes neighbours.
 */
#ifndef UNI20_RAGGED_SUMS_PARAMS_H
#define UNI20_RAGGED_SUMS_PARAMS_H

#include <uni20/kernel/divisor.h>
#include <uni20/kernel/map_params.h>

UNI20__BEGIN_DECLS

/* The lists. */
enum {
    UNI20__SUMS_Y,
    UNI20__SUMS_X,
    UNI20__SUMS_WEIGHTS,
    UNI20__SUMS_LISTS
};

enum {
    UNI20__SUMS_THREADS = 128,
    UNI20__SUMS_REAL_SHARE = 256, /* elements; half as many complex ones */
    UNI20__SUMS_STRIP = 4,
    UNI20__SUMS_MOST_ELEMENTS = 1 << 24 /* a larger block makes several outputs */
};

/* Offsets and strides count bytes. */
typedef struct uni20__sums_output {
    UNI20__ALIGNAS(16) int64_t offset;
    /* The output's `rank` strides are followed by those of each term. */
    int64_t first_stride, first_axis, first_term;
    uint32_t term_count, size;
    uint32_t rank;  /* at least 2 */
    uint32_t strip; /* its width: 1 or UNI20__SUMS_STRIP */
} uni20__sums_output;

typedef struct uni20__sums_term {
    uni20_c128 coefficient;
    int64_t offset, weight_offset;
} uni20__sums_term;

typedef struct uni20__sums_table {
    const uni20__sums_output *outputs;
    const uni20__divisor32 *axes; /* the extents */
    const uni20__sums_term *terms;
    const int64_t *strides;
    const uint32_t *starts; /* each output's first share */
    uint32_t output_count, shares;
    bool weighted, conjugate_x, conjugate_weights;
    bool real_x, real_weights; /* they may be so even if the outputs are complex */
} uni20__sums_table;

typedef struct uni20__sums_params {
    uni20__map_arguments arguments; /* the scalars are alpha and beta, and `data` has the buffers */
    uni20__sums_table table;
} uni20__sums_params;

/* The offset of element `number` of the axes from `axis` on. */
UNI20_INLINE int64_t uni20__sums_locate(const uni20__divisor32 *axes, const int64_t *strides,
                                        uint32_t axis, uint32_t rank, uint32_t number)
{
    int64_t offset = 0;
    for (; axis < rank; ++axis)
        offset += uni20__take_index32(&number, &axes[axis]) * strides[axis];
    return offset;
}

/* By dtype. The kernels exist only in a build with CUDA. */
extern const void *const uni20__sums_kernels[];
extern void (*const uni20__sums_routines[])(const void *params);

UNI20__END_DECLS

#endif
