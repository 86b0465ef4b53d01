/* Stacks, the calls that do not wait, and what a list costs. */
#include <math.h>
#include <stdlib.h>

#include "sectors.h"
#include "tests/support/ranges.h"

/* A GPU gives the first to its kernels for small matrices, and the host the second to LAPACK. */
static const int64_t sides[] = {3, 70};

/* Of (2, 3) matrices, with the leading axes of the outputs swapped in memory. */
static factorization stack_of(uni20_stream *stream, method how, uni20_dtype dtype, int64_t m,
                              int64_t n)
{
    const int64_t k = m < n ? m : n;
    const uni20_tensor a = counting_tensor(stream, dtype, EXTENTS(2, 3, m, n));
    CHECK_OK(uni20_random_normal(stream, a, 7));
    return (factorization){
        stream,
        how,
        {.struct_size = sizeof(uni20_svd_options)},
        uni20_conj(a),
        uni20_permute(counting_tensor(stream, dtype, EXTENTS(3, 2, m, k)), AXES(1, 0, 2, 3)),
        uni20_permute(counting_tensor(stream, uni20_dtype_real(dtype), EXTENTS(k, 3, 2)),
                      AXES(2, 1, 0)),
        uni20_permute(counting_tensor(stream, dtype, EXTENTS(3, 2, n, k)), AXES(1, 0, 3, 2))};
}

static factorization member(factorization stack, int number)
{
    uni20_tensor *const views[] = {&stack.a, &stack.left, &stack.values, &stack.right};
    for (int t = 0; t < COUNT_OF(views); ++t)
        *views[t] = uni20_select(uni20_select(*views[t], 0, number / 3), 0, number % 3);
    return stack;
}

static uni20_status enqueue(const factorization *f, uni20_stream *stream,
                            const uni20_tensor *statuses)
{
    return f->method == SVD ? uni20_svd_async(stream, f->left, f->values, f->right, statuses, f->a)
           : f->method == EIGH ? uni20_eigh_async(stream, f->values, f->left, statuses, f->a)
                               : uni20_qr_async(stream, f->left, f->right, statuses, f->a);
}

TEST_IF(needs_linalg, leading_axes_are_a_stack)
{
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < METHODS * COUNT_OF(sides); ++trial) {
        const method how = (method)(trial % METHODS);
        const int64_t m = sides[trial / METHODS];
        const factorization f =
            stack_of(stream, how, UNI20_F32 + (trial + trial / 4) % 4, m, how == EIGH ? m : m + 2);
        CHECK_OK(factorization_run(&f));
        for (int i = 0; i < 6; ++i) {
            const factorization one = member(f, i);
            factorization_check(&one);
        }
    }
}

TEST_IF(needs_linalg, a_stack_that_does_not_fit_or_is_not_finite_changes_nothing)
{
    uni20_stream *stream = test_stream();
    const factorization f = stack_of(stream, SVD, UNI20_F64, 3, 3);
    CHECK_OK(uni20_fill(stream, f.values, 5));
    CHECK_FAILS(uni20_svd(stream, f.left, uni20_select(f.values, 0, 0), f.right, f.a, NULL),
                UNI20_ERROR_RANK, "s has rank 2, but must have 3");
    CHECK_FAILS(uni20_svd(stream, f.left, f.values, uni20_slice(f.right, 1, 0, 2, 1), f.a, NULL),
                UNI20_ERROR_SHAPE, "must have (2, 3, 3, 3)");
    int64_t rank = 0;
    CHECK_FAILS(
        uni20_svd_truncated(stream, f.left, f.values, f.right, &rank, NULL, f.a, NULL, NULL),
        UNI20_ERROR_RANK, "must be a matrix");
    CHECK_OK(uni20_fill(stream, member(f, 4).a, NAN));
    CHECK_FAILS(factorization_run(&f), UNI20_ERROR_NOT_FINITE, "matrix 4 of a holds a NaN");
    CHECK(view_holds(stream, member(f, 0).values, NUMBERS(5, 5, 5)));
    CHECK_OK(uni20_svd_values(stream, uni20_slice(f.values, 1, 0, 0, 1),
                              uni20_slice(f.a, 1, 0, 0, 1), NULL));
}

