/* What graphs refuse, and that they are none the worse for it. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

#define CHECK_NOT_RECORDED(call) CHECK_FAILS(call, UNI20_ERROR_CAPTURING, "cannot be recorded")

TEST(a_call_that_cannot_be_recorded_is_refused_and_the_recording_goes_on)
{
    uni20_stream *stream = test_stream(), *far = test_other_host_stream(), *recorder;
    uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2));
    uni20_tensor elsewhere = counting_tensor(far, UNI20_F64, EXTENTS(2));
    uni20_completion *outside = test_completion(stream), *made = NULL;
    uni20_graph *graph;
    double array[2] = {5, 5};
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_scale(recorder, x, 3, x));

    CHECK_NOT_RECORDED(uni20_stream_synchronize(recorder));
    CHECK_NOT_RECORDED(uni20_completion_record(&made, recorder));
    CHECK_NOT_RECORDED(uni20_stream_wait(recorder, outside));
    CHECK_NOT_RECORDED(uni20_upload(recorder, x, array));
    CHECK_NOT_RECORDED(uni20_download(recorder, array, x));
    CHECK_NOT_RECORDED(uni20_download_async(recorder, array, x, &made));
    CHECK_NOT_RECORDED(uni20_norm_to_host(recorder, array, x));
    CHECK_NOT_RECORDED(uni20_print(recorder, stdout, x));
    CHECK_NOT_RECORDED(uni20_copy(recorder, x, elsewhere));
    CHECK_NOT_RECORDED(uni20_graph_replay(recorder, graph));
    CHECK_FAILS(uni20_stream_destroy(recorder), UNI20_ERROR_NOT_OWNER, "a graph");
    CHECK_STATUS(uni20_add(recorder, x, x, uni20_select(x, 0, 2)), UNI20_ERROR_OUT_OF_BOUNDS);
    uni20_access access;
    CHECK_OK(uni20_acquire_write_access_async(&access, x, recorder));
    CHECK_FAILS(uni20_negate(recorder, x, x), UNI20_ERROR_BUSY, "write lease");
    CHECK_NOT_RECORDED(uni20_release_with_completion(&access, outside));
    CHECK_NOT_RECORDED(uni20_release_after_synchronization(&access));
    CHECK_OK(uni20_release(&access));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_PTR(made, NULL);

    CHECK_OK(uni20_square(recorder, x, x));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK(view_holds(stream, x, NUMBERS(0, 9)));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(a_live_lease_keeps_the_recording_open)
{
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    uni20_graph *graph;
    uni20_stream *recorder;
    uni20_access access;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_stream_set_name(recorder, "tape"));
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, x, recorder));
    CHECK_FAILS(uni20_graph_end(graph), UNI20_ERROR_BUSY, "tape");
    CHECK_FAILS(uni20_graph_destroy(graph), UNI20_ERROR_BUSY, "tape");
    work_set(recorder, &access, 6);
    CHECK_OK(uni20_release(&access));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(test_stream(), graph));
    CHECK(buffer_holds(x, 6));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(a_callers_lease_is_in_the_way_of_a_replay_but_not_of_recording)
{
    uni20_stream *stream = test_stream(), *recorder;
    uni20_buffer x = test_buffer(TEST_WORDS, 0);
    uni20_graph *graph;
    uni20_access held;
    CHECK_OK(uni20_buffer_set_name(x, "psi"));
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&held, x));
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    leased_add(recorder, x, 1);
    CHECK_OK(uni20_graph_end(graph));
    CHECK_FAILS(uni20_graph_replay(stream, graph), UNI20_ERROR_BUSY, "psi");
    CHECK_OK(uni20_release(&held));
    CHECK_OK(uni20_graph_replay(stream, graph));
    CHECK(buffer_holds(x, 1));
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(calls_out_of_turn_and_bad_arguments_are_refused)
{
    uni20_stream *stream = test_stream(), *recorder = NULL, *extra = NULL;
    uni20_graph *graph = NULL;
    CHECK_NULL(uni20_graph_begin(NULL, &recorder, test_device()), "graph");
    CHECK_NULL(uni20_graph_begin(&graph, NULL, test_device()), "stream");
    CHECK_NULL(uni20_graph_begin(&graph, &recorder, NULL), "device");
    CHECK_NULL(uni20_graph_add_stream(&extra, NULL), "graph");
    CHECK_NULL(uni20_graph_end(NULL), "graph");
    CHECK_NULL(uni20_graph_replay(stream, NULL), "graph");
    CHECK_OK(uni20_graph_destroy(NULL));

    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_FAILS(uni20_graph_replay(stream, graph), UNI20_ERROR_INVALID_ARGUMENT, "not ended");
    CHECK_OK(uni20_graph_end(graph));
    CHECK_FAILS(uni20_graph_end(graph), UNI20_ERROR_INVALID_ARGUMENT, "has ended");
    CHECK_FAILS(uni20_graph_add_stream(&extra, graph), UNI20_ERROR_INVALID_ARGUMENT, "has ended");
    CHECK_NULL(uni20_graph_replay(NULL, graph), "stream");
    CHECK_FAILS(uni20_graph_replay(test_other_host_stream(), graph), UNI20_ERROR_WRONG_DEVICE,
                "host:");
    CHECK_PTR(extra, NULL);
    CHECK_OK(uni20_graph_destroy(graph));
}

TEST(a_device_with_a_graph_does_not_close)
{
    uni20_graph *graph;
    uni20_stream *recorder;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_STATUS(uni20_device_close(test_device()), UNI20_ERROR_IN_USE);
    CHECK_OK(uni20_graph_destroy(graph));
}
