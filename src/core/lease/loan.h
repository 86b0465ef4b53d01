/* A lease that is lent to other people's code, which gives it back through a call that has no
 * status and may come at any time. If the stream is being captured then, nothing can be recorded on
 * it, so the loan is overdue. A record may block, so only the calls that an overdue loan concerns
 * try again. */
#ifndef UNI20_CORE_LOAN_H
#define UNI20_CORE_LOAN_H

#include "core/core.h"

/* Selects the loans that fit any field that is set. */
typedef struct uni20__loan_filter {
    const struct uni20__buffer *whole;
    const uni20_device *device; /* the buffer's or the stream's */
    const void *native;         /* not a stream of ours, since each adoption may make a new one */
    uintptr_t start, end;       /* addresses that the whole buffer overlaps */
} uni20__loan_filter;

/* The start of a block from uni20__malloc(). Only `access` is for the lender. */
typedef struct uni20__loan {
    uni20_access access;
    uni20_stream *stream;
    /* Copies, since other threads compare them while the lease ends and its objects go. */
    uni20__loan_filter keys;
    const uni20_device *stream_device;

    /* While it is overdue. */
    bool taken;     /* a thread is trying to end it */
    uint64_t tried; /* the last search that began before a try that failed */
    struct uni20__loan *next;
} uni20__loan;

/* Refuses what is not one real queue that every thread can name. */
uni20_status uni20__loan_check_stream(const uni20_stream *stream);

/* The rest leave the thread's message alone. */

/* For a loan whose lease has just been acquired. */
void uni20__loan_begin(uni20__loan *loan);

/* Ends the lease and frees the block, now or later. May run deleters. */
void uni20__loan_return(uni20__loan *loan);

/* Ends the selected overdue loans whose captures are over, or waits for the thread that is doing
 * so. Runs no deleter. Neither memory, a device, a stream nor a buffer may be locked. */
void uni20__loans_end_overdue(uni20__loan_filter filter);

#endif
