/* Copy, axpby and fill over a plan's blocks. */
#include <inttypes.h>

#include "generated/map/map_operations.h"
#include "ops/common/touch.h"
#include "ops/map/map.h"
#include "ragged/batch_update.h"

static uni20_status check_coefficient(const uni20__batch_run *run, uni20__placed *placed,
                                      const uni20_tensor *tensor, const char *name)
{
    const uni20_batch *batch = run->batch;
    const uni20_status status =
        uni20__device_scalar_check(placed, run->stream, tensor, batch->dtype, name);
    if (status)
        return status;
    if (tensor->rank > 1 || (tensor->rank == 1 && tensor->extents[0] != batch->count))
        return uni20__fail(
            tensor->rank > 1 ? UNI20_ERROR_RANK : UNI20_ERROR_SHAPE,
            "%s has extents %s, but must be a scalar, or one for each of the %" PRId64 " blocks",
            name, UNI20__TUPLE(tensor->rank, tensor->extents), batch->count);
    return UNI20_OK;
}

static uni20_status bind_scalar(uni20__batch_update *update, int index, const uni20_scalar *scalar)
{
    uni20__batch_run *run = &update->run;
    const char *name = uni20__axpby_operation.scalar_names[index];
    uni20__batch_coefficient *c = &update->coefficients[index];
    if (run->batch->count == 0)
        return UNI20_OK;
    uni20_status status = uni20__scalar_store(run->params.arguments.scalars +
                                                  (ptrdiff_t)index * run->params.element_size,
                                              run->batch->dtype, scalar, name);
    if (status || !scalar->on_device)
        return status;
    status = check_coefficient(run, &c->given, scalar->tensor, name);
    if (status || (status = uni20__update_bind_coefficient(update, index)))
        return status;
    const uni20_tensor *view = c->used->view;
    if (c->used->size > 1)
        run->params.source_strides[index] = view->strides[0] * uni20__dtype_size(view->dtype);
    return UNI20_OK;
}

static uni20_status launch(uni20__batch_update *update, const uni20__submission *submission,
                           const uni20__map_operation *operation, const void *const *kernels)
{
    uni20__batch_run *run = &update->run;
    if (run->batch->lists[0].stretch_count == 0)
        return UNI20_OK;
    const uni20_status status = uni20__update_stage(update, submission);
    if (status)
        return status;
    const int instance = uni20__map_instance_for(operation, run->params.element_size,
                                                 (int)run->batch->dtype - UNI20_F32);
    run->params.line = operation->instances[instance].routine;
    run->params.operands = 1 + operation->inputs;
    const unsigned reads = (operation->inputs > 0 ? 2 : 0) | (operation->inputs > 1);
    const uni20__launch made =
        !kernels || uni20_device_kind_of(run->batch->device) == UNI20_DEVICE_HOST
            ? uni20__batch_host_launch(run)
            : uni20__batch_launch(run, kernels[instance], reads);
    if (uni20__touch_hook)
        uni20__update_touch(update, submission->stream, operation->inputs > 0 ? 2 : 1);
    return uni20__submit_launch(submission, &made);
}

/* Submits the update if `status`, that of its checks, allows; and finishes it in any case. */
static uni20_status complete(uni20__batch_update *update, uni20_status status,
                             const uni20__map_operation *operation, const void *const *kernels)
{
    uni20__batch_run *run = &update->run;
    uni20__submission submission;
    if (!status)
        status = uni20__submission_begin(&submission, run->stream, run->claims, run->claim_count);
    if (!status)
        status = uni20__submission_end(&submission, launch(update, &submission, operation, kernels),
                                       NULL);
    return uni20__update_finish(update, status);
}

/* Enters a call that takes both lists, and binds their buffers. */
static uni20_status start_pair(uni20__batch_update *update, const char *call, uni20_stream *stream,
                               uni20_batch *batch, const uni20_buffer *buffers,
                               const char *const *roles)
{
    uni20_status status =
        uni20__update_start(update, uni20__operation_begin(call, stream), stream, batch, 2);
    for (int k = 0; k < 2 && !status; ++k)
        status = uni20__update_bind(update, k, buffers[k], roles[k]);
    return status;
}

uni20_status uni20_batch_copy(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_buffer src)
{
    uni20__batch_update update;
    const uni20_status status =
        start_pair(&update, __func__, stream, batch, (const uni20_buffer[]){dst, src},
                   (const char *const[]){"dst", "src"});
    return complete(&update, status, &uni20__copy_operation, UNI20__BATCH_KERNELS(copy));
}

uni20_status(uni20_batch_axpby)(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                                uni20_scalar alpha, uni20_buffer x, uni20_scalar beta)
{
    uni20__batch_update update;
    uni20_status status = start_pair(&update, __func__, stream, batch, (const uni20_buffer[]){y, x},
                                     (const char *const[]){"y", "x"});
    if (!status)
        status = bind_scalar(&update, 0, &alpha);
    if (!status)
        status = bind_scalar(&update, 1, &beta);
    if (uni20__scalar_is_zero(&beta))
        return complete(&update, status, &uni20__scale_operation, UNI20__BATCH_KERNELS(scale));
    return complete(&update, status, &uni20__axpby_operation, UNI20__BATCH_KERNELS(axpby));
}

uni20_status(uni20_batch_fill)(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                               uni20_scalar value)
{
    uni20__batch_update update;
    uni20_status status =
        uni20__update_start(&update, uni20__operation_begin(__func__, stream), stream, batch, 1);
    if (!status)
        status = uni20__update_bind(&update, 0, dst, "dst");
    if (!status && value.on_device)
        status = uni20__fail(UNI20_ERROR_UNSUPPORTED, "value is on the device; pass a number");
    if (!status && batch->count > 0)
        status =
            uni20__scalar_store(update.run.params.arguments.scalars, batch->dtype, &value, "value");
    return complete(&update, status, &uni20__fill_operation, UNI20__BATCH_KERNELS(fill));
}
