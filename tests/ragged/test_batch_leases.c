/* What a batch's run submits and leases. */
#include <stdlib.h>

#include <uni20/uni20.h>

#include "driver/driver.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

static const uni20__driver *real_driver;
static int launches;

static uni20_status count_launch(void *context, void *stream, const uni20__launch *launch)
{
    ++launches;
    return real_driver->launch(context, stream, launch);
}

/* Opens the test's device with a driver that counts launches. */
static uni20_stream *counting_stream(void)
{
    static uni20__driver counting[UNI20_DEVICE_CUDA + 1];
    const uni20__driver *const drivers[] = {NULL, &uni20__host_driver, &uni20__cuda_driver};
    for (int kind = UNI20_DEVICE_HOST; kind <= UNI20_DEVICE_CUDA; ++kind) {
        counting[kind] = *drivers[kind];
        counting[kind].launch = count_launch;
        uni20__drivers[kind] = &counting[kind];
    }
    real_driver = drivers[uni20_device_kind_of(test_device())];
    for (int kind = UNI20_DEVICE_HOST; kind <= UNI20_DEVICE_CUDA; ++kind)
        uni20__drivers[kind] = drivers[kind];
    return test_stream();
}

/* Comparing these blocks in pairs would take 5 * 10^9 steps, since they all interleave. */
TEST(a_hundred_thousand_columns_are_one_launch_and_one_completion)
{
    const int64_t count = 100000;
    uni20_stream *stream = counting_stream();
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(3, count));
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(count, 3));
    uni20_tensor *views = calloc(2 * (size_t)count, sizeof *views);
    double *got = calloc(3 * (size_t)count, sizeof *got);
    if (!views || !got)
        tap_bail_out("out of memory");
    for (int64_t i = 0; i < count; ++i) {
        views[i] = uni20_select(y, 1, i);
        views[count + i] = uni20_select(x, 0, i);
    }
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, count, views, views + count));
    (void)test_counted();
    launches = 0;
    CHECK_OK(uni20_batch_copy(stream, batch, y.buffer, x.buffer));
    CHECK_EQ(launches, 1);
    CHECK_EQ(test_counted().events_recorded, 1);
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK_OK(uni20_download(stream, got, uni20_transpose(y)));
    int64_t wrong = 0;
    for (int64_t i = 0; i < 3 * count; ++i)
        wrong += got[i] != (double)i;
    CHECK_EQ(wrong, 0);

    views[77777] = uni20_slice(views[12345], 0, 2, 3, 1);
    CHECK_FAILS(uni20_batch_create(&batch, stream, count, views, NULL), UNI20_ERROR_OVERLAP,
                "outputs[12345] and outputs[77777]");
    free(views);
    free(got);
}

typedef struct split {
    uni20_buffer whole, parts[3];
} split;

/* Three parts of 4 words, and then a gap of 4. */
static split split_buffer(uint32_t value)
{
    split made = {.whole = test_buffer(16, value)};
    CHECK_OK(uni20_buffer_partition(made.parts, made.whole, 3, NULL, INT64S(4, 4, 4)));
    return made;
}

static uni20_tensor words(uni20_buffer buffer, int64_t offset, int64_t count)
{
    return uni20_view(buffer, UNI20_F32, offset, EXTENTS(count), INT64S(1));
}

