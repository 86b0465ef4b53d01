#include "views.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <uni20/copy.h>
#include <uni20/view.h>

#include "fixture.h"

enum {
    GUARD = 64,        /* elements */
    MOST_INFLATION = 6 /* of storage, by steps and padding */
};

void *test_allocate(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    if (!memory)
        tap_bail_out("no memory for %zu bytes", bytes);
    return memory;
}

static int64_t reals_in(uni20_dtype dtype, int64_t count)
{
    return uni20_dtype_is_complex(dtype) ? 2 * count : count;
}

static double real_get(const void *array, uni20_dtype dtype, int64_t i)
{
    if (uni20_dtype_real(dtype) == UNI20_F32)
        return ((const float *)array)[i];
    return ((const double *)array)[i];
}

static void real_set(void *array, uni20_dtype dtype, int64_t i, double value)
{
    if (uni20_dtype_real(dtype) == UNI20_F32)
        ((float *)array)[i] = (float)value;
    else
        ((double *)array)[i] = value;
}

shape shape_of(int rank, const int64_t *extents)
{
    shape made = {.rank = rank};
    for (int axis = 0; axis < rank; ++axis)
        made.extents[axis] = extents[axis];
    return made;
}

int64_t shape_size(const shape *of)
{
    int64_t size = 1;
    for (int axis = 0; axis < of->rank; ++axis)
        size *= of->extents[axis];
    return size;
}

