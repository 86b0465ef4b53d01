/* Reductions to one element, on random views against plain loops. */
#include <stdlib.h>

#include "reference.h"

static answer expect(reduction which, const arena *of_x, uni20_tensor x, const arena *of_y,
                     uni20_tensor y)
{
    void *xs = mirror_read(of_x, &x), *ys = mirror_read(of_y, &y);
    const answer want = plain_reduce(which, x.dtype, xs, ys, view_size(&x));
    free(xs);
    free(ys);
    return want;
}

static void check_random_views(rng *random, uni20_stream *stream, reduction which, const shape *of)
{
    const uni20_dtype dtype = random_dtype(random);
    arena of_x, of_y, to;
    const uni20_tensor x = random_view(&of_x, random, stream, dtype, of, true);
    const uni20_tensor y = random_view(&of_y, random, stream, dtype, of, true);
    const uni20_tensor out =
        random_view(&to, random, stream, result_dtype(which, dtype), &(shape){0}, false);
    const answer want = expect(which, &of_x, x, &of_y, y);
    CHECK_OK(reduce(which, stream, out, x, y));
    check_output(&to, out, &want);
    CHECK(reduced(which, stream, x, y) == element_get(to.mirror, out.dtype, out.offset));
    if (tap_failed()) {
        tap_note("reduction %d", which);
        view_note("x", &x);
        view_note("y", &y);
    }
    arena_destroy(&to);
    arena_destroy(&of_y);
    arena_destroy(&of_x);
}

static void check_random_shapes(int rounds, int64_t least, int64_t most)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    while (rounds > 0 && !tap_failed()) {
        const shape of = random_shape(&random, most);
        if (shape_size(&of) >= least)
            check_random_views(&random, stream, (reduction)(rounds-- % TRACE), &of);
    }
}

TEST(small_random_views_reduce_as_plain_loops_do)
{
    check_random_shapes(1200, 0, 1 << 12);
}

TEST(random_views_of_several_blocks_reduce_as_plain_loops_do)
{
    check_random_shapes(160, 1 << 12, 1 << 16);
}

TEST(large_random_views_reduce_as_plain_loops_do)
{
    check_random_shapes(8, 1 << 19, 1 << 20);
}

static void check_real_with_complex(rng *random, uni20_stream *stream, const shape *of)
{
    const uni20_dtype dtype = rng_one_in(random, 2) ? UNI20_C64 : UNI20_C128;
    arena of_z, of_r, to;
    uni20_tensor z = random_view(&of_z, random, stream, dtype, of, true);
    uni20_tensor r = random_view(&of_r, random, stream, uni20_dtype_real(dtype), of, true);
    if (rng_one_in(random, 3)) { /* dense lines, with either alignment */
        const int64_t length = of_z.whole.extents[0] < of_r.whole.extents[0]
                                   ? of_z.whole.extents[0]
                                   : of_r.whole.extents[0];
        z = of_z.whole;
        r = of_r.whole;
        r.offset = length > 0 && rng_one_in(random, 2);
        z.extents[0] = r.extents[0] = length - r.offset;
    }
    const uni20_tensor out = random_view(&to, random, stream, dtype, &(shape){0}, false);
    number *zs = mirror_numbers(&of_z, &z), *rs = mirror_numbers(&of_r, &r);
    answer want = {0, 0};
    for (int64_t i = 0, size = view_size(&z); i < size; ++i) {
        want.value += zs[i] * rs[i];
        want.scale += 2 * magnitude_of(zs[i] * rs[i]);
    }
    CHECK_OK(rng_one_in(random, 2) ? uni20_dot(stream, out, z, r) : uni20_dot(stream, out, r, z));
    check_output(&to, out, &want);
    free(zs);
    free(rs);
    arena_destroy(&to);
    arena_destroy(&of_r);
    arena_destroy(&of_z);
}

TEST(the_dot_of_a_real_and_a_complex_view_is_complex)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < 200 && !tap_failed(); ++i) {
        const shape of = random_shape(&random, 1 << 15);
        check_real_with_complex(&random, stream, &of);
    }
}

TEST(the_trace_of_a_random_view_is_the_sum_of_its_diagonal)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int64_t n = 0; n < 70 && !tap_failed(); ++n)
        check_random_views(&random, stream, TRACE, &(shape){2, {n, n}});
}

TEST(lines_around_the_edges_of_vectors_and_blocks_lose_no_element)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        arena all = arena_create(&random, stream, dtype, 16400);
        for (int64_t edge = 256; edge <= 16384; edge *= 2) {
            for (int i = 0; i < 6; ++i) {
                const int64_t start = i / 3, stop = start + edge + i % 3 - 1;
                const uni20_tensor x = uni20_slice(all.whole, 0, start, stop, 1);
                for (reduction which = SUM; which < TRACE; ++which)
                    CHECK(is_close(reduced(which, stream, x, x), expect(which, &all, x, &all, x),
                                   dtype));
            }
        }
        arena_destroy(&all);
    }
}

TEST(the_output_may_be_an_element_of_the_input)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 40 && !tap_failed(); ++round) {
        const reduction which = (reduction)(round % REDUCTIONS);
        const int64_t n = rng_between(&random, 1, 200);
        arena all;
        const uni20_tensor x =
            random_view(&all, &random, stream, UNI20_F64, &(shape){2, {n, n}}, false);
        const uni20_tensor out = uni20_select(uni20_select(x, 0, n / 2), 0, n / 2);
        const answer want = expect(which, &all, x, &all, uni20_transpose(x));
        CHECK_OK(reduce(which, stream, out, x, uni20_transpose(x)));
        check_output(&all, out, &want);
        arena_destroy(&all);
    }
}

TEST(a_dot_over_twenty_permuted_axes_pairs_the_right_elements)
{
    rng random = rng_start();
    shape of = {.rank = 20};
    for (int axis = 0; axis < of.rank; ++axis)
        of.extents[axis] = 2;
    check_random_views(&random, test_stream(), DOT, &of);
}

TEST_IF(needs_gpu, more_than_2_to_the_32_elements_are_all_counted)
{
    uni20_stream *stream = test_stream();
    const int64_t n = 65537;
    const uni20_tensor row = counting_tensor(stream, UNI20_F64, EXTENTS(n));
    const uni20_tensor square = uni20_broadcast(row, EXTENTS(n, n));
    const uni20_tensor ones = uni20_broadcast(uni20_select(row, 0, 1), EXTENTS(n, n));
    const uni20_tensor out = tensor_of(stream, UNI20_F64, 0, NULL, NULL);
    const int64_t total = n * (n * (n - 1) / 2);
    CHECK(reduced(SUM, stream, ones, ones) == n * n);
    CHECK(reduced(DOT, stream, ones, uni20_transpose(square)) == total);
    CHECK_OK(uni20_sum_axes(stream, out, square, AXES(0, 1)));
    CHECK(view_holds(stream, out, NUMBERS(total)));
}
