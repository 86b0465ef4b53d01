/* The leading triplets of a large matrix with falling values, beside its whole SVD. */
#include <math.h>

#include "bench/harness.h"

enum {
    SIDE = 4096,
    WANTED = 128,
    ABOVE_ROUNDING = 400 /* later values are below 1e-18, so the matrix is the same without them */
};

static const double ratio = 0.9, tolerance = 1e-10;

typedef struct problem {
    uni20_stream *stream;
    uni20_tensor a, u, s, vh;
    double residual;
    int64_t iterations;
} problem;

static uni20_tensor create(uni20_stream *stream, int rank, int64_t rows, int64_t columns)
{
    uni20_tensor made;
    BENCH_OK(uni20_tensor_create(&made, stream, UNI20_F64, rank, (int64_t[]){rows, columns},
                                 UNI20_ROW_MAJOR));
    return made;
}

static problem with_room_for(uni20_stream *stream, uni20_tensor a, int64_t count)
{
    return (problem){.stream = stream,
                     .a = a,
                     .u = create(stream, 2, SIDE, count),
                     .s = create(stream, 1, count, 0),
                     .vh = create(stream, 2, count, SIDE)};
}

static void destroy_factors(problem *p)
{
    BENCH_OK(uni20_tensor_destroy(&p->u));
    BENCH_OK(uni20_tensor_destroy(&p->s));
    BENCH_OK(uni20_tensor_destroy(&p->vh));
}

static void randomize_columns(uni20_stream *stream, uni20_tensor q, uint64_t seed)
{
    uni20_tensor r = create(stream, 2, q.extents[1], q.extents[1]);
    BENCH_OK(uni20_random_normal(stream, q, seed));
    BENCH_OK(uni20_qr(stream, q, r, q));
    BENCH_OK(uni20_tensor_destroy(&r));
}

static void fill(uni20_stream *stream, uni20_tensor a)
{
    problem p = with_room_for(stream, a, ABOVE_ROUNDING);
    double values[ABOVE_ROUNDING];
    for (int i = 0; i < ABOVE_ROUNDING; ++i)
        values[i] = pow(ratio, i);
    BENCH_OK(uni20_upload(stream, p.s, values));
    randomize_columns(stream, p.u, 1);
    randomize_columns(stream, uni20_transpose(p.vh), 2);
    BENCH_OK(uni20_multiply_real(stream, p.u, p.u, p.s));
    BENCH_OK(uni20_gemm(stream, a, 1, p.u, p.vh, 0));
    destroy_factors(&p);
}

static void run_low_rank(void *context)
{
    problem *p = context;
    const uni20_low_rank_options options = {sizeof options, .tolerance = tolerance};
    BENCH_OK(uni20_svd_low_rank(p->stream, p->u, p->s, p->vh, &p->residual, &p->iterations, p->a,
                                &options));
}

static void run_whole(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_svd(p->stream, p->u, p->s, p->vh, p->a, NULL));
}

/* The norm of a y - x diag(s). */
static double residual_of(const problem *p, uni20_tensor a, uni20_tensor y, uni20_tensor x)
{
    uni20_tensor rest = create(p->stream, 2, SIDE, WANTED);
    double norm;
    BENCH_OK(uni20_multiply_real(p->stream, rest, x, p->s));
    BENCH_OK(uni20_gemm(p->stream, rest, 1, a, y, -1));
    BENCH_OK(uni20_norm_to_host(p->stream, &norm, rest));
    BENCH_OK(uni20_tensor_destroy(&rest));
    return norm;
}

static void check(const problem *p)
{
    double values[WANTED];
    BENCH_OK(uni20_download(p->stream, values, p->s));
    for (int i = 0; i < WANTED; ++i)
        if (!(fabs(values[i] - pow(ratio, i)) <= tolerance))
            bench_fail("value %d of the low-rank SVD is %.17g", i, values[i]);
    const uni20_tensor v = uni20_transpose(p->vh);
    const double residual =
        residual_of(p, p->a, v, p->u) + residual_of(p, uni20_transpose(p->a), p->u, v);
    if (!(residual <= tolerance))
        bench_fail("the low-rank SVD has a residual of %g", residual);
}

void bench_low_rank(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    uni20_tensor a = create(stream, 2, SIDE, SIDE);
    fill(stream, a);
    problem low = with_room_for(stream, a, WANTED), whole = with_room_for(stream, a, SIDE);
    bench_task tasks[] = {{.run = run_low_rank, .context = &low},
                          {.run = run_whole, .context = &whole}};
    bench_compare(tasks, 2, (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = 3});
    check(&low);
    bench_note("svd %d f64  %d triplets %.2f ms (%d iterations, residual %.1e), all %.1f ms", SIDE,
               WANTED, 1e3 * tasks[0].seconds, (int)low.iterations, low.residual,
               1e3 * tasks[1].seconds);
    bench_report("svd_low_rank", tasks[1].seconds / tasks[0].seconds);
    destroy_factors(&low);
    destroy_factors(&whole);
    BENCH_OK(uni20_tensor_destroy(&a));
    BENCH_OK(uni20_stream_destroy(stream));
}
