/* Disjoint parts of a buffer, each with its own ledger. */
#include <uni20/tensor.h>

#include "core/core.h"
#include "tests/support/support.h"

enum {
    PARTS = 4,
    PART_WORDS = TEST_WORDS / PARTS
};

static void split_evenly(uni20_buffer parts[PARTS], uni20_buffer whole)
{
    const int64_t sizes[PARTS] = {PART_WORDS, PART_WORDS, PART_WORDS, PART_WORDS};
    if (!CHECK_OK(uni20_buffer_partition(parts, whole, PARTS, NULL, sizes)))
        tap_bail_out("cannot partition a buffer");
}

static char *address_of(uni20_buffer buffer)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, buffer));
    char *address = uni20_access_data(&access);
    CHECK_EQ(uni20_access_storage(&access).id, buffer.id);
    CHECK_OK(uni20_release(&access));
    return address;
}

static void check_part(uni20_buffer part, uni20_buffer whole, int64_t offset, int64_t size)
{
    uni20_buffer_properties properties = test_properties(part);
    CHECK_EQ(properties.whole.id, whole.id);
    CHECK_EQ(properties.size, size);
    CHECK_EQ(properties.size_bytes, 4 * size);
    CHECK_PTR(properties.device, test_device());
    CHECK_PTR(address_of(part), address_of(whole) + 4 * offset);
}

TEST(parts_without_offsets_lie_back_to_back)
{
    uni20_buffer whole = test_buffer(100, 0), parts[3] = {0};
    CHECK_OK(uni20_buffer_partition(parts, whole, 3, NULL, (int64_t[]){7, 1, 30}));
    check_part(parts[0], whole, 0, 7);
    check_part(parts[1], whole, 7, 1);
    check_part(parts[2], whole, 8, 30);
    CHECK_EQ(test_counters().bytes_live, 400);
}

TEST(parts_may_be_in_any_order_leave_gaps_and_be_empty)
{
    const int64_t offsets[] = {90, 5, 20, 100, 10}, sizes[] = {10, 15, 1, 0, 0};
    uni20_buffer whole = test_buffer(100, 0), parts[5] = {0};
    CHECK_OK(uni20_buffer_partition(parts, whole, 5, offsets, sizes));
    for (int i = 0; i < 3; ++i)
        check_part(parts[i], whole, offsets[i], sizes[i]);
    CHECK_EQ(test_properties(parts[3]).size, 0);
    CHECK_EQ(test_properties(parts[4]).size, 0);
}

TEST_IF(needs_gates, writers_of_different_parts_do_not_wait_for_each_other)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uni20_buffer parts[PARTS];
    split_evenly(parts, test_buffer(TEST_WORDS, 0));
    gate_shut(slow);
    leased_set(slow, parts[0], 1);
    test_counted();
    leased_set(fast, parts[1], 2);
    CHECK_EQ(test_counted().waits_issued, 0);
    CHECK(buffer_holds(parts[1], 2));
    CHECK(buffer_holds(parts[2], 0));
}

TEST_IF(needs_gates, a_reader_of_the_whole_waits_for_the_writer_of_every_part)
{
    uni20_stream *writers[PARTS], *reader = test_stream();
    uni20_buffer whole = test_buffer(TEST_WORDS, 0), copy = test_buffer(TEST_WORDS, 0),
                 parts[PARTS];
    gate *gates[PARTS];
    split_evenly(parts, whole);
    for (int i = 0; i < PARTS; ++i)
        writers[i] = test_stream();
    for (int i = 0; i < PARTS; ++i) {
        gates[i] = gate_shut(writers[i]);
        leased_set(writers[i], parts[i], 6);
    }
    test_counted();
    leased_copy(reader, copy, whole);
    CHECK_EQ(test_counted().waits_issued, PARTS);
    for (int i = 0; i < PARTS; ++i) {
        CHECK(stream_is_held(reader));
        gate_open(gates[i]);
    }
    CHECK(buffer_holds(copy, 6));
}

TEST_IF(needs_gates, parts_written_on_one_stream_cost_the_whole_one_wait)
{
    uni20_stream *writer = test_stream(), *reader = test_stream();
    uni20_buffer whole = test_buffer(TEST_WORDS, 0), parts[PARTS];
    split_evenly(parts, whole);
    gate_shut(writer);
    for (int i = 0; i < PARTS; ++i)
        leased_set(writer, parts[i], 6);
    test_counted();
    leased_read(reader, whole);
    CHECK_EQ(test_counted().waits_issued, 1);
}

