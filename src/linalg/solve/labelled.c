/* Factorizations of a tensor whose axes are grouped by labels. The tensor is copied to a matrix,
 * and the kept parts of that matrix's factors are copied to new tensors. */
#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/printable.h"
#include "linalg/contract/equation.h"
#include "linalg/ragged_factorize/list.h"
#include "ops/map/elementwise.h"
#include "tensor/tensor.h"

enum {
    RESULTS = UNI20__INPUT,
    NEW_AXIS = -1
};

typedef struct job {
    /* From the caller, in the order of a factorization's tensors. */
    uni20_tensor *results[RESULTS];
    const char *roles[RESULTS]; /* NULL for a result that the call lacks */
    uni20__factor_call call;
    const uni20_truncation *limits;
    const uni20_split_options *split;

    uni20__op op;
    uni20__placed a;
    uni20__subscripts terms[UNI20__FACTOR_TENSORS];
    int sides[UNI20_MAX_RANK];       /* of each axis of a: UNI20_LEFT for a row, or UNI20_RIGHT */
    int64_t strides[UNI20_MAX_RANK]; /* of each axis of a, among the rows or the columns */
    int64_t extents[2];              /* of the matrix */
    int64_t rank;
    double discarded_weight;
    uni20__own_view *factors[RESULTS];
    uni20_tensor made[RESULTS];
} job;

static bool is_hermitian(const job *j)
{
    return !j->roles[UNI20__RIGHT];
}

/* Reads "lsr->lsm" as an equation with one input. */
static uni20_status parse_factor(job *j, int which, const char *text)
{
    uni20__subscripts terms[] = {{j->a.view, .role = "a"}, {NULL, .role = j->roles[which]}};
    const uni20_status status = uni20__equation_parse(&(uni20__equation){1, .terms = terms}, text);
    j->terms[UNI20__INPUT] = terms[0];
    j->terms[which] = terms[1];
    return status;
}

static uni20_status parse(job *j, const char *labels)
{
    if (!labels)
        return uni20__fail_null("labels");
    const char *arrow = strstr(labels, "->"), *comma = strchr(labels, ',');
    if (!arrow || strchr(labels, '.') ||
        (is_hermitian(j) ? comma != NULL : !comma || comma < arrow || strchr(comma + 1, ',')))
        return uni20__fail(
            UNI20_ERROR_INVALID_ARGUMENT, "labels \"%s\" must have a form such as \"%s\"",
            uni20__printable(labels).text, is_hermitian(j) ? "ijkl->ijm" : "lsr->lsm,mr");
    if (!comma)
        return parse_factor(j, UNI20__LEFT, labels);
    const size_t size = strlen(labels) + 1;
    char *text = uni20__malloc(size, 1);
    if (!text)
        return UNI20_ERROR_OUT_OF_MEMORY;
    memcpy(text, labels, size);
    text[comma - labels] = '\0';
    uni20_status status = parse_factor(j, UNI20__LEFT, text);
    /* Spaces in place of the first factor keep the positions in messages. */
    memset(text + (arrow - labels) + 2, ' ', (size_t)(comma - arrow) - 1);
    status = status ? status : parse_factor(j, UNI20__RIGHT, text);
    uni20__free(text);
    return status;
}

static int axis_of(const uni20__subscripts *term, int label)
{
    for (int axis = 0; axis < term->rank; ++axis)
        if (term->labels[axis] == label)
            return axis;
    return NEW_AXIS;
}

static uni20_status misplaced(int label, const char *problem, const char *role)
{
    return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "label %s %s %s",
                       uni20__label_show(&(uni20__equation){.from_text = true}, label).text,
                       problem, role);
}

/* Sets the term's indices to the axes of `a`, and `*bond` to the one label that `a` lacks. */
static uni20_status bind_term(job *j, int which, int *bond)
{
    uni20__subscripts *term = &j->terms[which];
    int added = 0;
    for (int axis = 0; axis < term->rank; ++axis) {
        const int label = term->labels[axis];
        if (axis_of(term, label) != axis)
            return misplaced(label, "is repeated in", term->role);
        if ((term->indices[axis] = axis_of(&j->terms[UNI20__INPUT], label)) == NEW_AXIS) {
            *bond = label;
            ++added;
        }
    }
    if (which != UNI20__INPUT && added != 1)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "%s must have one label that a lacks, but has %d", term->role, added);
    return UNI20_OK;
}

static uni20_status group_axes(job *j)
{
    const uni20__subscripts *a = &j->terms[UNI20__INPUT], *right = &j->terms[UNI20__RIGHT];
    int bond = 0, other = 0;
    uni20_status status = bind_term(j, UNI20__INPUT, &bond);
    if (status || (status = bind_term(j, UNI20__LEFT, &bond)) ||
        (!is_hermitian(j) && (status = bind_term(j, UNI20__RIGHT, &other))))
        return status;
    if (!is_hermitian(j) && other != bond)
        return misplaced(bond, "is the new axis, and must also be in", right->role);
    j->extents[UNI20_LEFT] = j->extents[UNI20_RIGHT] = 1;
    for (int axis = a->rank - 1; axis >= 0; --axis) {
        const int side = axis_of(&j->terms[UNI20__LEFT], a->labels[axis]) == NEW_AXIS;
        if (!is_hermitian(j) && side != (axis_of(right, a->labels[axis]) != NEW_AXIS))
            return misplaced(a->labels[axis], "must be in one factor, but is in",
                             side ? "neither" : "both");
        j->sides[axis] = side;
        j->strides[axis] = j->extents[side];
        j->extents[side] *= j->a.view->extents[axis];
    }
    return UNI20_OK;
}

