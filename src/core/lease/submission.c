/* The leases of the library's own operations. */
#include "core/lease/lease.h"
#include "core/lease/route.h"
#include "core/memory/storage.h"
#include "core/stream/tail.h"

/* Gives the claims whose buffers must now be buried. That waits until every lease has ended, since
 * a deleter may want one of the buffers. */
static const uni20__claim *end_leases(const uni20__submission *submission, uni20__outcome *outcome)
{
    uni20__claim *dead = NULL;
    for (int64_t i = 0; i < submission->count; ++i) {
        uni20__claim *claim = &submission->claims[i];
        uni20__take_lock(&claim->whole->slot.lock);
        if (uni20__lease_end(claim->buffer, UNI20__OPERATION, claim->write, claim->stamp,
                             outcome)) {
            claim->next = dead;
            dead = claim;
        }
    }
    return dead;
}

static void bury_all(const uni20__claim *dead)
{
    for (; dead; dead = dead->next)
        uni20__storage_bury(dead->whole);
}

static uni20_status begin_submission(uni20__submission *submission, uni20_stream *stream,
                                     uni20__claim *claims, int64_t count, bool kept)
{
    uni20__group group;
    group.kept = kept;
    uni20_status status = uni20__route(&stream, claims, count);
    if (status || (status = uni20__group_lock(&group, claims, count, stream)))
        return status;
    uni20__group_grant(&group, UNI20__OPERATION);
    *submission = (uni20__submission){stream, claims, count, NULL};
    if ((status = uni20__group_unlock(&group)))
        bury_all(end_leases(submission, &(uni20__outcome){0}));
    return status;
}

uni20_status uni20__submission_begin(uni20__submission *submission, uni20_stream *stream,
                                     uni20__claim *claims, int64_t count)
{
    return begin_submission(submission, stream, claims, count, false);
}

uni20_status uni20__submission_begin_kept(uni20__submission *submission, uni20_stream *stream,
                                          uni20__claim *claims, int64_t count)
{
    return begin_submission(submission, stream, claims, count, true);
}

uni20_status uni20__submission_end(uni20__submission *submission, uni20_status status,
                                   uni20_completion **done)
{
    uni20_access_completion tail;
    if (status && submission->stream->recording)
        uni20__recording_spoil(submission->stream->recording, status);
    status =
        uni20__tail_after(&tail, submission->stream, !done && !submission->host_memory, status);
    if (submission->host_memory && tail.completion)
        uni20__pinned_note_transfer(submission->host_memory, tail.completion);
    uni20__outcome outcome = {tail.completion, .follows = true, .lost = !tail.sequence};
    const uni20__claim *dead = end_leases(submission, &outcome);
    if (outcome.lost && !status)
        status = UNI20_ERROR_DEVICE_FAILED;
    if (done && !status)
        *done = tail.completion ? tail.completion : uni20__completion_finished();
    else if (tail.completion)
        uni20__completion_release(tail.completion);
    bury_all(dead);
    return status;
}

uni20_status uni20__submit_launch(const uni20__submission *submission, const uni20__launch *launch)
{
    const uni20_stream *stream = submission->stream;
    /* Another library may fail when half of its work is enqueued, so it is not called twice. */
    if (launch->call && stream->device->properties.kind == UNI20_DEVICE_CUDA)
        return UNI20__DRIVE(stream->device, launch, stream->native, launch);
    uni20_status status;
    UNI20__DRIVE_OR_RETRY(status, stream->device, launch, stream->native, launch);
    return status;
}

/* The submission's completion will tell when the memory may be freed. There is room for one
 * address, so an earlier copy gets a completion of its own, or else is waited for. */
static void remember_host_memory(uni20__submission *submission, const void *host)
{
    uni20_access_completion tail;
    if (submission->host_memory && !uni20__tail_record(&tail, submission->stream) &&
        tail.completion) {
        uni20__pinned_note_transfer(submission->host_memory, tail.completion);
        uni20__completion_release(tail.completion);
    }
    submission->host_memory = host;
}

uni20_status uni20__submit_copy(uni20__submission *submission, void *to, uni20_device *to_device,
                                const void *from, uni20_device *from_device, int64_t bytes)
{
    if (!bytes)
        return UNI20_OK;
    uni20_stream *stream = submission->stream;
    const void *host = !to_device ? to : !from_device ? from : NULL;
    uni20_status status = UNI20_OK;
    if (host && stream->recording) {
        stream->recording->uses_host_memory = true;
        if ((status = uni20__pinned_keep(stream->recording, host)))
            return status;
    }
    uni20__copy copy = {to, to_device ? to_device->context : NULL, from,
                        from_device ? from_device->context : NULL, (size_t)bytes};
    UNI20__DRIVE_OR_RETRY(status, stream->device, memory_copy, stream->native, &copy);
    if (!status && host && !stream->recording)
        remember_host_memory(submission, host);
    return status;
}
