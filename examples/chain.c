#include "chain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TERMS = 4,
    MOST_BOND = 2 + MOST_TERMS
};

typedef struct matrix {
    double at[MOST_STATES][MOST_STATES];
} matrix;

/* H is the sum of `local` over the sites, and of each term over the pairs of neighbours. */
typedef struct hamiltonian {
    int states;
    uni20_sector sectors[MOST_STATES];
    matrix local;
    int term_count;
    struct term {
        double factor;
        matrix left, right;
        uni20_charge charge; /* that `left` adds; a term that adds none comes first */
    } terms[MOST_TERMS];
} hamiltonian;

static matrix transposed(matrix a)
{
    matrix t;
    for (int i = 0; i < MOST_STATES; ++i)
        for (int j = 0; j < MOST_STATES; ++j)
            t.at[i][j] = a.at[j][i];
    return t;
}

/* The Heisenberg chain. The charge is twice Sz. */
static void describe_spins(model *m, hamiltonian *h, int states)
{
    matrix z = {0}, raise = {0};
    *m = (model){.symmetry = {.factors = 1},
                 .odd_charge = {{(states - 1) % 2}},
                 .observable_count = 1,
                 .observables = {{.name = "sz"}}};
    *h = (hamiltonian){.states = states, .term_count = 3};
    for (int s = 0; s < states; ++s) {
        h->sectors[s] = (uni20_sector){{{states - 1 - 2 * s}}, 1};
        m->observables[0].values[s] = z.at[s][s] = 0.5 * (states - 1) - s;
        if (s > 0)
            raise.at[s - 1][s] = sqrt(s * (states - s));
    }
    h->terms[0] = (struct term){1, z, z, {{0}}};
    h->terms[1] = (struct term){0.5, raise, transposed(raise), {{2}}};
    h->terms[2] = (struct term){0.5, transposed(raise), raise, {{-2}}};
}

/* The states are empty, up, down, and up created after down. The charges are the number of
 * electrons less 1, which half filling makes zero, and twice Sz, whose parity is theirs. The
 * operators are those of one site: the library supplies the signs between sites. */
static void describe_hubbard(model *m, hamiltonian *h, double u)
{
    const matrix up = {.at[1][0] = 1, .at[3][2] = 1}, down = {.at[2][0] = 1, .at[3][1] = -1};
    *m = (model){.symmetry = {.factors = 2, .fermionic = {false, true}},
                 .odd_charge = {{0, 1}},
                 .observable_count = 3,
                 .observables = {{"sz", {0, 0.5, -0.5, 0}},
                                 {"n", {0, 1, 1, 2}},
                                 {"double_occupancy", {0, 0, 0, 1}}}};
    *h = (hamiltonian){.states = 4,
                       .sectors = {{{{-1, 0}}, 1}, {{{0, 1}}, 1}, {{{0, -1}}, 1}, {{{1, 0}}, 1}},
                       .local.at[3][3] = u,
                       .term_count = 4,
                       .terms = {{-1, up, transposed(up), {{1, 1}}},
                                 {-1, down, transposed(down), {{1, -1}}},
                                 {1, transposed(up), up, {{-1, -1}}},
                                 {1, transposed(down), down, {{-1, 1}}}}};
}

static void make_mpo(uni20_stream *stream, model *m, const hamiltonian *h)
{
    const int d = h->states, extent = 2 + h->term_count;
    double w[MOST_BOND * MOST_STATES * MOST_STATES * MOST_BOND] = {0};
#define W(left, right) w[(((left)*d + i) * d + j) * extent + (right)]
    for (int i = 0; i < d; ++i)
        for (int j = 0; j < d; ++j) {
            W(0, 0) = W(1, 1) = i == j;
            W(0, 1) = h->local.at[i][j];
            for (int t = 0; t < h->term_count; ++t) {
                W(0, 2 + t) = h->terms[t].factor * h->terms[t].left.at[i][j];
                W(2 + t, 1) = h->terms[t].right.at[i][j];
            }
        }
#undef W
    uni20_sector sectors[MOST_BOND] = {{.extent = 2}};
    int last = 0;
    for (int t = 0; t < h->term_count; ++t) {
        last += memcmp(&sectors[last].charge, &h->terms[t].charge, sizeof(uni20_charge)) != 0;
        sectors[last] = (uni20_sector){h->terms[t].charge, sectors[last].extent + 1};
    }
    uni20_leg bond;
    check(uni20_leg_create(&bond, m->symmetry, UNI20_OUT, last + 1, sectors));
    const uni20_sym_shape shape = {
        .rank = 4, .legs = {bond, m->site, uni20_leg_dual(m->site), uni20_leg_dual(bond)}};
    tensor_from_array(stream, &m->mpo, UNI20_F64, &shape, w);
    check(uni20_leg_destroy(&bond));
}

model model_create(uni20_stream *stream, const char *name, double u)
{
    model m;
    hamiltonian h;
    if (strcmp(name, "hubbard") == 0)
        describe_hubbard(&m, &h, u);
    else
        describe_spins(&m, &h, strcmp(name, "spin-one") == 0 ? 3 : 2);
    check(uni20_leg_create(&m.site, m.symmetry, UNI20_OUT, h.states, h.sectors));
    check(uni20_leg_create(&m.trivial, m.symmetry, UNI20_OUT, 1, &(uni20_sector){.extent = 1}));
    make_mpo(stream, &m, &h);
    return m;
}

void model_destroy(model *made)
{
    check(uni20_sym_destroy(&made->mpo));
    check(uni20_leg_destroy(&made->site));
    check(uni20_leg_destroy(&made->trivial));
}

int64_t leg_extent(uni20_leg leg)
{
    uni20_leg_info info = {.struct_size = sizeof info};
    check(uni20_leg_get_info(&info, leg));
    return info.extent;
}

void tensor_from_array(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                       const uni20_sym_shape *shape, const void *array)
{
    int64_t extents[UNI20_MAX_LEGS];
    for (int i = 0; i < shape->rank; ++i)
        extents[i] = leg_extent(shape->legs[i]);
    uni20_tensor dense;
    check(uni20_tensor_create(&dense, stream, dtype, shape->rank, extents, UNI20_ROW_MAJOR));
    check(uni20_upload(stream, dense, array));
    check(uni20_sym_from_dense(stream, result, shape, dense, 0));
    check(uni20_tensor_destroy(&dense));
}

uni20_tensor vector_create(uni20_stream *stream, uni20_dtype dtype, int64_t size,
                           const void *values)
{
    uni20_tensor vector;
    check(uni20_tensor_create(&vector, stream, dtype, 1, &size, UNI20_ROW_MAJOR));
    if (values)
        check(uni20_upload(stream, vector, values));
    return vector;
}

void expect(uni20_stream *stream, uni20_tensor out, uni20_sym_tensor state, int axis,
            uni20_tensor diagonal)
{
    uni20_sym_tensor scaled = {0};
    check(uni20_sym_scale_leg(stream, &scaled, state, axis, diagonal));
    check(uni20_dot(stream, out, uni20_conj(state.data), scaled.data));
    check(uni20_sym_destroy(&scaled));
}

void reverse_tensors(uni20_sym_tensor *tensors, int64_t count)
{
    for (int64_t i = 0, j = count - 1; i < j; ++i, --j) {
        const uni20_sym_tensor first = tensors[i];
        tensors[i] = tensors[j];
        tensors[j] = first;
    }
}

void free_tensors(uni20_sym_tensor *tensors, int64_t count)
{
    for (int64_t i = 0; i < count; ++i)
        check(uni20_sym_destroy(&tensors[i]));
    free(tensors);
}
