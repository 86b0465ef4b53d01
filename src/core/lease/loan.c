/* Lending leases, and ending the loans that are overdue. */
#include "base/memory.h"
#include "core/memory/storage.h"
#include "core/stream/tail.h"

static pthread_mutex_t overdue_lock = PTHREAD_MUTEX_INITIALIZER; /* no other is taken under it */
static pthread_cond_t put_down = PTHREAD_COND_INITIALIZER;
static uni20__loan *overdue;
static uint64_t searches;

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
    const uni20__buffer *whole = uni20__whole(buffer);
    uni20_stream *stream = loan->stream = hold->stream;
    hold->lent = true;
    (void)uni20__buffer_unlock(buffer);
    /* A lease on the host is never overdue. */
    if (!stream)
        return;
    const uintptr_t start = (uintptr_t)whole->facts.data;
    loan->keys = (uni20__loan_filter){whole, whole->facts.device, stream->native, start,
                                      start + (uintptr_t)whole->facts.bytes};
    loan->stream_device = stream->device;
    uni20__loans_end_overdue((uni20__loan_filter){.native = stream->native});
}

/* The stream's owner may begin a capture at any moment, and would take in the record. So that comes
 * first, and the release then looks for a capture again before it publishes anything. */
static void release(uni20__loan *loan)
{
    uni20_stream *stream = loan->stream;
    uni20_access_completion tail = {0};
    if (stream && !stream->device->failed) {
        if (uni20__stream_check_capture(stream) == UNI20_ERROR_CAPTURING)
            return;
        (void)uni20__tail_record(&tail, stream);
    }
    (void)uni20__release_taking(&loan->access, tail);
}

/* A release that loses the device has marked it, so the next call on it reports that. */
static bool try_to_end(uni20__loan *loan)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    (void)uni20__enter("uni20_dlpack (the deleter of an export)");
    release(loan);
    uni20__error_restore(&saved);
    return !loan->access.lease.buffer;
}

static bool fits(const uni20__loan *loan, const uni20__loan_filter *filter)
{
    const uni20__loan_filter *keys = &loan->keys;
    return filter->whole == keys->whole || filter->device == keys->device ||
           filter->device == loan->stream_device ||
           (filter->native && filter->native == keys->native) ||
           (filter->start < keys->end && keys->start < filter->end);
}

/* With the lock held: a loan that fits, and that has not been tried since the search began. */
static uni20__loan *find(const uni20__loan_filter *filter, uint64_t search)
{
    uni20__loan *loan = overdue;
    while (loan && (loan->tried >= search || !fits(loan, filter)))
        loan = loan->next;
    return loan;
}

static void forget(uni20__loan *loan)
{
    uni20__loan **link = &overdue;
    while (*link != loan)
        link = &(*link)->next;
    *link = loan->next;
    if (!overdue)
        uni20__overdue_hook = NULL;
    uni20__free(loan);
}

/* With the lock held, which it lets go meanwhile. Other threads may be waiting for the loan, and a
 * deleter could be waiting for one of them, so deleters are left for later. */
static void try_again(uni20__loan *loan)
{
    loan->taken = true;
    const uint64_t latest = searches;
    pthread_mutex_unlock(&overdue_lock);
    uni20__graveyard_hold_deleters(1);
    const bool ended = try_to_end(loan);
    uni20__graveyard_hold_deleters(-1);
    pthread_mutex_lock(&overdue_lock);
    loan->taken = false;
    loan->tried = latest;
    if (ended)
        forget(loan);
    pthread_cond_broadcast(&put_down);
}

static void end_overdue(uni20__loan_filter filter)
{
    pthread_mutex_lock(&overdue_lock);
    const uint64_t search = ++searches;
    for (uni20__loan *loan; (loan = find(&filter, search));) {
        if (loan->taken)
            pthread_cond_wait(&put_down, &overdue_lock);
        else
            try_again(loan);
    }
    pthread_mutex_unlock(&overdue_lock);
}

void uni20__loan_return(uni20__loan *loan)
{
    /* The lease is the parent's, and a lock may be held by a thread that the child lacks. */
    if (uni20__is_forked())
        return;
    if (try_to_end(loan)) {
        uni20__free(loan);
        return;
    }
    pthread_mutex_lock(&overdue_lock);
    loan->taken = false;
    loan->tried = 0;
    loan->next = overdue;
    overdue = loan;
    uni20__overdue_hook = end_overdue;
    pthread_mutex_unlock(&overdue_lock);
}
