/* Factorizations by labels. The tensor becomes one matrix for each coupled charge, the ragged call
 * writes factors with all the room that they could need, and a move takes the part that is kept.
 *
 * The first factor stands as (its legs, the new leg), with the new leg incoming. The second stands
 * as (the new leg, its legs), so they contract with no sign. */
#include <uni20/ragged_factorize.h>
#include <uni20/symmetric_factorize.h>

#include "base/memory.h"
#include "base/sized.h"
#include "symmetric/step.h"
#include "tensor/check.h"

typedef enum kind {
    SVD,
    SPLIT,
    EIGH,
    QR
} kind;

typedef struct problem {
    /* From the caller. */
    kind kind;
    uni20_sym_tensor *results[2];
    const char *roles[3]; /* of the two results, and of the values */
    uni20_tensor *values;
    const uni20_truncation *limits;
    const uni20_split_options *options;

    uni20__sym_call call;
    int factor_count;
    uni20__term terms[3];
    uni20__word legs[2], bond; /* each factor's old labels, and the new one */
    uni20__sym_operand a, factors[2], spectrum;
    int row_side; /* the side of `a` that has the first factor's legs */
    double discarded;

    /* For each matrix of `a`, in one allocation. */
    uni20_tensor *views[4]; /* of the first factor, the second, the values and `a` */
    uni20_sector *sectors;
    int64_t *ranks;
} problem;

static uni20_status read_labels(problem *p, const char *labels)
{
    uni20_status status = uni20__terms_parse(p->terms, labels, 1, p->factor_count);
    if (status || (status = uni20__labels_attach(&p->a, &p->terms[0], false, "a")))
        return status;
    const char *own = p->a.labels, *first = p->terms[1].word.text;
    p->bond = uni20__word_select(first, own, false);
    p->legs[0] = uni20__word_select(own, first, true);
    p->legs[1] = uni20__word_select(own, first, false);
    if (p->a.conjugate)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "the labels of a may have no '*'");
    if (p->bond.length != 1)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "%s must have one label that a lacks, but has %d", p->roles[0],
                           p->bond.length);
    const uni20__word wanted = uni20__word_join(p->bond, p->legs[1]), *given = &p->terms[2].word;
    if (p->factor_count == 2 && (given->length != wanted.length ||
                                 uni20__word_select(given->text, wanted.text, false).length > 0))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "%s must have the labels \"%s\", in any order, but has \"%s\"",
                           p->roles[1], wanted.text, given->text);
    return UNI20_OK;
}

static uni20_status check_square(const problem *p)
{
    const uni20__form *form = &p->a.structure->form;
    if (p->legs[0].length != p->legs[1].length)
        return uni20__fail(UNI20_ERROR_RANK, "v must have half of the %d legs of a, but has %d",
                           form->rank, p->legs[0].length);
    if (!uni20__charge_equal(&form->charge, &(uni20_charge){{0}}))
        return uni20__fail(UNI20_ERROR_SHAPE, "a has the total charge %s, so is not Hermitian",
                           UNI20__CHARGE(&form->symmetry, &form->charge));
    uni20_status status = UNI20_OK;
    for (int i = 0; i < p->legs[0].length && !status; ++i)
        status = uni20__legs_join(&p->a, uni20__label_find(p->a.labels, p->legs[0].text[i]), "a",
                                  &p->a, uni20__label_find(p->a.labels, p->legs[1].text[i]), "a");
    for (int i = 0; i < p->legs[0].length && !status; ++i)
        if (!uni20__space_equal(uni20__space_labelled(&p->a, p->legs[0].text[i]),
                                uni20__space_labelled(&p->a, p->legs[1].text[i])))
            status = uni20__fail(UNI20_ERROR_SHAPE,
                                 "legs '%c' and '%c' of a must have the same sectors in one order",
                                 p->legs[0].text[i], p->legs[1].text[i]);
    return status;
}

static uni20_status check_results(problem *p)
{
    uni20_status status = UNI20_OK;
    for (int k = 0; k < p->factor_count && !status; ++k)
        status = uni20__sym_check_result(&p->call, p->results[k], false, p->roles[k]);
    if (!status && p->factor_count == 2 &&
        (p->results[0] == p->results[1] ||
         (p->results[0]->id == p->results[1]->id && p->results[0]->id)))
        return uni20__fail(UNI20_ERROR_OVERLAP, "%s and %s are the same", p->roles[0], p->roles[1]);
    if (status || !p->values || !p->values->buffer.id)
        return status;
    uni20__placed placed;
    if (!p->values->owner)
        return uni20__fail(UNI20_ERROR_NOT_OWNER,
                           "%s is a view, but must be empty or own its storage", p->roles[2]);
    return uni20__place(&placed, p->values, 0, p->roles[2]);
}

