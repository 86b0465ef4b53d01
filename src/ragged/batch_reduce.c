/* Dot and norm over all of a plan's blocks. The items that a CUDA block takes depend on the plan
 * alone, so every run gives the same bits. */
#include "ops/common/touch.h"
#include "ops/reduce/reduce.h"
#include "ragged/batch.h"

typedef struct job {
    uni20__batch_run run;
    const uni20__reduction *reduction;
    const void *const *kernels;
    uni20__placed out;
} job;

static uni20_status bind_out(job *work, const uni20_tensor *out)
{
    uni20__batch_run *run = &work->run;
    const uni20_dtype dtype = run->batch->dtype;
    const uni20_status status = uni20__operand_check(
        &work->out, run->stream, out, true,
        dtype && work->reduction->real ? uni20_dtype_real(dtype) : dtype, "out");
    if (status)
        return status;
    if (out->rank != 0)
        return uni20__fail(UNI20_ERROR_RANK, "out has rank %d, but must have rank 0", out->rank);
    if (work->reduction->real && uni20_dtype_is_complex(out->dtype))
        return uni20__fail(UNI20_ERROR_DTYPE, "out has dtype %s, but must be real",
                           uni20_dtype_name(out->dtype));
    run->params.reduce.out = work->out.data;
    run->claims[run->claim_count++] = uni20__claim_of(&work->out, true);
    return UNI20_OK;
}

static void touch(uni20_stream *stream, const void *context, char *written, int bytes)
{
    const job *work = context;
    for (int k = 0; k < work->reduction->inputs; ++k)
        uni20__batch_touch(&work->run, stream, k, false);
    uni20__touch_hook(stream, written, (size_t)bytes, true);
}

static uni20_status submit(job *work)
{
    uni20__batch_run *run = &work->run;
    const uni20__reduction *reduction = work->reduction;
    const int instance =
        (int)(run->batch->dtype ? run->batch->dtype : work->out.view->dtype) - UNI20_F32;
    const uint32_t items = run->batch->table.chunks + run->batch->table.tiles;
    run->params.reduce.blocks = items < 1                           ? 1
                                : items < UNI20__REDUCE_MOST_BLOCKS ? items
                                                                    : UNI20__REDUCE_MOST_BLOCKS;
    run->params.line = reduction->routines[instance].line;
    run->params.finish = reduction->routines[instance].finish;
    run->params.operands = reduction->inputs;
    uni20__reduce_passes passes = {.arguments = &run->params.reduce,
                                   .out_size = (int)uni20__placed_bytes(&work->out),
                                   .touch = touch,
                                   .context = work};
    if (uni20_device_kind_of(run->batch->device) == UNI20_DEVICE_HOST) {
        passes.first = uni20__batch_host_launch(run);
    } else {
        passes.first =
            uni20__batch_launch(run, work->kernels[instance], reduction->inputs > 1 ? 3 : 1);
        passes.first.blocks = run->params.reduce.blocks;
        passes.totals_kernel = reduction->kernels[instance].totals;
    }
    return uni20__reduce_submit(run->stream, run->claims, run->claim_count, &passes);
}

/* Submits the job if `status`, that of its checks, allows. */
static uni20_status complete(job *work, const uni20_tensor *out, uni20_status status)
{
    if (!status)
        status = bind_out(work, out);
    return uni20__batch_finish(&work->run, !status ? submit(work) : status);
}

uni20_status uni20_batch_dot(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                             uni20_buffer x, uni20_buffer y)
{
    job work = {.reduction = &uni20__dot_reduction, .kernels = UNI20__BATCH_KERNELS(dot)};
    uni20_status status = uni20__batch_start(&work.run, uni20__operation_begin(__func__, stream),
                                             stream, batch, 2, false);
    if (!status)
        status = uni20__batch_bind(&work.run, 0, x, false, false, "x");
    if (!status)
        status = uni20__batch_bind(&work.run, 1, y, false, false, "y");
    return complete(&work, &out, status);
}

uni20_status uni20_batch_norm(uni20_stream *stream, uni20_batch *batch, uni20_tensor out,
                              uni20_buffer x)
{
    job work = {.reduction = &uni20__norm_reduction, .kernels = UNI20__BATCH_KERNELS(norm)};
    uni20_status status = uni20__batch_start(&work.run, uni20__operation_begin(__func__, stream),
                                             stream, batch, 1, false);
    if (!status)
        status = uni20__batch_bind(&work.run, 0, x, false, false, "x");
    return complete(&work, &out, status);
}
