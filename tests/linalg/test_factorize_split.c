/* Splits, truncated eigendecompositions, the limits of a truncation, and the gauge. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "sectors.h"

#define LIMITS(...) (&(uni20_truncation){sizeof(uni20_truncation), __VA_ARGS__})

enum {
    MOST_VALUES = 4
};

static double epsilon_of(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
}

/* Each row lists a diagonal sector's values, up to the first negative number. */
static sectors *diagonals(uni20_stream *stream, method how, int count,
                          const double (*values)[MOST_VALUES])
{
    sectors *list = sectors_start(stream, how);
    for (int s = 0; s < count; ++s) {
        int n = 0;
        while (n < MOST_VALUES && values[s][n] >= 0)
            ++n;
        const matrix x = matrix_make(NULL, UNI20_F64, MATRIX_ZERO, n, n);
        for (int i = 0; i < n; ++i)
            x.at[i * n + i] = values[s][i];
        sectors_add(list, tensor_from(stream, UNI20_F64, x));
    }
    return list;
}

TEST_IF(needs_linalg, the_limits_give_way_to_each_other_in_order)
{
    enum {
        S = sizeof(uni20_truncation)
    };
    const double near = 1e-6;
    const struct {
        double values[3][MOST_VALUES];
        uni20_truncation limits;
        int64_t ranks[3];
    } cases[] = {
        {{{.4, -1}, {.9, .4, -1}, {.4, -1}}, {S, 3, .multiplet_tolerance = near}, {0, 1, 0}},
        {{{.4, -1}, {.9, .4, -1}, {.4, -1}}, {S, .max_rank = 3}, {1, 2, 0}},
        {{{3, 2, 2, 0}, {-1}, {-1}}, {S, .min_rank = 4}, {4, 0, 0}},
        {{{3, 2, 2, 0}, {-1}, {-1}}, {S, .min_rank = 9}, {4, 0, 0}},
        {{{1, 1e-5, 1e-11, -1}, {-1}, {-1}}, {S, .relative_cutoff = 1e-8}, {2, 0, 0}},
        {{{100, 1, -1}, {2, .4, -1}, {-1}}, {S, .relative_cutoff = .015}, {1, 1, 0}},
        {{{100, 1, -1}, {2, .4, -1}, {-1}}, {S, .absolute_cutoff = .5}, {2, 1, 0}},
        {{{100, 1, -1}, {2, .4, -1}, {-1}}, {S, .absolute_cutoff = 500}, {1, 0, 0}},
        {{{4, 3, 2, 1}, {-1}, {-1}}, {S, 2, .min_rank = 3}, {2, 0, 0}},
        {{{4, 3, 2, 1}, {-1}, {-1}}, {S, .min_rank = 3, .absolute_cutoff = 9}, {3, 0, 0}},
        /* A multiplet beats a cut-off, and grows a least rank, but gives way to both ranks. */
        {{{4, 2.01, -1}, {1.99, 1, -1}, {-1}},
         {S, .absolute_cutoff = 2, .multiplet_tolerance = .02},
         {2, 1, 0}},
        {{{4, 2, 2, 1}, {-1}, {-1}},
         {S, .min_rank = 2, .absolute_cutoff = 3, .multiplet_tolerance = near},
         {3, 0, 0}},
        {{{4, 2, 2, 2}, {-1}, {-1}}, {S, 3, .min_rank = 2, .multiplet_tolerance = near}, {3, 0, 0}},
        {{{2, 2, 2, 2}, {-1}, {-1}}, {S, 3, .multiplet_tolerance = near}, {3, 0, 0}},
    };
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 3 * COUNT_OF(cases); ++trial) {
        const int c = trial / 3;
        sectors *list = diagonals(stream, trial % 3 == 1 ? EIGH : SVD, 3, cases[c].values);
        list->limits = &cases[c].limits;
        list->split =
            trial % 3 == 2 ? &(uni20_split_options){sizeof(uni20_split_options), 0, 0} : NULL;
        CHECK_OK(sectors_run(list));
        for (int i = 0; i < 3; ++i)
            if (!CHECK_EQ(list->ranks[i], cases[c].ranks[i]))
                tap_note("in case %d, form %d", c, trial % 3);
        if (trial % 3 == 0)
            sectors_check(list);
    }
}

