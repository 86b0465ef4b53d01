/* Factorizations are judged by their residuals and orthonormality. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "factorizations.h"

static bool factorizes(const factorization *f)
{
    return CHECK_OK(factorization_run(f)) && factorization_check(f);
}

static void check_new(factorization f, bool may_give_up)
{
    const uni20_status status = factorization_run(&f);
    if (may_give_up && status == UNI20_ERROR_NOT_CONVERGED) {
        tap_note("%s", uni20_last_error());
        CHECK(factorization_is_untouched(&f));
    } else if (!CHECK_OK(status) || !factorization_check(&f)) {
        tap_note("method %d, driver %d", f.method, f.options.driver);
    }
}

static factorization made_up(rng *random, uni20_stream *stream, method how, uni20_dtype dtype,
                             matrix_kind kind, const int64_t extents[2])
{
    const matrix a = matrix_make(random, dtype, kind, extents[0], extents[how == EIGH ? 0 : 1]);
    return factorization_of(stream, how, tensor_from(stream, dtype, a));
}

static void check_every_kind_and_shape(method how)
{
    static const int64_t shapes[][2] = {{1, 1}, {1, 5}, {6, 1}, {2, 2}, {26, 13}, {9, 33}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
        for (matrix_kind kind = MATRIX_RANDOM; kind < MATRIX_KINDS; ++kind)
            for (int i = 0; i < COUNT_OF(shapes) && !tap_failed(); ++i)
                check_new(made_up(&random, stream, how, dtype, kind, shapes[i]), false);
}

TEST_IF(needs_linalg, svd_takes_every_kind_of_matrix_in_every_shape)
{
    check_every_kind_and_shape(SVD);
}

TEST_IF(needs_linalg, eigh_takes_every_kind_of_matrix_in_every_shape)
{
    check_every_kind_and_shape(EIGH);
}

TEST_IF(needs_linalg, qr_takes_every_kind_of_matrix_in_every_shape)
{
    check_every_kind_and_shape(QR);
}

TEST_IF(needs_linalg, lq_takes_every_kind_of_matrix_in_every_shape)
{
    check_every_kind_and_shape(LQ);
}

/* On a GPU these lie on both sides of what one block of a kernel can hold. */
TEST_IF(needs_linalg, large_matrices_factorize)
{
    static const int64_t shapes[][2] = {{130, 130}, {150, 90}, {70, 260}, {3, 3000}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how < METHODS; ++how)
        for (matrix_kind kind = MATRIX_RANDOM; kind < MATRIX_KINDS; ++kind)
            for (int i = 0; i < (how == SVD ? 4 : 1); ++i) {
                const uni20_dtype dtype = UNI20_F32 + (how + kind + i) % 4;
                const int64_t *extents = shapes[rng_between(&random, 0, COUNT_OF(shapes) - 1)];
                check_new(made_up(&random, stream, how, dtype, kind, extents), false);
            }
}

/* Even in single precision this is more than a block's shared memory, so a GPU calls cuSOLVER. */
TEST_IF(needs_linalg, every_method_and_dtype_reaches_the_solver_library)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how < METHODS; ++how)
        for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
            const int64_t *extents = how == EIGH ? INT64S(70, 70) : INT64S(640, 96);
            check_new(made_up(&random, stream, how, dtype, MATRIX_RANDOM, extents), false);
        }
}

/* Equal terms round the same way in a long sum, so these errors grow the fastest. */
TEST_IF(needs_linalg, very_tall_matrices_pass_the_checks)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        check_new(made_up(&random, stream, SVD, dtype, MATRIX_CONSTANT, INT64S(100000, 2)), false);
        check_new(made_up(&random, stream, QR, dtype, MATRIX_CONSTANT, INT64S(100000, 1)), false);
    }
}

/* On a GPU, Jacobi rotations and the polar decomposition may not cope with a matrix that is nearly
 * singular. */
TEST_IF(needs_linalg, each_driver_gives_sound_factors_or_says_that_it_cannot)
{
    static const int64_t shapes[][2] = {{26, 13}, {20, 20}, {5, 70}, {2, 2}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_svd_driver driver = UNI20_SVD_QR; driver <= UNI20_SVD_DIVIDE; ++driver)
        for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
            for (matrix_kind kind = MATRIX_RANDOM; kind < MATRIX_KINDS; ++kind) {
                if (!has_driver(driver))
                    continue;
                const int64_t *extents = shapes[(dtype + kind) % COUNT_OF(shapes)];
                factorization f = made_up(&random, stream, SVD, dtype, kind, extents);
                f.options.driver = driver;
                const bool regular = kind == MATRIX_RANDOM || kind == MATRIX_REPEATED;
                check_new(f, test_on_gpu() && !regular &&
                                 (driver == UNI20_SVD_JACOBI || driver == UNI20_SVD_POLAR));
            }
}

TEST_IF(needs_linalg, singular_values_alone_are_accurate_with_each_driver)
{
    enum {
        K = 80
    };
    double values[K];
    for (int i = 0; i < K; ++i)
        values[i] = 3 * pow(0.95, i);
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor a =
            tensor_from(stream, dtype, matrix_with_singular_values(&random, dtype, K, 130, values));
        for (uni20_svd_driver driver = UNI20_SVD_AUTO; driver <= UNI20_SVD_DIVIDE; ++driver) {
            if (!has_driver(driver))
                continue;
            const uni20_tensor s = counting_tensor(stream, uni20_dtype_real(dtype), EXTENTS(K));
            const uni20_svd_options options = {sizeof options, driver};
            CHECK_OK(uni20_svd_values(stream, s, a, &options));
            check_values(stream, s, values, values[0] * factor_tolerance(a));
        }
    }
}

