/* Fusing neighbouring legs into one, and the reverse.
 *
 * A guide has those legs as its rows, and the dual of the fused leg as its one column. So each of
 * its row tuples tells its sector of the fused leg, and where it starts there. */
#include <stdio.h>

#include <uni20/symmetric_operations.h>

#include "base/memory.h"
#include "symmetric/step.h"

/* Replaces a list of sectors by its product with a space, in ascending order of charge. */
static uni20_status multiply(uni20_sector **sectors, int64_t *count, const uni20__space *space,
                             bool opposed)
{
    const int64_t pairs = *count * space->count;
    if (pairs > UNI20_MAX_SYM_BLOCKS)
        return uni20__fail(UNI20_ERROR_OVERFLOW, "the legs have over %d combinations of sectors",
                           UNI20_MAX_SYM_BLOCKS);
    uni20_sector *product = uni20__malloc((size_t)pairs + 1, sizeof *product);
    if (!product)
        return UNI20_ERROR_OUT_OF_MEMORY;
    bool overflows = false;
    for (int64_t i = 0; i < pairs; ++i) {
        const uni20_sector *left = &(*sectors)[i / space->count];
        const uni20__space_sector *right = &space->sectors[i % space->count];
        product[i].charge =
            uni20__charge_join(&space->symmetry, left->charge, &right->charge, opposed);
        overflows |= __builtin_mul_overflow(left->extent, right->extent, &product[i].extent);
    }
    uni20__sectors_sort(product, pairs);
    *count = 0;
    for (int64_t i = 0; i < pairs; ++i) {
        uni20_sector *last = &product[*count ? *count - 1 : 0];
        if (*count > 0 && uni20__charge_equal(&last->charge, &product[i].charge))
            overflows |= __builtin_add_overflow(last->extent, product[i].extent, &last->extent);
        else
            product[(*count)++] = product[i];
    }
    uni20__free(*sectors);
    *sectors = product;
    return overflows ? uni20__fail(UNI20_ERROR_OVERFLOW, "the fused leg does not fit in 64 bits")
                     : UNI20_OK;
}

static uni20_status make_guide(uni20__sym_call *call, const uni20__structure **guide,
                               const uni20__form *parts, int first, int count)
{
    const bool incoming = uni20__form_is_incoming(parts, first);
    uni20__form form = {.symmetry = parts->symmetry, .rows = count};
    uni20_sector *sectors = uni20__calloc(1, sizeof *sectors);
    if (!sectors)
        return UNI20_ERROR_OUT_OF_MEMORY;
    int64_t sector_count = sectors->extent = 1;
    uni20_status status = UNI20_OK;
    for (int i = first; i < first + count && !status; ++i) {
        uni20__form_append(&form, parts->spaces[i], uni20__form_is_incoming(parts, i));
        status = multiply(&sectors, &sector_count, parts->spaces[i],
                          uni20__form_is_incoming(parts, i) != incoming);
    }
    const uni20__space *fused = NULL;
    if (!status)
        status = uni20__sym_space(call, &fused, &form.symmetry, sector_count, sectors);
    uni20__free(sectors);
    uni20__form_append(&form, fused, !incoming);
    return status ? status : uni20__sym_structure(call, guide, &form);
}

/* Finds a block of the tensor of parts in the fused tensor, with a stride for each of its legs. */
static bool find_fused(int64_t *offset, int64_t *strides, const uni20__step *step,
                       const uni20__structure *fused, const uni20__sym_place *block)
{
    const uni20__structure *guide = step->guide;
    const int first = step->axis, count = guide->form.rows, rank = fused->form.rank;
    const uni20__sym_side *rows = &guide->sides[UNI20__ROWS];
    const uni20__sym_tuple *tuple = &rows->tuples[uni20__tuple_find(rows, block->sectors + first)];
    const int sector =
        *uni20__tuple_sectors(&guide->sides[UNI20__COLUMNS],
                              uni20__matrix_tuple(guide, tuple->matrix, UNI20__COLUMNS, 0));
    uni20__sym_place place;
    for (int i = 0; i < rank; ++i)
        place.sectors[i] = block->sectors[i < first ? i : i + count - 1];
    place.sectors[first] =
        uni20__space_map(fused->form.spaces[first], guide->form.spaces[count], sector);
    if (!uni20__structure_locate(&place, fused))
        return false;
    *offset = place.offset + tuple->start * place.strides[first];
    int64_t within = place.strides[first];
    for (int i = 0; i < rank + count - 1; ++i) {
        const bool is_part = i >= first && i < first + count;
        strides[i] = is_part ? within : place.strides[i < first ? i : i - count + 1];
        within *= is_part ? block->extents[i] : 1;
    }
    return true;
}

static void write_terms(uni20__step_table *table, const uni20__step *step, bool fusing)
{
    const uni20__sym_operand *parts = step->operands[fusing], *fused = step->operands[!fusing];
    uni20__table_choose_axes(table, &parts->structure->form, UINT32_MAX);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, parts->structure);) {
        const uni20__sym_place *block = &walk.block;
        int64_t offset, strides[UNI20__SYM_AXES];
        const int sign = uni20__is_negative(&parts->signs, block->odd) ? -1 : 1;
        if (!find_fused(&offset, strides, step, fused->structure, block))
            uni20__table_add_zero(table, block); /* only when unfusing */
        else if (fusing)
            uni20__table_add_term(table,
                                  &(uni20__step_term){block->extents, strides, block->strides,
                                                      offset, block->offset, 0, sign});
        else
            uni20__table_add_term(table,
                                  &(uni20__step_term){block->extents, block->strides, strides,
                                                      block->offset, offset, 0, sign});
    }
}

