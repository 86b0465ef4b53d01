/* Real inputs beside complex tensors. */
#include <math.h>

#include "formula.h"
#include "tests/elementwise/op_widest.h"

TESTED_FORMULA(scale_of_real, uni20_scale(stream, t[0], s[0], t[1]), s[0] * t[1], .inputs = 1,
               .scalars = 1, .real = 1 << 1, .ulps = 4)
TESTED_FORMULA(axpby_of_real, uni20_axpby(stream, t[0], s[0], t[1], s[1]),
               s[0] * t[1] + s[1] * t[0], .inputs = 1, .scalars = 2, .real = 1 << 1, .ulps = 4,
               .terms = 6)
TESTED_FORMULA(complex_plus_real, uni20_add(stream, t[0], t[1], t[2]), t[1] + t[2], .inputs = 2,
               .real = 1 << 2, .ulps = 1)
TESTED_FORMULA(real_minus_complex, uni20_subtract(stream, t[0], t[1], t[2]), t[1] - t[2],
               .inputs = 2, .real = 1 << 1, .ulps = 1)
TESTED_FORMULA(real_times_complex, uni20_multiply(stream, t[0], t[1], t[2]), t[1] * t[2],
               .inputs = 2, .real = 1 << 1, .ulps = 1)
TESTED_FORMULA(real_times_real, uni20_multiply(stream, t[0], t[1], t[2]), t[1] * t[2], .inputs = 2,
               .real = 1 << 1 | 1 << 2, .ulps = 1)
TESTED_FORMULA(real_over_complex, uni20_divide(stream, t[0], t[1], t[2]), t[1] / t[2], .inputs = 2,
               .real = 1 << 1, .ulps = 4)
TESTED_FORMULA(complex_over_real, uni20_divide(stream, t[0], t[1], t[2]), t[1] / t[2], .inputs = 2,
               .real = 1 << 2, .ulps = 1)
TESTED_FORMULA(a_spec_with_real_inputs,
               op_widest(stream, s[0], t[1], s[1], s[2], t[0], t[2], t[3], s[3]),
               s[0] * t[1] + s[1] * conjl(t[2]) - s[2] * t[3] * t[1] + s[3] * t[0], .inputs = 3,
               .scalars = 4, .real = 1 << 1 | 1 << 3, .ulps = 8, .terms = 12)

/* The quotient as the dtype's own division rounds it. */
static long double quotient_in(uni20_dtype dtype, long double x, long double y)
{
    return dtype == UNI20_C64 ? (float)x / (float)y : (double)x / (double)y;
}

TEST(a_vector_over_its_norm_is_as_exact_as_dividing_each_part)
{
    enum {
        COUNT = 3001
    };
    static number x[COUNT], got[COUNT];
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor v = counting_tensor(stream, dtype, EXTENTS(COUNT));
        const uni20_tensor norm = counting_tensor(stream, uni20_dtype_real(dtype), 0, NULL);
        number length;
        CHECK_OK(uni20_random_normal(stream, v, 1));
        CHECK_OK(uni20_norm(stream, norm, v));
        read_numbers(x, stream, v);
        read_numbers(&length, stream, norm);
        CHECK_OK(uni20_divide(stream, v, v, norm));
        read_numbers(got, stream, v);
        for (int i = 0; i < COUNT && !tap_failed(); ++i)
            CHECK(got[i] == number_of(quotient_in(dtype, creall(x[i]), creall(length)),
                                      quotient_in(dtype, cimagl(x[i]), creall(length))));
    }
}

TEST(a_real_divisor_keeps_infinite_parts_and_the_signs_of_zeros)
{
    uni20_stream *stream = test_stream();
    const number edges[] = {number_of(INFINITY, 6), number_of(-0.0, 6)};
    const uni20_tensor z = vector_of(stream, UNI20_C128, 2, edges);
    number got[2];
    CHECK_OK(uni20_divide(stream, z, z, vector_of(stream, UNI20_F64, 1, (number[]){2})));
    read_numbers(got, stream, z);
    CHECK(got[0] == number_of(INFINITY, 3));
    CHECK(got[1] == number_of(0, 3) && signbit(creall(got[1])));
}

TEST(a_complex_output_makes_the_function_of_a_real_input_complex)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = vector_of(stream, UNI20_F32, 2, (number[]){-4, 9});
    const uni20_tensor z = counting_tensor(stream, UNI20_C64, EXTENTS(2));
    CHECK_OK(uni20_sqrt(stream, z, x));
    CHECK(view_holds(stream, z, NUMBERS(0, 2, 3, 0)));
}
