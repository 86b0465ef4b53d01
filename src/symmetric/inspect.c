/* Reading a tensor's shape and blocks, and printing it. */
#include <inttypes.h>

#include <uni20/copy.h>

#include "symmetric/call.h"
#include "tensor/check.h"

enum {
    PRINTED_BLOCKS = 32
};

/* Enters the public call, and gives a new reference to the tensor's record. */
static uni20_status enter(const uni20__sym_record **record, const char *name,
                          const uni20_sym_tensor *a)
{
    *record = NULL;
    const uni20_status status = uni20__enter(name);
    return status ? status : uni20__sym_record_of(record, a, "a");
}

static uni20_leg leg_of(const uni20__form *form, int axis)
{
    return (uni20_leg){form->spaces[axis]->object.id,
                       uni20__form_is_incoming(form, axis) ? UNI20_IN : UNI20_OUT, false};
}

uni20_status uni20_sym_get_shape(uni20_sym_shape *shape, uni20_sym_tensor a)
{
    const uni20__sym_record *record;
    uni20_status status = enter(&record, __func__, &a);
    if (!status && !shape)
        status = uni20__fail_null("shape");
    if (!status) {
        const uni20__form *form = &record->structure->form;
        *shape = (uni20_sym_shape){.rank = form->rank,
                                   .charge = form->charge,
                                   .has_rows = true,
                                   .rows = form->rows,
                                   .symmetry = form->symmetry};
        for (int i = 0; i < form->rank; ++i)
            shape->legs[i] = leg_of(form, i);
    }
    uni20__object_release(record);
    return status;
}

uni20_leg uni20_sym_leg(uni20_sym_tensor a, int axis)
{
    const uni20__sym_record *record;
    uni20_leg leg = {0};
    if (!enter(&record, __func__, &a) && axis >= 0 && axis < record->structure->form.rank)
        leg = leg_of(&record->structure->form, axis);
    uni20__object_release(record);
    return leg;
}

bool uni20_sym_same_shape(uni20_sym_tensor a, uni20_sym_tensor b)
{
    const uni20__sym_record *first, *second = NULL;
    const bool same = !enter(&first, __func__, &a) && !enter(&second, __func__, &b) &&
                      uni20__form_equal(&first->structure->form, &second->structure->form);
    uni20__object_release(first);
    uni20__object_release(second);
    return same;
}

int64_t uni20_sym_block_count(uni20_sym_tensor a)
{
    const uni20__sym_record *record;
    const int64_t count = enter(&record, __func__, &a) ? 0 : record->structure->block_count;
    uni20__object_release(record);
    return count;
}

static uni20_tensor view_of(const uni20__sym_place *block, int rank, uni20_tensor data)
{
    const int64_t stride = data.extents[0] > 1 ? data.strides[0] : 0;
    data.offset += block->offset * stride;
    data.rank = rank;
    data.extents[0] = data.strides[0] = 0;
    for (int i = 0; i < rank; ++i) {
        data.extents[i] = block->extents[i];
        data.strides[i] = block->extents[i] > 1 ? block->strides[i] * stride : 1;
    }
    return data;
}

static void describe(uni20_sym_block *block, const uni20__structure *structure,
                     const uni20_tensor *data, int64_t number)
{
    uni20__sym_walk walk = uni20__walk_from(structure, number);
    uni20__walk_next(&walk, structure);
    *block = (uni20_sym_block){.view = view_of(&walk.block, structure->form.rank, *data)};
    for (int i = 0; i < structure->form.rank; ++i)
        block->charges[i] = structure->form.spaces[i]->sectors[walk.block.sectors[i]].charge;
}

uni20_status uni20_sym_get_block(uni20_sym_block *block, uni20_sym_tensor a, int64_t index)
{
    const uni20__sym_record *record;
    uni20_status status = enter(&record, __func__, &a);
    if (status)
        return status;
    if (!block)
        status = uni20__fail_null("block");
    else if (index < 0 || index >= record->structure->block_count)
        status = uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                             "index is %" PRId64 ", but a has %" PRId64 " blocks", index,
                             record->structure->block_count);
    else
        describe(block, record->structure, &a.data, index);
    uni20__object_release(record);
    return status;
}

