/* What a random fill's kernels and host loop are given. */
#ifndef UNI20_OPS_RANDOM_PARAMS_H
#define UNI20_OPS_RANDOM_PARAMS_H

#include <uni20/span.h>

#include "ops/random/random_values.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__RANDOM_THREADS = 256
};

/* Enough for a row-major output that is aligned for a group. */
typedef struct uni20__random_dense {
    char *data; /* the lowest element */
    int64_t size;
    uint64_t seed;
} uni20__random_dense;

/* An element's place in memory, and in row-major order; or a step in both. */
typedef struct uni20__random_spot {
    int64_t offset, index;
} uni20__random_spot;

typedef struct uni20__random_axis {
    int64_t extent;
    uni20__random_spot step;
} uni20__random_axis;

/* Any output, with its axes in memory order. */
typedef struct uni20__random_strided {
    uni20__random_dense whole; /* first, so that either kernel can be given this struct */
    int64_t first_index;
    uni20__distribution distribution;
    uni20_dtype dtype;
    int rank;
    uni20__random_axis axes[UNI20_MAX_RANK];
} uni20__random_strided;

/* The n-th element in memory order. */
UNI20_INLINE uni20__random_spot uni20__random_locate(const uni20__random_strided *fill, uint64_t n)
{
    uni20__random_spot spot = {0, fill->first_index};
    for (int a = 0; a < fill->rank; ++a) {
        const uni20__random_axis *axis = &fill->axes[a];
        const uint64_t rest = a + 1 < fill->rank ? n / (uint64_t)axis->extent : 0;
        const int64_t steps = (int64_t)(n - rest * (uint64_t)axis->extent);
        spot.offset += steps * axis->step.offset;
        spot.index += steps * axis->step.index;
        n = rest;
    }
    return spot;
}

/* A thread of `dense` makes a group, and one of `strided` an element. Both loop over any grid. */
typedef struct uni20__random_kernels {
    const void *dense, *strided;
} uni20__random_kernels;

/* The dtypes count from UNI20_F32. */
extern const uni20__random_kernels uni20__kernels_of_random[UNI20__DISTRIBUTIONS][4];

UNI20__END_DECLS

#endif
