/* Householder reflectors, against a plain loop that applies one at a time. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bed.h"
#include "linalg/reflect/reflect.h"
#include "tests/support/fixture.h"

/* The sizes of a job, and where its matrices start in the arena. */
typedef struct problem {
    int64_t rows, count, columns;
    bool identity;
    int64_t v, tau, c, ldv, ldc;
} problem;

/* Makes reflector j unitary, or sometimes the identity. What must not be read becomes NaN. */
static void make_reflector(const arena *in, rng *random, const problem *p, int64_t j)
{
    const uni20_dtype dtype = in->whole.dtype;
    long double norm = 1;
    for (int64_t i = 0; i < p->rows; ++i) {
        const int64_t place = p->v + i + j * p->ldv;
        const number x = element_get(in->mirror, dtype, place) / sqrtl((long double)p->rows);
        element_set(in->mirror, dtype, place, i > j ? x : NAN);
        norm += i > j ? creall(x * conjl(x)) : 0;
    }
    const number factor = uni20_dtype_is_complex(dtype) ? number_of(1.6L, 0.8L) : 2;
    element_set(in->mirror, dtype, p->tau + j, rng_one_in(random, 8) ? 0 : factor / norm);
}

static arena lay_out(rng *random, uni20_dtype dtype, problem *problems, int count)
{
    int64_t size = 1;
    for (problem *p = problems; p < problems + count; ++p) {
        p->ldv = p->rows + rng_between(random, 0, 2);
        p->ldc = p->rows + rng_between(random, 0, 2);
        p->v = size;
        p->tau = p->v + p->ldv * p->count + 1;
        p->c = p->tau + p->count + 1;
        size = p->c + p->ldc * p->columns + 1;
    }
    const arena made = arena_create(random, test_stream(), dtype, size);
    for (const problem *p = problems; p < problems + count; ++p) {
        for (int64_t j = 0; j < p->count; ++j)
            make_reflector(&made, random, p, j);
        for (int64_t e = 0; p->identity && e < p->ldc * p->columns; ++e)
            element_set(made.mirror, dtype, p->c + e, NAN);
    }
    return made;
}

static char *run(rng *random, const arena *matrices, const problem *problems, int count)
{
    const uni20_dtype dtype = matrices->whole.dtype;
    const int64_t size = uni20_dtype_size(dtype);
    uni20__reflect_job *jobs = test_allocate((size_t)(count + 1) * sizeof *jobs);
    for (int i = 0; i < count; ++i) {
        const problem *p = &problems[i];
        jobs[i] = (uni20__reflect_job){.ldv = p->ldv,
                                       .ldc = p->ldc,
                                       .count = p->count,
                                       .rows = p->rows,
                                       .columns = p->columns,
                                       .identity = p->identity};
    }
    bed on;
    bed_begin(&on, random, matrices, uni20__reflect_room(test_device(), dtype, jobs, count));
    for (int i = 0; i < count; ++i) {
        jobs[i].v = on.data + problems[i].v * size;
        jobs[i].tau = on.data + problems[i].tau * size;
        jobs[i].c = on.data + problems[i].c * size;
    }
    const uni20_status status = uni20__reflect(&on.op, dtype, jobs, count, on.workspace);
    free(jobs);
    return bed_end(&on, status);
}

static void reflect(number *x, const arena *in, const problem *p)
{
    const uni20_dtype dtype = in->whole.dtype;
    for (int64_t j = p->count; j-- > 0;) {
        number w = x[j];
        for (int64_t i = j + 1; i < p->rows; ++i)
            w += conjl(element_get(in->mirror, dtype, p->v + i + j * p->ldv)) * x[i];
        w *= element_get(in->mirror, dtype, p->tau + j);
        x[j] -= w;
        for (int64_t i = j + 1; i < p->rows; ++i)
            x[i] -= w * element_get(in->mirror, dtype, p->v + i + j * p->ldv);
    }
}

