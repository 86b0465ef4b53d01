/* The operations that do not factorize, against plain loops over dense forms. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

/* A random tensor with the legs that `legs` gives its labels. With `star` it has their duals. */
static uni20_sym_tensor labelled(const trial *t, const uni20_leg *legs, const char *labels,
                                 bool star, int rows)
{
    uni20_leg own[MOST_AXES];
    const int rank = (int)strlen(labels);
    for (int i = 0; i < rank; ++i)
        own[i] = star ? uni20_leg_dual(legs[labels[i] - 'a']) : legs[labels[i] - 'a'];
    uni20_sym_shape of = random_sym_shape(t, rank, own);
    if (rows >= 0) {
        of.has_rows = true;
        of.rows = rows;
    }
    return random_tensor(t, &of);
}

/* A view with the result's legs, but other rows, other sectors, or data that is not dense. */
static uni20_sym_tensor random_target(const trial *t, uni20_sym_tensor result)
{
    uni20_sym_shape of;
    CHECK_OK(uni20_sym_get_shape(&of, result));
    if (rng_one_in(t->random, 2))
        of.rows = (int)rng_between(t->random, 0, of.rank);
    uni20_leg_info info = {.struct_size = sizeof info};
    if (of.rank > 0 && CHECK_OK(uni20_leg_get_info(&info, of.legs[0])) && t->symmetry.factors > 0 &&
        t->symmetry.moduli[0] == 0 && rng_one_in(t->random, 2)) {
        uni20_sector sectors[8] = {{{{2}}, 1}};
        for (int i = 0; i < info.sectors; ++i)
            CHECK_OK(uni20_leg_get_sector(&sectors[i + 1], of.legs[0], i));
        of.legs[0] = leg_of(t->symmetry, of.legs[0].direction, (int)info.sectors + 1, sectors);
    }
    trial own = *t;
    own.dtype = result.data.dtype;
    const uni20_sym_tensor like = random_tensor(&own, &of);
    return uni20_sym_view(like, rng_one_in(t->random, 3) ? uni20_reverse(like.data, 0) : like.data);
}

static void put_bar(const trial *t, char *labels, int rows)
{
    const int length = (int)strlen(labels);
    if (rows < 0 && rng_one_in(t->random, 3))
        return;
    char *at = labels + (rows < 0 ? rng_between(t->random, 0, length) : rows);
    memmove(at + 1, at, strlen(at) + 1);
    *at = '|';
}

/* Two groups of labels: shuffled together, or in either order with `*rows` between them. */
static void arrange(const trial *t, char *labels, int *rows, const char *first, const char *second)
{
    const bool swapped = rng_one_in(t->random, 2);
    (void)snprintf(labels, MOST_AXES + 2, "%s%s", swapped ? second : first,
                   swapped ? first : second);
    *rows = rng_one_in(t->random, 3) ? -1 : (int)strlen(swapped ? second : first);
    if (*rows < 0)
        shuffle(t->random, labels);
}

/* A sum over this leg has too many terms for one pass, so it takes matrix products. */
static uni20_leg long_leg(const trial *t)
{
    const uni20_leg leg = random_leg(t);
    uni20_sector sectors[4];
    int count = 0;
    while (count < COUNT_OF(sectors) &&
           uni20_leg_get_sector(&sectors[count], leg, count) == UNI20_OK)
        ++count;
    sectors[0].extent = 33;
    return leg_of(t->symmetry, leg.direction, count, sectors);
}

