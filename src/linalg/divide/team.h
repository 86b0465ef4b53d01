/* What the steps of a merge do differently in a kernel and on the host. */
#ifndef UNI20_LINALG_DIVIDE_TEAM_H
#define UNI20_LINALG_DIVIDE_TEAM_H

#include <float.h>
#include <math.h>

#include <uni20/compiler.h>

/* The threads that work on one row or column together: a power of two of them, within a warp. */
typedef struct team {
    int lane, lanes;
    unsigned mask;
} team;

#ifdef __CUDA_ARCH__
#define TEAM_OTHER(w, x, step) __shfl_xor_sync((w).mask, x, step)
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(times) PRAGMA(unroll times)
#else
#define TEAM_OTHER(w, x, step) (x) /* not reached: a team on the host is one thread */
#define UNROLL(times)
#endif

/* Every lane gets the same bits. */
UNI20_INLINE double team_sum(team w, double x)
{
    for (int step = w.lanes / 2; step; step /= 2)
        x += TEAM_OTHER(w, x, step);
    return x;
}

UNI20_INLINE int team_count(team w, int count)
{
    for (int step = w.lanes / 2; step; step /= 2)
        count += TEAM_OTHER(w, count, step);
    return count;
}

/* Both give b if either is a NaN. */
UNI20_INLINE double smaller(double a, double b)
{
    return a < b ? a : b;
}

UNI20_INLINE double larger(double a, double b)
{
    return a > b ? a : b;
}

/* 1 / x to about an ulp, for x far from underflow and overflow. */
UNI20_INLINE double reciprocal(double x)
{
#ifdef __CUDA_ARCH__
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    const double error = fma(-x, r, 1.0);
    return fma(r, fma(error, error, error), r);
#else
    return 1 / x;
#endif
}

#endif
