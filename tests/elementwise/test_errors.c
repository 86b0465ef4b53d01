/* Each bad argument gets its own status and a message that names it, and changes nothing. */
#include "formula.h"

/* Matrices of 2 x 3, but for the scalar. */
static uni20_stream *stream;
static uni20_tensor out, x, singles, complexes, scalar;

static void check_nothing_changed(void)
{
    CHECK_EQ(test_counted().events_recorded, 0);
    CHECK(view_holds(stream, out, NUMBERS(0, 1, 2, 3, 4, 5)));
    CHECK(view_holds(stream, complexes, NUMBERS(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)));
    CHECK_OK(uni20_axpby(stream, x, &scalar, out, 1));
}

static void make_operands(void)
{
    stream = test_stream();
    out = counting_tensor(stream, UNI20_F64, EXTENTS(2, 3));
    x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 3));
    singles = counting_tensor(stream, UNI20_F32, EXTENTS(2, 3));
    complexes = counting_tensor(stream, UNI20_C128, EXTENTS(2, 3));
    scalar = counting_tensor(stream, UNI20_F64, 0, NULL);
    test_counted();
}

TEST(a_missing_argument_is_named)
{
    make_operands();
    const uni20_tensor empty = UNI20_EMPTY, *none = NULL;
    CHECK_NULL(uni20_negate(NULL, out, x), "stream");
    CHECK_NULL(uni20_identity(NULL, out), "stream");
    CHECK_NULL(uni20_axpby(stream, out, 1, x, none), "beta");
    CHECK_FAILS(uni20_add(stream, empty, x, x), UNI20_ERROR_NULL_ARGUMENT, "uni20_add: out has no");
    CHECK_FAILS(uni20_add(stream, out, x, empty), UNI20_ERROR_NULL_ARGUMENT, "y has no buffer");
    CHECK_FAILS(uni20_scale(stream, out, &empty, x), UNI20_ERROR_NULL_ARGUMENT, "alpha has no");
    check_nothing_changed();
}

TEST(an_invalid_view_is_named)
{
    make_operands();
    uni20_tensor beyond = x;
    beyond.offset = 1;
    const uni20_tensor invalid = uni20_select(x, 0, 2);
    CHECK_FAILS(uni20_add(stream, out, beyond, x), UNI20_ERROR_OUT_OF_BOUNDS, "x reaches");
    CHECK_FAILS(uni20_add(stream, out, x, invalid), UNI20_ERROR_OUT_OF_BOUNDS, "y is an invalid");
    CHECK_FAILS(uni20_scale(stream, out, &invalid, x), UNI20_ERROR_OUT_OF_BOUNDS, "alpha is an");
    CHECK_FAILS(uni20_negate(stream, out, uni20_imag(uni20_conj(complexes))),
                UNI20_ERROR_NEEDS_COPY, "x is an invalid view");
    check_nothing_changed();
}

