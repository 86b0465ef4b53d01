/* What a lease costs does not grow with the operations before it, the buffers alive or the parts of
 * a partition. This counts; bench/flat.c times. */
#include <inttypes.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <uni20/tensor_access.h>

#include "tests/support/heap.h"
#include "tests/support/seam.h"
#include "tests/support/support.h"

enum {
    WINDOW = 100000, /* operations that are counted together */
    STREAMS = 4,
    FEW_BUFFERS = 1000,
    MANY_BUFFERS = 100000,
    PARTS = 10000
};

typedef struct load {
    uni20_stream *streams[STREAMS];
    uni20_buffer *buffers;
    int64_t buffer_count, steps;
} load;

typedef struct cost {
    int64_t events_alive, heap_bytes;                                /* at the end of a window */
    int64_t events_created, allocations, driver_calls, dependencies; /* during it */
} cost;

static void *allocate(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        tap_bail_out("out of memory");
    return memory;
}

static load load_on(uni20_buffer *buffers, int64_t buffer_count)
{
    load made = {.buffers = buffers, .buffer_count = buffer_count};
    for (int i = 0; i < STREAMS; ++i)
        made.streams[i] = test_stream();
    return made;
}

static int64_t driver_calls(void)
{
    int64_t calls = 0;
    for (int call = 0; call < SEAM_CALL_COUNT; ++call)
        calls += seam_calls((seam_call)call);
    return calls;
}

/* The ledger entries that leases have had to consider. */
static int64_t dependencies_in(uni20_device_counters counted)
{
    return counted.waits_issued + counted.waits_skipped;
}

static void run_until(load *l, void (*step)(load *), int64_t steps)
{
    for (; l->steps < steps && !tap_failed(); ++l->steps)
        step(l);
}

static cost count_window(load *l, void (*step)(load *))
{
    const int64_t allocations = heap_allocations();
    test_counted();
    driver_calls();
    run_until(l, step, l->steps + WINDOW);
    const uni20_device_counters counted = test_counted();
    const cost c = {test_counters().events_live,      heap_bytes(),   counted.events_created,
                    heap_allocations() - allocations, driver_calls(), dependencies_in(counted)};
    tap_note("%" PRId64 " operations, %" PRId64 " buffers: %" PRId64 " events, %" PRId64
             " heap bytes; %.2f driver calls and %.2f dependencies an operation",
             l->steps, l->buffer_count, c.events_alive, c.heap_bytes,
             (double)c.driver_calls / WINDOW, (double)c.dependencies / WINDOW);
    return c;
}

static void lease_pair(uni20_stream *stream, uni20_buffer to, uni20_buffer from, bool add_one)
{
    uni20_access input, output;
    const uni20_request requests[] = {uni20_request_buffer_read(&input, from),
                                      uni20_request_buffer_write(&output, to)};
    CHECK_OK(uni20_acquire_all_async(2, requests, stream));
    if (add_one)
        work_add(stream, &output, 1);
    CHECK_OK(uni20_release_all(2, requests));
}

/* Every tenth buffer is allocated, and the rest wrap words. */
static void grow(load *l, uint32_t *words, int64_t count)
{
    for (int64_t i = l->buffer_count; i < count; ++i) {
        if (i % 10)
            CHECK_OK(uni20_buffer_wrap(&l->buffers[i], test_device(), &words[i], 1, 4, NULL));
        else
            CHECK_OK(uni20_buffer_create(&l->buffers[i], l->streams[0], 1, 4));
        if (i % FEW_BUFFERS == 0)
            CHECK_OK(uni20_device_synchronize(test_device()));
    }
    l->buffer_count = count;
}

enum {
    IN_FLIGHT = 100 /* operations on a stream; events follow these */
};

static void step_around_the_buffers(load *l)
{
    uni20_stream *stream = l->streams[l->steps / IN_FLIGHT % STREAMS];
    if (l->steps % IN_FLIGHT == 0)
        CHECK(stream_finishes(stream));
    lease_pair(stream, l->buffers[(l->steps + 1) % l->buffer_count],
               l->buffers[l->steps % l->buffer_count], false);
}

