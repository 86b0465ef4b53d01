/* Building a structure. A side's tuples are found by a search that goes on from a choice of sectors
 * only if the remaining legs can complete the total charge, so the work follows the tuples that are
 * in a block, and not all that could be formed. */
#include "base/memory.h"
#include "symmetric/structure.h"

enum {
    FIRST_ROOM = 256,
    MOST_TRIES = 16 * UNI20_MAX_SYM_BLOCKS,
    COUPLED = 2 * UNI20__SYM_AXES + 2 /* the set of the matrices' charges; see set_of() */
};

typedef struct member {
    uni20_charge charge;
    int set;
    int matrix; /* in COUPLED */
} member;

/* Numbered sets of charges, in one hash table. Members stay in the order of their arrival. */
typedef struct search {
    uni20__structure *structure;
    member *members;
    int *slots; /* twice `room` of them: a member's number plus 1, or 0 */
    int count, room, matrix_room;
    int64_t tries;
} search;

static uni20_status too_many_blocks(void)
{
    return uni20__fail(UNI20_ERROR_OVERFLOW,
                       "the legs have too many combinations of sectors; the limit is %d blocks",
                       UNI20_MAX_SYM_BLOCKS);
}

static uni20_status too_many_elements(void)
{
    return uni20__fail(UNI20_ERROR_OVERFLOW, "the tensor's size does not fit in 64 bits");
}

static int *slot_of(const search *s, int set, const uni20_charge *charge)
{
    uint64_t hash = (uint64_t)set;
    for (int f = 0; f < s->structure->form.symmetry.factors; ++f)
        hash = (hash * 0x2545f491U + (uint32_t)charge->values[f]) * 0x9e3779b97f4a7c15U;
    for (uint32_t at = (uint32_t)(hash >> 36);; ++at) {
        int *slot = &s->slots[at & (uint32_t)(2 * s->room - 1)];
        if (!*slot || (s->members[*slot - 1].set == set &&
                       uni20__charge_equal(&s->members[*slot - 1].charge, charge)))
            return slot;
    }
}

static uni20_status grow(search *s)
{
    const int room = s->room ? 2 * s->room : FIRST_ROOM;
    if (room > 2 * UNI20_MAX_SYM_BLOCKS)
        return too_many_blocks();
    member *members = uni20__realloc(s->members, (size_t)room, sizeof *members + 2 * sizeof(int));
    if (!members)
        return UNI20_ERROR_OUT_OF_MEMORY;
    s->members = members;
    s->slots = memset(members + room, 0, 2 * (size_t)room * sizeof(int));
    s->room = room;
    for (int i = 0; i < s->count; ++i)
        *slot_of(s, members[i].set, &members[i].charge) = i + 1;
    return UNI20_OK;
}

/* Gives the member's number. One that is new has no matrix yet. */
static uni20_status include(int *number, search *s, int set, const uni20_charge *charge)
{
    const uni20_status status = s->count == s->room ? grow(s) : UNI20_OK;
    if (status)
        return status;
    int *slot = slot_of(s, set, charge);
    if (!*slot) {
        s->members[s->count] = (member){*charge, set, -1};
        *slot = ++s->count;
    }
    *number = *slot - 1;
    return UNI20_OK;
}

/* The charges that the first `depth` legs of a side may have together, if there is to be a block.
 */
static int set_of(int side, int depth)
{
    return side * (UNI20__SYM_AXES + 1) + depth;
}

/* Fills a side's sets, by taking the other legs' charges off the total, from the last leg back. */
static uni20_status find_viable(search *s, int side)
{
    const uni20__form *form = &s->structure->form;
    int begin = s->count, number;
    uni20_status status = include(&number, s, set_of(side, form->rank), &form->charge);
    for (int depth = form->rank - 1; depth > 0 && !status; --depth) {
        const int axis = (s->structure->sides[side].first_leg + depth) % form->rank, end = s->count;
        const uni20__space *space = form->spaces[axis];
        const bool outgoing = !uni20__form_is_incoming(form, axis);
        if ((s->tries += (int64_t)(end - begin) * space->count) > MOST_TRIES)
            return too_many_blocks();
        for (; begin < end; ++begin)
            for (int j = 0; j < space->count && !status; ++j) {
                const uni20_charge rest = uni20__charge_join(
                    &form->symmetry, s->members[begin].charge, &space->sectors[j].charge, outgoing);
                status = include(&number, s, set_of(side, depth), &rest);
            }
    }
    return status;
}

