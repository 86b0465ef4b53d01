/* The Hermitian eigenproblem by two-sided Jacobi rotations.
 *
 * A round's pairs cut the matrix into 2x2 blocks, each of which one thread rotates from both sides.
 * Rounding errors off the diagonal are relative to what is there, so the iteration ends even among
 * equal eigenvalues. */
#ifndef UNI20_KERNELS_SMALL_EIGH_CUH
#define UNI20_KERNELS_SMALL_EIGH_CUH

#include "jacobi.cuh"

namespace uni20::small
{

template <class T> struct Eigh {
    using R = Real<T>;

    /* One round. A pair that is left alone has a zero sine. */
    struct Round {
        Matrix<T> a, v;
        Tournament tournament;
        int number;
        R *cosines;
        T *sines;

        __device__ Rotation<T> rotation(int index) const
        {
            return {cosines[index], sines[index]};
        }

        /* Chooses a pair's rotation, and applies it to the pair's own block. */
        __device__ bool choose(int index) const
        {
            /* A quarter of epsilon, relative to the least that the largest element can be. */
            const R small = ldexp(Range<R>::epsilon, Range<R>::top - 3);
            const auto [p, q] = tournament.pair(number, index);
            const T g = q < a.rows ? a(p, q) : T{0};
            const bool rotates = g.abs2() > small * small;
            Rotation<T> chosen{1, T{0}};
            if (rotates) {
                chosen = Rotation<T>::diagonalizing(a(p, p).re, a(q, q).re, g);
                const R shift = (chosen.s.conj() * g).re / chosen.c;
                a(p, p).re -= shift;
                a(q, q).re += shift;
                a(p, q) = a(q, p) = T{0};
            }
            cosines[index] = chosen.c;
            sines[index] = chosen.s;
            return rotates;
        }

        /* The block in the rows of one pair and the columns of another. */
        __device__ void rotate_block(int row_pair, int column_pair) const
        {
            const Pair rows = tournament.pair(number, row_pair);
            const Pair columns = tournament.pair(number, column_pair);
            const bool tall = rows.q < a.rows, wide = columns.q < a.rows;
            T pp = a(rows.p, columns.p), pq = wide ? a(rows.p, columns.q) : T{0};
            T qp = tall ? a(rows.q, columns.p) : T{0};
            T qq = tall && wide ? a(rows.q, columns.q) : T{0};
            const Rotation<T> left{cosines[row_pair], sines[row_pair].conj()};
            const Rotation<T> right = rotation(column_pair);
            right.apply(pp, pq);
            right.apply(qp, qq);
            left.apply(pp, qp);
            left.apply(pq, qq);
            a(rows.p, columns.p) = pp;
            if (wide)
                a(rows.p, columns.q) = pq;
            if (tall)
                a(rows.q, columns.p) = qp;
            if (tall && wide)
                a(rows.q, columns.q) = qq;
        }

        __device__ bool play() const
        {
            const int pairs = tournament.pairs();
            bool rotates = false;
            for_threads(pairs, [&](int index) { rotates |= choose(index); });
            if (!__syncthreads_or(rotates))
                return false;
            for_teams(0, pairs, [&](int own, bool active) {
                for (int other = lane(); active && other < pairs; other += team_size)
                    if (other != own)
                        rotate_block(other, own);
                const Pair pair = tournament.pair(number, own);
                if (active && sines[own].largest_part() != 0)
                    rotation(own).apply(v, pair.p, pair.q);
            });
            __syncthreads();
            return true;
        }
    };

    static __device__ T hermitian(const Job &job, int i, int j)
    {
        const T x = job.input<T>(i < j ? j : i, i < j ? i : j);
        return i == j ? T{x.re} : i < j ? x.conj() : x;
    }

    static __device__ uni20_status run(const Job &job)
    {
        const Workspace<T> work(job, true);
        const Matrix<T> &a = work.a, &v = work.square;
        const int n = a.rows;
        for_elements(n, n, [&](int i, int j) { v(i, j) = T{R(i == j)}; });
        Scaling scaling;
        if (!load(scaling, job, work, [&](int i, int j) { return hermitian(job, i, j); }))
            return UNI20_ERROR_NOT_FINITE;
        const int exponent = scaling.exponent;
        const Tournament tournament{n};
        T *sines = reinterpret_cast<T *>(work.pivots);
        if (!tournament.converge([&](int number) {
                return Round{a, v, tournament, number, work.reals, sines}.play();
            }))
            return UNI20_ERROR_NOT_CONVERGED;

        bool kept = true;
        for_threads(n, [&](int j) { kept &= fabs(a(j, j).re) >= Range<R>::min; });
        if (scaling.faint && !__syncthreads_and(kept))
            return UNI20_ERROR_NOT_CONVERGED;
        const auto value = [&](int j) { return scaled(T{a(j, j).re}, exponent); };
        bool finite = true;
        for_threads(n, [&](int j) { finite &= value(j).is_finite(); });
        if (!__syncthreads_and(finite))
            return UNI20_ERROR_NOT_FINITE;
        sort(work.order, n, [&](int j) { return a(j, j).re; });
        R *values = job.values<R>();
        const Matrix<T> vectors = job.factor<T>(0);
        for_threads(n, [&](int j) { values[j] = value(work.order[j]).re; });
        for_elements(n, n, [&](int i, int j) { vectors(i, j) = v(i, work.order[j]); });
        return UNI20_OK;
    }
};

} // namespace uni20::small

#endif
