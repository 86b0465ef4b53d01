/* What all the solvers promise: layouts, waiting, failures and refusals. */
#include "operators.h"
#include "tests/support/gate.h"
#include "tests/support/ranges.h"

enum {
    SIZE = 36
};

/* H = diag(0, 1, ..., 35), and x is all ones. */
typedef struct problem {
    uni20_stream *stream;
    uni20_tensor diagonal, x, value, residual;
    uni20_operator h;
    int steps;
    uni20_status (*mishap)(uni20_stream *stream, uni20_tensor y, uni20_tensor x); /* at step 3 */
} problem;

static uni20_status apply(void *context, uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    problem *p = context;
    if (++p->steps == 3 && p->mishap)
        return p->mishap(stream, y, x);
    return uni20_multiply(stream, y, p->diagonal, x);
}

static void pose(problem *p)
{
    uni20_stream *stream = test_stream();
    *p = (problem){.stream = stream,
                   .diagonal = counting_tensor(stream, UNI20_F64, EXTENTS(SIZE)),
                   .x = counting_tensor(stream, UNI20_F64, EXTENTS(SIZE)),
                   .value = counting_tensor(stream, UNI20_F64, 0, NULL),
                   .residual = counting_tensor(stream, UNI20_F64, 0, NULL),
                   .h = {apply, p}};
    CHECK_OK(uni20_fill(stream, p->x, 1));
}

static uni20_status lowest(problem *p, const uni20_krylov_options *options)
{
    p->steps = 0;
    return uni20_krylov_lowest(p->stream, p->value, p->residual, 1, &p->x, &p->x, p->h, options);
}

static uni20_status exponential(problem *p, const uni20_krylov_options *options)
{
    p->steps = 0;
    return uni20_krylov_exp(p->stream, p->x, p->residual, -1, p->x, p->h, options);
}

static number first_of(const problem *p, uni20_tensor x)
{
    number values[SIZE];
    read_numbers(values, p->stream, x);
    return values[0];
}

static uni20_status apply_by_columns(void *context, uni20_stream *stream, uni20_tensor y,
                                     uni20_tensor x)
{
    CHECK(uni20_tensor_is_dense(x, UNI20_COLUMN_MAJOR) && x.offset == 0 && y.offset == 0);
    CHECK_STATUS(uni20_fill(stream, x, 0), UNI20_ERROR_READ_ONLY);
    CHECK_STATUS(uni20_tensor_destroy(&y), UNI20_ERROR_NOT_OWNER);
    uni20_access read = UNI20_EMPTY, written = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_read_access_async(&read, x, stream));
    CHECK_OK(uni20_acquire_write_access_async(&written, y, stream));
    CHECK_OK(uni20_release(&read));
    CHECK_OK(uni20_release(&written));
    return multiply_by_diagonal(context, stream, y, x);
}

TEST(vectors_and_values_may_be_any_views)
{
    uni20_stream *stream = test_stream();
    uni20_tensor diagonal = counting_tensor(stream, UNI20_F64, EXTENTS(4, 9));
    const uni20_tensor both = counting_tensor(stream, UNI20_F64, EXTENTS(4, 9, 2));
    const uni20_tensor numbers = counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
    const uni20_tensor vectors[] = {uni20_select(both, 2, 0), uni20_select(both, 2, 1)};
    const uni20_tensor starts[] = {
        uni20_transpose(counting_tensor(stream, UNI20_F64, EXTENTS(9, 4))), vectors[1]};
    CHECK_OK(uni20_add(stream, starts[0], starts[0], uni20_reverse(diagonal, 0)));
    CHECK_OK(uni20_krylov_lowest(stream, uni20_reverse(uni20_select(numbers, 1, 0), 0),
                                 uni20_select(numbers, 1, 1), 2, vectors, starts,
                                 (uni20_operator){apply_by_columns, &diagonal}, NULL));
    number found[2 * SIZE];
    read_numbers(found, stream, numbers);
    for (int i = 0; i < 4; ++i)
        CHECK_NEAR(found[i], i == 0, 1e-10);
    read_numbers(found, stream, both);
    for (int i = 0; i < 2 * SIZE; ++i)
        CHECK_NEAR(cabsl(found[i]), i == 0 || i == 3, 1e-9);
}

