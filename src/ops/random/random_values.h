/* From a seed to values, on either device. docs/operations.md states this mapping, and users'
 * results depend on it. */
#ifndef UNI20_OPS_RANDOM_VALUES_H
#define UNI20_OPS_RANDOM_VALUES_H

#include <math.h>

#include <uni20/dtype.h>

#include "ops/random/philox.h"

/* The number is a word of the counter, so the two are independent under one seed. */
typedef enum uni20__distribution {
    UNI20__UNIFORM = 0,
    UNI20__NORMAL = 1,
    UNI20__DISTRIBUTIONS
} uni20__distribution;

/* What one counter gives: 16 bytes of the row-major tensor. */
typedef union uni20__random_group {
    UNI20__ALIGNAS(16) float singles[4];
    double doubles[2];
} uni20__random_group;

UNI20_INLINE float uni20__uniform_single(uint32_t bits)
{
    return (float)(bits >> 8) * 0x1p-24F;
}

UNI20_INLINE double uni20__uniform_double(uint64_t bits)
{
    return (double)(bits >> 11) * 0x1p-53;
}

/* Box and Muller's transform. The radius takes all the bits, for long tails, and never a zero. */
UNI20_INLINE void uni20__normal_singles(float *pair, uint32_t size, uint32_t angle, float variance)
{
    const float radius = sqrtf(-2 * variance * logf((float)(size | 1) * 0x1p-32F));
    const float half_turns = 2 * uni20__uniform_single(angle);
#ifdef __CUDA_ARCH__
    sincospif(half_turns, &pair[1], &pair[0]);
#else
    pair[0] = (float)cos(M_PI * half_turns);
    pair[1] = (float)sin(M_PI * half_turns);
#endif
    pair[0] *= radius;
    pair[1] *= radius;
}

UNI20_INLINE void uni20__normal_doubles(double *pair, uint64_t size, uint64_t angle,
                                        double variance)
{
    const double radius = sqrt(-2 * variance * log((double)(size | 1) * 0x1p-64));
    const double half_turns = 2 * uni20__uniform_double(angle);
#ifdef __CUDA_ARCH__
    sincospi(half_turns, &pair[1], &pair[0]);
#else
    pair[0] = cos(M_PI * half_turns);
    pair[1] = sin(M_PI * half_turns);
#endif
    pair[0] *= radius;
    pair[1] *= radius;
}

UNI20_INLINE uni20__random_group uni20__random_group_at(uint64_t number, uint64_t seed,
                                                        uni20__distribution distribution,
                                                        uni20_dtype dtype)
{
    const uni20__philox_block counter = {
        {(uint32_t)number, (uint32_t)(number >> 32), (uint32_t)distribution, 0}};
    const uni20__philox_block block = uni20__philox(counter, seed);
    const uint32_t *words = block.words;
    const uint64_t first = (uint64_t)words[1] << 32 | words[0];
    const uint64_t second = (uint64_t)words[3] << 32 | words[2];
    const bool single = dtype == UNI20_F32 || dtype == UNI20_C64;
    const float variance = dtype == UNI20_C64 || dtype == UNI20_C128 ? 0.5F : 1;
    uni20__random_group group;
    if (distribution == UNI20__NORMAL && single) {
        uni20__normal_singles(group.singles, words[0], words[1], variance);
        uni20__normal_singles(group.singles + 2, words[2], words[3], variance);
    } else if (distribution == UNI20__NORMAL) {
        uni20__normal_doubles(group.doubles, first, second, variance);
    } else if (single) {
        for (int i = 0; i < 4; ++i)
            group.singles[i] = uni20__uniform_single(words[i]);
    } else {
        group.doubles[0] = uni20__uniform_double(first);
        group.doubles[1] = uni20__uniform_double(second);
    }
    return group;
}

#endif
