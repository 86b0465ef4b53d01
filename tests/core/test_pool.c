/* The bounded pool of idle streams. */
#include "tests/support/support.h"

enum {
    DEFAULT_SIZE = 8,
    MILLISECOND = 1000000
};

static uni20_stream *take(void)
{
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_take(&stream, test_device(), UNI20_FOREVER));
    return stream;
}

static void check_exhausted(void)
{
    uni20_stream *stream = NULL;
    CHECK_FAILS(uni20_stream_try_take(&stream, test_device()), UNI20_ERROR_POOL_EXHAUSTED,
                "uni20_stream_try_take");
    CHECK_FAILS(uni20_stream_take(&stream, test_device(), 0), UNI20_ERROR_TIMEOUT,
                "uni20_stream_take");
    CHECK_STATUS(uni20_stream_take(&stream, test_device(), MILLISECOND), UNI20_ERROR_TIMEOUT);
    CHECK_PTR(stream, NULL);
}

static void check_holds_exactly(int size)
{
    uni20_stream *streams[2 * DEFAULT_SIZE] = {0};
    for (int i = 0; i < size; ++i) {
        CHECK_OK(uni20_stream_try_take(&streams[i], test_device()));
        CHECK_PTR(uni20_stream_device(streams[i]), test_device());
        for (int j = 0; j < i; ++j)
            CHECK(streams[i] != streams[j]);
    }
    check_exhausted();
    for (int i = 0; i < size; ++i)
        CHECK_OK(uni20_stream_destroy(streams[i]));
}

TEST(the_pool_starts_with_room_for_eight_and_own_streams_take_none)
{
    test_stream();
    check_holds_exactly(DEFAULT_SIZE);
}

TEST(idle_streams_are_taken_again_and_the_pool_can_grow)
{
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 2));
    check_holds_exactly(2);
    check_holds_exactly(2);
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 2 * DEFAULT_SIZE));
    check_holds_exactly(2 * DEFAULT_SIZE);
}

TEST(a_bad_size_leaves_the_bound_alone)
{
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 3));
    check_holds_exactly(3);
    CHECK_FAILS(uni20_device_set_stream_pool_size(test_device(), 0), UNI20_ERROR_INVALID_ARGUMENT,
                "size");
    CHECK_FAILS(uni20_device_set_stream_pool_size(test_device(), -4), UNI20_ERROR_INVALID_ARGUMENT,
                "-4");
    CHECK_FAILS(uni20_device_set_stream_pool_size(test_device(), 2), UNI20_ERROR_IN_USE, "3");
    check_holds_exactly(3);
}

TEST_IF(needs_gates, a_returned_stream_is_taken_again_only_once_it_is_idle)
{
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 1));
    uni20_stream *stream = take();
    gate_prepare(stream);
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_stream_destroy(stream));
    check_exhausted();
    gate_open_soon(shut);
    stream = take();
    CHECK(gate_is_open(shut));
    CHECK_OK(uni20_stream_destroy(stream));
}

TEST_IF(needs_gates, take_gives_whichever_stream_is_idle_first)
{
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 3));
    uni20_stream *streams[] = {take(), take(), take()};
    gate *gates[3];
    for (int i = 0; i < 3; ++i)
        gate_prepare(streams[i]);
    for (int i = 0; i < 3; ++i) {
        gates[i] = gate_shut(streams[i]);
        CHECK_OK(uni20_stream_destroy(streams[i]));
    }
    gate_open_soon(gates[1]);
    uni20_stream *stream = take();
    CHECK(stream_finishes(stream));
    check_exhausted();
    CHECK_OK(uni20_stream_destroy(stream));
}

TEST(a_returned_stream_stays_out_while_a_lease_is_on_it)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 1));
    uni20_stream *stream = take();
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    CHECK_OK(uni20_stream_destroy(stream));
    check_exhausted();
    CHECK_OK(uni20_release(&access));
    CHECK_OK(uni20_stream_destroy(take()));
}

static void give_back_or_take(int index, void *taken)
{
    CHECK_OK(uni20_stream_destroy(index == 0 ? taken : take()));
}

TEST(a_waiting_take_wakes_when_another_thread_gives_a_stream_back)
{
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 1));
    test_threads(4, give_back_or_take, take());
    check_holds_exactly(1);
}

TEST(a_device_with_a_taken_stream_does_not_close)
{
    uni20_stream *stream = take();
    CHECK_FAILS(uni20_device_close(test_device()), UNI20_ERROR_IN_USE, "stream");
    CHECK_OK(uni20_stream_destroy(stream));
}

TEST(bad_arguments_take_nothing)
{
    uni20_stream *stream = NULL;
    CHECK_FAILS(uni20_stream_take(&stream, test_device(), -3), UNI20_ERROR_INVALID_ARGUMENT, "-3");
    CHECK_NULL(uni20_stream_take(NULL, test_device(), 0), "stream");
    CHECK_NULL(uni20_stream_take(&stream, NULL, 0), "device");
    CHECK_NULL(uni20_stream_try_take(NULL, test_device()), "stream");
    CHECK_NULL(uni20_stream_try_take(&stream, NULL), "device");
    CHECK_NULL(uni20_device_set_stream_pool_size(NULL, 1), "device");
    CHECK_PTR(stream, NULL);
    check_holds_exactly(DEFAULT_SIZE);
}
