/* Legs, the layout of the blocks, dense forms, printing, and who owns what. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

TEST(a_leg_keeps_its_order_and_leaves_out_empty_sectors)
{
    const uni20_symmetry z3 = {.factors = 1, .moduli = {3}};
    const uni20_leg leg = leg_of(z3, UNI20_IN, SECTORS({{{-1}}, 4}, {{{1}}, 0}, {{{6}}, 2}));
    uni20_leg_info info = {.struct_size = sizeof info};
    uni20_sector sector;
    CHECK_OK(uni20_leg_get_info(&info, leg));
    CHECK(info.sectors == 2 && info.extent == 6 && info.symmetry.moduli[0] == 3);
    CHECK_OK(uni20_leg_get_sector(&sector, leg, 0));
    CHECK(sector.charge.values[0] == 2 && sector.extent == 4);
    CHECK(uni20_leg_equal(leg, leg_of(z3, UNI20_IN, SECTORS({{{2}}, 4}, {{{0}}, 2}))));
    CHECK(!uni20_leg_equal(leg, leg_of(z3, UNI20_IN, SECTORS({{{0}}, 2}, {{{2}}, 4}))));
    CHECK(!uni20_leg_equal(leg, leg_of(u1, UNI20_IN, SECTORS({{{2}}, 4}, {{{0}}, 2}))));
    CHECK(!uni20_leg_equal(leg, uni20_leg_dual(leg)));
}

static void convert_at_random(const trial *t)
{
    uni20_leg legs[4];
    const int rank = (int)rng_between(t->random, 0, 4);
    for (int i = 0; i < rank; ++i)
        legs[i] = random_leg(t);
    const uni20_sym_shape of = random_sym_shape(t, rank, legs);
    const uni20_sym_tensor a = random_tensor(t, &of);
    const model *want = model_of(t->stream, a);
    int64_t allowed = 0, blocks = -1, elements = -1;
    for (int64_t n = 0; n < want->size; ++n) {
        allowed += model_allows(want, n);
        CHECK_EQ(want->values[n] != 0, model_allows(want, n));
    }
    CHECK_OK(uni20_sym_count(&blocks, &elements, &of));
    CHECK(a.data.extents[0] == allowed && elements == allowed &&
          blocks == uni20_sym_block_count(a));

    arena place;
    const shape extents = shape_of(rank, want->extents);
    const uni20_tensor dense = random_view(&place, t->random, t->stream, t->dtype, &extents, false);
    void *array = test_allocate(view_bytes(&dense) + 1);
    for (int64_t n = 0; n < want->size; ++n)
        element_set(array, t->dtype, n, want->values[n]);
    mirror_write(&place, &dense, array);
    CHECK_OK(uni20_sym_to_dense(t->stream, dense, a));
    CHECK(arena_matches(&place));
    uni20_sym_tensor *back = sym_slot();
    CHECK_OK(uni20_sym_from_dense(t->stream, back, &of, dense, 0));
    CHECK(uni20_sym_same_shape(*back, a));
    check_same(t->stream, *back, a);
    free(array);
    arena_destroy(&place);
}

TEST(the_blocks_are_just_the_allowed_elements_of_the_dense_form)
{
    run_trials(112, convert_at_random);
}

/* Its matrices are 3 x 2 for charge 1, and 2 x 1 for charge 2. Its data counts from 0. */
static uni20_sym_tensor *example(uni20_stream *stream)
{
    const uni20_sym_shape of = {
        3, .legs = {leg_of(u1, UNI20_OUT, SECTORS({{{1}}, 2}, {{{0}}, 1})),
                    leg_of(u1, UNI20_OUT, SECTORS({{{0}}, 1}, {{{1}}, 1})),
                    leg_of(u1, UNI20_IN, SECTORS({{{2}}, 1}, {{{1}}, 2}, {{{7}}, 5}))}};
    uni20_sym_tensor *a = sym_slot();
    CHECK_OK(uni20_sym_create(stream, a, UNI20_F64, &of));
    CHECK(view_holds(stream, a->data, NUMBERS(0, 0, 0, 0, 0, 0, 0, 0)));
    CHECK_OK(uni20_copy(stream, a->data, counting_tensor(stream, UNI20_F64, EXTENTS(8))));
    return a;
}

static uni20_tensor block_at(uni20_sym_tensor a, int i, int j, int k)
{
    return uni20_sym_find_block(a, 3, (uni20_charge[]){{{i}}, {{j}}, {{k}}});
}

