/* The plan of a cumulative sum. A line runs along the summed axis, and the other axes number the
 * lines in the output's memory order.
 *
 * A warp's task is one segment of a group of lines. If the lines have several segments, a first
 * launch finds each segment's total, and another pass makes those totals cumulative. */
#ifndef UNI20_OPS_MEASURE_CUMSUM_H
#define UNI20_OPS_MEASURE_CUMSUM_H

#include "ops/reduce/sum_axes_plan.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__CUMSUM_WARPS = 4, /* of a block */
    UNI20__CUMSUM_THREADS = UNI20__CUMSUM_WARPS << UNI20__SUM_WARP_BITS,
    UNI20__CUMSUM_DEPTHS = 3,
    UNI20__CUMSUM_BATCH = 1 << UNI20__CUMSUM_DEPTHS /* elements that a thread loads at once */
};

typedef struct uni20__cumsum_pass {
    const char *from;
    char *to;
    uni20_dtype dtype;
    bool conjugate;
    int64_t lines, length;
    uni20__sum_offsets step; /* along a line */
    /* The lowest bits of a thread's place in its warp choose a line, the next ones a position, and
     * any others a line again. */
    int line_bits, position_bits;
    int depth; /* a thread's batch has 2 << depth elements of each of its lines */
    int rank;  /* of `axes` */
    uni20__divisor64 groups;
    int64_t segments, segment_length;
    double *totals; /* a dense array of segments by lines, in double precision */
    uni20__sum_axis axes[UNI20_MAX_RANK];
} uni20__cumsum_pass;

typedef struct uni20__cumsum_kernels {
    const void *totals, *sums[UNI20__CUMSUM_DEPTHS];
} uni20__cumsum_kernels;

/* By dtype, from UNI20_F32 on. Each takes a pass, which on the host has one segment. */
extern void (*const uni20__cumsum_routines[])(const void *pass);
extern const uni20__cumsum_kernels uni20__kernels_of_cumsum[];

UNI20__END_DECLS

#endif
