/* Contractions, beside torch.einsum. */
#include <math.h>
#include <stdlib.h>

#include "bench/contract_problem.h"

enum {
    CALLS = 3,
    SAMPLES = 21
};

static const uni20_dtype dtypes[] = {UNI20_F64, UNI20_C128};

/* One case and type. The times are in seconds; PyTorch's are NaNs if there is none. */
typedef struct timing {
    double bytes, ours, torch, torch_any_layout;
} timing;

/* PyTorch takes turns with us, since the GPU slows down under a run of large products. */
static timing time_case(uni20_stream *stream, const contract_case *c, uni20_dtype dtype,
                        bench_torch *torch)
{
    contract_problem p;
    contract_problem_create(&p, stream, c, dtype);
    char *dense = bench_format("dense %s %s", uni20_dtype_name(dtype), c->text);
    char *any = bench_format("any %s %s", uni20_dtype_name(dtype), c->text);
    bench_task tasks[] = {{.run = contract_problem_run, .context = &p},
                          {.seconds = NAN, .torch = torch, .question = dense},
                          {.seconds = NAN, .torch = torch, .question = any}};
    bench_compare(tasks, torch ? 3 : 1,
                  (bench_timing){BENCH_DEVICE, uni20_stream_native(stream), CALLS, SAMPLES});
    free(dense);
    free(any);
    contract_problem_check(&p);
    return (timing){contract_problem_destroy(&p), tasks[0].seconds, tasks[1].seconds,
                    tasks[2].seconds};
}

void bench_contract(const bench_setup *setup)
{
    int count;
    contract_case *cases = contract_cases_read(&count, setup->contract_cases);
    bench_torch *torch = bench_torch_start("contract_torch.py");
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    double log_sum = 0, worst = INFINITY;
    bench_note("\n%-16s %-5s %9s %8s %11s %16s", "case", "type", "us", "GB/s", "vs PyTorch",
               "in any layout");
    for (int i = 0; i < 2 * count; ++i) {
        const timing t = time_case(stream, &cases[i / 2], dtypes[i % 2], torch);
        const double ratio = t.torch / t.ours;
        log_sum += log(ratio);
        worst = fmin(worst, ratio);
        bench_note("%-16s %-5s %9.1f %8.0f %11.3f %16.3f", cases[i / 2].name,
                   uni20_dtype_name(dtypes[i % 2]), 1e6 * t.ours, 1e-9 * t.bytes / t.ours, ratio,
                   t.torch_any_layout / t.ours);
    }
    if (torch) {
        bench_report("contract_mean", exp(log_sum / (2 * count)));
        bench_report("contract_worst", worst);
    }
    bench_torch_stop(torch);
    BENCH_OK(uni20_stream_destroy(stream));
    free(cases);
}