TEST_IF(needs_gates, fixed_steps_never_make_the_host_wait)
{
    problem p;
    pose(&p);
    const uni20_tensor z = some_vector(p.stream, UNI20_C128, SIZE, NULL);
    const uni20_tensor largest = some_vector(p.stream, UNI20_C128, 1, NULL);
    const uni20_krylov_options *options = OPTIONS(.steps = 30, .basis = 12);
    /* The first run loads the kernels. */
    for (int run = 0; run < 2; ++run) {
        CHECK_OK(uni20_fill(p.stream, p.x, 1));
        gate *shut = run ? gate_shut(p.stream) : NULL;
        CHECK_OK(uni20_krylov_largest(p.stream, largest, p.residual, 1, &z, &p.x, p.h, options));
        CHECK_OK(exponential(&p, options));
        CHECK_OK(lowest(&p, options));
        if (shut) {
            CHECK(stream_is_held(p.stream));
            gate_open(shut);
        }
        CHECK_NEAR(first_of(&p, largest), SIZE - 1, 1e-6);
        CHECK_NEAR(first_of(&p, p.value), 0, 1e-6);
    }
}

static void ignore_range(const void *start, size_t bytes, bool write)
{
    (void)start, (void)bytes, (void)write;
}

TEST(a_step_costs_one_launch_besides_the_operators)
{
    problem p;
    pose(&p);
    for (int steps = 4; steps <= 20; steps += 16) {
        watch_ranges(ignore_range);
        CHECK_OK(lowest(&p, OPTIONS(.steps = steps)));
        CHECK(watch_ranges(NULL) <= 2 * steps + 4);
    }
}

TEST(a_graph_records_fixed_steps_but_not_a_tolerance)
{
    uni20_stream *stream = test_stream(), *recording = NULL;
    const int64_t size = test_on_gpu() ? 50000 : 500;
    uni20_tensor diagonal = some_vector(stream, UNI20_F64, size, NULL);
    const uni20_tensor x = some_vector(stream, UNI20_F64, size, NULL);
    const uni20_tensor value = some_vector(stream, UNI20_F64, 1, NULL), none = UNI20_EMPTY;
    const uni20_operator h = {multiply_by_diagonal, &diagonal};
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_graph_begin(&graph, &recording, test_device()));
    CHECK_FAILS(uni20_krylov_lowest(recording, value, none, 1, &x, &x, h, NULL),
                UNI20_ERROR_CAPTURING, "a solver with a tolerance");
    CHECK_OK(uni20_krylov_lowest(recording, value, none, 1, &x, &x, h, OPTIONS(.steps = 20)));
    CHECK_OK(uni20_graph_end(graph));
    for (int least = -2; least >= -3; --least) {
        CHECK_OK(uni20_random_uniform(stream, diagonal, 1));
        CHECK_OK(uni20_fill(stream, uni20_select(diagonal, 0, 7), least));
        CHECK_OK(uni20_graph_replay(stream, graph));
        number found;
        read_numbers(&found, stream, value);
        CHECK_NEAR(found, least, 1e-10);
    }
    CHECK_OK(uni20_graph_destroy(graph));
}

static uni20_status give_up(uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    (void)stream, (void)y, (void)x;
    return UNI20_ERROR_TIMEOUT;
}

static uni20_status misuse(uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    return uni20_copy(stream, y, uni20_slice(x, 0, 0, 2, 1));
}

static uni20_status overflow(uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    (void)x;
    return uni20_fill(stream, y, INFINITY);
}

