#include "model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const uni20_symmetry u1 = {.factors = 1}, fermions = {.factors = 1, .fermionic = {true}};

static const uni20_symmetry symmetries[] = {
    {.factors = 1},
    {.factors = 1, .fermionic = {true}},
    {.factors = 0},
    {.factors = 1, .moduli = {2}, .fermionic = {true}},
    {.factors = 1, .moduli = {3}},
    {.factors = 2, .moduli = {0, 4}, .fermionic = {true, true}},
    {.factors = 4, .moduli = {2, 0, 2, 2}, .fermionic = {false, false, true}},
};

enum {
    MOST_KEPT = 256
};

static struct {
    bool hooked;
    int tensor_count, dense_count, leg_count, model_count;
    uni20_sym_tensor tensors[MOST_KEPT];
    uni20_tensor dense[MOST_KEPT];
    uni20_leg legs[MOST_KEPT];
    model *models[MOST_KEPT];
} kept;

void sym_clear(void)
{
    while (kept.tensor_count > 0)
        CHECK_OK(uni20_sym_destroy(&kept.tensors[--kept.tensor_count]));
    while (kept.dense_count > 0)
        CHECK_OK(uni20_tensor_destroy(&kept.dense[--kept.dense_count]));
    while (kept.leg_count > 0)
        CHECK_OK(uni20_leg_destroy(&kept.legs[--kept.leg_count]));
    while (kept.model_count > 0)
        free(kept.models[--kept.model_count]);
}

static void finish(void)
{
    sym_clear();
    kept.hooked = false;
}

/* The device opens first, so that it closes last. */
static int next_place(int *count)
{
    if (!kept.hooked) {
        (void)test_device();
        tap_after_test(finish);
    }
    kept.hooked = true;
    if (*count == MOST_KEPT)
        tap_bail_out("a test keeps too many objects");
    return (*count)++;
}

uni20_sym_tensor *sym_slot(void)
{
    return &kept.tensors[next_place(&kept.tensor_count)];
}

uni20_tensor *dense_slot(void)
{
    return &kept.dense[next_place(&kept.dense_count)];
}

void run_trials(int count, void (*body)(const trial *t))
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < count && !tap_failed(); ++i) {
        const trial t = {&random, stream, (uni20_dtype)(UNI20_F32 + i % 4),
                         symmetries[i % COUNT_OF(symmetries)], rng_one_in(&random, 4) ? 4 : 2};
        body(&t);
        if (tap_failed())
            tap_note("in trial %d", i);
        sym_clear();
    }
}

trial perhaps_real(const trial *t)
{
    trial made = *t;
    made.dtype = rng_one_in(t->random, 3) ? uni20_dtype_real(t->dtype) : t->dtype;
    return made;
}

uni20_leg leg_of(uni20_symmetry symmetry, uni20_direction direction, int count,
                 const uni20_sector *sectors)
{
    uni20_leg *leg = &kept.legs[next_place(&kept.leg_count)];
    CHECK_OK(uni20_leg_create(leg, symmetry, direction, count, sectors));
    return *leg;
}

static uni20_charge reduced(const uni20_symmetry *symmetry, uni20_charge charge)
{
    for (int f = 0; f < symmetry->factors; ++f)
        if (symmetry->moduli[f]) {
            while (charge.values[f] < 0)
                charge.values[f] += symmetry->moduli[f];
            charge.values[f] %= symmetry->moduli[f];
        }
    return charge;
}

