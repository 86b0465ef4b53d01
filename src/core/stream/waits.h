/* Making a stream wait for a set of completions: once for each other stream, at most. */
#ifndef UNI20_CORE_WAITS_H
#define UNI20_CORE_WAITS_H

#include "core/stream/stream.h"

typedef struct uni20__waits {
    uni20_stream *stream;
    uint32_t first_wanted; /* a chain through the stream's peers */
    int64_t dependencies;
    uni20_status status;
    const char *title; /* of the slice that the trace begins after the waits, or NULL */
} uni20__waits;

/* Locks the stream until uni20__waits_issue(). */
uni20__waits uni20__waits_begin(uni20_stream *stream);

/* The completion must stay alive until uni20__waits_keep(). */
void uni20__waits_add(uni20__waits *waits, uni20_completion *completion);

/* Retains the completions that need a wait. Call it once, after the last add. */
void uni20__waits_keep(const uni20__waits *waits);

uni20_status uni20__waits_issue(uni20__waits *waits);

/* With the stream locked: whether its next work follows the completion already. */
static inline bool uni20__stream_follows(const uni20_stream *stream,
                                         const uni20_completion *completion)
{
    uint32_t index = completion->stream->slot.index;
    return completion->stream == stream || uni20__known_finished(completion) ||
           (index < stream->peer_count && stream->peers[index].waited >= completion->sequence);
}

/* Whether the device's streams can wait for the completion. */
static inline bool uni20__can_wait_for(const uni20_device *device,
                                       const uni20_completion *completion)
{
    uni20_device_kind kind = completion->stream->device->properties.kind;
    return !kind || kind == device->properties.kind;
}

uni20_status uni20__check_same_kind(const uni20_device *device, const uni20_completion *completion,
                                    const char *role);

#endif
