/* What the calls that find indices share: their checks, their rows, and their one download. */
#ifndef UNI20_OPS_MEASURE_SEARCH_H
#define UNI20_OPS_MEASURE_SEARCH_H

#include "ops/common/op.h"
#include "ops/measure/rows.h"

/* Checks that x has elements, and that the host may wait for `count` indices at `indices`. */
uni20_status uni20__search_check(uni20__placed *placed, const uni20__op *op, const uni20_tensor *x,
                                 const int64_t *indices, int64_t count, const char *role);

/* x has elements. */
void uni20__rows_init(uni20__rows *rows, const uni20__placed *x);

/* Makes a launch under the lease. It reads the rows, and writes `memory`, from uni20__op_memory().
 */
uni20_status uni20__search_launch(const uni20__op *op, uni20__launch launch,
                                  const uni20__rows *rows, const uni20__own_view *memory);

/* Ends the lease and, unless `status` is a failure, waits for the first `bytes` of `memory`. */
uni20_status uni20__search_download(uni20__op *op, uni20_status status, void *array,
                                    const uni20__own_view *memory, int64_t bytes);

#endif
