/* Reductions to one element. The caller names the reduction, so a program links only its own. */
#ifndef UNI20_OPS_REDUCE_H
#define UNI20_OPS_REDUCE_H

#include "ops/common/op.h"
#include "ops/reduce/reduce_params.h"

/* A public call's arguments, unchecked. */
typedef struct uni20__reduce_call {
    const uni20__reduction *reduction;
    const uni20_tensor *inputs[UNI20__REDUCE_INPUTS];
    bool diagonal; /* the input is a square matrix, of which only the diagonal counts */
} uni20__reduce_call;

/* The whole of the public function `name`. */
uni20_status uni20__reduce_to_tensor(const char *name, uni20_stream *stream,
                                     const uni20_tensor *out, const uni20__reduce_call *call);

/* The same. `dtype` is that of `*result`, or 0 if it is taken on trust. */
uni20_status uni20__reduce_to_host(const char *name, uni20_stream *stream, void *result,
                                   uni20_dtype dtype, const uni20__reduce_call *call);

/* Claims checked tensors, leases and launches. If the op holds its lease already, that has the
 * tensors, and on a GPU the scratch. If the first input is complex, the second may be real. */
uni20_status uni20__reduce(uni20__op *op, const uni20__reduction *reduction,
                           const uni20__placed *out, const uni20__placed *inputs);

/* A launch that reads the inputs and, if it has several blocks, one that joins their totals. */
typedef struct uni20__reduce_passes {
    uni20__launch first;
    uni20__reduce_arguments *arguments; /* those in its parameters */
    const void *totals_kernel;
    int out_size;
} uni20__reduce_passes;

/* Leases what the op has claimed, and launches the passes. The first lists its inputs alone. */
uni20_status uni20__reduce_launch(uni20__op *op, const uni20__reduce_passes *passes);

extern const uni20__reduction uni20__dot_reduction, uni20__norm_reduction, uni20__max_abs_reduction;

#endif