TEST(a_destroyed_operand_is_named)
{
    make_operands();
    uni20_tensor owner;
    CHECK_OK(uni20_tensor_create(&owner, stream, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
    const uni20_tensor stale = uni20_transpose(owner);
    CHECK_OK(uni20_tensor_destroy(&owner));
    test_counted();
    CHECK_FAILS(uni20_add(stream, out, x, stale), UNI20_ERROR_STALE, ": y ");
    CHECK_FAILS(uni20_scale(stream, out, &stale, x), UNI20_ERROR_STALE, ": alpha ");
    check_nothing_changed();
}

TEST(shapes_that_do_not_broadcast_are_given)
{
    make_operands();
    CHECK_FAILS(uni20_add(stream, out, x, uni20_transpose(x)), UNI20_ERROR_SHAPE,
                "y has extents (3, 2), which do not broadcast to out's (2, 3)");
    CHECK_FAILS(uni20_axpby(stream, out, 1, uni20_select(x, 1, 0), 0), UNI20_ERROR_SHAPE,
                "x has extents (2");
    CHECK_FAILS(uni20_exp(stream, uni20_slice(out, 0, 0, 1, 1), x), UNI20_ERROR_SHAPE, "x has");
    CHECK_FAILS(uni20_exp(stream, uni20_slice(out, 0, 0, 0, 1), x), UNI20_ERROR_SHAPE, "x has");
    CHECK_FAILS(uni20_exp(stream, uni20_select(out, 0, 0), x), UNI20_ERROR_SHAPE, "x has");
    CHECK_FAILS(uni20_scale(stream, out, &x, x), UNI20_ERROR_RANK, "alpha has rank 2");
    CHECK_FAILS(uni20_identity(stream, uni20_select(out, 0, 0)), UNI20_ERROR_RANK,
                "out has rank 1");
    check_nothing_changed();
}

TEST(a_wrong_dtype_is_given_with_the_right_one)
{
    make_operands();
    CHECK_FAILS(uni20_add(stream, out, x, singles), UNI20_ERROR_DTYPE,
                "y has dtype f32, but must have f64, since out has f64; uni20_convert() changes");
    CHECK_FAILS(uni20_multiply(stream, complexes, singles, complexes), UNI20_ERROR_DTYPE,
                "x has dtype f32, but must have f64 or c128, since out has c128; uni20_convert()");
    CHECK_FAILS(uni20_add(stream, out, x, complexes), UNI20_ERROR_DTYPE,
                "y has dtype c128, but must have f64, since out has f64; uni20_real() gives");
    CHECK_FAILS(uni20_clamp(stream, complexes, complexes, 0, 1), UNI20_ERROR_DTYPE,
                "out has dtype c128, but must have f32 or f64");
    CHECK_FAILS(uni20_multiply_real(stream, complexes, complexes, complexes), UNI20_ERROR_DTYPE,
                "r has dtype c128, but must have f64");
    CHECK_FAILS(uni20_abs(stream, complexes, complexes), UNI20_ERROR_DTYPE,
                "out has dtype c128, but must have f32 or f64");
    CHECK_FAILS(uni20_abs(stream, out, singles), UNI20_ERROR_DTYPE, "must have f64 or c128");
    CHECK_FAILS(uni20_convert(stream, out, complexes), UNI20_ERROR_DTYPE,
                "x has dtype c128, but must have f32 or f64");
    check_nothing_changed();
}

TEST(a_scalar_must_fit_the_operands)
{
    make_operands();
    const uni20_tensor single = uni20_select(uni20_select(singles, 0, 0), 0, 0);
    const uni20_tensor z = uni20_select(uni20_select(complexes, 0, 0), 0, 0);
    CHECK_FAILS(uni20_axpby(stream, out, 1, x, 2 * I), UNI20_ERROR_DTYPE,
                "beta has the imaginary part 2");
    CHECK_FAILS(uni20_scale(stream, out, uni20_device_scalar_times(&scalar, 0, 1), x),
                UNI20_ERROR_DTYPE, "alpha has the imaginary part 1");
    CHECK_FAILS(uni20_scale(stream, out, &single, x), UNI20_ERROR_DTYPE, "alpha has dtype f32");
    CHECK_FAILS(uni20_axpby(stream, out, 1, x, &z), UNI20_ERROR_DTYPE, "beta has dtype c128");
    CHECK_FAILS(uni20_power(stream, complexes, complexes, I), UNI20_ERROR_DTYPE,
                "exponent has the imaginary part 1, but must be real");
    CHECK_FAILS(uni20_regularized_inverse(stream, complexes, complexes, &z), UNI20_ERROR_DTYPE,
                "cutoff has dtype c128, but must be real");
    check_nothing_changed();
}

TEST(an_output_that_cannot_be_written_is_named)
{
    make_operands();
    const uni20_tensor repeated = uni20_broadcast(uni20_select(out, 0, 0), EXTENTS(2, 3));
    const uni20_tensor windows = uni20_view(out.buffer, UNI20_F64, 0, EXTENTS(2, 3), INT64S(1, 1));
    CHECK_FAILS(uni20_negate(stream, repeated, x), UNI20_ERROR_OVERLAP, "out, with extents");
    CHECK_FAILS(uni20_axpby(stream, windows, 1, x, 1), UNI20_ERROR_OVERLAP, "y, with extents");
    CHECK_FAILS(uni20_identity(stream, repeated), UNI20_ERROR_OVERLAP, "out, with extents");
    CHECK_FAILS(uni20_conj_in_place(stream, uni20_conj(complexes)), UNI20_ERROR_READ_ONLY,
                "x is conjugated");
    CHECK_FAILS(uni20_identity(stream, uni20_conj(complexes)), UNI20_ERROR_READ_ONLY,
                "out is conjugated");
    CHECK_FAILS(uni20_sqrt(stream, uni20_read_only(out), x), UNI20_ERROR_READ_ONLY,
                "out is read-only");
    check_nothing_changed();
}

TEST(an_operand_on_another_device_is_named)
{
    make_operands();
    uni20_stream *other = test_other_host_stream();
    uni20_tensor far;
    CHECK_OK(uni20_tensor_create(&far, other, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
    CHECK_FAILS(uni20_add(stream, out, x, far), UNI20_ERROR_WRONG_DEVICE, "y is on host");
    CHECK_FAILS(uni20_scale(stream, out, &far, x), UNI20_ERROR_WRONG_DEVICE, "alpha is on host");
    CHECK_FAILS(uni20_negate(other, out, x), UNI20_ERROR_WRONG_DEVICE, "out is on");
    CHECK_OK(uni20_tensor_destroy(&far));
    check_nothing_changed();
}

static void check_busy(uni20_tensor held, const char *name)
{
    uni20_write_access_f64 access;
    CHECK_OK(uni20_acquire_write_access_sync(&access, held));
    CHECK_FAILS(uni20_axpby(stream, out, &scalar, x, 2), UNI20_ERROR_BUSY, name);
    CHECK_OK(uni20_release(&access));
}

TEST(an_operand_that_the_caller_has_leased_is_named)
{
    make_operands();
    check_busy(out, ": y");
    check_busy(x, ": x");
    check_busy(scalar, ": alpha");
    check_nothing_changed();
}
