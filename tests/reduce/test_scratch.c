/* The memory that reductions use, and that their results do not depend on what else is running. */
#include "reference.h"

enum {
    SIDE = 300,
    THREADS = 4,
    ROUNDS = 100,
    MEGABYTE = 1000000
};

TEST(any_size_and_layout_needs_under_a_megabyte)
{
    uni20_stream *stream = test_stream();
    const int64_t n = test_on_gpu() ? 8192 : 1024;
    const uni20_tensor x = tensor_of(stream, UNI20_C128, EXTENTS(n, n), NULL);
    const uni20_tensor row = tensor_of(stream, UNI20_C128, EXTENTS(n), NULL);
    const uni20_tensor out = uni20_select(row, 0, 0);
    CHECK_OK(uni20_fill(stream, x, ((uni20_c128){0, 1})));
    const uni20_device_counters before = test_counters();
    CHECK_OK(uni20_sum_axes(stream, row, x, AXES(0)));
    CHECK_OK(uni20_sum_axes(stream, row, uni20_adjoint(x), AXES(0)));
    CHECK_OK(uni20_dot(stream, out, x, uni20_adjoint(x)));
    CHECK(view_holds(stream, uni20_slice(row, 0, 0, 2, 1), NUMBERS(n * n, 0, 0, -n)));
    CHECK(reduced(NORM, stream, uni20_adjoint(x), x) == n);
    CHECK(test_counters().bytes_peak - before.bytes_live < MEGABYTE);
}

TEST_IF(needs_gates, the_scratch_goes_with_the_streams_last_use_and_outlasts_its_work)
{
    uni20_stream *other = test_stream(), *stream = NULL;
    const uni20_tensor x = counting_tensor(other, UNI20_F64, EXTENTS(SIDE, SIDE));
    const uni20_tensor out = counting_tensor(other, UNI20_F64, 0, NULL);
    CHECK_OK(uni20_max_abs(other, out, uni20_slice(x, 0, 0, SIDE - 1, 1)));
    const uni20_device_counters before = test_counters();
    CHECK_OK(uni20_stream_create(&stream, test_device()));
    gate_prepare(stream);
    CHECK_OK(uni20_stream_synchronize(other));
    gate *shut = gate_shut(stream);
    CHECK_OK(uni20_max_abs(stream, out, x));
    uni20_access held;
    CHECK_OK(uni20_acquire_read_access_async(&held, x, stream));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_EQ(test_counters().buffers_live, before.buffers_live + test_on_gpu());
    CHECK_OK(uni20_release(&held));
    CHECK_EQ(test_counters().buffers_live, before.buffers_live);
    gate_open(shut);
    CHECK(view_holds(other, out, NUMBERS(SIDE * SIDE - 1)));
}

TEST(the_same_views_give_the_same_bits_on_every_run_and_stream)
{
    rng random = rng_start();
    uni20_stream *streams[] = {test_stream(), test_stream()};
    const uni20_tensor x = random_tensor(&random, streams[0], UNI20_C128, EXTENTS(SIDE, SIDE));
    const uni20_tensor out = tensor_of(streams[0], UNI20_C128, 0, NULL, NULL);
    const uni20_tensor views[] = {x, uni20_adjoint(x), uni20_slice(x, 1, 1, SIDE, 1)};
    for (int v = 0; v < COUNT_OF(views); ++v) {
        const uni20_tensor y = uni20_slice(x, 1, 0, views[v].extents[1], 1);
        number first[TRACE + 1];
        for (int run = 0; run < 6; ++run) {
            uni20_stream *stream = streams[run % 2];
            CHECK_OK(uni20_sum_axes(stream, out, views[v], AXES(0, 1)));
            for (reduction which = SUM; which <= TRACE; ++which) {
                const number got = which < TRACE ? reduced(which, stream, views[v], y)
                                                 : reduced(SUM, stream, out, out);
                first[which] = run == 0 ? got : first[which];
                CHECK(got == first[which]);
            }
        }
    }
}

typedef struct crowd {
    uni20_stream *stream;
    uni20_tensor inputs[THREADS], outputs[THREADS];
} crowd;

static void sum_again_and_again(int index, void *shared)
{
    const crowd *all = shared;
    for (int round = 0; round < ROUNDS; ++round) {
        const uni20_tensor out = uni20_select(all->outputs[index], 0, round);
        CHECK_OK(round % 2 ? uni20_sum(all->stream, out, all->inputs[index])
                           : uni20_sum_axes(all->stream, out, all->inputs[index], AXES(0, 1)));
    }
}

TEST(threads_that_share_a_stream_do_not_mix_their_partial_sums)
{
    crowd all = {.stream = test_stream()};
    for (int i = 0; i < THREADS; ++i) {
        all.inputs[i] = tensor_of(all.stream, UNI20_F64, EXTENTS(SIDE, SIDE), NULL);
        all.outputs[i] = tensor_of(all.stream, UNI20_F64, EXTENTS(ROUNDS), NULL);
        CHECK_OK(uni20_fill(all.stream, all.inputs[i], 1.0 + i));
    }
    const uni20_device_counters before = test_counters();
    test_threads(THREADS, sum_again_and_again, &all);
    CHECK_EQ(test_counters().buffers_live, before.buffers_live + test_on_gpu());
    for (int i = 0; i < THREADS; ++i) {
        int64_t sums[ROUNDS];
        for (int round = 0; round < ROUNDS; ++round)
            sums[round] = (int64_t)(1 + i) * SIDE * SIDE;
        CHECK(view_holds(all.stream, all.outputs[i], ROUNDS, sums));
    }
}
