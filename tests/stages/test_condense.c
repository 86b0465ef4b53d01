/* The Householder reductions. A reduction is right if its reflectors are unitary and turn the
 * condensed matrix back into the input, which plain loops check on a random vector. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>

#include "linalg/condense/condense.h"
#include "linalg/condense/plan.h"
#include "tests/support/numbers.h"
#include "tests/support/support.h"

typedef enum family {
    RANDOM,
    GRADED_ROWS, /* down to denormal numbers, as are the next two */
    GRADED_COLUMNS,
    GRADED_UPWARDS,
    RANK_ONE,
    IDENTITY,
    ZERO,
    FAMILIES
} family;

typedef struct sample {
    int64_t m, n;
    family kind;
} sample;

typedef struct trial {
    uni20__condense_form form;
    uni20_dtype dtype;
    const sample *samples;
    int count;
} trial;

/* A matrix and its outputs. Each array has a spare row or entry, which must stay as it was. */
typedef struct arrays {
    int64_t m, n, k;
    char *a, *v, *tau, *right_tau, *d, *e, *end;
} arrays;

enum {
    JUNK = 0xff, /* a NaN in every dtype, and a tag that the mail must not mistake for news */
    GUARD_BYTES = 256
};

static int64_t aligned(int64_t bytes)
{
    return (bytes + 255) & -256;
}

/* A sample is made square or tall for a form that needs it so. */
static arrays arrays_at(char *memory, const trial *t, int i)
{
    const sample s = t->samples[i];
    const int64_t size = uni20_dtype_size(t->dtype), k = s.m < s.n ? s.m : s.n;
    arrays x = {.m = s.m, .n = s.n, .k = k, .a = memory};
    if (t->form != UNI20__TRIANGULAR) {
        x.m = t->form == UNI20__BIDIAGONAL ? s.m + s.n - k : k;
        x.n = k;
    }
    x.v = x.a + aligned((x.m + 1) * x.n * size);
    x.tau = x.v + aligned(t->form == UNI20__BIDIAGONAL ? (k + 1) * k * size : 0);
    x.right_tau = x.tau + (k + 1) * size;
    x.d = x.tau + aligned((2 * k + 1) * size);
    x.e = x.d + (k + 1) * 8;
    x.end = x.d + aligned((2 * k + 1) * 8);
    return x;
}

static int64_t bytes_of(const trial *t)
{
    int64_t bytes = 0;
    for (int i = 0; i < t->count; ++i) {
        const int64_t m = t->samples[i].m, n = t->samples[i].n, k = m < n ? m : n;
        bytes += aligned(((m + 1) * (n + 1) + (k + 4) * (k + 1)) * uni20_dtype_size(t->dtype) +
                         16 * k + 1024);
    }
    return bytes;
}

static double centred(rng *random)
{
    return (double)(int64_t)rng_next(random) * 0x1p-63;
}

static number random_number(rng *random)
{
    const double re = centred(random);
    return number_of(re, centred(random));
}

static number entry_of(family kind, const arrays *x, int64_t i, int64_t j, double least,
                       rng *random)
{
    const double down = (double)i / (double)x->m, across = (double)j / (double)x->n;
    switch (kind) {
    case RANDOM:
        return random_number(random);
    case GRADED_ROWS:
        return random_number(random) * exp2(least * down);
    case GRADED_COLUMNS:
        return random_number(random) * exp2(least * across);
    case GRADED_UPWARDS:
        return random_number(random) *
               exp2(least * (2 - down - across - 1 / (double)x->m - 1 / (double)x->n) / 2);
    case RANK_ONE:
        return 0.7;
    default:
        return kind == IDENTITY && i == j ? 0.5 : 0;
    }
}

static void fill_matrix(const trial *t, const arrays *x, family kind, rng *random)
{
    const double least = uni20_dtype_real(t->dtype) == UNI20_F32 ? -160 : -1100;
    const bool hermitian = t->form == UNI20__TRIDIAGONAL;
    for (int64_t j = 0; j < x->n; ++j) {
        for (int64_t i = hermitian ? j : 0; i < x->m; ++i) {
            const number z = entry_of(kind, x, i, j, least, random);
            element_set(x->a, t->dtype, i + j * (x->m + 1), z);
            if (hermitian)
                element_set(x->a, t->dtype, j + i * (x->m + 1), i == j ? creall(z) : conjl(z));
        }
    }
}

