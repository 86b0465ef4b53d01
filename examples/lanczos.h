/* A short Lanczos iteration, for a guess that is good already. */
#ifndef UNI20_EXAMPLES_LANCZOS_H
#define UNI20_EXAMPLES_LANCZOS_H

#include "network.h"

/* A real symmetric operator. `apply` gives a new tensor of x's shape. */
typedef struct linear_map {
    uni20_tensor (*apply)(const void *context, uni20_tensor x);
    const void *context;
} linear_map;

/* Moves x towards the lowest eigenvector, and gives its expectation value. Stops after a few steps,
 * or sooner if the norm of the residual is within `tolerance`. */
double lanczos(uni20_stream *stream, linear_map map, uni20_tensor x, double tolerance);

#endif
