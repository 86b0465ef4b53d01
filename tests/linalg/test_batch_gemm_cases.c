/* Ragged products with known answers, their leases, and what they refuse. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

#define LIST(...) ((const uni20_tensor[]){__VA_ARGS__})

static uni20_tensor matrix_in(uni20_tensor whole, int64_t offset, int64_t rows, int64_t columns)
{
    return uni20_view(whole.buffer, whole.dtype, offset, EXTENTS(rows, columns),
                      INT64S(columns, 1));
}

static uni20_tensor square(uni20_stream *stream)
{
    return counting_tensor(stream, UNI20_F64, EXTENTS(2, 2));
}

static uni20_batch *plan_one(uni20_stream *stream, uni20_tensor c, uni20_tensor a, uni20_tensor b)
{
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create_gemm(&batch, stream, 1, &c, &a, &b));
    return batch;
}

TEST_IF(needs_linalg, a_matrix_times_its_adjoint_in_place_is_as_if_copied_first)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor t = counting_tensor(stream, UNI20_C128, EXTENTS(2, 2));
    CHECK_OK(uni20_upload(stream, t, ((const uni20_c128[]){{1, 0}, {2, 3}, {2, 3}, {0, 1}})));
    uni20_batch *batch = plan_one(stream, t, t, uni20_adjoint(t));
    CHECK_OK(uni20_batch_gemm(stream, batch, t.buffer, 1, t.buffer, t.buffer, 0));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(view_holds(stream, t, NUMBERS(14, 0, 5, -5, 5, 5, 14, 0)));
}

TEST_IF(needs_linalg, blocks_apart_in_one_buffer_need_no_temporary)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(5));
    uni20_batch *batch =
        plan_one(stream, matrix_in(x, 2, 1, 1), matrix_in(x, 0, 1, 2), matrix_in(x, 3, 2, 1));
    const int64_t peak = test_counters().bytes_peak;
    CHECK_OK(uni20_batch_gemm(stream, batch, x.buffer, 2, x.buffer, x.buffer, 1));
    CHECK_EQ(test_counters().bytes_peak, peak);
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(view_holds(stream, x, NUMBERS(0, 1, 10, 3, 4)));
}

TEST_IF(needs_linalg, without_depth_only_beta_applies)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = square(stream), x = square(stream);
    uni20_batch *batch = plan_one(stream, c, matrix_in(x, 0, 2, 0), matrix_in(x, 0, 0, 2));
    CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, INFINITY, x.buffer, x.buffer, 1));
    CHECK(view_holds(stream, c, NUMBERS(0, 1, 2, 3)));
    CHECK_OK(uni20_fill(stream, c, &(double){NAN}));
    CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, 1, x.buffer, x.buffer, 0));
    CHECK(view_holds(stream, c, NUMBERS(0, 0, 0, 0)));
    CHECK_OK(uni20_batch_destroy(batch));
}

/* The second depth is for BLAS. */
TEST_IF(needs_linalg, a_zero_scalar_hides_a_nan)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = square(stream), x = counting_tensor(stream, UNI20_F64, EXTENTS(20000));
    const uni20_tensor zero = counting_tensor(stream, UNI20_F64, 0, NULL);
    for (int64_t k = 1; k <= 10000; k *= 10000) {
        uni20_batch *batch = plan_one(stream, c, matrix_in(x, 0, 2, k), matrix_in(x, 0, k, 2));
        for (int on_device = 0; on_device < 2; ++on_device) {
            const uni20_scalar none = {on_device, 0, &zero, on_device};
            CHECK_OK(uni20_fill(stream, c, &(double){NAN}));
            CHECK_OK(uni20_fill(stream, x, &(double){1}));
            CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, 1, x.buffer, x.buffer, none));
            CHECK_OK(uni20_fill(stream, x, &(double){NAN}));
            CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, none, x.buffer, x.buffer, 2));
            CHECK(view_holds(stream, c, NUMBERS(2 * k, 2 * k, 2 * k, 2 * k)));
        }
        CHECK_OK(uni20_batch_destroy(batch));
    }
}

