/* A transfer is one submission with one copy of memory. A view that does not lie as the array does
 * goes through a dense temporary on its device. */
#include "ops/copy/transfer.h"

#include <uni20/copy.h>

#include "ops/common/staging.h"

/* A checked transfer. */
typedef struct job {
    uni20_stream *stream;
    uni20__placed tensor;
    void *array;
    bool upload;
    bool pageable;            /* CUDA may block inside the copy */
    bool enqueued;            /* the copy is, so the array is in use */
    uni20_completion *copied; /* set on success; after it, the array is free */
} job;

static uni20_status array_check(job *work, bool async)
{
    const int64_t bytes = uni20__placed_bytes(&work->tensor);
    if (bytes == 0)
        return UNI20_OK;
    if (!work->array)
        return uni20__fail_null("array");
    bool pinned = false;
    const uni20_status status =
        uni20__host_array_check(&pinned, work->tensor.device, work->array, bytes);
    if (!status && async && !pinned)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "array is %p, which is not pinned; see uni20_pinned_allocate()",
                           work->array);
    /* An earlier transfer may still be using pinned memory. */
    if (pinned)
        work->stream = uni20__stream_for_host_memory(work->stream);
    work->pageable = !pinned && uni20_device_kind_of(work->tensor.device) == UNI20_DEVICE_CUDA;
    return status;
}

/* A tensor may wrap the very memory of the array. */
static bool needs_temporary(const job *work)
{
    const uni20__placed *tensor = &work->tensor;
    const uintptr_t array = (uintptr_t)work->array;
    const bool aliased =
        array < tensor->end && tensor->begin < array + (uintptr_t)uni20__placed_bytes(tensor);
    return tensor->size > 0 &&
           (aliased || tensor->view->conjugate || !uni20__is_dense(tensor->view, UNI20_ROW_MAJOR));
}

/* Blocks until a copy could start at once, with no lease held meanwhile. */
static uni20_status wait_for_turn(const job *work)
{
    uni20_completion *ready = NULL;
    uni20_status status = uni20__take_turn(work->stream, work->upload ? &work->tensor : NULL,
                                           work->upload ? NULL : &work->tensor, &ready);
    if (!status)
        status = uni20__completion_wait(ready, UNI20_FOREVER);
    uni20_completion_release(ready);
    return status;
}

static uni20_status finish_upload(job *work, uni20__submission *submission,
                                  const uni20__placed *dense)
{
    uni20_status status = uni20__submit_copy(submission, dense->data, dense->device, work->array,
                                             NULL, uni20__placed_bytes(dense));
    work->enqueued = !status;
    if (!status && dense != &work->tensor)
        status = uni20__map_copy(submission, &work->tensor, dense);
    return uni20__submission_end(submission, status, &work->copied);
}

static uni20_status finish_download(job *work, uni20__submission *submission,
                                    const uni20__placed *dense)
{
    uni20_status status =
        dense != &work->tensor ? uni20__map_copy(submission, dense, &work->tensor) : UNI20_OK;
    if (!status)
        status = uni20__submit_copy(submission, work->array, NULL, dense->data, dense->device,
                                    uni20__placed_bytes(dense));
    work->enqueued = !status;
    return uni20__submission_end(submission, status, &work->copied);
}

/* `dense` lies as the array does: it is the tensor itself, or a temporary. */
static uni20_status submit(job *work, const uni20__placed *dense)
{
    uni20__claim claims[] = {uni20__claim_of(&work->tensor, work->upload),
                             uni20__claim_of(dense, true)};
    uni20__submission submission;
    /* Other threads wait for a submission, so the long wait must not be inside one. */
    uni20_status status = work->pageable ? wait_for_turn(work) : UNI20_OK;
    if (!status)
        status = uni20__submission_begin(&submission, work->stream, claims,
                                         dense == &work->tensor ? 1 : 2);
    if (status)
        return status;
    return work->upload ? finish_upload(work, &submission, dense)
                        : finish_download(work, &submission, dense);
}

static uni20_status submit_staged(job *work)
{
    const uni20_tensor *view = work->tensor.view;
    int64_t strides[UNI20_MAX_RANK];
    uni20__dense_strides(strides, view->rank, view->extents, UNI20_ROW_MAJOR);
    uni20__temporary dense;
    const uni20_status status =
        uni20__temporary_create(&dense, work->stream, &work->tensor, strides);
    return status ? status : uni20__temporary_destroy(&dense, submit(work, &dense.placed));
}

/* A caller who gets an error has no completion to wait for, and may free the array at once. */
static uni20_status drain(uni20_stream *stream, uni20_status status)
{
    uni20__saved_error error;
    uni20__error_save(&error);
    const uni20_status drained = uni20__stream_outlast(stream);
    if (drained && drained != status)
        return drained;
    uni20__error_restore(&error);
    return status;
}

uni20_status uni20__transfer_run(uni20_stream *stream, const uni20__transfer *transfer,
                                 const char *role)
{
    job work = {.stream = stream, .array = transfer->array, .upload = transfer->upload};
    uni20_status status = uni20__operand_check(&work.tensor, stream, transfer->tensor, work.upload,
                                               transfer->dtype, role);
    if (!status && (!transfer->async || transfer->done))
        status = uni20__stream_check_eager(stream, transfer->async ? "a completion"
                                                                   : "a transfer that blocks");
    if (!status)
        status = array_check(&work, transfer->async);
    if (status)
        return status;

    status = needs_temporary(&work) ? submit_staged(&work) : submit(&work, &work.tensor);
    if (!status && !transfer->async)
        status = uni20__completion_wait(work.copied, UNI20_FOREVER);
    if (status && work.enqueued)
        status = drain(work.stream, status);
    else if (!status && transfer->done)
        *transfer->done = uni20_completion_retain(work.copied);
    uni20_completion_release(work.copied);
    return status;
}

uni20_status uni20__transfer_call(const char *call, uni20_stream *stream,
                                  const uni20__transfer *transfer)
{
    const uni20_status status = uni20__operation_begin(call, stream);
    if (status)
        return status;
    return uni20__transfer_run(stream, transfer, transfer->upload ? "dst" : "src");
}

uni20_status uni20_upload(uni20_stream *stream, uni20_tensor dst, const void *array)
{
    const uni20__transfer transfer = {.tensor = &dst, .array = (void *)array, .upload = true};
    return uni20__transfer_call(__func__, stream, &transfer);
}

uni20_status uni20_download(uni20_stream *stream, void *array, uni20_tensor src)
{
    const uni20__transfer transfer = {.tensor = &src, .array = array};
    return uni20__transfer_call(__func__, stream, &transfer);
}

uni20_status uni20_upload_async(uni20_stream *stream, uni20_tensor dst, const void *array,
                                uni20_completion **done)
{
    const uni20__transfer transfer = {
        .tensor = &dst, .array = (void *)array, .upload = true, .async = true, .done = done};
    return uni20__transfer_call(__func__, stream, &transfer);
}

uni20_status uni20_download_async(uni20_stream *stream, void *array, uni20_tensor src,
                                  uni20_completion **done)
{
    const uni20__transfer transfer = {.tensor = &src, .array = array, .async = true, .done = done};
    return uni20__transfer_call(__func__, stream, &transfer);
}
