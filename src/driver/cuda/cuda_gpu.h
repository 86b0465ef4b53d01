/* What the files of the CUDA driver share. Calls run in their GPU's primary context, and restore
 * the thread's. */
#ifndef UNI20_DRIVER_CUDA_GPU_H
#define UNI20_DRIVER_CUDA_GPU_H

#include "driver/cuda/cuda_api.h"
#include "driver/driver.h"

typedef struct gpu {
    int ordinal;
    CUcontext primary; /* retained for good, since events outlive the device */
    cudaMemPool_t pool;
    cudaStream_t housekeeping; /* frees go here; it never waits for anything */
    cudaEvent_t epoch;         /* stamps are measured from this one, */
    int64_t epoch_ns;          /* which was passed at this time */
} gpu;

/* What a call must put back. */
typedef struct visit {
    CUcontext before;
    bool switched, relaxed;
    enum cudaStreamCaptureMode mode;
} visit;

/* Switching contexts, unlike cudaSetDevice, does not start the device that it switches back to. */
static inline uni20_status enter(visit *call, const gpu *device)
{
    *call = (visit){0};
    uni20_status status = UNI20__CU(context_get, &call->before);
    if (!status && call->before != device->primary) {
        status = UNI20__CU(context_set, device->primary);
        call->switched = !status;
    }
    return status;
}

/* For queries, allocations and the like, which otherwise ruin a capture on any thread. */
static inline uni20_status enter_relaxed(visit *call, const gpu *device)
{
    uni20_status status = enter(call, device);
    if (status)
        return status;
    call->mode = cudaStreamCaptureModeRelaxed;
    status = UNI20__CUDA(cudaThreadExchangeStreamCaptureMode, &call->mode);
    call->relaxed = !status;
    return status;
}

/* For calls whose failure leaves nothing to do, such as a destroy on a lost device. */
static inline void ignore(cudaError_t error)
{
    if (error)
        (void)cudaGetLastError();
}

static inline uni20_status leave(visit *call, uni20_status status)
{
    if (call->relaxed)
        ignore(cudaThreadExchangeStreamCaptureMode(&call->mode));
    if (call->switched)
        (void)uni20__cu.context_set(call->before);
    return status;
}

/* cuda_fitness.c. UNI20_ERROR_NO_DEVICE, with the cure, if this build cannot work on the GPU. */
uni20_status uni20__cuda_check_fitness(int ordinal);

/* cuda_architectures.c. The compute capabilities that have machine code, rising, and then a 0. The
 * first also has PTX. */
extern const int uni20__cuda_architectures[];

/* cuda_memory.c */
uni20_status uni20__cuda_memory_allocate(void *context, void **memory, size_t bytes, void *stream);
void uni20__cuda_memory_free(void *context, void *memory, size_t bytes, bool poison);
uni20_status uni20__cuda_memory_trim(void *context, int64_t *free_bytes);
uni20_status uni20__cuda_memory_set(void *context, void *stream, void *memory, int byte,
                                    size_t bytes);
uni20_status uni20__cuda_memory_copy(void *context, void *stream, const uni20__copy *copy);
uni20_status uni20__cuda_pinned_allocate(void *context, void **memory, size_t bytes);
void uni20__cuda_pinned_free(void *context, void *memory);

/* cuda_launch.c */
uni20_status uni20__cuda_kernel_prepare(void *context, int *blocks, const uni20__launch *launch);
uni20_status uni20__cuda_launch(void *context, void *stream, const uni20__launch *launch);

/* cuda_graph.c */
uni20_status uni20__cuda_capture_begin(void *context, void *stream, void *origin);
uni20_status uni20__cuda_capture_end(void *context, void **graph, void *origin);
uni20_status uni20__cuda_graph_launch(void *context, void *stream, void *graph);
void uni20__cuda_graph_destroy(void *context, void *graph);

/* cuda_stamp.c */
uni20_status uni20__cuda_stamp_record(void *context, void **stamp, void *stream);
uni20_status uni20__cuda_stamp_prepare(void *context);
uni20_status uni20__cuda_stamp_read(void *context, int64_t *time_ns, void *stamp);

#endif
