/* Linear systems, the inverse and the Cholesky factor. */
#include <inttypes.h>

#include "linalg/solve/direct.h"

/* The extent of an axis that is counted from the end, or 1 if the view has none there. */
static int64_t extent_from_end(const uni20_tensor *view, int back)
{
    return back <= view->rank ? view->extents[view->rank - back] : 1;
}

/* Checks b, and gives `all` the extents of `a` with the leading ones of both. */
static uni20_status check_b(uni20_tensor *all, uni20__stacks *work, const uni20_tensor *b)
{
    const uni20_tensor *a = work->a.view;
    const uni20_status status = uni20__operand_check(&work->b, work->op.stream, b, false, 0, "b");
    if (status)
        return status;
    if (b->dtype != a->dtype)
        return uni20__fail(UNI20_ERROR_DTYPE,
                           "b has dtype %s, but a has %s; use uni20_convert() to make them agree",
                           uni20_dtype_name(b->dtype), uni20_dtype_name(a->dtype));
    if (b->rank == 0)
        return uni20__fail(UNI20_ERROR_RANK,
                           "b has rank 0, but must be a vector, a matrix or a stack");
    const int64_t n = extent_from_end(a, 1);
    if (extent_from_end(b, b->rank == 1 ? 1 : 2) != n)
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "b has extents %s, but must have %" PRId64 " rows, since a has %s",
                           UNI20__TUPLE(b->rank, b->extents), n, UNI20__TUPLE(a->rank, a->extents));
    *all = (uni20_tensor){.dtype = a->dtype, .rank = a->rank > b->rank ? a->rank : b->rank};
    for (int back = 1; back <= all->rank; ++back) {
        const int64_t of_a = extent_from_end(a, back),
                      of_b = back > 2 ? extent_from_end(b, back) : n;
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return uni20__fail(UNI20_ERROR_SHAPE,
                               "a has extents %s and b has %s, whose leading axes do not broadcast",
                               UNI20__TUPLE(a->rank, a->extents),
                               UNI20__TUPLE(b->rank, b->extents));
        all->extents[all->rank - back] = of_a == 1 ? of_b : of_a;
    }
    return UNI20_OK;
}

/* Loads, solves, judges and stores. The matrices of `x` that share one `a` become its columns. */
static void finish(uni20__stacks *work, uni20__direct_method method, const uni20__placed *out,
                   const uni20__held_stack *a, const uni20__held_stack *x)
{
    static const uni20__stack_pass_kind screens[] = {[UNI20__BY_LU] = UNI20__SCREEN,
                                                     [UNI20__BY_LOWER] = UNI20__SCREEN_LOWER,
                                                     [UNI20__BY_UPPER] = UNI20__SCREEN_UPPER};
    uni20__stack b = x->stack;
    b.columns *= (int)(b.count / a->stack.count);
    b.count = a->stack.count;
    do {
        uni20__stacks_load(work, a, work->b.view ? x : NULL);
        uni20__stacks_pass(
            work, (uni20__stack_pass){screens[method], UNI20__A_NOT_FINITE, .x = a->stack});
        uni20__stacks_pass(work, (uni20__stack_pass){work->b.view ? UNI20__SCREEN : UNI20__IDENTITY,
                                                     UNI20__B_NOT_FINITE, .x = b});
        uni20__direct_run(work, method, a->stack, b);
        uni20__stacks_screen(work, b, UNI20__OVERFLOWS);
        uni20__stacks_wait(work);
    } while (!work->status && work->found.doubtful);
    uni20__stacks_store(work, 1, out, x);
}

static void solve(uni20__stacks *work, uni20__direct_method method, const uni20_tensor *x,
                  const uni20_tensor *b)
{
    uni20_tensor all = {0};
    if ((work->status = check_b(&all, work, b)))
        return;
    const int axes = b->rank == 1 ? 1 : 2;
    const int64_t n = extent_from_end(&all, 1), k = axes == 2 ? extent_from_end(b, 1) : 1;
    uni20_tensor like = all;
    like.extents[all.rank - 1] = k;
    like.rank -= 2 - axes;
    uni20__placed out;
    if (!uni20__stacks_check_output(work, &out, x, &like, "x") || out.size == 0)
        return;
    const bool shared = work->count == 1;
    work->count = 1;
    for (int axis = 0; !shared && axis < all.rank - 2; ++axis)
        work->count *= all.extents[axis];
    if (!uni20__stacks_check_size(work, "x", (double)(shared ? out.size : n * k),
                                  (double)work->count))
        return;
    const uni20__held_stack a = uni20__stacks_make(work, shared ? work->a.view : &all, 2),
                            solution = uni20__stacks_make(work, x, axes);
    finish(work, method, &out, &a, &solution);
}

uni20_status uni20_solve(uni20_stream *stream, uni20_tensor x, uni20_tensor a, uni20_tensor b)
{
    uni20__stacks work;
    if (uni20__stacks_begin(&work, __func__, stream, &a, true))
        solve(&work, UNI20__BY_LU, &x, &b);
    return uni20__stacks_end(&work);
}

uni20_status uni20_solve_triangular(uni20_stream *stream, uni20_tensor x, uni20_tensor a,
                                    uni20_tensor b, uni20_triangle triangle)
{
    uni20__stacks work;
    if (uni20__stacks_begin(&work, __func__, stream, &a, true) && (unsigned)triangle > UNI20_UPPER)
        work.status = uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                                  "triangle is %d, which is no uni20_triangle", (int)triangle);
    if (!work.status)
        solve(&work, triangle == UNI20_LOWER ? UNI20__BY_LOWER : UNI20__BY_UPPER, &x, &b);
    return uni20__stacks_end(&work);
}

uni20_status uni20_inv(uni20_stream *stream, uni20_tensor out, uni20_tensor a)
{
    uni20__stacks work;
    uni20__placed placed;
    if (uni20__stacks_begin(&work, __func__, stream, &a, true) &&
        uni20__stacks_check_output(&work, &placed, &out, &a, "out") && placed.size > 0) {
        const uni20__held_stack factors = uni20__stacks_make(&work, &a, 2),
                                inverse = uni20__stacks_make(&work, &a, 2);
        finish(&work, UNI20__BY_LU, &placed, &factors, &inverse);
    }
    return uni20__stacks_end(&work);
}

uni20_status uni20_cholesky(uni20_stream *stream, uni20_tensor l, uni20_tensor a)
{
    uni20__stacks work;
    uni20__placed placed;
    if (uni20__stacks_begin(&work, __func__, stream, &a, true) &&
        uni20__stacks_check_output(&work, &placed, &l, &a, "l") && placed.size > 0) {
        const uni20__held_stack factor = uni20__stacks_make(&work, &a, 2);
        uni20__stacks_load(&work, &factor, NULL);
        uni20__stacks_pass(&work, (uni20__stack_pass){UNI20__SCREEN_HERMITIAN, UNI20__A_NOT_FINITE,
                                                      .x = factor.stack});
        uni20__direct_run(&work, UNI20__BY_CHOLESKY, factor.stack, (uni20__stack){0});
        uni20__stacks_wait(&work);
        uni20__stacks_store(&work, 1, &placed, &factor);
    }
    return uni20__stacks_end(&work);
}
