/* Contractions with known answers, and what each kind of layout may cost. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "einsum.h"

static uni20_tensor matrix_of(uni20_stream *stream, uni20_dtype dtype, int64_t rows,
                              int64_t columns, const number *values)
{
    return uni20_reshape(vector_of(stream, dtype, rows * columns, values), EXTENTS(rows, columns),
                         UNI20_ROW_MAJOR);
}

static bool holds(uni20_stream *stream, uni20_tensor view, const number *want)
{
    number got[16];
    bool same = true;
    read_numbers(got, stream, view);
    for (int64_t i = 0; i < view_size(&view); ++i)
        same &= got[i] == want[i];
    return same;
}

TEST_IF(needs_linalg, a_matrix_times_its_adjoint_is_hermitian)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor t =
            matrix_of(stream, dtype, 2, 2, (number[]){1, 2 + 3 * I, 2 + 3 * I, I});
        const uni20_tensor c = counting_tensor(stream, dtype, EXTENTS(2, 2));
        CHECK_OK(uni20_gemm(stream, c, 1, t, uni20_adjoint(t), 0));
        CHECK(holds(stream, c, (number[]){14, 5 - 5 * I, 5 + 5 * I, 14}));
    }
}

TEST_IF(needs_linalg, a_product_with_no_terms_only_applies_beta)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor a = counting_tensor(stream, dtype, EXTENTS(3, 0));
        const number before[] = {1, 2, 3, 4, 5, 6, 7, 8, INFINITY};
        const uni20_tensor c = matrix_of(stream, dtype, 3, 3, before);
        CHECK_OK(uni20_gemm(stream, c, NAN, a, uni20_transpose(a), 1));
        CHECK(holds(stream, c, before));
        CHECK_OK(uni20_gemm(stream, c, NAN, a, uni20_transpose(a), -2));
        CHECK(holds(stream, uni20_select(c, 0, 0), (number[]){-2, -4, -6}));
        CHECK_OK(uni20_gemm(stream, c, 1, a, uni20_transpose(a), 0));
        CHECK(holds(stream, c, (number[9]){0}));
    }
}

static double first_of(uni20_stream *stream, uni20_tensor matrix)
{
    double value = NAN;
    CHECK_OK(uni20_download(stream, &value, uni20_select(uni20_select(matrix, 0, 0), 0, 0)));
    return value;
}

static double largest_of(uni20_stream *stream, uni20_tensor x)
{
    double value = NAN;
    CHECK_OK(uni20_max_abs_to_host(stream, &value, x));
    return value;
}

TEST_IF(needs_linalg, a_zero_scalar_hides_the_nans_behind_it)
{
    static const int64_t shapes[][3] = {{2, 2, 2}, {300, 3, 3}, {40, 50, 60}};
    uni20_stream *stream = test_stream();
    const uni20_tensor zero = uni20_select(counting_tensor(stream, UNI20_F64, EXTENTS(1)), 0, 0);
    for (int i = 0; i < COUNT_OF(shapes); ++i) {
        const int64_t m = shapes[i][0], n = shapes[i][1], k = shapes[i][2];
        const uni20_tensor c = counting_tensor(stream, UNI20_F64, EXTENTS(m, n));
        const uni20_tensor a = counting_tensor(stream, UNI20_F64, EXTENTS(m, k));
        const uni20_tensor b = counting_tensor(stream, UNI20_F64, EXTENTS(k, n));
        CHECK_OK(uni20_fill(stream, a, 1.0));
        CHECK_OK(uni20_fill(stream, b, 1.0));
        const uni20_scalar zeros[] = {{0}, uni20_device_scalar(&zero)};
        for (int z = 0; z < COUNT_OF(zeros); ++z) {
            CHECK_OK(uni20_fill(stream, c, (double)NAN));
            CHECK_OK(uni20_gemm(stream, c, 2, a, b, zeros[z]));
            CHECK(largest_of(stream, c) == 2.0 * (double)k);
        }
        CHECK_OK(uni20_fill(stream, a, (double)NAN));
        CHECK_OK(uni20_gemm(stream, c, 0, a, b, 3));
        CHECK(first_of(stream, c) == 6.0 * (double)k);
    }
}

/* c and a are one view of `home`; so is b, unless it has a home of its own. */
static effort check_in_place(uni20_stream *stream, uni20_dtype dtype, einsum call, shape state,
                             const shape *of_gate)
{
    rng random = {2};
    arena home, gate_home;
    call.views[C] = call.views[A] = call.views[B] =
        dense_view(&home, &random, stream, dtype, &state);
    call.homes[C] = call.homes[A] = call.homes[B] = &home;
    if (of_gate) {
        call.views[B] = dense_view(&gate_home, &random, stream, dtype, of_gate);
        call.homes[B] = &gate_home;
    }
    call.scalars[0].re = 1;
    const effort seen = check_einsum(stream, &call);
    arena_destroy(&home);
    if (of_gate)
        arena_destroy(&gate_home);
    return seen;
}

