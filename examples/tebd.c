/* A quench of the open XXZ chain from the Neel state, by time-evolving block decimation.
 *
 * Each site's tensor has the legs (outer bond, site, inner bond), where the inner bond is the one
 * towards the centre of orthogonality. A sweep carries the centre from the first site to the last,
 * applying a gate to each pair, and then mirrors the chain. Two sweeps are therefore a symmetric
 * step of second order, and Suzuki's five such steps are one of fourth order. */
#include <math.h>
#include <stdlib.h>

#include "chain.h"

static const char usage[] =
    "Usage: tebd --sites L --bond M --time T [OPTION...]\n"
    "Evolves the Neel state under H = sum of Sx Sx + Sy Sy + D Sz Sz, and prints the staggered\n"
    "magnetization at time T.\n"
    "  --sites L      the length of the chain\n"
    "  --bond M       the most states that a bond keeps\n"
    "  --time T       how long to evolve\n"
    "  --delta D      the anisotropy (default: 1)\n"
    "  --step DT      the longest time step (default: short enough for an error of 1e-6)\n";

typedef struct evolution {
    uni20_stream *stream;
    model spin;
    int64_t length, bond;
    double delta;
    uni20_sym_tensor *sites, gate, theta;
    uni20_tensor sz;     /* the diagonal of that operator */
    uni20_tensor values; /* each site's <Sz>, in the order of the last sweep that measured */
    int64_t widest;      /* bond so far */
    double discarded;    /* weight so far */
} evolution;

/* Each tensor has one element, and carries its own spin's charge. */
static void start_from_neel(evolution *e)
{
    const uni20_leg end = e->spin.trivial;
    for (int64_t j = 0; j < e->length; ++j) {
        const uni20_sym_shape shape = {.rank = 3,
                                       .legs = {end, e->spin.site, j ? uni20_leg_dual(end) : end},
                                       .charge = {{j % 2 ? -1 : 1}}};
        check(uni20_sym_create(e->stream, &e->sites[j], UNI20_C128, &shape));
        check(uni20_fill(e->stream, e->sites[j].data, 1));
    }
}

static uni20_c128 polar(double magnitude, double angle)
{
    return (uni20_c128){magnitude * cos(angle), magnitude * sin(angle)};
}

/* exp(-i t h), for the h of one pair. */
static void make_gate(evolution *e, double t)
{
    const double phase = t * e->delta / 4;
    uni20_c128 gate[4][4] = {0};
    gate[0][0] = gate[3][3] = polar(1, -phase);
    gate[1][1] = gate[2][2] = polar(cos(t / 2), phase);
    gate[1][2] = gate[2][1] = polar(sin(t / 2), phase - M_PI / 2);
    const uni20_leg out = e->spin.site, in = uni20_leg_dual(out);
    tensor_from_array(e->stream, &e->gate, UNI20_C128,
                      &(uni20_sym_shape){.rank = 4, .legs = {out, out, in, in}}, gate);
}

/* A site's <Sz> is final once its last gate has acted, so a sweep can measure as it goes. */
static void sweep(evolution *e, bool measures)
{
    uni20_stream *stream = e->stream;
    uni20_sym_tensor *sites = e->sites, *last = &sites[e->length - 1];
    const uni20_truncation limits = {.struct_size = sizeof limits,
                                     .max_rank = e->bond,
                                     .relative_cutoff = 1e-9,
                                     .renormalize = true};
    for (int64_t p = 0; p + 1 < e->length; ++p) {
        double lost;
        check(uni20_sym_contract(stream, &e->theta, sites[p], sites[p + 1], "asm,btm->as|bt"));
        check(uni20_sym_contract(stream, &e->theta, e->gate, e->theta, "uvst,asbt->au|vb"));
        if (measures)
            expect(stream, uni20_select(e->values, 0, p), e->theta, 1, e->sz);
        check(uni20_sym_split(stream, &sites[p], NULL, &sites[p + 1], &lost, e->theta,
                              "astb->asm,mtb", &limits, UNI20_SPLIT_SVD));
        const int64_t kept = leg_extent(uni20_sym_leg(sites[p], 2));
        e->widest = kept > e->widest ? kept : e->widest;
        e->discarded += lost;
    }
    if (measures)
        expect(stream, uni20_select(e->values, 0, e->length - 1), *last, 1, e->sz);
    check(uni20_sym_permute(stream, last, *last, "mtb->btm"));
    reverse_tensors(sites, e->length);
}

/* Advances by `dt`, and gives the staggered magnetization. */
static double step(evolution *e, double dt)
{
    const double p = 1 / (4 - cbrt(4)), shares[] = {p, p, 1 - 4 * p, p, p};
    for (int k = 0; k < 5; ++k) {
        make_gate(e, shares[k] * dt / 2);
        sweep(e, false);
        sweep(e, k == 4);
    }
    uni20_c128 *values = allocate(e->length, sizeof *values);
    check(uni20_download(e->stream, values, uni20_reverse(e->values, 0)));
    double sum = 0;
    for (int64_t j = 0; j < e->length; ++j)
        sum += j % 2 ? -values[j].re : values[j].re;
    free(values);
    return sum / (double)e->length;
}

/* The error grows as the time does, and as the fourth power of the step. */
static double default_step(double time, double delta)
{
    return 0.15 / fmax(1, fabs(delta) / 2) / pow(fmax(1, time / 2), 0.25);
}

int main(int argc, char **argv)
{
    evolution e = {.delta = 1};
    double time, longest = 0;
    const program_option options[] = {
        {"--sites", 2, 100000, .whole = &e.length, .required = true},
        {"--bond", 1, 100000, .whole = &e.bond, .required = true},
        {"--time", 0, 10000, .real = &time, .required = true},
        {"--delta", -1000, 1000, .real = &e.delta},
        {"--step", 1e-6, 100, .real = &longest},
    };
    uni20_device *device = start_program(argc, argv, usage, options, 5);
    check(uni20_stream_create_deferred(&e.stream, device));
    e.spin = model_create(e.stream, "spin-half", 0);
    e.sites = allocate(e.length, sizeof *e.sites);
    e.sz = vector_create(e.stream, UNI20_F64, 2, e.spin.observables[0].values);
    e.values = vector_create(e.stream, UNI20_C128, e.length, NULL);
    start_from_neel(&e);

    const int64_t steps =
        (int64_t)fmax(1, ceil(time / (longest > 0 ? longest : default_step(time, e.delta))));
    double magnetization = 0;
    for (int64_t n = 1; n <= steps; ++n) {
        const double began = now();
        magnetization = step(&e, time / (double)steps);
        printf("time %8.4f  bond %4ld  staggered %+.9f  discarded %.1e  seconds %.3f\n",
               time * (double)n / (double)steps, (long)e.widest, magnetization, e.discarded,
               now() - began);
        fflush(stdout);
    }
    printf("magnetization %.12f\n", magnetization);

    free_tensors(e.sites, e.length);
    check(uni20_sym_destroy(&e.gate));
    check(uni20_sym_destroy(&e.theta));
    check(uni20_tensor_destroy(&e.sz));
    check(uni20_tensor_destroy(&e.values));
    model_destroy(&e.spin);
    check(uni20_stream_destroy(e.stream));
    finish_program(device);
    return 0;
}
