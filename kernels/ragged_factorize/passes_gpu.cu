/* The passes over a list of factorizations, with a warp for each team. */
#include "linalg/ragged_factorize/passes.h"

/* The last task that begins at or before a team. */
static __device__ int64_t task_of(const uni20__factor_params &list, int64_t team)
{
    int64_t low = 0;
    for (int64_t count = list.count; count > 1; count -= count / 2)
        low += list.tasks[low + count / 2].first_team <= team ? count / 2 : 0;
    return low;
}

/* UNI20__CONCLUDE has one team for each task. */
template <uni20__pass pass>
static __global__ void __launch_bounds__(UNI20__PASS_THREADS)
    factor_pass(const __grid_constant__ uni20__factor_params list)
{
    const int64_t own =
        (blockIdx.x * int64_t{UNI20__PASS_THREADS} + threadIdx.x) / UNI20__PASS_LANES;
    constexpr bool single = pass == UNI20__CONCLUDE;
    if (own >= (single ? list.count : list.teams))
        return;
    const int64_t number = single ? own : task_of(list, own);
    uni20__factor_task *task = &list.tasks[number];
    const int64_t end = number + 1 < list.count ? task[1].first_team : list.teams;
    const uni20__share share = {&list,
                                task,
                                &list.verdicts[number],
                                {int(threadIdx.x % UNI20__PASS_LANES), UNI20__PASS_LANES, ~0U},
                                single ? 0 : int(own - task->first_team),
                                single ? 1 : int(end - task->first_team)};
    uni20__pass_run(pass, &share);
}

const void *const uni20__pass_kernels[UNI20__PASSES] = {
    (const void *)factor_pass<UNI20__MEASURE>,  (const void *)factor_pass<UNI20__LOAD>,
    (const void *)factor_pass<UNI20__CONCLUDE>, (const void *)factor_pass<UNI20__EXPAND>,
    (const void *)factor_pass<UNI20__SURVEY>,   (const void *)factor_pass<UNI20__GAUGE>,
    (const void *)factor_pass<UNI20__STORE>};
