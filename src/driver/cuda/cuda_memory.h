/* Questions about memory that only a GPU has, so they have no place in the drivers' table. */
#ifndef UNI20_DRIVER_CUDA_MEMORY_H
#define UNI20_DRIVER_CUDA_MEMORY_H

#include <uni20/config.h>
#include <uni20/status.h>

/* A build without CUDA does not define these. */

/* Gives the pool's unused memory back, as far as the pool then still has `bytes`. Never blocks. */
uni20_status uni20__cuda_pool_shrink(void *context, int64_t bytes);

/* What the pool holds, whether in use or not. Only for a launch's `call`, when the GPU is current.
 */
uni20_status uni20__cuda_pool_bytes(void *context, int64_t *bytes);

/* What the GPU has free outside the pool. */
uni20_status uni20__cuda_free_bytes(void *context, int64_t *bytes);

/* Whether the host may touch managed memory while that GPU runs a kernel. */
uni20_status uni20__cuda_shares_managed(bool *shares, int ordinal);

#endif
