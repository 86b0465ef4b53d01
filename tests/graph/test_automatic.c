/* The automatic stream. */
#include <stdlib.h>

#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    LANES = 4
};

static uni20_stream *automatic;

static void destroy_automatic(void)
{
    gate_open_all();
    CHECK_OK(uni20_stream_destroy(automatic));
}

/* Adds 1 to `to`, or copies `from` to it, and tells on which stream. */
static uni20_stream *step(uni20_buffer to, const uni20_buffer *from)
{
    uni20_access out, in;
    uni20_request requests[] = {uni20_request_buffer_write(&out, to),
                                uni20_request_buffer_read(&in, from ? *from : to)};
    CHECK_OK(uni20_acquire_all_async(from ? 2 : 1, requests, automatic));
    uni20_stream *chosen = uni20_access_stream(&out);
    if (from)
        work_copy(chosen, &out, &in);
    else
        work_add(chosen, &out, 1);
    CHECK_OK(uni20_release_all(from ? 2 : 1, requests));
    return chosen;
}

/* Gives the lanes, in the order of their turns, ready for gates. */
static void start(uni20_stream **lanes)
{
    CHECK_OK(uni20_device_set_stream_pool_size(test_device(), LANES));
    CHECK_OK(uni20_stream_create_automatic(&automatic, test_device()));
    tap_after_test(destroy_automatic);
    for (int i = 0; lanes && i < LANES; ++i) {
        lanes[i] = step(test_buffer(TEST_WORDS, 0), NULL);
        gate_prepare(lanes[i]);
        CHECK_OK(uni20_stream_synchronize(automatic));
        for (int j = 0; j < i; ++j)
            CHECK(lanes[i] != lanes[j]);
    }
}

TEST_IF(needs_gates, chains_stay_on_their_streams_and_need_no_wait_even_if_they_must_share)
{
    enum {
        CHAINS = 2 * LANES
    };
    uni20_stream *lanes[LANES], *homes[CHAINS];
    uni20_buffer x[CHAINS], y[CHAINS];
    start(lanes);
    for (uint32_t c = 0; c < CHAINS; ++c) {
        x[c] = test_buffer(TEST_WORDS, 100 * c);
        y[c] = test_buffer(TEST_WORDS, 0);
    }
    for (int i = 0; i < LANES; ++i)
        gate_shut(lanes[i]);
    (void)test_counted();
    for (int c = 0; c < CHAINS; ++c)
        CHECK_PTR(homes[c] = step(x[c], NULL), lanes[c % LANES]);
    for (int i = 0; i < 3 * 5; ++i)
        for (int c = 0; c < CHAINS; ++c)
            CHECK_PTR(i % 3 == 0   ? step(y[c], &x[c])
                      : i % 3 == 1 ? step(y[c], NULL)
                                   : step(x[c], &y[c]),
                      homes[c]);
    CHECK_EQ(test_counted().waits_issued, 0);
    gate_open_all();
    for (uint32_t c = 0; c < CHAINS; ++c)
        CHECK(buffer_holds(x[c], 100 * c + 6));
}

TEST_IF(needs_gates, the_readers_of_one_result_spread_and_wait_for_it)
{
    uni20_stream *lanes[LANES];
    uni20_buffer copies[LANES];
    start(lanes);
    uni20_buffer x = test_buffer(TEST_WORDS, 1);
    for (int i = 0; i < LANES; ++i)
        copies[i] = test_buffer(TEST_WORDS, 0);
    for (int i = 0; i < LANES; ++i)
        gate_shut(lanes[i]);
    CHECK_PTR(step(x, NULL), lanes[0]);
    (void)test_counted();
    for (int i = 0; i < LANES; ++i)
        CHECK_PTR(step(copies[i], &x), lanes[i]);
    CHECK_EQ(test_counted().waits_issued, LANES - 1);
    gate_open_all();
    for (int i = 0; i < LANES; ++i)
        CHECK(buffer_holds(copies[i], 2));
}

TEST_IF(needs_gates, independent_work_and_new_buffers_go_past_a_stream_that_is_held)
{
    uni20_stream *lanes[LANES];
    start(lanes);
    uni20_buffer made[2 * LANES];
    for (int round = 0; round < 2; ++round) {
        /* The first round fills the memory pool, whose growth may wait for a gate. */
        if (round)
            gate_shut(lanes[0]);
        for (int i = 0; i < COUNT_OF(made); ++i) {
            CHECK_OK(uni20_buffer_create(&made[i], automatic, TEST_WORDS, sizeof(uint32_t)));
            uni20_stream *chosen = step(made[i], NULL);
            CHECK(!round || chosen != lanes[0]);
            CHECK(stream_finishes(chosen));
            CHECK_OK(uni20_buffer_destroy(&made[i]));
        }
    }
}

TEST_IF(needs_gates, synchronizing_it_waits_for_every_stream)
{
    uni20_stream *lanes[LANES];
    start(lanes);
    gate *shut = gate_shut(lanes[LANES - 1]);
    gate_open_soon(shut);
    CHECK_OK(uni20_stream_synchronize(automatic));
    CHECK(gate_is_open(shut));
}

