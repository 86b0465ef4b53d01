/* What a lease keeps alive, and when memory is reused. */
#include "tests/support/support.h"

/* Would overwrite the memory of a buffer that had been freed too early. */
static void churn(uni20_stream *stream)
{
    uni20_buffer buffers[8] = {0};
    for (int i = 0; i < COUNT_OF(buffers); ++i) {
        CHECK_OK(uni20_buffer_create(&buffers[i], stream, TEST_WORDS, 4));
        leased_set(stream, buffers[i], 666);
    }
    CHECK(stream_finishes(stream));
    for (int i = 0; i < COUNT_OF(buffers); ++i) {
        CHECK(buffer_holds(buffers[i], 666));
        CHECK_OK(uni20_buffer_destroy(&buffers[i]));
    }
}

TEST_IF(needs_gates, an_allocation_counts_as_a_write_on_its_stream)
{
    uni20_stream *allocator = test_stream(), *reader = test_stream();
    uni20_buffer buffer = UNI20_EMPTY;
    churn(allocator);
    gate *shut = gate_shut(allocator);
    CHECK_OK(uni20_buffer_create(&buffer, allocator, TEST_WORDS, 4));
    test_own_buffer(buffer);
    test_counted();
    leased_read(reader, buffer);
    CHECK_EQ(test_counted().waits_issued, 1);
    CHECK(stream_is_held(reader));
    gate_open(shut);
    CHECK(stream_finishes(reader));
}

TEST(a_lease_keeps_its_destroyed_buffer)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 3), stale = buffer;
    uni20_access access, refused;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, buffer));
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_STATUS(uni20_acquire_buffer_read_access_sync(&refused, stale), UNI20_ERROR_STALE);
    CHECK_OK(uni20_device_synchronize(test_device()));
    churn(stream);
    CHECK(access_holds(&access, 3));
    CHECK_EQ(test_counters().buffers_live, 1);
    CHECK_OK(uni20_release(&access));
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST_IF(needs_gates, a_lease_keeps_its_destroyed_stream)
{
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_stream *stream = NULL;
    uni20_access access;
    CHECK_OK(uni20_stream_create(&stream, test_device()));
    gate_prepare(stream);
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    work_set(stream, &access, 3);
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_PTR(uni20_access_stream(&access), stream);
    CHECK_OK(uni20_release(&access));
    gate_open_soon(shut);
    CHECK(buffer_holds(buffer, 3));
}

static void check_reuse_waits_for(uni20_stream *slow)
{
    uni20_stream *fast = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 3), copy = test_buffer(TEST_WORDS, 0);
    churn(fast);
    CHECK_OK(uni20_device_synchronize(test_device()));
    gate *shut = gate_shut(slow);
    leased_copy(slow, copy, buffer);
    leased_read(fast, buffer);
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_EQ(test_counters().bytes_pending, TEST_BYTES);
    churn(fast);
    gate_open(shut);
    CHECK(buffer_holds(copy, 3));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(test_counters().bytes_pending, 0);
}

TEST_IF(needs_gates, destroy_stalls_nothing_and_memory_is_reused_only_after_its_slowest_reader)
{
    check_reuse_waits_for(test_stream());
}

TEST_IF(needs_host, memory_is_reused_only_after_another_devices_work)
{
    check_reuse_waits_for(test_other_host_stream());
}

TEST_IF(needs_host, memory_that_another_device_still_writes_is_not_reused)
{
    uni20_stream *here = test_stream(), *there = test_other_host_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0), next = UNI20_EMPTY;
    gate *shut = gate_shut(there);
    leased_set(there, buffer, 1);
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_OK(uni20_buffer_create(&next, here, TEST_WORDS, 4));
    test_own_buffer(next);
    CHECK_EQ(test_counters().bytes_pending, TEST_BYTES);
    leased_set(here, next, 2);
    CHECK(stream_finishes(here));
    gate_open(shut);
    CHECK(stream_finishes(there));
    CHECK(buffer_holds(next, 2));
}

TEST_IF(needs_gates, a_destroyed_buffer_that_waits_does_not_hold_back_the_freeing_of_others)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uni20_buffer stuck = test_buffer(TEST_WORDS, 0), freed = test_buffer(10, 0),
                 last = test_buffer(1, 0);
    gate_shut(slow);
    gate *brief = gate_shut(fast);
    leased_set(slow, stuck, 1);
    leased_set(fast, freed, 1);
    CHECK_OK(uni20_buffer_destroy(&stuck));
    CHECK_OK(uni20_buffer_destroy(&freed));
    CHECK_EQ(test_counters().bytes_pending, TEST_BYTES + 40);
    gate_open(brief);
    CHECK_OK(uni20_stream_synchronize(fast));
    CHECK_OK(uni20_buffer_destroy(&last));
    CHECK_EQ(test_counters().bytes_pending, TEST_BYTES);
}

TEST(memory_comes_back_without_a_device_synchronize)
{
    uni20_stream *stream = test_stream();
    for (int i = 0; i < 200; ++i) {
        uni20_buffer buffer = UNI20_EMPTY;
        CHECK_OK(uni20_buffer_create(&buffer, stream, TEST_WORDS, 4));
        leased_set(stream, buffer, 1);
        CHECK_OK(uni20_buffer_destroy(&buffer));
        CHECK(stream_finishes(stream));
    }
    CHECK(test_counters().bytes_pending <= TEST_BYTES);
}
