/* Copies within one buffer: as if the source were read first, and staged only if need be. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

TEST(random_views_of_one_buffer_copy_as_if_read_first)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 800 && !tap_failed(); ++round) {
        const uni20_dtype dtype = random_dtype(&random);
        const shape of = random_shape(&random, round % 20 == 0 ? 1 << 18 : 1 << 10);
        int64_t a = 0, b = 0;
        uni20_tensor dst = random_layout(&a, &random, dtype, &of, false);
        uni20_tensor src = random_layout(&b, &random, dtype, &of, true);
        arena both = arena_create(&random, stream, dtype, a > b ? a : b);
        dst.buffer = src.buffer = both.whole.buffer;
        check_copy(stream, &both, dst, &both, src);
        arena_destroy(&both);
    }
}

TEST(a_matrix_is_transposed_into_itself)
{
    enum {
        N = 100
    };
    static double held[N][N];
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(N, N));
    const int64_t live = test_counters().bytes_live;
    CHECK_OK(uni20_copy(stream, x, uni20_transpose(x)));
    CHECK_EQ(test_counters().bytes_live, live);
    CHECK_OK(uni20_download(stream, held, x));
    for (int i = 0; i < N * N && !tap_failed(); ++i)
        CHECK_EQ(held[i % N][i / N], i);
}

TEST(views_that_interleave_or_are_identical_need_no_memory)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(3, 3));
    const uni20_tensor z = counting_tensor(stream, UNI20_C128, EXTENTS(2));
    const int64_t peak = test_counters().bytes_peak;
    CHECK_OK(uni20_copy(stream, uni20_select(x, 1, 0), uni20_select(x, 1, 2)));
    CHECK_OK(uni20_copy(stream, x, x));
    CHECK_OK(uni20_copy(stream, z, uni20_conj(z)));
    CHECK_OK(uni20_copy(stream, uni20_real(z), uni20_reverse(uni20_imag(z), 0)));
    CHECK_EQ(test_counters().bytes_peak, peak);
    CHECK(view_holds(stream, x, NUMBERS(2, 1, 2, 5, 4, 5, 8, 7, 8)));
    CHECK(view_holds(stream, z, NUMBERS(-3, -1, -1, -3)));
}

TEST(a_part_overlaps_its_whole)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(6));
    uni20_buffer parts[2];
    CHECK_OK(uni20_buffer_partition(parts, x.buffer, 2, NULL, INT64S(2, 4)));
    const uni20_tensor tail = uni20_view(parts[1], UNI20_F32, 0, EXTENTS(4), INT64S(1));
    CHECK_OK(uni20_copy(stream, tail, uni20_slice(x, 0, 4, 0, -1)));
    CHECK(view_holds(stream, x, NUMBERS(0, 1, 4, 3, 2, 1)));
}

TEST(a_staged_copy_that_conflicts_changes_nothing)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(3));
    const int64_t live = test_counters().bytes_live;
    uni20_access held;
    CHECK_OK(uni20_acquire_read_access_sync(&held, x));
    CHECK_FAILS(uni20_copy(stream, x, uni20_reverse(x, 0)), UNI20_ERROR_BUSY, "dst");
    CHECK_OK(uni20_release(&held));
    CHECK_EQ(test_counters().bytes_live, live);
    CHECK(view_holds(stream, x, NUMBERS(0, 1, 2)));
}

TEST(a_staged_operation_records_one_completion_beside_its_allocation)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(3, 3));
    void *array = NULL;
    CHECK_OK(uni20_pinned_allocate(&array, test_device(), 9 * sizeof(float)));
    (void)test_counted();
    CHECK_OK(uni20_copy(stream, x, uni20_transpose(x)));
    CHECK_EQ(test_counted().events_recorded, 2);
    CHECK_OK(uni20_download(stream, array, uni20_transpose(x)));
    CHECK_EQ(test_counted().events_recorded, 2);
    CHECK_OK(uni20_upload(stream, uni20_transpose(x), array));
    CHECK_EQ(test_counted().events_recorded, 2);
    CHECK_OK(uni20_pinned_free(test_device(), array));
}
