/* The plan of a network's contraction: pairwise steps, whose intermediates share one allocation,
 * the arena. A run takes the steps once for each slice. */
#ifndef UNI20_LINALG_EINSUM_NETWORK_PLAN_H
#define UNI20_LINALG_EINSUM_NETWORK_PLAN_H

#include "linalg/contract/contraction.h"
#include "linalg/einsum/network.h"

/* A tensor of the plan: an input, an intermediate or the result. It has one axis for each of its
 * edges, and none for an extent of 1. */
typedef struct uni20__node {
    uint64_t inputs; /* those that it is the product of */
    uni20_dtype dtype;
    bool conjugate;
    int rank;
    int edges[UNI20_MAX_RANK];
    int64_t strides[UNI20_MAX_RANK];
    int64_t offset, bytes; /* an intermediate's place in the arena */
    int reader;            /* the step that uses it up */
    double burden;         /* the bytes of the temporaries that have its edges */
} uni20__node;

struct uni20_einsum_plan {
    uni20__network network;
    uni20_device *device;
    uni20_dtype dtype; /* of the result */
    bool empty;        /* an extent is 0, so there are no terms and no steps */
    uni20_einsum_pair order[UNI20_MAX_EINSUM_OPERANDS];
    uni20__node *nodes;           /* the inputs, the intermediates and the result */
    uni20__contraction *products; /* of each step; a run plans the last again, for its scalars */
    uni20_tensor *layouts;        /* of the inputs and the result */
    int64_t slices, arena_bytes, peak_bytes;
    double flops;
};

/* The result's node. */
static inline int uni20__result_node(const uni20_einsum_plan *plan)
{
    return plan->network.inputs == 1 ? 1 : 2 * plan->network.inputs - 2;
}

/* A call's checked tensors and scalars. */
typedef struct uni20__network_operands {
    uni20__placed inputs[UNI20_MAX_EINSUM_OPERANDS];
    uni20__contraction_operands last; /* c and the scalars */
} uni20__network_operands;

/* network_plan.c */

/* Plans a bound equation, whose result has a view. */
uni20_status uni20__network_plan(uni20_einsum_plan **plan, const uni20__equation *equation,
                                 uni20_device *device, const uni20_einsum_options *options);

/* The plan's order as a path. */
void uni20__network_path(uni20_einsum_pair *path, const uni20_einsum_plan *plan);

/* network_layout.c */

/* Completes a plan from its order and its edges' chunks. */
uni20_status uni20__network_lay_out(uni20_einsum_plan *plan);

/* The real multiply-adds of one step of one slice. */
double uni20__step_terms(const uni20_einsum_plan *plan, int step);

/* Plans a step, whose product is the node `c`. */
void uni20__step_plan(uni20__contraction *product, const uni20_einsum_plan *plan, int step,
                      const uni20__node *c, const uni20__contraction_operands *operands);

/* network_run.c */

/* The op has no claims. It gets the arena. */
uni20_status uni20__network_run(uni20__op *op, const uni20_einsum_plan *plan,
                                const uni20__network_operands *operands);

#endif
