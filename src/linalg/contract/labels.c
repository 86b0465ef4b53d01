/* From an equation's labels to its indices, and to a contraction's modes. */
#include <inttypes.h>

#include "linalg/contract/contraction.h"

uni20_status uni20__subscripts_set(uni20__subscripts *term, const int *labels, const char *name)
{
    term->rank = term->view->rank;
    if (term->rank > 0 && !labels)
        return uni20__fail_null(name);
    for (int axis = 0; axis < term->rank; ++axis)
        term->labels[axis] = labels[axis];
    return UNI20_OK;
}

static uni20_status fail_extent(const uni20__equation *equation, uni20__index first,
                                uni20__index other)
{
    return uni20__fail(UNI20_ERROR_SHAPE,
                       "label %s has extent %" PRId64 " on axis %d of %s, but %" PRId64
                       " on axis %d of %s",
                       uni20__label_show(equation, first.label).text, first.extent, first.axis,
                       equation->terms[first.input].role, other.extent, other.axis,
                       equation->terms[other.input].role);
}

/* Gives index_count for a new label. */
static int find_index(const uni20__equation *equation, int label)
{
    int i = 0;
    while (i < equation->index_count && equation->indices[i].label != label)
        ++i;
    return i;
}

/* The first axis with the same label. */
static int first_axis(const uni20__subscripts *term, int axis)
{
    int first = 0;
    while (term->labels[first] != term->labels[axis])
        ++first;
    return first;
}

static uni20__index index_at(const uni20__equation *equation, int k, int axis)
{
    const uni20__subscripts *term = &equation->terms[k];
    return (uni20__index){term->view->extents[axis], term->labels[axis], k, axis};
}

static uni20_status bind_input_axis(uni20__equation *equation, int k, int axis)
{
    const uni20__index here = index_at(equation, k, axis);
    const int i = equation->terms[k].indices[axis] = find_index(equation, here.label);
    uni20__index *known = &equation->indices[i];
    if (i == equation->index_count) {
        *known = here;
        ++equation->index_count;
        return UNI20_OK;
    }
    /* As in NumPy, the axes of a diagonal do not broadcast against each other. */
    const uni20__index twin = index_at(equation, k, first_axis(&equation->terms[k], axis));
    if (twin.extent != here.extent)
        return fail_extent(equation, twin, here);
    if (equation->from_text && known->extent == 1)
        *known = here;
    if (known->extent != here.extent && !(equation->from_text && here.extent == 1))
        return fail_extent(equation, *known, here);
    return UNI20_OK;
}

static uni20_status bind_result_axis(uni20__equation *equation, int axis)
{
    uni20__subscripts *result = &equation->terms[equation->inputs];
    const int i = result->indices[axis] = find_index(equation, result->labels[axis]);
    if (i == equation->index_count || first_axis(result, axis) != axis)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "label %s of %s %s",
                           uni20__label_show(equation, result->labels[axis]).text, result->role,
                           i == equation->index_count ? "is in no input" : "is repeated");
    if (result->view && result->view->extents[axis] != equation->indices[i].extent)
        return fail_extent(equation, equation->indices[i],
                           index_at(equation, equation->inputs, axis));
    return UNI20_OK;
}

uni20_status uni20__equation_bind(uni20__equation *equation)
{
    uni20_status status = UNI20_OK;
    equation->index_count = 0;
    for (int k = 0; k <= equation->inputs; ++k)
        for (int axis = 0; axis < equation->terms[k].rank && !status; ++axis)
            status = k < equation->inputs ? bind_input_axis(equation, k, axis)
                                          : bind_result_axis(equation, axis);
    return status;
}

void uni20__modes_bind(uni20__contraction *work, const uni20__placed *tensors,
                       const uni20__equation *equation)
{
    static const int operands[] = {UNI20__A, UNI20__B, UNI20__C};
    work->mode_count = equation->index_count;
    for (int i = 0; i < work->mode_count; ++i)
        work->modes[i] = (uni20__mode){.extent = equation->indices[i].extent};
    for (int t = 0; t < UNI20__CONTRACTION_OPERANDS; ++t) {
        const int k = operands[t];
        const uni20_tensor *view = tensors[k].view;
        for (int axis = 0; axis < view->rank; ++axis) {
            uni20__mode *mode = &work->modes[equation->terms[t].indices[axis]];
            mode->in |= 1U << k;
            if (view->extents[axis] > 1 && tensors[k].size > 0)
                mode->given[k] += view->strides[axis];
        }
    }
}
