/* Complex division in which no step overflows or underflows unless the result does. */
#ifndef UNI20_KERNEL_QUOTIENT_H
#define UNI20_KERNEL_QUOTIENT_H

#include <float.h>
#include <math.h>

#include <uni20/dtype.h>

/* fraction * 2^exponent: a double whose exponent cannot run out. */
typedef struct uni20__wide {
    double fraction;
    int exponent;
} uni20__wide;

UNI20_INLINE uni20__wide uni20__wide_product(double x, double y)
{
    int x_exponent, y_exponent;
    const double fraction = frexp(x, &x_exponent) * frexp(y, &y_exponent);
    /* A zero gets the lowest exponent, so that it never sets the scale of a sum. */
    const uni20__wide product = {fraction,
                                 fraction == 0 ? 4 * DBL_MIN_EXP : x_exponent + y_exponent};
    return product;
}

/* a b + c d */
UNI20_INLINE uni20__wide uni20__wide_sum(double a, double b, double c, double d)
{
    const uni20__wide x = uni20__wide_product(a, b), y = uni20__wide_product(c, d);
    const int exponent = x.exponent > y.exponent ? x.exponent : y.exponent;
    const uni20__wide sum = {ldexp(x.fraction, x.exponent - exponent) +
                                 ldexp(y.fraction, y.exponent - exponent),
                             exponent};
    return sum;
}

UNI20_INLINE double uni20__wide_ratio(uni20__wide x, uni20__wide y)
{
    return ldexp(x.fraction / y.fraction, x.exponent - y.exponent);
}

UNI20_INLINE bool uni20__is_finite(double x)
{
    return fabs(x) <= DBL_MAX;
}

/* The sign of an infinite number, and a zero for any other. */
UNI20_INLINE double uni20__direction(double x)
{
    return copysign(fabs(x) > DBL_MAX ? 1.0 : 0.0, x);
}

/* Out of line, since kernels unroll their loops and seldom get here. */
static UNI20_HOST_DEVICE __attribute__((unused)) UNI20__NOINLINE uni20_c128
uni20__extreme_quotient(double a, double b, double c, double d)
{
    const bool finite_top = uni20__is_finite(a) && uni20__is_finite(b);
    const bool finite_bottom = uni20__is_finite(c) && uni20__is_finite(d);
    uni20_c128 q;
    if (c == 0 && d == 0) {
        q.re = a / c;
        q.im = b / c;
    } else if (finite_top && finite_bottom) {
        const uni20__wide norm = uni20__wide_sum(c, c, d, d);
        q.re = uni20__wide_ratio(uni20__wide_sum(a, c, b, d), norm);
        q.im = uni20__wide_ratio(uni20__wide_sum(b, c, -a, d), norm);
    } else if (finite_top && (fabs(c) > DBL_MAX || fabs(d) > DBL_MAX)) {
        q.re = copysign(0.0, a * uni20__direction(c) + b * uni20__direction(d));
        q.im = copysign(0.0, b * uni20__direction(c) - a * uni20__direction(d));
    } else if (finite_bottom && (fabs(a) > DBL_MAX || fabs(b) > DBL_MAX)) {
        q.re = HUGE_VAL * (uni20__direction(a) * c + uni20__direction(b) * d);
        q.im = HUGE_VAL * (uni20__direction(b) * c - uni20__direction(a) * d);
    } else {
        q.re = q.im = NAN;
    }
    return q;
}

/* Whether products of two such numbers, and their ratios, stay normal. Every finite float is. */
UNI20_INLINE bool uni20__is_moderate(double x)
{
    return x == 0 || (fabs(x) > 1e-70 && fabs(x) < 1e70);
}

/* (a + ib) / (c + id) */
UNI20_INLINE uni20_c128 uni20__quotient(double a, double b, double c, double d)
{
    const double norm = c * c + d * d;
    if (!(uni20__is_moderate(a) && uni20__is_moderate(b) && uni20__is_moderate(c) &&
          uni20__is_moderate(d) && norm != 0))
        return uni20__extreme_quotient(a, b, c, d);
    const uni20_c128 q = {(a * c + b * d) / norm, (b * c - a * d) / norm};
    return q;
}

#endif
