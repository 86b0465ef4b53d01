/* Reductions to one element. The caller names the reduction, so a program links only its own. */
#ifndef UNI20_OPS_REDUCE_H
#define UNI20_OPS_REDUCE_H

#include "ops/reduce_params.h"
#include "tensor/check.h"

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

/* One submission, for checked tensors. */
uni20_status uni20__reduce(uni20_stream *stream, const uni20__reduction *reduction,
                           const uni20__placed *out, const uni20__placed *inputs);

/* Launches the kernel that joins the blocks' totals into the result. */
uni20_status uni20__reduce_join(const uni20__submission *submission, const void *kernel,
                                const uni20__reduce_arguments *arguments, int out_size);

extern const uni20__reduction uni20__dot_reduction, uni20__norm_reduction;

#endif
