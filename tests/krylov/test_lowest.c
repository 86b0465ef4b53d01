/* The lowest eigenpairs of Hermitian operators. */
#include "operators.h"

/* Its eigenvalues are -1, and upwards from there in steps of 1/16. */
static matrix *ladder(uni20_stream *stream, uni20_dtype dtype, int order, rng *random)
{
    matrix *a = matrix_begin(stream, dtype, order);
    for (int i = 0; i < order; ++i)
        a->entries[i][i] = i / 16.0L - 1;
    if (random)
        matrix_scramble(a, random);
    return a;
}

static void check_orthogonal(const matrix *a, const pairs *found, int count)
{
    for (int i = 0; i < count; ++i)
        for (int j = 0; j < i; ++j)
            CHECK_NEAR(inner_product(found->vectors[i], found->vectors[j], a->order), 0,
                       100 * epsilon_of(a->dtype));
}

static void check_rungs(const matrix *a, const pairs *found, int first, int count)
{
    CHECK_OK(found->status);
    for (int i = 0; i < count; ++i) {
        CHECK_NEAR(found->values[i], (first + i) / 16.0L - 1, accuracy_of(a->dtype));
        CHECK_NEAR(found->residuals[i], 0, accuracy_of(a->dtype) / 20);
    }
    check_orthogonal(a, found, count);
}

TEST(the_lowest_pairs_are_found_with_restarts_and_without)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int count = 1; count <= 3; count += 2) {
        matrix *a = ladder(stream, dtype, 50, &random);
        uni20_tensor starts[3];
        for (int i = 0; i < count; ++i)
            starts[i] = some_vector(stream, dtype, 50, &random);
        const int bases[] = {0, 2 * count + 7, 60};
        for (int b = 0; b < COUNT_OF(bases); ++b) {
            const pairs found = find_pairs(a, true, count, starts, OPTIONS(.basis = bases[b]));
            check_rungs(a, &found, 0, count);
        }
    }
}

TEST(each_copy_of_a_repeated_eigenvalue_is_found)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    {
        matrix *a = ladder(stream, dtype, MOST, NULL);
        a->entries[7][7] = a->entries[20][20] = a->entries[41][41] = -2;
        matrix_scramble(a, &random);
        const pairs found = find_pairs(a, true, 4, NULL, NULL);
        CHECK_OK(found.status);
        for (int i = 0; i < 4; ++i)
            CHECK_NEAR(found.values[i], i < 3 ? -2 : -1, accuracy_of(dtype));
        check_orthogonal(a, &found, 4);
    }
}

TEST(fixed_steps_are_all_taken_and_more_give_a_lower_value)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    {
        matrix *a = ladder(stream, dtype, 40, &random);
        const uni20_tensor start = some_vector(stream, dtype, 40, &random);
        number x[MOST], image[MOST];
        read_numbers(x, stream, start);
        matrix_times(image, a, x);
        long double last = INFINITY;
        const int steps[] = {1, 2, 4, 8, 9, 10, 120};
        for (int i = 0; i < COUNT_OF(steps); ++i) {
            const pairs found = find_pairs(a, true, 1, &start, OPTIONS(steps[i], .basis = 8));
            CHECK_OK(found.status);
            CHECK_EQ(a->steps, steps[i]);
            CHECK(creall(found.values[0]) < last);
            last = creall(found.values[0]);
            if (steps[i] == 1)
                CHECK_NEAR(last, inner_product(x, image, 40) / inner_product(x, x, 40),
                           100 * epsilon_of(dtype));
        }
        CHECK_NEAR(last, -1, accuracy_of(dtype));
    }
}

TEST(a_good_start_takes_few_steps)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    matrix *a = ladder(stream, UNI20_F64, 50, &random);
    pairs found = find_pairs(a, true, 1, NULL, OPTIONS(.tolerance = 1e-8));
    CHECK(a->steps > 20);
    const uni20_tensor start = vector_of(stream, UNI20_F64, 50, found.vectors[0]);
    found = find_pairs(a, true, 1, &start, OPTIONS(.tolerance = 1e-6));
    CHECK_OK(found.status);
    CHECK(a->steps <= 4);
}

TEST(spaces_of_a_few_dimensions_are_solved_exactly)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int order = 1; order <= 4; ++order) {
        matrix *a = ladder(stream, dtype, order, &random);
        for (int count = 1; count <= order; ++count)
            for (int steps = 0; steps <= 9; steps += 9) {
                const pairs found = find_pairs(a, true, count, NULL, OPTIONS(.steps = steps));
                check_rungs(a, &found, 0, count);
                CHECK_EQ(a->steps, order);
            }
    }
}

