#include "bench/figures.h"

#include <fnmatch.h>
#include <string.h>

#include <uni20/config.h>

#if UNI20_WITH_CUDA
#include "bench/harness.h"
#endif

typedef struct figure {
    const char *name;
    const char *relation; /* "<=" or ">=" */
    double target;        /* on an H100 */
} figure;

/* The rows of bench/targets.tsv. */
static const figure figures[] = {
#include "bench/targets.inc"
};

/* A group measures the figures that match its shell pattern. */
static const struct group {
    const char *figures;
    void (*measure)(const bench_setup *setup);
} groups[] = {
#if UNI20_WITH_CUDA
    {"lease_*", bench_lease},
    {"flat_*", bench_flat},
    {"permute_*", bench_permute},
    {"*axpby*", bench_axpby},
    {"@(norm|dot_*)", bench_reduce},
    {"norm", bench_qubits},
    {"ragged_copy", bench_ragged},
    {"@(ragged_gemm_*|ragged_plan|sector_gemm_*)", bench_ragged_gemm},
    {"graph_replay", bench_replay},
    {"auto_streams", bench_automatic},
    {"block_dmrg_*", bench_block_dmrg},
    {"contract_@(mean|worst)", bench_contract},
    {"contract_floor_*", bench_contract_floor},
    {"contract_mixed", bench_contract_mixed},
    {"dmrg_gpu_vs_host", bench_dmrg},
    {"sector_@(eigh|split|svd|qr)", bench_sector_factors},
    {"eigh_single", bench_eigh_single},
    {"svd_large", bench_svd},
    {"svd_truncated_cost", bench_svd_truncated},
    {"svd_low_rank", bench_low_rank},
    {"ragged_svd", bench_ragged_svd},
    {"einsum_network", bench_network},
    {"python_call", bench_python_call},
    {"yastn_dmrg", bench_yastn_dmrg},
#endif
    {NULL, NULL},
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
    return fnmatch(pattern, figures[index].name, FNM_EXTMATCH) == 0;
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

void bench_list(FILE *file)
{
    for (const figure *row = figures; row < figures + FIGURE_COUNT; ++row)
        fprintf(file, "  %-24s target %s %g\n", row->name, row->relation, row->target);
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
            bool met = row->relation[0] == '<' ? value <= row->target : value >= row->target;
            bench_note("%-24s %8.4f   %s %-5g %s", row->name, value, row->relation, row->target,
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
    for (const struct group *group = groups; group->figures; ++group)
        if (bench_wants(group->figures))
            group->measure(setup);
    return summarize();
}
