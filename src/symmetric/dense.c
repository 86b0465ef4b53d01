/* To and from dense tensors, through a column-major temporary. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <uni20/copy.h>
#include <uni20/reduce.h>
#include <uni20/view.h>

#include "ops/common/operand.h"
#include "symmetric/step.h"

typedef enum transfer {
    GATHER,
    SCATTER,
    ERASE
} transfer;

/* The step's guide is the symmetric tensor's structure, and its axis is the transfer. */
static void write_transfer(uni20__step_table *table, const uni20__step *step)
{
    const uni20__form *form = &step->guide->form;
    int64_t strides[UNI20__SYM_AXES];
    for (int i = 0; i < form->rank; ++i)
        strides[i] = i ? strides[i - 1] * form->spaces[i - 1]->extent : 1;
    uni20__table_choose_axes(table, form, UINT32_MAX);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, step->guide);) {
        const uni20__sym_place *block = &walk.block;
        int64_t offset = 0;
        for (int i = 0; i < form->rank; ++i)
            offset += form->spaces[i]->sectors[block->sectors[i]].start * strides[i];
        if (step->axis == GATHER)
            uni20__table_add_term(table, &(uni20__step_term){block->extents, block->strides,
                                                             strides, block->offset, offset, 0, 1});
        else
            uni20__table_add_term(table, &(uni20__step_term){block->extents, strides,
                                                             block->strides, offset, block->offset,
                                                             0, step->axis == SCATTER});
    }
}

static uni20_status run(uni20__sym_call *call, transfer which, const uni20__sym_operand *blocks,
                        const uni20_tensor *packed)
{
    const uni20__sym_operand dense = {.buffer = packed->buffer};
    return uni20__step_run(
        call, &(uni20__step){write_transfer,
                             {which == GATHER ? blocks : &dense, which == GATHER ? &dense : blocks},
                             blocks->structure,
                             .axis = (int)which});
}

/* Checks the extents of a checked dense tensor, and makes a temporary like it. */
static uni20_status make_packed(uni20__sym_call *call, uni20_tensor *packed,
                                const uni20__placed *dense, const uni20__form *form)
{
    const uni20_tensor *view = dense->view;
    if (view->rank != form->rank)
        return uni20__fail(UNI20_ERROR_RANK, "dense has rank %d, but there are %d legs", view->rank,
                           form->rank);
    *packed = (uni20_tensor){.dtype = view->dtype, .rank = view->rank};
    for (int i = 0; i < form->rank; ++i)
        if ((packed->extents[i] = view->extents[i]) != form->spaces[i]->extent)
            return uni20__fail(UNI20_ERROR_SHAPE,
                               "axis %d of dense has extent %" PRId64 ", but its leg has %" PRId64,
                               i, view->extents[i], form->spaces[i]->extent);
    uni20__dense_strides(packed->strides, packed->rank, packed->extents, UNI20_COLUMN_MAJOR);
    return uni20__sym_temporary(call, &packed->buffer, packed->dtype, dense->size);
}

uni20_status uni20_sym_to_dense(uni20_stream *stream, uni20_tensor dense, uni20_sym_tensor a)
{
    uni20__sym_call call;
    uni20__sym_operand x;
    uni20__placed placed;
    uni20_tensor packed;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = uni20__sym_read(&call, &x, &a, "a")) &&
        !(status = uni20__operand_check(&placed, stream, &dense, true, call.dtype, "dense")) &&
        !(status = make_packed(&call, &packed, &placed, &x.structure->form)) &&
        !(status = uni20__sym_fill(&call, packed, 0)) &&
        !(status = run(&call, SCATTER, &x, &packed)))
        status = uni20_copy(stream, dense, packed);
    return uni20__sym_end(&call, status);
}

/* The largest magnitude in a view, on the host. `scalar` is a real temporary of rank 0. */
static uni20_status largest(double *value, const uni20__sym_call *call, uni20_tensor scalar,
                            uni20_tensor view)
{
    union {
        float single;
        double twice;
    } found = {0};
    uni20_status status = uni20_max_abs(call->stream, scalar, view);
    if (!status && !(status = uni20_download(call->stream, &found, scalar)))
        *value = scalar.dtype == UNI20_F32 ? found.single : found.twice;
    return status;
}

