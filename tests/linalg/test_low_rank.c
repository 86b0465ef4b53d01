/* The low-rank SVD, on matrices whose singular values are known. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "factorizations.h"

typedef struct low_rank {
    uni20_stream *stream;
    uni20_tensor a, u, s, vh;
    uni20_low_rank_options options;
    double values[200]; /* the true ones */
    double residual;
    int64_t iterations;
} low_rank;

static const uni20_dtype dtypes[] = {UNI20_F32, UNI20_F64, UNI20_C64, UNI20_C128};

static double epsilon_of(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
}

/* Value i is `ratio` to the power i. `a` is filled later. */
static low_rank problem_of(uni20_dtype dtype, int64_t m, int64_t n, int64_t r, double ratio)
{
    uni20_stream *stream = test_stream();
    low_rank x = {.stream = stream,
                  .a = counting_tensor(stream, dtype, EXTENTS(m, n)),
                  .u = counting_tensor(stream, dtype, EXTENTS(m, r)),
                  .s = counting_tensor(stream, uni20_dtype_real(dtype), EXTENTS(r)),
                  .vh = counting_tensor(stream, dtype, EXTENTS(r, n)),
                  .options = {.struct_size = sizeof x.options},
                  .residual = -1,
                  .iterations = -1};
    for (int i = 0; i < COUNT_OF(x.values); ++i)
        x.values[i] = pow(ratio, i);
    return x;
}

static void fill(const low_rank *x, uni20_tensor a)
{
    rng random = rng_start();
    const matrix made =
        matrix_with_singular_values(&random, a.dtype, a.extents[0], a.extents[1], x->values);
    matrix_upload(x->stream, a, made);
    free(made.at);
}

static uni20_status run(low_rank *x)
{
    return uni20_svd_low_rank(x->stream, x->u, x->s, x->vh, &x->residual, &x->iterations, x->a,
                              &x->options);
}

/* The norm of adjoint(u) a - diag(s) vh, over the largest value. */
static double residual_of(const low_rank *x)
{
    const matrix a = matrix_download(x->stream, x->a), u = matrix_download(x->stream, x->u);
    const matrix s = matrix_download(x->stream, x->s), vh = matrix_download(x->stream, x->vh);
    double squares = 0;
    for (int64_t p = 0; p < s.rows && creal(s.at[0]) > 0; ++p)
        for (int64_t j = 0; j < a.columns; ++j) {
            double complex error = -s.at[p] * vh.at[p * a.columns + j];
            for (int64_t i = 0; i < a.rows; ++i)
                error += conj(u.at[i * s.rows + p]) * a.at[i * a.columns + j];
            squares += pow(cabs(error) / creal(s.at[0]), 2);
        }
    free(a.at);
    free(u.at);
    free(s.at);
    free(vh.at);
    return sqrt(squares);
}

/* The triplets are the leading ones, and their residual is the one reported. */
static void check_result(const low_rank *x, double tolerance)
{
    const double rounding = 50 * epsilon_of(x->a.dtype);
    double all = 0, dropped = 0;
    for (int64_t i = 0; i < x->a.extents[0] && i < x->a.extents[1] && x->values[0] > 0; ++i) {
        const double weight = pow(x->values[i] / x->values[0], 2);
        all += weight;
        dropped += i < x->s.extents[0] ? 0 : weight;
    }
    CHECK(x->residual <= tolerance);
    CHECK(fabs(x->residual - residual_of(x)) <= rounding);
    check_values(x->stream, x->s, x->values, (tolerance + rounding) * x->values[0]);
    check_svd(x->stream, x->u, x->s, x->vh, x->a, all > 0 ? dropped / all : 0);
}

static void solve_and_check(low_rank *x)
{
    if (CHECK_OK(run(x)))
        check_result(x, epsilon_of(x->a.dtype) == FLT_EPSILON ? 1e-5 : 1e-12);
}

TEST_IF(needs_linalg, low_rank_finds_the_leading_triplets_in_every_dtype_and_shape)
{
    const int64_t shapes[][2] = {{90, 90}, {200, 70}, {70, 200}};
    for (int i = 0; i < COUNT_OF(dtypes) * COUNT_OF(shapes); ++i) {
        low_rank x = problem_of(dtypes[i % 4], shapes[i / 4][0], shapes[i / 4][1], 8, 0.7);
        fill(&x, x.a);
        solve_and_check(&x);
        CHECK(x.iterations >= 2 && x.iterations <= 5);
    }
}

