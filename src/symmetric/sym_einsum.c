/* A contraction of any number of symmetric tensors, as traces and contractions of two. */
#include <math.h>
#include <stdio.h>

#include <uni20/symmetric_operations.h>

#include "base/memory.h"
#include "linalg/einsum/network.h"
#include "ops/common/operand.h"
#include "symmetric/labels.h"

enum {
    MOST = UNI20_MAX_EINSUM_OPERANDS
};

_Static_assert((int)MOST < UNI20__SYM_HELD, "a call holds its cache and each operand's record");

/* An operand, an intermediate result or the result. */
typedef struct node {
    int rank, rows;
    int labels[UNI20_MAX_LEGS];
    bool star;
    const uni20_sym_tensor *tensor; /* the caller's, or `own` */
    uni20_sym_tensor own;
    uni20__sym_operand legs; /* of an operand; it has letters only if the caller gave a string */
    uint64_t odd;            /* a bit for each of its operands whose total charge is odd */
} node;

/* An edge's label, its first leg among the operands, and how often the equation has the label. */
typedef struct sighting {
    int label, operand, axis, count;
} sighting;

typedef struct job {
    uni20__sym_call *call;
    uni20__term *terms; /* of a string, or NULL */
    uni20__network network;
    sighting *sightings;
    uni20_einsum_pair order[MOST];
    node result;
    node nodes[]; /* the operands, and then each step's product */
} job;

/* A name in a message. */
typedef struct name {
    char text[sizeof "operand -2147483648"];
} name;

static name role_of(int operand)
{
    name made;
    (void)snprintf(made.text, sizeof made.text, "operand %d", operand);
    return made;
}

static name name_of(const job *work, int label)
{
    name made;
    (void)snprintf(made.text, sizeof made.text, work->terms ? "'%c'" : "%d", label);
    return made;
}

static int count_legs(const node *x, int label)
{
    int count = 0;
    for (int axis = 0; axis < x->rank; ++axis)
        count += x->labels[axis] == label;
    return count;
}

/* Gives edge_count for a new label. */
static int find_edge(const job *work, int label)
{
    int e = 0;
    while (e < work->network.edge_count && work->sightings[e].label != label)
        ++e;
    return e;
}

/* The search for an order sees a leg as a dense axis. */
static uni20_status read_leg(job *work, int k, int axis)
{
    const node *x = &work->nodes[k];
    const int e = find_edge(work, x->labels[axis]);
    uni20__edge *edge = &work->network.edges[e];
    sighting *first = &work->sightings[e];
    if (e == work->network.edge_count) {
        const int64_t extent = x->legs.structure->form.spaces[axis]->extent;
        *edge = (uni20__edge){.extent = extent > 1 ? extent : 1};
        edge->chunk = edge->extent;
        *first = (sighting){x->labels[axis], k, axis, 0};
        ++work->network.edge_count;
    }
    edge->inputs |= UINT64_C(1) << k;
    if (++first->count != 2)
        return UNI20_OK;
    return uni20__legs_join(&work->nodes[first->operand].legs, first->axis,
                            role_of(first->operand).text, &x->legs, axis, role_of(k).text);
}

static uni20_status read_operand(job *work, int k)
{
    const name role = role_of(k);
    node *x = &work->nodes[k];
    const uni20_tensor *data = &x->tensor->data;
    const uni20__sym_record *record = NULL;
    uni20_status status = uni20__sym_record_of(&record, x->tensor, role.text);
    if (status)
        return status;
    uni20__sym_hold(work->call, record);
    x->legs = (uni20__sym_operand){.structure = record->structure, .conjugate = x->star};
    const uni20__form *form = &record->structure->form, *first = &work->nodes->legs.structure->form;
    uni20__placed placed;
    if ((status = uni20__operand_check(&placed, work->call->stream, data, false, 0, role.text)) ||
        (status = uni20__precisions_match(data->dtype, role.text, work->nodes->tensor->data.dtype,
                                          "operand 0")))
        return status;
    if (!uni20__symmetry_equal(&first->symmetry, &form->symmetry))
        return uni20__fail(UNI20_ERROR_SHAPE, "operand 0 has the symmetry %s, but %s has %s",
                           UNI20__SYMMETRY(&first->symmetry), role.text,
                           UNI20__SYMMETRY(&form->symmetry));
    work->network.complex_inputs |= (uint64_t)uni20_dtype_is_complex(data->dtype) << k;
    x->odd = (uint64_t)uni20__charge_is_odd(&form->symmetry, &form->charge) << k;
    x->rank = form->rank;
    if (work->terms)
        status = uni20__labels_attach(&x->legs, &work->terms[k], true, role.text);
    for (int axis = 0; axis < form->rank && !status; ++axis)
        status = read_leg(work, k, axis);
    return status;
}

