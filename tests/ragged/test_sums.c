/* Plans of sums on seeded tables, against plain loops in long double. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"

enum {
    Y,
    X,
    WEIGHTS,
    LISTS,
    MOST_ROWS = 2200,
    WEIGHT_COUNT = 5
};

/* Each list's views lie one after another, with guards between them. */
typedef struct problem {
    rng *random;
    uni20_dtype dtype;
    int count, rank;
    bool conjugate[LISTS];
    bool weighted, in_place, zero_beta, device_alpha;
    int64_t sizes[LISTS];
    uni20_tensor views[WEIGHTS][MOST_ROWS];
    int64_t weights[MOST_ROWS];
    uni20_c128 coefficients[MOST_ROWS];
} problem;

static problem *start(rng *random, uni20_dtype dtype)
{
    static problem made;
    made.random = random;
    made.dtype = dtype;
    made.count = made.rank = 0;
    bool *choices[] = {&made.conjugate[X], &made.conjugate[WEIGHTS], &made.weighted,
                       &made.in_place,     &made.zero_beta,          &made.device_alpha};
    for (int i = 0; i < COUNT_OF(choices); ++i)
        *choices[i] = rng_one_in(random, 2);
    made.sizes[Y] = made.sizes[X] = made.sizes[WEIGHTS] = WEIGHT_COUNT;
    return &made;
}

static uni20_tensor new_block(problem *p, int list, const shape *of)
{
    int64_t storage = 0;
    uni20_tensor view = random_layout(&storage, p->random, p->dtype, of, list == X);
    view.offset += p->sizes[list];
    view.conjugate = p->conjugate[list] && uni20_dtype_is_complex(p->dtype);
    p->sizes[list] += storage;
    p->rank = of->rank > p->rank ? of->rank : p->rank;
    return view;
}

static void add_term(problem *p, uni20_tensor y)
{
    const uni20_c128 choices[] = {
        {1, 0}, {-1, 0}, {0.5, uni20_dtype_is_complex(p->dtype) ? 0.25 : 0}, {0.75, 0}, {0, 0}};
    const shape of = shape_of(y.rank, y.extents);
    p->views[Y][p->count] = y;
    p->views[X][p->count] = new_block(p, X, &of);
    p->weights[p->count] = rng_between(p->random, 0, WEIGHT_COUNT - 1);
    p->coefficients[p->count++] = choices[rng_between(p->random, 0, COUNT_OF(choices) - 1)];
}

static void add_output(problem *p, shape of)
{
    add_term(p, new_block(p, Y, &of));
}

static uni20_batch *plan(const problem *p, uni20_stream *stream, const arena *arenas)
{
    const int64_t size = (int64_t)p->count * p->rank;
    int64_t *extents = test_allocate((size_t)(3 * size + 1) * sizeof *extents),
            offsets[WEIGHTS][MOST_ROWS];
    uni20_block_table tables[LISTS] = {
        [WEIGHTS] = {arenas[WEIGHTS].whole.buffer, p->weights, NULL, p->conjugate[WEIGHTS]}};
    for (int k = 0; k < WEIGHTS; ++k) {
        int64_t *strides = extents + (k + 1) * size;
        tables[k] =
            (uni20_block_table){arenas[k].whole.buffer, offsets[k], strides, p->conjugate[k]};
        for (int i = 0; i < p->count; ++i) {
            const uni20_tensor *view = &p->views[k][i];
            offsets[k][i] = view->offset;
            for (int axis = 0; axis < p->rank; ++axis) {
                extents[i * p->rank + axis] = axis < view->rank ? view->extents[axis] : 1;
                strides[i * p->rank + axis] = view->strides[axis];
            }
        }
    }
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create_sums(&batch, stream, p->dtype, p->count, p->rank, extents,
                                     p->coefficients, &tables[Y], &tables[X],
                                     p->weighted ? &tables[WEIGHTS] : NULL));
    free(extents);
    return batch;
}

typedef struct expected {
    number sum;
    int terms;
} expected;

