/* Many threads at once. Every result is exact, whatever the interleaving. */
#include <sched.h>
#include <stdatomic.h>

#include <uni20/tensor_access.h>

#include "tests/support/support.h"

enum {
    THREADS = 8,
    ROUNDS = 100,
    WORDS = 64
};

typedef struct world {
    uni20_stream *streams[THREADS];
    uni20_buffer buffers[THREADS], whole;
    uni20_access access;
    uni20_completion *completion;
    atomic_int count;
} world;

static void populate(world *w)
{
    for (int i = 0; i < THREADS; ++i) {
        w->streams[i] = test_stream();
        w->buffers[i] = test_buffer(WORDS, 0);
    }
}

/* A NULL stream takes sync leases. */
static void acquire_when_free(const uni20_request *requests, int count, uni20_stream *stream)
{
    uni20_status status;
    while ((status = stream ? uni20_acquire_all_async(count, requests, stream)
                            : uni20_acquire_all_sync(count, requests)) == UNI20_ERROR_BUSY)
        sched_yield();
    CHECK_OK(status);
}

static void increment(uni20_stream *stream, uni20_buffer buffer)
{
    uni20_access access;
    const uni20_request request = uni20_request_buffer_write(&access, buffer);
    acquire_when_free(&request, 1, stream);
    work_add(stream, &access, 1);
    CHECK_OK(uni20_release(&access));
}

static void increment_the_first_buffer(int index, void *shared)
{
    world *w = shared;
    for (int round = 0; round < ROUNDS; ++round)
        increment(w->streams[index], w->buffers[0]);
}

TEST(writers_on_their_own_streams_lose_no_update)
{
    world w = {0};
    populate(&w);
    test_threads(THREADS, increment_the_first_buffer, &w);
    CHECK(buffer_holds(w.buffers[0], THREADS * ROUNDS));
}

static void alternate_shared_and_own_stream(int index, void *shared)
{
    world *w = shared;
    for (int round = 0; round < ROUNDS; ++round)
        increment(w->streams[round % 2 ? index : 0], w->buffers[index]);
}

TEST(threads_share_a_stream)
{
    world w = {0};
    populate(&w);
    test_threads(THREADS, alternate_shared_and_own_stream, &w);
    for (int i = 0; i < THREADS; ++i)
        CHECK(buffer_holds(w.buffers[i], ROUNDS));
}

static void increment_or_inspect(int index, void *shared)
{
    world *w = shared;
    uint32_t seen = 0;
    for (int round = 0; round < ROUNDS; ++round) {
        uni20_access a, b;
        if (index % 2) {
            /* In both orders, which would deadlock if leases were taken one by one. */
            int first = round % 2;
            const uni20_request both[] = {uni20_request_buffer_write(&a, w->buffers[first]),
                                          uni20_request_buffer_write(&b, w->buffers[!first])};
            acquire_when_free(both, 2, w->streams[index]);
            work_add(w->streams[index], &a, 1);
            work_add(w->streams[index], &b, 1);
            CHECK_OK(uni20_release_all(2, both));
            continue;
        }
        const uni20_request both[] = {uni20_request_buffer_read(&a, w->buffers[0]),
                                      uni20_request_buffer_read(&b, w->buffers[1])};
        uint32_t before = seen;
        acquire_when_free(both, 2, NULL);
        memory_peek(&seen, a.span.data, sizeof seen);
        CHECK(seen >= before && access_holds(&a, seen) && access_holds(&b, seen));
        CHECK_OK(uni20_release_all(2, both));
    }
}

TEST(readers_never_see_half_of_a_groups_update)
{
    world w = {0};
    populate(&w);
    test_threads(THREADS, increment_or_inspect, &w);
    CHECK(buffer_holds(w.buffers[1], THREADS / 2 * ROUNDS));
}

static void increment_a_part_and_the_whole(int index, void *shared)
{
    world *w = shared;
    for (int round = 0; round < ROUNDS; ++round)
        increment(w->streams[index], round % 10 ? w->buffers[index] : w->whole);
}

TEST(writers_of_parts_and_of_the_whole_lose_no_update)
{
    world w = {.whole = test_buffer(THREADS * WORDS, 0)};
    int64_t sizes[THREADS];
    for (int i = 0; i < THREADS; ++i) {
        w.streams[i] = test_stream();
        sizes[i] = WORDS;
    }
    CHECK_OK(uni20_buffer_partition(w.buffers, w.whole, THREADS, NULL, sizes));
    test_threads(THREADS, increment_a_part_and_the_whole, &w);
    CHECK(buffer_holds(w.whole, ROUNDS * 9 / 10 + THREADS * ROUNDS / 10));
}

static void release_a_copy(int index, void *shared)
{
    world *w = shared;
    (void)index;
    uni20_access copy = w->access;
    uni20_status status = uni20_release(&copy);
    CHECK(status == UNI20_OK || status == UNI20_ERROR_STALE);
    w->count += status == UNI20_OK;
}

