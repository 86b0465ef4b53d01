/* A transfer is one submission with one copy of memory. A view that does not lie as the array does
 * goes through a dense temporary on its device. */
#include "ops/copy/transfer.h"

#include <uni20/copy.h>

#include "ops/map/elementwise.h"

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

/* `dense` lies as the array does: it is the tensor itself, or a temporary. */
static uni20_status launch_upload(uni20__op *op, job *work, const uni20__placed *dense)
{
    const uni20_status status = uni20__submit_copy(&op->submission, dense->data, dense->device,
                                                   work->array, NULL, uni20__placed_bytes(dense));
    work->enqueued = !status;
    return status || dense == &work->tensor ? status : uni20__map_copy(op, &work->tensor, dense);
}

static uni20_status launch_download(uni20__op *op, job *work, const uni20__placed *dense)
{
    uni20_status status =
        dense != &work->tensor ? uni20__map_copy(op, dense, &work->tensor) : UNI20_OK;
    if (!status)
        status = uni20__submit_copy(&op->submission, work->array, NULL, dense->data, dense->device,
                                    uni20__placed_bytes(dense));
    work->enqueued = !status;
    return status;
}

static uni20_status submit(uni20__op *op, job *work)
{
    const uni20_tensor *view = work->tensor.view;
    uni20__own_view *staged = NULL;
    uni20_status status = UNI20_OK;
    if (needs_temporary(work)) {
        int64_t strides[UNI20_MAX_RANK];
        uni20__dense_strides(strides, view->rank, view->extents, UNI20_ROW_MAJOR);
        status = uni20__op_temporary(op, &staged, view, strides);
    }
    /* Other threads wait for an op's leases, so the long wait must come before them. */
    if (!status && work->pageable)
        status = wait_for_turn(work);
    uni20__op_claim(op, view->buffer, work->upload, work->tensor.role);
    if (status || (status = uni20__op_lease(op)))
        return status;
    const uni20__placed *dense = staged ? &staged->placed : &work->tensor;
    status = work->upload ? launch_upload(op, work, dense) : launch_download(op, work, dense);
    return uni20__op_release(op, status, &work->copied);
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

    uni20__op op;
    uni20__op_init(&op, work.stream);
    status = uni20__op_end(&op, submit(&op, &work));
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
    uni20_status status = uni20__enter(call);
    if (status || (status = uni20__stream_check(stream)))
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
