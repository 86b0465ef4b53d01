/* The kernels of a reduction to one element. Each block leaves a total of its share, and one more
 * block joins those. A lone block writes the result itself.
 *
 * A `Rule` has an element `Type`, its numbers of `inputs` and of `parts` in a total, and the
 * functions `take`, `join` and `finish` of reduce_rules.h. `Second` is the type of the second
 * input's elements, which may be real although `Type` is complex. */
#ifndef UNI20_KERNELS_REDUCE_CUH
#define UNI20_KERNELS_REDUCE_CUH

#include <uni20/kernel/map.cuh>

#include "ops/reduce/reduce_params.h"

namespace uni20
{

constexpr int warp_threads = 32;
constexpr int reduce_warps = UNI20__REDUCE_THREADS / warp_threads;

/* Joins the totals of a warp's first `lanes` threads into the first one's. */
template <class Rule> __device__ void join_lanes(uni20__total &total, int lanes)
{
    UNI20__ROLLED
    for (int distance = lanes / 2; distance > 0; distance /= 2) {
        uni20__total other{};
        for (int i = 0; i < Rule::parts; ++i)
            other.parts[i] = __shfl_down_sync(~0U, total.parts[i], distance);
        Rule::join(&total, other);
    }
}

/* Joins the block's totals into thread 0's. */
template <class Rule> __device__ void join_block(uni20__total &total)
{
    __shared__ uni20__total warps[reduce_warps];
    join_lanes<Rule>(total, warp_threads);
    if (threadIdx.x % warp_threads == 0)
        warps[threadIdx.x / warp_threads] = total;
    __syncthreads();
    if (threadIdx.x < warp_threads) {
        total = warps[threadIdx.x % reduce_warps];
        join_lanes<Rule>(total, reduce_warps);
    }
}

template <class Rule>
__device__ void deliver(uni20__total &total, const uni20__reduce_arguments &arguments)
{
    join_block<Rule>(total);
    if (threadIdx.x != 0)
        return;
    if (gridDim.x == 1)
        Rule::finish(arguments.out, total);
    else
        arguments.totals[blockIdx.x] = total;
}

/* Takes `count` vectors of N elements, from element `first` on. The blocks take turns. */
template <class Rule, class Second, int N>
__device__ void take_vectors(uni20__total &total, const uni20__reduce_line &line, int64_t first,
                             int64_t count)
{
    using T = typename Rule::Type;
    using Values = Vector<T, N>;
    constexpr int batch = UNI20__REDUCE_BATCH * (sizeof(Values) < UNI20__VECTOR_BYTES ? 2 : 1);
    constexpr int64_t turn = batch * UNI20__REDUCE_THREADS;
    UNI20__ROLLED
    for (int64_t start = blockIdx.x * turn + threadIdx.x; start < count;
         start += gridDim.x * turn) {
        Values x[batch] = {};
        Vector<Second, N> y[batch] = {};
#pragma unroll
        for (int r = 0; r < batch; ++r) {
            const int64_t index = start + r * UNI20__REDUCE_THREADS;
            const auto address = [&](int k) {
                return line.arguments.data[k] + (first + index * N) * line.axis.strides[k];
            };
            if (index < count)
                x[r] = *reinterpret_cast<const Values *>(address(0));
            if (Rule::inputs > 1 && index < count)
                y[r] = *reinterpret_cast<const Vector<Second, N> *>(address(1));
        }
#pragma unroll
        for (int r = 0; r < batch; ++r)
            for (int i = 0; i < N; ++i)
                Rule::take(&total, x[r].lanes[i], T{y[r].lanes[i]}, line.arguments.conjugate);
    }
}

template <class Rule, class Second>
__global__ void __launch_bounds__(UNI20__REDUCE_THREADS)
    reduce_line(const __grid_constant__ uni20__reduce_line line)
{
    constexpr int n = UNI20__VECTOR_BYTES / sizeof(typename Rule::Type);
    uni20__total total{};
    const int64_t vectors = n > 1 && line.packed ? line.axis.extent / n : 0;
    take_vectors<Rule, Second, n>(total, line, 0, vectors);
    take_vectors<Rule, Second, 1>(total, line, vectors * n, line.axis.extent - vectors * n);
    deliver<Rule>(total, line.arguments);
}

/* The first input goes straight to registers, and the second meets it through shared memory. */
template <class Rule, class Second>
__global__ void __launch_bounds__(UNI20__REDUCE_THREADS)
    reduce_tiles(const __grid_constant__ uni20__reduce_tiles params)
{
    using T = typename Rule::Type;
    extern __shared__ __align__(UNI20__VECTOR_BYTES) char shared[];
    const uni20__reduce_arguments &arguments = params.arguments;
    uni20__total total{};
    for (uint32_t number = blockIdx.x; number < params.grid.tiles; number += gridDim.x) {
        const Tile<Rule::inputs> tile(params.grid, params.walks, number);
        if constexpr (Rule::inputs > 1)
            tile.template stage<Second>(1, arguments.data[1], shared);
        finish_copies();
        tile.walk(0, arguments.data[0], [&](Element element) {
            /* A load that always happens can start before the one above it has been used. */
            const T x =
                *reinterpret_cast<const T *>(element.exists ? element.address : arguments.data[0]);
            T y{};
            if constexpr (Rule::inputs > 1)
                y = T{tile.template staged<Second>(1, shared, element)};
            Rule::take(&total, element.exists ? x : T{}, element.exists ? y : T{},
                       arguments.conjugate);
        });
    }
    deliver<Rule>(total, arguments);
}

template <class Rule>
__global__ void __launch_bounds__(UNI20__REDUCE_THREADS)
    reduce_totals(const __grid_constant__ uni20__reduce_arguments arguments)
{
    uni20__total total{};
#pragma unroll 8
    for (unsigned block = threadIdx.x; block < arguments.blocks; block += UNI20__REDUCE_THREADS)
        Rule::join(&total, arguments.totals[block]);
    deliver<Rule>(total, arguments);
}

} // namespace uni20

#endif
