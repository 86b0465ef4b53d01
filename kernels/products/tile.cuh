/* The sums of one tile of a product, which a CUDA block keeps in its registers.
 *
 * Each term is taken in chunks of `depth` steps. While one chunk is multiplied, the next ones are
 * on their way to shared memory. The tile consists of pieces of 16 x 8 elements, which are dealt to
 * the warps cyclically, so that the warps share a partial tile evenly and skip its empty pieces. */
#ifndef UNI20_KERNELS_PRODUCTS_TILE_CUH
#define UNI20_KERNELS_PRODUCTS_TILE_CUH

#include "kernels/products/panel.cuh"
#include "linalg/products/tiles.h"

namespace uni20::products
{

/* The warps form a grid, and each has `Down` by `Across` pieces. */
template <class Element, int WarpsDown, int WarpsAcross, int Down, int Across, int Depth,
          int Stages>
struct Shape {
    using T = Element;
    static constexpr int warps_down = WarpsDown, down = Down, across = Across;
    static constexpr int row_leap = 16 * WarpsDown, column_leap = 8 * WarpsAcross;
    static constexpr int rows = Down * row_leap, columns = Across * column_leap;
    static constexpr int depth = Depth, stages = Stages, threads = 32 * WarpsDown * WarpsAcross;
    static constexpr int stage_size = (rows + columns) * pitch<Depth>;
    static constexpr unsigned shared_bytes = Stages * stage_size * sizeof(T);
};

template <class T> struct Term {
    Factor<T> a, b;
    int64_t depth;
    bool scaled;
    T coefficient;
};

constexpr unsigned terms_at_once = 16;

/* A thread's sums of finished runs. They are seldom used, and the call keeps them out of registers.
 */
template <class T, int Count> struct Totals {
    T run[Count];
    Wide<T> values[Count];

    /* Adds `run` to the totals, and then sets it to them. */
    __device__ __noinline__ void add_run(bool first)
    {
#pragma unroll 4
        for (int i = 0; i < Count; ++i) {
            values[i] = added(first ? Wide<T>{0} : values[i], converted<Wide<T>>(run[i]));
            run[i] = converted<T>(values[i]);
        }
    }
};

template <class S> class Tile
{
    using T = typename S::T;
    static constexpr int run =
        sizeof(Real<T>) == sizeof(float) ? UNI20__SINGLE_RUN : UNI20__DOUBLE_RUN;

    using Copier = products::Copier<T, S::depth, S::threads>;
    static constexpr int pitch = products::pitch<S::depth>, b_start = S::rows * pitch;

    /* The bits of a chunk hold its steps, which factors are conjugated, and for a term that is
     * scaled, its distance from the end of the terms. Zero is no chunk. */
    static constexpr unsigned conjugate_a = 0x40, conjugate_b = 0x80, scaled_term = 0x100,
                              chunk_bits = 16;
    static_assert(S::depth < conjugate_a && (S::stages - 1) * chunk_bits <= 32);

    /* Times a chunk, this gives a queue that is full of it. */
    static constexpr unsigned each_place =
        ((uint64_t{1} << (S::stages - 1) * chunk_bits) - 1) / ((1 << chunk_bits) - 1);

    /* The ring of chunks in shared memory. */
    struct Stages {
        static constexpr unsigned size = S::stage_size * sizeof(T);
        unsigned ready = 0, free = 0; /* in bytes */

        /* Waits for the next chunk, and for all the warps to finish with the last. */
        __device__ void turn()
        {
            await_copies<S::stages - 2>();
            __syncthreads();
            free = ready;
            ready = ready == (S::stages - 1) * size ? 0 : ready + size;
        }

        /* The ready chunk's counterpart of an element of the first stage. */
        __device__ T *at(T *first) const
        {
            return reinterpret_cast<T *>(reinterpret_cast<char *>(first) + ready);
        }
    };

    /* Walks through the terms, a chunk at a time. */
    struct Fetcher {
        const Term<T> *next, *end;
        int64_t left = 0; /* steps of the term before `next` */
        unsigned chunk = 0;
        Copier a = {}, b = {};

        /* Only a term's first chunk, and a last one that is short, need new aims. */
        __device__ void prepare(T *stages, int rows, int columns)
        {
            if (left >= S::depth)
                return;
            if (left == 0 && next == end) {
                chunk = 0;
                return;
            }
            if (left == 0)
                left = next++->depth;
            const Term<T> &term = next[-1];
            const int steps = clipped(left, S::depth);
            a.aim(stages, term.a, term.depth - left, rows, steps);
            b.aim(stages + b_start, term.b, term.depth - left, columns, steps);
            chunk = steps | term.a.conjugate * conjugate_a | term.b.conjugate * conjugate_b |
                    term.scaled * static_cast<unsigned>(end - &term) * scaled_term;
        }

        __device__ void advance()
        {
            a.advance();
            b.advance();
            left -= chunk % conjugate_a;
        }
    };

    /* A chunk in shared memory. */
    struct Turn {
        const T *a, *b; /* the thread's first lines of the panels */
        unsigned chunk;

        __device__ T read(const T *panel, unsigned conjugate, int line, int step) const
        {
            T x = panel[line * pitch + step];
            if constexpr (is_complex<T>)
                x.im = negated_if(chunk & conjugate, x.im);
            return x;
        }
    };

    T *const stages;
    const int rows, columns;
    const int row = threadIdx.x / 32 % S::warps_down * 16,
              column = threadIdx.x / 32 / S::warps_down * 8;
    T sums[S::down][S::across][4] = {};
    int steps_in_run = 0; /* counts from 2 run once there are totals */

  public:
    using Room = Uninitialized<Totals<T, S::down * S::across * 4>>;

    /* `shared` has S::shared_bytes, aligned to 16. The extents are at most those of the shape. */
    __device__ Tile(T *shared, Room &room, int tile_rows, int tile_columns)
        : stages(shared), rows(tile_rows), columns(tile_columns), totals(room)
    {
    }

    /* Adds the terms, none of depth zero, in order. The whole block calls it. A barrier must come
     * before the terms are changed, or the next call. */
    __device__ void add(const Term<T> *terms, int count)
    {
        Fetcher fetcher{terms, terms + count};
        unsigned queue = 0;
        Stages ring;
        do {
            ring.turn();
            fetcher.prepare(stages, rows, columns);
            const unsigned ready = queue % (1 << chunk_bits);
            if (ready >= scaled_term)
                scale(ring.at(stages + b_start), *(fetcher.end - ready / scaled_term));
            if (ready)
                multiply(ring, fetcher, ready, queue == fetcher.chunk * each_place);
            if (fetcher.chunk) {
                fetcher.a.template copy<S::rows>(ring.free);
                fetcher.b.template copy<S::columns>(ring.free);
            }
            commit_copies();
            fetcher.advance();
            queue = queue >> chunk_bits | fetcher.chunk << (S::stages - 2) * chunk_bits;
        } while (queue);
    }

    /* Sets each element of c to result(sum, old), where `old` is zero unless c is read. */
    template <class C, class Result>
    __device__ void store(C *c, int64_t row_stride, int64_t column_stride, bool reads,
                          Result result)
    {
        if (steps_in_run >= run)
            end_run(true);
        const int top = row + lane_group(), left = column + 2 * lane_in_group();
        c += top * row_stride + left * column_stride;
#pragma unroll
        for (int i = 0; i < S::down; ++i) {
            if (i * S::row_leap >= rows)
                break;
            const auto for_each = [&](auto visit) {
#pragma unroll
                for (int j = 0; j < S::across; ++j)
#pragma unroll
                    for (int e = 0; e < 4; ++e) {
                        const int down = i * S::row_leap + e / 2 * 8,
                                  across = j * S::column_leap + e % 2;
                        if (down < rows - top && across < columns - left)
                            visit(j, e, c[down * row_stride + across * column_stride]);
                    }
            };
            /* No load's value is used before the last has started, so that they overlap. */
            C old[S::across][4] = {};
            if (reads)
                for_each([&](int j, int e, C &element) { old[j][e] = element; });
            for_each([&](int j, int e, C &element) { element = result(sums[i][j][e], old[j][e]); });
        }
    }

  private:
    Room &totals;

    static constexpr bool by_mma = on_tensor_cores<Real<T>>;

    /* The tensor cores take a chunk's steps in an order that avoids bank conflicts: each thread of
     * a group has this many in a row. */
    static constexpr int steps_in_a_row = by_mma ? 32 / sizeof(T) : 0;

    static __device__ constexpr int step_of(int index)
    {
        return index / steps_in_a_row * 4 * steps_in_a_row + index % steps_in_a_row;
    }

    /* A chunk of at most half its steps needs only the second multiplication, with two steps in a
     * row. */
    static __device__ bool is_half(unsigned chunk)
    {
        return steps_in_a_row == 4 && S::depth == 16 && chunk % conjugate_a <= 8;
    }

    __device__ int first_a() const
    {
        return (row + lane_group()) * pitch + lane_in_group() * steps_in_a_row;
    }

    __device__ int first_b() const
    {
        const int line = column + (by_mma ? lane_group() : 2 * lane_in_group());
        return b_start + line * pitch + lane_in_group() * steps_in_a_row;
    }

    /* Multiplies a panel of b by its term's coefficient. */
    static __device__ void scale(T *panel, const Term<T> &term)
    {
        const T factor = term.b.conjugate ? term.coefficient.conj() : term.coefficient;
#pragma unroll 1
        for (int i = threadIdx.x; i < S::columns * pitch; i += S::threads)
            panel[i] = is_real(factor) ? panel[i] * factor.re : panel[i] * factor;
        __syncthreads();
    }

    /* If the chunks under way are all `alike`, the turns that follow within their term and run need
     * no decisions, and are taken here too. */
    __device__ void multiply(Stages &ring, Fetcher &fetcher, unsigned chunk, bool alike)
    {
        const int steps = chunk % conjugate_a;
        const int more =
            alike && steps == S::depth && chunk < scaled_term
                ? clipped(fetcher.left - S::depth, run - 1 - steps_in_run % run) / S::depth
                : 0;
        multiply_pieces<S::down, S::across>(ring, fetcher, chunk, more);
        fetcher.left -= more * S::depth;
        steps_in_run += steps + more * S::depth;
        if (steps_in_run & run)
            end_run(false);
    }

    /* Finds the least numbers of pieces that cover the tile. They must be constants, since a
     * multiplication that a predicate turns off takes the warp as long as one that runs. */
    template <int Down, int Across>
    __device__ void multiply_pieces(Stages &ring, Fetcher &fetcher, unsigned chunk, int more)
    {
        if constexpr (Down > 1 && Across == S::across)
            if (rows <= (Down - 1) * S::row_leap)
                return multiply_pieces<Down - 1, Across>(ring, fetcher, chunk, more);
        if constexpr (Across > 1)
            if (columns <= (Across - 1) * S::column_leap)
                return multiply_pieces<Down, Across - 1>(ring, fetcher, chunk, more);
        const int back = is_half(chunk) ? 2 * lane_in_group() + 2 : 0;
        T *const a = stages + first_a() - back, *const b = stages + first_b() - back;
        const auto copy = [&] {
            if (more == 0)
                return;
            fetcher.a.template copy_whole<Down * S::row_leap, (Down - 1) * S::row_leap>(ring.free);
            fetcher.b.template copy_whole<Across * S::column_leap, (Across - 1) * S::column_leap>(
                ring.free);
            commit_copies();
            fetcher.a.advance();
            fetcher.b.advance();
        };
#pragma unroll 1
        for (;; --more) {
            const Turn turn{ring.at(a), ring.at(b), chunk};
            if constexpr (by_mma && S::stages == 2) {
                copy(); /* the next turn needs it */
                multiply_by_mma<Down, Across>(turn, [] {});
            } else if constexpr (by_mma) {
                multiply_by_mma<Down, Across>(turn, copy);
            } else {
                copy();
                multiply_by_fma<Down, Across>(turn);
            }
            if (more == 0)
                return;
            ring.turn();
        }
    }

    /* Copies start after the last read of shared memory, which would else queue up behind them. */
    template <int Down, int Across, class Copy>
    __device__ void multiply_by_mma(const Turn &turn, Copy copy)
    {
#pragma unroll
        for (int k = 0; k < S::depth / 8; ++k) {
            if (k == 0 && is_half(turn.chunk))
                continue;
            const int first = step_of(2 * k), second = step_of(2 * k + 1);
            T y[Across][2];
#pragma unroll
            for (int j = 0; j < 2 * Across; ++j)
                y[j / 2][j % 2] =
                    turn.read(turn.b, conjugate_b, j / 2 * S::column_leap, j % 2 ? second : first);
#pragma unroll
            for (int i = 0; i < Down; ++i) {
                T x[4];
#pragma unroll
                for (int e = 0; e < 4; ++e)
                    x[e] = turn.read(turn.a, conjugate_a, i * S::row_leap + e % 2 * 8,
                                     e / 2 ? second : first);
                if (k == S::depth / 8 - 1 && i == Down - 1)
                    copy();
#pragma unroll
                for (int j = 0; j < Across; ++j)
                    mma(sums[i][j], x, y[j]);
            }
        }
    }

    template <int Down, int Across> __device__ void multiply_by_fma(const Turn &turn)
    {
#pragma unroll 4
        for (int step = 0; step < turn.chunk % conjugate_a; ++step)
#pragma unroll
            for (int i = 0; i < Down; ++i)
#pragma unroll
                for (int j = 0; j < Across; ++j)
#pragma unroll
                    for (int e = 0; e < 4; ++e)
                        sums[i][j][e] = sums[i][j][e].plus(
                            turn.read(turn.a, conjugate_a, i * S::row_leap + e / 2 * 8, step),
                            turn.read(turn.b, conjugate_b, j * S::column_leap + e % 2, step));
    }

    /* Moves the sums to the totals; after the last run, the other way. */
    __device__ void end_run(bool last)
    {
        const auto sum = [&](int i) -> T & {
            return sums[i / 4 / S::across][i / 4 % S::across][i % 4];
        };
#pragma unroll
        for (int i = 0; i < S::down * S::across * 4; ++i)
            totals.get().run[i] = sum(i);
        totals.get().add_run(steps_in_run < 2 * run);
#pragma unroll
        for (int i = 0; i < S::down * S::across * 4; ++i)
            sum(i) = last ? totals.get().run[i] : T{0};
        steps_in_run = 2 * run;
    }
};

} // namespace uni20::products

#endif
