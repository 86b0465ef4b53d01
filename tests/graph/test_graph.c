/* Recording and replaying. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

static uni20_graph *graph;
static uni20_stream *recorder;

static void begin(void)
{
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
}

/* The first launch of a graph uploads it, which may wait for a gate. */
static void end_and_warm(uni20_stream *stream)
{
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_stream_synchronize(stream));
}

TEST(recorded_work_runs_once_a_replay_and_not_before)
{
    uni20_stream *stream = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 1);
    begin();
    leased_add(recorder, x, 2);
    leased_add(recorder, x, 3);
    CHECK(buffer_holds(x, 1));
    CHECK_OK(uni20_graph_end(graph));
    CHECK(buffer_holds(x, 1));
    (void)test_counted();
    for (int i = 0; i < 3; ++i)
        CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_EQ(test_counted().events_recorded, 3);
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK(buffer_holds(x, 16));
}

TEST(an_empty_graph_replays)
{
    begin();
    end_and_warm(test_stream());
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(leases_order_the_streams_within_a_graph)
{
    enum {
        STREAMS = 3,
        BUFFERS = 5,
        WORDS = 100000
    };
    uni20_stream *stream = test_stream(), *recorders[STREAMS];
    uni20_buffer buffers[BUFFERS];
    uint32_t expected[BUFFERS];
    for (uint32_t i = 0; i < BUFFERS; ++i)
        buffers[i] = test_buffer(WORDS, expected[i] = i);
    begin();
    recorders[0] = recorder;
    for (int i = 1; i < STREAMS; ++i)
        CHECK_OK(uni20_graph_add_stream(&recorders[i], graph));
    rng random = rng_start();
    int64_t steps[300][2];
    for (int i = 0; i < COUNT_OF(steps); ++i) {
        int64_t to = steps[i][0] = rng_between(&random, 0, BUFFERS - 1);
        int64_t from = steps[i][1] =
            rng_one_in(&random, 8) ? rng_between(&random, 0, BUFFERS - 1) : to;
        uni20_stream *on = recorders[rng_between(&random, 0, STREAMS - 1)];
        if (to == from)
            leased_add(on, buffers[to], (uint32_t)i);
        else
            leased_copy(on, buffers[to], buffers[from]);
    }
    CHECK_OK(uni20_graph_end(graph));
    for (int replay = 0; replay < 3; ++replay) {
        CHECK_OK(uni20_graph_replay(stream, graph));
        for (int i = 0; i < COUNT_OF(steps); ++i)
            expected[steps[i][0]] =
                expected[steps[i][1]] + (steps[i][0] == steps[i][1] ? (uint32_t)i : 0);
    }
    for (int i = 0; i < BUFFERS; ++i)
        CHECK(buffer_holds(buffers[i], expected[i]));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST_IF(needs_gates, a_replay_is_ordered_after_an_eager_write_and_before_an_eager_read)
{
    uni20_stream *writer = test_stream(), *player = test_stream(), *reader = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 1), y = test_buffer(TEST_WORDS, 0);
    uni20_buffer z = test_buffer(TEST_WORDS, 0);
    begin();
    leased_copy(recorder, y, x);
    end_and_warm(player);
    gate *shut = gate_shut(writer);
    leased_set(writer, x, 7);
    CHECK_OK(uni20_graph_replay(player, graph));
    leased_copy(reader, z, y);
    CHECK(stream_is_held(player));
    CHECK(stream_is_held(reader));
    gate_open(shut);
    CHECK(buffer_holds(z, 7));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST_IF(needs_gates, a_replay_leases_what_it_reads_for_reading_and_only_the_parts_it_uses)
{
    uni20_stream *player = test_stream(), *other = test_stream();
    uni20_buffer whole = test_buffer(3 * (int64_t)TEST_WORDS, 1), parts[3];
    CHECK_OK(
        uni20_buffer_partition(parts, whole, 3, NULL, INT64S(TEST_WORDS, TEST_WORDS, TEST_WORDS)));
    begin();
    leased_copy(recorder, parts[0], parts[1]);
    end_and_warm(player);
    gate_shut(player);
    CHECK_OK(uni20_graph_replay(player, graph));
    leased_copy(other, parts[2], parts[1]);
    CHECK(stream_finishes(other));
    leased_set(other, parts[1], 2);
    CHECK(stream_is_held(other));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST_IF(needs_gates, replays_of_one_graph_run_one_after_another)
{
    uni20_stream *first = test_stream(), *second = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 1);
    begin();
    leased_read(recorder, x);
    end_and_warm(first);
    gate_shut(first);
    CHECK_OK(uni20_graph_replay(first, graph));
    CHECK_OK(uni20_graph_replay(second, graph));
    CHECK(stream_is_held(second));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(a_graph_keeps_a_destroyed_buffers_memory_until_it_is_destroyed)
{
    uni20_stream *stream = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 5), y = test_buffer(TEST_WORDS, 0);
    begin();
    leased_copy(recorder, y, x);
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_buffer_destroy(&x));
    CHECK_OK(uni20_device_synchronize(test_device()));
    test_buffer(TEST_WORDS, 9);
    CHECK_EQ(test_counters().bytes_live, 3 * TEST_BYTES);
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK(buffer_holds(y, 5));
    CHECK_EQ(test_counters().bytes_live, 2 * TEST_BYTES);
}

TEST_IF(needs_gates, destroying_a_graph_does_not_block_and_its_replay_still_runs)
{
    uni20_stream *stream = test_stream();
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    begin();
    leased_add(recorder, x, 1);
    end_and_warm(stream);
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_graph_destroy(graph));
    gate_open(shut);
    CHECK(buffer_holds(x, 2));
}

