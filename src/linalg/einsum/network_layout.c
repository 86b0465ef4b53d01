/* From a network's order to its steps: the intermediates' strides and places, and the costs. */
#include <stdlib.h>

#include "linalg/einsum/network_plan.h"

static int axis_of(const uni20__node *node, int edge)
{
    int axis = 0;
    while (axis < node->rank && node->edges[axis] != edge)
        ++axis;
    return axis;
}

/* Within a slice. */
static int64_t size_of(const uni20_einsum_plan *plan, const uni20__node *node)
{
    int64_t size = 1;
    for (int axis = 0; axis < node->rank; ++axis)
        size *= plan->network.edges[node->edges[axis]].chunk;
    return size;
}

/* Appends those edges of `from` that the product keeps, in the order that they have in memory. */
static void inherit(uni20__node *product, const uni20_einsum_plan *plan, const uni20__node *from)
{
    int axes[UNI20_MAX_RANK] = {0};
    for (int axis = 0; axis < from->rank; ++axis) {
        int place = axis;
        for (; place > 0 && llabs(from->strides[axes[place - 1]]) > llabs(from->strides[axis]);
             --place)
            axes[place] = axes[place - 1];
        axes[place] = axis;
    }
    for (int i = 0; i < from->rank; ++i) {
        const int e = from->edges[axes[i]];
        const uni20__edge *edge = &plan->network.edges[e];
        if (edge->chunk > 1 && uni20__edge_leaves(edge, product->inputs) &&
            axis_of(product, e) == product->rank) {
            product->strides[product->rank] = size_of(plan, product);
            product->edges[product->rank++] = e;
        }
    }
}

/* The larger factor keeps its order and has the fastest axes, so that the step streams through both
 * that and the product. */
static uni20_status shape_intermediate(uni20__node *product, const uni20_einsum_plan *plan,
                                       const uni20__node *a, const uni20__node *b)
{
    const double size = uni20__network_size(&plan->network, product->inputs);
    if (size > 0x1p50)
        return uni20__fail(UNI20_ERROR_OVERFLOW, "an intermediate result would have %.3g elements",
                           size);
    const bool a_leads = size_of(plan, a) >= size_of(plan, b);
    product->rank = 0;
    inherit(product, plan, a_leads ? a : b);
    inherit(product, plan, a_leads ? b : a);
    product->dtype = uni20__dtypes_join(a->dtype, b->dtype);
    product->bytes = size_of(plan, product) * uni20__dtype_size(product->dtype);
    return UNI20_OK;
}

/* The lowest place that no intermediate still needs in this step. */
static int64_t find_place(const uni20_einsum_plan *plan, int step)
{
    const uni20__node *first = &plan->nodes[plan->network.inputs], *product = first + step;
    const int64_t alignment = product->bytes < 4096 ? 16 : 256;
    int64_t offset = 0;
    for (const uni20__node *other = first; other < product;) {
        const int64_t end = other->offset + other->bytes;
        if (other->reader >= step && offset < end && other->offset < offset + product->bytes) {
            offset = (end + alignment - 1) / alignment * alignment;
            other = first;
        } else {
            ++other;
        }
    }
    return offset;
}

void uni20__step_plan(uni20__contraction *product, const uni20_einsum_plan *plan, int step,
                      const uni20__node *c, const uni20__contraction_operands *operands)
{
    const uni20__node *nodes[] = {[UNI20__C] = c,
                                  [UNI20__A] = &plan->nodes[plan->order[step].first],
                                  [UNI20__B] = &plan->nodes[plan->order[step].second]};
    int edges[2 * UNI20_MAX_RANK], count = 0;
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
        for (int axis = 0; axis < nodes[k]->rank; ++axis) {
            const int e = nodes[k]->edges[axis];
            const int64_t chunk = plan->network.edges[e].chunk;
            if (chunk == 1)
                continue;
            int m = 0;
            while (m < count && edges[m] != e)
                ++m;
            if (m == count) {
                edges[count++] = e;
                product->modes[m] = (uni20__mode){.extent = chunk};
            }
            product->modes[m].in |= 1U << k;
            product->modes[m].given[k] = nodes[k]->strides[axis];
        }
    product->mode_count = count;
    uni20__contraction_plan(product, operands);
}

