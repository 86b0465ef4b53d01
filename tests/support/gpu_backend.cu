/* Gates and work on a GPU: kernels on the stream's native handle. A gate is not a host function,
 * because CUDA runs all of those on one thread. */
#include <string.h>

#include "backend.h"
#include "cuda_checks.h"

enum {
    HARDWARE_QUEUES = 32,
    THREADS = 128,
    MAX_BLOCKS = 64
};

static int ordinal;
static cudaStream_t side_stream;

/* Mapped, and kept to the end since cudaFreeHost waits for the GPU. The last is the probe's. */
static gate_flags *all_flags;

static __device__ int64_t now_ns()
{
    int64_t time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

static __global__ void hold_kernel(volatile gate_flags *flags, int64_t limit_ns)
{
    const int64_t start = now_ns();
    while (!flags->open) {
        if (now_ns() - start > limit_ns) {
            flags->expired = 1;
            __threadfence_system();
            return;
        }
#if __CUDA_ARCH__ >= 700
        __nanosleep(20000);
#endif
    }
}

static __global__ void job_kernel(job work)
{
    for (int64_t i = blockIdx.x * THREADS + threadIdx.x; i < work.count; i += gridDim.x * THREADS)
        job_step(&work, i);
}

static void launch_hold(cudaStream_t stream, gate_flags *flags, int64_t limit_ns)
{
    void *arguments[] = {&flags, &limit_ns};
    CHECK_CUDA(cudaSetDevice(ordinal));
    CHECK_CUDA(cudaLaunchKernel((const void *)hold_kernel, 1, 1, arguments, 0, stream));
}

static void launch_job(cudaStream_t stream, job work)
{
    const int64_t wanted = work.count / THREADS + 1;
    const unsigned blocks = wanted < MAX_BLOCKS ? (unsigned)wanted : (unsigned)MAX_BLOCKS;
    void *arguments[] = {&work};
    CHECK_CUDA(cudaSetDevice(ordinal));
    CHECK_CUDA(cudaLaunchKernel((const void *)job_kernel, blocks, THREADS, arguments, 0, stream));
}

static void warm_native(cudaStream_t stream)
{
    launch_job(stream, job{});
    CHECK_CUDA(cudaStreamSynchronize(stream));
}

static void peek(void *to, const void *from, size_t bytes)
{
    CHECK_CUDA(cudaSetDevice(ordinal));
    CHECK_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, side_stream));
    CHECK_CUDA(cudaStreamSynchronize(side_stream));
}

static void *allocate(size_t bytes)
{
    void *memory = NULL;
    CHECK_CUDA(cudaSetDevice(ordinal));
    CHECK_CUDA(cudaMalloc(&memory, bytes));
    return memory;
}

static void free_memory(void *memory)
{
    CHECK_CUDA(cudaFree(memory));
}

static void stop(void)
{
    CHECK_CUDA(cudaSetDevice(ordinal));
    CHECK_CUDA(cudaDeviceSynchronize());
    CHECK_CUDA(cudaStreamDestroy(side_stream));
    CHECK_CUDA(cudaFreeHost(all_flags));
}

static cudaStream_t new_stream(void)
{
    cudaStream_t stream;
    if (!CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
        tap_bail_out("the tests cannot make a CUDA stream");
    warm_native(stream);
    return stream;
}

/* The first use of a hardware queue, a kernel or a pageable copy may wait for running work. */
static void warm_everything(void)
{
    cudaStream_t streams[HARDWARE_QUEUES];
    for (cudaStream_t &stream : streams)
        stream = new_stream();
    for (cudaStream_t stream : streams)
        CHECK_CUDA(cudaStreamDestroy(stream));
    all_flags[MAX_GATES].open = 1;
    launch_hold(side_stream, &all_flags[MAX_GATES], 0);
    uint32_t word;
    uint32_t *memory = (uint32_t *)allocate(sizeof word);
    launch_job(side_stream, job{memory, NULL, 0, 1});
    peek(&word, memory, sizeof word);
    free_memory(memory);
}

static void start(uni20_device *device)
{
    uni20_device_properties properties = {};
    properties.struct_size = sizeof properties;
    CHECK_OK(uni20_device_get_properties(&properties, device));
    ordinal = properties.ordinal;
    CHECK_CUDA(cudaSetDevice(ordinal));
    /* Streams that are made close together get different hardware queues. */
    if (side_stream)
        CHECK_CUDA(cudaStreamDestroy(side_stream));
    side_stream = new_stream();
    if (all_flags)
        return;
    const size_t bytes = (MAX_GATES + 1) * sizeof *all_flags;
    if (!CHECK_CUDA(cudaHostAlloc((void **)&all_flags, bytes, cudaHostAllocMapped)))
        tap_bail_out("the tests cannot pin memory");
    memset(all_flags, 0, bytes);
    warm_everything();
    tap_after_all(stop);
}

/* Debuggers, profilers and CUDA_LAUNCH_BLOCKING may run kernels one at a time. The probe uses CUDA
 * alone, so that no fault of the library's can turn a test into a skip. */
static bool kernels_overlap(void)
{
    gate_flags *flags = &all_flags[MAX_GATES];
    cudaStream_t held = new_stream();
    *flags = gate_flags{};
    launch_hold(held, flags, GATE_LIMIT_NS / 5);
    warm_native(side_stream);
    __atomic_store_n(&flags->open, 1, __ATOMIC_RELEASE);
    CHECK_CUDA(cudaStreamSynchronize(held));
    CHECK_CUDA(cudaStreamDestroy(held));
    return !__atomic_load_n(&flags->expired, __ATOMIC_ACQUIRE);
}

static const char *gate_obstacle(void)
{
    static bool probed, overlap;
    if (!probed)
        overlap = kernels_overlap();
    probed = true;
    return overlap ? NULL : "kernels run one at a time here, so no stream can be held shut";
}

static void warm(uni20_stream *stream)
{
    warm_native(uni20_stream_native(stream));
}

static gate_flags *hold(uni20_stream *stream, int index)
{
    launch_hold(uni20_stream_native(stream), &all_flags[index], GATE_LIMIT_NS);
    return &all_flags[index];
}

static void run(uni20_stream *stream, job work)
{
    launch_job(uni20_stream_native(stream), work);
}

const backend gpu_backend = {start, gate_obstacle, warm, hold, run, peek, allocate, free_memory};
