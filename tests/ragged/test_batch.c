/* Ragged batches of random views, against plain loops. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

/* Two lists of views, each in an arena with guards between the blocks. */
typedef struct problem {
    uni20_dtype dtype;
    int64_t count, elements;
    uni20_tensor *views[2];
    arena arenas[2];
} problem;

/* Mostly tiny blocks, with some that are tiled. With `in_one`, the lists share an arena. */
static problem make_problem(rng *random, uni20_stream *stream, bool read_only, bool in_one)
{
    problem p = {random_dtype(random),
                 rng_between(random, 1, rng_one_in(random, 4) ? 300 : 12),
                 0,
                 {NULL},
                 {{0}}};
    int64_t used[2] = {0, 0};
    for (int k = 0; k < 2; ++k)
        if (!(p.views[k] = calloc((size_t)p.count, sizeof(uni20_tensor))))
            tap_bail_out("out of memory");
    for (int64_t i = 0; i < p.count; ++i) {
        const shape of = random_shape(random, rng_between(random, 0, p.count) < 3 ? 60000
                                              : rng_one_in(random, 2)             ? 600
                                                                                  : 4);
        p.elements += shape_size(&of);
        for (int k = 0; k < 2; ++k) {
            int64_t storage = 0;
            p.views[k][i] = random_layout(&storage, random, p.dtype, &of, k == 1 || read_only);
            p.views[k][i].offset += shape_size(&of) > 0 ? used[k] : 0;
            used[k] += storage;
        }
    }
    p.arenas[0] =
        arena_create(random, stream, p.dtype, in_one && used[1] > used[0] ? used[1] : used[0]);
    p.arenas[1] = in_one ? p.arenas[0] : arena_create(random, stream, p.dtype, used[1]);
    for (int k = 0; k < 2; ++k)
        for (int64_t i = 0; i < p.count; ++i)
            p.views[k][i].buffer = p.arenas[k].whole.buffer;
    return p;
}

static void end_problem(problem *p)
{
    for (int k = p->arenas[0].mirror == p->arenas[1].mirror; k < 2; ++k) {
        CHECK(arena_matches(&p->arenas[k]));
        arena_destroy(&p->arenas[k]);
    }
    free(p->views[0]);
    free(p->views[1]);
}

static uni20_buffer buffer_of(const problem *p, int list)
{
    return p->arenas[list].whole.buffer;
}

/* Every block's values, read before any is written. */
static void **read_list(const problem *p, int list)
{
    void **values = calloc((size_t)p->count, sizeof(void *));
    if (!values)
        tap_bail_out("out of memory");
    for (int64_t i = 0; i < p->count; ++i)
        values[i] = mirror_read(&p->arenas[list], &p->views[list][i]);
    return values;
}

static void free_list(const problem *p, void **values)
{
    for (int64_t i = 0; i < p->count; ++i)
        free(values[i]);
    free(values);
}

static void copy_both_ways(problem *p, uni20_stream *stream, uni20_batch *batch)
{
    CHECK_OK(uni20_batch_copy(stream, batch, buffer_of(p, 0), buffer_of(p, 1)));
    void **values = read_list(p, 1);
    for (int64_t i = 0; i < p->count; ++i)
        mirror_write(&p->arenas[0], &p->views[0][i], values[i]);
    free_list(p, values);
}

static void for_random_problems(int rounds, bool read_only,
                                void (*check)(problem *, uni20_stream *, uni20_batch *, rng *))
{
    uni20_stream *stream = test_stream();
    rng random = rng_start();
    for (int round = 0; round < rounds && !tap_failed(); ++round) {
        problem p = make_problem(&random, stream, read_only, rng_one_in(&random, 4));
        uni20_batch *batch = NULL;
        if (CHECK_OK((read_only ? uni20_batch_create_read_only : uni20_batch_create)(
                &batch, stream, p.count, p.views[0], p.views[1])))
            check(&p, stream, batch, &random);
        CHECK_OK(uni20_batch_destroy(batch));
        end_problem(&p);
    }
}