static expected *expect(const problem *p, const arena *const *in)
{
    expected *want = test_allocate((size_t)p->sizes[Y] * sizeof *want);
    for (int i = 0; i < p->count; ++i) {
        const number weight =
            p->weighted ? element_get(in[WEIGHTS]->mirror, p->dtype, p->weights[i]) : 1;
        const number factor = number_of(p->coefficients[i].re, p->coefficients[i].im) *
                              (p->conjugate[WEIGHTS] ? conjl(weight) : weight);
        number *x = mirror_numbers(in[X], &p->views[X][i]);
        for (int64_t e = 0, size = view_size(&p->views[Y][i]); e < size; ++e) {
            expected *one = &want[view_offset(&p->views[Y][i], e)];
            *one = (expected){one->sum + factor * x[e], one->terms + 1};
        }
        free(x);
    }
    return want;
}

static void check_result(const problem *p, const arena *const *in, number alpha, number beta)
{
    expected *want = expect(p, in);
    char *got = test_allocate(view_bytes(&in[Y]->whole));
    CHECK_OK(uni20_download(in[Y]->stream, got, in[Y]->whole));
    for (int64_t e = 0; e < p->sizes[Y] && !tap_failed(); ++e) {
        const number old = element_get(in[Y]->mirror, p->dtype, e);
        const number right = want[e].terms ? alpha * want[e].sum + beta * old : old;
        const long double error = magnitude_of(element_get(got, p->dtype, e) - right);
        if (!(error <= 16 * epsilon_of(p->dtype) * want[e].terms))
            FAIL("%s element %lld is off by %Lg", uni20_dtype_name(p->dtype), (long long)e, error);
    }
    free(got);
    free(want);
}

/* In place, the run takes the outputs' buffer for all the lists. */
static void check_problem(problem *p, uni20_stream *stream)
{
    arena arenas[LISTS];
    const arena *in[LISTS];
    p->sizes[Y] = p->in_place && p->sizes[X] > p->sizes[Y] ? p->sizes[X] : p->sizes[Y];
    for (int k = 0; k < LISTS; ++k) {
        arenas[k] = arena_create(p->random, stream, p->dtype, p->sizes[k]);
        in[k] = &arenas[p->in_place ? Y : k];
    }
    const double im = uni20_dtype_is_complex(p->dtype) ? 0.5 : 0, scale = p->zero_beta ? 0 : 1;
    const int64_t place = rng_between(p->random, 0, p->sizes[Y] - 1);
    const uni20_tensor element = uni20_select(arenas[Y].whole, 0, place);
    const uni20_scalar alpha = {-1.5, im, &element, p->device_alpha},
                       beta = uni20_host_scalar(0.75 * scale, im * scale);
    uni20_batch *batch = plan(p, stream, arenas);
    CHECK_OK(uni20_batch_sum(stream, batch, in[Y]->whole.buffer, alpha, in[X]->whole.buffer,
                             in[WEIGHTS]->whole.buffer, beta));
    CHECK_OK(uni20_batch_destroy(batch));
    check_result(p, in,
                 number_of(alpha.re, alpha.im) *
                     (p->device_alpha ? element_get(in[Y]->mirror, p->dtype, place) : 1),
                 number_of(beta.re, beta.im));
    CHECK(arena_matches(&arenas[X]) && arena_matches(&arenas[WEIGHTS]));
    for (int k = 0; k < LISTS; ++k)
        arena_destroy(&arenas[k]);
}

TEST(sums_of_random_tables_match_plain_loops)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 64 && !tap_failed(); ++round) {
        problem *p = start(&random, random_dtype(&random));
        for (int64_t rows = rng_between(&random, 1, 16); rows > 0; --rows)
            if (p->count > 0 && rng_one_in(&random, 2))
                add_term(p, p->views[Y][rng_between(&random, 0, p->count - 1)]);
            else
                add_output(p, random_shape(&random, 1500));
        check_problem(p, stream);
    }
}

