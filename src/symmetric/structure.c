/* Finding the blocks of a structure. */
#include "symmetric/structure.h"

bool uni20__form_equal(const uni20__form *a, const uni20__form *b)
{
    bool equal = a->rank == b->rank && a->rows == b->rows && a->incoming == b->incoming &&
                 uni20__charge_equal(&a->charge, &b->charge) &&
                 uni20__symmetry_equal(&a->symmetry, &b->symmetry);
    for (int i = 0; equal && i < a->rank; ++i)
        equal = uni20__space_equal(a->spaces[i], b->spaces[i]);
    return equal;
}

int *uni20__tuple_slot(const uni20__sym_side *side, const int *sectors)
{
    uint64_t hash = 0;
    for (int i = 0; i < side->legs; ++i)
        hash = (hash + (uint32_t)sectors[i]) * 0x9e3779b97f4a7c15U;
    for (uint32_t at = (uint32_t)(hash >> 36);; ++at) {
        int *slot = &side->slots[at & side->slot_mask], same = 0;
        if (!*slot)
            return slot;
        const int *there = uni20__tuple_sectors(side, *slot - 1);
        while (same < side->legs && there[same] == sectors[same])
            ++same;
        if (same == side->legs)
            return slot;
    }
}

static void place(uni20__sym_place *block, const uni20__structure *structure, const int *tuples)
{
    const uni20__sym_matrix *matrix =
        &structure->matrices[structure->sides[UNI20__ROWS].tuples[tuples[UNI20__ROWS]].matrix];
    block->offset = matrix->offset;
    block->odd = 0;
    for (int s = 0; s < 2; ++s) {
        const uni20__sym_side *side = &structure->sides[s];
        const int *sectors = uni20__tuple_sectors(side, tuples[s]);
        int64_t stride = s == UNI20__ROWS ? 1 : matrix->extents[UNI20__ROWS];
        block->offset += stride * side->tuples[tuples[s]].start;
        block->odd |= side->tuples[tuples[s]].odd;
        for (int i = 0, axis = side->first_leg; i < side->legs; ++i, ++axis) {
            block->sectors[axis] = sectors[i];
            block->extents[axis] = structure->form.spaces[axis]->sectors[sectors[i]].extent;
            block->strides[axis] = stride;
            stride *= block->extents[axis];
        }
    }
}

bool uni20__structure_locate(uni20__sym_place *block, const uni20__structure *structure)
{
    const uni20__sym_side *sides = structure->sides;
    int tuples[2];
    for (int s = 0; s < 2; ++s)
        if ((tuples[s] = uni20__tuple_find(&sides[s], block->sectors + sides[s].first_leg)) < 0)
            return false;
    if (sides[0].tuples[tuples[0]].matrix != sides[1].tuples[tuples[1]].matrix)
        return false;
    place(block, structure, tuples);
    return true;
}

bool uni20__walk_next(uni20__sym_walk *walk, const uni20__structure *structure)
{
    if (walk->matrix == structure->matrix_count)
        return false;
    const int *counts = structure->matrices[walk->matrix].counts;
    const int tuples[] = {
        uni20__matrix_tuple(structure, walk->matrix, UNI20__ROWS, walk->row),
        uni20__matrix_tuple(structure, walk->matrix, UNI20__COLUMNS, walk->column)};
    place(&walk->block, structure, tuples);
    if (++walk->row == counts[UNI20__ROWS]) {
        walk->row = 0;
        if (++walk->column == counts[UNI20__COLUMNS]) {
            walk->column = 0;
            ++walk->matrix;
        }
    }
    return true;
}

uni20__sym_walk uni20__walk_from(const uni20__structure *structure, int64_t number)
{
    int low = 0;
    for (int high = structure->matrix_count - 1; low < high;) {
        const int middle = (low + high + 1) / 2;
        if (structure->matrices[middle].first_block <= number)
            low = middle;
        else
            high = middle - 1;
    }
    const uni20__sym_matrix *matrix = &structure->matrices[low];
    const int within = (int)(number - matrix->first_block), rows = matrix->counts[UNI20__ROWS];
    return (uni20__sym_walk){.matrix = low, .row = within % rows, .column = within / rows};
}
