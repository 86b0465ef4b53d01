/* Contractions of a real with a complex tensor, beside the same of two complex ones. */
#include "bench/contract_problem.h"

enum {
    CALLS = 3,
    SAMPLES = 11
};

static const char cube[] = "i=2048,j=2048,k=2048";

/* The first gives the figure. */
static const struct {
    const char *labels, *extents;
} cases[] = {
    {"ik',kj->ij", cube},
    {"ki',kj->ij", cube},
    {"ik',jk->ij", cube},
    {"ik',kj*->ij", cube},
    {"ik',jk*->ij", cube},
    {"ik,kj'->ij", cube},
    {"ki,kj'->ij", cube},
    {"ik,jk'->ij", cube},
    {"ki*,kj'->ij", cube},
    {"ik',k->i", "i=8192,k=8192"},
    {"ik,k'->i", "i=8192,k=4096"},
    {"awb',bsc->awsc", "a=1024,b=1024,c=1024,w=5,s=2"},
    {"atvc,dvc'->atd", "a=1024,c=1024,d=1024,v=5,t=2"},
    {"awsc,wtsv'->atvc", "a=1024,c=1024,w=5,v=5,s=2,t=2"},
    {"aibjc,klij'->akblc", "a=256,b=256,c=128,i=2,j=2,k=2,l=2"},
};

/* Gives the time with two complex inputs over the time with a real one. */
static double time_case(uni20_stream *stream, const char *labels, const char *extents,
                        uni20_dtype dtype)
{
    contract_case mixed = {0};
    snprintf(mixed.name, sizeof mixed.name, "%s", labels);
    if (!contract_labels_parse(&mixed, labels) || !contract_extents_parse(&mixed, extents))
        bench_fail("%s %s is malformed", labels, extents);
    contract_case plain = mixed;
    plain.real[CONTRACT_A] = plain.real[CONTRACT_B] = false;
    contract_problem problems[2];
    bench_task tasks[2];
    for (int i = 0; i < 2; ++i) {
        contract_problem_create(&problems[i], stream, i ? &plain : &mixed, dtype);
        tasks[i] = (bench_task){.run = contract_problem_run, .context = &problems[i]};
    }
    bench_compare(tasks, 2,
                  (bench_timing){BENCH_DEVICE, uni20_stream_native(stream), CALLS, SAMPLES});
    for (int i = 0; i < 2; ++i) {
        contract_problem_check(&problems[i]);
        (void)contract_problem_destroy(&problems[i]);
    }
    const double ratio = tasks[1].seconds / tasks[0].seconds;
    bench_note("%-20s %-5s %9.1f %12.3f", labels, uni20_dtype_name(dtype), 1e6 * tasks[0].seconds,
               ratio);
    return ratio;
}

void bench_contract_mixed(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    bench_note("\n%-20s %-5s %9s %12s", "a prime is real", "type", "us", "vs complex");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; ++i) {
        const double ratio = time_case(stream, cases[i].labels, cases[i].extents, UNI20_C128);
        (void)time_case(stream, cases[i].labels, cases[i].extents, UNI20_C64);
        if (i == 0)
            bench_report("contract_mixed", ratio);
    }
    BENCH_OK(uni20_stream_destroy(stream));
}
