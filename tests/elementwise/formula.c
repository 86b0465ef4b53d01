#include "formula.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    if (!memory)
        tap_bail_out("no memory for %zu bytes", bytes);
    return memory;
}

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
    void *array = allocate(view_bytes(&vector));
    for (int64_t i = 0; i < count; ++i)
        element_set(array, dtype, i, values[i]);
    CHECK_OK(uni20_upload(stream, vector, array));
    free(array);
    return vector;
}

void read_numbers(number *values, uni20_stream *stream, uni20_tensor view)
{
    void *array = allocate(view_bytes(&view));
    CHECK_OK(uni20_download(stream, array, view));
    for (int64_t i = 0, size = view_size(&view); i < size; ++i)
        values[i] = element_get(array, view.dtype, i);
    free(array);
}

/* The view's value at the n-th place of `out`, by NumPy's rules. */
static number broadcast_value(const arena *home, const uni20_tensor *view, const uni20_tensor *out,
                              int64_t n)
{
    int64_t offset = view->offset;
    for (int axis = view->rank, outer = out->rank; axis-- > 0; n /= out->extents[outer])
        if (--outer >= 0 && view->extents[axis] > 1)
            offset += n % out->extents[outer] * view->strides[axis];
    const number value = element_get(home->mirror, view->dtype, offset);
    return view->conjugate ? conjl(value) : value;
}

static number expected_value(const formula *of, const arguments *given, int64_t n)
{
    const uni20_tensor *out = &given->tensors[0];
    number t[MAX_TENSORS], s[MAX_SCALARS];
    for (int k = 0; k <= of->inputs; ++k)
        t[k] = broadcast_value(given->tensor_homes[k], &given->tensors[k], out, n);
    for (int k = 0; k < of->scalars; ++k) {
        const uni20_scalar *scalar = &given->scalars[k];
        s[k] = number_of(scalar->re, scalar->im);
        if (scalar->on_device)
            s[k] *= broadcast_value(given->scalar_homes[k], scalar->tensor, out, 0);
    }
    return of->value(t, s);
}

static bool is_right(const formula *of, uni20_dtype dtype, number got, number want)
{
    if (!uni20_dtype_is_complex(dtype) && cimagl(want) != 0)
        return isnan(creall(got)); /* the root of a negative number */
    if (of->ulps > 0)
        return cabsl(got - want) <= of->ulps * epsilon_of(dtype) * (cabsl(want) + of->terms);
    uni20_c128 rounded;
    element_set(&rounded, dtype, 0, want);
    return got == element_get(&rounded, dtype, 0);
}

static bool output_is_right(const formula *of, const arguments *given, const void *held)
{
    const uni20_tensor *out = &given->tensors[0];
    for (int64_t n = 0, size = view_size(out); n < size; ++n) {
        const number got = element_get(held, out->dtype, n), want = expected_value(of, given, n);
        if (!is_right(of, out->dtype, got, want)) {
            tap_note("element %" PRId64 " is %.17Lg%+.17Lgi, not %.17Lg%+.17Lgi", n, creall(got),
                     cimagl(got), creall(want), cimagl(want));
            return false;
        }
    }
    return true;
}

void check_call(uni20_stream *stream, const formula *of, const arguments *given)
{
    const uni20_tensor *out = &given->tensors[0];
    void *held = allocate(view_bytes(out));
    bool right = CHECK_OK(of->call(stream, given->tensors, given->scalars)) &&
                 CHECK_OK(uni20_download(stream, held, *out)) &&
                 CHECK(output_is_right(of, given, held));
    mirror_write(given->tensor_homes[0], out, held);
    free(held);
    for (int k = 0; right && k <= of->inputs; ++k)
        right = CHECK(arena_matches(given->tensor_homes[k]));
    for (int k = 0; !right && k <= of->inputs; ++k)
        view_note(k ? "input" : "output", &given->tensors[k]);
}
