#include "bench/lease_kernel.h"

static __global__ void increment(double *y, const double *x)
{
    y[threadIdx.x] = x[threadIdx.x] + 1;
}

cudaError_t bench_launch_increment(cudaStream_t stream, double *y, const double *x)
{
    void *arguments[] = {&y, &x};
    return cudaLaunchKernel((const void *)increment, 1, BENCH_LEASE_ELEMENTS, arguments, 0, stream);
}

static __device__ int64_t now()
{
    int64_t nanoseconds;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return nanoseconds;
}

static __global__ void slow_increment(double *y, const double *x, int64_t nanoseconds)
{
    const double value = x[threadIdx.x];
    for (const int64_t start = now(); now() - start < nanoseconds;)
        ;
    y[threadIdx.x] = value + 1;
}

cudaError_t bench_launch_slow_increment(cudaStream_t stream, double *y, const double *x,
                                        int64_t nanoseconds)
{
    void *arguments[] = {&y, &x, &nanoseconds};
    return cudaLaunchKernel((const void *)slow_increment, 1, BENCH_LEASE_ELEMENTS, arguments, 0,
                            stream);
}
