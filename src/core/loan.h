/* A lease that is lent to other people's code, which gives it back through a call that has no
 * status and may come at any time. If the stream is being captured then, nothing can be recorded on
 * it, so the loan is overdue: its lease ends at the first conflict, or sweep of a graveyard, after
 * the capture. */
#ifndef UNI20_CORE_LOAN_H
#define UNI20_CORE_LOAN_H

#include "core/core.h"

/* The start of a block from uni20__malloc(). Only `access` is for the lender. */
typedef struct uni20__loan {
    uni20_access access;
    /* While it is overdue, it keeps these two, so that the end of its lease runs no deleter. */
    struct uni20__buffer *whole;
    uni20_stream *stream;
    struct uni20__loan *next;
} uni20__loan;

/* Refuses what is not one real queue that every thread can name. */
uni20_status uni20__loan_check_stream(const uni20_stream *stream);

/* For a loan whose lease has just been acquired. */
void uni20__loan_begin(uni20__loan *loan);

/* The rest leave the thread's message alone. */

/* Ends the lease and frees the block, now or later. May run deleters. */
void uni20__loan_return(uni20__loan *loan);

/* Ends the leases of the overdue loans whose captures are over. No stream or buffer may be locked.
 */
UNI20__SELDOM void uni20__loans_end_overdue(void);

/* The same, and frees those loans. May run deleters. */
void uni20__loans_collect(void);

#endif