static uni20_status read_result(job *work)
{
    for (int axis = 0; axis < work->result.rank; ++axis) {
        const int label = work->result.labels[axis], e = find_edge(work, label);
        if (e == work->network.edge_count || work->network.edges[e].in_result)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "label %s of the result is %s",
                               name_of(work, label).text,
                               e == work->network.edge_count ? "in no operand" : "repeated");
        work->network.edges[e].in_result = true;
        ++work->sightings[e].count;
    }
    for (int e = 0; e < work->network.edge_count; ++e)
        if (work->sightings[e].count != 2)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "label %s must name 2 legs of the operands and the result, not %d",
                               name_of(work, work->sightings[e].label).text,
                               work->sightings[e].count);
    return UNI20_OK;
}

/* The string of one step. Its labels get letters in the order in which they come, so that steps
 * that are alike share their plans. */
typedef struct equation {
    char text[3 * (size_t)UNI20_MAX_LEGS + sizeof "*,*->|"];
    int length, label_count, labels[2 * UNI20_MAX_LEGS];
} equation;

static void write_labels(equation *made, const int *labels, int count, const char *after)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    _Static_assert(sizeof letters > 2 * (size_t)UNI20_MAX_LEGS, "each label has a letter");
    for (int axis = 0; axis < count; ++axis) {
        int i = 0;
        while (i < made->label_count && made->labels[i] != labels[axis])
            ++i;
        made->labels[i] = labels[axis];
        made->label_count += i == made->label_count;
        made->text[made->length++] = letters[i];
    }
    while (*after)
        made->text[made->length++] = *after++;
}

/* `b` is NULL for a trace. */
static equation equation_of(const node *a, const node *b, const node *result)
{
    equation made = {0};
    if (b)
        write_labels(&made, a->labels, a->rank, a->star ? "*," : ",");
    const node *last = b ? b : a;
    write_labels(&made, last->labels, last->rank, last->star ? "*->" : "->");
    write_labels(&made, result->labels, result->rows, "|");
    write_labels(&made, result->labels + result->rows, result->rank - result->rows, "");
    return made;
}

