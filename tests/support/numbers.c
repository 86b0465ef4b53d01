#include "numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>

#include "tap.h"

/* re + im * I would turn an infinite im into a NaN. */
number number_of(long double re, long double im)
{
    const union {
        long double parts[2];
        number whole;
    } both = {{re, im}};
    return both.whole;
}

long double epsilon_of(uni20_dtype dtype)
{
    return uni20_dtype_real(dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
}

number element_get(const void *array, uni20_dtype dtype, int64_t i)
{
    const size_t size = (size_t)uni20_dtype_size(dtype);
    float singles[2] = {0};
    double doubles[2] = {0};
    const bool single = uni20_dtype_real(dtype) == UNI20_F32;
    memcpy(single ? (void *)singles : doubles, (const char *)array + i * size, size);
    return single ? number_of(singles[0], singles[1]) : number_of(doubles[0], doubles[1]);
}

void element_set(void *array, uni20_dtype dtype, int64_t i, number value)
{
    const size_t size = (size_t)uni20_dtype_size(dtype);
    const float singles[] = {(float)creall(value), (float)cimagl(value)};
    const double doubles[] = {(double)creall(value), (double)cimagl(value)};
    const bool single = uni20_dtype_real(dtype) == UNI20_F32;
    memcpy((char *)array + i * size, single ? (const void *)singles : doubles, size);
}

uni20_tensor vector_of(uni20_stream *stream, uni20_dtype dtype, int64_t count, const number *values)
{
    const uni20_tensor vector = counting_tensor(stream, dtype, 1, &count);
    void *array = test_allocate(view_bytes(&vector));
    for (int64_t i = 0; i < count; ++i)
        element_set(array, dtype, i, values[i]);
    CHECK_OK(uni20_upload(stream, vector, array));
    free(array);
    return vector;
}

void read_numbers(number *values, uni20_stream *stream, uni20_tensor view)
{
    void *array = test_allocate(view_bytes(&view));
    CHECK_OK(uni20_download(stream, array, view));
    for (int64_t i = 0, size = view_size(&view); i < size; ++i)
        values[i] = element_get(array, view.dtype, i);
    free(array);
}

long double magnitude_of(number x)
{
    return fabsl(creall(x)) + fabsl(cimagl(x));
}

number *mirror_numbers(const arena *of, const uni20_tensor *view)
{
    const int64_t size = view_size(view);
    void *array = mirror_read(of, view);
    number *values = test_allocate((size_t)size * sizeof *values);
    for (int64_t i = 0; i < size; ++i)
        values[i] = element_get(array, view->dtype, i);
    free(array);
    return values;
}
