/* Copy, axpby and fill over a plan's blocks. */
#include <inttypes.h>

#include "generated/map/map_operations.h"
#include "ops/map/map.h"
#include "ragged/pairs/pairs.h"

typedef struct job {
    uni20__plan_run run;
    uni20__pair_params params;
} job;

static uni20_status begin(job *work, const char *call, uni20_stream *stream, uni20_batch *plan,
                          int count, const uni20_buffer *buffers, const char *const *roles)
{
    work->params = (uni20__pair_params){0};
    const uni20_status status = uni20__op_begin(&work->run.op, call, stream);
    return status ? status
                  : uni20__run_bind(&work->run, plan, &uni20__written_pairs, count, buffers, roles);
}

static uni20_status bind_scalar(job *work, int index, const uni20_scalar *scalar, const char *name)
{
    uni20__plan_run *run = &work->run;
    const uni20_batch *plan = run->plan;
    const uni20_tensor *tensor = scalar->tensor;
    uni20__placed source;
    if (plan->count == 0)
        return UNI20_OK;
    uni20_status status = uni20__scalar_store(
        run->arguments.scalars + index * uni20__dtype_size(plan->dtype), plan->dtype, scalar, name);
    if (status || !scalar->on_device ||
        (status = uni20__device_scalar_check(&source, run->op.stream, tensor, plan->dtype, name)))
        return status;
    if (tensor->rank > 1 || (tensor->rank == 1 && tensor->extents[0] != plan->count))
        return uni20__fail(
            tensor->rank > 1 ? UNI20_ERROR_RANK : UNI20_ERROR_SHAPE,
            "%s has extents %s, but must be a scalar, or one for each of the %" PRId64 " blocks",
            name, UNI20__TUPLE(tensor->rank, tensor->extents), plan->count);
    if (source.size > 1)
        work->params.source_strides[index] = tensor->strides[0] * uni20__dtype_size(tensor->dtype);
    return uni20__run_bind_source(run, index, &source);
}

/* Leases and launches if `status`, that of the checks, allows. Ends the op in any case. */
static uni20_status complete(job *work, uni20_status status, const uni20__map_operation *operation,
                             const void *const *kernels)
{
    uni20__plan_run *run = &work->run;
    if (status || (status = uni20__run_lease(run)) || run->plan->lists[0].footprint.count == 0)
        return uni20__op_end(&run->op, status);
    const uni20_dtype dtype = run->plan->dtype;
    const int instance =
        uni20__map_instance_for(operation, (int)uni20__dtype_size(dtype), (int)dtype - UNI20_F32);
    work->params.line = operation->instances[instance].routine;
    work->params.operands = 1 + operation->inputs;
    const unsigned reads = (operation->inputs > 0 ? 2 : 0) | (operation->inputs > 1);
    const uni20__launch launch =
        uni20__pair_launch(&work->params, run, kernels ? kernels[instance] : NULL, reads);
    return uni20__op_end(&run->op, uni20__op_launch(&run->op, &launch));
}

uni20_status uni20_batch_copy(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_buffer src)
{
    job work;
    const uni20_status status =
        begin(&work, __func__, stream, batch, 2, (const uni20_buffer[]){dst, src},
              (const char *const[]){"dst", "src"});
    return complete(&work, status, &uni20__copy_operation, UNI20__PAIR_KERNELS(copy));
}

uni20_status(uni20_batch_axpby)(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                                uni20_scalar alpha, uni20_buffer x, uni20_scalar beta)
{
    job work;
    uni20_status status = begin(&work, __func__, stream, batch, 2, (const uni20_buffer[]){y, x},
                                (const char *const[]){"y", "x"});
    if (!status && !(status = bind_scalar(&work, 0, &alpha, "alpha")))
        status = bind_scalar(&work, 1, &beta, "beta");
    if (uni20__scalar_is_zero(&beta))
        return complete(&work, status, &uni20__scale_operation, UNI20__PAIR_KERNELS(scale));
    return complete(&work, status, &uni20__axpby_operation, UNI20__PAIR_KERNELS(axpby));
}

uni20_status(uni20_batch_fill)(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                               uni20_scalar value)
{
    job work;
    uni20_status status =
        begin(&work, __func__, stream, batch, 1, &dst, (const char *const[]){"dst"});
    if (!status)
        status = value.on_device
                     ? uni20__fail(UNI20_ERROR_UNSUPPORTED, "value is on the device; pass a number")
                     : bind_scalar(&work, 0, &value, "value");
    return complete(&work, status, &uni20__fill_operation, UNI20__PAIR_KERNELS(fill));
}
