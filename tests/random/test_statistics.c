/* Moments and correlations of random fills. The seeds are fixed, so no run is unlucky. */
#include <math.h>
#include <stdlib.h>

#include "tests/support/support.h"
#include "values.h"

enum {
    COUNT = 1 << 18,
    LONGEST_LAG = 8
};

/* Shifted and scaled to what should be mean 0 and variance 1. Free them. */
static double *standard_numbers(recipe how, uni20_stream *stream)
{
    double *numbers = numbers_by(how, stream, COUNT + LONGEST_LAG);
    for (int i = 0; i < COUNT + LONGEST_LAG; ++i)
        numbers[i] =
            how.normal ? numbers[i] * sqrt(parts_of(how.dtype)) : (numbers[i] - 0.5) * sqrt(12);
    return numbers;
}

/* The mean of COUNT terms is within 4.5 standard errors. */
static void check_mean(recipe how, const char *what, int order, double sum, double mean,
                       double variance)
{
    if (!(fabs(sum / COUNT - mean) < 4.5 * sqrt(variance / COUNT)))
        FAIL("%s %s: %s %d is %g, not %g", how.normal ? "normal" : "uniform",
             uni20_dtype_name(how.dtype), what, order, sum / COUNT, mean);
}

static double moment(recipe how, int order)
{
    if (order % 2 == 1)
        return 0;
    double product = 1;
    for (int odd = 1; odd < order; odd += 2)
        product *= odd;
    return how.normal ? product : pow(3, order / 2.0) / (order + 1);
}

static double sum_of_products(const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < COUNT; ++i)
        sum += a[i] * b[i];
    return sum;
}

TEST(the_first_six_moments_are_those_of_the_distribution)
{
    uni20_stream *stream = test_stream();
    for (int kind = 0; kind < RECIPE_KINDS; ++kind) {
        const recipe how = recipe_of_kind(kind, (uint64_t)kind);
        double *numbers = standard_numbers(how, stream);
        for (int order = 1; order <= 6; ++order) {
            double sum = 0;
            for (int i = 0; i < COUNT; ++i)
                sum += pow(numbers[i], order);
            const double mean = moment(how, order);
            check_mean(how, "moment", order, sum, mean, moment(how, 2 * order) - mean * mean);
        }
        free(numbers);
    }
}

TEST(neighbours_and_the_parts_of_a_complex_number_are_uncorrelated)
{
    uni20_stream *stream = test_stream();
    for (int kind = 0; kind < RECIPE_KINDS; ++kind) {
        const recipe how = recipe_of_kind(kind, 100 + (uint64_t)kind);
        double *numbers = standard_numbers(how, stream);
        for (int lag = 1; lag <= LONGEST_LAG; ++lag)
            check_mean(how, "correlation", lag, sum_of_products(numbers, numbers + lag), 0, 1);
        free(numbers);
    }
}

TEST(seeds_one_bit_apart_and_the_two_distributions_are_uncorrelated)
{
    uni20_stream *stream = test_stream();
    for (int kind = 0; kind < RECIPE_KINDS; ++kind) {
        const recipe how = recipe_of_kind(kind, 0);
        const recipe others[] = {recipe_of_kind(kind, 1), recipe_of_kind(kind, UINT64_C(1) << 63),
                                 recipe_of_kind(kind ^ 1, 0)};
        double *numbers = standard_numbers(how, stream);
        for (int i = 0; i < COUNT_OF(others); ++i) {
            double *other = standard_numbers(others[i], stream);
            check_mean(how, "correlation with fill", i, sum_of_products(numbers, other), 0, 1);
            free(other);
        }
        free(numbers);
    }
}
