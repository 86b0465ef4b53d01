/* The pseudo-inverse, from the SVD. */
#include "linalg/ragged_factorize/list.h"
#include "linalg/solve/stacks.h"

static uni20_tensor transposed(uni20_tensor view)
{
    const int rows = view.rank - 2, columns = view.rank - 1;
    const int64_t extent = view.extents[rows], stride = view.strides[rows];
    view.extents[rows] = view.extents[columns];
    view.strides[rows] = view.strides[columns];
    view.extents[columns] = extent;
    view.strides[columns] = stride;
    return view;
}

/* `a` is not wide, so the square factor takes the values, and the result has short columns. */
static void invert(uni20__stacks *work, const uni20__placed *out, const uni20_tensor *a,
                   double cutoff)
{
    uni20_tensor like = *a;
    like.extents[a->rank - 2] = a->extents[a->rank - 1];
    const uni20__held_stack u = uni20__stacks_make(work, a, 2),
                            v = uni20__stacks_make(work, &like, 2),
                            result = uni20__stacks_make(work, out->view, 2);
    like.dtype = uni20_dtype_real(a->dtype);
    --like.rank;
    const uni20__held_stack s = uni20__stacks_make(work, &like, 1);
    if (work->status)
        return;
    const uni20_tensor vh = transposed(*v.placed->view);
    work->status = uni20__factorize(
        uni20__current_call(), &(uni20__factor_request){work->op.stream,
                                                        UNI20__CALL_SVD,
                                                        1,
                                                        {u.placed->view, s.placed->view, &vh, a},
                                                        .lone = true});
    const int m = u.stack.rows, n = u.stack.columns;
    uni20__stacks_load(work, NULL, NULL);
    uni20__stacks_pass(
        work, (uni20__stack_pass){UNI20__DIVIDE_COLUMNS, .x = v.stack, .y = {s.stack.data},
                                  .bound = cutoff > 0 ? cutoff : m * uni20__epsilon_of(a->dtype)});
    uni20__stacks_multiply(work, result.stack, v.stack,
                           (uni20__matrix){u.stack.data, m, 1, (int64_t)m * n, .conjugate = true});
    uni20__stacks_screen(work, result.stack, UNI20__OVERFLOWS);
    uni20__stacks_wait(work);
    uni20__stacks_store(work, 1, out, &result);
}

uni20_status uni20_pinv(uni20_stream *stream, uni20_tensor out, uni20_tensor a,
                        double relative_cutoff)
{
    uni20__stacks work;
    if (uni20__stacks_begin(&work, __func__, stream, &a, false) && !(relative_cutoff >= 0))
        work.status =
            uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                        "relative_cutoff is %g, but must be zero or more", relative_cutoff);
    if (work.status)
        return uni20__stacks_end(&work);
    const uni20_tensor turned = transposed(a);
    uni20__placed placed;
    if (uni20__stacks_check_output(&work, &placed, &out, &turned, "out") && placed.size > 0) {
        const bool wide = a.extents[a.rank - 2] < a.extents[a.rank - 1];
        if (wide) /* It stays placed as it was. */
            out = transposed(out);
        invert(&work, &placed, wide ? &turned : &a, relative_cutoff);
    }
    return uni20__stacks_end(&work);
}
