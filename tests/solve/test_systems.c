/* Linear systems, inverses and Cholesky factors are judged by their residuals. */
#include <math.h>

#include "stack.h"

enum {
    EPSILONS = 16,
    BEYOND_A_BATCH = 66000
};

/* On a GPU, these lie on both sides of the choice of a batched routine. */
static const struct {
    int64_t count, n, k;
} sizes[] = {{1, 1, 1}, {1, 2, 3},  {1, 33, 1}, {1, 70, 9},
             {7, 1, 2}, {50, 3, 1}, {5, 40, 4}, {2, 130, 2}};

static stack triangle_of(stack x, uni20_triangle kept, number elsewhere)
{
    const stack y = stack_copy(x);
    for (int64_t s = 0; s < x.count; ++s)
        for (int64_t i = 0; i < x.rows; ++i)
            for (int64_t j = 0; j < i; ++j)
                *(kept == UNI20_LOWER ? entry(y, s, j, i) : entry(y, s, i, j)) = elsewhere;
    return y;
}

static void check_solve(uni20_dtype dtype, stack a_values, stack b_values)
{
    const uni20_tensor a = input_of(dtype, a_values), b = input_of(dtype, b_values);
    const int64_t count = a_values.count > b_values.count ? a_values.count : b_values.count;
    const uni20_tensor x = output_for(dtype, count, b_values.rows, b_values.columns);
    if (CHECK_OK(uni20_solve(the_stream(), x, a, b)))
        check_product(dtype, stack_of(a), stack_of(x), stack_of(b), EPSILONS);
}

/* The other triangle holds NaNs. */
static void check_triangular(uni20_dtype dtype, uni20_triangle triangle, int64_t count, int64_t n,
                             int64_t k, long double scale)
{
    const uni20_tensor a = input_of(
        dtype, triangle_of(stack_times(stack_shifted(dtype, count, n, 4), scale), triangle, NAN));
    const uni20_tensor b = input_of(dtype, stack_random(dtype, count, n, k)),
                       x = output_for(dtype, count, n, k);
    if (CHECK_OK(uni20_solve_triangular(the_stream(), x, a, b, triangle)))
        check_product(dtype, triangle_of(stack_of(a), triangle, 0), stack_of(x), stack_of(b),
                      EPSILONS);
}

/* What is not to be used of the input holds NaNs. */
static void check_cholesky(uni20_dtype dtype, int64_t count, int64_t n, long double scale)
{
    const stack root = stack_random(dtype, count, n, 2 * n + 3);
    const stack whole = stack_times(stack_product(root, stack_adjoint(root)), scale);
    const stack given = triangle_of(whole, UNI20_LOWER, NAN);
    for (int64_t i = 0; i < count * n; ++i)
        *entry(given, i / n, i % n, i % n) =
            number_of(creall(*entry(whole, i / n, i % n, i % n)), NAN);
    const uni20_tensor l = output_for(dtype, count, n, n);
    if (!CHECK_OK(uni20_cholesky(the_stream(), l, input_of(dtype, given))))
        return;
    const stack factor = stack_of(l);
    check_near(factor, triangle_of(factor, UNI20_LOWER, 0), 0);
    check_product(dtype, factor, stack_adjoint(factor), whole, EPSILONS);
    for (int64_t i = 0; i < count * n && !tap_failed(); ++i) {
        const number diagonal = *entry(factor, i / n, i % n, i % n);
        CHECK(creall(diagonal) > 0 && cimagl(diagonal) == 0);
    }
}

TEST_IF(needs_linalg, solve_takes_any_views_and_stacks)
{
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sizes); ++i)
            check_solve(dtype, stack_random(dtype, sizes[i].count, sizes[i].n, sizes[i].n),
                        stack_random(dtype, sizes[i].count, sizes[i].n, sizes[i].k));
}

TEST_IF(needs_linalg, a_triangular_solve_uses_only_its_triangle)
{
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sizes); ++i)
            for (uni20_triangle triangle = UNI20_LOWER; triangle <= UNI20_UPPER; ++triangle)
                check_triangular(dtype, triangle, sizes[i].count, sizes[i].n, sizes[i].k, 1);
}

