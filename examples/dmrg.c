/* Two-site DMRG for the open spin-1/2 XXZ chain.
 *
 * The chain is a block of sites, two free sites, and another block. The state is psi[a, s, t, b]
 * over the bases of these four. A sweep optimises psi, moves site s into the block behind it, takes
 * a site out of the block ahead, and so on to the end. Both ends look alike, so the next sweep is
 * the same code on the mirror image. */
#include <math.h>
#include <stdlib.h>

#include "lanczos.h"

static const char usage[] =
    "Usage: dmrg --sites L --bond M [--delta D] [--device NAME]\n"
    "Finds the ground state of H = sum of Sx Sx + Sy Sy + D Sz Sz over the neighbours of an open\n"
    "spin-1/2 chain, by two-site DMRG. Sweeps until the energy has settled, with a line for each\n"
    "sweep on standard error, and then prints the lowest as `energy <value>`.\n"
    "\n"
    "  --sites L      the length of the chain, 2 to 100000\n"
    "  --bond M       the most states to keep on a bond, 1 to 16384\n"
    "  --delta D      the anisotropy, -1000 to 1000 (default: 1)\n";

/* A block's operators: the identity, three on its innermost spin, and its own Hamiltonian. */
enum {
    ONE,
    RAISE,
    LOWER,
    SZ,
    ENERGY,
    OPERATORS
};

/* The sites from one end of the chain up to some bond. */
typedef struct block {
    uni20_tensor basis;     /* [state of the next shorter block, spin, state] */
    uni20_tensor operators; /* [bra, operator, ket] */
} block;

typedef struct chain {
    uni20_stream *stream;
    int64_t sites;
    uni20_tensor site;     /* [bra spin, new operator, old operator, ket spin]: extends a block */
    uni20_tensor pair;     /* the same for two spins, coupled to the operators of the other block */
    block *behind, *ahead; /* by their number of sites */
    int64_t position;      /* the number of sites behind */
    uni20_tensor psi;
} chain;

static uni20_tensor tensor_from(uni20_stream *stream, const void *values, int rank,
                                const int64_t *extents)
{
    const uni20_tensor x = create(stream, rank, extents);
    check(uni20_upload(stream, x, values));
    return x;
}

static void make_hamiltonian(chain *c, double delta)
{
    /* H is the sum of coupling[v][w] times operator v of one block and w of the other. */
    const double coupling[OPERATORS][OPERATORS] = {[ONE][ENERGY] = 1,
                                                   [ENERGY][ONE] = 1,
                                                   [RAISE][LOWER] = 0.5,
                                                   [LOWER][RAISE] = 0.5,
                                                   [SZ][SZ] = delta};
    const double spin[OPERATORS][2][2] = {[ONE] = {{1, 0}, {0, 1}},
                                          [RAISE] = {{0, 1}, {0, 0}},
                                          [LOWER] = {{0, 0}, {1, 0}},
                                          [SZ] = {{0.5, 0}, {0, -0.5}}};
    double site[2][OPERATORS][OPERATORS][2] = {0};
    for (int bra = 0; bra < 2; ++bra)
        for (int ket = 0; ket < 2; ++ket)
            for (int v = 0; v < OPERATORS; ++v) {
                site[bra][v][ONE][ket] += spin[v][bra][ket];
                for (int w = 0; w < OPERATORS; ++w)
                    site[bra][ENERGY][w][ket] += coupling[v][w] * spin[v][bra][ket];
            }
    c->site = tensor_from(c->stream, site, SHAPE(2, OPERATORS, OPERATORS, 2));

    uni20_tensor bond = tensor_from(c->stream, coupling, SHAPE(OPERATORS, OPERATORS));
    c->pair = contract(c->stream, "Suws,Tvut->STvwst", c->site, c->site);
    replace(&c->pair, contract(c->stream, "STuwst,uv->STvwst", c->pair, bond));
    destroy(&bond);
}

