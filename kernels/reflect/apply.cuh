/* The kernel that applies all of a job's panels, from the last to the first, to one slab of c.
 *
 * A panel adds V X to the slab, where X = -T V^H c. One pass down the slab does that, and also
 * finds V^H c for the next panel. The slab stays in global memory, where the caches hold it, so it
 * may have any height. */
#ifndef UNI20_KERNELS_REFLECT_APPLY_CUH
#define UNI20_KERNELS_REFLECT_APPLY_CUH

#include "kernels/reflect/panel.cuh"

namespace uni20::reflect
{

/* Column n of a product stands for item interleaved(n) of eight. The columns 2 t and 2 t + 1 that a
 * thread gets are then the items t and t + 4, which it must have of a first factor. */
__device__ inline int interleaved(int n)
{
    return n / 2 + n % 2 * 4;
}

template <class T> struct Slab {
    T *c;
    int64_t ldc, rows;
    int columns;
    Rows mine;

    /* Calls visit(i, element) for the thread's elements of the eight rows from `top`. */
    template <class Visit> __device__ void for_each(int64_t top, Visit visit) const
    {
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            const int64_t row = top + lane_in_group() + i % 2 * 4;
            const int column = lane_group() + i / 2 * 8;
            if (row < rows && column < columns)
                visit(i, c[row + column * ldc]);
        }
    }

    __device__ void set_to_identity(int64_t first_column) const
    {
        for (int64_t top = mine.own; top < rows; top += mine.leap)
            for_each(top, [&](int i, T &element) {
                const int64_t row = top + lane_in_group() + i % 2 * 4;
                element = T{static_cast<Real<T>>(row == first_column + lane_group() + i / 2 * 8)};
            });
    }

    /* Asks the L2 cache for a row that a later turn of a pass reads. */
    template <bool Projects> __device__ void prefetch(const Reflectors<T> &next, int64_t row) const
    {
        const int lane = threadIdx.x % 32;
        if (row >= rows)
            return;
        if (lane < columns)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(c + row + lane * ldc));
        if (Projects && lane < next.width)
            asm volatile("prefetch.global.L2 [%0];" ::"l"(next.v + row + lane * next.ldv));
    }

    /* Adds V X for `last`, and then adds this warp's share of V^H c for `next` to `w`. */
    template <bool Adds, bool Projects>
    __device__ void pass(const Reflectors<T> &last, const Coefficients<T> &x,
                         const Reflectors<T> &next, Coefficients<T> &w) const
    {
        for (int64_t top = mine.from(Projects ? next.first : last.first); top < rows;
             top += mine.leap) {
            prefetch<Projects>(next, top + 2 * mine.leap + 7);
            Work<T> part[4] = {}, u[pieces<T>][2], v[pieces<T>][2];
            for_each(top, [&](int i, const T &element) { part[i] = converted<Work<T>>(element); });
            if constexpr (Projects)
                next.load_conjugates(u, top);
            if (Adds && top >= last.first) {
#pragma unroll
                for (int i = 0; i < pieces<T> * 2; ++i)
                    v[i / 2][i % 2] =
                        last(top + interleaved(lane_group()), 4 * i + lane_in_group());
#pragma unroll
                for (int q = 0; q < pieces<T>; ++q)
                    mma(part, {x[q][0], x[q][2], x[q][1], x[q][3]}, v[q]);
                for_each(top, [&](int i, T &element) { element = converted<T>(part[i]); });
            }
            if constexpr (Projects)
#pragma unroll
                for (int q = 0; q < pieces<T>; ++q)
                    mma(w[q], {part[0], part[2], part[1], part[3]}, u[q]);
        }
    }
};

/* Turns the warps' shares of V^H c into X. */
template <class T> struct Solver {
    SharedCoefficients<T> w, x;
    T factor[panel_width<T> * (panel_width<T> + 1) / 2];

    __device__ void fetch(const Reflectors<T> &panel)
    {
        for (int i = threadIdx.x; i < uni20__reflect_triangle(panel.width); i += blockDim.x)
            start_copy(&factor[i], &panel.factor[i]);
        commit_copies();
    }

    /* Leaves the share zero, for the next panel. */
    __device__ void solve(Coefficients<T> &result, Coefficients<T> &share, int width)
    {
        const int lane = threadIdx.x % 32;
        await_copies<0>();
        sum_over_warps<T>(w, share);
        for (int q = threadIdx.x / 32; q < pieces<T>; q += blockDim.x / 32) {
            const int row = 8 * q + interleaved(lane_group());
            const auto negated = [&](int column) {
                return row <= column && column < width
                           ? -converted<Work<T>>(factor[column * (column + 1) / 2 + row])
                           : Work<T>{0};
            };
            Work<T> piece[4] = {};
            for (int l = q; 8 * l < width; ++l) {
                const int column = 8 * l + 2 * lane_in_group();
                mma(piece,
                    {w[4 * l][lane], w[4 * l + 2][lane], w[4 * l + 1][lane], w[4 * l + 3][lane]},
                    {negated(column), negated(column + 1)});
            }
#pragma unroll
            for (int i = 0; i < 4; ++i)
                x[4 * q + i][lane] = piece[i];
        }
        __syncthreads();
#pragma unroll
        for (int i = 0; i < pieces<T> * 4; ++i) {
            result[i / 4][i % 4] = x[i][lane];
            share[i / 4][i % 4] = {};
        }
    }
};

template <class T>
__global__ void __launch_bounds__(most_threads)
    apply(const __grid_constant__ uni20__reflect_params params)
{
    __shared__ Uninitialized<Solver<T>> solver_room;
    Solver<T> &solver = solver_room.get();
    const uni20__reflect_task task = params.tasks[blockIdx.x];
    const uni20__reflect_entry entry = params.entries[task.entry];
    const uni20__reflect_job &job = entry.job;
    const int64_t first = int64_t{task.index} * slab;
    const Slab<T> c{static_cast<T *>(job.c) + first * job.ldc, job.ldc, job.rows,
                    clipped(job.columns - first, slab), Rows(task)};
    if (job.identity && params.step == 0)
        c.set_to_identity(first);

    /* A column of the identity is not changed by the reflectors that start below its one. */
    const int64_t count = job.identity && first + slab < job.count ? first + slab : job.count;
    const int64_t panels = (count + panel_width<T> - 1) / panel_width<T>;
    if (count == 0 || params.step > panels)
        return;

    /* Each turn applies panel `left`, if there is one, and projects on the panel before it. */
    const Parts<T> shared(params, task);
    int64_t left = panels - params.step;
    Coefficients<T> x = {}, w = {};
    if (params.step > 0) {
        solver.fetch(Reflectors<T>(entry, left));
        shared.collect(w, (params.step - 1) % 2);
    }
    for (;; --left) {
        const Reflectors<T> last(entry, left), next(entry, left - 1);
        if (left < panels)
            solver.solve(x, w, last.width);
        if (left == 0)
            return c.template pass<true, false>(last, x, last, w);
        if (task.sharers == 1)
            solver.fetch(next);
        if (left < panels)
            c.template pass<true, true>(last, x, next, w);
        else
            c.template pass<false, true>(next, x, next, w);
        if (task.sharers > 1) {
            sum_over_warps<T>(solver.w, w);
            return shared.leave(params.step % 2, solver.w);
        }
    }
}

} // namespace uni20::reflect

#endif
