/* exp(t H) v. */
#include <string.h>

#include "operators.h"

/* By Taylor's series, in parts of the time. The matrices here have norms below 4. */
static void evolve_plainly(number *x, const matrix *a, number t)
{
    const int parts = 1 + (int)cabsl(t);
    for (int part = 0; part < parts; ++part) {
        number term[MOST], next[MOST];
        memcpy(term, x, (size_t)a->order * sizeof *x);
        for (int k = 1; k < 32; ++k) {
            matrix_times(next, a, term);
            for (int i = 0; i < a->order; ++i)
                x[i] += term[i] = next[i] * (t / parts / k);
        }
    }
}

/* A particle on a chain, which hops more to one side if there is a `drift`. */
static matrix *chain(uni20_stream *stream, uni20_dtype dtype, int order, double drift, rng *random)
{
    matrix *a = matrix_begin(stream, dtype, order);
    for (int i = 0; i < order; ++i) {
        a->entries[i][i] = (long double)rng_between(random, 0, 100) / 100;
        if (i > 0)
            a->entries[i][i - 1] = 1 + drift, a->entries[i - 1][i] = 1 - drift;
    }
    matrix_scramble(a, random);
    return a;
}

typedef struct outcome {
    uni20_status status;
    long double error, residual;
} outcome;

static outcome evolve(matrix *a, uni20_tensor v, number t, const number *wanted,
                      const uni20_krylov_options *options)
{
    const uni20_tensor out = some_vector(a->stream, a->dtype, a->order, NULL);
    const uni20_tensor residual = some_vector(a->stream, uni20_dtype_real(a->dtype), 1, NULL);
    const uni20_status status =
        uni20_krylov_exp(a->stream, out, residual, t, v, matrix_operator(a), options);
    number found[MOST], reported;
    read_numbers(found, a->stream, out);
    read_numbers(&reported, a->stream, residual);
    for (int i = 0; i < a->order; ++i)
        found[i] -= wanted[i];
    return (outcome){status,
                     sqrtl(creall(inner_product(found, found, a->order)) /
                           creall(inner_product(wanted, wanted, a->order))),
                     creall(reported)};
}

static uni20_tensor pose(number *wanted, matrix *a, number t, rng *random)
{
    const uni20_tensor v = some_vector(a->stream, a->dtype, a->order, random);
    matrix_operator(a);
    read_numbers(wanted, a->stream, v);
    evolve_plainly(wanted, a, t);
    return v;
}

TEST(the_exponential_meets_its_tolerance_at_short_and_long_times)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    const number times[] = {0, 0.01L, -9, 3, -12 * I, -1 + 2 * I};
    FOR_EACH_DTYPE(dtype)
    for (int i = 0; i < (uni20_dtype_is_complex(dtype) ? 6 : 4); ++i) {
        matrix *a = chain(stream, dtype, 40, i % 2 * 0.3, &random);
        number wanted[MOST];
        const uni20_tensor v = pose(wanted, a, times[i], &random);
        for (int basis = 0; basis <= 40; basis = 3 * basis + 10) {
            const outcome got = evolve(a, v, times[i], wanted, OPTIONS(.basis = basis));
            CHECK_OK(got.status);
            CHECK_NEAR(got.error, 0, accuracy_of(dtype) / 20);
            CHECK_NEAR(got.residual, 0, accuracy_of(dtype) / 99);
            CHECK(cabsl(times[i]) > 0.1L || a->steps <= 8);
        }
    }
}

TEST(fixed_steps_report_a_residual_that_bounds_the_error)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    matrix *a = chain(stream, UNI20_C128, 40, 0, &random);
    number wanted[MOST];
    const uni20_tensor v = pose(wanted, a, 2 * I, &random);
    const int steps[] = {6, 9, 12, 13, 25, 37};
    for (int i = 0; i < COUNT_OF(steps); ++i) {
        const outcome got = evolve(a, v, 2 * I, wanted, OPTIONS(steps[i], .basis = 12));
        CHECK_OK(got.status);
        CHECK_EQ(a->steps, steps[i]);
        CHECK(got.error <= got.residual && got.residual <= 10 * got.error);
    }
    const outcome got = evolve(a, v, 2 * I, wanted, OPTIONS(.max_steps = 9));
    CHECK_STATUS(got.status, UNI20_ERROR_NOT_CONVERGED);
    CHECK(got.error <= got.residual && got.residual < 0.1);
}

