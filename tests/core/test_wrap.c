/* Buffers over the caller's memory, and their deleters. */
#include "tests/support/support.h"

static uni20_buffer wrap(void *words, int64_t count, const uni20_wrap_options *options)
{
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), words, count, 4, options));
    test_own_buffer(buffer);
    return buffer;
}

/* Gives the status of a wrap, and leaves no buffer. */
static uni20_status try_wrap(void *data, int64_t size, int64_t element_size,
                             const uni20_wrap_options *options)
{
    uni20_buffer buffer = UNI20_EMPTY;
    uni20_status status =
        uni20_buffer_wrap(&buffer, test_device(), data, size, element_size, options);
    CHECK_EQ(buffer.id != 0, status == UNI20_OK);
    if (status == UNI20_OK)
        CHECK_OK(uni20_buffer_destroy(&buffer));
    return status;
}

static int deletions;

static void count_deletion(void *count)
{
    ++*(int *)count;
}

static uni20_wrap_options counting_deletions(void)
{
    deletions = 0;
    return (uni20_wrap_options){.struct_size = sizeof(uni20_wrap_options),
                                .deleter = count_deletion,
                                .context = &deletions};
}

TEST(a_lease_gives_the_callers_memory_which_outlives_the_buffer)
{
    uni20_stream *stream = test_stream();
    void *memory = test_memory(TEST_BYTES);
    uni20_buffer buffer = wrap(memory, TEST_WORDS, NULL);
    CHECK_EQ(test_properties(buffer).size_bytes, TEST_BYTES);
    CHECK_EQ(test_counters().buffers_live, 1);
    CHECK_EQ(test_counters().bytes_live, 0);
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    CHECK_PTR(uni20_access_data(&access), memory);
    work_set(stream, &access, 4);
    CHECK_OK(uni20_release(&access));
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK(memory_holds(memory, TEST_WORDS, 4));
}

TEST_IF(needs_gates, leases_wait_for_the_ready_completion)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    uni20_buffer copy = test_buffer(TEST_WORDS, 0);
    void *memory = test_memory(TEST_BYTES);
    uni20_wrap_options options = {.struct_size = sizeof options};
    gate *shut = gate_shut(producer);
    work_set_memory(producer, memory, TEST_WORDS, 4);
    CHECK_OK(uni20_completion_record(&options.ready, producer));
    uni20_buffer buffer = wrap(memory, TEST_WORDS, &options);
    uni20_completion_release(options.ready);
    leased_copy(consumer, copy, buffer);
    CHECK(stream_is_held(consumer));
    gate_open(shut);
    CHECK(buffer_holds(copy, 4));
}

TEST(a_read_only_buffer_and_its_parts_refuse_write_leases)
{
    uni20_stream *stream = test_stream();
    uni20_wrap_options options = {.struct_size = sizeof options, .read_only = true};
    uni20_buffer buffer = wrap(test_memory(TEST_BYTES), TEST_WORDS, &options), part = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_partition(&part, buffer, 1, NULL, &(int64_t){10}));
    CHECK(test_properties(buffer).read_only && test_properties(part).read_only);
    uni20_access access;
    CHECK_FAILS(uni20_acquire_buffer_write_access_async(&access, buffer, stream),
                UNI20_ERROR_READ_ONLY, "read-only");
    CHECK_STATUS(uni20_acquire_buffer_write_access_sync(&access, buffer), UNI20_ERROR_READ_ONLY);
    CHECK_STATUS(uni20_acquire_buffer_write_access_sync(&access, part), UNI20_ERROR_READ_ONLY);
    leased_read(stream, buffer);
}

TEST_IF(needs_gates, the_deleter_runs_once_after_the_destroy_the_last_lease_and_all_work)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uni20_wrap_options options = counting_deletions();
    uni20_buffer buffer = wrap(test_memory(TEST_BYTES), TEST_WORDS, &options);
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&access, buffer, slow));
    leased_read(fast, buffer);
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 0);

    gate *shut = gate_shut(slow);
    CHECK_OK(uni20_release(&access));
    CHECK_OK(uni20_stream_synchronize(fast));
    CHECK_EQ(deletions, 0);

    gate_open(shut);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 1);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 1);
}

