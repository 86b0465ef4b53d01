/* Thin SVDs of large random matrices, beside PyTorch's. */
#include <math.h>
#include <stdlib.h>

#include "bench/harness.h"

static const int sizes[] = {1024, 2048};
static const uni20_dtype dtypes[] = {UNI20_F64, UNI20_C128};

typedef struct problem {
    uni20_stream *stream;
    uni20_tensor a, u, s, vh;
} problem;

static uni20_tensor create(uni20_stream *stream, uni20_dtype dtype, int rank, int64_t n)
{
    uni20_tensor made;
    BENCH_OK(uni20_tensor_create(&made, stream, dtype, rank, (int64_t[]){n, n}, UNI20_ROW_MAJOR));
    return made;
}

static void run_svd(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_svd(p->stream, p->u, p->s, p->vh, p->a, NULL));
}

static double norm_of(uni20_stream *stream, uni20_tensor x)
{
    double norm;
    BENCH_OK(uni20_norm_to_host(stream, &norm, x));
    return norm;
}

/* Of the columns of a square matrix. */
static double loss_of_orthonormality(uni20_stream *stream, uni20_tensor x)
{
    uni20_tensor gram = create(stream, x.dtype, 2, x.extents[0]);
    BENCH_OK(uni20_identity(stream, gram));
    BENCH_OK(uni20_gemm(stream, gram, -1, uni20_adjoint(x), x, 1));
    const double loss = norm_of(stream, gram) / sqrt((double)x.extents[0]);
    BENCH_OK(uni20_tensor_destroy(&gram));
    return loss;
}

/* Uses up the input and the factors. */
static void check(const problem *p)
{
    const double norm = norm_of(p->stream, p->a);
    const double left = loss_of_orthonormality(p->stream, p->u);
    const double right = loss_of_orthonormality(p->stream, p->vh);
    BENCH_OK(uni20_multiply_real(p->stream, p->u, p->u, p->s));
    BENCH_OK(uni20_gemm(p->stream, p->a, -1, p->u, p->vh, 1));
    const double residual = norm_of(p->stream, p->a) / norm;
    if (!(residual + left + right < 1e-11))
        bench_fail("the SVD has a residual of %g, and its factors are %g and %g from orthonormal",
                   residual, left, right);
}

static double time_ours(uni20_stream *stream, uni20_dtype dtype, int64_t n)
{
    problem p = {stream, create(stream, dtype, 2, n), create(stream, dtype, 2, n),
                 create(stream, uni20_dtype_real(dtype), 1, n), create(stream, dtype, 2, n)};
    BENCH_OK(uni20_random_normal(stream, p.a, 1));
    bench_task task = {.run = run_svd, .context = &p};
    bench_compare(&task, 1, (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = 3});
    check(&p);
    uni20_tensor *const tensors[] = {&p.a, &p.u, &p.s, &p.vh};
    for (size_t i = 0; i < sizeof tensors / sizeof tensors[0]; ++i)
        BENCH_OK(uni20_tensor_destroy(tensors[i]));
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
