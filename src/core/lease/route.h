/* Where a group of leases really goes: streams that only stand for something else. */
#ifndef UNI20_CORE_ROUTE_H
#define UNI20_CORE_ROUTE_H

#include "core/lease/shadow.h"
#include "core/stream/automatic.h"

/* The lane for a group of leases. Any choice is right; a good one is quick. */
__attribute__((noinline)) uni20_stream *
uni20__lanes_choose(uni20__lanes *lanes, const uni20__claim *claims, int64_t count);

/* Checks the stream as uni20__stream_check_ready() does. Replaces an automatic stream by a lane,
 * and on a recording stream the claims' buffers by their shadows. */
static inline uni20_status uni20__route(uni20_stream **stream, uni20__claim *claims, int64_t count)
{
    uni20_status status = uni20__stream_check(*stream);
    if (status)
        return status;
    if ((*stream)->recording)
        return uni20__shadows_claim((*stream)->recording, claims, count);
    if ((*stream)->lanes)
        *stream = uni20__lanes_choose((*stream)->lanes, claims, count);
    return uni20__stream_check_capture(*stream);
}

#endif
