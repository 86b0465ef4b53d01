/* The tridiagonal eigenproblem and the bidiagonal SVD. Sorted values with a small residual and
 * orthogonal vectors are the right ones, so plain loops are the reference. */
#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>

#include "linalg/divide/check.h"
#include "linalg/divide/divide.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

typedef enum family {
    RANDOM,
    GRADED_SPECTRUM,
    CLUSTERED,
    REPEATED,
    HALF_RANK,
    RANK_ONE,
    GLUED_WILKINSON,
    TOEPLITZ,
    NEAR_IDENTITY,
    GRADED_DOWN,
    GRADED_UP,
    WILD,
    SPLIT,
    ZERO_DIAGONAL,
    SMALL_INTEGERS,
    DENORMAL,
    HUGE_ENTRIES,
    ZERO,
    IDENTITY,
    DIAGONAL,
    FAMILIES,
    WITH_NAN = FAMILIES,
    NAN_BESIDE,
    WITH_INFINITY,
    INFINITY_BESIDE
} family;

/* In [0, 1). */
static double uniform(rng *random)
{
    return (double)(rng_next(random) >> 11) * 0x1p-53;
}

static double centred(rng *random)
{
    return 2 * uniform(random) - 1;
}

/* Turns diag(d) into a tridiagonal matrix with the same eigenvalues, whose eigenvectors start with
 * the weights. Each value joins at the front, and rotations chase the bulge that it makes. */
static void tridiagonal_with_spectrum(double *d, double *e, const double *weights, int n)
{
    double total = weights[n - 1];
    e[n - 1] = 0;
    for (int front = n - 2; front >= 0; --front) {
        double top = weights[front], bulge = total;
        e[front] = 0;
        for (int k = front; k < n - 1; ++k) {
            const double r = hypot(top, bulge), c = r > 0 ? top / r : 1, s = r > 0 ? bulge / r : 0;
            const double turn = s * (d[k + 1] - d[k]) + 2 * c * e[k];
            *(k == front ? &total : &e[k - 1]) = r;
            d[k] += s * turn;
            d[k + 1] -= s * turn;
            top = e[k] = c * turn - e[k];
            bulge = s * e[k + 1];
            e[k + 1] *= c;
        }
    }
}

static double spectrum(family what, int i, int n, double small, rng *random)
{
    switch (what) {
    case GRADED_SPECTRUM:
        return pow(1e-12, sqrt((double)i / n));
    case CLUSTERED:
        return 1 + i % 3 + small * uniform(random);
    case REPEATED:
        return pow(0.5, i / 4 % 50);
    case HALF_RANK:
        return i % 2 ? 0 : uniform(random);
    default:
        return i == 0;
    }
}

/* A bidiagonal matrix's entries are the off-diagonal of a tridiagonal one of twice the size, whose
 * eigenvalues are the singular values with both signs. */
static void fill_by_spectrum(double *d, double *e, int n, family what, bool singular, rng *random)
{
    double *values = test_allocate(6 * sizeof(double) * (size_t)n), *off = values + 2 * n,
           *weights = off + 2 * n;
    const double small = pow(10, -8 - 8 * uniform(random));
    for (int i = 0; i < n; ++i) {
        const int at = singular ? 2 * i : i;
        values[at] = spectrum(what, i, n, small, random);
        values[at + 1] = -values[at];
        weights[at] = weights[at + 1] = centred(random);
    }
    tridiagonal_with_spectrum(values, off, weights, singular ? 2 * n : n);
    for (int i = 0; i < n; ++i) {
        d[i] = singular ? off[2 * i] : values[i];
        e[i] = singular ? off[2 * i + 1] : off[i];
    }
    free(values);
}

