/* The library's own streams. */
#include <pthread.h>
#include <string.h>

#include "tests/support/support.h"

static void append_one(void *number)
{
    *(int *)number = *(int *)number * 10 + 1;
}

static void append_two(void *number)
{
    *(int *)number = *(int *)number * 10 + 2;
}

static void note_thread(void *thread)
{
    *(pthread_t *)thread = pthread_self();
}

TEST(a_stream_knows_its_device_and_has_a_native_handle_on_a_gpu)
{
    uni20_stream *stream = test_stream();
    CHECK_PTR(uni20_stream_device(stream), test_device());
    CHECK_EQ(uni20_stream_native(stream) != NULL, test_on_gpu());
    CHECK(stream != test_stream());
}

TEST(calls_run_in_order)
{
    uni20_stream *stream = test_stream();
    int number = 0;
    CHECK_OK(uni20_stream_call(stream, append_one, &number));
    CHECK_OK(uni20_stream_call(stream, append_two, &number));
    CHECK_OK(uni20_stream_call(stream, append_two, &number));
    CHECK_OK(uni20_stream_call(stream, append_one, &number));
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK_EQ(number, 1221);
}

TEST(a_call_runs_on_another_thread)
{
    uni20_stream *stream = test_stream();
    pthread_t thread = pthread_self();
    CHECK_OK(uni20_stream_call(stream, note_thread, &thread));
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(!pthread_equal(thread, pthread_self()));
}

TEST_IF(needs_gates, a_held_stream_holds_no_other)
{
    uni20_stream *held = test_stream(), *other = test_stream();
    gate *shut = gate_shut(held);
    CHECK(stream_is_held(held));
    CHECK_OK(uni20_stream_synchronize(other));
    CHECK(stream_is_held(held));
    gate_open(shut);
    CHECK(stream_finishes(held));
}

TEST_IF(needs_gates, synchronize_blocks_until_the_work_is_over)
{
    uni20_stream *stream = test_stream();
    void *memory = test_memory(TEST_BYTES);
    gate *shut = gate_shut(stream);
    work_set_memory(stream, memory, TEST_WORDS, 6);
    gate_open_soon(shut);
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(gate_is_open(shut));
    CHECK(memory_holds(memory, TEST_WORDS, 6));
}

TEST_IF(needs_gates, destroy_does_not_block_and_the_work_still_runs)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_create(&stream, test_device()));
    gate_prepare(stream);
    gate *shut = gate_shut(stream);
    leased_set(stream, buffer, 6);
    CHECK_OK(uni20_stream_destroy(stream));
    gate_open_soon(shut);
    CHECK(buffer_holds(buffer, 6));
}

TEST_IF(needs_gates, a_wait_holds_the_stream_and_not_the_host)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    gate *shut = gate_shut(producer);
    CHECK_OK(uni20_stream_wait(consumer, test_completion(producer)));
    CHECK_EQ(test_counted().waits_issued, 1);
    CHECK(stream_is_held(consumer));
    gate_open(shut);
    CHECK(stream_finishes(consumer));
}

TEST_IF(needs_gates, a_wait_that_the_stream_is_already_past_is_skipped)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    gate_shut(producer);
    uni20_completion *early = test_completion(producer), *late = test_completion(producer);
    CHECK_OK(uni20_stream_wait(consumer, late));
    test_counted();
    CHECK_OK(uni20_stream_wait(consumer, late));
    CHECK_OK(uni20_stream_wait(consumer, early));
    CHECK_OK(uni20_stream_wait(producer, late));
    uni20_device_counters counted = test_counted();
    CHECK_EQ(counted.waits_issued, 0);
    CHECK_EQ(counted.waits_skipped, 3);
}

TEST_IF(needs_host, a_stream_waits_for_another_device_of_its_kind)
{
    uni20_stream *producer = test_other_host_stream(), *consumer = test_stream();
    gate *shut = gate_shut(producer);
    CHECK_OK(uni20_stream_wait(consumer, test_completion(producer)));
    CHECK(stream_is_held(consumer));
    gate_open(shut);
    CHECK(stream_finishes(consumer));
}

TEST_IF(needs_gpu, a_stream_does_not_wait_for_the_other_kind_of_device)
{
    uni20_stream *gpu = test_stream(), *host = test_other_host_stream();
    CHECK_FAILS(uni20_stream_wait(gpu, test_completion(host)), UNI20_ERROR_WRONG_DEVICE, "host:");
    CHECK_FAILS(uni20_stream_wait(host, test_completion(gpu)), UNI20_ERROR_WRONG_DEVICE, "cuda:");
}

TEST(the_host_adopts_no_stream)
{
    uni20_device *host = uni20_stream_device(test_other_host_stream());
    uni20_stream *stream = NULL;
    CHECK_FAILS(uni20_stream_adopt(&stream, host, NULL), UNI20_ERROR_UNSUPPORTED, "host");
    CHECK_PTR(stream, NULL);
}

TEST(a_conflict_names_the_holders_stream)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_access held, refused;
    char name[100] = "halo";
    CHECK_OK(uni20_stream_set_name(stream, name));
    memset(name, 'x', sizeof name - 1);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&held, buffer, stream));
    CHECK_FAILS(uni20_acquire_buffer_read_access_sync(&refused, buffer), UNI20_ERROR_BUSY, "halo");

    CHECK_OK(uni20_stream_set_name(stream, name));
    const char *last_63 = name + sizeof name - 64;
    CHECK_FAILS(uni20_acquire_buffer_read_access_sync(&refused, buffer), UNI20_ERROR_BUSY, last_63);
    CHECK(!strstr(uni20_last_error(), last_63 - 1));

    CHECK_OK(uni20_stream_set_name(stream, NULL));
    CHECK_STATUS(uni20_acquire_buffer_read_access_sync(&refused, buffer), UNI20_ERROR_BUSY);
    CHECK(!strstr(uni20_last_error(), "xxx"));
    CHECK_OK(uni20_release(&held));
}

TEST(null_arguments_are_refused_or_ignored)
{
    uni20_stream *stream = test_stream(), *output = stream;
    CHECK_NULL(uni20_stream_create(NULL, test_device()), "stream");
    CHECK_NULL(uni20_stream_create(&output, NULL), "device");
    CHECK_NULL(uni20_stream_adopt(NULL, test_device(), NULL), "stream");
    CHECK_NULL(uni20_stream_adopt(&output, NULL, NULL), "device");
    CHECK_PTR(output, stream);
    CHECK_NULL(uni20_stream_set_name(NULL, "name"), "stream");
    CHECK_NULL(uni20_stream_call(NULL, append_one, NULL), "stream");
    CHECK_NULL(uni20_stream_call(stream, NULL, NULL), "function");
    CHECK_NULL(uni20_stream_wait(NULL, test_completion(stream)), "stream");
    CHECK_NULL(uni20_stream_wait(stream, NULL), "completion");
    CHECK_NULL(uni20_stream_synchronize(NULL), "stream");
    CHECK_OK(uni20_stream_destroy(NULL));
    CHECK_PTR(uni20_stream_native(NULL), NULL);
    CHECK_PTR(uni20_stream_device(NULL), NULL);
}
