/* The labels are a and b for theta's bonds, s and t for its sites, and w and z for the operator's
 * bonds. H turns them into x, u, v and y. Each `|` lays a result out as its next use needs it. */
#include "block_sweep.h"

#include <math.h>
#include <stdlib.h>

static void end_phase(dmrg *d, phase ended)
{
    if (!d->profiles)
        return;
    check(uni20_stream_synchronize(d->stream));
    d->spent[ended] += now() - d->since;
    d->since = now();
}

/* The Hamiltonian as theta sees it. */
typedef struct effective {
    uni20_sym_tensor theta, left, pair, right;
} effective;

static uni20_status apply(void *context, uni20_stream *stream, uni20_tensor y, uni20_tensor x)
{
    const effective *h = context;
    uni20_sym_tensor in = uni20_sym_view(h->theta, x), out = uni20_sym_view(h->theta, y), t = {0};
    check(uni20_sym_contract(stream, &t, h->left, in, "xwa,astb->xw|stb"));
    check(uni20_sym_contract(stream, &t, t, h->pair, "xwstb,wuvstz->xuv|bz"));
    check(uni20_sym_contract(stream, &out, t, h->right, "xuvbz,ybz->xuvy"));
    return uni20_sym_destroy(&t);
}

/* The environment of a bond, laid out to multiply from the left. */
static uni20_sym_tensor facing(const dmrg *d, int64_t bond)
{
    uni20_sym_tensor left = {0};
    check(uni20_sym_permute(d->stream, &left, d->environments[bond], "xaw->xw|a"));
    return left;
}

/* Improves theta, on sites p and p + 1. The calling thread does not wait. */
static void optimize(dmrg *d, int64_t p, uni20_sym_tensor left, uni20_sym_tensor right,
                     uni20_tensor energy, int64_t steps)
{
    effective h = {.theta = d->theta, .left = left, .right = right};
    const uni20_krylov_options options = {.struct_size = sizeof options, .steps = steps};
    check(uni20_sym_contract(d->stream, &h.pair, d->mpo[p], d->mpo[p + 1], "wusk,kvtz->wuvstz"));
    check(uni20_krylov_lowest(d->stream, energy, (uni20_tensor){0}, 1, &d->theta.data,
                              &d->theta.data, (uni20_operator){apply, &h}, &options));
    check(uni20_sym_destroy(&h.pair));
}

/* Makes the environment of the bond after site p, from that of the bond before it. */
static void extend(dmrg *d, int64_t p, uni20_sym_tensor left)
{
    uni20_sym_tensor *next = &d->environments[p + 1];
    check(uni20_sym_contract(d->stream, next, left, d->sites[p], "xwa,asm->xw|sm"));
    check(uni20_sym_contract(d->stream, next, *next, d->mpo[p], "xwsm,wusz->xu|mz"));
    check(uni20_sym_contract(d->stream, next, d->sites[p], *next, "xuy*,xumz->y|mz"));
}

/* Splits site p off theta, which keeps the legs (bond, site, bond). Gives the discarded weight. */
static double split(dmrg *d, int64_t p, const uni20_truncation *limits, uni20_tensor *values)
{
    double discarded;
    check(uni20_sym_split(d->stream, &d->sites[p], values, &d->theta, &discarded, d->theta,
                          "astb->as|m,mt|b", limits, UNI20_SPLIT_DENSITY_MATRIX));
    return discarded;
}

/* Takes site p into theta, after a split. */
static void absorb(dmrg *d, int64_t p)
{
    check(uni20_sym_contract(d->stream, &d->theta, d->theta, d->sites[p], "asm,btm->a|stb"));
    check(uni20_sym_destroy(&d->sites[p]));
}

static void mirror_chain(dmrg *d)
{
    reverse_tensors(d->sites, d->length);
    reverse_tensors(d->mpo, d->length);
    reverse_tensors(d->environments, d->length + 1);
    for (int64_t p = 0; p < d->length; ++p)
        check(uni20_sym_permute(d->stream, &d->mpo[p], d->mpo[p], "wusz->zusw"));
    d->mirrored = !d->mirrored;
}

static void turn_round(dmrg *d)
{
    mirror_chain(d);
    check(uni20_sym_permute(d->stream, &d->theta, d->theta, "astb->b|tsa"));
}

sweep_report dmrg_sweep(dmrg *d, const uni20_truncation *limits, int64_t steps)
{
    /* The last pair of sites is the first of the next sweep. */
    const int64_t updates = d->length > 2 ? d->length - 2 : 1;
    uni20_tensor energies = vector_create(d->stream, UNI20_F64, updates, NULL);
    sweep_report report = {.energy = INFINITY, .bond = 1};
    d->since = now();
    for (int64_t p = 0; p < updates; ++p) {
        uni20_sym_tensor left = facing(d, p);
        optimize(d, p, left, d->environments[p + 2], uni20_select(energies, 0, p), steps);
        end_phase(d, SOLVING);
        if (p + 2 < d->length) {
            report.discarded = fmax(report.discarded, split(d, p, limits, NULL));
            end_phase(d, SPLITTING);
            extend(d, p, left);
            end_phase(d, EXTENDING);
            absorb(d, p + 2);
            end_phase(d, GUESSING);
            const int64_t kept = leg_extent(uni20_sym_leg(d->theta, 0));
            report.bond = kept > report.bond ? kept : report.bond;
            report.full_bonds += kept == limits->max_rank;
        }
        check(uni20_sym_destroy(&left));
    }
    turn_round(d);
    double *found = allocate(updates, sizeof *found);
    check(uni20_download(d->stream, found, energies));
    for (int64_t p = 0; p < updates; ++p)
        report.energy = fmin(report.energy, found[p]);
    free(found);
    check(uni20_tensor_destroy(&energies));
    return report;
}

