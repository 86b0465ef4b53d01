/* The fake CUDA's runtime calls. A destroy that reports an error has destroyed all the same. */
#include <stdio.h>
#include <string.h>

#include "fake_cuda.h"
#include "tests/support/tap.h"

static cudaError_t make(cudaError_t error, void *output, fake_kind kind, size_t bytes)
{
    if (!error) {
        void *handle = fake_make(kind, fake_current_gpu(), bytes);
        memcpy(output, &handle, sizeof handle);
    }
    return error;
}

static cudaError_t destroy(cudaError_t error, fake_kind kind, const void *handle)
{
    fake_destroy(kind, handle);
    return error;
}

static cudaError_t enqueue(cudaError_t error, cudaStream_t stream)
{
    CHECK_EQ(fake_gpu_of_stream(stream), fake_current_gpu());
    return error;
}

static cudaError_t copy(cudaError_t error, void *to, const void *from, size_t bytes)
{
    if (!error)
        memmove(to, from, bytes);
    return error;
}

FAKE(cudaGetLastError)(void)
{
    cudaError_t error = (cudaError_t)fake.last_error;
    fake.last_error = 0;
    return error;
}

FAKE(cudaGetDeviceCount)(int *count)
{
    *count = fake.start_error ? 0 : FAKE_GPUS;
    return (cudaError_t)(fake.last_error = fake.start_error);
}