TEST(the_exponential_is_exact_in_a_small_space)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int order = 1; order <= 3; ++order)
        for (int steps = 0; steps <= 50; steps += 50) {
            matrix *a = chain(stream, dtype, order, 0.5, &random);
            number wanted[MOST];
            const uni20_tensor v = pose(wanted, a, 5, &random);
            const outcome got = evolve(a, v, 5, wanted, OPTIONS(.steps = steps));
            CHECK_OK(got.status);
            CHECK_NEAR(got.error, 0, accuracy_of(dtype) / 20);
            CHECK_EQ(a->steps, order);
        }
}

/* The other eigenvectors would grow by e^4000. */
TEST(an_eigenvector_is_only_scaled)
{
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int steps = 0; steps <= 12; steps += 12) {
        matrix *a = matrix_begin(stream, dtype, 30);
        for (int i = 0; i < 30; ++i)
            a->entries[i][i] = i == 2 ? -1 : 1000 + i;
        const number x[30] = {[2] = 3}, wanted[30] = {[2] = 3 * expl(-4)};
        const outcome got =
            evolve(a, vector_of(stream, dtype, 30, x), 4, wanted, OPTIONS(steps, .basis = 5));
        CHECK_OK(got.status);
        CHECK_NEAR(got.error, 0, 100 * epsilon_of(dtype));
    }
}

TEST(a_very_long_imaginary_time_leaves_the_ground_state)
{
    uni20_stream *stream = test_stream();
    matrix *a = matrix_begin(stream, UNI20_F64, 40);
    number x[40], wanted[40] = {1};
    for (int i = 0; i < 40; ++i)
        a->entries[i][i] = i, x[i] = 1;
    const uni20_tensor v = vector_of(stream, UNI20_F64, 40, x);
    const outcome got = evolve(a, v, -1e4, wanted, OPTIONS(.tolerance = 1e-8));
    CHECK_OK(got.status);
    CHECK_NEAR(got.error, 0, 1e-8);
    CHECK_STATUS(evolve(a, v, 100, wanted, NULL).status, UNI20_ERROR_NOT_FINITE);
}

TEST(the_exponential_of_a_zero_or_empty_vector_is_that_vector)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int size = 0; size <= 30; size += 30)
        for (int steps = 0; steps <= 9; steps += 9) {
            uni20_tensor diagonal = some_vector(stream, UNI20_F64, size, &random);
            const uni20_tensor out = some_vector(stream, UNI20_F64, size, &random);
            const uni20_tensor residual = some_vector(stream, UNI20_F64, 1, &random);
            CHECK_OK(uni20_krylov_exp(
                stream, out, residual, 1e6, some_vector(stream, UNI20_F64, size, NULL),
                (uni20_operator){multiply_by_diagonal, &diagonal}, OPTIONS(steps, .basis = 4)));
            CHECK(view_holds(stream, out, size, (int64_t[30]){0}));
            CHECK(view_holds(stream, residual, NUMBERS(0)));
        }
}

TEST(the_time_may_be_on_the_device)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    matrix *a = chain(stream, UNI20_C128, 30, 0, &random);
    number wanted[MOST], found[MOST];
    const uni20_tensor v = pose(wanted, a, I * (0.5L - 0.25L * I), &random);
    const uni20_tensor t = uni20_conj(
        uni20_select(vector_of(stream, UNI20_C128, 1, (number[]){0.5 + 0.25 * I}), 0, 0));
    CHECK_OK(uni20_krylov_exp(stream, v, (uni20_tensor){0}, uni20_device_scalar_times(&t, 0, 1), v,
                              matrix_operator(a), NULL));
    read_numbers(found, stream, v);
    for (int i = 0; i < 30; ++i)
        CHECK_NEAR(found[i], wanted[i], 1e-11);
}
