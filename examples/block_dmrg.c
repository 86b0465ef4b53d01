/* The ground state of an open chain, by two-site DMRG on symmetric tensors. block_sweep.c has the
 * algorithm, and chain.c the models. This file has the options, and decides when to stop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "block_files.h"

static const char usage[] =
    "Usage: block_dmrg --model NAME --sites L --bond M [OPTION...]\n"
    "Finds the ground state of an open chain, with the lowest |Sz| and at half filling.\n"
    "  --model NAME   spin-half or spin-one, for the Heisenberg chain; or hubbard\n"
    "  --sites L      the length of the chain\n"
    "  --bond M       the states that a bond keeps\n"
    "  --u U          Hubbard's repulsion, where the hopping is 1 (default: 4)\n"
    "  --sweeps N     stop after N one-way sweeps (default: when the energy has converged)\n"
    "  --steps K      products H v in an update (default: 4, and more if convergence is slow)\n"
    "  --profile      print where each sweep's time goes\n"
    "  --csv FILE     write each site's expectation values, and each bond's entropy\n"
    "  --checkpoint FILE\n"
    "                 save the state to this HDF5 file after each sweep; resume if it exists\n";

enum {
    START_BOND = 32,
    START_SWEEPS = 6,
    FIRST_STEPS = 4,
    MOST_SWEEPS = 500
};

/* The two directions may settle on different energies, so each sweep is compared with the last one
 * in its own direction. */
static double gain(const progress *p, int sweeps_ago)
{
    return p->energies[sweeps_ago + 2] - p->energies[sweeps_ago];
}

/* A gain far below the error of the truncation is not worth another sweep. */
static bool has_converged(const progress *p)
{
    const double tolerance = 1e-10 + 1e-14 * fabs(p->energies[0]) + 1e-3 * p->discarded;
    return p->steady >= 2 && gain(p, 0) <= tolerance;
}

static void note(progress *p, const sweep_report *report)
{
    memmove(p->energies + 1, p->energies, (REMEMBERED - 1) * sizeof *p->energies);
    p->energies[0] = report->energy;
    p->discarded = report->discarded;
    p->steady = report->bond == p->bond ? p->steady + 1 : 0;
    p->bond = report->bond;
    ++p->sweeps;
    /* A small gap needs a larger Krylov space. */
    if (p->steady >= 4 && gain(p, 0) > 0.1 * gain(p, 2) && p->steps < MOST_STEPS)
        p->steps *= 2;
}

/* Ends with a few cheap sweeps, which keep whole multiplets so that the total spin stays as it is.
 */
static dmrg start(uni20_stream *stream, const model *chain, const settings *s)
{
    dmrg d = dmrg_create(stream, chain, s->sites, false);
    dmrg_start(&d);
    dmrg_prepare(&d);
    const uni20_truncation limits = {.struct_size = sizeof limits,
                                     .max_rank = s->bond < START_BOND ? s->bond : START_BOND,
                                     .relative_cutoff = 1e-6,
                                     .multiplet_tolerance = 1e-3};
    for (int i = 0; i < START_SWEEPS; ++i)
        dmrg_sweep(&d, &limits, FIRST_STEPS);
    return d;
}

static void print_profile(dmrg *d, const sweep_report *report)
{
    printf("  solve %.4f  split %.4f  environment %.4f  guess %.4f  full bonds %ld\n",
           d->spent[SOLVING], d->spent[SPLITTING], d->spent[EXTENDING], d->spent[GUESSING],
           (long)report->full_bonds);
    memset(d->spent, 0, sizeof d->spent);
}

static double solve(dmrg *d, progress *p, const settings *s)
{
    /* Even states of zero weight are kept, since the next sweep can use them. */
    const uni20_truncation limits = {
        .struct_size = sizeof limits, .max_rank = s->bond, .min_rank = s->bond};
    d->profiles = s->profile;
    while (s->sweeps ? p->sweeps < s->sweeps : !has_converged(p)) {
        if (!s->sweeps && p->steady >= MOST_SWEEPS)
            die("the energy does not converge");
        const int64_t steps = s->steps ? s->steps : p->steps;
        /* A sweep that narrows a resumed state would report the wider state's energy. */
        if (p->bond > s->bond)
            dmrg_sweep(d, &limits, steps);
        const double began = now();
        const sweep_report report = dmrg_sweep(d, &limits, steps);
        const double seconds = now() - began;
        note(p, &report);
        if (s->checkpoint)
            save_run(d, p, s);
        printf("sweep %2ld  bond %4ld  energy %.12f  discarded %.1e  seconds %.4f\n",
               (long)p->sweeps, (long)report.bond, report.energy, report.discarded, seconds);
        if (s->profile)
            print_profile(d, &report);
        fflush(stdout);
    }
    return fmin(p->energies[0], p->energies[p->steady > 0]);
}

int main(int argc, char **argv)
{
    static const char *const models[] = {"spin-half", "spin-one", "hubbard", NULL};
    settings s = {.u = 4};
    const program_option options[] = {
        {"--model", .text = &s.model, .choices = models, .required = true},
        {"--sites", 2, 100000, .whole = &s.sites, .required = true},
        {"--bond", 1, 100000, .whole = &s.bond, .required = true},
        {"--u", -1000, 1000, .real = &s.u},
        {"--sweeps", 1, 100000, .whole = &s.sweeps},
        {"--steps", 2, 1000, .whole = &s.steps},
        {"--profile", .flag = &s.profile},
        {"--csv", .text = &s.csv},
        {"--checkpoint", .text = &s.checkpoint},
    };
    uni20_device *device = start_program(argc, argv, usage, options, 9);
    uni20_stream *stream;
    check(uni20_stream_create_deferred(&stream, device));
    model chain = model_create(stream, s.model, s.u);
    progress p = {.steps = FIRST_STEPS};
    dmrg d;
    if (s.csv)
        check_csv(&s);
    if (s.checkpoint && resume_run(&d, &p, stream, &chain, &s))
        printf("resuming after sweep %ld\n", (long)p.sweeps);
    else
        d = start(stream, &chain, &s);
    const double energy = solve(&d, &p, &s);
    if (s.csv)
        write_csv(s.csv, &d);
    uni20_device_counters counters = {.struct_size = sizeof counters};
    check(uni20_device_get_counters(&counters, device));
    printf("peak memory %.1f MB\nenergy %.12f\n", 1e-6 * (double)counters.bytes_peak, energy);
    dmrg_destroy(&d);
    model_destroy(&chain);
    check(uni20_stream_destroy(stream));
    finish_program(device);
    return 0;
}
