/* The bandwidth of measuring a state of qubits, beside cudaMemcpy's. These are detail of `norm`. */
#include <math.h>

#include "bench/harness.h"

enum {
    CALLS = 5,
    SAMPLES = 9,
    QUBITS = 28,
    SHOTS = 10000
};

/* The state is a product of qubits that are (1, ratio), so each result has a closed form. */
static const double ratio = 0.75;

typedef enum kind {
    MARGINAL,
    ARGMAX,
    SAMPLE,
    CUMSUM, /* of the state as one line */
    CUMSUM_MIDDLE
} kind;

typedef struct measure_case {
    const char *name;
    kind kind;
    unsigned kept; /* a marginal's qubits, a bit for each */
} measure_case;

static const measure_case cases[] = {
    {"marginal of first", MARGINAL, 1},
    {"marginal of middle", MARGINAL, 1U << QUBITS / 2},
    {"marginal of last", MARGINAL, 1U << (QUBITS - 1)},
    {"marginal of even", MARGINAL, 0x5555555},
    {"argmax_abs", ARGMAX, 0},
    {"10000 shots", SAMPLE, 0},
    {"cumsum of all", CUMSUM, 0},
    {"cumsum of middle", CUMSUM_MIDDLE, 0},
};

typedef struct problem {
    measure_case c;
    uni20_stream *stream;
    uni20_tensor psi, out;
    int64_t indices[SHOTS];
    void *from, *to; /* for the plain copy */
    size_t bytes;
} problem;

static uni20_tensor qubits(const problem *p, uni20_dtype dtype, int count)
{
    int64_t extents[QUBITS];
    for (int q = 0; q < QUBITS; ++q)
        extents[q] = 2;
    uni20_tensor made;
    BENCH_OK(uni20_tensor_create(&made, p->stream, dtype, count, extents, UNI20_ROW_MAJOR));
    return made;
}

static uni20_tensor flat(uni20_tensor x)
{
    return uni20_reshape(x, 1, &(int64_t){uni20_tensor_size(x)}, UNI20_ROW_MAJOR);
}

static void run_ours(void *context)
{
    problem *p = context;
    int axes[QUBITS], count = 0;
    for (int q = 0; q < QUBITS; ++q)
        if (!(p->c.kept >> q & 1))
            axes[count++] = q;
    if (p->c.kind == MARGINAL)
        BENCH_OK(uni20_squared_norm_axes(p->stream, p->out, p->psi, count, axes));
    else if (p->c.kind == ARGMAX)
        BENCH_OK(uni20_argmax_abs(p->stream, p->indices, p->psi));
    else if (p->c.kind == SAMPLE)
        BENCH_OK(uni20_sample(p->stream, p->indices, p->psi, SHOTS, 1));
    else if (p->c.kind == CUMSUM)
        BENCH_OK(uni20_cumsum(p->stream, flat(p->out), flat(p->psi), 0));
    else
        BENCH_OK(uni20_cumsum(p->stream, p->out, p->psi, QUBITS / 2));
}

static void run_plain_copy(void *context)
{
    const problem *p = context;
    BENCH_CUDA(cudaMemcpyAsync(p->to, p->from, p->bytes, cudaMemcpyDeviceToDevice,
                               uni20_stream_native(p->stream)));
}

/* Checks the share of ones in the shots, or the output's last element. */
static bool is_right(const problem *p)
{
    const double square = ratio * ratio;
    if (p->c.kind == ARGMAX)
        return p->indices[0] == 0;
    if (p->c.kind == SAMPLE) {
        double ones = 0;
        for (int i = 0; i < SHOTS; ++i)
            ones += __builtin_popcountll((unsigned long long)p->indices[i]);
        return fabs(ones / (SHOTS * QUBITS) - square / (1 + square)) < 0.005;
    }
    const int rank = p->out.rank, added = p->c.kind == CUMSUM ? QUBITS : 1;
    const double want = p->c.kind == MARGINAL ? pow(square, rank) * pow(1 + square, QUBITS - rank)
                                              : pow(ratio, QUBITS - added) * pow(1 + ratio, added);
    uni20_c128 got;
    uni20_tensor wide = qubits(p, UNI20_C128, 0);
    BENCH_OK(uni20_convert(p->stream, wide,
                           uni20_select(flat(p->out), 0, uni20_tensor_size(p->out) - 1)));
    BENCH_OK(uni20_download(p->stream, &got, wide));
    BENCH_OK(uni20_tensor_destroy(&wide));
    return fabs(got.re / want - 1) < 1e-6;
}

static void measure(problem *p)
{
    const uni20_dtype dtype = p->psi.dtype;
    const bool writes = p->c.kind >= CUMSUM;
    p->out = writes ? qubits(p, dtype, QUBITS)
                    : qubits(p, uni20_dtype_real(dtype), __builtin_popcount(p->c.kept));
    bench_task tasks[] = {{.run = run_plain_copy, .context = p}, {.run = run_ours, .context = p}};
    bench_compare(tasks, 2, (bench_timing){BENCH_WALL, NULL, CALLS, SAMPLES});
    if (!is_right(p))
        bench_fail("%s, %s: the result is wrong", p->c.name, uni20_dtype_name(dtype));
    const double rate = (writes ? 2 : 1) * (double)p->bytes / tasks[1].seconds;
    bench_note("%-18s %-5s %9.1f %8.0f %10.3f", p->c.name, uni20_dtype_name(dtype),
               1e6 * tasks[1].seconds, 1e-9 * rate,
               rate / (2 * (double)p->bytes / tasks[0].seconds));
    BENCH_OK(uni20_tensor_destroy(&p->out));
}

static void measure_state(problem *p, uni20_dtype dtype)
{
    p->bytes = (size_t)uni20_dtype_size(dtype) << QUBITS;
    BENCH_CUDA(cudaMalloc(&p->from, p->bytes));
    BENCH_CUDA(cudaMalloc(&p->to, p->bytes));
    BENCH_CUDA(cudaMemset(p->from, 0x5a, p->bytes));
    p->psi = qubits(p, dtype, QUBITS);
    const void *ones[] = {&(uni20_c64){1, 0}, &(uni20_c128){1, 0}};
    BENCH_OK(uni20_fill(p->stream, p->psi, ones[dtype == UNI20_C128]));
    for (int q = 0; q < QUBITS; ++q) {
        const uni20_tensor half = uni20_select(p->psi, q, 1);
        BENCH_OK(uni20_scale(p->stream, half, ratio, half));
    }
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
        p->c = cases[i];
        measure(p);
    }
    BENCH_OK(uni20_tensor_destroy(&p->psi));
    BENCH_CUDA(cudaFree(p->to));
    BENCH_CUDA(cudaFree(p->from));
}

void bench_qubits(const bench_setup *setup)
{
    static problem p;
    BENCH_OK(uni20_stream_create(&p.stream, setup->device));
    bench_note("\n%d qubits%-9s %-5s %9s %8s %10s", QUBITS, "", "type", "us", "GB/s", "vs memcpy");
    measure_state(&p, UNI20_C64);
    measure_state(&p, UNI20_C128);
    BENCH_OK(uni20_stream_destroy(p.stream));
}