/* Enqueues the list, whose arrays are at `memory`, or without an op gives its room. */
static int64_t enqueue(uni20__op *op, const trial *t, char *memory)
{
    uni20__triangularize_job *qr = test_allocate((size_t)t->count * sizeof *qr);
    uni20__bidiagonalize_job *two = test_allocate((size_t)t->count * sizeof *two);
    uni20__tridiagonalize_job *three = test_allocate((size_t)t->count * sizeof *three);
    char *workspace = memory + bytes_of(t);
    for (int i = 0; i < t->count; ++i) {
        const arrays x = arrays_at(memory, t, i);
        double *d = (double *)x.d, *e = (double *)x.e;
        qr[i] = (uni20__triangularize_job){x.a, x.m, x.n, x.m + 1, x.tau};
        two[i] = (uni20__bidiagonalize_job){x.a, x.m,   x.n,         x.m + 1, d,
                                            e,   x.tau, x.right_tau, x.v,     x.n + 1};
        three[i] = (uni20__tridiagonalize_job){x.a, x.n, x.n + 1, d, e, x.tau};
        memory = x.end;
    }
    const uni20_device *device = test_device();
    const int64_t room = t->form == UNI20__TRIANGULAR
                             ? uni20__triangularize_room(device, t->dtype, qr, t->count)
                         : t->form == UNI20__BIDIAGONAL
                             ? uni20__bidiagonalize_room(device, t->dtype, two, t->count)
                             : uni20__tridiagonalize_room(device, t->dtype, three, t->count);
    if (op)
        CHECK_OK(t->form == UNI20__TRIANGULAR
                     ? uni20__triangularize(op, t->dtype, qr, t->count, workspace)
                 : t->form == UNI20__BIDIAGONAL
                     ? uni20__bidiagonalize(op, t->dtype, two, t->count, workspace)
                     : uni20__tridiagonalize(op, t->dtype, three, t->count, workspace));
    free(qr);
    free(two);
    free(three);
    return room;
}

static bool is_junk(const char *at, int64_t bytes)
{
    while (bytes && (unsigned char)at[bytes - 1] == JUNK)
        --bytes;
    return !bytes;
}

/* Gives the arrays after the reduction. Free them. */
static char *reduced(uni20_stream *stream, const trial *t, char *input)
{
    const int64_t bytes = bytes_of(t), total = bytes + enqueue(NULL, t, input) + GUARD_BYTES;
    char *all =
        memcpy(memset(test_allocate((size_t)total), JUNK, (size_t)total), input, (size_t)bytes);
    uni20__op op;
    uni20__own_view *memory;
    if (CHECK_OK(uni20__op_begin(&op, "reduce", stream)) &&
        CHECK_OK(uni20__op_memory(&op, &memory, total)) &&
        CHECK_OK(uni20_upload(stream, memory->tensor, all)) && CHECK_OK(uni20__op_lease(&op))) {
        enqueue(&op, t, (char *)memory->placed.begin); /* NOLINT(performance-no-int-to-ptr) */
        CHECK_OK(uni20__op_release(&op, UNI20_OK, NULL));
        CHECK_OK(uni20_download(stream, all, memory->tensor));
    }
    CHECK_OK(uni20__op_end(&op, UNI20_OK));
    CHECK(is_junk(all + total - GUARD_BYTES, GUARD_BYTES));
    return all;
}

