/* The bandwidth of reductions, beside cudaMemcpy's. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "bench/harness.h"

enum {
    CALLS = 5,
    SAMPLES = 9,
    OPERAND_BYTES = 1 << 30,
    CHECKED_SUMS = 4096 /* of a sum over an axis: the last ones */
};

typedef enum kind {
    NORM,
    DOT,
    DOT_TRANSPOSED,
    SUM_DOWN,  /* over axis 0 */
    SUM_ACROSS /* over axis 1 */
} kind;

/* A row-major matrix with one extent given. The other, which is 0 here, fills an operand. */
typedef struct reduce_case {
    const char *name;
    kind kind;
    int64_t rows, columns;
} reduce_case;

static const reduce_case cases[] = {
    {"norm", NORM, 0, 8192},
    {"dot", DOT, 0, 8192},
    {"dot_transposed", DOT_TRANSPOSED, 0, 8192},
    {"sum down Nx4", SUM_DOWN, 0, 4},
    {"sum down Nx8192", SUM_DOWN, 0, 8192},
    {"sum down 4xN", SUM_DOWN, 4, 0},
    {"sum across Nx4", SUM_ACROSS, 0, 4},
    {"sum across Nx64", SUM_ACROSS, 0, 64},
    {"sum across Nx8192", SUM_ACROSS, 0, 8192},
    {"sum across 4xN", SUM_ACROSS, 4, 0},
};

/* x[i, j] = factor(i) factor(j), and y is the same, so each result follows from sums of factors. */
typedef struct problem {
    reduce_case c;
    uni20_stream *stream;
    uni20_tensor out, x, y;
    void *from, *to; /* for the plain copy */
} problem;

enum {
    PERIOD = 251
};

static double complex factor(const problem *p, int64_t i)
{
    const double re = (double)(1 + i % PERIOD) / 64, im = (double)(i % PERIOD % 7) / 8;
    return uni20_dtype_is_complex(p->x.dtype) ? re + im * I : re;
}

/* The sum of the first factors, each times itself, its conjugate or one. */
static double complex sum_of_factors(const problem *p, int64_t count)
{
    double complex sum = 0;
    for (int64_t i = 0; i < PERIOD && i < count; ++i) {
        const double complex f = factor(p, i);
        const int64_t repeats = (count - i + PERIOD - 1) / PERIOD;
        sum += (double)repeats * f * (p->c.kind == NORM ? conj(f) : p->c.kind < SUM_DOWN ? f : 1);
    }
    return sum;
}

static uni20_tensor create(const problem *p, uni20_dtype dtype, int rank, const int64_t *extents,
                           uni20_order order)
{
    uni20_tensor made;
    BENCH_OK(uni20_tensor_create(&made, p->stream, dtype, rank, extents, order));
    return made;
}

static void fill_operands(problem *p)
{
    const uni20_dtype dtype = p->x.dtype;
    const int64_t rows = p->c.rows, columns = p->c.columns;
    const int64_t extents[] = {(rows > columns ? rows : columns) / PERIOD + 1, PERIOD};
    const bool complex_values = uni20_dtype_is_complex(dtype);
    double values[2 * PERIOD], *next = values;
    for (int i = 0; i < PERIOD; ++i) {
        *next++ = creal(factor(p, i));
        if (complex_values)
            *next++ = cimag(factor(p, i));
    }
    uni20_tensor period =
        create(p, complex_values ? UNI20_C128 : UNI20_F64, 1, extents + 1, UNI20_ROW_MAJOR);
    uni20_tensor factors = create(p, dtype, 2, extents, UNI20_ROW_MAJOR);
    BENCH_OK(uni20_upload(p->stream, period, (void *)values));
    BENCH_OK(uni20_convert(p->stream, factors, period));
    const uni20_tensor down =
        uni20_view(factors.buffer, dtype, 0, 2, (int64_t[]){rows, 1}, (int64_t[]){1, 1});
    const uni20_tensor across = uni20_view(factors.buffer, dtype, 0, 1, &columns, &(int64_t){1});
    BENCH_OK(uni20_multiply(p->stream, p->x, down, across));
    BENCH_OK(uni20_multiply(p->stream, p->y, down, across));
    BENCH_OK(uni20_tensor_destroy(&factors));
    BENCH_OK(uni20_tensor_destroy(&period));
}

static void create_problem(problem *p, uni20_dtype dtype)
{
    reduce_case *c = &p->c;
    const int64_t size = OPERAND_BYTES / uni20_dtype_size(dtype);
    c->rows = c->rows ? c->rows : size / c->columns;
    c->columns = size / c->rows;
    const int64_t extents[] = {c->rows, c->columns};
    p->x = create(p, dtype, 2, extents, UNI20_ROW_MAJOR);
    p->y = create(p, dtype, 2, extents,
                  c->kind == DOT_TRANSPOSED ? UNI20_COLUMN_MAJOR : UNI20_ROW_MAJOR);
    p->out = create(p, c->kind == NORM ? uni20_dtype_real(dtype) : dtype, c->kind >= SUM_DOWN,
                    &extents[c->kind == SUM_DOWN], UNI20_ROW_MAJOR);
    fill_operands(p);
}