/* The first `long_legs` are a summed one, and a free one of each input. */
static void contract_with(const trial *t, int count, int long_legs)
{
    char groups[3][4] = {"", "", ""}, words[3][MOST_AXES + 2], labels[64];
    uni20_leg legs[2][MOST_AXES];
    for (int i = 0; i < count;) {
        char *group = groups[i < long_legs ? 2 - i : rng_between(t->random, 0, 2)];
        if (strlen(group) == 3)
            continue;
        group[strlen(group)] = (char)('a' + i);
        legs[0][i] = i < long_legs ? long_leg(t) : random_leg(t);
        legs[1][i] = random_partner(t, legs[0][i]);
        ++i;
    }
    int rows[3];
    uni20_sym_tensor inputs[2], *result = sym_slot();
    const bool stars[] = {rng_one_in(t->random, 3), rng_one_in(t->random, 3)};
    for (int k = 0; k < 2; ++k) {
        arrange(t, words[k], &rows[k], groups[k], groups[2]);
        const trial own = perhaps_real(t);
        inputs[k] = labelled(&own, legs[k], words[k], stars[k], rows[k]);
    }
    arrange(t, words[2], &rows[2], groups[0], groups[1]);
    put_bar(t, words[2], rows[2]);
    (void)snprintf(labels, sizeof labels, "%s%s,%s%s->%s", words[0], stars[0] ? "*" : "", words[1],
                   stars[1] ? "*" : "", words[2]);
    if (!CHECK_OK(uni20_sym_contract(t->stream, result, inputs[0], inputs[1], labels)))
        return;
    CHECK_EQ(result->data.dtype, inputs[inputs[1].data.dtype == t->dtype].data.dtype);
    uni20_sym_tensor got = *result;
    if (rng_one_in(t->random, 3)) {
        got = random_target(t, *result);
        CHECK_OK(uni20_sym_contract(t->stream, &got, inputs[0], inputs[1], labels));
    }
    check_einsum(model_of(t->stream, got), model_of(t->stream, inputs[0]),
                 model_of(t->stream, inputs[1]), labels);
}

static void contract_at_random(const trial *t)
{
    const int count = (int)rng_between(t->random, 0, t->most_extent > 2 ? 4 : 6);
    contract_with(t, count, rng_one_in(t->random, 2));
}

TEST_IF(needs_linalg, a_contraction_is_the_sum_over_dense_forms)
{
    run_trials(1400, contract_at_random);
}

static void multiply_matrices(const trial *t)
{
    trial of_complex = *t;
    of_complex.dtype = uni20_dtype_real(t->dtype) == UNI20_F32 ? UNI20_C64 : UNI20_C128;
    contract_with(&of_complex, 3, 3);
}

/* On the host these are large enough that a complex factor is moved to suit a real one. */
TEST_IF(needs_linalg, large_real_and_complex_sectors_multiply_in_any_layout)
{
    run_trials(140, multiply_matrices);
}

static void reorder_at_random(const trial *t, int pairs)
{
    char input[MOST_AXES + 1] = "", output[MOST_AXES + 2] = "", labels[64];
    uni20_leg by_label[MOST_AXES], legs[MOST_AXES];
    const int kept = (int)rng_between(t->random, 0, (t->most_extent > 2 ? 4 : 5) - 2 * pairs);
    for (int i = 0; i < kept + pairs; ++i) {
        by_label[i] = random_leg(t);
        input[i] = (char)('a' + i);
        *(i < kept ? &output[i] : &input[i + pairs]) = input[i];
    }
    shuffle(t->random, input);
    shuffle(t->random, output);
    put_bar(t, output, -1);
    for (int i = 0; input[i]; ++i) {
        legs[i] = by_label[input[i] - 'a'];
        if (strchr(input, input[i]) != input + i)
            legs[i] = random_partner(t, legs[i]);
    }
    const uni20_sym_shape of = random_sym_shape(t, kept + 2 * pairs, legs);
    const uni20_sym_tensor a = random_tensor(t, &of);
    (void)snprintf(labels, sizeof labels, "%s%s->%s", input, rng_one_in(t->random, 3) ? "*" : "",
                   output);
    uni20_sym_tensor *result = sym_slot();
    if (!CHECK_OK((pairs ? uni20_sym_trace : uni20_sym_permute)(t->stream, result, a, labels)))
        return;
    uni20_sym_tensor got = *result;
    if (rng_one_in(t->random, 3)) {
        got = random_target(t, *result);
        CHECK_OK((pairs ? uni20_sym_trace : uni20_sym_permute)(t->stream, &got, a, labels));
    }
    check_einsum(model_of(t->stream, got), model_of(t->stream, a), NULL, labels);
}

