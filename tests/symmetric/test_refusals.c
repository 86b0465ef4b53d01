/* Bad input gets a message that names its cause, and changes nothing. */
#include <math.h>

#include "model.h"

#define BAD UNI20_ERROR_INVALID_ARGUMENT

TEST(bad_symmetries_and_sectors_are_refused)
{
    uni20_leg leg = {0};
    const uni20_symmetry z2 = {1, .moduli = {2}};
    CHECK_FAILS(uni20_leg_create(&leg, (uni20_symmetry){.factors = 9}, UNI20_IN, 0, NULL), BAD,
                "9 factors");
    CHECK_FAILS(uni20_leg_create(&leg, (uni20_symmetry){1, .moduli = {1}}, UNI20_IN, 0, NULL), BAD,
                "modulus 1");
    CHECK_FAILS(uni20_leg_create(&leg, (uni20_symmetry){0, .moduli = {2}}, UNI20_IN, 0, NULL), BAD,
                "has only 0 factors");
    CHECK_FAILS(uni20_leg_create(&leg, (uni20_symmetry){1, {3}, {true}}, UNI20_IN, 0, NULL), BAD,
                "Z3 does not conserve parity");
    CHECK_FAILS(uni20_leg_create(&leg, u1, (uni20_direction)2, 0, NULL), BAD, "direction 2");
    CHECK_FAILS(uni20_leg_create(&leg, z2, UNI20_IN, SECTORS({{{1}}, 1}, {{{0}}, 1}, {{{3}}, 0})),
                BAD, "charge (1) twice");
    CHECK_FAILS(uni20_leg_create(&leg, u1, UNI20_IN, SECTORS({{{1, 4}}, 1})), BAD,
                "value 4 for factor 1, but the symmetry is U(1)");
    CHECK_FAILS(uni20_leg_create(&leg, u1, UNI20_IN, SECTORS({{{5}}, -1})),
                UNI20_ERROR_NEGATIVE_EXTENT, "charge (5) has extent -1");
    CHECK_STATUS(uni20_leg_create(&leg, u1, UNI20_IN, SECTORS({{{UNI20_MAX_CHARGE + 1}}, 1})),
                 UNI20_ERROR_OVERFLOW);
    CHECK_STATUS(uni20_leg_create(&leg, u1, UNI20_IN, SECTORS({{{0}}, INT64_MAX}, {{{1}}, 1})),
                 UNI20_ERROR_OVERFLOW);
    CHECK_STATUS(uni20_leg_create(&leg, u1, UNI20_IN, -1, NULL), UNI20_ERROR_NEGATIVE_EXTENT);
    CHECK_NULL(uni20_leg_create(&leg, u1, UNI20_IN, 1, NULL), "sectors");
    CHECK_NULL(uni20_leg_create(NULL, u1, UNI20_IN, 0, NULL), "leg");
    CHECK_EQ(leg.id, 0);
    uni20_sector sector;
    CHECK_NULL(uni20_leg_get_sector(&sector, leg, 0), "leg");
    CHECK_STATUS(uni20_leg_get_sector(&sector, leg_of(u1, UNI20_IN, 0, NULL), 0),
                 UNI20_ERROR_OUT_OF_BOUNDS);
}

typedef struct scene {
    uni20_stream *stream;
    uni20_leg leg;
    uni20_sym_tensor a, *result, *other;
    uint64_t id; /* of the result's first tensor, which no refused call may replace */
} scene;

static uni20_sym_tensor identity(const scene *s, uni20_dtype dtype, uni20_leg leg)
{
    uni20_sym_tensor *made = sym_slot();
    CHECK_OK(uni20_sym_identity(s->stream, made, dtype, leg));
    return *made;
}

static scene set_scene(void)
{
    scene s = {test_stream(), leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 2}, {{{-1}}, 1})),
               .result = sym_slot(), .other = sym_slot()};
    s.a = identity(&s, UNI20_F64, s.leg);
    CHECK_OK(uni20_sym_copy(s.stream, s.result, s.a));
    s.id = s.result->id;
    return s;
}

static void check_untouched(const scene *s)
{
    CHECK(s->result->id == s->id && s->other->id == 0);
    CHECK(view_holds(s->stream, s->result->data, NUMBERS(1, 0, 0, 1, 1)));
}

