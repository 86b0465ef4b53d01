/* format1.h5 was written when the format was new. Every release must load it, so the file and the
 * values here never change. */
#include "folder.h"
#include "tests/symmetric/model.h"

static const unsigned char bytes[] = {
#include "generated/checkpoint/format1.inc"
};

static uni20_checkpoint *open_old(void)
{
    uni20_checkpoint *file = NULL;
    write_file(test_path("format1.h5"), bytes, sizeof bytes);
    CHECK_OK(uni20_checkpoint_open(&file, test_path("format1.h5")));
    return file;
}

TEST(the_first_formats_attributes_load)
{
    uni20_checkpoint *file = open_old();
    int64_t integer = 0;
    double real = 0;
    uni20_checkpoint_text text = {""};
    CHECK(!uni20_checkpoint_get_integer(&integer, file, "sweep") && integer == -5000000000);
    CHECK(!uni20_checkpoint_get_real(&real, file, "energy") && real == -44.127739893296);
    CHECK_OK(uni20_checkpoint_get_text(&text, file, "model"));
    CHECK_STR(text.text, "spin ½");
    CHECK_OK(uni20_checkpoint_close(file));
}

/* Each one's real numbers count from 0 in row-major order. */
TEST(the_first_formats_dense_tensors_load)
{
    const struct {
        const char *name;
        uni20_dtype dtype;
        shape of;
    } tensors[] = {{"scalar", UNI20_C64, {0}},
                   {"matrix", UNI20_F64, {2, {2, 3}}},
                   {"a/b/ψ", UNI20_C128, {3, {2, 1, 4}}},
                   {"empty", UNI20_F64, {2, {0, 2}}},
                   {"chunked", UNI20_F32, {2, {41, 100}}}};
    static int64_t counting[4100];
    for (int i = 0; i < COUNT_OF(counting); ++i)
        counting[i] = i;
    uni20_stream *stream = test_stream();
    uni20_checkpoint *file = open_old();
    for (int i = 0; i < COUNT_OF(tensors); ++i) {
        uni20_tensor *x = dense_slot();
        if (!CHECK_OK(uni20_checkpoint_load(stream, x, file, tensors[i].name, UNI20_ROW_MAJOR)))
            continue;
        CHECK(x->dtype == tensors[i].dtype && x->rank == tensors[i].of.rank);
        for (int axis = 0; axis < x->rank; ++axis)
            CHECK_EQ(x->extents[axis], tensors[i].of.extents[axis]);
        const int parts = uni20_dtype_is_complex(x->dtype) ? 2 : 1;
        CHECK(view_holds(stream, *x, parts * (int)shape_size(&tensors[i].of), counting));
    }
    CHECK_OK(uni20_checkpoint_close(file));
}

/* Under fermionic U(1) x Z_3, with the total charge (0, 1), allowed element n of the dense form of
 * "mps/site" is n + i/2. */
TEST(the_first_formats_symmetric_tensors_load)
{
    const uni20_symmetry symmetry = {2, {0, 3}, {true, false}};
    const uni20_leg leg = leg_of(
        symmetry, UNI20_OUT, SECTORS({{{1, 2}}, 2}, {{{0, 0}}, 1}, {{{-1, 1}}, 3}, {{{0, 1}}, 1}));
    const int u[] = {1, 1, 0, -1, -1, -1, 0}, z[] = {2, 2, 0, 1, 1, 1, 1};
    uni20_stream *stream = test_stream();
    uni20_checkpoint *file = open_old();
    uni20_sym_tensor *a = sym_slot();
    uni20_sym_shape of;
    number values[7 * 7 * 7];
    if (CHECK_OK(uni20_checkpoint_load_sym(stream, a, file, "mps/site")) &&
        CHECK_OK(uni20_sym_get_shape(&of, *a))) {
        CHECK(of.rank == 3 && of.rows == 1 && of.charge.values[0] == 0 && of.charge.values[1] == 1);
        for (int axis = 0; axis < 3; ++axis)
            CHECK(uni20_leg_equal(of.legs[axis], axis < 2 ? leg : uni20_leg_dual(leg)));
        const uni20_tensor dense = counting_tensor(stream, UNI20_C128, EXTENTS(7, 7, 7));
        CHECK_OK(uni20_sym_to_dense(stream, dense, *a));
        read_numbers(values, stream, dense);
        for (int n = 0; n < COUNT_OF(values); ++n) {
            const int i = n / 49, j = n / 7 % 7, k = n % 7;
            const bool allowed = u[i] + u[j] == u[k] && (z[i] + z[j] - z[k] + 3) % 3 == 1;
            CHECK(values[n] == (allowed ? n + 0.5L * I : 0));
        }
    }
    if (CHECK_OK(uni20_checkpoint_load_sym(stream, a, file, "number")) &&
        CHECK_EQ(a->data.extents[0], 1)) {
        read_numbers(values, stream, a->data);
        CHECK(values[0] == 2.5 && a->data.dtype == UNI20_F32);
    }
    CHECK_OK(uni20_checkpoint_load_sym(stream, a, file, "no blocks"));
    CHECK(uni20_sym_block_count(*a) == 0 && uni20_leg_equal(uni20_sym_leg(*a, 0), leg));
    CHECK_OK(uni20_checkpoint_close(file));
}
