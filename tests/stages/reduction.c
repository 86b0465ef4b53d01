/* A reduction is right if its reflectors are unitary and turn the condensed matrix back into the
 * input, which plain loops check on a random vector. */
#include "reduction.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>

#include "tests/support/support.h"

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

int64_t trial_bytes(const trial *t)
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
    case NOT_FINITE:
        return i != x->m / 2 ? random_number(random) : x->m % 2 ? NAN : INFINITY;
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
    char *workspace = memory + trial_bytes(t);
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

uni20_tensor trial_upload(uni20_stream *stream, const trial *t, const char *input)
{
    const int64_t bytes = trial_bytes(t),
                  total = bytes + enqueue(NULL, t, (char *)input) + GUARD_BYTES;
    char *all =
        memcpy(memset(test_allocate((size_t)total), JUNK, (size_t)total), input, (size_t)bytes);
    uni20_tensor memory = {0};
    CHECK_OK(uni20_tensor_create(&memory, stream, UNI20_F32, 1, (int64_t[]){total / 4},
                                 UNI20_ROW_MAJOR));
    CHECK_OK(uni20_upload(stream, memory, all));
    free(all);
    return memory;
}

void trial_reduce(uni20_stream *stream, const trial *t, uni20_tensor memory)
{
    uni20__op op;
    uni20__placed placed;
    if (CHECK_OK(uni20__op_begin(&op, "a reduction", stream)) &&
        CHECK_OK(uni20__place_output(&placed, &memory, UNI20_F32, "the arrays"))) {
        uni20__op_writes(&op, &placed);
        if (CHECK_OK(uni20__op_lease(&op)))
            enqueue(&op, t, placed.data);
    }
    CHECK_OK(uni20__op_end(&op, UNI20_OK));
}

char *trial_download(uni20_stream *stream, uni20_tensor memory)
{
    char *all = test_allocate(view_bytes(&memory));
    CHECK_OK(uni20_download(stream, all, memory));
    CHECK(is_junk(all + view_bytes(&memory) - GUARD_BYTES, GUARD_BYTES));
    return all;
}

char *trial_output(uni20_stream *stream, const trial *t, const char *input)
{
    uni20_tensor memory = trial_upload(stream, t, input);
    trial_reduce(stream, t, memory);
    char *output = trial_download(stream, memory);
    CHECK_OK(uni20_tensor_destroy(&memory));
    return output;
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

char *trial_input(const trial *t, rng *random)
{
    char *input = memset(test_allocate((size_t)trial_bytes(t)), JUNK, (size_t)trial_bytes(t)),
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
    char *input = trial_input(t, random), *output = trial_output(stream, t, input), *at = input;
    for (int i = 0; i < t->count; ++i) {
        const arrays in = arrays_at(at, t, i), out = arrays_at(output + (at - input), t, i);
        if (t->samples[i].kind == NOT_FINITE)
            CHECK(spares_are_untouched(t, &out));
        else
            check_matrix(t, &in, &out, t->samples[i].kind, random);
        at = in.end;
    }
    free(input);
    free(output);
}

void check_reductions(const sample *samples, int count, uni20_dtype first, uni20_dtype last)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (uni20__condense_form form = 0; form <= UNI20__TRIDIAGONAL; ++form)
        for (uni20_dtype dtype = first; dtype <= last; ++dtype)
            check_trial(stream, &(trial){form, dtype, samples, count}, &random);
}
