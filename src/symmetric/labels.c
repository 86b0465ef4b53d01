#include "symmetric/labels.h"

#include <stdio.h>

static uni20_status malformed(const char *labels, const char *why)
{
    return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "the labels \"%.160s\" %s", labels, why);
}

static uni20_status read_term(uni20__term *term, const char **at, const char *labels, bool output)
{
    *term = (uni20__term){.rows = -1};
    uni20__word *word = &term->word;
    for (char c; (c = **at) && c != ',' && c != '-'; ++*at) {
        const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
        if (letter && word->length == UNI20_MAX_LEGS)
            return uni20__fail(UNI20_ERROR_RANK, "the labels \"%.160s\" give a tensor over %d legs",
                               labels, UNI20_MAX_LEGS);
        if (letter && output && uni20__label_find(word->text, c) >= 0)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "a result has label '%c' twice", c);
        if (letter && !term->star)
            word->text[word->length++] = c;
        else if (c == '*' && !output && !term->star)
            term->star = true;
        else if (c == '|' && output && term->rows < 0)
            term->rows = word->length;
        else if (c != ' ')
            return malformed(labels, "may have only ASCII letters, one '*' after an input, and one "
                                     "'|' within a result");
    }
    if (term->rows < 0)
        term->rows = uni20__default_rows(word->length);
    return UNI20_OK;
}

uni20_status uni20__terms_parse(uni20__term *terms, const char *labels, int inputs, int outputs)
{
    if (!labels)
        return uni20__fail_null("labels");
    const char *at = labels;
    for (int i = 0, count = inputs + outputs; i < count; ++i) {
        const uni20_status status = read_term(&terms[i], &at, labels, i >= inputs);
        if (status)
            return status;
        const char *follows = i + 1 == count ? "" : i + 1 == inputs ? "->" : ",";
        if (strncmp(at, follows, *follows ? strlen(follows) : 1) != 0)
            return malformed(labels,
                             inputs > 2 ? "must have a term for each operand, \"->\" and one result"
                             : inputs == 2  ? "must have the form \"ik,kj->ij\""
                             : outputs == 2 ? "must have the form \"ij->ik,kj\""
                                            : "must have one input, \"->\" and one result");
        at += strlen(follows);
    }
    return UNI20_OK;
}

uni20_status uni20__labels_attach(uni20__sym_operand *operand, const uni20__term *term,
                                  bool repeats, const char *role)
{
    const uni20__word *word = &term->word;
    if (word->length != operand->structure->form.rank)
        return uni20__fail(UNI20_ERROR_RANK, "%s has %d legs, but its labels are \"%s\"", role,
                           operand->structure->form.rank, word->text);
    for (int i = 0; i < word->length && !repeats; ++i)
        if (uni20__label_find(word->text, word->text[i]) != i)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "%s has label '%c' twice; use uni20_sym_trace()", role,
                               word->text[i]);
    uni20__set_labels(operand, *word);
    operand->conjugate = term->star;
    return UNI20_OK;
}

uni20__word uni20__word_of(const char *labels)
{
    return uni20__word_select(labels, "", false);
}

uni20__word uni20__word_join(uni20__word first, uni20__word second)
{
    memcpy(first.text + first.length, second.text, (size_t)second.length + 1);
    first.length += second.length;
    return first;
}

uni20__word uni20__word_reverse(uni20__word word)
{
    uni20__word reversed = word;
    for (int i = 0; i < word.length; ++i)
        reversed.text[i] = word.text[word.length - 1 - i];
    return reversed;
}

uni20__word uni20__word_select(const char *word, const char *others, bool present)
{
    uni20__word selected = {0};
    for (; *word; ++word)
        if ((uni20__label_find(others, *word) >= 0) == present)
            selected.text[selected.length++] = *word;
    return selected;
}

int uni20__side_of(const uni20__sym_operand *operand, const uni20__word *word)
{
    for (int s = 0; s < 2; ++s) {
        const uni20__sym_side *side = &operand->structure->sides[s];
        if (side->legs == word->length &&
            memcmp(operand->labels + side->first_leg, word->text, (size_t)word->length) == 0)
            return s;
    }
    return -1;
}

uni20__word uni20__standing(const uni20__sym_operand *operand)
{
    const uni20__word own = uni20__word_of(operand->labels);
    return operand->conjugate ? uni20__word_reverse(own) : own;
}

