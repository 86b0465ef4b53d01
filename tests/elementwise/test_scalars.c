/* The forms of a scalar argument in C, and scalars that stay on the device. */
#include <math.h>

#include "formula.h"

/* Scales a one by the scalar, which must give re + i im. */
#define CHECK_FORM(scalar, re, im)                                                                 \
    CHECK(CHECK_OK(uni20_scale(stream, out, scalar, one)) &&                                       \
          view_holds(stream, out, NUMBERS(re, im)))

TEST(a_scalar_may_be_any_number_or_a_tensor)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor one = vector_of(stream, UNI20_C64, 1, (number[]){1});
    const uni20_tensor out = counting_tensor(stream, UNI20_C64, EXTENTS(1));
    uni20_tensor z = uni20_select(counting_tensor(stream, UNI20_C64, EXTENTS(2)), 0, 1);
    const uni20_tensor conjugate = uni20_conj(z), im = uni20_imag(z);
    CHECK_FORM(2, 2, 0);
    CHECK_FORM(0, 0, 0);
    CHECK_FORM(3.0F, 3, 0);
    CHECK_FORM(-4.0L, -4, 0);
    CHECK_FORM(UINT64_C(5), 5, 0);
    CHECK_FORM(1.0F + 2 * I, 1, 2);
    CHECK_FORM(3.0 - 4 * I, 3, -4);
    CHECK_FORM(((uni20_c64){5, 6}), 5, 6);
    CHECK_FORM(((uni20_c128){7, 8}), 7, 8);
    CHECK_FORM(uni20_host_scalar(9, -1), 9, -1);
    CHECK_FORM((uni20_scalar){0}, 0, 0);
    CHECK_FORM(&z, 2, 3);
    CHECK_FORM(&conjugate, 2, -3);
    CHECK_FORM(&im, 3, 0);
    CHECK_FORM(uni20_device_scalar(&z), 2, 3);
    CHECK_FORM(uni20_device_scalar_times(&conjugate, 0, 2), 6, 4);
    CHECK_FORM(uni20_device_scalar_times(&im, -1, 1), -3, 3);
}

TEST(a_scalar_is_evaluated_once_and_the_function_is_a_symbol_too)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(3));
    int factor = 2;
    CHECK_OK(uni20_scale(stream, x, factor++, x));
    CHECK_OK((uni20_scale)(stream, x, uni20_host_scalar(factor, 0), x));
    CHECK(view_holds(stream, x, NUMBERS(0, 6, 12)));
}

static void check_zero_beta(uni20_stream *stream, uni20_dtype dtype, uni20_scalar beta)
{
    const number dirt[] = {number_of(NAN, NAN), number_of(INFINITY, -INFINITY)};
    const uni20_tensor y = vector_of(stream, dtype, 2, dirt);
    CHECK_OK(uni20_axpby(stream, y, 2, vector_of(stream, dtype, 2, (number[]){3, 4}), beta));
    number got[2];
    read_numbers(got, stream, y);
    CHECK(got[0] == 6 && got[1] == 8);
}

TEST(a_zero_beta_hides_what_the_output_held)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor both = vector_of(stream, dtype, 2, (number[]){0, 5});
        const uni20_tensor zero = uni20_select(both, 0, 0), five = uni20_select(both, 0, 1);
        const uni20_tensor real_zero = uni20_real(zero);
        check_zero_beta(stream, dtype, uni20_host_scalar(0, 0));
        check_zero_beta(stream, dtype, uni20_host_scalar(-0.0, 0));
        check_zero_beta(stream, dtype, uni20_device_scalar(&zero));
        check_zero_beta(stream, dtype, uni20_device_scalar(&real_zero));
        check_zero_beta(stream, dtype, uni20_device_scalar_times(&five, 0, 0));
    }
}

TEST(a_zero_alpha_hides_nothing)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor y = vector_of(stream, UNI20_F64, 1, (number[]){1});
    CHECK_OK(uni20_axpby(stream, y, 0, vector_of(stream, UNI20_F64, 1, (number[]){NAN}), 1));
    number got;
    read_numbers(&got, stream, y);
    CHECK(isnan(creall(got)));
}

