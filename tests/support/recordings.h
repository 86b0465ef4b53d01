/* For wrappers of the driver seam: which streams record a graph, and what each graph touches. Work
 * that is recorded touches nothing until the graph is launched. Streams and graphs are the driver's
 * handles. Every function may be called from any thread. */
#ifndef TESTS_SUPPORT_RECORDINGS_H
#define TESTS_SUPPORT_RECORDINGS_H

#include <stdbool.h>
#include <stddef.h>

/* After the driver's capture_begin. */
void recording_begin(const void *stream, const void *origin);

/* After its capture_end; `graph` is NULL if there is none. Calls `each`, if set, for its streams.
 */
void recording_end(const void *origin, const void *graph, void (*each)(const void *stream));

bool stream_is_recording(const void *stream);

/* Notes a touch for the stream's graph. False if the stream is not recording. */
bool recording_takes(const void *stream, const void *start, size_t bytes, bool write);

/* Calls `touch` with the stream, for each touch of the graph. */
void recording_play(const void *graph, const void *stream,
                    void (*touch)(const void *stream, const void *start, size_t bytes, bool write));

/* The stream or the graph is being destroyed. */
void recording_forget(const void *handle);

#endif
