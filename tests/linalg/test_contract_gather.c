/* Gathering contractions: the edges of their boxes, their slices, and the memory that they take. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "einsum.h"

/* A core, and its box for a product with one axis of each kind. */
typedef struct fixed_box {
    int core, waves;
    int extents[UNI20__GATHER_KINDS];
    const uni20__gather_core *cores; /* are reported back, */
    int64_t slices;                  /* as is this */
} fixed_box;

static void fix_shape(uni20__gather_shape *made, const uni20__gather_problem *problem,
                      void *context)
{
    fixed_box *box = context;
    *made = (uni20__gather_shape){
        (uint8_t)box->core, (uint8_t)(2 + box->core % 3), 8, (uint8_t)box->waves, {0}};
    for (int a = 0; a < problem->key.count; ++a) {
        const uni20__problem_axis *axis = &problem->key.axes[a];
        const int64_t extent = box->extents[axis->kind];
        made->box[a] = (uint16_t)(extent < axis->extent ? extent : axis->extent);
    }
    uni20__gather_geometry geometry;
    if (!CHECK(uni20__gather_measure(&geometry, problem, made)))
        (void)uni20__gather_search(made, problem);
    box->cores = problem->cores;
    box->slices = geometry.slices;
}

static void check_product(uni20_stream *stream, uni20_dtype dtype, int layout, int m, int n, int k)
{
    static const char *const layouts[] = {"ik,kj->ij", "ki*,kj->ji", "ik,jk*->ji", "ki*,jk*->ij"};
    char extents[64];
    (void)snprintf(extents, sizeof extents, "i=%d,j=%d,k=%d", m, n, k);
    check_dense(stream, dtype, layouts[layout % COUNT_OF(layouts)], extents);
    CHECK_EQ(last_choice()->method, UNI20__GATHER);
}

static const uni20__gather_core *cores_for(uni20_stream *stream, uni20_dtype dtype)
{
    fixed_box box = {.extents = {1, 1, 1, 1}};
    force_method(UNI20__GATHER, fix_shape, &box);
    check_product(stream, dtype, 0, 2, 2, 2);
    force_method(UNI20__NOTHING, NULL, NULL);
    return box.cores;
}

TEST_IF(needs_linalg, every_core_is_right_below_at_and_above_the_edges_of_its_box)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20__gather_core *cores = cores_for(stream, dtype);
        for (int core = 0; cores[core].rows > 0 && !tap_failed(); ++core) {
            const int m = cores[core].rows > 8 ? 32 : 24,
                      n = cores[core].columns > 8 ? cores[core].columns : 8, k = 8;
            fixed_box box = {.core = core, .waves = core % 2, .extents = {m, n, k, 1}};
            force_method(UNI20__GATHER, fix_shape, &box);
            for (int i = 0; i < 27; ++i)
                check_product(stream, dtype, i, m * (1 + i % 2) + i % 3 - 1, n + i / 3 % 3 - 1,
                              k * (1 + i % 5) + i / 9 - 1);
        }
    }
    force_method(UNI20__NOTHING, NULL, NULL);
}

/* More tiles than a GPU has blocks, and more steps than a block's schedule holds. */
TEST_IF(needs_linalg, a_block_takes_many_tiles_and_many_chunks)
{
    uni20_stream *stream = test_stream();
    fixed_box box = {.extents = {1, 1, 2, 1}};
    force_method(UNI20__GATHER, fix_shape, &box);
    check_product(stream, UNI20_F64, 0, 301, 150, 5);
    check_product(stream, UNI20_C64, 1, 3, 2, 1501);
    force_method(UNI20__NOTHING, NULL, NULL);
}

TEST_IF(needs_gpu, every_core_adds_up_slices_of_the_depth)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20__gather_core *cores = cores_for(stream, dtype);
        for (int core = 0; cores[core].rows > 0 && !tap_failed(); ++core) {
            fixed_box box = {.core = core, .waves = 1, .extents = {4, 3, 16, 1}};
            force_method(UNI20__GATHER, fix_shape, &box);
            check_product(stream, dtype, core, 5, 3, 2000 + core);
            CHECK(box.slices > 1);
        }
    }
    force_method(UNI20__NOTHING, NULL, NULL);
}

