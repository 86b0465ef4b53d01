#include "bench/lease_kernel.h"

static __global__ void increment(double *y, const double *x)
{
    y[threadIdx.x] = x[threadIdx.x] + 1;
}

cudaError_t bench_launch_increment(cudaStream_t stream, double *y, const double *x)
{
    void *arguments[] = {&y, &x};
    return cudaLaunchKernel(increment, 1, BENCH_LEASE_ELEMENTS, arguments, 0, stream);
}
