/* A contraction of any number of symmetric tensors, as traces and contractions of two. */
#include <math.h>
#include <stdio.h>

#include <uni20/symmetric_operations.h>

#include "base/memory.h"
#include "linalg/einsum/network.h"
#include "ops/common/operand.h"
#include "symmetric/labels.h"

enum {
    MOST = UNI20_MAX_EINSUM_OPERANDS,
    LETTERS = 2 * 26
};

_Static_assert((int)MOST < UNI20__SYM_HELD, "a call holds its cache and each operand's record");

/* An operand or an intermediate result. */
typedef struct node {
    uni20__term term;
    const uni20_sym_tensor *tensor; /* the caller's, or `own` */
    uni20_sym_tensor own;
    uint64_t odd; /* a bit for each of its operands whose total charge is odd */
} node;

/* A label's first leg among the operands, and how often the equation has the label. */
typedef struct sighting {
    int operand, axis, count;
    uni20__sym_operand owner;
} sighting;

typedef struct job {
    uni20__sym_call *call;
    uni20__term terms[MOST + 1];
    uni20__network network;
    uni20__edge edges[LETTERS];
    char labels[LETTERS + 1]; /* of the edges */
    sighting sightings[LETTERS];
    uni20_symmetry symmetry;
    uni20_einsum_pair order[MOST];
    node nodes[]; /* the operands, and then each step's product */
} job;

typedef struct role {
    char text[sizeof "operand -2147483648"];
} role;

static role role_of(int operand)
{
    role made;
    (void)snprintf(made.text, sizeof made.text, "operand %d", operand);
    return made;
}

/* The search for an order sees a leg as a dense axis. */
static uni20_status read_leg(job *work, const uni20__sym_operand *x, int k, int axis)
{
    int e = uni20__label_find(work->labels, x->labels[axis]);
    if (e < 0) {
        const int64_t extent = x->structure->form.spaces[axis]->extent;
        e = work->network.edge_count++;
        work->labels[e] = x->labels[axis];
        work->edges[e].extent = work->edges[e].chunk = extent > 1 ? extent : 1;
        work->sightings[e] = (sighting){k, axis, 0, *x};
    }
    sighting *first = &work->sightings[e];
    work->edges[e].inputs |= UINT64_C(1) << k;
    if (++first->count != 2)
        return UNI20_OK;
    return uni20__legs_join(&first->owner, first->axis, role_of(first->operand).text, x, axis,
                            role_of(k).text);
}

static uni20_status read_operand(job *work, const uni20_sym_tensor *operands, int k)
{
    const role name = role_of(k);
    const uni20__sym_record *record = NULL;
    uni20_status status = uni20__sym_record_of(&record, &operands[k], name.text);
    if (status)
        return status;
    uni20__sym_hold(work->call, record);
    const uni20__form *form = &record->structure->form;
    uni20__placed placed;
    if ((status = uni20__operand_check(&placed, work->call->stream, &operands[k].data, false,
                                       operands[0].data.dtype, name.text)))
        return status;
    if (k == 0)
        work->symmetry = form->symmetry;
    if (!uni20__symmetry_equal(&work->symmetry, &form->symmetry))
        return uni20__fail(UNI20_ERROR_SHAPE, "operand 0 has the symmetry %s, but %s has %s",
                           UNI20__SYMMETRY(&work->symmetry), name.text,
                           UNI20__SYMMETRY(&form->symmetry));
    work->nodes[k].term = work->terms[k];
    work->nodes[k].tensor = &operands[k];
    work->nodes[k].odd = (uint64_t)uni20__charge_is_odd(&form->symmetry, &form->charge) << k;
    uni20__sym_operand x = {.structure = record->structure};
    status = uni20__labels_attach(&x, &work->terms[k], true, name.text);
    for (int axis = 0; axis < form->rank && !status; ++axis)
        status = read_leg(work, &x, k, axis);
    return status;
}

static uni20_status read_result(job *work)
{
    for (const char *label = work->terms[work->network.inputs].word.text; *label; ++label) {
        const int e = uni20__label_find(work->labels, *label);
        if (e < 0)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "label '%c' of the result is in no operand", *label);
        work->edges[e].in_result = true;
        ++work->sightings[e].count;
    }
    for (int e = 0; e < work->network.edge_count; ++e)
        if (work->sightings[e].count != 2)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "label '%c' must name 2 legs of the operands and the result, not %d",
                               work->labels[e], work->sightings[e].count);
    return UNI20_OK;
}

typedef struct equation {
    char text[3 * sizeof(uni20__word) + sizeof "*,*->|"];
} equation;

/* `b` is NULL for a trace. */
static equation equation_of(const uni20__term *a, const uni20__term *b, const uni20__term *result)
{
    equation made;
    (void)snprintf(made.text, sizeof made.text, "%s%s%s%s%s->%.*s|%s", a->word.text,
                   a->star ? "*" : "", b ? "," : "", b ? b->word.text : "", b && b->star ? "*" : "",
                   result->rows, result->word.text, result->word.text + result->rows);
    return made;
}