static void run_ours(void *context)
{
    const problem *p = context;
    if (p->c.kind == NORM)
        BENCH_OK(uni20_norm(p->stream, p->out, p->x));
    else if (p->c.kind < SUM_DOWN)
        BENCH_OK(uni20_dot(p->stream, p->out, p->x, p->y));
    else
        BENCH_OK(uni20_sum_axes(p->stream, p->out, p->x, 1, &(int){p->c.kind == SUM_ACROSS}));
}

static void run_plain_copy(void *context)
{
    const problem *p = context;
    BENCH_CUDA(cudaMemcpyAsync(p->to, p->from, OPERAND_BYTES, cudaMemcpyDeviceToDevice,
                               uni20_stream_native(p->stream)));
}

static double complex expected(const problem *p, int64_t i)
{
    const double complex down = sum_of_factors(p, p->c.rows);
    const double complex across = sum_of_factors(p, p->c.columns);
    if (p->c.kind >= SUM_DOWN)
        return factor(p, i) * (p->c.kind == SUM_DOWN ? down : across);
    return p->c.kind == NORM ? csqrt(down * across) : down * across;
}

static void check(const problem *p)
{
    static double complex got[CHECKED_SUMS];
    const int64_t size = uni20_tensor_size(p->out);
    const int64_t count = size < CHECKED_SUMS ? size : CHECKED_SUMS;
    uni20_tensor wide = create(p, UNI20_C128, 1, &count, UNI20_ROW_MAJOR);
    BENCH_OK(uni20_convert(p->stream, wide,
                           p->out.rank ? uni20_slice(p->out, 0, size - count, size, 1) : p->out));
    BENCH_OK(uni20_download(p->stream, got, wide));
    BENCH_OK(uni20_tensor_destroy(&wide));
    const double tolerance = uni20_dtype_real(p->x.dtype) == UNI20_F32 ? 2e-7 : 1e-12;
    for (int64_t i = 0; i < count; ++i) {
        const double complex want = expected(p, size - count + i);
        if (!(cabs(got[i] - want) <= tolerance * cabs(want)))
            bench_fail("%s, %s: the result is wrong", p->c.name, uni20_dtype_name(p->x.dtype));
    }
}

static void measure(problem *p, uni20_dtype dtype)
{
    create_problem(p, dtype);
    bench_task tasks[] = {{.run = run_plain_copy, .context = p}, {.run = run_ours, .context = p}};
    bench_compare(tasks, 2,
                  (bench_timing){BENCH_DEVICE, uni20_stream_native(p->stream), CALLS, SAMPLES});
    check(p);
    const int inputs = p->c.kind == DOT || p->c.kind == DOT_TRANSPOSED ? 2 : 1;
    const int64_t written = uni20_tensor_size(p->out) * uni20_dtype_size(p->out.dtype);
    const double rate = ((double)inputs * OPERAND_BYTES + (double)written) / tasks[1].seconds;
    const double ratio = rate / (2.0 * OPERAND_BYTES / tasks[0].seconds);
    bench_note("%-18s %-5s %9.1f %8.0f %10.3f", p->c.name, uni20_dtype_name(dtype),
               1e6 * tasks[1].seconds, 1e-9 * rate, ratio);
    if (dtype == UNI20_C128 && (p->c.kind == NORM || p->c.kind == DOT_TRANSPOSED))
        bench_report(p->c.name, ratio);
    BENCH_OK(uni20_tensor_destroy(&p->out));
    BENCH_OK(uni20_tensor_destroy(&p->y));
    BENCH_OK(uni20_tensor_destroy(&p->x));
}

/* The other cases and types are detail. */
void bench_reduce(const bench_setup *setup)
{
    problem p;
    BENCH_OK(uni20_stream_create(&p.stream, setup->device));
    BENCH_CUDA(cudaMalloc(&p.from, OPERAND_BYTES));
    BENCH_CUDA(cudaMalloc(&p.to, OPERAND_BYTES));
    BENCH_CUDA(cudaMemset(p.from, 0x5a, OPERAND_BYTES));
    bench_note("\n%-18s %-5s %9s %8s %10s", "case", "type", "us", "GB/s", "vs memcpy");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
        for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
            p.c = cases[i];
            measure(&p, dtype);
        }
    }
    BENCH_CUDA(cudaFree(p.to));
    BENCH_CUDA(cudaFree(p.from));
    BENCH_OK(uni20_stream_destroy(p.stream));
}
