/* What both Jacobi methods share: the rotation, and the order of the pairs. */
#ifndef UNI20_KERNELS_SMALL_JACOBI_CUH
#define UNI20_KERNELS_SMALL_JACOBI_CUH

#include "matrix.cuh"

namespace uni20::small
{

constexpr int most_sweeps = 40;

/* The unitary matrix [c s; -conj(s) c]. */
template <class T> struct Rotation {
    using R = Real<T>;
    R c;
    T s;

    /* The smaller one that makes [a g; conj(g) b] diagonal, for a g that is not zero. */
    static __device__ Rotation diagonalizing(R a, R b, T g)
    {
        const R half = 0.5, gap = half * (b - a);
        const R over_radius = rsqrt(gap * gap + g.abs2());
        const R c2 = half + half * fabs(gap) * over_radius, over_c = rsqrt(c2);
        const R c = c2 * over_c;
        const T s = g * copysign(half * over_radius * over_c, gap);
        /* rsqrt is not rounded correctly, and its bias would add up over the rotations. */
        const R excess = half * (fma(c, c, R(-1)) + s.abs2());
        const auto mended = [=](R part) { return fma(-excess, part, part); };
        return {mended(c), s.map(mended)};
    }

    /* The row (x y) times the rotation. */
    __device__ void apply(T &x, T &y) const
    {
        const T first = x, second = y;
        x = (first * c).plus(-s.conj(), second);
        y = (second * c).plus(s, first);
    }

    /* For a team, on two columns. */
    __device__ void apply(const Matrix<T> &a, int p, int q) const
    {
        T *__restrict__ x = a.column(p), *__restrict__ y = a.column(q);
#pragma unroll 4
        for (int i = lane(); i < a.rows; i += team_size)
            apply(x[i], y[i]);
    }
};

struct Pair {
    int p, q;
};

/* A round-robin tournament: the pairs of a round share no index, and a sweep of all the rounds has
 * each pair once. With an odd count, each round's first pair has q = count, and sits out. */
struct Tournament {
    int count;

    __device__ int pairs() const
    {
        return (count + 1) / 2;
    }
    __device__ int rounds() const
    {
        return 2 * pairs() - 1;
    }
    __device__ Pair pair(int round, int index) const
    {
        const int last = rounds(), p = round + index, q = round - index;
        return {p < last ? p : p - last, index == 0 ? last : q < 0 ? q + last : q};
    }

    /* Repeats sweeps until one rotates nothing. play(round) tells the whole block whether it did.
     */
    template <class F> __device__ bool converge(F play) const
    {
        for (int sweep = 0; sweep < most_sweeps; ++sweep) {
            bool rotated = false;
            for (int round = 0; round < rounds(); ++round)
                rotated |= play(round);
            if (!rotated)
                return true;
        }
        return false;
    }
};

} // namespace uni20::small

#endif