static void permute_at_random(const trial *t)
{
    reorder_at_random(t, 0);
}

TEST(a_permutation_gives_a_sign_for_each_exchange_of_odd_legs)
{
    run_trials(140, permute_at_random);
}

static void trace_at_random(const trial *t)
{
    reorder_at_random(t, (int)rng_between(t->random, 1, 2));
}

TEST(a_trace_sums_the_diagonals)
{
    run_trials(196, trace_at_random);
}

static uni20_sym_tensor any_tensor(const trial *t, uni20_leg *legs, const char *labels)
{
    for (size_t i = 0; i < strlen(labels); ++i)
        legs[i] = random_leg(t);
    return labelled(t, legs, labels, false, -1);
}

static void conjugate_and_copy(const trial *t)
{
    uni20_leg legs[4];
    const uni20_sym_tensor a = any_tensor(t, legs, "abcd");
    uni20_sym_tensor *b = sym_slot();
    CHECK_OK(uni20_sym_conjugate(t->stream, b, a));
    check_einsum(model_of(t->stream, *b), model_of(t->stream, a), NULL, "abcd*->abcd");
    CHECK_OK(uni20_sym_conjugate(t->stream, b, *b));
    CHECK(uni20_sym_same_shape(*b, a));
    check_same(t->stream, *b, a);

    const uni20_sym_tensor odd_view = uni20_sym_view(a, uni20_conj(uni20_reverse(a.data, 0)));
    CHECK_OK(uni20_sym_copy(t->stream, b, odd_view));
    CHECK(uni20_sym_same_shape(*b, a));
    check_same(t->stream, *b, odd_view);
    CHECK_OK(uni20_sym_permute(t->stream, b, odd_view, "abcd->abcd"));
    check_same(t->stream, *b, odd_view);
    uni20_sym_tensor target = random_target(t, a);
    CHECK_OK(uni20_sym_copy(t->stream, &target, a));
    check_einsum(model_of(t->stream, target), model_of(t->stream, a), NULL, "abcd->abcd");
}

TEST(conjugating_twice_and_copying_change_nothing)
{
    run_trials(28, conjugate_and_copy);
}

static void apply_identity(const trial *t)
{
    uni20_leg legs[3];
    const uni20_sym_tensor a = any_tensor(t, legs, "abc");
    uni20_sym_tensor *one = sym_slot(), *b = sym_slot();
    CHECK_OK(uni20_sym_identity(t->stream, one, t->dtype, legs[1]));
    CHECK_OK(uni20_sym_contract(t->stream, b, *one, a, "xb,abc->axc"));
    check_same(t->stream, *b, a);
    CHECK_OK(uni20_sym_identity(t->stream, one, t->dtype, uni20_leg_dual(legs[1])));
    CHECK_OK(uni20_sym_contract(t->stream, b, a, *one, "abc,bx->axc"));
    check_same(t->stream, *b, a);
}

TEST_IF(needs_linalg, an_identity_changes_nothing_in_either_direction)
{
    run_trials(28, apply_identity);
}

static void scale_at_random(const trial *t)
{
    uni20_leg legs[3];
    const trial own = perhaps_real(t);
    const uni20_sym_tensor a = any_tensor(&own, legs, "abc");
    const int axis = (int)rng_between(t->random, 0, 2);
    model *want = model_of(t->stream, a);
    const shape length = shape_of(1, &want->extents[axis]);
    arena values;
    const uni20_tensor diagonal = random_view(
        &values, t->random, t->stream,
        rng_one_in(t->random, 2) ? t->dtype : uni20_dtype_real(t->dtype), &length, true);
    number *factors = mirror_numbers(&values, &diagonal);
    for (int64_t n = 0; n < want->size; ++n)
        want->values[n] *= factors[n / want->strides[axis] % want->extents[axis]];
    uni20_sym_tensor *b = sym_slot();
    if (CHECK_OK(uni20_sym_scale_leg(t->stream, b, a, axis, diagonal)) &&
        CHECK(uni20_sym_same_shape(*b, a)))
        numbers_agree(model_of(t->stream, *b)->values, want->values, want->size, t->dtype);
    free(factors);
    arena_destroy(&values);
}

