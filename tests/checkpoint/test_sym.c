/* Symmetric tensors, there and back. */
#include "folder.h"
#include "tests/symmetric/model.h"

static uni20_sym_tensor round_trip(uni20_stream *stream, uni20_sym_tensor a)
{
    uni20_checkpoint *file = NULL;
    uni20_sym_tensor *b = sym_slot();
    CHECK_OK(uni20_checkpoint_create(&file, test_path("x.h5")));
    CHECK_OK(uni20_checkpoint_save_sym(stream, file, "mps/0", a));
    CHECK_OK(uni20_checkpoint_commit(file));
    CHECK_OK(uni20_checkpoint_close(file));
    CHECK_OK(uni20_checkpoint_open(&file, test_path("x.h5")));
    /* The second load replaces the first one's tensor. */
    for (int turn = 0; turn < 2; ++turn)
        CHECK_OK(uni20_checkpoint_load_sym(stream, b, file, "mps/0"));
    CHECK_OK(uni20_checkpoint_close(file));
    CHECK(uni20_sym_same_shape(a, *b) && a.data.dtype == b->data.dtype);
    return *b;
}

static void random_round_trip(const trial *t)
{
    uni20_leg legs[4];
    const int rank = (int)rng_between(t->random, 0, COUNT_OF(legs));
    for (int i = 0; i < rank; ++i)
        legs[i] = random_leg(t);
    const uni20_sym_shape of = random_sym_shape(t, rank, legs);
    uni20_sym_tensor a = random_tensor(t, &of);
    if (rng_one_in(t->random, 3))
        a = uni20_sym_view(a, uni20_conj(a.data));
    check_same(t->stream, round_trip(t->stream, a), a);
}

TEST(a_symmetric_tensor_comes_back_with_its_legs_and_layout)
{
    run_trials(30, random_round_trip);
}

TEST(a_tensor_of_many_blocks_comes_back)
{
    uni20_stream *stream = test_stream();
    const uni20_leg spin = leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 1}, {{{-1}}, 1}));
    uni20_sym_shape of = {.rank = 16};
    for (int i = 0; i < of.rank; ++i)
        of.legs[i] = spin;
    uni20_sym_tensor *a = sym_slot();
    CHECK_OK(uni20_sym_random(stream, a, UNI20_F32, &of, 1));
    const uni20_sym_tensor b = round_trip(stream, *a);
    static float saved[12870], loaded[12870];
    if (CHECK_EQ(uni20_sym_block_count(b), COUNT_OF(saved))) {
        CHECK_OK(uni20_download(stream, saved, a->data));
        CHECK_OK(uni20_download(stream, loaded, b.data));
        for (int i = 0; i < COUNT_OF(saved) && CHECK(loaded[i] == saved[i]); ++i)
            continue;
    }
}

TEST(dense_and_symmetric_tensors_are_not_taken_for_each_other)
{
    uni20_stream *stream = test_stream();
    uni20_sym_tensor *a = sym_slot();
    uni20_checkpoint *file = NULL;
    CHECK_OK(uni20_sym_identity(stream, a, UNI20_F64, leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 2}))));
    CHECK_OK(uni20_checkpoint_create(&file, test_path("x.h5")));
    CHECK_OK(uni20_checkpoint_save_sym(stream, file, "g/a", *a));
    CHECK_OK(uni20_checkpoint_save(stream, file, "x", a->data));
    CHECK_FAILS(uni20_checkpoint_save(stream, file, "g/a/x", a->data), UNI20_ERROR_INVALID_ARGUMENT,
                "inside a tensor");
    CHECK_FAILS(uni20_checkpoint_save_sym(stream, file, "g/a", *a), UNI20_ERROR_INVALID_ARGUMENT,
                "exists already");
    CHECK_NULL(uni20_checkpoint_save_sym(stream, file, "b", (uni20_sym_tensor){0}), "tensor");
    CHECK_OK(uni20_checkpoint_commit(file));
    CHECK_OK(uni20_checkpoint_close(file));

    CHECK_OK(uni20_checkpoint_open(&file, test_path("x.h5")));
    CHECK_FAILS(uni20_checkpoint_load(stream, dense_slot(), file, "g/a", UNI20_ROW_MAJOR),
                UNI20_ERROR_DTYPE, "see uni20_checkpoint_load_sym()");
    CHECK_FAILS(uni20_checkpoint_load_sym(stream, a, file, "x"), UNI20_ERROR_DTYPE,
                "uni20_checkpoint_load_sym: \"x\" in ");
    CHECK_FAILS(uni20_checkpoint_load_sym(stream, a, file, "g"), UNI20_ERROR_DTYPE,
                "is not a symmetric tensor");
    CHECK_STATUS(uni20_checkpoint_load_sym(stream, a, file, "b"), UNI20_ERROR_NOT_FOUND);
    uni20_sym_tensor view = uni20_sym_view(*a, a->data);
    CHECK_STATUS(uni20_checkpoint_load_sym(stream, &view, file, "g/a"), UNI20_ERROR_NOT_OWNER);
    CHECK(view_holds(stream, a->data, NUMBERS(1, 0, 0, 1)));
    CHECK_OK(uni20_checkpoint_close(file));
}
