#include "reference.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

uni20_dtype result_dtype(reduction which, uni20_dtype dtype)
{
    return which == NORM || which == MAX_ABS ? uni20_dtype_real(dtype) : dtype;
}

uni20_status reduce(reduction which, uni20_stream *stream, uni20_tensor out, uni20_tensor x,
                    uni20_tensor y)
{
    uni20_status (*const calls[])(uni20_stream *, uni20_tensor, uni20_tensor) = {
        [SUM] = uni20_sum, [NORM] = uni20_norm, [MAX_ABS] = uni20_max_abs, [TRACE] = uni20_trace};
    return which == DOT ? uni20_dot(stream, out, x, y) : calls[which](stream, out, x);
}

uni20_status reduce_to_host(reduction which, uni20_stream *stream, void *result, uni20_tensor x,
                            uni20_tensor y)
{
    uni20_status (*const calls[])(uni20_stream *, void *, uni20_tensor) = {
        [SUM] = uni20_sum_to_host,
        [NORM] = uni20_norm_to_host,
        [MAX_ABS] = uni20_max_abs_to_host,
        [TRACE] = uni20_trace_to_host,
    };
    return which == DOT ? uni20_dot_to_host(stream, result, x, y) : calls[which](stream, result, x);
}

number reduced(reduction which, uni20_stream *stream, uni20_tensor x, uni20_tensor y)
{
    uni20_c128 result = {-1, -1};
    CHECK_OK(reduce_to_host(which, stream, &result, x, y));
    return element_get(&result, result_dtype(which, x.dtype), 0);
}

answer plain_reduce(reduction which, uni20_dtype dtype, const void *x, const void *y, int64_t size)
{
    const int64_t step = which == TRACE ? llround(sqrt((double)size)) + 1 : 1;
    answer sum = {0, 0};
    long double largest = 0;
    for (int64_t i = 0; i < size; i += step) {
        number term = element_get(x, dtype, i);
        if (which == DOT)
            term *= element_get(y, dtype, i);
        else if (which == NORM || which == MAX_ABS)
            term *= conjl(term);
        sum.value += term;
        sum.scale += fabsl(creall(term)) + fabsl(cimagl(term));
        largest = creall(term) > largest ? creall(term) : largest;
    }
    const long double root = sqrtl(which == NORM ? sum.scale : largest);
    return which == NORM || which == MAX_ABS ? (answer){root, root} : sum;
}

bool is_close(number got, answer want, uni20_dtype dtype)
{
    const long double rounding = uni20_dtype_real(dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
    if (cabsl(got - want.value) <= rounding * cabsl(want.value) + 1e-12L * want.scale)
        return true;
    tap_note("got %.17Lg%+.17Lgi for %.17Lg%+.17Lgi", creall(got), cimagl(got), creall(want.value),
             cimagl(want.value));
    return false;
}

void check_output(arena *to, uni20_tensor out, const answer *want)
{
    void *got = mirror_read(to, &out);
    CHECK_OK(uni20_download(to->stream, got, out));
    for (int64_t i = 0; i < view_size(&out) && !tap_failed(); ++i)
        CHECK(is_close(element_get(got, out.dtype, i), want[i], out.dtype));
    mirror_write(to, &out, got);
    CHECK(arena_matches(to));
    free(got);
}

uni20_tensor tensor_of(uni20_stream *stream, uni20_dtype dtype, int rank, const int64_t *extents,
                       const void *values)
{
    const shape of = shape_of(rank, extents);
    int64_t strides[UNI20_MAX_RANK];
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_dense_strides(strides, rank, extents, UNI20_ROW_MAJOR));
    CHECK_OK(uni20_buffer_create(&buffer, stream, shape_size(&of), uni20_dtype_size(dtype)));
    test_own_buffer(buffer);
    const uni20_tensor made = uni20_view(buffer, dtype, 0, rank, extents, strides);
    if (values)
        CHECK_OK(uni20_upload(stream, made, values));
    return made;
}

uni20_tensor random_tensor(rng *random, uni20_stream *stream, uni20_dtype dtype, int rank,
                           const int64_t *extents)
{
    const shape of = shape_of(rank, extents);
    void *values = random_values(random, dtype, shape_size(&of));
    const uni20_tensor made = tensor_of(stream, dtype, rank, extents, values);
    free(values);
    return made;
}