/* The environment beyond an end of the chain, where the operator's bond has one value. */
static void close_end(dmrg *d, int64_t bond, uni20_leg of_operator, int64_t value)
{
    const uni20_leg end = d->model->trivial;
    const uni20_sym_shape shape = {.rank = 3,
                                   .legs = {end, uni20_leg_dual(end), uni20_leg_dual(of_operator)}};
    double *elements = allocate(leg_extent(of_operator), sizeof *elements);
    elements[value] = 1;
    tensor_from_array(d->stream, &d->environments[bond], UNI20_F64, &shape, elements);
    free(elements);
}

dmrg dmrg_create(uni20_stream *stream, const model *of, int64_t length, bool mirrored)
{
    dmrg d = {.stream = stream,
              .model = of,
              .length = length,
              .sites = allocate(length, sizeof *d.sites),
              .mpo = allocate(length, sizeof *d.mpo),
              .environments = allocate(length + 1, sizeof *d.environments)};
    for (int64_t p = 0; p < length; ++p)
        check(uni20_sym_copy(stream, &d.mpo[p], of->mpo));
    close_end(&d, 0, uni20_sym_leg(d.mpo[0], 0), 0);
    close_end(&d, length, uni20_sym_leg(d.mpo[length - 1], 3), 1);
    if (mirrored)
        mirror_chain(&d);
    return d;
}

void dmrg_prepare(dmrg *d)
{
    mirror_chain(d);
    for (int64_t p = 0; p + 2 < d->length; ++p) {
        uni20_sym_tensor left = facing(d, p);
        extend(d, p, left);
        check(uni20_sym_destroy(&left));
    }
    mirror_chain(d);
}

/* Each pair is a singlet, so the start has the total spin of these models' ground states. A Neel
 * state would mix in others, and a small gap takes very many sweeps to remove them. */
void dmrg_start(dmrg *d)
{
    uni20_sym_tensor left = facing(d, 0), outer = {0}, inner = {0};
    uni20_tensor energy = vector_create(d->stream, UNI20_F64, 1, NULL);
    const uni20_leg end = d->model->trivial, site = d->model->site;
    const uni20_sym_shape pair = {
        .rank = 4, .legs = {end, site, site, end}, .has_rows = true, .rows = 1};
    const uni20_sym_shape lone = {
        .rank = 3, .legs = {end, site, end}, .charge = d->model->odd_charge};
    check(uni20_sym_random(d->stream, &d->theta, UNI20_F64, &pair, 1));
    optimize(d, 0, left, d->environments[d->length], energy, MOST_STATES);
    check(uni20_sym_qr(d->stream, &outer, &inner, d->theta, "astb->btm,msa"));
    /* The remainder has norm 1 and a trivial last leg, so its own QR only turns that leg round. */
    check(uni20_sym_qr(d->stream, &inner, &left, inner, "msa->msn,na"));
    for (int64_t p = d->length - 1; p >= 2 - d->length % 2; --p)
        check(uni20_sym_copy(d->stream, &d->sites[p], (d->length - p) % 2 ? outer : inner));
    if (d->length % 2) {
        check(uni20_sym_random(d->stream, &d->theta, UNI20_F64, &lone, 1));
        absorb(d, 1);
    }
    check(uni20_tensor_destroy(&energy));
    check(uni20_sym_destroy(&left));
    check(uni20_sym_destroy(&outer));
    check(uni20_sym_destroy(&inner));
}

static void measure_site(const dmrg *d, double *row, int axis)
{
    const int64_t states = leg_extent(d->model->site);
    uni20_tensor out = vector_create(d->stream, UNI20_F64, d->model->observable_count, NULL);
    for (int k = 0; k < d->model->observable_count; ++k) {
        uni20_tensor diagonal =
            vector_create(d->stream, UNI20_F64, states, d->model->observables[k].values);
        expect(d->stream, uni20_select(out, 0, k), d->theta, axis, diagonal);
        check(uni20_tensor_destroy(&diagonal));
    }
    check(uni20_download(d->stream, row, out));
    check(uni20_tensor_destroy(&out));
}

static double entropy_of(uni20_stream *stream, uni20_tensor values)
{
    double *s = allocate(values.extents[0], sizeof *s), entropy = 0;
    check(uni20_download(stream, s, values));
    for (int64_t i = 0; i < values.extents[0]; ++i)
        entropy -= s[i] > 0 ? 2 * s[i] * s[i] * log(s[i]) : 0;
    free(s);
    return entropy;
}

void dmrg_measure(dmrg *d, double (*table)[MOST_OBSERVABLES + 1])
{
    const int64_t last = d->length - 1;
    const uni20_truncation limits = {.struct_size = sizeof limits, .relative_cutoff = 1e-7};
    uni20_tensor values = {0};
    double norm;
    check(uni20_norm_to_host(d->stream, &norm, d->theta.data));
    check(uni20_scale(d->stream, d->theta.data, 1 / norm, d->theta.data));
    for (int64_t p = 0; p < last; ++p) {
        measure_site(d, table[d->mirrored ? last - p : p], 1);
        split(d, p, &limits, &values);
        table[d->mirrored ? last - 1 - p : p][d->model->observable_count] =
            entropy_of(d->stream, values);
        if (p + 1 < last)
            absorb(d, p + 2);
    }
    measure_site(d, table[d->mirrored ? 0 : last], 1);
    check(uni20_tensor_destroy(&values));
}

void dmrg_destroy(dmrg *d)
{
    check(uni20_sym_destroy(&d->theta));
    free_tensors(d->sites, d->length);
    free_tensors(d->mpo, d->length);
    free_tensors(d->environments, d->length + 1);
}
