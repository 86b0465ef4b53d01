/* The kernels of uni20_sample(). A warp takes a leaf, a node or a draw. `Rule` is the norm's, as in
 * reduce.cuh. */
#ifndef UNI20_KERNELS_MEASURE_SAMPLE_CUH
#define UNI20_KERNELS_MEASURE_SAMPLE_CUH

#include "kernels/measure/rows.cuh"
#include "kernels/reduce/reduce.cuh"
#include "ops/measure/sample.h"

namespace uni20
{

static_assert(UNI20__SAMPLE_FAN == row_lanes, "a warp takes a node's children at once");

template <class Rule>
__global__ void __launch_bounds__(UNI20__ROW_THREADS)
    sample_weigh(const __grid_constant__ uni20__sampling sampling)
{
    using T = typename Rule::Type;
    const uni20__sum_offsets *table = make_row_table(sampling.rows);
    for (int leaf = grid_warp(); leaf < sampling.levels[0].count; leaf += grid_warps()) {
        uni20__total total{};
        visit_rows<T>(sampling.rows, table, leaf * sampling.leaf_rows,
                      uni20__leaf_end(&sampling, leaf), 1,
                      [&](const uni20__row &, const T *values) {
#pragma unroll
                          for (int r = 0; r < row_batch; ++r)
                              Rule::take(&total, values[r], values[r], nullptr);
                          return false;
                      });
        join_lanes<Rule>(total, row_lanes);
        if (row_lane() == 0)
            sampling.levels[0].nodes[leaf] = total;
    }
}

/* The thread's child of a node in the level above. */
__device__ inline uni20__total child_of(const uni20__sample_level &children, int node)
{
    const int child = node * UNI20__SAMPLE_FAN + row_lane();
    return child < children.count ? children.nodes[child] : uni20__total{};
}

struct TwoLevels {
    uni20__sample_level children, parents;
};

template <class Rule>
__global__ void __launch_bounds__(UNI20__ROW_THREADS) sample_join(const TwoLevels levels)
{
    for (int node = grid_warp(); node < levels.parents.count; node += grid_warps()) {
        uni20__total total = child_of(levels.children, node);
        join_lanes<Rule>(total, row_lanes);
        if (row_lane() == 0)
            levels.parents.nodes[node] = total;
    }
}

struct Choice {
    int lane;    /* the first to pass the target, or else the last that is drawable, or else -1 */
    bool passes; /* the target */
    double before, all; /* the weights of the lanes before it, and of all */
};

/* Chooses among the totals of a warp's threads. */
__device__ inline Choice choose(uni20__total own, uni20__total root, double target)
{
    double running = uni20__sample_weight(own, root);
#pragma unroll
    for (int distance = 1; distance < row_lanes; distance *= 2) {
        const double earlier = __shfl_up_sync(~0U, running, distance);
        running += row_lane() >= distance ? earlier : 0;
    }
    const unsigned drawable = __ballot_sync(~0U, uni20__is_drawable(own));
    const unsigned passing = __ballot_sync(~0U, running > target) & drawable;
    const int lane = passing ? __ffs(passing) - 1 : row_lanes - 1 - __clz(drawable);
    const double before = __shfl_sync(~0U, running, max(lane - 1, 0));
    return {lane, passing != 0, lane > 0 ? before : 0, __shfl_sync(~0U, running, row_lanes - 1)};
}

template <class Rule>
__device__ int64_t draw_index(const uni20__sampling &sampling, const uni20__sum_offsets *table,
                              uni20__total root, double target)
{
    using T = typename Rule::Type;
    int node = 0;
    UNI20__ROLLED
    for (int level = sampling.height - 1; level >= 0; --level) {
        const Choice choice = choose(child_of(sampling.levels[level], node), root, target);
        node = node * UNI20__SAMPLE_FAN + choice.lane;
        target -= choice.before;
    }
    int64_t index = 0;
    visit_rows<T>(sampling.rows, table, node * sampling.leaf_rows, uni20__leaf_end(&sampling, node),
                  1, [&](const uni20__row &row, const T *values) {
#pragma unroll
                      for (int r = 0; r < row_batch; ++r) {
                          uni20__total square{};
                          Rule::take(&square, values[r], values[r], nullptr);
                          const Choice choice = choose(square, root, target);
                          if (choice.lane >= 0)
                              index = row.index + table[r * row_lanes + choice.lane].to;
                          if (choice.passes)
                              return true;
                          target -= choice.all;
                      }
                      return false;
                  });
    return index;
}

template <class Rule>
__global__ void __launch_bounds__(UNI20__ROW_THREADS)
    sample_draw(const __grid_constant__ uni20__sampling sampling)
{
    const uni20__sum_offsets *table = make_row_table(sampling.rows);
    const uni20__total root = sampling.levels[sampling.height].nodes[0];
    const int obstacle = uni20__sample_obstacle(root);
    for (int64_t draw = grid_warp(); draw < sampling.count; draw += grid_warps()) {
        const double target = uni20__sample_target(sampling.seed, draw, root);
        const int64_t index = obstacle ? obstacle : draw_index<Rule>(sampling, table, root, target);
        if (row_lane() == 0)
            sampling.draws[draw] = index;
    }
}

} // namespace uni20

#endif