TEST_IF(needs_linalg, a_matrix_times_its_inverse_is_the_identity)
{
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sizes); ++i) {
            const int64_t count = sizes[i].count, n = sizes[i].n;
            const uni20_tensor a = input_of(dtype, stack_random(dtype, count, n, n)),
                               out = output_for(dtype, count, n, n);
            if (CHECK_OK(uni20_inv(the_stream(), out, a)))
                check_product(dtype, stack_of(a), stack_of(out), stack_identity(n), EPSILONS);
        }
}

TEST_IF(needs_linalg, cholesky_uses_only_the_lower_triangle_and_the_real_diagonal)
{
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sizes); ++i)
            check_cholesky(dtype, sizes[i].count, sizes[i].n, 1);
}

TEST_IF(needs_linalg, a_very_long_stack_is_solved)
{
    check_solve(UNI20_F64, stack_random(UNI20_F64, BEYOND_A_BATCH, 2, 2),
                stack_random(UNI20_F64, BEYOND_A_BATCH, 2, 1));
    check_triangular(UNI20_F32, UNI20_UPPER, BEYOND_A_BATCH, 2, 1, 1);
    check_cholesky(UNI20_C64, BEYOND_A_BATCH, 1, 1);
}

TEST_IF(needs_linalg, very_many_right_hand_sides_are_solved)
{
    for (int64_t count = 1; count <= 2; ++count) {
        check_solve(UNI20_F32, stack_shifted(UNI20_F32, count, 2, 3),
                    stack_random(UNI20_F32, count, 2, BEYOND_A_BATCH));
        check_triangular(UNI20_F64, UNI20_LOWER, count, 2, BEYOND_A_BATCH, 1);
    }
}

TEST_IF(needs_linalg, a_longer_stack_takes_no_more_submissions)
{
    int64_t events[3];
    for (int i = 0; i < COUNT_OF(events); ++i) {
        const int64_t count = i < 2 ? 4 : 400;
        const uni20_tensor a = input_of(UNI20_F64, stack_shifted(UNI20_F64, count, 3, 4)),
                           out = output_for(UNI20_F64, count, 3, 3);
        (void)test_counted();
        CHECK_OK(uni20_solve(the_stream(), out, a, a));
        CHECK_OK(uni20_solve_triangular(the_stream(), out, a, a, UNI20_LOWER));
        CHECK_OK(uni20_cholesky(the_stream(), out, a));
        events[i] = test_counted().events_recorded;
    }
    CHECK(events[2] <= events[0] || events[2] <= events[1]);
}

TEST_IF(needs_linalg, a_right_hand_side_of_rank_one_is_a_vector)
{
    const uni20_tensor b = input_shaped(UNI20_C128, stack_random(UNI20_C128, 1, 3, 1), EXTENTS(3));
    for (int count = 1; count <= 3; count += 2) {
        const uni20_tensor a = input_of(UNI20_C128, stack_random(UNI20_C128, count, 3, 3));
        const uni20_tensor x = output_shaped(UNI20_C128, a.rank - 1, a.extents);
        if (CHECK_OK(uni20_solve(the_stream(), x, a, b)))
            check_product(UNI20_C128, stack_of(a), columns_of(x), columns_of(b), EPSILONS);
    }
}

TEST_IF(needs_linalg, leading_axes_broadcast)
{
    const uni20_dtype dtype = UNI20_C64;
    check_solve(dtype, stack_random(dtype, 1, 4, 4), stack_random(dtype, 6, 4, 2));
    check_solve(dtype, stack_random(dtype, 6, 4, 4), stack_random(dtype, 1, 4, 2));
    const uni20_tensor a = input_shaped(dtype, stack_random(dtype, 2, 4, 4), EXTENTS(2, 1, 4, 4)),
                       b = input_of(dtype, stack_random(dtype, 3, 4, 5)),
                       x = output_shaped(dtype, EXTENTS(2, 3, 4, 5));
    if (CHECK_OK(uni20_solve(the_stream(), x, a, b)))
        check_product(dtype, stack_of(uni20_broadcast(a, EXTENTS(2, 3, 4, 4))), stack_of(x),
                      stack_of(b), EPSILONS);
}