static uni20_status check_square(const job *j)
{
    int64_t extents[2][UNI20_MAX_RANK];
    int ranks[2] = {0, 0};
    for (int axis = 0; axis < j->a.view->rank; ++axis)
        extents[j->sides[axis]][ranks[j->sides[axis]]++] = j->a.view->extents[axis];
    if (ranks[0] == ranks[1] &&
        memcmp(extents[0], extents[1], (size_t)ranks[0] * sizeof **extents) == 0)
        return UNI20_OK;
    return uni20__fail(
        ranks[0] == ranks[1] ? UNI20_ERROR_SHAPE : UNI20_ERROR_RANK,
        "the axes of a that v has must be like the others, but they have extents %s and %s",
        UNI20__TUPLE(ranks[0], extents[0]), UNI20__TUPLE(ranks[1], extents[1]));
}

/* Refuses what would be too large before it is copied, and sets the most that may be kept. */
static uni20_status measure(job *j)
{
    uni20_truncation limits;
    const uni20_status status = uni20__truncation_read(&limits, j->limits);
    if (status)
        return status;
    const int most = uni20__op_on_gpu(&j->op) ? UNI20__CUSOLVER_ELEMENTS : UNI20__LAPACK_ELEMENTS;
    if (j->a.size >= most)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "a has %" PRId64 " elements, but must have fewer than %d", j->a.size,
                           most);
    j->rank = j->extents[0] < j->extents[1] ? j->extents[0] : j->extents[1];
    if (limits.max_rank > 0 && limits.max_rank < j->rank)
        j->rank = limits.max_rank;
    return UNI20_OK;
}

static uni20_status check(job *j, const uni20_tensor *a, const char *labels)
{
    for (int k = 0; k < RESULTS; ++k) {
        if (k != UNI20__VALUES && j->roles[k] && !j->results[k])
            return uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s is NULL", j->roles[k]);
        for (int other = 0; other < k; ++other)
            if (j->results[k] && j->results[k] == j->results[other])
                return uni20__fail(UNI20_ERROR_OVERLAP, "%s and %s are the same", j->roles[other],
                                   j->roles[k]);
    }
    uni20_status status = uni20__stream_check_eager(j->op.stream, "a factorization");
    if (status || (status = uni20__operand_check(&j->a, j->op.stream, a, false, 0, "a")) ||
        (status = parse(j, labels)) || (status = group_axes(j)) ||
        (is_hermitian(j) && (status = check_square(j))))
        return status;
    return measure(j);
}

/* A row-major temporary: a matrix, or else a vector of real values. */
static uni20_status make_room(job *j, uni20__own_view **made, int rank, int64_t rows,
                              int64_t columns)
{
    const uni20_dtype dtype = j->a.view->dtype;
    const uni20_tensor like = {.dtype = rank == 2 ? dtype : uni20_dtype_real(dtype),
                               .rank = rank,
                               .extents = {rows, columns}};
    return uni20__op_temporary(&j->op, made, &like, (int64_t[]){columns, 1});
}

static uni20_status factorize_matrix(job *j)
{
    const int64_t m = j->extents[UNI20_LEFT], n = j->extents[UNI20_RIGHT], room = j->rank;
    uni20__own_view *matrix = NULL, **factors = j->factors;
    uni20_status status = make_room(j, &matrix, 2, m, n);
    if (status || (status = make_room(j, &factors[UNI20__LEFT], 2, m, room)) ||
        (j->roles[UNI20__VALUES] && (status = make_room(j, &factors[UNI20__VALUES], 1, room, 1))) ||
        (j->roles[UNI20__RIGHT] && (status = make_room(j, &factors[UNI20__RIGHT], 2, room, n))))
        return status;
    uni20_tensor spread = matrix->tensor;
    spread.rank = j->a.view->rank;
    for (int axis = 0; axis < spread.rank; ++axis) {
        spread.extents[axis] = j->a.view->extents[axis];
        spread.strides[axis] = j->strides[axis] * (j->sides[axis] == UNI20_LEFT ? n : 1);
    }
    uni20__placed placed = matrix->placed;
    placed.view = &spread;
    uni20__factor_request request = {j->op.stream,
                                     j->call,
                                     1,
                                     .lone = true,
                                     .split = j->split,
                                     .ranks = &j->rank,
                                     .discarded_weight = &j->discarded_weight,
                                     .limits = j->limits};
    request.lists[UNI20__INPUT] = &matrix->tensor;
    for (int k = 0; k < RESULTS; ++k)
        request.lists[k] = factors[k] ? &factors[k]->tensor : NULL;
    status = uni20__copy_elements(j->op.stream, &placed, &j->a);
    return status ? status : uni20__factorize(uni20__current_call(), &request);
}

