/* Copies between devices. On a GPU, the test device and a host device differ in kind. */
#include <uni20/uni20.h>

#include "driver/driver.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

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

TEST_IF(needs_host, the_callers_stream_follows_the_unpacking_on_the_other_device)
{
    enum {
        N = 1 << 20
    };
    static uint32_t memory[N];
    uni20_stream *here = test_stream(), *there = test_other_host_stream();
    const uni20_tensor x = uni20_view(test_buffer(N, 5), UNI20_F32, 0, EXTENTS(N), INT64S(1));
    uni20_tensor y = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_wrap(&y, uni20_stream_device(there), memory + N - 1, UNI20_F32,
                               EXTENTS(N), INT64S(-1), NULL));
    CHECK_OK(uni20_copy(here, y, x));
    CHECK_OK(uni20_stream_synchronize(here));
    CHECK(memory[0] == 5 && memory[N - 1] == 5);
    CHECK_OK(uni20_tensor_destroy(&y));
}

static uni20_status describe_as_gpu(uni20_device_properties *properties, int ordinal)
{
    const uni20_status status = uni20__host_driver.device_describe(properties, ordinal);
    properties->kind = UNI20_DEVICE_CUDA;
    return status;
}

/* The host driver under the other kind's name. It runs no kernel, so its tensors must be dense. */
static uni20_device *open_simulated_gpu(void)
{
    static uni20__driver simulated;
    const uni20__driver *real = uni20__drivers[UNI20_DEVICE_CUDA];
    uni20_device *device = NULL;
    simulated = uni20__host_driver;
    simulated.device_describe = describe_as_gpu;
    uni20__drivers[UNI20_DEVICE_CUDA] = &simulated;
    CHECK_OK(uni20_device_open(&device, "cuda:0"));
    uni20__drivers[UNI20_DEVICE_CUDA] = real;
    return device;
}

TEST_IF(needs_host, elements_cross_between_the_two_kinds_of_device)
{
    uni20_stream *host = test_stream(), *gpu = NULL;
    const uni20_tensor x = counting_tensor(host, UNI20_F32, EXTENTS(2, 2));
    uni20_device *device = open_simulated_gpu();
    uni20_tensor y = UNI20_EMPTY;
    CHECK_EQ(uni20_device_kind_of(device), UNI20_DEVICE_CUDA);
    CHECK_OK(uni20_stream_create(&gpu, device));
    CHECK_OK(uni20_tensor_create(&y, gpu, UNI20_F32, EXTENTS(2, 2), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_copy(host, y, uni20_transpose(x)));
    CHECK_OK(uni20_copy(gpu, uni20_reverse(x, 0), y));
    CHECK(view_holds(host, x, NUMBERS(1, 3, 0, 2)));
    CHECK_OK(uni20_tensor_destroy(&y));
    CHECK_OK(uni20_stream_destroy(gpu));
    CHECK_OK(uni20_device_close(device));
}