static void fill_problem(double *d, double *e, int n, family what, bool singular, rng *random)
{
    if (what >= GRADED_SPECTRUM && what <= RANK_ONE) {
        fill_by_spectrum(d, e, n, what, singular, random);
        return;
    }
    const double small = pow(10, -17 * uniform(random)), decades = 330 * pow(uniform(random), 3);
    const int half = 1 + (int)(12 * uniform(random)), period = 2 * half + 1;
    for (int i = 0; i < n; ++i) {
        const double x = centred(random), y = centred(random), p = uniform(random),
                     q = uniform(random);
        const double down = pow(10, -decades * i / n), up = pow(10, -decades * (n - 1 - i) / n);
        const double entries[][2] = {
            [RANDOM] = {x, y},
            [GLUED_WILKINSON] = {abs(i % period - half), (i + 1) % period ? 1 : small},
            [TOEPLITZ] = {half % 3, 1},
            [NEAR_IDENTITY] = {1, small * (half % 2 ? y : 1)},
            [GRADED_DOWN] = {x * down, y * down},
            [GRADED_UP] = {x * up, y * up},
            [WILD] = {x * pow(10, -decades * p), y * pow(10, -decades * q)},
            [SPLIT] = {p < 0.1 ? 0 : x, q < 0.2 ? 0 : y},
            [ZERO_DIAGONAL] = {0, y},
            [SMALL_INTEGERS] = {round(x), round(y)},
            [DENORMAL] = {x * small * 1e-306, y * small * 1e-306},
            [HUGE_ENTRIES] = {x * 1e300, y * 1e300},
            [IDENTITY] = {1, 0},
            [DIAGONAL] = {x * pow(10, 300 - 630 * p), 0},
            [WITH_NAN] = {i == n / 2 ? NAN : x, y},
            [NAN_BESIDE] = {x, i == n / 3 ? NAN : y},
            [WITH_INFINITY] = {i == n / 2 ? -INFINITY : x, y},
            [INFINITY_BESIDE] = {x, i == n / 3 ? INFINITY : y}};
        d[i] = entries[what][0];
        e[i] = entries[what][1];
    }
}

/* The arrays of a problem lie in one block, and its matrices have a spare row. */
typedef struct problem {
    int n;
    family what;
    double *d, *e, *values, *flag, *v, *u;
} problem;

static int64_t block_size(int64_t n)
{
    return 3 * n + 1 + 2 * n * (n + 1);
}

static problem placed_at(problem x, double *block)
{
    x.d = block;
    x.e = x.d + x.n;
    x.values = x.e + x.n;
    x.flag = x.values + x.n;
    x.v = x.flag + 1;
    x.u = x.v + x.n * (x.n + 1);
    return x;
}

/* Enqueues the list, whose blocks are at `memory`, or without an op gives its room. */
static int64_t enqueue(uni20__op *op, const problem *list, int count, bool singular, double *memory)
{
    uni20__bidiagonal_solve_job *svd = test_allocate((size_t)count * sizeof *svd);
    uni20__tridiagonal_solve_job *eigen = test_allocate((size_t)count * sizeof *eigen);
    for (int i = 0; i < count; memory += block_size(list[i++].n)) {
        const problem x = placed_at(list[i], memory);
        svd[i] = (uni20__bidiagonal_solve_job){x.n, x.d, x.e,     x.values,
                                               x.u, x.v, x.n + 1, (int *)x.flag};
        eigen[i] =
            (uni20__tridiagonal_solve_job){x.n, x.d, x.e, x.values, x.v, x.n + 1, (int *)x.flag};
    }
    const int64_t room = singular ? uni20__bidiagonal_solve_room(test_device(), svd, count)
                                  : uni20__tridiagonal_solve_room(test_device(), eigen, count);
    if (op)
        CHECK_OK(singular ? uni20__bidiagonal_solve(op, svd, count, (char *)memory)
                          : uni20__tridiagonal_solve(op, eigen, count, (char *)memory));
    free(svd);
    free(eigen);
    return room;
}

static bool same_bits(const double *a, const double *b, int64_t count)
{
    return !memcmp((const char *)a, (const char *)b, (size_t)count * sizeof *a);
}

/* Solves in place, with a workspace that is full of `junk` bytes and followed by a guard. */
static void solve_blocks(const problem *list, int count, bool singular, double *blocks,
                         int64_t size, int junk)
{
    const int64_t guard = 64,
                  total = size + enqueue(NULL, list, count, singular, blocks) / 8 + guard;
    double *all = memset(test_allocate((size_t)total * 8), junk, (size_t)total * 8), after[64];
    memcpy(all, blocks, (size_t)size * 8);
    memset(after, junk, sizeof after);
    uni20_stream *stream = test_stream();
    uni20__op op;
    uni20__own_view *memory;
    if (CHECK_OK(uni20__op_begin(&op, "solve", stream)) &&
        CHECK_OK(uni20__op_memory(&op, &memory, total * 8)) &&
        CHECK_OK(uni20_upload(stream, memory->tensor, all)) && CHECK_OK(uni20__op_lease(&op))) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        enqueue(&op, list, count, singular, (double *)memory->placed.begin);
        CHECK_OK(uni20__op_release(&op, UNI20_OK, NULL));
        CHECK_OK(uni20_download(stream, all, memory->tensor));
    }
    CHECK_OK(uni20__op_end(&op, UNI20_OK));
    CHECK(same_bits(all + total - guard, after, guard));
    memcpy(blocks, all, (size_t)size * 8);
    free(all);
}

