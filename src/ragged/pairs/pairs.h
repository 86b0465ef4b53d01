/* Plans of pairs of views, which elementwise operations and reductions run over. */
#ifndef UNI20_RAGGED_PAIRS_PAIRS_H
#define UNI20_RAGGED_PAIRS_PAIRS_H

#include <uni20/config.h>

#include "ragged/pairs/params.h"
#include "ragged/plan.h"

#if UNI20_WITH_CUDA
#define UNI20__PAIR_KERNELS(name) uni20__pair_##name##_kernels
#else
#define UNI20__PAIR_KERNELS(name) NULL
#endif

/* A plan's `detail`. */
typedef struct uni20__pair_plan {
    uni20__pair_table table;
    uint32_t shared_bytes[UNI20__PAIR_LISTS]; /* for a kernel that stages each list */
} uni20__pair_plan;

extern const uni20__plan_kind uni20__written_pairs, uni20__read_pairs;

/* Sets the parameters from the run, all but the caller's `source_strides`, `reduce`, `line`,
 * `finish` and `operands`, and gives their launch. On a GPU it has a CUDA block for each item, and
 * bit k of `reads` stages list k. The host runs `line` over each block, and then `finish` if that
 * is set. */
uni20__launch uni20__pair_launch(uni20__pair_params *params, const uni20__plan_run *run,
                                 const void *kernel, unsigned reads);

#endif