TEST_IF(needs_gates, the_last_close_runs_the_deleters_that_still_wait)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    uni20_buffer buffer = UNI20_EMPTY;
    uni20_wrap_options options = counting_deletions();
    uint32_t word = 0;
    CHECK_OK(uni20_device_open(&device, "host:2"));
    CHECK_OK(uni20_stream_create(&stream, device));
    CHECK_OK(uni20_buffer_wrap(&buffer, device, &word, 1, sizeof word, &options));
    gate *shut = gate_shut(stream);
    leased_set(stream, buffer, 4);
    CHECK_OK(uni20_buffer_destroy(&buffer));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_EQ(deletions, 0);
    gate_open_soon(shut);
    CHECK_OK(uni20_device_close(device));
    CHECK_EQ(deletions, 1);
    CHECK_EQ(word, 4);
}

/* Would deadlock under one of the library's locks, and fail inside a CUDA callback. */
static void use_the_library(void *buffer)
{
    CHECK(buffer_holds(*(uni20_buffer *)buffer, 4));
    CHECK_OK(uni20_buffer_destroy(buffer));
    CHECK_OK(uni20_device_synchronize(test_device()));
}

TEST(a_deleter_may_call_the_library)
{
    static uni20_buffer inner;
    uni20_stream *stream = test_stream();
    inner = test_buffer(TEST_WORDS, 4);
    uni20_wrap_options options = {
        .struct_size = sizeof options, .deleter = use_the_library, .context = &inner};
    uni20_buffer outer = wrap(test_memory(TEST_BYTES), TEST_WORDS, &options);
    leased_set(stream, outer, 1);
    CHECK_OK(uni20_buffer_destroy(&outer));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(inner.id, 0);
}

TEST(a_range_that_overlaps_another_buffer_is_refused_and_a_neighbour_is_not)
{
    uint32_t *words = test_memory(TEST_BYTES);
    wrap(words + 100, 100, NULL);
    const int64_t overlapping[][2] = {{100, 100}, {0, 101}, {199, 10}, {150, 1}, {0, 300}};
    for (int i = 0; i < COUNT_OF(overlapping); ++i)
        CHECK_FAILS(try_wrap(words + overlapping[i][0], overlapping[i][1], 4, NULL),
                    UNI20_ERROR_OVERLAP, "overlap");
    CHECK_OK(try_wrap(words, 100, 4, NULL));
    CHECK_OK(try_wrap(words + 200, 100, 4, NULL));
    CHECK_OK(try_wrap(words + 150, 0, 4, NULL));
}

TEST(overlap_is_judged_as_a_table_of_covered_words_would)
{
    enum {
        SLOTS = 40
    };
    rng random = rng_start();
    uint32_t *words = test_memory(TEST_BYTES);
    uni20_buffer buffers[SLOTS] = {0};
    int64_t starts[SLOTS] = {0}, ends[SLOTS] = {0};
    for (int round = 0; round < 2000; ++round) {
        int64_t slot = rng_between(&random, 0, SLOTS - 1);
        CHECK_OK(uni20_buffer_destroy(&buffers[slot]));
        starts[slot] = rng_between(&random, 0, TEST_WORDS - 30);
        ends[slot] = starts[slot] + rng_between(&random, 1, 30);
        bool covered = false;
        for (int i = 0; i < SLOTS; ++i)
            covered |= buffers[i].id && starts[i] < ends[slot] && starts[slot] < ends[i];
        CHECK_STATUS(uni20_buffer_wrap(&buffers[slot], test_device(), words + starts[slot],
                                       ends[slot] - starts[slot], 4, NULL),
                     covered ? UNI20_ERROR_OVERLAP : UNI20_OK);
    }
    for (int i = 0; i < SLOTS; ++i)
        CHECK_OK(uni20_buffer_destroy(&buffers[i]));
}

TEST(the_memory_of_an_allocated_or_a_still_leased_buffer_is_refused)
{
    uni20_buffer buffers[] = {test_buffer(TEST_WORDS, 0),
                              wrap(test_memory(TEST_BYTES), TEST_WORDS, NULL)};
    for (int i = 0; i < COUNT_OF(buffers); ++i) {
        uni20_access access;
        CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, buffers[i]));
        CHECK_STATUS(try_wrap(access.span.data, 10, 4, NULL), UNI20_ERROR_OVERLAP);
        CHECK_OK(uni20_buffer_destroy(&buffers[i]));
        CHECK_STATUS(try_wrap(access.span.data, 10, 4, NULL), UNI20_ERROR_OVERLAP);
        CHECK_OK(uni20_release(&access));
    }
}

