/* Contractions of any number of symmetric tensors, against those of two from left to right. */
#include <limits.h>
#include <string.h>

#include "model.h"

/* The operands in the order of `words`, which may end in a star. */
static void make_operands(uni20_sym_tensor *operands, const trial *t, int count,
                          const char *const *words)
{
    uni20_leg firsts[26] = {0};
    for (int k = 0; k < count; ++k) {
        uni20_leg legs[MOST_AXES];
        int rank = 0;
        for (const char *label = words[k]; *label && *label != '*'; ++label) {
            uni20_leg *first = &firsts[*label - 'a'];
            const uni20_leg leg = first->id ? uni20_leg_dual(*first) : (*first = random_leg(t));
            legs[rank++] = strchr(words[k], '*') ? uni20_leg_dual(leg) : leg;
        }
        const uni20_sym_shape of = random_sym_shape(t, rank, legs);
        const trial own = perhaps_real(t);
        operands[k] = random_tensor(&own, &of);
    }
}

/* The first two share nothing, so any good order exchanges operands. */
static void contract_a_ring(const trial *t)
{
    uni20_sym_tensor x[4], *got = sym_slot(), *want = sym_slot();
    make_operands(x, t, 4, (const char *[]){"abx", "cd*", "bcee", "dya"});
    CHECK_OK(uni20_sym_trace(t->stream, got, x[2], "bcee->bc"));
    CHECK_OK(uni20_sym_contract(t->stream, want, x[0], x[1], "abx,cd*->abxcd"));
    CHECK_OK(uni20_sym_contract(t->stream, want, *want, *got, "abxcd,bc->axd"));
    CHECK_OK(uni20_sym_contract(t->stream, want, *want, x[3], "axd,dya->yx"));
    CHECK_OK(uni20_sym_einsum(t->stream, got, "abx,cd*,bcee,dya->yx", 4, x));
    check_same(t->stream, *got, *want);

    const uni20_sym_operand numbered[] = {{x[0], {0, -1, 256}, false},
                                          {x[1], {2, 3}, true},
                                          {x[2], {-1, 2, 4, 4}, false},
                                          {x[3], {3, INT_MAX, 0}, false}};
    const uni20_sym_labels kept = {2, {INT_MAX, 256}, .has_rows = true, .rows = 2};
    uni20_sym_shape layout;
    got = sym_slot();
    CHECK_OK(uni20_sym_einsum_arrays(t->stream, got, kept, 4, numbered));
    CHECK_OK(uni20_sym_get_shape(&layout, *got));
    CHECK_EQ(layout.rows, 2);
    check_same(t->stream, *got, *want);
}

/* Its result is seldom zero, even if all the operands are odd. */
static void contract_two_pairs(const trial *t)
{
    uni20_sym_tensor x[4], *got = sym_slot(), *want = sym_slot();
    make_operands(x, t, 2, (const char *[]){"ab", "cd"});
    x[2] = x[0];
    x[3] = x[1];
    CHECK_OK(uni20_sym_contract(t->stream, want, x[0], x[1], "ab,cd->abcd"));
    CHECK_OK(uni20_sym_contract(t->stream, want, *want, x[2], "abcd,ae*->bcde"));
    CHECK_OK(uni20_sym_contract(t->stream, want, *want, x[3], "bcde,cd*->eb"));
    CHECK_OK(uni20_sym_einsum(t->stream, got, "ab,cd,ae*,cd*->eb", 4, x));
    check_same(t->stream, *got, *want);

    CHECK_OK(uni20_sym_einsum(t->stream, got, "eb->be", 1, got));
    CHECK_OK(uni20_sym_permute(t->stream, want, *want, "eb->be"));
    check_same(t->stream, *got, *want);
}

TEST_IF(needs_linalg, a_network_has_the_value_and_sign_of_its_operands_in_their_order)
{
    run_trials(84, contract_a_ring);
    run_trials(84, contract_two_pairs);
}

