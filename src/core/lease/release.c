/* Ending a caller's leases.
 *
 * Names in parentheses are the functions behind the macros of <uni20/access.h>. */
#include "core/lease/lease.h"
#include "core/memory/storage.h"
#include "core/stream/tail.h"

/* How one or more leases end. */
typedef struct ending {
    enum {
        AT_TAIL,
        WITH_COMPLETION,
        SYNCHRONIZED,
        UNUSED /* nothing was done under it */
    } how;
    uni20_completion *given;
    uni20_access_completion tail; /* serves every lease that it follows */
    bool owns_tail;
    const uni20_stream *checked; /* known not to be capturing */
} ending;

static void forget_tail(ending *end)
{
    if (end->owns_tail && end->tail.completion)
        uni20__completion_release(end->tail.completion);
    end->tail = (uni20_access_completion){0};
    end->owns_tail = true;
}

/* Any other failure of the check is left for the record to meet. */
static uni20_status check_not_capturing(ending *end, uni20_stream *stream)
{
    if (end->checked == stream || end->how == UNUSED || stream->device->failed ||
        !uni20__stream_is_nameable(stream))
        return UNI20_OK;
    if (uni20__stream_check_capture(stream) == UNI20_ERROR_CAPTURING)
        return UNI20_ERROR_CAPTURING;
    end->checked = stream;
    return UNI20_OK;
}

static bool needs_new_tail(const ending *end, const uni20__hold *hold)
{
    return end->how == AT_TAIL && hold->stream &&
           !uni20__tail_follows(&end->tail, hold->stream, hold->sequence);
}

/* Unless a deferred stream has a completion to share, this may block, so the buffer is unlocked
 * meanwhile. The lease is still counted. */
static void take_new_tail(ending *end, uni20__buffer *buffer, uni20_stream *stream)
{
    if (!end->tail.completion && uni20__tail_try_share(&end->tail, stream)) {
        end->owns_tail = true;
        return;
    }
    uni20__lock *lock = &uni20__whole(buffer)->slot.lock;
    uni20__unlock(lock);
    forget_tail(end);
    (void)uni20__tail_defer(&end->tail, stream);
    uni20__take_lock(lock);
}

static uni20__outcome outcome_of(const ending *end, const uni20__hold *hold)
{
    uni20_completion *given = end->given;
    if (end->how == WITH_COMPLETION)
        return (uni20__outcome){given, .follows = given->stream == hold->stream &&
                                                  given->sequence > hold->sequence};
    if (end->how != AT_TAIL || !hold->stream)
        return (uni20__outcome){.synchronized = end->how == SYNCHRONIZED && hold->stream};
    return (uni20__outcome){end->tail.completion, .follows = true, .lost = !end->tail.sequence};
}

/* For a release that records nothing, which would otherwise end the slice. */
static UNI20__SELDOM void end_slice(uni20_stream *stream)
{
    uni20__take_lock(&stream->slot.lock);
    if (stream->track.slice_open && uni20__stream_is_nameable(stream))
        (void)uni20__trace_end(stream, 0);
    uni20__unlock(&stream->slot.lock);
}

/* With the buffer locked; unlocks it. `hold` is a copy of the record at `slot`. */
static uni20_status finish(ending *end, uni20__buffer *buffer, const uni20__hold *hold,
                           int32_t slot)
{
    if (needs_new_tail(end, hold))
        take_new_tail(end, buffer, hold->stream);
    uni20__holds_give_back(&buffer->holds, slot);
    uni20__outcome outcome = outcome_of(end, hold);
    uni20__buffer *whole = uni20__whole(buffer);
    uni20_status status = uni20__device_health(buffer->facts.device);
    bool dead = uni20__lease_end(buffer, UNI20__CALLER, hold->write, hold->stamp, &outcome);
    if (outcome.lost)
        status = UNI20_ERROR_DEVICE_FAILED;
    if (hold->stream) {
        if (hold->stream->traced && end->how != AT_TAIL)
            end_slice(hold->stream);
        status = status ? status : uni20__device_health(hold->stream->device);
        uni20__stream_unuse(hold->stream);
    }
    if (dead)
        uni20__storage_bury(whole);
    return status;
}