static uni20_status find(uni20__sym_place *block, const uni20__structure *structure, int rank,
                         const uni20_charge *charges)
{
    const uni20__form *form = &structure->form;
    if (rank != form->rank)
        return uni20__fail(UNI20_ERROR_RANK, "rank is %d, but a has %d legs", rank, form->rank);
    if (rank > 0 && !charges)
        return uni20__fail_null("charges");
    uni20_charge sum = {{0}}, charge;
    for (int i = 0; i < rank; ++i) {
        const uni20_status status =
            uni20__charge_read(&charge, &form->symmetry, &charges[i], "a charge");
        if (status)
            return status;
        if ((block->sectors[i] = uni20__space_find(form->spaces[i], &charge)) < 0)
            return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "leg %d of a lacks charge %s", i,
                               UNI20__CHARGE(&form->symmetry, &charge));
        sum = uni20__charge_join(&form->symmetry, sum, &charge, uni20__form_is_incoming(form, i));
    }
    if (!uni20__structure_locate(block, structure))
        return uni20__fail(
            UNI20_ERROR_OUT_OF_BOUNDS, "the charges come to %s, but a has the total charge %s",
            UNI20__CHARGE(&form->symmetry, &sum), UNI20__CHARGE(&form->symmetry, &form->charge));
    return UNI20_OK;
}

uni20_tensor uni20_sym_find_block(uni20_sym_tensor a, int rank, const uni20_charge *charges)
{
    const uni20__sym_record *record;
    uni20__sym_place block;
    uni20_tensor view;
    uni20_status status = enter(&record, __func__, &a);
    if (status || (status = find(&block, record->structure, rank, charges)))
        uni20__view_invalidate(&view, status);
    else
        view = view_of(&block, rank, a.data);
    uni20__object_release(record);
    return view;
}

static void print_legs(FILE *file, const uni20__structure *structure, uni20_dtype dtype)
{
    const uni20__form *form = &structure->form;
    fprintf(file, "%s, symmetry %s, total charge %s, %" PRId64 " block%s, %" PRId64 " element%s\n",
            uni20_dtype_name(dtype), UNI20__SYMMETRY(&form->symmetry),
            UNI20__CHARGE(&form->symmetry, &form->charge), structure->block_count,
            structure->block_count == 1 ? "" : "s", structure->size,
            structure->size == 1 ? "" : "s");
    for (int i = 0; i < form->rank; ++i) {
        const uni20__space *space = form->spaces[i];
        fprintf(file, "leg %d, %s, %s:", i, i < form->rows ? "row" : "column",
                uni20__form_is_incoming(form, i) ? "in" : "out");
        for (const uni20__space_sector *each = space->sectors; each < space->sectors + space->count;
             ++each)
            fprintf(file, " %s x %" PRId64, UNI20__CHARGE(&form->symmetry, &each->charge),
                    each->extent);
        fputc('\n', file);
    }
}

static uni20_status print(uni20__sym_call *call, FILE *file, const uni20_sym_tensor *a)
{
    uni20__sym_operand x;
    uni20_status status = uni20__sym_read(call, &x, a, "a");
    if (status || (status = uni20__stream_check_eager(call->stream, "printing")))
        return status;
    if (!file)
        return uni20__fail_null("file");
    const uni20__form *form = &x.structure->form;
    const int64_t count = x.structure->block_count;
    flockfile(file);
    print_legs(file, x.structure, call->dtype);
    for (int64_t n = 0; n < count && !status; ++n) {
        if (n == PRINTED_BLOCKS / 2 && count > PRINTED_BLOCKS) {
            fprintf(file, "... %" PRId64 " more blocks ...\n", count - PRINTED_BLOCKS);
            n += count - PRINTED_BLOCKS;
        }
        uni20_sym_block block;
        describe(&block, x.structure, &a->data, n);
        fputs("block", file);
        for (int i = 0; i < form->rank; ++i)
            fprintf(file, " %s", UNI20__CHARGE(&form->symmetry, &block.charges[i]));
        fputs(": ", file);
        status = uni20_print(call->stream, file, block.view);
    }
    if (!status && fflush(file) == EOF)
        status = uni20__fail(UNI20_ERROR_IO, "file cannot be written: %m");
    funlockfile(file);
    return status;
}

uni20_status uni20_sym_print(uni20_stream *stream, FILE *file, uni20_sym_tensor a)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : print(&call, file, &a));
}
