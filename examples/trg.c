/* The tensor renormalisation group of Levin and Nave, for the square-lattice Ising model.
 *
 * Z is a network with one tensor t[up, left, down, right] on each site. A step splits every tensor
 * along one of its diagonals, and joins the four halves around every other square. That gives the
 * same network, turned by 45 degrees, with half as many tensors. */
#include <math.h>
#include <stdlib.h>

#include "network.h"

static const char usage[] =
    "Usage: trg --beta B --chi X [--device NAME]\n"
    "Finds ln Z a site of the infinite square-lattice Ising model, by the tensor renormalisation\n"
    "group. Writes a line for each step to standard error, and then prints `ln_z <value>`.\n"
    "\n"
    "  --beta B       the inverse temperature, 0 to 100; 0.44068679350977147 is critical\n"
    "  --chi X        the most states to keep on a bond, 1 to 256\n";

/* Step n adds about 2^-n to the result. */
enum {
    STEPS = 34
};

/* A bond's weight exp(beta s s') is cosh(beta) (1 + tanh(beta) s s'), and its index picks one of
 * the two terms. The sum over a spin leaves the choices in which it occurs an even number of times.
 */
static uni20_tensor site_tensor(uni20_stream *stream, double beta)
{
    double values[16];
    for (int i = 0; i < 16; ++i) {
        const int ones = (i & 1) + (i >> 1 & 1) + (i >> 2 & 1) + (i >> 3);
        values[i] = ones % 2 ? 0 : 2 * pow(cosh(beta), 2) * pow(tanh(beta), 0.5 * ones);
    }
    const uni20_tensor t = create(stream, SHAPE(2, 2, 2, 2));
    check(uni20_upload(stream, t, values));
    return t;
}

/* Splits t between its first two axes and its last two. Each half takes the root of s. */
static factors halve(uni20_stream *stream, uni20_tensor t, int64_t chi)
{
    const double rounding_weight = 1e-28;
    factors f = split(stream, t, chi, rounding_weight);
    check(uni20_sqrt(stream, f.s, f.s));
    check(uni20_multiply(stream, f.u, f.u, f.s));
    check(uni20_multiply(stream, uni20_transpose(f.vh), uni20_transpose(f.vh), f.s));
    destroy(&f.s);
    return f;
}

/* Gives the larger discarded weight. */
static double coarsen(uni20_stream *stream, uni20_tensor *t, int64_t chi)
{
    factors one = halve(stream, *t, chi); /* (up, left) and (down, right) */
    replace(t, copy_of(stream, uni20_permute(*t, 4, (const int[]){0, 3, 2, 1})));
    factors two = halve(stream, *t, chi); /* (up, right) and (down, left) */

    /* The square's sides are n, e, s and w; the new bonds leave from its corners. */
    uni20_tensor west = contract(stream, "uwn,wsl->ulns", one.vh, two.u);
    uni20_tensor east = contract(stream, "esd,ren->nsdr", one.u, two.vh);
    replace(t, contract(stream, "ulns,nsdr->uldr", west, east));

    uni20_tensor *spent[] = {&one.u, &one.vh, &two.u, &two.vh, &west, &east};
    for (int i = 0; i < 6; ++i)
        destroy(spent[i]);
    return fmax(one.discarded_weight, two.discarded_weight);
}

/* Scales t to norm 1, and gives the logarithm of the norm that it had. */
static double normalise(uni20_stream *stream, uni20_tensor t)
{
    double norm;
    check(uni20_norm_to_host(stream, &norm, t));
    check(uni20_scale(stream, t, 1 / norm, t));
    return log(norm);
}

static double ln_z_per_site(uni20_stream *stream, double beta, int64_t chi)
{
    const double start = now();
    uni20_tensor t = site_tensor(stream, beta);
    double ln_z = normalise(stream, t);
    for (int step = 1; step <= STEPS; ++step) {
        const double discarded_weight = coarsen(stream, &t, chi);
        ln_z += ldexp(normalise(stream, t), -step); /* t now stands for 2^step sites */
        fprintf(stderr, "step %2d  bond %3lld  ln_z %.10f  discarded %.1e  %.2f s\n", step,
                (long long)t.extents[0], ln_z, discarded_weight, now() - start);
    }
    destroy(&t);
    return ln_z;
}

int main(int argc, char **argv)
{
    double beta = 0;
    int64_t chi = 0;
    const program_option options[] = {
        {"--beta", 0, 100, .real = &beta, .required = true},
        {"--chi", 1, 256, .whole = &chi, .required = true},
    };
    uni20_device *device = start_program(argc, argv, usage, options, 2);
    uni20_stream *stream;
    check(uni20_stream_create(&stream, device));
    printf("ln_z %.10f\n", ln_z_per_site(stream, beta, chi));
    check(uni20_stream_destroy(stream));
    finish_program(device);
    return EXIT_SUCCESS;
}
