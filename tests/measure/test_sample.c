/* Sampling by squared magnitude. The seeds are fixed, and the bounds are six deviations wide. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/reduce/reference.h"

enum {
    BINS = 16
};

static int64_t *drawn(uni20_stream *stream, uni20_tensor x, int64_t count, uint64_t seed)
{
    int64_t *indices = test_allocate((size_t)count * sizeof *indices);
    CHECK_OK(uni20_sample(stream, indices, x, count, seed));
    return indices;
}

static bool is_likely(int64_t hits, int64_t count, long double chance)
{
    const long double mean = (long double)count * chance;
    if (fabsl((long double)hits - mean) <= 6 * sqrtl(mean * fabsl(1 - chance)) + 3)
        return true;
    tap_note("%lld hits where %.1Lf are expected", (long long)hits, mean);
    return false;
}

/* Counts the draws by the index's remainder, and by its leading part. */
static void check_draws(uni20_stream *stream, uni20_tensor x, const number *values, int64_t count,
                        uint64_t seed)
{
    const int64_t size = view_size(&x);
    long double weights[2 * BINS] = {0}, total = 0;
    int64_t hits[2 * BINS] = {0}, *indices = drawn(stream, x, count, seed);
    for (int64_t i = 0; i < size; ++i) {
        const long double weight = creall(values[i] * conjl(values[i]));
        weights[i % BINS] += weight;
        weights[BINS + i * BINS / size] += weight;
        total += weight;
    }
    for (int64_t k = 0; k < count; ++k) {
        const int64_t i = indices[k];
        if (!CHECK(i >= 0 && i < size && values[i] != 0))
            break;
        ++hits[i % BINS];
        ++hits[BINS + i * BINS / size];
    }
    for (int bin = 0; bin < 2 * BINS && !tap_failed(); ++bin)
        CHECK(is_likely(hits[bin], count, weights[bin] / total));
    free(indices);
}

/* Most elements are zero, so an index that is off by any amount is soon noticed. */
TEST(draws_from_random_views_follow_the_squares_and_are_never_of_a_zero)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 200 && !tap_failed(); ++round) {
        const shape of = random_shape(&random, round % 4 ? 1 << 12 : 1 << 17);
        if (shape_size(&of) == 0)
            continue;
        arena from;
        const uni20_tensor x =
            random_view(&from, &random, stream, random_dtype(&random), &of, true);
        const int64_t kept = view_offset(&x, rng_between(&random, 0, view_size(&x) - 1));
        for (int64_t i = 0; i < from.whole.extents[0]; ++i)
            if (i != kept && !rng_one_in(&random, round % 3 ? 5 : 3000))
                element_set(from.mirror, x.dtype, i, 0);
        CHECK_OK(uni20_upload(stream, from.whole, (void *)from.mirror));
        number *values = mirror_numbers(&from, &x);
        check_draws(stream, x, values, 1000, rng_next(&random));
        if (tap_failed())
            view_note("x", &x);
        free(values);
        arena_destroy(&from);
    }
}

TEST(a_state_of_any_size_of_numbers_gives_the_same_probabilities)
{
    const long double scales[] = {1, 1e-42L, 5e37L, 1e-320L, 0x1p-481L, 0x1p469L, 4e307L};
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(scales); ++i) {
        number values[] = {0, 1, number_of(0, -3), 0, number_of(2, 1), 4, 0};
        for (int k = 0; k < COUNT_OF(values); ++k)
            values[k] *= scales[i];
        const uni20_tensor x =
            vector_of(stream, i < 3 ? UNI20_C64 : UNI20_C128, COUNT_OF(values), values);
        check_draws(stream, x, values, 20000, 1);
    }
}

TEST(a_seed_repeats_its_draws_whatever_the_count_and_another_seed_does_not)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    const uni20_tensor x = random_tensor(&random, stream, UNI20_C64, EXTENTS(70, 1000));
    int64_t *first = drawn(stream, x, 500, 7), *again = drawn(test_stream(), x, 3000, 7);
    int64_t *other = drawn(stream, x, 500, 7 + (UINT64_C(1) << 40));
    int same = 0, rises = 0;
    for (int k = 1; k < 500; ++k) {
        same += first[k] == other[k];
        rises += first[k] > first[k - 1];
    }
    CHECK(memcmp(first, again, 500 * sizeof *first) == 0);
    CHECK(same < 3 && is_likely(rises, 499, 0.5));
    free(other);
    free(again);
    free(first);
}

