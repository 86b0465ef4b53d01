/* The fake CUDA's objects and errors, and its driver calls. */
#include "fake_cuda.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/tap.h"

enum {
    ALIGNMENT = 256
};

fake_state fake = {.driver_version = CUDART_VERSION, .model = {80, 4, 100000, 2048, 32}};
int fake_architectures[4] = {75, 80};
fake_object *fake_pools[FAKE_GPUS];
size_t fake_used_bytes[FAKE_GPUS];

static fake_object *objects;
static char contexts[FAKE_GPUS + 1];

CUcontext fake_context(int gpu)
{
    return (CUcontext)&contexts[gpu];
}

void *fake_make(fake_kind kind, int gpu, size_t bytes)
{
    fake_object *made = malloc(sizeof *made);
    /* Large blocks of calloc take no memory until they are touched. */
    char *block = calloc(1, bytes + ALIGNMENT + 1);
    if (!made || !block)
        tap_bail_out("out of memory");
    char *handle = block + -(uintptr_t)block % ALIGNMENT;
    *made = (fake_object){kind, gpu, handle, bytes, .block = block, .next = objects};
    objects = made;
    return handle;
}

static fake_object **link_to(const void *handle)
{
    fake_object **link = &objects;
    while (*link && handle != (*link)->handle &&
           (uintptr_t)handle - (uintptr_t)(*link)->handle >= (*link)->bytes)
        link = &(*link)->next;
    return link;
}

fake_object *fake_find(const void *handle)
{
    return *link_to(handle);
}

fake_object *fake_get(fake_kind kind, const void *handle)
{
    fake_object *found = fake_find(handle);
    if (!found || found->kind != kind)
        tap_bail_out("CUDA was given %p, which is no live object of kind %d", handle, (int)kind);
    return found;
}

void fake_destroy(fake_kind kind, const void *handle)
{
    fake_object *found = fake_get(kind, handle);
    *link_to(handle) = found->next;
    free(found->block);
    free(found);
}

size_t fake_free_bytes(int gpu)
{
    return FAKE_MEMORY_BYTES - (fake_pools[gpu] ? fake_pools[gpu]->reserved : 0);
}

int fake_objects_live(void)
{
    int count = 0;
    for (const fake_object *each = objects; each; each = each->next)
        ++count;
    return count;
}

CUresult fake_driver_call(const char *name, fault_site site, fake_needs needs)
{
    /* After a fault the library may have been unable to relax, and a destroy must go on. */
    if (needs == NEEDS_RELAXED_MODE && fake.capture_mode != cudaStreamCaptureModeRelaxed &&
        !fault_history().first && !fake.failing_call)
        FAIL("%s would ruin another thread's capture", name);
    if (fake.failing_call && strcmp(name, fake.failing_call) == 0)
        return (CUresult)fake.error;
    switch (fault_at(site, name)) {
    case UNI20_OK:
        return CUDA_SUCCESS;
    case UNI20_ERROR_OUT_OF_MEMORY:
        return CUDA_ERROR_OUT_OF_MEMORY;
    case UNI20_ERROR_DEVICE_FAILED:
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    default:
        return CUDA_ERROR_UNKNOWN;
    }
}

cudaError_t fake_runtime_call(const char *name, fault_site site, fake_needs needs)
{
    CUresult error = fake_driver_call(name, site, needs);
    if (error)
        fake.last_error = (int)error;
    return (cudaError_t)error;
}

int fake_current_gpu(void)
{
    for (int gpu = 0; gpu < FAKE_GPUS; ++gpu)
        if (fake.context == fake_context(gpu))
            return gpu;
    FAIL("a call that needs a GPU's primary context ran outside it");
    return 0;
}

