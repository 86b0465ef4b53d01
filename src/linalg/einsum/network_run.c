/* Running a network's plan. Each step is an op of its own, so its temporaries end with it. */
#include "linalg/einsum/network_plan.h"
#include "ops/map/elementwise.h"
#include "ops/reduce/sum_axes.h"
#include "tensor/overlap.h"

enum {
    MOST_SLICED = 20
};

_Static_assert(UNI20_MAX_EINSUM_SLICES <= 1 << MOST_SLICED,
               "each sliced edge has two slices or more");

typedef struct run {
    uni20_stream *stream;
    const uni20_einsum_plan *plan;
    const uni20__placed *inputs;
    uni20__placed arena;
    uni20_tensor real_arena; /* its view for the intermediates that are real, if c is not */
    uni20__node result;
    int sliced_count, sliced[MOST_SLICED];
    int64_t starts[MOST_SLICED]; /* the present slice's first index of each of those edges */
} run;

/* In elements, from a node's first to its first in the present slice. */
static int64_t shift_of(const run *work, const uni20__node *node)
{
    int64_t shift = 0;
    for (int i = 0; i < work->sliced_count; ++i)
        for (int axis = 0; axis < node->rank; ++axis)
            if (node->edges[axis] == work->sliced[i])
                shift += work->starts[i] * node->strides[axis];
    return shift;
}

/* An input or an intermediate. A step's plan has its strides. */
static uni20__placed place_node(const run *work, int n)
{
    const uni20__node *node = &work->plan->nodes[n];
    const int64_t element_size = uni20__dtype_size(node->dtype);
    const bool is_input = n < work->plan->network.inputs;
    uni20__placed placed = is_input ? work->inputs[n] : work->arena;
    placed.data += is_input ? shift_of(work, node) * element_size : node->offset;
    if (!is_input) {
        placed.view = node->dtype == work->plan->dtype ? placed.view : &work->real_arena;
        placed.size = node->bytes / element_size;
        placed.begin = (uintptr_t)placed.data;
        placed.end = placed.begin + (uintptr_t)node->bytes;
    }
    return placed;
}

static uni20_status multiply(uni20_stream *stream, const uni20__contraction *product,
                             const uni20__contraction_operands *operands)
{
    uni20__op op;
    uni20__op_init(&op, stream);
    return uni20__op_end(&op, uni20__contraction_perform(&op, product, operands));
}

/* `last` has c and the scalars for this slice. */
static uni20_status take_steps(const run *work, uni20__contraction_operands *last)
{
    const uni20_einsum_plan *plan = work->plan;
    const int inputs = plan->network.inputs, steps = inputs - 1;
    for (int step = 0; step < steps - 1; ++step) {
        const uni20__contraction_operands operands = {
            .tensors = {[UNI20__C] = place_node(work, inputs + step),
                        [UNI20__A] = place_node(work, plan->order[step].first),
                        [UNI20__B] = place_node(work, plan->order[step].second)},
            .alpha.re = 1};
        const uni20_status status = multiply(work->stream, &plan->products[step], &operands);
        if (status)
            return status;
    }
    uni20__contraction product;
    last->tensors[UNI20__C].data += shift_of(work, &work->result) * uni20__dtype_size(plan->dtype);
    last->tensors[UNI20__A] = place_node(work, plan->order[steps - 1].first);
    last->tensors[UNI20__B] = place_node(work, plan->order[steps - 1].second);
    uni20__step_plan(&product, plan, steps - 1, &work->result, last);
    return multiply(work->stream, &product, last);
}

static bool is_assignment(const uni20__contraction_operands *last)
{
    return uni20__scalar_is_one(&last->alpha) && uni20__scalar_is_zero(&last->beta);
}

/* c = alpha x + beta c, with the scalars of `last`. */
static uni20_status combine(uni20__op *op, const uni20__placed *c, const uni20__placed *x,
                            const uni20__contraction_operands *last)
{
    uni20__combination combination;
    uni20__combination_describe(&combination, c, x, last);
    return uni20__elementwise(op, &combination.job);
}

static uni20_status make_like(uni20__op *op, uni20__own_view **made, const uni20_tensor *like)
{
    int64_t strides[UNI20_MAX_RANK];
    uni20__packed_strides(strides, like);
    return uni20__op_temporary(op, made, like, strides);
}

/* The present slice of a network of one input, whose result has an axis for each of the input's
 * edges that it keeps. */
static uni20_status rearrange(uni20__op *op, const run *work,
                              const uni20__contraction_operands *last)
{
    const uni20__node *input = &work->plan->nodes[0], *result = &work->result;
    uni20_tensor from = *work->inputs[0].view, to = *last->tensors[UNI20__C].view;
    uni20__placed x, c;
    uint64_t summed = 0;
    from.offset += shift_of(work, input);
    to.offset += shift_of(work, result);
    from.rank = to.rank = 0;
    for (int axis = 0; axis < input->rank; ++axis) {
        const uni20__edge *edge = &work->plan->network.edges[input->edges[axis]];
        summed |= (uint64_t)!edge->in_result << axis;
        from.extents[from.rank] = edge->chunk;
        from.strides[from.rank++] = input->strides[axis];
        for (int other = 0; other < result->rank; ++other)
            if (result->edges[other] == input->edges[axis]) {
                to.extents[to.rank] = edge->chunk;
                to.strides[to.rank++] = result->strides[other];
            }
    }
    uni20_status status = UNI20_OK;
    if ((status = uni20__place(&x, &from, 0, work->inputs[0].role)) ||
        (status = uni20__place(&c, &to, 0, "c")))
        return status;
    if (!summed)
        return combine(op, &c, &x, last);

    uni20__own_view *staged = NULL;
    uni20_tensor like = to;
    like.dtype = from.dtype;
    if ((!is_assignment(last) || from.dtype != to.dtype ||
         uni20__overlap_of(&c, &x) != UNI20__DISJOINT) &&
        (status = make_like(op, &staged, &like)))
        return status;
    const uni20__placed *sums = staged ? &staged->placed : &c;
    uni20__sum_pass pass;
    uni20__op_writes(op, sums);
    uni20__op_reads(op, &x);
    op->wants_scratch = uni20__sum_axes_plan(&pass, sums, &x, summed);
    if (!(status = uni20__op_lease(op)))
        status = uni20__sum_axes_launch(op, &pass, sums);
    status = uni20__op_release(op, status, NULL);
    return status || !staged ? status : combine(op, &c, sums, last);
}