static bool same_charge(uni20_charge a, uni20_charge b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

/* Appends a random sector, unless its charge is in the list. */
static int add_sector(const trial *t, uni20_sector *sectors, int count)
{
    uni20_sector next = {.extent = rng_between(t->random, 1, t->most_extent)};
    for (int f = 0; f < t->symmetry.factors; ++f)
        next.charge.values[f] =
            f % 3 == 0 || rng_one_in(t->random, 3) ? (int)rng_between(t->random, -1, 1) : 0;
    next.charge = reduced(&t->symmetry, next.charge);
    for (int i = 0; i < count; ++i)
        if (same_charge(sectors[i].charge, next.charge))
            return count;
    sectors[count] = next;
    return count + 1;
}

uni20_leg random_leg(const trial *t)
{
    uni20_sector sectors[4];
    int count = 0;
    for (int tries = rng_one_in(t->random, 60) ? 0 : 4; tries > 0; --tries)
        count = add_sector(t, sectors, count);
    return leg_of(t->symmetry, rng_one_in(t->random, 2) ? UNI20_IN : UNI20_OUT, count, sectors);
}

static uni20_leg_info info_of(uni20_leg leg)
{
    uni20_leg_info info = {.struct_size = sizeof info};
    CHECK_OK(uni20_leg_get_info(&info, leg));
    return info;
}

uni20_leg random_partner(const trial *t, uni20_leg leg)
{
    if (!rng_one_in(t->random, 4))
        return uni20_leg_dual(leg);
    uni20_sector sectors[8];
    int count = (int)info_of(leg).sectors;
    for (int i = 0; i < count; ++i)
        CHECK_OK(uni20_leg_get_sector(&sectors[count - 1 - i], leg, i));
    count = add_sector(t, sectors, count);
    if (count > 1 && rng_one_in(t->random, 2))
        sectors[0].extent = 0;
    return leg_of(t->symmetry, uni20_leg_dual(leg).direction, count, sectors);
}

static uni20_charge joined(const uni20_sym_shape *of, uni20_charge sum, uni20_charge term, int axis)
{
    for (int f = 0; f < UNI20_MAX_SYMMETRY_FACTORS; ++f)
        sum.values[f] += of->legs[axis].direction == UNI20_IN ? -term.values[f] : term.values[f];
    return reduced(&of->symmetry, sum);
}

uni20_sym_shape random_sym_shape(const trial *t, int rank, const uni20_leg *legs)
{
    uni20_sym_shape made = {.rank = rank,
                            .has_rows = !rng_one_in(t->random, 4),
                            .rows = (int)rng_between(t->random, 0, rank),
                            .symmetry = t->symmetry};
    for (int i = 0; i < rank; ++i) {
        uni20_sector sector = {0};
        const int64_t count = info_of(made.legs[i] = legs[i]).sectors;
        if (count > 0)
            CHECK_OK(uni20_leg_get_sector(&sector, legs[i], rng_between(t->random, 0, count - 1)));
        made.charge = joined(&made, made.charge, sector.charge, i);
    }
    if (t->symmetry.factors > 0 && rng_one_in(t->random, 30))
        made.charge.values[0] += 9;
    return made;
}

uni20_sym_tensor random_tensor(const trial *t, const uni20_sym_shape *of)
{
    uni20_sym_tensor *made = sym_slot();
    CHECK_OK(uni20_sym_random(t->stream, made, t->dtype, of, rng_next(t->random)));
    return *made;
}

void shuffle(rng *random, char *labels)
{
    for (int64_t i = (int64_t)strlen(labels) - 1; i > 0; --i) {
        const int64_t j = rng_between(random, 0, i);
        const char moved = labels[i];
        labels[i] = labels[j];
        labels[j] = moved;
    }
}

/* The index of a model's axis with this charge and place in its sector, or -1. */
static int64_t index_of(const model *of, int axis, uni20_charge charge, int64_t within)
{
    for (int64_t i = 0; i < of->extents[axis]; ++i)
        if (of->indices[axis][i].within == within &&
            same_charge(of->indices[axis][i].charge, charge))
            return i;
    return -1;
}

static void list_indices(model *made, int axis)
{
    const uni20_leg leg = made->shape.legs[axis];
    for (int64_t s = 0; s < info_of(leg).sectors; ++s) {
        uni20_sector sector;
        CHECK_OK(uni20_leg_get_sector(&sector, leg, s));
        int fermion_count = 0;
        for (int f = 0; f < UNI20_MAX_SYMMETRY_FACTORS; ++f)
            fermion_count += made->shape.symmetry.fermionic[f] * sector.charge.values[f];
        for (int64_t i = 0; i < sector.extent; ++i)
            made->indices[axis][made->extents[axis]++] =
                (struct model_index){sector.charge, i, fermion_count % 2 != 0};
    }
}

model *model_of(uni20_stream *stream, uni20_sym_tensor tensor)
{
    uni20_sym_shape of = {0};
    CHECK_OK(uni20_sym_get_shape(&of, tensor));
    int64_t size = 1;
    for (int i = 0; i < of.rank; ++i)
        size *= info_of(of.legs[i]).extent;
    model *made = test_allocate(sizeof *made + (size_t)size * sizeof(number));
    kept.models[next_place(&kept.model_count)] = made;
    made->shape = of;
    made->dtype = tensor.data.dtype;
    made->size = 1;
    for (int i = of.rank - 1; i >= 0; --i) {
        list_indices(made, i);
        made->strides[i] = made->size;
        made->size *= made->extents[i];
    }
    const uni20_tensor *data = &tensor.data;
    number *flat = test_allocate((size_t)(data->extents[0] + 1) * sizeof *flat);
    if (tensor.id)
        read_numbers(flat, stream, *data);
    for (int64_t b = 0; b < uni20_sym_block_count(tensor); ++b) {
        uni20_sym_block block;
        CHECK_OK(uni20_sym_get_block(&block, tensor, b));
        int64_t corner = 0;
        for (int i = 0; i < of.rank; ++i)
            corner += index_of(made, i, block.charges[i], 0) * made->strides[i];
        for (int64_t n = 0; n < view_size(&block.view); ++n) {
            int64_t at = corner, rest = n;
            for (int i = of.rank - 1; i >= 0; rest /= block.view.extents[i--])
                at += rest % block.view.extents[i] * made->strides[i];
            const int64_t distance = view_offset(&block.view, n) - data->offset;
            made->values[at] = flat[distance ? distance / data->strides[0] : 0];
        }
    }
    free(flat);
    return made;
}

bool model_allows(const model *of, int64_t n)
{
    uni20_charge sum = {{0}};
    for (int i = 0; i < of->shape.rank; ++i)
        sum =
            joined(&of->shape, sum, of->indices[i][n / of->strides[i] % of->extents[i]].charge, i);
    return same_charge(sum, of->shape.charge);
}

bool numbers_agree(const number *got, const number *want, int64_t count, uni20_dtype dtype)
{
    long double scale = 1;
    for (int64_t n = 0; n < count; ++n)
        scale = fmaxl(scale, magnitude_of(want[n]));
    for (int64_t n = 0; n < count; ++n)
        if (!(magnitude_of(got[n] - want[n]) <= 400 * epsilon_of(dtype) * scale)) {
            FAIL("element %ld is %Lg%+Lgi, not %Lg%+Lgi", (long)n, creall(got[n]), cimagl(got[n]),
                 creall(want[n]), cimagl(want[n]));
            return false;
        }
    return true;
}

void check_same(uni20_stream *stream, uni20_sym_tensor got, uni20_sym_tensor want)
{
    const model *x = model_of(stream, got), *y = model_of(stream, want);
    bool alike = CHECK_EQ(x->shape.rank, y->shape.rank) &&
                 CHECK(same_charge(x->shape.charge, y->shape.charge));
    for (int i = 0; alike && i < x->shape.rank; ++i)
        alike = CHECK(uni20_leg_equal(x->shape.legs[i], y->shape.legs[i]));
    if (alike)
        numbers_agree(x->values, y->values, x->size, x->dtype);
}

/* A leg of an input. Each label has a counter, which runs over its first leg's indices. */
typedef struct token {
    const model *of;
    int input, axis, counter;
    char label;
    bool incoming;
    int goal;                      /* its place after all the exchanges */
    int64_t offsets[MOST_INDICES]; /* for each value of its counter, or -1 */
} token;

typedef struct einsum {
    int token_count, counter_count;
    token tokens[2 * MOST_AXES];
    bool stars[2];
    const struct model_index *indices[2 * MOST_AXES];
    int64_t extents[2 * MOST_AXES];
    char labels[2 * MOST_AXES + 1];
} einsum;

/* Lists the inputs' legs in the order in which they stand. A conjugate's stand in reverse. */
static void list_tokens(einsum *e, const model *const *inputs, const char *labels)
{
    for (int k = 0; k < 2 && inputs[k]; ++k) {
        const int rank = inputs[k]->shape.rank;
        const bool star = e->stars[k] = labels[rank] == '*';
        for (int i = 0; i < rank; ++i) {
            const int axis = star ? rank - 1 - i : i;
            e->tokens[e->token_count++] =
                (token){inputs[k], k, axis, .label = labels[axis],
                        .incoming = (inputs[k]->shape.legs[axis].direction == UNI20_IN) != star};
        }
        labels += rank + star + 1;
    }
}

static void bind_counter(einsum *e, token *leg, const model *got)
{
    if (!strchr(e->labels, leg->label)) {
        e->labels[e->counter_count] = leg->label;
        e->indices[e->counter_count] = leg->of->indices[leg->axis];
        e->extents[e->counter_count++] = leg->of->extents[leg->axis];
    }
    const int c = leg->counter = (int)(strchr(e->labels, leg->label) - e->labels);
    const bool is_free = c < got->shape.rank;
    leg->goal = is_free ? 100 + c : 2 * c + !leg->incoming;
    int64_t found = 0;
    for (int64_t i = 0; i < e->extents[c]; ++i) {
        const int64_t own =
            index_of(leg->of, leg->axis, e->indices[c][i].charge, e->indices[c][i].within);
        leg->offsets[i] = own < 0 ? -1 : own * leg->of->strides[leg->axis];
        found += own >= 0;
    }
    if (is_free) {
        CHECK_EQ(found, leg->of->extents[leg->axis]);
        CHECK_EQ(got->shape.legs[c].direction == UNI20_IN, leg->incoming);
    }
}

static number term_of(const einsum *e, const model *const *inputs, const int64_t *counters)
{
    int64_t offsets[2] = {0, 0};
    for (const token *leg = e->tokens; leg < e->tokens + e->token_count; ++leg) {
        if (leg->offsets[counters[leg->counter]] < 0)
            return 0;
        offsets[leg->input] += leg->offsets[counters[leg->counter]];
    }
    number term = 1;
    for (int k = 0; k < 2 && inputs[k] && term != 0; ++k)
        term *= e->stars[k] ? conjl(inputs[k]->values[offsets[k]]) : inputs[k]->values[offsets[k]];
    for (const token *x = e->tokens; term != 0 && x < e->tokens + e->token_count; ++x)
        for (const token *y = e->tokens; y < x; ++y)
            if (y->goal > x->goal && e->indices[x->counter][counters[x->counter]].odd &&
                e->indices[y->counter][counters[y->counter]].odd)
                term = -term;
    return term;
}

void check_einsum(const model *got, const model *a, const model *b, const char *labels)
{
    const model *const inputs[] = {a, b};
    einsum *e = test_allocate(sizeof *e);
    list_tokens(e, inputs, labels);
    for (const char *label = strchr(labels, '>') + 1; *label; ++label)
        if (*label != '|') {
            e->labels[e->counter_count] = *label;
            e->indices[e->counter_count] = got->indices[e->counter_count];
            e->extents[e->counter_count] = got->extents[e->counter_count];
            ++e->counter_count;
        }
    CHECK_EQ(got->shape.rank, e->counter_count);
    for (int i = 0; i < e->token_count; ++i)
        bind_counter(e, &e->tokens[i], got);
    int64_t depth = 1, counters[2 * MOST_AXES] = {0};
    for (int c = got->shape.rank; c < e->counter_count; ++c)
        depth *= e->extents[c];
    number *want = test_allocate((size_t)(got->size + 1) * sizeof *want);
    for (int64_t n = 0; n < got->size * depth && !tap_failed(); ++n) {
        want[n / depth] += term_of(e, inputs, counters);
        for (int c = e->counter_count - 1; c >= 0 && ++counters[c] == e->extents[c]; --c)
            counters[c] = 0;
    }
    if (tap_failed() || !numbers_agree(got->values, want, got->size, got->dtype))
        tap_note("with the labels %s", labels);
    free(want);
    free(e);
}
