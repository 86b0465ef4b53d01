/* out = the identity. */
#include <uni20/elementwise.h>

#include "ops/common/operand.h"
#include "ops/copy/fill.h"

/* The view of the last two axes' diagonal. */
static uni20__placed diagonal_of(uni20_tensor *view, const uni20__placed *matrices)
{
    *view = *matrices->view;
    const int rows = view->rank - 2, columns = view->rank - 1;
    if (view->extents[columns] < view->extents[rows])
        view->extents[rows] = view->extents[columns];
    if (view->extents[rows] > 1)
        view->strides[rows] += view->strides[columns];
    --view->rank;
    uni20__placed diagonal = *matrices;
    diagonal.view = view;
    diagonal.size = 1;
    for (int axis = 0; axis < view->rank; ++axis)
        diagonal.size *= view->extents[axis];
    return diagonal;
}

static uni20_status launch(const uni20__op *op, const uni20__placed *out)
{
    const uni20_c128 zero = {0, 0};
    const uni20_status status = uni20__map_fill(op, out, &zero);
    if (status || out->size == 0)
        return status;
    uni20_c128 one;
    uni20__element_set(&one, out->view->dtype, 1, 0);
    uni20_tensor view;
    const uni20__placed diagonal = diagonal_of(&view, out);
    return uni20__map_fill(op, &diagonal, &one);
}

static uni20_status identity(uni20__op *op, const uni20_tensor *out)
{
    uni20__placed placed;
    uni20_status status = uni20__operand_check(&placed, op->stream, out, true, 0, "out");
    if (status)
        return status;
    if (out->rank < 2)
        return uni20__fail(UNI20_ERROR_RANK, "out has rank %d, but a matrix needs 2 or more",
                           out->rank);
    uni20__op_writes(op, &placed);
    status = uni20__op_lease(op);
    return status ? status : launch(op, &placed);
}

uni20_status uni20_identity(uni20_stream *stream, uni20_tensor out)
{
    uni20__op op;
    const uni20_status status = uni20__op_begin(&op, __func__, stream);
    return uni20__op_end(&op, status ? status : identity(&op, &out));
}