TEST_IF(needs_linalg, a_matrix_squared_into_itself_is_as_if_copied_first)
{
    static const int64_t sides[] = {2, 3, 20, 45};
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(sides); ++i)
        for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
            check_in_place(stream, dtype, (einsum){.labels = {"ij", "ik", "kj"}},
                           shape_of(EXTENTS(sides[i], sides[i])), NULL);
}

TEST_IF(needs_linalg, a_gate_is_applied_in_place_with_no_temporary)
{
    uni20_stream *stream = test_stream();
    const shape state = shape_of(EXTENTS(9, 2, 7, 2, 11)), small = shape_of(EXTENTS(2, 2, 2, 2));
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const effort seen = check_in_place(
            stream, dtype, (einsum){.labels = {"akblc", "aibjc", "klij"}}, state, &small);
        CHECK_EQ(seen.launches, 1);
        CHECK_EQ(seen.packed_bytes, 0);
    }
    const shape large = shape_of(EXTENTS(32, 32));
    const einsum call = {.labels = {"akb", "aib", "ki"}};
    CHECK_EQ(
        check_in_place(stream, UNI20_C64, call, shape_of(EXTENTS(3, 32, 5)), &large).packed_bytes,
        0);
}

TEST_IF(needs_linalg, a_gate_in_place_that_also_permutes_reads_first)
{
    uni20_stream *stream = test_stream();
    const shape small = shape_of(EXTENTS(2, 2));
    check_in_place(stream, UNI20_C128, (einsum){.labels = {"bka", "aib", "ki"}},
                   shape_of(EXTENTS(40, 2, 40)), &small);
    check_in_place(stream, UNI20_F64, (einsum){.labels = {"ab", "ab", "ab"}},
                   shape_of(EXTENTS(40, 30)), NULL);
    check_in_place(stream, UNI20_F64, (einsum){.labels = {"ab", "ba", "ab"}},
                   shape_of(EXTENTS(40, 40)), NULL);
}

TEST_IF(needs_linalg, layouts_that_blas_takes_cost_one_launch)
{
    static const char *const cases[][2] = {
        {"ik,kj->ij", "i=20,j=30,k=40"},
        {"ki,jk->ji", "i=20,j=30,k=40"},
        {"ki*,jk*->ij", "i=20,j=30,k=40"},
        {"awb,bsc->awsc", "a=5,w=3,b=40,s=2,c=9"},
        {"atvc,atd*->dvc", "a=20,t=2,v=3,c=7,d=9"},
        {"bik,kbj->bij", "b=5,i=9,j=11,k=40"},
        {"akc,jk->ajc", "a=3,c=130,j=5,k=40"},
    };
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(cases); ++i) {
        const effort seen = check_dense(stream, UNI20_C128, cases[i][0], cases[i][1]);
        if (seen.launches != 1 || seen.packed_bytes != 0)
            FAIL("%s took %d launches", cases[i][0], seen.launches);
    }
}

TEST_IF(needs_linalg, the_smallest_operand_that_will_do_is_the_one_packed)
{
    static const struct {
        const char *labels, *extents;
        int64_t elements;
    } cases[] = {
        {"ikl,lkj->ij", "i=30,j=9,k=6,l=7", 9 * 6 * 7},
        {"ikl,lkj->ij", "i=9,j=30,k=6,l=7", 9 * 6 * 7},
        {"aik,kj->iaj", "a=3,i=4,j=50,k=40", 3 * 4 * 40},
        {"aik,kj->iaj", "a=3,i=4,j=5,k=40", 3 * 4 * 5},
        {"ik*,kj->ij", "i=20,j=50,k=40", 20 * 40},
        {"ik*,kj->ij", "i=20,j=30,k=40", 20 * 30},
        {"isk,kj->ij", "i=20,j=30,k=40,s=3", 20 * 40},
    };
    uni20_stream *stream = test_stream();
    force_method(UNI20__BLAS, NULL, NULL);
    for (int i = 0; i < COUNT_OF(cases); ++i) {
        const effort seen = check_dense(stream, UNI20_C64, cases[i].labels, cases[i].extents);
        CHECK_EQ(seen.packed_bytes, cases[i].elements * (int64_t)sizeof(uni20_c64));
    }
    force_method(UNI20__NOTHING, NULL, NULL);
}

