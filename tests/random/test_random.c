/* The values of random fills, against the manual's formulas. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "ops/random/random_values.h"
#include "tests/support/support.h"
#include "tests/support/views.h"
#include "values.h"

TEST(philox_gives_its_published_answers)
{
    static const struct {
        uni20__philox_block counter, answer;
        uint64_t key;
    } known[] = {
        {{{0}}, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}, 0},
        {{{~0U, ~0U, ~0U, ~0U}}, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}, UINT64_MAX},
        {{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}},
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
         0x299f31d0a4093822},
    };
    for (int i = 0; i < COUNT_OF(known); ++i)
        for (int w = 0; w < 4; ++w)
            CHECK_EQ(uni20__philox(known[i].counter, known[i].key).words[w],
                     known[i].answer.words[w]);
}

static uint64_t word_at(recipe how, uint64_t j)
{
    const uni20__philox_block counter = {{(uint32_t)(j / 4), (uint32_t)(j >> 34), how.normal, 0}};
    return uni20__philox(counter, how.seed).words[j % 4];
}

static uint64_t bits_at(recipe how, uint64_t r)
{
    return is_single(how.dtype) ? word_at(how, r)
                                : word_at(how, 2 * r) | word_at(how, 2 * r + 1) << 32;
}

static double uniform_at(recipe how, uint64_t r)
{
    return is_single(how.dtype) ? ldexp((double)(bits_at(how, r) >> 8), -24)
                                : ldexp((double)(bits_at(how, r) >> 11), -53);
}

/* Real number r of the tensor. */
static double number_at(recipe how, uint64_t r)
{
    if (!how.normal)
        return uniform_at(how, r);
    const uint64_t odd = bits_at(how, r - r % 2) | 1;
    const double a = is_single(how.dtype) ? ldexp((float)odd, -32) : ldexp((double)odd, -64);
    const long double radius = sqrtl(-2 * logl(a) / parts_of(how.dtype));
    const long double angle = 2 * acosl(-1) * uniform_at(how, r | 1);
    return (double)(radius * (r % 2 ? sinl(angle) : cosl(angle)));
}

/* Normal numbers are below 10, and may be off by a few roundings of that. */
static bool agrees(recipe how, double got, double want, int64_t r)
{
    const double tolerance = !how.normal ? 0 : is_single(how.dtype) ? 3e-6 : 1e-14;
    if (fabs(got - want) <= tolerance)
        return true;
    FAIL("%s %s, seed %" PRIu64 ": number %" PRId64 " is %.17g, not %.17g",
         how.normal ? "normal" : "uniform", uni20_dtype_name(how.dtype), how.seed, r, got, want);
    return false;
}

/* The view holds the tensor's elements from `first` on. */
static void check_numbers(recipe how, uni20_stream *stream, uni20_tensor view, int64_t first)
{
    const int parts = parts_of(how.dtype);
    const int64_t count = view_size(&view) * parts;
    double *got = numbers_of(stream, view);
    for (int64_t i = 0, r = first * parts; i < count; ++i, ++r)
        if (!agrees(how, got[i], number_at(how, (uint64_t)r), r))
            break;
    free(got);
}

/* Checks the values, and that no byte outside the view changes. */
static void check_fill(recipe how, uni20_stream *stream, arena *memory, uni20_tensor view)
{
    CHECK_OK(fill_by(how, stream, view));
    check_numbers(how, stream, view, 0);
    void *elements = mirror_read(memory, &view);
    CHECK_OK(uni20_download(stream, elements, view));
    mirror_write(memory, &view, elements);
    free(elements);
    if (!CHECK(arena_matches(memory)) || tap_failed())
        view_note("out", &view);
}

TEST(any_layout_gets_the_same_values_and_nothing_else_is_written)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < 400 && !tap_failed(); ++i) {
        const recipe how = recipe_of_kind(i % RECIPE_KINDS, rng_next(&random));
        const shape of = random_shape(&random, 5000);
        arena memory;
        const uni20_tensor view = random_view(&memory, &random, stream, how.dtype, &of, false);
        check_fill(how, stream, &memory, view);
        arena_destroy(&memory);
    }
}

TEST(a_dense_fill_is_right_at_every_alignment_and_at_a_blocks_edge)
{
    static const int64_t sizes[] = {0, 1, 2, 3, 5, 1023, 1024, 1025};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int kind = 0; kind < RECIPE_KINDS; ++kind) {
        const recipe how = recipe_of_kind(kind, rng_next(&random));
        for (int i = 0; i < 4 * COUNT_OF(sizes) && !tap_failed(); ++i) {
            arena memory = arena_create(&random, stream, how.dtype, 1040);
            const int64_t start = 4 + i % 4;
            check_fill(how, stream, &memory,
                       uni20_slice(memory.whole, 0, start, start + sizes[i / 4], 1));
            arena_destroy(&memory);
        }
    }
}

/* Each device is held to the formula, so the host and a GPU agree with each other too. */
TEST(a_long_fill_follows_the_formula_to_its_last_number)
{
    enum {
        COUNT = 100000
    };
    uni20_stream *stream = test_stream();
    for (int kind = 0; kind < RECIPE_KINDS; ++kind) {
        const recipe how = recipe_of_kind(kind, 7);
        double *got = numbers_by(how, stream, COUNT);
        for (int r = 0; r < COUNT; ++r)
            if (!agrees(how, got[r], number_at(how, (uint64_t)r), r))
                break;
        free(got);
    }
}

