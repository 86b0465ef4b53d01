/* The position of the largest magnitude. */
#include <math.h>
#include <stdlib.h>

#include "tests/reduce/reference.h"

static int64_t found(uni20_stream *stream, uni20_tensor x)
{
    int64_t index = -1;
    CHECK_OK(uni20_argmax_abs(stream, &index, x));
    return index;
}

/* Broadcast axes give many equal magnitudes. */
static void check_random_view(rng *random, uni20_stream *stream, const shape *of)
{
    arena from;
    const uni20_tensor x = random_view(&from, random, stream, random_dtype(random), of, true);
    number *values = mirror_numbers(&from, &x);
    int64_t want = 0;
    long double largest = 0;
    for (int64_t i = 0, size = view_size(&x); i < size; ++i) {
        const long double square = creall(values[i] * conjl(values[i]));
        want = square > largest ? i : want;
        largest = square > largest ? square : largest;
    }
    if (!CHECK_EQ(found(stream, x), want))
        view_note("x", &x);
    free(values);
    arena_destroy(&from);
}

TEST(the_first_of_the_largest_is_found_in_random_views)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 600 && !tap_failed(); ++round) {
        const shape of = random_shape(&random, round % 8 ? 1 << 11 : 1 << 17);
        if (shape_size(&of) > 0)
            check_random_view(&random, stream, &of);
    }
}

TEST(equal_magnitudes_give_the_lowest_index_and_a_nan_is_the_largest)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = vector_of(stream, dtype, 6, (number[]){1, -3, 2, 3, 0, 1});
        const uni20_tensor matrix = uni20_reshape(x, EXTENTS(2, 3), UNI20_ROW_MAJOR);
        const uni20_tensor spoiled =
            vector_of(stream, dtype, 5, (number[]){INFINITY, 1, -NAN, NAN, 2});
        CHECK_EQ(found(stream, x), 1);
        CHECK_EQ(found(stream, uni20_reverse(x, 0)), 2);
        CHECK_EQ(found(stream, uni20_transpose(matrix)), 1);
        CHECK_EQ(found(stream, uni20_broadcast(uni20_select(x, 0, 4), EXTENTS(300, 70))), 0);
        CHECK_EQ(found(stream, spoiled), 2);
        CHECK_EQ(found(stream, uni20_reverse(spoiled, 0)), 1);
    }
}

TEST(magnitudes_whose_squares_overflow_or_underflow_are_told_apart)
{
    uni20_stream *stream = test_stream();
    const long double scales[] = {1e-300L, 1e300L, 1e-30L, 1e30L};
    for (int i = 0; i < COUNT_OF(scales); ++i) {
        const number values[] = {4 * scales[i], number_of(3, -3) * scales[i],
                                 number_of(0, 4) * scales[i]};
        CHECK_EQ(found(stream, vector_of(stream, i < 2 ? UNI20_C128 : UNI20_C64, 3, values)), 1);
    }
}

TEST(a_bad_search_for_the_largest_is_refused_and_leaves_the_index)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 3));
    const uni20_tensor far = counting_tensor(test_other_host_stream(), UNI20_F64, 0, NULL);
    int64_t index = -1;
    uni20_access held;
    CHECK_NULL(uni20_argmax_abs(NULL, &index, x), "stream");
    CHECK_NULL(uni20_argmax_abs(stream, NULL, x), "index");
    CHECK_FAILS(uni20_argmax_abs(stream, &index, uni20_slice(x, 1, 0, 0, 1)), UNI20_ERROR_SHAPE,
                "x has extents (2, 0)");
    CHECK_FAILS(uni20_argmax_abs(stream, &index, far), UNI20_ERROR_WRONG_DEVICE, "x is on");
    CHECK_OK(uni20_acquire_write_access_async(&held, x, stream));
    CHECK_STATUS(uni20_argmax_abs(stream, &index, x), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK_EQ(index, -1);
}
