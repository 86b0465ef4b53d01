/* Bad views: each keeps its status and message until it is used. */
#include <uni20/uni20.h>

#include "tests/support/support.h"
#include "tests/support/views.h"

#define CHECK_INVALID(view, status, part)                                                          \
    CHECK_FAILS(uni20_tensor_check(view), UNI20_ERROR_##status, part)

static uni20_tensor matrix(uni20_dtype dtype)
{
    return counting_tensor(test_stream(), dtype, EXTENTS(2, 3));
}

TEST(a_view_of_a_buffer_is_checked)
{
    const uni20_buffer b = matrix(UNI20_F32).buffer;
    const int64_t *one = INT64S(1, 1);
    CHECK_INVALID(uni20_view((uni20_buffer){0}, UNI20_F32, 0, 1, one, one), NULL_ARGUMENT,
                  "buffer");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, 1, NULL, one), NULL_ARGUMENT, "extents");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, 1, one, NULL), NULL_ARGUMENT, "strides");
    CHECK_INVALID(uni20_view(b, (uni20_dtype)9, 0, 1, one, one), DTYPE, "dtype 9");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, 65, one, one), RANK, "rank 65");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, EXTENTS(1, -2), one), NEGATIVE_EXTENT,
                  "-2 on axis 1");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, EXTENTS(7), one), OUT_OF_BOUNDS, "elements 0 to 6");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 1, EXTENTS(3), INT64S(-1)), OUT_OF_BOUNDS, "-1 to 1");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 6, 0, NULL, NULL), OUT_OF_BOUNDS, "holds 6");
    CHECK_INVALID(uni20_view(b, UNI20_C128, 0, EXTENTS(2), one), OUT_OF_BOUNDS, "holds 1 of c128");
}

TEST(a_reach_that_wraps_around_is_an_overflow)
{
    const uni20_buffer b = matrix(UNI20_F32).buffer;
    const int64_t far = INT64_C(1) << 62;
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, EXTENTS(5), &far), OVERFLOW, "4611686018427387904");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, EXTENTS(2), &far), OVERFLOW, "reach");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, EXTENTS(2), INT64S(INT64_MIN)), OVERFLOW, "reach");
    CHECK_INVALID(uni20_view(b, UNI20_F32, far, 0, NULL, NULL), OVERFLOW, "offset");
    CHECK_INVALID(uni20_view(b, UNI20_F32, INT64_MAX, 0, NULL, NULL), OVERFLOW, "offset");
    CHECK_INVALID(uni20_view(b, UNI20_F32, 0, EXTENTS(far, 4), INT64S(0, 0)), OVERFLOW, "size");
}

TEST(a_part_must_be_aligned_for_the_dtype)
{
    uni20_buffer parts[2];
    CHECK_OK(uni20_buffer_partition(parts, matrix(UNI20_F32).buffer, 2, NULL, INT64S(1, 4)));
    CHECK_INVALID(uni20_view(parts[1], UNI20_C64, 0, 0, NULL, NULL), MISALIGNED, "multiple of 8");
}

TEST(bad_axes_and_indices_are_named)
{
    const uni20_tensor x = matrix(UNI20_F64);
    CHECK_INVALID(uni20_permute(x, AXES(0)), RANK, "uni20_permute: rank is 1, but x has rank 2");
    CHECK_INVALID(uni20_permute(x, 2, NULL), NULL_ARGUMENT, "axes");
    CHECK_INVALID(uni20_permute(x, AXES(0, 2)), OUT_OF_BOUNDS, "axes[1] is 2");
    CHECK_INVALID(uni20_permute(x, AXES(-1, 0)), OUT_OF_BOUNDS, "axes[0] is -1");
    CHECK_INVALID(uni20_permute(x, AXES(1, 1)), INVALID_ARGUMENT, "repeats axis 1");
    CHECK_INVALID(uni20_select(x, 2, 0), OUT_OF_BOUNDS, "axis is 2");
    CHECK_INVALID(uni20_select(x, 1, 3), OUT_OF_BOUNDS, "index is 3");
    CHECK_INVALID(uni20_select(x, 1, -1), OUT_OF_BOUNDS, "index is -1");
    CHECK_INVALID(uni20_reverse(x, -1), OUT_OF_BOUNDS, "axis is -1");
    CHECK_INVALID(uni20_diagonal(x, 5, 0), OUT_OF_BOUNDS, "axis1 is 5");
    CHECK_INVALID(uni20_diagonal(x, 0, 5), OUT_OF_BOUNDS, "axis2 is 5");
    CHECK_INVALID(uni20_diagonal(x, 1, 1), INVALID_ARGUMENT, "both 1");
}