/* Makes `a` a matrix of the two factors' legs. If it is stored as the transpose, the sign of
 * exchanging its sides is left to the second factor, whose new leg then stands last. */
static uni20_status make_matrix(problem *p)
{
    uni20__sym_operand *a = &p->a;
    const bool square = p->kind == EIGH;
    p->row_side = square ? UNI20__ROWS : uni20__side_of(a, &p->legs[0]);
    if (!square && p->row_side >= 0)
        return UNI20_OK;
    const uni20__word labels = uni20__word_join(p->legs[0], p->legs[1]);
    uni20__signs_reorder(a, uni20__standing(a),
                         square ? uni20__word_join(p->legs[0], uni20__word_reverse(p->legs[1]))
                                : labels);
    p->row_side = UNI20__ROWS;
    if (uni20__side_of(a, &p->legs[0]) == UNI20__ROWS && uni20__signs_are_uniform(a, true))
        return UNI20_OK;
    const uni20__form form = uni20__form_select(a, labels, p->legs[0].length);
    return uni20__sym_rearrange(&p->call, a, &form, labels);
}

/* The form of factor `k` with these labels, where the new leg has this space. */
static uni20__form form_of(const problem *p, int k, const uni20__word *labels, int rows,
                           const uni20__space *bond)
{
    const uni20__form *from = &p->a.structure->form;
    uni20__form form = {.symmetry = from->symmetry, .rows = rows};
    if (k == 1)
        form.charge = from->charge;
    for (const char *label = labels->text; *label; ++label) {
        const int axis = uni20__label_find(p->a.labels, *label);
        uni20__form_append(&form, axis < 0 ? bond : from->spaces[axis],
                           axis < 0 ? k == 0 : uni20__form_is_incoming(from, axis));
    }
    return form;
}

static uni20_tensor matrix_view(const problem *p, const uni20__sym_operand *operand, int number,
                                bool transposed)
{
    const uni20__sym_matrix *matrix = &operand->structure->matrices[number];
    uni20_tensor view = {operand->buffer, matrix->offset, p->call.dtype, .rank = 2};
    for (int s = 0; s < 2; ++s) {
        view.extents[s ^ transposed] = matrix->extents[s];
        view.strides[s ^ transposed] = s == UNI20__ROWS ? 1 : matrix->extents[UNI20__ROWS];
    }
    return view;
}

/* The new leg has a sector for each matrix of `a`, in ascending order of charge. While they are
 * sorted, their extents hold the matrices' numbers. */