TEST(sums_are_right_around_each_edge_of_a_share_and_a_strip)
{
    static const int64_t lengths[] = {1, 31, 32, 33, 127, 128, 129, 255, 256, 257};
    rng random = rng_start();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        problem *p = start(&random, dtype);
        for (int i = 0; i < COUNT_OF(lengths); ++i)
            for (int64_t width = 1; width <= 9; ++width)
                add_output(p, shape_of(EXTENTS(lengths[i], width, 1 + width / 7)));
        check_problem(p, test_stream());
    }
}

/* A warp looks for its output among 32 at a time. */
TEST(a_plan_of_sums_takes_any_number_of_outputs_and_terms)
{
    static const int counts[] = {1, 32, 33, 1024, 1025, 1100};
    rng random = rng_start();
    for (int i = 0; i < COUNT_OF(counts); ++i) {
        problem *p = start(&random, random_dtype(&random));
        while (p->count < counts[i])
            add_output(p, shape_of(EXTENTS(p->count % 97 ? 2 : 300)));
        while (p->count < 2 * counts[i])
            add_term(p, p->views[Y][counts[i] / 2]);
        check_problem(p, test_stream());
    }
}

/* Element (i, j, k) is the sum of i and of 4096 j + k, which a float holds exactly. */
TEST(a_sum_of_more_than_sixteen_million_elements_is_whole)
{
    enum {
        PLANE = 4096 * 1400
    };
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(PLANE));
    uni20_tensor y;
    CHECK_OK(uni20_tensor_create(&y, stream, UNI20_F32, EXTENTS(3, PLANE), UNI20_ROW_MAJOR));
    const uni20_block_table to = {y.buffer, INT64S(0, 0), NULL, false},
                            from = {x.buffer, INT64S(0, 0), INT64S(1, 0, 0, 0, 4096, 1), false};
    uni20_batch *batch = NULL;
    CHECK_OK(uni20_batch_create_sums(&batch, stream, UNI20_F32, 2, 3,
                                     INT64S(3, 1400, 4096, 3, 1400, 4096), NULL, &to, &from, NULL));
    CHECK_OK(uni20_batch_sum(stream, batch, y.buffer, 1, x.buffer, x.buffer, 0));
    CHECK_OK(uni20_batch_destroy(batch));
    float *got = test_allocate(view_bytes(&y));
    CHECK_OK(uni20_download(stream, got, y));
    int wrong = 0;
    for (int i = 0; i < 3; ++i)
        for (int e = 0; e < PLANE; ++e)
            wrong += got[i * PLANE + e] != (float)(i + e);
    CHECK_EQ(wrong, 0);
    free(got);
    CHECK_OK(uni20_tensor_destroy(&y));
}

TEST(a_zero_coefficient_weight_or_beta_hides_a_nan)
{
    uni20_stream *stream = test_stream();
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        const uni20_tensor y = vector_of(stream, dtype, 3, (number[]){NAN, NAN, NAN}),
                           x = vector_of(stream, dtype, 4, (number[]){NAN, 0, 2, INFINITY});
        const uni20_block_table to = {y.buffer, INT64S(0, 1, 1, 2), NULL, false},
                                from = {x.buffer, INT64S(-9, 0, 2, 3), NULL, false},
                                weights = {x.buffer, INT64S(99, 1, 2, 2), NULL, false};
        uni20_batch *batch = NULL;
        CHECK_OK(uni20_batch_create_sums(&batch, stream, dtype, 4, 0, NULL,
                                         (uni20_c128[]){{0, 0}, {1, 0}, {3, 0}, {-1, 0}}, &to,
                                         &from, &weights));
        CHECK_OK(uni20_batch_sum(stream, batch, y.buffer, 1, x.buffer, x.buffer, 0));
        CHECK_OK(uni20_batch_destroy(batch));
        number got[3];
        read_numbers(got, stream, y);
        CHECK(got[0] == 0 && got[1] == 12 && creall(got[2]) == -INFINITY && cimagl(got[2]) == 0);
    }
}
