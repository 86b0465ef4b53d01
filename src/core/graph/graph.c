/* Recording, replaying and destroying graphs. */
#include <uni20/graph.h>

#include "base/memory.h"
#include "core/lease/shadow.h"
#include "core/memory/storage.h"

enum {
    /* Ending a capture cannot be tried twice, so this much is kept free for the graph. */
    ROOM_FOR_A_GRAPH = 64 * 1024 * 1024
};

struct uni20_graph {
    uni20__recording recording; /* its lock guards the rest */
    uni20_device *device;
    /* Holds nothing. Each replay writes it, which puts replays in order, and its deleter frees the
     * graph once they are over. */
    uni20_buffer token;

    /* While it is recorded. */
    uni20_stream *origin;    /* the first stream; the others follow through `next_recording` */
    uni20_completion *start; /* where the other streams branch off */

    /* Once that has ended well. */
    void *executable;
    uni20__claim *claims;
    int64_t claim_count;
};

static uni20_status add_stream(uni20_stream **stream, uni20_graph *graph)
{
    uni20_stream *origin = graph->origin;
    uni20_stream *made;
    uni20_status status = uni20__stream_create_owned(&made, graph->device, UNI20__STREAM_RECORDING);
    if (status)
        return status;
    made->recording = &graph->recording;
    UNI20__DRIVE_OR_RETRY(status, graph->device, capture_begin, made->native,
                          origin ? origin->native : NULL);
    if (!status && origin)
        status = uni20__stream_wait(made, graph->start);
    if (status) {
        uni20__stream_destroy(made);
        return status;
    }
    made->next_recording = origin ? origin->next_recording : NULL;
    *(origin ? &origin->next_recording : &graph->origin) = made;
    *stream = made;
    return UNI20_OK;
}

static uni20_status join_streams(uni20_stream *origin)
{
    uni20_status status = UNI20_OK;
    for (uni20_stream *each = origin->next_recording; each && !status;
         each = each->next_recording) {
        uni20_completion *tail;
        if ((status = uni20__completion_record(&tail, each)))
            break;
        status = uni20__stream_wait(origin, tail);
        uni20__completion_release(tail);
    }
    return status;
}

/* Ends the capture whatever fails. Without `keep`, what was recorded is thrown away. */
static uni20_status end_capture(uni20_graph *graph, bool keep)
{
    uni20_status status = join_streams(graph->origin);
    if (!status && keep)
        status = uni20__shadows_summarize(&graph->claims, &graph->claim_count, &graph->recording,
                                          graph->token);
    if (!status && keep)
        status = uni20__shortage_prevent(graph->device, ROOM_FOR_A_GRAPH);
    if (!status && keep)
        return UNI20__DRIVE(graph->device, capture_end, &graph->executable, graph->origin->native);
    uni20__saved_error saved;
    uni20__error_save(&saved);
    (void)UNI20__DRIVE(graph->device, capture_end, NULL, graph->origin->native);
    uni20__error_restore(&saved);
    return status;
}

/* Holding no lock, since a stream's scratch goes with it, and that may run deleters. */
static void destroy_streams(uni20_stream *origin, uni20_stream *allocator)
{
    for (uni20_stream *each; (each = origin);) {
        origin = each->next_recording;
        uni20__stream_destroy(each);
    }
    if (allocator)
        uni20__stream_destroy(allocator);
}

static uni20_status check_no_lease(const uni20_graph *graph)
{
    for (uni20_stream *each = graph->origin; each; each = each->next_recording)
        if (each->users > 1)
            return uni20__fail(UNI20_ERROR_BUSY, "a lease on the graph's %s is still live",
                               uni20__stream_label(each).text);
    return UNI20_OK;
}

/* With the graph locked; unlocks it. */
static uni20_status stop_recording(uni20_graph *graph, bool keep)
{
    uni20_stream *origin = graph->origin;
    uni20_stream *allocator = graph->recording.allocator;
    uni20__buffer *temporaries = graph->recording.temporaries;
    graph->recording.temporaries = NULL;
    uni20_status status = origin ? end_capture(graph, keep) : UNI20_OK;
    uni20__shadows_end(&graph->recording);
    uni20_completion_release(graph->start);
    graph->start = NULL;
    graph->origin = graph->recording.allocator = NULL;
    pthread_mutex_unlock(&graph->recording.lock);
    uni20__temporaries_destroy(temporaries);
    destroy_streams(origin, allocator);
    return status;
}

