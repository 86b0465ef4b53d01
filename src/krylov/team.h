/* The Krylov routines are written once, for a team of lanes. On a GPU a team is a block and a lane
 * is a thread. On the host there is one team of one lane. Only krylov_host.c and krylov_gpu.cu
 * include this and the headers that are built on it. */
#ifndef UNI20_KRYLOV_TEAM_H
#define UNI20_KRYLOV_TEAM_H

#include <uni20/kernel/arithmetic.h>

#include "krylov/task.h"

#ifdef __CUDACC__
#define ROUTINE static __device__ __noinline__
#define INLINED static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define LANE ((int)threadIdx.x)
#define LANES ((int)blockDim.x)
#define TEAM ((int)blockIdx.x)
#define TEAMS ((int)gridDim.x)
#define MEET() __syncthreads()
#else
#define ROUTINE static
#define INLINED static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 8")
#define LANE 0
#define LANES 1
#define TEAM 0
#define TEAMS 1
#define MEET() ((void)0)
#endif

typedef uni20_c128 number;

INLINED number real_number(double x)
{
    return uni20__make_c128(x, 0);
}

INLINED number times(number z, double x)
{
    return uni20__multiply_by_real_c128(z, x);
}

/* sum + x y */
INLINED number plus_product(number sum, number x, number y)
{
    return uni20__multiply_add_c128(x, y, sum);
}

INLINED number minus(number x, number y)
{
    return uni20__subtract_c128(x, y);
}

/* Within a factor of sqrt(2) of the magnitude, and a NaN if either part is. */
INLINED double size_of(number z)
{
    return fabs(z.re) + fabs(z.im);
}

/* Unlike fmax(), this keeps a NaN. */
INLINED double larger(double x, double y)
{
    return x > y || isnan(x) ? x : y;
}

INLINED bool is_complex(uni20_dtype dtype)
{
    return dtype == UNI20_C64 || dtype == UNI20_C128;
}

INLINED bool is_single(uni20_dtype dtype)
{
    return dtype == UNI20_F32 || dtype == UNI20_C64;
}

INLINED double epsilon_of(uni20_dtype dtype)
{
    return is_single(dtype) ? FLT_EPSILON : DBL_EPSILON;
}

INLINED number load(const char *data, uni20_dtype dtype, int64_t i)
{
    if (dtype == UNI20_F32)
        return real_number(((const float *)data)[i]);
    if (dtype == UNI20_F64)
        return real_number(((const double *)data)[i]);
    if (dtype == UNI20_C128)
        return ((const uni20_c128 *)data)[i];
    const uni20_c64 z = ((const uni20_c64 *)data)[i];
    return uni20__make_c128(z.re, z.im);
}

INLINED void store(char *data, uni20_dtype dtype, int64_t i, number z)
{
    if (dtype == UNI20_F32)
        ((float *)data)[i] = (float)z.re;
    else if (dtype == UNI20_F64)
        ((double *)data)[i] = z.re;
    else if (dtype == UNI20_C64)
        ((uni20_c64 *)data)[i] = uni20__make_c64((float)z.re, (float)z.im);
    else
        ((uni20_c128 *)data)[i] = z;
}

/* The power of two that brings x near 1, and is itself a normal number. */
INLINED int exponent_of(double x)
{
    const int exponent = x > 0 && x <= DBL_MAX ? ilogb(x) : 0;
    return exponent < -1020 ? -1020 : exponent > 1020 ? 1020 : exponent;
}

/* The largest size_of() in a column-major matrix. Each lane finds it for itself. */
INLINED double largest_entry(const number *matrix, int rows, int columns, int pitch)
{
    double largest = 0;
    for (int j = 0; j < columns; ++j)
        for (int i = 0; i < rows; ++i)
            largest = larger(largest, size_of(matrix[i + j * pitch]));
    return largest;
}

#endif