TEST(a_seed_keeps_its_values_from_release_to_release)
{
    static const double pinned[RECIPE_KINDS][4] = {
        {0x1.70a044p-1, 0x1.8b1960p-1, 0x1.4a7a00p-4, 0x1.ea13fcp-2},
        {-0.181970143, 0.096894926, 1.3192797, 0.18136954},
        {0x1.8b19609770a04p-1, 0x1.ea13ffe4529e8p-2, 0x1.48f83616b7284p-2, 0x1.6533b47eca802p-1},
        {1.3011158890731089, 0.17887270366616992, 0.38234157832680216, 1.0118345075282815},
        {0x1.70a044p-1, 0x1.8b1960p-1, 0x1.4a7a00p-4, 0x1.ea13fcp-2},
        {-0.128672322, 0.0685150592, 0.932871622, 0.128247632},
        {0x1.8b19609770a04p-1, 0x1.ea13ffe4529e8p-2, 0x1.48f83616b7284p-2, 0x1.6533b47eca802p-1},
        {0.92002786827315908, 0.12648210173152055, 0.27035632276444932, 0.71547504171179865},
    };
    uni20_stream *stream = test_stream();
    for (int kind = 0; kind < RECIPE_KINDS; ++kind) {
        const recipe how = recipe_of_kind(kind, 0x0123456789abcdef);
        double *got = numbers_by(how, stream, 4);
        for (int r = 0; r < 4; ++r)
            agrees(how, got[r], pinned[kind][r], r);
        free(got);
    }
}

TEST(the_counter_has_64_bits)
{
    const recipe how = {false, UNI20_F64, 3};
    const uint64_t number = (UINT64_C(5) << 32) + 9;
    const uni20__random_group group =
        uni20__random_group_at(number, how.seed, UNI20__UNIFORM, how.dtype);
    CHECK(group.doubles[0] == number_at(how, 2 * number));
    CHECK(group.doubles[0] != number_at(how, 2 * (number & UINT32_MAX)));
}

TEST(the_extreme_bits_give_finite_values_in_range)
{
    CHECK(uni20__uniform_single(0) == 0 && uni20__uniform_single(UINT32_MAX) < 1);
    CHECK(uni20__uniform_double(0) == 0 && uni20__uniform_double(UINT64_MAX) < 1);
    for (int ones = 0; ones < 2; ++ones) {
        float singles[2];
        double doubles[2];
        uni20__normal_singles(singles, ones ? UINT32_MAX : 0, 0, 1);
        uni20__normal_doubles(doubles, ones ? UINT64_MAX : 0, 0, 1);
        CHECK(fabs(singles[0] - (ones ? 0 : sqrt(64 * log(2)))) < 1e-5);
        CHECK(fabs(doubles[0] - (ones ? 0 : sqrt(128 * log(2)))) < 1e-13);
    }
}

TEST_IF(needs_gpu, indices_do_not_wrap_beyond_2_to_the_32_elements)
{
    const recipe how = {false, UNI20_F32, 11};
    const int64_t extents[] = {65537, 65539}, last = extents[0] - 1;
    uni20_stream *stream = test_stream();
    for (int order = UNI20_ROW_MAJOR; order <= UNI20_COLUMN_MAJOR; ++order) {
        uni20_tensor x = UNI20_EMPTY;
        const uni20_status status =
            uni20_tensor_create(&x, stream, how.dtype, 2, extents, (uni20_order)order);
        if (status == UNI20_ERROR_OUT_OF_MEMORY) {
            tap_skip("needs 17 GiB of free GPU memory");
            return;
        }
        if (CHECK_OK(status) && CHECK_OK(fill_by(how, stream, x)))
            check_numbers(how, stream, uni20_select(x, 0, last), last * extents[1]);
        CHECK_OK(uni20_tensor_destroy(&x));
    }
}

TEST(bad_input_is_refused_by_name_and_changes_nothing)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_C64, EXTENTS(2));
    const uni20_tensor empty = UNI20_EMPTY;
    for (int kind = 0; kind < 2; ++kind) {
        const recipe how = recipe_of_kind(kind, 1);
        CHECK_NULL(fill_by(how, NULL, x), "stream");
        CHECK_FAILS(fill_by(how, stream, empty), UNI20_ERROR_NULL_ARGUMENT, "out has no buffer");
        CHECK_FAILS(fill_by(how, stream, uni20_conj(x)), UNI20_ERROR_READ_ONLY, "out is conj");
        CHECK_FAILS(fill_by(how, stream, uni20_read_only(x)), UNI20_ERROR_READ_ONLY, "out is read");
        CHECK_FAILS(fill_by(how, stream, uni20_broadcast(x, EXTENTS(3, 2))), UNI20_ERROR_OVERLAP,
                    "overlaps itself");
        CHECK_FAILS(fill_by(how, test_other_host_stream(), x), UNI20_ERROR_WRONG_DEVICE,
                    "out is on");
        uni20_access held;
        CHECK_OK(uni20_acquire_read_access_async(&held, x, stream));
        CHECK_FAILS(fill_by(how, stream, x), UNI20_ERROR_BUSY,
                    how.normal ? "uni20_random_normal: out" : "uni20_random_uniform: out");
        CHECK_OK(uni20_release(&held));
    }
    CHECK(view_holds(stream, x, NUMBERS(0, 1, 2, 3)));
}
