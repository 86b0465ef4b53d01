/* What each view shows. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

#define CHECK_HOLDS(view, ...) CHECK(view_holds(stream, view, NUMBERS(__VA_ARGS__)))

TEST(permute_and_transpose_reorder_axes)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(2, 3, 2));
    CHECK_HOLDS(uni20_permute(x, AXES(2, 0, 1)), 0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11);
    CHECK_HOLDS(uni20_transpose(x), 0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11);
    CHECK_EQ(uni20_permute(x, AXES(2, 0, 1)).extents[2], 3);
}

TEST(conjugation_is_lazy_cancels_and_leaves_real_types_alone)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = counting_tensor(stream, UNI20_C128, EXTENTS(2, 2));
    CHECK_HOLDS(uni20_conj(z), 0, -1, 2, -3, 4, -5, 6, -7);
    CHECK_HOLDS(uni20_adjoint(z), 0, -1, 4, -5, 2, -3, 6, -7);
    CHECK_HOLDS(z, 0, 1, 2, 3, 4, 5, 6, 7);
    CHECK(!uni20_conj(uni20_adjoint(z)).conjugate);
    CHECK(!uni20_conj(uni20_real(z)).conjugate);
}

TEST(every_slice_keeps_the_indices_of_a_counting_loop)
{
    enum {
        N = 5
    };
    const int64_t steps[] = {1, 2, 3, N, INT64_MAX, -1, -2, -3, -N, INT64_MIN};
    uni20_stream *stream = test_stream();
    const uni20_tensor x = uni20_select(counting_tensor(stream, UNI20_F64, EXTENTS(N, 3)), 1, 0);
    for (int s = 0; s < COUNT_OF(steps); ++s) {
        const int64_t step = steps[s], sign = step > 0 ? 1 : -1, shift = step > 0 ? 0 : -1;
        for (int64_t low = shift; low <= N + shift; ++low) {
            for (int64_t high = low; high <= N + shift; ++high) {
                const int64_t start = step > 0 ? low : high, stop = step > 0 ? high : low;
                int64_t want[N];
                int count = 0;
                for (int64_t i = start; i != stop; i += sign)
                    if ((i - start) % step == 0)
                        want[count++] = 3 * i;
                CHECK(view_holds(stream, uni20_slice(x, 0, start, stop, step), count, want));
            }
        }
    }
}

TEST(select_reverse_and_diagonal_pick_their_elements)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2, 3));
    CHECK_HOLDS(uni20_select(x, 1, 1), 3, 4, 5, 9, 10, 11);
    CHECK_HOLDS(uni20_reverse(x, 2), 2, 1, 0, 5, 4, 3, 8, 7, 6, 11, 10, 9);
    CHECK_HOLDS(uni20_diagonal(x, 0, 2), 0, 7, 3, 10);
    CHECK_HOLDS(uni20_diagonal(x, 2, 0), 0, 7, 3, 10);
    CHECK_HOLDS(uni20_diagonal(uni20_reverse(x, 1), 0, 1), 3, 6, 4, 7, 5, 8);
    const uni20_tensor scalar = uni20_select(uni20_select(uni20_select(x, 2, 2), 0, 1), 0, 0);
    CHECK_EQ(scalar.rank, 0);
    CHECK_HOLDS(uni20_transpose(uni20_permute(scalar, 0, NULL)), 8);
}

TEST(broadcast_repeats_missing_axes_and_those_of_extent_one)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor column = counting_tensor(stream, UNI20_F32, EXTENTS(2, 1));
    CHECK_HOLDS(uni20_broadcast(column, EXTENTS(2, 2, 3)), 0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1);
    CHECK(view_holds(stream, uni20_broadcast(column, EXTENTS(2, 0)), 0, NULL));
}

TEST(real_and_imaginary_parts_are_real_views)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor z = uni20_reverse(counting_tensor(stream, dtype, EXTENTS(3)), 0);
        CHECK_EQ(uni20_imag(z).dtype, dtype == UNI20_C64 ? UNI20_F32 : UNI20_F64);
        CHECK_HOLDS(uni20_real(z), 4, 2, 0);
        CHECK_HOLDS(uni20_imag(z), 5, 3, 1);
        CHECK_HOLDS(uni20_real(uni20_real(uni20_conj(z))), 4, 2, 0);
    }
}

TEST(a_view_reads_a_part_of_a_buffer_as_any_dtype)
{
    uni20_stream *stream = test_stream();
    uni20_buffer parts[2];
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(10));
    CHECK_OK(uni20_buffer_partition(parts, x.buffer, 2, NULL, INT64S(4, 6)));
    CHECK_HOLDS(uni20_view(parts[1], UNI20_C64, 2, EXTENTS(2), INT64S(-2)), 8, 9, 4, 5);
}

TEST(unused_strides_and_offsets_may_hold_anything)
{
    uni20_stream *stream = test_stream();
    const uni20_buffer buffer = counting_tensor(stream, UNI20_C64, EXTENTS(2)).buffer;
    const int64_t wild[] = {INT64_MIN, INT64_MAX, 1};
    const uni20_tensor x = uni20_view(buffer, UNI20_C64, 0, EXTENTS(1, 1, 2), wild);
    CHECK_HOLDS(uni20_imag(uni20_reverse(x, 0)), 1, 3);
    CHECK_HOLDS(uni20_diagonal(x, 1, 2), 0, 1);
    CHECK_HOLDS(uni20_reshape(x, EXTENTS(2), UNI20_COLUMN_MAJOR), 0, 1, 2, 3);

    const uni20_tensor none = uni20_view(buffer, UNI20_C64, INT64_MAX, EXTENTS(4, 4, 0), wild);
    const uni20_tensor moved = uni20_imag(uni20_slice(uni20_reverse(none, 0), 1, 3, 0, -2));
    CHECK(view_holds(stream, uni20_select(uni20_reverse(moved, 2), 0, 3), 0, NULL));
    CHECK(view_holds(stream, uni20_reshape(none, EXTENTS(0, 7), UNI20_ROW_MAJOR), 0, NULL));
}

/* Splits `size` into random factors, with some ones. */
static shape random_factors(rng *random, int64_t size)
{
    shape made = {0};
    while (size > 1 && made.rank < 8) {
        const int64_t factor = rng_between(random, 1, size);
        if (size % factor == 0) {
            made.extents[made.rank++] = factor;
            size /= factor;
        }
    }
    made.extents[made.rank++] = size;
    return made;
}

