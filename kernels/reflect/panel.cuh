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

/* A warp's rows: eight from `own` on, and again after each `leap`. */
struct Rows {
    uint32_t own, leap;

    __device__ explicit Rows(const uni20__reflect_task &task)
        : own(task.sharer * blockDim.x / 4 + threadIdx.x / 32 * 8),
          leap(task.sharers * blockDim.x / 4)
    {
    }

    /* The first of them from a panel's first row on. */
    __device__ int64_t from(int64_t first) const
    {
        return own + (static_cast<uint32_t>(first) + leap - 1 - own) / leap * leap;
    }
};

/* Where the CUDA blocks that share rows leave their parts of sums. Each has two places. */
template <class T> struct Parts {
    char *first;
    uint32_t sharer, sharers;

    __device__ Parts(const uni20__reflect_params &params, const uni20__reflect_task &task)
        : first(params.parts + size_t{blockIdx.x - task.sharer} * UNI20__REFLECT_PART_BYTES),
          sharer(task.sharer), sharers(task.sharers)
    {
    }

    __device__ Work<T> *of(uint32_t owner, int place) const
    {
        return reinterpret_cast<Work<T> *>(first + owner * UNI20__REFLECT_PART_BYTES +
                                           place * UNI20__REFLECT_WARP_BYTES);
    }

    __device__ void leave(int place, const SharedCoefficients<T> &part) const
    {
        for (int i = threadIdx.x; i < pieces<T> * 4 * 32; i += blockDim.x)
            of(sharer, place)[i] = part[i / 32][i % 32];
    }

    /* Adds some of the parts to this warp's share. */
    __device__ void collect(Coefficients<T> &share, int place) const
    {
#pragma unroll 2
        for (uint32_t owner = threadIdx.x / 32; owner < sharers; owner += blockDim.x / 32)
#pragma unroll
            for (int i = 0; i < pieces<T> * 4; ++i)
                share[i / 4][i % 4] =
                    added(share[i / 4][i % 4], of(owner, place)[i * 32 + threadIdx.x % 32]);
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
