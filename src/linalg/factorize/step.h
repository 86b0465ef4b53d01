/* The cheap passes before and after a routine, the same on either device. They cost little beside
 * it, so one kernel serves every pass and dtype, with arithmetic in double precision. */
#ifndef UNI20_LINALG_FACTORIZE_STEP_H
#define UNI20_LINALG_FACTORIZE_STEP_H

#include <uni20/kernel/arithmetic.h>

#include "ops/random/philox.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__STEP_THREADS = 256
};

/* A dense column-major matrix of fewer than 2^31 elements. */
typedef struct uni20__dense {
    char *data;
    uni20_dtype dtype;
    int rows, columns;
} uni20__dense;

/* What `out` becomes. Where an element needs only its own, `x` may be `out`. */
typedef enum uni20__step_kind {
    UNI20__STEP_ZERO,
    UNI20__STEP_IDENTITY,
    UNI20__STEP_SCALE, /* x times both factors */
    UNI20__STEP_FAINT, /* 1 for an entry of x that is not zero but below the first factor, else 0 */
    UNI20__STEP_DITHER,    /* x plus fixed noise, of at most the first factor */
    UNI20__STEP_HERMITIAN, /* x's lower triangle, mirrored */
    UNI20__STEP_DILATE,    /* x in the lower left corner, and zeros elsewhere */
    UNI20__STEP_BACKWARDS, /* x's columns from the last one back, and its rows from `first_row` on
                            */
    UNI20__STEP_WEIGH,     /* x diag(y) */
    UNI20__STEP_FALLING,   /* the least of x so far, or zero if that is more */
    UNI20__STEP_RISING,    /* the greatest of x so far */
    UNI20__STEP_TRIANGLE,  /* x's upper triangle, each row over the phase of its diagonal */
    UNI20__STEP_PHASES     /* x, each column times the phase of y's diagonal */
} uni20__step_kind;

typedef struct uni20__step {
    uni20__step_kind kind;
    int first_row;
    uni20__dense out, x, y;
    double factors[2]; /* one could not span the range of a double */
} uni20__step;

/* Element `at` of an array of any dtype. */
UNI20_INLINE uni20_c128 uni20__number_get(const char *data, uni20_dtype dtype, int64_t at)
{
    const float *singles = (const float *)data;
    const double *doubles = (const double *)data;
    switch (dtype) {
    case UNI20_F32:
        return uni20__make_c128(singles[at], 0);
    case UNI20_F64:
        return uni20__make_c128(doubles[at], 0);
    case UNI20_C64:
        return uni20__make_c128(singles[2 * at], singles[2 * at + 1]);
    default:
        return uni20__make_c128(doubles[2 * at], doubles[2 * at + 1]);
    }
}

UNI20_INLINE void uni20__number_set(void *data, uni20_dtype dtype, int64_t at, uni20_c128 z)
{
    float *singles = (float *)data;
    double *doubles = (double *)data;
    switch (dtype) {
    case UNI20_F32:
        singles[at] = (float)z.re;
        break;
    case UNI20_F64:
        doubles[at] = z.re;
        break;
    case UNI20_C64:
        singles[2 * at] = (float)z.re;
        singles[2 * at + 1] = (float)z.im;
        break;
    default:
        doubles[2 * at] = z.re;
        doubles[2 * at + 1] = z.im;
    }
}

UNI20_INLINE uni20_c128 uni20__dense_get(const uni20__dense *x, int i, int j)
{
    return uni20__number_get(x->data, x->dtype, i + (int64_t)j * x->rows);
}

UNI20_INLINE void uni20__dense_set(const uni20__dense *x, int i, int j, uni20_c128 z)
{
    uni20__number_set(x->data, x->dtype, i + (int64_t)j * x->rows, z);
}

/* z times the phase of d, or with sign -1 over it. */
UNI20_INLINE uni20_c128 uni20__step_turn(uni20_c128 z, uni20_c128 d, double sign)
{
    if (d.im == 0)
        return uni20__multiply_by_real_c128(z, d.re < 0 ? -1 : 1);
    const uni20_c128 phase = uni20__divide_by_real_c128(d, uni20__abs_c128(d));
    return uni20__multiply_c128(z, uni20__make_c128(phase.re, sign * phase.im));
}

/* The least of sign * x[0..i], times sign. A NaN at i stays. */
UNI20_INLINE double uni20__step_extreme(const uni20__dense *x, int i, double sign)
{
    double least = sign * uni20__dense_get(x, i, 0).re;
    for (int before = 0; before < i; ++before) {
        const double other = sign * uni20__dense_get(x, before, 0).re;
        least = other < least ? other : least;
    }
    return sign * least;
}

UNI20_INLINE double uni20__step_noise(int i, int j)
{
    const uni20__philox_block place = {{(uint32_t)i, (uint32_t)j, 0, 0}};
    return uni20__philox(place, 0).words[0] * 0x1p-31 - 1;
}

UNI20_INLINE uni20_c128 uni20__step_element(const uni20__step *step, int i, int j)
{
    const uni20__dense *x = &step->x, *y = &step->y;
    uni20_c128 z = {0, 0};
    switch (step->kind) {
    case UNI20__STEP_ZERO:
        break;
    case UNI20__STEP_IDENTITY:
        return uni20__make_c128(i == j, 0);
    case UNI20__STEP_SCALE:
        z = uni20__multiply_by_real_c128(uni20__dense_get(x, i, j), step->factors[0]);
        return uni20__multiply_by_real_c128(z, step->factors[1]);
    case UNI20__STEP_FAINT:
        z.re = uni20__abs_c128(uni20__dense_get(x, i, j));
        return uni20__make_c128(z.re > 0 && z.re < step->factors[0], 0);
    case UNI20__STEP_DITHER:
        z = uni20__dense_get(x, i, j);
        return uni20__make_c128(z.re + step->factors[0] * uni20__step_noise(i, j), z.im);
    case UNI20__STEP_HERMITIAN:
        z = uni20__dense_get(x, i > j ? i : j, i > j ? j : i);
        return uni20__make_c128(z.re, i > j ? z.im : i < j ? -z.im : 0);
    case UNI20__STEP_DILATE:
        return i >= x->columns && j < x->columns ? uni20__dense_get(x, i - x->columns, j) : z;
    case UNI20__STEP_BACKWARDS:
        return uni20__dense_get(x, step->first_row + i, x->columns - 1 - j);
    case UNI20__STEP_WEIGH:
        return uni20__multiply_by_real_c128(uni20__dense_get(x, i, j),
                                            uni20__dense_get(y, j, 0).re);
    case UNI20__STEP_FALLING:
        z.re = uni20__step_extreme(x, i, 1);
        return uni20__make_c128(z.re <= 0 ? 0 : z.re, 0);
    case UNI20__STEP_RISING:
        return uni20__make_c128(uni20__step_extreme(x, i, -1), 0);
    case UNI20__STEP_TRIANGLE:
        if (i <= j)
            z = uni20__step_turn(uni20__dense_get(x, i, j), uni20__dense_get(x, i, i), -1);
        return uni20__make_c128(z.re, i == j ? 0 : z.im);
    case UNI20__STEP_PHASES:
        return uni20__step_turn(uni20__dense_get(x, i, j), uni20__dense_get(y, j, j), 1);
    }
    return z;
}

/* Takes a uni20__step, with a thread for each element of `out`. */
extern const void *const uni20__step_kernel;

UNI20__END_DECLS

#endif