static uni20_status acquire(uni20_access *access, uni20_buffer buffer, bool write,
                            uni20_stream *stream)
{
    return write ? uni20_acquire_buffer_write_access_async(access, buffer, stream)
                 : uni20_acquire_buffer_read_access_async(access, buffer, stream);
}

/* Each is the whole, part 0 or part 1, read or written: 36 ordered pairs in all. */
static void check_pair(uni20_stream *early, uni20_stream *late, int first, int second)
{
    uni20_buffer buffers[1 + PARTS] = {test_buffer(TEST_WORDS, 0)};
    split_evenly(buffers + 1, buffers[0]);
    int a = first / 2, b = second / 2;
    bool a_writes = first % 2, b_writes = second % 2;
    bool conflict = (a == 0 || b == 0 || a == b) && (a_writes || b_writes);
    uni20_access held, next;
    gate *shut = gate_shut(early);
    CHECK_OK(acquire(&held, buffers[a], a_writes, early));
    CHECK_STATUS(acquire(&next, buffers[b], b_writes, late),
                 conflict ? UNI20_ERROR_BUSY : UNI20_OK);
    CHECK_OK(uni20_release(&next));
    CHECK_OK(uni20_release(&held));

    test_counted();
    CHECK_OK(acquire(&next, buffers[b], b_writes, late));
    CHECK_OK(uni20_release(&next));
    CHECK_EQ(test_counted().waits_issued, conflict);
    CHECK(conflict ? stream_is_held(late) : stream_finishes(late));
    gate_open(shut);
    CHECK_OK(uni20_device_synchronize(test_device()));
}

TEST_IF(needs_gates, two_leases_conflict_just_when_they_share_bytes_and_one_writes)
{
    uni20_stream *early = test_stream(), *late = test_stream();
    for (int pair = 0; pair < 36 && !tap_failed(); ++pair) {
        check_pair(early, late, pair / 6, pair % 6);
        if (tap_failed())
            tap_note("leases %d and %d", pair / 6, pair % 6);
    }
}

TEST_IF(needs_gates, parts_inherit_the_work_from_before_the_partition)
{
    uni20_stream *slow = test_stream(), *fast = test_stream();
    uni20_buffer whole = test_buffer(TEST_WORDS, 0), parts[PARTS];
    gate *shut = gate_shut(slow);
    leased_set(slow, whole, 3);
    split_evenly(parts, whole);
    leased_add(fast, parts[2], 1);
    CHECK(stream_is_held(fast));
    gate_open(shut);
    CHECK(buffer_holds(parts[2], 4));
    CHECK(buffer_holds(parts[3], 3));
}

TEST_IF(needs_gates, writing_one_part_leaves_the_wholes_reader_for_the_others)
{
    uni20_stream *reader = test_stream(), *first = test_stream(), *second = test_stream();
    uni20_buffer whole = test_buffer(TEST_WORDS, 3), copy = test_buffer(TEST_WORDS, 0),
                 parts[PARTS];
    split_evenly(parts, whole);
    gate *shut = gate_shut(reader);
    leased_copy(reader, copy, whole);
    leased_set(first, parts[0], 8);
    leased_set(second, parts[1], 9);
    CHECK(stream_is_held(second));
    gate_open(shut);
    CHECK(buffer_holds(copy, 3));
}

TEST(a_lease_from_before_the_partition_covers_the_parts)
{
    uni20_buffer whole = test_buffer(TEST_WORDS, 0), parts[PARTS];
    uni20_access held, refused;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&held, whole));
    split_evenly(parts, whole);
    CHECK_STATUS(uni20_acquire_buffer_read_access_sync(&refused, parts[1]), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK(buffer_holds(parts[1], 0));
}

TEST(a_part_is_not_destroyed_alone_but_ends_with_the_whole)
{
    uni20_buffer whole = test_buffer(TEST_WORDS, 5), parts[PARTS];
    uni20_access access;
    split_evenly(parts, whole);
    CHECK_FAILS(uni20_buffer_destroy(&parts[1]), UNI20_ERROR_NOT_OWNER, "part");
    CHECK(buffer_holds(parts[1], 5));
    CHECK_OK(uni20_buffer_destroy(&whole));
    for (int i = 0; i < PARTS; ++i)
        CHECK_STATUS(uni20_acquire_buffer_read_access_sync(&access, parts[i]), UNI20_ERROR_STALE);
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST_IF(needs_gates, a_parts_lease_and_work_keep_the_destroyed_wholes_memory)
{
    uni20_stream *stream = test_stream();
    uni20_buffer whole = test_buffer(TEST_WORDS, 5), parts[PARTS];
    uni20_access access;
    split_evenly(parts, whole);
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, parts[3], stream));
    CHECK_OK(uni20_buffer_destroy(&whole));
    CHECK_EQ(test_counters().bytes_live, TEST_BYTES);
    work_add(stream, &access, 1);
    CHECK_OK(uni20_release(&access));
    CHECK_EQ(test_counters().bytes_pending, TEST_BYTES);
    gate_open(shut);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(test_counters().bytes_pending, 0);
}