/* Leaves the tensors' values in `results`. */
static void run_program(double *results, uni20_stream *stream, rng random)
{
    enum {
        TENSORS = 6,
        N = 40
    };
    uni20_tensor t[TENSORS];
    for (int i = 0; i < TENSORS; ++i) {
        CHECK_OK(uni20_tensor_create(&t[i], stream, UNI20_F64, EXTENTS(N, N), UNI20_ROW_MAJOR));
        double *values = random_values(&random, UNI20_F64, (int64_t)N * N);
        CHECK_OK(uni20_upload(stream, t[i], values));
        free(values);
    }
    for (int i = 0; i < 2000; ++i) {
        uni20_tensor y = t[rng_between(&random, 0, TENSORS - 1)];
        uni20_tensor x = t[rng_between(&random, 0, TENSORS - 1)];
        CHECK_OK(uni20_axpby(stream, y, 0.3,
                             rng_one_in(&random, 2) ? uni20_transpose(x) : uni20_reverse(x, 0),
                             -0.9));
    }
    for (int64_t i = 0; i < TENSORS; ++i) {
        CHECK_OK(uni20_download(stream, results + i * N * N, t[i]));
        CHECK_OK(uni20_tensor_destroy(&t[i]));
    }
}

TEST(a_program_gives_the_same_values_as_on_one_stream)
{
    static double expected[6 * 40 * 40], got[6 * 40 * 40];
    start(NULL);
    rng random = rng_start();
    run_program(expected, test_stream(), random);
    run_program(got, automatic, random);
    int wrong = 0;
    for (int i = 0; i < COUNT_OF(got); ++i)
        wrong += got[i] != expected[i] || got[i] == 0;
    CHECK_EQ(wrong, 0);
}

TEST_IF(needs_gates, transfers_through_one_pinned_array_keep_their_order)
{
    uni20_stream *lanes[LANES], *writer = test_stream(), *recorder = NULL;
    start(lanes);
    const uni20_tensor x = counting_tensor(writer, UNI20_F64, EXTENTS(2));
    const uni20_tensor y = counting_tensor(writer, UNI20_F64, EXTENTS(2));
    const uni20_tensor z = counting_tensor(writer, UNI20_F64, EXTENTS(2));
    void *array = NULL;
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_pinned_allocate(&array, test_device(), 2 * sizeof(double)));
    CHECK_OK(uni20_download(writer, array, x));
    CHECK_OK(uni20_fill(writer, x, 7.0));
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_upload_async(recorder, z, array, NULL));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(automatic, graph));
    CHECK_OK(uni20_device_synchronize(test_device()));

    gate *shut = gate_shut(writer);
    CHECK_OK(uni20_fill(writer, x, 7.0));
    CHECK_OK(uni20_download_async(automatic, array, x, NULL));
    CHECK_OK(uni20_upload_async(automatic, y, array, NULL));
    CHECK_OK(uni20_graph_replay(automatic, graph));
    gate_open_soon(shut);
    CHECK(view_holds(writer, y, NUMBERS(7, 7)));
    CHECK(view_holds(writer, z, NUMBERS(7, 7)));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK_OK(uni20_stream_synchronize(automatic));
    CHECK_OK(uni20_pinned_free(test_device(), array));
}

static void do_nothing(void *unused)
{
    (void)unused;
}

TEST(it_is_one_object_and_refuses_what_needs_one_queue)
{
    start(NULL);
    uni20_stream *again = NULL;
    uni20_completion *made = NULL;
    uni20_access_completion shared;
    CHECK_OK(uni20_stream_create_automatic(&again, test_device()));
    CHECK_PTR(again, automatic);
    CHECK_OK(uni20_stream_destroy(again));
    CHECK_PTR(uni20_stream_native(automatic), NULL);
    const uni20_status refused = UNI20_ERROR_INVALID_ARGUMENT;
    CHECK_FAILS(uni20_completion_record(&made, automatic), refused, "automatic");
    CHECK_FAILS(uni20_access_completion_record(&shared, automatic), refused, "automatic");
    CHECK_FAILS(uni20_stream_wait(automatic, test_completion(test_stream())), refused, "automatic");
    CHECK_FAILS(uni20_stream_call(automatic, do_nothing, NULL), refused, "automatic");
    CHECK_FAILS(uni20_stream_destroy(step(test_buffer(1, 0), NULL)), UNI20_ERROR_NOT_OWNER,
                "automatic");
    CHECK_NULL(uni20_stream_create_automatic(NULL, test_device()), "stream");
    CHECK_NULL(uni20_stream_create_automatic(&again, NULL), "device");
}

TEST(a_lease_outlives_the_automatic_stream)
{
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    uni20_access access;
    CHECK_OK(uni20_stream_create_automatic(&automatic, test_device()));
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, x, automatic));
    CHECK_OK(uni20_stream_destroy(automatic));
    work_set(uni20_access_stream(&access), &access, 3);
    CHECK_OK(uni20_release(&access));
    CHECK(buffer_holds(x, 3));
}
