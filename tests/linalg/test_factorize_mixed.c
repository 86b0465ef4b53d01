/* Random truncated lists, whose blocks differ in their method, their room and their fate. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "sectors.h"

enum {
    TRIALS = 16,
    BLOCKS = 5,
    LONGEST = 40
};

typedef enum form {
    TRUNCATED_SVD,
    TRUNCATED_EIGH,
    SVD_SPLIT,
    DENSITY_SPLIT,
    FORMS
} form;

static void leave_room(factorization *f, int64_t room)
{
    f->left.extents[1] = f->values.extents[0] = f->right.extents[0] = room;
}

/* The host gives sides above 24 to LAPACK. Some blocks are empty. */
static void add_block(sectors *list, rng *random, uni20_dtype dtype)
{
    const int64_t most = rng_one_in(random, 3) ? LONGEST : 12;
    const int64_t rows = rng_between(random, 0, most), columns = rng_between(random, 0, most);
    factorization *f = sectors_add_new(list, random, dtype, MATRIX_RANDOM, rows, columns);
    if (rng_one_in(random, 2))
        leave_room(f, rng_one_in(random, 3) ? 0 : rng_between(random, 0, f->values.extents[0]));
}

/* `got` must have `rank` columns of `whole`, times the scales if there are any, and then zeros. */
static void check_factor(const factorization *f, uni20_tensor got, uni20_tensor whole, int64_t rank,
                         const int64_t *places, const double *scales)
{
    const matrix x = matrix_download(f->stream, got), want = matrix_download(f->stream, whole);
    const double tolerance = 1e-8 * (scales ? scales[0] : 1);
    for (int64_t i = 0; i < x.rows * x.columns; ++i) {
        const int64_t row = i / x.columns, j = i % x.columns;
        const double complex entry =
            j < rank ? want.at[row * want.columns + places[j]] * (scales ? scales[j] : 1) : 0;
        if (!CHECK(cabs(x.at[i] - entry) <= (j < rank) * tolerance))
            break;
    }
    free(x.at);
    free(want.at);
}

/* Compares a block with its own whole factorization, and gives the squares of what it drops. */
static double check_block(const sectors *list, const factorization *f, int64_t rank, double *total)
{
    const factorization whole = factorization_of(f->stream, f->method, f->a);
    CHECK_OK(factorization_run(&whole));
    const matrix all = matrix_download(f->stream, whole.values);
    int64_t places[LONGEST] = {0};
    double values[LONGEST] = {0}, dropped = 0;
    for (int64_t j = 0, low = 0, high = all.rows - 1; j < all.rows; ++j) {
        places[j] = cabs(all.at[high]) > cabs(all.at[low]) ? high-- : low++;
        values[j] = creal(all.at[places[j]]);
        *total += values[j] * values[j];
        dropped += j < rank ? 0 : values[j] * values[j];
    }
    free(all.at);
    check_values(f->stream, f->values, values, 1e-6);
    const int64_t filled = list->split || f->method == EIGH ? rank : f->values.extents[0];
    const int remainder = list->split ? !list->split->isometry : -1;
    check_factor(f, f->left, whole.left, filled, places, remainder == UNI20_LEFT ? values : NULL);
    if (f->method == SVD)
        check_factor(f, uni20_transpose(f->right), uni20_transpose(whole.right), filled, places,
                     remainder == UNI20_RIGHT ? values : NULL);
    return dropped;
}

/* A block that fails leaves the others as they would be without it. */
static void check_beside_a_failure(sectors *list, rng *random, uni20_dtype dtype)
{
    const int64_t side = rng_one_in(random, 2) ? 7 : 30;
    factorization *last = sectors_add_new(list, random, dtype, MATRIX_ZERO, side, side);
    CHECK_OK(uni20_fill(list->stream, uni20_select(last->a, 0, side - 1), NAN));
    const int place = (int)rng_between(random, 0, BLOCKS);
    const factorization bad = *last;
    *last = list->each[place];
    list->ranks[BLOCKS] = list->ranks[place];
    list->each[place] = bad;
    for (int i = 0; i < list->count; ++i)
        if (i != place)
            CHECK_OK(uni20_fill(list->stream, list->each[i].left, NAN));
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_NOT_FINITE, "holds a NaN");
    CHECK(factorization_is_untouched(&bad));
    double total = 0;
    for (int i = 0; i < list->count; ++i)
        if (CHECK_EQ(list->statuses[i], i == place ? UNI20_ERROR_NOT_FINITE : UNI20_OK) &&
            i != place)
            (void)check_block(list, &list->each[i], list->ranks[i], &total);
}