static uni20_status create(const scene *s, uni20_sym_shape of)
{
    return uni20_sym_create(s->stream, s->result, UNI20_F64, &of);
}

TEST(bad_shapes_are_refused)
{
    const scene s = set_scene();
    CHECK_FAILS(create(&s, (uni20_sym_shape){.rank = 25}), UNI20_ERROR_RANK, "25 legs");
    CHECK_FAILS(create(&s, (uni20_sym_shape){.legs = {s.leg}}), UNI20_ERROR_RANK, "set the rank");
    CHECK_NULL(create(&s, (uni20_sym_shape){2, .legs = {s.leg}}), "leg 1");
    CHECK_FAILS(create(&s, (uni20_sym_shape){1, {s.leg}, .has_rows = true, .rows = 2}),
                UNI20_ERROR_RANK, "rows cannot be 2");
    CHECK_FAILS(create(&s, (uni20_sym_shape){1, {s.leg}, .charge = {{0, 1}}}), BAD, "total charge");
    CHECK_FAILS(
        create(&s, (uni20_sym_shape){2, .legs = {s.leg, leg_of(fermions, UNI20_IN, 0, NULL)}}),
        UNI20_ERROR_SHAPE, "leg 1 has the symmetry fermionic U(1), but leg 0 has U(1)");
    CHECK_NULL(uni20_sym_create(s.stream, s.result, UNI20_F64, NULL), "shape");
    CHECK_NULL(uni20_sym_identity(s.stream, NULL, UNI20_F64, s.leg), "result");
    uni20_sym_tensor unset = {.id = 0x5a5a5a5a5a5a5a5a};
    CHECK_FAILS(uni20_sym_identity(s.stream, &unset, UNI20_F64, s.leg), UNI20_ERROR_STALE,
                "did not start as {0}");
    CHECK_NULL(uni20_sym_identity(NULL, s.result, UNI20_F64, s.leg), "stream");
    CHECK_STATUS(uni20_sym_identity(s.stream, s.result, (uni20_dtype)7, s.leg), UNI20_ERROR_DTYPE);

    const uni20_tensor dense = counting_tensor(s.stream, UNI20_F64, EXTENTS(3, 4));
    const uni20_sym_shape of = {2, .legs = {s.leg, s.leg}};
    CHECK_FAILS(uni20_sym_to_dense(s.stream, dense, s.a), UNI20_ERROR_SHAPE,
                "axis 1 of dense has extent 4, but its leg has 3");
    CHECK_STATUS(uni20_sym_from_dense(s.stream, s.result, &of, s.a.data, 0), UNI20_ERROR_RANK);
    CHECK_FAILS(uni20_sym_from_dense(s.stream, s.result, &of, dense, NAN), BAD, "tolerance");
    uni20_sym_block block;
    CHECK_FAILS(uni20_sym_get_block(&block, s.a, 2), UNI20_ERROR_OUT_OF_BOUNDS, "a has 2 blocks");
    check_untouched(&s);
}

static uni20_status contract(const scene *s, uni20_sym_tensor b, const char *labels)
{
    return uni20_sym_contract(s->stream, s->result, s->a, b, labels);
}

TEST(bad_labels_are_refused)
{
    const scene s = set_scene();
    static const char *const cases[][2] = {
        {"ij,jk", "must have the form"},      {"ij->ij", "must have the form"},
        {"ij,jk->i,k", "must have the form"}, {"i1,1k->ik", "ASCII letters"},
        {"i*j,jk->ik", "ASCII letters"},      {"i|j,jk->ik", "ASCII letters"},
        {"ij,jk->ik*", "ASCII letters"},      {"ij,jk->|i|k", "ASCII letters"},
        {"ij,jk->ii", "'i' twice"},           {"ii,jk->jk", "uni20_sym_trace()"},
        {"ij,jk->ijk", "'j' of the result"},  {"ij,jk->ikz", "'z' of the result"},
        {"ij,jk->i", "'k' of b is neither"},
    };
    for (int i = 0; i < COUNT_OF(cases); ++i)
        CHECK_FAILS(contract(&s, s.a, cases[i][0]), BAD, cases[i][1]);
    CHECK_FAILS(contract(&s, s.a, "ij,j->i"), UNI20_ERROR_RANK, "b has 2 legs");
    CHECK_FAILS(contract(&s, s.a, "abcdefghijklmnopqrstuvwxy,a->"), UNI20_ERROR_RANK, "24 legs");
    CHECK_NULL(contract(&s, s.a, NULL), "labels");
    CHECK_FAILS(uni20_sym_permute(s.stream, s.result, s.a, "ij->i"), BAD, "label 'j'");
    CHECK_FAILS(uni20_sym_permute(s.stream, s.result, s.a, "ij->ijk"), BAD, "label 'k'");
    CHECK_FAILS(uni20_sym_trace(s.stream, s.result, s.a, "ii->i"), BAD, "label 'i'");
    check_untouched(&s);
}