TEST(scaling_a_leg_multiplies_each_of_its_indices)
{
    run_trials(112, scale_at_random);
}

static void fuse_at_random(const trial *t)
{
    uni20_leg legs[4], duals[4];
    const trial small = {t->random, t->stream, t->dtype, t->symmetry, 2};
    const uni20_sym_tensor a = any_tensor(&small, legs, "abcd");
    const int count = (int)rng_between(t->random, 1, 3);
    const int first = (int)rng_between(t->random, 0, 4 - count);
    uni20_sym_tensor *fused = sym_slot(), *back = sym_slot();
    CHECK_OK(uni20_sym_fuse(t->stream, fused, a, first, count));
    CHECK_EQ(fused->data.extents[0], a.data.extents[0]);
    CHECK_OK(uni20_sym_unfuse(t->stream, back, *fused, first, count, legs + first));
    check_same(t->stream, *back, a);

    for (int i = 0; i < count; ++i)
        duals[i] = uni20_leg_dual(legs[first + i]);
    duals[count] = random_leg(&small);
    const uni20_sym_shape of = random_sym_shape(t, count + 1, duals);
    const uni20_sym_tensor b = random_tensor(t, &of);
    char whole[32], parts[32];
    const char *all = "abcd", *rest = all + first + count;
    (void)snprintf(parts, sizeof parts, "abcd,%.*sz->%.*s%sz", count, all + first, first, all,
                   rest);
    (void)snprintf(whole, sizeof whole, "%.*sf%s,fz->%.*s%sz", first, all, rest, first, all, rest);
    CHECK_OK(uni20_sym_fuse(t->stream, back, b, 0, count));
    CHECK_OK(uni20_sym_contract(t->stream, back, *fused, *back, whole));
    check_einsum(model_of(t->stream, *back), model_of(t->stream, a), model_of(t->stream, b), parts);
}

TEST_IF(needs_linalg, fused_legs_contract_as_their_parts_do_and_unfuse_again)
{
    run_trials(84, fuse_at_random);
}

TEST(unfusing_gives_zeros_for_the_sectors_that_the_leg_lacks)
{
    uni20_stream *stream = test_stream();
    const uni20_leg spin = leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 1}, {{{-1}}, 1}));
    const uni20_leg pair = leg_of(u1, UNI20_OUT, SECTORS({{{0}}, 2}));
    const uni20_leg other = leg_of(u1, UNI20_IN, SECTORS({{{2}}, 1}, {{{0}}, 1}));
    uni20_sym_tensor *a = sym_slot();
    CHECK_OK(uni20_sym_create(stream, a, UNI20_F64, &(uni20_sym_shape){2, .legs = {pair, other}}));
    CHECK_OK(uni20_upload(stream, a->data, ((double[]){3, 4})));
    CHECK_OK(uni20_sym_unfuse(stream, a, *a, 0, 2, (uni20_leg[]){spin, spin}));
    numbers_agree(model_of(stream, *a)->values, (number[]){0, 0, 0, 3, 0, 4, 0, 0}, 8, UNI20_F64);
}

static number value_of(const trial *t, uni20_sym_tensor scalar)
{
    return model_of(t->stream, scalar)->values[0];
}

