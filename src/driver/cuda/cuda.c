/* The CUDA driver's devices, streams, events and launches. */
#include <link.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/error.h"
#include "driver/cuda/cuda_gpu.h"

enum {
    MAX_DEVICES = 64,
    RECENT_KERNELS = 61 /* a prime, since addresses are aligned */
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
    if (!device->primary) {
        CUcontext primary;
        uni20_status status = UNI20__CU(primary_retain, &primary, ordinal);
        if (status)
            return status;
        *device = (gpu){.ordinal = ordinal, .primary = primary};
    }
    visit call;
    void *housekeeping = NULL;
    uni20_status status = enter_relaxed(&call, device);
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

static uni20_status stream_check_capture(void *context, void *stream)
{
    visit call;
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    uni20_status status = enter_for_stream(&call, context, stream);
    if (!status)
        status = UNI20__CU(stream_is_capturing, stream, &capture);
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
    return leave(&call, status ? status : UNI20__CU(stream_wait_event, stream, event, 0));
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
    return leave(&call, status ? status : UNI20__CU(event_record, event, stream));
}

/* The limit only ever rises to the most there is, so threads that want different sizes agree. */
static uni20_status allow_all_shared_memory(const gpu *device, const void *kernel)
{
    struct cudaFuncAttributes attributes;
    int most = 0;
    uni20_status status = UNI20__CUDA(cudaFuncGetAttributes, &attributes, kernel);
    if (!status)
        status = UNI20__CUDA(cudaDeviceGetAttribute, &most, cudaDevAttrMaxSharedMemoryPerBlockOptin,
                             device->ordinal);
    if (!status)
        status =
            UNI20__CUDA(cudaFuncSetAttribute, kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                        most - (int)attributes.sharedSizeBytes);
    return status;
}

static uni20_status kernel_prepare(void *context, int *blocks, const uni20__launch *launch)
{
    visit call;
    uni20_status status = enter_relaxed(&call, context);
    if (!status && launch->shared_bytes)
        status = allow_all_shared_memory(context, launch->kernel);
    if (!status)
        status = UNI20__CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor, blocks, launch->kernel,
                             (int)launch->threads, launch->shared_bytes);
    return leave(&call, status);
}

static bool holds(const struct dl_phdr_info *image, const void *address)
{
    for (int i = 0; i < image->dlpi_phnum; ++i)
        if (image->dlpi_phdr[i].p_type == PT_LOAD &&
            (uintptr_t)address - image->dlpi_addr - image->dlpi_phdr[i].p_vaddr <
                image->dlpi_phdr[i].p_memsz)
            return true;
    return false;
}

/* Stops at the image that holds this file: positive if it holds the kernel too. */
static int shares_our_image(struct dl_phdr_info *image, size_t size, void *kernel)
{
    (void)size;
    if (!holds(image, gpus))
        return 0;
    return holds(image, kernel) ? 1 : -1;
}

/* A kernel in another shared object may be unloaded, and its address used for another. */
static bool lasts_as_long_as_we_do(const void *kernel)
{
    return dl_iterate_phdr(shares_our_image, (void *)kernel) > 0;
}

/* A kernel's handle in the current context, which is the device's and is never destroyed. The
 * runtime would look it up at every launch, which takes a tenth of the launch's time. */
static uni20_status find_function(CUfunction *function, const gpu *device, const void *kernel)
{
    static _Thread_local struct known {
        const gpu *device;
        const void *kernel;
        CUfunction function; /* NULL if it must not be kept */
    } recent[RECENT_KERNELS];
    struct known *entry = &recent[((uintptr_t)kernel + (size_t)device->ordinal) % RECENT_KERNELS];
    bool seen = entry->kernel == kernel && entry->device == device;
    if (seen && (*function = entry->function))
        return UNI20_OK;
    uni20_status status = UNI20__CUDA(cudaGetFuncBySymbol, function, kernel);
    if (!status && !seen)
        *entry = (struct known){device, kernel, lasts_as_long_as_we_do(kernel) ? *function : NULL};
    return status;
}

/* Such a library may allocate or query, which must not ruin another thread's capture. */
static uni20_status call_library(void *context, const uni20__launch *launch)
{
    visit call;
    uni20_status status = enter_relaxed(&call, context);
    return leave(&call, status ? status : launch->call(launch->params));
}

static uni20_status launch_kernel(void *context, void *stream, const uni20__launch *launch)
{
    if (launch->call)
        return call_library(context, launch);
    visit call;
    CUfunction function = NULL;
    void *params = (void *)launch->params;
    uni20_status status = enter(&call, context);
    if (!status)
        status = find_function(&function, context, launch->kernel);
    if (!status)
        status = UNI20__CU(launch_kernel, function, launch->blocks, 1, 1, launch->threads, 1, 1,
                           (unsigned)launch->shared_bytes, stream, &params, NULL);
    return leave(&call, status);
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
    .kernel_prepare = kernel_prepare,
    .launch = launch_kernel,
    .capture_begin = uni20__cuda_capture_begin,
    .capture_end = uni20__cuda_capture_end,
    .graph_launch = uni20__cuda_graph_launch,
    .graph_destroy = uni20__cuda_graph_destroy,
    .stamp_prepare = uni20__cuda_stamp_prepare,
    .stamp_record = uni20__cuda_stamp_record,
    .stamp_read = uni20__cuda_stamp_read,
};