static long double square_of(number z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

/* `count` reflectors of `rows` entries, the first of which has its 1 in row `shift`. */
typedef struct reflectors {
    const char *v, *tau;
    int64_t rows, count, shift;
} reflectors;

/* Multiplies y by the adjoint of the reflectors' product, and gives whether each is unitary. */
static bool unreflect(number *y, reflectors q, uni20_dtype dtype)
{
    bool unitary = true;
    for (int64_t j = 0; j < q.count; ++j) {
        const number tau = element_get(q.tau, dtype, j);
        number sum = y[j + q.shift];
        long double length = 1;
        for (int64_t i = j + q.shift + 1; i < q.rows; ++i) {
            const number v = element_get(q.v, dtype, i + j * (q.rows + 1));
            sum += conjl(v) * y[i];
            length += square_of(v);
        }
        sum *= conjl(tau);
        y[j + q.shift] -= sum;
        for (int64_t i = j + q.shift + 1; i < q.rows; ++i)
            y[i] -= sum * element_get(q.v, dtype, i + j * (q.rows + 1));
        unitary &= fabsl(square_of(tau) * length - 2 * creall(tau)) <=
                   (10 + sqrtl(q.rows)) * epsilon_of(dtype);
    }
    return unitary;
}

/* Row i of the condensed matrix, times z. */
static number condensed_times(const trial *t, const arrays *x, int64_t i, const number *z)
{
    const double *d = (const double *)x->d, *e = (const double *)x->e;
    number sum = 0;
    if (t->form == UNI20__TRIANGULAR) {
        CHECK(cimagl(element_get(x->a, t->dtype, i * (x->m + 2))) == 0);
        for (int64_t j = i; j < x->n; ++j)
            sum += element_get(x->a, t->dtype, i + j * (x->m + 1)) * z[j];
        return sum;
    }
    if (t->form == UNI20__TRIDIAGONAL && i > 0)
        sum = e[i - 1] * z[i - 1];
    return sum + d[i] * z[i] + (i + 1 < x->n ? e[i] * z[i + 1] : 0);
}

static bool spares_are_untouched(const trial *t, const arrays *x)
{
    const int64_t size = uni20_dtype_size(t->dtype);
    const int64_t taus = x->k - (t->form == UNI20__TRIDIAGONAL);
    bool untouched = is_junk(x->tau + taus * size, size) &&
                     is_junk(x->right_tau + (x->k - 1) * size, size) &&
                     is_junk(x->d + x->k * 8, 8) && is_junk(x->e + (x->k - 1) * 8, 8);
    for (int64_t j = 0; j < x->n; ++j)
        untouched &=
            is_junk(x->a + (x->m + j * (x->m + 1)) * size, size) &&
            (t->form != UNI20__BIDIAGONAL || is_junk(x->v + (x->n + j * (x->n + 1)) * size, size));
    return untouched;
}

/* Compares Q^H A z with C P^H z. The bound grows as the square root of the size, as errors do. */
static void check_matrix(const trial *t, const arrays *in, const arrays *out, family kind,
                         rng *random)
{
    const int64_t m = in->m, n = in->n, shift = t->form == UNI20__TRIDIAGONAL;
    number *y = test_allocate((size_t)(m + n) * sizeof *y), *z = y + m;
    long double norm = 0, error = 0;
    for (int64_t i = 0; i < m + n; ++i)
        y[i] = i < m ? 0 : cexpl(4 * centred(random) * I);
    for (int64_t j = 0; j < n; ++j) {
        for (int64_t i = 0; i < m; ++i) {
            const number a = element_get(in->a, t->dtype, i + j * (m + 1));
            y[i] += a * z[j];
            norm += square_of(a);
        }
    }
    const reflectors left = {out->a, out->tau, m, in->k - shift, shift};
    const reflectors right = {out->v, out->right_tau, n, t->form == UNI20__BIDIAGONAL ? n - 1 : 0,
                              1};
    const bool unitary =
        unreflect(y, left, t->dtype) && unreflect(z, shift ? left : right, t->dtype);
    for (int64_t i = 0; i < m; ++i)
        error += square_of(y[i] - (i < in->k ? condensed_times(t, out, i, z) : 0));
    const long double unit = sqrtl(norm) * epsilon_of(t->dtype);
    if (!unitary || !(sqrtl(error) <= (8 + 2 * sqrtl(m + n)) * unit) ||
        !spares_are_untouched(t, out))
        FAIL("form %d of a %d x %d %s matrix of family %d: residual %.3Lg eps, unitary %d", t->form,
             (int)m, (int)n, uni20_dtype_name(t->dtype), kind, sqrtl(error) / unit, unitary);
    free(y);
}

/* Free it. */
static char *input_of(const trial *t, rng *random)
{
    char *input = memset(test_allocate((size_t)bytes_of(t)), JUNK, (size_t)bytes_of(t)),
         *at = input;
    for (int i = 0; i < t->count; ++i) {
        const arrays x = arrays_at(at, t, i);
        fill_matrix(t, &x, t->samples[i].kind, random);
        at = x.end;
    }
    return input;
}

static void check_trial(uni20_stream *stream, const trial *t, rng *random)
{
    char *input = input_of(t, random), *output = reduced(stream, t, input), *at = input;
    for (int i = 0; i < t->count; ++i) {
        const arrays in = arrays_at(at, t, i), out = arrays_at(output + (at - input), t, i);
        check_matrix(t, &in, &out, t->samples[i].kind, random);
        at = in.end;
    }
    free(input);
    free(output);
}

static void check_list(const sample *samples, int count, uni20_dtype first, uni20_dtype last)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20__condense_form form = 0; form <= UNI20__TRIDIAGONAL; ++form)
        for (uni20_dtype dtype = first; dtype <= last; ++dtype)
            check_trial(stream, &(trial){form, dtype, samples, count}, &random);
}