TEST_IF(needs_linalg, a_multiplet_that_the_outputs_cannot_hold_is_dropped)
{
    sectors *list =
        diagonals(test_stream(), SVD, 2, (double[][MOST_VALUES]){{5, 2, -1}, {2, 1, -1}});
    factorization *first = list->each;
    first->left.extents[1] = first->values.extents[0] = first->right.extents[0] = 1;
    list->limits = LIMITS(.multiplet_tolerance = 1e-9);
    CHECK_OK(sectors_run(list));
    CHECK(list->ranks[0] == 1 && list->ranks[1] == 0);
    CHECK(fabs(list->discarded_weight - 9. / 34) < 1e-14);
}

static void check_close(matrix got, matrix want, double tolerance)
{
    double error = 0;
    for (int64_t i = 0; i < got.rows * got.columns; ++i)
        error = cabs(got.at[i] - want.at[i]) <= error ? error : cabs(got.at[i] - want.at[i]);
    if (!(error <= tolerance))
        FAIL("an element is off by %g, but at most %g is allowed", error, tolerance);
    free(got.at);
    free(want.at);
}

/* Whether `got` has the first `rank` columns of `whole`, each times its value to a power, and
 * zeros after those. */
static void check_columns(uni20_stream *stream, uni20_tensor got, uni20_tensor whole, int64_t rank,
                          const double *values, double power, double tolerance)
{
    const matrix want = matrix_download(stream, whole);
    for (int64_t i = 0; i < want.rows * want.columns; ++i)
        want.at[i] *= i % want.columns < rank ? pow(values[i % want.columns], power) : 0;
    check_close(matrix_download(stream, got), want, tolerance);
}

TEST_IF(needs_linalg, the_values_are_renormalized_and_absorbed)
{
    static const double values[] = {12, 4, 3}, scaled[] = {13, 13. / 3, 13. / 4};
    static const double powers[][2] = {{0, 0}, {1, 0}, {0, 1}, {.5, .5}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 8; ++trial) {
        const int64_t m = trial < 4 ? 5 : 3;
        const uni20_tensor a = tensor_from(
            stream, UNI20_C128, matrix_with_singular_values(&random, UNI20_C128, m, 8 - m, values));
        const factorization whole = factorization_of(stream, SVD, a),
                            f = factorization_of(stream, SVD, a);
        int64_t rank = 0;
        double weight = 0;
        CHECK_OK(factorization_run(&whole));
        CHECK_OK(uni20_svd_truncated(
            stream, f.left, f.values, f.right, &rank, &weight, a,
            LIMITS(1, .absorb = (uni20_absorb)(trial % 4), .renormalize = true), NULL));
        CHECK(rank == 1 && fabs(weight - 25. / 169) < 1e-14);
        check_values(stream, f.values, scaled, 1e-13);
        check_columns(stream, f.left, whole.left, 3, scaled, powers[trial % 4][0], 1e-12);
        check_columns(stream, uni20_transpose(f.right), uni20_transpose(whole.right), 3, scaled,
                      powers[trial % 4][1], 1e-12);
    }
}

enum {
    LONGEST = 150
};

/* The values are well apart, so the vectors are those of the SVD, whose results other tests check.
 */