TEST_IF(needs_host, two_host_devices_do_not_both_wrap_one_range)
{
    uni20_device *other = uni20_stream_device(test_other_host_stream());
    void *memory = test_memory(TEST_BYTES);
    uni20_buffer second = UNI20_EMPTY;
    wrap(memory, TEST_WORDS, NULL);
    CHECK_STATUS(uni20_buffer_wrap(&second, other, memory, 1, 4, NULL), UNI20_ERROR_OVERLAP);
    test_own_buffer(second);
}

TEST_IF(needs_gates, memory_that_is_wrapped_again_waits_for_the_destroyed_buffers_work)
{
    uni20_stream *first = test_stream(), *second = test_stream(), *third = test_stream();
    uint32_t *words = test_memory(TEST_BYTES);
    uni20_buffer old = wrap(words, TEST_WORDS, NULL);
    gate *shut = gate_shut(first);
    leased_set(first, old, 4);
    CHECK_OK(uni20_buffer_destroy(&old));
    uni20_buffer front = wrap(words, 100, NULL), back = wrap(words + 500, 100, NULL);
    leased_add(second, front, 1);
    leased_read(third, back);
    CHECK(stream_is_held(second));
    CHECK(stream_is_held(third));
    gate_open(shut);
    CHECK(buffer_holds(front, 5));
}

TEST(the_default_alignment_is_the_element_sizes_power_of_two_up_to_16)
{
    char *bytes = test_memory(TEST_BYTES);
    const int64_t rows[][2] = {{2, 2}, {4, 4}, {12, 4}, {24, 8}, {16, 16}, {64, 16}};
    for (int i = 0; i < COUNT_OF(rows); ++i) {
        int64_t element_size = rows[i][0], alignment = rows[i][1];
        CHECK_OK(try_wrap(bytes + alignment, 2, element_size, NULL));
        CHECK_FAILS(try_wrap(bytes + alignment / 2, 2, element_size, NULL), UNI20_ERROR_MISALIGNED,
                    "data");
    }
    CHECK_OK(try_wrap(bytes + 1, 2, 3, NULL));
}

TEST(the_caller_may_choose_the_alignment)
{
    char *bytes = test_memory(TEST_BYTES);
    uni20_wrap_options options = {.struct_size = sizeof options, .alignment = 8};
    CHECK_OK(try_wrap(bytes + 8, 2, 16, &options));
    options.alignment = 128;
    CHECK_FAILS(try_wrap(bytes + 64, 2, 4, &options), UNI20_ERROR_MISALIGNED, "128");
    options.alignment = -4;
    CHECK_FAILS(try_wrap(bytes, 2, 4, &options), UNI20_ERROR_INVALID_ARGUMENT, "-4");
}

TEST(a_refused_wrap_makes_no_buffer_and_runs_no_deleter)
{
    char *bytes = test_memory(TEST_BYTES);
    uni20_wrap_options options = counting_deletions();
    uni20_buffer buffer = wrap(bytes + 400, 1, NULL);
    CHECK_FAILS(try_wrap(bytes, -6, 4, &options), UNI20_ERROR_NEGATIVE_EXTENT, "-6");
    CHECK_FAILS(try_wrap(bytes, 6, 0, &options), UNI20_ERROR_INVALID_ARGUMENT, "element_size");
    CHECK_FAILS(try_wrap(bytes, INT64_MAX, 4, &options), UNI20_ERROR_OVERFLOW,
                "9223372036854775807");
    CHECK_STATUS(try_wrap(bytes + 1, 6, 4, &options), UNI20_ERROR_MISALIGNED);
    CHECK_STATUS(try_wrap(bytes + 400, 6, 4, &options), UNI20_ERROR_OVERLAP);
    CHECK_NULL(try_wrap(NULL, 6, 4, &options), "data");
    CHECK_NULL(uni20_buffer_wrap(NULL, test_device(), bytes, 6, 4, &options), "buffer");
    CHECK_NULL(uni20_buffer_wrap(&buffer, NULL, bytes, 6, 4, &options), "device");
    options.struct_size = sizeof(void *);
    CHECK_FAILS(try_wrap(bytes, 6, 4, &options), UNI20_ERROR_INVALID_ARGUMENT, "struct_size");
    options.struct_size = offsetof(uni20_wrap_options, read_only);
    CHECK_FAILS(try_wrap(bytes, 6, 4, &options), UNI20_ERROR_INVALID_ARGUMENT, "struct_size");
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 0);
    CHECK_EQ(test_counters().buffers_live, 1);
}

TEST(an_empty_range_may_be_null_and_still_has_its_deleter_run)
{
    uni20_wrap_options options = counting_deletions();
    CHECK_OK(try_wrap(NULL, 0, 4, &options));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 1);
}