static bool resize(void *array, int count, size_t size)
{
    void *old, *resized;
    memcpy(&old, array, sizeof old);
    if ((resized = uni20__realloc(old, (size_t)count, size)))
        memcpy(array, &resized, sizeof resized);
    return resized;
}

static uni20_status find_matrix(int *matrix, search *s, const uni20_charge *coupled)
{
    uni20__structure *structure = s->structure;
    int number;
    const uni20_status status = include(&number, s, COUPLED, coupled);
    if (status)
        return status;
    if (s->members[number].matrix < 0) {
        if (structure->matrix_count == s->matrix_room &&
            !resize(&structure->matrices, s->matrix_room = 2 * s->matrix_room + 16,
                    sizeof *structure->matrices))
            return UNI20_ERROR_OUT_OF_MEMORY;
        structure->matrices[structure->matrix_count] = (uni20__sym_matrix){.charge = *coupled};
        s->members[number].matrix = structure->matrix_count++;
    }
    *matrix = s->members[number].matrix;
    return UNI20_OK;
}

static uni20_status add_tuple(search *s, int which, int *room, const int *sectors,
                              const uni20_charge *charge)
{
    const uni20__form *form = &s->structure->form;
    uni20__sym_side *side = &s->structure->sides[which];
    const uni20_charge coupled =
        which == UNI20__ROWS ? *charge
                             : uni20__charge_join(&form->symmetry, form->charge, charge, true);
    uni20__sym_tuple tuple = {0};
    const uni20_status status = find_matrix(&tuple.matrix, s, &coupled);
    if (status)
        return status;
    if (side->count == UNI20_MAX_SYM_BLOCKS)
        return too_many_blocks();
    if (side->count == *room) {
        *room = 2 * *room + 64;
        if (!resize(&side->tuples, *room, sizeof tuple) ||
            !resize(&side->sectors, *room * side->legs + 1, sizeof(int)))
            return UNI20_ERROR_OUT_OF_MEMORY;
    }
    int64_t extent = 1;
    for (int i = 0, axis = side->first_leg; i < side->legs; ++i, ++axis) {
        const uni20__space_sector *sector = &form->spaces[axis]->sectors[sectors[i]];
        side->sectors[side->count * side->legs + i] = sectors[i];
        tuple.odd |= (uint32_t)sector->odd << axis;
        if (__builtin_mul_overflow(extent, sector->extent, &extent))
            return too_many_elements();
    }
    uni20__sym_matrix *matrix = &s->structure->matrices[tuple.matrix];
    tuple.start = matrix->extents[which];
    side->tuples[side->count++] = tuple;
    ++matrix->counts[which];
    return __builtin_add_overflow(tuple.start, extent, &matrix->extents[which])
               ? too_many_elements()
               : UNI20_OK;
}

static uni20_status find_tuples(search *s, int which)
{
    const uni20__form *form = &s->structure->form;
    const uni20__sym_side *side = &s->structure->sides[which];
    int sectors[UNI20__SYM_AXES + 1] = {-1}, room = 0;
    uni20_charge sums[UNI20__SYM_AXES + 1];
    sums[0] = (uni20_charge){{0}};
    if (side->legs == 0)
        return add_tuple(s, which, &room, sectors, &sums[0]);
    uni20_status status = find_viable(s, which);
    for (int depth = 0; depth >= 0 && !status;) {
        const int axis = side->first_leg + depth;
        if (++sectors[depth] == form->spaces[axis]->count) {
            --depth;
            continue;
        }
        if (++s->tries > MOST_TRIES)
            return too_many_blocks();
        sums[depth + 1] = uni20__charge_join(&form->symmetry, sums[depth],
                                             &form->spaces[axis]->sectors[sectors[depth]].charge,
                                             uni20__form_is_incoming(form, axis));
        if (!*slot_of(s, set_of(which, depth + 1), &sums[depth + 1]))
            continue;
        if (depth + 1 == side->legs)
            status = add_tuple(s, which, &room, sectors, &sums[depth + 1]);
        else
            sectors[++depth] = -1;
    }
    return status;
}

