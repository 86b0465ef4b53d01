/* Making a network's plan: its edges, its order, and the slices that meet a memory limit. */
#include "linalg/einsum/network_plan.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

/* The axes of a diagonal become one. */
static void describe_node(uni20__node *node, const uni20__subscripts *term)
{
    *node = (uni20__node){.dtype = term->view->dtype, .conjugate = term->view->conjugate};
    for (int axis = 0; axis < term->rank; ++axis) {
        if (term->view->extents[axis] == 1)
            continue;
        int own = 0;
        while (own < node->rank && node->edges[own] != term->indices[axis])
            ++own;
        node->rank += own == node->rank;
        node->edges[own] = term->indices[axis];
        node->strides[own] += term->view->strides[axis];
    }
}

static void describe(uni20_einsum_plan *plan, const uni20__equation *equation)
{
    const int inputs = equation->inputs;
    uni20__edge *edges = plan->network.edges;
    for (int e = 0; e < equation->index_count; ++e) {
        edges[e].extent = edges[e].chunk = equation->indices[e].extent;
        plan->empty |= edges[e].extent == 0;
    }
    for (int k = 0; k < inputs; ++k)
        plan->network.complex_inputs |=
            (uint64_t)uni20_dtype_is_complex(equation->terms[k].view->dtype) << k;
    for (int k = 0; k <= inputs; ++k)
        plan->layouts[k] = *equation->terms[k].view;
    for (int k = 0; k <= inputs && !plan->empty; ++k) {
        uni20__node *node = &plan->nodes[k < inputs ? k : uni20__result_node(plan)];
        describe_node(node, &equation->terms[k]);
        node->inputs = k < inputs ? UINT64_C(1) << k : 0;
        for (int axis = 0; axis < node->rank; ++axis) {
            edges[node->edges[axis]].inputs |= node->inputs;
            edges[node->edges[axis]].in_result |= k == inputs;
        }
    }
}

/* The list of nodes that a path's positions count in, after a step. */
static void advance_list(int *list, int length, uni20_einsum_pair positions, int product)
{
    int kept = 0;
    for (int i = 0; i < length; ++i)
        if (i != positions.first && i != positions.second)
            list[kept++] = list[i];
    list[kept] = product;
}

static uni20_status follow_path(uni20_einsum_plan *plan, const uni20_einsum_pair *path)
{
    const int inputs = plan->network.inputs;
    int list[UNI20_MAX_EINSUM_OPERANDS];
    for (int i = 0; i < inputs; ++i)
        list[i] = i;
    for (int step = 0, length = inputs; length > 1; ++step, --length) {
        const int first = path[step].first, second = path[step].second;
        if (first < 0 || first >= length || second < 0 || second >= length || first == second)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                               "path[%d] is (%d, %d), but must be two positions from 0 to %d", step,
                               first, second, length - 1);
        plan->order[step] = (uni20_einsum_pair){list[first], list[second]};
        advance_list(list, length, path[step], inputs + step);
    }
    return UNI20_OK;
}

void uni20__network_path(uni20_einsum_pair *path, const uni20_einsum_plan *plan)
{
    const int inputs = plan->network.inputs;
    int list[UNI20_MAX_EINSUM_OPERANDS];
    for (int i = 0; i < inputs; ++i)
        list[i] = i;
    for (int step = 0, length = inputs; length > 1; ++step, --length) {
        for (int i = 0; i < length; ++i) {
            if (list[i] == plan->order[step].first)
                path[step].first = i;
            if (list[i] == plan->order[step].second)
                path[step].second = i;
        }
        advance_list(list, length, path[step], inputs + step);
    }
}

/* The least factor of `chunk` from 2 to `most`, or 0. */
static int64_t least_factor(int64_t chunk, int64_t most)
{
    for (int64_t factor = 2; factor <= most && factor * factor <= chunk; ++factor)
        if (chunk % factor == 0)
            return factor;
    return chunk > 1 && chunk <= most ? chunk : 0;
}

/* What dividing an edge is worth: the memory that has it, over the growth in slices and in work.
 * The steps that lack the edge are repeated. */
static double worth_of_dividing(const uni20_einsum_plan *plan, int e, int64_t factor,
                                const double *terms)
{
    const int inputs = plan->network.inputs;
    const uni20__edge *edge = &plan->network.edges[e];
    double burden = 0, before = 1, after = 1;
    for (const uni20__node *node = plan->nodes; node <= plan->nodes + uni20__result_node(plan);
         ++node)
        for (int axis = 0; axis < node->rank; ++axis)
            burden += node->edges[axis] == e ? node->burden : 0;
    for (int step = 0; step < inputs - 1; ++step) {
        const bool has = uni20__edge_leaves(edge, plan->nodes[plan->order[step].first].inputs) ||
                         uni20__edge_leaves(edge, plan->nodes[plan->order[step].second].inputs);
        before += terms[step];
        after += terms[step] * (has ? 1 : (double)factor);
    }
    return burden * before / (after * (double)factor);
}