FORMULA(axpby, uni20_axpby(stream, t[0], s[0], t[1], s[1]), s[0] * t[1] + s[1] * t[0], .inputs = 1,
        .scalars = 2, .ulps = 4, .terms = 4);

TEST(a_scalar_inside_the_output_is_read_before_it_is_written)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        /* Long enough for many blocks of a kernel. */
        arena y = arena_create(&random, stream, dtype, 300000);
        const uni20_tensor alpha = uni20_conj(uni20_select(y.whole, 0, 0));
        const uni20_tensor beta = uni20_real(uni20_select(y.whole, 0, 1000));
        check_call(stream, &axpby,
                   &(arguments){{y.whole, y.whole},
                                {uni20_device_scalar(&alpha), uni20_device_scalar(&beta)},
                                {&y, &y},
                                {&y, &y}});
        arena_destroy(&y);
    }
}

TEST_IF(needs_gates, the_stream_waits_for_a_scalar_and_the_host_does_not)
{
    uni20_stream *producer = test_stream(), *consumer = test_stream();
    const uni20_tensor x = counting_tensor(consumer, UNI20_F64, EXTENTS(3));
    const uni20_tensor alpha =
        uni20_select(vector_of(producer, UNI20_F64, 1, (number[]){-1}), 0, 0);
    /* A kernel's first launch may wait for the device, so it comes before the gate. */
    CHECK_OK(uni20_scale(producer, alpha, -1, alpha));
    CHECK_OK(uni20_scale(consumer, x, &alpha, x));
    CHECK_OK(uni20_stream_synchronize(consumer));

    gate *shut = gate_shut(producer);
    CHECK_OK(uni20_scale(producer, alpha, 5, alpha));
    CHECK_OK(uni20_scale(consumer, x, &alpha, x));
    CHECK(stream_is_held(consumer));
    gate_open(shut);
    CHECK(view_holds(consumer, x, NUMBERS(0, 5, 10)));
}

static void check_same_parts(uni20_stream *stream, uni20_tensor y, const number *want)
{
    number got[3];
    read_numbers(got, stream, y);
    for (int i = 0; i < COUNT_OF(got); ++i)
        if (got[i] != want[i] || !signbit(creall(got[i])) != !signbit(creall(want[i])) ||
            !signbit(cimagl(got[i])) != !signbit(cimagl(want[i])))
            FAIL("%Lg%+Lgi became %Lg%+Lgi", creall(want[i]), cimagl(want[i]), creall(got[i]),
                 cimagl(got[i]));
    CHECK_OK(uni20_fill(stream, y, 7));
}

static void check_real_factor(uni20_stream *stream, uni20_dtype dtype, uni20_scalar one,
                              uni20_scalar zero)
{
    const number edges[] = {number_of(INFINITY, 0), number_of(1, -0.0), number_of(-0.0, -INFINITY)};
    const uni20_tensor x = vector_of(stream, dtype, 3, edges);
    const uni20_tensor y = vector_of(stream, dtype, 3, edges);
    CHECK_OK(uni20_axpby(stream, y, one, x, one));
    check_same_parts(stream, y, (number[]){edges[0], number_of(2, -0.0), edges[2]});
    CHECK_OK(uni20_scale(stream, y, one, x));
    check_same_parts(stream, y, edges);
    CHECK_OK(uni20_axpby(stream, y, one, x, zero));
    check_same_parts(stream, y, edges);

    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 1, &y, &x));
    CHECK_OK(uni20_batch_axpby(stream, batch, y.buffer, one, x.buffer, zero));
    check_same_parts(stream, y, edges);
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(a_real_factor_multiplies_each_part_of_a_complex_number)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor both = vector_of(stream, dtype, 2, (number[]){0, 1});
        const uni20_tensor zero = uni20_select(both, 0, 0), one = uni20_select(both, 0, 1);
        const uni20_tensor real_one = uni20_real(one);
        check_real_factor(stream, dtype, uni20_host_scalar(1, 0), uni20_host_scalar(0, 0));
        check_real_factor(stream, dtype, uni20_device_scalar(&one), uni20_device_scalar(&zero));
        check_real_factor(stream, dtype, uni20_device_scalar(&real_one), uni20_host_scalar(0, 0));
    }
}