/* Four tensors at the corners of a tetrahedron, of which the last is conjugated. */
static void close_a_network(const trial *t)
{
    static const char *const words[] = {"abc", "dae", "fbd", "ecf"};
    uni20_leg legs[6];
    uni20_sym_tensor corners[4], *x = sym_slot(), *y = sym_slot();
    for (int i = 0; i < 6; ++i)
        legs[i] = random_leg(t);
    for (int k = 0; k < 4; ++k) {
        uni20_sym_shape of = {.rank = 3};
        for (int i = 0; i < 3; ++i) {
            uni20_leg *leg = &legs[words[k][i] - 'a'];
            of.legs[i] = k == 3 ? uni20_leg_dual(*leg) : *leg;
            *leg = uni20_leg_dual(*leg);
        }
        corners[k] = random_tensor(t, &of);
    }
    number values[3];
    CHECK_OK(uni20_sym_contract(t->stream, x, corners[0], corners[1], "abc,dae->bcde"));
    CHECK_OK(uni20_sym_contract(t->stream, x, *x, corners[2], "bcde,fbd->cef"));
    CHECK_OK(uni20_sym_contract(t->stream, x, *x, corners[3], "cef,ecf*->"));
    values[0] = value_of(t, *x);
    CHECK_OK(uni20_sym_contract(t->stream, x, corners[3], corners[1], "ecf*,dae->afdc"));
    CHECK_OK(uni20_sym_contract(t->stream, y, corners[2], corners[0], "fbd,abc->c|fad"));
    CHECK_OK(uni20_sym_contract(t->stream, x, *y, *x, "cfad,afdc->"));
    values[1] = value_of(t, *x);
    CHECK_OK(uni20_sym_conjugate(t->stream, y, corners[3]));
    CHECK_OK(uni20_sym_contract(t->stream, x, corners[2], *y, "fbd,ecf->cdbe"));
    CHECK_OK(uni20_sym_contract(t->stream, x, corners[1], *x, "dae,cdbe->bac"));
    CHECK_OK(uni20_sym_contract(t->stream, x, *x, corners[0], "bac,xyc->ybax"));
    CHECK_OK(uni20_sym_trace(t->stream, x, *x, "bbaa->"));
    values[2] = value_of(t, *x);
    numbers_agree(values + 1, (number[]){values[0], values[0]}, 2, t->dtype);
}

TEST_IF(needs_linalg, a_closed_network_has_one_value_in_any_order)
{
    run_trials(56, close_a_network);
}

TEST_IF(needs_linalg, creating_two_fermions_in_the_other_order_changes_the_sign)
{
    uni20_stream *stream = test_stream();
    const uni20_leg site = leg_of(fermions, UNI20_OUT, SECTORS({{{0}}, 1}, {{{1}}, 1}));
    uni20_sym_tensor *create = sym_slot(), *vacuum = sym_slot(), *state = sym_slot();
    const uni20_sym_shape operator_shape = {2, {site, uni20_leg_dual(site)}, .charge = {{1}}};
    CHECK_OK(uni20_sym_create(stream, create, UNI20_F64, &operator_shape));
    CHECK_OK(
        uni20_sym_create(stream, vacuum, UNI20_F64, &(uni20_sym_shape){2, .legs = {site, site}}));
    CHECK_OK(uni20_fill(stream, create->data, 1));
    CHECK_OK(uni20_fill(stream, vacuum->data, 1));
    const char *const on_site[] = {"xi,ij->xj", "xj,ij->ix"};
    for (int last = 0; last < 2; ++last) {
        CHECK_OK(uni20_sym_contract(stream, state, *create, *vacuum, on_site[!last]));
        CHECK_OK(uni20_sym_contract(stream, state, *create, *state, on_site[last]));
        CHECK(view_holds(stream, state->data, NUMBERS(last == 0 ? 1 : -1)));
    }
}

static void overwrite_an_input(const trial *t)
{
    const uni20_leg leg = random_leg(t);
    const uni20_sym_shape of = {4, .legs = {leg, leg, uni20_leg_dual(leg), uni20_leg_dual(leg)}};
    const uni20_sym_tensor a = random_tensor(t, &of);
    uni20_sym_tensor itself = uni20_sym_view(a, a.data);
    const model *before = model_of(t->stream, a);
    CHECK_OK(uni20_sym_permute(t->stream, &itself, a, "abcd->badc"));
    const model *between = model_of(t->stream, a);
    check_einsum(between, before, NULL, "abcd->badc");
    CHECK_OK(uni20_sym_contract(t->stream, &itself, a, a, "abcd,cdef->abef"));
    check_einsum(model_of(t->stream, a), between, between, "abcd,cdef->abef");
}

TEST_IF(needs_linalg, a_view_for_the_result_may_be_an_input)
{
    run_trials(14, overwrite_an_input);
}
