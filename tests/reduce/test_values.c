/* Reductions of numbers at the ends of their range, and of none. */
#include <float.h>
#include <math.h>

#include "reference.h"

/* The real numbers of a vector, in double precision. */
#define DOUBLES(...)                                                                               \
    (int64_t)(sizeof((const double[]){__VA_ARGS__}) / sizeof(double)), (const double[])            \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

enum {
    MOST_REALS = 8,
    LONG = 50000 /* several blocks */
};

static uni20_tensor vector_of_parts(uni20_stream *stream, uni20_dtype dtype, int64_t count,
                                    const double *reals)
{
    float singles[MOST_REALS];
    const bool single = uni20_dtype_real(dtype) == UNI20_F32;
    for (int64_t i = 0; single && i < count; ++i)
        singles[i] = (float)reals[i];
    return tensor_of(stream, dtype, EXTENTS(uni20_dtype_is_complex(dtype) ? count / 2 : count),
                     single ? (const void *)singles : reals);
}

static bool gives(uni20_stream *stream, reduction which, uni20_dtype dtype, long double want,
                  int64_t count, const double *reals)
{
    const uni20_tensor x = vector_of_parts(stream, dtype, count, reals);
    const number got = reduced(which, stream, x, x);
    if (isinf(want))
        return got == want;
    return is_close(got, (answer){want, 1e-3L * want}, dtype);
}

TEST(the_norm_neither_overflows_nor_underflows)
{
    uni20_stream *stream = test_stream();
    CHECK(gives(stream, NORM, UNI20_F32, 1e20L, DOUBLES(1e20, 1, 1)));
    CHECK(gives(stream, NORM, UNI20_F32, 1e-20L, DOUBLES(1e-20)));
    CHECK(gives(stream, NORM, UNI20_C64, 5e37L, DOUBLES(3e37, 4e37)));
    for (uni20_dtype dtype = UNI20_F64; dtype <= UNI20_C128; dtype += UNI20_C128 - UNI20_F64) {
        CHECK(gives(stream, NORM, dtype, 5e200L, DOUBLES(3e200, 4e200)));
        CHECK(gives(stream, NORM, dtype, 5e-200L, DOUBLES(3e-200, 4e-200)));
        CHECK(gives(stream, NORM, dtype, DBL_MAX, DOUBLES(1, DBL_MAX, DBL_MIN, 0)));
        CHECK(gives(stream, NORM, dtype, 5 * 0x1p-1074L, DOUBLES(0x3p-1074, 0x4p-1074)));
        CHECK(gives(stream, NORM, dtype, INFINITY, DOUBLES(DBL_MAX, DBL_MAX)));
        CHECK(gives(stream, NORM, dtype, INFINITY, DOUBLES(1, -INFINITY)));
    }
}

TEST(the_norm_of_three_and_four_is_five_at_every_scale)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = tensor_of(stream, UNI20_F64, EXTENTS(2), NULL);
    for (int exponent = -1074; exponent <= 1021 && !tap_failed(); ++exponent) {
        const double values[] = {ldexp(3, exponent), ldexp(-4, exponent)};
        CHECK_OK(uni20_upload(stream, x, values));
        CHECK(reduced(NORM, stream, x, x) == ldexp(5, exponent));
        /* Here the two lie on either side of a power of two. */
        const double wider[] = {ldexp(1.25, exponent), ldexp(3, exponent)};
        CHECK_OK(uni20_upload(stream, x, wider));
        CHECK(exponent < -1072 || reduced(NORM, stream, x, x) == ldexp(3.25, exponent));
    }
}

TEST(the_largest_magnitude_neither_overflows_nor_underflows)
{
    uni20_stream *stream = test_stream();
    CHECK(gives(stream, MAX_ABS, UNI20_C128, DBL_MAX, DOUBLES(1, DBL_MAX)));
    CHECK(gives(stream, MAX_ABS, UNI20_C128, 5e-200L, DOUBLES(0, 4.5e-200, 3e-200, -4e-200)));
    CHECK(gives(stream, MAX_ABS, UNI20_C64, 5e37L, DOUBLES(3e37, 4e37, 4.5e37, 0)));
    CHECK(gives(stream, MAX_ABS, UNI20_C64, 5e-30L, DOUBLES(3e-30, 4e-30)));
    CHECK(gives(stream, MAX_ABS, UNI20_F32, INFINITY, DOUBLES(1, -INFINITY)));
}

TEST(single_precision_accumulates_in_double)
{
    uni20_stream *stream = test_stream();
    CHECK(gives(stream, SUM, UNI20_F32, 1, DOUBLES(0x1p30, 1, -0x1p30)));
    CHECK(gives(stream, SUM, UNI20_C64, 3e38L, DOUBLES(3e38, 0, 3e38, 0, -3e38, 0)));
    CHECK(gives(stream, DOT, UNI20_C64, 8193, DOUBLES(4097, 0, 0, 4096)));

    const uni20_tensor x = tensor_of(stream, UNI20_F32, EXTENTS(LONG), NULL);
    const uni20_tensor out = tensor_of(stream, UNI20_F32, 0, NULL, NULL);
    CHECK_OK(uni20_fill(stream, x, 1.0F));
    CHECK_OK(uni20_fill(stream, uni20_select(x, 0, 0), 0x1p40F));
    CHECK_OK(uni20_fill(stream, uni20_select(x, 0, LONG - 1), -0x1p40F));
    CHECK_OK(uni20_sum_axes(stream, out, x, AXES(0)));
    CHECK(view_holds(stream, out, NUMBERS(LONG - 2)));
    CHECK(reduced(SUM, stream, x, x) == LONG - 2);
}

