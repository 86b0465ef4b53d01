#include "driver/cuda/cuda_api.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"

uni20__cuda_api uni20__cu;

/* Nonzero once CUDA has started and the table is filled. */
static atomic_int known_devices;

static const struct {
    const char *name;
    void *pointer;
} entry_points[] = {
    {"cuCtxGetCurrent", &uni20__cu.context_get},
    {"cuCtxSetCurrent", &uni20__cu.context_set},
    {"cuDevicePrimaryCtxRetain", &uni20__cu.primary_retain},
    {"cuDevicePrimaryCtxRelease", &uni20__cu.primary_release},
    {"cuDevicePrimaryCtxGetState", &uni20__cu.primary_state},
    {"cuStreamGetCtx", &uni20__cu.stream_context},
    {"cuStreamIsCapturing", &uni20__cu.stream_is_capturing},
    {"cuStreamQuery", &uni20__cu.stream_query},
    {"cuStreamWaitEvent", &uni20__cu.stream_wait_event},
    {"cuEventRecord", &uni20__cu.event_record},
    {"cuEventQuery", &uni20__cu.event_query},
    {"cuLaunchKernel", &uni20__cu.launch_kernel},
    {"cuLaunchKernelEx", &uni20__cu.launch_configured},
    {"cuOccupancyMaxActiveClusters", &uni20__cu.count_clusters},
    {"cuPointerGetAttributes", &uni20__cu.pointer_attributes},
};

/* After one of these, every call in the process fails. */
static bool is_sticky(int error)
{
    /* By number, since an older toolkit does not name them all. */
    static const int sticky[] = {214, 226, 700, 702, 710, 714, 715,
                                 716, 717, 718, 719, 721, 810, 911};
    for (size_t i = 0; i < sizeof sticky / sizeof *sticky; ++i)
        if (error == sticky[i])
            return true;
    return false;
}

/* The cure for an error that means that a kernel has no code for this GPU, or NULL. */
static const char *cure_for_missing_code(int error)
{
    switch (error) {
    case cudaErrorInvalidDeviceFunction:
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorSymbolNotFound:
        return "; the kernel may have no code for this GPU: build it with this GPU's number in "
               "--with-cuda-arch, or in nvcc's -gencode if it is your own";
    case cudaErrorJitCompilerNotFound:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorJitCompilationDisabled:
        return "; the NVIDIA driver cannot compile the kernel's PTX: update the driver, or build "
               "with this GPU's number in --with-cuda-arch";
    default:
        return NULL;
    }
}

static uni20_status status_of(int error)
{
    if (cure_for_missing_code(error))
        return UNI20_ERROR_UNSUPPORTED;
    switch (error) {
    case cudaErrorMemoryAllocation:
        return UNI20_ERROR_OUT_OF_MEMORY;
    case cudaErrorStreamCaptureImplicit:
        return UNI20_ERROR_CAPTURING;
    case cudaErrorNotSupported:
        return UNI20_ERROR_UNSUPPORTED;
    default:
        return is_sticky(error) ? UNI20_ERROR_DEVICE_FAILED : UNI20_ERROR_DRIVER;
    }
}

uni20_status uni20__cuda_fail(int error, const char *call)
{
    const char *cure = cure_for_missing_code(error);
    return uni20__fail(status_of(error), "%s gave %s (%s)%s", call,
                       cudaGetErrorName((cudaError_t)error), cudaGetErrorString((cudaError_t)error),
                       cure ? cure : "");
}

uni20_status uni20__cuda_runtime_status(cudaError_t error, const char *call)
{
    if (!error)
        return UNI20_OK;
    (void)cudaGetLastError();
    return uni20__cuda_fail((int)error, call);
}

static uni20_status find_entry_point(void *pointer, const char *name)
{
    void *address = NULL;
#if CUDART_VERSION >= 12050
    uni20_status status = UNI20__CUDA(cudaGetDriverEntryPointByVersion, name, &address, 12000,
                                      cudaEnableLegacyStream, NULL);
#else
    uni20_status status =
        UNI20__CUDA(cudaGetDriverEntryPoint, name, &address, cudaEnableLegacyStream, NULL);
#endif
    if (!status && !address)
        return uni20__fail(UNI20_ERROR_DRIVER, "the CUDA driver has no %s", name);
    if (!status)
        memcpy(pointer, &address, sizeof address);
    return status;
}

static uni20_status start(int *devices)
{
    cudaError_t error = cudaGetDeviceCount(devices);
    if (error || *devices < 1) {
        (void)cudaGetLastError();
        error = error ? error : cudaErrorNoDevice;
        return uni20__fail(UNI20_ERROR_NO_DEVICE, "there is no usable CUDA device: %s (%s)",
                           cudaGetErrorName(error),
                           error == cudaErrorInsufficientDriver
                               ? "the NVIDIA driver is missing, or older than this build's CUDA"
                               : cudaGetErrorString(error));
    }
    uni20_status status = UNI20_OK;
    for (size_t i = 0; !status && i < sizeof entry_points / sizeof *entry_points; ++i)
        status = find_entry_point(entry_points[i].pointer, entry_points[i].name);
    return status;
}

bool uni20__cuda_is_started(void)
{
    return known_devices > 0;
}

uni20_status uni20__cuda_load(int *devices)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    uni20_status status = UNI20_OK;
    if (!known_devices) {
        pthread_mutex_lock(&lock);
        int count = 0;
        if (!known_devices && !(status = start(&count))) {
            /* CUDA, once started, is of no use in a child even if every device was closed. */
            pthread_atfork(NULL, NULL, uni20__mark_forked);
            known_devices = count;
        }
        pthread_mutex_unlock(&lock);
    }
    if (!status)
        *devices = known_devices;
    return status;
}
