/* The memory that graphs keep. */
#include <uni20/uni20.h>

#include "core/core.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    GRAPHS = 100,
    SHARED_WORKSPACES = 8
};

static int64_t bytes_live(void)
{
    return test_counters().bytes_live;
}

/* Each step reverses the start of a vector in place, which takes a temporary. */
static void record_staged_steps(uni20_stream *recorder, uni20_tensor x, int64_t first,
                                int64_t growth, int steps)
{
    for (int i = 0; i < steps; ++i) {
        const uni20_tensor part = uni20_slice(x, 0, 0, first + i * growth, 1);
        CHECK_OK(uni20_copy(recorder, part, uni20_reverse(part, 0)));
    }
}

static void check_temporaries_are_reused(int64_t first, int64_t growth, int steps, int64_t factor)
{
    const int64_t size = first + (steps - 1) * growth;
    uni20_stream *stream = test_stream(), *recorder;
    uni20_graph *graph;
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(size));
    const int64_t before = bytes_live();
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    record_staged_steps(recorder, x, first, growth, steps);
    CHECK_OK(uni20_graph_end(graph));
    CHECK(bytes_live() > before && bytes_live() - before <= factor * size * 8);
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK_EQ(bytes_live(), before);

    static double want[1000], got[1000];
    for (int64_t k = 0; k < size; ++k)
        want[k] = (double)k;
    for (int i = 0; i < steps; ++i) {
        for (int64_t low = 0, high = first + i * growth - 1; low < high; ++low, --high) {
            const double kept = want[low];
            want[low] = want[high];
            want[high] = kept;
        }
    }
    CHECK_OK(uni20_download(stream, got, x));
    for (int64_t k = 0; k < size && !tap_failed(); ++k)
        CHECK(got[k] == want[k]);
}

TEST(five_thousand_recorded_operations_share_one_temporary)
{
    check_temporaries_are_reused(1000, 0, 5001, 1);
}

TEST(growing_temporaries_stay_within_four_times_the_largest)
{
    check_temporaries_are_reused(2, 1, 999, 4);
}

/* The output is an input too, so each needs a temporary whichever way it is computed. */
TEST_IF(needs_linalg, recorded_contractions_hold_no_more_than_one_does)
{
    uni20_stream *stream = test_stream(), *recorder;
    uni20_graph *graph;
    const uni20_tensor a = counting_tensor(stream, UNI20_F64, EXTENTS(12, 12, 12, 12));
    const uni20_tensor b = counting_tensor(stream, UNI20_F64, EXTENTS(12, 12, 12, 12));
    const int64_t before = bytes_live();
    int64_t after_one = 0;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    for (int i = 0; i < 500; ++i) {
        CHECK_OK(uni20_contract(recorder, a, 1, a, b, 0, "aibj,jcid->acbd"));
        after_one = i ? after_one : bytes_live();
    }
    CHECK(after_one > before);
    CHECK_EQ(bytes_live(), after_one);
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(the_streams_of_a_graph_have_their_own_temporaries)
{
    uni20_stream *stream = test_stream(), *recorders[2];
    uni20_graph *graph;
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(100));
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(100));
    const int64_t before = bytes_live();
    CHECK_OK(uni20_graph_begin(&graph, &recorders[0], test_device()));
    CHECK_OK(uni20_graph_add_stream(&recorders[1], graph));
    test_counted();
    record_staged_steps(recorders[0], x, 100, 0, 3);
    record_staged_steps(recorders[1], y, 100, 0, 3);
    CHECK_EQ(test_counted().waits_issued, 0);
    CHECK_EQ(bytes_live() - before, 2 * 800);
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(a_tensor_made_on_a_recording_stream_is_not_overwritten_by_temporaries)
{
    uni20_stream *stream = test_stream(), *recorder;
    uni20_graph *graph;
    uni20_tensor constant, sum;
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2));
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    record_staged_steps(recorder, x, 2, 0, 1);
    CHECK_OK(uni20_tensor_create(&constant, recorder, UNI20_F64, EXTENTS(2), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&sum, recorder, UNI20_F64, EXTENTS(2), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_fill(stream, constant, 7.0));
    CHECK_OK(uni20_add(recorder, sum, sum, constant));
    CHECK_OK(uni20_tensor_destroy(&constant));
    record_staged_steps(recorder, x, 2, 0, 1);
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_fill(stream, sum, 0.0));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK(view_holds(stream, sum, NUMBERS(14, 14)));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK_OK(uni20_tensor_destroy(&sum));
}

