#include "formula.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    void *held = test_allocate(view_bytes(out));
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
