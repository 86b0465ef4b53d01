/* Copy, axpby and fill over a plan's blocks. */
#include <inttypes.h>

#include "batch/batch.h"
#include "generated/map_operations.h"
#include "ops/map.h"
#include "ops/staging.h"
#include "ops/touch.h"
#include "tensor/tensor.h"

/* A scalar on the device, and its copy if the run could overwrite it. */
typedef struct coefficient {
    uni20__placed given;
    uni20__temporary staged;
    const uni20__placed *used; /* one of those, or NULL */
} coefficient;

typedef struct job {
    uni20__batch_run run;
    const uni20__map_operation *operation;
    const void *const *kernels;
    coefficient coefficients[UNI20__BATCH_SCALARS];
    uni20_buffer staged_inputs; /* a copy of all that the inputs span, or null */
    char *inputs;               /* their buffer, in that case */
} job;

static uni20__stretch span_of(const uni20__batch_list *list)
{
    if (list->stretch_count == 0)
        return (uni20__stretch){0, 0};
    return (uni20__stretch){list->stretches[0].begin, list->stretches[list->stretch_count - 1].end};
}

/* The plan counts from a buffer's start, so it is given where the copy's would be. */
static uni20_status stage_inputs(job *work)
{
    uni20__batch_run *run = &work->run;
    const uni20__stretch span = span_of(&run->batch->lists[1]);
    uni20__buffer_facts facts;
    uni20_status status = uni20__buffer_create(&work->staged_inputs, run->stream,
                                               span.end - span.begin, 1, UNI20__OWNED_BY_HANDLE);
    if (status == UNI20_OK)
        status = uni20__buffer_describe(&facts, work->staged_inputs, "a temporary");
    if (status != UNI20_OK)
        return status;
    work->inputs = run->params.arguments.data[1];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it lies outside the allocation. */
    run->params.arguments.data[1] = (char *)((uintptr_t)facts.data - (uintptr_t)span.begin);
    run->claims[run->claim_count++] =
        (uni20__claim){work->staged_inputs, true, .role = "a temporary"};
    return UNI20_OK;
}

/* Two whole buffers share no byte unless they are the same. */
static uni20_status bind_pair(job *work, uni20_buffer out, const char *out_role, uni20_buffer in,
                              const char *in_role)
{
    const bool staged = out.id == in.id && !work->run.batch->works_in_place;
    uni20_status status = uni20__batch_bind(&work->run, 0, out, true, false, out_role);
    if (status == UNI20_OK)
        status = uni20__batch_bind(&work->run, 1, in, false, staged, in_role);
    return status == UNI20_OK && staged ? stage_inputs(work) : status;
}

static uni20_status check_coefficient(const uni20__batch_run *run, uni20__placed *placed,
                                      const uni20_tensor *tensor, const char *name)
{
    const uni20_batch *batch = run->batch;
    const uni20_status status =
        uni20__device_scalar_check(placed, run->stream, tensor, batch->dtype, name);
    if (status != UNI20_OK)
        return status;
    if (tensor->rank > 1 || (tensor->rank == 1 && tensor->extents[0] != batch->count))
        return uni20__fail(
            tensor->rank > 1 ? UNI20_ERROR_RANK : UNI20_ERROR_SHAPE,
            "%s has extents %s, but must be a scalar, or one for each of the %" PRId64 " blocks",
            name, UNI20__TUPLE(tensor->rank, tensor->extents), batch->count);
    return UNI20_OK;
}

static uni20_status stage_coefficient(uni20__batch_run *run, coefficient *c)
{
    const uni20__batch_list *outputs = &run->batch->lists[0];
    const uintptr_t base = (uintptr_t)run->params.arguments.data[0];
    const uni20__stretch read = {(int64_t)(c->given.begin - base), (int64_t)(c->given.end - base)};
    c->used = &c->given;
    run->claims[run->claim_count++] = uni20__claim_of(&c->given, false);
    if (uni20__stretches_share(outputs->stretches, outputs->stretch_count, read) == 0)
        return UNI20_OK;
    const uni20_status status =
        uni20__temporary_create(&c->staged, run->stream, &c->given, (const int64_t[]){1});
    if (status == UNI20_OK) {
        c->used = &c->staged.placed;
        run->claims[run->claim_count++] = uni20__claim_of(c->used, true);
    }
    return status;
}

static uni20_status bind_scalar(job *work, int index, const uni20_scalar *scalar)
{
    uni20__batch_run *run = &work->run;
    uni20__map_arguments *arguments = &run->params.arguments;
    const char *name = uni20__axpby_operation.scalar_names[index];
    coefficient *c = &work->coefficients[index];
    if (run->batch->count == 0)
        return UNI20_OK;
    uni20_status status =
        uni20__scalar_store(arguments->scalars + (ptrdiff_t)index * run->params.element_size,
                            run->batch->dtype, scalar, name);
    if (status != UNI20_OK || !scalar->on_device)
        return status;
    status = check_coefficient(run, &c->given, scalar->tensor, name);
    if (status != UNI20_OK || (status = stage_coefficient(run, c)) != UNI20_OK)
        return status;
    const uni20_tensor *view = c->used->view;
    uni20__map_set_source(arguments, index, c->used);
    if (c->used->size > 1)
        run->params.source_strides[index] = view->strides[0] * uni20__dtype_size(view->dtype);
    return UNI20_OK;
}