/* Makes blocks[n + 1] from blocks[n], and gives it `basis`. */
static void grow(const chain *c, block *blocks, int64_t n, uni20_tensor basis)
{
    uni20_tensor x = contract(c->stream, "Awa,asb->Awsb", blocks[n].operators, basis);
    replace(&x, contract(c->stream, "Svws,Awsb->ASvb", c->site, x));
    replace(&blocks[n + 1].operators, contract(c->stream, "ASB,ASvb->Bvb", basis, x));
    replace(&blocks[n + 1].basis, basis);
    destroy(&x);
}

/* The axes are so ordered that the two large steps are plain matrix products. */
static uni20_tensor apply_hamiltonian(const void *context, uni20_tensor psi)
{
    const chain *c = context;
    const block *behind = &c->behind[c->position], *ahead = &c->ahead[c->sites - 2 - c->position];
    uni20_tensor x = contract(c->stream, "Awa,astb->Awstb", behind->operators, psi);
    replace(&x, contract(c->stream, "STvwst,Awstb->ASTvb", c->pair, x));
    replace(&x, contract(c->stream, "ASTvb,Bvb->ASTB", x, ahead->operators));
    return x;
}

/* Starts from spins that alternate, or are all up in a ferromagnet: H keeps the total Sz, and the
 * ground state has that of this state. With two `branches`, it adds the state with every spin
 * flipped, with the sign that it has in the ground state (Marshall's rule). */
static chain create_chain(uni20_stream *stream, int64_t sites, double delta, int branches)
{
    chain c = {.stream = stream,
               .sites = sites,
               .behind = allocate(sites, sizeof(block)),
               .ahead = allocate(sites, sizeof(block))};
    make_hamiltonian(&c, delta);
    const double no_sites[OPERATORS] = {[ONE] = 1};
    c.behind[0].operators = tensor_from(stream, no_sites, SHAPE(1, OPERATORS, 1));
    c.ahead[0].operators = copy_of(stream, c.behind[0].operators);

    const int period = delta > -1 ? 2 : 1;
    for (int64_t n = 0; n < sites - 2; ++n) {
        double basis[2 * 2 * 2] = {0};
        for (int b = 0; b < branches; ++b)
            basis[((n > 0 ? 2 * b : 0) + ((sites - 1 - n) % period ^ b)) * branches + b] = 1;
        grow(&c, c.ahead, n, tensor_from(stream, basis, SHAPE(n > 0 ? branches : 1, 2, branches)));
    }
    double first_two[2 * 2 * 2] = {0};
    for (int b = 0; b < branches; ++b)
        first_two[(2 * b + (1 % period ^ b)) * branches + b] = b && sites / 2 % 2 ? -1 : 1;
    c.psi = tensor_from(stream, first_two, SHAPE(1, 2, 2, branches));
    return c;
}

static void destroy_blocks(block *blocks, int64_t count)
{
    for (int64_t n = 0; n < count; ++n) {
        destroy(&blocks[n].basis);
        destroy(&blocks[n].operators);
    }
    free(blocks);
}

static void destroy_chain(chain *c)
{
    destroy_blocks(c->behind, c->sites);
    destroy_blocks(c->ahead, c->sites);
    destroy(&c->site);
    destroy(&c->pair);
    destroy(&c->psi);
}

typedef struct sweep_result {
    double energy;           /* the lowest at any position */
    double discarded_weight; /* the largest, as is the next */
    int64_t bond;
} sweep_result;

/* Moves on by one site. The state comes along, as the guess for the next optimisation. */
static void advance(chain *c, int64_t max_bond, double max_weight, sweep_result *result)
{
    factors f = split(c->stream, c->psi, max_bond, max_weight);
    result->discarded_weight = fmax(result->discarded_weight, f.discarded_weight);
    if (f.s.extents[0] > result->bond)
        result->bond = f.s.extents[0];

    const uni20_tensor next = c->ahead[c->sites - 2 - c->position].basis;
    grow(c, c->behind, c->position++, f.u);
    check(uni20_multiply(c->stream, uni20_transpose(f.vh), uni20_transpose(f.vh), f.s));
    replace(&c->psi, contract(c->stream, "asc,btc->astb", f.vh, next));
    destroy(&f.s);
    destroy(&f.vh);
}

