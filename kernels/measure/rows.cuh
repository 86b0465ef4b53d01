/* Reading the rows of rows.h, a warp to a row. */
#ifndef UNI20_KERNELS_MEASURE_ROWS_CUH
#define UNI20_KERNELS_MEASURE_ROWS_CUH

#include "ops/measure/rows.h"

namespace uni20
{

constexpr int row_lanes = UNI20__ROW_THREADS / UNI20__ROW_WARPS;
constexpr int row_batch = UNI20__ROW_LENGTH / row_lanes; /* a thread's elements of a row */

__device__ inline int row_lane()
{
    return threadIdx.x % row_lanes;
}

/* The warp's number in the grid, and how many there are. */
__device__ inline int grid_warp()
{
    return blockIdx.x * UNI20__ROW_WARPS + threadIdx.x / row_lanes;
}

__device__ inline int grid_warps()
{
    return gridDim.x * UNI20__ROW_WARPS;
}

/* The whole block calls it, once. */
__device__ inline const uni20__sum_offsets *make_row_table(const uni20__rows &rows)
{
    __shared__ uni20__sum_offsets table[UNI20__ROW_LENGTH];
    uni20__row_table_fill(table, &rows, threadIdx.x, UNI20__ROW_THREADS);
    __syncthreads();
    return table;
}

/* The place in its row of a thread's r-th element. */
__device__ inline int row_position(int r)
{
    return r * row_lanes + row_lane();
}

/* Calls `visit(row, values)` for every `step`-th row from `first` up to `end`, until that gives
 * true. Values past the row's end are zero. The threads of the warp find a row each, and then tell
 * each other. */
template <class T, class Visit>
__device__ void visit_rows(const uni20__rows &rows, const uni20__sum_offsets *table, int64_t first,
                           int64_t end, int step, Visit visit)
{
    uni20__row own{};
    UNI20__ROLLED
    for (int turn = 0; first < end; first += step, turn = (turn + 1) % row_lanes) {
        if (turn == 0)
            own = uni20__row_at(&rows, min(first + int64_t{step} * row_lane(), end - 1));
        const uni20__row row = {rows.data + __shfl_sync(~0U, own.data - rows.data, turn),
                                __shfl_sync(~0U, own.index, turn),
                                __shfl_sync(~0U, own.length, turn)};
        T values[row_batch] = {};
#pragma unroll
        for (int r = 0; r < row_batch; ++r)
            if (row_position(r) < row.length)
                values[r] = *reinterpret_cast<const T *>(row.data + table[row_position(r)].from);
        if (visit(row, values))
            return;
    }
}

} // namespace uni20

#endif
