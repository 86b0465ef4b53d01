/* Contraction by labels: its checks, its signs, and the choice of a way to compute it. */
#include <uni20/symmetric_operations.h>

#include "symmetric/contraction.h"

static const char *const roles[] = {"a", "b"};

static uni20_status check_labels(const uni20__sym_contraction *c, const uni20__word *output)
{
    const char *a = c->inputs[0].labels, *b = c->inputs[1].labels;
    for (const char *label = output->text; *label; ++label)
        if ((uni20__label_find(a, *label) >= 0) == (uni20__label_find(b, *label) >= 0))
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "label '%c' of the result must be in just one of a and b", *label);
    for (int k = 0; k < 2; ++k)
        for (const char *label = c->inputs[k].labels; *label; ++label)
            if (uni20__label_find(c->inputs[!k].labels, *label) < 0 &&
                uni20__label_find(output->text, *label) < 0)
                return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                                   "label '%c' of %s is neither in %s nor in the result", *label,
                                   roles[k], roles[!k]);
    return UNI20_OK;
}

static uni20_status check_legs(const uni20__sym_contraction *c)
{
    const uni20__sym_operand *a = &c->inputs[0], *b = &c->inputs[1];
    const uni20_symmetry *first = &a->structure->form.symmetry,
                         *second = &b->structure->form.symmetry;
    if (!uni20__symmetry_equal(first, second))
        return uni20__fail(UNI20_ERROR_SHAPE, "a has the symmetry %s, but b has %s",
                           UNI20__SYMMETRY(first), UNI20__SYMMETRY(second));
    uni20_status status = UNI20_OK;
    for (int i = 0; a->labels[i] && !status; ++i) {
        const int j = uni20__label_find(b->labels, a->labels[i]);
        if (j >= 0)
            status = uni20__legs_join(a, i, "a", b, j, "b");
    }
    return status;
}

static uni20_status find_form(uni20__form *form, const uni20__sym_contraction *c,
                              const uni20__term *output)
{
    *form = (uni20__form){.symmetry = c->inputs[0].structure->form.symmetry, .rows = output->rows};
    for (int k = 0; k < 2; ++k)
        form->charge =
            uni20__charge_join(&form->symmetry, form->charge, &c->inputs[k].structure->form.charge,
                               c->inputs[k].conjugate);
    for (const char *label = output->word.text; *label; ++label) {
        const uni20__sym_operand *from =
            &c->inputs[uni20__label_find(c->inputs[0].labels, *label) < 0];
        const int axis = uni20__label_find(from->labels, *label);
        uni20__form_append(form, from->structure->form.spaces[axis],
                           uni20__is_incoming(from, axis));
    }
    return uni20__charge_read(&form->charge, &form->symmetry, &form->charge, "the total charge");
}

/* Chooses the orders that let the most data stay where it is, and gives the input that sets the
 * order of the summed labels. */
static int choose_orders(uni20__sym_contraction *c)
{
    const uni20__word summed = uni20__word_select(c->inputs[0].labels, c->inputs[1].labels, true);
    bool stays[2];
    for (int k = 0; k < 2; ++k) {
        const char *own = c->inputs[k].labels;
        const uni20__word in_own_order = uni20__word_select(own, summed.text, true);
        stays[k] = uni20__side_of(&c->inputs[k], &in_own_order) >= 0;
        c->free[k] = stays[k] ? uni20__word_select(own, summed.text, false)
                              : uni20__word_select(c->output.labels, own, true);
    }
    const int leader = stays[0] == stays[1]
                           ? c->inputs[1].structure->size > c->inputs[0].structure->size
                           : stays[1];
    c->summed = uni20__word_select(c->inputs[leader].labels, summed.text, true);
    return leader;
}

/* The legs go to the order: a's free ones, a's summed ones, their partners in b in reverse, and b's
 * free ones. The signs that depend only on summed legs go to the input that is not the leader. */
static void find_signs(uni20__sym_contraction *c, int leader)
{
    uni20__sym_operand *a = &c->inputs[0], *b = &c->inputs[1], *follower = &c->inputs[!leader];
    uni20__word summed[2];
    summed[leader] =
        uni20__word_select(uni20__standing(&c->inputs[leader]).text, c->summed.text, true);
    summed[!leader] = uni20__word_reverse(summed[leader]);
    uni20__signs_reorder(a, uni20__standing(a), uni20__word_join(c->free[0], summed[0]));
    uni20__signs_reorder(b, uni20__standing(b), uni20__word_join(summed[1], c->free[1]));
    for (const char *label = c->summed.text; *label; ++label)
        if (!uni20__is_incoming(a, uni20__label_find(a->labels, *label)))
            uni20__signs_twist(follower, uni20__label_find(follower->labels, *label));
    uni20__signs_reorder(&c->output, uni20__word_join(c->free[0], c->free[1]),
                         uni20__word_of(c->output.labels));
}

static uni20_status contract(uni20__sym_call *call, uni20_sym_tensor *result,
                             const uni20_sym_tensor *const *inputs, const char *labels)
{
    uni20__sym_contraction c = {.call = call};
    uni20__term terms[3];
    uni20__form form;
    uni20_status status = uni20__terms_parse(terms, labels, 2, 1);
    for (int k = 0; k < 2 && !status; ++k)
        if (!(status = uni20__sym_read(call, &c.inputs[k], inputs[k], roles[k])))
            status = uni20__labels_attach(&c.inputs[k], &terms[k], false, roles[k]);
    if (status || (status = check_labels(&c, &terms[2].word)) || (status = check_legs(&c)) ||
        (status = find_form(&form, &c, &terms[2])) ||
        (status = uni20__sym_check_result(call, result, true, "result")) ||
        (status = uni20__sym_target(call, &c.output, &form, terms[2].word)))
        return status;
    find_signs(&c, choose_orders(&c));

    const int small = c.inputs[1].structure->size <= c.inputs[0].structure->size;
    const uni20__structure *guide = NULL;
    if ((status = uni20__sym_consider_applying(&guide, &c, small)) ||
        (status = guide ? uni20__sym_apply(&c, small, guide) : uni20__sym_multiply(&c)))
        return status;
    return uni20__sym_assign(call, result, &c.output);
}

uni20_status uni20_sym_contract(uni20_stream *stream, uni20_sym_tensor *result, uni20_sym_tensor a,
                                uni20_sym_tensor b, const char *labels)
{
    uni20__sym_call call;
    const uni20_sym_tensor *const inputs[] = {&a, &b};
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : contract(&call, result, inputs, labels));
}