static void write_fusing(uni20__step_table *table, const uni20__step *step)
{
    write_terms(table, step, true);
}

static void write_unfusing(uni20__step_table *table, const uni20__step *step)
{
    write_terms(table, step, false);
}

/* Contracting two fused legs must give the signs of contracting their parts. The incoming one takes
 * them all: those of reversing its parts, and of turning its outgoing ones round. */
static void find_signs(uni20__sym_operand *parts, int first, int count)
{
    const uni20__word from = uni20__plain_labels(parts->structure->form.rank);
    if (!uni20__is_incoming(parts, first))
        return;
    uni20__word to = from;
    for (int i = first; i < first + count; ++i) {
        to.text[i] = from.text[2 * first + count - 1 - i];
        if (!uni20__is_incoming(parts, i))
            uni20__signs_twist(parts, i);
    }
    uni20__set_labels(parts, from);
    uni20__signs_reorder(parts, from, to);
}

/* The form with `count` legs from `first` on replaced by the legs of `middle`. */
static uni20__form replace(const uni20__form *form, int first, int count, const uni20__form *middle)
{
    uni20__form made = {.symmetry = form->symmetry, .charge = form->charge};
    for (int i = 0; i < form->rank; ++i) {
        for (int j = 0; i == first && j < middle->rank; ++j)
            uni20__form_append(&made, middle->spaces[j], uni20__form_is_incoming(middle, j));
        if (i < first || i >= first + count)
            uni20__form_append(&made, form->spaces[i], uni20__form_is_incoming(form, i));
    }
    made.rows = uni20__default_rows(made.rank);
    return made;
}

static uni20_status fuse(uni20__sym_call *call, uni20_sym_tensor *result, const uni20_sym_tensor *a,
                         int first, int count)
{
    uni20__sym_operand x, y = {0};
    const uni20__structure *guide = NULL;
    uni20_status status = uni20__sym_read(call, &x, a, "a");
    if (status || (status = uni20__sym_check_result(call, result, true, "result")))
        return status;
    const uni20__form *parts = &x.structure->form;
    if (first < 0 || count < 1 || count > parts->rank - first)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "a has %d legs, so %d from leg %d on cannot be fused", parts->rank,
                           count, first);
    if ((status = make_guide(call, &guide, parts, first, count)))
        return status;
    uni20__form leg = {0};
    uni20__form_append(&leg, guide->form.spaces[count], uni20__form_is_incoming(parts, first));
    const uni20__form form = replace(parts, first, count, &leg);
    find_signs(&x, first, count);
    if ((status = uni20__sym_make(call, &y, &form)) ||
        (status =
             uni20__step_run(call, &(uni20__step){write_fusing, {&y, &x}, guide, .axis = first})))
        return status;
    return uni20__sym_assign(call, result, &y);
}

uni20_status uni20_sym_fuse(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                            int first, int legs)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : fuse(&call, result, &a, first, legs));
}

static uni20_status read_parts(uni20__sym_call *call, uni20__form *parts, const uni20__form *fused,
                               int axis, int count, const uni20_leg *legs)
{
    if (axis < 0 || axis >= fused->rank)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "axis is %d, but a has %d legs", axis,
                           fused->rank);
    if (count < 1 || count > UNI20_MAX_LEGS + 1 - fused->rank)
        return uni20__fail(UNI20_ERROR_RANK, "count is %d, but must be 1 to %d", count,
                           UNI20_MAX_LEGS + 1 - fused->rank);
    if (!legs)
        return uni20__fail_null("legs");
    uni20_sym_shape shape = {.rank = count};
    memcpy(shape.legs, legs, (size_t)count * sizeof *legs);
    const uni20_status status = uni20__sym_read_shape(call, parts, &shape);
    if (!status && uni20__form_is_incoming(parts, 0) != uni20__form_is_incoming(fused, axis))
        return uni20__fail(UNI20_ERROR_SHAPE, "legs[0] must have the direction of leg %d of a",
                           axis);
    return status;
}

static uni20_status unfuse(uni20__sym_call *call, uni20_sym_tensor *result,
                           const uni20_sym_tensor *a, int axis, int count, const uni20_leg *legs)
{
    uni20__sym_operand x, y = {0};
    uni20__form parts;
    const uni20__structure *guide = NULL;
    char role[sizeof "leg -2147483648 of a"];
    (void)snprintf(role, sizeof role, "leg %d of a", axis);
    uni20_status status = uni20__sym_read(call, &x, a, "a");
    if (status || (status = uni20__sym_check_result(call, result, true, "result")) ||
        (status = read_parts(call, &parts, &x.structure->form, axis, count, legs)) ||
        (status = make_guide(call, &guide, &parts, 0, count)) ||
        (status = uni20__spaces_agree(x.structure->form.spaces[axis], guide->form.spaces[count],
                                      true, role, "the fusion of legs")))
        return status;
    const uni20__form form = replace(&x.structure->form, axis, 1, &parts);
    if ((status = uni20__sym_make(call, &y, &form)))
        return status;
    find_signs(&y, axis, count);
    status = uni20__step_run(call, &(uni20__step){write_unfusing, {&y, &x}, guide, .axis = axis});
    return status ? status : uni20__sym_assign(call, result, &y);
}

uni20_status uni20_sym_unfuse(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                              int axis, int count, const uni20_leg *legs)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : unfuse(&call, result, &a, axis, count, legs));
}