TEST(a_start_in_an_invariant_subspace_still_gives_the_lowest)
{
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int spanned = 1; spanned <= 7; spanned += 6) {
        matrix *a = ladder(stream, dtype, 40, NULL);
        number x[40] = {0};
        for (int i = 0; i < spanned; ++i)
            x[1 + 5 * i] = 1;
        const uni20_tensor start = vector_of(stream, dtype, 40, x);
        for (int steps = 0; steps <= 100; steps += 100) {
            const pairs found = find_pairs(a, true, 1, &start, OPTIONS(.steps = steps));
            check_rungs(a, &found, 0, 1);
        }
        const pairs found = find_pairs(a, true, 1, &start, OPTIONS(.max_steps = spanned + 1));
        CHECK_STATUS(found.status, UNI20_ERROR_NOT_CONVERGED);
    }
}

TEST(multiples_of_the_identity_break_down_at_every_step)
{
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int value = 0; value <= 3; value += 3)
        for (int steps = 0; steps <= 14; steps += 14) {
            matrix *a = matrix_begin(stream, dtype, 40);
            for (int i = 0; i < 40; ++i)
                a->entries[i][i] = value;
            const pairs found = find_pairs(a, true, 2, NULL, OPTIONS(steps, .basis = 6));
            CHECK_OK(found.status);
            CHECK_NEAR(found.values[0], value, accuracy_of(dtype));
            CHECK_NEAR(found.values[1], value, accuracy_of(dtype));
            check_orthogonal(a, &found, 2);
        }
}

TEST(excluded_vectors_may_be_unscaled_dependent_or_zero)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int order = 5; order <= 55; order += 50) {
        matrix *a = ladder(stream, dtype, order, NULL);
        const number factor = uni20_dtype_is_complex(dtype) ? 3 * I : 3;
        const number rows[4][MOST] = {{factor, 1}, {0}, {-2 * factor, -2}, {0, 1e-9L}};
        uni20_tensor excluded[4];
        for (int i = 0; i < 4; ++i)
            excluded[i] = vector_of(stream, dtype, order, rows[i]);
        const uni20_tensor starts[] = {excluded[0], some_vector(stream, dtype, order, &random)};
        for (int steps = 0; steps <= 200; steps += 200) {
            const pairs found = find_pairs(
                a, true, 2, starts, OPTIONS(steps, .orthogonal = excluded, .orthogonal_count = 4));
            check_rungs(a, &found, 2, 2);
            CHECK_NEAR(found.vectors[0][0], 0, 100 * epsilon_of(dtype));
        }
    }
}

TEST(operators_and_starts_of_any_scale_are_solved)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int sign = -1; sign <= 1; sign += 2) {
        const long double scale = powl(uni20_dtype_real(dtype) == UNI20_F32 ? 1e25L : 1e250L, sign);
        matrix *a = ladder(stream, dtype, 30, &random);
        for (int i = 0; i < 30 * 30; ++i)
            a->entries[i / 30][i % 30] *= scale;
        const uni20_tensor start = some_vector(stream, dtype, 30, &random);
        CHECK_OK(uni20_scale(stream, start, (double)scale, start));
        const pairs found = find_pairs(a, true, 1, &start, NULL);
        CHECK_OK(found.status);
        CHECK_NEAR(found.values[0] / scale, -1, accuracy_of(dtype));
    }
}

/* The two lowest eigenvalues are -3 and -2, at the ends, and the others lie from 0 to 1. */
TEST(long_vectors_give_the_same_bits_on_every_run)
{
    uni20_stream *stream = test_stream();
    const int64_t size = test_on_gpu() ? 300007 : 2003;
    FOR_EACH_DTYPE(dtype)
    {
        uni20_tensor diagonal = some_vector(stream, dtype, size, NULL);
        CHECK_OK(uni20_random_uniform(stream, uni20_real(diagonal), 1));
        CHECK_OK(uni20_fill(stream, uni20_select(diagonal, 0, size - 1), -3));
        CHECK_OK(uni20_fill(stream, uni20_select(diagonal, 0, 0), -2));
        const uni20_tensor zero = some_vector(stream, dtype, size, NULL), starts[] = {zero, zero};
        const uni20_tensor values = some_vector(stream, uni20_dtype_real(dtype), 2, NULL);
        const uni20_tensor vectors[] = {some_vector(stream, dtype, size, NULL),
                                        some_vector(stream, dtype, size, NULL)};
        number found[2][4];
        for (int run = 0; run < 2; ++run) {
            CHECK_OK(uni20_krylov_lowest(stream, values, (uni20_tensor){0}, 2, vectors, starts,
                                         (uni20_operator){multiply_by_diagonal, &diagonal},
                                         OPTIONS(.basis = 14)));
            read_numbers(found[run], stream, values);
            read_numbers(&found[run][2], stream, uni20_select(vectors[0], 0, size - 1));
            read_numbers(&found[run][3], stream, uni20_select(vectors[1], 0, size / 2));
        }
        CHECK_NEAR(found[0][0], -3, accuracy_of(dtype));
        CHECK_NEAR(found[0][1], -2, accuracy_of(dtype));
        CHECK_NEAR(cabsl(found[0][2]), 1, accuracy_of(dtype));
        CHECK_NEAR(found[0][3], 0, accuracy_of(dtype));
        for (int i = 0; i < 4; ++i)
            CHECK_NEAR(found[1][i], found[0][i], 0);
    }
}
