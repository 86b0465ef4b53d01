/* The Krylov routines as kernels. Extending the basis is one cooperative launch, whose blocks meet
 * after each sweep. A projected problem is solved by one block. */
#include <cooperative_groups.h>

#include "krylov/advance.h"
#include "krylov/passes.h"
#include "krylov/ritz.h"

constexpr int warp_threads = 32;
constexpr int extend_warps = UNI20__EXTEND_THREADS / warp_threads;
static_assert(extend_warps == warp_threads, "a warp adds up one term from each warp");

INLINED double sum_over_warp(double term)
{
    for (int distance = warp_threads / 2; distance > 0; distance /= 2)
        term += __shfl_xor_sync(~0U, term, distance);
    return term;
}

INLINED void sum_over_lanes(double *sums, const double *terms, int count)
{
    __shared__ double by_warp[GROUP + 2][extend_warps], joined[GROUP + 2];
    const int warp = LANE / warp_threads, lane = LANE % warp_threads;
    UNROLLED
    for (int k = 0; k < GROUP + 2; ++k)
        if (k < count || k >= GROUP) {
            const double sum = sum_over_warp(terms[k]);
            if (lane == 0)
                by_warp[k][warp] = sum;
        }
    MEET();
    if (warp < count || (warp >= GROUP && warp < GROUP + 2)) {
        const double sum = sum_over_warp(by_warp[warp][lane]);
        if (lane == 0)
            joined[warp] = sum;
    }
    MEET();
    UNROLLED
    for (int k = 0; k < GROUP + 2; ++k)
        sums[k] = LANE == 0 && (k < count || k >= GROUP) ? joined[k] : 0;
}

INLINED void sum_over_teams(number *latest, const number *sums, int length)
{
    if (TEAMS > 1)
        cooperative_groups::this_grid().sync();
    else
        MEET();
    for (int j = LANE / warp_threads; j < length; j += extend_warps) {
        number sum = real_number(0);
        for (int team = LANE % warp_threads; team < TEAMS; team += warp_threads)
            sum = uni20__add_c128(sum, sums[team * length + j]);
        sum = uni20__make_c128(sum_over_warp(sum.re), sum_over_warp(sum.im));
        if (LANE % warp_threads == 0)
            latest[j] = sum;
    }
    MEET();
}

/* These are not in an unnamed namespace, where nvcc would still make their stubs global symbols. */

template <uni20_dtype dtype>
static __global__ void __launch_bounds__(UNI20__EXTEND_THREADS)
    krylov_extend(const __grid_constant__ uni20__krylov_extend task)
{
    __shared__ extension memory;
    extend(&task, &memory, dtype);
}

static __global__ void __launch_bounds__(UNI20__COMBINE_THREADS)
    krylov_combine(const __grid_constant__ uni20__krylov_combine task)
{
    __shared__ number tile[UNI20__COMBINE_TILE];
    combine(&task, tile);
}

static __global__ void __launch_bounds__(UNI20__PROJECTED_MOST_THREADS)
    krylov_ritz(const __grid_constant__ uni20__krylov_ritz task)
{
    extern __shared__ number matrices[];
    solve_ritz(&task, matrices);
}

static __global__ void __launch_bounds__(UNI20__PROJECTED_MOST_THREADS)
    krylov_advance(const __grid_constant__ uni20__krylov_advance task)
{
    extern __shared__ number matrices[];
    advance(&task, matrices);
}

const uni20__krylov_kernels uni20__krylov_gpu = {
    {(const void *)krylov_extend<UNI20_F32>, (const void *)krylov_extend<UNI20_F64>,
     (const void *)krylov_extend<UNI20_C64>, (const void *)krylov_extend<UNI20_C128>},
    (const void *)krylov_combine,
    (const void *)krylov_ritz,
    (const void *)krylov_advance};