/* The first slice that reaches a part of c applies beta, and the others add to it. */
static uni20_status run_slices(run *work, const uni20__contraction_operands *given)
{
    uni20_status status = UNI20_OK;
    for (int64_t slice = 0; slice < work->plan->slices && !status; ++slice) {
        uni20__contraction_operands last = *given;
        int64_t digits = slice;
        for (int i = 0; i < work->sliced_count; ++i) {
            const uni20__edge *edge = &work->plan->network.edges[work->sliced[i]];
            work->starts[i] = digits % (edge->extent / edge->chunk) * edge->chunk;
            digits /= edge->extent / edge->chunk;
            if (work->starts[i] > 0 && !edge->in_result) {
                last.beta = (uni20_scalar){.re = 1};
                last.tensors[UNI20__BETA].view = NULL;
            }
        }
        if (work->plan->network.inputs > 1) {
            status = take_steps(work, &last);
        } else {
            uni20__op op;
            uni20__op_init(&op, work->stream);
            status = uni20__op_end(&op, rearrange(&op, work, &last));
        }
    }
    return status;
}

/* Slices write c while later ones still read the inputs. So where those overlap, the slices fill a
 * temporary. */
static uni20_status run_staged(uni20__op *op, run *work, const uni20__contraction_operands *given)
{
    const uni20__placed *c = &given->tensors[UNI20__C];
    uni20__own_view *staged = NULL;
    uni20_status status = make_like(op, &staged, c->view);
    if (status)
        return status;
    for (int axis = 0, own = 0; axis < c->view->rank; ++axis)
        if (c->view->extents[axis] > 1)
            work->result.strides[own++] = staged->tensor.strides[axis];
    uni20__contraction_operands plain = {.alpha.re = 1};
    plain.tensors[UNI20__C] = staged->placed;
    status = run_slices(work, &plain);
    return status ? status : combine(op, c, &staged->placed, given);
}

static bool overlaps_c(const uni20__network_operands *operands, int inputs)
{
    const uni20__placed *last = operands->last.tensors;
    bool overlaps = false;
    for (int k = UNI20__ALPHA; k <= UNI20__BETA; ++k)
        overlaps |= last[k].view && uni20__overlap_of(&last[UNI20__C], &last[k]) != UNI20__DISJOINT;
    for (int i = 0; i < inputs; ++i)
        overlaps |= uni20__overlap_of(&last[UNI20__C], &operands->inputs[i]) != UNI20__DISJOINT;
    return overlaps;
}

/* c = beta c, as a contraction with no terms. */
static uni20_status scale_c(uni20__op *op, uni20__contraction_operands last)
{
    const uni20__placed *c = &last.tensors[UNI20__C];
    uni20__contraction product;
    last.alpha = (uni20_scalar){0};
    last.tensors[UNI20__ALPHA].view = NULL;
    last.tensors[UNI20__A] = last.tensors[UNI20__B] = *c;
    product.mode_count = c->view->rank;
    for (int axis = 0; axis < c->view->rank; ++axis)
        product.modes[axis] = (uni20__mode){.extent = c->view->extents[axis],
                                            .given[UNI20__C] = c->view->strides[axis],
                                            .in = UNI20__IN_C};
    uni20__contraction_plan(&product, &last);
    return uni20__contraction_perform(op, &product, &last);
}

/* A conflicting lease stops the first slice before it writes c, since that slice uses every tensor
 * that a later one does. */
uni20_status uni20__network_run(uni20__op *op, const uni20_einsum_plan *plan,
                                const uni20__network_operands *operands)
{
    if (plan->empty || uni20__scalar_is_zero(&operands->last.alpha))
        return scale_c(op, operands->last);
    run work = {.stream = op->stream,
                .plan = plan,
                .inputs = operands->inputs,
                .result = plan->nodes[uni20__result_node(plan)]};
    for (int e = 0; plan->slices > 1 && e < plan->network.edge_count; ++e)
        if (plan->network.edges[e].chunk < plan->network.edges[e].extent)
            work.sliced[work.sliced_count++] = e;
    if (plan->network.inputs > 2) {
        const uni20_tensor like = {
            .dtype = plan->dtype,
            .rank = 1,
            .extents = {uni20__divide_up(plan->arena_bytes, uni20__dtype_size(plan->dtype))},
            .strides = {1}};
        uni20__own_view *arena = NULL;
        const uni20_status status = make_like(op, &arena, &like);
        if (status)
            return status;
        work.arena = arena->placed;
        work.real_arena.buffer = arena->tensor.buffer;
        work.real_arena.dtype = uni20_dtype_real(plan->dtype);
    }
    return plan->slices > 1 && overlaps_c(operands, plan->network.inputs)
               ? run_staged(op, &work, &operands->last)
               : run_slices(&work, &operands->last);
}
