/* The pseudo-inverse and the exponential. */
#include <math.h>

#include "stack.h"

static stack pinv_of(uni20_dtype dtype, stack a, double cutoff)
{
    const uni20_tensor out = output_for(dtype, a.count, a.columns, a.rows);
    CHECK_OK(uni20_pinv(the_stream(), out, input_of(dtype, a), cutoff));
    return stack_of(out);
}

/* Well-conditioned on its range. */
static stack of_rank(uni20_dtype dtype, int64_t count, int64_t m, int64_t n, int64_t rank)
{
    const stack left = stack_random(dtype, count, m, rank),
                right = stack_random(dtype, count, rank, n);
    for (int64_t i = 0; i < count * rank; ++i) {
        *entry(left, i / rank, i % rank, i % rank) += 8;
        *entry(right, i / rank, i % rank, i % rank) += 8;
    }
    return stack_product(left, right);
}

TEST_IF(needs_linalg, a_pseudo_inverse_meets_the_four_conditions_of_penrose)
{
    static const int64_t sizes[][4] = {{1, 1, 1, 1},    {1, 5, 1, 1},   {1, 1, 6, 1},
                                       {1, 12, 12, 12}, {1, 30, 30, 9}, {1, 40, 11, 4},
                                       {3, 7, 20, 7},   {20, 9, 8, 2},  {2, 4, 3, 0}};
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sizes); ++i) {
            const stack a = of_rank(dtype, sizes[i][0], sizes[i][1], sizes[i][2], sizes[i][3]);
            const stack x = pinv_of(dtype, a, 0), ax = stack_product(a, x),
                        xa = stack_product(x, a);
            const long double tolerance = 200 * epsilon_of(dtype);
            check_near(stack_product(ax, a), a, tolerance);
            check_near(stack_product(xa, x), x, tolerance);
            check_near(stack_adjoint(ax), ax, tolerance);
            check_near(stack_adjoint(xa), xa, tolerance);
        }
}

TEST_IF(needs_linalg, a_pseudo_inverse_drops_the_values_up_to_the_cutoff)
{
    const stack a = MATRIX(2, 3, 0, 8, 0, 1, 0, 0), faint = MATRIX(2, 2, 1, 0, 0, 1e-20);
    check_near(pinv_of(UNI20_F64, a, 0.12), MATRIX(3, 2, 0, 1, 0.125, 0, 0, 0), 1e-15);
    check_near(pinv_of(UNI20_F64, a, 0.13), MATRIX(3, 2, 0, 0, 0.125, 0, 0, 0), 1e-15);
    check_near(pinv_of(UNI20_F64, faint, 0), MATRIX(2, 2, 1, 0, 0, 0), 1e-15);
    check_near(pinv_of(UNI20_F64, faint, 1e-30), MATRIX(2, 2, 1, 0, 0, 1e20), 1e-15);
}

static stack expm_of(uni20_dtype dtype, stack a)
{
    const uni20_tensor out = output_for(dtype, a.count, a.rows, a.rows);
    CHECK_OK(uni20_expm(the_stream(), out, input_of(dtype, a)));
    return stack_of(out);
}

/* For a norm of up to about 100. */
static stack plain_exponential(stack a)
{
    const stack small = stack_times(a, 0x1p-6L), identity = stack_identity(a.rows);
    stack sum = identity;
    for (int k = 24; k > 0; --k) {
        sum = stack_times(stack_product(small, sum), 1.0L / k);
        for (int64_t i = 0; i < a.count * a.rows; ++i)
            *entry(sum, i / a.rows, i % a.rows, i % a.rows) += 1;
    }
    for (int k = 0; k < 6; ++k)
        sum = stack_product(sum, sum);
    return sum;
}

TEST_IF(needs_linalg, each_exponential_of_a_stack_gets_its_own_scaling)
{
    static const long double scales[] = {0, 1e-9, 0.02, 0.3, 4, 1, 0.1};
    static const int64_t sides[] = {1, 2, 5, 19};
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sides); ++i) {
            const stack a = stack_random(dtype, COUNT_OF(scales), sides[i], sides[i]);
            for (int64_t at = 0; at < stack_size(a); ++at)
                a.at[at] *= scales[at / (a.rows * a.rows)];
            check_near(expm_of(dtype, a), plain_exponential(a), 60 * epsilon_of(dtype));
        }
}