/* After a lap, so that every ledger has entries. */
static cost count_with_buffers(load *l, uint32_t *words, int64_t count)
{
    grow(l, words, count);
    run_until(l, step_around_the_buffers, l->steps + count);
    const cost c = count_window(l, step_around_the_buffers);
    CHECK(c.events_alive <= FEW_BUFFERS / 10 + STREAMS * 2 * IN_FLIGHT);
    CHECK(c.events_created <= STREAMS * IN_FLIGHT);
    CHECK(c.allocations <= STREAMS * 2 * IN_FLIGHT);
    CHECK(c.driver_calls <= 5 * WINDOW);
    CHECK(c.dependencies <= 4 * WINDOW);
    return c;
}

/* First, since handles that another test had given back would make buffers seem free. */
TEST_IF(needs_seam, cost_is_flat_from_a_thousand_to_a_hundred_thousand_buffers)
{
    load l = load_on(allocate(MANY_BUFFERS, sizeof(uni20_buffer)), 0);
    uint32_t *words = test_memory(MANY_BUFFERS * sizeof *words);
    const int64_t before = heap_bytes();
    const cost few = count_with_buffers(&l, words, FEW_BUFFERS);
    const cost many = count_with_buffers(&l, words, MANY_BUFFERS);
    const int64_t each_of_few = (few.heap_bytes - before) / FEW_BUFFERS;
    const int64_t each_of_many = (many.heap_bytes - before) / MANY_BUFFERS;
    tap_note("heap bytes a buffer: %" PRId64 ", then %" PRId64, each_of_few, each_of_many);
    /* Tables grow in steps. */
    CHECK(each_of_many <= each_of_few + each_of_few / 2);
    for (int64_t i = 0; i < l.buffer_count; ++i)
        CHECK_OK(uni20_buffer_destroy(&l.buffers[i]));
    free(l.buffers);
}

/* The steps repeat with a period that divides the window, and the host never learns what has
 * finished. So every window after the first costs exactly the same. */
static void check_flat(load *l, void (*step)(load *), int64_t operations)
{
    run_until(l, step, WINDOW);
    const cost early = count_window(l, step);
    const int64_t allocations = heap_allocations();
    run_until(l, step, operations - WINDOW);
    const cost late = count_window(l, step);
    CHECK(early.events_alive <= 2 * STREAMS * (l->buffer_count + 2));
    CHECK_EQ(early.events_created, 0);
    CHECK_EQ(early.allocations, 0);
    CHECK_EQ(heap_allocations(), allocations);
    CHECK_EQ(late.events_alive, early.events_alive);
    CHECK_EQ(late.heap_bytes, early.heap_bytes);
    CHECK_EQ(late.driver_calls, early.driver_calls);
    CHECK_EQ(late.dependencies, early.dependencies);
}

enum {
    RING = 5,
    STEPS_A_LAUNCH = 1000
};

static void step_down_a_chain(load *l)
{
    lease_pair(l->streams[l->steps / 50 % STREAMS], l->buffers[l->steps % RING],
               l->buffers[(l->steps + 3) % RING], l->steps % STEPS_A_LAUNCH == 0);
}

/* A GPU and the sanitizers would be slow over the whole way; bench/flat.c goes it on a GPU. */
static int64_t most_operations(void)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return 1000000;
#else
    return test_on_gpu() ? 1000000 : 10000000;
#endif
}

TEST_IF(needs_seam, cost_is_flat_from_a_hundred_thousand_to_ten_million_operations)
{
    uni20_buffer buffers[RING];
    for (int i = 0; i < RING; ++i)
        buffers[i] = test_buffer(1, 0);
    load l = load_on(buffers, RING);
    check_flat(&l, step_down_a_chain, most_operations());
    CHECK(buffer_holds(buffers[0], (uint32_t)(most_operations() / STEPS_A_LAUNCH)));
}

static void step_of_reading(load *l)
{
    leased_read(l->streams[l->steps / 50 % STREAMS], l->buffers[0]);
}

TEST_IF(needs_seam, cost_is_flat_over_a_million_reads_with_no_write)
{
    uni20_buffer buffer = test_buffer(1, 0);
    load l = load_on(&buffer, 1);
    check_flat(&l, step_of_reading, 1000000);
}

static load load_on_parts(uni20_buffer whole)
{
    static uni20_buffer parts[PARTS];
    static int64_t sizes[PARTS];
    for (int i = 0; i < PARTS; ++i)
        sizes[i] = 1;
    CHECK_OK(uni20_buffer_partition(parts, whole, PARTS, NULL, sizes));
    return load_on(parts, PARTS);
}