TEST(a_slice_is_never_clamped)
{
    const uni20_tensor x = matrix(UNI20_F64);
    CHECK_INVALID(uni20_slice(x, 2, 0, 1, 1), OUT_OF_BOUNDS, "axis is 2");
    CHECK_INVALID(uni20_slice(x, 1, 0, 3, 0), INVALID_ARGUMENT, "step is 0");
    CHECK_INVALID(uni20_slice(x, 1, 0, 4, 1), OUT_OF_BOUNDS, "stop 4");
    CHECK_INVALID(uni20_slice(x, 1, -1, 2, 1), OUT_OF_BOUNDS, "start -1");
    CHECK_INVALID(uni20_slice(x, 1, 2, 1, 1), OUT_OF_BOUNDS, "extent is 3");
    CHECK_INVALID(uni20_slice(x, 1, 3, 0, -1), OUT_OF_BOUNDS, "start 3");
    CHECK_INVALID(uni20_slice(x, 1, 2, -2, -1), OUT_OF_BOUNDS, "stop -2");
    CHECK_INVALID(uni20_slice(x, 1, 0, 1, -1), OUT_OF_BOUNDS, "step -1");
}

TEST(new_extents_must_fit)
{
    const uni20_tensor x = matrix(UNI20_F64);
    const uni20_order rows = UNI20_ROW_MAJOR;
    CHECK_INVALID(uni20_broadcast(x, EXTENTS(2, 6)), SHAPE,
                  "(2, 3), which do not broadcast to (2, 6)");
    CHECK_INVALID(uni20_broadcast(x, EXTENTS(3)), SHAPE, "to (3)");
    CHECK_INVALID(uni20_broadcast(x, EXTENTS(-1, 2, 3)), NEGATIVE_EXTENT, "-1");
    CHECK_INVALID(uni20_broadcast(x, EXTENTS(INT64_MAX / 8, 2, 3)), OVERFLOW, "new shape");
    CHECK_INVALID(uni20_broadcast(x, 65, x.extents), RANK, "65");
    CHECK_INVALID(uni20_reshape(x, 1, NULL, rows), NULL_ARGUMENT, "extents");
    CHECK_INVALID(uni20_reshape(x, EXTENTS(7), rows), SHAPE, "6 elements, but extents (7) hold 7");
    CHECK_INVALID(uni20_reshape(x, EXTENTS(6), (uni20_order)2), INVALID_ARGUMENT, "order is 2");
    CHECK_INVALID(uni20_reshape(uni20_transpose(x), EXTENTS(6), rows), NEEDS_COPY, "(1, 3)");
}

TEST(the_imaginary_part_of_a_real_or_conjugated_view_is_refused)
{
    CHECK_INVALID(uni20_imag(matrix(UNI20_F32)), DTYPE, "f32");
    CHECK_INVALID(uni20_imag(uni20_conj(matrix(UNI20_C128))), NEEDS_COPY, "conjugated");
}

TEST(the_first_message_survives_later_views_and_errors)
{
    const uni20_tensor x = matrix(UNI20_C64);
    const uni20_tensor bad = uni20_select(x, 0, 9);
    CHECK_INVALID(uni20_reverse(x, 7), OUT_OF_BOUNDS, "axis is 7");
    const uni20_tensor later = uni20_real(uni20_adjoint(uni20_slice(bad, 0, 0, 1, 0)));
    CHECK_STATUS(uni20_copy(test_stream(), x, later), UNI20_ERROR_OUT_OF_BOUNDS);
    CHECK_STR(uni20_last_error(), "uni20_copy: src is an invalid view: "
                                  "uni20_select: index is 9, but axis 0 has extent 2");
    CHECK_EQ(uni20_tensor_size(later), 0);
    CHECK(!uni20_tensor_is_dense(later, UNI20_ROW_MAJOR));
    CHECK_INVALID(uni20_conj((uni20_tensor){0}), NULL_ARGUMENT, "uni20_conj: x has no buffer");
}

TEST(changed_fields_are_checked_again)
{
    const uni20_tensor good = matrix(UNI20_F32);
    uni20_tensor x = good;
    x.rank = 1000;
    CHECK_INVALID(x, RANK, "1000");
    CHECK_INVALID(uni20_transpose(x), RANK, "1000");
    x = good;
    x.dtype = UNI20_F64;
    CHECK_INVALID(x, OUT_OF_BOUNDS, "holds 3 of f64");
    x = good;
    x.strides[0] = 4;
    CHECK_FAILS(uni20_fill(test_stream(), x, 1.0F), UNI20_ERROR_OUT_OF_BOUNDS, "dst reaches");
    x = good;
    x.buffer.id = ~x.buffer.id;
    CHECK_INVALID(x, STALE, "tensor");
}

TEST(a_long_shape_is_cut_short_in_a_message)
{
    uni20_tensor x = matrix(UNI20_F32);
    for (x.rank = 0; x.rank < UNI20_MAX_RANK; ++x.rank)
        x.extents[x.rank] = INT64_MAX;
    CHECK_INVALID(x, OVERFLOW, "9223372036854775807, ...), whose size overflows");
}
