/* What both kernels do with a panel of reflectors. src/linalg/reflect/params.h has the method.
 *
 * A warp takes eight rows at a time, and works on the transpose of a slab. A thread then holds the
 * same elements of c when they are the result of one product and a factor of the next. */
#ifndef UNI20_KERNELS_REFLECT_PANEL_CUH
#define UNI20_KERNELS_REFLECT_PANEL_CUH

#include "kernels/products/panel.cuh"
#include "linalg/reflect/params.h"

namespace uni20::reflect
{

using namespace uni20::products;

/* The type of the arithmetic. Where double precision is the faster one, it serves for all. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
template <class T> using Work = Wide<T>;
#else
template <class T> using Work = T;
#endif

constexpr int slab = UNI20__REFLECT_SLAB, most_threads = 32 * UNI20__REFLECT_MOST_WARPS;
template <class T> constexpr int panel_width = UNI20__REFLECT_PANEL_BYTES / sizeof(Wide<T>);
template <class T> constexpr int pieces = panel_width<T> / 8;

/* The transpose of a matrix that has a row for each reflector and a column for each of the slab's,
 * as a thread's share of its pieces. */
template <class T> using Coefficients = Work<T>[pieces<T>][4];

/* The same in shared memory, for all the lanes. */
template <class T> using SharedCoefficients = Work<T>[pieces<T> * 4][32];

template <class T> struct Reflectors {
    const T *v;
    int64_t ldv, first, rows;
    int width;
    T *factor;

    __device__ Reflectors(const uni20__reflect_entry &entry, int64_t index)
        : ldv(entry.job.ldv), first(index * panel_width<T>), rows(entry.job.rows),
          width(clipped(entry.job.count - first, panel_width<T>)),
          factor(static_cast<T *>(entry.factors) + index * uni20__reflect_triangle(panel_width<T>))
    {
        v = static_cast<const T *>(entry.job.v) + first * ldv;
    }

    /* Row `row` of the panel's reflector `j`. */
    __device__ Work<T> operator()(int64_t row, int j) const
    {
        const int depth = row < rows ? clipped(row - first, panel_width<T>) : -1;
        T element{static_cast<Real<T>>(j == depth)};
        if (j < min(depth, width))
            element = v[row + j * ldv];
        return converted<Work<T>>(element);
    }

    /* The eight rows from `top`, as the second factors of a projection. */
    __device__ void load_conjugates(Work<T> (&u)[pieces<T>][2], int64_t top) const
    {
#pragma unroll
        for (int q = 0; q < pieces<T>; ++q)
#pragma unroll
            for (int i = 0; i < 2; ++i)
                u[q][i] = (*this)(top + lane_in_group() + 4 * i, 8 * q + lane_group()).conj();
    }
};

/* Adds up the warps' shares in a fixed order. `total` is ready when the call returns. */
template <class T>
__device__ void sum_over_warps(SharedCoefficients<T> &total, const Coefficients<T> &share)
{
    extern __shared__ double2 room[];
    auto *shares = reinterpret_cast<SharedCoefficients<T> *>(room);
    const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, warps = blockDim.x / 32;
#pragma unroll
    for (int i = 0; i < pieces<T> * 4; ++i)
        shares[warp][i][lane] = share[i / 4][i % 4];
    __syncthreads();
    for (int i = warp; i < pieces<T> * 4; i += warps) {
        Work<T> sum = shares[0][i][lane];
        for (int other = 1; other < warps; ++other)
            sum = added(sum, shares[other][i][lane]);
        total[i][lane] = sum;
    }
    __syncthreads();
}

} // namespace uni20::reflect

#endif
