/* The operations by labels on one tensor: copying, conjugating, permuting and tracing. */
#include <uni20/copy.h>
#include <uni20/symmetric_operations.h>

#include "symmetric/step.h"

/* The outgoing leg of a traced pair gets its own label. */
static char partner_of(char label)
{
    return (char)(label ^ (char)0x80);
}

/* Adds a term for each index along the diagonals of the pairs that `axes` lists. */
static void add_diagonals(uni20__step_table *table, uni20__step_term term,
                          const uni20__sym_place *block, int (*axes)[2], int pairs)
{
    int64_t indices[UNI20__SYM_AXES] = {0};
    for (int p = 0; p < pairs && !table->status;) {
        uni20__table_add_term(table, &term);
        for (p = 0; p < pairs; ++p) {
            const int64_t stride = block->strides[axes[p][0]] + block->strides[axes[p][1]];
            term.x += stride;
            if (++indices[p] < block->extents[axes[p][0]])
                break;
            term.x -= indices[p] * stride;
            indices[p] = 0;
        }
    }
}

static void write_trace(uni20__step_table *table, const uni20__step *step)
{
    const uni20__sym_operand *y = step->operands[0], *x = step->operands[1];
    const uni20__form *to = &y->structure->form, *from = &x->structure->form;
    int traced[UNI20__SYM_AXES][2], pairs = 0;
    for (int i = 0; i < from->rank; ++i) {
        const int other = uni20__label_find(x->labels, partner_of(x->labels[i]));
        if (other > i) {
            traced[pairs][0] = i;
            traced[pairs++][1] = other;
        }
    }
    uni20__table_choose_axes(table, to, UINT32_MAX);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, y->structure);)
        uni20__table_add_zero(table, &walk.block);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, x->structure);) {
        const uni20__sym_place *source = &walk.block;
        bool diagonal = true;
        for (int p = 0; p < pairs; ++p)
            diagonal &=
                uni20__space_map(from->spaces[traced[p][1]], from->spaces[traced[p][0]],
                                 source->sectors[traced[p][0]]) == source->sectors[traced[p][1]];
        uni20__sym_place block;
        int64_t strides[UNI20__SYM_AXES];
        for (int i = 0; i < to->rank; ++i) {
            const int axis = uni20__label_find(x->labels, y->labels[i]);
            block.sectors[i] =
                uni20__space_map(to->spaces[i], from->spaces[axis], source->sectors[axis]);
            strides[i] = source->strides[axis];
        }
        if (diagonal && uni20__structure_locate(&block, y->structure))
            add_diagonals(table,
                          (uni20__step_term){block.extents, block.strides, strides, block.offset,
                                             source->offset, 0,
                                             uni20__is_negative(&x->signs, source->odd) ? -1 : 1},
                          source, traced, pairs);
    }
}

/* Checks the labels that the result lacks, and lists their legs in pairs that contract. */
static uni20_status find_pairs(uni20__word *pairs, uni20__sym_operand *x, const char *kept)
{
    const uni20__word given = uni20__word_of(x->labels);
    for (int i = 0; i < given.length; ++i) {
        const char label = given.text[i], text[] = {label, 0};
        const int count = uni20__word_select(given.text, text, true).length;
        const bool is_kept = uni20__label_find(kept, label) >= 0;
        if (count + is_kept != 2)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "label '%c' must be in the result and once in a, or traced", label);
        const int first = uni20__label_find(given.text, label);
        if (first == i)
            continue;
        const uni20_status status = uni20__legs_join(x, first, "a", x, i, "a");
        if (status)
            return status;
        x->labels[uni20__is_incoming(x, i) ? first : i] = partner_of(label);
        pairs->text[pairs->length++] = label;
        pairs->text[pairs->length++] = partner_of(label);
    }
    const uni20__word unknown = uni20__word_select(kept, given.text, false);
    if (unknown.length > 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "label '%c' of the result is not in a",
                           unknown.text[0]);
    return UNI20_OK;
}

static uni20_status reorder(uni20__sym_call *call, uni20_sym_tensor *result, uni20__sym_operand *x,
                            const uni20__term *output)
{
    uni20__word pairs = {0};
    uni20_status status = uni20__sym_check_result(call, result, true, "result");
    if (status || (status = find_pairs(&pairs, x, output->word.text)))
        return status;
    uni20__signs_reorder(x, uni20__standing(x), uni20__word_join(pairs, output->word));
    const uni20__form form = uni20__form_select(x, output->word, output->rows);
    uni20__sym_operand y;
    if ((status = uni20__sym_target(call, &y, &form, output->word)))
        return status;
    status = pairs.length == 0
                 ? uni20__sym_move(call, &y, x)
                 : uni20__step_run(call, &(uni20__step){.write = write_trace, .operands = {&y, x}});
    return status ? status : uni20__sym_assign(call, result, &y);
}

static uni20_status by_labels(const char *name, uni20_stream *stream, uni20_sym_tensor *result,
                              const uni20_sym_tensor *a, const char *labels, bool trace)
{
    uni20__sym_call call;
    uni20__sym_operand x;
    uni20__term terms[2];
    uni20_status status = uni20__sym_begin(&call, name, stream);
    if (!status && !(status = uni20__terms_parse(terms, labels, 1, 1)) &&
        !(status = uni20__sym_read(&call, &x, a, "a")) &&
        !(status = uni20__labels_attach(&x, &terms[0], trace, "a")))
        status = reorder(&call, result, &x, &terms[1]);
    return uni20__sym_end(&call, status);
}

uni20_status uni20_sym_permute(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                               const char *labels)
{
    return by_labels(__func__, stream, result, &a, labels, false);
}

uni20_status uni20_sym_trace(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                             const char *labels)
{
    return by_labels(__func__, stream, result, &a, labels, true);
}

uni20_status uni20_sym_conjugate(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a)
{
    uni20__sym_call call;
    uni20__sym_operand x;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = uni20__sym_read(&call, &x, &a, "a"))) {
        const uni20__form *form = &x.structure->form;
        const uni20__term same = {uni20__plain_labels(form->rank), .rows = form->rows};
        uni20__set_labels(&x, same.word);
        x.conjugate = true;
        status = reorder(&call, result, &x, &same);
    }
    return uni20__sym_end(&call, status);
}

static uni20_status copy(uni20__sym_call *call, uni20_sym_tensor *result, const uni20_sym_tensor *a)
{
    const uni20__sym_record *record = NULL;
    uni20_status status = uni20__sym_record_of(&record, a, "a");
    if (status)
        return status;
    uni20__sym_hold(call, record);
    call->dtype = a->data.dtype;
    uni20__sym_operand y = {.structure = record->structure};
    if ((status = uni20__sym_check_result(call, result, true, "result")) ||
        (status = uni20__sym_temporary(call, &y.buffer, call->dtype, y.structure->size)) ||
        (status = uni20_copy(call->stream, uni20__sym_data(call, &y), a->data)))
        return status;
    return uni20__sym_assign(call, result, &y);
}

uni20_status uni20_sym_copy(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : copy(&call, result, &a));
}