TEST(legs_that_do_not_fit_are_named_with_their_charge)
{
    const scene s = set_scene();
    const uni20_leg longer = leg_of(u1, UNI20_OUT, SECTORS({{{-1}}, 3}));
    CHECK_FAILS(contract(&s, s.a, "ij,kj->ik"), UNI20_ERROR_SHAPE,
                "uni20_sym_contract: leg 1 ('j') of a and leg 1 ('j') of b are both incoming");
    CHECK_FAILS(contract(&s, identity(&s, UNI20_F64, longer), "ij,jk->ik"), UNI20_ERROR_SHAPE,
                "charge (-1) has extent 1 in leg 1 ('j') of a, but 3 in leg 0 ('j') of b");
    CHECK_FAILS(
        contract(&s, identity(&s, UNI20_F64, leg_of(fermions, UNI20_IN, 0, NULL)), "ij,kl->ijkl"),
        UNI20_ERROR_SHAPE, "b has fermionic U(1)");
    CHECK_FAILS(contract(&s, identity(&s, UNI20_C64, s.leg), "ij,jk->ik"), UNI20_ERROR_DTYPE,
                "b has dtype c64, but a has f64; precisions must match");
    CHECK_NULL(contract(&s, *s.other, "ij,jk->ik"), "b");

    CHECK_STATUS(uni20_sym_fuse(s.stream, s.result, s.a, 1, 2), UNI20_ERROR_OUT_OF_BOUNDS);
    CHECK_STATUS(uni20_sym_unfuse(s.stream, s.result, s.a, 2, 1, &s.leg),
                 UNI20_ERROR_OUT_OF_BOUNDS);
    CHECK_FAILS(uni20_sym_unfuse(s.stream, s.result, s.a, 1, 1, &s.leg), UNI20_ERROR_SHAPE,
                "direction of leg 1");
    CHECK_FAILS(uni20_sym_unfuse(s.stream, s.result, s.a, 0, 1, &longer), UNI20_ERROR_SHAPE,
                "charge (1) has extent 2 in leg 0 of a, but 0 in the fusion of legs");
    CHECK_FAILS(uni20_sym_scale_leg(s.stream, s.result, s.a, 0, s.a.data), UNI20_ERROR_SHAPE,
                "diagonal has 5 elements, but leg 0 of a has extent 3");
    CHECK_STATUS(uni20_sym_scale_leg(s.stream, s.result, s.a, -1, s.a.data),
                 UNI20_ERROR_OUT_OF_BOUNDS);
    check_untouched(&s);
}

TEST(a_view_must_be_able_to_hold_the_result)
{
    const scene s = set_scene();
    uni20_sym_tensor view = uni20_sym_view(*s.result, s.result->data);
    const uni20_sym_tensor wider =
        identity(&s, UNI20_F64, leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 2}, {{{3}}, 1})));
    CHECK_FAILS(uni20_sym_copy(s.stream, &view, wider), UNI20_ERROR_SHAPE,
                "charge (3) has extent 1 in leg 0 of the result, but 0 in its view");
    CHECK_FAILS(uni20_sym_permute(s.stream, &view, s.a, "ij->ji"), UNI20_ERROR_SHAPE, "direction");
    CHECK_STATUS(uni20_sym_trace(s.stream, &view, s.a, "ii->"), UNI20_ERROR_RANK);
    CHECK_STATUS(uni20_sym_identity(s.stream, &view, UNI20_F32, s.leg), UNI20_ERROR_DTYPE);
    const uni20_sym_shape charged = {2, {s.leg, uni20_leg_dual(s.leg)}, .charge = {{2}}};
    CHECK_FAILS(uni20_sym_create(s.stream, &view, UNI20_F64, &charged), UNI20_ERROR_SHAPE,
                "total charge (2)");

    uni20_access lease;
    CHECK_OK(uni20_acquire_read_access_sync(&lease, s.result->data));
    CHECK_STATUS(uni20_sym_permute(s.stream, &view, s.a, "ij->ij"), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&lease));
    view = uni20_sym_view(*s.result, uni20_read_only(s.result->data));
    CHECK_STATUS(uni20_sym_copy(s.stream, &view, s.a), UNI20_ERROR_READ_ONLY);
    view = uni20_sym_view(*s.result, uni20_slice(s.result->data, 0, 0, 4, 1));
    CHECK_FAILS(uni20_sym_copy(s.stream, &view, s.a), UNI20_ERROR_SHAPE,
                "the data of result has 4 elements, but its blocks have 5");
    check_untouched(&s);
}