static void check_copy_and_reuse(problem *p, uni20_stream *stream, uni20_batch *batch, rng *random)
{
    copy_both_ways(p, stream, batch);
    problem other = *p;
    for (int k = 0; k < 2; ++k)
        other.arenas[k] = arena_create(random, stream, p->dtype, p->arenas[k].whole.extents[0]);
    copy_both_ways(&other, stream, batch);
    for (int k = 0; k < 2; ++k) {
        CHECK(arena_matches(&other.arenas[k]));
        arena_destroy(&other.arenas[k]);
    }
}

TEST(a_copy_matches_plain_loops_even_within_one_buffer_and_its_plan_serves_other_buffers)
{
    for_random_problems(60, false, check_copy_and_reuse);
}

static void check_fill(problem *p, uni20_stream *stream, uni20_batch *batch, rng *random)
{
    const size_t size = (size_t)uni20_dtype_size(p->dtype);
    void *value = random_values(random, p->dtype, 1);
    CHECK_OK(uni20_batch_fill(stream, batch, buffer_of(p, 0), element_get(value, p->dtype, 0)));
    for (int64_t i = 0; i < p->count; ++i)
        for (int64_t n = 0, end = view_size(&p->views[0][i]); n < end; ++n)
            memcpy(p->arenas[0].mirror + (size_t)view_offset(&p->views[0][i], n) * size, value,
                   size);
    free(value);
}

TEST(a_fill_writes_the_blocks_and_nothing_else)
{
    for_random_problems(30, false, check_fill);
}

/* Alpha is a conjugated, reversed vector. Beta is a host number, zero or not, or a real vector. */
static void check_axpby(problem *p, uni20_stream *stream, uni20_batch *batch, rng *random)
{
    const uni20_dtype real = uni20_dtype_real(p->dtype);
    arena alphas = arena_create(random, stream, p->dtype, p->count),
          betas = arena_create(random, stream, real, p->count);
    const uni20_tensor alpha = uni20_conj(uni20_reverse(alphas.whole, 0));
    const int64_t form = rng_between(random, 0, 2);
    void **x = read_list(p, 1), **y = read_list(p, 0);
    CHECK_OK(uni20_batch_axpby(stream, batch, buffer_of(p, 0), &alpha, buffer_of(p, 1),
                               form == 2 ? uni20_device_scalar_times(&betas.whole, -2, 0)
                                         : uni20_host_scalar(0.5 * (double)form, 0)));
    arena result = p->arenas[0];
    result.mirror = malloc(view_bytes(&result.whole));
    CHECK_OK(uni20_download(stream, (void *)result.mirror, result.whole));
    int64_t wrong = 0;
    for (int64_t i = 0; i < p->count; ++i) {
        const number a = conjl(element_get(alphas.mirror, p->dtype, p->count - 1 - i));
        const number b = form == 2 ? -2 * element_get(betas.mirror, real, i) : 0.5L * form;
        void *got = mirror_read(&result, &p->views[0][i]);
        for (int64_t n = 0, end = view_size(&p->views[0][i]); n < end; ++n) {
            const number want =
                a * element_get(x[i], p->dtype, n) + b * element_get(y[i], p->dtype, n);
            wrong += !(cabsl(element_get(got, p->dtype, n) - want) <= 16 * epsilon_of(p->dtype));
        }
        mirror_write(&p->arenas[0], &p->views[0][i], got);
        free(got);
    }
    CHECK_EQ(wrong, 0);
    free(result.mirror);
    free_list(p, x);
    free_list(p, y);
    arena_destroy(&alphas);
    arena_destroy(&betas);
}

TEST(axpby_has_a_coefficient_a_block)
{
    for_random_problems(60, false, check_axpby);
}

