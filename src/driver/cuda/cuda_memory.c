/* The CUDA driver's memory and copies. */
#include "driver/cuda/cuda_memory.h"

#include "driver/cuda/cuda_gpu.h"

uni20_status uni20__cuda_memory_allocate(void *context, void **memory, size_t bytes, void *stream)
{
    const gpu *device = context;
    visit call;
    void *made = NULL;
    uni20_status status = enter_relaxed(&call, device);
    if (!status)
        status = UNI20__CUDA(cudaMallocFromPoolAsync, &made, bytes, device->pool, stream);
    if (!status)
        *memory = made;
    return leave(&call, status);
}

void uni20__cuda_memory_free(void *context, void *memory, size_t bytes, bool poison)
{
    const gpu *device = context;
    visit call;
    (void)enter_relaxed(&call, device);
    if (poison)
        ignore(cudaMemsetAsync(memory, 0xff, bytes, device->housekeeping));
    ignore(cudaFreeAsync(memory, device->housekeeping));
    leave(&call, UNI20_OK);
}

uni20_status uni20__cuda_pool_bytes(void *context, int64_t *bytes)
{
    const gpu *device = context;
    uint64_t reserved = 0;
    const uni20_status status = UNI20__CUDA(cudaMemPoolGetAttribute, device->pool,
                                            cudaMemPoolAttrReservedMemCurrent, &reserved);
    *bytes = (int64_t)reserved;
    return status;
}

uni20_status uni20__cuda_free_bytes(void *context, int64_t *bytes)
{
    visit call;
    size_t available = 0;
    size_t total = 0;
    uni20_status status = enter_relaxed(&call, context);
    if (!status)
        status = UNI20__CUDA(cudaMemGetInfo, &available, &total);
    if (!status)
        *bytes = (int64_t)available;
    return leave(&call, status);
}

uni20_status uni20__cuda_memory_trim(void *context, int64_t *free_bytes)
{
    const gpu *device = context;
    visit call;
    uni20_status status = enter_relaxed(&call, device);
    if (!status)
        status = UNI20__CUDA(cudaStreamSynchronize, device->housekeeping);
    if (!status)
        status = UNI20__CUDA(cudaMemPoolTrimTo, device->pool, 0);
    return leave(&call, status ? status : uni20__cuda_free_bytes(context, free_bytes));
}

uni20_status uni20__cuda_pool_shrink(void *context, int64_t bytes)
{
    const gpu *device = context;
    visit call;
    uni20_status status = enter_relaxed(&call, device);
    if (status)
        return leave(&call, status);
    /* The pool counts a free as done only once the host has seen its stream pass it. */
    (void)uni20__cu.stream_query(device->housekeeping);
    return leave(&call, UNI20__CUDA(cudaMemPoolTrimTo, device->pool, (size_t)bytes));
}

uni20_status uni20__cuda_shares_managed(bool *shares, int ordinal)
{
    int concurrent = 0;
    uni20_status status = UNI20__CUDA(cudaDeviceGetAttribute, &concurrent,
                                      cudaDevAttrConcurrentManagedAccess, ordinal);
    if (!status)
        *shares = concurrent;
    return status;
}

uni20_status uni20__cuda_memory_set(void *context, void *stream, void *memory, int byte,
                                    size_t bytes)
{
    visit call;
    uni20_status status = enter(&call, context);
    if (!status)
        status = UNI20__CUDA(cudaMemsetAsync, memory, byte, bytes, stream);
    return leave(&call, status);
}

uni20_status uni20__cuda_memory_copy(void *context, void *stream, const uni20__copy *copy)
{
    const gpu *to = copy->to_context;
    const gpu *from = copy->from_context;
    visit call;
    uni20_status status = enter_relaxed(&call, context);
    if (!status && to && from && to != from)
        status = UNI20__CUDA(cudaMemcpyPeerAsync, copy->to, to->ordinal, copy->from, from->ordinal,
                             copy->bytes, stream);
    else if (!status)
        status = UNI20__CUDA(cudaMemcpyAsync, copy->to, copy->from, copy->bytes, cudaMemcpyDefault,
                             stream);
    return leave(&call, status);
}

uni20_status uni20__cuda_pinned_allocate(void *context, void **memory, size_t bytes)
{
    visit call;
    void *made = NULL;
    uni20_status status = enter_relaxed(&call, context);
    if (!status)
        status =
            UNI20__CUDA(cudaHostAlloc, &made, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    if (!status)
        *memory = made;
    return leave(&call, status);
}

void uni20__cuda_pinned_free(void *context, void *memory)
{
    visit call;
    (void)enter_relaxed(&call, context);
    ignore(cudaFreeHost(memory));
    leave(&call, UNI20_OK);
}