TEST(each_coupled_charge_has_one_column_major_matrix)
{
    uni20_stream *stream = test_stream();
    const uni20_sym_tensor a = *example(stream);
    CHECK(view_holds(stream, block_at(a, 1, 0, 1), NUMBERS(0, 3, 1, 4)));
    CHECK(view_holds(stream, block_at(a, 0, 1, 1), NUMBERS(2, 5)));
    CHECK(view_holds(stream, block_at(a, 1, 1, 2), NUMBERS(6, 7)));
    CHECK_FAILS(uni20_tensor_check(block_at(a, 1, 3, 2)), UNI20_ERROR_OUT_OF_BOUNDS,
                "leg 1 of a lacks charge (3)");
    CHECK_FAILS(uni20_tensor_check(block_at(a, 1, 1, 1)), UNI20_ERROR_OUT_OF_BOUNDS,
                "the charges come to (1), but a has the total charge (0)");
}

static char *printed(uni20_stream *stream, uni20_sym_tensor a)
{
    char *text = NULL;
    size_t length = 0;
    FILE *file = open_memstream(&text, &length);
    CHECK_OK(uni20_sym_print(stream, file, a));
    CHECK_EQ(fclose(file), 0);
    return text;
}

TEST(printing_shows_the_legs_the_charges_and_the_blocks)
{
    uni20_stream *stream = test_stream();
    char *text = printed(stream, *example(stream));
    CHECK_CONTAINS(text, "f64, symmetry U(1), total charge (0), 3 blocks, 8 elements\n"
                         "leg 0, row, out: (1) x 2 (0) x 1\n"
                         "leg 1, row, out: (0) x 1 (1) x 1\n"
                         "leg 2, column, in: (2) x 1 (1) x 2 (7) x 5\n"
                         "block (1) (0) (1): ");
    CHECK_CONTAINS(strstr(text, "block (1) (1) (2): "), "7");
    free(text);

    uni20_sym_tensor *lone = sym_slot();
    CHECK_OK(uni20_sym_create(stream, lone, UNI20_F32, &(uni20_sym_shape){0}));
    text = printed(stream, *lone);
    CHECK_CONTAINS(text, "1 block, 1 element\n");
    free(text);
}

static uni20_leg ladder(int count)
{
    uni20_sector *sectors = test_allocate((size_t)count * sizeof *sectors);
    for (int i = 0; i < count; ++i)
        sectors[i] = (uni20_sector){{{i}}, 1};
    const uni20_leg leg = leg_of(u1, UNI20_OUT, count, sectors);
    free(sectors);
    return leg;
}

TEST(a_tensor_of_the_same_shape_takes_the_data_in_another_dtype)
{
    uni20_stream *stream = test_stream();
    const uni20_sym_tensor real = *example(stream);
    uni20_sym_tensor *wide = sym_slot();
    uni20_sym_shape of;
    CHECK_OK(uni20_sym_get_shape(&of, real));
    CHECK_OK(uni20_sym_create(stream, wide, UNI20_C128, &of));
    CHECK_OK(uni20_convert(stream, wide->data, real.data));
    check_same(stream, *wide, real);
}

TEST(printing_leaves_out_the_middle_of_many_blocks)
{
    uni20_stream *stream = test_stream();
    uni20_sym_tensor *a = sym_slot();
    CHECK_OK(uni20_sym_identity(stream, a, UNI20_F32, ladder(40)));
    char *text = printed(stream, *a);
    CHECK_CONTAINS(text, "block (15) (15)");
    CHECK_CONTAINS(text, "... 8 more blocks ...\nblock (24) (24)");
    CHECK_CONTAINS(text, "block (39) (39)");
    free(text);
}

TEST(many_legs_with_few_blocks_are_cheap_and_too_many_blocks_are_refused)
{
    uni20_sym_shape of = {UNI20_MAX_LEGS, .charge = {{2}}, .has_rows = true,
                          .rows = UNI20_MAX_LEGS};
    const uni20_leg leg = ladder(10);
    for (int i = 0; i < of.rank; ++i)
        of.legs[i] = leg;
    int64_t blocks = 0, elements = 0;
    CHECK_OK(uni20_sym_count(&blocks, &elements, &of));
    CHECK_EQ(blocks, UNI20_MAX_LEGS * (UNI20_MAX_LEGS + 1) / 2);
    of = (uni20_sym_shape){4, .charge = {{600}}};
    of.legs[0] = of.legs[1] = of.legs[2] = of.legs[3] = ladder(300);
    CHECK_FAILS(uni20_sym_count(&blocks, &elements, &of), UNI20_ERROR_OVERFLOW, "4194304 blocks");
    of.legs[0] = of.legs[1] = leg_of(u1, UNI20_OUT, SECTORS({{{300}}, INT64_C(1) << 40}));
    CHECK_FAILS(uni20_sym_count(&blocks, &elements, &of), UNI20_ERROR_OVERFLOW, "64 bits");
}

