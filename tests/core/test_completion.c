/* Completions: shared, immutable points on a stream. */
#include "tests/support/support.h"

TEST_IF(needs_gates, a_completion_is_pending_until_the_work_before_it_is_over)
{
    uni20_stream *stream = test_stream();
    gate *shut = gate_shut(stream);
    uni20_completion *completion = test_completion(stream);
    CHECK_EQ(test_counted().events_recorded, 1);
    CHECK_STATUS(uni20_completion_query(completion), UNI20_PENDING);
    gate_open_soon(shut);
    CHECK_OK(uni20_completion_wait(completion, UNI20_FOREVER));
    CHECK(gate_is_open(shut));
    CHECK_OK(uni20_completion_query(completion));
    CHECK_OK(uni20_completion_wait(completion, 0));
}

TEST_IF(needs_gates, a_wait_with_a_time_limit_gives_up_and_may_be_repeated)
{
    uni20_stream *stream = test_stream();
    gate *shut = gate_shut(stream);
    uni20_completion *completion = test_completion(stream);
    CHECK_FAILS(uni20_completion_wait(completion, 0), UNI20_ERROR_TIMEOUT, "uni20_completion_wait");
    CHECK_STATUS(uni20_completion_wait(completion, 1000000), UNI20_ERROR_TIMEOUT);
    gate_open_soon(shut);
    /* A deadline this far off overflows if it is simply added to the time. */
    CHECK_OK(uni20_completion_wait(completion, UNI20_FOREVER - 1));
    CHECK(gate_is_open(shut));
}

TEST_IF(needs_gates, a_completion_ignores_later_work_on_its_stream)
{
    uni20_stream *stream = test_stream();
    gate *first = gate_shut(stream);
    uni20_completion *early = test_completion(stream);
    gate_shut(stream);
    uni20_completion *late = test_completion(stream);
    gate_open(first);
    CHECK_OK(uni20_completion_wait(early, UNI20_FOREVER));
    CHECK_STATUS(uni20_completion_query(late), UNI20_PENDING);
}

TEST(polling_alone_sees_the_work_finish)
{
    uni20_stream *stream = test_stream();
    void *memory = test_memory(TEST_BYTES);
    work_set_memory(stream, memory, TEST_WORDS, 8);
    uni20_completion *completion = test_completion(stream);
    uni20_status status;
    do
        status = uni20_completion_query(completion);
    while (status == UNI20_PENDING);
    CHECK_OK(status);
    CHECK(memory_holds(memory, TEST_WORDS, 8));
}

TEST_IF(needs_gates, a_completion_keeps_its_point_while_events_are_recycled)
{
    uni20_stream *held = test_stream(), *busy = test_stream();
    uni20_completion *done = test_completion(held);
    CHECK_OK(uni20_stream_synchronize(held));
    gate_shut(held);
    uni20_completion *pending = test_completion(held);
    for (int i = 0; i < 200; ++i)
        CHECK(stream_finishes(busy));
    for (int i = 0; i < 50; ++i) {
        uni20_completion *dropped = NULL;
        CHECK_OK(uni20_completion_record(&dropped, held));
        uni20_completion_release(dropped);
    }
    CHECK_OK(uni20_completion_query(done));
    CHECK_STATUS(uni20_completion_query(pending), UNI20_PENDING);
}

TEST_IF(needs_gates, a_wait_holds_after_its_completion_is_released)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream(), *busy = test_stream();
    uni20_completion *completion = NULL;
    gate *before_the_wait = gate_shut(consumer);
    gate_shut(producer);
    CHECK_OK(uni20_completion_record(&completion, producer));
    CHECK_OK(uni20_stream_wait(consumer, completion));
    uni20_completion_release(completion);
    for (int i = 0; i < 50; ++i)
        CHECK(stream_finishes(busy));
    gate_open(before_the_wait);
    CHECK(stream_is_held(consumer));
}

TEST_IF(needs_gates, a_retained_completion_outlives_its_first_reference)
{
    uni20_stream *held = test_stream(), *busy = test_stream();
    uni20_completion *completion = NULL;
    gate_shut(held);
    CHECK_OK(uni20_completion_record(&completion, held));
    CHECK_PTR(uni20_completion_retain(completion), completion);
    uni20_completion_release(completion);
    CHECK(stream_finishes(busy));
    CHECK_STATUS(uni20_completion_query(completion), UNI20_PENDING);
    uni20_completion_release(completion);
}

/* Without the fixture, whose reference would keep the device open. */
TEST(a_completion_outlives_its_stream_and_its_device)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    uni20_completion *completion = NULL;
    CHECK_OK(uni20_device_open(&device, test_device_name()));
    CHECK_OK(uni20_stream_create(&stream, device));
    CHECK_OK(uni20_completion_record(&completion, stream));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_device_close(device));
    CHECK_OK(uni20_completion_query(completion));
    CHECK_OK(uni20_completion_wait(completion, UNI20_FOREVER));
    stream = test_stream();
    CHECK_OK(uni20_stream_wait(stream, completion));
    uni20_completion_release(completion);
    CHECK(stream_finishes(stream));
}

TEST(bad_arguments_are_refused_or_ignored)
{
    uni20_stream *stream = test_stream();
    uni20_completion *completion = test_completion(stream), *output = completion;
    CHECK_FAILS(uni20_completion_wait(completion, -7), UNI20_ERROR_INVALID_ARGUMENT, "-7");
    CHECK_NULL(uni20_completion_record(NULL, stream), "completion");
    CHECK_NULL(uni20_completion_record(&output, NULL), "stream");
    CHECK_PTR(output, completion);
    CHECK_NULL(uni20_completion_query(NULL), "completion");
    CHECK_NULL(uni20_completion_wait(NULL, 0), "completion");
    CHECK_PTR(uni20_completion_retain(NULL), NULL);
    uni20_completion_release(NULL);
}