static void shuffle(rng *random, int *order, int count)
{
    for (int i = 0; i < count; ++i) {
        const int other = (int)rng_between(random, 0, i);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

static int64_t random_extent(rng *random, int bits)
{
    if (rng_one_in(random, 2))
        return rng_between(random, 1, INT64_C(1) << bits);
    return (INT64_C(1) << rng_between(random, 1, bits)) + rng_between(random, -1, 1);
}

shape random_shape(rng *random, int64_t most)
{
    shape made = {.rank = (int)rng_between(random, 0, rng_one_in(random, 5) ? 12 : 5)};
    int order[UNI20_MAX_RANK];
    shuffle(random, order, made.rank);
    for (int i = 0; i < made.rank; ++i) {
        const int bits_left = 63 - __builtin_clzll((uint64_t)most), axes_left = made.rank - i;
        const int share = 2 * bits_left / (axes_left + 1);
        const int64_t extent = random_extent(random, share > 0 ? share : 1);
        made.extents[order[i]] = extent < most ? extent : most;
        most /= made.extents[order[i]];
    }
    if (made.rank > 0 && rng_one_in(random, 40))
        made.extents[order[0]] = 0;
    return made;
}

uni20_dtype random_dtype(rng *random)
{
    return (uni20_dtype)rng_between(random, UNI20_F32, UNI20_C128);
}

uni20_tensor random_layout(int64_t *storage, rng *random, uni20_dtype dtype, const shape *of,
                           bool input)
{
    uni20_tensor view = {.dtype = dtype, .rank = of->rank, .offset = GUARD};
    const bool plain = rng_one_in(random, 3), row_major = rng_one_in(random, 4);
    const int64_t lead = rng_one_in(random, 2) ? 0 : rng_between(random, 1, 7);
    int order[UNI20_MAX_RANK];
    shuffle(random, order, of->rank);
    int64_t length = 1, dense_length = 1;
    for (int i = 0; i < of->rank; ++i) {
        const int axis = row_major ? of->rank - 1 - i : order[i];
        const int64_t extent = view.extents[axis] = of->extents[axis];
        if (extent <= 1) {
            view.strides[axis] = rng_one_in(random, 4) ? INT64_MIN : (int64_t)rng_next(random);
            continue;
        }
        if (input && !plain && rng_one_in(random, 8))
            continue;
        const bool roomy = !plain && length < MOST_INFLATION * dense_length;
        int64_t stride = length;
        if (roomy && rng_one_in(random, 3))
            stride = rng_one_in(random, 2) ? 2 * length : length + rng_between(random, 1, 4);
        const bool reversed = !plain && rng_one_in(random, 5);
        view.strides[axis] = reversed ? -stride : stride;
        view.offset += reversed ? (extent - 1) * stride : 0;
        length = stride * extent;
        dense_length *= extent;
    }
    view.offset += lead;
    view.conjugate = input && uni20_dtype_is_complex(dtype) && rng_one_in(random, 2);
    *storage = GUARD + lead + length + GUARD;
    return view;
}

void *random_values(rng *random, uni20_dtype dtype, int64_t count)
{
    void *values = test_allocate((size_t)(count * uni20_dtype_size(dtype)));
    for (int64_t i = 0; i < reals_in(dtype, count); ++i)
        real_set(values, dtype, i, (double)(int64_t)rng_next(random) * 0x1p-63);
    return values;
}

arena arena_create(rng *random, uni20_stream *stream, uni20_dtype dtype, int64_t size)
{
    arena made = {.stream = stream, .mirror = random_values(random, dtype, size)};
    CHECK_OK(uni20_tensor_create(&made.whole, stream, dtype, 1, &size, UNI20_ROW_MAJOR));
    CHECK_OK(uni20_upload(stream, made.whole, made.mirror));
    return made;
}

uni20_tensor random_view(arena *made, rng *random, uni20_stream *stream, uni20_dtype dtype,
                         const shape *of, bool input)
{
    int64_t storage = 0;
    uni20_tensor view = random_layout(&storage, random, dtype, of, input);
    *made = arena_create(random, stream, dtype, storage);
    view.buffer = made->whole.buffer;
    return view;
}

bool arena_matches(const arena *of)
{
    const size_t bytes = view_bytes(&of->whole);
    char *held = test_allocate(bytes);
    bool same = CHECK_OK(uni20_download(of->stream, held, of->whole));
    if (same && memcmp(held, of->mirror, bytes) != 0) {
        size_t byte = 0;
        while (held[byte] == of->mirror[byte])
            ++byte;
        tap_note("element %zu of %" PRId64 " is the first to differ",
                 byte / (size_t)uni20_dtype_size(of->whole.dtype), of->whole.extents[0]);
        same = false;
    }
    free(held);
    return same;
}

void arena_destroy(arena *of)
{
    CHECK_OK(uni20_tensor_destroy(&of->whole));
    free(of->mirror);
}

int64_t view_size(const uni20_tensor *view)
{
    const shape of = shape_of(view->rank, view->extents);
    return shape_size(&of);
}

size_t view_bytes(const uni20_tensor *view)
{
    return (size_t)(view_size(view) * uni20_dtype_size(view->dtype));
}

int64_t view_offset(const uni20_tensor *view, int64_t n)
{
    int64_t offset = view->offset;
    for (int axis = view->rank; axis-- > 0; n /= view->extents[axis])
        offset += n % view->extents[axis] * view->strides[axis];
    return offset;
}

void *mirror_read(const arena *of, const uni20_tensor *view)
{
    const int64_t width = uni20_dtype_size(view->dtype), size = view_size(view);
    char *array = test_allocate(view_bytes(view));
    for (int64_t n = 0; n < size; ++n) {
        memcpy(array + n * width, of->mirror + view_offset(view, n) * width, (size_t)width);
        if (view->conjugate && uni20_dtype_is_complex(view->dtype))
            real_set(array, view->dtype, 2 * n + 1, -real_get(array, view->dtype, 2 * n + 1));
    }
    return array;
}

void mirror_write(arena *of, const uni20_tensor *view, const void *array)
{
    const int64_t width = uni20_dtype_size(view->dtype), size = view_size(view);
    for (int64_t n = 0; n < size; ++n)
        memcpy(of->mirror + view_offset(view, n) * width, (const char *)array + n * width,
               (size_t)width);
}

void mirror_copy(arena *to, const uni20_tensor *dst, const arena *from, const uni20_tensor *src)
{
    void *values = mirror_read(from, src);
    mirror_write(to, dst, values);
    free(values);
}

void check_copy(uni20_stream *stream, arena *to, uni20_tensor dst, const arena *from,
                uni20_tensor src)
{
    mirror_copy(to, &dst, from, &src);
    if (!CHECK_OK(uni20_copy(stream, dst, src)) || !CHECK(arena_matches(to))) {
        view_note("dst", &dst);
        view_note("src", &src);
    }
}

uni20_tensor counting_tensor(uni20_stream *stream, uni20_dtype dtype, int rank,
                             const int64_t *extents)
{
    const shape of = shape_of(rank, extents);
    const int64_t size = shape_size(&of);
    int64_t strides[UNI20_MAX_RANK];
    uni20_buffer buffer = {0};
    CHECK_OK(uni20_buffer_create(&buffer, stream, size, uni20_dtype_size(dtype)));
    test_own_buffer(buffer);
    CHECK_OK(uni20_dense_strides(strides, rank, extents, UNI20_ROW_MAJOR));
    const uni20_tensor view = uni20_view(buffer, dtype, 0, rank, extents, strides);
    void *values = test_allocate(view_bytes(&view));
    for (int64_t i = 0; i < reals_in(dtype, size); ++i)
        real_set(values, dtype, i, (double)i);
    CHECK_OK(uni20_upload(stream, view, values));
    free(values);
    return view;
}

bool view_holds(uni20_stream *stream, uni20_tensor view, int count, const int64_t *numbers)
{
    void *held = test_allocate(view_bytes(&view));
    bool same = CHECK_OK(uni20_download(stream, held, view)) &&
                CHECK_EQ(reals_in(view.dtype, view_size(&view)), count);
    for (int i = 0; same && i < count; ++i) {
        same = real_get(held, view.dtype, i) == (double)numbers[i];
        if (!same)
            tap_note("number %d is %g, not %" PRId64, i, real_get(held, view.dtype, i), numbers[i]);
    }
    free(held);
    return same;
}

void view_note(const char *name, const uni20_tensor *view)
{
    tap_note("%s: %s%s, offset %" PRId64, name, uni20_dtype_name(view->dtype),
             view->conjugate ? ", conjugated" : "", view->offset);
    for (int axis = 0; axis < view->rank; ++axis)
        tap_note("  extent %" PRId64 ", stride %" PRId64, view->extents[axis], view->strides[axis]);
}