static bool is_all_nan(uni20_stream *stream, uni20_tensor view)
{
    const matrix x = matrix_download(stream, view);
    bool all = true;
    for (int64_t i = 0; i < x.rows * x.columns; ++i)
        all &= isnan(creal(x.at[i])) != 0;
    free(x.at);
    return all;
}

TEST_IF(needs_linalg, an_enqueued_matrix_that_fails_gets_its_status_and_nans)
{
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 3 * COUNT_OF(sides); ++trial) {
        const int64_t n = sides[trial / 3];
        const factorization f = stack_of(stream, (method)(trial % 3), UNI20_F64, n, n);
        const uni20_tensor statuses = counting_tensor(stream, UNI20_F32, EXTENTS(2, 3));
        CHECK_OK(uni20_fill(stream, uni20_select(member(f, 1).a, 0, 2), INFINITY));
        CHECK_OK(enqueue(&f, stream, &statuses));
        CHECK(view_holds(stream, statuses, NUMBERS(0, UNI20_ERROR_NOT_FINITE, 0, 0, 0, 0)));
        for (int i = 0; i < 6; ++i) {
            const factorization one = member(f, i);
            CHECK(i == 1 ? is_all_nan(stream, one.left) &&
                               is_all_nan(stream, f.method == QR ? one.right : one.values)
                         : factorization_check(&one));
        }
    }
}

TEST_IF(needs_linalg, bad_statuses_are_refused)
{
    uni20_stream *stream = test_stream();
    const factorization f = stack_of(stream, SVD, UNI20_F64, 3, 3);
    uni20_tensor statuses = counting_tensor(stream, UNI20_C64, EXTENTS(2, 3));
    CHECK_FAILS(enqueue(&f, stream, &statuses), UNI20_ERROR_DTYPE, "statuses has dtype c64");
    statuses = counting_tensor(stream, UNI20_F64, EXTENTS(3, 2));
    CHECK_FAILS(enqueue(&f, stream, &statuses), UNI20_ERROR_SHAPE, "must have (2, 3)");
    statuses = uni20_transpose(statuses);
    uni20_access held;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&held, statuses.buffer));
    CHECK_FAILS(enqueue(&f, stream, &statuses), UNI20_ERROR_BUSY, "statuses");
    CHECK_OK(uni20_release(&held));
    statuses = uni20_select(f.values, 2, 1);
    CHECK_FAILS(enqueue(&f, stream, &statuses), UNI20_ERROR_OVERLAP, "s overlaps statuses");
}

/* A GPU's first launch of a kernel would wait for the gate by itself, so each call runs twice. */
TEST_IF(needs_linalg_gates, an_enqueued_factorization_does_not_wait)
{
    const int64_t n = test_on_gpu() ? 1100 : 64;
    uni20_stream *stream = test_stream();
    for (method how = SVD; how <= QR; ++how) {
        const factorization f =
            factorization_of(stream, how, counting_tensor(stream, UNI20_C128, EXTENTS(n, n)));
        const uni20_tensor status =
            uni20_select(counting_tensor(stream, UNI20_F64, EXTENTS(2)), 0, 1);
        CHECK_OK(enqueue(&f, stream, NULL));
        CHECK_OK(uni20_stream_synchronize(stream));
        gate *shut = gate_shut(stream);
        CHECK_OK(enqueue(&f, stream, &status));
        CHECK(stream_is_held(stream));
        gate_open(shut);
        CHECK(view_holds(stream, status, NUMBERS(UNI20_OK)));
    }
}

TEST_IF(needs_linalg, a_graph_replays_a_factorization_on_new_input)
{
    uni20_stream *stream = test_stream(), *recording = NULL;
    for (int trial = 0; trial < 6; ++trial) {
        const int64_t n = trial < 3 ? 4 : test_on_gpu() ? 200 : 40;
        const factorization f = factorization_of(stream, (method)(trial % 3),
                                                 counting_tensor(stream, UNI20_F64, EXTENTS(n, n)));
        uni20_graph *graph = NULL;
        CHECK_OK(uni20_graph_begin(&graph, &recording, test_device()));
        CHECK_OK(enqueue(&f, recording, NULL));
        CHECK_OK(uni20_graph_end(graph));
        for (int replay = 0; replay < 3; ++replay) {
            CHECK_OK(uni20_random_normal(stream, f.a, (uint64_t)replay));
            CHECK_OK(uni20_scale(stream, f.a, pow(1e-100, replay), f.a));
            CHECK_OK(uni20_graph_replay(stream, graph));
        }
        factorization_check(&f);
        CHECK_OK(uni20_graph_destroy(graph));
    }
}

