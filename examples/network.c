#include "network.h"

#include <string.h>

uni20_tensor create(uni20_stream *stream, int rank, const int64_t *extents)
{
    uni20_tensor x;
    check(uni20_tensor_create(&x, stream, UNI20_F64, rank, extents, UNI20_ROW_MAJOR));
    return x;
}

void destroy(uni20_tensor *tensor)
{
    check(uni20_tensor_destroy(tensor));
}

void replace(uni20_tensor *tensor, uni20_tensor by)
{
    destroy(tensor);
    *tensor = by;
}

uni20_tensor copy_of(uni20_stream *stream, uni20_tensor x)
{
    const uni20_tensor copy = create(stream, x.rank, x.extents);
    check(uni20_copy(stream, copy, x));
    return copy;
}

uni20_tensor contract(uni20_stream *stream, const char *labels, uni20_tensor a, uni20_tensor b)
{
    int64_t extents[UNI20_MAX_RANK];
    int rank = 0;
    for (const char *label = strchr(labels, '>') + 1; *label; ++label) {
        const ptrdiff_t first = strchr(labels, *label) - labels;
        extents[rank++] = first < a.rank ? a.extents[first] : b.extents[first - a.rank - 1];
    }
    const uni20_tensor c = create(stream, rank, extents);
    check(uni20_contract(stream, c, 1, a, b, 0, labels));
    return c;
}

static uni20_tensor as_matrix(uni20_tensor x, int64_t rows, int64_t columns)
{
    return uni20_reshape(x, SHAPE(rows, columns), UNI20_ROW_MAJOR);
}

static void shorten(uni20_stream *stream, uni20_tensor *x, int axis, int64_t extent)
{
    if (extent < x->extents[axis])
        replace(x, copy_of(stream, uni20_slice(*x, axis, 0, extent, 1)));
}

factors split(uni20_stream *stream, uni20_tensor x, int64_t max_rank, double max_weight)
{
    const int64_t *n = x.extents, rows = n[0] * n[1], columns = n[2] * n[3];
    const int64_t full_rank = rows < columns ? rows : columns;
    const int64_t room = full_rank < max_rank ? full_rank : max_rank;
    factors made = {.u = create(stream, SHAPE(n[0], n[1], room)),
                    .s = create(stream, SHAPE(room)),
                    .vh = create(stream, SHAPE(room, n[2], n[3]))};
    const uni20_truncation limits = {.struct_size = sizeof limits, .max_weight = max_weight};
    int64_t rank;
    check(uni20_svd_truncated(stream, as_matrix(made.u, rows, room), made.s,
                              as_matrix(made.vh, room, columns), &rank, &made.discarded_weight,
                              as_matrix(x, rows, columns), &limits, NULL));
    shorten(stream, &made.u, 2, rank);
    shorten(stream, &made.s, 0, rank);
    shorten(stream, &made.vh, 0, rank);
    return made;
}
