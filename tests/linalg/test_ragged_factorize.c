/* The results of ragged factorizations. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sectors.h"

/* Our own kernels take two leases and one download. cuSOLVER takes a dozen for each block. */
static void check_without_fallback(sectors *list)
{
    (void)test_counted();
    CHECK_OK(sectors_run(list));
    if (test_on_gpu())
        CHECK(test_counted().events_recorded <= 5);
    sectors_check(list);
}

static void check_every_kind(uni20_dtype dtype)
{
    static const int64_t shapes[][2] = {{1, 1}, {1, 9}, {7, 1},   {2, 2},   {0, 3},  {3, 0},
                                        {5, 5}, {3, 4}, {26, 13}, {16, 17}, {33, 35}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (method how = SVD; how <= QR; ++how) {
        sectors *list = sectors_start(stream, how);
        for (matrix_kind kind = MATRIX_RANDOM; kind < MATRIX_KINDS; ++kind)
            for (int i = 0; i < COUNT_OF(shapes); ++i)
                sectors_add_new(list, &random, dtype, kind, shapes[i][0], shapes[i][1]);
        check_without_fallback(list);
    }
}

TEST_IF(needs_linalg, f32_blocks_of_every_kind_and_shape)
{
    check_every_kind(UNI20_F32);
}

TEST_IF(needs_linalg, f64_blocks_of_every_kind_and_shape)
{
    check_every_kind(UNI20_F64);
}

TEST_IF(needs_linalg, c64_blocks_of_every_kind_and_shape)
{
    check_every_kind(UNI20_C64);
}

TEST_IF(needs_linalg, c128_blocks_of_every_kind_and_shape)
{
    check_every_kind(UNI20_C128);
}

/* The largest squares, and nearly the longest columns, that an H100 has room for. */
TEST_IF(needs_linalg, blocks_on_both_sides_of_the_limit_of_shared_memory)
{
    static const struct {
        uni20_dtype dtype;
        int64_t jacobi, qr, length;
    } limits[] = {{UNI20_F32, 169, 239, 29000}, {UNI20_C128, 84, 118, 7250}};
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int i = 0; i < COUNT_OF(limits); ++i) {
        for (method how = SVD; how <= QR; ++how) {
            const int64_t n = how == QR ? limits[i].qr : limits[i].jacobi;
            const uni20_dtype dtype = limits[i].dtype;
            sectors *list = sectors_start(stream, how);
            list->options.driver = UNI20_SVD_JACOBI;
            sectors_add_new(list, &random, dtype, MATRIX_RANDOM, n + 1, n + 1);
            sectors_add_new(list, &random, dtype, MATRIX_GRADED, n, n);
            sectors_add_new(list, &random, dtype, MATRIX_RANDOM, 2, limits[i].length / 3);
            if (how != EIGH)
                sectors_add_new(list, &random, dtype, MATRIX_CONSTANT, limits[i].length, 2);
            CHECK_OK(sectors_run(list));
            sectors_check(list);
        }
    }
}

TEST_IF(needs_linalg, huge_and_tiny_blocks_lie_side_by_side)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const bool single = uni20_dtype_real(dtype) == UNI20_F32;
        const double least = single ? FLT_MIN : DBL_MIN;
        const double scales[] = {(single ? FLT_MAX : DBL_MAX) / 16, 1, least, least / 1024};
        for (method how = SVD; how <= QR; ++how) {
            sectors *list = sectors_start(stream, how);
            for (int i = 0; i < COUNT_OF(scales); ++i) {
                const matrix x = matrix_make(&random, dtype, MATRIX_RANDOM, 6, 6);
                for (int64_t at = 0; at < x.rows * x.columns; ++at)
                    x.at[at] *= scales[i];
                sectors_add(list, tensor_from(stream, dtype, x));
            }
            check_without_fallback(list);
        }
    }
}

static uni20_tensor relaid(arena *made, rng *random, uni20_stream *stream, uni20_tensor like,
                           bool input)
{
    const shape of = shape_of(like.rank, like.extents);
    return random_view(made, random, stream, like.dtype, &of, input);
}

