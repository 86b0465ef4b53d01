/* One permuted copy with its operands. Complex types are conjugated. */
#ifndef UNI20_BENCH_PERMUTE_COPY_H
#define UNI20_BENCH_PERMUTE_COPY_H

#include "bench/permute_cases.h"

typedef struct permute_copy {
    uni20_stream *stream;
    uni20_tensor source, target;
    uni20_tensor view; /* of the source, in the target's shape */
} permute_copy;

/* Allocates the operands, and scrambles the source. */
void permute_copy_create(permute_copy *copy, uni20_stream *stream, const permute_case *c,
                         uni20_dtype dtype);

/* A bench_task over a permute_copy. */
void permute_copy_run(void *context);

/* Ends the program unless the target is right, and destroys the operands. */
void permute_copy_finish(permute_copy *copy, const char *name);

/* Measures permute_new_shape. */
void permute_measure_new_shapes(uni20_stream *stream);

#endif