static void mirror(chain *c)
{
    block *behind = c->behind;
    c->behind = c->ahead;
    c->ahead = behind;
    c->position = 0;
    replace(&c->psi, copy_of(c->stream, uni20_transpose(c->psi)));
}

static sweep_result sweep(chain *c, int64_t max_bond, double max_weight)
{
    const double tolerance = 10 * sqrt(max_weight); /* finer detail would be truncated */
    const linear_map hamiltonian = {apply_hamiltonian, c};
    sweep_result result = {.energy = lanczos(c->stream, hamiltonian, c->psi, tolerance), .bond = 1};
    while (c->position < c->sites - 2) {
        advance(c, max_bond, max_weight, &result);
        result.energy = fmin(result.energy, lanczos(c->stream, hamiltonian, c->psi, tolerance));
    }
    mirror(c);
    return result;
}

/* Precision is wasted on a state that still changes much. So each sweep may discard a weight in
 * proportion to the last one's gain, and the bond grows to its limit only near the end.
 *
 * Truncation can raise the energy too, and may never let it settle. Each energy is an upper bound,
 * so the lowest is the result, and sweeps that have long stopped lowering it are given up. */
static double ground_energy(chain *c, int64_t max_bond)
{
    const int max_sweeps = 1000, patience = 20;
    const double least_weight = 1e-14, converged_gain = 1e-11; /* a site */
    const double start = now();
    double energy = INFINITY, lowest = INFINITY, max_weight = 1e-8;
    int fruitless = 0;
    for (int count = 1; count <= max_sweeps; ++count) {
        const sweep_result result = sweep(c, max_bond, max_weight);
        fprintf(stderr, "sweep %2d  bond %4lld  energy %.12f  discarded %.1e  %.2f s\n", count,
                (long long)result.bond, result.energy, result.discarded_weight, now() - start);
        const double gain = (energy - result.energy) / (double)c->sites;
        energy = result.energy;
        fruitless = lowest - energy < converged_gain * (double)c->sites ? fruitless + 1 : 0;
        lowest = fmin(lowest, energy);
        if (max_weight == least_weight && (fabs(gain) < converged_gain || fruitless >= patience))
            return lowest;
        max_weight = fmax(least_weight, fmin(max_weight, 1e-7 * gain));
    }
    fprintf(stderr, "the energy is still falling after %d sweeps\n", max_sweeps);
    return lowest;
}

int main(int argc, char **argv)
{
    int64_t sites = 0, bond = 0;
    double delta = 1;
    const program_option options[] = {
        {"--sites", 2, 100000, .whole = &sites, .required = true},
        {"--bond", 1, 16384, .whole = &bond, .required = true},
        {"--delta", -1000, 1000, .real = &delta},
    };
    uni20_device *device = start_program(argc, argv, usage, options, 3);
    uni20_stream *stream;
    check(uni20_stream_create(&stream, device));

    /* With delta > 1, an even chain's ground state holds both alternating patterns, and sweeps
     * cannot get from one to the other. But one alone needs half the states, so try each way. */
    const int most_branches = delta > 1 && sites % 2 == 0 && sites > 2 ? 2 : 1;
    double energy = INFINITY;
    for (int branches = 1; branches <= most_branches; ++branches) {
        chain c = create_chain(stream, sites, delta, branches);
        energy = fmin(energy, ground_energy(&c, bond));
        destroy_chain(&c);
    }
    printf("energy %.12f\n", energy);

    check(uni20_stream_destroy(stream));
    finish_program(device);
    return EXIT_SUCCESS;
}
