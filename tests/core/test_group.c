/* Several leases at once. */
#include <string.h>

#include <uni20/tensor_access.h>
#include <uni20/view.h>

#include "tests/support/support.h"

static uni20_status try_write(uni20_buffer buffer)
{
    uni20_access access;
    uni20_status status = uni20_acquire_buffer_write_access_sync(&access, buffer);
    CHECK_OK(uni20_release(&access));
    return status;
}

static uni20_tensor as_vector(uni20_buffer buffer, int64_t offset, int64_t size)
{
    return uni20_view(buffer, UNI20_F32, offset, 1, &size, &(int64_t){1});
}

TEST_IF(needs_gates, a_group_of_tensors_and_buffers_is_one_wait_and_one_event)
{
    uni20_stream *producer = test_stream(), *stream = test_stream(), *next = test_stream();
    uni20_buffer buffers[4];
    uni20_access accesses[4];
    for (int i = 0; i < 4; ++i)
        buffers[i] = test_buffer(TEST_WORDS, 0);
    const uni20_tensor x = as_vector(buffers[0], 0, TEST_WORDS),
                       y = as_vector(buffers[3], 0, TEST_WORDS);
    const uni20_request requests[] = {
        uni20_request_read(&accesses[0], &x), uni20_request_buffer_write(&accesses[1], buffers[1]),
        uni20_request_buffer_read(&accesses[2], buffers[2]), uni20_request_write(&accesses[3], &y)};
    gate *shut = gate_shut(producer);
    for (uint32_t i = 0; i < 4; ++i)
        leased_set(producer, buffers[i], 10 + i);
    test_counted();
    CHECK_OK(uni20_acquire_all_async(4, requests, stream));
    work_copy(stream, &accesses[1], &accesses[0]);
    work_copy(stream, &accesses[3], &accesses[2]);
    CHECK_OK(uni20_release_all(4, requests));
    uni20_device_counters counted = test_counted();
    CHECK_EQ(counted.waits_issued, 1);
    CHECK_EQ(counted.events_recorded, 1);
    leased_add(next, buffers[3], 100);
    CHECK(stream_is_held(next));
    gate_open(shut);
    CHECK(buffer_holds(buffers[1], 10));
    CHECK(buffer_holds(buffers[3], 112));
}

TEST_IF(needs_gates, a_merged_wait_is_for_the_latest_point_whatever_the_order_of_requests)
{
    uni20_stream *producer = test_stream(), *streams[] = {test_stream(), test_stream()};
    uni20_buffer early = test_buffer(1, 0), late = test_buffer(1, 0);
    gate *first = gate_shut(producer);
    leased_set(producer, early, 1);
    gate_shut(producer);
    leased_set(producer, late, 1);
    for (int i = 0; i < 2; ++i) {
        uni20_access a, b;
        const uni20_request requests[] = {uni20_request_buffer_read(&a, i ? early : late),
                                          uni20_request_buffer_read(&b, i ? late : early)};
        CHECK_OK(uni20_acquire_all_async(2, requests, streams[i]));
        CHECK_OK(uni20_release_all(2, requests));
    }
    gate_open(first);
    CHECK(stream_is_held(streams[0]));
    CHECK(stream_is_held(streams[1]));
}

TEST_IF(needs_gates, a_sync_group_blocks_for_conflicting_work_alone)
{
    uni20_stream *writer = test_stream(), *reader = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0), y = test_buffer(TEST_WORDS, 0);
    uni20_access read, write;
    const uni20_request requests[] = {uni20_request_buffer_read(&read, x),
                                      uni20_request_buffer_write(&write, y)};
    gate_shut(reader);
    leased_read(reader, x);
    gate *shut = gate_shut(writer);
    leased_set(writer, y, 5);
    gate_open_soon(shut);
    CHECK_OK(uni20_acquire_all_sync(2, requests));
    CHECK(access_holds(&write, 5));
    CHECK_PTR(uni20_access_stream(&read), NULL);
    test_counted();
    CHECK_OK(uni20_release_all(2, requests));
    CHECK_EQ(test_counted().events_recorded, 0);
}

/* The bad request fails a group from any position, and the group takes nothing. */
static void check_spoils(uni20_request bad, uni20_status status, const char *part)
{
    uni20_stream *producer = test_stream(), *stream = test_stream();
    uni20_buffer buffers[] = {test_buffer(1, 0), test_buffer(1, 0), test_buffer(1, 0)};
    gate *shut = gate_shut(producer);
    for (int i = 0; i < 3; ++i)
        leased_set(producer, buffers[i], 1);
    for (int round = 0; round < 6; ++round) {
        uni20_access accesses[3];
        uni20_request requests[3];
        memset(accesses, 0xa5, sizeof accesses);
        for (int i = 0; i < 3; ++i) {
            requests[i] = i == round / 2 ? bad : uni20_request_buffer_write(NULL, buffers[i]);
            requests[i].access = &accesses[i];
        }
        CHECK_FAILS(round % 2 ? uni20_acquire_all_sync(3, requests)
                              : uni20_acquire_all_async(3, requests, stream),
                    status, part);
        for (int i = 0; i < 3; ++i)
            CHECK(access_is_empty(&accesses[i]));
    }
    CHECK(stream_finishes(stream));
    gate_open(shut);
    for (int i = 0; i < 3; ++i)
        CHECK_OK(try_write(buffers[i]));
}

