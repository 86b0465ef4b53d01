/* Contractions of real with complex operands. The random tests of each call draw those too. */
#include <math.h>

#include "einsum.h"

static uni20_tensor matrix_of(uni20_stream *stream, uni20_dtype dtype, const number *values)
{
    return uni20_reshape(vector_of(stream, dtype, 4, values), EXTENTS(2, 2), UNI20_ROW_MAJOR);
}

TEST_IF(needs_linalg, a_real_matrix_times_a_complex_vector_gives_a_complex_one)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor operands[] = {matrix_of(stream, UNI20_F64, (number[]){1, 2, 3, 4}),
                                     vector_of(stream, UNI20_C128, 2, (number[]){1 + 2 * I, -I})};
    uni20_tensor_shape expected;
    uni20_tensor y = {0};
    CHECK_OK(uni20_einsum_shape(&expected, "ij,j", 2, operands));
    CHECK_OK(uni20_einsum_new(stream, &y, NULL, "ij,j", 2, operands));
    CHECK(expected.dtype == UNI20_C128 && y.dtype == UNI20_C128);
    CHECK(view_holds(stream, y, NUMBERS(1, 0, 3, 2)));
    CHECK_OK(uni20_tensor_destroy(&y));
}

/* A converted copy would add 0 times the infinity to the other part. */
TEST_IF(needs_linalg, an_infinite_real_part_leaves_the_imaginary_part_alone)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor r = matrix_of(stream, UNI20_F64, (number[]){1, 1, 1, 1});
    const uni20_tensor z =
        matrix_of(stream, UNI20_C128, (number[]){number_of(INFINITY, 1), I, 2 * I, 3 * I});
    const uni20_tensor c = counting_tensor(stream, UNI20_C128, EXTENTS(2, 2));
    CHECK_OK(uni20_gemm(stream, c, 1, r, uni20_conj(z), 0));
    CHECK(view_holds(stream, uni20_imag(c), NUMBERS(-3, -4, -3, -4)));
}

TEST_IF(needs_linalg, a_real_matrix_on_the_slow_index_of_a_complex_one_takes_no_copy)
{
    uni20_stream *stream = test_stream();
    force_method(UNI20__BLAS, NULL, NULL);
    for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype) {
        const char *extents = "i=40,j=50,k=60";
        CHECK_EQ(check_dense(stream, dtype, "ik',kj->ij", extents).launches, 1);
        CHECK_EQ(check_dense(stream, dtype, "kj,ki'->ij", extents).launches, 1);
        CHECK_EQ(check_dense(stream, dtype, "ik',kj*->ij", extents).packed_bytes, 0);
    }
    force_method(UNI20__NOTHING, NULL, NULL);
}

TEST_IF(needs_linalg, every_order_transposition_and_conjugation_matches_a_plain_loop)
{
    static const char *const texts[] = {"ik,kj'->ij",  "ki,kj'->ij",  "ik,jk'->ij",  "ik',jk->ij",
                                        "ik*,kj'->ij", "ki*,jk'->ij", "ki',jk*->ij", "ik',kj'->ij"};
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(texts); ++i)
        for (uni20_dtype dtype = UNI20_C64; dtype <= UNI20_C128; ++dtype)
            check_dense(stream, dtype, texts[i], "i=130,j=35,k=45");
}

TEST_IF(needs_linalg, a_real_gate_is_applied_to_a_complex_state_in_place_in_one_pass)
{
    uni20_stream *stream = test_stream();
    rng random = {3};
    arena state, of_gate;
    einsum call = {.labels = {"akblc", "aibjc", "klij"},
                   .homes = {&state, &state, &of_gate},
                   .scalars = {{.re = 1}}};
    const shape large = shape_of(EXTENTS(9, 2, 7, 2, 11)), small = shape_of(EXTENTS(2, 2, 2, 2));
    call.views[C] = call.views[A] = dense_view(&state, &random, stream, UNI20_C128, &large);
    call.views[B] = dense_view(&of_gate, &random, stream, UNI20_F64, &small);
    const effort seen = check_einsum(stream, &call);
    CHECK(seen.launches == 1 && seen.packed_bytes == 0);
    call.scalars[0].im = -2;
    CHECK_EQ(check_einsum(stream, &call).packed_bytes, 0);
    arena_destroy(&state);
    arena_destroy(&of_gate);
}

/* Either order takes as many multiplications of elements, but not of real numbers. */
TEST_IF(needs_linalg, a_network_multiplies_its_real_operands_first_and_keeps_their_product_real)
{
    enum {
        SIDE = 4
    };
    uni20_stream *stream = test_stream();
    const uni20_tensor r = counting_tensor(stream, UNI20_F64, EXTENTS(SIDE, SIDE));
    const uni20_tensor z = counting_tensor(stream, UNI20_C128, EXTENTS(SIDE, SIDE));
    const uni20_tensor c = counting_tensor(stream, UNI20_C128, EXTENTS(SIDE, SIDE));
    const uni20_tensor chains[][3] = {{r, r, z}, {z, r, r}};
    for (int i = 0; i < COUNT_OF(chains); ++i) {
        uni20_einsum_plan *plan = NULL;
        uni20_einsum_info info = {.struct_size = sizeof info};
        CHECK_OK(uni20_einsum_plan_create(&plan, c, "ab,bc,cd", 3, chains[i], NULL));
        CHECK_OK(uni20_einsum_plan_get_info(&info, plan));
        CHECK(info.flops == (2 + 4) * SIDE * SIDE * SIDE);
        /* The real product, and a complex one that waits for a complex beta. */
        CHECK_EQ(info.peak_bytes, (8 + 16) * SIDE * SIDE);
        CHECK_FAILS(uni20_einsum_run(stream, plan, c, 1, 0, 3, (uni20_tensor[]){z, z, z}),
                    UNI20_ERROR_DTYPE, "but the plan's has f64");
        uni20_einsum_plan_destroy(plan);
    }
}
