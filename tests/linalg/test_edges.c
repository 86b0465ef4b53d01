/* Linear algebra at the edges of its range: tiny entries, long sums and extreme shapes. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "einsum.h"
#include "sectors.h"
#include "tests/support/numbers.h"

static uni20_tensor scalar_of(uni20_stream *stream, uni20_dtype dtype, number value)
{
    return uni20_select(vector_of(stream, dtype, 1, &value), 0, 0);
}

/* diag(large, ..., large, small) */
static uni20_tensor graded_diagonal(uni20_stream *stream, uni20_dtype dtype, int64_t n,
                                    double large, double small)
{
    const matrix a = {n, n, test_allocate((size_t)(n * n) * sizeof *a.at)};
    for (int64_t i = 0; i < n; ++i)
        a.at[i * n + i] = i + 1 < n ? large : small;
    return tensor_from(stream, dtype, a);
}

static void check_least_value(const factorization *f, double want)
{
    const matrix got = matrix_download(f->stream, f->method == QR ? f->right : f->values);
    const double least = creal(got.at[f->method == EIGH ? 0 : got.rows * got.columns - 1]);
    if (!(fabs(least / want - 1) < 1e-6))
        FAIL("method %d, %s, side %d: the least value is %g, not %g", f->method,
             uni20_dtype_name(f->a.dtype), (int)f->a.extents[0], least, want);
    free(got.at);
}

TEST_IF(needs_linalg, an_entry_far_below_the_largest_is_kept)
{
    static const double pairs[][3][2] = {{{1e30, 1e-30}, {1, 1e-10}, {1, 1e-20}},
                                         {{1e200, 1e-200}, {1, 1e-120}, {1, 1e-230}}};
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
        for (method how = SVD; how <= QR; ++how)
            for (int i = 0; i < COUNT_OF(*pairs); ++i) {
                const double *pair = pairs[uni20_dtype_real(dtype) == UNI20_F64][i];
                sectors *list = sectors_start(stream, how);
                /* From a side of 26, LAPACK's gesdd raises small values to epsilon times the
                 * largest. */
                for (int64_t n = 2; n <= 50; n += how == SVD ? 49 : 48) {
                    const factorization *f =
                        sectors_add(list, graded_diagonal(stream, dtype, n, pair[0], pair[1]));
                    CHECK_OK(factorization_run(f));
                    check_least_value(f, pair[1]);
                }
                sectors_add(list, graded_diagonal(stream, dtype, 20, pair[0], pair[1]));
                CHECK_OK(sectors_run(list));
                for (int k = 0; k < list->count; ++k)
                    check_least_value(&list->each[k], pair[1]);
            }
}

TEST_IF(needs_linalg, a_list_with_a_matrix_past_the_limit_is_refused_whole)
{
    uni20_stream *stream = test_stream();
    sectors *list = sectors_start(stream, SVD);
    const uni20_truncation limits = {.struct_size = sizeof limits};
    list->limits = &limits;
    sectors_add(list, counting_tensor(stream, UNI20_F32, EXTENTS(3, 3)));
    factorization *huge = sectors_add(list, counting_tensor(stream, UNI20_F32, EXTENTS(1, 1)));
    const int64_t side = INT64_C(1) << 15;
    huge->a = uni20_broadcast(huge->a, EXTENTS(side, side));
    huge->left = counting_tensor(stream, UNI20_F32, EXTENTS(side, 1));
    huge->right = counting_tensor(stream, UNI20_F32, EXTENTS(1, side));
    CHECK_FAILS(sectors_run(list), UNI20_ERROR_OVERFLOW, "a[1] has");
    CHECK(factorization_is_untouched(&list->each[0]));
}

TEST_IF(needs_linalg, the_qr_of_a_very_wide_matrix_takes_memory_in_proportion)
{
    const int64_t n = INT64_C(1) << (test_on_gpu() ? 24 : 16), bytes = 4 * n * 8;
    uni20_stream *stream = test_stream();
    uni20_tensor a, r;
    CHECK_OK(uni20_tensor_create(&a, stream, UNI20_F64, EXTENTS(4, n), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&r, stream, UNI20_F64, EXTENTS(4, n), UNI20_ROW_MAJOR));
    const uni20_tensor q = counting_tensor(stream, UNI20_F64, EXTENTS(4, 4));
    CHECK_OK(uni20_random_normal(stream, a, 1));
    CHECK_OK(uni20_qr(stream, q, r, a));
    CHECK(test_counters().bytes_peak <= 8 * bytes + (test_on_gpu() ? 64 << 20 : 0));
    double error = NAN;
    CHECK_OK(uni20_gemm(stream, a, -1, q, r, 1));
    CHECK_OK(uni20_max_abs_to_host(stream, &error, a));
    CHECK(error < 100 * DBL_EPSILON);
    CHECK_OK(uni20_tensor_destroy(&a));
    CHECK_OK(uni20_tensor_destroy(&r));
}

