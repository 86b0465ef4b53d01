#include "pipeline.h"

static __global__ void rotate(const __grid_constant__ uni20_write_span_c128 y)
{
    const int64_t n = int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (n < y.mapping.size)
        rotate_element(&y, n);
}

const char *launch_rotate(cudaStream_t stream, uni20_write_span_c128 y)
{
    const unsigned threads = 256, blocks = (y.mapping.size + threads - 1) / threads;
    rotate<<<blocks, threads, 0, stream>>>(y);
    const cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}
