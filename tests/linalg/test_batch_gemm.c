/* Ragged products of seeded lists, against plain loops in long double. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/ranges.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

typedef long double _Complex number;

enum {
    C,
    A,
    B,
    LISTS,
    MOST_TERMS = 3000
};

static const uni20_dtype dtypes[] = {UNI20_F32, UNI20_F64, UNI20_C64, UNI20_C128};

/* Each list's views lie one after another, with guards between them. */
typedef struct problem {
    rng *random;
    uni20_dtype dtype;
    bool dense; /* the layouts are row- or column-major, so that BLAS can take them */
    int count;
    int64_t sizes[LISTS];
    uni20_tensor *views[LISTS];
    const uni20_c128 *coefficients; /* if it is planned from a table */
} problem;

static problem start(rng *random, uni20_dtype dtype, bool dense)
{
    static uni20_tensor views[LISTS][MOST_TERMS];
    return (problem){random, dtype, dense, 0, {1, 1, 1}, {views[C], views[A], views[B]}, NULL};
}

static uni20_tensor new_matrix(problem *p, int list, int64_t rows, int64_t columns)
{
    const shape of = shape_of(EXTENTS(rows, columns));
    int64_t storage = rows * columns + 1;
    uni20_tensor view = {.dtype = p->dtype, .rank = 2, .extents = {rows, columns}};
    if (p->dense) {
        const bool transposed = list != C && rng_one_in(p->random, 2);
        view.strides[0] = transposed ? 1 : columns;
        view.strides[1] = transposed ? rows : 1;
        view.conjugate = transposed && uni20_dtype_is_complex(p->dtype) && rng_one_in(p->random, 2);
    } else {
        view = random_layout(&storage, p->random, p->dtype, &of, list != C);
    }
    view.offset += p->sizes[list];
    p->sizes[list] += storage;
    return view;
}

static void add_term(problem *p, uni20_tensor c, int64_t k)
{
    p->views[C][p->count] = c;
    p->views[A][p->count] = new_matrix(p, A, c.extents[0], k);
    p->views[B][p->count++] = new_matrix(p, B, k, c.extents[1]);
}

static void add_product(problem *p, int64_t m, int64_t n, int64_t k)
{
    add_term(p, new_matrix(p, C, m, n), k);
}

/* Often small, and sometimes zero. */
static int64_t random_extent(rng *random)
{
    return rng_between(random, 0, INT64_C(1) << rng_between(random, 1, 6));
}

/* Terms of one output lie anywhere in the list. */
static void add_random_terms(problem *p, int count)
{
    while (count-- > 0) {
        const int64_t m = random_extent(p->random), n = random_extent(p->random),
                      k = random_extent(p->random);
        if (p->count > 0 && rng_one_in(p->random, 3))
            add_term(p, p->views[C][rng_between(p->random, 0, p->count - 1)], k);
        else
            add_product(p, m, n, k);
    }
}

/* What an element of c's buffer must become, and the sum of its terms' sizes. */
typedef struct expected {
    number sum;
    long double size;
    int64_t depth;
    bool written;
} expected;

static void expect_term(expected *want, const problem *p, int term, const arena *const *in)
{
    const uni20_tensor *c = &p->views[C][term];
    const int64_t n = c->extents[1], k = p->views[A][term].extents[1];
    number *a = mirror_numbers(in[A], &p->views[A][term]),
           *b = mirror_numbers(in[B], &p->views[B][term]);
    for (int64_t e = 0; e < view_size(c); ++e) {
        expected *one = &want[view_offset(c, e)];
        number sum = 0;
        for (int64_t l = 0; l < k; ++l)
            sum += a[e / n * k + l] * b[l * n + e % n];
        if (p->coefficients)
            sum *= number_of(p->coefficients[term].re, p->coefficients[term].im);
        *one = (expected){one->sum + sum, one->size + magnitude_of(sum), one->depth + k, true};
    }
    free(a);
    free(b);
}

