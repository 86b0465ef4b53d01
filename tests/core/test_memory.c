/* The bound on destroyed memory, and what happens when memory is short. These count the bytes that
 * the driver is asked for. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <uni20/uni20.h>

#include "core/core.h"
#include "tests/support/process.h"
#include "tests/support/support.h"

enum {
    MB = 1000 * 1000,
    ROUNDS = 10,
    MOST_TURNS = 500
};

/* A driver whose pool keeps what is freed until it is trimmed. While the device is `full`, nothing
 * outside the pool can be allocated unless the pool has shrunk to `room` bytes. */
static const uni20__driver *real;
static _Atomic int64_t held, most_held, cached, room;
static atomic_bool full;
static atomic_int refusals;

static uni20_status memory_allocate(void *context, void **memory, size_t bytes, void *stream)
{
    const uni20_status status = real->memory_allocate(context, memory, bytes, stream);
    if (!status && atomic_fetch_add(&held, (int64_t)bytes) + (int64_t)bytes > most_held)
        most_held = held;
    return status;
}

static void memory_free(void *context, void *memory, size_t bytes, bool poison)
{
    held -= (int64_t)bytes;
    cached += (int64_t)bytes;
    real->memory_free(context, memory, bytes, poison);
}

static uni20_status memory_trim(void *context, int64_t *free_bytes)
{
    cached = 0;
    return real->memory_trim(context, free_bytes);
}

static uni20_status refuse_if_full(void)
{
    if (!full || held + cached <= room)
        return UNI20_OK;
    ++refusals;
    return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY, "the test's device is full");
}

#define NEEDS_ROOM(call, parameters, arguments)                                                    \
    static uni20_status call parameters                                                            \
    {                                                                                              \
        const uni20_status status = refuse_if_full();                                              \
        return status ? status : real->call arguments;                                             \
    }
NEEDS_ROOM(stream_create, (void *context, void **made), (context, made))
NEEDS_ROOM(event_create, (void *context, void **made), (context, made))
NEEDS_ROOM(pinned_allocate, (void *context, void **made, size_t bytes), (context, made, bytes))
NEEDS_ROOM(launch, (void *context, void *stream, const uni20__launch *work),
           (context, stream, work))

static void empty_the_device(void)
{
    full = false;
}

static const char *needs_counting(void)
{
    static uni20__driver wrapper;
    uni20_device *device;
    if (!real && CHECK_OK(uni20_device_open(&device, test_device_name()))) {
        const uni20_device_kind kind = uni20_device_kind_of(device);
        CHECK_OK(uni20_device_close(device));
        wrapper = *(real = uni20__drivers[kind]);
        wrapper.memory_allocate = memory_allocate;
        wrapper.memory_free = memory_free;
        wrapper.memory_trim = memory_trim;
        wrapper.stream_create = stream_create;
        wrapper.event_create = event_create;
        wrapper.pinned_allocate = pinned_allocate;
        wrapper.launch = launch;
        uni20__drivers[kind] = &wrapper;
    }
    const char *obstacle = needs_gates();
    most_held = cached = 0;
    tap_after_test(empty_the_device);
    return obstacle;
}

static void check_the_bound_held(void)
{
    const int64_t peak = test_counters().bytes_peak;
    tap_note("%" PRId64 " bytes held at most, for a peak of %" PRId64, most_held, peak);
    CHECK(most_held <= (4 * peak > 64 * MB ? 4 * peak : 64 * MB));
}

/* Only the first word is used, so the work is quick, and yet a block reused too early shows. */
static void take_a_turn(uni20_stream *writer, uni20_stream *reader, int64_t words, uint32_t value,
                        uni20_buffer result)
{
    uni20_buffer vector = UNI20_EMPTY, first = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&vector, writer, words, 4));
    CHECK_OK(uni20_buffer_partition(&first, vector, 1, NULL, (int64_t[]){1}));
    uni20_access from, to;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&to, first, writer));
    work_set(uni20_access_stream(&to), &to, value);
    CHECK_OK(uni20_release(&to));
    const uni20_request both[] = {uni20_request_buffer_read(&from, first),
                                  uni20_request_buffer_write(&to, result)};
    CHECK_OK(uni20_acquire_all_async(2, both, reader));
    work_copy(uni20_access_stream(&to), &to, &from);
    CHECK_OK(uni20_release_all(2, both));
    CHECK_OK(uni20_buffer_destroy(&vector));
}

/* No reader runs until a round is over, so a wait on the host would make the gate give up. A GPU's
 * queue is too short for long rounds. */