TEST_IF(needs_linalg, a_refused_factorization_changes_no_result)
{
    const scene s = set_scene();
    uni20_sym_tensor view = uni20_sym_view(s.a, s.a.data), *b = sym_slot();
    uni20_tensor borrowed = s.a.data;
    CHECK_FAILS(uni20_sym_qr(s.stream, s.result, s.other, s.a, "ij->i,j"), BAD,
                "q must have one label that a lacks");
    CHECK_FAILS(uni20_sym_qr(s.stream, s.result, s.other, s.a, "ij->im,nj"), BAD,
                "r must have the labels \"mj\"");
    CHECK_FAILS(uni20_sym_qr(s.stream, s.result, s.other, s.a, "ij*->im,mj"), BAD, "'*'");
    CHECK_STATUS(uni20_sym_qr(s.stream, s.other, s.other, s.a, "ij->im,mj"), UNI20_ERROR_OVERLAP);
    CHECK_STATUS(uni20_sym_qr(s.stream, s.result, &view, s.a, "ij->im,mj"), UNI20_ERROR_NOT_OWNER);
    CHECK_FAILS(uni20_sym_eigh(s.stream, &borrowed, s.result, NULL, s.a, "ij->im", NULL),
                UNI20_ERROR_NOT_OWNER, "spectrum");
    CHECK_STATUS(uni20_sym_eigh(s.stream, NULL, s.result, NULL, s.a, "ij->ijm", NULL),
                 UNI20_ERROR_RANK);
    CHECK_OK(
        uni20_sym_create(s.stream, b, UNI20_F64, &(uni20_sym_shape){2, .legs = {s.leg, s.leg}}));
    CHECK_FAILS(uni20_sym_eigh(s.stream, NULL, s.result, NULL, *b, "ij->im", NULL),
                UNI20_ERROR_SHAPE, "both outgoing");

    const uni20_leg reordered = leg_of(u1, UNI20_IN, SECTORS({{{-1}}, 1}, {{{1}}, 2}));
    uni20_sym_shape of = {2, .legs = {s.leg, reordered}};
    CHECK_OK(uni20_sym_create(s.stream, b, UNI20_F64, &of));
    CHECK_FAILS(uni20_sym_eigh(s.stream, NULL, s.result, NULL, *b, "ij->im", NULL),
                UNI20_ERROR_SHAPE, "the same sectors in one order");
    of.charge.values[0] = 2;
    CHECK_OK(uni20_sym_create(s.stream, b, UNI20_F64, &of));
    CHECK_FAILS(uni20_sym_eigh(s.stream, NULL, s.result, NULL, *b, "ij->im", NULL),
                UNI20_ERROR_SHAPE, "total charge (2)");

    uni20_truncation limits = {sizeof limits, .max_rank = -1};
    CHECK_STATUS(uni20_sym_svd(s.stream, s.result, NULL, s.other, NULL, s.a, "ij->im,mj", &limits),
                 BAD);
    CHECK_OK(uni20_fill(s.stream, b->data, NAN));
    CHECK_FAILS(uni20_sym_split(s.stream, s.result, NULL, s.other, NULL, *b, "ij->im,mj", NULL,
                                UNI20_SPLIT_SVD),
                UNI20_ERROR_NOT_FINITE, "uni20_sym_split: ");
    check_untouched(&s);
}