static void check_reductions(problem *p, uni20_stream *stream, uni20_batch *batch, rng *random)
{
    const uni20_dtype real = uni20_dtype_real(p->dtype);
    void **x = read_list(p, 0), **y = read_list(p, 1);
    number dot = 0;
    long double squares = 0;
    for (int64_t i = 0; i < p->count; ++i) {
        for (int64_t n = 0, end = view_size(&p->views[0][i]); n < end; ++n) {
            const number value = element_get(x[i], p->dtype, n);
            dot += value * element_get(y[i], p->dtype, n);
            squares += creall(value * conjl(value));
        }
    }
    arena dots = arena_create(random, stream, p->dtype, 2),
          norm = arena_create(random, stream, real, 1);
    for (int run = 0; run < 2; ++run)
        CHECK_OK(uni20_batch_dot(stream, batch, uni20_select(dots.whole, 0, run), buffer_of(p, 0),
                                 buffer_of(p, 1)));
    CHECK_OK(uni20_batch_norm(stream, batch, uni20_select(norm.whole, 0, 0), buffer_of(p, 0)));
    CHECK_OK(uni20_download(stream, (void *)dots.mirror, dots.whole));
    CHECK_OK(uni20_download(stream, (void *)norm.mirror, norm.whole));
    const long double summing = 1e-14L * (long double)p->elements;
    CHECK(cabsl(element_get(dots.mirror, p->dtype, 0) - dot) <=
          epsilon_of(real) * cabsl(dot) + summing);
    CHECK(element_get(dots.mirror, p->dtype, 0) == element_get(dots.mirror, p->dtype, 1));
    CHECK(cabsl(element_get(norm.mirror, real, 0) - sqrtl(squares)) <=
          (epsilon_of(real) + 1e-13L) * sqrtl(squares));
    arena_destroy(&dots);
    arena_destroy(&norm);
    free_list(p, x);
    free_list(p, y);
}

TEST(dot_and_norm_run_over_all_the_blocks_and_repeat_their_bits)
{
    for_random_problems(60, true, check_reductions);
}

TEST(a_coefficient_among_the_outputs_is_read_before_it_is_written)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor y = counting_tensor(stream, UNI20_F64, EXTENTS(3, 2));
    const uni20_tensor rows[] = {uni20_select(y, 0, 0), uni20_select(y, 0, 1),
                                 uni20_select(y, 0, 2)};
    const uni20_tensor alpha = uni20_reverse(uni20_select(y, 1, 1), 0);
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 3, rows, rows));
    CHECK_OK(uni20_batch_axpby(stream, batch, y.buffer, &alpha, y.buffer, 1));
    CHECK(view_holds(stream, y, NUMBERS(0, 6, 8, 12, 8, 10)));
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(a_zero_beta_on_the_device_hides_a_nan)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(3)),
                       y = counting_tensor(stream, UNI20_F64, EXTENTS(3));
    const uni20_tensor zero = uni20_select(x, 0, 0);
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_fill(stream, y, (double)NAN));
    CHECK_OK(uni20_batch_create(&batch, stream, 1, &y, &x));
    CHECK_OK(uni20_batch_axpby(stream, batch, y.buffer, 2, x.buffer, &zero));
    CHECK(view_holds(stream, y, NUMBERS(0, 2, 4)));
    CHECK_OK(uni20_batch_destroy(batch));
}

TEST(an_empty_list_does_nothing_and_has_a_norm_of_zero)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F64, EXTENTS(3));
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create(&batch, stream, 0, NULL, NULL));
    CHECK_OK(uni20_batch_axpby(stream, batch, x.buffer, 2, x.buffer, 3));
    CHECK_OK(uni20_batch_norm(stream, batch, uni20_select(x, 0, 1), x.buffer));
    CHECK(view_holds(stream, x, NUMBERS(0, 0, 2)));
    CHECK_OK(uni20_batch_destroy(batch));
}
