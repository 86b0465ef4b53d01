/* The forms of a scalar argument in C++ and CUDA. */
#include <complex>

#include <cuda/std/complex>

#include <uni20/uni20.h>

#include "tests/elementwise/op_widest.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

/* k + (k + 1)i for an even k, of rank 0. */
static uni20_tensor counted(uni20_stream *stream, int64_t k)
{
    const int64_t size = k / 2 + 1;
    return uni20_select(counting_tensor(stream, UNI20_C128, 1, &size), 0, k / 2);
}

/* Scales i by the scalar. */
template <class Scalar> static bool stands_for(Scalar scalar, int64_t re, int64_t im)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counted(stream, 0);
    const int64_t product[] = {-im, re};
    return CHECK_OK(uni20_scale(stream, x, scalar, x)) && view_holds(stream, x, 2, product);
}

TEST(a_scalar_may_be_any_number_or_a_tensor)
{
    uni20_tensor z = counted(test_stream(), 2);
    const uni20_tensor conjugate = uni20_conj(z);
    CHECK(stands_for(2, 2, 0));
    CHECK(stands_for(3.0F, 3, 0));
    CHECK(stands_for(-4.0, -4, 0));
    CHECK(stands_for(size_t{5}, 5, 0));
    CHECK(stands_for(std::complex<float>(1, 2), 1, 2));
    CHECK(stands_for(std::complex<double>(3, -4), 3, -4));
    CHECK(stands_for(cuda::std::complex<double>(-5, 6), -5, 6));
    CHECK(stands_for(uni20_c64{5, 6}, 5, 6));
    CHECK(stands_for(uni20_c128{7, 8}, 7, 8));
    CHECK(stands_for(uni20_host_scalar(9, -1), 9, -1));
    CHECK(stands_for(&z, 2, 3));
    CHECK(stands_for(&conjugate, 2, -3));
    CHECK(stands_for(uni20_device_scalar_times(&z, -1, 0), -2, -3));
}

TEST(forms_mix_in_one_call_and_a_literal_zero_is_a_number)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counted(stream, 2), y = counted(stream, 4);
    const int64_t first[] = {-5, 12}, second[] = {-1, 18};
    CHECK_OK(uni20_axpby(stream, y, &x, x, 0));
    CHECK(view_holds(stream, y, 2, first));
    CHECK_OK(uni20_axpby(stream, y, uni20_host_scalar(2, 0), x, 1.0F));
    CHECK(view_holds(stream, y, 2, second));
    CHECK_OK(op_widest(stream, 0, x, uni20_c64{0, 0}, uni20_host_scalar(0, 0), y, x, x, 1));
    CHECK(view_holds(stream, y, 2, second));
}