TEST_IF(needs_linalg, low_rank_takes_any_views)
{
    rng random = rng_start();
    for (int i = 0; i < 12 && !tap_failed(); ++i) {
        low_rank x = problem_of(dtypes[i % 4], 50, 45, 3, 0.5);
        const uni20_tensor dense = x.a;
        uni20_tensor *views[] = {&x.a, &x.u, &x.s, &x.vh};
        arena arenas[4];
        for (int k = 0; k < 4; ++k) {
            const shape of = shape_of(views[k]->rank, views[k]->extents);
            *views[k] = random_view(&arenas[k], &random, x.stream, views[k]->dtype, &of, false);
        }
        fill(&x, dense);
        CHECK_OK(uni20_copy(x.stream, x.a, dense));
        x.a = i / 4 ? uni20_conj(x.a) : uni20_read_only(x.a);
        solve_and_check(&x);
        for (int k = 0; k < 4; ++k)
            arena_destroy(&arenas[k]);
    }
}

TEST_IF(needs_linalg, low_rank_copes_with_zero_repeated_tiny_and_huge_values)
{
    const double scales[] = {0, 1, 1e-290, 1e290}, ranks[] = {1, 3, 6, 12};
    for (int i = 0; i < COUNT_OF(scales) * COUNT_OF(ranks); ++i) {
        low_rank x = problem_of(i % 3 ? UNI20_F64 : UNI20_C128, 70, 60, 6, 1);
        for (int k = 0; k < COUNT_OF(x.values); ++k)
            x.values[k] = k < ranks[i / 4] ? scales[i % 4] : 0;
        fill(&x, x.a);
        solve_and_check(&x);
        CHECK_EQ(x.iterations, 2);
    }
}

TEST_IF(needs_linalg, low_rank_meets_its_tolerance_however_slowly_the_values_fall)
{
    const double ratios[] = {0.93, 0.999};
    for (int i = 0; i < COUNT_OF(ratios); ++i) {
        low_rank x = problem_of(UNI20_F64, 200, 200, 4, ratios[i]);
        fill(&x, x.a);
        solve_and_check(&x);
        CHECK(x.iterations > 2 && x.iterations < 20);
    }
}

TEST_IF(needs_linalg, low_rank_takes_the_whole_svd_for_a_large_share_of_the_values)
{
    for (int64_t r = 1; r <= 7; r += 3) {
        low_rank x = problem_of(UNI20_C128, 7, 9, r, 0.9);
        x.options.oversampling = INT64_MAX;
        fill(&x, x.a);
        solve_and_check(&x);
        CHECK_EQ(x.iterations, 0);
    }
    low_rank none = problem_of(UNI20_F32, 0, 5, 0, 1);
    CHECK_OK(run(&none));
    CHECK(none.residual == 0 && none.iterations == 0);
}

TEST_IF(needs_linalg, low_rank_stops_at_the_callers_limits_or_at_rounding)
{
    low_rank x = problem_of(UNI20_F64, 120, 120, 6, 0.8);
    fill(&x, x.a);
    double before = 1;
    for (x.options.max_iterations = 1; x.options.max_iterations <= 3; ++x.options.max_iterations) {
        CHECK_OK(run(&x));
        CHECK_EQ(x.iterations, x.options.max_iterations);
        CHECK(x.residual > 1e-12 && x.residual < before / 10);
        CHECK(fabs(x.residual - residual_of(&x)) < 1e-14);
        before = x.residual;
    }
    x.options = (uni20_low_rank_options){sizeof x.options, .tolerance = 1e-3};
    CHECK_OK(run(&x));
    CHECK(x.iterations == 2 && x.residual <= 1e-3);
    x.options.tolerance = 1e-300;
    CHECK_OK(run(&x));
    check_result(&x, 1e-14);
    CHECK(x.iterations < 16);
}

TEST_IF(needs_linalg, low_rank_repeats_its_bits_for_one_seed)
{
    low_rank x = problem_of(UNI20_F64, 60, 60, 2, 0.8);
    fill(&x, x.a);
    x.options.max_iterations = 1;
    double u[3][120];
    for (int i = 0; i < 3; ++i) {
        x.options.seed = i < 2 ? 5 : 6;
        CHECK_OK(run(&x));
        CHECK_OK(uni20_download(x.stream, u[i], x.u));
    }
    for (int i = 0; i < 120; ++i)
        CHECK(u[0][i] == u[1][i]);
    CHECK(u[0][0] != u[2][0]);
}

