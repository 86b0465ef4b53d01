/* Buffers over memory whose owner orders the work on it, as the Python package makes them. */
#include "core/core.h"
#include "tests/support/support.h"

static uni20_buffer borrow(void *words)
{
    const uni20__buffer_facts facts = {test_device(), words, TEST_BYTES, .element_size = 4};
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20__buffer_borrow(&buffer, &facts));
    return buffer;
}

TEST(borrowed_buffers_overlap_each_other_and_a_wrap)
{
    void *memory = test_memory(TEST_BYTES);
    uni20_buffer first = borrow(memory), wrapped = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&wrapped, test_device(), memory, TEST_WORDS, 4, NULL));
    uni20_buffer second = borrow(memory);
    CHECK_EQ(test_counters().buffers_live, 3);
    uni20__buffer_give_back(first);
    uni20__buffer_give_back(second);
    CHECK_OK(uni20_buffer_destroy(&wrapped));
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST_IF(needs_gates, giving_back_ends_the_buffer_at_once_and_its_work_still_runs)
{
    uni20_stream *stream = test_stream();
    void *memory = test_memory(TEST_BYTES);
    uni20_buffer buffer = borrow(memory);
    uni20_access access;
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    work_set(stream, &access, 4);
    CHECK_OK(uni20_release(&access));
    uni20__buffer_give_back(buffer);
    CHECK_EQ(uni20_acquire_buffer_read_access_async(&access, buffer, stream), UNI20_ERROR_STALE);
    gate_open(shut);
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(memory_holds(memory, TEST_WORDS, 4));
}

TEST(a_lease_keeps_a_buffer_that_has_been_given_back)
{
    uni20_buffer buffer = borrow(test_memory(TEST_BYTES));
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&access, buffer, test_stream()));
    uni20__buffer_give_back(buffer);
    CHECK_EQ(test_counters().buffers_live, 1);
    CHECK_OK(uni20_release(&access));
    CHECK_EQ(test_counters().buffers_live, 0);
}