TEST(a_nan_anywhere_gives_a_nan_even_beside_an_infinity)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = random_tensor(&random, stream, dtype, EXTENTS(LONG));
        const uni20_tensor bad =
            uni20_dtype_is_complex(dtype)
                ? vector_of_parts(stream, dtype, DOUBLES(INFINITY, NAN, INFINITY, 0))
                : vector_of_parts(stream, dtype, DOUBLES(NAN, INFINITY));
        for (int64_t at = 0; at < LONG; at += LONG / 2 - 1) {
            CHECK_OK(uni20_copy(stream, uni20_slice(x, 0, at, at + 2, 1), bad));
            for (reduction which = SUM; which < TRACE; ++which) {
                const number got = reduced(which, stream, x, x);
                CHECK(isnan(creall(got)) || isnan(cimagl(got)));
            }
            CHECK_OK(
                uni20_scale(stream, uni20_slice(x, 0, at, at + 2, 1), 1, uni20_select(x, 0, 5)));
        }
    }
}

TEST(an_infinity_at_the_edge_of_a_tile_does_not_become_a_nan)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = tensor_of(stream, UNI20_F64, EXTENTS(37, 37), NULL);
    CHECK_OK(uni20_fill(stream, x, (double)INFINITY));
    CHECK(reduced(DOT, stream, x, uni20_transpose(x)) == INFINITY);
}

TEST(no_elements_give_zero)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = tensor_of(stream, dtype, EXTENTS(0, 0), NULL);
        for (reduction which = SUM; which < REDUCTIONS; ++which)
            CHECK(reduced(which, stream, x, x) == 0);
    }
}

TEST(a_dot_conjugates_only_what_its_views_do)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = vector_of_parts(stream, UNI20_C128, DOUBLES(1, 2));
    const uni20_tensor y = vector_of_parts(stream, UNI20_C128, DOUBLES(3, 4));
    double complex result = 0;
    CHECK_OK(uni20_dot_to_host(stream, &result, x, y));
    CHECK(result == -5 + 10 * I);
    CHECK(reduced(DOT, stream, uni20_conj(x), y) == 11 - 2 * I);
    CHECK(reduced(DOT, stream, x, uni20_conj(y)) == 11 + 2 * I);
    CHECK(reduced(DOT, stream, uni20_conj(x), uni20_conj(y)) == -5 - 10 * I);
}

TEST(a_matrix_plus_its_transpose_sums_to_twice_as_much)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(100, 100));
    CHECK_OK(uni20_add(stream, x, x, uni20_transpose(x)));
    CHECK(reduced(SUM, stream, x, x) == 99990000);
}

static void check_within_ulps(const char *what, double got, long double want)
{
    if (!(fabsl(got - want) <= 4 * DBL_EPSILON * want))
        FAIL("%s has the relative error %Lg", what, got / want - 1);
}

/* Equal terms round the same way at each step, which is the worst case of a running sum. */
TEST(long_sums_on_the_host_are_as_accurate_as_pairwise_ones)
{
    const int64_t rows = 1 << 25, size = 2 * rows;
    const double tenth = 0.1;
    uni20_stream *stream = test_other_host_stream();
    const uni20_tensor row = tensor_of(stream, UNI20_F64, EXTENTS(2), (double[]){tenth, tenth});
    const uni20_tensor out = tensor_of(stream, UNI20_F64, EXTENTS(2), NULL);
    const uni20_tensor line = uni20_broadcast(uni20_select(row, 0, 0), EXTENTS(size));
    const uni20_tensor matrix = uni20_broadcast(row, EXTENTS(rows, 2));
    double got, sums[2];
    CHECK_OK(uni20_sum_to_host(stream, &got, line));
    check_within_ulps("the sum", got, (long double)tenth * size);
    CHECK_OK(uni20_sum_to_host(stream, &got, matrix));
    check_within_ulps("the sum of a matrix", got, (long double)tenth * size);
    CHECK_OK(uni20_dot_to_host(stream, &got, line, line));
    check_within_ulps("the dot", got, (long double)tenth * tenth * size);
    CHECK_OK(uni20_norm_to_host(stream, &got, line));
    check_within_ulps("the norm", got, tenth * sqrtl(size));
    CHECK_OK(uni20_sum_axes(stream, out, matrix, 1, (int[]){0}));
    CHECK_OK(uni20_download(stream, sums, out));
    check_within_ulps("a column's sum", sums[1], (long double)tenth * rows);
}
