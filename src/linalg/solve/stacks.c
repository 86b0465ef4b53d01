#include "linalg/solve/stacks.h"

#include <inttypes.h>

#include "linalg/factorize/problem.h"
#include "ops/copy/transfer.h"
#include "ops/map/elementwise.h"

enum {
    MOST_LANES = 32,
    MOST_BLOCKS = 1 << 16
};

static bool succeeds(uni20__stacks *work, uni20_status status)
{
    work->status = status;
    return !status;
}

bool uni20__stacks_check_size(uni20__stacks *work, const char *role, double elements, double count)
{
    const int most =
        uni20__op_on_gpu(&work->op) ? UNI20__CUSOLVER_ELEMENTS : UNI20__LAPACK_ELEMENTS;
    if (elements * count > 0 && elements >= most)
        work->status =
            uni20__fail(UNI20_ERROR_OVERFLOW, "%s has %.0f elements%s, but must have fewer than %d",
                        role, elements, count > 1 ? " in a matrix" : "", most);
    else if (elements > 0 && count > INT32_MAX)
        work->status =
            uni20__fail(UNI20_ERROR_OVERFLOW, "%s has %.0f matrices, above the limit of %d", role,
                        count, INT32_MAX);
    return !work->status;
}

bool uni20__stacks_begin(uni20__stacks *work, const char *call, uni20_stream *stream,
                         const uni20_tensor *a, bool square)
{
    *work = (uni20__stacks){.count = 1};
    if (!succeeds(work, uni20__linalg_begin(&work->op, call, stream)) ||
        !succeeds(work, uni20__stream_check_eager(stream, "a call that waits for its result")) ||
        !succeeds(work, uni20__operand_check(&work->a, stream, a, false, 0, "a")))
        return false;
    if (a->rank < 2)
        return succeeds(work,
                        uni20__fail(UNI20_ERROR_RANK,
                                    "a has rank %d, but must be a matrix or a stack", a->rank));
    const int64_t m = a->extents[a->rank - 2], n = a->extents[a->rank - 1];
    if (square && m != n)
        return succeeds(work, uni20__fail(UNI20_ERROR_SHAPE, "a has extents %s, but must be square",
                                          UNI20__TUPLE(a->rank, a->extents)));
    for (int axis = 0; axis < a->rank - 2; ++axis)
        work->count *= a->extents[axis];
    return uni20__stacks_check_size(work, "a", (double)(m * n), (double)work->count);
}

bool uni20__stacks_check_output(uni20__stacks *work, uni20__placed *placed,
                                const uni20_tensor *view, const uni20_tensor *like,
                                const char *role)
{
    const uni20_tensor *a = work->a.view, *b = work->b.view;
    if (!succeeds(work, uni20__operand_check(placed, work->op.stream, view, true, 0, role)))
        return false;
    if (view->dtype != like->dtype)
        work->status =
            uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but must have %s, since a has %s",
                        role, uni20_dtype_name(view->dtype), uni20_dtype_name(like->dtype),
                        uni20_dtype_name(a->dtype));
    else if (!uni20__same_shape(view, like))
        work->status =
            uni20__fail(view->rank == like->rank ? UNI20_ERROR_SHAPE : UNI20_ERROR_RANK,
                        "%s has extents %s, but must have %s, since a has %s%s%s", role,
                        UNI20__TUPLE(view->rank, view->extents),
                        UNI20__TUPLE(like->rank, like->extents), UNI20__TUPLE(a->rank, a->extents),
                        b ? " and b has " : "", b ? UNI20__TUPLE(b->rank, b->extents) : "");
    return !work->status;
}

bool uni20__stacks_hold(uni20__stacks *work)
{
    if (work->status || work->op.leased)
        return !work->status;
    uni20__linalg_claim(&work->op);
    return succeeds(work, uni20__op_lease(&work->op));
}

void uni20__stacks_release(uni20__stacks *work)
{
    work->status = uni20__op_release(&work->op, work->status, NULL);
}

uni20__held_stack uni20__stacks_make(uni20__stacks *work, const uni20_tensor *like, int axes)
{
    const int leading = like->rank - axes;
    uni20__stack x = {NULL, like->dtype, (int)like->extents[leading],
                      axes == 2 ? (int)like->extents[leading + 1] : 1, 1};
    int64_t strides[UNI20_MAX_RANK];
    strides[like->rank - 1] = x.rows;
    strides[leading] = 1;
    for (int axis = leading - 1; axis >= 0; --axis) {
        strides[axis] = x.count * x.rows * x.columns;
        x.count *= like->extents[axis];
    }
    uni20__own_view *made = NULL;
    uni20__stacks_release(work);
    if (work->status || !succeeds(work, uni20__op_temporary(&work->op, &made, like, strides)))
        return (uni20__held_stack){x, NULL};
    x.data = made->placed.data;
    return (uni20__held_stack){x, &made->placed};
}

static uni20__own_view *allocate(uni20__stacks *work, int64_t bytes)
{
    uni20__own_view *made = NULL;
    uni20__stacks_release(work);
    return !work->status && succeeds(work, uni20__op_memory(&work->op, &made, bytes)) ? made : NULL;
}

void *uni20__stacks_memory(uni20__stacks *work, int64_t bytes)
{
    const uni20__own_view *made = allocate(work, bytes);
    return made ? made->placed.data : NULL;
}

static void pass_on_host(const void *params)
{
    const uni20__stack_pass pass = *(const uni20__stack_pass *)params;
    for (int64_t matrix = 0; matrix < pass.x.count; ++matrix)
        for (int j = 0; j < pass.x.columns; ++j)
            uni20__stack_pass_column(&pass, (team){.lanes = 1}, matrix, j);
}

