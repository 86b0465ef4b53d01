/** @file
 * Graphs: record operations and leased kernels once, and replay them at a fraction of the cost of
 * their launches. docs/batching.md has the rules.
 */
#ifndef UNI20_GRAPH_H
#define UNI20_GRAPH_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

/** Recorded work: a CUDA graph on a GPU, and a list of tasks on the host. */
typedef struct uni20_graph uni20_graph;

/** Starts to record a graph, without blocking, and gives the stream to record on. Work given to
 * that stream does not run, and conflicts with nothing outside the graph; leases order it within. A
 * call that cannot be recorded, such as one that blocks, returns UNI20_ERROR_CAPTURING and leaves
 * the recording whole.
 *
 * The caller owns the graph until uni20_graph_destroy(). The graph owns the stream, which is gone
 * after uni20_graph_end() or uni20_graph_destroy(). */
uni20_status uni20_graph_begin(uni20_graph **graph, uni20_stream **stream, uni20_device *device);

/** Gives another stream to record on, whose work may run beside the others'. The graph owns it, as
 * it does the first. Does not block. Returns UNI20_ERROR_INVALID_ARGUMENT if the recording has
 * ended. */
uni20_status uni20_graph_add_stream(uni20_stream **stream, uni20_graph *graph);

/** Ends the recording, which no other thread may be adding to. It blocks while CUDA prepares the
 * graph. Returns UNI20_ERROR_BUSY, and goes on recording, while a lease on one of its streams is
 * live; and UNI20_ERROR_INVALID_ARGUMENT if it has ended. After any other error, such as that of
 * work that failed while it was being recorded, the graph can only be destroyed. */
uni20_status uni20_graph_end(uni20_graph *graph);

/** Runs the graph as one operation, without blocking. It leases all that the graph reads and
 * writes, and follows the graph's earlier replays. Returns UNI20_ERROR_BUSY if a caller holds a
 * conflicting lease, UNI20_ERROR_WRONG_DEVICE for another device's stream, and
 * UNI20_ERROR_INVALID_ARGUMENT unless the recording has ended well. */
uni20_status uni20_graph_replay(uni20_stream *stream, uni20_graph *graph);

/** Destroys the graph without blocking, or abandons its recording; NULL is ignored. Replays under
 * way still finish. The graph has kept the memory of every buffer that it uses, even of destroyed
 * ones, until now. Returns UNI20_ERROR_BUSY while a lease on one of its streams is live. */
uni20_status uni20_graph_destroy(uni20_graph *graph);

UNI20__END_DECLS

#endif