static int64_t peak_bytes(uni20_stream *stream)
{
    CHECK_OK(uni20_stream_synchronize(stream));
    return test_counters().bytes_peak;
}

/* Every amplitude is (1 + 2i) / 10, which single
 * precision would not add up well in one run. */
static void check_state(int64_t outer, int64_t inner, bool diagonal)
{
    uni20_stream *stream = test_stream();
    uni20_tensor state, result;
    const uni20_c64 amplitude = {0.1F, 0.2F};
    CHECK_OK(
        uni20_tensor_create(&state, stream, UNI20_C64, EXTENTS(outer, 2, inner), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&result, stream, UNI20_C64, diagonal ? 1 : 2, INT64S(2, 2),
                                 UNI20_ROW_MAJOR));
    CHECK_OK(uni20_fill(stream, state, (const void *)&amplitude));
    const int64_t before = peak_bytes(stream);
    CHECK_OK(uni20_contract(stream, result, 1, state, uni20_conj(state), 0,
                            diagonal ? "aib,aib->i" : "aib,ajb->ij"));
    CHECK(peak_bytes(stream) - before <= UNI20__SCRATCH_BYTES);
    number got[4];
    read_numbers(got, stream, result);
    const long double want =
        (long double)(outer * inner) * (powl(amplitude.re, 2) + powl(amplitude.im, 2));
    for (int i = 0; i < (diagonal ? 2 : 4); ++i)
        CHECK(magnitude_of(got[i] - want) <= 2e-5L * want);
    CHECK_OK(uni20_tensor_destroy(&state));
    CHECK_OK(uni20_tensor_destroy(&result));
}

TEST_IF(needs_linalg, a_density_matrix_takes_no_copy_of_its_state)
{
    for (int64_t inner = 1; inner <= 1 << 18; inner <<= 6)
        for (int diagonal = 0; diagonal < 2; ++diagonal)
            check_state((1 << 19) / inner, inner, diagonal);
}

TEST_IF(needs_linalg, a_long_sum_gives_the_same_bits_every_time)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x;
    const uni20_tensor c = counting_tensor(stream, UNI20_F32, EXTENTS(3, 3));
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F32, EXTENTS(500, 3, 400), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_random_normal(stream, x, 1));
    uint32_t bits[4][9];
    for (int run = 0; run < COUNT_OF(bits); ++run) {
        CHECK_OK(uni20_contract(stream, c, 1, x, x, 0, "aib,ajb->ij"));
        CHECK_EQ(last_choice()->method, UNI20__GATHER);
        CHECK_OK(uni20_download(stream, (void *)bits[run], c));
        CHECK(memcmp(bits[run], bits[0], sizeof *bits) == 0);
    }
    CHECK_OK(uni20_tensor_destroy(&x));
}

/* More problems than the cache holds, each of them twice. */
static void recall_shapes(int thread, void *unused)
{
    (void)unused;
    for (int64_t i = 0; i < 600; ++i) {
        const int64_t m = 2 + (i / 2 + 7 * (int64_t)thread) % 300, k = 1000;
        uni20__gather_problem problem = {.key = {.dtype = UNI20_F64,
                                                 .count = 2,
                                                 .axes = {{m, {1, k, 0}, UNI20__GATHER_ROWS},
                                                          {k, {0, 1, 1}, UNI20__GATHER_DEPTH}}}};
        uni20__gather_survey(&problem);
        uni20__gather_shape recalled, found;
        CHECK(uni20__gather_recall(&recalled, &problem) == uni20__gather_search(&found, &problem));
        CHECK(memcmp(&recalled, &found, sizeof found) == 0);
    }
}

TEST(the_cache_gives_every_thread_the_shape_that_a_search_finds)
{
    test_threads(3, recall_shapes, NULL);
}
