/* The kernel that finds the triangular factor T of each panel. */
#ifndef UNI20_KERNELS_REFLECT_FACTOR_CUH
#define UNI20_KERNELS_REFLECT_FACTOR_CUH

#include "kernels/reflect/panel.cuh"

namespace uni20::reflect
{

/* V^H V, a slab of columns at a time. */
template <class T> struct Gram {
    static constexpr int slabs = panel_width<T> / slab;
    SharedCoefficients<T> parts[slabs];

    __device__ Work<T> operator()(int i, int j) const
    {
        return parts[j / slab][i / 8 * 4 + j % slab / 8 * 2 + i % 2][j % 8 * 4 + i % 8 / 2];
    }

    /* False if it is for a later launch to add up the parts. */
    __device__ bool find(const Reflectors<T> &panel, const uni20__reflect_params &params,
                         const uni20__reflect_task &task)
    {
        const Rows mine(task);
        const Parts<T> shared(params, task);
        Coefficients<T> shares[slabs] = {};
        for (int64_t top = mine.from(panel.first); params.step == 0 && top < panel.rows;
             top += mine.leap) {
            Work<T> u[pieces<T>][2];
            panel.load_conjugates(u, top);
#pragma unroll
            for (int s = 0; s < slabs; ++s)
#pragma unroll
                for (int q = 0; q < 2 * s + 2; ++q)
                    mma(shares[s][q],
                        {u[2 * s][0].conj(), u[2 * s + 1][0].conj(), u[2 * s][1].conj(),
                         u[2 * s + 1][1].conj()},
                        u[q]);
        }
#pragma unroll
        for (int s = 0; s < slabs; ++s) {
            if (params.step > 0)
                shared.collect(shares[s], s);
            sum_over_warps<T>(parts[s], shares[s]);
            if (params.step == 0 && task.sharers > 1)
                shared.leave(s, parts[s]);
        }
        return params.step > 0 || task.sharers == 1;
    }
};

/* Thread i finds row i from T(i, j) = tau[j] ([i = j] - the sum over l < j of T(i, l) G(l, j)).
 * Nothing is divided by tau, which may be zero. */
template <class T>
__global__ void __launch_bounds__(most_threads)
    factor(const __grid_constant__ uni20__reflect_params params)
{
    __shared__ Uninitialized<Gram<T>> gram_room;
    __shared__ Uninitialized<Work<T>[panel_width<T>]> tau_room;
    auto &gram = gram_room.get();
    auto &tau = tau_room.get();
    const uni20__reflect_task task = params.tasks[blockIdx.x];
    if (params.step > 0 && task.sharer > 0)
        return;
    const uni20__reflect_entry &entry = params.entries[task.entry];
    const Reflectors<T> panel(entry, task.index);
    const int i = threadIdx.x;
    if (i < panel.width)
        tau[i] = converted<Work<T>>(static_cast<const T *>(entry.job.tau)[panel.first + i]);
    if (!gram.find(panel, params, task) || i >= panel.width)
        return;
    Work<T> sums[panel_width<T>] = {};
#pragma unroll
    for (int l = 0; l < panel_width<T>; ++l) {
        if (l == panel.width)
            break;
        const Work<T> element = l == i ? tau[l] : -(tau[l] * sums[l]);
        if (l >= i)
            panel.factor[uni20__reflect_triangle(l) + i] = converted<T>(element);
#pragma unroll
        for (int j = l + 1; j < panel_width<T>; ++j)
            sums[j] = sums[j].plus(element, gram(l, j));
    }
}

} // namespace uni20::reflect

#endif
