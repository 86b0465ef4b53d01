/* Deferred streams. Releases on such a stream share one completion, whose event is recorded only
 * when somebody needs it. From then on it is no longer shared, so the record follows the work of
 * every release that published it. A caller never holds such a completion.
 *
 * Those who need the record may hold their own stream's lock, so it is made under another. */
#ifndef UNI20_CORE_DEFERRAL_H
#define UNI20_CORE_DEFERRAL_H

#include "base/lock.h"
#include "core/stream/completion.h"

typedef struct uni20__deferral {
    bool enabled;
    uni20_completion *latest; /* retained, or NULL; guarded by the stream's lock */
    uni20__lock lock;         /* guards the rest, and late records; no other is taken under it */
    bool ended;               /* the stream's native handle is gone */
    int64_t events_recorded;
} uni20__deferral;

static inline bool uni20__is_recorded(const uni20_completion *completion)
{
    return atomic_load(&completion->state) == UNI20__RECORDED;
}

/* These four are for a pinned completion. */

/* Records its event, unless that has been done or the work is known to be over. It blocks while the
 * stream's queue is full. After a failure it may be tried again. */
uni20_status uni20__deferral_record(uni20_completion *completion);

static inline uni20_status uni20__deferral_settle(uni20_completion *completion)
{
    return uni20__is_recorded(completion) ? UNI20_OK : uni20__deferral_record(completion);
}

/* Never blocks, and so cannot record. It asks whether the stream is idle, and has the stream's next
 * release make the record. Either way, a caller who keeps asking will see the work finish. */
uni20_status uni20__deferral_query(uni20_completion *completion);

/* For when the event is of no use: waits until the stream is idle, or the driver gives up. */
void uni20__deferral_outlast(uni20_completion *completion);

/* For a stream that is being removed. */
void uni20__deferral_end(uni20_stream *stream);

#endif
