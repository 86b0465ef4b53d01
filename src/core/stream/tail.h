/* A stream's tail, as a release publishes it: a completion, or the fact that the stream was idle.
 */
#ifndef UNI20_CORE_TAIL_H
#define UNI20_CORE_TAIL_H

#include "core/stream/stream.h"

/* Records the tail. If that fails it synchronizes the stream, and gives a tail with no completion.
 * If that fails too the device is lost, and the tail is empty. The caller owns the completion. */
uni20_status uni20__tail_record(uni20_access_completion *tail, uni20_stream *stream);

/* The same for a tail that only this call's ledgers get, so that its record may be deferred. */
uni20_status uni20__tail_defer(uni20_access_completion *tail, uni20_stream *stream);

/* The same, if it can be done without blocking. Any locks may be held. */
bool uni20__tail_try_share(uni20_access_completion *tail, uni20_stream *stream);

/* Records or defers the tail after work whose outcome was `status`. A failure of the work keeps
 * its message. */
uni20_status uni20__tail_after(uni20_access_completion *tail, uni20_stream *stream, bool may_defer,
                               uni20_status status);

/* Whether the tail was taken on this stream, after its point `sequence`. */
static inline bool uni20__tail_follows(const uni20_access_completion *tail,
                                       const uni20_stream *stream, uint64_t sequence)
{
    return tail->stream == stream->slot.index && tail->sequence > sequence;
}

#endif