static void check_split(rng *random, uni20_stream *stream, uni20_dtype dtype, uni20_side side,
                        uni20_split_method how)
{
    const int64_t n = test_on_gpu() ? LONGEST : 20;
    const int64_t shapes[][2] = {{n, n - 3}, {n / 2, n}, {5, 2}, {1, 1}, {0, 4}, {3, 3}};
    const double scale = 0x1p40, tolerance = 3e3 * epsilon_of(dtype);
    double values[COUNT_OF(shapes)][LONGEST];
    sectors *list = sectors_start(stream, SVD);
    for (int s = 0; s < COUNT_OF(shapes); ++s) {
        for (int i = 0; i < n; ++i)
            values[s][i] = scale * (s == 5 ? 1e-3 : 1) * pow(.6, i) * (1 - .01 * s);
        sectors_add(list, tensor_from(stream, dtype,
                                      matrix_with_singular_values(random, dtype, shapes[s][0],
                                                                  shapes[s][1], values[s])));
    }
    list->limits = LIMITS(.relative_cutoff = .1);
    list->split = &(uni20_split_options){sizeof(uni20_split_options), side, how};
    CHECK_OK(sectors_run(list));
    static const int64_t ranks[] = {5, 5, 2, 1, 0, 0};
    for (int s = 0; s < COUNT_OF(shapes); ++s) {
        const factorization *f = &list->each[s], whole = factorization_of(stream, SVD, f->a);
        CHECK_OK(factorization_run(&whole));
        CHECK_EQ(list->ranks[s], ranks[s]);
        check_values(stream, f->values, values[s],
                     scale * 10 * (how ? sqrt(epsilon_of(dtype)) : (double)n * epsilon_of(dtype)));
        check_columns(stream, f->left, whole.left, ranks[s], values[s], side == UNI20_RIGHT,
                      tolerance * (side == UNI20_RIGHT ? scale : 1));
        check_columns(stream, uni20_transpose(f->right), uni20_transpose(whole.right), ranks[s],
                      values[s], side == UNI20_LEFT, tolerance * (side == UNI20_LEFT ? scale : 1));
    }
}

TEST_IF(needs_linalg, a_split_gives_the_leading_vectors_and_the_remainder_on_either_side)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 16; ++trial)
        check_split(&random, stream, UNI20_F32 + trial % 4, (uni20_side)(trial / 4 % 2),
                    (uni20_split_method)(trial / 8));
}

/* Even the vectors of values that are noise must be orthonormal, and lose nothing of `a`. */
TEST_IF(needs_linalg, a_split_that_keeps_everything_multiplies_back)
{
    const int64_t n = test_on_gpu() ? 90 : 24,
                  shapes[][2] = {{n, n}, {n, n - 5}, {4 * n, 6}, {6, n}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 2 * COUNT_OF(shapes) * MATRIX_KINDS; ++trial) {
        const int64_t *extents = shapes[trial / 2 % COUNT_OF(shapes)];
        const uni20_side side = (uni20_side)(trial % 2);
        const matrix_kind kind = (matrix_kind)(trial / 2 / COUNT_OF(shapes));
        const uni20_tensor a = tensor_from(
            stream, UNI20_C128, matrix_make(&random, UNI20_C128, kind, extents[0], extents[1]));
        const factorization f = factorization_of(stream, SVD, a);
        const uni20_split_options options = {sizeof options, side, UNI20_SPLIT_DENSITY_MATRIX};
        int64_t rank = 0;
        CHECK_OK(uni20_split(stream, f.left, f.values, f.right, &rank, NULL, a,
                             LIMITS(.min_rank = n), &options));
        CHECK_EQ(rank, f.values.extents[0]);
        /* An isometry that is not square may miss directions of the size of the noise. */
        const double loss = extents[side] > extents[!side] ? 1e-6 : factor_tolerance(a);
        if (side == UNI20_LEFT)
            check_isometry_times(stream, f.left, f.right, a, loss);
        else
            check_isometry_times(stream, uni20_transpose(f.right), uni20_transpose(f.left),
                                 uni20_transpose(a), loss);
    }
}

TEST_IF(needs_linalg, a_truncated_eigh_keeps_the_largest_magnitudes)
{
    static const double leading[] = {-9, 7, 5, -3, 2};
    static const int64_t sides[] = {6, 20, 70};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 4 * COUNT_OF(sides); ++trial) {
        const uni20_dtype dtype = UNI20_F32 + trial % 4;
        const int64_t n = sides[trial / 4];
        const factorization basis = factorization_of(
            stream, QR,
            tensor_from(stream, dtype, matrix_make(&random, dtype, MATRIX_RANDOM, n, n)));
        CHECK_OK(factorization_run(&basis));
        const matrix q = matrix_download(stream, basis.left);
        const matrix x = matrix_make(NULL, dtype, MATRIX_ZERO, n, n);
        for (int64_t i = 0; i < n * n; ++i)
            for (int p = 0; p < COUNT_OF(leading); ++p)
                x.at[i] += q.at[i / n * n + p] * leading[p] * conj(q.at[i % n * n + p]);
        free(q.at);
        const uni20_tensor a = tensor_from(stream, dtype, x);
        const factorization whole = factorization_of(stream, EIGH, a);
        CHECK_OK(factorization_run(&whole));

        /* With a second block, the host too takes the stages while the first is small. */
        sectors *list = sectors_start(stream, EIGH);
        factorization *f = sectors_add(list, a);
        sectors_add_new(list, &random, dtype, MATRIX_ZERO, 2, 2);
        f->left.extents[1] = f->values.extents[0] = 4;
        list->limits = LIMITS(.max_rank = 3);
        CHECK_OK(sectors_run(list));
        const double tolerance = 1e3 * epsilon_of(dtype);
        CHECK(list->ranks[0] == 3 && fabs(list->discarded_weight - 13. / 168) < tolerance);
        check_values(stream, f->values, leading, tolerance);
        const int64_t places[] = {0, n - 1, n - 2, 1};
        for (int j = 0; j < COUNT_OF(places); ++j)
            check_columns(stream, uni20_select(f->left, 1, j),
                          uni20_select(whole.left, 1, places[j]), j < 3, leading, 0, tolerance);
    }
}

