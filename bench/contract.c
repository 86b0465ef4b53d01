/* Contractions, beside torch.einsum. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/contract_cases.h"

enum {
    CALLS = 3,
    SAMPLES = 21,
    CHECKED_ELEMENTS = 24
};

static const uni20_dtype dtypes[] = {UNI20_F64, UNI20_C128};

typedef struct problem {
    uni20_stream *stream;
    const contract_case *of;
    char labels[CONTRACT_OPERANDS * (UNI20_MAX_RANK + 2)];
    uni20_tensor owners[CONTRACT_OPERANDS], views[CONTRACT_OPERANDS];
} problem;

static void create(problem *p, uni20_stream *stream, const contract_case *c, uni20_dtype dtype)
{
    *p = (problem){.stream = stream, .of = c};
    snprintf(p->labels, sizeof p->labels, "%s,%s->%s", c->labels[CONTRACT_A], c->labels[CONTRACT_B],
             c->labels[CONTRACT_C]);
    for (int k = 0; k < CONTRACT_OPERANDS; ++k) {
        int64_t extents[UNI20_MAX_RANK];
        int rank = 0;
        for (const char *label = c->labels[k]; *label; ++label)
            extents[rank++] = c->extents[(int)*label];
        BENCH_OK(uni20_tensor_create(&p->owners[k], stream, dtype, rank, extents, UNI20_ROW_MAJOR));
        BENCH_OK(uni20_random_normal(stream, p->owners[k], (uint64_t)k));
        p->views[k] = c->conjugate[k] ? uni20_conj(p->owners[k]) : p->owners[k];
    }
}

static void run(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_contract(p->stream, p->views[CONTRACT_C], 1, p->views[CONTRACT_A],
                            p->views[CONTRACT_B], 0, p->labels));
}

/* An operand with the output's labels fixed at `index`, and an axis for each of `others`. */
static uni20_tensor fix(const problem *p, int k, const int64_t *index, const char *others)
{
    const uni20_tensor *whole = &p->views[k];
    uni20_tensor view = *whole;
    view.owner = false;
    view.rank = (int)strlen(others);
    for (int axis = 0; axis < view.rank; ++axis) {
        view.extents[axis] = p->of->extents[(int)others[axis]];
        view.strides[axis] = 0;
    }
    for (int axis = 0; axis < whole->rank; ++axis) {
        const char label = p->of->labels[k][axis], *other = strchr(others, label);
        if (other)
            view.strides[other - others] += whole->strides[axis];
        else
            view.offset += index[(int)label] * whole->strides[axis];
    }
    return view;
}

/* Some elements, the last among them, against dot products. */
static void check(const problem *p)
{
    char others[CONTRACT_LETTERS] = "";
    for (int k = 0; k < CONTRACT_C; ++k)
        for (const char *label = p->of->labels[k]; *label; ++label)
            if (!strchr(p->of->labels[CONTRACT_C], *label) && !strchr(others, *label))
                others[strlen(others)] = *label;
    for (int sample = 0; sample < CHECKED_ELEMENTS; ++sample) {
        int64_t index[CONTRACT_LETTERS];
        for (int label = 0; label < CONTRACT_LETTERS; ++label) {
            const int64_t extent = p->of->extents[label];
            index[label] = sample > 0 && extent > 0 ? lrand48() % extent : extent - 1;
        }
        uni20_c128 got = {0, 0}, want = {0, 0};
        const uni20_tensor a = fix(p, CONTRACT_A, index, others);
        BENCH_OK(uni20_dot_to_host(p->stream, (void *)&want, a, fix(p, CONTRACT_B, index, others)));
        BENCH_OK(uni20_download(p->stream, (void *)&got, fix(p, CONTRACT_C, index, "")));
        if (!(hypot(got.re - want.re, got.im - want.im) <= 1e-14 * (double)uni20_tensor_size(a)))
            bench_fail("%s: an element is %g%+gi, not %g%+gi", p->of->name, got.re, got.im, want.re,
                       want.im);
    }
}

/* One case and type. The times are in seconds; PyTorch's are NaNs if there is none. */
typedef struct timing {
    double bytes, ours, torch, torch_any_layout;
} timing;

/* PyTorch takes turns with us, since the GPU slows down under a run of large products. */
static timing time_case(uni20_stream *stream, const contract_case *c, uni20_dtype dtype,
                        bench_torch *torch)
{
    problem p;
    create(&p, stream, c, dtype);
    char *dense = bench_format("dense %s %s", uni20_dtype_name(dtype), c->text);
    char *any = bench_format("any %s %s", uni20_dtype_name(dtype), c->text);
    bench_task tasks[] = {{.run = run, .context = &p},
                          {.seconds = NAN, .torch = torch, .question = dense},
                          {.seconds = NAN, .torch = torch, .question = any}};
    bench_compare(tasks, torch ? 3 : 1,
                  (bench_timing){BENCH_DEVICE, uni20_stream_native(stream), CALLS, SAMPLES});
    free(dense);
    free(any);
    check(&p);
    timing result = {0, tasks[0].seconds, tasks[1].seconds, tasks[2].seconds};
    for (int k = 0; k < CONTRACT_OPERANDS; ++k) {
        result.bytes += (double)(uni20_tensor_size(p.owners[k]) * uni20_dtype_size(dtype));
        BENCH_OK(uni20_tensor_destroy(&p.owners[k]));
    }
    return result;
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