/* Finds the largest element by halving, so that the host needs no copy of the tensor. */
static uni20_status refuse(const uni20__sym_call *call, const uni20__form *form,
                           uni20_tensor scalar, uni20_tensor outside, double magnitude)
{
    char text[UNI20__MESSAGE_SIZE] = "";
    int64_t indices[UNI20__SYM_AXES] = {0};
    for (int i = 0; i < form->rank; ++i) {
        while (outside.extents[i] > 1) {
            const int64_t half = outside.extents[i] / 2;
            const uni20_tensor lower = uni20_slice(outside, i, 0, half, 1);
            double value = 0;
            const uni20_status status = largest(&value, call, scalar, lower);
            if (status)
                return status;
            const bool is_lower = isnan(value) || value == magnitude;
            outside = is_lower ? lower : uni20_slice(outside, i, half, outside.extents[i], 1);
            indices[i] += is_lower ? 0 : half;
        }
        const uni20__space_sector *sector = form->spaces[i]->sectors;
        while (sector->start + sector->extent <= indices[i])
            ++sector;
        const size_t used = strlen(text);
        (void)snprintf(text + used, sizeof text - used, ", leg %d has %s %s", i,
                       uni20__form_is_incoming(form, i) ? "incoming" : "outgoing",
                       UNI20__CHARGE(&form->symmetry, &sector->charge));
    }
    return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                       "element %s of dense has magnitude %g, but is outside the allowed blocks: "
                       "the total charge is %s%s",
                       UNI20__TUPLE(form->rank, indices), magnitude,
                       UNI20__CHARGE(&form->symmetry, &form->charge), text);
}

static uni20_status check_outside(uni20__sym_call *call, const uni20__sym_operand *made,
                                  const uni20_tensor *packed, double tolerance)
{
    uni20_tensor scalar = {.dtype = uni20_dtype_real(call->dtype)};
    double outside = 0, inside = 0;
    uni20_status status = uni20__sym_temporary(call, &scalar.buffer, scalar.dtype, 1);
    if (status || (status = run(call, ERASE, made, packed)) ||
        (status = largest(&outside, call, scalar, *packed)) || outside == 0 ||
        (status = largest(&inside, call, scalar, uni20__sym_data(call, made))))
        return status;
    return isfinite(outside) && outside <= tolerance * fmax(inside, outside)
               ? UNI20_OK
               : refuse(call, &made->structure->form, scalar, *packed, outside);
}

static uni20_status from_dense(uni20__sym_call *call, uni20_sym_tensor *result,
                               const uni20_sym_shape *shape, const uni20_tensor *dense,
                               double tolerance)
{
    if (!(tolerance >= 0))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "tolerance is %g, but must be 0 or more",
                           tolerance);
    const bool checks = !isinf(tolerance);
    uni20__sym_operand made = {0};
    uni20__placed placed;
    uni20__form form;
    uni20_tensor packed;
    call->dtype = dense->dtype;
    uni20_status status = uni20__operand_check(&placed, call->stream, dense, false, 0, "dense");
    if (status || (status = uni20__sym_read_shape(call, &form, shape)) ||
        (status = uni20__sym_check_result(call, result, true, "result")) ||
        (checks && (status = uni20__stream_check_eager(call->stream, "the check of dense"))) ||
        (status = make_packed(call, &packed, &placed, &form)) ||
        (status = uni20__sym_make(call, &made, &form)) ||
        (status = uni20_copy(call->stream, packed, *dense)) ||
        (status = run(call, GATHER, &made, &packed)) ||
        (checks && (status = check_outside(call, &made, &packed, tolerance))))
        return status;
    return uni20__sym_assign(call, result, &made);
}

uni20_status uni20_sym_from_dense(uni20_stream *stream, uni20_sym_tensor *result,
                                  const uni20_sym_shape *shape, uni20_tensor dense,
                                  double tolerance)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call,
                          status ? status : from_dense(&call, result, shape, &dense, tolerance));
}
