/* Sums over axes, against a plain loop. */
#include <math.h>
#include <stdlib.h>

#include "reference.h"

/* Bit a of `summed` selects axis a. */
static shape kept_shape(const shape *of, uint64_t summed)
{
    shape kept = {0};
    for (int axis = 0; axis < of->rank; ++axis)
        if (!(summed >> axis & 1))
            kept.extents[kept.rank++] = of->extents[axis];
    return kept;
}

static answer *plain_sums(const arena *from, uni20_tensor x, uint64_t summed, int64_t outputs)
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
        const number term = element_get(values, x.dtype, n);
        sums[output].value += term;
        sums[output].scale += fabsl(creall(term)) + fabsl(cimagl(term));
    }
    free(values);
    return sums;
}

static void check_sums(arena *to, uni20_tensor out, const arena *from, uni20_tensor x,
                       uint64_t summed)
{
    int axes[UNI20_MAX_RANK], count = 0;
    for (int axis = x.rank; axis-- > 0;)
        if (summed >> axis & 1)
            axes[count++] = axis;
    answer *want = plain_sums(from, x, summed, view_size(&out));
    CHECK_OK(uni20_sum_axes(to->stream, out, x, count, axes));
    check_output(to, out, want);
    free(want);
    if (tap_failed()) {
        tap_note("summed axes %#llx", (unsigned long long)summed);
        view_note("out", &out);
        view_note("x", &x);
    }
}

static void check_views(rng *random, uni20_stream *stream, uni20_dtype dtype, const shape *of,
                        uint64_t summed)
{
    const shape kept = kept_shape(of, summed);
    arena from, to;
    const uni20_tensor x = random_view(&from, random, stream, dtype, of, true);
    const uni20_tensor out = random_view(&to, random, stream, dtype, &kept, false);
    check_sums(&to, out, &from, x, summed);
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
    check_random_shapes(1200, 0, 1 << 12);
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
    check_random_views(&random, test_stream(), &(shape){2, {4200001, 2}}, 2);
}

TEST(alternate_axes_of_sixteen_are_summed)
{
    rng random = rng_start();
    shape of = {.rank = 16};
    for (int axis = 0; axis < of.rank; ++axis)
        of.extents[axis] = 2;
    check_random_views(&random, test_stream(), &of, 0x5555);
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
        check_sums(&all, uni20_select(x, round % 2, n / 2), &all, uni20_conj(x), round & 2 ? 1 : 2);
        arena_destroy(&all);
    }
}