/* Each matrix's `first` starts at the end of its stretch. */
static uni20_status index_side(uni20__structure *structure, int which)
{
    uni20__sym_side *side = &structure->sides[which];
    const size_t count = (size_t)side->count;
    size_t slots = 4;
    while (slots < 2 * count)
        slots *= 2;
    if (!(side->grouped = uni20__calloc(count + slots, sizeof(int))))
        return UNI20_ERROR_OUT_OF_MEMORY;
    side->slots = side->grouped + count;
    side->slot_mask = (uint32_t)slots - 1;
    for (int t = side->count - 1; t >= 0; --t) {
        side->grouped[--structure->matrices[side->tuples[t].matrix].first[which]] = t;
        *uni20__tuple_slot(side, uni20__tuple_sectors(side, t)) = t + 1;
    }
    structure->object.bytes +=
        count * sizeof *side->tuples + (count * (size_t)(side->legs + 1) + slots) * sizeof(int);
    return UNI20_OK;
}

static uni20_status lay_out(uni20__structure *structure)
{
    int ends[2] = {0, 0};
    for (int m = 0; m < structure->matrix_count; ++m) {
        uni20__sym_matrix *matrix = &structure->matrices[m];
        int64_t size;
        matrix->offset = structure->size;
        matrix->first_block = structure->block_count;
        if (__builtin_mul_overflow(matrix->extents[0], matrix->extents[1], &size) ||
            __builtin_add_overflow(structure->size, size, &structure->size))
            return too_many_elements();
        structure->block_count += (int64_t)matrix->counts[0] * matrix->counts[1];
        if (structure->block_count > UNI20_MAX_SYM_BLOCKS)
            return too_many_blocks();
        for (int s = 0; s < 2; ++s)
            matrix->first[s] = ends[s] += matrix->counts[s];
    }
    structure->object.bytes += (size_t)structure->matrix_count * sizeof *structure->matrices;
    const uni20_status status = index_side(structure, UNI20__ROWS);
    return status ? status : index_side(structure, UNI20__COLUMNS);
}

static uni20_status build(uni20__structure *structure)
{
    const uni20__form *form = &structure->form;
    search s = {.structure = structure};
    uni20_status status = UNI20_OK;
    structure->sides[UNI20__ROWS].legs = structure->sides[UNI20__COLUMNS].first_leg = form->rows;
    structure->sides[UNI20__COLUMNS].legs = form->rank - form->rows;
    /* A side with no legs cannot tell whether there is a block, so it comes last. */
    const int first = form->rows > 0 ? UNI20__ROWS : UNI20__COLUMNS;
    if (form->rank > 0 || uni20__charge_equal(&form->charge, &(uni20_charge){{0}}))
        status = find_tuples(&s, first);
    if (!status && structure->matrix_count > 0 && !(status = find_tuples(&s, !first)))
        status = lay_out(structure);
    uni20__free(s.members);
    return status;
}

void uni20__structure_drop(uni20__object *object)
{
    uni20__structure *structure = (uni20__structure *)object;
    for (int i = 0; i < structure->form.rank; ++i)
        uni20__object_release(structure->form.spaces[i]);
    for (int s = 0; s < 2; ++s) {
        uni20__free(structure->sides[s].tuples);
        uni20__free(structure->sides[s].sectors);
        uni20__free(structure->sides[s].grouped);
    }
    uni20__free(structure->matrices);
}

uni20_status uni20__structure_create(const uni20__structure **structure, const uni20__form *form)
{
    uni20__structure *made = uni20__object_create(sizeof *made, uni20__structure_drop);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->form = *form;
    for (int i = 0; i < form->rank; ++i) {
        uni20__object_retain(form->spaces[i]);
        made->has_odd |= form->spaces[i]->has_odd;
        made->object.bytes += form->spaces[i]->object.bytes;
    }
    const uni20_status status = build(made);
    if (status)
        uni20__object_release(made);
    else
        *structure = made;
    return status;
}
