/* Each of the library's operations, on random views. Without `ulps`, a result is exact. */
#include <math.h>

#include "formula.h"

/* A real dtype has a power of a negative number only if that is real. */
static number power_of(number x, long double p)
{
    return cimagl(x) == 0 && p == truncl(p) ? powl(creall(x), p) : cpowl(x, p);
}

TESTED_FORMULA(scale, uni20_scale(stream, t[0], s[0], t[1]), s[0] * t[1], .inputs = 1, .scalars = 1,
               .ulps = 4)
TESTED_FORMULA(axpby, uni20_axpby(stream, t[0], s[0], t[1], s[1]), s[0] * t[1] + s[1] * t[0],
               .inputs = 1, .scalars = 2, .ulps = 4, .terms = 6)
TESTED_FORMULA(add, uni20_add(stream, t[0], t[1], t[2]), t[1] + t[2], .inputs = 2, .ulps = 1)
TESTED_FORMULA(subtract, uni20_subtract(stream, t[0], t[1], t[2]), t[1] - t[2], .inputs = 2,
               .ulps = 1)
TESTED_FORMULA(multiply, uni20_multiply(stream, t[0], t[1], t[2]), t[1] * t[2], .inputs = 2,
               .ulps = 2)
TESTED_FORMULA(multiply_real, uni20_multiply_real(stream, t[0], t[1], t[2]), t[1] * t[2],
               .inputs = 2, .real = 1 << 2, .ulps = 1)
TESTED_FORMULA(divide, uni20_divide(stream, t[0], t[1], t[2]), t[1] / t[2], .inputs = 2, .ulps = 4)
TESTED_FORMULA(negate, uni20_negate(stream, t[0], t[1]), -t[1], .inputs = 1)
TESTED_FORMULA(square, uni20_square(stream, t[0], t[1]), t[1] * t[1], .inputs = 1, .ulps = 2)
TESTED_FORMULA(reciprocal, uni20_reciprocal(stream, t[0], t[1]), 1 / t[1], .inputs = 1, .ulps = 4)
TESTED_FORMULA(root, uni20_sqrt(stream, t[0], t[1]), csqrtl(t[1]), .inputs = 1, .ulps = 6)
TESTED_FORMULA(exponential, uni20_exp(stream, t[0], t[1]), cexpl(t[1]), .inputs = 1, .ulps = 8)
TESTED_FORMULA(logarithm, uni20_log(stream, t[0], t[1]), clogl(t[1]), .inputs = 1, .ulps = 6)
TESTED_FORMULA(power, uni20_power(stream, t[0], t[1], s[0]), power_of(t[1], creall(s[0])),
               .inputs = 1, .scalars = 1, .real_scalars = 1, .ulps = 16)
TESTED_FORMULA(regularized_inverse, uni20_regularized_inverse(stream, t[0], t[1], s[0]),
               cabsl(t[1]) <= creall(s[0]) ? 0 : 1 / t[1], .inputs = 1, .scalars = 1,
               .real_scalars = 1, .ulps = 4)
TESTED_FORMULA(clamp, uni20_clamp(stream, t[0], t[1], s[0], s[1]),
               fminl(fmaxl(creall(t[1]), creall(s[0])), creall(s[1])), .inputs = 1, .scalars = 2,
               .real_only = true, .ulps = 1)
TESTED_FORMULA(magnitude, uni20_abs(stream, t[0], t[1]), cabsl(t[1]), .inputs = 1, .real = 1,
               .ulps = 4)
TESTED_FORMULA(conj_in_place, uni20_conj_in_place(stream, t[0]), conjl(t[0]), .inputs = 0)

FORMULA(convert, uni20_convert(stream, t[0], t[1]), t[1], .inputs = 1);

TEST(every_conversion_rounds_to_nearest)
{
    rng random = rng_start();
    for (uni20_dtype to = UNI20_F32; to <= UNI20_C128; ++to)
        for (uni20_dtype from = UNI20_F32; from <= UNI20_C128; ++from) {
            if (uni20_dtype_is_complex(from) && !uni20_dtype_is_complex(to))
                continue;
            try_dtypes(&random, &convert, to, from, APART);
            if (uni20_dtype_real(to) == uni20_dtype_real(from))
                try_dtypes(&random, &convert, to, from, TOGETHER);
        }
}

static void mirror_identity(arena *home, const uni20_tensor *out)
{
    const int64_t rows = out->extents[out->rank - 2], columns = out->extents[out->rank - 1];
    for (int64_t n = 0, size = view_size(out); n < size; ++n)
        element_set(home->mirror, out->dtype, view_offset(out, n),
                    n / columns % rows == n % columns);
}

TEST(identity_sets_every_matrix_of_any_view)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < 400 && !tap_failed(); ++i) {
        const shape of = random_shape(&random, 20000);
        if (of.rank < 2)
            continue;
        arena home;
        const uni20_tensor out =
            random_view(&home, &random, stream, random_dtype(&random), &of, false);
        mirror_identity(&home, &out);
        if (!CHECK_OK(uni20_identity(stream, out)) || !CHECK(arena_matches(&home)))
            view_note("out", &out);
        arena_destroy(&home);
    }
}

static void check_within(arena *home, const formula *of, uni20_tensor out, uni20_tensor x,
                         uni20_tensor y)
{
    check_call(home->stream, of,
               &(arguments){.tensors = {out, x, y}, .tensor_homes = {home, home, home}});
}

TEST(the_parts_of_a_complex_tensor_can_be_operands_beside_it)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype) {
        arena home = arena_create(&random, stream, dtype, 67 * 67);
        const uni20_tensor z = uni20_reshape(home.whole, EXTENTS(67, 67), UNI20_ROW_MAJOR);
        const uni20_tensor re = uni20_real(z), im = uni20_imag(z);
        check_within(&home, &multiply_real, z, z, im);
        check_within(&home, &multiply_real, z, uni20_adjoint(z), uni20_transpose(re));
        check_within(&home, &subtract, re, im, re);
        check_within(&home, &add, im, uni20_transpose(im), uni20_transpose(re));
        check_within(&home, &magnitude, re, z, z);
        check_within(&home, &magnitude, im, uni20_transpose(z), z);
        check_within(&home, &convert, z, im, z);
        arena_destroy(&home);
    }
}

TEST(a_real_vector_can_be_widened_where_it_lies)
{
    rng random = rng_start();
    arena home = arena_create(&random, test_stream(), UNI20_C64, 5000);
    const uni20_tensor reals =
        uni20_view(home.whole.buffer, UNI20_F32, 0, EXTENTS(5000), INT64S(1));
    check_within(&home, &convert, home.whole, reals, reals);
    arena_destroy(&home);
}