/* Joins an operand's own pairs of legs, if it has any. */
static uni20_status trace(const job *work, node *x)
{
    node traced = {.tensor = &x->own, .odd = x->odd};
    for (int axis = 0; axis < x->rank; ++axis)
        if (count_legs(x, x->labels[axis]) == 1)
            traced.labels[traced.rank++] = x->labels[axis];
    if (traced.rank == x->rank)
        return UNI20_OK;
    traced.rows = uni20__default_rows(traced.rank);
    const uni20_status status = uni20_sym_trace(work->call->stream, &traced.own, *x->tensor,
                                                equation_of(x, NULL, &traced).text);
    *x = traced;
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

/* Appends the legs of `x` that `other` does not join. */
static uni20_status keep_free_legs(node *product, const node *x, const node *other)
{
    for (int axis = 0; axis < x->rank; ++axis) {
        if (count_legs(other, x->labels[axis]) > 0)
            continue;
        if (product->rank == UNI20_MAX_LEGS)
            return uni20__fail(UNI20_ERROR_RANK, "an intermediate result would have over %d legs",
                               UNI20_MAX_LEGS);
        product->labels[product->rank++] = x->labels[axis];
    }
    return UNI20_OK;
}

/* An intermediate's rows are the free legs of `a`, as a matrix product leaves them. */
static uni20_status take_step(job *work, uni20_sym_tensor *result, int step)
{
    const int count = work->network.inputs;
    node *a = &work->nodes[work->order[step].first], *b = &work->nodes[work->order[step].second];
    node *product = &work->nodes[count + step];
    const bool last = step == count - 2;
    product->tensor = &product->own;
    uni20_status status = keep_free_legs(product, a, b);
    product->rows = product->rank;
    if (!status && !(status = keep_free_legs(product, b, a)))
        status =
            uni20_sym_contract(work->call->stream, last ? result : &product->own, *a->tensor,
                               *b->tensor, equation_of(a, b, last ? &work->result : product).text);
    (void)uni20_sym_destroy(&a->own);
    (void)uni20_sym_destroy(&b->own);
    return status;
}

/* The operands have their tensors, labels and stars, and the result its labels and rows. */
static uni20_status contract_all(job *work, uni20_sym_tensor *result)
{
    const int count = work->network.inputs;
    uni20_status status = UNI20_OK;
    for (int k = 0; k < count && !status; ++k)
        status = read_operand(work, k);
    if (status || (status = read_result(work)))
        return status;
    if (count == 1)
        return uni20_sym_trace(work->call->stream, result, *work->nodes->tensor,
                               equation_of(work->nodes, NULL, &work->result).text);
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

/* End the job even if this fails. */
static uni20_status begin(job **made, uni20__sym_call *call, const uni20_sym_tensor *result,
                          int count, const void *operands)
{
    if (count < 1 || count > MOST)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "count is %d, but must be from 1 to %d",
                           count, MOST);
    if (!result || !operands)
        return uni20__fail_null(result ? "operands" : "result");
    const size_t legs = (size_t)count * UNI20_MAX_LEGS;
    job *work = *made = uni20__calloc(1, sizeof *work + 2 * (size_t)count * sizeof *work->nodes);
    if (!work || !(work->network.edges = uni20__malloc(legs, sizeof *work->network.edges)) ||
        !(work->sightings = uni20__malloc(legs, sizeof *work->sightings)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    work->call = call;
    work->network.inputs = count;
    return UNI20_OK;
}

static uni20_status end(job *work, uni20__sym_call *call, uni20_status status)
{
    if (work) {
        uni20__free(work->terms);
        uni20__free(work->network.edges);
        uni20__free(work->sightings);
    }
    uni20__free(work);
    return uni20__sym_end(call, status);
}

static uni20_status take_string(job *work, const char *labels, const uni20_sym_tensor *operands)
{
    const int count = work->network.inputs;
    if (!(work->terms = uni20__malloc((size_t)count + 1, sizeof *work->terms)))
        return UNI20_ERROR_OUT_OF_MEMORY;
    const uni20_status status = uni20__terms_parse(work->terms, labels, count, 1);
    for (int k = 0; k <= count && !status; ++k) {
        const uni20__term *term = &work->terms[k];
        node *x = k < count ? &work->nodes[k] : &work->result;
        x->tensor = k < count ? &operands[k] : NULL;
        x->rank = term->word.length;
        x->rows = term->rows;
        x->star = term->star;
        for (int axis = 0; axis < x->rank; ++axis)
            x->labels[axis] = (unsigned char)term->word.text[axis];
    }
    return status;
}

uni20_status uni20_sym_einsum(uni20_stream *stream, uni20_sym_tensor *result, const char *labels,
                              int count, const uni20_sym_tensor *operands)
{
    uni20__sym_call call;
    job *work = NULL;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = begin(&work, &call, result, count, operands)) &&
        !(status = take_string(work, labels, operands)))
        status = contract_all(work, result);
    return end(work, &call, status);
}

static uni20_status take_arrays(job *work, const uni20_sym_labels *labels,
                                const uni20_sym_operand *operands)
{
    if (labels->rank < 0 || labels->rank > UNI20_MAX_LEGS)
        return uni20__fail(UNI20_ERROR_RANK, "the result has %d labels, but must have 0 to %d",
                           labels->rank, UNI20_MAX_LEGS);
    node *result = &work->result;
    result->rank = labels->rank;
    result->rows = labels->has_rows ? labels->rows : uni20__default_rows(labels->rank);
    if (result->rows < 0 || result->rows > result->rank)
        return uni20__fail(UNI20_ERROR_RANK, "the result has %d labels, so its rows cannot be %d",
                           result->rank, result->rows);
    memcpy(result->labels, labels->labels, sizeof result->labels);
    for (int k = 0; k < work->network.inputs; ++k) {
        node *x = &work->nodes[k];
        x->tensor = &operands[k].tensor;
        x->star = operands[k].conjugate;
        memcpy(x->labels, operands[k].labels, sizeof x->labels);
    }
    return UNI20_OK;
}

uni20_status uni20_sym_einsum_arrays(uni20_stream *stream, uni20_sym_tensor *result,
                                     uni20_sym_labels labels, int count,
                                     const uni20_sym_operand *operands)
{
    uni20__sym_call call;
    job *work = NULL;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (!status && !(status = begin(&work, &call, result, count, operands)) &&
        !(status = take_arrays(work, &labels, operands)))
        status = contract_all(work, result);
    return end(work, &call, status);
}
