#include "core/loan.h"

#include "base/memory.h"
#include "core/storage.h"
#include "core/stream.h"

/* Taken before a stream's or a buffer's lock. It is held while a lease ends, so that a thread that
 * has had it never meets a lease that another thread is still ending. */
static pthread_mutex_t overdue_lock = PTHREAD_MUTEX_INITIALIZER;
static uni20__loan *overdue;
static atomic_bool any_overdue;

uni20_status uni20__loan_check_stream(const uni20_stream *stream)
{
    uni20_status status = uni20__stream_check(stream);
    if (status || (status = uni20__stream_check_eager(stream, "an export")))
        return status;
    if (stream->lanes)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "the automatic stream is not one queue; give the consumer's own stream");
    if (stream->thread)
        return uni20__fail(UNI20_ERROR_WRONG_THREAD,
                           "the stream is a cudaStreamPerThread, but a deleter may run on any "
                           "thread; let the consumer work on another stream");
    return UNI20_OK;
}

void uni20__loan_begin(uni20__loan *loan)
{
    uni20__buffer *buffer;
    uni20__hold *hold = uni20__hold_lock(&buffer, &loan->access.lease);
    hold->lent = true;
    loan->whole = uni20__whole(buffer);
    loan->stream = hold->stream;
    (void)uni20__buffer_unlock(buffer);
}

static bool is_live(const uni20__loan *loan)
{
    return loan->access.lease.buffer != 0;
}

/* A release that loses the device has marked it, so the next call on it reports that. */
static void try_release(uni20__loan *loan)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    (void)uni20__enter("uni20_dlpack (the deleter of an export)");
    (void)uni20__release_all((uni20_access *[]){&loan->access}, 0, 1);
    uni20__error_restore(&saved);
}

static void make_overdue(uni20__loan *loan)
{
    ++loan->stream->users;
    uni20__take_lock(&loan->whole->slot.lock);
    ++loan->whole->leases;
    uni20__unlock(&loan->whole->slot.lock);

    pthread_mutex_lock(&overdue_lock);
    loan->next = overdue;
    overdue = loan;
    any_overdue = true;
    pthread_mutex_unlock(&overdue_lock);
}

void uni20__loan_return(uni20__loan *loan)
{
    /* The lease is the parent's, and a lock may be held by a thread that the child lacks. */
    if (uni20__is_forked())
        return;
    try_release(loan);
    if (is_live(loan))
        make_overdue(loan);
    else
        uni20__free(loan);
}

void uni20__loans_end_overdue(void)
{
    if (!any_overdue)
        return;
    pthread_mutex_lock(&overdue_lock);
    for (uni20__loan *loan = overdue; loan; loan = loan->next)
        try_release(loan);
    pthread_mutex_unlock(&overdue_lock);
}

static uni20__loan *take_ended(void)
{
    uni20__loan *ended = NULL;
    pthread_mutex_lock(&overdue_lock);
    for (uni20__loan **link = &overdue, *loan; (loan = *link);) {
        if (is_live(loan)) {
            link = &loan->next;
            continue;
        }
        *link = loan->next;
        loan->next = ended;
        ended = loan;
    }
    any_overdue = overdue != NULL;
    pthread_mutex_unlock(&overdue_lock);
    return ended;
}

void uni20__loans_collect(void)
{
    if (!any_overdue)
        return;
    uni20__loans_end_overdue();
    for (uni20__loan *loan = take_ended(), *next; loan; loan = next) {
        next = loan->next;
        uni20__stream_unuse(loan->stream);
        uni20__storage_let_go(loan->whole);
        uni20__free(loan);
    }
}
