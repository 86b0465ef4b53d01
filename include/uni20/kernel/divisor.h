/* Division by a number that is known when a plan is made, as a multiplication, in two widths.
 *
 * If the numbers below d need s bits, then n / d is the high word of 2 n m, shifted right by s,
 * where m is 2^(width - 1 + s) / d, rounded up. That is exact for every n and d below 2^(width -
 * 1). */
#ifndef UNI20_KERNEL_DIVISOR_H
#define UNI20_KERNEL_DIVISOR_H

#include <uni20/compiler.h>

typedef struct uni20__divisor32 {
    uint32_t value, multiplier, shift;
} uni20__divisor32;

typedef struct uni20__divisor64 {
    uint64_t value, multiplier;
    uint32_t shift;
} uni20__divisor64;

/* For a positive `a`. */
UNI20_INLINE int64_t uni20__divide_up(int64_t a, int64_t b)
{
    return (a - 1) / b + 1;
}

/* The bits that the numbers below `count` need. */
static inline uint32_t uni20__bits_below(uint64_t count)
{
    return count > 1 ? (uint32_t)(64 - __builtin_clzll(count - 1)) : 0;
}

static inline uni20__divisor32 uni20__divisor32_of(uint32_t value)
{
    const uint32_t shift = uni20__bits_below(value);
    const uni20__divisor32 made = {
        value, (uint32_t)(((UINT64_C(1) << (31 + shift)) - 1) / value + 1), shift};
    return made;
}

static inline uni20__divisor64 uni20__divisor64_of(uint64_t value)
{
    const uint32_t shift = uni20__bits_below(value);
    const uni20__divisor64 made = {
        value, (uint64_t)((((__uint128_t)1 << (63 + shift)) - 1) / value + 1), shift};
    return made;
}

/* Each replaces `*number` by its quotient, and gives the remainder: the index along one axis. */

UNI20_INLINE uint32_t uni20__take_index32(uint32_t *number, const uni20__divisor32 *divisor)
{
    const uint32_t whole = *number;
    *number = (uint32_t)((uint64_t)(2 * whole) * divisor->multiplier >> 32) >> divisor->shift;
    return whole - *number * divisor->value;
}

UNI20_INLINE uint64_t uni20__take_index64(uint64_t *number, const uni20__divisor64 *divisor)
{
    const uint64_t whole = *number;
#ifdef __CUDA_ARCH__
    *number = __umul64hi(2 * whole, divisor->multiplier) >> divisor->shift;
#else
    *number = (uint64_t)((__uint128_t)(2 * whole) * divisor->multiplier >> 64) >> divisor->shift;
#endif
    return whole - *number * divisor->value;
}

#endif