static void ignore(const void *start, size_t bytes, bool write)
{
    (void)start, (void)bytes, (void)write;
}

TEST_IF(needs_linalg, launches_and_waits_do_not_grow_with_the_list)
{
    const int64_t n = test_on_gpu() ? 100 : 20;
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how <= QR; ++how) {
        int launches[2];
        int64_t leases[2];
        for (int longer = 0; longer < 2; ++longer) {
            sectors *list = sectors_start(stream, how);
            while (list->count < (longer ? 24 : 3))
                sectors_add_new(list, &random, UNI20_F64, MATRIX_RANDOM, n - list->count % 3, n);
            watch_ranges(ignore);
            (void)test_counted();
            CHECK_OK(sectors_run(list));
            leases[longer] = test_counted().events_recorded;
            launches[longer] = watch_ranges(NULL);
        }
        CHECK(launches[1] <= launches[0] + 1); /* a stage may pick another shape of launch */
        CHECK(leases[1] <= leases[0]);
    }
}

static void check_workspace(uni20_dtype dtype, int count, int64_t n, bool split)
{
    uni20_stream *stream = test_stream();
    sectors *list = sectors_start(stream, SVD);
    const uni20_tensor a = counting_tensor(stream, dtype, EXTENTS(n, n));
    CHECK_OK(uni20_random_normal(stream, a, 1));
    while (list->count < count)
        sectors_add(list, a);
    const uni20_split_options options = {sizeof options, UNI20_LEFT, UNI20_SPLIT_DENSITY_MATRIX};
    list->split = split ? &options : NULL;
    const int64_t before = test_counters().bytes_live;
    CHECK_OK(sectors_run(list));
    CHECK(test_counters().bytes_peak - before <=
          8 * count * n * n * uni20_dtype_size(dtype) + (64 << 20));
    const matrix first = matrix_download(stream, list->each[0].values);
    const matrix last = matrix_download(stream, list->each[count - 1].values);
    for (int64_t i = 0; i < n; ++i)
        CHECK(cabs(first.at[i] - last.at[i]) < 1e-3 * creal(first.at[0]));
    free(first.at);
    free(last.at);
}

/* Single precision comes nearest, since divide and conquer works in double. */
TEST_IF(needs_gpu, an_svds_workspace_is_within_eight_times_the_inputs_and_64_mb)
{
    check_workspace(UNI20_F32, 12, 1000, false);
}

TEST_IF(needs_gpu, a_splits_workspace_is_within_eight_times_the_inputs_and_64_mb)
{
    check_workspace(UNI20_F32, 12, 1000, true);
}

enum {
    THREADS = 6
};

typedef struct crowd {
    factorization each[THREADS];
    uni20_tensor large;
} crowd;

/* The last thread keeps the device full with long products. */
static void factorize_beside_others(int index, void *shared)
{
    const crowd *c = shared;
    const factorization *f = &c->each[index];
    for (int turn = 0; turn < 8; ++turn) {
        if (index == THREADS - 1)
            CHECK_OK(uni20_gemm(f->stream, uni20_select(c->large, 0, 0), 1,
                                uni20_select(c->large, 0, 1), uni20_select(c->large, 0, 1), 0));
        CHECK_OK(turn % 2 ? factorization_run(f) : enqueue(f, f->stream, NULL));
    }
}

TEST_IF(needs_linalg, threads_factorize_at_once_beside_a_long_kernel)
{
    const int64_t n = test_on_gpu() ? 260 : 16, large = test_on_gpu() ? 4096 : 128;
    crowd c;
    for (int i = 0; i < THREADS; ++i)
        c.each[i] = stack_of(test_stream(), (method)(i % 3), UNI20_F64, n + i, n + i);
    CHECK_OK(uni20_tensor_create(&c.large, c.each->stream, UNI20_F64, EXTENTS(2, large, large),
                                 UNI20_ROW_MAJOR));
    CHECK_OK(uni20_fill(c.each->stream, c.large, 1));
    test_threads(THREADS, factorize_beside_others, &c);
    for (int i = 0; i < THREADS; ++i) {
        const factorization one = member(c.each[i], i);
        factorization_check(&one);
    }
    CHECK_OK(uni20_tensor_destroy(&c.large));
}
