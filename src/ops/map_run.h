/* Runs any elementwise operation. Each has a file of its own that names its table entry, so that a
 * program links only the kernels that it uses. */
#ifndef UNI20_OPS_MAP_RUN_H
#define UNI20_OPS_MAP_RUN_H

#include "ops/map.h"
#include "ops/map_params.h"

/* Plans, leases, launches and releases, under the conditions in map.h. `operands` lists the output
 * and then the inputs; an operation that reads its output lists it again. `scalars` is an array of
 * the output's dtype. */
uni20_status uni20__map_run(uni20_stream *stream, const uni20__map_operation *operation,
                            const uni20__operand *const *operands, const void *scalars);

#endif
