/* A device's automatic stream. It hands each lease group to one of its lanes, which are ordinary
 * streams. Its own queue takes only allocations, so that a new buffer never waits for other work.
 */
#ifndef UNI20_CORE_AUTOMATIC_H
#define UNI20_CORE_AUTOMATIC_H

#include "core/stream/stream.h"

typedef struct uni20__lanes {
    atomic_uint turn; /* the lane that independent work tries next */
    unsigned count;
    uni20_stream *streams[];
} uni20__lanes;

/* Holding no lock. NULL is ignored. */
void uni20__lanes_destroy(uni20__lanes *lanes);

#endif
