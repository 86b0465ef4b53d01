/* The arithmetic of the reductions: sums over a warp, and reflectors in a kernel's own type. */
#ifndef UNI20_KERNELS_CONDENSE_ARITHMETIC_CUH
#define UNI20_KERNELS_CONDENSE_ARITHMETIC_CUH

#include "kernels/common/number.cuh"
#include "kernels/condense/instructions.cuh"
#include "linalg/condense/task.h"

namespace uni20::condense
{

template <class R, bool C> __device__ Number<R, C> operator+(Number<R, C> x, Number<R, C> y)
{
    if constexpr (C)
        return {x.re + y.re, x.im + y.im};
    else
        return {x.re + y.re};
}

template <class R, bool C> __device__ Number<R, C> operator-(Number<R, C> x, Number<R, C> y)
{
    return x + -y;
}

template <class T> __device__ T from_lane(T x, int flipped_bits)
{
    return x.map([=](Real<T> part) { return __shfl_xor_sync(~0u, part, flipped_bits); });
}

/* Sums over the lanes that differ only in the bits from `high` down to `low`. */
template <class T> __device__ T lane_sum(T x, int high, int low)
{
#pragma unroll
    for (int bit = high; bit >= low; bit /= 2)
        x = x + from_lane(x, bit);
    return x;
}

/* Tensor cores add up a warp's doubles in a third of the time that shuffles take. */
template <class T> __device__ T warp_sum(T x)
{
    if constexpr (FAST_DOUBLE_PRODUCTS && sizeof(Real<T>) == 8)
        return x.map([](double part) {
            double quads[2] = {}, total[2] = {};
            multiply_add_8x4x8(quads, 1, part);
            multiply_add_8x4x8(total, quads[0] + quads[1], 1);
            return total[0];
        });
    else
        return lane_sum(x, 16, 1);
}

/* Pairs of lanes share out their first 2 `Half` numbers, and each adds up one half. And so on. */
template <int Half, class R, int N> __device__ void fold(R (&x)[N], unsigned lane)
{
    constexpr int BIT = 32 / N * Half;
    const bool upper = lane & BIT;
#pragma unroll
    for (int i = 0; i < Half; ++i) {
        const R low = x[i], high = x[i + Half];
        x[i] = (upper ? high : low) + __shfl_xor_sync(~0u, upper ? low : high, BIT);
    }
    if constexpr (Half > 1)
        fold<Half / 2>(x, lane);
}

/* Sums N reals over a warp at once. Lane i gets the sum of x[i * N / 32]. */
template <class R, int N> __device__ R warp_sums(R (&x)[N], unsigned lane)
{
    if constexpr (FAST_DOUBLE_PRODUCTS && sizeof(R) == 8 && N == 8) {
        double quads[2][2] = {}, total[2] = {};
#pragma unroll
        for (int i = 0; i < N; ++i)
            multiply_add_8x4x8(quads[i % 2], __hiloint2double(lane / 4 == i ? 0x3ff00000 : 0, 0),
                               x[i]);
        multiply_add_8x4x8(total, (quads[0][0] + quads[0][1]) + (quads[1][0] + quads[1][1]), 1);
        return total[0];
    } else {
        fold<N / 2>(x, lane);
        return lane_sum(Number<R, false>{x[0]}, 16 / N, 1).re;
    }
}

template <class T> struct Reflector;

template <class R, bool C> struct Reflector<Number<R, C>> {
    using T = Number<R, C>;
    T tau, scale;
    double beta;

    __device__ static T boosted(T x)
    {
        return x * (R)uni20__reflector_boost(sizeof(R) == 4);
    }

    __device__ Reflector(T head, T rest)
    {
        uni20_c128 wide = {head.re, 0};
        if constexpr (C)
            wide.im = head.im;
        const uni20__reflector h = uni20__make_reflector(wide, rest.re, C, sizeof(R) == 4);
        beta = h.beta;
        tau.re = (R)h.tau.re;
        scale.re = (R)h.scale.re;
        if constexpr (C) {
            tau.im = (R)h.tau.im;
            scale.im = (R)h.scale.im;
        }
    }
};

} // namespace uni20::condense

#endif