TEST_IF(needs_gates, one_busy_buffer_fails_the_whole_group)
{
    uni20_buffer busy = test_buffer(1, 0);
    uni20_access held;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&held, busy));
    check_spoils(uni20_request_buffer_write(NULL, busy), UNI20_ERROR_BUSY, "lease");
    CHECK_OK(uni20_release(&held));
}

TEST_IF(needs_gates, one_stale_or_null_buffer_fails_the_whole_group)
{
    uni20_buffer buffer = test_buffer(1, 0), stale = buffer;
    CHECK_OK(uni20_buffer_destroy(&buffer));
    check_spoils(uni20_request_buffer_read(NULL, stale), UNI20_ERROR_STALE, "destroyed");
    check_spoils(uni20_request_buffer_read(NULL, buffer), UNI20_ERROR_NULL_ARGUMENT, "request");
}

TEST_IF(needs_gates, one_unusable_view_fails_the_whole_group)
{
    uni20_buffer buffer = test_buffer(10, 0);
    uni20_tensor view = as_vector(buffer, 5, 6);
    check_spoils(uni20_request_read(NULL, &view), UNI20_ERROR_OUT_OF_BOUNDS, "uni20_acquire_all");
    view = uni20_read_only(as_vector(buffer, 0, 10));
    check_spoils(uni20_request_write(NULL, &view), UNI20_ERROR_READ_ONLY, "read-only");
}

TEST_IF(needs_gates, one_wrong_element_type_fails_the_whole_group)
{
    uni20_buffer buffer = test_buffer(10, 0);
    const uni20_tensor view = as_vector(buffer, 0, 10);
    uni20_request request = uni20_request_read(NULL, &view);
    request.dtype = UNI20_C64;
    check_spoils(request, UNI20_ERROR_DTYPE, "c64");
    request = uni20_request_buffer_read(NULL, buffer);
    request.element_size = 24;
    check_spoils(request, UNI20_ERROR_DTYPE, "24");
}

TEST(a_buffer_named_twice_is_held_until_both_accesses_are_released)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    for (int round = 0; round < 8; ++round) {
        uni20_access accesses[2];
        uni20_request requests[] = {uni20_request_buffer_read(&accesses[0], buffer),
                                    uni20_request_buffer_read(&accesses[1], buffer)};
        requests[0].write = round & 1;
        requests[1].write = round & 2;
        int first = round / 4;
        CHECK_OK(uni20_acquire_all_async(2, requests, stream));
        CHECK_PTR(uni20_access_data(&accesses[0]), uni20_access_data(&accesses[1]));
        CHECK_OK(uni20_release(&accesses[first]));
        CHECK_STATUS(try_write(buffer), UNI20_ERROR_BUSY);
        CHECK_OK(uni20_release(&accesses[!first]));
        CHECK_OK(try_write(buffer));
    }
}

TEST_IF(needs_gates, a_buffer_that_a_group_reads_and_writes_is_ordered_as_written)
{
    uni20_stream *earlier = test_stream(), *stream = test_stream(), *later = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    const uni20_tensor front = as_vector(buffer, 0, 500), back = as_vector(buffer, 500, 500);
    uni20_access read, write;
    const uni20_request requests[] = {uni20_request_read(&read, &front),
                                      uni20_request_write(&write, &back)};
    gate_shut(earlier);
    leased_read(earlier, buffer);
    test_counted();
    CHECK_OK(uni20_acquire_all_async(2, requests, stream));
    CHECK_EQ(test_counted().waits_issued, 1);
    CHECK_EQ((uintptr_t)write.span.data - (uintptr_t)read.span.data, 2000);
    CHECK_EQ(uni20_access_size(&write), 500);
    CHECK_OK(uni20_release_all(2, requests));
    leased_read(later, buffer);
    CHECK(stream_is_held(later));
}

TEST(a_group_may_name_a_buffer_with_its_parts)
{
    uni20_stream *stream = test_stream();
    uni20_buffer whole = test_buffer(20, 0), parts[2] = {0};
    uni20_access a, b, c;
    CHECK_OK(uni20_buffer_partition(parts, whole, 2, NULL, (int64_t[]){10, 10}));
    const uni20_request requests[] = {uni20_request_buffer_write(&a, parts[0]),
                                      uni20_request_buffer_write(&b, whole),
                                      uni20_request_buffer_read(&c, parts[1])};
    CHECK_OK(uni20_acquire_all_async(3, requests, stream));
    work_set(stream, &b, 4);
    work_copy(stream, &a, &c);
    CHECK_OK(uni20_release(&b));
    CHECK_STATUS(try_write(parts[0]), UNI20_ERROR_BUSY);
    CHECK_STATUS(try_write(parts[1]), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release_all(3, requests));
    CHECK(buffer_holds(whole, 4));
}

