/* The bodies of the acquires, which the typed and untyped calls share. Each enters `call`.
 * `stream` points to the caller's stream argument, and is NULL for a sync lease. */
#ifndef UNI20_TENSOR_LEASE_H
#define UNI20_TENSOR_LEASE_H

#include <uni20/tensor_access.h>

uni20_status uni20__lease_one(const char *call, const uni20_request *request,
                              uni20_stream *const *stream);

/* `dtype` is the one that the tensor must have, or 0. */
uni20_status uni20__lease_owning(const char *call, uni20_access *access, uni20_tensor *tensor,
                                 uni20_dtype dtype, uni20_stream *const *stream);

#endif
