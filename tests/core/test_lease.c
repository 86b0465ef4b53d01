/* What a lease gives, and who may hold one. */
#include <string.h>

#include "tests/support/support.h"

/* The four ways to lease a buffer. */
enum {
    WRITE = 1,
    SYNC = 2,
    WAYS = 4
};

static uni20_status acquire(uni20_access *access, int way, uni20_buffer buffer,
                            uni20_stream *stream)
{
    if (way & SYNC)
        return way & WRITE ? uni20_acquire_buffer_write_access_sync(access, buffer)
                           : uni20_acquire_buffer_read_access_sync(access, buffer);
    return way & WRITE ? uni20_acquire_buffer_write_access_async(access, buffer, stream)
                       : uni20_acquire_buffer_read_access_async(access, buffer, stream);
}

TEST(a_lease_tells_its_data_size_storage_and_stream)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 7);
    for (int way = 0; way < WAYS; ++way) {
        uni20_access access;
        memset(&access, 0xa5, sizeof access);
        CHECK_OK(acquire(&access, way, buffer, stream));
        CHECK(uni20_access_is_live(&access));
        CHECK_PTR(uni20_access_data(&access), access.span.data);
        CHECK(access_holds(&access, 7));
        CHECK_EQ(uni20_access_size(&access), TEST_WORDS);
        CHECK_EQ(uni20_access_size_bytes(&access), TEST_BYTES);
        CHECK_EQ(uni20_access_storage(&access).id, buffer.id);
        CHECK_PTR(uni20_access_stream(&access), way & SYNC ? NULL : stream);
        CHECK_OK(uni20_release(&access));
        CHECK(access_is_empty(&access));
    }
}

TEST(a_buffers_span_is_dense_with_rank_one)
{
    uni20_access access;
    memset(&access, 1, sizeof access);
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, test_buffer(TEST_WORDS, 0)));
    CHECK_EQ(access.span.mapping.rank, 1);
    CHECK_EQ(access.span.mapping.size, TEST_WORDS);
    CHECK_EQ(access.span.mapping.extents[0], TEST_WORDS);
    CHECK_EQ(access.span.mapping.strides[0], 1);
    CHECK(!access.span.conjugate);
    CHECK_OK(uni20_release(&access));
}

static void check_second_lease(uni20_stream *first, uni20_stream *second, uni20_buffer buffer)
{
    for (int pair = 0; pair < WAYS * WAYS; ++pair) {
        int held_way = pair / WAYS, next_way = pair % WAYS;
        uni20_access held, next;
        CHECK_OK(acquire(&held, held_way, buffer, first));
        if ((held_way | next_way) & WRITE)
            CHECK_FAILS(acquire(&next, next_way, buffer, second), UNI20_ERROR_BUSY,
                        held_way & WRITE ? "write lease" : "read lease");
        else
            CHECK_OK(acquire(&next, next_way, buffer, second));
        CHECK_OK(uni20_release(&next));
        CHECK_OK(uni20_release(&held));
    }
}

TEST(a_buffer_has_many_readers_or_one_writer)
{
    check_second_lease(test_stream(), test_stream(), test_buffer(TEST_WORDS, 0));
}

TEST(leases_conflict_on_one_stream_too)
{
    uni20_stream *stream = test_stream();
    check_second_lease(stream, stream, test_buffer(TEST_WORDS, 0));
}

TEST(leases_of_an_empty_buffer_conflict_too)
{
    check_second_lease(test_stream(), test_stream(), test_buffer(0, 0));
}

TEST(a_writer_is_refused_until_the_last_of_many_readers_has_gone)
{
    uni20_stream *streams[] = {test_stream(), test_stream(), test_stream()};
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_access readers[100], writer;
    for (int i = 0; i < COUNT_OF(readers); ++i)
        CHECK_OK(acquire(&readers[i], i % 2 ? SYNC : 0, buffer, streams[i % 3]));
    for (int i = 0; i < COUNT_OF(readers); ++i) {
        CHECK_STATUS(uni20_acquire_buffer_write_access_sync(&writer, buffer), UNI20_ERROR_BUSY);
        CHECK_OK(uni20_release(&readers[i * 37 % COUNT_OF(readers)]));
    }
    leased_set(streams[0], buffer, 1);
}

TEST_IF(needs_gates, a_refused_lease_makes_nobody_wait)
{
    uni20_stream *slow = test_stream(), *refused = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_access held, access;
    gate_shut(slow);
    leased_set(slow, buffer, 1);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&held, buffer, slow));
    test_counted();
    for (int way = 0; way < WAYS; ++way)
        CHECK_STATUS(acquire(&access, way, buffer, refused), UNI20_ERROR_BUSY);
    CHECK_EQ(test_counted().waits_issued, 0);
    CHECK(stream_finishes(refused));
    CHECK_OK(uni20_release(&held));
}

TEST(a_failed_acquire_leaves_an_empty_access)
{
    uni20_stream *stream = test_stream();
    uni20_buffer busy = test_buffer(1, 0), destroyed = test_buffer(1, 0);
    const uni20_buffer buffers[] = {busy, destroyed, UNI20_EMPTY};
    const uni20_status statuses[] = {UNI20_ERROR_BUSY, UNI20_ERROR_STALE,
                                     UNI20_ERROR_NULL_ARGUMENT};
    uni20_access held, access;
    CHECK_OK(uni20_buffer_destroy(&destroyed));
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&held, busy));
    for (int i = 0; i < COUNT_OF(buffers) * WAYS; ++i) {
        memset(&access, 0xa5, sizeof access);
        CHECK_FAILS(acquire(&access, i % WAYS, buffers[i / WAYS], stream), statuses[i / WAYS],
                    "uni20_acquire_buffer_");
        CHECK(access_is_empty(&access));
    }
    CHECK_OK(uni20_release(&held));
}

TEST(a_null_access_or_stream_is_refused)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(1, 0);
    for (int way = 0; way < WAYS; ++way)
        CHECK_NULL(acquire(NULL, way, buffer, stream), "access");
    for (int way = 0; way < SYNC; ++way) {
        uni20_access access;
        memset(&access, 0xa5, sizeof access);
        CHECK_NULL(acquire(&access, way, buffer, NULL), "stream");
        CHECK(access_is_empty(&access));
    }
    leased_set(stream, buffer, 1);
}

TEST_IF(needs_gpu, a_stream_of_the_other_kind_of_device_is_refused)
{
    uni20_stream *gpu = test_stream(), *host = test_other_host_stream();
    uni20_buffer on_gpu = test_buffer(1, 0), on_host = UNI20_EMPTY;
    uni20_access access;
    CHECK_OK(uni20_buffer_create(&on_host, host, 1, 4));
    test_own_buffer(on_host);
    for (int way = 0; way < SYNC; ++way) {
        CHECK_FAILS(acquire(&access, way, on_gpu, host), UNI20_ERROR_WRONG_DEVICE, "cuda:");
        CHECK_FAILS(acquire(&access, way, on_host, gpu), UNI20_ERROR_WRONG_DEVICE, "host:");
    }
    leased_set(gpu, on_gpu, 1);
    leased_set(host, on_host, 1);
}
