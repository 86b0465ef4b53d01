/* Copies and fills on one device, against a plain loop. */
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

static void check_random_copy(rng *random, uni20_stream *stream, uni20_dtype dtype, const shape *of)
{
    arena to, from;
    const uni20_tensor dst = random_view(&to, random, stream, dtype, of, false);
    const uni20_tensor src = random_view(&from, random, stream, dtype, of, true);
    check_copy(stream, &to, dst, &from, src);
    arena_destroy(&to);
    arena_destroy(&from);
}

static void check_random_copies(int rounds, int64_t least, int64_t most)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    while (rounds > 0 && !tap_failed()) {
        const shape of = random_shape(&random, most);
        if (shape_size(&of) >= least)
            check_random_copy(&random, stream, UNI20_F32 + rounds-- % 4, &of);
    }
}

TEST(small_random_views_are_copied_exactly)
{
    check_random_copies(2000, 0, 1 << 12);
}

TEST(random_views_of_several_tiles_are_copied_exactly)
{
    check_random_copies(240, 1 << 12, 1 << 17);
}

TEST(random_views_of_many_tiles_are_copied_exactly)
{
    check_random_copies(test_on_gpu() ? 24 : 8, 1 << 20, 1 << 22);
}

/* Copies a permutation of a dense tensor that starts `lead` elements into its buffer. */
static void check_permutation(rng *random, uni20_stream *stream, uni20_dtype dtype, shape of,
                              const int *axes, int64_t lead)
{
    const int64_t storage = lead + shape_size(&of) + 64;
    arena to = arena_create(random, stream, dtype, storage);
    arena from = arena_create(random, stream, dtype, storage);
    int64_t strides[UNI20_MAX_RANK];
    CHECK_OK(uni20_dense_strides(strides, of.rank, of.extents, UNI20_ROW_MAJOR));
    uni20_tensor src = uni20_view(from.whole.buffer, dtype, lead, of.rank, of.extents, strides);
    src = uni20_conj(uni20_permute(src, of.rank, axes));
    CHECK_OK(uni20_dense_strides(strides, of.rank, src.extents, UNI20_ROW_MAJOR));
    const uni20_tensor dst =
        uni20_view(to.whole.buffer, dtype, lead, of.rank, src.extents, strides);
    check_copy(stream, &to, dst, &from, src);
    arena_destroy(&to);
    arena_destroy(&from);
}

TEST(transposes_below_at_and_above_tile_edges_are_exact)
{
    const int64_t edges[] = {2, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127, 128, 129, 260};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
        for (int i = 0; i < COUNT_OF(edges); ++i)
            for (int j = 0; j < COUNT_OF(edges) && !tap_failed(); ++j)
                check_permutation(&random, stream, dtype, shape_of(EXTENTS(edges[i], edges[j])),
                                  (const int[]){1, 0}, 64);
}

TEST(elements_1_to_1024_of_an_array_copy_as_an_aligned_array_does)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        check_permutation(&random, stream, dtype, shape_of(EXTENTS(1024)), (const int[]){0}, 1);
        check_permutation(&random, stream, dtype, shape_of(EXTENTS(32, 32)), (const int[]){1, 0},
                          1);
    }
}

TEST(a_permutation_of_20_axes_of_extent_2_is_exact)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    shape of = {.rank = 20};
    int axes[20];
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const int multiplier = (const int[]){19, 3, 7, 13}[dtype - UNI20_F32];
        for (int axis = 0; axis < of.rank; ++axis) {
            of.extents[axis] = 2;
            axes[axis] = (axis + 1) * multiplier % of.rank;
        }
        check_permutation(&random, stream, dtype, of, axes, 64);
    }
}

TEST(random_views_are_filled_exactly)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 600 && !tap_failed(); ++round) {
        const uni20_dtype dtype = random_dtype(&random);
        const shape of = random_shape(&random, round % 20 == 0 ? 1 << 19 : 1 << 12);
        arena to, value = arena_create(&random, stream, dtype, 1);
        const uni20_tensor dst = random_view(&to, &random, stream, dtype, &of, false);
        const uni20_tensor repeated =
            uni20_broadcast(uni20_select(value.whole, 0, 0), of.rank, of.extents);
        char misaligned[1 + sizeof(uni20_c128)];
        memcpy(misaligned + 1, value.mirror, (size_t)uni20_dtype_size(dtype));
        CHECK_OK(uni20_fill(stream, dst, misaligned + 1));
        memset(misaligned, 0, sizeof misaligned);
        mirror_copy(&to, &dst, &value, &repeated);
        if (!CHECK(arena_matches(&to)))
            view_note("dst", &dst);
        arena_destroy(&to);
        arena_destroy(&value);
    }
}