/* Every element of (rows, depth) tenths times (depth, rows) ones is depth tenths. */
static void check_long_sum(uni20_dtype dtype, int64_t rows, int64_t depth, double epsilons)
{
    uni20_stream *stream = test_stream();
    uni20_tensor a, b;
    CHECK_OK(uni20_tensor_create(&a, stream, dtype, EXTENTS(rows, depth), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&b, stream, dtype, EXTENTS(depth, rows), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_fill(stream, a, 0.1));
    CHECK_OK(uni20_fill(stream, b, 1));
    const uni20_tensor c = counting_tensor(stream, dtype, EXTENTS(rows, rows));
    CHECK_OK(uni20_fill(stream, c, (double)depth));
    CHECK_OK(uni20_gemm(stream, c, 2, a, b, 0.25));
    const bool single = uni20_dtype_real(dtype) == UNI20_F32;
    const double want = (2 * (single ? (double)0.1F : 0.1) + 0.25) * (double)depth;
    const matrix got = matrix_download(stream, c);
    for (int64_t i = 0; i < rows * rows; ++i)
        if (!(cabs(got.at[i] / want - 1) <= epsilons * (single ? FLT_EPSILON : DBL_EPSILON)))
            FAIL("%s, %d rows: off by %g", uni20_dtype_name(dtype), (int)rows,
                 cabs(got.at[i] / want - 1));
    free(got.at);
    CHECK_OK(uni20_tensor_destroy(&a));
    CHECK_OK(uni20_tensor_destroy(&b));
}

TEST_IF(needs_linalg, a_contraction_to_one_element_is_as_accurate_as_a_dot)
{
    check_long_sum(UNI20_F32, 1, INT64_C(1) << 24, 2);
    check_long_sum(UNI20_C128, 1, INT64_C(1) << 20, 8);
}

/* The bound is that of one run of terms, and the depths are far beyond it. */
TEST_IF(needs_linalg, a_deep_product_in_single_precision_is_as_accurate_as_a_shallow_one)
{
    check_long_sum(UNI20_F32, 2, INT64_C(1) << 22, 100);
    check_long_sum(UNI20_C64, 3, (INT64_C(1) << 20) + 5, 100);
    force_method(test_on_gpu() ? UNI20__GATHER : UNI20__BLAS, NULL, NULL);
    check_long_sum(UNI20_F32, 2, INT64_C(1) << 22, 100);
    force_method(UNI20__NOTHING, NULL, NULL);
}

static const char *needs_a_large_gpu(void)
{
    uni20_device_properties properties = {.struct_size = sizeof properties};
    CHECK_OK(uni20_device_get_properties(&properties, test_device()));
    return needs_gpu() || properties.memory_bytes < INT64_C(48) << 30 ? "needs a GPU with 48 GB"
                                                                      : NULL;
}

/* With cuBLAS's 64-bit kernels the first would run into the limit on a test's time. */
TEST_IF(needs_a_large_gpu, a_sum_of_over_two_billion_terms_is_right)
{
    check_long_sum(UNI20_F32, 1, (INT64_C(1) << 31) + 64, 2);
    check_long_sum(UNI20_F32, 2, (INT64_C(1) << 31) + 64, 100);
    force_method(UNI20__BLAS, NULL, NULL);
    check_long_sum(UNI20_F32, 2, (INT64_C(1) << 31) + 64, 1e6);
    force_method(UNI20__NOTHING, NULL, NULL);
}

TEST_IF(needs_linalg, real_scalars_leave_an_infinite_part_alone)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor c = scalar_of(stream, UNI20_C128, number_of(INFINITY, 0));
    const uni20_tensor x = scalar_of(stream, UNI20_C128, 2);
    CHECK_OK(uni20_contract(stream, c, 1, x, x, 1, ",->"));
    number got;
    read_numbers(&got, stream, c);
    CHECK(got == number_of(INFINITY, 0));
}