TEST(a_bad_partition_is_refused_and_leaves_the_buffer_whole)
{
    static const struct {
        int64_t offsets[2], sizes[2];
        uni20_status status;
        const char *part;
    } rows[] = {
        {{0, 10}, {5, -3}, UNI20_ERROR_NEGATIVE_EXTENT, "-3"},
        {{0, -7}, {5, 3}, UNI20_ERROR_OUT_OF_BOUNDS, "-7"},
        {{0, 991}, {5, 10}, UNI20_ERROR_OUT_OF_BOUNDS, "991"},
        {{0, 1001}, {5, 0}, UNI20_ERROR_OUT_OF_BOUNDS, "1001"},
        {{0, INT64_MAX}, {5, INT64_MAX}, UNI20_ERROR_OUT_OF_BOUNDS, "9223372036854775807"},
        {{0, 4}, {5, 5}, UNI20_ERROR_OVERLAP, "overlap"},
        {{50, 0}, {1, 100}, UNI20_ERROR_OVERLAP, "overlap"},
        {{7, 7}, {1, 1}, UNI20_ERROR_OVERLAP, "overlap"},
    };
    uni20_buffer whole = test_buffer(TEST_WORDS, 0), parts[PARTS] = {{77}, {77}};
    for (int i = 0; i < COUNT_OF(rows); ++i)
        CHECK_FAILS(uni20_buffer_partition(parts, whole, 2, rows[i].offsets, rows[i].sizes),
                    rows[i].status, rows[i].part);
    const int64_t sizes[] = {600, 401};
    CHECK_FAILS(uni20_buffer_partition(parts, whole, 2, NULL, sizes), UNI20_ERROR_OUT_OF_BOUNDS,
                "401");
    CHECK_FAILS(uni20_buffer_partition(parts, whole, -2, NULL, sizes), UNI20_ERROR_NEGATIVE_EXTENT,
                "-2");
    CHECK_NULL(uni20_buffer_partition(NULL, whole, 1, NULL, sizes), "parts");
    CHECK_NULL(uni20_buffer_partition(parts, whole, 1, NULL, NULL), "sizes");
    CHECK_NULL(uni20_buffer_partition(parts, (uni20_buffer){0}, 1, NULL, sizes), "whole");
    CHECK(parts[0].id == 77 && parts[1].id == 77);
    split_evenly(parts, whole);
}

TEST(neither_a_part_nor_a_partitioned_buffer_is_split_again)
{
    uni20_buffer whole = test_buffer(TEST_WORDS, 5), parts[PARTS], part;
    const int64_t size = 1;
    split_evenly(parts, whole);
    CHECK_FAILS(uni20_buffer_partition(&part, whole, 1, NULL, &size), UNI20_ERROR_INVALID_ARGUMENT,
                "already");
    CHECK_FAILS(uni20_buffer_partition(&part, parts[0], 1, NULL, &size),
                UNI20_ERROR_INVALID_ARGUMENT, "a part");
    CHECK(buffer_holds(parts[0], 5));
}

static int tag_of(uni20_buffer buffer)
{
    uni20__buffer_facts facts = {.tag = -1};
    CHECK_OK(uni20__buffer_describe(&facts, buffer, "buffer"));
    return facts.tag;
}

TEST(the_buffer_of_a_tensor_and_its_parts_are_tagged_with_its_dtype)
{
    const int64_t size = 4, one = 1;
    uni20_tensor made, wrapped;
    uni20_buffer part;
    CHECK_OK(uni20_tensor_create_strided(&made, test_stream(), UNI20_C64, 1, &size, &one));
    CHECK_OK(uni20_tensor_wrap(&wrapped, test_device(), test_memory(32), UNI20_F64, 1, &size, &one,
                               NULL));
    CHECK_OK(uni20_buffer_partition(&part, made.buffer, 1, NULL, &one));
    CHECK_EQ(tag_of(made.buffer), UNI20_C64);
    CHECK_EQ(tag_of(part), UNI20_C64);
    CHECK_EQ(tag_of(wrapped.buffer), UNI20_F64);
    CHECK_OK(uni20_tensor_destroy(&made));
    CHECK_OK(uni20_tensor_destroy(&wrapped));
    CHECK_EQ(tag_of(test_buffer(1, 0)), 0);
}
