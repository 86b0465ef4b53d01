/* Elementwise maps: out = f(inputs, scalars) over strided views, on either device. */
#ifndef UNI20_OPS_MAP_H
#define UNI20_OPS_MAP_H

#include "ops/map_params.h"
#include "tensor/check.h"

/* Plans and launches inside the caller's submission, which holds the operands' leases.
 *
 * `operands` lists the output and then the inputs; an operation that reads its output lists it
 * again. They are on the stream's device and have one shape. The output is writable, and overlaps
 * neither itself nor an input, unless that has the very same elements in the same places.
 * `scalars` is an array of the output's dtype, at any alignment. An empty shape launches nothing.
 */
uni20_status uni20__map(const uni20__submission *submission, const uni20__map_operation *operation,
                        const uni20__placed *const *operands, const void *scalars);

#endif
