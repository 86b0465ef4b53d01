/* Cases with known answers, each of a kind that GPU libraries get wrong; and what a view costs. */
#include <float.h>
#include <math.h>

#include "formula.h"
#include "tests/support/ranges.h"

static number only_value(uni20_stream *stream, uni20_tensor view)
{
    number value = NAN;
    read_numbers(&value, stream, view);
    return value;
}

TEST(a_matrix_plus_its_own_transpose_is_symmetric)
{
    static number sums[100 * 100];
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(100, 100));
    CHECK_OK(uni20_add(stream, x, x, uni20_transpose(x)));
    read_numbers(sums, stream, x);
    number total = 0;
    for (int i = 0; i < COUNT_OF(sums); ++i)
        total += sums[i];
    CHECK(total == 99990000);
}

TEST(a_number_plus_its_own_conjugate_is_real)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor a = vector_of(stream, UNI20_C128, 1, (number[]){1 + I});
    CHECK_OK(uni20_add(stream, a, a, uni20_conj(a)));
    CHECK(only_value(stream, a) == 2);
}

FORMULA(axpy, uni20_axpby(stream, t[0], 2, t[1], 1), 2 * t[1] + t[0], .inputs = 1, .ulps = 1);

static void check_axpy(arena *to, uni20_tensor y, arena *from, uni20_tensor x)
{
    check_call(to->stream, &axpy, &(arguments){.tensors = {y, x}, .tensor_homes = {to, from}});
}

TEST(dense_operands_may_start_and_end_anywhere)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        arena y = arena_create(&random, stream, dtype, 1032);
        arena x = arena_create(&random, stream, dtype, 1032);
        for (int i = 0; i < 4 * 4 * 4; ++i) {
            const int to = i % 4, from = i / 4 % 4, size = 1023 + i / 16;
            check_axpy(&y, uni20_slice(y.whole, 0, to, to + size, 1), &x,
                       uni20_slice(x.whole, 0, from, from + size, 1));
        }
        arena_destroy(&x);
        arena_destroy(&y);
    }
}

TEST(twenty_axes_of_two_can_be_reversed)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    int64_t twos[20];
    for (int axis = 0; axis < COUNT_OF(twos); ++axis)
        twos[axis] = 2;
    arena y = arena_create(&random, stream, UNI20_F32, 1 << 20);
    arena x = arena_create(&random, stream, UNI20_F32, 1 << 20);
    check_axpy(&y, uni20_reshape(y.whole, 20, twos, UNI20_ROW_MAJOR), &x,
               uni20_transpose(uni20_reshape(x.whole, 20, twos, UNI20_ROW_MAJOR)));
    arena_destroy(&x);
    arena_destroy(&y);
}

enum {
    HUGE_EXTENT = (1 << 16) + 3
};

/* Makes element (i, j) equal to 2(i - j), and checks the last row and the last column. */
static void check_huge(uni20_stream *stream, uni20_tensor matrix)
{
    static number row[HUGE_EXTENT], column[HUGE_EXTENT];
    const uni20_tensor indices = counting_tensor(stream, UNI20_F32, EXTENTS(HUGE_EXTENT, 1));
    CHECK_OK(uni20_subtract(stream, matrix, indices, uni20_transpose(indices)));
    CHECK_OK(uni20_scale(stream, matrix, 2, matrix));
    read_numbers(row, stream, uni20_select(matrix, 0, HUGE_EXTENT - 1));
    read_numbers(column, stream, uni20_select(matrix, 1, HUGE_EXTENT - 1));
    int right = 0;
    for (int i = 0; i < HUGE_EXTENT; ++i)
        right += row[i] == 2 * (HUGE_EXTENT - 1 - i) && column[i] == -row[i];
    CHECK_EQ(right, HUGE_EXTENT);
}

TEST_IF(needs_gpu, an_output_may_have_more_than_2_to_the_32_elements)
{
    uni20_stream *stream = test_stream();
    uni20_tensor matrix = UNI20_EMPTY;
    const uni20_status status = uni20_tensor_create(
        &matrix, stream, UNI20_F32, EXTENTS(HUGE_EXTENT, HUGE_EXTENT), UNI20_ROW_MAJOR);
    if (status == UNI20_ERROR_OUT_OF_MEMORY)
        tap_skip("needs 16 GiB of free GPU memory");
    else if (CHECK_OK(status))
        check_huge(stream, matrix);
    CHECK_OK(uni20_tensor_destroy(&matrix));
}

TEST(zero_over_a_tiny_complex_number_is_zero)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = vector_of(stream, UNI20_C64, 1, (number[]){0});
    CHECK_OK(uni20_divide(stream, x, x, vector_of(stream, UNI20_C64, 1, (number[]){1e-36})));
    CHECK(only_value(stream, x) == 0);
}

TEST(the_magnitude_of_the_largest_imaginary_part_is_finite)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = vector_of(stream, UNI20_C128, 1, (number[]){number_of(1, DBL_MAX)});
    CHECK_OK(uni20_abs(stream, uni20_real(z), z));
    CHECK(only_value(stream, uni20_real(z)) == DBL_MAX);
}

TEST(a_real_factor_leaves_an_infinite_part_alone)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor z = vector_of(stream, UNI20_C64, 1, (number[]){number_of(INFINITY, 3)});
    CHECK_OK(uni20_multiply_real(stream, z, z, vector_of(stream, UNI20_F32, 1, (number[]){2})));
    CHECK(only_value(stream, z) == number_of(INFINITY, 6));
}

static int launches;

static void count_launch(const void *start, size_t bytes, bool write)
{
    (void)start, (void)bytes;
    launches += write;
}

static int launches_to_add(uni20_stream *stream, uni20_tensor out, uni20_tensor x, uni20_tensor y)
{
    launches = 0;
    watch_ranges(count_launch);
    CHECK_OK(uni20_add(stream, out, x, y));
    watch_ranges(NULL);
    return launches;
}

TEST(only_an_input_that_overlaps_costs_a_launch_and_a_temporary)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor out = counting_tensor(stream, UNI20_C128, EXTENTS(40, 40, 40));
    const uni20_tensor x = counting_tensor(stream, UNI20_C128, EXTENTS(40, 40, 40));
    const uni20_tensor first = uni20_select(out, 2, 0), last = uni20_select(out, 2, 39);
    const int64_t peak = test_counters().bytes_peak;
    CHECK_EQ(launches_to_add(stream, out, uni20_adjoint(x), uni20_permute(x, AXES(2, 0, 1))), 1);
    CHECK_EQ(launches_to_add(stream, out, uni20_conj(out), uni20_transpose(x)), 1);
    CHECK_EQ(launches_to_add(stream, out, out, uni20_select(x, 1, 3)), 1);
    CHECK_EQ(launches_to_add(stream, first, last, uni20_adjoint(last)), 1);
    CHECK_EQ(test_counters().bytes_peak, peak);
    CHECK_EQ(launches_to_add(stream, out, uni20_adjoint(out), x), 2);
    CHECK(test_counters().bytes_peak > peak);
}
