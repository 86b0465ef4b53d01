/* Factorizations: they multiply back, and their values are those of the dense form. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

enum {
    MOST_VALUES = 4096
};

typedef struct cut {
    uni20_sym_tensor a, *first, *second;
    uni20_tensor *values;
    char words[3][MOST_AXES], labels[64], back[64];
    int64_t count;             /* of the dense form's singular values, */
    number exact[MOST_VALUES]; /* in descending order */
} cut;

static int descending(const void *a, const void *b)
{
    const long double x = cabsl(*(const number *)a), y = cabsl(*(const number *)b);
    return (x < y) - (x > y);
}

/* The singular values of the dense form, once its legs are in order. */
static void find_exact(const trial *t, cut *c, const char *left, const char *right)
{
    char labels[64];
    uni20_sym_tensor *ordered = sym_slot();
    uni20_tensor *dense = dense_slot(), *values = dense_slot();
    (void)snprintf(labels, sizeof labels, "%s->%s%s", c->words[0], left, right);
    CHECK_OK(uni20_sym_permute(t->stream, ordered, c->a, labels));
    const model *of = model_of(t->stream, *ordered);
    int64_t sides[] = {1, 1};
    for (int i = 0; i < of->shape.rank; ++i)
        sides[i >= (int)strlen(left)] *= of->extents[i];
    c->count = sides[0] < sides[1] ? sides[0] : sides[1];
    CHECK_OK(uni20_tensor_create(dense, t->stream, t->dtype, of->shape.rank, of->extents,
                                 UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(values, t->stream, uni20_dtype_real(t->dtype), 1, &c->count,
                                 UNI20_ROW_MAJOR));
    CHECK_OK(uni20_sym_to_dense(t->stream, *dense, *ordered));
    CHECK_OK(uni20_svd_values(t->stream, *values, uni20_reshape(*dense, 2, sides, UNI20_ROW_MAJOR),
                              NULL));
    read_numbers(c->exact, t->stream, *values);
}

static cut *random_cut(const trial *t)
{
    static cut c;
    c = (cut){.first = sym_slot(), .second = sym_slot(), .values = dense_slot()};
    uni20_leg legs[4];
    const int rank = (int)rng_between(t->random, 1, t->most_extent > 2 ? 3 : 4);
    for (int i = 0; i < rank; ++i) {
        legs[i] = random_leg(t);
        c.words[0][i] = (char)('a' + i);
    }
    const uni20_sym_shape of = random_sym_shape(t, rank, legs);
    c.a = random_tensor(t, &of);
    const bool as_stored = rng_one_in(t->random, 2), swapped = rng_one_in(t->random, 2);
    for (int i = 0; i < rank; ++i) {
        char *word = c.words[1 + (as_stored ? (i < of.rows) != swapped : rng_one_in(t->random, 2))];
        word[strlen(word)] = c.words[0][i];
    }
    find_exact(t, &c, c.words[1], c.words[2]);
    for (int k = 1; k < 3; ++k) {
        c.words[k][strlen(c.words[k])] = 'm';
        if (!rng_one_in(t->random, 3))
            shuffle(t->random, c.words[k]);
    }
    (void)snprintf(c.labels, sizeof c.labels, "%s->%s,%s", c.words[0], c.words[1], c.words[2]);
    (void)snprintf(c.back, sizeof c.back, "%s,%s->%s", c.words[1], c.words[2], c.words[0]);
    return &c;
}

static int bond_axis(const char *word)
{
    return (int)(strchr(word, 'm') - word);
}

/* Checks that the vectors along the new leg are orthonormal. */
static void check_isometry(const trial *t, uni20_sym_tensor factor, const char *word,
                           uni20_direction direction)
{
    const model *of = model_of(t->stream, factor);
    const int axis = bond_axis(word);
    const int64_t count = of->extents[axis], stride = of->strides[axis];
    CHECK_EQ(of->shape.legs[axis].direction, direction);
    number *gram = test_allocate((size_t)(2 * count * count + 1) * sizeof *gram);
    for (int64_t n = 0; n < of->size; ++n)
        for (int64_t i = n / stride % count, j = 0; of->values[n] != 0 && j < count; ++j)
            gram[i * count + j] += conjl(of->values[n]) * of->values[n + (j - i) * stride];
    for (int64_t i = 0; i < count; ++i)
        gram[count * count + i * count + i] = 1;
    numbers_agree(gram, gram + count * count, count * count, t->dtype);
    free(gram);
}

/* Checks that the values are the largest of the dense form, and gives the weight of the others. */
static long double check_values(const trial *t, const cut *c, int64_t most)
{
    number got[MOST_VALUES] = {0};
    const int64_t count = c->values->extents[0], wanted = c->count < most ? c->count : most;
    CHECK(count <= wanted);
    read_numbers(got, t->stream, *c->values);
    for (int64_t i = 0; i < count; ++i)
        got[i] = cabsl(got[i]);
    qsort(got, (size_t)count, sizeof *got, descending);
    numbers_agree(got, c->exact, wanted, t->dtype);
    long double all = 0, lost = 0;
    for (int64_t i = 0; i < c->count; ++i) {
        all += creall(c->exact[i] * c->exact[i]);
        lost += i < most ? 0 : creall(c->exact[i] * c->exact[i]);
    }
    return all > 0 ? lost / all : 0;
}

/* Checks the squared distance from `a` to the factors' product, relative to its squared norm. */
static void check_product(const trial *t, const cut *c, long double weight)
{
    uni20_sym_tensor *product = sym_slot();
    CHECK_OK(uni20_sym_contract(t->stream, product, *c->first, *c->second, c->back));
    if (weight == 0) {
        check_same(t->stream, *product, c->a);
        return;
    }
    const model *got = model_of(t->stream, *product), *want = model_of(t->stream, c->a);
    number error = 0, all = 0;
    for (int64_t n = 0; n < want->size; ++n) {
        error += powl(cabsl(got->values[n] - want->values[n]), 2);
        all += powl(cabsl(want->values[n]), 2);
    }
    numbers_agree((number[]){error / all}, (number[]){weight}, 1, t->dtype);
}

static void svd_at_random(const trial *t)
{
    const cut *c = random_cut(t);
    const bool truncates = rng_one_in(t->random, 2);
    const uni20_truncation limits = {sizeof limits, .max_rank = rng_between(t->random, 1, 6)};
    double discarded = -1;
    if (!CHECK_OK(uni20_sym_svd(t->stream, c->first, c->values, c->second, &discarded, c->a,
                                c->labels, truncates ? &limits : NULL)))
        return;
    check_isometry(t, *c->first, c->words[1], UNI20_IN);
    check_isometry(t, *c->second, c->words[2], UNI20_OUT);
    const long double weight = check_values(t, c, truncates ? limits.max_rank : MOST_VALUES);
    numbers_agree((number[]){discarded}, (number[]){weight}, 1, t->dtype);
    CHECK_OK(
        uni20_sym_scale_leg(t->stream, c->first, *c->first, bond_axis(c->words[1]), *c->values));
    check_product(t, c, weight);
}

TEST_IF(needs_linalg, an_svd_keeps_the_largest_values_of_all_the_sectors)
{
    run_trials(112, svd_at_random);
}

static void split_at_random(const trial *t)
{
    const cut *c = random_cut(t);
    const uni20_truncation limits = {sizeof limits, .max_rank = rng_between(t->random, 1, 12)};
    double discarded = -1;
    if (!CHECK_OK(uni20_sym_split(
            t->stream, c->first, c->values, c->second, &discarded, c->a, c->labels, &limits,
            rng_one_in(t->random, 2) ? UNI20_SPLIT_SVD : UNI20_SPLIT_DENSITY_MATRIX)))
        return;
    check_isometry(t, *c->first, c->words[1], UNI20_IN);
    const long double weight = check_values(t, c, limits.max_rank);
    numbers_agree((number[]){discarded}, (number[]){weight}, 1, t->dtype);
    check_product(t, c, weight);
}

TEST_IF(needs_linalg, a_split_gives_an_isometry_and_the_best_remainder)
{
    run_trials(84, split_at_random);
}

static void qr_at_random(const trial *t)
{
    const cut *c = random_cut(t);
    if (!CHECK_OK(uni20_sym_qr(t->stream, c->first, c->second, c->a, c->labels)))
        return;
    check_isometry(t, *c->first, c->words[1], UNI20_IN);
    check_product(t, c, 0);
}

TEST_IF(needs_linalg, qr_factors_multiply_back)
{
    run_trials(84, qr_at_random);
}

/* The tensor is x + conjugate(x), with its legs in one of several orders. */
static void eigh_at_random(const trial *t)
{
    static const char *const orders[] = {"abcd", "acbd", "cdab", "cabd"};
    static cut c;
    c = (cut){.first = sym_slot(), .second = sym_slot(), .values = dense_slot()};
    const trial small = {t->random, t->stream, t->dtype, t->symmetry, 2};
    const uni20_leg i = random_leg(&small), j = random_leg(&small);
    const uni20_sym_shape of = {4, .legs = {i, j, uni20_leg_dual(i), uni20_leg_dual(j)}};
    uni20_sym_tensor x = random_tensor(t, &of), *a = sym_slot();
    CHECK_OK(uni20_sym_permute(t->stream, a, x, "abcd*->cdab"));
    CHECK(uni20_sym_same_shape(*a, x));
    CHECK_OK(uni20_add(t->stream, a->data, a->data, x.data));
    const char *order = orders[rng_between(t->random, 0, 3)];
    const char *word = rng_one_in(t->random, 2) ? "abm" : "bma";
    (void)snprintf(c.labels, sizeof c.labels, "abcd->%s", order);
    CHECK_OK(uni20_sym_permute(t->stream, a, *a, c.labels));
    c.a = *a;
    memcpy(c.words[0], order, sizeof "abcd");
    find_exact(t, &c, "ab", "cd");

    const bool truncates = rng_one_in(t->random, 2);
    const uni20_truncation limits = {sizeof limits, .max_rank = rng_between(t->random, 1, 6)};
    (void)snprintf(c.labels, sizeof c.labels, "%s->%s", order, word);
    if (!CHECK_OK(uni20_sym_eigh(t->stream, c.values, c.first, NULL, c.a, c.labels,
                                 truncates ? &limits : NULL)))
        return;
    check_isometry(t, *c.first, word, UNI20_IN);
    const long double weight = check_values(t, &c, truncates ? limits.max_rank : MOST_VALUES);
    CHECK_OK(uni20_sym_scale_leg(t->stream, c.second, *c.first, bond_axis(word), *c.values));
    (void)snprintf(c.back, sizeof c.back, "%s,%s*->%s", word, *word == 'a' ? "cdm" : "dmc", order);
    check_product(t, &c, weight);
}

TEST_IF(needs_linalg, eigenvectors_of_a_hermitian_tensor_multiply_back)
{
    run_trials(84, eigh_at_random);
}

TEST_IF(needs_linalg, equal_values_in_different_sectors_stay_or_go_together)
{
    uni20_stream *stream = test_stream();
    const uni20_leg leg = leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 1}, {{{0}}, 2}, {{{-1}}, 1}));
    uni20_sym_tensor *a = sym_slot(), *rest = sym_slot();
    uni20_tensor *values = dense_slot();
    CHECK_OK(uni20_sym_identity(stream, a, UNI20_F64, leg));
    CHECK_OK(uni20_sym_scale_leg(stream, a, *a, 0,
                                 vector_of(stream, UNI20_F64, 4, (number[]){4, 4, 9, 4})));
    const uni20_truncation limits = {sizeof limits, .max_rank = 3, .multiplet_tolerance = 1e-9};
    CHECK_OK(
        uni20_sym_split(stream, a, values, rest, NULL, *a, "ij->im,mj", &limits, UNI20_SPLIT_SVD));
    CHECK(uni20_leg_equal(uni20_sym_leg(*rest, 0), leg_of(u1, UNI20_OUT, SECTORS({{{0}}, 1}))));
    CHECK(view_holds(stream, *values, NUMBERS(9)));

    const uni20_tensor first = *values;
    CHECK_OK(uni20_sym_svd(stream, a, values, rest, NULL, *a, "ij->im,mj", NULL));
    CHECK_STATUS(uni20_tensor_check(first), UNI20_ERROR_STALE);
    CHECK(view_holds(stream, *values, NUMBERS(1)));
}
