/* Reductions over axes, against a plain loop. */
#include <math.h>
#include <stdlib.h>

#include "reference.h"

typedef enum over_axes {
    SUMS,
    NORMS,
    SQUARED_NORMS,
    LARGEST,
    KINDS
} over_axes;

static uni20_status (*const calls[KINDS])(uni20_stream *, uni20_tensor, uni20_tensor, int,
                                          const int *) = {
    uni20_sum_axes, uni20_norm_axes, uni20_squared_norm_axes, uni20_max_abs_axes};

/* Bit a of `summed` selects axis a. */
static shape kept_shape(const shape *of, uint64_t summed)
{
    shape kept = {0};
    for (int axis = 0; axis < of->rank; ++axis)
        if (!(summed >> axis & 1))
            kept.extents[kept.rank++] = of->extents[axis];
    return kept;
}

static answer *plain_sums(over_axes kind, const arena *from, uni20_tensor x, uint64_t summed,
                          int64_t outputs)
{
    answer *sums = calloc((size_t)outputs + 1, sizeof *sums);
    void *values = mirror_read(from, &x);
    for (int64_t n = 0, size = view_size(&x); n < size; ++n) {
        int64_t output = 0, stride = 1, rest = n;
        for (int axis = x.rank; axis-- > 0; rest /= x.extents[axis]) {
            if (!(summed >> axis & 1)) {
                output += rest % x.extents[axis] * stride;
                stride *= x.extents[axis];
            }
        }
        number term = element_get(values, x.dtype, n);
        term *= kind == SUMS ? 1 : conjl(term);
        if (kind == LARGEST)
            sums[output].value = fmaxl(creall(sums[output].value), creall(term));
        else
            sums[output].value += term;
        sums[output].scale += magnitude_of(term);
    }
    for (int64_t i = 0; i < outputs && (kind == NORMS || kind == LARGEST); ++i)
        sums[i].value = sums[i].scale = sqrtl(creall(sums[i].value));
    free(values);
    return sums;
}

static void check_sums(over_axes kind, arena *to, uni20_tensor out, const arena *from,
                       uni20_tensor x, uint64_t summed)
{
    int axes[UNI20_MAX_RANK], count = 0;
    for (int axis = x.rank; axis-- > 0;)
        if (summed >> axis & 1)
            axes[count++] = axis;
    answer *want = plain_sums(kind, from, x, summed, view_size(&out));
    CHECK_OK(calls[kind](to->stream, out, x, count, axes));
    check_output(to, out, want);
    free(want);
    if (tap_failed()) {
        tap_note("kind %d, summed axes %#llx", (int)kind, (unsigned long long)summed);
        view_note("out", &out);
        view_note("x", &x);
    }
}

static void check_views(rng *random, uni20_stream *stream, uni20_dtype dtype, const shape *of,
                        uint64_t summed)
{
    const shape kept = kept_shape(of, summed);
    const over_axes kind = (over_axes)rng_between(random, SUMS, KINDS - 1);
    arena from, to;
    const uni20_tensor x = random_view(&from, random, stream, dtype, of, true);
    const uni20_tensor out = random_view(
        &to, random, stream, kind == SUMS ? dtype : uni20_dtype_real(dtype), &kept, false);
    check_sums(kind, &to, out, &from, x, summed);
    arena_destroy(&to);
    arena_destroy(&from);
}

static void check_random_views(rng *random, uni20_stream *stream, const shape *of, uint64_t summed)
{
    check_views(random, stream, random_dtype(random), of, summed);
}

static void check_random_shapes(int rounds, int64_t least, int64_t most)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    while (rounds > 0 && !tap_failed()) {
        const shape of = random_shape(&random, most);
        if (shape_size(&of) < least)
            continue;
        check_random_views(&random, stream, &of, rng_next(&random));
        --rounds;
    }
}

TEST(small_random_views_are_summed_over_any_axes)
{
    check_random_shapes(2000, 0, 1 << 12);
}

TEST(random_views_of_several_blocks_are_summed_over_any_axes)
{
    check_random_shapes(160, 1 << 12, 1 << 16);
}

