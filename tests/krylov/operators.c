#include "operators.h"

#include <stdlib.h>
#include <string.h>

matrix *matrix_begin(uni20_stream *stream, uni20_dtype dtype, int order)
{
    static matrix a;
    memset(&a, 0, sizeof a);
    a.stream = stream, a.dtype = dtype, a.order = order;
    return &a;
}

number inner_product(const number *x, const number *y, int size)
{
    number sum = 0;
    for (int i = 0; i < size; ++i)
        sum += conjl(x[i]) * y[i];
    return sum;
}

void matrix_times(number *y, const matrix *a, const number *x)
{
    for (int i = 0; i < a->order; ++i) {
        y[i] = 0;
        for (int j = 0; j < a->order; ++j)
            y[i] += a->entries[i][j] * x[j];
    }
}

/* a = R a R, for the reflection R along u. */
static void reflect(matrix *a, const number *u)
{
    const int n = a->order;
    const long double factor = 2 / creall(inner_product(u, u, n));
    number image[MOST];
    matrix_times(image, a, u);
    for (int j = 0; j < n; ++j) {
        number along = 0;
        for (int i = 0; i < n; ++i) {
            a->entries[i][j] -= factor * image[i] * conjl(u[j]);
            along += conjl(u[i]) * a->entries[i][j];
        }
        for (int i = 0; i < n; ++i)
            a->entries[i][j] -= factor * along * u[i];
    }
}

void matrix_scramble(matrix *a, rng *random)
{
    for (int turn = 0; turn < 2; ++turn) {
        void *values = random_values(random, a->dtype, a->order);
        number u[MOST];
        for (int i = 0; i < a->order; ++i)
            u[i] = element_get(values, a->dtype, i);
        reflect(a, u);
        free(values);
    }
}

/* By calls that a build without linear algebra has too. */
static uni20_status multiply_by_matrix(void *context, uni20_stream *stream, uni20_tensor y,
                                       uni20_tensor x)
{
    matrix *a = context;
    ++a->steps;
    const uni20_status status = uni20_multiply(stream, a->products, a->tensor, x);
    return status ? status : uni20_sum_axes(stream, y, a->products, AXES(1));
}

uni20_operator matrix_operator(matrix *a)
{
    static number flat[MOST * MOST];
    const int n = a->order;
    for (int i = 0; i < n * n; ++i) {
        uni20_c128 element;
        element_set(&element, a->dtype, 0, a->entries[i / n][i % n]);
        flat[i] = a->entries[i / n][i % n] = element_get(&element, a->dtype, 0);
    }
    if (!a->tensor.rank) {
        a->tensor = uni20_reshape(vector_of(a->stream, a->dtype, n * n, flat), EXTENTS(n, n),
                                  UNI20_ROW_MAJOR);
        a->products = uni20_reshape(vector_of(a->stream, a->dtype, n * n, flat), EXTENTS(n, n),
                                    UNI20_ROW_MAJOR);
    }
    a->steps = 0;
    return (uni20_operator){multiply_by_matrix, a};
}

uni20_status multiply_by_diagonal(void *context, uni20_stream *stream, uni20_tensor y,
                                  uni20_tensor x)
{
    return uni20_multiply(stream, y, *(const uni20_tensor *)context, x);
}

uni20_tensor some_vector(uni20_stream *stream, uni20_dtype dtype, int64_t size, rng *random)
{
    const uni20_tensor x = counting_tensor(stream, dtype, 1, &size);
    CHECK_OK(random ? uni20_random_normal(stream, x, rng_next(random)) : uni20_fill(stream, x, 0));
    return x;
}

long double accuracy_of(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32 ? 1e-3L : 1e-10L;
}

bool check_near(const char *file, int line, const char *text, number got, number want,
                long double bound)
{
    const bool near = cabsl(got - want) <= bound;
    if (!near)
        tap_fail(file, line, "%s is %.17Lg%+.17Lgi, not within %Lg of %.17Lg%+.17Lgi", text,
                 creall(got), cimagl(got), bound, creall(want), cimagl(want));
    return near;
}

static void check_residual(const matrix *a, number value, const number *vector, number reported)
{
    number image[MOST];
    long double largest = 0;
    matrix_times(image, a, vector);
    for (int i = 0; i < a->order; ++i) {
        image[i] -= value * vector[i];
        for (int j = 0; j < a->order; ++j)
            largest = fmaxl(largest, magnitude_of(a->entries[i][j]));
    }
    CHECK_NEAR(reported, sqrtl(creall(inner_product(image, image, a->order))),
               1000 * epsilon_of(a->dtype) * largest);
}

pairs find_pairs(matrix *a, bool lowest, int count, const uni20_tensor *starts,
                 const uni20_krylov_options *options)
{
    uni20_stream *stream = a->stream;
    const uni20_dtype real = uni20_dtype_real(a->dtype);
    const uni20_dtype complex_dtype = real == UNI20_F32 ? UNI20_C64 : UNI20_C128;
    const uni20_tensor values = some_vector(stream, lowest ? real : complex_dtype, count, NULL);
    const uni20_tensor residuals = some_vector(stream, real, count, NULL);
    uni20_tensor vectors[MOST_PAIRS], zeros[MOST_PAIRS];
    for (int i = 0; i < count; ++i) {
        vectors[i] = some_vector(stream, lowest ? a->dtype : complex_dtype, a->order, NULL);
        zeros[i] = i ? zeros[0] : some_vector(stream, a->dtype, a->order, NULL);
    }
    pairs found = {.status = (lowest ? uni20_krylov_lowest : uni20_krylov_largest)(
                       stream, values, residuals, count, vectors, starts ? starts : zeros,
                       matrix_operator(a), options)};
    if (found.status && found.status != UNI20_ERROR_NOT_CONVERGED)
        return found;
    read_numbers(found.values, stream, values);
    read_numbers(found.residuals, stream, residuals);
    for (int i = 0; i < count; ++i) {
        read_numbers(found.vectors[i], stream, vectors[i]);
        CHECK_NEAR(inner_product(found.vectors[i], found.vectors[i], a->order), 1,
                   500 * epsilon_of(a->dtype));
        if (!options || !options->orthogonal_count)
            check_residual(a, found.values[i], found.vectors[i], found.residuals[i]);
    }
    return found;
}
