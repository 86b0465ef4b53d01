/* Where to cut a spectrum. */
#include "linalg/factorize/problem.h"

#include <inttypes.h>

#include "base/sized.h"

uni20_status uni20__truncation_read(uni20_truncation *read, const uni20_truncation *limits)
{
    const uni20_status status = uni20__sized_read(
        read, sizeof *read, UNI20__SIZE_THROUGH(uni20_truncation, max_weight), limits, "limits");
    if (status)
        return status;
    if (read->max_rank < 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "limits->max_rank is %" PRId64 ", but must not be negative",
                           read->max_rank);
    if (!(read->max_weight >= 0))
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "limits->max_weight is %g, but must be zero or more", read->max_weight);
    return UNI20_OK;
}

/* Relative to the largest value's, so that it cannot overflow. */
static double square(double value, double largest)
{
    const double ratio = value > 0 ? value / largest : 0;
    return ratio * ratio;
}

/* The small ones first, lest they be rounded away. */
static double squares_from(const double *values, int64_t first, int64_t count, double largest)
{
    double sum = 0;
    while (count > first)
        sum += square(values[--count], largest);
    return sum;
}

static double share(double part, double total)
{
    return total > 0 ? part / total : 0;
}

int64_t uni20__truncation_cut(double *discarded_weight, const uni20_truncation *limits,
                              const double *values, int64_t count, int64_t room)
{
    int64_t rank = count < room ? count : room;
    if (limits->max_rank > 0 && limits->max_rank < rank)
        rank = limits->max_rank;
    double largest = 0;
    for (int64_t i = 0; i < count; ++i)
        largest = values[i] > largest ? values[i] : largest;
    const double total = squares_from(values, 0, count, largest);
    double dropped = squares_from(values, rank, count, largest);
    for (; rank > 1; --rank) {
        const double more = dropped + square(values[rank - 1], largest);
        /* A square that underflows still has some weight. */
        const bool weightless = values[rank - 1] == 0;
        if (limits->max_weight > 0 ? share(more, total) > limits->max_weight : !weightless)
            break;
        dropped = more;
    }
    if (discarded_weight)
        *discarded_weight = share(dropped, total);
    return rank;
}