static uni20_status report_stale(const char *role)
{
    return uni20__fail(UNI20_ERROR_STALE, "%s is a stale copy of a lease that has ended", role);
}

static uni20_status release(ending *end, uni20_access *access)
{
    if (!access)
        return uni20__fail_null("access");
    if (!access->lease.buffer)
        return UNI20_OK;
    uni20__buffer *buffer;
    uni20__hold *record = uni20__hold_lock(&buffer, &access->lease);
    if (!record)
        return report_stale("access");
    uni20__hold hold = *record;
    uni20_status status = hold.stream ? check_not_capturing(end, hold.stream) : UNI20_OK;
    if (!status && hold.stream && (end->how == WITH_COMPLETION || end->how == SYNCHRONIZED))
        status = uni20__stream_check_eager(hold.stream, "a release without a record");
    if (!status && needs_new_tail(end, &hold) && !hold.stream->device->failed)
        status = uni20__stream_check_thread(hold.stream);
    if (status) {
        uni20__buffer_unlock(buffer);
        return status;
    }
    record->ending = true;
    int32_t slot = (int32_t)access->lease.slot;
    uni20__access_clear(access);
    return finish(end, buffer, &hold, slot);
}

static uni20_status release_one(const char *call, uni20_access *access, ending end)
{
    uni20_status status = uni20__enter(call);
    if (!status)
        status = release(&end, access);
    forget_tail(&end);
    return status;
}

void uni20__abandon(uni20_access *access)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    (void)release(&(ending){.how = UNUSED}, access);
    uni20__error_restore(&saved);
}

uni20_status uni20__release_all(uni20_access *const *first, size_t stride, int64_t count)
{
    ending end = {.how = AT_TAIL};
    uni20_status outcome = UNI20_OK;
    uni20__saved_error saved;
    for (int64_t i = 0; i < count; ++i) {
        uni20_access *const *access = (const void *)((const char *)first + (size_t)i * stride);
        uni20_status status = release(&end, *access);
        if (status && !outcome) {
            outcome = status;
            uni20__error_save(&saved);
        }
    }
    forget_tail(&end);
    if (outcome)
        uni20__error_restore(&saved);
    return outcome;
}

uni20_status uni20__release_taking(uni20_access *access, uni20_access_completion tail)
{
    return release_one(uni20__current_call(), access,
                       (ending){.how = AT_TAIL, .tail = tail, .owns_tail = true});
}

uni20_status(uni20_release)(uni20_access *access)
{
    return release_one(__func__, access, (ending){.how = AT_TAIL});
}

uni20_status(uni20_release_with_completion)(uni20_access *access, uni20_completion *completion)
{
    if (!completion) {
        (void)uni20__enter(__func__);
        return uni20__fail_null("completion");
    }
    return release_one(__func__, access, (ending){.how = WITH_COMPLETION, .given = completion});
}

uni20_status(uni20_release_after_synchronization)(uni20_access *access)
{
    return release_one(__func__, access, (ending){.how = SYNCHRONIZED});
}

uni20_status(uni20_release_through)(uni20_access *access, const uni20_access_completion *shared)
{
    if (!shared) {
        (void)uni20__enter(__func__);
        return uni20__fail_null("shared");
    }
    return release_one(__func__, access, (ending){.how = AT_TAIL, .tail = *shared});
}

/* The scope is often left because a call failed, and that call's message must survive. */
void uni20_release_at_scope_exit(void *access)
{
    uni20__saved_error saved;
    uni20__error_save(&saved);
    (void)release_one("uni20_release", access, (ending){.how = AT_TAIL});
    uni20__error_restore(&saved);
}

uni20_status(uni20_access_move)(uni20_access *dst, uni20_access *src)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!dst || !src)
        return uni20__fail_null(dst ? "src" : "dst");
    if (src->lease.buffer && !uni20_access_is_live(src))
        return report_stale("src");
    if (dst == src)
        return UNI20_OK;
    /* Two copies of one lease: releasing `dst` would end what is being moved. */
    if (dst->lease.buffer != src->lease.buffer || dst->lease.ticket != src->lease.ticket)
        status = release_one(__func__, dst, (ending){.how = AT_TAIL});
    if (status && dst->lease.buffer)
        return status;
    *dst = *src;
    uni20__access_clear(src);
    return status;
}