/* Elements are at most 1 in size, and their rounding errors add up like a random walk. */
static void check_result(const problem *p, const arena *const *in, const char *got, number alpha,
                         number beta)
{
    const int64_t size = in[C]->whole.extents[0];
    const long double epsilon = uni20_dtype_real(p->dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
    expected *want = calloc((size_t)size, sizeof *want);
    for (int term = 0; term < p->count; ++term)
        expect_term(want, p, term, in);
    for (int64_t e = 0; e < size && !tap_failed(); ++e) {
        const number old = element_get(in[C]->mirror, p->dtype, e);
        const number right = want[e].written ? alpha * want[e].sum + beta * old : old;
        const long double slack = 16 * epsilon * (1 + want[e].size + (long double)want[e].depth);
        const long double error = magnitude_of(element_get(got, p->dtype, e) - right);
        if (!(error <= (want[e].written ? slack : 0)))
            FAIL("%s element %lld is off by %Lg", uni20_dtype_name(p->dtype), (long long)e, error);
    }
    free(want);
}

typedef struct manner {
    bool device_scalars, zero_beta, from_table;
    bool shares[LISTS]; /* the input lies in c's buffer */
} manner;

static int writes;
static size_t watched_bytes;

/* Counts the launches that write this many bytes: in a plan of one output, all that compute it. */
static void count_write(const void *first, size_t bytes, bool write)
{
    (void)first;
    writes += write && bytes == watched_bytes;
}

/* Gives c's buffer after a run from its mirror's values. */
static char *run_once(uni20_stream *stream, uni20_batch *batch, const arena *const *in,
                      uni20_scalar alpha, uni20_scalar beta)
{
    char *got = malloc(view_bytes(&in[C]->whole));
    CHECK_OK(uni20_upload(stream, in[C]->whole, in[C]->mirror));
    writes = 0;
    watch_ranges(count_write);
    CHECK_OK(uni20_batch_gemm(stream, batch, in[C]->whole.buffer, alpha, in[A]->whole.buffer,
                              in[B]->whole.buffer, beta));
    watch_ranges(NULL);
    CHECK_OK(uni20_download(stream, got, in[C]->whole));
    return got;
}

/* A table conjugates a whole list or none of it, so the views follow their first. */
static uni20_status plan_from_table(uni20_batch **batch, uni20_stream *stream, problem *p)
{
    static int64_t extents[MOST_TERMS][3], offsets[LISTS][MOST_TERMS],
        strides[LISTS][MOST_TERMS][2];
    static uni20_c128 coefficients[MOST_TERMS];
    const uni20_c128 choices[] = {
        {1, 0}, {-1, 0}, {0.5, uni20_dtype_is_complex(p->dtype) ? -0.25 : 0}, {0, 0}};
    uni20_block_table tables[LISTS];
    for (int k = 0; k < LISTS; ++k) {
        tables[k] = (uni20_block_table){p->views[k]->buffer, offsets[k], strides[k][0],
                                        p->views[k]->conjugate};
        for (int i = 0; i < p->count; ++i) {
            p->views[k][i].conjugate = tables[k].conjugate;
            offsets[k][i] = p->views[k][i].offset;
            memcpy(strides[k][i], p->views[k][i].strides, sizeof strides[k][i]);
        }
    }
    for (int i = 0; i < p->count; ++i) {
        memcpy(extents[i], p->views[C][i].extents, 2 * sizeof(int64_t));
        extents[i][2] = p->views[A][i].extents[1];
        coefficients[i] = choices[rng_between(p->random, 0, COUNT_OF(choices) - 1)];
    }
    p->coefficients = coefficients;
    return uni20_batch_create_products(batch, stream, p->dtype, p->count, extents[0], coefficients,
                                       &tables[C], &tables[A], &tables[B]);
}

/* The plan is made on buffers of its own, and runs twice. A scalar on the device is an element of
 * c's buffer, which the run may well write. */
static void check_problem(problem *p, uni20_stream *stream, manner how)
{
    arena arenas[LISTS];
    const arena *in[LISTS];
    for (int k = A; k < LISTS; ++k)
        p->sizes[C] = how.shares[k] && p->sizes[k] > p->sizes[C] ? p->sizes[k] : p->sizes[C];
    for (int k = 0; k < LISTS; ++k) {
        arenas[k] = arena_create(p->random, stream, p->dtype, p->sizes[k]);
        in[k] = &arenas[how.shares[k] ? C : k];
        for (int i = 0; i < p->count; ++i)
            p->views[k][i].buffer = arenas[k].whole.buffer;
    }
    const double im = uni20_dtype_is_complex(p->dtype) ? 0.5 : 0, scale = how.zero_beta ? 0 : 1;
    const int64_t place = rng_between(p->random, 0, p->sizes[C] - 1);
    const uni20_tensor element = uni20_conj(uni20_select(arenas[C].whole, 0, place));
    const number factor =
        how.device_scalars ? conjl(element_get(arenas[C].mirror, p->dtype, place)) : 1;
    const uni20_scalar alpha = {-1.5, im, &element, how.device_scalars},
                       beta = {0.75 * scale, -im * scale, &element, how.device_scalars};
    uni20_batch *batch = NULL;
    if (CHECK_OK(how.from_table ? plan_from_table(&batch, stream, p)
                                : uni20_batch_create_gemm(&batch, stream, p->count, p->views[C],
                                                          p->views[A], p->views[B]))) {
        char *got = run_once(stream, batch, in, alpha, beta);
        char *again = run_once(stream, batch, in, alpha, beta);
        check_result(p, in, got, factor * (alpha.re + alpha.im * I),
                     factor * (beta.re + beta.im * I));
        CHECK(memcmp(got, again, view_bytes(&arenas[C].whole)) == 0);
        CHECK(arena_matches(&arenas[A]) && arena_matches(&arenas[B]));
        free(got);
        free(again);
    }
    CHECK_OK(uni20_batch_destroy(batch));
    for (int k = 0; k < LISTS; ++k)
        arena_destroy(&arenas[k]);
}

TEST_IF(needs_linalg, random_lists_match_plain_loops)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 96 && !tap_failed(); ++round) {
        problem p = start(&random, dtypes[round % 4], rng_one_in(&random, 4));
        add_random_terms(&p, (int)rng_between(&random, 1, 24));
        check_problem(&p, stream,
                      (manner){.device_scalars = round & 4,
                               .zero_beta = round & 8,
                               .from_table = rng_one_in(&random, 2),
                               .shares = {[A] = round / 16 & 1, [B] = round / 16 & 2}});
    }
}