TEST_IF(needs_linalg, terms_add_in_the_order_of_the_list)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(2)), x = square(stream);
    CHECK_OK(uni20_upload(stream, x, ((const double[]){1, 0x1p60, -0x1p60, 0})));
    const uni20_tensor first = matrix_in(c, 0, 1, 1), second = matrix_in(c, 1, 1, 1);
    const uni20_tensor one = matrix_in(x, 0, 1, 1), up = matrix_in(x, 1, 1, 1),
                       down = matrix_in(x, 2, 1, 1);
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create_gemm(
        &batch, stream, 6, LIST(second, first, second, first, first, second),
        LIST(up, up, down, one, down, one), LIST(one, one, one, one, one, one)));
    CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, 1, x.buffer, x.buffer, 0));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(view_holds(stream, c, NUMBERS(0, 1)));
}

/* Equal terms make every rounding error lean the same way. BLAS is not given an alpha that is on
 * the device. */
TEST_IF(needs_linalg, a_long_sum_keeps_its_digits)
{
    enum {
        DEPTH = 1 << 21
    };
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const number tenth = uni20_dtype_real(dtype) == UNI20_F32 ? 0.1F : 0.1;
        const uni20_tensor x = vector_of(stream, dtype, 2, (number[]){1, tenth}),
                           c = vector_of(stream, dtype, 1, (number[]){0}),
                           one = uni20_select(x, 0, 0);
        uni20_batch *batch =
            plan_one(stream, matrix_in(c, 0, 1, 1),
                     uni20_view(x.buffer, dtype, 0, EXTENTS(1, DEPTH), INT64S(0, 0)),
                     uni20_view(x.buffer, dtype, 1, EXTENTS(DEPTH, 1), INT64S(0, 0)));
        CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, &one, x.buffer, x.buffer, 0));
        CHECK_OK(uni20_batch_destroy(batch));
        number sum;
        read_numbers(&sum, stream, c);
        const long double error = magnitude_of(sum / DEPTH / tenth - 1) / epsilon_of(dtype);
        if (!(error < (uni20_dtype_real(dtype) == UNI20_F32 ? 64 : 1024)))
            FAIL("the %s sum is off by %Lg epsilons", uni20_dtype_name(dtype), error);
    }
}

/* Each term is deep enough to be worth a call of BLAS. */
TEST_IF(needs_linalg, a_sum_of_many_terms_keeps_its_digits)
{
    enum {
        TERMS = 8000,
        DEPTH = 160
    };
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(DEPTH)),
                       c = counting_tensor(stream, UNI20_F32, EXTENTS(1));
    CHECK_OK(uni20_fill(stream, x, 0.3F));
    static int64_t extents[TERMS][3], offsets[TERMS];
    for (int i = 0; i < TERMS; ++i)
        memcpy(extents[i], INT64S(1, 1, DEPTH), sizeof extents[i]);
    const uni20_block_table to = {.buffer = c.buffer, .offsets = offsets},
                            from = {.buffer = x.buffer, .offsets = offsets};
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create_products(&batch, stream, UNI20_F32, TERMS, extents[0], NULL, &to,
                                         &from, &from));
    CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, 1, x.buffer, x.buffer, 0));
    CHECK_OK(uni20_batch_destroy(batch));
    number sum;
    read_numbers(&sum, stream, c);
    CHECK(magnitude_of(sum / TERMS / DEPTH / 0.3F / 0.3F - 1) < 64 * epsilon_of(UNI20_F32));
}

TEST_IF(needs_linalg, a_real_beta_acts_on_each_part)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = counting_tensor(stream, UNI20_C128, EXTENTS(1, 1)),
                       x = counting_tensor(stream, UNI20_C128, EXTENTS(1, 1));
    CHECK_OK(uni20_fill(stream, x, (&(uni20_c128){1, 1})));
    CHECK_OK(uni20_fill(stream, c, (&(uni20_c128){INFINITY, 3})));
    uni20_batch *batch = plan_one(stream, c, x, x);
    CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, 1, x.buffer, x.buffer, 2));
    CHECK_OK(uni20_batch_destroy(batch));
    uni20_c128 got;
    CHECK_OK(uni20_download(stream, &got, c));
    CHECK(got.re == INFINITY && got.im == 8);
}

TEST_IF(needs_linalg, an_empty_list_or_output_does_nothing)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = square(stream), x = square(stream);
    uni20_batch *batches[] = {NULL,
                              plan_one(stream, matrix_in(c, 0, 0, 2), matrix_in(x, 0, 0, 2), x)};
    CHECK_OK(uni20_batch_create_gemm(&batches[0], stream, 0, NULL, NULL, NULL));
    for (int i = 0; i < COUNT_OF(batches); ++i) {
        CHECK_OK(uni20_batch_gemm(stream, batches[i], c.buffer, 1, x.buffer, x.buffer, 0));
        CHECK_OK(uni20_batch_destroy(batches[i]));
    }
    CHECK(view_holds(stream, c, NUMBERS(0, 1, 2, 3)));
}

