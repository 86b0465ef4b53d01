/* Complex functions over the whole exponent range, against the C library's in long double. */
#include <float.h>
#include <math.h>

#include "formula.h"
#include "tests/elementwise/op_waves.h"

enum {
    EDGES = 14,
    EDGE_CASES = EDGES * EDGES * EDGES * EDGES,
    COUNT = EDGE_CASES + 40000
};

typedef struct format {
    uni20_dtype dtype;
    long double least, least_normal, most;
} format;

static const format formats[] = {
    {UNI20_C64, FLT_TRUE_MIN, FLT_MIN, FLT_MAX},
    {UNI20_C128, DBL_TRUE_MIN, DBL_MIN, DBL_MAX},
};

static const char *needs_wide_exponents(void)
{
    return LDBL_MAX_EXP >= 4 * DBL_MAX_EXP ? NULL : "long double has too few exponents";
}

static long double edge(const format *in, int index)
{
    const long double sizes[EDGES / 2] = {0,        in->least, in->least_normal, 1, in->most,
                                          INFINITY, NAN};
    return index % 2 ? -sizes[index / 2] : sizes[index / 2];
}

static long double random_part(rng *random, const format *in, long double other)
{
    const long double fraction = (long double)(int64_t)rng_next(random) * 0x1p-63L;
    if (rng_one_in(random, 4))
        return fraction * other;
    if (rng_one_in(random, 4)) /* where exp() overflows, alone or times the least sine */
        return fraction * 2.1L * logl(in->most);
    return ldexpl(fraction, (int)rng_between(random, ilogbl(in->least), ilogbl(in->most) + 1));
}

/* Every combination of four edges, and then random parts. */
static void choose_operands(number *x, number *y, rng *random, const format *in)
{
    for (int i = 0; i < COUNT; ++i) {
        long double parts[4];
        for (int k = 0, rest = i; k < 4; ++k, rest /= EDGES)
            parts[k] = i < EDGE_CASES ? edge(in, rest % EDGES)
                                      : random_part(random, in, k ? parts[k - 1] : 1);
        x[i] = number_of(parts[0], parts[1]);
        y[i] = number_of(parts[2], parts[3]);
    }
}

static bool is_infinite(number z)
{
    return isinf(creall(z)) || isinf(cimagl(z));
}

static bool part_is_near(long double got, long double want, long double error, const format *in)
{
    if (isinf(got))
        return (got > 0 ? want : -want) + error >= in->most;
    return fabsl(got - want) <= error;
}

/* As in C, a number with one infinite part is infinite, whatever the other is. */
static bool is_near(number got, number want, int ulps, const format *in)
{
    if (is_infinite(want))
        return is_infinite(got);
    const bool overflows = fmaxl(fabsl(creall(want)), fabsl(cimagl(want))) > in->most;
    if (isnan(creall(want)) || isnan(cimagl(want)))
        return (overflows || !is_infinite(got)) && (isnan(creall(got)) || isnan(cimagl(got)));
    const long double error = ulps * (epsilon_of(in->dtype) * cabsl(want) + in->least);
    return part_is_near(creall(got), creall(want), error, in) &&
           part_is_near(cimagl(got), cimagl(want), error, in);
}

/* For functions in which nothing cancels, a small part is as accurate as a large one. */
static bool parts_are_near(number got, number want, int ulps, const format *in)
{
    return is_near(creall(got), creall(want), ulps, in) &&
           is_near(cimagl(got), cimagl(want), ulps, in);
}

/* The signs of zeros say on which side of a cut a later function lands. Beside a NaN they are free.
 */
static bool signs_agree(number got, number want)
{
    return isnan(creall(want)) || isnan(cimagl(want)) ||
           (!signbit(creall(got)) == !signbit(creall(want)) &&
            !signbit(cimagl(got)) == !signbit(cimagl(want)));
}

static bool is_near_with_signs(number got, number want, int ulps, const format *in)
{
    return is_near(got, want, ulps, in) && is_near(cimagl(got), cimagl(want), ulps, in) &&
           signs_agree(got, want);
}

typedef bool comparison(number got, number want, int ulps, const format *in);

