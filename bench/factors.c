#include "bench/factors.h"

#include <math.h>
#include <stdlib.h>

static uni20_tensor create(uni20_stream *stream, uni20_dtype dtype, int rank, int64_t m, int64_t n)
{
    uni20_tensor made;
    BENCH_OK(uni20_tensor_create(&made, stream, dtype, rank, (int64_t[]){m, n}, UNI20_ROW_MAJOR));
    return made;
}

static void make_isometry(uni20_stream *stream, uni20_tensor q, uint64_t seed)
{
    uni20_tensor r = create(stream, q.dtype, 2, q.extents[1], q.extents[1]);
    BENCH_OK(uni20_random_normal(stream, q, seed));
    BENCH_OK(uni20_qr(stream, q, r, q));
    BENCH_OK(uni20_tensor_destroy(&r));
}

static void grade(const bench_factors *list, int i, bool hermitian)
{
    uni20_stream *stream = list->stream;
    const int64_t k = list->values[i].extents[0];
    double *values = bench_allocate((size_t)k, sizeof *values);
    for (int64_t j = 0; j < k; ++j)
        values[j] = pow(1e-12, sqrt((double)j / (double)k));
    BENCH_OK(uni20_upload(stream, list->values[i], values));
    free(values);
    make_isometry(stream, list->left[i], 2 * (uint64_t)i + 1);
    if (hermitian)
        BENCH_OK(uni20_copy(stream, list->right[i], uni20_adjoint(list->left[i])));
    else
        make_isometry(stream, uni20_transpose(list->right[i]), 2 * (uint64_t)i + 2);
    BENCH_OK(uni20_multiply_real(stream, list->left[i], list->left[i], list->values[i]));
    BENCH_OK(uni20_gemm(stream, list->a[i], 1, list->left[i], list->right[i], 0));
}

bench_factors *bench_factors_create(uni20_stream *stream, uni20_dtype dtype,
                                    const bench_sectors *sizes, bool hermitian)
{
    bench_factors *list = bench_allocate(1, sizeof *list);
    list->stream = stream;
    list->count = sizes->count;
    int64_t total = 0;
    for (int i = 0; i < list->count; ++i) {
        const int64_t *extents = sizes->extents[i], k = extents[extents[1] < extents[0]];
        const int64_t m = hermitian ? k : extents[0], n = hermitian ? k : extents[1];
        list->a[i] = create(stream, dtype, 2, m, n);
        list->left[i] = create(stream, dtype, 2, m, k);
        list->values[i] = create(stream, UNI20_F64, 1, k, 0);
        list->right[i] = create(stream, dtype, 2, k, n);
        grade(list, i, hermitian);
        total += k;
    }
    list->half = (uni20_truncation){.struct_size = sizeof list->half, .max_rank = (total + 1) / 2};
    return list;
}

void bench_factors_destroy(bench_factors *list)
{
    uni20_tensor *const arrays[] = {list->a, list->left, list->values, list->right};
    for (size_t t = 0; t < sizeof arrays / sizeof *arrays; ++t)
        for (int i = 0; i < list->count; ++i)
            BENCH_OK(uni20_tensor_destroy(&arrays[t][i]));
    free(list);
}

void bench_run_eigh(void *list)
{
    const bench_factors *f = list;
    BENCH_OK(uni20_ragged_eigh(f->stream, f->count, f->values, f->left, NULL, f->a));
}

void bench_run_qr(void *list)
{
    const bench_factors *f = list;
    BENCH_OK(uni20_ragged_qr(f->stream, f->count, f->left, f->right, NULL, f->a));
}

void bench_run_svd(void *list)
{
    const bench_factors *f = list;
    BENCH_OK(uni20_ragged_svd(f->stream, f->count, f->left, f->values, f->right, NULL, f->a, NULL));
}

void bench_run_svd_truncated(void *list)
{
    bench_factors *f = list;
    BENCH_OK(uni20_ragged_svd_truncated(f->stream, f->count, f->left, f->values, f->right, f->ranks,
                                        &f->discarded_weight, NULL, f->a, &f->half, NULL));
}

void bench_run_split(void *list)
{
    bench_factors *f = list;
    const uni20_split_options options = {sizeof options, UNI20_LEFT, UNI20_SPLIT_DENSITY_MATRIX};
    BENCH_OK(uni20_ragged_split(f->stream, f->count, f->left, f->values, f->right, f->ranks,
                                &f->discarded_weight, NULL, f->a, &f->half, &options));
}

/* The norm of `expected` less x y. Destroys `expected`. */
static double distance(uni20_stream *stream, uni20_tensor expected, uni20_tensor x, uni20_tensor y)
{
    double norm;
    BENCH_OK(uni20_gemm(stream, expected, -1, x, y, 1));
    BENCH_OK(uni20_norm_to_host(stream, &norm, expected));
    BENCH_OK(uni20_tensor_destroy(&expected));
    return norm;
}

static double loss_of_orthonormality(uni20_stream *stream, uni20_tensor x)
{
    const uni20_tensor identity = create(stream, x.dtype, 2, x.extents[1], x.extents[1]);
    BENCH_OK(uni20_identity(stream, identity));
    return distance(stream, identity, uni20_adjoint(x), x);
}

/* A split's values are graded, so what it drops is below the first value that it drops. */
void bench_factors_check(bench_factors *list, void (*run)(void *list))
{
    run(list);
    uni20_stream *stream = list->stream;
    for (int i = 0; i < list->count; ++i) {
        const uni20_tensor a = list->a[i];
        const int64_t k = list->values[i].extents[0];
        const int64_t kept = run == bench_run_split ? list->ranks[i] : k;
        const uni20_tensor left = uni20_slice(list->left[i], 1, 0, kept, 1);
        const bool svd = run == bench_run_svd || run == bench_run_svd_truncated;
        double skew = loss_of_orthonormality(stream, left);
        if (svd)
            skew += loss_of_orthonormality(stream, uni20_adjoint(list->right[i]));
        if (run == bench_run_eigh)
            BENCH_OK(uni20_copy(stream, list->right[i], uni20_adjoint(left)));
        if (svd || run == bench_run_eigh)
            BENCH_OK(uni20_multiply_real(stream, left, left, list->values[i]));
        const uni20_tensor copy = create(stream, a.dtype, 2, a.extents[0], a.extents[1]);
        BENCH_OK(uni20_copy(stream, copy, a));
        const double residual = distance(stream, copy, list->left[i], list->right[i]);
        const double dropped =
            kept < k ? sqrt((double)k) * (pow(1e-12, sqrt((double)kept / (double)k)) + 3e-8) : 0;
        if (!(skew < 1e-11 && residual < dropped + 1e-12))
            bench_fail(
                "the factors of matrix %d have a residual of %g, and are %g from orthonormal", i,
                residual, skew);
    }
}