TEST(a_failure_of_the_operator_ends_the_solver_and_changes_nothing)
{
    problem p;
    pose(&p);
    for (int i = 0; i < 4; ++i) {
        uni20_status (*solve)(problem *, const uni20_krylov_options *) =
            i / 2 ? lowest : exponential;
        p.mishap = give_up;
        CHECK_STATUS(solve(&p, OPTIONS(.steps = i % 2 * 8)), UNI20_ERROR_TIMEOUT);
        CHECK_STR(uni20_last_error(),
                  i / 2 ? "uni20_krylov_lowest: the operator returned UNI20_ERROR_TIMEOUT at step 3"
                        : "uni20_krylov_exp: the operator returned UNI20_ERROR_TIMEOUT at step 3");
        p.mishap = misuse;
        CHECK_FAILS(solve(&p, OPTIONS(.steps = i % 2 * 8)), UNI20_ERROR_SHAPE,
                    "at step 3: uni20_copy: ");
        CHECK_EQ(p.steps, 3);
        CHECK_NEAR(first_of(&p, p.x), 1, 0);
    }
}

TEST(what_is_not_finite_gives_a_status_or_shows_in_every_output)
{
    for (int i = 0; i < 4; ++i) {
        uni20_status (*solve)(problem *, const uni20_krylov_options *) =
            i / 2 ? lowest : exponential;
        problem p;
        pose(&p);
        if (i % 2)
            p.mishap = overflow;
        else
            CHECK_OK(uni20_fill(p.stream, uni20_select(p.x, 0, 5), NAN));
        CHECK_FAILS(solve(&p, NULL), UNI20_ERROR_NOT_FINITE, "a NaN or an infinity");
        CHECK_NEAR(first_of(&p, p.x), 1, 0);
        CHECK_OK(solve(&p, OPTIONS(.steps = 12, .basis = 6)));
        CHECK(isnan(creall(first_of(&p, p.x))) && isnan(creall(first_of(&p, p.residual))));
        CHECK(solve != lowest || isnan(creall(first_of(&p, p.value))));
    }
}

TEST(too_few_steps_give_a_status_and_the_best_estimate)
{
    problem p;
    pose(&p);
    CHECK_FAILS(lowest(&p, OPTIONS(.max_steps = 15, .basis = 10)), UNI20_ERROR_NOT_CONVERGED,
                "after 15 steps");
    CHECK_EQ(p.steps, 15);
    CHECK_NEAR(first_of(&p, p.value), 0, 0.01);
    CHECK(creall(first_of(&p, p.residual)) > 1e-3);
}

TEST(an_operator_that_is_not_hermitian_is_noticed)
{
    matrix *a = matrix_begin(test_stream(), UNI20_F64, 30);
    for (int i = 0; i < 29; ++i)
        a->entries[i][i] = i / 30.0L, a->entries[i][i + 1] = 0.5;
    CHECK_FAILS(find_pairs(a, true, 1, NULL, NULL).status, UNI20_ERROR_INVALID_ARGUMENT,
                "not Hermitian");
    CHECK(creall(find_pairs(a, true, 1, NULL, OPTIONS(.steps = 20)).residuals[0]) > 0.01);
}

TEST(excluded_vectors_that_leave_no_room_are_noticed)
{
    problem p;
    pose(&p);
    p.diagonal = uni20_slice(p.diagonal, 0, 1, 2, 1), p.x = uni20_slice(p.x, 0, 0, 1, 1);
    CHECK_FAILS(lowest(&p, OPTIONS(.orthogonal = &p.diagonal, .orthogonal_count = 1)),
                UNI20_ERROR_INVALID_ARGUMENT, "leaves a space of dimension 0");
    CHECK_OK(lowest(&p, OPTIONS(.steps = 4, .orthogonal = &p.diagonal, .orthogonal_count = 1)));
    CHECK(isnan(creall(first_of(&p, p.value))));
}