TEST_IF(needs_gates, copy_and_fill_wait_on_their_streams_and_not_on_the_host)
{
    uni20_stream *first = test_stream(), *second = test_stream(), *third = test_stream();
    const uni20_tensor x = counting_tensor(first, UNI20_F32, EXTENTS(2, 2));
    const uni20_tensor y = counting_tensor(first, UNI20_F32, EXTENTS(2, 2));
    gate *shut = NULL;
    /* The first round loads the kernels, which would wait for a gate. */
    for (int round = 0; round < 2; ++round) {
        CHECK_OK(uni20_device_synchronize(test_device()));
        shut = round > 0 ? gate_shut(first) : NULL;
        CHECK_OK(uni20_fill(first, uni20_select(x, 0, round), 7.0F));
        CHECK_OK(uni20_copy(second, y, uni20_transpose(x)));
        CHECK_OK(uni20_fill(third, uni20_select(x, 0, 0), 9.0F));
    }
    CHECK(stream_is_held(second));
    CHECK(stream_is_held(third));
    gate_open(shut);
    CHECK(view_holds(first, y, NUMBERS(9, 7, 9, 7)));
}

TEST(a_refused_copy_or_fill_changes_nothing)
{
    uni20_stream *s = test_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_C64, EXTENTS(1, 2));
    const uni20_tensor y = uni20_reverse(counting_tensor(s, UNI20_C64, EXTENTS(1, 2)), 1);
    const uni20_tensor repeated = uni20_broadcast(uni20_slice(x, 1, 0, 1, 1), EXTENTS(1, 2));
    const uni20_c64 value = {8, 9};
    CHECK_FAILS(uni20_copy(NULL, x, y), UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_copy(s, (uni20_tensor){0}, y), UNI20_ERROR_NULL_ARGUMENT, "dst");
    CHECK_FAILS(uni20_copy(s, x, (uni20_tensor){0}), UNI20_ERROR_NULL_ARGUMENT, "src");
    CHECK_FAILS(uni20_copy(s, x, uni20_real(y)), UNI20_ERROR_DTYPE,
                "dst has dtype c64, but src has f32");
    CHECK_FAILS(uni20_copy(s, x, uni20_transpose(y)), UNI20_ERROR_SHAPE,
                "dst has extents (1, 2), but src has (2, 1)");
    CHECK_FAILS(uni20_copy(s, x, uni20_select(y, 0, 0)), UNI20_ERROR_SHAPE, "src has (2)");
    CHECK_FAILS(uni20_copy(s, uni20_conj(x), y), UNI20_ERROR_READ_ONLY, "dst is conjugated");
    CHECK_FAILS(uni20_copy(s, uni20_read_only(x), y), UNI20_ERROR_READ_ONLY, "dst is read-only");
    CHECK_FAILS(uni20_copy(s, repeated, y), UNI20_ERROR_OVERLAP, "dst");
    CHECK_FAILS(uni20_copy(test_other_host_stream(), x, y), UNI20_ERROR_WRONG_DEVICE,
                "stream is on host:");
    CHECK_FAILS(uni20_fill(NULL, x, value), UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_fill(s, x, NULL), UNI20_ERROR_NULL_ARGUMENT, "value");
    CHECK_FAILS(uni20_fill(s, repeated, value), UNI20_ERROR_OVERLAP, "dst");
    CHECK_FAILS(uni20_fill(test_other_host_stream(), x, value), UNI20_ERROR_WRONG_DEVICE,
                "dst is on");

    uni20_access held;
    CHECK_OK(uni20_acquire_read_access_sync(&held, x));
    CHECK_FAILS(uni20_copy(s, x, y), UNI20_ERROR_BUSY, "dst");
    CHECK_FAILS(uni20_fill(s, x, value), UNI20_ERROR_BUSY, "dst");
    CHECK_OK(uni20_release(&held));
    CHECK_OK(uni20_acquire_write_access_sync(&held, y));
    CHECK_FAILS(uni20_copy(s, x, y), UNI20_ERROR_BUSY, "src");
    CHECK_OK(uni20_release(&held));
    CHECK(view_holds(s, x, NUMBERS(0, 1, 2, 3)));
}
