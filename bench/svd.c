/* Thin SVDs of large matrices: random ones beside PyTorch's, and truncated ones beside whole ones.
 */
#include <math.h>
#include <stdlib.h>

#include "bench/factors.h"

static const int sizes[] = {1024, 2048};
static const uni20_dtype dtypes[] = {UNI20_F64, UNI20_C128};

static bench_factors *square(uni20_stream *stream, uni20_dtype dtype, int64_t n)
{
    return bench_factors_create(stream, dtype, &(bench_sectors){1, {{n, n}}}, false);
}

/* The matrix is scaled to a norm of about 1, which the check expects. */
static double time_ours(uni20_stream *stream, uni20_dtype dtype, int64_t n)
{
    bench_factors *f = square(stream, dtype, n);
    BENCH_OK(uni20_random_normal(stream, f->a[0], 1));
    BENCH_OK(uni20_scale(stream, f->a[0], 1 / (double)n, f->a[0]));
    bench_task task = {.run = bench_run_svd, .context = f};
    bench_compare(&task, 1, (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = 3});
    bench_factors_check(f, bench_run_svd);
    bench_factors_destroy(f);
    return task.seconds;
}

/* Gives PyTorch's best time over ours, or a NaN if there is no PyTorch. */
static double compare(bench_torch *torch, uni20_stream *stream, uni20_dtype dtype, int size)
{
    const char *type = uni20_dtype_name(dtype);
    const double gesvd = torch ? bench_torch_ask(torch, "gesvd %s %d", type, size) : NAN;
    const double gesvdj = torch ? bench_torch_ask(torch, "gesvdj %s %d", type, size) : NAN;
    const double ours = time_ours(stream, dtype, size);
    bench_note("svd %d %-4s  ours %6.1f ms, PyTorch's gesvd %6.1f ms and gesvdj %6.1f ms", size,
               type, 1e3 * ours, 1e3 * gesvd, 1e3 * gesvdj);
    return fmin(gesvd, gesvdj) / ours;
}

void bench_svd(const bench_setup *setup)
{
    bench_torch *torch = bench_torch_start("svd_torch.py");
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    double lowest = INFINITY;
    for (size_t n = 0; n < sizeof sizes / sizeof sizes[0]; ++n)
        for (size_t i = 0; i < sizeof dtypes / sizeof dtypes[0]; ++i)
            lowest = fmin(lowest, compare(torch, stream, dtypes[i], sizes[n]));
    BENCH_OK(uni20_stream_destroy(stream));
    if (torch)
        bench_report("svd_large", lowest);
    bench_torch_stop(torch);
}

/* Gives the time to keep half over that of the whole SVD. The outputs have room for that half. */
static double truncated_cost(uni20_stream *stream, uni20_dtype dtype, int64_t n)
{
    bench_factors *whole = square(stream, dtype, n), *half = bench_allocate(1, sizeof *half);
    *half = *whole;
    half->left[0] = uni20_slice(whole->left[0], 1, 0, n / 2, 1);
    half->values[0] = uni20_slice(whole->values[0], 0, 0, n / 2, 1);
    half->right[0] = uni20_slice(whole->right[0], 0, 0, n / 2, 1);
    bench_task tasks[] = {{.run = bench_run_svd, .context = whole},
                          {.run = bench_run_svd_truncated, .context = half}};
    bench_compare(tasks, 2,
                  (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = n > 2048 ? 1 : 3});
    bench_factors_check(whole, bench_run_svd);
    bench_note("svd %4d %-4s  whole %7.2f ms, keeping half %7.2f ms", (int)n,
               uni20_dtype_name(dtype), 1e3 * tasks[0].seconds, 1e3 * tasks[1].seconds);
    free(half);
    bench_factors_destroy(whole);
    return tasks[1].seconds / tasks[0].seconds;
}

void bench_svd_truncated(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    double highest = 0;
    for (int64_t n = 256; n <= 4096; n *= 2)
        for (size_t i = 0; i < sizeof dtypes / sizeof dtypes[0]; ++i)
            highest = fmax(highest, truncated_cost(stream, dtypes[i], n));
    BENCH_OK(uni20_stream_destroy(stream));
    bench_report("svd_truncated_cost", highest);
}
