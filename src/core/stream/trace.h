/* UNI20_TRACE: a timeline of what the streams did, in the JSON format that Perfetto opens.
 *
 * A mark is a timestamp that a stream takes when it gets there, so the times are those of the work
 * and not of its submission. Each mark ends the stream's open slice, and may begin another. A mark
 * never fails or changes the thread's message: one that cannot be made is left out.
 *
 * The callers test `stream->traced`, which is all that tracing costs when it is off. */
#ifndef UNI20_CORE_TRACE_H
#define UNI20_CORE_TRACE_H

#include "core/core.h"

/* A stream's part in the trace. Guarded by its lock. */
typedef struct uni20__track {
    uint64_t last_mark; /* marks count from 1 */
    bool slice_open;
} uni20__track;

typedef struct uni20__trace_text {
    char text[320];
} uni20__trace_text;

/* Sets `device->traced` if the variable is set. UNI20_ERROR_IO if the file cannot be made. */
uni20_status uni20__trace_attach(uni20_device *device);

/* Writes out the device's marks. Its work is over. UNI20_ERROR_IO if a write has ever failed. */
uni20_status uni20__trace_detach(uni20_device *device);

/* Writes out the marks that the streams have passed; with `flush`, as far as the file. */
UNI20__SELDOM void uni20__trace_collect(bool flush);

/* The rest need the stream's lock. */

UNI20__SELDOM void uni20__trace_begin(uni20_stream *stream, const char *title);

/* Ends the open slice, or else draws an instant for the running call. An arrow comes to it from
 * the mark `arrow_from`, unless that is 0. Gives the mark's number, or 0. */
UNI20__SELDOM uint64_t uni20__trace_end(uni20_stream *stream, uint64_t arrow_from);

#endif
