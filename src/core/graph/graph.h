/* A graph, and its recording.
 *
 * While it is recorded, each buffer has a shadow: a buffer over the same memory, with a ledger of
 * its own. A lease on a recording stream is a lease of the shadow, so the usual code orders the
 * graph's streams, and the real ledger is untouched. At the end, the shadows' ledgers tell what a
 * replay must lease. */
#ifndef UNI20_CORE_GRAPH_H
#define UNI20_CORE_GRAPH_H

#include <uni20/graph.h>

#include "core/memory/buffer.h"
#include "core/stream/stream.h"

typedef struct uni20__shadow {
    uni20__range key; /* the real buffer's handle, as a range of one */
    uni20__buffer *real;
    uni20__buffer *copy; /* NULL once the recording has ended */
    struct uni20__shadow *next;
} uni20__shadow;

struct uni20_graph {
    pthread_mutex_t lock; /* taken before all others; guards the rest */
    uni20_device *device;
    /* Holds nothing. Each replay writes it, which puts replays in order, and its deleter frees the
     * graph once they are over. */
    uni20_buffer token;
    uni20__shadow *shadows; /* each of a whole keeps the real one, as a lease would */

    atomic_bool uses_host_memory; /* it has transfers or host functions */

    /* While it is recorded. */
    uni20_stream *origin;    /* the first stream; the others follow through `next_recording` */
    uni20_stream *allocator; /* a real stream, since memory is allocated at once */
    uni20_completion *start; /* where the other streams branch off */
    uni20__range *by_handle;
    _Atomic uni20_status fault; /* some work may be recorded in part */
    char fault_message[UNI20__MESSAGE_SIZE];

    /* Once that has ended well. */
    void *executable;
    uni20__claim *claims;
    int64_t claim_count;
};

/* graph.c */

/* Remembers the thread's message: the recording cannot end well. */
UNI20__SELDOM void uni20__graph_spoil(uni20_graph *graph, uni20_status status);

/* shadow.c */

/* Points the claims at their buffers' shadows. */
UNI20__SELDOM uni20_status uni20__shadows_claim(uni20_graph *graph, uni20__claim *claims,
                                                int64_t count);

/* Sets the graph's `claims`. */
uni20_status uni20__shadows_summarize(uni20_graph *graph);

/* Deletes the shadows, but still keeps the real buffers. */
void uni20__shadows_end(uni20_graph *graph);

/* Lets the real buffers go. May run deleters. */
void uni20__shadows_release(uni20__shadow *shadows);

#endif