TEST(only_the_parts_that_the_blocks_reach_are_leased)
{
    uni20_stream *stream = test_stream();
    const split planned = split_buffer(0);
    const uni20_tensor outputs[] = {words(planned.parts[0], 0, 4), words(planned.parts[2], 0, 4)};
    const uni20_tensor inputs[] = {words(planned.whole, 4, 4), words(planned.whole, 2, 4)};
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 2, outputs, inputs));
    /* More buffers than the plan remembers, each used twice. */
    for (int round = 0; round < 18; ++round) {
        const split y = split_buffer(1), x = split_buffer(2);
        for (int part = 0; part < 6; ++part) {
            uni20_access held;
            CHECK_OK(uni20_acquire_buffer_write_access_sync(&held, part < 3 ? y.parts[part]
                                                                            : x.parts[part - 3]));
            CHECK_STATUS(uni20_batch_copy(stream, batch, y.whole, x.whole),
                         part == 1 || part == 5 ? UNI20_OK : UNI20_ERROR_BUSY);
            CHECK_OK(uni20_release(&held));
        }
        CHECK(buffer_holds(y.parts[0], 2) && buffer_holds(y.parts[1], 1) &&
              buffer_holds(y.parts[2], 2));
    }
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(a_block_in_a_gap_leases_the_whole)
{
    uni20_stream *stream = test_stream();
    const split y = split_buffer(0);
    const uni20_tensor block = words(y.whole, 10, 4);
    uni20_batch *batch = NULL;
    uni20_access held;
    CHECK_OK(uni20_batch_create(&batch, stream, 1, &block, NULL));
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&held, y.parts[0]));
    CHECK_STATUS(uni20_batch_fill(stream, batch, y.whole, 1), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(a_run_in_place_needs_no_temporary_unless_blocks_cross)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2)),
                       x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    const uni20_tensor to[] = {uni20_select(y, 0, 0), uni20_select(y, 0, 1)};
    const uni20_tensor crossed[] = {uni20_select(x, 0, 1), uni20_select(x, 0, 0)};
    uni20_batch *straight = NULL, *swap = NULL;
    CHECK_OK(uni20_batch_create(&straight, stream, 2, to, to));
    CHECK_OK(uni20_batch_create(&swap, stream, 2, to, crossed));
    const int64_t peak = test_counters().bytes_peak;
    CHECK_OK(uni20_batch_axpby(stream, straight, y.buffer, 2, y.buffer, 1));
    CHECK_EQ(test_counters().bytes_peak, peak);
    CHECK_OK(uni20_batch_copy(stream, swap, y.buffer, y.buffer));
    CHECK(view_holds(stream, y, NUMBERS(6, 9, 0, 3)));
    CHECK_OK(uni20_batch_destroy(straight));
    CHECK_OK(uni20_batch_destroy(swap));
}

TEST(a_temporary_holds_only_what_the_inputs_span)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor all = counting_tensor(stream, UNI20_F64, EXTENTS(1000, 2, 2));
    const uni20_tensor to = uni20_select(all, 0, 999), from = uni20_transpose(to);
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 1, &to, &from));
    const int64_t peak = test_counters().bytes_peak;
    CHECK_OK(uni20_batch_copy(stream, batch, all.buffer, all.buffer));
    CHECK_EQ(test_counters().bytes_peak - peak, 4 * sizeof(double));
    CHECK(view_holds(stream, to, NUMBERS(3996, 3998, 3997, 3999)));
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(a_recorded_run_outlives_its_plan)
{
    uni20_stream *stream = test_stream(), *recorder = NULL;
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    const uni20_tensor to = y, from = uni20_transpose(y);
    uni20_batch *batch = NULL, *refused = NULL;
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 1, &to, &from));
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_FAILS(uni20_batch_create(&refused, recorder, 1, &to, &from), UNI20_ERROR_CAPTURING,
                "planning");
    CHECK_OK(uni20_batch_axpby(recorder, batch, y.buffer, 2, y.buffer, 1));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_batch_destroy(batch));
    for (int i = 0; i < 2; ++i)
        CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK(view_holds(stream, y, NUMBERS(0, 13, 14, 27)));
    CHECK_OK(uni20_graph_destroy(graph));
}

/* The table takes several launches of the largest size. */
TEST_IF(needs_gates, planning_does_not_wait_for_the_stream)
{
    const int64_t count = 5000;
    uni20_stream *planner = test_stream(), *runner = test_stream();
    const uni20_tensor x = counting_tensor(runner, UNI20_F64, EXTENTS(count, 2));
    uni20_tensor *rows = test_allocate((size_t)count * sizeof *rows);
    for (int64_t i = 0; i < count; ++i)
        rows[i] = uni20_select(x, 0, i);
    gate *shut = gate_shut(planner);
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, planner, count, rows, NULL));
    CHECK_OK(uni20_batch_fill(runner, batch, x.buffer, 7));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(stream_is_held(runner));
    gate_open(shut);
    CHECK(view_holds(runner, rows[0], NUMBERS(7, 7)) &&
          view_holds(runner, rows[count - 1], NUMBERS(7, 7)));
    free(rows);
}