TEST_IF(needs_linalg, a_bad_network_is_named_and_a_good_one_may_replace_an_operand)
{
    uni20_stream *stream = test_stream();
    const uni20_leg leg = leg_of(u1, UNI20_OUT, SECTORS({{{0}}, 1}, {{{1}}, 1}));
    uni20_sym_tensor *x = sym_slot(), *single = sym_slot();
    CHECK_OK(uni20_sym_identity(stream, x, UNI20_F64, leg));
    CHECK_OK(uni20_sym_identity(stream, single, UNI20_F32, leg));
    CHECK_OK(uni20_upload(stream, x->data, ((double[]){2, 3})));
    const uni20_sym_tensor all[] = {*x, *x, *x, *single};
    const uni20_status invalid = UNI20_ERROR_INVALID_ARGUMENT;
    CHECK_FAILS(uni20_sym_einsum(stream, x, "ab,bc,dc->ad", 3, all), UNI20_ERROR_SHAPE,
                "uni20_sym_einsum: leg 1 ('c') of operand 1 and leg 1 ('c') of operand 2 are both");
    CHECK_FAILS(uni20_sym_einsum(stream, x, "ab,bc,cd->a", 3, all), invalid,
                "label 'd' must name 2");
    CHECK_FAILS(uni20_sym_einsum(stream, x, "ab,bc,cd->adz", 3, all), invalid, "'z' of the result");
    CHECK_FAILS(uni20_sym_einsum(stream, x, "ab,bc->ac", 3, all), invalid, "for each operand");
    CHECK_FAILS(uni20_sym_einsum(stream, x, "ab,bc,cd,de->ae", 4, all), UNI20_ERROR_DTYPE,
                "operand 3 has dtype f32, but operand 0 has f64; precisions must match");
    CHECK_FAILS(uni20_sym_einsum(stream, x, "", 0, all), invalid, "count is 0");
    CHECK_NULL(uni20_sym_einsum(stream, x, "ab->ab", 1, NULL), "operands");
    CHECK_OK(uni20_sym_einsum(stream, x, "ab,bc,cd->ad", 3, all));
    CHECK(view_holds(stream, x->data, NUMBERS(8, 27)));
}

/* The ring has more labels than there are letters. */
TEST_IF(needs_linalg, integer_labels_join_a_ring_of_the_most_operands_and_are_named_if_bad)
{
    enum {
        RING = UNI20_MAX_EINSUM_OPERANDS
    };
    static uni20_sym_operand ring[RING];
    uni20_stream *stream = test_stream();
    const uni20_leg leg = leg_of(u1, UNI20_OUT, SECTORS({{{0}}, 1}, {{{1}}, 2}));
    uni20_sym_tensor *step = sym_slot(), *x = sym_slot();
    CHECK_OK(uni20_sym_identity(stream, step, UNI20_F64, leg));
    CHECK_OK(uni20_upload(stream, step->data, ((double[]){1, 1, 1, 1, 0})));
    for (int i = 0; i < RING; ++i)
        ring[i * 27 % RING] = (uni20_sym_operand){*step, .labels = {i, (i + 1) % RING}};
    CHECK_OK(uni20_sym_einsum_arrays(stream, x, (uni20_sym_labels){0}, RING, ring));
    CHECK(view_holds(stream, x->data, NUMBERS(1 + 23725150497407))); /* 1, and a Lucas number */

    static const struct {
        uni20_sym_labels labels;
        uni20_status status;
        const char *message;
    } bad[] = {
        {{2, .labels = {0, 0}}, UNI20_ERROR_INVALID_ARGUMENT, "label 0 of the result is repeated"},
        {{2, .labels = {0, 7}}, UNI20_ERROR_INVALID_ARGUMENT, "label 7 of the result is in no"},
        {{1, .labels = {0}}, UNI20_ERROR_INVALID_ARGUMENT, "label 1 must name 2 legs"},
        {{.rank = UNI20_MAX_LEGS + 1}, UNI20_ERROR_RANK, "the result has 25 labels"},
        {{2, {0, 1}, true, 3}, UNI20_ERROR_RANK, "its rows cannot be 3"},
    };
    for (int i = 0; i < COUNT_OF(bad); ++i)
        CHECK_FAILS(uni20_sym_einsum_arrays(stream, x, bad[i].labels, 1, ring), bad[i].status,
                    bad[i].message);
    ring[1] = ring[0];
    CHECK_FAILS(uni20_sym_einsum_arrays(stream, x, (uni20_sym_labels){0}, 2, ring),
                UNI20_ERROR_SHAPE, "leg 0 of operand 0 and leg 0 of operand 1 are both outgoing");
}