TEST(reductions_are_right_around_the_edges_of_chunks_and_groups)
{
    static const int sides[] = {1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 31, 32, 33, 65};
    sample samples[COUNT_OF(sides) * COUNT_OF(sides)];
    for (int i = 0; i < COUNT_OF(samples); ++i)
        samples[i] = (sample){sides[i / COUNT_OF(sides)], sides[i % COUNT_OF(sides)], RANDOM};
    check_list(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

TEST(reductions_survive_graded_and_singular_matrices)
{
    const int64_t large = test_on_gpu() ? 230 : 45;
    sample samples[3 * FAMILIES];
    for (int i = 0; i < COUNT_OF(samples); ++i) {
        const int64_t side = i < FAMILIES ? 3 : i < 2 * FAMILIES ? 20 : large;
        samples[i] = (sample){side + i % 2, side, (family)(i % FAMILIES)};
    }
    check_list(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

TEST(reductions_take_very_tall_and_very_wide_matrices)
{
    const int64_t length = test_on_gpu() ? 1 << 17 : 1 << 12;
    const sample samples[] = {
        {length + 1, 3, RANDOM}, {2, length, RANDOM}, {length / 32, 21, RANDOM}, {1, 700, RANDOM}};
    check_list(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
}

TEST_IF(needs_gpu, reductions_keep_vectors_that_are_too_long_for_the_chip_in_memory)
{
    const sample samples[] = {{1 << 20, 4, RANDOM}, {4, 1 << 20, RANDOM}};
    check_list(samples, COUNT_OF(samples), UNI20_C128, UNI20_C128);
}

TEST_IF(needs_gpu, reductions_share_the_gpu_among_sectors)
{
    static const sample samples[] = {{3, 3, RANDOM},        {31, 40, RANDOM},   {148, 148, RANDOM},
                                     {257, 255, RANDOM},    {449, 400, RANDOM}, {100, 800, RANDOM},
                                     {800, 97, GRADED_ROWS}};
    check_list(samples, COUNT_OF(samples), UNI20_F32, UNI20_C128);
    check_list(samples + 4, 1, UNI20_F32, UNI20_C128);
}

TEST_IF(needs_gpu, reductions_take_lists_and_matrices_that_are_larger_than_the_chip)
{
    static const sample samples[] = {{1500, 1450, RANDOM}, {700, 700, RANDOM}, {60, 50, RANDOM}};
    check_list(samples, COUNT_OF(samples), UNI20_C128, UNI20_C128);
}

TEST(reductions_take_crowds_of_small_matrices)
{
    sample samples[900];
    const int middle = test_on_gpu() ? 85 : 9;
    for (int i = 0; i < COUNT_OF(samples); ++i)
        samples[i] =
            (sample){i % 6 ? 1 + i % 11 : middle + i % 5, i % 6 ? 1 + i % 7 : middle, RANDOM};
    check_list(samples, COUNT_OF(samples), UNI20_F64, UNI20_F64);
}

enum {
    RIVALS = 4
};

typedef struct race {
    trial list;
    char *input, *expected;
    uni20_stream *streams[RIVALS];
} race;

static void repeat_reduction(int index, void *shared)
{
    const race *r = shared;
    for (int round = 0; round < 3; ++round) {
        char *output = reduced(r->streams[index], &r->list, r->input);
        CHECK(!memcmp(output, r->expected, (size_t)bytes_of(&r->list)));
        free(output);
    }
}

TEST(reductions_on_several_streams_at_once_give_the_same_bits)
{
    const int64_t side = test_on_gpu() ? 300 : 24;
    const sample samples[] = {{side, side, RANDOM}, {side / 2, side, RANDOM}, {5, 5, RANDOM}};
    rng random = rng_start();
    race r;
    for (int i = 0; i < RIVALS; ++i)
        r.streams[i] = test_stream();
    for (uni20__condense_form form = 0; form <= UNI20__TRIDIAGONAL; ++form) {
        r.list = (trial){form, UNI20_F64, samples, COUNT_OF(samples)};
        r.input = input_of(&r.list, &random);
        r.expected = reduced(r.streams[0], &r.list, r.input);
        test_threads(RIVALS, repeat_reduction, &r);
        free(r.input);
        free(r.expected);
    }
}

static int64_t random_side(rng *random, int most_bits)
{
    return rng_between(random, 1, INT64_C(1) << rng_between(random, 1, most_bits));
}

/* Where the task's vectors end in the room, if they are there, and else where its mail does. */
static int64_t reach_of(const uni20__condense_setting *s, const uni20__condense_task *t,
                        uintptr_t room)
{
    const int64_t team = (int64_t)t->grid_rows * t->grid_columns;
    if (t->vectors)
        return (int64_t)((uintptr_t)t->vectors - room) +
               team * uni20__condense_vectors(s->form, t) * s->element_bytes;
    return team > 1 ? (int64_t)((uintptr_t)t->mail - room) +
                          2 * uni20__condense_mail_of(s->form, t).end * s->element_bytes
                    : 0;
}

static void check_plan(const uni20__condense_setting *s, uni20__condense_task *tasks, int count)
{
    static char start;
    int64_t room = 0, input = 0;
    for (int i = 0; i < count; ++i) {
        room += uni20__condense_room(s, tasks[i].m, tasks[i].n);
        input += (int64_t)tasks[i].m * tasks[i].n * s->element_bytes;
    }
    CHECK(room <= 4 * input + (4 << 20));
    const uni20__condense_plan plan = uni20__condense_make_plan(s, tasks, count, &start);
    const uni20__condense_task *t = tasks;
    for (const uni20__condense_launch *l = plan.launches;
         l < plan.launches + UNI20__CONDENSE_LAUNCHES; ++l) {
        CHECK(l->shared_bytes <= s->shared_bytes && (l->crowd || l->blocks <= s->processors));
        for (int64_t i = 0; i < l->count; ++i, ++t) {
            const int team = t->grid_rows * t->grid_columns;
            CHECK(t->first_block + team <= l->blocks && (team == 1 || l->cooperative));
            CHECK(t->grid_rows * t->tile_rows >= t->m && t->grid_columns * t->tile_columns >= t->n);
            CHECK(reach_of(s, t, (uintptr_t)&start) <= room);
        }
    }
    CHECK_EQ(t - tasks, count);
}

TEST(plans_of_reductions_stay_within_any_gpu_and_their_room)
{
    static const int gpus[][2] = {{1, 48},    {14, 64},   {40, 64}, {80, 96},
                                  {108, 163}, {132, 227}, {188, 99}};
    uni20__condense_task tasks[400];
    rng random = rng_start();
    for (int round = 0; round < 2000 && !tap_failed(); ++round) {
        const int *gpu = gpus[round % COUNT_OF(gpus)], bits = (int)rng_between(&random, 3, 13);
        const uni20__condense_setting s = {(uni20__condense_form)(round % 3),
                                           4 << rng_between(&random, 0, 2), gpu[0], gpu[1] * 1024};
        const int count =
            (int)rng_between(&random, 1, rng_one_in(&random, 5) ? COUNT_OF(tasks) : 8);
        for (int i = 0; i < count; ++i) {
            const int n = (int)random_side(&random, bits),
                      other = (int)random_side(&random, 26 - bits);
            const bool wide = s.form == UNI20__TRIANGULAR && rng_one_in(&random, 2);
            const int m = s.form == UNI20__TRIDIAGONAL || other < n ? n : other;
            tasks[i] = (uni20__condense_task){.m = wide ? n : m, .n = wide ? m : n};
        }
        check_plan(&s, tasks, count);
    }
}