static void check_format(const formula *of, comparison *agree, rng *random, const format *in)
{
    static number x[COUNT], y[COUNT], got[COUNT];
    uni20_stream *stream = test_stream();
    choose_operands(x, y, random, in);
    const uni20_tensor tensors[] = {
        counting_tensor(stream, of->real ? uni20_dtype_real(in->dtype) : in->dtype, EXTENTS(COUNT)),
        vector_of(stream, in->dtype, COUNT, x),
        vector_of(stream, in->dtype, COUNT, y),
    };
    CHECK_OK(of->call(stream, tensors, NULL));
    read_numbers(got, stream, tensors[0]);
    read_numbers(x, stream, tensors[1]);
    read_numbers(y, stream, tensors[2]);
    for (int i = 0, wrong = 0; i < COUNT && wrong < 5; ++i) {
        const number want = of->value((number[]){0, x[i], y[i]}, NULL);
        if (agree(got[i], want, of->ulps, in))
            continue;
        ++wrong;
        FAIL("%s: x = (%La, %La) and y = (%La, %La) give (%.17Lg, %.17Lg), not (%.17Lg, %.17Lg)",
             uni20_dtype_name(in->dtype), creall(x[i]), cimagl(x[i]), creall(y[i]), cimagl(y[i]),
             creall(got[i]), cimagl(got[i]), creall(want), cimagl(want));
    }
}

static void check_range(const formula *of, comparison *agree)
{
    rng random = rng_start();
    for (int i = 0; i < COUNT_OF(formats); ++i)
        check_format(of, agree, &random, &formats[i]);
}

/* C divides each part by a real number. */
FORMULA(divide, uni20_divide(stream, t[0], t[1], t[2]),
        cimagl(t[2]) == 0 ? t[1] / creall(t[2]) : t[1] / t[2], .ulps = 4);
FORMULA(reciprocal, uni20_reciprocal(stream, t[0], t[1]), number_of(1, 0) / t[1], .ulps = 4);
FORMULA(magnitude, uni20_abs(stream, t[0], t[1]), cabsl(t[1]), .real = 1, .ulps = 4);
FORMULA(root, uni20_sqrt(stream, t[0], t[1]), csqrtl(t[1]), .ulps = 6);
FORMULA(exponential, uni20_exp(stream, t[0], t[1]), cexpl(t[1]), .ulps = 16);
FORMULA(logarithm, uni20_log(stream, t[0], t[1]), clogl(t[1]), .ulps = 6);
/* At the ends of the range a power goes through a logarithm of about 700. */
FORMULA(fourth_root, uni20_power(stream, t[0], t[1], 0.25), csqrtl(csqrtl(t[1])), .ulps = 400);
FORMULA(sine, op_waves(stream, t[0], t[1], 0), csinl(t[1]), .ulps = 16);
FORMULA(cosine, op_waves(stream, t[0], t[1], 1), ccosl(t[1]), .ulps = 16);
FORMULA(hyperbolic_tangent, op_waves(stream, t[0], t[1], 2), ctanhl(t[1]), .ulps = 24);

TEST_IF(needs_wide_exponents, log_is_accurate_for_all_numbers_and_on_its_cut)
{
    check_range(&logarithm, is_near_with_signs);
}

TEST_IF(needs_wide_exponents, powers_are_accurate_for_all_numbers_and_on_their_cut)
{
    check_range(&fourth_root, is_near);
}

TEST_IF(needs_wide_exponents, sin_cos_and_tanh_are_accurate_in_each_part)
{
    check_range(&sine, parts_are_near);
    check_range(&cosine, parts_are_near);
    check_range(&hyperbolic_tangent, parts_are_near);
}

TEST_IF(needs_wide_exponents, divide_is_accurate_for_all_numbers)
{
    check_range(&divide, is_near);
}

TEST_IF(needs_wide_exponents, reciprocal_is_accurate_for_all_numbers)
{
    check_range(&reciprocal, is_near);
}

TEST_IF(needs_wide_exponents, abs_is_accurate_for_all_numbers)
{
    check_range(&magnitude, is_near);
}

TEST_IF(needs_wide_exponents, sqrt_is_accurate_in_each_part_and_on_its_cut)
{
    check_range(&root, parts_are_near);
}

TEST_IF(needs_wide_exponents, exp_is_accurate_in_each_part)
{
    check_range(&exponential, parts_are_near);
}
