/* Deferred streams: what they save, what that costs, and what stays as on any stream. */
#include <unistd.h>

#include <uni20/uni20.h>

#include "tests/support/seam.h"
#include "tests/support/support.h"

enum {
    THREADS = 4,
    ROUNDS = 2000,
    PATIENCE_MS = 5000
};

TEST_IF(needs_gates, work_that_stays_on_a_deferred_stream_records_nothing)
{
    uni20_stream *deferred = test_deferred_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0), y = test_buffer(TEST_WORDS, 0);
    test_counted();
    for (int i = 0; i < 100; ++i) {
        leased_add(deferred, x, 1);
        leased_copy(deferred, y, x);
    }
    CHECK_EQ(test_counted().events_recorded, 0);
    CHECK(buffer_holds(y, 100));
    CHECK(buffer_holds(x, 100));
    CHECK_EQ(test_counted().events_recorded, 1);
}

TEST_IF(needs_gates, one_late_record_serves_every_waiter_but_no_later_release)
{
    uni20_stream *deferred = test_deferred_stream(), *first = test_stream(),
                 *second = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0), y = test_buffer(TEST_WORDS, 0),
                 copy = test_buffer(TEST_WORDS, 0);
    gate *early = gate_shut(deferred);
    leased_set(deferred, x, 1);
    test_counted();
    leased_read(first, x);
    leased_read(second, x);
    const uni20_device_counters counted = test_counted();
    CHECK_EQ(counted.waits_issued, 2);
    CHECK_EQ(counted.events_recorded, 1 + 2);
    CHECK(stream_is_held(first) && stream_is_held(second));

    gate *late = gate_shut(deferred);
    leased_set(deferred, y, 2);
    leased_copy(first, copy, y);
    gate_open(early);
    CHECK(stream_finishes(second));
    CHECK(stream_is_held(first));
    gate_open(late);
    CHECK(buffer_holds(copy, 2));
}

TEST_IF(needs_gates, a_waiter_waits_for_later_work_too_but_not_past_a_recorded_completion)
{
    uni20_stream *deferred = test_deferred_stream(), *reader = test_stream();
    uni20_buffer before = test_buffer(TEST_WORDS, 0), after = test_buffer(TEST_WORDS, 0);
    gate *early = gate_shut(deferred);
    leased_set(deferred, before, 1);
    uni20_completion *between = test_completion(deferred);
    leased_set(deferred, after, 2);
    gate *late = gate_shut(deferred);
    leased_read(reader, before);
    gate_open(early);
    CHECK_OK(uni20_completion_wait(between, UNI20_FOREVER));
    CHECK(stream_finishes(reader));
    leased_read(reader, after);
    CHECK(stream_is_held(reader));
    gate_open(late);
}

TEST_IF(needs_gates, work_on_a_destroyed_deferred_stream_is_still_waited_for)
{
    uni20_stream *deferred = NULL, *reader = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0), copy = test_buffer(TEST_WORDS, 0);
    CHECK_OK(uni20_stream_create_deferred(&deferred, test_device()));
    gate_prepare(deferred);
    gate *shut = gate_shut(deferred);
    leased_set(deferred, x, 1);
    CHECK_OK(uni20_stream_destroy(deferred));
    leased_copy(reader, copy, x);
    CHECK(stream_is_held(reader));
    gate_open(shut);
    CHECK(buffer_holds(copy, 1));
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

/* Leaves a destroyed buffer whose write is not recorded. */
static void write_and_destroy(uni20_stream *deferred, void *memory, int *deleted)
{
    uni20_buffer wrapped = UNI20_EMPTY;
    const uni20_wrap_options options = {sizeof options, .deleter = count_call, .context = deleted};
    CHECK_OK(uni20_buffer_wrap(&wrapped, test_device(), memory, TEST_WORDS, 4, &options));
    leased_set(deferred, wrapped, 1);
    CHECK_OK(uni20_buffer_destroy(&wrapped));
}

static bool is_deleted_soon(const int *deleted)
{
    for (int ms = 0; ms < PATIENCE_MS && !*deleted; ++ms) {
        CHECK_OK(uni20_device_trim(test_device()));
        usleep(1000);
    }
    return *deleted == 1;
}