static void check_loop(uni20_stream *writer, uni20_stream *reader, int64_t words, int64_t growth)
{
    const int turns = test_on_gpu() ? MOST_TURNS / 10 : MOST_TURNS;
    uni20_stream *slow = test_stream();
    uni20_buffer all = test_buffer(turns, 0), results[MOST_TURNS];
    int64_t sizes[MOST_TURNS];
    for (int i = 0; i < turns; ++i)
        sizes[i] = 1;
    CHECK_OK(uni20_buffer_partition(results, all, turns, NULL, sizes));
    for (int round = 0; round < ROUNDS && !tap_failed(); ++round) {
        gate *shut = gate_shut(slow);
        leased_set(slow, all, 0);
        for (int i = 0; i < turns; ++i, words += growth)
            take_a_turn(writer, reader, words, (uint32_t)i + 1, results[i]);
        gate_open(shut);
        for (int i = 0; i < turns; ++i)
            CHECK(buffer_holds(results[i], (uint32_t)i + 1));
        if (round == 0 || round == ROUNDS - 1)
            check_the_bound_held();
    }
}

TEST_IF(needs_counting, a_loop_of_growing_buffers_stays_within_the_bound)
{
    uni20_stream *stream = test_stream();
    check_loop(stream, stream, MB, 1);
}

TEST_IF(needs_counting, a_loop_that_is_read_on_a_second_stream_stays_within_the_bound)
{
    check_loop(test_stream(), test_stream(), MB, 0);
}

TEST_IF(needs_counting, a_loop_on_deferred_streams_stays_within_the_bound)
{
    check_loop(test_deferred_stream(), test_deferred_stream(), MB, 1);
}

TEST_IF(needs_counting, a_loop_of_large_growing_buffers_stays_within_four_times_the_peak)
{
    check_loop(test_stream(), test_stream(), 8 * MB, 1);
}

TEST_IF(needs_counting, a_loop_on_the_automatic_stream_stays_within_the_bound)
{
    uni20_stream *automatic = NULL;
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), 3));
    CHECK_OK(uni20_stream_create_automatic(&automatic, test_device()));
    uni20_buffer any = test_buffer(1, 0);
    for (int i = 0; i < 6; ++i) {
        uni20_access access;
        CHECK_OK(uni20_acquire_buffer_read_access_async(&access, any, automatic));
        gate_prepare(uni20_access_stream(&access));
        CHECK_OK(uni20_release(&access));
    }
    check_loop(automatic, automatic, MB, 1);
    CHECK_OK(uni20_stream_destroy(automatic));
}

static void destroy_behind(uni20_stream *slow, uni20_stream *allocator, int64_t bytes)
{
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&buffer, allocator, bytes, 1));
    leased_read(slow, buffer);
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

TEST_IF(needs_counting, nothing_waits_within_the_bound_and_the_host_only_if_no_block_fits)
{
    uni20_stream *stream = test_stream(), *slow = test_stream();
    gate *shut = gate_shut(slow);
    for (int i = 0; i < 64; ++i)
        destroy_behind(slow, stream, MB);
    CHECK(stream_finishes(stream));
    destroy_behind(slow, stream, MB);
    CHECK(stream_is_held(stream));
    gate_open_soon(shut);
    destroy_behind(slow, stream, 8 * MB);
    CHECK(gate_is_open(shut));
    check_the_bound_held();
}

static uni20_status make_a_stream(uni20_stream *unused)
{
    uni20_stream *made = NULL;
    const uni20_status status = uni20_stream_create(&made, uni20_stream_device(unused));
    return status ? status : uni20_stream_destroy(made);
}

/* The completions are kept, so one of them needs a new event. */
static uni20_status make_events(uni20_stream *stream)
{
    uni20_completion *made[20] = {0};
    uni20_status status = UNI20_OK;
    for (int i = 0; i < COUNT_OF(made) && !status; ++i)
        status = uni20_completion_record(&made[i], stream);
    for (int i = 0; i < COUNT_OF(made); ++i)
        uni20_completion_release(made[i]);
    return status;
}

static uni20_status make_pinned_memory(uni20_stream *stream)
{
    void *made = NULL;
    const uni20_status status = uni20_pinned_allocate(&made, uni20_stream_device(stream), 8);
    return status ? status : uni20_pinned_free(uni20_stream_device(stream), made);
}

static uni20_status make_a_graph(uni20_stream *stream)
{
    uni20_graph *graph = NULL;
    uni20_stream *recorder;
    uni20_status status = uni20_graph_begin(&graph, &recorder, uni20_stream_device(stream));
    if (!status)
        status = uni20_graph_end(graph);
    if (!status)
        status = uni20_graph_replay(stream, graph);
    CHECK_OK(uni20_graph_destroy(graph));
    return status;
}

