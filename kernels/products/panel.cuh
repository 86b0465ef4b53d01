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

    /* Distances count bytes. */
    const char *from = nullptr;
    int64_t next_copy = 0, next_band = 0, next_panel = 0; /* in the factor */
    unsigned place = 0, next_place = 0;                   /* in shared memory */
    int lines_left[per_band] = {}, steps_left[per_band] = {};

    template <int Lines, int Sure, bool Whole>
    __device__ void copy_bands(unsigned shift, int64_t leap) const
    {
        const char *first = from;
#pragma unroll
        for (int i = 0; i < per_band; ++i, first += next_copy) {
            T *to = static_cast<T *>(__cvta_shared_to_generic(place + shift + i * next_place));
            const char *source = first;
#pragma unroll
            for (int line = 0; line < Lines; line += band, source += leap)
                start_copy(to + line * pitch<Depth>, reinterpret_cast<const T *>(source),
                           line + band <= Sure || line < lines_left[i], Whole || steps_left[i] > 0);
        }
    }

  public:
    /* For panels of `lines` by `steps`, the first of them `done` steps into the factor. Each goes
     * `shift` bytes behind `panel`. */
    __device__ void aim(T *panel, const Factor<T> &factor, int64_t done, int lines, int steps)
    {
        constexpr int size = sizeof(T);
        const bool along = is_faster(factor.step_stride, factor.line_stride);
        const int line = along ? threadIdx.x / Depth : threadIdx.x % band;
        const int step = along ? threadIdx.x % Depth : threadIdx.x / band;
        const int line_leap = along ? Threads / Depth : 0, step_leap = along ? 0 : Threads / band;
        from = reinterpret_cast<const char *>(factor.first + line * factor.line_stride +
                                              (done + step) * factor.step_stride);
        next_copy = size * (along ? Threads / Depth * factor.line_stride
                                  : Threads / band * factor.step_stride);
        next_band = size * band * factor.line_stride;
        next_panel = size * Depth * factor.step_stride;
        place = __cvta_generic_to_shared(panel + line * pitch<Depth> + step);
        next_place = size * (line_leap * pitch<Depth> + step_leap);
#pragma unroll
        for (int i = 0; i < per_band; ++i) {
            lines_left[i] = lines - line - i * line_leap;
            steps_left[i] = steps - step - i * step_leap;
        }
    }

    /* Steps beyond the factor become zeros. Lines beyond it keep what they hold, since the sums
     * that they go into are never stored. */
    template <int Lines> __device__ void copy(unsigned shift) const
    {
        copy_bands<Lines, 0, false>(shift, next_band);
    }

    /* For a panel that has all its steps, and at least `Sure` lines. Every instruction here delays
     * the tensor cores. Addresses that are a constant apart take none, but for real numbers the
     * branch costs more than that gains. */
    template <int Lines, int Sure> __device__ void copy_whole(unsigned shift) const
    {
        if (is_complex<T> && Lines > 2 * band && next_band == band * sizeof(T))
            copy_bands<Lines, Sure, true>(shift, band * sizeof(T));
        else
            copy_bands<Lines, Sure, true>(shift, next_band);
    }

    __device__ void advance()
    {
        from += next_panel;
    }
};

} // namespace uni20::products

#endif
