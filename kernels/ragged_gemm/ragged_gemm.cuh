/* The kernel of a ragged product. src/linalg/ragged_gemm/gemm_tiles.h explains its table.
 *
 * A term is taken in chunks of depth, each a panel of either factor. While one chunk is multiplied
 * from shared memory, the next is on its way into registers. A thread keeps `Span` by `Span` sums,
 * and a smaller span takes deeper chunks. Each sum grows in the order of depth, whatever the span.
 */
#ifndef UNI20_KERNELS_RAGGED_GEMM_CUH
#define UNI20_KERNELS_RAGGED_GEMM_CUH

#include "linalg/ragged_gemm/gemm_tiles.h"

namespace uni20::ragged
{

constexpr int side = UNI20__GEMM_SIDE, threads = UNI20__GEMM_THREADS;
constexpr int terms_at_once = 32;

/* A thread's elements of a panel. */
template <class T> constexpr int share = sizeof(T) > sizeof(double) ? 4 : 8;

template <class T, int Span> struct Panel {
    static constexpr int lines = side * Span, depth = threads * share<T> / lines;
    static constexpr int pitch = lines + 1; /* odd, so that stores along the depth do not collide */
};

template <class T> struct Shared {
    uni20__gemm_tile tile;
    uni20__gemm_term terms[terms_at_once];
    T panels[2][Panel<T, 1>::depth * Panel<T, 1>::pitch]; /* the most padding is in these */
};

/* Which of two axes neighbouring threads should follow. One that does not move is the worst. */
__device__ inline bool is_faster(int64_t stride, int64_t other)
{
    const uint64_t size = stride < 0 ? -stride : stride, other_size = other < 0 ? -other : other;
    return size - 1 < other_size - 1;
}

/* A thread's share of a panel. What lies beyond the matrix is zero. */
template <class Rule, int Span> struct Share {
    using T = typename Rule::T;
    using P = Panel<T, Span>;

    T values[share<T>];
    bool along_depth;
    unsigned flips;

    struct Place {
        int line, step;
    };

    __device__ Place first() const
    {
        const int t = static_cast<int>(threadIdx.x);
        return along_depth ? Place{t / P::depth, t % P::depth} : Place{t % P::lines, t / P::lines};
    }

    __device__ Place advance() const
    {
        return along_depth ? Place{threads / P::depth, 0} : Place{0, threads / P::lines};
    }

    /* Nothing here uses a value, so the thread does not wait for one. */
    __device__ void fetch(const char *start, const uni20__gemm_factor &factor, int lines, int depth)
    {
        along_depth = is_faster(factor.depth_stride, factor.line_stride);
        const Place at = first(), by = advance();
        const int64_t jump = by.line * factor.line_stride + by.step * factor.depth_stride;
        int64_t offset = at.line * factor.line_stride + at.step * factor.depth_stride;
#pragma unroll
        for (int i = 0; i < share<T>; ++i, offset += jump) {
            values[i] = T{};
            if (at.line + i * by.line < lines && at.step + i * by.step < depth)
                values[i] = *reinterpret_cast<const T *>(start + offset);
        }
    }

    __device__ void stash(T *panel) const
    {
        const Place at = first(), by = advance();
        const int jump = by.step * P::pitch + by.line;
#pragma unroll
        for (int i = 0; i < share<T>; ++i) {
            T value = values[i];
            if constexpr (Rule::is_complex)
                value.im = flips ? -value.im : value.im;
            panel[at.step * P::pitch + at.line + i * jump] = value;
        }
    }
};

/* One thread's work on a tile. All the threads of a block take the same turns. */
template <class Rule, int Span> struct Worker {
    using T = typename Rule::T;
    using P = Panel<T, Span>;

    const uni20__gemm_tiles &params;
    Shared<T> &staged;
    int row, column; /* of its first sum; the others are `side` apart */
    T sums[Span][Span] = {};
    Share<Rule, Span> shares[2] = {};

    /* Gives the depth of the chunk that starts `done` steps into the term. */
    __device__ int fetch(const uni20__gemm_term &term, int64_t done)
    {
        const int64_t left = term.depth - done;
        const int depth = left < P::depth ? static_cast<int>(left) : P::depth;
#pragma unroll
        for (int s = 0; s < 2; ++s) {
            const char *start = uni20__gemm_factor_start(&params, &staged.tile, &term, s);
            shares[s].flips = term.flips[s];
            shares[s].fetch(start + done * term.factors[s].depth_stride, term.factors[s],
                            staged.tile.extents[s], depth);
        }
        return depth;
    }

    __device__ void multiply(int depth)
    {
        const T *a = staged.panels[0] + row, *b = staged.panels[1] + column;
#pragma unroll(sizeof(T) > sizeof(double) && Span > 2 ? 1 : 4)
        for (int step = 0; step < depth; ++step, a += P::pitch, b += P::pitch) {
            T x[Span], y[Span];
#pragma unroll
            for (int i = 0; i < Span; ++i) {
                x[i] = a[i * side];
                y[i] = b[i * side];
            }
#pragma unroll
            for (int i = 0; i < Span; ++i)
#pragma unroll
                for (int j = 0; j < Span; ++j)
                    sums[i][j] = Rule::add(sums[i][j], x[i], y[j]);
        }
    }

    /* Adds the first `count` terms in shared memory. The last turn fetches nothing, and starts
     * after a barrier, so no thread reads a term once another has returned. */
    __device__ void add_terms(int count)
    {
        int index = 0, ready = 0;
        int64_t done = 0;
        while (true) {
            int fetched = 0;
            if (index < count) {
                const uni20__gemm_term &term = staged.terms[index];
                fetched = fetch(term, done);
                done += fetched;
                if (done == term.depth) {
                    done = 0;
                    ++index;
                }
            }
            multiply(ready);
            if (fetched == 0)
                return;
            __syncthreads();
            shares[0].stash(staged.panels[0]);
            shares[1].stash(staged.panels[1]);
            __syncthreads();
            ready = fetched;
        }
    }

    template <class Visitor> __device__ void for_each_element(Visitor visit) const
    {
        const uni20__gemm_tile &tile = staged.tile;
        const int rows = tile.extents[0] - row, columns = tile.extents[1] - column;
        const int64_t down = side * tile.strides[0], across = side * tile.strides[1];
        char *first = uni20__gemm_element(&params, &tile, row, column);
#pragma unroll
        for (int i = 0; i < Span; ++i)
#pragma unroll
            for (int j = 0; j < Span; ++j)
                if (i * side < rows && j * side < columns)
                    visit(i, j, reinterpret_cast<T *>(first + i * down + j * across));
    }

    /* No load's value is used before the last has started, so that they overlap. */
    __device__ void finish()
    {
        const T alpha = Rule::alpha(params, staged.tile), beta = Rule::beta(params);
        T old[Span][Span] = {};
        if (Rule::reads_c(beta))
            for_each_element([&](int i, int j, const T *c) { old[i][j] = *c; });
        for_each_element(
            [&](int i, int j, T *c) { *c = Rule::result(alpha, sums[i][j], beta, old[i][j]); });
    }
};

/* Thread i brings term `first + i` of the tile into shared memory. */
template <class T>
__device__ void stage_terms(Shared<T> &staged, const uni20__gemm_tiles &params,
                            const uni20__gemm_tile &tile, uint32_t first)
{
    if (threadIdx.x < terms_at_once && first + threadIdx.x < tile.term_count)
        staged.terms[threadIdx.x] = params.terms[tile.first_term + first + threadIdx.x];
    __syncthreads();
}

/* The tile and its first terms are in shared memory. */
template <class Rule, int Span>
__device__ void run_tile(const uni20__gemm_tiles &params, Shared<typename Rule::T> &staged)
{
    const uni20__gemm_tile &tile = staged.tile;
    const int fast = static_cast<int>(threadIdx.x) % side,
              slow = static_cast<int>(threadIdx.x) / side;
    const bool down = is_faster(tile.strides[0], tile.strides[1]);
    Worker<Rule, Span> worker{params, staged, down ? fast : slow, down ? slow : fast};
    for (uint32_t first = 0; first < tile.term_count; first += terms_at_once) {
        if (first > 0)
            stage_terms(staged, params, tile, first);
        const uint32_t left = tile.term_count - first;
        worker.add_terms(left < terms_at_once ? static_cast<int>(left) : terms_at_once);
    }
    worker.finish();
}

template <class Rule>
__global__ void __launch_bounds__(threads, sizeof(typename Rule::T) > sizeof(double) ? 6 : 8)
    gemm(const __grid_constant__ uni20__gemm_tiles params)
{
    __shared__ Shared<typename Rule::T> staged;
    const uni20__gemm_tile tile = params.tiles[blockIdx.x];
    if (threadIdx.x == 0)
        staged.tile = tile;
    stage_terms(staged, params, tile, 0);
    const int longest = tile.extents[0] > tile.extents[1] ? tile.extents[0] : tile.extents[1];
    if (longest <= side)
        run_tile<Rule, 1>(params, staged);
    else if (longest <= 2 * side)
        run_tile<Rule, 2>(params, staged);
    else
        run_tile<Rule, UNI20__GEMM_EDGE / side>(params, staged);
}

} // namespace uni20::ragged

#endif