uni20__form uni20__form_select(const uni20__sym_operand *operand, uni20__word word, int rows)
{
    const uni20__form *from = &operand->structure->form;
    uni20__form form = {.symmetry = from->symmetry, .rows = rows};
    form.charge =
        uni20__charge_join(&form.symmetry, form.charge, &from->charge, operand->conjugate);
    for (int i = 0; i < word.length; ++i) {
        const int axis = uni20__label_find(operand->labels, word.text[i]);
        uni20__form_append(&form, from->spaces[axis], uni20__is_incoming(operand, axis));
    }
    return form;
}

typedef struct leg_name {
    char text[sizeof "leg -2147483648 ('x') of operand 63"];
} leg_name;

/* The operand may have no letters. */
static leg_name name_of(const uni20__sym_operand *operand, int axis, const char *role)
{
    leg_name made;
    const char letter[] = {' ', '(', '\'', operand->labels[axis], '\'', ')', 0};
    (void)snprintf(made.text, sizeof made.text, "leg %d%s of %s", axis,
                   operand->labels[axis] ? letter : "", role);
    return made;
}

uni20_status uni20__legs_join(const uni20__sym_operand *a, int a_axis, const char *a_role,
                              const uni20__sym_operand *b, int b_axis, const char *b_role)
{
    const uni20__space *x = a->structure->form.spaces[a_axis],
                       *y = b->structure->form.spaces[b_axis];
    const bool incoming = uni20__is_incoming(a, a_axis);
    const bool opposed = incoming != uni20__is_incoming(b, b_axis);
    if (opposed && (x == y || !uni20__spaces_agree(x, y, false, "", "")))
        return UNI20_OK;
    const leg_name names[] = {name_of(a, a_axis, a_role), name_of(b, b_axis, b_role)};
    if (!opposed)
        return uni20__fail(UNI20_ERROR_SHAPE, "%s and %s are both %s, but one must be the dual",
                           names[0].text, names[1].text, incoming ? "incoming" : "outgoing");
    return uni20__spaces_agree(x, y, false, names[0].text, names[1].text);
}

void uni20__signs_reorder(uni20__sym_operand *operand, uni20__word from, uni20__word to)
{
    const uni20__form *form = &operand->structure->form;
    if (!operand->structure->has_odd)
        return;
    int before[UNI20__SYM_AXES], after[UNI20__SYM_AXES];
    for (int i = 0; i < form->rank; ++i) {
        before[i] = uni20__label_find(from.text, operand->labels[i]);
        after[i] = uni20__label_find(to.text, operand->labels[i]);
        for (int j = 0; j < i; ++j)
            if ((before[j] < before[i]) != (after[j] < after[i]))
                operand->signs.pairs[i] ^= 1U << j;
    }
}

void uni20__signs_twist(uni20__sym_operand *operand, int axis)
{
    if (operand->structure->has_odd)
        operand->signs.pairs[axis] ^= 1U << axis;
}

static bool block_is_negative(const uni20__sym_operand *operand, int matrix, int row, int column)
{
    const uni20__structure *of = operand->structure;
    return uni20__is_negative(
        &operand->signs,
        of->sides[UNI20__ROWS].tuples[uni20__matrix_tuple(of, matrix, UNI20__ROWS, row)].odd |
            of->sides[UNI20__COLUMNS]
                .tuples[uni20__matrix_tuple(of, matrix, UNI20__COLUMNS, column)]
                .odd);
}

bool uni20__matrix_is_negative(const uni20__sym_operand *operand, int matrix)
{
    return block_is_negative(operand, matrix, 0, 0);
}

bool uni20__signs_are_uniform(const uni20__sym_operand *operand, bool positive)
{
    const uni20__structure *of = operand->structure;
    for (int m = 0; of->has_odd && m < of->matrix_count; ++m) {
        const bool negative = !positive && uni20__matrix_is_negative(operand, m);
        for (int column = 0; column < of->matrices[m].counts[UNI20__COLUMNS]; ++column)
            for (int row = 0; row < of->matrices[m].counts[UNI20__ROWS]; ++row)
                if (block_is_negative(operand, m, row, column) != negative)
                    return false;
    }
    return true;
}
