/* A warp's product of a 16 x 8 and an 8 x 8 matrix, whose elements are spread over its threads as
 * PTX's mma.m16n8k8 has them. With g = lane / 4 and t = lane % 4, a thread holds
 *
 *     a[i] = A(g + 8 (i % 2), t + 4 (i / 2))
 *     b[i] = B(t + 4 i, g)
 *     c[i] = C(g + 8 (i / 2), 2 t + i % 2)
 */
#ifndef UNI20_KERNELS_PRODUCTS_MMA_CUH
#define UNI20_KERNELS_PRODUCTS_MMA_CUH

#include "kernels/common/number.cuh"

namespace uni20::products
{

#if __CUDA_ARCH__ >= 800
template <class R> constexpr bool on_tensor_cores = sizeof(R) == sizeof(double);
#else
template <class R> constexpr bool on_tensor_cores = false;
#endif

__device__ inline int lane_group()
{
    return threadIdx.x % 32 / 4;
}

__device__ inline int lane_in_group()
{
    return threadIdx.x % 4;
}

/* By its sign bit, since floating-point arithmetic would take its time from the tensor cores. */
__device__ inline double negated_if(bool condition, double x)
{
    return __hiloint2double(__double2hiint(x) ^ unsigned{condition} << 31, __double2loint(x));
}

__device__ inline float negated_if(bool condition, float x)
{
    return __uint_as_float(__float_as_uint(x) ^ unsigned{condition} << 31);
}

template <class R>
__device__ void mma_parts(R &c0, R &c1, R &c2, R &c3, const R (&a)[4], const R (&b)[2])
{
    if constexpr (on_tensor_cores<R>) {
#if __CUDA_ARCH__ >= 900
        asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
            "{%8, %9}, {%0, %1, %2, %3};"
            : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
            : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
        for (int i = 0; i < 4; ++i) {
            R &left = i % 2 ? c2 : c0, &right = i % 2 ? c3 : c1;
            asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(left), "+d"(right)
                : "d"(a[i]), "d"(b[i / 2]));
        }
#endif
    } else {
        const int g = lane_group(), t = lane_in_group();
#pragma unroll 1
        for (int from = 0; from < 4; ++from) {
#pragma unroll
            for (int i = 0; i < 2; ++i) {
                const R upper = __shfl_sync(~0u, a[2 * i], 4 * g + from);
                const R lower = __shfl_sync(~0u, a[2 * i + 1], 4 * g + from);
                const R left = __shfl_sync(~0u, b[i], 8 * t + from);
                const R right = __shfl_sync(~0u, b[i], 8 * t + 4 + from);
                c0 += upper * left;
                c1 += upper * right;
                c2 += lower * left;
                c3 += lower * right;
            }
        }
    }
}

/* c += a b. All the threads of the warp call it together. */
template <class R>
__device__ void mma(Number<R, false> (&c)[4], const Number<R, false> (&a)[4],
                    const Number<R, false> (&b)[2])
{
    mma_parts<R>(c[0].re, c[1].re, c[2].re, c[3].re, {a[0].re, a[1].re, a[2].re, a[3].re},
                 {b[0].re, b[1].re});
}

/* Each element of a stands for the real matrix (re, -im; im, re), so that the parts of b and of c
 * stay next to each other in the registers. */
template <class R>
__device__ void mma(Number<R, true> (&c)[4], const Number<R, true> (&a)[4],
                    const Number<R, true> (&b)[2])
{
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        Number<R, true> &left = c[i % 2 * 2], &right = c[i % 2 * 2 + 1];
        mma_parts<R>(left.re, right.re, left.im, right.im,
                     {a[i].re, a[i].im, negated_if(true, a[i].im), a[i].re},
                     {b[i / 2].re, b[i / 2].im});
    }
}

template <class To, class R> __device__ To converted(Number<R, false> x)
{
    return {static_cast<Real<To>>(x.re)};
}

template <class To, class R> __device__ To converted(Number<R, true> x)
{
    return {static_cast<Real<To>>(x.re), static_cast<Real<To>>(x.im)};
}

template <class R> __device__ Number<R, false> added(Number<R, false> x, Number<R, false> y)
{
    return {x.re + y.re};
}

template <class R> __device__ Number<R, true> added(Number<R, true> x, Number<R, true> y)
{
    return {x.re + y.re, x.im + y.im};
}

/* Room for a T, without the stores that its constructor would make. */
template <class T> struct Uninitialized {
    alignas(T) char bytes[sizeof(T)];

    __device__ T &get()
    {
        return *reinterpret_cast<T *>(bytes);
    }
};

template <class T> constexpr bool is_complex = sizeof(T) > sizeof(Real<T>);

template <class T> __device__ bool is_real(T x)
{
    if constexpr (is_complex<T>)
        return x.im == 0;
    else
        return true;
}

template <class T> using Wide = Number<double, is_complex<T>>;

} // namespace uni20::products

#endif