TEST_IF(needs_gates, an_abandoned_recording_leaves_every_ledger_as_it_was)
{
    uni20_stream *writer = test_stream(), *reader = test_stream(), *second = NULL;
    uni20_buffer x = test_buffer(TEST_WORDS, 0), y = test_buffer(TEST_WORDS, 4);
    gate *shut = gate_shut(writer);
    leased_set(writer, x, 7);
    begin();
    CHECK_OK(uni20_graph_add_stream(&second, graph));
    leased_set(recorder, x, 8);
    leased_copy(second, y, x);
    CHECK_OK(uni20_graph_destroy(graph));
    (void)test_counted();
    leased_read(reader, y);
    CHECK_EQ(test_counted().waits_issued, 0);
    leased_read(reader, x);
    CHECK(stream_is_held(reader));
    gate_open(shut);
    CHECK(buffer_holds(x, 7));
    CHECK(buffer_holds(y, 4));
}

TEST(a_staged_operation_replays_with_the_graphs_own_temporary)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    begin();
    CHECK_OK(uni20_axpby(recorder, x, 2, uni20_transpose(x), 1));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK(view_holds(stream, x, NUMBERS(0, 5, 4, 9)));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK(view_holds(stream, x, NUMBERS(0, 13, 14, 27)));
    CHECK_OK(uni20_graph_destroy(graph));
}

/* On a GPU a sum this long has two passes, which meet in the recording stream's scratch. */
TEST(a_long_reduction_replays_with_the_graphs_own_scratch)
{
    const int64_t n = 100000;
    uni20_stream *streams[] = {test_stream(), test_stream()};
    const uni20_tensor x = counting_tensor(streams[0], UNI20_F64, EXTENTS(n));
    const uni20_tensor sums = counting_tensor(streams[0], UNI20_F64, EXTENTS(2));
    const int64_t bytes_before = test_counters().bytes_live;
    begin();
    CHECK_OK(uni20_sum(recorder, uni20_select(sums, 0, 0), x));
    CHECK_OK(uni20_dot(recorder, uni20_select(sums, 0, 1), x, x));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_EQ(test_counters().bytes_live > bytes_before, test_on_gpu());
    for (int64_t value = 2; value < 6; ++value) {
        uni20_stream *stream = streams[value % 2];
        CHECK_OK(uni20_fill(stream, x, (double)value));
        CHECK_OK(uni20_graph_replay(stream, graph));
        CHECK(view_holds(stream, sums, NUMBERS(n * value, n * value * value)));
    }
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK_EQ(test_counters().bytes_live, bytes_before);
}