/* Takes what the view holds now as right, so that only a stray write spoils the arena. */
static void accept(arena *of, const uni20_tensor *view)
{
    void *values = malloc(view_bytes(view) + 1);
    if (CHECK(values != NULL) && CHECK_OK(uni20_download(of->stream, values, *view)))
        mirror_write(of, view, values);
    free(values);
}

TEST_IF(needs_linalg, any_views_are_read_and_written_within_their_bounds)
{
    enum {
        COUNT = 12
    };
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int trial = 0; trial < 12; ++trial) {
        sectors *list = sectors_start(stream, (method)(trial % 3));
        arena arenas[COUNT][4];
        for (int i = 0; i < COUNT; ++i) {
            factorization *f =
                sectors_add_new(list, &random, UNI20_F32 + trial % 4, MATRIX_ZERO,
                                rng_between(&random, 1, 20), rng_between(&random, 1, 20));
            uni20_tensor *views[] = {&f->a, &f->left, &f->values, &f->right};
            for (int t = 0; t < 4; ++t)
                *views[t] = relaid(&arenas[i][t], &random, stream, *views[t], t == 0);
        }
        check_without_fallback(list);
        for (int i = 0; i < COUNT; ++i) {
            accept(&arenas[i][1], &list->each[i].left);
            accept(&arenas[i][2], &list->each[i].values);
            accept(&arenas[i][3], &list->each[i].right);
            for (int t = 0; t < 4; ++t) {
                CHECK(arena_matches(&arenas[i][t]));
                arena_destroy(&arenas[i][t]);
            }
        }
    }
}

static bool same_bits(uni20_stream *stream, uni20_tensor x, uni20_tensor y)
{
    const matrix first = matrix_download(stream, x), second = matrix_download(stream, y);
    const size_t bytes = (size_t)(first.rows * first.columns) * sizeof *first.at;
    const bool same = memcmp((const char *)first.at, (const char *)second.at, bytes) == 0;
    free(first.at);
    free(second.at);
    return same;
}

/* So many that the tiny ones get a launch of their own, with fewer threads each. */
TEST_IF(needs_linalg, a_block_has_the_same_bits_among_many_others)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    sectors *list = sectors_start(stream, SVD);
    const factorization small = *sectors_add_new(list, &random, UNI20_C64, MATRIX_RANDOM, 20, 12);
    const factorization large = *sectors_add_new(list, &random, UNI20_C64, MATRIX_GRADED, 20, 24);
    CHECK_OK(sectors_run(list));

    list = sectors_start(stream, SVD);
    sectors_add(list, small.a);
    sectors_add(list, large.a);
    const uni20_tensor a = counting_tensor(stream, UNI20_C64, EXTENTS(MOST_SECTORS, 3, 2));
    const uni20_tensor u = counting_tensor(stream, UNI20_C64, EXTENTS(MOST_SECTORS, 3, 2));
    const uni20_tensor s = counting_tensor(stream, UNI20_F32, EXTENTS(MOST_SECTORS, 2));
    const uni20_tensor vh = counting_tensor(stream, UNI20_C64, EXTENTS(MOST_SECTORS, 2, 2));
    for (int i = list->count; i < MOST_SECTORS; ++i)
        list->each[list->count++] = (factorization){.stream = stream,
                                                    .a = uni20_select(a, 0, i),
                                                    .left = uni20_select(u, 0, i),
                                                    .values = uni20_select(s, 0, i),
                                                    .right = uni20_select(vh, 0, i)};
    check_without_fallback(list);
    const factorization *before[] = {&small, &large};
    for (int i = 0; i < 2; ++i) {
        CHECK(same_bits(stream, list->each[i].left, before[i]->left));
        CHECK(same_bits(stream, list->each[i].values, before[i]->values));
        CHECK(same_bits(stream, list->each[i].right, before[i]->right));
    }
}

TEST_IF(needs_linalg, a_forced_driver_solves_every_block)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20_svd_driver driver = UNI20_SVD_QR; driver <= UNI20_SVD_JACOBI; ++driver) {
        sectors *list = sectors_start(stream, SVD);
        list->options.driver = driver;
        sectors_add_new(list, &random, UNI20_F64, MATRIX_RANDOM, 9, 4);
        sectors_add_new(list, &random, UNI20_F64, MATRIX_RANDOM, 3, 8);
        CHECK_OK(sectors_run(list));
        sectors_check(list);
    }
}

