/* A network of tensors as the search for an order sees it. */
#ifndef UNI20_LINALG_EINSUM_NETWORK_H
#define UNI20_LINALG_EINSUM_NETWORK_H

#include <uni20/einsum.h>

/* One index, which any number of inputs may share. A set of inputs has a bit for each. */
typedef struct uni20__edge {
    int64_t extent;
    int64_t chunk;   /* its extent within a slice, which divides `extent` */
    uint64_t inputs; /* those that have it, without broadcasting it */
    bool in_result;
} uni20__edge;

typedef struct uni20__network {
    int inputs, edge_count;
    uni20__edge *edges;
    uint64_t complex_inputs;
} uni20__network;

/* The real multiplications in a product of two numbers. */
static inline double uni20__multiplications(bool first_is_complex, bool second_is_complex)
{
    return (1 + first_is_complex) * (1 + second_is_complex);
}

/* Whether the product of this set of inputs has the edge, since something else still needs it. */
static inline bool uni20__edge_leaves(const uni20__edge *edge, uint64_t set)
{
    return edge->inputs & set && (edge->in_result || edge->inputs & ~set);
}

/* The elements of that product, within a slice. */
double uni20__network_size(const uni20__network *network, uint64_t set);

/* Finds `inputs - 1` steps with few real multiplications, avoiding intermediates of more than `cap`
 * elements. A pair names nodes: the inputs, and then the product of each step. */
uni20_status uni20__network_order(uni20_einsum_pair *order, const uni20__network *network,
                                  double cap);

#endif
