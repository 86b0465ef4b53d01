/* What the kernel and the host loop of uni20_argmax_abs() share. */
#ifndef UNI20_OPS_MEASURE_ARGMAX_H
#define UNI20_OPS_MEASURE_ARGMAX_H

#include <string.h>

#include "ops/measure/rows.h"

UNI20__BEGIN_DECLS

/* The largest of some elements. */
typedef struct uni20__peak {
    uint64_t height; /* rises with the magnitude */
    int64_t index;
} uni20__peak;

typedef struct uni20__argmax {
    uni20__peak *peaks; /* one for each block, or one on the host */
    uni20__rows rows;
} uni20__argmax;

/* Any element replaces it. */
UNI20_INLINE uni20__peak uni20__no_peak(void)
{
    const uni20__peak none = {0, INT64_MAX};
    return none;
}

/* The bits of doubles that are not negative are in their order. All NaNs are equal, and highest. */
UNI20_INLINE uni20__peak uni20__peak_of(double magnitude, int64_t index)
{
    uni20__peak peak = {UINT64_MAX, index};
    if (magnitude == magnitude)
        memcpy(&peak.height, &magnitude, sizeof magnitude);
    return peak;
}

UNI20_INLINE uni20__peak uni20__higher_peak(uni20__peak a, uni20__peak b)
{
    return b.height > a.height || (b.height == a.height && b.index < a.index) ? b : a;
}

/* By dtype, from UNI20_F32 on. Each takes a uni20__argmax. */
extern void (*const uni20__argmax_routines[])(const void *params);
extern const void *const uni20__argmax_kernels[];

UNI20__END_DECLS

#endif
