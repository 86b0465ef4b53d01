/* The body of the typed and untyped fills. */
#ifndef UNI20_OPS_FILL_H
#define UNI20_OPS_FILL_H

#include "ops/common/op.h"

/* Enters `call`. `dtype` is that of the value, or 0 if it is taken on trust. */
uni20_status uni20__fill(const char *call, uni20_stream *stream, const uni20_tensor *dst,
                         const void *value, uni20_dtype dtype);

/* uni20__map() for dst = *value. */
uni20_status uni20__map_fill(const uni20__op *op, const uni20__placed *dst, const void *value);

#endif
