/** @file
 * Scalar arguments. A scalar is a number that the host knows, or one that is still on the device:
 *
 *     uni20_scale(stream, y, 0.5, x);
 *     uni20_scale(stream, y, &alpha, x);      // alpha is a rank-0 tensor
 *
 * Wherever an operation takes a uni20_scalar, C and C++ also accept a real or complex number, or a
 * pointer to a rank-0 tensor. In C these operations are macros, so put a compound literal in
 * parentheses.
 */
#ifndef UNI20_SCALAR_H
#define UNI20_SCALAR_H

#include <uni20/tensor.h>

UNI20__BEGIN_DECLS

/** A scalar argument. Its value is re + i im, multiplied by the one element of `tensor` if
 * `on_device` is true. A zeroed struct is the number 0.
 *
 * An operation rounds the number to its operands' precision. If the operands are real and the
 * number has an imaginary part, the operation returns UNI20_ERROR_DTYPE. In an elementwise
 * operation, a value with no imaginary part multiplies each part of a complex element separately.
 */
typedef struct uni20_scalar {
    double re;                  /**< The real part. */
    double im;                  /**< The imaginary part. */
    const uni20_tensor *tensor; /**< Must be valid only during the operation's call. */
    bool on_device;             /**< Whether `tensor` is used. */
} uni20_scalar;

/** Makes a scalar argument from the number re + i im. */
uni20_scalar uni20_host_scalar(double re, double im);

/** Makes a scalar argument from the element of a rank-0 tensor. The operation leases the tensor and
 * reads it in stream order, so the calling thread does not wait for the value. The result stores
 * the pointer, which must stay valid until the operation's call returns.
 *
 * The tensor may be conjugated. It must have the operands' dtype, or the real dtype of the same
 * precision. Otherwise the operation returns UNI20_ERROR_DTYPE, or UNI20_ERROR_RANK if the rank is
 * not 0. */
uni20_scalar uni20_device_scalar(const uni20_tensor *tensor);

/** Makes a scalar argument as uni20_device_scalar() does, multiplied by re + i im. For example,
 * `uni20_device_scalar_times(&alpha, -1, 0)` is minus alpha. */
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
