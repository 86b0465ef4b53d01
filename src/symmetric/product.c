/* A contraction as one matrix product for each coupled charge. An operand is used where it lies if
 * its two sides are its free and its summed legs, and each of its matrices has one sign. */
#include <math.h>

#include "base/memory.h"
#include "core/core.h"
#include "symmetric/contraction.h"

/* The terms for each element moved, from which moving saves time over a product for each part. */
enum {
    HOST_TERMS = 8,
    GPU_SINGLE_TERMS = 128,
    GPU_DOUBLE_TERMS = 512
};

/* Restates the last row, whose factor `k` alone is complex, in real numbers. If the parts lie along
 * the rows of both that factor and the output, it is one product with twice the rows. Otherwise
 * each part has its own, with strides that BLAS cannot take. */
static void take_apart(uni20__step_table *table, int k, bool transposed, bool conjugate)
{
    const int64_t row = table->count - 1;
    const bool merges = k == 0 && !transposed && !conjugate;
    for (int list = 0; list < 3; ++list) {
        const int parts = list == 0 || list == 1 + k ? 2 : 1;
        table->offsets[list][row] *= parts;
        table->strides[list][2 * row] *= merges ? 1 : parts;
        table->strides[list][2 * row + 1] *= parts;
    }
    table->extents[3 * row] *= merges ? 2 : 1;
    if (merges || uni20__table_add_row(table) < 0)
        return;
    for (int list = 0; list < 3; ++list) {
        table->offsets[list][row + 1] = table->offsets[list][row] + (list == 0 || list == 1 + k);
        memcpy(&table->strides[list][2 * row + 2], &table->strides[list][2 * row],
               2 * sizeof(int64_t));
    }
    memcpy(&table->extents[3 * row + 3], &table->extents[3 * row], 3 * sizeof(int64_t));
    table->coefficients[row + 1] =
        (uni20_c128){(conjugate ? -1 : 1) * table->coefficients[row].re, 0};
}

/* The first factor has the output's rows, and the second its columns. */
static void write_products(uni20__step_table *table, const uni20__step *step)
{
    const uni20__sym_operand *c = step->operands[0];
    int free_sides[2];
    for (int k = 0; k < 2; ++k) {
        const uni20__sym_operand *factor = step->operands[1 + k];
        const uni20__word free = uni20__word_select(factor->labels, c->labels, true);
        free_sides[k] = uni20__side_of(factor, &free);
    }
    const int whole = step->operands[1]->real; /* the complex factor, if just one is */
    table->rank = 3;
    for (int m = 0; m < c->structure->matrix_count; ++m) {
        const uni20__sym_matrix *product = &c->structure->matrices[m];
        const int64_t row = uni20__table_add_row(table);
        if (row < 0)
            return;
        bool negative = uni20__matrix_is_negative(c, m), present = true;
        int64_t depth = 0;
        table->offsets[0][row] = product->offset;
        table->strides[0][2 * row] = 1;
        table->strides[0][2 * row + 1] = product->extents[UNI20__ROWS];
        for (int k = 0; k < 2; ++k) {
            const uni20__sym_operand *factor = step->operands[1 + k];
            const uni20__sym_side *side = &factor->structure->sides[free_sides[k]];
            const int tuple = uni20__tuple_find(
                side, uni20__tuple_sectors(&c->structure->sides[k],
                                           uni20__matrix_tuple(c->structure, m, k, 0)));
            const uni20__sym_matrix *matrix =
                tuple < 0 ? product : &factor->structure->matrices[side->tuples[tuple].matrix];
            const bool transposed = free_sides[k] != k;
            table->extents[3 * row + k] = product->extents[k];
            table->offsets[1 + k][row] = matrix->offset;
            table->strides[1 + k][2 * row + transposed] = 1;
            table->strides[1 + k][2 * row + !transposed] = matrix->extents[UNI20__ROWS];
            depth = matrix->extents[!free_sides[k]];
            present &= tuple >= 0;
            negative ^= tuple >= 0 && uni20__matrix_is_negative(factor, side->tuples[tuple].matrix);
        }
        table->extents[3 * row + 2] = present ? depth : 0;
        table->coefficients[row] = (uni20_c128){!present ? 0 : negative ? -1 : 1, 0};
        if (step->operands[1]->real != step->operands[2]->real)
            take_apart(table, whole, free_sides[whole] != whole,
                       step->operands[1 + whole]->conjugate);
    }
}

/* The sectors that both have, in the order of `a`. */
static uni20_status intersect(uni20__sym_call *call, const uni20__space **common,
                              const uni20__space *a, const uni20__space *b)
{
    *common = a;
    if (uni20__space_equal(a, b))
        return UNI20_OK;
    uni20_sector *sectors = uni20__malloc((size_t)a->count + 1, sizeof *sectors);
    if (!sectors)
        return UNI20_ERROR_OUT_OF_MEMORY;
    int count = 0;
    for (int i = 0; i < a->count; ++i)
        if (uni20__space_map(b, a, i) >= 0)
            sectors[count++] = (uni20_sector){a->sectors[i].charge, a->sectors[i].extent};
    const uni20_status status = uni20__sym_space(call, common, &a->symmetry, count, sectors);
    uni20__free(sectors);
    return status;
}

