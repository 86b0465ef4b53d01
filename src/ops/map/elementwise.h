/* The body of every elementwise operation that has inputs. The caller names the operation's table
 * entry, so a program links only the kernels that it uses, and the copy's. */
#ifndef UNI20_OPS_ELEMENTWISE_H
#define UNI20_OPS_ELEMENTWISE_H

#include "generated/map/map_operations.h"
#include "ops/map/map.h"

/* Claims, leases and launches. The job is as for uni20__map(), but other tensors may overlap the
 * output in any way: those that need it are first copied to temporaries. */
uni20_status uni20__elementwise(uni20__op *op, const uni20__map_job *job);

/* uni20__map() for dst = src. */
uni20_status uni20__map_copy(const uni20__op *op, const uni20__placed *dst,
                             const uni20__placed *src);

/* dst = src, as an op of its own. */
uni20_status uni20__copy_elements(uni20_stream *stream, const uni20__placed *dst,
                                  const uni20__placed *src);

#endif