/* Plans a step for tensors that do not overlap, and gives the bytes of its own temporaries. */
static int64_t plan_apart(uni20_einsum_plan *plan, int step, uni20_scalar alpha, double beta)
{
    uni20__node *nodes[] = {[UNI20__C] = &plan->nodes[plan->network.inputs + step],
                            [UNI20__A] = &plan->nodes[plan->order[step].first],
                            [UNI20__B] = &plan->nodes[plan->order[step].second]};
    uni20_tensor views[UNI20__CONTRACTION_OPERANDS];
    uni20__contraction_operands operands = {.alpha = alpha, .beta.re = beta};
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k) {
        views[k] = (uni20_tensor){.dtype = nodes[k]->dtype, .conjugate = nodes[k]->conjugate};
        operands.tensors[k] = (uni20__placed){
            .view = &views[k], .device = plan->device, .size = size_of(plan, nodes[k])};
    }
    uni20__contraction *product = &plan->products[step];
    uni20__step_plan(product, plan, step, nodes[UNI20__C], &operands);
    const int64_t bytes = uni20__contraction_temporary_bytes(product);
    for (int k = 0; k < UNI20__CONTRACTION_OPERANDS; ++k)
        if (product->packed >> k & 1 || (k == UNI20__C && !product->packed))
            nodes[k]->burden += (double)bytes;
    return bytes;
}

double uni20__step_terms(const uni20_einsum_plan *plan, int step)
{
    const uint64_t a = plan->nodes[plan->order[step].first].inputs,
                   b = plan->nodes[plan->order[step].second].inputs;
    double terms =
        uni20__multiplications(a & plan->network.complex_inputs, b & plan->network.complex_inputs);
    for (int e = 0; e < plan->network.edge_count; ++e) {
        const uni20__edge *edge = &plan->network.edges[e];
        if (uni20__edge_leaves(edge, a) || uni20__edge_leaves(edge, b))
            terms *= (double)edge->chunk;
    }
    return terms;
}

/* The real additions that sum an input over the edges that nothing else has. */
static double lone_additions(const uni20_einsum_plan *plan, int input)
{
    const uni20__node *node = &plan->nodes[input];
    return (uni20_dtype_is_complex(node->dtype) ? 2 : 1) *
           ((double)size_of(plan, node) - uni20__network_size(&plan->network, node->inputs));
}

static int64_t larger(int64_t x, int64_t y)
{
    return x > y ? x : y;
}

uni20_status uni20__network_lay_out(uni20_einsum_plan *plan)
{
    static const uni20_scalar alphas[] = {{.re = 1}, {.re = 2}, {.im = 1}};
    const int inputs = plan->network.inputs, steps = inputs - 1;
    uni20__node *nodes = plan->nodes, *result = &nodes[uni20__result_node(plan)];
    double additions = 0, terms = 0;
    int64_t own_bytes = 0; /* the most that a step needs for itself */
    for (int i = 0; i < inputs; ++i) {
        nodes[i].burden = 0;
        additions += lone_additions(plan, i);
    }
    if (inputs == 1 && additions > 0)
        own_bytes = size_of(plan, result) * uni20__dtype_size(nodes[0].dtype);
    result->burden = (double)own_bytes;
    for (int step = 0; step < steps; ++step)
        nodes[plan->order[step].first].reader = nodes[plan->order[step].second].reader = step;
    plan->arena_bytes = 0;
    for (int step = 0; step < steps; ++step) {
        uni20__node *product = &nodes[inputs + step];
        const uni20__node *a = &nodes[plan->order[step].first],
                          *b = &nodes[plan->order[step].second];
        product->inputs = a->inputs | b->inputs;
        terms += uni20__step_terms(plan, step);
        if (product == result) {
            /* Whether each scalar is trivial may change the method. With real and complex factors,
             * so may whether they are real. */
            for (int kind = 0; kind < (a->dtype == b->dtype ? 4 : 6); ++kind)
                own_bytes = larger(own_bytes, plan_apart(plan, step, alphas[kind / 2], kind % 2));
            break;
        }
        const uni20_status status = shape_intermediate(product, plan, a, b);
        if (status)
            return status;
        product->offset = find_place(plan, step);
        product->burden = (double)product->bytes;
        plan->arena_bytes = larger(plan->arena_bytes, product->offset + product->bytes);
        own_bytes = larger(own_bytes, plan_apart(plan, step, alphas[0], 0));
    }
    plan->flops = (double)plan->slices * (2 * terms + additions);
    plan->peak_bytes = plan->arena_bytes + own_bytes;
    return UNI20_OK;
}
