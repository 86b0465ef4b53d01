/* General eigenpairs by cuSOLVER, which has them from CUDA 12.6.2 on. */
#include "base/memory.h"
#include "linalg/factorize/cusolver_handle.h"
#include "linalg/solve/geev.h"
#include "linalg/solve/stacks.h"

#define HAS_GEEV (CUSOLVER_VERSION >= 11701)

const bool uni20__cusolver_has_geev = HAS_GEEV;

/* A launch's parameters. Without a workspace, it only asks for the sizes. */
typedef struct call {
    const uni20__op *op;
    uni20__stack a;
    void *values, *vectors, *workspace, *host_workspace;
    int *info;
    size_t *device_bytes, *host_bytes;
} call;

static uni20_status run(const uni20__cusolver *solver, const void *params)
{
#if HAS_GEEV
    const call *c = params;
    const cudaDataType type = uni20__cuda_type(c->a.dtype);
    const int n = c->a.rows;
#define ARGUMENTS                                                                                  \
    solver->handle, solver->params, CUSOLVER_EIG_MODE_NOVECTOR,                                    \
        c->vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR, n, type, c->a.data, n, \
        type, c->values, type, NULL, n, type, c->vectors, n, type
    const cusolverStatus_t error =
        c->workspace ? cusolverDnXgeev(ARGUMENTS, c->workspace, *c->device_bytes, c->host_workspace,
                                       *c->host_bytes, c->info)
                     : cusolverDnXgeev_bufferSize(ARGUMENTS, c->device_bytes, c->host_bytes);
#undef ARGUMENTS
    const uni20_status status = uni20__cusolver_status(error, "cuSOLVER's geev");
    return status == UNI20_ERROR_DRIVER && uni20__cusolver_gave_up(error)
               ? UNI20_ERROR_NOT_CONVERGED
               : status;
#else
    (void)solver, (void)params;
    return uni20__fail(UNI20_ERROR_UNSUPPORTED, "this cuSOLVER has no geev");
#endif
}

static uni20_status enqueue(const void *params)
{
    return uni20__with_cusolver(((const call *)params)->op, run, params);
}

static void submit(uni20__stacks *work, const call *c)
{
    if (!uni20__stacks_hold(work))
        return;
    uni20_stream *stream = work->op.submission.stream;
    work->status = uni20__op_launch(
        &work->op, &(uni20__launch){.call = enqueue, .params = c, .params_size = sizeof *c});
    uni20__stacks_release(work);
    /* Enqueued work may use the host's workspace, even after a failure. */
    const uni20_status stopped = c->host_workspace ? uni20__stream_outlast(stream) : UNI20_OK;
    work->status = stopped ? stopped : work->status;
}

static uni20__held_stack make(uni20__stacks *work, uni20_dtype dtype, int rows, int columns)
{
    return uni20__stacks_make(
        work, &(uni20_tensor){.dtype = dtype, .rank = 2, .extents = {rows, columns}}, 2);
}

uni20_status uni20__geev_cusolver(const uni20__geev *problem, uni20_stream *stream)
{
    const uni20_dtype dtype = problem->dtype;
    const int n = problem->n;
    uni20__stacks work = {0};
    uni20__op_init(&work.op, stream);
    const uni20__held_stack a = make(&work, dtype, n, n),
                            values = make(&work, dtype, n, uni20_dtype_is_complex(dtype) ? 1 : 2),
                            vectors = problem->vectors ? make(&work, dtype, n, n)
                                                       : (uni20__held_stack){0},
                            info = make(&work, UNI20_F32, 1, 1);
    size_t device_bytes = 0, host_bytes = 0;
    call c = {&work.op,
              a.stack,
              values.stack.data,
              vectors.stack.data,
              .info = (int *)info.stack.data,
              &device_bytes,
              &host_bytes};
    submit(&work, &c);
    c.workspace = uni20__stacks_memory(&work, (int64_t)device_bytes + 1);
    if (!work.status && !(c.host_workspace = uni20__malloc(host_bytes + 1, 1)))
        work.status = UNI20_ERROR_OUT_OF_MEMORY;
    uni20__stacks_transfer(&work, a.placed, problem->a, true);
    submit(&work, &c);
    uni20__free(c.host_workspace);
    int32_t failed = 0;
    uni20__stacks_transfer(&work, info.placed, &failed, false);
    uni20__stacks_transfer(&work, values.placed, problem->values, false);
    if (problem->vectors)
        uni20__stacks_transfer(&work, vectors.placed, problem->vectors, false);
    const uni20_status status = uni20__stacks_end(&work);
    return !status && failed ? UNI20_ERROR_NOT_CONVERGED : status;
}