TEST(bad_options_are_refused_before_any_step)
{
    problem p;
    pose(&p);
    const struct {
        const uni20_krylov_options *options;
        const char *message;
    } cases[] = {{OPTIONS(.steps = -1), "steps is -1"},
                 {OPTIONS(.max_steps = -1), "max_steps is -1"},
                 {OPTIONS(.tolerance = NAN), "tolerance is nan"},
                 {OPTIONS(.steps = 4, .tolerance = 1e-3), "both steps and tolerance"},
                 {OPTIONS(.steps = 4, .max_steps = 9), "both steps and max_steps"},
                 {OPTIONS(.basis = 3), "basis is 3, but must be at least 4"},
                 {OPTIONS(.basis = 129), "must be at most 128"},
                 {OPTIONS(.orthogonal_count = 33), "must be at most 32"},
                 {&(uni20_krylov_options){.steps = 4}, "struct_size"}};
    for (int i = 0; i < COUNT_OF(cases); ++i) {
        CHECK_FAILS(lowest(&p, cases[i].options), UNI20_ERROR_INVALID_ARGUMENT, cases[i].message);
        CHECK_EQ(p.steps, 0);
    }
    CHECK_NULL(lowest(&p, OPTIONS(.orthogonal_count = 1)), "orthogonal");
    CHECK_FAILS(exponential(&p, OPTIONS(.orthogonal = &p.x, .orthogonal_count = 1)),
                UNI20_ERROR_INVALID_ARGUMENT, "only eigenvectors");
    p.h.apply = NULL;
    CHECK_NULL(lowest(&p, NULL), "h.apply");
}

TEST(tensors_that_do_not_fit_are_refused_by_name)
{
    problem p;
    pose(&p);
    uni20_stream *s = p.stream;
    const uni20_tensor none = UNI20_EMPTY, two = some_vector(s, UNI20_F64, 2, NULL);
    const uni20_tensor twice[] = {p.x, p.x}, mixed[] = {p.x, two};
    const uni20_tensor empty = uni20_slice(p.x, 0, 0, 0, 1), fixed = uni20_read_only(p.x);
    CHECK_FAILS(uni20_krylov_lowest(s, two, none, 0, twice, twice, p.h, NULL),
                UNI20_ERROR_INVALID_ARGUMENT, "count is 0");
    CHECK_FAILS(uni20_krylov_lowest(s, p.value, none, 1, &empty, &empty, p.h, NULL),
                UNI20_ERROR_INVALID_ARGUMENT, "the vectors have 0 elements");
    CHECK_FAILS(uni20_krylov_lowest(s, two, none, 2, twice, twice, p.h, NULL), UNI20_ERROR_OVERLAP,
                "vectors[1] overlaps vectors[0]");
    CHECK_FAILS(uni20_krylov_lowest(s, two, none, 2, twice, mixed, p.h, NULL), UNI20_ERROR_SHAPE,
                "starts[1] has extents (2");
    CHECK_FAILS(uni20_krylov_lowest(s, two, none, 1, twice, twice, p.h, NULL), UNI20_ERROR_SHAPE,
                "values has 2 elements");
    CHECK_FAILS(uni20_krylov_lowest(s, p.value, p.value, 1, twice, twice, p.h, NULL),
                UNI20_ERROR_OVERLAP, "residuals overlaps values");
    CHECK_FAILS(uni20_krylov_lowest(s, p.value, none, 1, &fixed, twice, p.h, NULL),
                UNI20_ERROR_READ_ONLY, "vectors");
    CHECK_NULL(uni20_krylov_lowest(s, p.value, none, 1, twice, NULL, p.h, NULL), "starts");
    CHECK_FAILS(uni20_krylov_largest(s, p.value, none, 1, twice, twice, p.h, NULL),
                UNI20_ERROR_DTYPE, "vectors has dtype f64, but must have c128");
    CHECK_FAILS(uni20_krylov_exp(s, p.x, none, I, p.x, p.h, NULL), UNI20_ERROR_DTYPE,
                "t has the imaginary part");
    CHECK_FAILS(uni20_krylov_exp(s, p.x, uni20_select(two, 0, 5), 1, p.x, p.h, NULL),
                UNI20_ERROR_OUT_OF_BOUNDS, "residual");
    CHECK_EQ(p.steps, 0);
}
