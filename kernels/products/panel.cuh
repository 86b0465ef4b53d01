/* A panel is the part of one factor that a tile multiplies in one go: some rows of a, or columns of
 * b, which are its lines, by `Depth` steps of the sum. It is copied to shared memory an element at
 * a time, so the same instructions serve any strides and any alignment. */
#ifndef UNI20_KERNELS_PRODUCTS_PANEL_CUH
#define UNI20_KERNELS_PRODUCTS_PANEL_CUH

#include <stdint.h>

#include "kernels/products/mma.cuh"

namespace uni20::products
{

/* Starts to copy an element to shared memory, or a zero if it is not `present`. The conditions are
 * predicates, since a branch would keep the compiler from mixing copies with multiplications. */
template <class T>
__device__ void start_copy(T *to, const T *from, bool wanted = true, bool present = true)
{
#if __CUDA_ARCH__ >= 800
    asm volatile(
        "{ .reg .pred wanted, absent; setp.ne.u32 wanted, %2, 0; setp.eq.u32 absent, %3, 0; "
        "@wanted cp.async.ca.shared.global [%0], [%1], %4, absent; }"
        :
        : "r"(static_cast<unsigned>(__cvta_generic_to_shared(to))), "l"(from),
          "r"(unsigned{wanted}), "r"(unsigned{present}), "n"(sizeof(T)));
#else
    if (wanted)
        *to = present ? *from : T{0};
#endif
}

/* Closes a group of copies. */
__device__ inline void commit_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

/* Waits until at most `Groups` of this thread's groups are unfinished. */
template <int Groups> __device__ void await_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(Groups) : "memory");
#endif
}

/* Which of two axes neighbouring threads should follow. One that does not move is the worst. */
__device__ inline bool is_faster(int64_t stride, int64_t other)
{
    const uint64_t size = stride < 0 ? -stride : stride, other_size = other < 0 ? -other : other;
    return size - 1 < other_size - 1;
}

__device__ inline int clipped(int64_t extent, int most)
{
    return extent < 0 ? 0 : extent < most ? static_cast<int>(extent) : most;
}

/* A factor, from the tile's first row of a or first column of b. Strides are in elements. */
template <class T> struct Factor {
    const T *first;
    int64_t line_stride, step_stride;
    bool conjugate;
};

/* The distance between a panel's lines. It is odd, so that copies have no bank conflicts. */
template <int Depth> constexpr int pitch = Depth + 1;

/* A panel is copied in bands of this many lines. */
constexpr int band = 16;

/* A thread's share of the copying of one panel after another. */
template <class T, int Depth, int Threads> class Copier
{
    static constexpr int per_band = band * Depth / Threads;
    static_assert(per_band * Threads == band * Depth && Threads % band == 0 &&
                  Threads % Depth == 0);

    const T *from = nullptr;
    int64_t next_copy = 0, next_band = 0, next_panel = 0; /* in the factor */
    int place = 0, next_place = 0;                        /* in the panel */
    int lines_left[per_band] = {}, steps_left[per_band] = {};

  public:
    static __device__ constexpr int copies_of(int lines)
    {
        return (lines + band - 1) / band * per_band;
    }

    /* For panels of `lines` by `steps`, the first of them `done` steps into the factor. */
    __device__ void aim(const Factor<T> &factor, int64_t done, int lines, int steps)
    {
        const int thread = threadIdx.x % Threads;
        const bool along = is_faster(factor.step_stride, factor.line_stride);
        const int line = along ? thread / Depth : thread % band;
        const int step = along ? thread % Depth : thread / band;
        const int line_leap = along ? Threads / Depth : 0, step_leap = along ? 0 : Threads / band;
        from = factor.first + line * factor.line_stride + (done + step) * factor.step_stride;
        next_copy =
            along ? Threads / Depth * factor.line_stride : Threads / band * factor.step_stride;
        next_band = band * factor.line_stride;
        next_panel = Depth * factor.step_stride;
        place = line * pitch<Depth> + step;
        next_place = line_leap * pitch<Depth> + step_leap;
#pragma unroll
        for (int i = 0; i < per_band; ++i) {
            lines_left[i] = lines - line - i * line_leap;
            steps_left[i] = steps - step - i * step_leap;
        }
    }

    /* Makes the copies read nothing. */
    __device__ void stop()
    {
#pragma unroll
        for (int i = 0; i < per_band; ++i)
            lines_left[i] = steps_left[i] = 0;
    }

    /* Steps beyond the factor become zeros. Lines beyond it keep what they hold, since the sums
     * that they go into are never stored. The panel is known to have the first `sure` lines. */
    __device__ void copy(T *panel, int index, int sure) const
    {
        const int line = index / per_band * band, i = index % per_band;
        start_copy(panel + place + i * next_place + line * pitch<Depth>,
                   from + i * next_copy + index / per_band * next_band,
                   line + band <= sure || line<lines_left[i], steps_left[i]> 0);
    }

    __device__ void advance()
    {
        from += next_panel;
    }
};

} // namespace uni20::products

#endif