/* Which input comes first in the products, where a move leaves a choice. */
typedef struct lead {
    int input;
    bool required; /* even if that takes moves, after which the two parts make one product */
} lead;

/* A complex factor leads a real one. The estimate takes all the matrices to be alike. */
static lead choose_lead(const uni20__sym_contraction *c)
{
    if (c->inputs[0].real == c->inputs[1].real)
        return (lead){0, false};
    const int k = c->inputs[0].real;
    const uni20__structure *output = c->output.structure;
    const double size = (double)c->inputs[k].structure->size;
    const double terms = sqrt(size * (double)c->inputs[!k].structure->size * (double)output->size /
                              fmax(1, output->matrix_count));
    const uni20_device *device = uni20_stream_device(c->call->stream);
    const int least = uni20__device_properties(device)->kind == UNI20_DEVICE_HOST ? HOST_TERMS
                      : c->call->dtype == UNI20_C64                               ? GPU_SINGLE_TERMS
                                                    : GPU_DOUBLE_TERMS;
    return (lead){k, terms > least * (size + (double)output->size)};
}

/* Moves input `k` unless it is a matrix of its free legs and the `common` summed ones. */
static uni20_status make_factor(uni20__sym_contraction *c, int k, lead by,
                                const uni20__space *const *common)
{
    uni20__sym_operand *input = &c->inputs[k];
    const bool leads = k == by.input;
    const uni20__word labels =
        leads ? uni20__word_join(c->free[k], c->summed) : uni20__word_join(c->summed, c->free[k]);
    const int side = uni20__side_of(input, &c->free[k]);
    bool stays = uni20__side_of(input, &c->summed) >= 0 && side >= 0 &&
                 !(leads && by.required && (side != UNI20__ROWS || input->conjugate));
    for (int i = 0; stays && i < c->summed.length; ++i)
        stays = uni20__space_equal(uni20__space_labelled(input, c->summed.text[i]), common[i]);
    if (stays && uni20__signs_are_uniform(input, false))
        return UNI20_OK;
    /* The product ignores directions, so the form is that of the stored tensor. */
    uni20__sym_operand stored = *input;
    stored.conjugate = false;
    uni20__form form =
        uni20__form_select(&stored, labels, leads ? c->free[k].length : c->summed.length);
    for (int i = 0; i < c->summed.length; ++i)
        form.spaces[(leads ? c->free[k].length : 0) + i] = common[i];
    return uni20__sym_rearrange(c->call, input, &form, labels);
}

/* The input whose free legs are the rows of the output, or -1 if the products cannot write it. If
 * they can, its signs are at most those of exchanging its sides, which is one for each matrix. */
static int row_giver(const uni20__sym_contraction *c)
{
    const uni20__sym_operand *output = &c->output;
    const int first = uni20__side_of(output, &c->free[0]);
    bool fits = first >= 0 && uni20__side_of(output, &c->free[1]) >= 0;
    for (int k = 0; k < 2; ++k)
        for (const char *label = c->free[k].text; fits && *label; ++label)
            fits = uni20__space_equal(uni20__space_labelled(output, *label),
                                      uni20__space_labelled(&c->inputs[k], *label));
    return fits ? first : -1;
}

static uni20_status run_products(const uni20__sym_contraction *c, const uni20__sym_operand *product,
                                 int first)
{
    return uni20__step_run(
        c->call, &(uni20__step){.write = write_products,
                                .operands = {product, &c->inputs[first], &c->inputs[!first]},
                                .products = true});
}

uni20_status uni20__sym_multiply(uni20__sym_contraction *c)
{
    const uni20__space *common[UNI20__SYM_AXES] = {0};
    uni20_status status = UNI20_OK;
    for (int i = 0; i < c->summed.length && !status; ++i)
        status =
            intersect(c->call, &common[i], uni20__space_labelled(&c->inputs[0], c->summed.text[i]),
                      uni20__space_labelled(&c->inputs[1], c->summed.text[i]));
    const lead by = choose_lead(c);
    if (status || (status = make_factor(c, 0, by, common)) ||
        (status = make_factor(c, 1, by, common)))
        return status;
    const int first = row_giver(c);
    if (first >= 0 && (first == by.input || !by.required))
        return run_products(c, &c->output, first);

    const uni20__word rows = c->free[by.input], labels = uni20__word_join(rows, c->free[!by.input]);
    uni20__form form = uni20__form_select(&c->output, labels, rows.length);
    for (int i = 0; i < labels.length; ++i)
        form.spaces[i] =
            uni20__space_labelled(&c->inputs[by.input ^ (i >= rows.length)], labels.text[i]);
    uni20__sym_operand product = {0};
    uni20__set_labels(&product, labels);
    if ((status = uni20__sym_make(c->call, &product, &form)) ||
        (status = run_products(c, &product, by.input)))
        return status;
    return uni20__sym_move(c->call, &c->output, &product);
}