static bool is_default(const void *stream)
{
    return stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

int fake_gpu_of_stream(const void *stream)
{
    return is_default(stream) ? fake_current_gpu() : fake_get(FAKE_STREAM, stream)->gpu;
}

#define BEGIN(name, needs) fake_driver_call(name, SITE_DRIVER, needs)

static CUresult context_get(CUcontext *context)
{
    CUresult error = BEGIN("cuCtxGetCurrent", NEEDS_NOTHING);
    if (!error)
        *context = fake.context;
    return error;
}

/* Going back to the caller's context never fails, since nothing could be done about it. */
static CUresult context_set(CUcontext context)
{
    bool back = !context || context == fake_context(FAKE_GPUS);
    CUresult error = back ? CUDA_SUCCESS : BEGIN("cuCtxSetCurrent", NEEDS_NOTHING);
    if (!error)
        fake.context = context;
    ++fake.context_switches;
    return error;
}

static CUresult primary_retain(CUcontext *context, CUdevice gpu)
{
    CUresult error = BEGIN("cuDevicePrimaryCtxRetain", NEEDS_NOTHING);
    if (!error) {
        ++fake.retains[gpu];
        *context = fake_context(gpu);
    }
    return error;
}

static CUresult primary_release(CUdevice gpu)
{
    CHECK(--fake.retains[gpu] >= 0);
    return BEGIN("cuDevicePrimaryCtxRelease", NEEDS_NOTHING);
}

static CUresult primary_state(CUdevice gpu, unsigned *flags, int *active)
{
    *flags = 0;
    *active = fake.retains[gpu] > 0;
    return BEGIN("cuDevicePrimaryCtxGetState", NEEDS_NOTHING);
}

static CUresult stream_context(CUstream stream, CUcontext *context)
{
    *context = fake_context(fake_gpu_of_stream(stream));
    return BEGIN("cuStreamGetCtx", NEEDS_NOTHING);
}

static CUresult call_on_stream(const char *name, CUstream stream)
{
    if (fake.context != fake_context(fake_gpu_of_stream(stream)) && fake.wants_context)
        return CUDA_ERROR_INVALID_CONTEXT;
    return BEGIN(name, NEEDS_NOTHING);
}

static CUresult stream_is_capturing(CUstream stream, CUstreamCaptureStatus *status)
{
    CUresult error = call_on_stream("cuStreamIsCapturing", stream);
    if (!error)
        *status = !is_default(stream) && fake_find(stream)->capturing
                      ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                      : CU_STREAM_CAPTURE_STATUS_NONE;
    return error;
}

static CUresult stream_query(CUstream stream)
{
    (void)fake_gpu_of_stream(stream);
    return BEGIN("cuStreamQuery", NEEDS_RELAXED_MODE);
}

static CUresult stream_wait_event(CUstream stream, CUevent event, unsigned flags)
{
    CHECK_EQ(flags, 0);
    (void)fake_get(FAKE_EVENT, event);
    return call_on_stream("cuStreamWaitEvent", stream);
}

static CUresult event_record(CUevent event, CUstream stream)
{
    CHECK_EQ(fake_get(FAKE_EVENT, event)->gpu, fake_gpu_of_stream(stream));
    return call_on_stream("cuEventRecord", stream);
}

static CUresult event_query(CUevent event)
{
    (void)fake_get(FAKE_EVENT, event);
    return BEGIN("cuEventQuery", NEEDS_RELAXED_MODE);
}

static unsigned memory_type(const fake_object *memory)
{
    if (memory->kind == FAKE_PINNED_MEMORY)
        return CU_MEMORYTYPE_HOST;
    return memory->kind == FAKE_ARRAY_MEMORY ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_DEVICE;
}

static void get_attribute(void *output, CUpointer_attribute attribute, const fake_object *memory,
                          void *address)
{
    bool on_host = memory->kind == FAKE_PINNED_MEMORY || memory->kind == FAKE_MANAGED_MEMORY;
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        *(unsigned *)output = memory_type(memory);
        break;
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        *(unsigned *)output = memory->kind == FAKE_MANAGED_MEMORY;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        *(int *)output = memory->gpu;
        break;
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        *(CUcontext *)output = memory->kind == FAKE_POOL_MEMORY ? NULL : fake_context(memory->gpu);
        break;
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        *(void **)output = on_host ? address : NULL;
        break;
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        *(void **)output = fake.context ? address : NULL;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        *(void **)output = memory->handle;
        break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        *(size_t *)output = memory->bytes;
        break;
    default:
        FAIL("the fake CUDA has no pointer attribute %d", (int)attribute);
    }
}

static CUresult pointer_attributes(unsigned count, CUpointer_attribute *attributes, void **outputs,
                                   CUdeviceptr address)
{
    CUresult error = BEGIN("cuPointerGetAttributes", NEEDS_NOTHING);
    const fake_object *memory = fake_find((void *)address);
    for (unsigned i = 0; !error && memory && i < count; ++i)
        get_attribute(outputs[i], attributes[i], memory, (void *)address);
    return error;
}

void *fake_entry_point(const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } entries[] = {
        {"cuCtxGetCurrent", context_get},
        {"cuCtxSetCurrent", context_set},
        {"cuDevicePrimaryCtxRetain", primary_retain},
        {"cuDevicePrimaryCtxRelease", primary_release},
        {"cuDevicePrimaryCtxGetState", primary_state},
        {"cuStreamGetCtx", stream_context},
        {"cuStreamIsCapturing", stream_is_capturing},
        {"cuStreamQuery", stream_query},
        {"cuStreamWaitEvent", stream_wait_event},
        {"cuEventRecord", event_record},
        {"cuEventQuery", event_query},
        {"cuLaunchKernel", fake_launch_kernel},
        {"cuLaunchKernelEx", fake_launch_configured},
        {"cuOccupancyMaxActiveClusters", fake_count_clusters},
        {"cuPointerGetAttributes", pointer_attributes},
    };
    if (fake.missing_entry && strcmp(name, fake.missing_entry) == 0)
        return NULL;
    for (int i = 0; i < COUNT_OF(entries); ++i)
        if (strcmp(name, entries[i].name) == 0)
            return entries[i].function;
    return NULL;
}