/* The kept part of a factor, with the axes of its labels. */
static uni20_tensor kept_part(const job *j, int which)
{
    const uni20_tensor *whole = &j->factors[which]->tensor;
    const uni20__subscripts *term = &j->terms[which];
    uni20_tensor view = *whole;
    view.extents[0] = j->rank;
    if (which == UNI20__VALUES)
        return view;
    const int old = which == UNI20__RIGHT; /* the axis of the matrix that holds those of `a` */
    view.rank = term->rank;
    for (int axis = 0; axis < term->rank; ++axis) {
        const int from = term->indices[axis];
        view.extents[axis] = from == NEW_AXIS ? j->rank : j->a.view->extents[from];
        view.strides[axis] =
            from == NEW_AXIS ? whole->strides[!old] : j->strides[from] * whole->strides[old];
    }
    return view;
}

static uni20_status deliver(job *j, int which)
{
    const uni20_tensor kept = kept_part(j, which);
    uni20__placed to, from;
    uni20_status status = uni20__tensor_create_dense(&j->made[which], j->op.stream, kept.dtype,
                                                     kept.rank, kept.extents, UNI20_ROW_MAJOR);
    if (status || (status = uni20__place(&to, &j->made[which], 0, j->roles[which])) ||
        (status = uni20__place(&from, &kept, 0, "a temporary")))
        return status;
    return uni20__copy_elements(j->op.stream, &to, &from);
}

/* After a failure, the scope is left with stale handles, which it ignores. */
static uni20_status adopt(job *j, uni20_scope *scope)
{
    uni20_status status = UNI20_OK;
    for (int k = 0; k < RESULTS && !status; ++k)
        if (j->results[k] && !(status = uni20__scope_reserve(scope)))
            uni20__scope_take(scope, &j->made[k]);
    return status;
}

static uni20_status factorize(job *j, const char *call, uni20_stream *stream, uni20_scope *scope,
                              double *discarded_weight, const uni20_tensor *a, const char *labels)
{
    uni20_status status = uni20__linalg_begin(&j->op, call, stream);
    if (!status && !(status = check(j, a, labels)))
        status = factorize_matrix(j);
    for (int k = 0; k < RESULTS && !status; ++k)
        status = j->results[k] ? deliver(j, k) : UNI20_OK;
    if (!(status = uni20__op_end(&j->op, status)) && scope)
        status = adopt(j, scope);
    for (int k = 0; k < RESULTS; ++k) {
        if (status && j->made[k].buffer.id)
            (void)uni20__buffer_destroy(j->made[k].buffer, UNI20__OWNED_BY_TENSOR);
        else if (!status && j->results[k])
            *j->results[k] = j->made[k];
    }
    if (!status && discarded_weight)
        *discarded_weight = j->discarded_weight;
    return status;
}

uni20_status uni20_tensor_svd(uni20_stream *stream, uni20_tensor *u, uni20_tensor *s,
                              uni20_tensor *vh, uni20_scope *scope, double *discarded_weight,
                              uni20_tensor a, const char *labels, const uni20_truncation *limits)
{
    job j = {{u, s, vh},
             {"u", "s", "vh"},
             limits ? UNI20__CALL_SVD_TRUNCATED : UNI20__CALL_SVD,
             .limits = limits};
    return factorize(&j, __func__, stream, scope, discarded_weight, &a, labels);
}

uni20_status uni20_tensor_split(uni20_stream *stream, uni20_tensor *isometry, uni20_tensor *s,
                                uni20_tensor *remainder, uni20_scope *scope,
                                double *discarded_weight, uni20_tensor a, const char *labels,
                                const uni20_truncation *limits, uni20_split_method method)
{
    const uni20_split_options options = {sizeof options, UNI20_LEFT, method};
    job j = {{isometry, s, remainder},
             {"isometry", "s", "remainder"},
             UNI20__CALL_SPLIT,
             limits,
             .split = &options};
    return factorize(&j, __func__, stream, scope, discarded_weight, &a, labels);
}

uni20_status uni20_tensor_eigh(uni20_stream *stream, uni20_tensor *w, uni20_tensor *v,
                               uni20_scope *scope, double *discarded_weight, uni20_tensor a,
                               const char *labels, const uni20_truncation *limits)
{
    job j = {{v, w, NULL},
             {"v", "w", NULL},
             limits ? UNI20__CALL_EIGH_TRUNCATED : UNI20__CALL_EIGH,
             .limits = limits};
    return factorize(&j, __func__, stream, scope, discarded_weight, &a, labels);
}

uni20_status uni20_tensor_qr(uni20_stream *stream, uni20_tensor *q, uni20_tensor *r,
                             uni20_scope *scope, uni20_tensor a, const char *labels)
{
    job j = {{q, NULL, r}, {"q", NULL, "r"}, .call = UNI20__CALL_QR};
    return factorize(&j, __func__, stream, scope, NULL, &a, labels);
}
