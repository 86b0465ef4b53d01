/* The largest eigenpairs of general operators. */
#include "operators.h"

/* Puts the eigenvalue and its conjugate in rows i and i + 1, as a real block that is not normal. */
static void set_pair(matrix *a, int i, number value)
{
    a->entries[i][i] = a->entries[i + 1][i + 1] = creall(value);
    a->entries[i][i + 1] = 2 * cimagl(value);
    a->entries[i + 1][i] = -cimagl(value) / 2;
}

/* Conjugate pairs and a few real values fill the unit disc, from row `first` on. Everything above
 * the blocks is small and random. */
static void fill_the_rest(matrix *a, int first, rng *random)
{
    for (int i = 0; i < a->order; ++i)
        for (int j = i + 2; j < a->order; ++j)
            a->entries[i][j] = (long double)rng_between(random, -100, 100) / 4000;
    for (int i = first; i < a->order; ++i) {
        const number value = (long double)rng_between(random, 30, 100) / 100 *
                             cexpl(I * (long double)rng_between(random, 10, 300) / 100);
        if (i + 1 == a->order || rng_one_in(random, 4))
            a->entries[i][i] = creall(value);
        else
            set_pair(a, i++, value);
    }
    matrix_scramble(a, random);
}

TEST(the_largest_pairs_come_in_order_of_magnitude)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    const number wanted[] = {-2, 1 + 1.5L * I, 1 - 1.5L * I, 1.5L};
    FOR_EACH_DTYPE(dtype)
    for (int count = 1; count <= 4; ++count) {
        matrix *a = matrix_begin(stream, dtype, 50);
        a->entries[0][0] = wanted[3], a->entries[3][3] = wanted[0];
        set_pair(a, 1, wanted[1]);
        fill_the_rest(a, 4, &random);
        const uni20_krylov_options *ways[] = {NULL, OPTIONS(.basis = 3 * count + 6),
                                              OPTIONS(90 * count, .basis = 3 * count + 7)};
        for (int way = 0; way < COUNT_OF(ways); ++way) {
            const pairs found = find_pairs(a, false, count, NULL, ways[way]);
            CHECK_OK(found.status);
            /* Only a real operator's pairs are exact, and so have an order. */
            const bool swapped = uni20_dtype_is_complex(dtype) && cimagl(found.values[1]) < 0;
            for (int i = 0; i < count; ++i) {
                CHECK_NEAR(found.values[i], swapped ? conjl(wanted[i]) : wanted[i],
                           accuracy_of(dtype));
                CHECK_NEAR(found.residuals[i], 0, accuracy_of(dtype) / 10);
            }
            for (int i = 0; i < 50 && !uni20_dtype_is_complex(dtype); ++i)
                CHECK_NEAR(cimagl(found.vectors[0][i]), 0, 0);
        }
    }
}

TEST(a_repeated_largest_eigenvalue_gets_independent_vectors)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    {
        matrix *a = matrix_begin(stream, dtype, 50);
        a->entries[0][0] = a->entries[1][1] = 2;
        fill_the_rest(a, 2, &random);
        const pairs found = find_pairs(a, false, 2, NULL, NULL);
        CHECK_OK(found.status);
        CHECK_NEAR(found.values[0], 2, accuracy_of(dtype));
        CHECK_NEAR(found.values[1], 2, accuracy_of(dtype));
        CHECK_NEAR(inner_product(found.vectors[0], found.vectors[1], 50), 0, 0.99);
    }
}

TEST(of_equal_magnitudes_the_positive_eigenvalue_comes_first)
{
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    for (int order = 1; order <= 8; ++order) {
        matrix *a = matrix_begin(stream, dtype, order);
        for (int i = 0; i < order; ++i)
            a->entries[(i + 1) % order][i] = 1;
        const uni20_tensor start = vector_of(stream, dtype, order, (number[8]){1});
        const pairs found = find_pairs(a, false, 1, &start, NULL);
        CHECK_OK(found.status);
        CHECK_NEAR(found.values[0], 1, accuracy_of(dtype));
    }
}

TEST(a_start_that_is_a_smaller_eigenvector_still_gives_the_largest)
{
    uni20_stream *stream = test_stream();
    FOR_EACH_DTYPE(dtype)
    {
        matrix *a = matrix_begin(stream, dtype, 40);
        for (int i = 0; i < 39; ++i)
            a->entries[i][i] = 1 - i / 20.0L, a->entries[i][i + 1] = 0.01L;
        a->entries[39][39] = 1.2L;
        const uni20_tensor start = vector_of(stream, dtype, 40, (number[40]){1});
        const pairs found = find_pairs(a, false, 1, &start, NULL);
        CHECK_OK(found.status);
        CHECK_NEAR(found.values[0], 1.2L, accuracy_of(dtype));
    }
}

/* find_pairs() compares each reported residual with the true one, which any error in a restart
 * would spoil. */
TEST(restarts_keep_the_residuals_true_for_random_matrices)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 40; ++trial) {
        const int order = (int)rng_between(&random, 4, 30), count = (int)rng_between(&random, 1, 3);
        matrix *a = matrix_begin(stream, random_dtype(&random), order);
        const int sparsity = (int)rng_between(&random, 1, order);
        for (int i = 0; i < order * order; ++i)
            if (rng_one_in(&random, sparsity))
                a->entries[i / order][i % order] = rng_between(&random, -2, 2);
        const int64_t basis = 2 * count + rng_between(&random, 2, 9);
        const int64_t steps = rng_between(&random, count, 30);
        CHECK_OK(find_pairs(a, false, count, NULL, OPTIONS(steps, .basis = basis)).status);
    }
}