static uni20_status fill_temporaries(const job *work, const uni20__submission *submission)
{
    uni20_status status = UNI20_OK;
    for (const coefficient *c = work->coefficients; c < work->coefficients + UNI20__BATCH_SCALARS;
         ++c)
        if (status == UNI20_OK && c->used == &c->staged.placed)
            status = uni20__map_copy(submission, c->used, &c->given);
    if (status != UNI20_OK || !work->staged_inputs.id)
        return status;
    uni20_device *device = work->run.batch->device;
    const uni20__stretch span = span_of(&work->run.batch->lists[1]);
    return uni20__submit_copy(submission, work->run.params.arguments.data[1] + span.begin, device,
                              work->inputs + span.begin, device, span.end - span.begin);
}

static void report_touches(const job *work, uni20_stream *stream)
{
    for (int k = 0; k <= (work->operation->inputs > 0); ++k)
        uni20__batch_touch(&work->run, stream, k, k == 0);
    for (const coefficient *c = work->coefficients; c < work->coefficients + UNI20__BATCH_SCALARS;
         ++c)
        if (c->used)
            uni20__touch_hook(stream, c->used->data - ((uintptr_t)c->used->data - c->used->begin),
                              c->used->end - c->used->begin, false);
}

static uni20_status launch(job *work, const uni20__submission *submission)
{
    uni20__batch_run *run = &work->run;
    const uni20__map_operation *operation = work->operation;
    if (run->batch->lists[0].stretch_count == 0)
        return UNI20_OK;
    const uni20_status status = fill_temporaries(work, submission);
    if (status != UNI20_OK)
        return status;
    const int instance =
        operation->bitwise ? run->params.element_size / 8 : (int)run->batch->dtype - UNI20_F32;
    run->params.line = operation->instances[instance].routine;
    run->params.operands = 1 + operation->inputs;
    const unsigned reads = (operation->inputs > 0 ? 2 : 0) | (operation->inputs > 1);
    const uni20__launch made = uni20_device_get_kind(run->batch->device) == UNI20_DEVICE_HOST
                                   ? uni20__batch_host_launch(run)
                                   : uni20__batch_launch(run, work->kernels[instance], reads);
    if (uni20__touch_hook)
        report_touches(work, submission->stream);
    return uni20__submit_launch(submission, &made);
}

/* Submits the job if `status`, that of its checks, allows; and frees what it made in any case. */
static uni20_status complete(job *work, uni20_status status)
{
    uni20__batch_run *run = &work->run;
    uni20__submission submission;
    if (status == UNI20_OK)
        status = uni20__submission_begin(&submission, run->stream, run->claims, run->claim_count);
    if (status == UNI20_OK)
        status = uni20__submission_end(&submission, launch(work, &submission), NULL);
    for (coefficient *c = work->coefficients; c < work->coefficients + UNI20__BATCH_SCALARS; ++c)
        if (c->used == &c->staged.placed)
            status = uni20__temporary_destroy(&c->staged, status);
    if (work->staged_inputs.id)
        (void)uni20__buffer_destroy(work->staged_inputs, UNI20__OWNED_BY_HANDLE);
    return uni20__batch_finish(run, status);
}

/* Leaves the large fields alone. */
static void choose(job *work, const uni20__map_operation *operation, const void *const *kernels)
{
    work->operation = operation;
    work->kernels = kernels;
    work->staged_inputs.id = 0;
    for (int i = 0; i < UNI20__BATCH_SCALARS; ++i)
        work->coefficients[i].used = NULL;
}

uni20_status uni20_batch_copy(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              uni20_buffer src)
{
    job work;
    choose(&work, &uni20__copy_operation, UNI20__BATCH_KERNELS(copy));
    uni20_status status = uni20__batch_start(&work.run, __func__, stream, batch, 2, true);
    if (status == UNI20_OK)
        status = bind_pair(&work, dst, "dst", src, "src");
    return complete(&work, status);
}

uni20_status(uni20_batch_axpby)(uni20_stream *stream, uni20_batch *batch, uni20_buffer y,
                                uni20_scalar alpha, uni20_buffer x, uni20_scalar beta)
{
    job work;
    if (!beta.on_device && beta.re == 0 && beta.im == 0)
        choose(&work, &uni20__scale_operation, UNI20__BATCH_KERNELS(scale));
    else
        choose(&work, &uni20__axpby_operation, UNI20__BATCH_KERNELS(axpby));
    uni20_status status = uni20__batch_start(&work.run, __func__, stream, batch, 2, true);
    if (status == UNI20_OK)
        status = bind_pair(&work, y, "y", x, "x");
    if (status == UNI20_OK)
        status = bind_scalar(&work, 0, &alpha);
    if (status == UNI20_OK)
        status = bind_scalar(&work, 1, &beta);
    return complete(&work, status);
}

uni20_status uni20_batch_fill(uni20_stream *stream, uni20_batch *batch, uni20_buffer dst,
                              const void *value)
{
    job work;
    choose(&work, &uni20__fill_operation, UNI20__BATCH_KERNELS(fill));
    uni20_status status = uni20__batch_start(&work.run, __func__, stream, batch, 1, true);
    if (status == UNI20_OK)
        status = value ? uni20__batch_bind(&work.run, 0, dst, true, false, "dst")
                       : uni20__fail_null("value");
    if (status == UNI20_OK)
        memcpy(work.run.params.arguments.scalars, value, (size_t)work.run.params.element_size);
    return complete(&work, status);
}