TEST_IF(needs_linalg, a_hamiltonian_gives_a_unitary_gate)
{
    const stack root = stack_random(UNI20_C128, 1, 70, 70);
    const stack gate = expm_of(
        UNI20_C128, stack_times(stack_product(root, stack_adjoint(root)), number_of(0, -1)));
    check_near(stack_product(gate, stack_adjoint(gate)), stack_identity(70), 1e-13);
    check_near(expm_of(UNI20_F64, MATRIX(2, 2, 0, -1000, 1000, 0)),
               MATRIX(2, 2, cosl(1000), -sinl(1000), sinl(1000), cosl(1000)), 1e-12);
}

static void check_each_entry(stack got, stack want, long double tolerance)
{
    for (int64_t i = 0; i < stack_size(want); ++i)
        if (!(cabsl(got.at[i] - want.at[i]) <= tolerance * cabsl(want.at[i])))
            FAIL("entry %d is %.17Lg, not %.17Lg", (int)i, creall(got.at[i]), creall(want.at[i]));
}

TEST_IF(needs_linalg, a_large_entry_does_not_spoil_the_others)
{
    check_each_entry(expm_of(UNI20_F64, MATRIX(2, 2, 1, 1e30, 0, -1)),
                     MATRIX(2, 2, expl(1), 1e30 * sinhl(1), 0, expl(-1)), 1e-14);
    check_each_entry(expm_of(UNI20_F64, MATRIX(2, 2, -1e12, 0, 0, 1e-3)),
                     MATRIX(2, 2, 0, 0, 0, expl(1e-3)), 1e-15);
    check_each_entry(expm_of(UNI20_F32, MATRIX(2, 2, 0, 3e38, 0, 0)), MATRIX(2, 2, 1, 3e38, 0, 1),
                     1e-7);
}

TEST_IF(needs_linalg, a_tiny_exponential_keeps_its_relative_accuracy)
{
    check_each_entry(expm_of(UNI20_F64, MATRIX(2, 2, -300, 1, 0, -300)),
                     MATRIX(2, 2, expl(-300), expl(-300), 0, expl(-300)), 1e-12);
    check_each_entry(expm_of(UNI20_F64, MATRIX(2, 2, -1.7e308, 0, -1.7e308, -1.7e308)),
                     stack_zeros(1, 2, 2), 0);
}

TEST_IF(needs_linalg, a_function_that_overflows_is_refused)
{
    const uni20_tensor out = output_for(UNI20_F32, 2, 1, 1);
    CHECK_FAILS(
        uni20_expm(the_stream(), out, input_of(UNI20_F32, (stack){2, 1, 1, (number[]){88, 89}})),
        UNI20_ERROR_NOT_FINITE, "matrix 1 of a gives a result that overflows");
    CHECK_FAILS(uni20_pinv(the_stream(), out,
                           input_of(UNI20_F32, (stack){2, 1, 1, (number[]){1, 1e-40}}), 0),
                UNI20_ERROR_NOT_FINITE, "matrix 1 of a gives a result that overflows");
    CHECK(nothing_was_written());
}

TEST_IF(needs_linalg, an_exponential_whose_scaling_would_lose_an_entry_is_refused)
{
    CHECK_FAILS(uni20_expm(the_stream(), output_for(UNI20_F32, 1, 2, 2),
                           input_of(UNI20_F32, MATRIX(2, 2, 0, 1e25, 1e-25, 0))),
                UNI20_ERROR_NOT_CONVERGED, "too far apart");
    CHECK(nothing_was_written());
    check_near(expm_of(UNI20_F32, MATRIX(2, 2, -9, 1e-38, 0, 0)), MATRIX(2, 2, expl(-9), 0, 0, 1),
               1e-6);
}
