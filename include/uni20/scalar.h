/** @file
 * Scalar arguments: a number that the host knows, or one that is still on the device.
 *
 * Where an operation takes a uni20_scalar, C and C++ also take a real or complex number, or a
 * pointer to a rank-0 tensor. In C, put a compound literal in parentheses.
 */
#ifndef UNI20_SCALAR_H
#define UNI20_SCALAR_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** re + i im, times a tensor's one element if it is `on_device`. All zero is the number 0.
 *
 * An operation rounds the number to its operands' precision. On real operands it returns
 * UNI20_ERROR_DTYPE for an imaginary part. */
typedef struct uni20_scalar {
    double re;                  /**< The real part. */
    double im;                  /**< The imaginary part. */
    const uni20_tensor *tensor; /**< Looked at during the operation's call only. */
    bool on_device;             /**< Whether `tensor` counts. */
} uni20_scalar;

/** The number re + i im, as a scalar argument. */
uni20_scalar uni20_host_scalar(double re, double im);

/** The element of a rank-0 tensor, which the operation leases and reads in its stream's order, so
 * the host does not wait for it. The result keeps the pointer, which must be good during the
 * operation's call. The tensor may be conjugated, and has the operands' dtype or that of their real
 * parts. The operation returns UNI20_ERROR_RANK or UNI20_ERROR_DTYPE otherwise. */
uni20_scalar uni20_device_scalar(const uni20_tensor *tensor);

/** uni20_device_scalar() times re + i im: `uni20_device_scalar_times(&alpha, -1, 0)` is minus
 * alpha. */
uni20_scalar uni20_device_scalar_times(const uni20_tensor *tensor, double re, double im);

UNI20__END_DECLS

/** @cond */
UNI20__HOST_INLINE uni20_scalar uni20__scalar_of_real(double value)
{
    return uni20_host_scalar(value, 0);
}

UNI20__HOST_INLINE uni20_scalar uni20__scalar_of_c64(uni20_c64 value)
{
    return uni20_host_scalar(value.re, value.im);
}

UNI20__HOST_INLINE uni20_scalar uni20__scalar_of_c128(uni20_c128 value)
{
    return uni20_host_scalar(value.re, value.im);
}

#ifdef __cplusplus
extern "C++" {

/* A parameter of this type takes any of the forms. */
struct uni20__any_scalar {
    uni20_scalar value;
    uni20__any_scalar(uni20_scalar from) : value(from)
    {
    }
    uni20__any_scalar(double from) : value(uni20__scalar_of_real(from))
    {
    }
    uni20__any_scalar(uni20_c64 from) : value(uni20__scalar_of_c64(from))
    {
    }
    uni20__any_scalar(uni20_c128 from) : value(uni20__scalar_of_c128(from))
    {
    }
    /* A template, so that a literal 0 is a number and not a null pointer. */
    template <class Tensor, class = decltype(uni20_device_scalar(static_cast<Tensor *>(nullptr)))>
    uni20__any_scalar(Tensor *from) : value(uni20_device_scalar(from))
    {
    }
    template <class Complex, class = decltype(static_cast<const Complex *>(nullptr)->imag())>
    uni20__any_scalar(const Complex &from) : value(uni20_host_scalar(from.real(), from.imag()))
    {
    }
};
}
#else
UNI20__HOST_INLINE uni20_scalar uni20__scalar_of_native(double _Complex value)
{
    return uni20_host_scalar(__real__ value, __imag__ value);
}

UNI20__HOST_INLINE uni20_scalar uni20__scalar_itself(uni20_scalar value)
{
    return value;
}

/* clang-format off */
#define UNI20__SCALAR(value)                                                                       \
    _Generic((value),                                                                              \
        uni20_scalar: uni20__scalar_itself,                                                        \
        uni20_tensor *: uni20_device_scalar,                                                       \
        const uni20_tensor *: uni20_device_scalar,                                                 \
        uni20_c64: uni20__scalar_of_c64,                                                           \
        uni20_c128: uni20__scalar_of_c128,                                                         \
        default: uni20__scalar_of_native)(value)
/* clang-format on */
#endif
/** @endcond */

#endif
