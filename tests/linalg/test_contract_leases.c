/* Contractions among streams, threads and graphs. */
#include "einsum.h"

enum {
    SIDE = 48, /* enough for BLAS */
    THREADS = 4,
    ROUNDS = 20
};

static uni20_tensor filled(uni20_stream *stream, double value)
{
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(SIDE, SIDE));
    CHECK_OK(uni20_fill(stream, x, value));
    return x;
}

static bool is_all(uni20_stream *stream, uni20_tensor x, double value)
{
    number values[SIDE * SIDE];
    bool same = true;
    read_numbers(values, stream, x);
    for (int i = 0; i < COUNT_OF(values); ++i)
        same &= values[i] == value;
    return same;
}

TEST_IF(needs_linalg_gates, a_product_waits_for_its_inputs_and_the_host_does_not)
{
    uni20_stream *first = test_stream(), *second = test_stream();
    const uni20_tensor a = filled(first, 1), b = filled(first, 1), c = filled(first, 0);
    CHECK_OK(uni20_gemm(second, c, 1, a, b, 0));
    CHECK_OK(uni20_stream_synchronize(second));
    gate *shut = gate_shut(first);
    CHECK_OK(uni20_fill(first, a, 2.0));
    CHECK_OK(uni20_gemm(second, c, 1, a, b, 0));
    CHECK_STATUS(uni20_completion_query(test_completion(second)), UNI20_PENDING);
    gate_open(shut);
    CHECK(is_all(first, c, 2 * SIDE));
}

typedef struct shared {
    uni20_stream *streams[THREADS];
    uni20_tensor c, ones;
} shared;

/* The reversed output goes through a temporary. */
static void accumulate(int index, void *argument)
{
    const shared *with = argument;
    for (int round = 0; round < ROUNDS; ++round)
        CHECK_OK(uni20_gemm(with->streams[index], round % 2 ? uni20_reverse(with->c, 0) : with->c,
                            1, with->ones, with->ones, 1));
}

TEST_IF(needs_linalg, threads_that_share_an_output_or_a_stream_lose_no_product)
{
    uni20_stream *common = test_stream(), *automatic;
    CHECK_OK(uni20_stream_create_automatic(&automatic, test_device()));
    shared with = {
        {common, common, automatic, test_stream()}, filled(common, 0), filled(common, 1)};
    test_threads(THREADS, accumulate, &with);
    CHECK(is_all(common, with.c, THREADS * ROUNDS * SIDE));
    CHECK_OK(uni20_stream_destroy(automatic));
}

TEST_IF(needs_linalg, short_lived_streams_leave_no_memory_behind)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = filled(stream, 0), ones = filled(stream, 1);
    const int64_t before = test_counters().bytes_live;
    for (int round = 0; round < ROUNDS; ++round) {
        uni20_stream *brief;
        CHECK_OK(uni20_stream_create(&brief, test_device()));
        CHECK_OK(uni20_gemm(brief, c, 1, ones, ones, 1));
        CHECK_OK(uni20_stream_destroy(brief));
    }
    CHECK_EQ(test_counters().bytes_live, before);
    CHECK(is_all(stream, c, ROUNDS * SIDE));
}

TEST_IF(needs_linalg, a_graph_replays_products_with_their_temporaries)
{
    uni20_stream *stream = test_stream(), *recording, *other;
    const uni20_tensor c = filled(stream, 0), d = filled(stream, 0), a = filled(stream, 1);
    const uni20_tensor scalar = uni20_select(uni20_select(a, 0, 0), 0, 0);
    uni20_graph *graph;
    CHECK_OK(uni20_graph_begin(&graph, &recording, test_device()));
    CHECK_OK(uni20_graph_add_stream(&other, graph));
    CHECK_OK(uni20_gemm(recording, c, &scalar, a, a, 0));
    CHECK_OK(uni20_contract(other, d, 1, a, a, 0, "ik,lj->ij"));
    CHECK_OK(uni20_gemm(recording, c, 1, c, d, 0));
    CHECK_OK(uni20_graph_end(graph));
    CHECK(is_all(stream, c, 0));
    for (int value = 1; value <= 3; ++value) {
        const double x = value, n = SIDE;
        CHECK_OK(uni20_fill(stream, a, x));
        CHECK_OK(uni20_graph_replay(stream, graph));
        CHECK(is_all(stream, c, n * (n * x * x * x) * (n * n * x * x)));
    }
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST_IF(needs_linalg, a_callers_lease_refuses_a_product_and_nothing_changes)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = filled(stream, 5), a = filled(stream, 1);
    uni20_access access;
    CHECK_OK(uni20_acquire_write_access_async(&access, a, stream));
    CHECK_FAILS(uni20_gemm(stream, c, 1, a, c, 0), UNI20_ERROR_BUSY, "a ");
    CHECK_OK(uni20_release(&access));
    CHECK(is_all(stream, c, 5));
}
