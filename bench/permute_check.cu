#include "bench/permute_check.h"

namespace
{

constexpr int blocks = 2048, threads = 256;

__device__ bool differs;

__global__ void scramble(uint32_t *data, int64_t words)
{
    for (int64_t i = blockIdx.x * threads + threadIdx.x; i < words; i += blocks * threads) {
        const uint64_t mixed = static_cast<uint64_t>(i + 1) * 0x9e3779b97f4a7c15;
        data[i] = static_cast<uint32_t>(mixed ^ mixed >> 32);
    }
}

__global__ void compare(const uint32_t *dense, const __grid_constant__ uni20_span view, int words)
{
    for (int64_t n = blockIdx.x * threads + threadIdx.x; n < view.mapping.size;
         n += blocks * threads) {
        const uint32_t *element =
            static_cast<const uint32_t *>(view.data) + uni20_mapping_nth(&view.mapping, n) * words;
        for (int w = 0; w < words; ++w) {
            const uint32_t sign = view.conjugate && w == words - 1 ? 1U << 31 : 0;
            if (dense[n * words + w] != (element[w] ^ sign))
                differs = true;
        }
    }
}

} // namespace

void permute_scramble(cudaStream_t stream, void *data, int64_t words)
{
    scramble<<<blocks, threads, 0, stream>>>(static_cast<uint32_t *>(data), words);
    BENCH_CUDA(cudaGetLastError());
}

bool permute_matches(cudaStream_t stream, const void *dense, const uni20_span *view,
                     int64_t element_size)
{
    bool found = false;
    BENCH_CUDA(cudaMemcpyToSymbolAsync(differs, &found, 1, 0, cudaMemcpyHostToDevice, stream));
    compare<<<blocks, threads, 0, stream>>>(static_cast<const uint32_t *>(dense), *view,
                                            static_cast<int>(element_size / 4));
    BENCH_CUDA(cudaGetLastError());
    BENCH_CUDA(cudaMemcpyFromSymbolAsync(&found, differs, 1, 0, cudaMemcpyDeviceToHost, stream));
    BENCH_CUDA(cudaStreamSynchronize(stream));
    return !found;
}
