/* dmrg_gpu_vs_host: one whole run of examples/dmrg on each device, with its start-up.
 * block_dmrg_*: the mean of two sweeps of examples/block_dmrg, once the bonds are full.
 * yastn_dmrg: yastn_dmrg.py measures it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/harness.h"

/* Of 100 sites, from the Bethe equations. */
static const double exact_energy = -44.127739893296;

static double read_energy(FILE *output)
{
    static const char name[] = "energy ";
    char line[64];
    rewind(output);
    if (!fgets(line, sizeof line, output) || strncmp(line, name, strlen(name)) != 0)
        bench_fail("examples/dmrg printed no energy");
    return strtod(line + strlen(name), NULL);
}

static double seconds_on(const char *program, const char *device)
{
    /* Without these variables, OpenBLAS takes all the cores. */
    const char *const command[] = {"env",
                                   "-uOPENBLAS_NUM_THREADS",
                                   "-uOMP_NUM_THREADS",
                                   program,
                                   "--sites",
                                   "100",
                                   "--bond",
                                   "256",
                                   "--device",
                                   device,
                                   NULL};
    FILE *output = tmpfile();
    if (!output)
        bench_fail("cannot make a temporary file for the output of %s", program);
    const double start = bench_now();
    if (!bench_run_command(command, output))
        bench_fail("%s failed on %s", program, device);
    const double seconds = bench_now() - start, error = read_energy(output) - exact_energy;
    fclose(output);
    if (!(fabs(error) <= 1e-8))
        bench_fail("the energy on %s is off by %.1e", device, error);
    bench_note("dmrg on %s: %.2f s, with an error of %.1e", device, seconds, error);
    return seconds;
}

void bench_dmrg(const bench_setup *setup)
{
    if (!UNI20_WITH_LAPACK) {
        bench_note("the host device was built without LAPACK, so DMRG is left out");
        return;
    }
    char *build = bench_build_folder(), *program = bench_format("%s/examples/dmrg", build);
    const double on_gpu = seconds_on(program, uni20_device_name(setup->device));
    bench_report("dmrg_gpu_vs_host", seconds_on(program, "host") / on_gpu);
    free(program);
    free(build);
}

static double number_after(const char *line, const char *word)
{
    const char *found = strstr(line, word);
    return found ? strtod(found + strlen(word), NULL) : NAN;
}

/* The bond starts at 32 and doubles in each sweep, so the last two sweeps start from full bonds. */
static double block_sweep_seconds(const char *program, const char *device, int bond)
{
    const int sweeps = (int)lround(log2(bond / 32.0)) + 2;
    char *bond_text = bench_format("%d", bond), *sweeps_text = bench_format("%d", sweeps);
    const char *const command[] = {program,     "--model",  "spin-half", "--sites", "100",
                                   "--bond",    bond_text,  "--steps",   "4",       "--sweeps",
                                   sweeps_text, "--device", device,      NULL};
    FILE *output = tmpfile();
    if (!output || !bench_run_command(command, output))
        bench_fail("%s failed at bond %d", program, bond);
    rewind(output);
    int full = 0;
    double seconds = 0, megabytes = NAN, error = NAN;
    for (char line[256]; fgets(line, sizeof line, output);) {
        if (number_after(line, "bond ") == bond && full++ > 0)
            seconds += number_after(line, "seconds ") / 2;
        megabytes = fmax(megabytes, number_after(line, "peak memory "));
        error = number_after(line, "energy ") - exact_energy;
    }
    if (full != 3 || !(fabs(error) <= 1e-8))
        bench_fail("%d sweeps reached bond %d, and the energy is off by %.1e", full, bond, error);
    bench_note("  %4d %9.3f %9.0f %9.1e", bond, seconds, megabytes, error);
    fclose(output);
    free(sweeps_text);
    free(bond_text);
    return seconds;
}

/* Bonds that have no figure are timed for the chart, when all the figures are. */
void bench_block_dmrg(const bench_setup *setup)
{
    static const struct {
        int bond;
        const char *figure;
    } runs[] = {{256, "block_dmrg_256"},
                {512, NULL},
                {1024, "block_dmrg_1024"},
                {2048, "block_dmrg_2048"},
                {4096, NULL}};
    const size_t count = sizeof runs / sizeof *runs;
    bool all = true;
    for (size_t i = 0; i < count; ++i)
        all &= !runs[i].figure || bench_wants(runs[i].figure);
    char *build = bench_build_folder(), *program = bench_format("%s/examples/block_dmrg", build);
    bench_note("\nblock_dmrg\n  bond   seconds   peak MB     error");
    for (size_t i = 0; i < count; ++i) {
        if (runs[i].figure ? !bench_wants(runs[i].figure) : !all)
            continue;
        const double seconds =
            block_sweep_seconds(program, uni20_device_name(setup->device), runs[i].bond);
        if (runs[i].figure)
            bench_report(runs[i].figure, seconds);
    }
    free(program);
    free(build);
}

void bench_yastn_dmrg(const bench_setup *setup)
{
    const char *script = "yastn_dmrg.py";
    const bool present = bench_python_has("uni20", script) && bench_python_has("yastn", script);
    bench_torch *python = present ? bench_torch_start(script) : NULL;
    if (python)
        bench_report("yastn_dmrg",
                     bench_torch_ask(python, "100 512 %s", uni20_device_name(setup->device)));
    bench_torch_stop(python);
}
