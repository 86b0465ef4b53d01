/* Conflicting work is ordered, and nothing else is. Producers are held shut, so that a wait cannot
 * be left out merely because its work has finished. */
#include "tests/support/support.h"

TEST_IF(needs_gates, a_reader_waits_for_the_writer)
{
    uni20_stream *writer = test_stream(), *reader = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0), copy = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(writer);
    leased_set(writer, buffer, 1);
    test_counted();
    leased_copy(reader, copy, buffer);
    CHECK_EQ(test_counted().waits_issued, 1);
    CHECK(stream_is_held(reader));
    gate_open(shut);
    CHECK(buffer_holds(copy, 1));
}

TEST_IF(needs_gates, a_writer_waits_for_the_writer)
{
    uni20_stream *first = test_stream(), *second = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(first);
    leased_set(first, buffer, 10);
    test_counted();
    leased_add(second, buffer, 1);
    CHECK_EQ(test_counted().waits_issued, 1);
    CHECK(stream_is_held(second));
    gate_open(shut);
    CHECK(buffer_holds(buffer, 11));
}

TEST_IF(needs_gates, a_writer_waits_for_every_reader_whichever_is_slowest)
{
    enum {
        READERS = 6
    };
    uni20_stream *readers[READERS], *writer = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0), copies[READERS];
    for (int i = 0; i < READERS; ++i) {
        readers[i] = test_stream();
        copies[i] = test_buffer(TEST_WORDS, 99);
    }
    for (uint32_t slowest = 0; slowest < READERS; ++slowest) {
        gate *shut = gate_shut(readers[slowest]);
        for (int i = 0; i < READERS; ++i)
            leased_copy(readers[i], copies[i], buffer);
        leased_add(writer, buffer, 1);
        CHECK(stream_is_held(writer));
        gate_open(shut);
        for (int i = 0; i < READERS; ++i)
            CHECK(buffer_holds(copies[i], slowest));
    }
    CHECK(buffer_holds(buffer, READERS));
}

TEST_IF(needs_gates, readers_do_not_wait_for_each_other)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 3), copy = test_buffer(TEST_WORDS, 0);
    gate_shut(slow);
    leased_read(slow, buffer);
    test_counted();
    leased_copy(fast, copy, buffer);
    CHECK_EQ(test_counted().waits_issued, 0);
    CHECK(buffer_holds(copy, 3));
    CHECK(buffer_holds(buffer, 3));
}

TEST_IF(needs_gates, every_reader_waits_for_the_writer_and_not_just_the_first)
{
    uni20_stream *writer = test_stream(), *first = test_stream(), *second = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate_shut(writer);
    leased_set(writer, buffer, 1);
    leased_read(writer, buffer);
    leased_read(first, buffer);
    leased_read(second, buffer);
    CHECK(stream_is_held(first));
    CHECK(stream_is_held(second));
}

TEST_IF(needs_gates, a_buffer_does_not_wait_for_later_work_on_its_producers_stream)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0), unrelated = test_buffer(TEST_WORDS, 0);
    gate *before = gate_shut(producer);
    leased_set(producer, buffer, 1);
    gate_shut(producer);
    leased_set(producer, unrelated, 2);
    leased_add(consumer, buffer, 1);
    gate_open(before);
    CHECK(buffer_holds(buffer, 2));
    CHECK(stream_is_held(producer));
}

TEST_IF(needs_gates, a_streams_latest_read_is_the_one_that_a_writer_waits_for)
{
    uni20_stream *reader = test_stream(), *writer = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate *first = gate_shut(reader);
    for (int i = 0; i < 20; ++i)
        leased_read(reader, buffer);
    gate_shut(reader);
    leased_read(reader, buffer);
    test_counted();
    leased_set(writer, buffer, 1);
    CHECK_EQ(test_counted().waits_issued, 1);
    gate_open(first);
    CHECK(stream_is_held(writer));
}

TEST_IF(needs_gates, no_wait_is_issued_on_the_same_stream)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate_shut(stream);
    leased_set(stream, buffer, 1);
    test_counted();
    leased_read(stream, buffer);
    leased_add(stream, buffer, 1);
    uni20_device_counters counted = test_counted();
    CHECK_EQ(counted.waits_issued, 0);
    CHECK(counted.waits_skipped >= 2);
}