TEST_IF(needs_linalg, a_zero_matrix_has_zeros_for_singular_values)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const factorization f = made_up(&random, stream, SVD, dtype, MATRIX_ZERO, INT64S(2, 2));
        CHECK_OK(uni20_svd_values(stream, f.values, f.a, NULL));
        CHECK(view_holds(stream, f.values, NUMBERS(0, 0)));
    }
}

TEST_IF(needs_linalg, empty_matrices_have_empty_factors)
{
    static const int64_t shapes[][2] = {{0, 0}, {0, 3}, {3, 0}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how < METHODS; ++how)
        for (int i = 0; i < COUNT_OF(shapes); ++i)
            check_new(made_up(&random, stream, how, UNI20_C64, MATRIX_RANDOM, shapes[i]), false);
}

TEST_IF(needs_linalg, entries_near_overflow_and_underflow_lose_nothing)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const bool single = uni20_dtype_real(dtype) == UNI20_F32;
        const double least = single ? FLT_MIN : DBL_MIN;
        const double sizes[] = {(single ? FLT_MAX : DBL_MAX) / 32, least, least / 4096};
        for (method how = SVD; how < METHODS; ++how)
            for (int i = 0; i < COUNT_OF(sizes); ++i) {
                const int64_t n = rng_one_in(&random, 4) ? 130 : 7;
                const matrix a = matrix_make(&random, dtype, MATRIX_RANDOM, n, n);
                for (int64_t j = 0; j < n * n; ++j)
                    a.at[j] *= sizes[i];
                check_new(factorization_of(stream, how, tensor_from(stream, dtype, a)), false);
            }
    }
}

TEST_IF(needs_linalg, eigh_reads_only_the_lower_triangle_and_the_real_diagonal)
{
    uni20_stream *stream = test_stream();
    const factorization f =
        factorization_of(stream, EIGH, counting_tensor(stream, UNI20_C128, EXTENTS(2, 2)));
    const uni20_c128 a[] = {{1, NAN}, {NAN, INFINITY}, {3, 4}, {1, 7}};
    CHECK_OK(uni20_upload(stream, f.a, a));
    CHECK_OK(factorization_run(&f));
    check_values(stream, f.values, (const double[]){-4, 6}, 1e-14);
}

/* Takes the output's values into the mirror, so that only its surroundings are compared. */
static void check_surroundings(arena *around, uni20_tensor out)
{
    void *values = malloc(view_bytes(&out) + 1);
    if (CHECK_OK(uni20_download(around->stream, values, out)))
        mirror_write(around, &out, values);
    CHECK(arena_matches(around));
    free(values);
}

static void check_random_views(rng *random, uni20_stream *stream, method how, int64_t largest)
{
    const uni20_dtype dtype = random_dtype(random);
    const int64_t m = rng_between(random, largest / 10, largest);
    const int64_t n = how == EIGH ? m : rng_between(random, largest / 10, largest);
    const int64_t k = m < n ? m : n;
    const shape shapes[] = {shape_of(EXTENTS(m, n)), shape_of(EXTENTS(m, k)), shape_of(EXTENTS(k)),
                            shape_of(EXTENTS(k, n))};
    factorization f = {.stream = stream, .method = how, .options.struct_size = sizeof f.options};
    uni20_tensor *const views[] = {&f.a, &f.left, &f.values, &f.right};
    arena arenas[COUNT_OF(views)];
    for (int i = 0; i < COUNT_OF(views); ++i)
        *views[i] = random_view(&arenas[i], random, stream,
                                views[i] == &f.values ? uni20_dtype_real(dtype) : dtype, &shapes[i],
                                views[i] == &f.a);
    factorizes(&f);
    CHECK(arena_matches(&arenas[0]));
    for (int i = 1; i < COUNT_OF(views); ++i)
        check_surroundings(&arenas[i], *views[i]);
    for (int i = 0; i < COUNT_OF(views); ++i)
        arena_destroy(&arenas[i]);
}

TEST_IF(needs_linalg, any_views_serve_and_only_the_outputs_change)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 160 && !tap_failed(); ++trial)
        check_random_views(&random, stream, trial % METHODS, trial < 20 ? 150 : 9);
}

TEST_IF(needs_linalg, an_output_may_be_the_input)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how < METHODS; ++how) {
        const factorization f =
            made_up(&random, stream, how, UNI20_C128, MATRIX_RANDOM, INT64S(5, 5));
        factorization in_place = f;
        in_place.a = uni20_transpose(f.left);
        CHECK_OK(uni20_copy(stream, in_place.a, f.a));
        CHECK_OK(factorization_run(&in_place));
        factorization_check(&f);
    }
}

enum {
    THREADS = 3
};

static void factorize_repeatedly(int index, void *shared)
{
    for (int turn = 0; turn < 4; ++turn)
        factorizes((const factorization *)shared + index);
}

TEST_IF(needs_linalg, threads_may_share_a_stream_and_an_input)
{
    rng random = rng_start();
    uni20_stream *streams[] = {test_stream(), NULL};
    CHECK_OK(uni20_stream_create_automatic(&streams[1], test_device()));
    const uni20_tensor a = tensor_from(streams[0], UNI20_F64,
                                       matrix_make(&random, UNI20_F64, MATRIX_RANDOM, 130, 130));
    for (int s = 0; s < COUNT_OF(streams); ++s) {
        factorization each[THREADS];
        for (int i = 0; i < THREADS; ++i)
            each[i] = factorization_of(streams[s], (method)i, a);
        test_threads(THREADS, factorize_repeatedly, each);
    }
    CHECK_OK(uni20_stream_destroy(streams[1]));
}