static uni20_status list_matrices(problem *p)
{
    const uni20__structure *a = p->a.structure;
    const size_t count = (size_t)a->matrix_count;
    uni20_truncation limits;
    const uni20_status status =
        uni20__sized_read(&limits, sizeof limits, UNI20__SIZE_THROUGH(uni20_truncation, max_weight),
                          p->limits, "limits");
    if (status)
        return status;
    if (!(p->views[0] = uni20__calloc(count + 1, 4 * sizeof **p->views + sizeof *p->sectors +
                                                     sizeof *p->ranks)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    for (int k = 1; k < 4; ++k)
        p->views[k] = p->views[k - 1] + count;
    p->sectors = (uni20_sector *)(p->views[3] + count);
    p->ranks = (int64_t *)(p->sectors + count);
    for (size_t m = 0; m < count; ++m) {
        const uni20_charge *rows = &a->matrices[m].charge;
        p->sectors[m].charge =
            p->row_side == UNI20__ROWS
                ? *rows
                : uni20__charge_join(&a->form.symmetry, a->form.charge, rows, true);
        p->sectors[m].extent = (int64_t)m;
    }
    uni20__sectors_sort(p->sectors, (int64_t)count);
    for (size_t i = 0; i < count; ++i) {
        const int m = (int)p->sectors[i].extent;
        const int64_t *extents = a->matrices[m].extents;
        const int64_t most = extents[0] < extents[1] ? extents[0] : extents[1];
        p->views[3][i] = matrix_view(p, &p->a, m, p->row_side != UNI20__ROWS);
        p->sectors[i].extent =
            limits.max_rank > 0 && limits.max_rank < most ? limits.max_rank : most;
    }
    return UNI20_OK;
}

/* Makes the factors and the values with all their room, and the views of them. */
static uni20_status make_room(problem *p, const uni20__space **bond)
{
    const uni20_dtype real = uni20_dtype_real(p->call.dtype);
    uni20_status status = uni20__sym_space(&p->call, bond, &p->a.structure->form.symmetry,
                                           p->a.structure->matrix_count, p->sectors);
    for (int k = 0; k < p->factor_count && !status; ++k) {
        uni20__sym_operand *factor = &p->factors[k];
        const uni20__word labels =
            k ? uni20__word_join(p->bond, p->legs[1]) : uni20__word_join(p->legs[0], p->bond);
        const uni20__form form = form_of(p, k, &labels, k ? 1 : p->legs[0].length, *bond);
        uni20__set_labels(factor, labels);
        status = uni20__sym_make(&p->call, factor, &form);
        for (int i = 0; !status && i < (*bond)->count; ++i)
            p->views[k][i] =
                matrix_view(p, factor, factor->structure->sides[!k].tuples[i].matrix, false);
    }
    if (status || p->kind == QR ||
        (status = uni20__sym_temporary(&p->call, &p->spectrum.buffer, real, (*bond)->extent)))
        return status;
    for (int i = 0; i < (*bond)->count; ++i) {
        p->views[2][i] = uni20__sym_vector(p->spectrum.buffer, real, (*bond)->sectors[i].extent);
        p->views[2][i].offset = (*bond)->sectors[i].start;
    }
    return UNI20_OK;
}

/* Every sector counts once in a truncation, because the groups are abelian. */
static uni20_status solve(problem *p, int count)
{
    uni20_stream *stream = p->call.stream;
    const uni20_tensor *left = p->views[0], *right = p->views[1], *s = p->views[2],
                       *a = p->views[3];
    for (int i = 0; i < count; ++i)
        p->ranks[i] = p->sectors[i].extent;
    switch (p->kind) {
    case SVD:
        return p->limits ? uni20_ragged_svd_truncated(stream, count, left, s, right, p->ranks,
                                                      &p->discarded, NULL, a, p->limits, NULL)
                         : uni20_ragged_svd_async(stream, count, left, s, right, NULL, a);
    case SPLIT:
        return uni20_ragged_split(stream, count, left, s, right, p->ranks, &p->discarded, NULL, a,
                                  p->limits, p->options);
    case EIGH:
        return p->limits ? uni20_ragged_eigh_truncated(stream, count, s, left, p->ranks,
                                                       &p->discarded, NULL, a, p->limits)
                         : uni20_ragged_eigh_async(stream, count, s, left, NULL, a);
    default:
        return uni20_ragged_qr_async(stream, count, left, right, NULL, a);
    }
}

/* Gives factor `k` the caller's order of legs, and the sectors that are kept. */
static uni20_status trim_factor(problem *p, int k, const uni20__space *kept)
{
    uni20__sym_operand *factor = &p->factors[k];
    const uni20__term *term = &p->terms[1 + k];
    const uni20__form form = form_of(p, k, &term->word, term->rows, kept);
    uni20__signs_reorder(factor,
                         k == 1 && p->row_side != UNI20__ROWS
                             ? uni20__word_join(p->legs[1], p->bond)
                             : uni20__standing(factor),
                         term->word);
    if (strcmp(factor->labels, term->word.text) == 0 &&
        uni20__form_equal(&form, &factor->structure->form) &&
        uni20__signs_are_uniform(factor, true))
        return UNI20_OK;
    return uni20__sym_rearrange(&p->call, factor, &form, term->word);
}

/* The output has the first factor's structure, and the guide is what that was with all its room. */
static void write_values(uni20__step_table *table, const uni20__step *step)
{
    const uni20__space *kept = step->operands[0]->structure->form.spaces[step->axis],
                       *room = step->guide->form.spaces[step->guide->form.rows];
    const int64_t unit = 1;
    table->rank = 1;
    for (int i = 0; i < kept->count; ++i)
        uni20__table_add_term(
            table,
            &(uni20__step_term){&kept->sectors[i].extent, &unit, &unit, kept->sectors[i].start,
                                room->sectors[uni20__space_map(room, kept, i)].start, 0, 1});
}

static uni20_status trim_values(problem *p, const uni20__structure *untrimmed, int64_t count)
{
    p->spectrum.real = true;
    const uni20__sym_operand all = p->spectrum;
    const int axis = uni20__label_find(p->factors[0].labels, p->bond.text[0]);
    p->spectrum.structure = p->factors[0].structure;
    const uni20_status status =
        uni20__sym_temporary(&p->call, &p->spectrum.buffer, uni20_dtype_real(p->call.dtype), count);
    return status
               ? status
               : uni20__step_run(
                     &p->call,
                     &(uni20__step){write_values, {&p->spectrum, &all}, untrimmed, .axis = axis});
}

static uni20_status deliver(problem *p, const uni20__space *room)
{
    const uni20__structure *untrimmed = p->factors[0].structure;
    const uni20__space *kept = NULL;
    uni20__sym_record *records[2] = {NULL, NULL};
    for (int i = 0; i < room->count; ++i)
        p->sectors[i].extent = p->ranks[i];
    uni20_status status =
        uni20__sym_space(&p->call, &kept, &room->symmetry, room->count, p->sectors);
    for (int k = 0; k < p->factor_count && !status; ++k)
        if (!(status = trim_factor(p, k, kept)))
            status = uni20__sym_prepare(&p->call, &records[k], &p->factors[k]);
    if (status || (p->values && kept->extent < room->extent &&
                   (status = trim_values(p, untrimmed, kept->extent))))
        return status;
    for (int k = 0; k < 2 && records[k]; ++k)
        uni20__sym_commit(&p->call, p->results[k], records[k]);
    if (p->values) {
        (void)uni20_tensor_destroy(p->values);
        *p->values = uni20__sym_hand_over(&p->call, p->spectrum.buffer,
                                          uni20_dtype_real(p->call.dtype), kept->extent);
    }
    return UNI20_OK;
}

static uni20_status factorize(problem *p, const char *name, uni20_stream *stream,
                              double *discarded_weight, const uni20_sym_tensor *a,
                              const char *labels)
{
    const uni20__space *room = NULL;
    p->factor_count = p->kind == EIGH ? 1 : 2;
    uni20_status status = uni20__sym_begin(&p->call, name, stream);
    if (!status && !(status = uni20__sym_read(&p->call, &p->a, a, "a")) &&
        !(status = read_labels(p, labels)) && !(p->kind == EIGH && (status = check_square(p))) &&
        !(status = check_results(p)) && !(status = make_matrix(p)) &&
        !(status = list_matrices(p)) && !(status = make_room(p, &room)) &&
        !(status = solve(p, room->count)) && !(status = deliver(p, room)) && discarded_weight)
        *discarded_weight = p->discarded;
    uni20__free(p->views[0]);
    return uni20__sym_end(&p->call, status);
}

uni20_status uni20_sym_svd(uni20_stream *stream, uni20_sym_tensor *u, uni20_tensor *spectrum,
                           uni20_sym_tensor *vh, double *discarded_weight, uni20_sym_tensor a,
                           const char *labels, const uni20_truncation *limits)
{
    problem p = {SVD, {u, vh}, {"u", "vh", "spectrum"}, spectrum, .limits = limits};
    return factorize(&p, __func__, stream, discarded_weight, &a, labels);
}

uni20_status uni20_sym_split(uni20_stream *stream, uni20_sym_tensor *isometry,
                             uni20_tensor *spectrum, uni20_sym_tensor *remainder,
                             double *discarded_weight, uni20_sym_tensor a, const char *labels,
                             const uni20_truncation *limits, uni20_split_method method)
{
    const uni20_split_options options = {.struct_size = sizeof options, .method = method};
    problem p = {SPLIT,  {isometry, remainder}, {"isometry", "remainder", "spectrum"}, spectrum,
                 limits, .options = &options};
    return factorize(&p, __func__, stream, discarded_weight, &a, labels);
}

uni20_status uni20_sym_eigh(uni20_stream *stream, uni20_tensor *spectrum, uni20_sym_tensor *v,
                            double *discarded_weight, uni20_sym_tensor a, const char *labels,
                            const uni20_truncation *limits)
{
    problem p = {EIGH, {v}, {"v", "", "spectrum"}, spectrum, .limits = limits};
    return factorize(&p, __func__, stream, discarded_weight, &a, labels);
}

uni20_status uni20_sym_qr(uni20_stream *stream, uni20_sym_tensor *q, uni20_sym_tensor *r,
                          uni20_sym_tensor a, const char *labels)
{
    problem p = {QR, {q, r}, .roles = {"q", "r"}};
    return factorize(&p, __func__, stream, NULL, &a, labels);
}
