#include "linalg/factorize/routine.h"

#include "base/memory.h"
#include "ops/copy/transfer.h"

typedef struct job {
    uni20__routine_call call;
    const uni20__placed *arena;
} job;

static void list_ranges(const void *plan, uni20__range_sink *sink)
{
    const job *work = plan;
    uni20__list_addresses(sink, work->arena->begin, work->arena->end, true);
    if (work->call.workspace)
        sink(work->call.workspace, work->call.workspace_bytes, true);
}

/* Without a workspace, the launch only asks cuSOLVER for its size. */
static uni20_status submit(uni20__op *op, const job *work)
{
    uni20__op_writes(op, work->arena);
    uni20__linalg_claim(op);
    const uni20_status leased = uni20__op_lease(op);
    if (leased)
        return leased;
    uni20_stream *stream = op->submission.stream;
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .call = uni20__cusolver_run,
#endif
#if UNI20_WITH_LAPACK
        .routine = uni20__lapack_run,
#endif
        .params = &work->call,
        .params_size = sizeof work->call,
        .list_ranges = list_ranges,
        .plan = work,
    };
    const uni20_status status = uni20__op_release(op, uni20__op_launch(op, &launch), NULL);
    /* Enqueued work may use the host's workspace, even after a failure. */
    const uni20_status stopped =
        work->call.host_workspace ? uni20__stream_outlast(stream) : UNI20_OK;
    return stopped ? stopped : status;
}

static uni20_status ask_sizes(uni20__op *op, const job *work)
{
#if UNI20_WITH_LAPACK
    if (!uni20__op_on_gpu(op)) {
        work->call.reply->device_bytes = uni20__lapack_workspace(&work->call);
        return UNI20_OK;
    }
#endif
    return submit(op, work);
}

static uni20_status run(uni20__op *op, job *work)
{
    uni20__routine_call *call = &work->call;
    uni20__own_view *workspace = NULL;
    uni20_status status = ask_sizes(op, work);
    if (status ||
        (status = uni20__op_memory(op, &workspace, (int64_t)call->reply->device_bytes + 1)))
        return status;
    call->workspace = workspace->placed.data;
    call->workspace_bytes = (size_t)uni20__placed_bytes(&workspace->placed);
    if (call->reply->host_bytes > 0 &&
        !(call->host_workspace = uni20__malloc(call->reply->host_bytes, 1)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    return submit(op, work);
}

/* Downloads the arena, runs LAPACK on that copy, and uploads it again. */
static uni20_status run_on_a_copy(uni20__op *op, job *work)
{
#if UNI20_WITH_LAPACK
    uni20__routine_call *call = &work->call;
    const uni20__placed *arena = work->arena;
    const size_t bytes = (size_t)uni20__placed_bytes(arena);
    call->workspace_bytes = uni20__lapack_workspace(call);
    char *copy = call->host_workspace = uni20__malloc(bytes + call->workspace_bytes, 1);
    if (!copy)
        return UNI20_ERROR_OUT_OF_MEMORY;
    void **const matrices[] = {&call->work, &call->left, &call->right, &call->raw};
    for (size_t i = 0; i < sizeof matrices / sizeof *matrices; ++i)
        if (*matrices[i])
            *matrices[i] = copy + ((char *)*matrices[i] - arena->data);
    call->info = (int *)(copy + ((char *)call->info - arena->data));
    call->workspace = copy + bytes;
    uni20__transfer transfer = {.tensor = arena->view, .array = copy};
    const uni20_status status = uni20__transfer_run(op->stream, &transfer, arena->role);
    if (status)
        return status;
    uni20__lapack_run(call);
    transfer.upload = true;
    return uni20__transfer_run(op->stream, &transfer, arena->role);
#else
    return run(op, work);
#endif
}

/* It has an op of its own, so that the workspace goes before the next routine's comes. */
uni20_status uni20__routine_run(double *perturbation, const uni20__arena *arena,
                                uni20__routine routine, const uni20__operands *operands)
{
    uni20__routine_reply reply = {0};
    uni20__op op;
    uni20__op_init(&op, arena->op->stream);
    const uni20__routine_call call = {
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
        .op = &op,
        .info = (int *)arena->report.data,
        .reply = &reply,
    };
    job work = {call, arena->memory};
    const uni20_status status =
        uni20__op_end(&op, (arena->borrows_lapack ? run_on_a_copy : run)(&op, &work));
    uni20__free(work.call.host_workspace);
    if (perturbation)
        *perturbation = reply.perturbation;
    return status;
}
