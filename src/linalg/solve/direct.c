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

/* Scales the rows and columns that are far from 1, since the batched complex LU takes a pivot whose
 * square underflows for zero. Gives the exponents by which to divide the solution's rows. */
static int *equilibrate(uni20__stacks *work, const uni20__direct_call *call, int *exponents)
{
    uni20__stack_pass pass = {UNI20__MEASURE_ROWS, .x = call->a, .row_exponents = exponents,
                              .column_exponents = exponents + call->a.count * call->a.rows};
    uni20__stacks_pass(work, pass);
    pass.kind = UNI20__EQUILIBRATE;
    uni20__stacks_pass(work, pass);
    pass.kind = UNI20__DIVIDE_ROWS;
    pass.x = call->b;
    uni20__stacks_pass(work, pass);
    return pass.column_exponents;
}

/* Makes what the routine needs beside the matrices. */
static void prepare(uni20__stacks *work, uni20__direct_call *call)
{
    const uni20__stack a = call->a;
    const bool factorizes = call->method == UNI20__BY_LU || call->method == UNI20__BY_CHOLESKY;
    if (factorizes) /* with one more, for a routine that only checks its arguments */
        call->infos = uni20__stacks_memory(work, (a.count + 1) * (int64_t)sizeof *call->infos);
    if (call->method == UNI20__BY_LU)
        call->pivots = uni20__stacks_memory(work, a.count * a.rows * (int64_t)sizeof(int64_t));
    if (uni20__op_on_gpu(&work->op) && is_batched(call)) {
        list_addresses(work, call);
    } else if (uni20__op_on_gpu(&work->op) && factorizes) {
        launch(work, call);
        call->workspace = uni20__stacks_memory(work, (*call->workspace_elements + INT64_C(1)) *
                                                         uni20__dtype_size(a.dtype));
    }
}

static void solve_by_lu(uni20__stacks *work, const uni20__direct_call *call)
{
    int *room =
        uni20__stacks_memory(work, 2 * call->a.count * call->a.rows * (int64_t)sizeof *room);
    if (!room)
        return;
    int *exponents = equilibrate(work, call, room);
    launch(work, call);
    uni20__stacks_pass(work,
                       (uni20__stack_pass){UNI20__JUDGE_LU, .x = call->a, .infos = call->infos});
    uni20__stacks_pass(
        work, (uni20__stack_pass){UNI20__DIVIDE_ROWS, .x = call->b, .row_exponents = exponents});
}

void uni20__direct_run(uni20__stacks *work, uni20__direct_method method, uni20__stack a,
                       uni20__stack b)
{
    int elements = 0;
    uni20__direct_call call = {method, a, b, .op = &work->op, .workspace_elements = &elements};
    prepare(work, &call);
    if (method == UNI20__BY_LU)
        solve_by_lu(work, &call);
    else
        launch(work, &call);
    if (method == UNI20__BY_CHOLESKY)
        uni20__stacks_pass(work,
                           (uni20__stack_pass){UNI20__JUDGE_CHOLESKY, .x = a, .infos = call.infos});
}