/* Added one by one in single precision, the small squares would all be lost. */
TEST(many_small_elements_beside_a_large_one_keep_their_share_in_little_memory)
{
    const int64_t size = 1 << 26, count = 4000;
    uni20_stream *stream = test_stream();
    const uni20_tensor x = tensor_of(stream, UNI20_F32, 1, &size, NULL);
    CHECK_OK(uni20_fill(stream, x, 0x1p-13F));
    CHECK_OK(uni20_fill(stream, uni20_select(x, 0, 0), 1.0F));
    const int64_t before = test_counters().bytes_peak;
    int64_t *indices = drawn(stream, x, count, 3), zeros = 0, late = 0;
    CHECK(test_counters().bytes_peak - before < (int64_t)view_bytes(&x) / 100);
    for (int64_t k = 0; k < count; ++k) {
        zeros += indices[k] == 0;
        late += indices[k] >= size / 2;
    }
    CHECK(is_likely(zeros, count, 0.5) && is_likely(late, count, 0.25));
    free(indices);
}

/* Two rows, each repeated. Only one element of the second is not zero. */
TEST_IF(needs_gpu, indices_beyond_2_to_the_32_are_drawn_and_found)
{
    const int64_t count = 2000, repeats = 3 << 23;
    uni20_stream *stream = test_stream();
    float values[2][128] = {0};
    values[1][77] = 2;
    const uni20_tensor rows = tensor_of(stream, UNI20_F32, EXTENTS(2, 1, 128), values);
    const uni20_tensor x = uni20_broadcast(rows, EXTENTS(2, 2 * repeats, 128));
    int64_t *indices = drawn(stream, x, count, 1), late = 0, largest = -1;
    for (int64_t k = 0; k < count && !tap_failed(); ++k) {
        CHECK(indices[k] % 128 == 77 && indices[k] / (repeats * 256) == 1);
        late += indices[k] >= repeats * 384;
    }
    CHECK(is_likely(late, count, 0.5));
    CHECK_OK(uni20_argmax_abs(stream, &largest, x));
    CHECK_EQ(largest, repeats * 256 + 77);
    free(indices);
}

TEST(a_state_that_is_zero_or_not_finite_is_refused_and_leaves_the_indices)
{
    uni20_stream *stream = test_stream();
    int64_t indices[] = {-5, -5};
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor x = tensor_of(stream, dtype, EXTENTS(40000), NULL);
        const uni20_tensor bad = vector_of(stream, dtype, 3, (number[]){0, NAN, -INFINITY});
        CHECK_OK(uni20_copy(stream, x, uni20_broadcast(uni20_select(bad, 0, 0), EXTENTS(40000))));
        CHECK_FAILS(uni20_sample(stream, indices, x, 2, 1), UNI20_ERROR_INVALID_ARGUMENT,
                    "every element of x is zero");
        for (int k = 1; k < 3; ++k) {
            CHECK_OK(uni20_random_normal(stream, x, 1));
            CHECK_OK(uni20_copy(stream, uni20_select(x, 0, 39999), uni20_select(bad, 0, k)));
            CHECK_FAILS(uni20_sample(stream, indices, x, 2, 1), UNI20_ERROR_NOT_FINITE,
                        "x holds a NaN");
        }
    }
    const uni20_tensor huge = vector_of(stream, UNI20_F64, 2, (number[]){1e300L, NAN});
    CHECK_STATUS(uni20_sample(stream, indices, huge, 2, 1), UNI20_ERROR_NOT_FINITE);
    CHECK(indices[0] == -5 && indices[1] == -5);
}

TEST(bad_arguments_of_sampling_are_named)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 3));
    int64_t index = -1;
    uni20_access held;
    CHECK_NULL(uni20_sample(NULL, &index, x, 1, 0), "stream");
    CHECK_NULL(uni20_sample(stream, NULL, x, 1, 0), "indices");
    CHECK_OK(uni20_sample(stream, NULL, x, 0, 0));
    CHECK_FAILS(uni20_sample(stream, &index, x, -1, 0), UNI20_ERROR_NEGATIVE_EXTENT, "count is -1");
    CHECK_FAILS(uni20_sample(stream, &index, x, INT64_MAX, 0), UNI20_ERROR_OVERFLOW, "too many");
    CHECK_FAILS(uni20_sample(stream, &index, uni20_slice(x, 0, 0, 0, 1), 1, 0), UNI20_ERROR_SHAPE,
                "no element");
    CHECK_OK(uni20_acquire_write_access_async(&held, x, stream));
    CHECK_STATUS(uni20_sample(stream, &index, x, 1, 0), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK_EQ(index, -1);
}
