/* The eigenpairs of general matrices. */
#include <math.h>

#include "stack.h"

enum {
    LARGE = 96 /* LAPACK takes several shifts at a time for this */
};

static const char *needs_eig(void)
{
    const uni20_tensor a = output_for(UNI20_C64, 1, 1, 1);
    return uni20_eig_values(the_stream(), uni20_select(a, 0, 0), a) == UNI20_ERROR_UNSUPPORTED
               ? "the build has neither LAPACK nor cuSOLVER's geev"
               : NULL;
}

static uni20_dtype complex_of(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32 ? UNI20_C64 : UNI20_C128;
}

static void check_gauge(uni20_dtype dtype, stack v, int64_t matrix, int64_t j)
{
    long double largest = 0, total = 0;
    for (int64_t i = 0; i < v.rows; ++i) {
        const long double size = cabsl(*entry(v, matrix, i, j));
        largest = fmaxl(largest, size);
        total += size * size;
    }
    CHECK(fabsl(total - 1) <= (8 + v.rows) * epsilon_of(dtype));
    /* Rounding may have moved an entry across the limit. */
    for (int64_t i = 0; i < v.rows; ++i) {
        const number z = *entry(v, matrix, i, j);
        if (creall(z) >= 0.99899L * largest && cimagl(z) == 0)
            return;
        if (cabsl(z) >= 0.99901L * largest)
            break;
    }
    FAIL("vector %d has the wrong phase", (int)j);
}

/* Checks the residual, the gauge and the magnitudes' order, and gives the values. */
static stack check_eig_within(uni20_dtype dtype, stack given, int epsilons)
{
    const uni20_tensor a = input_of(dtype, given),
                       w = output_shaped(complex_of(dtype), a.rank - 1, a.extents),
                       v = output_shaped(w.dtype, a.rank, a.extents);
    if (!CHECK_OK(uni20_eig(the_stream(), w, v, a)))
        return columns_of(w);
    const stack values = columns_of(w), vectors = stack_of(v), scaled = stack_copy(vectors);
    for (int64_t s = 0; s < given.count; ++s)
        for (int64_t j = 0; j < given.rows && !tap_failed(); ++j) {
            check_gauge(dtype, vectors, s, j);
            CHECK(j == 0 ||
                  cabsl(*entry(values, s, j, 0)) <= 1.0001L * cabsl(*entry(values, s, j - 1, 0)));
            for (int64_t i = 0; i < given.rows; ++i)
                *entry(scaled, s, i, j) *= *entry(values, s, j, 0);
        }
    check_product(dtype, stack_of(a), vectors, scaled, epsilons);
    return values;
}

static stack check_eig(uni20_dtype dtype, stack given)
{
    return check_eig_within(dtype, given, 32);
}

static stack values_of(uni20_dtype dtype, stack given)
{
    const uni20_tensor a = input_of(dtype, given),
                       w = output_shaped(complex_of(dtype), a.rank - 1, a.extents);
    CHECK_OK(uni20_eig_values(the_stream(), w, a));
    return columns_of(w);
}

TEST_IF(needs_eig, eig_takes_any_views_and_stacks)
{
    static const int64_t sizes[][2] = {{1, 1}, {1, 2}, {1, 17}, {30, 3}, {2, 9}, {1, LARGE}};
    for (EACH_DTYPE(dtype))
        for (int i = 0; i < COUNT_OF(sizes); ++i) {
            const stack a = stack_random(dtype, sizes[i][0], sizes[i][1], sizes[i][1]);
            const stack with_vectors = check_eig(dtype, a), alone = values_of(dtype, a);
            /* Nearly equal magnitudes may be at the edge of a tie. */
            for (int64_t at = 0; at < stack_size(alone); ++at) {
                with_vectors.at[at] = cabsl(with_vectors.at[at]);
                alone.at[at] = cabsl(alone.at[at]);
            }
            check_near(alone, with_vectors, 2000 * epsilon_of(dtype));
        }
}