/* Keeps a NaN. */
static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

/* The greatest norm of a column of the residual, relative to the greatest value. */
static double residual_of(const problem *x, bool singular)
{
    const int n = x->n;
    const double norm = fmax(fmax(fabs(x->values[0]), fabs(x->values[n - 1])), DBL_MIN);
    double worst = 0;
    for (int j = 0; j < n; ++j) {
        const double *v = x->v + j * (n + 1), *u = singular ? x->u + j * (n + 1) : v;
        double squares = 0;
        for (int i = 0; i < n; ++i) {
            double r = x->d[i] / norm * v[i] - x->values[j] / norm * u[i];
            r += i + 1 < n ? x->e[i] / norm * v[i + 1] : 0;
            r += i && !singular ? x->e[i - 1] / norm * v[i - 1] : 0;
            squares += r * r;
        }
        worst = worse(worst, sqrt(squares));
    }
    return worst;
}

/* The greatest norm of a column of X^T X - I. A large matrix has a hundred columns looked at. */
static double skew_of(const double *x, int n)
{
    double worst = 0;
    for (int j = 0; j < n; j += 1 + n / 100) {
        double squares = 0;
        for (int k = 0; k < n; ++k) {
            double dot = -(j == k);
            for (int i = 0; i < n; ++i)
                dot += x[i + j * (n + 1)] * x[i + k * (n + 1)];
            squares += dot * dot;
        }
        worst = worse(worst, sqrt(squares));
    }
    return worst;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_exact(const problem *x, bool singular)
{
    double *sorted = test_allocate((size_t)x->n * sizeof *sorted);
    for (int i = 0; i < x->n; ++i)
        sorted[i] = singular ? -fabs(x->d[i]) : x->d[i];
    qsort(sorted, (size_t)x->n, sizeof *sorted, ascending);
    for (int i = 0; i < x->n && !tap_failed(); ++i)
        CHECK(x->values[i] == (singular ? -sorted[i] : sorted[i]));
    free(sorted);
}

/* The bound is a third of the factorizations', which leaves the rest to the other stages. */
static void check_solution(const problem *x, bool singular)
{
    CHECK_EQ(*(const int *)x->flag, x->what >= WITH_NAN);
    if (x->what >= WITH_NAN)
        return;
    const double skew = worse(skew_of(x->v, x->n), singular ? skew_of(x->u, x->n) : 0);
    const double unit = x->n * DBL_EPSILON, residual = residual_of(x, singular);
    if (!(worse(skew, residual) <= 3.3 * unit))
        FAIL("family %d, n = %d: residual %g and skew %g n eps", x->what, x->n, residual / unit,
             skew / unit);
    for (int i = 1; i < x->n && !tap_failed(); ++i)
        CHECK(singular ? x->values[i] <= x->values[i - 1] : x->values[i] >= x->values[i - 1]);
    CHECK(!singular || x->values[x->n - 1] >= 0);
    if (x->what >= ZERO)
        check_exact(x, singular);
}

/* Nothing but the results may change, and they do not depend on what the workspace held. */
static void check_list(const problem *list, int count, bool singular, rng *random)
{
    int64_t size = 0;
    for (int i = 0; i < count; ++i)
        size += block_size(list[i].n);
    size = (size + 31) / 32 * 32;
    double *before = test_allocate(3 * (size_t)size * 8), *after = before + size,
           *again = after + size;
    memset(before, 0xff, (size_t)size * 8);
    for (int64_t i = 0, at = 0; i < count; at += block_size(list[i++].n)) {
        const problem x = placed_at(list[i], before + at);
        fill_problem(x.d, x.e, x.n, x.what, singular, random);
        x.e[x.n - 1] = NAN;
        *x.flag = 0;
    }
    solve_blocks(list, count, singular, memcpy(after, before, (size_t)size * 8), size, 0xff);
    solve_blocks(list, count, singular, memcpy(again, before, (size_t)size * 8), size, 0x3f);
    for (int64_t i = 0, at = 0; i < count && !tap_failed(); at += block_size(list[i++].n)) {
        const problem x = placed_at(list[i], after + at);
        check_solution(&x, singular);
        CHECK(same_bits(after + at, before + at, 2 * x.n));
        CHECK(x.what >= WITH_NAN || same_bits(after + at, again + at, block_size(x.n)));
        for (int j = 0; j < 2 * x.n; ++j)
            CHECK(isnan(x.v[x.n + j * (x.n + 1)]));
    }
    free(before);
}

/* One list for each problem, with every size in each of `families` families from `first` on. */
static void check_sizes(int count, const int64_t *sizes, family first, int families)
{
    rng random = rng_start();
    problem *list = test_allocate((size_t)(count * families) * sizeof *list);
    for (int i = 0; i < count * families; ++i)
        list[i] = (problem){.n = (int)sizes[i % count], .what = (family)(first + i / count)};
    check_list(list, count * families, false, &random);
    check_list(list, count * families, true, &random);
    free(list);
}

TEST(divide_solves_every_family_at_sizes_around_the_pieces)
{
    check_sizes(NUMBERS(1, 2, 3, 4, 5, 7, 16, 17, 31, 32, 33, 63, 64, 65, 97, 128, 129), RANDOM,
                FAMILIES);
}

TEST(divide_solves_a_list_with_a_graded_spectrum)
{
    check_sizes(NUMBERS(2, 16, 60, 116, 257, 140, 14), GRADED_SPECTRUM, 1);
}

TEST(divide_solves_a_list_of_one)
{
    check_sizes(NUMBERS(1), RANDOM, 1);
    check_sizes(NUMBERS(130), GLUED_WILKINSON, 1);
}

TEST(divide_solves_thousands_of_small_problems)
{
    int64_t sizes[200];
    for (int i = 0; i < COUNT_OF(sizes); ++i)
        sizes[i] = 1 + i % 11;
    check_sizes(COUNT_OF(sizes), sizes, RANDOM, FAMILIES);
}

TEST_IF(needs_gpu, divide_solves_large_problems)
{
    check_sizes(NUMBERS(513), RANDOM, FAMILIES);
    check_sizes(NUMBERS(1090, 300), GRADED_SPECTRUM, 1);
}

TEST(divide_fails_a_problem_with_a_nan_alone)
{
    const problem list[] = {{.n = 70, .what = RANDOM},
                            {.n = 130, .what = WITH_NAN},
                            {.n = 1, .what = WITH_NAN},
                            {.n = 9, .what = WITH_NAN},
                            {.n = 9, .what = RANDOM}};
    rng random = rng_start();
    check_list(list, COUNT_OF(list), false, &random);
    check_list(list, COUNT_OF(list), true, &random);
    check_sizes(NUMBERS(2, 11, 70), WITH_NAN, INFINITY_BESIDE + 1 - WITH_NAN);
}

/* The identity of size 2, with one error put into its second value, or into its vectors. */
static bool passes_the_check(bool singular, double value, double right, double left)
{
    const double d[] = {1, 1}, e[] = {0};
    double values[] = {1, 1 + value}, v[] = {1, 0, right, 1}, u[] = {1, 0, left, 1}, arrays[4];
    const tree t = {2, false, d, e, values, {v, u}, 2, arrays, NULL};
    const team alone = {.lanes = 1};
    return check_column(&t, singular, alone, 0) && check_column(&t, singular, alone, 1) &&
           check_row(&t, singular, alone, 0) && check_row(&t, singular, alone, 1);
}

TEST(divide_checks_for_wrong_values_and_skew_vectors)
{
    for (int singular = 0; singular < 2; ++singular) {
        CHECK(passes_the_check(singular, 0, 0, 0));
        CHECK(!passes_the_check(singular, 1e-13, 0, 0));
        CHECK(!passes_the_check(singular, 0, 1e-13, 1e-13));
    }
    CHECK(!passes_the_check(true, 0, 0, 1e-13));
}
