/* QR by Householder reflections, a team a column.
 *
 * After step j, column j keeps from row j down the vector x that was reflected, and norms[j] the
 * square of its norm, which is R's diagonal element. The rest of R lies above the diagonal. */
#ifndef UNI20_KERNELS_SMALL_QR_CUH
#define UNI20_KERNELS_SMALL_QR_CUH

#include "matrix.cuh"

namespace uni20::small
{

/* The unitary map that takes x to its norm times the first unit vector: I - weight v v^H, and then
 * `turn` on the first element. v is x but for its `head`. For a vanishing x, it is the identity. */
template <class T> struct Reflection {
    using R = Real<T>;
    T head{0}, turn{1};
    R weight = 0, norm = 0;

    static __device__ R norm_of(R norm2)
    {
        constexpr R vanishing = Range<R>::min / (Range<R>::epsilon * Range<R>::epsilon);
        return norm2 < vanishing ? 0 : sqrt(norm2);
    }

    __device__ Reflection(T first, R norm2) : norm(norm_of(norm2))
    {
        if (norm == 0)
            return;
        const R size = first.abs2() < Range<R>::min ? 0 : sqrt(first.abs2());
        const T phase = size == 0 ? T{1} : first / size;
        head = phase * (size + norm);
        turn = -phase.conj();
        weight = 1 / (norm * (size + norm));
    }

    /* For a whole warp; an idle team has no `rows`. Turns the first element by `after`, and gives
     * this thread's share of the others' squared norm. */
    __device__ R apply(T *y, const T *x, int rows, T after) const
    {
        T dot{0};
        for (int i = lane(); i < rows; i += team_size)
            dot = dot.plus((i ? x[i] : head).conj(), y[i]);
        const T factor = team_sum(dot) * -weight;
        R rest = 0;
        for (int i = lane(); i < rows; i += team_size) {
            const T value = y[i].plus(i ? x[i] : head, factor);
            y[i] = i ? value : value * after;
            rest += i ? value.abs2() : 0;
        }
        return rest;
    }
};

/* Step j. Sets the later columns' `norms` to those of their rows below j. */
template <class T> __device__ void reflect(const Matrix<T> &a, Real<T> *norms, int j)
{
    for_teams(j + 1, a.columns, [&](int c, bool active) {
        const Reflection<T> h(a(j, j), norms[j]);
        const Real<T> rest = team_sum(h.apply(&a(j, c), &a(j, j), active ? a.rows - j : 0, h.turn));
        if (active && lane() == 0)
            norms[c] = rest;
    });
    __syncthreads();
}

template <class T> __device__ T r_element(const Matrix<T> &a, const Real<T> *norms, int i, int j)
{
    return i < j ? a(i, j) : T{i == j ? Reflection<T>::norm_of(norms[j]) : 0};
}

/* Replaces the first `steps` columns by Q's. R must have been read, with a barrier since. */
template <class T> __device__ void form_q(const Matrix<T> &a, const Real<T> *norms, int steps)
{
    for (int j = steps - 1; j >= 0; --j) {
        /* Row j of the later columns is zero, so there is nothing to turn. */
        for_teams(j + 1, steps, [&](int c, bool active) {
            const Reflection<T> h(a(j, j), norms[j]);
            h.apply(&a(j, c), &a(j, j), active ? a.rows - j : 0, T{1});
        });
        __syncthreads();
        for_threads(a.rows, [&](int i) {
            const Real<T> norm = Reflection<T>::norm_of(norms[j]);
            a(i, j) = i < j || norm == 0 ? T{Real<T>(i == j)} : a(i, j) / norm;
        });
        __syncthreads();
    }
}

template <class T> struct Qr {
    static __device__ uni20_status run(const Job &job)
    {
        const Workspace<T> work(job, false);
        const Matrix<T> &a = work.a;
        Scaling scaling;
        if (!load(scaling, job, work, [&](int i, int j) { return job.input<T>(i, j); }))
            return UNI20_ERROR_NOT_FINITE;
        const int exponent = scaling.exponent;
        const int k = a.rows < a.columns ? a.rows : a.columns;
        measure_columns(work.reals, a);
        for (int j = 0; j < k; ++j)
            reflect(a, work.reals, j);

        bool kept = true;
        for_threads(k, [&](int j) { kept &= Reflection<T>::norm_of(work.reals[j]) != 0; });
        if (scaling.faint && !__syncthreads_and(kept))
            return UNI20_ERROR_NOT_CONVERGED;
        const auto r_at = [&](int i, int j) {
            return scaled(r_element(a, work.reals, i, j), exponent);
        };
        bool finite = true;
        for_elements(k, a.columns, [&](int i, int j) { finite &= r_at(i, j).is_finite(); });
        if (!__syncthreads_and(finite))
            return UNI20_ERROR_NOT_FINITE;
        const Matrix<T> q = job.factor<T>(0), r = job.factor<T>(1);
        for_elements(k, a.columns, [&](int i, int j) { r(j, i) = r_at(i, j); });
        __syncthreads();
        form_q(a, work.reals, k);
        for_elements(a.rows, k, [&](int i, int j) { q(i, j) = a(i, j); });
        return UNI20_OK;
    }
};

} // namespace uni20::small

#endif
