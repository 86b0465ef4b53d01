/* Elementwise maps: out = f(inputs, scalars) over strided views, on either device. */
#ifndef UNI20_OPS_MAP_H
#define UNI20_OPS_MAP_H

#include <uni20/tensor.h>

#include "core/core.h"

/* A checked view, and the address of its element whose indices are all zero. */
typedef struct uni20__operand {
    const uni20_tensor *view;
    const char *role; /* names the argument in messages */
    uni20_device *device;
    char *data;
} uni20__operand;

/* These plan, lease, launch and release. The stream is checked, and the operands are on its device
 * and have one shape and dtype. `dst` is writable, and overlaps neither itself nor `src`, unless
 * `src` has the very same elements in the same places. An empty shape still takes the leases. */
uni20_status uni20__map_copy(uni20_stream *stream, const uni20__operand *dst,
                             const uni20__operand *src);
uni20_status uni20__map_fill(uni20_stream *stream, const uni20__operand *dst, const void *value);

#endif