TEST_IF(needs_linalg, elementwise_products_and_dots_go_to_their_own_kernels)
{
    uni20_stream *stream = test_stream();
    CHECK_EQ(check_dense(stream, UNI20_C64, "abc*,cab->bca", "a=9,b=40,c=7").packed_bytes, 0);
    CHECK_EQ(last_choice()->method, UNI20__ELEMENTWISE);
    check_dense(stream, UNI20_C64, "abc*,cab->", "a=9,b=40,c=7");
    CHECK_EQ(last_choice()->method, UNI20__DOT);
    check_dense(stream, UNI20_C64, "abc',cab->bca", "a=9,b=40,c=7");
    CHECK_EQ(last_choice()->method, UNI20__ELEMENTWISE);
    check_dense(stream, UNI20_C64, "abc',cab*->", "a=9,b=40,c=7");
    CHECK_EQ(last_choice()->method, UNI20__DOT);
}

TEST_IF(needs_linalg, a_broadcast_input_is_never_expanded)
{
    enum {
        SIDE = 40
    };
    uni20_stream *stream = test_stream();
    const shape cube = shape_of(EXTENTS(SIDE, SIDE, SIDE));
    rng random = {3};
    for (int axis = 0; axis < 3; ++axis) {
        arena homes[OPERANDS];
        einsum call = {.labels = {"bij", "bik", "kj"}, .scalars = {{.re = 1}}};
        for (int k = 0; k < OPERANDS; ++k) {
            shape stored = cube;
            stored.rank = k == B ? 2 : 3;
            stored.extents[axis] = k == A ? 1 : SIDE;
            call.homes[k] = &homes[k];
            call.views[k] = dense_view(&homes[k], &random, stream, UNI20_F64, &stored);
        }
        call.views[A] = uni20_broadcast(call.views[A], cube.rank, cube.extents);
        CHECK(check_einsum(stream, &call).packed_bytes <= SIDE * SIDE * (int64_t)sizeof(double));
        for (int k = 0; k < OPERANDS; ++k)
            arena_destroy(&homes[k]);
    }
}

TEST_IF(needs_gpu, a_small_operand_costs_one_pass_at_every_depth)
{
    uni20_stream *stream = test_stream();
    for (int depth = 1; depth <= 32; ++depth) {
        char extents[64];
        (void)snprintf(extents, sizeof extents, "a=13,c=23,k=%d,t=2,v=3", depth);
        for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
            const effort seen = check_dense(stream, dtype, "akc*,tkv->tavc", extents);
            CHECK_EQ(seen.launches, 1);
        }
    }
    CHECK_EQ(check_dense(stream, UNI20_C64, "dga,gfb*->abdf", "a=9,b=13,d=15,f=11,g=5").launches,
             1);
}

TEST_IF(needs_linalg, twenty_axes_of_two_can_be_contracted)
{
    check_dense(test_stream(), UNI20_F32, "abcdefghijklmnop,pnuvql->vukjihgfedcbaomq",
                "a=2,b=2,c=2,d=2,e=2,f=2,g=2,h=2,i=2,j=2,k=2,l=2,m=2,n=2,o=2,p=2,q=2,u=2,v=2");
}

/* TF32 keeps 11 bits of each factor. */
TEST_IF(needs_linalg, single_precision_keeps_all_its_bits)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor a = counting_tensor(stream, UNI20_F32, EXTENTS(256, 256));
    const uni20_tensor b = counting_tensor(stream, UNI20_F32, EXTENTS(256, 256));
    const uni20_tensor c = counting_tensor(stream, UNI20_F32, EXTENTS(256, 256));
    float largest = 0;
    CHECK_OK(uni20_identity(stream, b));
    CHECK_OK(uni20_gemm(stream, c, 1, a, b, -1));
    CHECK_OK(uni20_max_abs_to_host(stream, &largest, c));
    CHECK(largest == 0);
}

/* 2^32 + 2^17 elements, each 2 but those of the last row. */
TEST_IF(needs_gpu, an_operand_may_have_more_than_2_to_the_32_elements)
{
    const int64_t rows = (1 << 15) + 1, columns = 1 << 16;
    uni20_stream *stream = test_stream();
    uni20_tensor state;
    if (uni20_tensor_create(&state, stream, UNI20_F32, EXTENTS(rows, 2, columns),
                            UNI20_ROW_MAJOR)) {
        tap_skip("the device has too little memory");
        return;
    }
    const uni20_tensor small = counting_tensor(stream, UNI20_F32, EXTENTS(2, 2));
    const uni20_tensor last = uni20_select(state, 0, rows - 1);
    CHECK_OK(uni20_fill(stream, state, 2.0F));
    CHECK_OK(uni20_fill(stream, last, 3.0F));
    CHECK_OK(uni20_contract(stream, state, 1, state, small, 0, "aib,ki->akb"));
    CHECK(view_holds(stream, uni20_select(last, 1, columns - 1), NUMBERS(3, 15)));
    float sum = 0;
    CHECK_OK(uni20_sum_to_host(stream, &sum, state));
    CHECK(sum == (float)(12 * (rows - 1) * columns + 18 * columns));
    CHECK_OK(uni20_tensor_destroy(&state));
}