#if CUDART_VERSION >= 12050
FAKE(cudaGetDriverEntryPointByVersion)
(const char *name, void **function, unsigned version, unsigned long long flags,
 enum cudaDriverEntryPointQueryResult *result)
{
    CHECK_EQ(version, 12000);
#else
FAKE(cudaGetDriverEntryPoint)
(const char *name, void **function, unsigned long long flags,
 enum cudaDriverEntryPointQueryResult *result)
{
#endif
    CHECK(flags == cudaEnableLegacyStream && !result);
    *function = fake_entry_point(name);
    return QUERY();
}

/* Going back to the caller's mode never fails, since nothing could be done about it. */
FAKE(cudaThreadExchangeStreamCaptureMode)(enum cudaStreamCaptureMode *mode)
{
    cudaError_t error = *mode == cudaStreamCaptureModeRelaxed ? QUERY() : cudaSuccess;
    if (!error) {
        enum cudaStreamCaptureMode before = fake.capture_mode;
        fake.capture_mode = *mode;
        *mode = before;
    }
    return error;
}

FAKE(cudaGetDeviceProperties)(struct cudaDeviceProp *properties, int gpu)
{
    *properties = (struct cudaDeviceProp){
        .totalGlobalMem = FAKE_MEMORY_BYTES,
        .major = fake.model.capability / 10,
        .minor = fake.model.capability % 10 + gpu,
        .multiProcessorCount = fake.model.processors,
        .sharedMemPerBlockOptin = (size_t)fake.model.shared_bytes,
        .l2CacheSize = 4 << 20,
        .memoryPoolsSupported = !fake.no_memory_pools,
    };
    snprintf(properties->name, sizeof properties->name, "fake %d", gpu);
    return QUERY();
}

FAKE(cudaDeviceGetAttribute)(int *value, enum cudaDeviceAttr attribute, int gpu)
{
    CHECK(attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin && gpu == fake_current_gpu());
    *value = fake.model.shared_bytes;
    return QUERY();
}

FAKE(cudaDriverGetVersion)(int *version)
{
    *version = fake.driver_version;
    return QUERY();
}

FAKE(cudaDeviceCanAccessPeer)(int *possible, int gpu, int owner)
{
    *possible = gpu != owner && !fake.no_peer_path;
    return QUERY();
}

FAKE(cudaMemPoolCreate)(cudaMemPool_t *pool, const struct cudaMemPoolProps *properties)
{
    CHECK_EQ(properties->location.id, fake_current_gpu());
    cudaError_t error = make(UNSAFE(), pool, FAKE_POOL, 0);
    if (!error)
        fake_pools[fake_current_gpu()] = fake_find(*pool);
    return error;
}

FAKE(cudaMemPoolGetAttribute)(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    CHECK_EQ(attribute, cudaMemPoolAttrReservedMemCurrent);
    *(uint64_t *)value = fake_get(FAKE_POOL, pool)->reserved;
    return UNSAFE();
}

FAKE(cudaMemPoolSetAttribute)(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    (void)attribute, (void)value, (void)fake_get(FAKE_POOL, pool);
    return RUNTIME_CALL(SITE_WORK, NEEDS_RELAXED_MODE);
}

FAKE(cudaMemPoolSetAccess)(cudaMemPool_t pool, const struct cudaMemAccessDesc *list, size_t count)
{
    cudaError_t error = RUNTIME_CALL(SITE_WORK, NEEDS_RELAXED_MODE);
    for (size_t i = 0; !error && i < count; ++i)
        if (list[i].flags == cudaMemAccessFlagsProtReadWrite)
            fake_get(FAKE_POOL, pool)->reachable |= 1U << list[i].location.id;
    return error;
}

FAKE(cudaMemPoolTrimTo)(cudaMemPool_t pool, size_t keep)
{
    fake_object *found = fake_get(FAKE_POOL, pool);
    const size_t used = fake_used_bytes[found->gpu], least = keep > used ? keep : used;
    CHECK_EQ(found->gpu, fake_current_gpu());
    found->reserved = found->reserved < least ? found->reserved : least;
    return UNSAFE();
}

FAKE(cudaMemPoolDestroy)(cudaMemPool_t pool)
{
    fake_pools[fake_get(FAKE_POOL, pool)->gpu] = NULL;
    return destroy(UNSAFE(), FAKE_POOL, pool);
}

FAKE(cudaMemGetInfo)(size_t *available, size_t *total)
{
    *available = fake_free_bytes(fake_current_gpu());
    *total = FAKE_MEMORY_BYTES;
    ++fake.memory_queries;
    return UNSAFE();
}

FAKE(cudaMallocFromPoolAsync)(void **memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{
    fake_object *owner = fake_get(FAKE_POOL, pool);
    size_t *used = &fake_used_bytes[owner->gpu];
    CHECK_EQ(owner->gpu, fake_current_gpu());
    if (bytes > FAKE_MEMORY_BYTES - *used)
        return (cudaError_t)(fake.last_error = cudaErrorMemoryAllocation);
    cudaError_t error = make(enqueue(UNSAFE(), stream), memory, FAKE_POOL_MEMORY, bytes);
    if (error)
        return error;
    fake_find(*memory)->reachable = owner->reachable;
    *used += bytes;
    owner->reserved = owner->reserved > *used ? owner->reserved : *used;
    return cudaSuccess;
}

FAKE(cudaFreeAsync)(void *memory, cudaStream_t stream)
{
    const fake_object *found = fake_get(FAKE_POOL_MEMORY, memory);
    CHECK_EQ(found->gpu, fake_gpu_of_stream(stream));
    fake_used_bytes[found->gpu] -= found->bytes;
    return destroy(UNSAFE(), FAKE_POOL_MEMORY, memory);
}

FAKE(cudaHostAlloc)(void **memory, size_t bytes, unsigned flags)
{
    CHECK(flags & cudaHostAllocPortable);
    return make(UNSAFE(), memory, FAKE_PINNED_MEMORY, bytes);
}

FAKE(cudaFreeHost)(void *memory)
{
    return destroy(UNSAFE(), FAKE_PINNED_MEMORY, memory);
}

FAKE(cudaStreamCreateWithFlags)(cudaStream_t *stream, unsigned flags)
{
    CHECK_EQ(flags, cudaStreamNonBlocking);
    return make(UNSAFE(), stream, FAKE_STREAM, 0);
}

FAKE(cudaStreamGetId)(cudaStream_t stream, unsigned long long *id)
{
    CHECK(!fake_find(stream) || !fake_find(stream)->capturing);
    *id = (uintptr_t)stream;
    return QUERY();
}

FAKE(cudaStreamSynchronize)(cudaStream_t stream)
{
    (void)fake_gpu_of_stream(stream);
    return UNSAFE();
}

FAKE(cudaStreamDestroy)(cudaStream_t stream)
{
    return destroy(UNSAFE(), FAKE_STREAM, stream);
}

FAKE(cudaStreamBeginCapture)(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
    cudaError_t error = enqueue(QUERY(), stream);
    CHECK(mode == cudaStreamCaptureModeRelaxed && !fake_get(FAKE_STREAM, stream)->capturing);
    fake_get(FAKE_STREAM, stream)->capturing = !error;
    return error;
}

FAKE(cudaStreamEndCapture)(cudaStream_t stream, cudaGraph_t *graph)
{
    fake_object *origin = fake_get(FAKE_STREAM, stream);
    cudaError_t error = QUERY();
    CHECK(origin->capturing);
    origin->capturing = false;
    *graph = error ? NULL : fake_make(FAKE_GRAPH, origin->gpu, 0);
    return error;
}

FAKE(cudaGraphInstantiateWithFlags)
(cudaGraphExec_t *made, cudaGraph_t graph, unsigned long long flags)
{
    CHECK(flags == 0 && fake_get(FAKE_GRAPH, graph)->gpu == fake_current_gpu());
    return make(UNSAFE(), made, FAKE_EXECUTABLE, 0);
}

FAKE(cudaGraphLaunch)(cudaGraphExec_t graph, cudaStream_t stream)
{
    CHECK_EQ(fake_get(FAKE_EXECUTABLE, graph)->gpu, fake_current_gpu());
    return enqueue(RUNTIME_CALL(SITE_WORK, NEEDS_RELAXED_MODE), stream);
}

FAKE(cudaGraphDestroy)(cudaGraph_t graph)
{
    return destroy(QUERY(), FAKE_GRAPH, graph);
}

FAKE(cudaGraphExecDestroy)(cudaGraphExec_t graph)
{
    return destroy(UNSAFE(), FAKE_EXECUTABLE, graph);
}

FAKE(cudaEventCreateWithFlags)(cudaEvent_t *event, unsigned flags)
{
    (void)flags;
    return make(QUERY(), event, FAKE_EVENT, 0);
}

FAKE(cudaEventElapsedTime)(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    CHECK_EQ(fake_get(FAKE_EVENT, start)->gpu, fake_get(FAKE_EVENT, end)->gpu);
    *milliseconds = 200;
    return UNSAFE();
}

FAKE(cudaEventDestroy)(cudaEvent_t event)
{
    return destroy(UNSAFE(), FAKE_EVENT, event);
}

FAKE(cudaMemsetAsync)(void *memory, int byte, size_t bytes, cudaStream_t stream)
{
    CHECK_EQ(fake_get(FAKE_POOL_MEMORY, memory)->gpu, fake_gpu_of_stream(stream));
    memset(memory, byte, bytes);
    return QUERY();
}

FAKE(cudaMemcpyAsync)
(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    const fake_object *ends[] = {fake_find(to), fake_find(from)};
    for (int i = 0; i < COUNT_OF(ends); ++i)
        CHECK(!ends[i] || ends[i]->kind != FAKE_POOL_MEMORY || ends[i]->gpu == fake_current_gpu());
    CHECK_EQ(kind, cudaMemcpyDefault);
    return copy(enqueue(RUNTIME_CALL(SITE_WORK, NEEDS_RELAXED_MODE), stream), to, from, bytes);
}

FAKE(cudaMemcpyPeerAsync)
(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes, cudaStream_t stream)
{
    CHECK_EQ(fake_get(FAKE_POOL_MEMORY, to)->gpu, to_gpu);
    CHECK_EQ(fake_get(FAKE_POOL_MEMORY, from)->gpu, from_gpu);
    ++fake.peer_copies;
    return copy(enqueue(RUNTIME_CALL(SITE_WORK, NEEDS_RELAXED_MODE), stream), to, from, bytes);
}

FAKE(cudaLaunchHostFunc)(cudaStream_t stream, cudaHostFn_t function, void *argument)
{
    cudaError_t error = enqueue(RUNTIME_CALL(SITE_WORK, NEEDS_NOTHING), stream);
    if (!error)
        function(argument);
    return error;
}
