/* While a graph is recorded, each buffer has a shadow: a buffer over the same memory, with a ledger
 * of its own. A lease on a recording stream is a lease of the shadow, so the usual code orders the
 * graph's streams, and the real ledger is untouched. At the end, the shadows' ledgers tell what a
 * replay must lease. */
#ifndef UNI20_CORE_SHADOW_H
#define UNI20_CORE_SHADOW_H

#include "core/memory/buffer.h"
#include "core/stream/stream.h"

/* Points the claims at their buffers' shadows. */
UNI20__SELDOM uni20_status uni20__shadows_claim(uni20__recording *recording, uni20__claim *claims,
                                                int64_t count);

/* What a replay must lease, for uni20__free(): a write of `token`, and then the real buffers. */
uni20_status uni20__shadows_summarize(uni20__claim **claims, int64_t *count,
                                      const uni20__recording *recording, uni20_buffer token);

/* Deletes the shadows, but still keeps the real buffers. */
void uni20__shadows_end(uni20__recording *recording);

/* Lets the real buffers go. May run deleters. */
void uni20__shadows_release(uni20__recording *recording);

#endif
