/* Real and complex numbers under one set of names, for kernels that are templates. The complex
 * arithmetic itself is that of <uni20/kernel/arithmetic.h>. */
#ifndef UNI20_KERNELS_COMMON_NUMBER_CUH
#define UNI20_KERNELS_COMMON_NUMBER_CUH

#include <uni20/kernel/arithmetic.h>

namespace uni20
{

/* A matrix is scaled so that its largest part lies just below 2^top. Fourth powers of any norm from
 * `least` up, even times epsilon squared, are then normal numbers. */
template <class R> struct Range;

template <> struct Range<float> {
    static constexpr float epsilon = FLT_EPSILON, min = FLT_MIN, max = FLT_MAX;
    static constexpr int top = 20;
    static constexpr float negligible = 0x1p-12f, least = 0x1p-20f, faint = 0x1p-3f;
};

template <> struct Range<double> {
    static constexpr double epsilon = DBL_EPSILON, min = DBL_MIN, max = DBL_MAX;
    static constexpr int top = 200;
    static constexpr double negligible = 0x1p-150, least = 0x1p-220, faint = 0x1p-100;
};

template <class R, bool Complex> struct Number;

template <class R> struct Number<R, false> {
    using Real = R;
    R re;

    template <class F> __device__ Number map(F f) const
    {
        return {f(re)};
    }
    __device__ Number conj() const
    {
        return *this;
    }
    __device__ R abs2() const
    {
        return re * re;
    }
    __device__ R largest_part() const
    {
        return fabs(re);
    }
    __device__ bool is_finite() const
    {
        return fabs(re) <= Range<R>::max;
    }
    /* this + x y */
    __device__ Number plus(Number x, Number y) const
    {
        return {re + x.re * y.re};
    }
};

template <class R> struct Arithmetic;

#define UNI20__ARITHMETIC(R, name)                                                                 \
    template <> struct Arithmetic<R> {                                                             \
        using C = uni20_##name;                                                                    \
        static __device__ C conj(C z)                                                              \
        {                                                                                          \
            return uni20__conj_##name(z);                                                          \
        }                                                                                          \
        static __device__ R abs2(C z)                                                              \
        {                                                                                          \
            return uni20__abs2_##name(z);                                                          \
        }                                                                                          \
        static __device__ C multiply_add(C x, C y, C sum)                                          \
        {                                                                                          \
            return uni20__multiply_add_##name(x, y, sum);                                          \
        }                                                                                          \
    }
UNI20__ARITHMETIC(float, c64);
UNI20__ARITHMETIC(double, c128);
#undef UNI20__ARITHMETIC

template <class R> struct alignas(2 * sizeof(R)) Number<R, true> {
    using Real = R;
    R re, im = 0;

    template <class F> __device__ Number map(F f) const
    {
        return {f(re), f(im)};
    }
    __device__ Number conj() const
    {
        const auto z = Arithmetic<R>::conj({re, im});
        return {z.re, z.im};
    }
    __device__ R abs2() const
    {
        return Arithmetic<R>::abs2({re, im});
    }
    __device__ R largest_part() const
    {
        return fmax(fabs(re), fabs(im));
    }
    __device__ bool is_finite() const
    {
        return fabs(re) <= Range<R>::max && fabs(im) <= Range<R>::max;
    }
    __device__ Number plus(Number x, Number y) const
    {
        const auto z = Arithmetic<R>::multiply_add({x.re, x.im}, {y.re, y.im}, {re, im});
        return {z.re, z.im};
    }
};

template <class T> using Real = typename T::Real;

template <class R, bool C> __device__ Number<R, C> operator*(Number<R, C> x, R factor)
{
    return x.map([=](R part) { return part * factor; });
}

template <class R, bool C> __device__ Number<R, C> operator*(Number<R, C> x, Number<R, C> y)
{
    return Number<R, C>{0}.plus(x, y);
}

template <class R, bool C> __device__ Number<R, C> operator/(Number<R, C> x, R divisor)
{
    return x.map([=](R part) { return part / divisor; });
}

template <class R, bool C> __device__ Number<R, C> operator-(Number<R, C> x)
{
    return x.map([](R part) { return -part; });
}

/* x 2^exponent */
template <class T> __device__ T scaled(T x, int exponent)
{
    return x.map([=](Real<T> part) { return ldexp(part, exponent); });
}

} // namespace uni20

#endif
