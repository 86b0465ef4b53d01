#include "linalg/solve/direct.h"

/* A batched routine gives each matrix one CUDA block, so a few large ones are better in turn. */
static bool is_batched(const uni20__direct_call *call)
{
    const int64_t n = call->a.rows, count = call->a.count;
    return count > 1 && n <= 512 && 64 * count >= n;
}

static void launch(uni20__stacks *work, const uni20__direct_call *call)
{
    const uni20__launch routine = {
#if UNI20_WITH_CUDA
        .call = uni20__direct_cuda,
#endif
#if UNI20_WITH_LAPACK
        .routine = uni20__direct_lapack,
#endif
        .params = call,
        .params_size = sizeof *call,
    };
    if (uni20__stacks_hold(work))
        work->status = uni20__op_launch(&work->op, &routine);
}

static void list_addresses(uni20__stacks *work, uni20__direct_call *call)
{
    const uni20__stack a = call->a;
    call->addresses = uni20__stacks_memory(work, 2 * a.count * (int64_t)sizeof *call->addresses);
    uni20__stacks_pass(
        work, (uni20__stack_pass){
                  UNI20__POINT,
                  .x = {a.data, a.dtype, 1, 1, a.count},
                  .y = {call->b.data ? call->b.data : a.data},
                  .spacings = {uni20__stack_matrix_bytes(a), uni20__stack_matrix_bytes(call->b)},
                  .addresses = call->addresses,
              });
}

/* The batched complex LU fails on a pivot whose square is out of range. Scaling the rows would
 * avoid that, but would change the choice of pivots. */
static void judge(uni20__stacks *work, const uni20__direct_call *call)
{
    uni20__stack_pass pass = {call->method == UNI20__BY_LU ? UNI20__JUDGE_LU
                                                           : UNI20__JUDGE_CHOLESKY,
                              .x = call->a, .infos = call->infos};
    if (call->addresses && uni20_dtype_is_complex(call->a.dtype))
        pass.bound = uni20__is_single(call->a.dtype) ? 0x1p60 : 0x1p500;
    uni20__stacks_pass(work, pass);
}

void uni20__direct_run(uni20__stacks *work, uni20__direct_method method, uni20__stack a,
                       uni20__stack b)
{
    int elements = 0;
    uni20__direct_call call = {method, a, b, .op = &work->op, .workspace_elements = &elements};
    const bool factorizes = method == UNI20__BY_LU || method == UNI20__BY_CHOLESKY;
    if (factorizes) /* with one more, for a routine that only checks its arguments */
        call.infos = uni20__stacks_memory(work, (a.count + 1) * (int64_t)sizeof *call.infos);
    if (method == UNI20__BY_LU)
        call.pivots = uni20__stacks_memory(work, a.count * a.rows * (int64_t)sizeof(int64_t));
    if (uni20__op_on_gpu(&work->op) && is_batched(&call) && !work->found.doubtful) {
        list_addresses(work, &call);
    } else if (uni20__op_on_gpu(&work->op) && factorizes) {
        launch(work, &call);
        call.workspace =
            uni20__stacks_memory(work, (elements + INT64_C(1)) * uni20__dtype_size(a.dtype));
    }
    launch(work, &call);
    if (factorizes)
        judge(work, &call);
}