/* A kernel's first launch loads its code. */
static uni20_status launch_a_kernel(uni20_stream *stream)
{
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_wrap(&x, uni20_stream_device(stream), test_memory(16), UNI20_F64, 1,
                               (int64_t[]){2}, (int64_t[]){1}, NULL));
    const uni20_status status = uni20_fill(stream, x, 1.5);
    CHECK_OK(uni20_tensor_destroy(&x));
    return status;
}

static void note_deleter(void *ran)
{
    *(bool *)ran = true;
}

/* As the maker of a cuBLAS handle does, inside a submission, where no deleter may run. */
static uni20_status make_a_handle(uni20_stream *stream)
{
    uni20_device *device = uni20_stream_device(stream);
    static bool deleted;
    const uni20_wrap_options options = {sizeof options, .deleter = note_deleter,
                                        .context = &deleted};
    uni20_buffer wrapped = UNI20_EMPTY;
    deleted = false;
    CHECK_OK(uni20_buffer_wrap(&wrapped, device, NULL, 0, 1, &options));
    uni20_status status;
    gate *shut = gate_shut(stream);
    const bool was_full = atomic_exchange(&full, false);
    leased_read(stream, wrapped);
    CHECK_OK(uni20_buffer_destroy(&wrapped));
    gate_open(shut);
    CHECK(stream_finishes(stream));
    full = was_full;
    UNI20__RETRY_IF_SHORT(status, device, refuse_if_full());
    CHECK(!deleted);
    return status;
}

/* The device is full of a live buffer, and then of a freed one and a destroyed one. The call must
 * wait for the last, but not for a small one whose work is stalled. */
static void check_survives_a_shortage(uni20_status (*make)(uni20_stream *))
{
    uni20_stream *stream = test_stream(), *slow = test_stream(), *stalled = test_stream();
    uni20_buffer live = test_buffer(MB, 0);
    room = 100;
    full = true;
    CHECK_FAILS(make(stream), UNI20_ERROR_OUT_OF_MEMORY, "full");
    full = false;
    CHECK_OK(uni20_buffer_destroy(&live));
    gate *shut = gate_shut(slow);
    destroy_behind(slow, stream, MB);
    /* Freeing pinned memory waits for a whole GPU. */
    if (!test_on_gpu()) {
        gate_shut(stalled);
        destroy_behind(stalled, stream, 100);
    }
    refusals = 0;
    full = true;
    gate_open_soon(shut);
    CHECK_OK(make(stream));
    CHECK(refusals > 0 && gate_is_open(shut));
}

TEST_IF(needs_counting, a_stream_is_made_once_the_device_is_free_again)
{
    check_survives_a_shortage(make_a_stream);
}

TEST_IF(needs_counting, an_event_is_made_once_the_device_is_free_again)
{
    check_survives_a_shortage(make_events);
}

TEST_IF(needs_counting, pinned_memory_is_allocated_once_the_device_is_free_again)
{
    check_survives_a_shortage(make_pinned_memory);
}

TEST_IF(needs_counting, a_graph_is_made_once_the_device_is_free_again)
{
    check_survives_a_shortage(make_a_graph);
}

TEST_IF(needs_counting, a_kernel_is_launched_once_the_device_is_free_again)
{
    check_survives_a_shortage(launch_a_kernel);
}

TEST_IF(needs_counting, a_handle_is_made_once_the_device_is_free_again_and_no_deleter_runs)
{
    check_survives_a_shortage(make_a_handle);
}

static void allocate_past_a_limit_on_addresses(void)
{
    uni20_stream *stream = test_stream();
    char line[100] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!CHECK(sizes && fgets(line, sizeof line, sizes)))
        return;
    fclose(sizes);
    const rlim_t limit = (rlim_t)(strtol(line, NULL, 10) * getpagesize() + 100 * MB);
    CHECK_EQ(setrlimit(RLIMIT_AS, &(struct rlimit){limit, limit}), 0);
    char reason[100];
    snprintf(reason, sizeof reason,
             "200000000 bytes are wanted, the process may address %ju in all", (uintmax_t)limit);
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_FAILS(uni20_buffer_create(&buffer, stream, 200 * MB, 1), UNI20_ERROR_OUT_OF_MEMORY,
                reason);
}

static const char *needs_a_limit_on_addresses(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return "a sanitizer needs addresses without limit";
#else
    return needs_host();
#endif
}

TEST_IF(needs_a_limit_on_addresses, running_into_ulimit_v_names_the_limit)
{
    test_in_new_process(__func__, allocate_past_a_limit_on_addresses);
}
