/* Applying a small operand, such as an MPO tensor or a gate, in one pass over the large one.
 *
 * Fixing an index of each of the small operand's free legs leaves a slice of an output block. That
 * slice is a sum of slices of the large operand, weighted by elements of the small one. A guide
 * lists the terms: it is the structure that the small operand would have with its free legs as the
 * rows, and its summed legs as the columns. No data is moved to it. */
#include "symmetric/contraction.h"

enum {
    MOST_TERMS = 32, /* of a slice; a product reads each element once for all its terms */
    MOST_WEIGHTS = 4096,
    /* The products need up to three more passes. These many terms take as long to plan as their
     * launches and as their rows for a block, and one term as long as they take over these many
     * elements. */
    TERMS_A_CALL = 256,
    TERMS_A_BLOCK = 12,
    ELEMENTS_A_TERM = 256
};

uni20_status uni20__sym_consider_applying(const uni20__structure **guide,
                                          const uni20__sym_contraction *c, int small)
{
    uni20__sym_operand weights = c->inputs[small];
    const uni20__structure *large = c->inputs[!small].structure, *found = NULL;
    if (weights.structure->size > MOST_WEIGHTS || weights.structure->size == 0)
        return UNI20_OK;
    const uni20__word free = uni20__word_select(weights.labels, c->output.labels, true),
                      summed = uni20__word_select(weights.labels, c->output.labels, false);
    weights.conjugate = false;
    const uni20__form form =
        uni20__form_select(&weights, uni20__word_join(free, summed), free.length);
    const uni20_status status = uni20__sym_structure(c->call, &found, &form);
    if (status)
        return status;
    for (int m = 0; m < found->matrix_count; ++m)
        if (found->matrices[m].extents[UNI20__COLUMNS] > MOST_TERMS)
            return UNI20_OK;
    const int64_t terms = large->block_count * found->size / found->sides[UNI20__COLUMNS].count;
    if (terms <= TERMS_A_CALL + TERMS_A_BLOCK * large->block_count + large->size / ELEMENTS_A_TERM)
        *guide = found;
    return UNI20_OK;
}

/* Where the labels of one operand are among those of the other two, or -1. */
typedef struct applying {
    const uni20__sym_operand *y, *x, *w;
    const uni20__structure *guide;
    int y_in_x[UNI20__SYM_AXES];
    int free_count, free_in_y[UNI20__SYM_AXES], free_in_w[UNI20__SYM_AXES];
    int summed_count, summed_in_x[UNI20__SYM_AXES], summed_in_w[UNI20__SYM_AXES];
} applying;

/* A term of the first slice of an output block. */
typedef struct source {
    int64_t x, weight;
    int coefficient;
    int64_t x_strides[UNI20__SYM_AXES];      /* by the output's legs */
    int64_t weight_strides[UNI20__SYM_AXES]; /* by the free legs */
} source;

static const uni20__space *space_at(const uni20__sym_operand *operand, int axis)
{
    return operand->structure->form.spaces[axis];
}

/* Appends a term for each element of the summed legs of the blocks `x` and `w`. */
static int add_sources(source *sources, const applying *a, const uni20__sym_place *x,
                       const uni20__sym_place *w, bool negative)
{
    negative ^= uni20__is_negative(&a->x->signs, x->odd) ^ uni20__is_negative(&a->w->signs, w->odd);
    int count = 1;
    for (int i = 0; i < a->summed_count; ++i)
        count *= (int)w->extents[a->summed_in_w[i]];
    for (int n = 0; n < count; ++n) {
        source *next = &sources[n];
        next->x = x->offset;
        next->weight = w->offset;
        next->coefficient = negative ? -1 : 1;
        for (int i = 0, rest = n; rest > 0; ++i) {
            const int extent = (int)w->extents[a->summed_in_w[i]];
            next->x += rest % extent * x->strides[a->summed_in_x[i]];
            next->weight += rest % extent * w->strides[a->summed_in_w[i]];
            rest /= extent;
        }
        for (int i = 0; i < a->y->structure->form.rank; ++i)
            next->x_strides[i] = a->y_in_x[i] < 0 ? 0 : x->strides[a->y_in_x[i]];
        for (int i = 0; i < a->free_count; ++i)
            next->weight_strides[i] = w->strides[a->free_in_w[i]];
    }
    return count;
}