/* The token's deleter. */
static void free_graph(void *context)
{
    uni20_graph *graph = context;
    if (graph->executable)
        graph->device->driver->graph_destroy(graph->device->context, graph->executable);
    uni20__pinned_let_go(graph->recording.pinned);
    pthread_mutex_destroy(&graph->recording.lock);
    uni20__free(graph->claims);
    uni20__free(graph);
}

/* With the graph locked. Leaves the thread's message alone. */
static void destroy(uni20_graph *graph)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    (void)stop_recording(graph, false);
    uni20__shadows_release(&graph->recording);
    if (graph->token.id)
        (void)uni20__buffer_destroy(graph->token, UNI20__OWNED_BY_HANDLE);
    else
        free_graph(graph);
    uni20__error_restore(&saved);
}

static uni20_status start_recording(uni20_graph *graph)
{
    uni20_wrap_options options = {sizeof options, .deleter = free_graph, .context = graph};
    uni20_stream *origin = NULL;
    uni20_status status = uni20__buffer_wrap(&graph->token, graph->device, NULL, 0, 1, &options,
                                             UNI20__OWNED_BY_HANDLE);
    if (status || (status = uni20__stream_create(&graph->recording.allocator, graph->device)) ||
        (status = add_stream(&origin, graph)))
        return status;
    return uni20__completion_record(&graph->start, origin);
}

uni20_status uni20_graph_begin(uni20_graph **graph, uni20_stream **stream, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    if (!graph || !stream)
        return uni20__fail_null(graph ? "stream" : "graph");
    uni20_graph *made = uni20__calloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    pthread_mutex_init(&made->recording.lock, NULL);
    made->device = device;
    if ((status = start_recording(made))) {
        pthread_mutex_lock(&made->recording.lock);
        destroy(made);
        return status;
    }
    *graph = made;
    *stream = made->origin;
    return UNI20_OK;
}

static uni20_status check_recording(const uni20_graph *graph)
{
    if (!graph->origin)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "the graph's recording has ended");
    return UNI20_OK;
}

uni20_status uni20_graph_add_stream(uni20_stream **stream, uni20_graph *graph)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!graph || !stream)
        return uni20__fail_null(graph ? "stream" : "graph");
    pthread_mutex_lock(&graph->recording.lock);
    if (!(status = check_recording(graph)))
        status = add_stream(stream, graph);
    pthread_mutex_unlock(&graph->recording.lock);
    return status;
}

uni20_status uni20_graph_end(uni20_graph *graph)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!graph)
        return uni20__fail_null("graph");
    pthread_mutex_lock(&graph->recording.lock);
    if ((status = check_recording(graph)) || (status = check_no_lease(graph))) {
        pthread_mutex_unlock(&graph->recording.lock);
        return status;
    }
    status = stop_recording(graph, !graph->recording.fault && !graph->device->failed);
    if (uni20__device_health(graph->device))
        return UNI20_ERROR_DEVICE_FAILED;
    if (graph->recording.fault)
        return uni20__fail(graph->recording.fault, "the recording is incomplete, after %s",
                           graph->recording.fault_message);
    return status;
}

static uni20_status replay_locked(uni20_stream *stream, uni20_graph *graph)
{
    if (!graph->executable)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "the graph's recording %s",
                           graph->origin ? "has not ended" : "failed");
    if (graph->recording.uses_host_memory)
        stream = uni20__stream_for_host_memory(stream);
    uni20__submission submission;
    uni20_status status =
        uni20__submission_begin_kept(&submission, stream, graph->claims, graph->claim_count);
    if (status)
        return status;
    UNI20__DRIVE_OR_RETRY(status, graph->device, graph_launch, submission.stream->native,
                          graph->executable);
    return uni20__submission_end(&submission, status, NULL);
}

uni20_status uni20_graph_replay(uni20_stream *stream, uni20_graph *graph)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__stream_check(stream)) ||
        (status = uni20__stream_check_eager(stream, "a replay")))
        return status;
    if (!graph)
        return uni20__fail_null("graph");
    if (graph->device != stream->device)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "graph is on %s, but the stream is on %s",
                           graph->device->name, stream->device->name);
    /* The graph keeps every buffer, so no deleter runs under this lock. */
    pthread_mutex_lock(&graph->recording.lock);
    status = replay_locked(stream, graph);
    pthread_mutex_unlock(&graph->recording.lock);
    return status;
}

uni20_status uni20_graph_destroy(uni20_graph *graph)
{
    uni20_status status = uni20__enter(__func__);
    if (status || !graph)
        return status;
    pthread_mutex_lock(&graph->recording.lock);
    if ((status = check_no_lease(graph)))
        pthread_mutex_unlock(&graph->recording.lock);
    else
        destroy(graph);
    return status;
}
