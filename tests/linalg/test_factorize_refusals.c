/* What factorizations refuse. */
#include <float.h>
#include <math.h>

#include "factorizations.h"

static factorization counting(uni20_stream *stream, method how, int64_t m, int64_t n)
{
    return factorization_of(stream, how, counting_tensor(stream, UNI20_C64, EXTENTS(m, n)));
}

TEST_IF(needs_linalg, a_bad_view_is_named)
{
    uni20_stream *stream = test_stream();
    const factorization f = counting(stream, SVD, 4, 3);
    const uni20_tensor a = f.a, u = f.left, s = f.values, vh = f.right;
    const uni20_tensor row = uni20_select(a, 0, 0), four = uni20_real(uni20_select(a, 1, 0));
    const uni20_tensor far = counting_tensor(test_other_host_stream(), UNI20_C64, EXTENTS(4, 3));
    int64_t rank;
    CHECK_NULL(uni20_svd(NULL, u, s, vh, a, NULL), "stream");
    CHECK_FAILS(uni20_svd(stream, u, s, vh, row, NULL), UNI20_ERROR_RANK, "a has rank 1");
    CHECK_FAILS(uni20_svd_values(stream, uni20_real(u), a, NULL), UNI20_ERROR_RANK, "s has rank 2");
    CHECK_FAILS(uni20_svd(stream, u, row, vh, a, NULL), UNI20_ERROR_DTYPE,
                "s has dtype c64, but must have f32");
    CHECK_FAILS(uni20_qr(stream, u, uni20_real(vh), a), UNI20_ERROR_DTYPE, "r has dtype f32");
    CHECK_FAILS(uni20_svd(stream, uni20_transpose(u), s, vh, a, NULL), UNI20_ERROR_SHAPE,
                "u has extents (3, 4), but must have (4, 3)");
    CHECK_FAILS(uni20_svd_values(stream, four, a, NULL), UNI20_ERROR_SHAPE, "s has extents (4");
    CHECK_FAILS(uni20_lq(stream, u, uni20_slice(vh, 1, 0, 2, 1), a), UNI20_ERROR_SHAPE,
                "q has extents (3, 2), but must have (3, 3)");
    CHECK_FAILS(uni20_eigh(stream, s, vh, a), UNI20_ERROR_SHAPE, "must be square");
    CHECK_FAILS(uni20_svd_truncated(stream, u, four, vh, &rank, NULL, a, NULL, NULL),
                UNI20_ERROR_SHAPE, "only 3 singular values");
    CHECK_FAILS(
        uni20_svd_truncated(stream, u, uni20_slice(s, 0, 0, 2, 1), vh, &rank, NULL, a, NULL, NULL),
        UNI20_ERROR_SHAPE, "must have (4, 2), since a has (4, 3) and s has 2 elements");
    CHECK_NULL(uni20_svd_truncated(stream, u, s, vh, NULL, NULL, a, NULL, NULL), "rank");
    CHECK_FAILS(uni20_qr(stream, u, vh, far), UNI20_ERROR_WRONG_DEVICE, "a is on");
    CHECK_FAILS(uni20_qr(stream, uni20_conj(u), vh, a), UNI20_ERROR_READ_ONLY, "q ");
    CHECK_FAILS(uni20_qr(stream, u, uni20_slice(u, 0, 1, 4, 1), a), UNI20_ERROR_OVERLAP,
                "r overlaps q");
    CHECK_FAILS(uni20_svd(stream, u, uni20_imag(uni20_select(vh, 0, 1)), vh, a, NULL),
                UNI20_ERROR_OVERLAP, "vh overlaps s");
    CHECK(factorization_is_untouched(&f));
}

TEST_IF(needs_linalg, an_unknown_or_absent_driver_is_refused)
{
    factorization f = counting(test_stream(), SVD, 3, 3);
    f.options.driver = UNI20_SVD_DIVIDE;
    ++f.options.driver;
    CHECK_FAILS(factorization_run(&f), UNI20_ERROR_INVALID_ARGUMENT, "options->driver");
    f.options.driver = UNI20_SVD_POLAR;
    if (!has_driver(f.options.driver))
        CHECK_FAILS(factorization_run(&f), UNI20_ERROR_UNSUPPORTED, "options->driver");
    f.options = (uni20_svd_options){.struct_size = sizeof(void *)};
    CHECK_FAILS(factorization_run(&f), UNI20_ERROR_INVALID_ARGUMENT, "options->struct_size");
    CHECK(factorization_is_untouched(&f));
}

