/* The SVD by one-sided Jacobi rotations, after a QR with column pivoting: A P = Q R.
 *
 * Rotations W make the columns of X = R^H orthogonal, X W = Y S, and so A = (Q W) S (P Y)^H. The
 * pivoting grades X's columns, which keeps the sweeps few whatever the spectrum. Where R's last
 * rows are negligible, a tiny multiple of the identity takes their place: X then has full rank, and
 * Y is orthonormal even for a zero matrix. */
#ifndef UNI20_KERNELS_SMALL_SVD_CUH
#define UNI20_KERNELS_SMALL_SVD_CUH

#include "jacobi.cuh"
#include "qr.cuh"

namespace uni20::small
{

template <class V> __device__ void exchange(V &x, V &y)
{
    const V first = x;
    x = y;
    y = first;
}

/* The first of the largest values from `begin` on, for every thread. */
template <class R> __device__ int find_largest(const R *values, int begin, int end)
{
    int best = begin;
    for (int i = begin + lane(); i < end; i += team_size)
        best = values[i] > values[best] ? i : best;
    for (int step = team_size / 2; step > 0; step /= 2) {
        const int other = __shfl_xor_sync(whole_warp, best, step);
        if (values[other] > values[best] || (values[other] == values[best] && other < best))
            best = other;
    }
    return best;
}

template <class T> struct Svd {
    using R = Real<T>;
    static constexpr R negligible = Range<R>::negligible, least = Range<R>::least;

    /* Gives the number of steps after which all that is left is negligible. */
    static __device__ int pivoted_qr(const Workspace<T> &work)
    {
        const Matrix<T> &a = work.a;
        R *norms = work.reals;
        for_threads(a.columns, [&](int j) { work.pivots[j] = j; });
        measure_columns(norms, a);
        for (int j = 0; j < a.columns; ++j) {
            const int best = find_largest(norms, j, a.columns);
            if (__syncthreads_and(norms[best] <= negligible * negligible))
                return j;
            for_threads(a.rows, [&](int i) { exchange(a(i, j), a(i, best)); });
            if (threadIdx.x == 0) {
                exchange(norms[j], norms[best]);
                exchange(work.pivots[j], work.pivots[best]);
            }
            __syncthreads();
            reflect(a, norms, j);
        }
        return a.columns;
    }

    /* Leaves X in `work.square`, and with `vectors` Q in `work.a`. */
    static __device__ void precondition(const Workspace<T> &work, bool vectors)
    {
        const Matrix<T> &a = work.a, &x = work.square;
        const int rank = pivoted_qr(work);
        for_elements(x.rows, x.columns, [&](int i, int j) {
            x(i, j) = j < rank ? r_element(a, work.reals, j, i).conj() : T{i == j ? negligible : 0};
        });
        for_threads(a.columns - rank, [&](int j) { work.reals[rank + j] = 0; });
        __syncthreads();
        if (vectors)
            form_q(a, work.reals, a.columns);
    }

    /* For a whole warp. Rotates a pair unless its squared cosine is within `tolerance2`. */
    static __device__ bool orthogonalize(const Matrix<T> &x, const Matrix<T> &q, Pair pair,
                                         bool active, R tolerance2)
    {
        R first = 0, second = 0;
        T dot{0};
        const int rows = active ? x.rows : 0;
#pragma unroll 4
        for (int i = lane(); i < rows; i += team_size) {
            const T u = x(i, pair.p), v = x(i, pair.q);
            first += u.abs2();
            second += v.abs2();
            dot = dot.plus(u.conj(), v);
        }
        first = team_sum(first);
        second = team_sum(second);
        dot = team_sum(dot);
        if (!(dot.abs2() > first * second * tolerance2))
            return false;
        const auto rotation = Rotation<T>::diagonalizing(first, second, dot);
        rotation.apply(x, pair.p, pair.q);
        rotation.apply(q, pair.p, pair.q);
        return true;
    }

    static __device__ bool iterate(const Matrix<T> &x, const Matrix<T> &q)
    {
        const Tournament tournament{x.columns};
        const R tolerance = (1 + sqrt(R(x.rows)) / 2) * Range<R>::epsilon;
        return tournament.converge([&](int round) {
            bool rotated = false;
            for_teams(x.columns % 2, tournament.pairs(), [&](int index, bool active) {
                rotated |= orthogonalize(x, q, tournament.pair(round, index), active,
                                         tolerance * tolerance);
            });
            return __syncthreads_or(rotated) != 0;
        });
    }

    /* What stood in for a negligible part of R is reported as zero. */
    static __device__ R singular_value(R norm, int exponent)
    {
        return norm <= 2 * negligible ? 0 : ldexp(norm, exponent);
    }

    static __device__ void store(const Job &job, const Workspace<T> &work, int exponent)
    {
        const R *norms = work.reals;
        const int *order = work.order, n = job.columns;
        R *values = job.values<R>();
        const Matrix<T> left = job.factor<T>(0), right = job.factor<T>(1);
        for_threads(n, [&](int j) { values[j] = singular_value(norms[order[j]], exponent); });
        for_elements(left.rows, left.columns,
                     [&](int i, int j) { left(i, j) = work.a(i, order[j]); });
        for_elements(n, right.columns, [&](int i, int j) {
            right(work.pivots[i], j) = work.square(i, order[j]).conj() / norms[order[j]];
        });
    }

    static __device__ uni20_status run(const Job &job)
    {
        const Workspace<T> work(job, true);
        const int n = job.columns;
        Scaling scaling;
        if (!load(scaling, job, work, [&](int i, int j) { return job.input<T>(i, j); }))
            return UNI20_ERROR_NOT_FINITE;
        const int exponent = scaling.exponent;
        const bool vectors = job.task.width > 0;
        precondition(work, vectors);
        if (!iterate(work.square, {work.a.data, vectors ? job.rows : 0, n}))
            return UNI20_ERROR_NOT_CONVERGED;

        R *norms = work.reals;
        measure_columns(norms, work.square);
        /* The test of a smaller column's cosines may have underflowed. */
        bool trusted = true;
        for_threads(n, [&](int j) {
            norms[j] = sqrt(norms[j]);
            trusted &= scaling.faint ? norms[j] > 2 * negligible : norms[j] >= least;
        });
        if (!__syncthreads_and(trusted))
            return UNI20_ERROR_NOT_CONVERGED;
        sort(work.order, n, [&](int j) { return -norms[j]; });
        if (singular_value(norms[work.order[0]], exponent) > Range<R>::max)
            return UNI20_ERROR_NOT_FINITE;
        store(job, work, exponent);
        return UNI20_OK;
    }
};

} // namespace uni20::small

#endif