static int find_sources(source *sources, const applying *a, const uni20__sym_place *block)
{
    uni20__sym_place x, w;
    int free[UNI20__SYM_AXES], count = 0;
    for (int i = 0; i < a->y->structure->form.rank; ++i)
        if (a->y_in_x[i] >= 0)
            x.sectors[a->y_in_x[i]] = uni20__space_map(space_at(a->x, a->y_in_x[i]),
                                                       space_at(a->y, i), block->sectors[i]);
    for (int i = 0; i < a->free_count; ++i)
        free[i] = w.sectors[a->free_in_w[i]] =
            uni20__space_map(space_at(a->w, a->free_in_w[i]), space_at(a->y, a->free_in_y[i]),
                             block->sectors[a->free_in_y[i]]);
    const int row = uni20__tuple_find(&a->guide->sides[UNI20__ROWS], free);
    if (row < 0)
        return 0;
    const int matrix = a->guide->sides[UNI20__ROWS].tuples[row].matrix;
    const bool negative = uni20__is_negative(&a->y->signs, block->odd);
    for (int t = 0; t < a->guide->matrices[matrix].counts[UNI20__COLUMNS]; ++t) {
        const int *summed =
            uni20__tuple_sectors(&a->guide->sides[UNI20__COLUMNS],
                                 uni20__matrix_tuple(a->guide, matrix, UNI20__COLUMNS, t));
        for (int i = 0; i < a->summed_count; ++i) {
            w.sectors[a->summed_in_w[i]] = summed[i];
            x.sectors[a->summed_in_x[i]] = uni20__space_map(
                space_at(a->x, a->summed_in_x[i]), space_at(a->w, a->summed_in_w[i]), summed[i]);
        }
        if (uni20__structure_locate(&x, a->x->structure) &&
            uni20__structure_locate(&w, a->w->structure))
            count += add_sources(sources + count, a, &x, &w, negative);
    }
    return count;
}

static void add_block(uni20__step_table *table, const applying *a, const uni20__sym_place *block)
{
    source sources[MOST_TERMS];
    const int count = find_sources(sources, a, block);
    int64_t slices = 1, indices[UNI20__SYM_AXES];
    for (int i = 0; i < a->free_count; ++i)
        slices *= block->extents[a->free_in_y[i]];
    for (int64_t slice = 0; slice < slices && !table->status; ++slice) {
        uni20__step_term term = {block->extents, block->strides, block->strides,
                                 .y = block->offset};
        int used = 0;
        for (int64_t rest = slice; rest > 0; rest /= block->extents[a->free_in_y[used++]]) {
            indices[used] = rest % block->extents[a->free_in_y[used]];
            term.y += indices[used] * block->strides[a->free_in_y[used]];
        }
        if (count == 0)
            uni20__table_add_term(table, &term);
        for (const source *each = sources; each < sources + count; ++each) {
            term.x = each->x;
            term.x_strides = each->x_strides;
            term.coefficient = each->coefficient;
            term.weight = each->weight;
            for (int i = 0; i < used; ++i)
                term.weight += indices[i] * each->weight_strides[i];
            uni20__table_add_term(table, &term);
        }
    }
}

static void write_application(uni20__step_table *table, const uni20__step *step)
{
    applying a = {step->operands[0], step->operands[1], step->operands[2], .guide = step->guide};
    uint32_t kept = 0;
    for (int i = 0; a.y->labels[i]; ++i)
        if ((a.y_in_x[i] = uni20__label_find(a.x->labels, a.y->labels[i])) >= 0)
            kept |= 1U << i;
    for (int i = 0; a.w->labels[i]; ++i) {
        const int in_y = uni20__label_find(a.y->labels, a.w->labels[i]);
        if (in_y >= 0) {
            a.free_in_y[a.free_count] = in_y;
            a.free_in_w[a.free_count++] = i;
        } else {
            a.summed_in_x[a.summed_count] = uni20__label_find(a.x->labels, a.w->labels[i]);
            a.summed_in_w[a.summed_count++] = i;
        }
    }
    uni20__table_choose_axes(table, &a.y->structure->form, kept);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, a.y->structure);)
        add_block(table, &a, &walk.block);
}

uni20_status uni20__sym_apply(const uni20__sym_contraction *c, int small,
                              const uni20__structure *guide)
{
    return uni20__step_run(
        c->call, &(uni20__step){.write = write_application,
                                .operands = {&c->output, &c->inputs[!small], &c->inputs[small]},
                                .guide = guide});
}
