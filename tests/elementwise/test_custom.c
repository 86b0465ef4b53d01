/* Operations that uni20cuda-gen wrote from the specs in this folder. */
#include <math.h>

#include "formula.h"
#include "tests/elementwise/op_choices.h"
#include "tests/elementwise/op_constant.h"
#include "tests/elementwise/op_elementary.h"
#include "tests/elementwise/op_functions.h"
#include "tests/elementwise/op_mixed.h"
#include "tests/elementwise/op_scaled.h"
#include "tests/elementwise/op_widest.h"

static number functions_of(number x, long double r)
{
    const long double distance = cabsl(x + 1);
    return creall(conjl(x) * csqrtl(2 + x)) + cimagl(cexpl(x) * x * x * x) + cabsl(x) -
           distance * distance + r * sqrtl(2 + r) + expl(r) * r * r * r - fabsl(r) * r * r;
}

static number mixture_of(number x, number r, number a)
{
    return (x + r) * (r - x) + (r + x) * r - r * (x - r) + x / (3 + r) + r / (3 + x) - a / (x - 3) +
           a * r - r * x * r * r + a * x;
}

static number choices_of(number x, long double r, long double low, number a)
{
    const number chosen = r < low || creall(x * conjl(x)) < 0.5 ? x : r;
    return chosen + 2 * (r <= low && r > 0) + 4 * (x == r) - 8 * (x != a) + fmaxl(r, low) -
           fminl(r, 0) * (a != 0);
}

static number elementary_of(number x, long double r, number a)
{
    return csinl(x) + 2 * ccosl(x) + 3 * ctanhl(x) + sinl(r) * cosl(r) - tanhl(r) + logl(2 + r) +
           cpowl(2 + x, r) + cpowl(2 + r, x) + cpowl(2 + x, a) + 1 / ((2 + x) * (2 + x)) +
           powl(2 + r, 1.5);
}

TESTED_FORMULA(every_elementary_function, op_elementary(stream, t[0], t[1], t[2], s[0]),
               elementary_of(t[1], creall(t[2]), s[0]), .inputs = 2, .scalars = 1, .real = 1 << 2,
               .ulps = 8, .terms = 30)
TESTED_FORMULA(a_constant, op_constant(stream, t[0]), -1.5, .inputs = 0)
TESTED_FORMULA(every_function, op_functions(stream, t[0], t[1], t[2]),
               functions_of(t[1], creall(t[2])), .inputs = 2, .real = 1 | 1 << 2, .ulps = 8,
               .terms = 20)
TESTED_FORMULA(every_mixed_operator, op_mixed(stream, t[0], t[1], t[2], s[0]),
               mixture_of(t[1], t[2], s[0]), .inputs = 2, .scalars = 1, .real = 1 << 2, .ulps = 8,
               .terms = 20)
TESTED_FORMULA(the_widest_spec, op_widest(stream, s[0], t[1], s[1], s[2], t[0], t[2], t[3], s[3]),
               s[0] * t[1] + s[1] * conjl(t[2]) - s[2] * t[3] * t[1] + s[3] * t[0], .inputs = 3,
               .scalars = 4, .ulps = 8, .terms = 12)

TESTED_FORMULA(scalars_on_either_side, op_scaled(stream, t[0], t[1], s[0]),
               -s[0] * t[1] * conjl(s[0]) / (3 + s[0]), .inputs = 1, .scalars = 1, .ulps = 8,
               .terms = 4)

/* Multiples of a half, so that ties are common and every step is exact. */
static void check_choices(uni20_dtype dtype, double low, number a)
{
    enum {
        COUNT = 125
    };
    number x[COUNT], r[COUNT], got[COUNT];
    for (int i = 0; i < COUNT; ++i) {
        const int re = i % 5 - 2, im = uni20_dtype_is_complex(dtype) ? i / 5 % 5 - 2 : 0,
                  other = i / 25 - 2;
        x[i] = number_of(re, im) / 2;
        r[i] = other / 2.0;
    }
    uni20_stream *stream = test_stream();
    const uni20_tensor w = vector_of(stream, dtype, COUNT, x);
    CHECK_OK(
        op_choices(stream, w, w, vector_of(stream, uni20_dtype_real(dtype), COUNT, r), low, a));
    read_numbers(got, stream, w);
    for (int i = 0; i < COUNT && !tap_failed(); ++i)
        CHECK(got[i] == choices_of(x[i], creall(r[i]), low, a));
}

TEST(every_comparison_is_right_on_both_sides_and_at_a_tie)
{
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        check_choices(dtype, 0.5, 0);
        check_choices(dtype, -0.5, uni20_dtype_is_complex(dtype) ? I : 1);
    }
}

TEST(a_real_scalar_in_a_spec_acts_on_each_part)
{
    uni20_stream *stream = test_stream();
    const number edges[] = {number_of(INFINITY, 0), number_of(4, -0.0)};
    const uni20_tensor z = vector_of(stream, UNI20_C128, 2, edges);
    number got[2];
    CHECK_OK(op_scaled(stream, z, z, 1));
    read_numbers(got, stream, z);
    CHECK(got[0] == -edges[0] && signbit(cimagl(got[0])));
    CHECK(got[1] == -1 && !signbit(cimagl(got[1])));
}

TEST(a_message_uses_the_names_in_the_spec)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = counting_tensor(stream, UNI20_C64, EXTENTS(3));
    const uni20_tensor re = uni20_real(z);
    CHECK_FAILS(op_functions(stream, z, z, re), UNI20_ERROR_DTYPE, "op_functions: w has dtype c64");
    CHECK_FAILS(op_mixed(stream, z, z, z, 1), UNI20_ERROR_DTYPE, "r has dtype c64");
    CHECK_FAILS(op_widest(stream, 1, z, 2, 3, z, z, z, &z), UNI20_ERROR_RANK, "d has rank 1");
}
