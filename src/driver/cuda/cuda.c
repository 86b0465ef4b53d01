/* The CUDA driver's devices, streams and events. */
#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"
#include "driver/cuda/cuda_gpu.h"

enum {
    MAX_DEVICES = 64
};

static gpu gpus[MAX_DEVICES];

static uni20_status device_count(int *count)
{
    uni20_status status = uni20__cuda_load(count);
    if (!status && *count > MAX_DEVICES)
        *count = MAX_DEVICES;
    return status;
}

static uni20_status device_describe(uni20_device_properties *properties, int ordinal)
{
    struct cudaDeviceProp found;
    uni20_status status = UNI20__CUDA(cudaGetDeviceProperties, &found, ordinal);
    if (status)
        return status;
    *properties = (uni20_device_properties){
        .kind = UNI20_DEVICE_CUDA,
        .ordinal = ordinal,
        .memory_bytes = (int64_t)found.totalGlobalMem,
        .processors = found.multiProcessorCount,
        .compute_capability = 10 * found.major + found.minor,
        .l2_bytes = found.l2CacheSize,
        .shared_bytes = (int64_t)found.sharedMemPerBlockOptin,
    };
    (void)snprintf(properties->model, sizeof properties->model, "%.255s", found.name);
    return UNI20_OK;
}

/* The pool keeps what is freed, and never makes an allocation wait for another stream. */
static uni20_status create_pool(gpu *device)
{
    struct cudaMemPoolProps properties = {
        .allocType = cudaMemAllocationTypePinned,
        .location = {.type = cudaMemLocationTypeDevice, .id = device->ordinal},
    };
    cudaMemPool_t pool;
    uni20_status status = UNI20__CUDA(cudaMemPoolCreate, &pool, &properties);
    if (status)
        return status;
    device->pool = pool;
    uint64_t keep = UINT64_MAX;
    int off = 0;
    status = UNI20__CUDA(cudaMemPoolSetAttribute, pool, cudaMemPoolAttrReleaseThreshold, &keep);
    if (status)
        return status;
    return UNI20__CUDA(cudaMemPoolSetAttribute, pool, cudaMemPoolReuseAllowInternalDependencies,
                       &off);
}

static uni20_status stream_create(void *context, void **stream)
{
    visit call;
    cudaStream_t made = NULL;
    uni20_status status = enter_relaxed(&call, context);
    if (!status)
        status = UNI20__CUDA(cudaStreamCreateWithFlags, &made, cudaStreamNonBlocking);
    if (!status)
        *stream = made;
    return leave(&call, status);
}

static void stream_destroy(void *context, void *stream)
{
    visit call;
    (void)enter_relaxed(&call, context);
    ignore(cudaStreamDestroy(stream));
    leave(&call, UNI20_OK);
}

static void device_close(void *context)
{
    gpu *device = context;
    visit call;
    (void)enter_relaxed(&call, device);
    if (device->housekeeping) {
        ignore(cudaStreamSynchronize(device->housekeeping));
        ignore(cudaStreamDestroy(device->housekeeping));
    }
    if (device->epoch)
        ignore(cudaEventDestroy(device->epoch));
    if (device->pool)
        ignore(cudaMemPoolDestroy(device->pool));
    device->housekeeping = NULL;
    device->pool = NULL;
    device->epoch = NULL;
    leave(&call, UNI20_OK);
}

static uni20_status device_open(void **context, int ordinal)
{
    gpu *device = &gpus[ordinal];
    uni20_status status = uni20__cuda_check_fitness(ordinal);
    if (status)
        return status;
    if (!device->primary) {
        CUcontext primary;
        if ((status = UNI20__CU(primary_retain, &primary, ordinal)))
            return status;
        *device = (gpu){.ordinal = ordinal, .primary = primary};
    }
    visit call;
    void *housekeeping = NULL;
    status = enter_relaxed(&call, device);
    if (!status)
        status = create_pool(device);
    if (!status)
        status = stream_create(device, &housekeeping);
    device->housekeeping = housekeeping;
    if (status)
        device_close(device);
    else
        *context = device;
    return leave(&call, status);
}

static uni20_status device_enable_peer(void *context, void *owner_context)
{
    const gpu *device = context;
    const gpu *owner = owner_context;
    visit call;
    int possible = 0;
    uni20_status status = enter_relaxed(&call, device);
    if (!status)
        status = UNI20__CUDA(cudaDeviceCanAccessPeer, &possible, device->ordinal, owner->ordinal);
    if (!status && !possible)
        status = uni20__fail(UNI20_ERROR_UNSUPPORTED, "cuda:%d has no path to cuda:%d's memory",
                             device->ordinal, owner->ordinal);
    struct cudaMemAccessDesc access = {
        .location = {.type = cudaMemLocationTypeDevice, .id = device->ordinal},
        .flags = cudaMemAccessFlagsProtReadWrite,
    };
    if (!status)
        status = UNI20__CUDA(cudaMemPoolSetAccess, owner->pool, &access, 1);
    return leave(&call, status);
}

/* The calls of a lease leave the thread's context alone, since the driver finds a stream's context
 * from its handle, unless that stands for one of the current context's default streams. */
static inline uni20_status enter_for_stream(visit *call, const gpu *device, CUstream stream)
{
    if (stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD)
        return enter(call, device);
    *call = (visit){0};
    return UNI20_OK;
}

/* The driver's manual does not promise that. If it asks for a context, enters ours and says that
 * the call should be made again. */
static inline bool enter_on_demand(visit *call, const gpu *device, CUresult result)
{
    return __builtin_expect(result == CUDA_ERROR_INVALID_CONTEXT, 0) && !call->switched &&
           !enter(call, device) && call->switched;
}