TEST_IF(needs_linalg, input_that_is_not_finite_is_refused)
{
    const uni20_c64 entries[] = {{NAN, 0}, {0, NAN}, {1, -INFINITY}};
    uni20_stream *stream = test_stream();
    for (method how = SVD; how < METHODS; ++how)
        for (int i = 0; i < COUNT_OF(entries); ++i) {
            const int64_t n = i == 1 ? 130 : 3;
            const factorization f = counting(stream, how, n, n);
            CHECK_OK(
                uni20_upload(stream, uni20_select(uni20_select(f.a, 0, n - 1), 0, 1), &entries[i]));
            CHECK_FAILS(factorization_run(&f), UNI20_ERROR_NOT_FINITE, "a holds");
            CHECK(factorization_is_untouched(&f));
        }
}

TEST_IF(needs_linalg, a_result_that_would_overflow_is_refused)
{
    uni20_stream *stream = test_stream();
    for (method how = SVD; how < METHODS; ++how) {
        const factorization single = counting(stream, how, 5, 5);
        const factorization wide =
            factorization_of(stream, how, counting_tensor(stream, UNI20_F64, EXTENTS(5, 5)));
        CHECK_OK(uni20_fill(stream, uni20_real(single.a), FLT_MAX / 2));
        CHECK_OK(uni20_fill(stream, wide.a, -DBL_MAX / 2));
        CHECK_FAILS(factorization_run(&single), UNI20_ERROR_NOT_FINITE, "overflow");
        CHECK_FAILS(factorization_run(&wide), UNI20_ERROR_NOT_FINITE, "overflow");
        CHECK(factorization_is_untouched(&single) && factorization_is_untouched(&wide));
    }
}

TEST_IF(needs_linalg, a_matrix_beyond_the_libraries_integers_is_refused)
{
    const factorization f = counting(test_stream(), SVD, 1, 1);
    const uni20_tensor huge = uni20_broadcast(f.a, EXTENTS(INT64_C(1) << 32, 1));
    CHECK_FAILS(uni20_svd_values(f.stream, f.values, huge, NULL), UNI20_ERROR_OVERFLOW,
                "4294967296 elements");
}

TEST_IF(needs_linalg, one_busy_tensor_leaves_every_output_alone)
{
    const factorization f = counting(test_stream(), SVD, 4, 3);
    const uni20_tensor tensors[] = {f.a, f.left, f.values, f.right};
    for (int i = 0; i < COUNT_OF(tensors); ++i) {
        uni20_access held = UNI20_EMPTY;
        CHECK_OK(uni20_acquire_buffer_write_access_async(&held, tensors[i].buffer, f.stream));
        CHECK_STATUS(factorization_run(&f), UNI20_ERROR_BUSY);
        CHECK_OK(uni20_release(&held));
        CHECK(factorization_is_untouched(&f));
    }
}

TEST_IF(needs_linalg, a_graph_cannot_record_a_factorization)
{
    factorization f = counting(test_stream(), QR, 3, 3);
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_graph_begin(&graph, &f.stream, test_device()));
    CHECK_FAILS(factorization_run(&f), UNI20_ERROR_CAPTURING, "a factorization");
    CHECK_OK(uni20_graph_destroy(graph));
}

static const char *needs_no_linalg(void)
{
    return needs_linalg() ? NULL : "the device has linear algebra";
}

TEST_IF(needs_no_linalg, a_host_without_lapack_says_so)
{
    for (method how = SVD; how < METHODS; ++how) {
        const factorization f = counting(test_stream(), how, 3, 3);
        CHECK_FAILS(factorization_run(&f), UNI20_ERROR_UNSUPPORTED, "LAPACK");
    }
}