/* A graph that sets its workspace to `value`, as a call of cuBLAS would use it. */
static uni20_graph *graph_with_a_workspace(char **workspace, uint32_t value)
{
    uni20_graph *graph = NULL;
    uni20_stream *recorder;
    uni20__claim claim;
    uni20__submission work;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    if (CHECK_OK(uni20__workspace_claim(&claim, 0, workspace, TEST_BYTES, &recorder)) &&
        CHECK_OK(uni20__submission_begin(&work, recorder, &claim, 1))) {
        work_set_memory(recorder, *workspace, TEST_WORDS, value);
        CHECK_OK(uni20__submission_end(&work, UNI20_OK, NULL));
    }
    CHECK_OK(uni20_graph_end(graph));
    return graph;
}

TEST_IF(needs_gates, graphs_share_a_few_workspaces_and_take_turns_with_them)
{
    uni20_stream *slow = test_stream(), *sharer = test_stream(), *other = test_stream();
    uni20_graph *graphs[GRAPHS];
    char *workspaces[GRAPHS];
    for (int i = 0; i < GRAPHS; ++i) {
        graphs[i] = graph_with_a_workspace(&workspaces[i], (uint32_t)i);
        CHECK_OK(uni20_graph_replay(slow, graphs[i]));
    }
    CHECK_OK(uni20_stream_synchronize(slow));
    CHECK_EQ(bytes_live(), SHARED_WORKSPACES * TEST_BYTES);
    gate *shut = gate_shut(slow);
    CHECK_OK(uni20_graph_replay(slow, graphs[0]));
    CHECK_OK(uni20_graph_replay(other, graphs[1]));
    CHECK_OK(uni20_graph_replay(sharer, graphs[SHARED_WORKSPACES]));
    CHECK(stream_finishes(other));
    CHECK(stream_is_held(sharer));
    gate_open(shut);
    CHECK(stream_finishes(sharer));
    CHECK(memory_holds(workspaces[0], TEST_WORDS, SHARED_WORKSPACES));
    for (int i = 0; i < GRAPHS; ++i)
        CHECK_OK(uni20_graph_destroy(graphs[i]));
    CHECK_EQ(bytes_live(), 0);
}

TEST_IF(needs_gpu, a_hundred_graphs_of_one_gemm_hold_eight_workspaces_at_most)
{
    uni20_stream *stream = test_stream(), *recorder;
    uni20_graph *graphs[GRAPHS];
    const uni20_tensor a = counting_tensor(stream, UNI20_F64, EXTENTS(512, 512));
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(512, 512));
    const int64_t before = bytes_live();
    int64_t of_one = 0;
    for (int i = 0; i < GRAPHS; ++i) {
        CHECK_OK(uni20_graph_begin(&graphs[i], &recorder, test_device()));
        CHECK_OK(uni20_gemm(recorder, c, 1, a, a, 0));
        CHECK_OK(uni20_graph_end(graphs[i]));
        CHECK_OK(uni20_graph_replay(stream, graphs[i]));
        of_one = i ? of_one : bytes_live() - before;
    }
    CHECK(bytes_live() - before <= SHARED_WORKSPACES * of_one);
    for (int i = 0; i < GRAPHS; ++i)
        CHECK_OK(uni20_graph_destroy(graphs[i]));
}

TEST(a_graph_keeps_pinned_memory_that_is_freed)
{
    enum {
        SIZE = 1 << 20
    };
    uni20_stream *stream = test_stream(), *recorder;
    uni20_graph *graph;
    void *memory = NULL;
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(SIZE));
    CHECK_OK(uni20_pinned_allocate(&memory, test_device(), SIZE * sizeof(float)));
    float *array = memory;
    for (int i = 0; i < SIZE; ++i)
        array[i] = 1;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_upload_async(recorder, x, array, NULL));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_pinned_free(test_device(), memory));
    CHECK_STATUS(uni20_pinned_free(test_device(), memory), UNI20_ERROR_INVALID_ARGUMENT);
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK(buffer_holds(x.buffer, 0x3f800000));
}

TEST_IF(needs_host, freed_pinned_memory_that_another_devices_graph_keeps_does_not_stop_a_close)
{
    uni20_stream *stream = test_stream(), *recorder;
    uni20_device *owner = NULL;
    uni20_graph *graph;
    void *memory = NULL;
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(1));
    CHECK_OK(uni20_device_open(&owner, "host:7"));
    CHECK_OK(uni20_pinned_allocate(&memory, owner, sizeof(float)));
    *(float *)memory = 5;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_upload_async(recorder, x, memory, NULL));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_pinned_free(owner, memory));
    CHECK_OK(uni20_device_close(owner));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK(view_holds(stream, x, NUMBERS(5)));
}