/* False if no edge can be divided to any use. */
static bool divide_an_edge(uni20_einsum_plan *plan)
{
    double terms[UNI20_MAX_EINSUM_OPERANDS] = {0}, most = 0;
    for (int step = 0; step < plan->network.inputs - 1; ++step)
        terms[step] = uni20__step_terms(plan, step);
    uni20__edge *best = NULL;
    int64_t best_factor = 1;
    for (int e = 0; e < plan->network.edge_count; ++e) {
        uni20__edge *edge = &plan->network.edges[e];
        const int64_t factor = least_factor(edge->chunk, UNI20_MAX_EINSUM_SLICES / plan->slices);
        if (factor < 2)
            continue;
        const double worth = worth_of_dividing(plan, e, factor, terms);
        if (worth > most || (best && worth == most && edge->chunk > best->chunk)) {
            most = worth;
            best = edge;
            best_factor = factor;
        }
    }
    if (best)
        best->chunk /= best_factor;
    plan->slices *= best_factor;
    return best;
}

/* Slices the plan's order until it meets the limit, if it can. */
static uni20_status slice(uni20_einsum_plan *plan, int64_t limit)
{
    uni20_status status = uni20__network_lay_out(plan);
    while (!status && limit && plan->peak_bytes > limit && divide_an_edge(plan))
        status = uni20__network_lay_out(plan);
    return status;
}

static void unslice(uni20_einsum_plan *plan)
{
    plan->slices = 1;
    for (int e = 0; e < plan->network.edge_count; ++e)
        plan->network.edges[e].chunk = plan->network.edges[e].extent;
}

/* The plan's order misses the limit unless it is sliced. This looks for an order that needs no
 * slices, and keeps it unless slices take less than half the flops. */
static uni20_status reconsider(uni20_einsum_plan *plan, int64_t limit)
{
    const double most_flops = plan->peak_bytes > limit ? INFINITY : 2 * plan->flops;
    const double elements = (double)limit / (double)uni20__dtype_size(plan->dtype);
    uni20_einsum_pair cheapest[UNI20_MAX_EINSUM_OPERANDS];
    memcpy(cheapest, plan->order, sizeof cheapest);
    unslice(plan);
    for (int shares = 1; shares <= 4; ++shares) {
        const uni20_status status =
            uni20__network_order(plan->order, &plan->network, elements / shares);
        if (status || (!uni20__network_lay_out(plan) && plan->peak_bytes <= limit &&
                       plan->flops <= most_flops))
            return status;
    }
    memcpy(plan->order, cheapest, sizeof cheapest);
    return slice(plan, limit);
}

static uni20_status find_steps(uni20_einsum_plan *plan, const uni20_einsum_options *options)
{
    const int64_t limit = options->memory_limit;
    if (limit < 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "memory_limit is %" PRId64, limit);
    uni20_status status = options->has_path ? follow_path(plan, options->path) : UNI20_OK;
    if (status || plan->empty ||
        (!options->has_path &&
         (status = uni20__network_order(plan->order, &plan->network, INFINITY))) ||
        (status = slice(plan, limit)) || !limit)
        return status;
    if (!options->has_path && (plan->slices > 1 || plan->peak_bytes > limit))
        status = reconsider(plan, limit);
    if (!status && plan->peak_bytes > limit)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "memory_limit is %" PRId64 " bytes, but even %" PRId64
                           " slices need %" PRId64,
                           limit, plan->slices, plan->peak_bytes);
    return status;
}

uni20_status uni20__network_plan(uni20_einsum_plan **plan, const uni20__equation *equation,
                                 uni20_device *device, const uni20_einsum_options *options)
{
    const size_t inputs = (size_t)equation->inputs;
    uni20_einsum_plan *made = uni20__calloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->network =
        (uni20__network){.inputs = equation->inputs, .edge_count = equation->index_count};
    made->device = device;
    made->dtype = equation->terms[inputs].view->dtype;
    made->slices = 1;
    uni20_status status = UNI20_ERROR_OUT_OF_MEMORY;
    if ((made->network.edges =
             uni20__calloc((size_t)equation->index_count + 1, sizeof *made->network.edges)) &&
        (made->nodes = uni20__calloc(2 * inputs, sizeof *made->nodes)) &&
        (made->products = uni20__malloc(inputs, sizeof *made->products)) &&
        (made->layouts = uni20__malloc(inputs + 1, sizeof *made->layouts))) {
        describe(made, equation);
        status = find_steps(made, options);
    }
    if (status)
        uni20_einsum_plan_destroy(made);
    else
        *plan = made;
    return status;
}

void uni20_einsum_plan_destroy(uni20_einsum_plan *plan)
{
    if (!plan)
        return;
    uni20__free(plan->network.edges);
    uni20__free(plan->nodes);
    uni20__free(plan->products);
    uni20__free(plan->layouts);
    uni20__free(plan);
}
