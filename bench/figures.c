#include "bench/figures.h"

#include <fnmatch.h>
#include <string.h>

#include <uni20/config.h>

#if UNI20_WITH_CUDA
#include "bench/harness.h"
#define ON_GPU(group) group
#else
#define ON_GPU(group) NULL
#endif

typedef enum direction {
    AT_MOST,
    AT_LEAST
} direction;

typedef struct figure {
    const char *name;
    direction direction;
    double target; /* on an H100 */
    void (*group)(const bench_setup *setup);
} figure;

/* A group's rows are adjacent. docs/performance.md defines each figure. */
static const figure figures[] = {
    {"lease_same_stream", AT_MOST, 1.1, ON_GPU(bench_lease)},
    {"lease_across_streams", AT_MOST, 1.3, ON_GPU(bench_lease)},
    {"flat_operations", AT_MOST, 1.2, ON_GPU(bench_flat)},
    {"flat_buffers", AT_MOST, 2.0, ON_GPU(bench_flat)},
    {"permute_f32_mean", AT_LEAST, 0.85, ON_GPU(bench_permute)},
    {"permute_f64_mean", AT_LEAST, 0.9, ON_GPU(bench_permute)},
    {"permute_c64_mean", AT_LEAST, 0.9, ON_GPU(bench_permute)},
    {"permute_c128_mean", AT_LEAST, 0.91, ON_GPU(bench_permute)},
    {"permute_worst", AT_LEAST, 0.72, ON_GPU(bench_permute)},
    {"permute_vs_torch_worst", AT_LEAST, 0.97, ON_GPU(bench_permute)},
    {"permute_new_shape", AT_MOST, 5.0, ON_GPU(bench_permute)},
    {"small_axpby", AT_MOST, 1.25, ON_GPU(bench_axpby)},
    {"axpby_contiguous", AT_LEAST, 0.98, ON_GPU(bench_axpby)},
    {"axpby_adjoint", AT_LEAST, 0.88, ON_GPU(bench_axpby)},
    {"norm", AT_LEAST, 0.98, ON_GPU(bench_reduce)},
    {"dot_transposed", AT_LEAST, 0.88, ON_GPU(bench_reduce)},
    {"ragged_copy", AT_MOST, 3.0, ON_GPU(bench_ragged)},
    {"ragged_gemm_f64", AT_LEAST, 1.3, ON_GPU(bench_ragged_gemm)},
    {"ragged_gemm_c128", AT_LEAST, 150, ON_GPU(bench_ragged_gemm)},
    {"graph_replay", AT_MOST, 0.4, ON_GPU(bench_replay)},
    {"auto_streams", AT_LEAST, 3.0, ON_GPU(bench_automatic)},
    {"contract_mean", AT_LEAST, 1.5, ON_GPU(bench_contract)},
    {"contract_worst", AT_LEAST, 0.97, ON_GPU(bench_contract)},
    {"dmrg_gpu_vs_host", AT_LEAST, 3.0, ON_GPU(bench_dmrg)},
    {"svd_large", AT_LEAST, 2.5, ON_GPU(bench_svd)},
    {"ragged_svd", AT_LEAST, 20, ON_GPU(bench_ragged_svd)},
};

enum {
    FIGURE_COUNT = sizeof figures / sizeof figures[0]
};

static struct {
    bool wanted;
    bool measured;
    double value;
} results[FIGURE_COUNT];

static bool matches(int index, const char *pattern)
{
    return fnmatch(pattern, figures[index].name, 0) == 0;
}

bool bench_select(const char *pattern)
{
    for (int i = 0; i < FIGURE_COUNT; ++i)
        results[i].wanted |= matches(i, pattern);
    return bench_wants(pattern);
}

bool bench_wants(const char *pattern)
{
    for (int i = 0; i < FIGURE_COUNT; ++i)
        if (results[i].wanted && matches(i, pattern))
            return true;
    return false;
}

static const char *relation(const figure *row)
{
    return row->direction == AT_MOST ? "<=" : ">=";
}

void bench_list(FILE *file)
{
    for (const figure *row = figures; row < figures + FIGURE_COUNT; ++row)
        fprintf(file, "  %-24s target %s %g\n", row->name, relation(row), row->target);
}

void bench_report(const char *name, double value)
{
    int i = 0;
    while (strcmp(figures[i].name, name) != 0)
        if (++i == FIGURE_COUNT)
            bench_fail("%s is not in the table of figures", name);
    if (!results[i].wanted)
        return;
    results[i].measured = true;
    results[i].value = value;
    printf("%s\t%.4f\n", name, value);
    if (fflush(stdout) != 0)
        bench_fail("cannot write to standard output");
}

static bool summarize(void)
{
    bool complete = true;
    bench_note("\n%-24s %8s   %s", "figure", "value", "target on an H100");
    for (int i = 0; i < FIGURE_COUNT; ++i) {
        const figure *row = &figures[i];
        double value = results[i].value;
        if (results[i].measured) {
            bool met = row->direction == AT_MOST ? value <= row->target : value >= row->target;
            bench_note("%-24s %8.4f   %s %-5g %s", row->name, value, relation(row), row->target,
                       met ? "met" : "MISSED");
        } else if (results[i].wanted) {
            bench_note("%-24s not measured", row->name);
            complete = false;
        }
    }
    return complete;
}

bool bench_measure(const bench_setup *setup)
{
    void (*last_group)(const bench_setup *) = NULL;
    for (int i = 0; i < FIGURE_COUNT; ++i) {
        if (results[i].wanted && figures[i].group && figures[i].group != last_group) {
            last_group = figures[i].group;
            last_group(setup);
        }
    }
    return summarize();
}