TEST_IF(needs_linalg, an_output_may_overlap_the_inputs)
{
    const uni20_tensor a = output_for(UNI20_F64, 1, 5, 5), b = output_for(UNI20_F64, 1, 5, 5);
    const stack old_a = stack_of(a), old_b = stack_of(b);
    CHECK_OK(uni20_solve(the_stream(), uni20_transpose(b), a, b));
    check_product(UNI20_F64, old_a, stack_adjoint(stack_of(b)), old_b, EPSILONS);
    CHECK_OK(uni20_inv(the_stream(), a, a));
    check_product(UNI20_F64, old_a, stack_of(a), stack_identity(5), EPSILONS);
}

TEST_IF(needs_linalg, entries_whose_squares_are_out_of_range_are_solved)
{
    for (EACH_DTYPE(dtype))
        for (int count = 1; count <= 2; ++count)
            for (int sign = -1; sign <= 1; sign += 2) {
                const long double scale =
                    powl(uni20_dtype_real(dtype) == UNI20_F32 ? 1e25L : 1e200L, sign);
                check_solve(dtype, stack_times(stack_random(dtype, count, 6, 6), scale),
                            stack_random(dtype, count, 6, 2));
                check_cholesky(dtype, count, 6, scale);
                check_triangular(dtype, UNI20_LOWER, count, 6, 2, scale);
            }
}

static void check_with_a_scaled_line(uni20_dtype dtype, int64_t count, long double scale)
{
    const stack line = MATRIX(3, 3, 1, 0, 0, 0, scale, 0, 0, 0, 1),
                plain = stack_shifted(dtype, count, 3, 4);
    const uni20_tensor out = output_for(dtype, count, 3, 3);
    /* A scaled row changes the pivots, and they may then be small. */
    if (CHECK_OK(uni20_inv(the_stream(), out, input_of(dtype, stack_product(line, plain)))))
        check_product(dtype, plain, stack_product(stack_of(out), line), stack_identity(3), 10000);
    if (CHECK_OK(uni20_inv(the_stream(), out, input_of(dtype, stack_product(plain, line)))))
        check_product(dtype, plain, stack_product(line, stack_of(out)), stack_identity(3),
                      EPSILONS);
}

TEST_IF(needs_linalg, a_tiny_or_huge_row_or_column_is_not_singular)
{
    for (EACH_DTYPE(dtype))
        for (int count = 1; count <= 2; ++count) {
            const long double big = uni20_dtype_real(dtype) == UNI20_F32 ? 0x1p80L : 0x1p700L;
            check_with_a_scaled_line(dtype, count, big);
            check_with_a_scaled_line(dtype, count, 1 / big);
        }
}

TEST_IF(needs_linalg, an_ill_conditioned_matrix_is_not_singular)
{
    const stack hilbert = stack_zeros(1, 10, 10);
    for (int i = 0; i < 10; ++i)
        for (int j = 0; j < 10; ++j)
            *entry(hilbert, 0, i, j) = 1.0L / (i + j + 1);
    check_solve(UNI20_F64, hilbert, stack_random(UNI20_F64, 1, 10, 1));
    CHECK_OK(uni20_cholesky(the_stream(), output_for(UNI20_F64, 1, 10, 10),
                            input_of(UNI20_F64, hilbert)));
}

/* Identities, with x in place `at`. */
static stack among_identities(stack x, int64_t count, int64_t at)
{
    const stack all = stack_zeros(count, x.rows, x.rows);
    for (int64_t s = 0; s < count; ++s)
        for (int64_t i = 0; i < x.rows * x.rows; ++i)
            *entry(all, s, 0, i) = s == at ? x.at[i] : i % (x.rows + 1) == 0;
    return all;
}

