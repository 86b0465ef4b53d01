/* The two kernels of a fused contraction. `Steps` has one dtype's loads, stores and arithmetic. */
#ifndef UNI20_KERNELS_CONTRACT_CUH
#define UNI20_KERNELS_CONTRACT_CUH

#include "linalg/contract/fused_params.h"

namespace uni20
{

/* Enough rows that a thread has some 128 bytes of loads in flight. */
template <class T, int Depth>
constexpr int rows_per_thread = Depth * sizeof(T) <= 32   ? 4
                                : Depth * sizeof(T) <= 64 ? 2
                                                          : 1;

/* A block's columns of the narrow input, with zeros beyond the last term. */
template <class Steps, int Depth> struct NarrowColumns {
    using T = typename Steps::Type;
    alignas(UNI20__VECTOR_BYTES) T values[UNI20__FUSED_COLUMNS][Depth];
    int64_t out_offsets[UNI20__FUSED_COLUMNS];

    __device__ void load(const uni20__fused &params, int64_t narrow_offset, int64_t first,
                         int count)
    {
        const int column = threadIdx.x % UNI20__FUSED_COLUMNS;
        if (column >= count)
            return;
        const uni20__fused_offsets at =
            uni20__fused_locate(&params, &params.columns, first + column, {{0, 0, narrow_offset}});
        if (threadIdx.x < UNI20__FUSED_COLUMNS)
            out_offsets[column] = at.of[UNI20__FUSED_OUT];
        constexpr int step = UNI20__FUSED_THREADS / UNI20__FUSED_COLUMNS;
#pragma unroll
        for (int base = 0; base < Depth; base += step) {
            const int k = base + threadIdx.x / UNI20__FUSED_COLUMNS;
            if (k < Depth)
                values[column][k] = k < params.depth ? Steps::narrow(params, at, k) : T{};
        }
    }
};

/* A thread reads all the terms of its rows into registers, and then writes their columns one by
 * one. So the wide input is read once, and the output may be that very tensor. */
template <class Steps, int Depth>
__global__ void __launch_bounds__(UNI20__FUSED_THREADS)
    contract_rows(const __grid_constant__ uni20__fused params)
{
    using T = typename Steps::Type;
    constexpr int rows = rows_per_thread<T, Depth>;
    __shared__ NarrowColumns<Steps, Depth> narrow;

    const uint32_t tile = blockIdx.x / params.column_blocks, batch = tile / params.row_blocks;
    const int64_t first_column =
        int64_t{blockIdx.x - tile * params.column_blocks} * UNI20__FUSED_COLUMNS;
    const int64_t first_row =
        int64_t{tile - batch * params.row_blocks} * (rows * UNI20__FUSED_THREADS) + threadIdx.x;
    const uni20__fused_offsets base = uni20__fused_locate(&params, &params.batch, batch, {});

    T wide[rows][Depth];
    int64_t out_offsets[rows];
    bool inside[rows];
#pragma unroll
    for (int r = 0; r < rows; ++r) {
        const int64_t row = first_row + r * UNI20__FUSED_THREADS;
        inside[r] = row < params.rows.size;
        const uni20__fused_offsets at =
            uni20__fused_locate(&params, &params.rows, inside[r] ? row : 0, base);
        out_offsets[r] = at.of[UNI20__FUSED_OUT];
#pragma unroll
        for (int k = 0; k < Depth; ++k)
            wide[r][k] = inside[r] && k < params.depth ? Steps::wide(params, at, k) : T{};
    }

    const int64_t left = params.columns.size - first_column;
    const int columns = left < UNI20__FUSED_COLUMNS ? int(left) : UNI20__FUSED_COLUMNS;
    narrow.load(params, base.of[UNI20__FUSED_NARROW], first_column, columns);
    const T alpha = Steps::scalar(params, 0), beta = Steps::scalar(params, 1);
    __syncthreads();
    if (!inside[0])
        return;

#pragma unroll 2
    for (int column = 0; column < columns; ++column) {
        T sums[rows] = {};
#pragma unroll
        for (int k = 0; k < Depth; ++k)
#pragma unroll
            for (int r = 0; r < rows; ++r)
                sums[r] = Steps::multiply_add(wide[r][k], narrow.values[column][k], sums[r]);
#pragma unroll
        for (int r = 0; r < rows; ++r)
            if (inside[r])
                Steps::store(params, out_offsets[r] + narrow.out_offsets[column], alpha, sums[r],
                             beta);
    }
}

/* A thread for each element of the output, for products too small to share anything. */
template <class Steps>
__global__ void __launch_bounds__(UNI20__FUSED_THREADS)
    contract_points(const __grid_constant__ uni20__fused params)
{
    const int64_t index = int64_t{blockIdx.x} * UNI20__FUSED_THREADS + threadIdx.x;
    if (index >= params.batch.size)
        return;
    const uni20__fused_offsets at = uni20__fused_locate(&params, &params.batch, index, {});
    typename Steps::Type sum{};
#pragma unroll 4
    for (int k = 0; k < params.depth; ++k)
        sum = Steps::multiply_add(Steps::wide(params, at, k), Steps::narrow(params, at, k), sum);
    Steps::store(params, at.of[UNI20__FUSED_OUT], Steps::scalar(params, 0), sum,
                 Steps::scalar(params, 1));
}

} // namespace uni20

#endif
