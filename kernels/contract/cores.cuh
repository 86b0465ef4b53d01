/* The cores of a gathering contraction. A core is one unit's sums: multiply() adds the terms of two
 * boxes in shared memory to them, and drain() hands each over with its place, and clears it. */
#ifndef UNI20_KERNELS_CONTRACT_CORES_CUH
#define UNI20_KERNELS_CONTRACT_CORES_CUH

#include "kernels/products/mma.cuh"
#include "linalg/contract/gather_params.h"

namespace uni20::gather
{

constexpr int out = UNI20__GATHER_OUT, left = UNI20__GATHER_LEFT, right = UNI20__GATHER_RIGHT;
constexpr int rows = UNI20__GATHER_ROWS, columns = UNI20__GATHER_COLUMNS,
              depth = UNI20__GATHER_DEPTH;

template <class T> __device__ T conjugated_if(bool condition, T x)
{
    if constexpr (products::is_complex<T>)
        x.im = products::negated_if(condition, x.im);
    return x;
}

template <class T, int Width> struct alignas(Width * sizeof(T)) Pack {
    T of[Width];
};

template <class T> __device__ T read(const char *address)
{
    return *reinterpret_cast<const T *>(address);
}

/* A thread's rows and columns come in pieces of `Width` neighbours. */
template <class Element, int Rows, int Columns, int Width> struct ThreadCore {
    using T = Element;
    static constexpr int threads = 1;
    T sums[Rows][Columns] = {};

    static __device__ uni20__spot first_places(const uni20__gather &, uni20__spot unit)
    {
        return unit;
    }

    __device__ void multiply(const uni20__gather &params, const char *a, const char *b)
    {
        const uni20__gather_layout &of_a = params.layouts[left], &of_b = params.layouts[right];
        const bool conjugate = params.arguments.flips[right];
#pragma unroll(Rows *Columns * sizeof(T) <= 64 ? 4 : 2)
        for (int turn = 0; turn < params.depth_turns; ++turn) {
            Pack<T, Width> x[Rows / Width], y[Columns / Width];
#pragma unroll
            for (int i = 0; i < Rows / Width; ++i)
                x[i] = read<Pack<T, Width>>(a + i * of_a.leaps[rows]);
#pragma unroll
            for (int j = 0; j < Columns / Width; ++j)
                y[j] = read<Pack<T, Width>>(b + j * of_b.leaps[columns]);
#pragma unroll
            for (int j = 0; j < Columns; ++j) {
                const T factor = conjugated_if(conjugate, y[j / Width].of[j % Width]);
#pragma unroll
                for (int i = 0; i < Rows; ++i)
                    sums[i][j] = sums[i][j].plus(x[i / Width].of[i % Width], factor);
            }
            a += of_a.leaps[depth];
            b += of_b.leaps[depth];
        }
    }

    /* The output's rows are neighbours in shared memory. */
    template <class Take> __device__ void drain(const uni20__gather_layout &layout, Take take)
    {
#pragma unroll
        for (int j = 0; j < Columns; ++j)
#pragma unroll
            for (int i = 0; i < Rows; ++i) {
                take(i / Width * layout.leaps[rows] + i % Width +
                         j / Width * layout.leaps[columns] + j % Width * layout.strides[columns],
                     sums[i][j]);
                sums[i][j] = T{0};
            }
    }
};

/* A warp has pieces of 16 x 8, and takes 8 terms a turn. */
template <class Element, int Rows, int Columns> struct WarpCore {
    using T = Element;
    static constexpr int threads = 32, down = Rows / 16, across = Columns / 8;
    T sums[down][across][4] = {};

    static __device__ uni20__spot first_places(const uni20__gather &params, uni20__spot unit)
    {
        const int g = products::lane_group(), t = products::lane_in_group();
        const uni20__gather_layout *of = params.layouts;
        unit.of[out] += g + 2 * t * of[out].strides[columns];
        unit.of[left] += g * of[left].strides[rows] + t * of[left].strides[depth];
        unit.of[right] += g * of[right].strides[columns] + t * of[right].strides[depth];
        return unit;
    }

    __device__ void multiply(const uni20__gather &params, const char *a, const char *b)
    {
        const uni20__gather_layout &of_a = params.layouts[left], &of_b = params.layouts[right];
        const bool conjugate = params.arguments.flips[right];
#pragma unroll 1
        for (int turn = 0; turn < params.depth_turns; ++turn) {
            T x[down][4], y[across][2];
#pragma unroll
            for (int e = 0; e < 4 * down; ++e)
                x[e / 4][e % 4] =
                    read<T>(a + e / 4 * of_a.leaps[rows] + e % 2 * 8 * of_a.strides[rows] +
                            e / 2 % 2 * 4 * of_a.strides[depth]);
#pragma unroll
            for (int e = 0; e < 2 * across; ++e)
                y[e / 2][e % 2] =
                    conjugated_if(conjugate, read<T>(b + e / 2 * of_b.leaps[columns] +
                                                     e % 2 * 4 * of_b.strides[depth]));
#pragma unroll
            for (int i = 0; i < down; ++i)
#pragma unroll
                for (int j = 0; j < across; ++j)
                    products::mma(sums[i][j], x[i], y[j]);
            a += of_a.leaps[depth];
            b += of_b.leaps[depth];
        }
    }

    template <class Take> __device__ void drain(const uni20__gather_layout &layout, Take take)
    {
#pragma unroll
        for (int j = 0; j < across; ++j)
#pragma unroll
            for (int i = 0; i < down; ++i)
#pragma unroll
                for (int e = 0; e < 4; ++e) {
                    take(i * layout.leaps[rows] + e / 2 * 8 + j * layout.leaps[columns] +
                             e % 2 * layout.strides[columns],
                         sums[i][j][e]);
                    sums[i][j][e] = T{0};
                }
    }
};

} // namespace uni20::gather

#endif