/* The outputs are the columns of a matrix, so they all interleave, and each has two terms. */
TEST_IF(needs_linalg, a_list_may_have_a_hundred_thousand_terms)
{
    enum {
        OUTPUTS = 50000,
        TERMS = 2 * OUTPUTS
    };
    uni20_stream *stream = test_stream();
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(2, OUTPUTS)),
                       x = counting_tensor(stream, UNI20_F64, EXTENTS(2, 1));
    uni20_tensor *views = calloc(TERMS, sizeof *views), *ones = calloc(TERMS, sizeof *ones);
    double *values = calloc(TERMS, sizeof *values);
    for (int i = 0; i < TERMS; ++i) {
        views[i] = uni20_view(c.buffer, c.dtype, i % OUTPUTS, EXTENTS(2, 1), INT64S(OUTPUTS, i));
        ones[i] = matrix_in(x, 1, 1, 1);
    }
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create_gemm(&batch, stream, TERMS, views, views, ones));
    CHECK_OK(uni20_batch_gemm(stream, batch, c.buffer, 1, c.buffer, x.buffer, 1));
    CHECK_OK(uni20_download(stream, values, c));
    for (int i = 0; i < TERMS && !tap_failed(); ++i)
        CHECK_EQ(values[i], 3 * i);
    CHECK_OK(uni20_batch_destroy(batch));
    free(values);
    free(ones);
    free(views);
}

/* One output is for the tiles, and one for BLAS. */
TEST_IF(needs_linalg, a_run_can_be_recorded_and_outlives_its_plan_on_the_automatic_stream)
{
    enum {
        DEEP = 20000
    };
    uni20_stream *stream = test_stream(), *recorder = NULL, *automatic = NULL;
    const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(2)),
                       x = counting_tensor(stream, UNI20_F64, EXTENTS(DEEP));
    uni20_batch *batch = NULL;
    uni20_graph *graph = NULL;
    CHECK_OK(uni20_fill(stream, x, &(double){1}));
    CHECK_OK(uni20_batch_create_gemm(&batch, stream, 2,
                                     LIST(matrix_in(c, 0, 1, 1), matrix_in(c, 1, 1, 1)),
                                     LIST(matrix_in(x, 0, 1, 3), matrix_in(x, 0, 1, DEEP)),
                                     LIST(matrix_in(x, 0, 3, 1), matrix_in(x, 0, DEEP, 1))));
    CHECK_OK(uni20_stream_create_automatic(&automatic, test_device()));
    CHECK_OK(uni20_batch_gemm(automatic, batch, c.buffer, 1, x.buffer, x.buffer, 0));
    CHECK_OK(uni20_graph_begin(&graph, &recorder, test_device()));
    CHECK_OK(uni20_batch_gemm(recorder, batch, c.buffer, 1, x.buffer, x.buffer, 2));
    CHECK_OK(uni20_graph_end(graph));
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(view_holds(stream, c, NUMBERS(3, DEEP)));
    for (int i = 0; i < 2; ++i)
        CHECK_OK(uni20_graph_replay(automatic, graph));
    CHECK(view_holds(stream, c, NUMBERS(7 * 3, 7 * DEEP)));
    CHECK_OK(uni20_graph_destroy(graph));
    CHECK_OK(uni20_stream_destroy(automatic));
}

TEST_IF(needs_linalg, a_run_leases_only_the_parts_that_it_reaches)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(4));
    uni20_buffer parts[4];
    CHECK_OK(uni20_buffer_partition(parts, x.buffer, 4, NULL, INT64S(1, 1, 1, 1)));
    uni20_batch *batch =
        plan_one(stream, matrix_in(x, 0, 1, 1), matrix_in(x, 2, 1, 1), matrix_in(x, 3, 1, 1));
    for (int i = 0; i < 8; ++i) {
        uni20_access held;
        CHECK_OK(i < 4 ? uni20_acquire_buffer_write_access_sync(&held, parts[i])
                       : uni20_acquire_buffer_read_access_sync(&held, parts[i - 4]));
        CHECK_STATUS(uni20_batch_gemm(stream, batch, x.buffer, 1, x.buffer, x.buffer, 1),
                     i == 1 || i > 4 ? UNI20_OK : UNI20_ERROR_BUSY);
        CHECK_OK(uni20_release(&held));
    }
    CHECK_OK(uni20_batch_destroy(batch));
    CHECK(view_holds(stream, x, NUMBERS(4 * 6, 1, 2, 3)));
}

