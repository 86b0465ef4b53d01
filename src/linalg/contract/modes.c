/* Sorting, measuring and laying out modes. */
#include <stdlib.h>

#include "linalg/contract/contraction.h"

static void turn(uni20__contraction *work, uni20__mode *mode)
{
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        work->offsets[k] += (mode->extent - 1) * mode->given[k] * uni20__dtype_size(work->dtype);
        mode->given[k] = -mode->given[k];
    }
}

void uni20__modes_take_apart(uni20__contraction *work)
{
    uni20__mode parts = {.extent = 2, .in = work->in_parts};
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        parts.given[k] = work->in_parts >> k & 1;
        for (int i = 0; i < work->mode_count; ++i)
            work->modes[i].given[k] *= 1 + parts.given[k];
    }
    if (work->in_parts & UNI20__DEPTH)
        work->modes[work->mode_count++] = parts;
}

void uni20__modes_drop_inputs(uni20__contraction *work)
{
    work->overlapping &= work->on_device;
    for (uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode) {
        const bool kept = mode->in & UNI20__IN_C;
        *mode = (uni20__mode){.extent = kept ? mode->extent : 1,
                              .given = {[UNI20__C] = mode->given[UNI20__C]},
                              .in = UNI20__IN_C};
    }
}

void uni20__modes_simplify(uni20__contraction *work)
{
    int kept = 0;
    for (int i = 0; i < work->mode_count; ++i) {
        uni20__mode mode = work->modes[i];
        if (mode.extent == 1)
            continue;
        if (mode.given[mode.in & UNI20__IN_C ? UNI20__C : UNI20__A] < 0)
            turn(work, &mode);
        for (int k = UNI20__A; k <= UNI20__B; ++k)
            if (mode.given[k] == 0 && mode.in != 1U << k)
                mode.in &= ~(1U << k);
        if ((mode.in & (mode.in - 1)) == 0)
            work->lone |= mode.in;
        work->modes[kept++] = mode;
    }
    work->mode_count = kept;
}

void uni20__modes_select(uni20__mode_list *list, uni20__contraction *work, unsigned with,
                         unsigned without, int lead)
{
    list->count = 0;
    for (uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode) {
        if ((mode->in & with) != with || mode->in & without)
            continue;
        int place = list->count++;
        for (; place > 0 && llabs(list->modes[place - 1]->given[lead]) > llabs(mode->given[lead]);
             --place)
            list->modes[place] = list->modes[place - 1];
        list->modes[place] = mode;
    }
}

int uni20__modes_merge(uni20__loop_axis *axes, const uni20__mode_list *list, unsigned operands)
{
    for (int i = 0; i < list->count; ++i) {
        axes[i].extent = list->modes[i]->extent;
        for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
            axes[i].strides[k] = operands >> k & 1 ? list->modes[i]->used[k] : 0;
    }
    return uni20__axes_merge(axes, list->count, UNI20__CONTRACTION_OPERANDS);
}

int64_t uni20__modes_size(const uni20__mode_list *list)
{
    int64_t size = 1;
    for (int i = 0; i < list->count; ++i)
        size *= list->modes[i]->extent;
    return size;
}

int64_t uni20__kind_size(const uni20__contraction *work, unsigned kind)
{
    int64_t size = 1;
    for (int i = 0; i < work->mode_count; ++i)
        size *= work->modes[i].in == kind ? work->modes[i].extent : 1;
    return size;
}

int64_t uni20__operand_size(const uni20__contraction *work, int operand)
{
    const unsigned own = 1U << operand;
    int64_t size = 1;
    for (const uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode)
        size *= mode->in & own && mode->in != own ? mode->extent : 1;
    return size;
}

bool uni20__is_gate_in_place(const uni20__contraction *work)
{
    const unsigned states = work->identical & UNI20__DEPTH;
    const unsigned columns = states == UNI20__IN_A ? UNI20__COLUMNS : UNI20__ROWS;
    return states != 0 && states != UNI20__DEPTH && uni20__kind_size(work, UNI20__BATCH) == 1 &&
           uni20__kind_size(work, columns) <= UNI20__FUSED_COLUMNS;
}

unsigned uni20__fastest_kind(const uni20__contraction *work)
{
    const uni20__mode *fastest = NULL;
    for (const uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode)
        if (mode->in & UNI20__IN_C &&
            (!fastest || mode->given[UNI20__C] < fastest->given[UNI20__C]))
            fastest = mode;
    return fastest ? fastest->in : 0;
}

void uni20__modes_reset(uni20__contraction *work, unsigned packed)
{
    work->packed = packed;
    for (uni20__mode *mode = work->modes; mode < work->modes + work->mode_count; ++mode)
        for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
            mode->used[k] = mode->in == (packed & 1U << k) ? 0 : mode->given[k];
}

int64_t uni20__modes_pack(const uni20__mode_list *list, int operand, int64_t stride)
{
    const unsigned own = 1U << operand;
    for (int i = 0; i < list->count; ++i) {
        uni20__mode *mode = list->modes[i];
        if (mode->in & own && mode->in != own) {
            mode->used[operand] = stride;
            stride *= mode->extent;
        }
    }
    return stride;
}

void uni20__modes_pack_in_order(uni20__contraction *work, unsigned packed)
{
    uni20__modes_reset(work, packed);
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        uni20__mode_list list;
        if (!(packed >> k & 1))
            continue;
        uni20__modes_select(&list, work, 1U << k, 0, k);
        (void)uni20__modes_pack(&list, k, 1);
    }
}
