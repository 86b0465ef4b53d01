#include "bench/axpby_check.h"

namespace
{

constexpr int blocks = 2048, threads = 256;

__device__ bool mismatch;

__device__ int parts_of(uni20_dtype dtype)
{
    return dtype == UNI20_C64 || dtype == UNI20_C128 ? 2 : 1;
}

__device__ bool is_single(uni20_dtype dtype)
{
    return dtype == UNI20_F32 || dtype == UNI20_C64;
}

__global__ void scramble(void *data, int64_t size, uni20_dtype dtype, int seed)
{
    for (int64_t i = blockIdx.x * threads + threadIdx.x; i < size * parts_of(dtype);
         i += blocks * threads) {
        const uint64_t mixed = static_cast<uint64_t>(4 * i + seed) * 0x9e3779b97f4a7c15;
        const int value = static_cast<int>((mixed ^ mixed >> 32) * mixed >> 60) - 8;
        if (is_single(dtype))
            static_cast<float *>(data)[i] = value;
        else
            static_cast<double *>(data)[i] = value;
    }
}

__device__ uni20_c128 element(const void *data, uni20_dtype dtype, int64_t offset)
{
    double parts[2] = {};
    for (int p = 0; p < parts_of(dtype); ++p) {
        const int64_t i = offset * parts_of(dtype) + p;
        parts[p] = is_single(dtype) ? static_cast<const float *>(data)[i]
                                    : static_cast<const double *>(data)[i];
    }
    return {parts[0], parts[1]};
}

__device__ uni20_c128 nth(const uni20_span &span, uni20_dtype dtype, int64_t n, double if_absent)
{
    if (!span.data)
        return {if_absent, 0};
    const uni20_c128 z = element(span.data, dtype, uni20_mapping_nth(&span.mapping, n));
    return {z.re, span.conjugate ? -z.im : z.im};
}

__device__ uni20_c128 product(uni20_c128 a, uni20_c128 b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

__global__ void compare(const void *out, const __grid_constant__ axpby_formula f)
{
    for (int64_t n = blockIdx.x * threads + threadIdx.x; n < f.factors[0].mapping.size;
         n += blocks * threads) {
        const uni20_c128 term = product(product(f.factor, nth(f.factors[0], f.dtype, n, 1)),
                                        nth(f.factors[1], f.second_dtype, n, 1));
        const uni20_c128 addend = nth(f.addend, f.dtype, n, 0), got = element(out, f.dtype, n);
        if (got.re != term.re + addend.re || got.im != term.im + addend.im)
            mismatch = true;
    }
}

} // namespace

void axpby_scramble(cudaStream_t stream, const uni20_span *dense, uni20_dtype dtype, int seed)
{
    scramble<<<blocks, threads, 0, stream>>>(dense->data, dense->mapping.size, dtype, seed);
    BENCH_CUDA(cudaGetLastError());
}

bool axpby_matches(cudaStream_t stream, const void *out, const axpby_formula *formula)
{
    bool found = false;
    BENCH_CUDA(cudaMemcpyToSymbolAsync(mismatch, &found, 1, 0, cudaMemcpyHostToDevice, stream));
    compare<<<blocks, threads, 0, stream>>>(out, *formula);
    BENCH_CUDA(cudaGetLastError());
    BENCH_CUDA(cudaMemcpyFromSymbolAsync(&found, mismatch, 1, 0, cudaMemcpyDeviceToHost, stream));
    BENCH_CUDA(cudaStreamSynchronize(stream));
    return !found;
}
