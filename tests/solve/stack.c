#include "stack.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An array or an arena. */
typedef struct kept {
    struct kept *next;
    void *array;
    arena memory;
} kept;

static struct {
    uni20_stream *stream;
    rng random;
    kept *latest;
} test;

static void forget(void)
{
    for (kept *each; (each = test.latest);) {
        test.latest = each->next;
        if (each->memory.mirror)
            arena_destroy(&each->memory);
        free(each->array);
        free(each);
    }
    test.stream = NULL;
}

uni20_stream *the_stream(void)
{
    if (!test.stream) {
        test.stream = test_stream();
        test.random = rng_start();
        tap_after_test(forget);
    }
    return test.stream;
}

static kept *keep(void *array)
{
    (void)the_stream();
    kept *made = test_allocate(sizeof *made);
    *made = (kept){test.latest, .array = array};
    return test.latest = made;
}

number *entry(stack x, int64_t matrix, int64_t i, int64_t j)
{
    return &x.at[(matrix % x.count * x.rows + i) * x.columns + j];
}

int64_t stack_size(stack x)
{
    return x.count * x.rows * x.columns;
}

stack stack_zeros(int64_t count, int64_t rows, int64_t columns)
{
    const size_t size = (size_t)(count * rows * columns);
    return (stack){count, rows, columns, keep(test_allocate((size + 1) * sizeof(number)))->array};
}

stack stack_identity(int64_t n)
{
    const stack x = stack_zeros(1, n, n);
    for (int64_t i = 0; i < n; ++i)
        *entry(x, 0, i, i) = 1;
    return x;
}

stack stack_copy(stack x)
{
    const stack copy = stack_zeros(x.count, x.rows, x.columns);
    memcpy(copy.at, x.at, (size_t)stack_size(x) * sizeof *x.at);
    return copy;
}

stack stack_random(uni20_dtype dtype, int64_t count, int64_t rows, int64_t columns)
{
    const stack x = stack_zeros(count, rows, columns);
    const void *values = keep(random_values(&test.random, dtype, stack_size(x)))->array;
    for (int64_t i = 0; i < stack_size(x); ++i)
        x.at[i] = element_get(values, dtype, i);
    return x;
}

stack stack_shifted(uni20_dtype dtype, int64_t count, int64_t n, long double shift)
{
    const stack x = stack_random(dtype, count, n, n);
    for (int64_t i = 0; i < count * n; ++i)
        *entry(x, i / n, i % n, i % n) += shift;
    return x;
}

stack stack_times(stack x, number factor)
{
    const stack scaled = stack_copy(x);
    for (int64_t i = 0; i < stack_size(x); ++i)
        scaled.at[i] *= factor;
    return scaled;
}

stack stack_product(stack a, stack b)
{
    const stack c = stack_zeros(a.count > b.count ? a.count : b.count, a.rows, b.columns);
    for (int64_t s = 0; s < c.count; ++s)
        for (int64_t i = 0; i < c.rows; ++i)
            for (int64_t k = 0; k < a.columns; ++k) {
                const number factor = *entry(a, s, i, k), *row = entry(b, s, k, 0);
                number *sums = entry(c, s, i, 0);
                for (int64_t j = 0; j < c.columns; ++j)
                    sums[j] += factor * row[j];
            }
    return c;
}

stack stack_adjoint(stack x)
{
    const stack y = stack_zeros(x.count, x.columns, x.rows);
    for (int64_t s = 0; s < x.count; ++s)
        for (int64_t i = 0; i < x.rows; ++i)
            for (int64_t j = 0; j < x.columns; ++j)
                *entry(y, s, j, i) = conjl(*entry(x, s, i, j));
    return y;
}

static long double squared(number z)
{
    return creall(z) * creall(z) + cimagl(z) * cimagl(z);
}

long double stack_norm(stack x, int64_t matrix)
{
    long double sum = 0;
    for (int64_t i = 0; i < x.rows * x.columns; ++i)
        sum += squared(*entry(x, matrix, 0, i));
    return sqrtl(sum);
}

uni20_tensor output_shaped(uni20_dtype dtype, int rank, const int64_t *extents)
{
    const shape of = shape_of(rank, extents);
    kept *made = keep(NULL);
    return random_view(&made->memory, &test.random, the_stream(), dtype, &of, false);
}

/* Every other input is a conjugated view. */
uni20_tensor input_shaped(uni20_dtype dtype, stack x, int rank, const int64_t *extents)
{
    const uni20_tensor view = output_shaped(dtype, rank, extents);
    arena *memory = &test.latest->memory;
    const bool conjugate = rng_one_in(&test.random, 2);
    void *values = keep(test_allocate(view_bytes(&view) + 1))->array;
    for (int64_t i = 0; i < stack_size(x); ++i)
        element_set(values, dtype, i, conjugate ? conjl(x.at[i]) : x.at[i]);
    mirror_write(memory, &view, values);
    CHECK_OK(uni20_upload(the_stream(), view, values));
    return conjugate ? uni20_conj(view) : view;
}

uni20_tensor output_for(uni20_dtype dtype, int64_t count, int64_t rows, int64_t columns)
{
    return output_shaped(dtype, 2 + (count != 1), INT64S(count, rows, columns) + (count == 1));
}

uni20_tensor input_of(uni20_dtype dtype, stack x)
{
    return input_shaped(dtype, x, 2 + (x.count != 1),
                        INT64S(x.count, x.rows, x.columns) + (x.count == 1));
}

static stack read_stack(uni20_tensor view, int axes)
{
    int64_t count = 1;
    for (int axis = 0; axis < view.rank - axes; ++axis)
        count *= view.extents[axis];
    const stack x = stack_zeros(count, view.extents[view.rank - axes],
                                axes == 2 ? view.extents[view.rank - 1] : 1);
    read_numbers(x.at, the_stream(), view);
    return x;
}

stack stack_of(uni20_tensor view)
{
    return read_stack(view, 2);
}

stack columns_of(uni20_tensor view)
{
    return read_stack(view, 1);
}

bool nothing_was_written(void)
{
    for (const kept *each = test.latest; each; each = each->next)
        if (each->memory.mirror && !arena_matches(&each->memory))
            return false;
    return true;
}

static bool check_distance(stack got, stack want, int64_t matrix, long double most)
{
    long double sum = 0;
    for (int64_t i = 0; i < got.rows * got.columns; ++i)
        sum += squared(*entry(got, matrix, 0, i) - *entry(want, matrix, 0, i));
    if (sqrtl(sum) <= most)
        return true;
    FAIL("matrix %d of %d, which is %d by %d, is off by %Lg, and %Lg is allowed", (int)matrix,
         (int)got.count, (int)got.rows, (int)got.columns, sqrtl(sum), most);
    return false;
}

bool check_near(stack got, stack want, long double tolerance)
{
    bool near = CHECK_EQ(got.rows, want.rows) && CHECK_EQ(got.columns, want.columns);
    for (int64_t s = 0; near && s < got.count; ++s)
        near = check_distance(got, want, s, tolerance * stack_norm(want, s));
    return near;
}

bool check_product(uni20_dtype dtype, stack a, stack x, stack b, long double epsilons)
{
    const stack product = stack_product(a, x);
    for (int64_t s = 0; s < product.count; ++s)
        if (!check_distance(product, b, s,
                            epsilons * epsilon_of(dtype) * stack_norm(a, s) * stack_norm(x, s))) {
            tap_note("in %s", uni20_dtype_name(dtype));
            return false;
        }
    return true;
}