/* Joins an operand's own pairs of legs, if it has any. */
static uni20_status trace(const job *work, node *x)
{
    const char *labels = x->term.word.text;
    uni20__term traced = {0};
    for (const char *label = labels; *label; ++label)
        if (strchr(labels, *label) == strrchr(labels, *label))
            traced.word.text[traced.word.length++] = *label;
    if (traced.word.length == x->term.word.length)
        return UNI20_OK;
    traced.rows = uni20__default_rows(traced.word.length);
    const uni20_status status = uni20_sym_trace(work->call->stream, &x->own, *x->tensor,
                                                equation_of(&x->term, NULL, &traced).text);
    x->term = traced;
    x->tensor = &x->own;
    return status;
}

/* Operands of odd total charge anticommute. If the order exchanges an odd number of their pairs,
 * one more exchange restores the sign: that of the first step whose factors are both odd. */
static void keep_the_sign(job *work)
{
    const int count = work->network.inputs;
    uni20_einsum_pair *first_odd = NULL;
    int exchanges = 0;
    for (int step = 0; step < count - 1; ++step) {
        uni20_einsum_pair *pair = &work->order[step];
        const uint64_t a = work->nodes[pair->first].odd, b = work->nodes[pair->second].odd;
        for (uint64_t rest = a; rest; rest &= rest - 1)
            exchanges += __builtin_popcountll(b & ((rest & -rest) - 1));
        if (a && b && !first_odd)
            first_odd = pair;
        work->nodes[count + step].odd = a | b;
    }
    if (first_odd && exchanges % 2)
        *first_odd = (uni20_einsum_pair){first_odd->second, first_odd->first};
}

/* An intermediate's rows are the free legs of `a`, as a matrix product leaves them. */
static uni20_status take_step(job *work, uni20_sym_tensor *result, int step)
{
    const int count = work->network.inputs;
    node *a = &work->nodes[work->order[step].first], *b = &work->nodes[work->order[step].second];
    node *product = &work->nodes[count + step];
    const uni20__word rows = uni20__word_select(a->term.word.text, b->term.word.text, false);
    const bool last = step == count - 2;
    product->term.word =
        uni20__word_join(rows, uni20__word_select(b->term.word.text, a->term.word.text, false));
    product->term.rows = rows.length;
    product->tensor = &product->own;
    const uni20_status status = uni20_sym_contract(
        work->call->stream, last ? result : &product->own, *a->tensor, *b->tensor,
        equation_of(&a->term, &b->term, last ? &work->terms[count] : &product->term).text);
    (void)uni20_sym_destroy(&a->own);
    (void)uni20_sym_destroy(&b->own);
    return status;
}

static uni20_status contract_all(job *work, uni20_sym_tensor *result, const char *labels,
                                 const uni20_sym_tensor *operands)
{
    const int count = work->network.inputs;
    uni20_status status = uni20__terms_parse(work->terms, labels, count, 1);
    for (int k = 0; k < count && !status; ++k)
        status = read_operand(work, operands, k);
    if (status || (status = read_result(work)))
        return status;
    if (count == 1)
        return uni20_sym_trace(work->call->stream, result, operands[0], labels);
    if ((status = uni20__network_order(work->order, &work->network, INFINITY)))
        return status;
    keep_the_sign(work);
    for (int k = 0; k < count && !status; ++k)
        status = trace(work, &work->nodes[k]);
    for (int step = 0; step < count - 1 && !status; ++step)
        status = take_step(work, result, step);
    for (int n = 0; n < 2 * count; ++n)
        (void)uni20_sym_destroy(&work->nodes[n].own);
    return status;
}

static uni20_status einsum(uni20__sym_call *call, uni20_sym_tensor *result, const char *labels,
                           int count, const uni20_sym_tensor *operands)
{
    if (count < 1 || count > MOST)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "count is %d, but must be from 1 to %d",
                           count, MOST);
    if (!result || !operands)
        return uni20__fail_null(result ? "operands" : "result");
    job *work = uni20__calloc(1, sizeof *work + 2 * (size_t)count * sizeof *work->nodes);
    if (!work)
        return UNI20_ERROR_OUT_OF_MEMORY;
    work->call = call;
    work->network = (uni20__network){.inputs = count, .edges = work->edges};
    const uni20_status status = contract_all(work, result, labels, operands);
    uni20__free(work);
    return status;
}

uni20_status uni20_sym_einsum(uni20_stream *stream, uni20_sym_tensor *result, const char *labels,
                              int count, const uni20_sym_tensor *operands)
{
    uni20__sym_call call;
    const uni20_status status = uni20__sym_begin(&call, __func__, stream);
    return uni20__sym_end(&call, status ? status : einsum(&call, result, labels, count, operands));
}