void uni20__stacks_pass(uni20__stacks *work, uni20__stack_pass pass)
{
    if (!uni20__stacks_hold(work))
        return;
    pass.findings = (uni20__findings *)work->findings->placed.data;
    pass.scalings = work->scalings;
    for (pass.lanes = 1; pass.lanes < MOST_LANES && 2 * pass.lanes <= pass.x.rows;)
        pass.lanes *= 2;
    const int64_t blocks =
        uni20__divide_up(pass.x.count * pass.x.columns, UNI20__STACK_THREADS / pass.lanes);
    const uni20__launch launch = {
#if UNI20_WITH_CUDA
        .kernel = uni20__stack_pass_kernel,
#endif
        .routine = pass_on_host,
        .params = &pass,
        .params_size = sizeof pass,
        .blocks = blocks < MOST_BLOCKS ? (unsigned)blocks : MOST_BLOCKS,
        .threads = UNI20__STACK_THREADS,
    };
    work->status = uni20__op_launch(&work->op, &launch);
}

void uni20__stacks_screen(uni20__stacks *work, uni20__stack x, uni20__flaw flaw)
{
    uni20__stacks_pass(work, (uni20__stack_pass){UNI20__SCREEN, flaw, .x = x});
}

void uni20__stacks_load(uni20__stacks *work, const uni20__held_stack *a, const uni20__held_stack *b)
{
    if (!(work->findings = allocate(work, sizeof work->found)))
        return;
    if (a)
        uni20__op_reads(&work->op, &work->a);
    if (b)
        uni20__op_reads(&work->op, &work->b);
    const uni20__stack scalings = {
        .rows = 1, .columns = 1, .count = work->scalings ? work->count : 1};
    uni20__stacks_pass(work, (uni20__stack_pass){UNI20__CLEAR, .x = scalings});
    if (a && !work->status)
        work->status = uni20__map_copy(&work->op, a->placed, &work->a);
    if (b && !work->status)
        work->status = uni20__map_copy(&work->op, b->placed, &work->b);
    /* So that whoever next writes an input does not wait for all the rest. */
    uni20__stacks_release(work);
}

void uni20__stacks_transfer(uni20__stacks *work, const uni20__placed *temporary, void *array,
                            bool upload)
{
    uni20__stacks_release(work);
    if (work->status)
        return;
    const uni20_tensor flat = {.buffer = temporary->view->buffer,
                               .dtype = temporary->view->dtype,
                               .rank = 1,
                               .extents = {temporary->size},
                               .strides = {1}};
    const uni20__transfer transfer = {.tensor = &flat, .array = array, .upload = upload};
    work->status = uni20__transfer_run(work->op.stream, &transfer, temporary->role);
}

void uni20__stacks_blame(uni20__stacks *work, uni20_status status, const char *role, int64_t matrix,
                         const char *text)
{
    work->status = matrix >= 0
                       ? uni20__fail(status, "matrix %" PRId64 " of %s %s", matrix, role, text)
                       : uni20__fail(status, "%s %s", role, text);
}

/* The number of an input's matrix that is broadcast to this one of the stack; -1 for a lone one. */
static int64_t source_of(const uni20__stacks *work, const uni20_tensor *input, int64_t matrix)
{
    const uni20_tensor *other = input == work->a.view ? work->b.view : work->a.view;
    int64_t number = 0, count = 1;
    for (int back = 3; back <= input->rank; ++back) {
        const int64_t own = input->extents[input->rank - back];
        const int64_t whole =
            own == 1 && other && back <= other->rank ? other->extents[other->rank - back] : own;
        number += matrix % own * count;
        count *= own;
        matrix /= whole;
    }
    /* The matrices of b that share one `a` are judged together. */
    return count > 1 && work->count > 1 ? number : -1;
}

void uni20__stacks_wait(uni20__stacks *work)
{
    static const struct {
        uni20_status status;
        const char *text;
    } flaws[UNI20__FLAWS] = {
        [UNI20__A_NOT_FINITE] = {UNI20_ERROR_NOT_FINITE, "holds a NaN or an infinity"},
        [UNI20__B_NOT_FINITE] = {UNI20_ERROR_NOT_FINITE, "holds a NaN or an infinity"},
        [UNI20__SINGULAR] = {UNI20_ERROR_SINGULAR, "is singular"},
        [UNI20__INDEFINITE] = {UNI20_ERROR_NOT_POSITIVE_DEFINITE, "is not positive definite"},
        [UNI20__UNDERFLOWS] = {UNI20_ERROR_NOT_CONVERGED,
                               "has entries too far apart in size to be scaled"},
        [UNI20__OVERFLOWS] = {UNI20_ERROR_NOT_FINITE, "gives a result that overflows"},
    };
    if (!work->status)
        uni20__stacks_transfer(work, &work->findings->placed, &work->found, false);
    if (work->status || !work->found.flaw || work->found.doubtful)
        return;
    const unsigned long long first = ~work->found.flaw, flaw = first % UNI20__FLAWS;
    const uni20__placed *input = flaw == UNI20__B_NOT_FINITE ? &work->b : &work->a;
    uni20__stacks_blame(work, flaws[flaw].status, input->role,
                        source_of(work, input->view, (int64_t)(first / UNI20__FLAWS)),
                        flaws[flaw].text);
}

void uni20__stacks_store(uni20__stacks *work, int count, const uni20__placed *outputs,
                         const uni20__held_stack *results)
{
    uni20__stacks_release(work);
    for (int k = 0; k < count; ++k)
        uni20__op_writes(&work->op, &outputs[k]);
    if (!work->status)
        work->status = uni20__op_lease(&work->op);
    for (int k = 0; k < count && !work->status; ++k)
        work->status = uni20__map_copy(&work->op, &outputs[k], results[k].placed);
}
