/* Cumulative sums, against a plain loop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/reduce/reference.h"

static void check_sums(arena *to, uni20_tensor out, const arena *from, uni20_tensor x, int axis)
{
    const int64_t size = view_size(&x);
    number *values = mirror_numbers(from, &x);
    answer *want = test_allocate((size_t)(size + 1) * sizeof *want);
    int64_t step = 1;
    for (int later = axis + 1; later < x.rank; ++later)
        step *= x.extents[later];
    for (int64_t n = 0; n < size; ++n) {
        const answer before = n / step % x.extents[axis] ? want[n - step] : (answer){0, 0};
        want[n] = (answer){before.value + values[n], before.scale + magnitude_of(values[n])};
    }
    CHECK_OK(uni20_cumsum(to->stream, out, x, axis));
    check_output(to, out, want);
    free(want);
    free(values);
    if (tap_failed()) {
        tap_note("axis %d", axis);
        view_note("out", &out);
        view_note("x", &x);
    }
}

TEST(random_views_are_accumulated_along_any_axis)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 700 && !tap_failed(); ++round) {
        const shape of = random_shape(&random, round % 10 ? 1 << 11 : 1 << 16);
        const uni20_dtype dtype = random_dtype(&random);
        if (of.rank == 0)
            continue;
        arena from, to;
        const uni20_tensor x = random_view(&from, &random, stream, dtype, &of, true);
        const uni20_tensor out = random_view(&to, &random, stream, dtype, &of, false);
        check_sums(&to, out, &from, x, (int)rng_between(&random, 0, of.rank - 1));
        arena_destroy(&to);
        arena_destroy(&from);
    }
}

TEST(long_lines_and_short_ones_are_accumulated_in_place)
{
    const shape shapes[] = {{1, {70001}}, {2, {20011, 3}}, {3, {2, 1100, 37}}, {3, {5, 2500, 4}}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(shapes); ++i) {
        const shape *of = &shapes[i];
        for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
            arena all = arena_create(&random, stream, dtype, shape_size(of));
            const uni20_tensor x = uni20_reshape(all.whole, of->rank, of->extents, UNI20_ROW_MAJOR);
            for (int axis = 0; axis < of->rank && !tap_failed(); ++axis)
                check_sums(&all, x, &all, uni20_conj(x), axis);
            arena_destroy(&all);
        }
    }
}

TEST(the_cumulative_sums_may_overlap_their_input_in_another_order)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 12 && !tap_failed(); ++round) {
        const int64_t n = rng_between(&random, 1, 200);
        arena all;
        const uni20_tensor x =
            random_view(&all, &random, stream, random_dtype(&random), &(shape){2, {n, n}}, false);
        check_sums(&all, round % 3 ? uni20_transpose(x) : uni20_reverse(x, 0), &all, x, round % 2);
        arena_destroy(&all);
    }
}

/* On a GPU, the totals of this line's segments are cut into segments too. */
TEST(a_long_line_in_single_precision_is_rounded_once_and_repeats_its_bits)
{
    const int64_t length = 9000001;
    uni20_stream *stream = test_stream();
    const uni20_tensor out = tensor_of(stream, UNI20_F32, 1, &length, NULL);
    const uni20_tensor tenths =
        uni20_broadcast(tensor_of(stream, UNI20_F32, 0, NULL, &(float){0.1F}), 1, &length);
    float *got = test_allocate(2 * view_bytes(&out));
    CHECK_OK(uni20_cumsum(stream, out, tenths, 0));
    CHECK_OK(uni20_download(stream, got, out));
    for (int64_t i = 0; i < length; ++i)
        if (got[i] != (float)((double)(i + 1) * 0.1F) && !CHECK_EQ(i, length))
            break;
    for (int run = 0; run < 2; ++run) {
        CHECK_OK(uni20_random_uniform(stream, out, 5));
        CHECK_OK(uni20_cumsum(stream, out, out, 0));
        CHECK_OK(uni20_download(stream, got + run * length, out));
    }
    CHECK(memcmp((void *)got, (void *)(got + length), view_bytes(&out)) == 0);
    free(got);
}

TEST(an_infinity_or_a_nan_reaches_only_the_later_sums)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = vector_of(stream, UNI20_F64, 6, (number[]){1, 2, INFINITY, 3, NAN, 4});
    double got[6];
    CHECK_OK(uni20_cumsum(stream, x, x, 0));
    CHECK_OK(uni20_download(stream, got, x));
    CHECK(got[0] == 1 && got[1] == 3 && isinf(got[2]) && isinf(got[3]) && isnan(got[4]) &&
          isnan(got[5]));
}

TEST(a_bad_cumulative_sum_is_refused_and_leaves_the_output)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(3));
    const uni20_tensor single = counting_tensor(stream, UNI20_F32, EXTENTS(3));
    const uni20_tensor one = uni20_select(x, 0, 0);
    CHECK_NULL(uni20_cumsum(NULL, x, x, 0), "stream");
    CHECK_FAILS(uni20_cumsum(stream, x, x, 1), UNI20_ERROR_OUT_OF_BOUNDS,
                "axis is 1, but x has rank 1");
    CHECK_FAILS(uni20_cumsum(stream, x, x, -1), UNI20_ERROR_OUT_OF_BOUNDS, "axis is -1");
    CHECK_FAILS(uni20_cumsum(stream, one, one, 0), UNI20_ERROR_OUT_OF_BOUNDS, "x has rank 0");
    CHECK_FAILS(uni20_cumsum(stream, x, single, 0), UNI20_ERROR_DTYPE, "out has dtype f64");
    CHECK_FAILS(uni20_cumsum(stream, x, uni20_slice(x, 0, 0, 2, 1), 0), UNI20_ERROR_SHAPE,
                "out has extents (3)");
    CHECK_FAILS(uni20_cumsum(stream, uni20_read_only(x), x, 0), UNI20_ERROR_READ_ONLY, "out");
    CHECK_FAILS(uni20_cumsum(stream, uni20_broadcast(one, EXTENTS(3)), x, 0), UNI20_ERROR_OVERLAP,
                "out");
    CHECK(view_holds(stream, x, NUMBERS(0, 1, 2)));
}
