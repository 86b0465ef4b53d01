/* Steps of a tensor-network code, on real row-major tensors. Each makes its result, which the
 * caller destroys: that is cheap, and safe while work on the tensor is still queued. */
#ifndef UNI20_EXAMPLES_NETWORK_H
#define UNI20_EXAMPLES_NETWORK_H

#include "program.h"

/* SHAPE(2, 3) is the two arguments `rank, extents`. */
#define SHAPE(...)                                                                                 \
    (int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)), ((const int64_t[]){__VA_ARGS__})

uni20_tensor create(uni20_stream *stream, int rank, const int64_t *extents);
void destroy(uni20_tensor *tensor);

/* Destroys the tensor, and puts another in its place. */
void replace(uni20_tensor *tensor, uni20_tensor by);

uni20_tensor copy_of(uni20_stream *stream, uni20_tensor x);

/* `labels` is like "ik,kj->ij", without spaces. */
uni20_tensor contract(uni20_stream *stream, const char *labels, uni20_tensor a, uni20_tensor b);

/* x[a, b, c, d] is about the sum over k of u[a, b, k] s[k] vh[k, c, d]. */
typedef struct factors {
    uni20_tensor u, s, vh;
    double discarded_weight;
} factors;

/* The truncated SVD of a dense x. */
factors split(uni20_stream *stream, uni20_tensor x, int64_t max_rank, double max_weight);

#endif