TEST_IF(needs_gates, no_wait_is_issued_for_a_point_that_the_stream_has_waited_past)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    uni20_buffer early = test_buffer(TEST_WORDS, 0), late = test_buffer(TEST_WORDS, 0);
    gate_shut(producer);
    leased_set(producer, early, 1);
    leased_set(producer, late, 2);
    leased_read(consumer, late);
    test_counted();
    leased_read(consumer, late);
    leased_read(consumer, early);
    uni20_device_counters counted = test_counted();
    CHECK_EQ(counted.waits_issued, 0);
    CHECK_EQ(counted.waits_skipped, 2);
}

TEST_IF(needs_gates, a_wait_for_an_early_point_does_not_excuse_a_later_one)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    uni20_buffer early = test_buffer(TEST_WORDS, 0), late = test_buffer(TEST_WORDS, 0);
    gate *first = gate_shut(producer);
    leased_set(producer, early, 1);
    gate_shut(producer);
    leased_set(producer, late, 2);
    leased_read(consumer, early);
    leased_read(consumer, late);
    gate_open(first);
    CHECK(stream_is_held(consumer));
}

TEST_IF(needs_gates, a_new_stream_is_not_mistaken_for_a_destroyed_one)
{
    uni20_stream *consumer = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    for (uint32_t round = 1; round <= 4; ++round) {
        uni20_stream *producer = NULL;
        CHECK_OK(uni20_stream_create(&producer, test_device()));
        gate_prepare(producer);
        gate *shut = gate_shut(producer);
        leased_add(producer, buffer, 1);
        CHECK_OK(uni20_stream_destroy(producer));
        leased_read(consumer, buffer);
        CHECK(stream_is_held(consumer));
        gate_open(shut);
        CHECK_OK(uni20_device_synchronize(test_device()));
        CHECK(buffer_holds(buffer, round));
    }
}

TEST_IF(needs_gates, a_sync_read_blocks_for_the_writer)
{
    uni20_stream *writer = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(writer);
    leased_set(writer, buffer, 1);
    gate_open_soon(shut);
    CHECK(buffer_holds(buffer, 1));
    CHECK(gate_is_open(shut));
}

TEST_IF(needs_gates, a_sync_write_blocks_for_the_writer_and_for_the_readers)
{
    uni20_stream *stream = test_stream();
    uni20_buffer read = test_buffer(TEST_WORDS, 0), written = test_buffer(TEST_WORDS, 0);
    const uni20_buffer buffers[] = {read, written};
    for (int i = 0; i < COUNT_OF(buffers); ++i) {
        uni20_access access;
        gate *shut = gate_shut(stream);
        leased_copy(stream, written, read);
        gate_open_soon(shut);
        CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, buffers[i]));
        CHECK(gate_is_open(shut));
        CHECK_OK(uni20_release(&access));
    }
}

TEST_IF(needs_host, leases_order_the_streams_of_two_devices)
{
    uni20_stream *here = test_stream(), *there = test_other_host_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(there);
    for (int i = 0; i < 10; ++i) {
        leased_add(there, buffer, 1);
        leased_add(here, buffer, 100);
    }
    CHECK(stream_is_held(here));
    gate_open(shut);
    CHECK(buffer_holds(buffer, 1010));
}

TEST(work_on_many_streams_gives_the_result_of_running_it_in_program_order)
{
    enum {
        STREAMS = 5,
        BUFFERS = 6
    };
    rng random = rng_start();
    uni20_stream *streams[STREAMS];
    uni20_buffer buffers[BUFFERS];
    uint32_t expected[BUFFERS] = {0};
    for (int i = 0; i < STREAMS; ++i)
        streams[i] = test_stream();
    for (int i = 0; i < BUFFERS; ++i)
        buffers[i] = test_buffer(TEST_WORDS, 0);
    for (int step = 1; step <= 2000; ++step) {
        uni20_stream *stream = streams[rng_between(&random, 0, STREAMS - 1)];
        int64_t to = rng_between(&random, 0, BUFFERS - 1),
                from = rng_between(&random, 0, BUFFERS - 1);
        if (to == from || rng_one_in(&random, 2)) {
            leased_add(stream, buffers[to], (uint32_t)step);
            expected[to] += (uint32_t)step;
        } else {
            leased_copy(stream, buffers[to], buffers[from]);
            expected[to] = expected[from];
        }
        for (int i = 0; step % 50 == 0 && i < BUFFERS; ++i)
            CHECK(buffer_holds(buffers[i], expected[i]));
    }
}