TEST(long_sums_and_short_ones_are_right_for_every_choice_of_axes)
{
    const shape shapes[] = {{2, {3, 70001}}, {3, {5, 9001, 3}}, {3, {130, 9, 70}}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(shapes); ++i)
        for (uint64_t summed = 0; summed >> shapes[i].rank == 0; ++summed)
            for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
                check_views(&random, stream, dtype, &shapes[i], summed);
}

TEST_IF(needs_gpu, more_groups_of_outputs_than_blocks_are_all_summed)
{
    rng random = rng_start();
    check_random_views(&random, test_stream(), &(shape){2, {4200001, 5}}, 2);
}

TEST(any_qubits_of_a_dense_state_are_summed_away)
{
    const uint64_t choices[] = {0x5555, 0xfffe, 0x7fff, 0xfeff, 0x7ffe, 0x00ff,
                                0xff00, 0x0ff0, 0x8001, 0x0100, 0x8421};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    shape of = {.rank = 16};
    for (int axis = 0; axis < of.rank; ++axis)
        of.extents[axis] = 2;
    for (int round = 0; round < 4 * COUNT_OF(choices) && !tap_failed(); ++round) {
        const over_axes kind = (over_axes)(round % KINDS);
        const uni20_dtype dtype = random_dtype(&random);
        const shape kept = kept_shape(&of, choices[round / KINDS]);
        arena from = arena_create(&random, stream, dtype, shape_size(&of)), to;
        const uni20_tensor out = random_view(
            &to, &random, stream, kind == SUMS ? dtype : uni20_dtype_real(dtype), &kept, false);
        check_sums(kind, &to, out, &from,
                   uni20_reshape(from.whole, of.rank, of.extents, UNI20_ROW_MAJOR),
                   choices[round / KINDS]);
        arena_destroy(&to);
        arena_destroy(&from);
    }
}

/* The rows are long enough to be split on a GPU, where their totals must keep their scales. */
TEST(norms_over_axes_neither_overflow_nor_underflow_and_a_nan_stays_in_its_row)
{
    uni20_stream *stream = test_stream();
    const double values[] = {1e300, -1e-300, 3, NAN};
    const uni20_tensor x =
        uni20_broadcast(tensor_of(stream, UNI20_F64, EXTENTS(4, 1), values), EXTENTS(4, 1 << 16));
    const uni20_tensor out = tensor_of(stream, UNI20_F64, EXTENTS(4), NULL);
    for (over_axes kind = NORMS; kind <= LARGEST; ++kind) {
        double got[4];
        CHECK_OK(calls[kind](stream, out, x, AXES(1)));
        CHECK_OK(uni20_download(stream, got, out));
        CHECK(isnan(got[3]));
        if (kind == SQUARED_NORMS)
            CHECK(isinf(got[0]) && got[1] == 0 && got[2] == 9 << 16);
        for (int i = 0; i < 3 && kind != SQUARED_NORMS; ++i)
            CHECK(fabs(got[i] / fabs(values[i]) / (kind == NORMS ? 256 : 1) - 1) < 1e-14);
    }
}

TEST(a_norm_over_axes_of_a_complex_input_needs_a_real_output)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = counting_tensor(stream, UNI20_C64, EXTENTS(2));
    for (over_axes kind = NORMS; kind <= LARGEST; ++kind)
        CHECK_FAILS(calls[kind](stream, z, z, 0, NULL), UNI20_ERROR_DTYPE, " of x has f32");
    CHECK_OK(uni20_squared_norm_axes(stream, uni20_imag(z), z, 0, NULL));
    CHECK(view_holds(stream, z, NUMBERS(0, 1, 2, 13)));
}

TEST(an_empty_summed_axis_gives_zeros_and_an_empty_kept_one_gives_nothing)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uint64_t summed = 0; summed < 8; ++summed)
        check_random_views(&random, stream, &(shape){3, {300, 0, 2}}, summed);
}

TEST(the_output_may_be_a_row_or_a_column_of_the_input)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 24 && !tap_failed(); ++round) {
        const int64_t n = rng_between(&random, 1, 300);
        arena all;
        const uni20_tensor x =
            random_view(&all, &random, stream, random_dtype(&random), &(shape){2, {n, n}}, false);
        check_sums(SUMS, &all, uni20_select(x, round % 2, n / 2), &all, uni20_conj(x),
                   round & 2 ? 1 : 2);
        arena_destroy(&all);
    }
}