/* The only strides that can do are the distances to each axis's second element. */
static bool can_be_row_major_view(const uni20_tensor *x, const shape *as)
{
    uni20_tensor only = {.offset = x->offset, .rank = as->rank};
    int64_t below = 1;
    for (int axis = as->rank - 1; axis >= 0; below *= as->extents[axis--]) {
        only.extents[axis] = as->extents[axis];
        only.strides[axis] = as->extents[axis] > 1 ? view_offset(x, below) - x->offset : 0;
    }
    for (int64_t n = 0; n < below; ++n)
        if (view_offset(&only, n) != view_offset(x, n))
            return false;
    return true;
}

static void check_reshape(uni20_tensor got, const uni20_tensor *x, const shape *as)
{
    if (!can_be_row_major_view(x, as)) {
        CHECK_STATUS(uni20_tensor_check(got), UNI20_ERROR_NEEDS_COPY);
    } else if (CHECK_OK(uni20_tensor_check(got)) && CHECK_EQ(got.rank, as->rank)) {
        for (int64_t n = 0; n < view_size(x) && !tap_failed(); ++n)
            CHECK_EQ(view_offset(&got, n), view_offset(x, n));
    }
}

TEST(reshape_succeeds_exactly_when_some_strides_can_express_it)
{
    rng random = rng_start();
    const uni20_buffer buffer = test_buffer(1 << 14, 0);
    for (int round = 0; round < 5000 && !tap_failed(); ++round) {
        const shape old = random_factors(&random, 12 * rng_between(&random, 1, 6));
        const shape as = random_factors(&random, shape_size(&old));
        shape reversed = as;
        for (int axis = 0; axis < as.rank; ++axis)
            reversed.extents[axis] = as.extents[as.rank - 1 - axis];
        int64_t storage = 0;
        uni20_tensor x = random_layout(&storage, &random, UNI20_F32, &old, true);
        x.buffer = buffer;
        check_reshape(uni20_reshape(x, as.rank, as.extents, UNI20_ROW_MAJOR), &x, &as);
        const uni20_tensor by_columns =
            uni20_reshape(uni20_transpose(x), as.rank, reversed.extents, UNI20_COLUMN_MAJOR);
        check_reshape(uni20_transpose(by_columns), &x, &as);
    }
}
