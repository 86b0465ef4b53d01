/* Moving blocks from one structure to another, which is also how a result reaches a view. */
#include <uni20/copy.h>

#include "symmetric/step.h"

static void write_move(uni20__step_table *table, const uni20__step *step)
{
    const uni20__sym_operand *y = step->operands[0], *x = step->operands[1];
    const uni20__form *to = &y->structure->form, *from = &x->structure->form;
    int axes[UNI20__SYM_AXES];
    for (int i = 0; i < to->rank; ++i)
        axes[i] = uni20__label_find(x->labels, y->labels[i]);
    uni20__table_choose_axes(table, to, UINT32_MAX);
    uni20__sym_place source;
    int64_t strides[UNI20__SYM_AXES];
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, y->structure);) {
        const uni20__sym_place *block = &walk.block;
        for (int i = 0; i < to->rank; ++i)
            source.sectors[axes[i]] =
                uni20__space_map(from->spaces[axes[i]], to->spaces[i], block->sectors[i]);
        if (!uni20__structure_locate(&source, x->structure)) {
            uni20__table_add_zero(table, block);
            continue;
        }
        for (int i = 0; i < to->rank; ++i)
            strides[i] = source.strides[axes[i]];
        const bool negative =
            uni20__is_negative(&x->signs, source.odd) != uni20__is_negative(&y->signs, block->odd);
        uni20__table_add_term(table, &(uni20__step_term){block->extents, block->strides, strides,
                                                         block->offset, source.offset, 0,
                                                         negative ? -1 : 1});
    }
}

uni20_status uni20__sym_move(uni20__sym_call *call, const uni20__sym_operand *y,
                             const uni20__sym_operand *x)
{
    return uni20__step_run(call, &(uni20__step){.write = write_move, .operands = {y, x}});
}

uni20_status uni20__sym_rearrange(uni20__sym_call *call, uni20__sym_operand *operand,
                                  const uni20__form *form, uni20__word labels)
{
    uni20__sym_operand moved = {.real = operand->real};
    uni20__set_labels(&moved, labels);
    uni20_status status = uni20__sym_make(call, &moved, form);
    if (!status && !(status = uni20__sym_move(call, &moved, operand)))
        *operand = moved;
    return status;
}

uni20_status uni20__sym_target(uni20__sym_call *call, uni20__sym_operand *target,
                               const uni20__form *form, uni20__word labels)
{
    *target = (uni20__sym_operand){.structure = call->view, .buffer = call->view_buffer};
    uni20__set_labels(target, labels);
    if (!call->view)
        return uni20__sym_make(call, target, form);
    const uni20_status status = uni20__sym_check_view(call, form);
    if (status || target->buffer.id)
        return status;
    return uni20__sym_temporary(call, &target->buffer, call->dtype, call->view->size);
}

uni20__word uni20__plain_labels(int rank)
{
    uni20__word word = {.length = rank};
    for (int i = 0; i < rank; ++i)
        word.text[i] = (char)('a' + i);
    return word;
}

uni20_status uni20__sym_assign(uni20__sym_call *call, uni20_sym_tensor *result,
                               const uni20__sym_operand *value)
{
    uni20_status status = UNI20_OK;
    if (!call->view) {
        uni20__sym_record *record = NULL;
        if (!(status = uni20__sym_prepare(call, &record, value)))
            uni20__sym_commit(call, result, record);
        return status;
    }
    uni20__sym_operand target = *value;
    if (value->structure != call->view) {
        const uni20__word labels = uni20__plain_labels(value->structure->form.rank);
        uni20__sym_operand source = {.structure = value->structure, .buffer = value->buffer};
        uni20__set_labels(&source, labels);
        if ((status = uni20__sym_target(call, &target, &value->structure->form, labels)) ||
            (status = uni20__sym_move(call, &target, &source)))
            return status;
    }
    return target.buffer.id == call->view_buffer.id
               ? UNI20_OK
               : uni20_copy(call->stream, result->data, uni20__sym_data(call, &target));
}
