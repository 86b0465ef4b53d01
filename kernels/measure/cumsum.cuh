/* The kernels of a cumulative sum, for a plan from cumsum.h. `Rule` is the sum's, as in reduce.cuh.
 */
#ifndef UNI20_KERNELS_MEASURE_CUMSUM_CUH
#define UNI20_KERNELS_MEASURE_CUMSUM_CUH

#include "ops/measure/cumsum.h"
#include "ops/reduce/reduce_params.h"

namespace uni20
{

constexpr int cumsum_lanes = 1 << UNI20__SUM_WARP_BITS;

/* A thread's part in a task: `Lines` lines, and at each turn `turn_length` positions of each. */
template <class Rule, int Lines> struct CumsumShare {
    using T = typename Rule::Type;
    static constexpr int turn_length = UNI20__CUMSUM_BATCH / Lines;

    const uni20__cumsum_pass &pass;
    int lanes, lane; /* of those that share a line */
    int64_t segment, begin, end, lines[Lines];
    uni20__sum_offsets at[Lines];

    __device__ CumsumShare(const uni20__cumsum_pass &plan, uint64_t task) : pass(plan)
    {
        const int place = threadIdx.x % cumsum_lanes, low = (1 << pass.line_bits) - 1;
        const int member = (place & low) | (place >> pass.position_bits & ~low);
        lanes = 1 << pass.position_bits;
        lane = place >> pass.line_bits & (lanes - 1);
        const int64_t group = uni20__take_index64(&task, &pass.groups);
        segment = task;
        begin = segment * pass.segment_length;
        end = min(begin + pass.segment_length, pass.length);
#pragma unroll
        for (int k = 0; k < Lines; ++k) {
            lines[k] = (group * Lines + k) * (cumsum_lanes >> pass.position_bits) + member;
            at[k] = uni20__sum_locate(pass.axes, 0, pass.rank, lines[k]);
        }
    }

    /* Calls `visit(k, r, position)` for each of its elements in the turn from `start` on. */
    template <class Visit> __device__ void each(int64_t start, Visit visit) const
    {
#pragma unroll
        for (int k = 0; k < Lines; ++k)
#pragma unroll
            for (int r = 0; r < turn_length; ++r)
                if (lines[k] < pass.lines && start + r * lanes + lane < end)
                    visit(k, r, start + r * lanes + lane);
    }

    /* Gives a total for each element of a turn, which is zero if the element does not exist. */
    __device__ void load(uni20__total (&totals)[Lines][turn_length], int64_t start) const
    {
        T values[Lines][turn_length] = {};
        each(start, [&](int k, int r, int64_t position) {
            values[k][r] =
                *reinterpret_cast<const T *>(pass.from + at[k].from + position * pass.step.from);
        });
#pragma unroll
        for (int k = 0; k < Lines; ++k)
#pragma unroll
            for (int r = 0; r < turn_length; ++r) {
                totals[k][r] = uni20__total{};
                Rule::take(&totals[k][r], values[k][r], values[k][r], &pass.conjugate);
            }
    }

    /* Adds the total of the lane that is `distance` before this one on its line, if there is one.
     */
    __device__ void add_earlier(uni20__total &total, int distance) const
    {
        for (int i = 0; i < Rule::parts; ++i) {
            const double earlier = __shfl_up_sync(~0U, total.parts[i], distance << pass.line_bits);
            if (lane >= distance)
                total.parts[i] += earlier;
        }
    }

    /* Where the total of one of line k's segments is kept. */
    __device__ double *kept(int64_t of_segment, int k) const
    {
        return pass.totals + (of_segment * pass.lines + lines[k]) * Rule::parts;
    }
};

template <class Visit> __device__ void each_cumsum_task(const uni20__cumsum_pass &pass, Visit visit)
{
    UNI20__ROLLED
    for (uint64_t task = blockIdx.x * UNI20__CUMSUM_WARPS + threadIdx.x / cumsum_lanes;
         task < pass.groups.value * pass.segments; task += gridDim.x * UNI20__CUMSUM_WARPS)
        visit(task);
}

/* Lines that have segments are long, so a thread has one of them. */
template <class Rule>
__global__ void __launch_bounds__(UNI20__CUMSUM_THREADS)
    cumsum_totals(const __grid_constant__ uni20__cumsum_pass pass)
{
    each_cumsum_task(pass, [&](uint64_t task) {
        const CumsumShare<Rule, 1> share(pass, task);
        uni20__total total{}, terms[1][UNI20__CUMSUM_BATCH];
        UNI20__ROLLED
        for (int64_t start = share.begin; start < share.end;
             start += UNI20__CUMSUM_BATCH * share.lanes) {
            share.load(terms, start);
#pragma unroll
            for (int r = 0; r < UNI20__CUMSUM_BATCH; ++r)
                Rule::join(&total, terms[0][r]);
        }
        for (int distance = 1; distance < share.lanes; distance *= 2)
            share.add_earlier(total, distance);
        if (share.lines[0] < pass.lines && share.lane == share.lanes - 1)
            for (int i = 0; i < Rule::parts; ++i)
                share.kept(share.segment, 0)[i] = total.parts[i];
    });
}

/* A thread writes only the elements that it has read, so the output may be the input. */
template <class Rule, int depth>
__global__ void __launch_bounds__(UNI20__CUMSUM_THREADS)
    cumsum(const __grid_constant__ uni20__cumsum_pass pass)
{
    constexpr int length = 2 << depth, lines = UNI20__CUMSUM_BATCH / length;
    each_cumsum_task(pass, [&](uint64_t task) {
        const CumsumShare<Rule, lines> share(pass, task);
        const int last_lane = threadIdx.x % cumsum_lanes | (share.lanes - 1) << pass.line_bits;
        uni20__total carries[lines] = {}, sums[lines][length];
        if (lines == 1 && share.segment > 0 && share.lines[0] < pass.lines)
            for (int i = 0; i < Rule::parts; ++i)
                carries[0].parts[i] = share.kept(share.segment - 1, 0)[i];
        UNI20__ROLLED
        for (int64_t start = share.begin; start < share.end; start += length * share.lanes) {
            share.load(sums, start);
            UNI20__ROLLED
            for (int distance = 1; distance < share.lanes; distance *= 2)
#pragma unroll
                for (int n = 0; n < UNI20__CUMSUM_BATCH; ++n)
                    share.add_earlier(sums[n / length][n % length], distance);
#pragma unroll
            for (int n = 0; n < UNI20__CUMSUM_BATCH; ++n) {
                uni20__total &sum = sums[n / length][n % length], &carry = carries[n / length];
                Rule::join(&sum, carry);
                for (int i = 0; i < Rule::parts; ++i)
                    carry.parts[i] = __shfl_sync(~0U, sum.parts[i], last_lane);
            }
            share.each(start, [&](int k, int r, int64_t position) {
                typename Rule::Type value;
                Rule::finish(&value, sums[k][r]);
                *reinterpret_cast<typename Rule::Type *>(pass.to + share.at[k].to +
                                                         position * pass.step.to) = value;
            });
            if constexpr (lines > 1)
                break; /* such lines are one turn long */
        }
    });
}

} // namespace uni20

#endif
