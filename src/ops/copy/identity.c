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

static uni20_status launch(const uni20__submission *submission, const uni20__placed *out)
{
    const uni20_c128 zero = {0, 0};
    const uni20_status status = uni20__map_fill(submission, out, &zero);
    if (status || out->size == 0)
        return status;
    uni20_c128 one;
    uni20__element_set(&one, out->view->dtype, 1, 0);
    uni20_tensor view;
    const uni20__placed diagonal = diagonal_of(&view, out);
    return uni20__map_fill(submission, &diagonal, &one);
}

uni20_status uni20_identity(uni20_stream *stream, uni20_tensor out)
{
    uni20__placed placed;
    uni20_status status = uni20__operation_begin(__func__, stream);
    if (!status)
        status = uni20__operand_check(&placed, stream, &out, true, 0, "out");
    if (status)
        return status;
    if (out.rank < 2)
        return uni20__fail(UNI20_ERROR_RANK, "out has rank %d, but a matrix needs 2 or more",
                           out.rank);
    uni20__claim claim = uni20__claim_of(&placed, true);
    uni20__submission submission;
    status = uni20__submission_begin(&submission, stream, &claim, 1);
    if (status)
        return status;
    return uni20__submission_end(&submission, launch(&submission, &placed), NULL);
}