TEST(of_the_threads_that_release_copies_of_one_lease_just_one_succeeds)
{
    world w = {0};
    populate(&w);
    for (int round = 1; round <= ROUNDS / 4; ++round) {
        CHECK_OK(uni20_acquire_buffer_write_access_async(&w.access, w.buffers[0], w.streams[0]));
        test_threads(THREADS, release_a_copy, &w);
        CHECK_EQ(w.count, round);
    }
}

static void read_then_destroy(int index, void *shared)
{
    world *w = shared;
    uni20_buffer buffer = w->whole;
    uni20_status status = UNI20_OK;
    for (int round = 0; round <= index && status == UNI20_OK; ++round) {
        uni20_access access;
        status = uni20_acquire_buffer_read_access_async(&access, buffer, w->streams[index]);
        CHECK(status == UNI20_OK ? access_holds(&access, 9) : status == UNI20_ERROR_STALE);
        CHECK_OK(uni20_release(&access));
    }
    w->count += uni20_buffer_destroy(&buffer) == UNI20_OK;
}

TEST(a_lease_that_races_a_destroy_is_good_or_stale)
{
    world w = {0};
    populate(&w);
    for (int round = 1; round <= ROUNDS / 4; ++round) {
        w.whole = test_buffer(WORDS, 9);
        test_threads(THREADS, read_then_destroy, &w);
        CHECK_EQ(w.count, round);
        CHECK_EQ(test_counters().buffers_live, THREADS);
    }
}

static void pass_through_temporaries(int index, void *shared)
{
    world *w = shared;
    uni20_stream *own = w->streams[index], *neighbour = w->streams[(index + 1) % THREADS];
    for (int round = 0; round < ROUNDS; ++round) {
        uni20_buffer temporary = UNI20_EMPTY;
        CHECK_OK(uni20_buffer_create(&temporary, own, WORDS, 4));
        leased_copy(own, temporary, w->buffers[index]);
        leased_add(neighbour, temporary, (uint32_t)index);
        leased_copy(own, w->buffers[index], temporary);
        CHECK_OK(uni20_buffer_destroy(&temporary));
        if (round % 25 == index)
            CHECK_OK(uni20_device_synchronize(test_device()));
    }
}

TEST(threads_allocate_destroy_and_synchronize_at_once)
{
    world w = {0};
    populate(&w);
    test_threads(THREADS, pass_through_temporaries, &w);
    for (int i = 0; i < THREADS; ++i)
        CHECK(buffer_holds(w.buffers[i], (uint32_t)i * ROUNDS));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(test_counters().bytes_live, THREADS * WORDS * 4);
    CHECK_EQ(test_counters().bytes_pending, 0);
}

static void work_on_pooled_streams(int index, void *shared)
{
    world *w = shared;
    for (int round = 0; round < ROUNDS / 4; ++round) {
        uni20_stream *stream = NULL;
        if (!CHECK_OK(uni20_stream_take(&stream, test_device(), UNI20_FOREVER)))
            return;
        CHECK(++w->count <= 3);
        leased_add(stream, w->buffers[index], 1);
        --w->count;
        CHECK_OK(uni20_stream_destroy(stream));
    }
}

TEST(no_more_threads_hold_pooled_streams_than_the_pool_has)
{
    world w = {0};
    populate(&w);
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 3));
    test_threads(THREADS, work_on_pooled_streams, &w);
    for (int i = 0; i < THREADS; ++i)
        CHECK(buffer_holds(w.buffers[i], ROUNDS / 4));
}

static void wait_for_the_completion(int index, void *shared)
{
    world *w = shared;
    uni20_completion *own = uni20_completion_retain(w->completion);
    CHECK_OK(index % 2 ? uni20_completion_wait(own, UNI20_FOREVER)
                       : uni20_stream_wait(w->streams[index], own));
    uni20_completion_release(own);
    CHECK_OK(uni20_stream_synchronize(w->streams[index]));
    CHECK(access_holds(&w->access, 5));
}

TEST_IF(needs_gates, one_completion_wakes_every_thread_that_waits_for_it)
{
    world w = {0};
    populate(&w);
    uni20_stream *producer = test_stream();
    gate *shut = gate_shut(producer);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&w.access, w.buffers[0], producer));
    work_set(producer, &w.access, 5);
    w.completion = test_completion(producer);
    gate_open_soon(shut);
    test_threads(THREADS, wait_for_the_completion, &w);
    CHECK_OK(uni20_release(&w.access));
}

static void open_use_and_close(int index, void *shared)
{
    (void)index, (void)shared;
    for (int round = 0; round < ROUNDS / 4; ++round) {
        uni20_device *device = NULL;
        uni20_stream *stream = NULL;
        CHECK_OK(uni20_device_open(&device, "host:2"));
        CHECK_OK(uni20_stream_create(&stream, device));
        CHECK(stream_finishes(stream));
        CHECK_OK(uni20_stream_destroy(stream));
        CHECK_OK(uni20_device_close(device));
    }
}

TEST(threads_open_and_close_one_device_at_once)
{
    test_threads(THREADS, open_use_and_close, NULL);
}