TEST_IF(needs_linalg, each_block_of_a_truncated_list_agrees_with_its_own_factorization)
{
    rng random = rng_start();
    uni20_stream *streams[] = {test_stream(), NULL};
    CHECK_OK(uni20_stream_create_automatic(&streams[1], test_device()));
    for (int trial = 0; trial < TRIALS; ++trial) {
        const form how = (form)(trial % FORMS);
        const uni20_dtype dtype = trial / FORMS % 2 ? UNI20_C128 : UNI20_F64;
        sectors *list =
            sectors_start(streams[rng_one_in(&random, 2)], how == TRUNCATED_EIGH ? EIGH : SVD);
        while (list->count < BLOCKS)
            add_block(list, &random, dtype);
        const uni20_truncation limits = {sizeof limits, .max_rank = rng_between(&random, 0, 30)};
        const uni20_split_options options = {sizeof options, (uni20_side)rng_one_in(&random, 2),
                                             (uni20_split_method)(how == DENSITY_SPLIT)};
        list->limits = &limits;
        list->split = how >= SVD_SPLIT ? &options : NULL;
        CHECK_OK(sectors_run(list));
        double total = 0, dropped = 0;
        int64_t kept = 0, room = 0;
        for (int i = 0; i < BLOCKS; ++i) {
            dropped += check_block(list, &list->each[i], list->ranks[i], &total);
            kept += list->ranks[i];
            room += list->each[i].values.extents[0];
        }
        CHECK_EQ(kept, limits.max_rank > 0 && limits.max_rank < room ? limits.max_rank : room);
        CHECK(fabs(list->discarded_weight * total - dropped) <= 1e-10 * total);
        check_beside_a_failure(list, &random, dtype);
    }
    CHECK_OK(uni20_stream_destroy(streams[1]));
}

/* The remainder's second column is so small that its entries have only a few bits. */
TEST_IF(needs_linalg, an_isometry_takes_no_phase_from_a_subnormal_remainder)
{
    const int64_t n = 20;
    uni20_stream *stream = test_stream();
    const matrix x = matrix_make(NULL, UNI20_C128, MATRIX_ZERO, n, n);
    x.at[1] = 2 * DBL_TRUE_MIN + 2 * DBL_TRUE_MIN * I;
    x.at[n] = 1;
    const factorization f = factorization_of(stream, SVD, tensor_from(stream, UNI20_C128, x));
    const uni20_truncation limits = {sizeof limits, .min_rank = n};
    const uni20_split_options options = {sizeof options, UNI20_RIGHT, UNI20_SPLIT_DENSITY_MATRIX};
    int64_t rank = 0;
    CHECK_OK(uni20_split(stream, f.left, f.values, f.right, &rank, NULL, f.a, &limits, &options));
    check_isometry_times(stream, uni20_transpose(f.right), uni20_transpose(f.left),
                         uni20_transpose(f.a), factor_tolerance(f.a));
}

TEST_IF(needs_linalg, the_limits_of_the_first_release_are_read_no_further_than_their_end)
{
    rng random = rng_start();
    sectors *list = sectors_start(test_stream(), SVD);
    sectors_add_new(list, &random, UNI20_F64, MATRIX_RANDOM, 4, 4);
    list->limits = &(uni20_truncation){offsetof(uni20_truncation, min_rank), .max_rank = 2,
                                       .min_rank = -1, .absolute_cutoff = INFINITY};
    CHECK_OK(sectors_run(list));
    CHECK_EQ(list->ranks[0], 2);
}
