/* The steps that callers' leases and operations' leases share. */
#ifndef UNI20_CORE_LEASE_H
#define UNI20_CORE_LEASE_H

#include "core/memory/buffer.h"
#include "core/stream/waits.h"

/* group.c: starting leases. */

typedef struct uni20__group {
    uni20__claim *first; /* in the order of the locks; claims of one whole are adjacent */
    uni20__waits waits;  /* its stream is NULL for sync leases */
    bool kept;           /* set by the caller: destroyed buffers may be leased */
    uni20__trace_text title;
} uni20__group;

/* Locks the stream, if there is one, and the claims' buffers, at a moment when the leases can all
 * be granted. It waits out operations that are in the way. After a failure nothing is locked. */
uni20_status uni20__group_lock(uni20__group *group, uni20__claim *claims, int64_t count,
                               uni20_stream *stream);

/* Counts the leases as held, stamps them, and notes what the stream must wait for. */
void uni20__group_grant(uni20__group *group, uni20__holder holder);

/* Unlocks the buffers, and only then issues the waits, which may block. If that fails, the leases
 * that were granted are still held. */
uni20_status uni20__group_unlock(uni20__group *group);

/* conflict.c: with the buffer locked. */

/* Whether a lease of this holder's is in the way of a new one. */
bool uni20__conflicts(const uni20__buffer *buffer, uni20__holder holder, bool write);

/* UNI20_ERROR_BUSY, with a message that says who holds the lease that is in the way. */
UNI20__SELDOM uni20_status uni20__report_conflict(const uni20__claim *claim);

/* publish.c: ending leases. */

/* What a lease leaves behind. */
typedef struct uni20__outcome {
    uni20_completion *completion; /* NULL if the work is over */
    bool follows;                 /* it is known to come after the lease's waits */
    bool synchronized;            /* the caller says that the lease's stream has been idle */
    bool lost;                    /* the work could be neither recorded nor waited for */
} uni20__outcome;

/* With the buffer locked: enters the outcome in the ledger, ends the lease, and unlocks. If the
 * ledger cannot take the completion it waits for it instead, and sets `lost` if that fails.
 * Returns what uni20__buffer_unlock() does. */
bool uni20__lease_end(uni20__buffer *buffer, uni20__holder holder, bool write, uint64_t stamp,
                      uni20__outcome *outcome);

/* release.c */

/* Ends a live lease under which nothing was done. Leaves the thread's message alone. */
UNI20__SELDOM void uni20__abandon(uni20_access *access);

#endif