TEST(a_recording_may_make_a_tensor_and_give_it_to_an_owning_read)
{
    uni20_stream *stream = test_stream();
    uni20_buffer out = test_buffer(TEST_WORDS, 0);
    uni20_tensor made;
    uni20_access from, to;
    begin();
    CHECK_OK(uni20_tensor_create(&made, recorder, UNI20_F32, EXTENTS(TEST_WORDS), UNI20_ROW_MAJOR));
    const uni20_tensor view = made;
    CHECK_OK(uni20_fill(recorder, made, 1.0F));
    CHECK_OK(uni20_acquire_owning_read_access_async(&from, &made, recorder));
    CHECK_EQ(uni20_access_storage(&from).id, view.buffer.id);
    CHECK_STATUS(uni20_tensor_check(view), UNI20_ERROR_STALE);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&to, out, recorder));
    work_copy(recorder, &to, &from);
    CHECK_OK(uni20_release(&to));
    CHECK_OK(uni20_release(&from));
    end_and_warm(stream);
    CHECK(buffer_holds(out, 0x3f800000));
    CHECK_OK(uni20_graph_destroy(graph));
}

static void count_call(void *counter)
{
    ++*(_Atomic int *)counter;
}

TEST(host_functions_and_pinned_transfers_replay)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2));
    void *pinned = NULL;
    CHECK_OK(uni20_pinned_allocate(&pinned, test_device(), 2 * sizeof(double)));
    double *array = pinned;
    _Atomic int calls = 0;
    begin();
    CHECK_OK(uni20_upload_async(recorder, x, array, NULL));
    CHECK_OK(uni20_square(recorder, x, x));
    CHECK_OK(uni20_download_async(recorder, array, uni20_reverse(x, 0), NULL));
    CHECK_OK(uni20_stream_call(recorder, count_call, &calls));
    array[0] = 2;
    array[1] = 3;
    end_and_warm(stream);
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK(array[0] == 16 && array[1] == 81);
    CHECK_EQ(calls, 2);
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK_OK(uni20_pinned_free(test_device(), pinned));
}

typedef struct players {
    uni20_stream *streams[8];
    uni20_buffer sum;
} players;

static void replay_and_add(int thread, void *shared)
{
    const players *all = shared;
    uni20_graph *own;
    uni20_stream *own_recorder;
    CHECK_OK(uni20_graph_begin(&own, &own_recorder, uni20_stream_device(all->streams[thread])));
    leased_add(own_recorder, all->sum, 1000);
    CHECK_OK(uni20_graph_replay(all->streams[thread], graph));
    CHECK_OK(uni20_graph_end(own));
    for (int i = 0; i < 20; ++i)
        CHECK_OK(uni20_graph_replay(all->streams[thread], i % 2 ? graph : own));
    CHECK_OK(uni20_graph_destroy(own));
}

TEST(threads_record_and_replay_at_once)
{
    players all = {.sum = test_buffer(TEST_WORDS, 0)};
    for (int i = 0; i < 8; ++i)
        all.streams[i] = test_stream();
    begin();
    leased_add(recorder, all.sum, 1);
    CHECK_OK(uni20_graph_end(graph));
    test_threads(8, replay_and_add, &all);
    CHECK(buffer_holds(all.sum, 8 * (11 + 10 * 1000)));
    CHECK_OK(uni20_graph_destroy(graph));
}