/* On a GPU, a plan with a very large output takes larger tiles. */
TEST_IF(needs_linalg, extents_around_each_edge_of_a_tile_and_a_chunk_are_right)
{
    static const int64_t edges[] = {1, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65};
    enum {
        EDGES = COUNT_OF(edges)
    };
    rng random = rng_start();
    for (int round = 0; round < 8; ++round) {
        problem p = start(&random, dtypes[round % 4], false);
        for (int i = 0; i < EDGES; ++i) {
            add_product(&p, 8, 5, edges[i]);
            add_product(&p, 9, 16, edges[i]);
            add_product(&p, 32, 17, edges[i]);
            add_product(&p, edges[i], edges[rng_between(&random, 0, EDGES - 1)], 19);
            add_product(&p, edges[rng_between(&random, 0, EDGES - 1)], edges[i], 3);
        }
        if (round >= 4 && round % 2 && test_on_gpu())
            add_product(&p, 48, 9000, 64);
        add_product(&p, 48, 49, 1);
        for (int i = 0; i < 12; ++i)
            add_term(&p, p.views[C][p.count - 1], edges[i]);
        check_problem(&p, test_stream(), (manner){.from_table = round >= 3});
    }
}

TEST_IF(needs_linalg, an_output_takes_any_number_of_terms_in_one_launch)
{
    static const int counts[] = {15, 16, 17, 32, 33, 2500};
    rng random = rng_start();
    for (int i = 0; i < COUNT_OF(counts); ++i) {
        problem p = start(&random, dtypes[i % 4], true);
        const uni20_tensor c = new_matrix(&p, C, 5, i % 2 ? 3 : 12);
        watched_bytes = view_bytes(&c);
        while (p.count < counts[i])
            add_term(&p, c, rng_between(&random, 1, 3));
        check_problem(&p, test_stream(), (manner){.from_table = i % 3 != 0});
        CHECK_EQ(writes, 1);
    }
}

/* On the host one output is large for its width, and the others are so for their depth. None has
 * much to multiply, so that the plain loops stay quick. */
TEST_IF(needs_linalg, large_terms_go_to_blas_unless_a_scalar_is_on_the_device)
{
    rng random = rng_start();
    for (int round = 0; round < 8; ++round) {
        problem p = start(&random, dtypes[round % 4], true);
        const bool wide = round % 4 == 3 && !test_on_gpu();
        const uni20_tensor c = new_matrix(&p, C, wide ? 1 : 6, wide ? 3000 : 5);
        watched_bytes = view_bytes(&c);
        add_term(&p, c, 0);
        add_term(&p, c, wide ? 100 : 3000);
        add_term(&p, c, wide ? 101 : 2000);
        check_problem(&p, test_stream(), (manner){.device_scalars = round >= 4});
        CHECK_EQ(writes, round < 4 ? 2 : 1);
    }
}

TEST_IF(needs_linalg, large_and_small_outputs_share_a_plan_and_a_buffer)
{
    rng random = rng_start();
    for (int round = 0; round < 8; ++round) {
        problem p = start(&random, dtypes[round % 4], true);
        add_random_terms(&p, 10);
        add_product(&p, 9, 7, 4000);
        add_random_terms(&p, 10);
        p.dense = false;
        add_product(&p, 3, 4, 500);
        check_problem(&p, test_stream(),
                      (manner){.zero_beta = round % 3 == 0,
                               .from_table = round % 3 != 1,
                               .shares = {[A] = round >= 4}});
    }
}
