/* Elementwise maps: out = f(inputs, scalars) over strided views, on either device. */
#ifndef UNI20_OPS_MAP_H
#define UNI20_OPS_MAP_H

#include <uni20/kernel/map_params.h>

#include "ops/common/op.h"

enum {
    UNI20__JOB_TENSORS = UNI20__MAX_OPERANDS + UNI20__MAX_SCALARS
};

/* An operation and its checked arguments, which are on one device. */
typedef struct uni20__map_job {
    const uni20__map_operation *operation;
    /* Unused if the operation is bitwise. Beside a complex tensor, an input may be real where the
     * instance's is complex. */
    int instance;
    /* The output; the inputs, which broadcast to its shape; and, from UNI20__MAX_OPERANDS on, the
     * scalars that are on the device. The other places are NULL. */
    const uni20__placed *tensors[UNI20__JOB_TENSORS];
    const void *scalars; /* an array of the scalars' dtype, at any alignment */
} uni20__map_job;

/* Plans and launches under the op's lease, which holds the tensors.
 *
 * The output is writable, and overlaps neither itself nor another tensor, unless that has the very
 * same elements in the same places. An empty shape launches nothing. */
uni20_status uni20__map(const uni20__op *op, const uni20__map_job *job);

/* The instance to run: `typed`, but a bitwise operation has one for each size of element. */
static inline int uni20__map_instance_for(const uni20__map_operation *operation, int element_size,
                                          int typed)
{
    return operation->bitwise ? element_size / 8 : typed;
}

/* The `flips` that conjugate such elements, if that is wanted. */
uint8_t uni20__map_flips(uni20_dtype dtype, bool conjugate);

/* Makes scalar `index` a multiple of the tensor's first element. */
void uni20__map_set_source(uni20__map_arguments *arguments, int index, const uni20__placed *source);

#endif
