/* Scaling a leg by a diagonal: the diagonal is spread over the blocks, and multiplies the data. */
#include <inttypes.h>

#include <uni20/elementwise.h>
#include <uni20/symmetric_operations.h>

#include "ops/common/operand.h"
#include "symmetric/step.h"

static void write_spreading(uni20__step_table *table, const uni20__step *step)
{
    const uni20__structure *structure = step->operands[0]->structure;
    const uni20__space *space = structure->form.spaces[step->axis];
    int64_t strides[UNI20__SYM_AXES] = {0};
    strides[step->axis] = 1;
    uni20__table_choose_axes(table, &structure->form, UINT32_MAX);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, structure);) {
        const uni20__sym_place *block = &walk.block;
        const int64_t start = space->sectors[block->sectors[step->axis]].start;
        uni20__table_add_term(table, &(uni20__step_term){block->extents, block->strides, strides,
                                                         block->offset, start, 0, 1});
    }
}

static uni20_status check_diagonal(const uni20__sym_call *call, const uni20__form *form, int axis,
                                   const uni20_tensor *diagonal)
{
    uni20__placed placed;
    if (axis < 0 || axis >= form->rank)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "axis is %d, but a has %d legs", axis,
                           form->rank);
    uni20_status status =
        uni20__operand_check(&placed, call->stream, diagonal, false, 0, "diagonal");
    if (status || (status = uni20__precisions_match(diagonal->dtype, "diagonal", call->dtype, "a")))
        return status;
    if (diagonal->rank != 1)
        return uni20__fail(UNI20_ERROR_RANK, "diagonal has rank %d, but needs rank 1",
                           diagonal->rank);
    if (diagonal->extents[0] != form->spaces[axis]->extent)
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "diagonal has %" PRId64 " elements, but leg %d of a has extent %" PRId64,
                           diagonal->extents[0], axis, form->spaces[axis]->extent);
    return UNI20_OK;
}

static uni20_status scale(uni20__sym_call *call, uni20_sym_tensor *result,
                          const uni20_sym_tensor *a, int axis, const uni20_tensor *diagonal)
{
    uni20__sym_operand x, values = {0};
    uni20_status status = uni20__sym_read(call, &x, a, "a");
    if (status || (status = check_diagonal(call, &x.structure->form, axis, diagonal)) ||
        (status = uni20__sym_read_vector(call, &values.buffer, diagonal, "diagonal")))
        return status;
    call->dtype = uni20__dtypes_join(call->dtype, diagonal->dtype);
    if ((status = uni20__sym_check_result(call, result, true, "result")))
        return status;
    values.real = !uni20_dtype_is_complex(diagonal->dtype);
    uni20__sym_operand y = {.structure = x.structure}, spread = y;
    const int64_t size = x.structure->size;
    if ((status = uni20__sym_temporary(call, &y.buffer, call->dtype, size)))
        return status;
    spread.buffer = y.buffer;
    spread.real = values.real;
    if ((diagonal->dtype != call->dtype &&
         (status = uni20__sym_temporary(call, &spread.buffer, diagonal->dtype, size))) ||
        (status = uni20__step_run(
             call, &(uni20__step){write_spreading, {&spread, &values}, .axis = axis})))
        return status;
    status = uni20_multiply(call->stream, uni20__sym_data(call, &y), uni20__sym_data(call, &x),
                            uni20__sym_data(call, &spread));
    return status ? status : uni20__sym_assign(call, result, &y);
}

uni20_status uni20_sym_scale_leg(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                                 int axis, uni20_tensor diagonal)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : scale(&call, result, &a, axis, &diagonal));
}
