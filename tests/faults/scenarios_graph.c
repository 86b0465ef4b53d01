/* Scenarios for graphs and the automatic stream. */
#include "sweep.h"

static uni20_graph *graph;
static uni20_stream *recorder;

/* Records, on two streams, work that doubles x by way of a temporary. */
static void record_doubling(const subject *x)
{
    uni20_stream *second = NULL;
    CHECK_OK(uni20_graph_begin(&graph, &recorder, device_of(HOME)));
    CHECK_OK(uni20_graph_add_stream(&second, graph));
    CHECK_OK(uni20_negate(recorder, x->tensor, x->tensor));
    CHECK_OK(uni20_scale(second, x->tensor, -2, uni20_transpose(x->tensor)));
}

/* A graph either refuses to run, or does all that was recorded with success: multiplying x. */
static void replay_and_destroy(subject *x, double factor)
{
    if (uni20_graph_replay(main_stream(), graph) == UNI20_OK)
        x->value = x->if_written = factor * x->value;
    CHECK_OK(uni20_graph_destroy(graph));
}

SCENARIO(uni20_graph_begin, plain)
{
    uni20_device *device = device_of(HOME);
    graph = NULL;
    recorder = NULL;
    const uni20_status status = ATTEMPT(uni20_graph_begin(&graph, &recorder, device));
    CHECK_OUTPUT(status, graph);
    CHECK_OUTPUT(status, recorder);
    CHECK_OK(uni20_graph_destroy(graph));
}

SCENARIO(uni20_graph_add_stream, to_a_recording)
{
    subject *x = busy_subject(HOME);
    uni20_stream *third = NULL;
    record_doubling(x);
    const uni20_status status = ATTEMPT(uni20_graph_add_stream(&third, graph));
    CHECK_OUTPUT(status, third);
    CHECK(uni20_graph_end(graph) == UNI20_OK || world_has_failed());
    replay_and_destroy(x, 2);
}

SCENARIO(uni20_scale, recorded)
{
    subject *x = busy_subject(HOME);
    record_doubling(x);
    const uni20_status status =
        ATTEMPT(uni20_scale(recorder, x->tensor, 3, uni20_transpose(x->tensor)));
    (void)uni20_graph_end(graph);
    replay_and_destroy(x, status == UNI20_OK ? 6 : 2);
}

SCENARIO(uni20_graph_end, two_streams)
{
    subject *x = busy_subject(HOME);
    record_doubling(x);
    const double before = x->value;
    const uni20_status status = ATTEMPT(uni20_graph_end(graph));
    replay_and_destroy(x, 2);
    CHECK(world_has_failed() || (x->value != before) == (status == UNI20_OK));
}

SCENARIO(uni20_graph_replay, after_other_work)
{
    subject *x = busy_subject(HOME);
    record_doubling(x);
    CHECK_OK(uni20_graph_end(graph));
    x->if_written = 2 * x->value;
    ATTEMPT(uni20_graph_replay(main_stream(), graph));
    CHECK_OK(uni20_graph_destroy(graph));
}

SCENARIO(uni20_graph_destroy, while_recording)
{
    record_doubling(busy_subject(HOME));
    ATTEMPT(uni20_graph_destroy(graph), .never_fails = true);
}

SCENARIO(uni20_graph_destroy, during_a_replay)
{
    subject *x = busy_subject(HOME);
    record_doubling(x);
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_graph_replay(main_stream(), graph));
    x->value = x->if_written = 2 * x->value;
    ATTEMPT(uni20_graph_destroy(graph), .never_fails = true);
}

static uni20_stream *automatic_stream(void)
{
    uni20_stream **stream = stream_slot();
    CHECK_OK(uni20_device_set_stream_pool_size(device_of(HOME), 2));
    CHECK_OK(uni20_stream_create_automatic(stream, device_of(HOME)));
    return *stream;
}

SCENARIO(uni20_stream_create_automatic, first)
{
    uni20_device *device = device_of(HOME);
    uni20_stream **stream = stream_slot();
    CHECK_OK(uni20_device_set_stream_pool_size(device, 2));
    const uni20_status status = ATTEMPT(uni20_stream_create_automatic(stream, device));
    CHECK_OUTPUT(status, *stream);
}

SCENARIO(uni20_scale, automatic_and_staged)
{
    subject *x = busy_subject(HOME);
    uni20_stream *automatic = automatic_stream();
    x->if_written = 3 * x->value;
    ATTEMPT(uni20_scale(automatic, x->tensor, 3, uni20_transpose(x->tensor)));
}

SCENARIO(uni20_download, automatic)
{
    const subject *x = busy_subject(HOME);
    uni20_stream *automatic = automatic_stream();
    double *array = pinned_array();
    ATTEMPT(uni20_download(automatic, array, x->tensor));
    host_reuses(array);
}

SCENARIO(uni20_stream_synchronize, automatic)
{
    const subject *x = busy_subject(HOME);
    uni20_stream *automatic = automatic_stream();
    lease_and_work(automatic, x->tensor.buffer, true);
    if (ATTEMPT(uni20_stream_synchronize(automatic)) == UNI20_OK)
        host_reuses(address_of(x));
}