TEST_IF(needs_linalg, low_rank_from_its_own_output_takes_one_iteration)
{
    for (int i = 0; i < COUNT_OF(dtypes); ++i) {
        low_rank x = problem_of(dtypes[i], 100, 80, 6, 0.7);
        fill(&x, x.a);
        solve_and_check(&x);
        x.options.start = &x.u;
        solve_and_check(&x);
        CHECK_EQ(x.iterations, 1);
    }
}

/* Such a start has no residual, as when a value of another symmetry sector has overtaken. */
TEST_IF(needs_linalg, low_rank_is_not_misled_by_a_start_of_lesser_singular_vectors)
{
    low_rank x = problem_of(UNI20_F64, 150, 150, 4, 0.9),
             more = problem_of(UNI20_F64, 150, 150, 5, 0.9);
    fill(&x, x.a);
    more.a = x.a;
    solve_and_check(&more);
    CHECK_OK(uni20_copy(x.stream, uni20_select(more.u, 1, 3), uni20_select(more.u, 1, 4)));
    const uni20_tensor zeros = counting_tensor(x.stream, UNI20_F64, EXTENTS(150, 9));
    const uni20_tensor starts[] = {uni20_slice(more.u, 1, 0, 4, 1), uni20_slice(zeros, 1, 0, 0, 1),
                                   zeros};
    CHECK_OK(uni20_fill(x.stream, zeros, 0));
    for (int i = 0; i < COUNT_OF(starts); ++i) {
        x.options.start = &starts[i];
        solve_and_check(&x);
    }
}

TEST_IF(needs_linalg, low_rank_may_write_over_its_input)
{
    low_rank x = problem_of(UNI20_C64, 60, 60, 4, 0.5);
    const uni20_tensor a = x.a;
    fill(&x, a);
    x.a = counting_tensor(x.stream, UNI20_C64, EXTENTS(60, 60));
    CHECK_OK(uni20_copy(x.stream, x.a, a));
    x.u = uni20_slice(x.a, 1, 0, 4, 1);
    CHECK_OK(run(&x));
    x.a = a;
    check_result(&x, 1e-5);
}

static void check_refused(low_rank x, uni20_status status, const char *message)
{
    CHECK_FAILS(run(&x), status, message);
    CHECK(!strncmp(uni20_last_error(), "uni20_svd_low_rank: ", 20));
    CHECK(x.residual == -1 && x.iterations == -1);
    CHECK(view_holds(x.stream, x.s, NUMBERS(0, 1)));
}

TEST_IF(needs_linalg, low_rank_names_what_it_refuses_and_changes_nothing)
{
    const low_rank good = problem_of(UNI20_F64, 50, 40, 2, 0.5);
    const uni20_tensor single = counting_tensor(good.stream, UNI20_F32, EXTENTS(50, 2));
    const struct {
        uni20_low_rank_options options;
        uni20_status status;
        const char *message;
    } cases[] = {
        {{.tolerance = NAN}, UNI20_ERROR_INVALID_ARGUMENT, "options->tolerance is"},
        {{.max_iterations = -1}, UNI20_ERROR_INVALID_ARGUMENT, "options->max_iterations is -1"},
        {{.oversampling = -2}, UNI20_ERROR_INVALID_ARGUMENT, "options->oversampling is -2"},
        {{.start = &good.vh}, UNI20_ERROR_SHAPE, "options->start has 2 rows, but a has 50"},
        {{.start = &good.s}, UNI20_ERROR_RANK, "options->start has rank 1"},
        {{.start = &single}, UNI20_ERROR_DTYPE, "options->start"},
    };
    low_rank x = good;
    for (int i = 0; i < COUNT_OF(cases); ++i) {
        x.options = cases[i].options;
        x.options.struct_size = sizeof x.options;
        check_refused(x, cases[i].status, cases[i].message);
    }
    x = good;
    x.u = uni20_transpose(x.vh);
    check_refused(x, UNI20_ERROR_SHAPE, "u has extents (40, 2)");
    const uni20_tensor leased[] = {good.a, good.vh};
    for (int i = 0; i < COUNT_OF(leased); ++i) {
        uni20_write_access_f64 access;
        CHECK_OK(uni20_acquire_write_access_async(&access, leased[i], good.stream));
        check_refused(good, UNI20_ERROR_BUSY, i ? ": vh" : ": a");
        CHECK_OK(uni20_release(&access));
    }
    CHECK_OK(uni20_fill(good.stream, uni20_select(uni20_select(good.a, 0, 7), 0, 9), NAN));
    check_refused(good, UNI20_ERROR_NOT_FINITE, "a holds a NaN");
}