TEST_IF(needs_eig, values_of_equal_magnitude_go_by_real_and_then_imaginary_part)
{
    for (EACH_DTYPE(dtype))
        for (int64_t n = 6; n <= LARGE; n += LARGE - 6) {
            const stack cycle = stack_zeros(1, n, n), roots = stack_zeros(1, n, 1);
            for (int64_t i = 0; i < n; ++i) {
                const int64_t step = i % 2 ? (i + 1) / 2 : -(i / 2);
                *entry(cycle, 0, i, (i + 1) % n) = 1;
                roots.at[i] = cexpl(number_of(0, 2 * acosl(-1) * step / n));
            }
            check_near(check_eig(dtype, cycle), roots, 100 * epsilon_of(dtype));
            check_near(values_of(dtype, cycle), roots, 100 * epsilon_of(dtype));
        }
}

TEST_IF(needs_eig, small_values_are_in_order_too)
{
    const stack values = check_eig(UNI20_F64, MATRIX(3, 3, 1e-30, 0, 0, 0, 2, 0, 0, 0, -1e-20));
    CHECK(values.at[0] == 2 && values.at[1] == -1e-20 && values.at[2] == 1e-30);
}

TEST_IF(needs_eig, zero_repeated_and_defective_matrices_have_eigenpairs)
{
    for (uni20_dtype dtype = UNI20_F64; dtype <= UNI20_C64; ++dtype)
        for (int64_t n = 4; n <= LARGE; n += LARGE - 4) {
            const stack jordan = stack_identity(n), ones = stack_zeros(1, n, n);
            for (int64_t i = 1; i < n; ++i)
                *entry(jordan, 0, i - 1, i) = 1;
            for (int64_t i = 0; i < n * n; ++i)
                ones.at[i] = 1;
            check_eig(dtype, stack_zeros(1, n, n));
            check_eig(dtype, jordan);
            CHECK(cabsl(check_eig(dtype, ones).at[0] / n - 1) < 100 * epsilon_of(dtype));
        }
}

/* LAPACK's balancing leaves about one in ten of these with a large residual. */
TEST_IF(needs_eig, matrices_with_entries_of_every_size_get_accurate_vectors)
{
    const stack a = stack_random(UNI20_F64, 200, 6, 6), powers = stack_random(UNI20_F64, 200, 6, 6);
    for (int64_t i = 0; i < stack_size(a); ++i)
        a.at[i] *= powl(1e10L, creall(powers.at[i]));
    check_eig_within(UNI20_F64, a, 2000);
}

TEST_IF(needs_eig, entries_near_overflow_and_underflow_have_eigenpairs)
{
    for (uni20_dtype dtype = UNI20_F64; dtype <= UNI20_C64; ++dtype)
        for (int64_t n = 5; n <= LARGE; n += LARGE - 5)
            for (int sign = -1; sign <= 1; sign += 2)
                check_eig(dtype, stack_times(stack_random(dtype, 1, n, n),
                                             powl(dtype == UNI20_F64 ? 1e300L : 1e35L, sign)));
    CHECK_FAILS(uni20_eig_values(the_stream(), output_shaped(UNI20_C64, EXTENTS(2)),
                                 input_of(UNI20_F32, MATRIX(2, 2, 3e38, 3e38, 3e38, 3e38))),
                UNI20_ERROR_NOT_FINITE, "overflows");
}

TEST_IF(needs_eig, a_chain_of_close_magnitudes_is_not_one_tie)
{
    const stack a = stack_zeros(1, 20, 20);
    for (int i = 0; i < 20; ++i)
        *entry(a, 0, i, i) = (1 - 2e-5L * i) * (i < 19 ? -1 : 1);
    CHECK(creall(values_of(UNI20_F32, a).at[0]) < -0.99995L);
}