TEST_IF(needs_linalg, a_singular_matrix_is_named_and_nothing_is_written)
{
    for (EACH_DTYPE(dtype)) {
        const stack equal_rows = stack_zeros(1, 9, 9);
        for (int i = 0; i < 9; ++i)
            for (int j = 0, row = i == 6 ? 2 : i; j < 9; ++j)
                *entry(equal_rows, 0, i, j) = number_of(sinl((row + 1) * (j + 2)), cosl(row * j));
        const stack singular[] = {stack_zeros(1, 4, 4), MATRIX(2, 2, 1, 2, 2, 4),
                                  MATRIX(3, 3, 1, 2, 3, 4, 5, 6, 7, 8, 9), equal_rows};
        for (int i = 0; i < COUNT_OF(singular); ++i) {
            const int64_t n = singular[i].rows;
            const uni20_tensor a = input_of(dtype, singular[i]), out = output_for(dtype, 1, n, n);
            CHECK_FAILS(uni20_solve(the_stream(), out, a, a), UNI20_ERROR_SINGULAR,
                        ": a is singular");
            CHECK_FAILS(uni20_inv(the_stream(), output_for(dtype, 5, n, n),
                                  input_of(dtype, among_identities(singular[i], 5, 3))),
                        UNI20_ERROR_SINGULAR, "matrix 3 of a is singular");
        }
        const uni20_tensor a = input_of(dtype, MATRIX(2, 2, 1, 5, 5, 0));
        CHECK_FAILS(
            uni20_solve_triangular(the_stream(), output_for(dtype, 1, 2, 2), a, a, UNI20_UPPER),
            UNI20_ERROR_SINGULAR, "a is singular");
    }
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, a_message_counts_the_matrices_of_a_broadcast_input)
{
    const stack a = among_identities(stack_zeros(1, 2, 2), 3, 2);
    CHECK_FAILS(uni20_solve(the_stream(), output_shaped(UNI20_F64, EXTENTS(3, 4, 2, 1)),
                            input_shaped(UNI20_F64, a, EXTENTS(3, 1, 2, 2)),
                            output_for(UNI20_F64, 4, 2, 1)),
                UNI20_ERROR_SINGULAR, "matrix 2 of a");
}

TEST_IF(needs_linalg, a_matrix_that_is_not_positive_definite_is_named_and_nothing_is_written)
{
    for (EACH_DTYPE(dtype)) {
        const stack bad[] = {MATRIX(1, 1, -1), stack_zeros(1, 3, 3), MATRIX(2, 2, 1, 2, 2, 1),
                             MATRIX(2, 2, 2, 2, 2, 2)};
        for (int i = 0; i < COUNT_OF(bad); ++i)
            for (int64_t count = 1, n = bad[i].rows; count <= 3; count += 2)
                CHECK_FAILS(
                    uni20_cholesky(the_stream(), output_for(dtype, count, n, n),
                                   input_of(dtype, among_identities(bad[i], count, count / 2))),
                    UNI20_ERROR_NOT_POSITIVE_DEFINITE,
                    count > 1 ? "matrix 1 of a is not positive" : ": a is not positive");
    }
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, a_solution_that_overflows_is_refused)
{
    const uni20_tensor a = input_of(UNI20_F32, MATRIX(1, 1, 1e-30)),
                       b = input_of(UNI20_F32, MATRIX(1, 1, 1e30));
    CHECK_FAILS(uni20_solve(the_stream(), output_for(UNI20_F32, 1, 1, 1), a, b),
                UNI20_ERROR_NOT_FINITE, "overflows");
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, a_large_column_changes_neither_the_pivots_nor_a_tiny_right_hand_side)
{
    for (uni20_dtype dtype = UNI20_F64; dtype <= UNI20_C128; dtype += 2) {
        const stack cases[][3] = {{MATRIX(3, 3, 1e-16, 1, 0, 1, 1, 1e20, 1, 0, 2e20),
                                   MATRIX(3, 1, 1, 3, 3), MATRIX(3, 1, 1, 1, 1e-20)},
                                  {MATRIX(2, 2, 1e200, 1e-200, 1e200, -1e-200),
                                   MATRIX(2, 1, 1e-200, -1e-200), MATRIX(2, 1, 0, 1)}};
        for (int i = 0; i < COUNT_OF(cases); ++i)
            for (int64_t count = 1, n = cases[i][0].rows; count <= 2; ++count) {
                const uni20_tensor x = output_shaped(dtype, EXTENTS(count, n, 1)),
                                   a = uni20_broadcast(input_of(dtype, cases[i][0]),
                                                       EXTENTS(count, n, n));
                if (CHECK_OK(uni20_solve(the_stream(), x, a, input_of(dtype, cases[i][1]))))
                    check_near(stack_of(x), cases[i][2], 1e-14);
            }
    }
}
