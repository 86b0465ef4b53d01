/* Reductions over axes: as public calls, and the sum as a step of another operation. */
#ifndef UNI20_OPS_SUM_AXES_H
#define UNI20_OPS_SUM_AXES_H

#include "ops/common/op.h"
#include "ops/reduce/sum_axes_plan.h"

extern const uni20__axes_reduction uni20__sum_axes_reduction;

/* The whole of the public function `name`. */
uni20_status uni20__reduce_axes(const char *name, const uni20__axes_reduction *reduction,
                                uni20_stream *stream, const uni20_tensor *out,
                                const uni20_tensor *x, int count, const int *axes);

/* `axes` has a bit for each axis of x that is summed. `out` has elements, and does not overlap x.
 * Tells whether the sum needs the stream's scratch. */
bool uni20__sum_axes_plan(uni20__sum_pass *pass, const uni20__placed *out, const uni20__placed *x,
                          uint64_t axes);

/* Launches the sum, and uses the pass up. */
uni20_status uni20__sum_axes_launch(const uni20__op *op, uni20__sum_pass *pass,
                                    const uni20__placed *out);

#endif
