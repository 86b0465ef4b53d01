/* Copies between devices. On a GPU, the test device and a host device differ in kind. */
#include <uni20/uni20.h>

#include "support/support.h"
#include "support/views.h"

static void check_random_crossings(uni20_stream *a, uni20_stream *b)
{
    rng random = rng_start();
    for (int round = 0; round < 400 && !tap_failed(); ++round) {
        uni20_stream *source = round % 2 ? a : b, *target = round % 2 ? b : a;
        const uni20_dtype dtype = random_dtype(&random);
        const shape of = random_shape(&random, round % 25 == 0 ? 1 << 18 : 1 << 10);
        arena to, from;
        const uni20_tensor dst = random_view(&to, &random, target, dtype, &of, false);
        const uni20_tensor src = random_view(&from, &random, source, dtype, &of, true);
        check_copy(rng_one_in(&random, 2) ? a : b, &to, dst, &from, src);
        arena_destroy(&to);
        arena_destroy(&from);
    }
}

TEST(random_views_cross_to_and_from_the_test_device)
{
    check_random_crossings(test_stream(), test_other_host_stream());
}

TEST(random_views_cross_between_two_host_devices)
{
    uni20_device *devices[2] = {NULL, NULL};
    uni20_stream *streams[2] = {NULL, NULL};
    for (int i = 0; i < 2; ++i) {
        CHECK_OK(uni20_device_open(&devices[i], i == 0 ? "host:0" : "host:1"));
        CHECK_OK(uni20_stream_create(&streams[i], devices[i]));
    }
    check_random_crossings(streams[0], streams[1]);
    for (int i = 0; i < 2; ++i) {
        CHECK_OK(uni20_stream_destroy(streams[i]));
        CHECK_OK(uni20_device_close(devices[i]));
    }
}

TEST(dense_operands_cross_without_device_memory)
{
    uni20_stream *here = test_stream(), *there = test_other_host_stream();
    const uni20_tensor x = counting_tensor(here, UNI20_F32, EXTENTS(2, 2));
    const uni20_tensor y = uni20_select(counting_tensor(there, UNI20_F32, EXTENTS(2, 2, 2)), 0, 1);
    const int64_t peak = test_counters().bytes_peak;
    CHECK_OK(uni20_copy(here, x, y));
    CHECK_OK(uni20_copy(here, y, x));
    CHECK_EQ(test_counters().bytes_peak, peak);
    CHECK(view_holds(here, x, NUMBERS(4, 5, 6, 7)));
}

TEST_IF(needs_host, a_crossing_within_one_kind_is_ordered_and_does_not_block)
{
    uni20_stream *writer = test_stream(), *here = test_stream(), *there = test_other_host_stream();
    const uni20_tensor x = counting_tensor(here, UNI20_F32, EXTENTS(4));
    const uni20_tensor y = counting_tensor(there, UNI20_F32, EXTENTS(4));
    gate *shut = gate_shut(writer);
    CHECK_OK(uni20_fill(writer, uni20_select(x, 0, 0), 9.0F));
    CHECK_OK(uni20_copy(here, uni20_slice(y, 0, 3, 0, -2), uni20_slice(x, 0, 0, 4, 2)));
    CHECK(stream_is_held(here));
    gate_open(shut);
    CHECK(view_holds(there, y, NUMBERS(0, 2, 2, 9)));
}

TEST(a_crossing_that_conflicts_changes_nothing)
{
    uni20_stream *here = test_stream(), *there = test_other_host_stream();
    const uni20_tensor x = counting_tensor(here, UNI20_F32, EXTENTS(3));
    const uni20_tensor y = counting_tensor(there, UNI20_F32, EXTENTS(3));
    uni20_access held;
    CHECK_OK(uni20_acquire_write_access_sync(&held, y));
    CHECK_FAILS(uni20_copy(here, y, uni20_reverse(x, 0)), UNI20_ERROR_BUSY, "dst");
    CHECK_FAILS(uni20_copy(here, x, uni20_reverse(y, 0)), UNI20_ERROR_BUSY, "src");
    CHECK_OK(uni20_release(&held));
    CHECK(view_holds(here, x, NUMBERS(0, 1, 2)));
    CHECK(view_holds(there, y, NUMBERS(0, 1, 2)));
}