/* Writes the parts in groups, each with a completion of its own, on the streams in turn. */
static void write_parts(const load *l, int streams, int group_size)
{
    uni20_access *accesses = allocate(group_size, sizeof *accesses);
    uni20_request *requests = allocate(group_size, sizeof *requests);
    for (int group = 0; group < PARTS / group_size; ++group) {
        for (int i = 0; i < group_size; ++i)
            requests[i] =
                uni20_request_buffer_write(&accesses[i], l->buffers[group * group_size + i]);
        CHECK_OK(uni20_acquire_all_async(group_size, requests, l->streams[group % streams]));
        CHECK_OK(uni20_release_all(group_size, requests));
    }
    free(requests);
    free(accesses);
}

static void check_the_whole_waits_once_a_stream(int group_size)
{
    uni20_buffer whole = test_buffer(PARTS, 0);
    const load l = load_on_parts(whole);
    uni20_stream *reader = test_stream(), *writer = test_stream();
    gate *gates[STREAMS];
    for (int i = 0; i < STREAMS; ++i)
        gates[i] = gate_shut(l.streams[i]);
    write_parts(&l, STREAMS, group_size);
    seam_calls(SEAM_STREAM_WAIT);
    leased_read(reader, whole);
    CHECK_EQ(seam_calls(SEAM_STREAM_WAIT), STREAMS);
    leased_set(writer, whole, 1);
    CHECK(seam_calls(SEAM_STREAM_WAIT) <= STREAMS + 1);
    for (int i = 0; i < STREAMS; ++i) {
        CHECK(stream_is_held(reader));
        CHECK(stream_is_held(writer));
        gate_open(gates[i]);
    }
    CHECK(buffer_holds(whole, 1));
}

TEST_IF(needs_seam, the_whole_of_ten_thousand_parts_waits_once_for_each_distinct_completion)
{
    check_the_whole_waits_once_a_stream(PARTS / STREAMS);
}

/* Thousands of records behind a gate would fill a GPU's queue. */
TEST_IF(needs_seam, the_whole_waits_only_for_the_last_of_each_streams_completions)
{
    check_the_whole_waits_once_a_stream(test_on_gpu() ? 100 : 1);
}

static void raise_flag(void *flag)
{
    *(atomic_bool *)flag = true;
}

TEST(parts_whose_work_is_over_do_not_burden_later_leases_of_the_whole)
{
    uni20_buffer whole = test_buffer(PARTS, 0);
    const load l = load_on_parts(whole);
    write_parts(&l, 1, PARTS);
    /* A wait through the library would tell it that the work is over. */
    atomic_bool over = false;
    if (CHECK_OK(uni20_stream_call(l.streams[0], raise_flag, &over)))
        while (!over)
            sched_yield();
    leased_read(l.streams[0], whole);
    test_counted();
    leased_read(l.streams[0], whole);
    CHECK_EQ(dependencies_in(test_counted()), 0);
}

/* The reader must still follow every write, so it is held until the last gate opens. A GPU's queue
 * has no room for so many records behind a gate. */
TEST_IF(needs_host, a_read_of_the_whole_costs_the_same_however_many_parts_are_busy)
{
    enum {
        BUSY_PARTS = 100000
    };
    uni20_buffer whole = test_buffer(BUSY_PARTS, 0);
    int64_t *sizes = allocate(BUSY_PARTS, sizeof *sizes);
    const load l = load_on(allocate(BUSY_PARTS, sizeof(uni20_buffer)), BUSY_PARTS);
    uni20_stream *reader = test_stream(), *late = test_stream();
    for (int i = 0; i < BUSY_PARTS; ++i)
        sizes[i] = 1;
    CHECK_OK(uni20_buffer_partition(l.buffers, whole, BUSY_PARTS, NULL, sizes));
    gate *first = gate_shut(l.streams[0]), *second = gate_shut(l.streams[1]);
    leased_set(l.streams[0], l.buffers[0], 1);
    test_counted();
    for (int i = 1; i < BUSY_PARTS && !tap_failed(); ++i) {
        lease_pair(l.streams[1], l.buffers[i], l.buffers[i], false);
        leased_read(i % 100 ? l.streams[1] : reader, whole);
        CHECK(dependencies_in(test_counted()) <= 24);
    }
    leased_read(late, whole);
    gate_open(second);
    CHECK(stream_is_held(reader) && stream_is_held(late));
    gate_open(first);
    CHECK(stream_finishes(reader) && stream_finishes(late));
    leased_read(late, whole);
    test_counted();
    leased_read(late, whole);
    CHECK_EQ(dependencies_in(test_counted()), 0);
    free(l.buffers);
    free(sizes);
}