TEST(a_tensor_keeps_its_legs_and_a_result_replaces_its_tensor)
{
    uni20_stream *stream = test_stream();
    uni20_leg leg;
    uni20_sym_tensor a = {0};
    CHECK_OK(uni20_leg_create(&leg, u1, UNI20_OUT, SECTORS({{{0}}, 2})));
    uni20_leg copy = leg;
    CHECK_OK(uni20_sym_identity(stream, &a, UNI20_F64, leg));
    CHECK_OK(uni20_leg_destroy(&leg));
    CHECK_OK(uni20_leg_destroy(&leg));
    CHECK_FAILS(uni20_leg_destroy(&copy), UNI20_ERROR_STALE, "leg was destroyed");
    leg = uni20_sym_leg(a, 0);
    CHECK_FAILS(uni20_leg_destroy(&leg), UNI20_ERROR_NOT_OWNER, "uni20_leg_create()");

    uni20_sym_tensor old = a, view = uni20_sym_view(a, a.data);
    CHECK_FAILS(uni20_sym_destroy(&view), UNI20_ERROR_NOT_OWNER, "is a view");
    CHECK_STATUS(uni20_tensor_destroy(&a.data), UNI20_ERROR_NOT_OWNER);
    CHECK_OK(uni20_sym_permute(stream, &a, a, "ij->ji"));
    CHECK_STATUS(uni20_tensor_check(old.data), UNI20_ERROR_STALE);
    CHECK_FAILS(uni20_sym_copy(stream, &a, view), UNI20_ERROR_STALE, "a was destroyed");
    CHECK_FAILS(uni20_sym_copy(stream, &old, a), UNI20_ERROR_STALE, "result was destroyed");
    CHECK_STATUS(uni20_sym_destroy(&old), UNI20_ERROR_STALE);
    CHECK(view_holds(stream, a.data, NUMBERS(1, 0, 0, 1)));
    CHECK_OK(uni20_sym_destroy(&a));
    CHECK_OK(uni20_sym_destroy(&a));
    CHECK_FAILS(uni20_sym_identity(stream, &a, UNI20_F64, leg), UNI20_ERROR_STALE,
                "leg 0 was destroyed");
    CHECK_EQ(uni20_sym_leg(old, 0).id, 0);
}

TEST(a_copy_may_go_to_another_device)
{
    uni20_stream *stream = test_stream(), *other = test_other_host_stream();
    const uni20_sym_tensor a = *example(stream);
    uni20_sym_tensor there = {0};
    CHECK_FAILS(uni20_sym_conjugate(other, &there, a), UNI20_ERROR_WRONG_DEVICE, "a is on");
    CHECK_OK(uni20_sym_copy(other, &there, a));
    CHECK_OK(uni20_sym_permute(other, &there, there, "ijk->kji"));
    CHECK(view_holds(other, block_at(there, 2, 1, 1), NUMBERS(6, 7)));
    CHECK_OK(uni20_sym_destroy(&there));
}

TEST(a_forbidden_dense_element_is_named_unless_the_tolerance_allows_it)
{
    uni20_stream *stream = test_stream();
    uni20_sym_tensor *a = example(stream), *b = sym_slot();
    uni20_sym_shape of;
    uni20_tensor *dense = dense_slot();
    CHECK_OK(uni20_sym_get_shape(&of, *a));
    CHECK_OK(uni20_tensor_create(dense, stream, UNI20_F64, EXTENTS(3, 2, 8), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_sym_to_dense(stream, *dense, *a));
    const uni20_tensor element = uni20_select(uni20_select(uni20_select(*dense, 0, 2), 0, 1), 0, 6);
    CHECK_OK(uni20_fill(stream, element, -0.07));
    CHECK_FAILS(
        uni20_sym_from_dense(stream, b, &of, *dense, 0.009), UNI20_ERROR_INVALID_ARGUMENT,
        "element (2, 1, 6) of dense has magnitude 0.07, but is outside the allowed blocks: "
        "the total charge is (0), leg 0 has outgoing (0), leg 1 has outgoing (1), leg 2 has "
        "incoming (7)");
    CHECK_EQ(b->id, 0);
    CHECK_OK(uni20_sym_from_dense(stream, b, &of, *dense, 0.011));
    CHECK_OK(uni20_fill(stream, element, NAN));
    CHECK_FAILS(uni20_sym_from_dense(stream, b, &of, *dense, 1), UNI20_ERROR_INVALID_ARGUMENT,
                "element (2, 1, 6)");
    CHECK_OK(uni20_sym_from_dense(stream, b, &of, *dense, INFINITY));
    check_same(stream, *b, *a);
}