TEST_IF(needs_linalg, planning_names_the_term_that_is_wrong)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = square(stream), x = square(stream), row = matrix_in(x, 0, 1, 2);
    const uni20_tensor single = counting_tensor(stream, UNI20_F32, EXTENTS(2, 2));
    const uni20_tensor *cs = LIST(c, c, c), *xs = LIST(x, x, x);
    uni20_batch *batch = NULL;
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 3, LIST(c, c, uni20_transpose(c)), xs, xs),
                UNI20_ERROR_OVERLAP, "c[0] and c[2] overlap");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 2, LIST(c, matrix_in(c, 0, 1, 2)),
                                        LIST(x, row), xs),
                UNI20_ERROR_OVERLAP, "c[0] and c[1] overlap");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 2, cs, LIST(x, row), xs), UNI20_ERROR_SHAPE,
                "a[1], (1, 2)");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 1, cs, xs, &row), UNI20_ERROR_SHAPE,
                "b[0], (1, 2)");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 1, cs, xs, LIST(uni20_transpose(row))),
                UNI20_ERROR_SHAPE, "b[0], (2, 1)");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 2, cs, xs, LIST(x, uni20_select(x, 0, 0))),
                UNI20_ERROR_RANK, "b[1] has rank 1");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 1, cs, xs, &single), UNI20_ERROR_DTYPE,
                "b[0]");
    CHECK_FAILS(uni20_batch_create_gemm(&batch, stream, 2, cs, xs, LIST(x, c)),
                UNI20_ERROR_INVALID_ARGUMENT, "b[1] is not in the same buffer");
    CHECK_NULL(uni20_batch_create_gemm(&batch, stream, 1, NULL, xs, xs), "c");
    CHECK_NULL(uni20_batch_create_gemm(&batch, stream, 1, cs, NULL, xs), "a");
    CHECK_NULL(uni20_batch_create_gemm(&batch, stream, 1, cs, xs, NULL), "b");
    CHECK_NULL(uni20_batch_create_gemm(&batch, NULL, 1, cs, xs, xs), "stream");
    CHECK_PTR(batch, NULL);
}

TEST_IF(needs_linalg, a_refused_run_names_the_cause_and_changes_nothing)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = square(stream), x = square(stream),
                       three = counting_tensor(stream, UNI20_F64, EXTENTS(3));
    const uni20_buffer to = c.buffer, from = x.buffer;
    uni20_batch *products = plan_one(stream, c, x, x), *pairs = NULL;
    CHECK_OK(uni20_batch_create(&pairs, stream, 1, &c, &x));
    CHECK_FAILS(uni20_batch_gemm(stream, pairs, to, 1, from, from, 0), UNI20_ERROR_INVALID_ARGUMENT,
                "uni20_batch_create_gemm()");
    CHECK_FAILS(uni20_batch_copy(stream, products, to, from), UNI20_ERROR_INVALID_ARGUMENT,
                "planned for products");
    CHECK_FAILS(uni20_batch_norm(stream, products, uni20_select(three, 0, 0), to),
                UNI20_ERROR_INVALID_ARGUMENT, "planned for products");
    CHECK_FAILS(uni20_batch_gemm(stream, products, to, 1, to, three.buffer, 0),
                UNI20_ERROR_OUT_OF_BOUNDS, "b has 24 bytes");
    CHECK_FAILS(uni20_batch_gemm(stream, products, to, uni20_host_scalar(0, 1), from, from, 0),
                UNI20_ERROR_DTYPE, "alpha");
    CHECK_FAILS(uni20_batch_gemm(stream, products, to, 1, from, from, &three), UNI20_ERROR_RANK,
                "beta");
    CHECK_NULL(uni20_batch_gemm(stream, NULL, to, 1, from, from, 0), "batch");
    CHECK_NULL(uni20_batch_gemm(NULL, products, to, 1, from, from, 0), "stream");
    CHECK(view_holds(stream, c, NUMBERS(0, 1, 2, 3)));
    CHECK_OK(uni20_batch_destroy(products));
    CHECK_OK(uni20_batch_destroy(pairs));
}