/* Three sectors with four singular values each, whose squares add up to 200. The first one's
 * outputs have room for `room` triplets. */
static sectors *with_spectra(rng *random, uni20_stream *stream, int64_t room)
{
    static const double spectra[][4] = {{9, 6, 4, 1}, {7, 3, 2, 1}, {1, 1, 1, 0}};
    static const int64_t shapes[][2] = {{4, 6}, {7, 4}, {4, 4}};
    sectors *list = sectors_start(stream, SVD);
    for (int i = 0; i < COUNT_OF(spectra); ++i) {
        const matrix x =
            matrix_with_singular_values(random, UNI20_C128, shapes[i][0], shapes[i][1], spectra[i]);
        sectors_add(list, tensor_from(stream, UNI20_C128, x));
    }
    factorization *first = list->each;
    first->left.extents[1] = first->values.extents[0] = first->right.extents[0] = room;
    return list;
}

TEST_IF(needs_linalg, truncation_keeps_the_largest_values_of_all_blocks)
{
    static const struct {
        int64_t room, max_rank;
        double max_weight;
        int64_t ranks[3];
        double dropped, beyond_room; /* sums of squares */
    } cases[] = {
        {4, 3, 0, {2, 1, 0}, 34, 0},    {4, 0, 0.05, {3, 2, 0}, 9, 0},
        {4, 4, 0.05, {3, 1, 0}, 18, 0}, {4, 0, 1e-9, {4, 4, 3}, 0, 0},
        {4, 0, 1, {1, 0, 0}, 119, 0},   {1, 3, 0, {1, 2, 0}, 61, 53},
        {0, 2, 0, {0, 2, 0}, 142, 134},
    };
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int c = 0; c < COUNT_OF(cases); ++c) {
        sectors *list = with_spectra(&random, stream, cases[c].room);
        const uni20_truncation limits = {sizeof limits, .max_rank = cases[c].max_rank,
                                         .max_weight = cases[c].max_weight};
        list->limits = &limits;
        CHECK_OK(sectors_run(list));
        for (int i = 0; i < 3; ++i) {
            const factorization *f = &list->each[i];
            CHECK_EQ(list->ranks[i], cases[c].ranks[i]);
            check_svd(stream, f->left, f->values, f->right, f->a,
                      i == 0 ? cases[c].beyond_room / 134 : 0);
        }
        CHECK(fabs(list->discarded_weight - cases[c].dropped / 200) < 1e-13);
    }
}

TEST_IF(needs_linalg, an_earlier_block_wins_a_tie)
{
    uni20_stream *stream = test_stream();
    sectors *list = sectors_start(stream, SVD);
    const uni20_tensor a = counting_tensor(stream, UNI20_F32, EXTENTS(3, 2));
    for (int i = 0; i < 3; ++i)
        sectors_add(list, a);
    list->limits = &(uni20_truncation){.struct_size = sizeof(uni20_truncation), .max_rank = 4};
    CHECK_OK(sectors_run(list));
    CHECK(list->ranks[0] == 2 && list->ranks[1] == 1 && list->ranks[2] == 1);
}

TEST_IF(needs_linalg, truncation_needs_no_limits_and_no_outputs_but_the_ranks)
{
    uni20_stream *stream = test_stream();
    const factorization f =
        factorization_of(stream, SVD, counting_tensor(stream, UNI20_F64, EXTENTS(3, 2)));
    int64_t rank = -1;
    CHECK_OK(uni20_ragged_svd_truncated(stream, 1, &f.left, &f.values, &f.right, &rank, NULL, NULL,
                                        &f.a, NULL, NULL));
    CHECK_EQ(rank, 2);
    factorization_check(&f);
}

TEST_IF(needs_linalg, no_blocks_are_no_work)
{
    uni20_stream *stream = test_stream();
    double weight = -1;
    CHECK_OK(uni20_ragged_qr(stream, 0, NULL, NULL, NULL, NULL));
    CHECK_OK(uni20_ragged_svd_truncated(stream, 0, NULL, NULL, NULL, NULL, &weight, NULL, NULL,
                                        NULL, NULL));
    CHECK(weight == 0);
}
