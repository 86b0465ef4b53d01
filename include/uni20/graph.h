/** @file
 * Graphs: record a sequence of operations and leased kernels once, and replay it at a fraction of
 * the cost of launching each one.
 *
 *     uni20_graph_begin(&graph, &recorder, device);
 *     uni20_add(recorder, z, x, y);      // recorded, not run
 *     uni20_graph_end(graph);
 *     uni20_graph_replay(stream, graph);
 *
 * docs/batching.md has the rules.
 */
#ifndef UNI20_GRAPH_H
#define UNI20_GRAPH_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

/** A recorded sequence of work. It is a CUDA graph on a GPU, and a list of tasks on the host. */
typedef struct uni20_graph uni20_graph;

/** Starts to record a graph, and gives the stream to record on. Work submitted to that stream is
 * recorded instead of run. Leases order it within the graph, and it conflicts with nothing
 * outside. A call that cannot be recorded, such as one that waits for its result, returns
 * UNI20_ERROR_CAPTURING, and the recording can continue. The calling thread does not wait.
 *
 * You own the graph until uni20_graph_destroy(). The graph owns the stream, which must not be used
 * after uni20_graph_end() or uni20_graph_destroy(). */
uni20_status uni20_graph_begin(uni20_graph **graph, uni20_stream **stream, uni20_device *device);

/** Gives another stream to record on. In a replay, its work may overlap that of the graph's other
 * streams. The graph owns this stream too. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_INVALID_ARGUMENT if the recording has ended. */
uni20_status uni20_graph_add_stream(uni20_stream **stream, uni20_graph *graph);

/** Ends the recording. No other thread may be recording into the graph. The calling thread waits
 * while CUDA prepares the graph.
 *
 * Returns UNI20_ERROR_BUSY while a lease on one of the graph's streams is live; the recording then
 * continues. Returns UNI20_ERROR_INVALID_ARGUMENT if the recording has already ended. After any
 * other error, such as that of work which failed while it was being recorded, the graph can only be
 * destroyed. */
uni20_status uni20_graph_end(uni20_graph *graph);

/** Runs the graph on a stream, as one operation. The replay leases every buffer that the graph
 * reads or writes, and runs after the graph's earlier replays. The calling thread does not wait.
 *
 * Returns UNI20_ERROR_BUSY if a caller holds a conflicting lease, UNI20_ERROR_WRONG_DEVICE if the
 * stream is on another device, and UNI20_ERROR_INVALID_ARGUMENT unless uni20_graph_end() has
 * succeeded. */
uni20_status uni20_graph_replay(uni20_stream *stream, uni20_graph *graph);

/** Destroys a graph, abandoning its recording if that has not ended. NULL is ignored. Replays that
 * are under way still finish. Until this call, the graph keeps the memory of every buffer that it
 * uses, even a destroyed one, and the pinned allocations of its transfers. The calling thread does
 * not wait, except as uni20_pinned_free() may if such an allocation is freed now.
 *
 * Returns UNI20_ERROR_BUSY while a lease on one of the graph's streams is live. */
uni20_status uni20_graph_destroy(uni20_graph *graph);

UNI20__END_DECLS

#endif