TEST_IF(needs_gates, a_group_of_hundreds_of_parts_leaves_the_others_free)
{
    enum {
        GROUP = 300
    };
    static uni20_access accesses[GROUP];
    uni20_request requests[GROUP];
    uni20_buffer whole = test_buffer(2 * GROUP, 0), parts[2 * GROUP] = {0};
    uni20_stream *stream = test_stream(), *reader = test_stream();
    int64_t sizes[2 * GROUP];
    for (int i = 0; i < 2 * GROUP; ++i)
        sizes[i] = 1;
    CHECK_OK(uni20_buffer_partition(parts, whole, 2 * GROUP, NULL, sizes));
    for (int i = 0; i < GROUP; ++i)
        requests[i] = uni20_request_buffer_write(&accesses[i], parts[2 * (i * 7 % GROUP)]);
    gate_shut(stream);
    test_counted();
    CHECK_OK(uni20_acquire_all_async(GROUP, requests, stream));
    for (int i = 0; i < 2 * GROUP; ++i)
        CHECK_STATUS(try_write(parts[i]), i % 2 ? UNI20_OK : UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release_all(GROUP, requests));
    CHECK_EQ(test_counted().events_recorded, 1);
    leased_read(reader, whole);
    CHECK_EQ(test_counted().waits_issued, 1);
}

TEST_IF(needs_gates, release_all_publishes_each_lease_on_its_own_stream)
{
    uni20_stream *fast = test_stream(), *slow = test_stream(), *next = test_stream();
    uni20_buffer x = test_buffer(1, 0), y = test_buffer(1, 0);
    uni20_access a, b;
    const uni20_request requests[] = {uni20_request_buffer_write(&a, x),
                                      uni20_request_buffer_write(&b, y)};
    gate_shut(slow);
    CHECK_OK(uni20_acquire_all_async(1, &requests[0], fast));
    CHECK_OK(uni20_acquire_all_async(1, &requests[1], slow));
    CHECK_OK(uni20_release_all(2, requests));
    CHECK(buffer_holds(x, 0));
    leased_read(next, y);
    CHECK(stream_is_held(next));
}

TEST(release_all_goes_on_after_an_error_and_returns_it)
{
    uni20_buffer x = test_buffer(1, 0), y = test_buffer(1, 0);
    uni20_access a, b;
    const uni20_request requests[] = {uni20_request_buffer_write(&a, x),
                                      uni20_request_buffer_write(&b, y)};
    CHECK_OK(uni20_acquire_all_async(2, requests, test_stream()));
    uni20_access copy = a;
    CHECK_OK(uni20_release(&copy));
    CHECK_FAILS(uni20_release_all(2, requests), UNI20_ERROR_STALE, "uni20_release_all");
    CHECK(access_is_empty(&b));
    CHECK_OK(try_write(y));
}

TEST(an_empty_group_does_nothing)
{
    CHECK_OK(uni20_acquire_all_async(0, NULL, test_stream()));
    CHECK_OK(uni20_acquire_all_sync(0, NULL));
    CHECK_OK(uni20_release_all(0, NULL));
    CHECK_EQ(test_counted().events_recorded, 0);
}

TEST(bad_arguments_take_nothing)
{
    uni20_stream *stream = test_stream();
    uni20_buffer x = test_buffer(1, 0), y = test_buffer(1, 0);
    uni20_access access;
    uni20_request requests[] = {uni20_request_buffer_write(&access, x),
                                uni20_request_buffer_write(&access, y)};
    CHECK_FAILS(uni20_acquire_all_async(2, requests, stream), UNI20_ERROR_INVALID_ARGUMENT,
                "access");
    CHECK(access_is_empty(&access));
    requests[1].access = NULL;
    CHECK_NULL(uni20_acquire_all_sync(2, requests), "access");
    CHECK_NULL(uni20_acquire_all_async(1, requests, NULL), "stream");
    CHECK_NULL(uni20_acquire_all_async(1, NULL, stream), "requests");
    CHECK_NULL(uni20_acquire_all_sync(1, NULL), "requests");
    CHECK_NULL(uni20_release_all(1, NULL), "requests");
    CHECK_FAILS(uni20_acquire_all_async(-2, requests, stream), UNI20_ERROR_NEGATIVE_EXTENT, "-2");
    CHECK_FAILS(uni20_acquire_all_sync(-2, requests), UNI20_ERROR_NEGATIVE_EXTENT, "-2");
    CHECK_FAILS(uni20_release_all(-2, requests), UNI20_ERROR_NEGATIVE_EXTENT, "-2");
    CHECK_OK(try_write(x));
    CHECK_OK(try_write(y));
}