static uni20_status stream_check_capture(void *context, void *stream)
{
    visit call;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    uni20_status status = enter_for_stream(&call, context, stream);
    if (status)
        return status;
    CUresult result;
    do
        result = uni20__cu.stream_is_capturing(stream, &capture);
    while (enter_on_demand(&call, context, result));
    status = uni20__cuda_driver_status(result, "stream_is_capturing");
    if (!status && capture != CU_STREAM_CAPTURE_STATUS_NONE)
        status = uni20__fail(UNI20_ERROR_CAPTURING,
                             "a CUDA graph capture is open on the stream; end it first");
    return leave(&call, status);
}

static uni20_status stream_identify(void *context, uni20__stream_identity *identity, void *stream)
{
    const gpu *device = context;
    cudaStream_t native = stream ? stream : cudaStreamLegacy;
    /* First, since asking a capturing stream for its id ruins the capture. */
    uni20_status status = stream_check_capture(context, native);
    if (status)
        return status;
    visit call;
    CUcontext owner = NULL;
    unsigned long long id = 0;
    status = enter_relaxed(&call, device);
    if (!status)
        status = UNI20__CU(stream_context, native, &owner);
    if (!status && owner != device->primary)
        status =
            uni20__fail(UNI20_ERROR_WRONG_DEVICE, "stream %p is not in cuda:%d's primary context",
                        stream, device->ordinal);
    if (!status)
        status = UNI20__CUDA(cudaStreamGetId, native, &id);
    if (!status)
        *identity = (uni20__stream_identity){native, id, native == cudaStreamPerThread};
    return leave(&call, status);
}

/* CUDA has no wait with a time limit. Asks about the event, or else the stream. */
static uni20_status poll(const gpu *device, CUevent event, CUstream stream, int64_t timeout_ns)
{
    visit call;
    uni20_status status = enter_relaxed(&call, device);
    if (status)
        return leave(&call, status);
    uni20__timer timer = timeout_ns ? uni20__timer_start(timeout_ns) : (uni20__timer){0};
    CUresult result;
    do
        result = event ? uni20__cu.event_query(event) : uni20__cu.stream_query(stream);
    while (result == CUDA_ERROR_NOT_READY && timeout_ns && uni20__timer_pause(&timer));
    if (result == CUDA_ERROR_NOT_READY)
        return leave(&call, UNI20_PENDING);
    return leave(&call, uni20__cuda_driver_status(result, event ? "event_query" : "stream_query"));
}

static uni20_status stream_synchronize(void *context, void *stream, int64_t timeout_ns)
{
    return poll(context, NULL, stream, timeout_ns);
}

static uni20_status event_synchronize(void *context, void *event, int64_t timeout_ns)
{
    return poll(context, event, NULL, timeout_ns);
}

static uni20_status stream_wait(void *context, void *stream, void *event)
{
    visit call;
    uni20_status status = enter_for_stream(&call, context, stream);
    if (status)
        return status;
    CUresult result;
    do
        result = uni20__cu.stream_wait_event(stream, event, 0);
    while (enter_on_demand(&call, context, result));
    return leave(&call, uni20__cuda_driver_status(result, "stream_wait_event"));
}

static uni20_status stream_call(void *context, void *stream, void (*function)(void *), void *arg)
{
    visit call;
    uni20_status status = enter(&call, context);
    return leave(&call, status ? status : UNI20__CUDA(cudaLaunchHostFunc, stream, function, arg));
}

static uni20_status event_create(void *context, void **event)
{
    visit call;
    cudaEvent_t made = NULL;
    uni20_status status = enter(&call, context);
    if (!status)
        status = UNI20__CUDA(cudaEventCreateWithFlags, &made, cudaEventDisableTiming);
    if (!status)
        *event = made;
    return leave(&call, status);
}

static void event_destroy(void *context, void *event)
{
    visit call;
    (void)enter_relaxed(&call, context);
    ignore(cudaEventDestroy(event));
    leave(&call, UNI20_OK);
}

static uni20_status event_record(void *context, void *event, void *stream)
{
    visit call;
    uni20_status status = enter_for_stream(&call, context, stream);
    if (status)
        return status;
    CUresult result;
    do
        result = uni20__cu.event_record(event, stream);
    while (enter_on_demand(&call, context, result));
    return leave(&call, uni20__cuda_driver_status(result, "event_record"));
}

const uni20__driver uni20__cuda_driver = {
    .device_count = device_count,
    .device_describe = device_describe,
    .device_open = device_open,
    .device_close = device_close,
    .device_enable_peer = device_enable_peer,
    .stream_create = stream_create,
    .stream_identify = stream_identify,
    .stream_destroy = stream_destroy,
    .stream_check_capture = stream_check_capture,
    .stream_synchronize = stream_synchronize,
    .stream_wait = stream_wait,
    .stream_call = stream_call,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_synchronize,
    .memory_allocate = uni20__cuda_memory_allocate,
    .memory_free = uni20__cuda_memory_free,
    .memory_trim = uni20__cuda_memory_trim,
    .memory_set = uni20__cuda_memory_set,
    .memory_copy = uni20__cuda_memory_copy,
    .pinned_allocate = uni20__cuda_pinned_allocate,
    .pinned_free = uni20__cuda_pinned_free,
    .kernel_prepare = uni20__cuda_kernel_prepare,
    .launch = uni20__cuda_launch,
    .capture_begin = uni20__cuda_capture_begin,
    .capture_end = uni20__cuda_capture_end,
    .graph_launch = uni20__cuda_graph_launch,
    .graph_destroy = uni20__cuda_graph_destroy,
    .stamp_prepare = uni20__cuda_stamp_prepare,
    .stamp_record = uni20__cuda_stamp_record,
    .stamp_read = uni20__cuda_stamp_read,
};