/* Checks one column of c, and then gives it its old values back. */
static void check_column(char *got, const arena *in, const problem *p, int64_t column)
{
    const uni20_dtype dtype = in->whole.dtype;
    const int64_t first = p->c + column * p->ldc, size = uni20_dtype_size(dtype);
    number *x = test_allocate((size_t)(p->rows + 1) * sizeof *x);
    for (int64_t i = 0; i < p->rows; ++i)
        x[i] = p->identity ? i == column : element_get(in->mirror, dtype, first + i);
    reflect(x, in, p);
    long double error = 0, norm = 0;
    for (int64_t i = 0; i < p->rows; ++i) {
        error = hypotl(error, cabsl(element_get(got, dtype, first + i) - x[i]));
        norm = hypotl(norm, cabsl(x[i]));
    }
    if (!(error <= 4 * epsilon_of(dtype) * norm * sqrtl((long double)(p->count + 1))))
        FAIL("%s %d x %d, %d reflectors: column %d is off by %Lg of %Lg", uni20_dtype_name(dtype),
             (int)p->rows, (int)p->columns, (int)p->count, (int)column, error, norm);
    memcpy(got + first * size, in->mirror + first * size, (size_t)(p->rows * size));
    free(x);
}

/* Runs the list twice in each dtype. */
static void check_list(rng *random, problem *problems, int count)
{
    for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype) {
        arena matrices = lay_out(random, dtype, problems, count);
        char *got = run(random, &matrices, problems, count),
             *again = run(random, &matrices, problems, count);
        CHECK(memcmp(got, again, view_bytes(&matrices.whole)) == 0);
        for (const problem *p = problems; p < problems + count; ++p)
            for (int64_t column = 0; column < p->columns && !tap_failed(); ++column)
                check_column(got, &matrices, p, column);
        CHECK(memcmp(got, matrices.mirror, view_bytes(&matrices.whole)) == 0);
        free(got);
        free(again);
        arena_destroy(&matrices);
    }
}

static problem sized(int64_t rows, int64_t count, int64_t columns, bool identity)
{
    return (problem){.rows = rows, .count = count, .columns = columns, .identity = identity};
}

TEST(reflectors_are_right_around_each_edge_of_a_panel_and_a_slab)
{
    static const int edges[] = {0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 31, 32, 33, 47, 64, 65};
    problem problems[3 * COUNT_OF(edges) + 1] = {sized(140, 139, 17, false)};
    rng random = rng_start();
    for (int i = 0; i < COUNT_OF(edges); ++i) {
        const int n = edges[i], other = edges[rng_between(&random, 0, COUNT_OF(edges) - 1)];
        problems[3 * i + 1] = sized(n, n, n, true);
        problems[3 * i + 2] = sized(n + rng_between(&random, 0, 9), n, other, false);
        problems[3 * i + 3] = sized(n, other < n ? other : n / 2, other, true);
    }
    check_list(&random, problems, COUNT_OF(problems));
}

/* The tallest matrix decides how many warps a CUDA block has. */
TEST(reflectors_are_right_in_lists_of_short_matrices)
{
    rng random = rng_start();
    for (int most = 3; most < 64; most += 16) {
        problem problems[400];
        const int count = most == 3 ? COUNT_OF(problems) : 3;
        for (int i = 0; i < count; ++i) {
            const int64_t rows = i == 0 ? most : rng_between(&random, 1, most);
            problems[i] = sized(rows, rows, rows, rng_one_in(&random, 2));
        }
        check_list(&random, problems, count);
    }
}

TEST(reflectors_of_very_tall_matrices_are_right)
{
    rng random = rng_start();
    check_list(&random, (problem[]){sized(40001, 3, 2, true), sized(3000, 35, 3, false)}, 2);
}

/* On a GPU the tall ones share their rows among CUDA blocks, a panel to a launch. */
TEST_IF(needs_gpu, reflectors_are_right_where_tall_matrices_are_among_short_ones)
{
    rng random = rng_start();
    problem problems[] = {sized(1023, 1, 3, false),  sized(1024, 1, 17, true),
                          sized(1057, 65, 33, true), sized(1281, 32, 2, false),
                          sized(2049, 33, 1, false), sized(1500, 0, 2, true),
                          sized(70, 70, 20, false)};
    check_list(&random, problems, COUNT_OF(problems));
}

TEST(no_reflectors_leave_c_alone_or_make_it_the_identity)
{
    rng random = rng_start();
    check_list(&random, (problem[]){sized(4, 2, 0, false)}, 1);
    check_list(&random, (problem[]){sized(5, 0, 20, true), sized(5, 0, 3, false)}, 2);
}
