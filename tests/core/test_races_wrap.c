/* Memory that is wrapped again while the work of destroyed wraps is still held back. */
#include "tests/support/support.h"

enum {
    HALF = TEST_WORDS / 2
};

static uni20_buffer wrap(uint32_t *words, int64_t count)
{
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), words, count, sizeof *words, NULL));
    return buffer;
}

static void wrap_and_destroy(uint32_t *words, int64_t count)
{
    uni20_buffer buffer = wrap(words, count);
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

/* Does `work` under a wrap that is destroyed at once. */
static void through_a_wrap(void (*work)(uni20_stream *, uni20_buffer, uint32_t),
                           uni20_stream *stream, uint32_t *words, int64_t count, uint32_t value)
{
    uni20_buffer buffer = wrap(words, count);
    work(stream, buffer, value);
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

TEST_IF(needs_gates, wrapping_one_half_again_does_not_hide_the_work_from_the_other)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uint32_t *words = test_memory(TEST_BYTES);
    gate *shut = gate_shut(slow);
    through_a_wrap(leased_set, slow, words, TEST_WORDS, 10);
    wrap_and_destroy(words, HALF);
    through_a_wrap(leased_add, fast, words + HALF, HALF, 1);
    CHECK(stream_is_held(fast));
    gate_open(shut);
    CHECK(stream_finishes(fast));
    CHECK(memory_holds(words, HALF, 10));
    CHECK(memory_holds(words + HALF, HALF, 11));
}

TEST_IF(needs_gates, work_is_handed_down_any_number_of_wraps_and_does_not_pile_up)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uint32_t *words = test_memory(TEST_BYTES);
    gate *shut = gate_shut(slow);
    through_a_wrap(leased_set, slow, words, TEST_WORDS, 10);
    for (int i = 0; i < 1000; ++i)
        wrap_and_destroy(words, TEST_WORDS);
    test_counted();
    through_a_wrap(leased_add, fast, words, TEST_WORDS, 1);
    const uni20_device_counters counted = test_counted();
    CHECK_EQ(counted.waits_issued, 1);
    CHECK_EQ(counted.waits_skipped, 0);
    CHECK(stream_is_held(fast));
    gate_open(shut);
    CHECK(stream_finishes(fast));
    CHECK(memory_holds(words, TEST_WORDS, 11));
}

TEST_IF(needs_gates, a_wrap_across_two_destroyed_ones_waits_for_both)
{
    uni20_stream *writers[] = {test_stream(), test_stream()}, *fast = test_stream();
    uint32_t *words = test_memory(TEST_BYTES);
    for (uint32_t slowest = 0; slowest < 2; ++slowest) {
        gate *gates[] = {gate_shut(writers[0]), gate_shut(writers[1])};
        through_a_wrap(leased_set, writers[0], words, HALF, 10 * slowest);
        through_a_wrap(leased_set, writers[1], words + HALF, HALF, 10 * slowest);
        through_a_wrap(leased_add, fast, words + HALF - 1, 2, 1);
        gate_open(gates[!slowest]);
        CHECK(stream_is_held(fast));
        gate_open(gates[slowest]);
        CHECK(stream_finishes(fast));
        CHECK(memory_holds(words + HALF - 1, 2, 10 * slowest + 1));
    }
}

TEST_IF(needs_gates, a_wrap_beside_a_destroyed_one_does_not_wait)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uint32_t *words = test_memory(TEST_BYTES);
    gate_shut(slow);
    through_a_wrap(leased_set, slow, words + 1, HALF, 10);
    through_a_wrap(leased_set, fast, words, 1, 1);
    through_a_wrap(leased_set, fast, words + 1 + HALF, 1, 1);
    CHECK(stream_finishes(fast));
}