TEST_IF(needs_linalg, every_driver_gives_the_same_vectors)
{
    const double top = .75 + sqrt(.3625), angle = atan2(top - .8, .6), c = cos(angle),
                 s = sin(angle);
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 4 * (UNI20_SVD_DIVIDE + 2); ++trial) {
        const uni20_dtype dtype = UNI20_F32 + trial % 4;
        const bool eigh = trial / 4 > UNI20_SVD_DIVIDE;
        const matrix x = matrix_make(NULL, dtype, MATRIX_ZERO, 2, 2);
        x.at[0] = .8, x.at[1] = x.at[2] = .6, x.at[3] = .7;
        factorization f =
            factorization_of(stream, eigh ? EIGH : SVD, tensor_from(stream, dtype, x));
        f.options.driver = eigh ? UNI20_SVD_AUTO : (uni20_svd_driver)(trial / 4);
        if (!has_driver(f.options.driver) || !CHECK_OK(factorization_run(&f)))
            continue;
        const matrix want = matrix_make(NULL, dtype, MATRIX_ZERO, 2, 2);
        want.at[eigh] = want.at[2 + !eigh] = c;
        want.at[2 + eigh] = s;
        want.at[!eigh] = -s;
        check_close(matrix_download(stream, f.left), want, 20 * epsilon_of(dtype));
    }
}

/* The largest entry is the last, and an earlier one comes near it or not. A long vector is searched
 * in stretches. */
TEST_IF(needs_linalg, the_first_entry_that_is_nearly_the_largest_sets_the_phase)
{
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 4; ++trial) {
        const bool far = trial % 2;
        const int64_t rows = trial < 2 ? 2 : 7000, pivot = far ? rows - 1 : rows / 3;
        const matrix x = matrix_make(NULL, UNI20_C128, MATRIX_ZERO, rows, 1);
        x.at[rows / 3] = far ? .998 * I : .9995 * I;
        x.at[rows - 1] = -1;
        const factorization f = factorization_of(stream, SVD, tensor_from(stream, UNI20_C128, x));
        CHECK_OK(factorization_run(&f));
        const matrix u = matrix_download(stream, f.left);
        CHECK(creal(u.at[pivot]) > .7 && cimag(u.at[pivot]) == 0);
        free(u.at);
    }
}

TEST_IF(needs_linalg, bad_options_of_a_split_are_refused)
{
    uni20_stream *stream = test_stream();
    sectors *list = diagonals(stream, SVD, 1, (double[][MOST_VALUES]){{DBL_MAX, DBL_MAX / 2, -1}});
    uni20_split_options options = {sizeof options, UNI20_RIGHT, UNI20_SPLIT_DENSITY_MATRIX};
    list->split = &options;
    list->limits = LIMITS(.absorb = UNI20_ABSORB_LEFT);
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_INVALID_ARGUMENT, "limits->absorb is set");
    list->limits = LIMITS(1, .renormalize = true);
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_NOT_FINITE, "renormalizing");
    ++options.method;
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_INVALID_ARGUMENT, "options->method is 2");
    ++options.isometry;
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_INVALID_ARGUMENT, "options->isometry is 2");
    CHECK(factorization_is_untouched(list->each));
}