TEST_IF(needs_gates, a_deleter_runs_without_a_record_once_the_deferred_stream_is_idle)
{
    static int deleted;
    uni20_stream *deferred = test_deferred_stream();
    void *memory = test_memory(TEST_BYTES);
    gate *shut = gate_shut(deferred);
    test_counted();
    write_and_destroy(deferred, memory, &deleted);
    CHECK_EQ(deleted, 0);
    gate_open(shut);
    CHECK(is_deleted_soon(&deleted));
    CHECK_EQ(test_counted().events_recorded, 0);
}

TEST_IF(needs_gates, a_deleter_runs_though_the_deferred_stream_is_never_idle)
{
    static int deleted;
    uni20_stream *deferred = test_deferred_stream();
    uni20_buffer other = test_buffer(TEST_WORDS, 0);
    void *memory = test_memory(TEST_BYTES);
    gate *early = gate_shut(deferred);
    write_and_destroy(deferred, memory, &deleted);
    leased_set(deferred, other, 1);
    gate *late = gate_shut(deferred);
    gate_open(early);
    CHECK(is_deleted_soon(&deleted));
    gate_open(late);
}

TEST_IF(needs_seam, a_late_record_that_fails_refuses_the_lease_and_is_tried_again)
{
    uni20_stream *deferred = test_deferred_stream(), *reader = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    uni20_access access;
    gate *shut = gate_shut(deferred);
    leased_set(deferred, x, 1);
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    CHECK_STATUS(uni20_acquire_buffer_read_access_async(&access, x, reader), UNI20_ERROR_DRIVER);
    CHECK_STATUS(uni20_acquire_buffer_read_access_sync(&access, x), UNI20_ERROR_DRIVER);
    seam_fail(SEAM_EVENT_RECORD, UNI20_OK);
    leased_read(reader, x);
    CHECK(stream_is_held(reader));
    gate_open(shut);
    CHECK(buffer_holds(x, 1));
}

static void begin_a_capture(void)
{
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_ERROR_CAPTURING);
}

TEST_IF(needs_seam, a_late_record_that_a_new_capture_takes_in_is_not_believed)
{
    uni20_stream *deferred = test_deferred_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    uni20_access access;
    leased_set(deferred, x, 1);
    seam_before(SEAM_EVENT_RECORD, begin_a_capture);
    CHECK_FAILS(uni20_acquire_buffer_read_access_sync(&access, x), UNI20_ERROR_CAPTURING,
                "uni20_completion_record()");
    seam_before(SEAM_EVENT_RECORD, NULL);
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_OK);
    (void)seam_calls(SEAM_EVENT_RECORD);
    CHECK(buffer_holds(x, 1));
    CHECK_EQ(seam_calls(SEAM_EVENT_RECORD), 1);
}

typedef struct ring {
    uni20_stream *streams[THREADS];
    uni20_tensor counts[THREADS], one;
} ring;

/* Each thread keeps recording on its neighbours' streams, with its own locked. */
static void count_with_neighbours(int index, void *shared)
{
    const ring *all = shared;
    for (int i = 0; i < ROUNDS; ++i) {
        const uni20_tensor count = all->counts[(index + i % 2) % THREADS];
        CHECK_OK(uni20_add(all->streams[index], count, count, all->one));
    }
}

TEST(threads_that_wait_for_each_others_deferred_streams_lose_no_update)
{
    ring all;
    for (int i = 0; i <= THREADS; ++i) {
        uni20_stream *stream = all.streams[i % THREADS] = test_deferred_stream();
        uni20_tensor *tensor = i < THREADS ? &all.counts[i] : &all.one;
        CHECK_OK(uni20_tensor_create(tensor, stream, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
        CHECK_OK(uni20_fill(stream, *tensor, i == THREADS));
    }
    test_threads(THREADS, count_with_neighbours, &all);
    for (int i = 0; i < THREADS; ++i) {
        double count = 0;
        CHECK_OK(uni20_download(all.streams[0], &count, all.counts[i]));
        CHECK_EQ(count, ROUNDS);
        CHECK_OK(uni20_tensor_destroy(&all.counts[i]));
    }
    CHECK_OK(uni20_tensor_destroy(&all.one));
}
