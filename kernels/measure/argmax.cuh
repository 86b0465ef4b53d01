/* The kernel of uni20_argmax_abs(). `Rule` is that of the largest magnitude, as in reduce.cuh. */
#ifndef UNI20_KERNELS_MEASURE_ARGMAX_CUH
#define UNI20_KERNELS_MEASURE_ARGMAX_CUH

#include "kernels/measure/rows.cuh"
#include "ops/measure/argmax.h"
#include "ops/reduce/reduce_params.h"

namespace uni20
{

template <class Rule>
__global__ void __launch_bounds__(UNI20__ROW_THREADS)
    argmax(const __grid_constant__ uni20__argmax params)
{
    using T = typename Rule::Type;
    __shared__ uni20__peak warps[UNI20__ROW_WARPS];
    const uni20__sum_offsets *table = make_row_table(params.rows);
    uni20__peak peak = uni20__no_peak();
    visit_rows<T>(params.rows, table, grid_warp(), params.rows.count, grid_warps(),
                  [&](const uni20__row &row, const T *values) {
#pragma unroll
                      for (int r = 0; r < row_batch; ++r) {
                          uni20__total magnitude{};
                          Rule::take(&magnitude, values[r], values[r], nullptr);
                          uni20__peak candidate = uni20__peak_of(magnitude.parts[0], row.index);
                          if (candidate.height >= peak.height && row_position(r) < row.length) {
                              candidate.index += table[row_position(r)].to;
                              peak = uni20__higher_peak(peak, candidate);
                          }
                      }
                      return false;
                  });
    for (int distance = row_lanes / 2; distance > 0; distance /= 2)
        peak = uni20__higher_peak(peak, {__shfl_xor_sync(~0U, peak.height, distance),
                                         __shfl_xor_sync(~0U, peak.index, distance)});
    if (row_lane() == 0)
        warps[threadIdx.x / row_lanes] = peak;
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    for (const uni20__peak &other : warps)
        peak = uni20__higher_peak(peak, other);
    params.peaks[blockIdx.x] = peak;
}

} // namespace uni20

#endif
