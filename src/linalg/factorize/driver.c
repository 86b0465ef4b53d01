#include "linalg/factorize/driver.h"

#include "base/memory.h"
#include "ops/common/touch.h"

static void report_touches(uni20_stream *stream, const uni20__driver_call *call)
{
    const uni20__operands *all = call->operands;
    const uni20__dense written[] = {all->work, all->left, all->right, all->raw};
    for (size_t i = 0; i < sizeof written / sizeof *written; ++i)
        uni20__dense_touch(stream, written[i], true);
    uni20__touch_hook(stream, call->info, sizeof *call->info, true);
    if (call->workspace)
        uni20__touch_hook(stream, call->workspace, call->workspace_bytes, true);
}

/* Without a workspace, the launch only asks cuSOLVER for its size. */
static uni20_status submit(const uni20__arena *arena, uni20__driver_call call,
                           const uni20__placed *workspace)
{
    uni20__claim claims[3] = {uni20__claim_of(&arena->memory.placed, true)};
    if (workspace)
        claims[1] = uni20__claim_of(workspace, true);
    uni20__linalg_submission work;
    uni20_status status =
        uni20__linalg_submission_begin(&work, arena->stream, claims, workspace ? 2 : 1);
    if (status)
        return status;
    uni20_stream *stream = work.submission.stream;
    call.submission = &work;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .call = uni20__cusolver_run,
#endif
#if UNI20_WITH_LAPACK
        .routine = uni20__lapack_run,
#endif
        .params = &call,
        .params_size = sizeof call,
    };
    if (uni20__touch_hook)
        report_touches(stream, &call);
    status = uni20__submit_launch(&work.submission, &launch);
    status = uni20__submission_end(&work.submission, status, NULL);
    /* Enqueued work may use the host's workspace, even after a failure. */
    const uni20_status stopped = call.host_workspace ? uni20__stream_outlast(stream) : UNI20_OK;
    return stopped ? stopped : status;
}

static uni20_status ask_sizes(const uni20__arena *arena, const uni20__driver_call *call)
{
#if UNI20_WITH_LAPACK
    if (!uni20__linalg_on_gpu(arena->stream)) {
        call->reply->device_bytes = uni20__lapack_workspace(call);
        return UNI20_OK;
    }
#endif
    return submit(arena, *call, NULL);
}

static uni20_status submit_with_workspace(const uni20__arena *arena, uni20__driver_call call)
{
    const uni20_tensor like = {
        .dtype = UNI20_C128,
        .rank = 1,
        .extents = {(int64_t)(call.reply->device_bytes / sizeof(uni20_c128)) + 1},
        .strides = {1},
    };
    uni20__temporary workspace;
    const uni20_status status = uni20__temporary_create(
        &workspace, arena->stream, &(uni20__placed){.view = &like}, like.strides);
    if (status)
        return status;
    call.workspace = workspace.placed.data;
    call.workspace_bytes = (size_t)uni20__placed_bytes(&workspace.placed);
    return uni20__temporary_destroy(&workspace, submit(arena, call, &workspace.placed));
}

uni20_status uni20__driver_run(double *perturbation, const uni20__arena *arena,
                               uni20__routine routine, const uni20__operands *operands)
{
    uni20__driver_reply reply = {0};
    uni20__driver_call call = {
        .routine = routine,
        .values_only = operands->values_only,
        .dtype = operands->left.dtype,
        .m = operands->left.rows,
        .n = routine == UNI20__HEEVD ? operands->left.columns : operands->work.columns,
        .k = operands->left.columns,
        .work = operands->work.data,
        .left = operands->left.data,
        .right = operands->right.data,
        .raw = operands->raw.data,
        .operands = operands,
        .info = (int *)arena->report.data,
        .reply = &reply,
    };
    uni20_status status = ask_sizes(arena, &call);
    if (status)
        return status;
    if (reply.host_bytes > 0) {
        call.host_workspace = uni20__malloc(reply.host_bytes, 1);
        if (!call.host_workspace)
            return UNI20_ERROR_OUT_OF_MEMORY;
    }
    status = submit_with_workspace(arena, call);
    uni20__free(call.host_workspace);
    if (perturbation)
        *perturbation = reply.perturbation;
    return status;
}
