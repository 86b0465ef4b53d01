/* The bandwidth of permuted copies, beside cudaMemcpy's and PyTorch's. */
#include <math.h>
#include <stdlib.h>

#include "bench/permute_copy.h"

enum {
    DTYPES = UNI20_C128 - UNI20_F32 + 1,
    CALLS = 3,
    SAMPLES = 5
};

static const char *const mean_figures[DTYPES] = {"permute_f32_mean", "permute_f64_mean",
                                                 "permute_c64_mean", "permute_c128_mean"};

typedef struct plain_copy {
    cudaStream_t stream;
    void *to, *from;
    size_t bytes;
} plain_copy;

static void run_plain_copy(void *context)
{
    const plain_copy *copy = context;
    BENCH_CUDA(
        cudaMemcpyAsync(copy->to, copy->from, copy->bytes, cudaMemcpyDeviceToDevice, copy->stream));
}

/* The pointer outlives its lease, which is safe here: all work is on the one stream. */
static void *address_of(uni20_tensor tensor, uni20_stream *stream)
{
    uni20_access access;
    BENCH_OK(uni20_acquire_write_access_async(&access, tensor, stream));
    void *data = access.span.data;
    BENCH_OK(uni20_release(&access));
    return data;
}

/* One case and type. */
typedef struct timing {
    double bytes, ours, plain, torch; /* the last three in seconds */
} timing;

static timing time_case(uni20_stream *stream, const permute_case *c, uni20_dtype dtype,
                        bench_torch *torch)
{
    permute_copy copy;
    permute_copy_create(&copy, stream, c, dtype);
    plain_copy plain = {uni20_stream_native(stream), address_of(copy.target, stream),
                        address_of(copy.source, stream),
                        (size_t)(uni20_tensor_size(copy.source) * uni20_dtype_size(dtype))};
    char *question = bench_format("%s %s", uni20_dtype_name(dtype), c->text);
    bench_task tasks[] = {{.run = run_plain_copy, .context = &plain},
                          {.run = permute_copy_run, .context = &copy},
                          {.torch = torch, .question = question}};
    bench_compare(tasks, torch ? 3 : 2, (bench_timing){BENCH_DEVICE, plain.stream, CALLS, SAMPLES});
    free(question);
    /* Two tasks write the target, so ours must have the last word. */
    run_plain_copy(&plain);
    permute_copy_run(&copy);
    permute_copy_finish(&copy, c->name);
    return (timing){(double)plain.bytes, tasks[1].seconds, tasks[0].seconds, tasks[2].seconds};
}

typedef struct totals {
    double log_sums[DTYPES];
    double worst, worst_against_torch;
} totals;

static void measure_case(totals *sum, uni20_stream *stream, const permute_case *c,
                         bench_torch *torch)
{
    for (int d = 0; d < DTYPES; ++d) {
        if (!torch && !bench_wants(mean_figures[d]) && !bench_wants("permute_worst"))
            continue;
        const uni20_dtype dtype = (uni20_dtype)(UNI20_F32 + d);
        const timing t = time_case(stream, c, dtype, torch);
        const double ratio = t.plain / t.ours;
        sum->log_sums[d] += log(ratio);
        sum->worst = fmin(sum->worst, ratio);
        char against_torch[32] = "-";
        if (torch) {
            const double speedup = t.torch / t.ours;
            sum->worst_against_torch = fmin(sum->worst_against_torch, speedup);
            snprintf(against_torch, sizeof against_torch, "%.2f", speedup);
        }
        bench_note("%-16s %-5s %9.1f %8.0f %10.3f %11s", c->name, uni20_dtype_name(dtype),
                   1e6 * t.ours, 2e-9 * t.bytes / t.ours, ratio, against_torch);
    }
}

static void measure_cases(uni20_stream *stream, const char *path)
{
    int count;
    permute_case *cases = permute_cases_read(&count, path);
    bench_torch *torch =
        bench_wants("permute_vs_torch_worst") ? bench_torch_start("permute_torch.py") : NULL;
    totals sum = {.worst = INFINITY, .worst_against_torch = INFINITY};
    bench_note("\n%-16s %-5s %9s %8s %10s %11s", "case", "type", "us", "GB/s", "vs memcpy",
               "vs PyTorch");
    for (int i = 0; i < count; ++i)
        measure_case(&sum, stream, &cases[i], torch);
    for (int d = 0; d < DTYPES; ++d)
        bench_report(mean_figures[d], exp(sum.log_sums[d] / count));
    bench_report("permute_worst", sum.worst);
    if (torch)
        bench_report("permute_vs_torch_worst", sum.worst_against_torch);
    bench_torch_stop(torch);
    free(cases);
}

void bench_permute(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    if (bench_wants("permute_*_mean") || bench_wants("permute_*worst"))
        measure_cases(stream, setup->permute_cases);
    if (bench_wants("permute_new_shape"))
        permute_measure_new_shapes(stream);
    BENCH_OK(uni20_stream_destroy(stream));
}
