/* Gates hold a stream shut, so that a test decides what has finished and what has not.
 *
 * A gate gives up after a time limit and fails the test, which is how a call that should not block
 * is caught. While one is shut on a GPU, avoid what waits for the whole device: cudaFree, freeing
 * pinned memory, and a stream's first use. One thread at a time may shut gates. */
#ifndef TESTS_SUPPORT_GATE_H
#define TESTS_SUPPORT_GATE_H

#include <uni20/stream.h>

UNI20__BEGIN_DECLS

typedef struct gate gate;

/* For TEST_IF. Every test that shuts a gate needs one of these. */
const char *needs_gates(void);
const char *needs_gpu_gates(void);
const char *needs_linalg_gates(void);

/* Readies a stream that did not come from test_stream(). Call it before any gate is shut. */
void gate_prepare(uni20_stream *stream);

/* Holds back the stream's later work, until the gate is opened or the test ends. */
gate *gate_shut(uni20_stream *stream);

void gate_open(gate *shut);

/* Opens the gate from another thread, a little later. A call that must block for the gate is
 * tested by this, then the call, then gate_is_open(). */
void gate_open_soon(gate *shut);

bool gate_is_open(const gate *shut);

/* Opens the test's gates, and fails it if one had given up. The fixture calls this. */
void gate_open_all(void);

/* Whether the stream's work so far stays unfinished for a while. Records a completion. */
bool stream_is_held(uni20_stream *stream);

/* Whether the stream's work so far finishes well before a gate would give up. Records one too. */
bool stream_finishes(uni20_stream *stream);

UNI20__END_DECLS

#endif
