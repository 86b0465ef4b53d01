/* dmrg_gpu_vs_host: one whole run of examples/dmrg on each device, with its start-up. */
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
