/* A block's share of a matrix, its vectors, and the two passes that it makes over them. */
#ifndef UNI20_KERNELS_CONDENSE_TILE_CUH
#define UNI20_KERNELS_CONDENSE_TILE_CUH

#include <string.h>

#include "kernels/condense/arithmetic.cuh"

namespace uni20::condense
{

constexpr int CHUNK = UNI20__CONDENSE_CHUNK;

/* The rows or columns that a block holds: every `peers`th run of `Run`, from run `rank` on. */
template <int Run> struct Axis {
    int peers, rank;
    int end;      /* how many it holds */
    int live = 0; /* the first that has not been reduced */

    __device__ Axis(int extent, int peers, int rank) : peers(peers), rank(rank)
    {
        const int rounds = extent / (Run * peers);
        end = rounds * Run + min(max(extent - (rounds * peers + rank) * Run, 0), Run);
    }
    __device__ int global(unsigned local) const
    {
        return (local / Run * peers + rank) * Run + local % Run;
    }
    __device__ bool is_live(int local) const
    {
        return local >= live && local < end;
    }
    /* Whether the first live row or column of the whole matrix, number k, is here. */
    __device__ bool holds(int k) const
    {
        return global(live) == k;
    }
    /* Retires row or column k, and tells whether it was here. */
    __device__ bool retire(int k)
    {
        const bool held = holds(k);
        live += held;
        return held;
    }
};

/* A block's vectors are interleaved by chunks, so that one pointer reaches an entry of each. V and
 * W hold the update that is pending, and X the vector to be reflected. All are zero where the
 * matrix has been reduced. Only a tridiagonalization has Z, which holds a product. */
enum Vector {
    V = 0,
    W = CHUNK,
    X = 2 * CHUNK,
    Z = 3 * CHUNK
};

template <uni20__condense_form Form, class T, bool Snug> struct Tile {
    static constexpr int GROUP = UNI20__CONDENSE_GROUP_BYTES / sizeof(T);
    static constexpr int PACKS = 4, PACK = GROUP / PACKS;
    static constexpr bool SYMMETRIC = Form == UNI20__TRIDIAGONAL;
    static constexpr int VECTORS = SYMMETRIC ? 4 : 3, PRODUCT = SYMMETRIC ? Z : X;

    /* Neighbours in a row, which one instruction moves. */
    struct alignas(16) Pack {
        T x[PACK];
    };

    Axis<CHUNK> rows;
    Axis<GROUP> columns;
    T *a;
    int64_t lda;
    T *shared_vectors; /* the same as `vectors`, unless the whole tile has spilled */
    T *vectors;
    int by_column; /* where the columns' entries start; zero if they are the rows' own */
    int spilled;   /* columns before this stay in `a` */
    Pack *packs;   /* the others: by group, chunk, pack and row */
    int pitch;     /* of a group */
    char *spare;   /* shared memory for a few scalars */
    /* Through shuffles, these stay in registers, and the compiler knows that a warp agrees on
     * `warp`. */
    int lane = __shfl_sync(~0u, threadIdx.x % 32, threadIdx.x);
    int warp = __shfl_sync(~0u, threadIdx.x / 32, 0);

    __device__ Tile(const uni20__condense_task &task, int rank, T *shared)
        : rows(task.m, task.grid_rows, rank % task.grid_rows),
          columns(task.n, task.grid_columns, rank / task.grid_rows), a((T *)task.a), lda(task.lda),
          shared_vectors(shared),
          by_column(SYMMETRIC && rows.peers * columns.peers == 1 ? 0 : task.tile_rows),
          spilled(Snug ? 0 : task.spilled), pitch(task.tile_rows * PACKS + 1)
    {
        const int64_t elements = uni20__condense_vectors(Form, &task);
        const bool outside = !Snug && task.vectors;
        vectors = outside ? (T *)task.vectors + rank * elements : shared;
        spare = (char *)(shared + (outside ? 0 : elements));
        packs = (Pack *)(spare + UNI20__CONDENSE_SCALAR_BYTES);
        for (int64_t i = threadIdx.x; i < elements; i += blockDim.x)
            vectors[i] = {0};
        const int chunks = (rows.end + CHUNK - 1) / CHUNK;
        for (int i = warp; spilled + i / chunks * GROUP < columns.end; i += blockDim.x / 32) {
            const int r = i % chunks * CHUNK + lane, c = spilled + i / chunks * GROUP;
            T row[GROUP];
            fetch<GROUP>(row, r, c);
            put(in_shared(r, c), row);
        }
    }

    __device__ static int place(unsigned entry)
    {
        return entry / CHUNK * (VECTORS * CHUNK) + entry % CHUNK;
    }
    __device__ T *row_entry(int r) const
    {
        return vectors + place(r);
    }
    __device__ T *column_entry(int c) const
    {
        return vectors + place(by_column + c);
    }

    __device__ T *in_matrix(int r, int c) const
    {
        return a + rows.global(r) + columns.global(c) * lda;
    }
    /* A row's first pack in the group that holds column c. */
    __device__ Pack *in_shared(unsigned r, int c) const
    {
        return packs +
               ((unsigned)(c - spilled) / GROUP * pitch + r / CHUNK * (PACKS * CHUNK) + r % CHUNK);
    }
    __device__ T get(int r, int c) const
    {
        if (!Snug && c < spilled)
            return *in_matrix(r, c);
        return in_shared(r, c)[(unsigned)c % GROUP / PACK * CHUNK].x[(unsigned)c % PACK];
    }

    /* Reads N columns of a row from the matrix, with zeros where it is not live. */
    template <int N> __device__ void fetch(T *x, int r, int c) const
    {
        const T *from = in_matrix(r, c);
#pragma unroll
        for (int i = 0; i < N; ++i, from += lda)
            x[i] = rows.is_live(r) && columns.is_live(c + i) ? *from : T{0};
    }

    __device__ void store(const T *x, int r, int c) const
    {
        T *to = in_matrix(r, c);
#pragma unroll
        for (int i = 0; i < GROUP; ++i, to += lda)
            if (rows.is_live(r) && columns.is_live(c + i))
                *to = x[i];
    }

    template <int N> __device__ static void take(T *x, const void *from, int stride)
    {
#pragma unroll
        for (int i = 0; i < N / PACK; ++i) {
            const Pack pack = ((const Pack *)from)[i * stride];
#pragma unroll
            for (int j = 0; j < PACK; ++j)
                x[i * PACK + j] = pack.x[j];
        }
    }

    __device__ static void put(Pack *to, const T *x)
    {
#pragma unroll
        for (int i = 0; i < PACKS; ++i) {
            Pack pack;
#pragma unroll
            for (int j = 0; j < PACK; ++j)
                pack.x[j] = x[i * PACK + j];
            to[i * CHUNK] = pack;
        }
    }

    /* A warp's part of update_and_multiply(): the group that starts at column c. */
    template <bool Shared> __device__ void sweep(int c) const
    {
        constexpr int RANK = Form == UNI20__TRIANGULAR ? 1 : 2, REALS = 64 / sizeof(Real<T>);
        T *const base = Shared ? shared_vectors : vectors, *const column =
                                                               base + place(by_column + c);
        T right[RANK][GROUP], sums[GROUP] = {}, row[GROUP];
#pragma unroll
        for (int i = 0; i < RANK; ++i)
            take<GROUP>(right[i], column + (SYMMETRIC ? 1 - i : i) * W, 1);
        int top = min(rows.live, rows.end - 1) & -CHUNK;
        const T *entry = base + top * VECTORS + lane;
        Pack *at = in_shared(0, c) + top * PACKS + lane;
#pragma unroll 1
        do {
            const T left[2] = {entry[V], entry[W]}, weight = entry[X];
            Shared ? take<GROUP>(row, at, CHUNK) : fetch<GROUP>(row, top + lane, c);
            __syncwarp(); /* or the assembler puts some of those loads off until it has stored */
#pragma unroll
            for (int i = 0; i < RANK * GROUP; ++i)
                row[i % GROUP] =
                    row[i % GROUP].plus(-left[i / GROUP], right[i / GROUP][i % GROUP].conj());
            Shared ? put(at, row) : store(row, top + lane, c);
#pragma unroll
            for (int j = 0; j < GROUP; ++j)
                sums[j] = sums[j].plus(row[j].conj(), weight);
            entry += VECTORS * CHUNK;
            at += PACKS * CHUNK;
        } while ((top += CHUNK) < rows.end);
        Real<T> reals[REALS];
        memcpy(reals, sums, sizeof reals);
        const Real<T> sum = warp_sums(reals, lane);
        if ((unsigned)lane % (32 / REALS) == 0 && c + lane * GROUP / 32 >= columns.live)
            ((Real<T> *)(column + PRODUCT))[(unsigned)lane / (32 / REALS)] = sum;
    }

    /* Applies the pending update to the live part A of the tile, and sets the columns' PRODUCT to
     * A^H x. This warp is number `worker` of `workers`. */
    __device__ void update_and_multiply(int worker, int workers) const
    {
        int c = ((columns.end - 1) & -GROUP) - worker * GROUP;
        const int first = columns.live & -GROUP;
#pragma unroll 1
        for (; c >= (Snug ? first : max(first, spilled)); c -= workers * GROUP)
            sweep<true>(c);
#pragma unroll 1
        for (; !Snug && c >= first; c -= workers * GROUP)
            sweep<false>(c);
    }

    /* Stores the live part of the tile in the matrix, with the pending update. */
    __device__ void update_matrix() const
    {
#pragma unroll 1
        for (int c = columns.live + warp; c < columns.end; c += blockDim.x / 32) {
            const T *const column = column_entry(c);
#pragma unroll 2
            for (int r = rows.live + lane; r < rows.end; r += 32) {
                T x = get(r, c).plus(-row_entry(r)[V], column[SYMMETRIC ? W : V].conj());
                if (Form != UNI20__TRIANGULAR)
                    x = x.plus(-row_entry(r)[W], column[SYMMETRIC ? V : W].conj());
                *in_matrix(r, c) = x;
            }
        }
    }

    /* A lane's terms of rows r and r + 8 of A x: one pack of each group from column `first` to
     * `end`. */
    template <bool Shared>
    __device__ void add_terms(T (&sums)[2][PACK], int r, int first, int end) const
    {
        const int pack = (unsigned)lane / 8;
        const T *const weights = (Shared ? shared_vectors : vectors) + X + pack * PACK;
        const Pack *at = in_shared(r, first) + pack * CHUNK;
#pragma unroll(Shared ? 2 : 4)
        for (int c = first; c < end; c += GROUP, at += pitch) {
            T x[PACK], row[PACK];
            take<PACK>(x, weights + place(by_column + c), 0);
#pragma unroll
            for (int i = 0; i < 2; ++i) {
                Shared ? take<PACK>(row, at + 8 * i, 0)
                       : fetch<PACK>(row, r + 8 * i, c + pack * PACK);
#pragma unroll
                for (int j = 0; j < PACK; ++j)
                    sums[i][j] = sums[i][j].plus(row[j], x[j]);
            }
        }
    }

    /* Sets the rows' W to A times the columns' X. A warp takes 16 rows, four lanes to each two. */
    __device__ void multiply(int worker, int workers) const
    {
        const int first = columns.live & -GROUP;
#pragma unroll 1
        for (int top = ((rows.end - 1) & -16) - worker * 16; top + 16 > rows.live;
             top -= workers * 16) {
            const int r = top + (lane & 7);
            T sums[2][PACK] = {};
            if constexpr (!Snug)
                add_terms<false>(sums, r, first, min(spilled, columns.end));
            add_terms<true>(sums, r, Snug ? first : max(first, spilled), columns.end);
#pragma unroll
            for (int j = 1; j < PACK; ++j) {
                sums[0][0] = sums[0][0] + sums[0][j];
                sums[1][0] = sums[1][0] + sums[1][j];
            }
            const bool second = lane & 8;
            const T half =
                (second ? sums[1][0] : sums[0][0]) + from_lane(second ? sums[0][0] : sums[1][0], 8);
            const T sum = half + from_lane(half, 16);
            if (lane < 16 && top + lane >= rows.live)
                row_entry(top + lane)[W] = sum;
        }
    }
};

} // namespace uni20::condense

#endif
