/* What reductions refuse. The output stays as it was. */
#include "reference.h"

TEST(a_bad_operand_is_named)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(3, 3));
    const uni20_tensor row = uni20_select(x, 0, 2), out = uni20_select(row, 0, 2);
    const uni20_tensor single = counting_tensor(stream, UNI20_F32, 0, NULL);
    const uni20_tensor far = counting_tensor(test_other_host_stream(), UNI20_F64, 0, NULL);
    const uni20_tensor none = UNI20_EMPTY;
    for (reduction which = SUM; which < REDUCTIONS; ++which) {
        CHECK_NULL(reduce(which, NULL, out, x, x), "stream");
        CHECK_FAILS(reduce(which, stream, none, x, x), UNI20_ERROR_NULL_ARGUMENT, "out has no");
        CHECK_FAILS(reduce(which, stream, out, none, x), UNI20_ERROR_NULL_ARGUMENT, "x has no");
        CHECK_NULL(reduce_to_host(which, stream, NULL, x, x), "result");
        CHECK_FAILS(reduce(which, stream, row, x, x), UNI20_ERROR_RANK, "out has rank 1");
        CHECK_FAILS(reduce(which, stream, single, x, x), UNI20_ERROR_DTYPE,
                    "out has dtype f32, but must have f64");
        CHECK_FAILS(reduce(which, stream, far, x, x), UNI20_ERROR_WRONG_DEVICE, "out is on");
        CHECK_FAILS(reduce(which, stream, out, far, x), UNI20_ERROR_WRONG_DEVICE, "x is on");
    }
    CHECK_FAILS(uni20_dot(stream, out, x, row), UNI20_ERROR_SHAPE, "y has extents (3), but x has");
    CHECK_FAILS(uni20_dot(stream, out, out, single), UNI20_ERROR_DTYPE, "y has dtype f32");
    CHECK_FAILS(uni20_trace(stream, out, row), UNI20_ERROR_RANK, "x has rank 1");
    CHECK_FAILS(uni20_trace(stream, out, uni20_slice(x, 0, 0, 2, 1)), UNI20_ERROR_SHAPE,
                "x has extents (2, 3), but must be square");
    CHECK(view_holds(stream, row, NUMBERS(6, 7, 8)));
}

TEST(a_complex_output_is_refused_if_conjugated_or_for_a_real_result)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = counting_tensor(stream, UNI20_C64, 0, NULL);
    CHECK_FAILS(uni20_sum(stream, uni20_conj(z), z), UNI20_ERROR_READ_ONLY, "out");
    CHECK_FAILS(uni20_sum_axes(stream, uni20_conj(z), z, 0, NULL), UNI20_ERROR_READ_ONLY, "out");
    CHECK_FAILS(uni20_dot(stream, uni20_real(z), uni20_real(z), z), UNI20_ERROR_DTYPE,
                "must have c64, since y has c64");
    CHECK_FAILS(uni20_norm(stream, z, z), UNI20_ERROR_DTYPE, "must have f32, since x has c64");
    CHECK_FAILS(uni20_max_abs(stream, z, z), UNI20_ERROR_DTYPE, "must have f32");
}

TEST(the_type_of_a_host_result_is_checked)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = counting_tensor(stream, UNI20_C64, EXTENTS(1, 1));
    float real[] = {-1, -1};
    double wide = -1;
    uni20_c64 pair = {-1, -1};
    CHECK_FAILS(uni20_sum_to_host(stream, real, z), UNI20_ERROR_DTYPE, "result has dtype f32");
    CHECK_FAILS(uni20_dot_to_host(stream, real, z, z), UNI20_ERROR_DTYPE, "must have c64");
    CHECK_FAILS(uni20_trace_to_host(stream, &wide, z), UNI20_ERROR_DTYPE, "result has dtype f64");
    CHECK_FAILS(uni20_norm_to_host(stream, &pair, z), UNI20_ERROR_DTYPE, "must have f32");
    CHECK_FAILS(uni20_max_abs_to_host(stream, &wide, z), UNI20_ERROR_DTYPE, "must have f32");
    CHECK(real[0] == -1 && wide == -1 && pair.re == -1);
    CHECK_OK(uni20_norm_to_host(stream, real, z));
    CHECK_OK(uni20_trace_to_host(stream, &pair, z));
    CHECK(real[0] == 1 && real[1] == -1 && pair.re == 0 && pair.im == 1);
}

TEST(bad_axes_and_outputs_of_a_sum_over_axes_are_named)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 3));
    const uni20_tensor out = counting_tensor(stream, UNI20_F64, EXTENTS(3));
    const uni20_tensor single = counting_tensor(stream, UNI20_F32, EXTENTS(3));
    const uni20_tensor repeated = uni20_broadcast(uni20_select(out, 0, 0), EXTENTS(3));
    CHECK_NULL(uni20_sum_axes(NULL, out, x, AXES(0)), "stream");
    CHECK_NULL(uni20_sum_axes(stream, out, x, 1, NULL), "axes");
    CHECK_FAILS(uni20_sum_axes(stream, out, x, -1, NULL), UNI20_ERROR_RANK, "count is -1");
    CHECK_FAILS(uni20_sum_axes(stream, out, x, AXES(0, 1, 1)), UNI20_ERROR_RANK, "count is 3");
    CHECK_FAILS(uni20_sum_axes(stream, out, x, AXES(0, 2)), UNI20_ERROR_OUT_OF_BOUNDS,
                "axes[1] is 2, but x has rank 2");
    CHECK_FAILS(uni20_sum_axes(stream, out, x, AXES(-1)), UNI20_ERROR_OUT_OF_BOUNDS, "axes[0]");
    CHECK_FAILS(uni20_sum_axes(stream, out, x, AXES(1, 1)), UNI20_ERROR_INVALID_ARGUMENT, "again");
    CHECK_FAILS(uni20_sum_axes(stream, out, x, AXES(1)), UNI20_ERROR_SHAPE,
                "out has extents (3), but the sum of x has (2)");
    CHECK_FAILS(uni20_sum_axes(stream, single, x, AXES(0)), UNI20_ERROR_DTYPE, "out has dtype f32");
    CHECK_FAILS(uni20_sum_axes(stream, repeated, x, AXES(0)), UNI20_ERROR_OVERLAP, "out");
    CHECK(view_holds(stream, out, NUMBERS(0, 1, 2)));
}

TEST(a_callers_lease_is_respected)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(5));
    const uni20_tensor out = counting_tensor(stream, UNI20_F64, 0, NULL);
    uni20_access held;
    double result = -1;
    CHECK_OK(uni20_acquire_write_access_async(&held, x, stream));
    CHECK_STATUS(uni20_sum(stream, out, x), UNI20_ERROR_BUSY);
    CHECK_STATUS(uni20_sum_axes(stream, out, x, AXES(0)), UNI20_ERROR_BUSY);
    CHECK_STATUS(uni20_sum_to_host(stream, &result, x), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK(result == -1 && view_holds(stream, out, NUMBERS(0)));

    CHECK_OK(uni20_acquire_read_access_async(&held, x, stream));
    CHECK_OK(uni20_sum(stream, out, x));
    CHECK_OK(uni20_release(&held));
    CHECK(view_holds(stream, out, NUMBERS(10)));
}
