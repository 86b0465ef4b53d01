/* The steps of subspace iteration. Both bases are orthonormalized at every step, so no value is
 * squared, and the small ones are as accurate as those of a whole SVD. */
#include "linalg/low_rank/subspace.h"

#include <uni20/contract.h>
#include <uni20/copy.h>
#include <uni20/elementwise.h>
#include <uni20/factorize.h>
#include <uni20/random.h>
#include <uni20/reduce.h>
#include <uni20/view.h>

#include "base/memory.h"

static uni20_status make(const uni20__subspace *x, uni20_tensor *made, uni20_dtype dtype,
                         int64_t rows, int64_t columns)
{
    const uni20_tensor like = {
        .dtype = dtype, .rank = 2, .extents = {rows, columns}, .strides = {1, rows}};
    uni20__own_view *temporary;
    const uni20_status status = uni20__op_temporary(x->op, &temporary, &like, like.strides);
    if (!status)
        *made = uni20_slice(temporary->tensor, 0, 0, rows, 1);
    return status;
}

static uni20_status make_columns(const uni20__subspace *x, uni20_tensor *made, int64_t count)
{
    return make(x, made, x->a.dtype, x->a.extents[0], count);
}

static uni20_status make_rows(const uni20__subspace *x, uni20_tensor *made, int64_t count)
{
    const uni20_status status = make(x, made, x->a.dtype, x->a.extents[1], count);
    if (!status)
        *made = uni20_transpose(*made);
    return status;
}

static uni20_status make_triplets(uni20__subspace *x, int64_t width, int64_t projected)
{
    uni20_status status = make(x, &x->figures, uni20_dtype_real(x->a.dtype), width + 2, 1);
    if (status || (status = make_columns(x, &x->u, width)) ||
        (status = make_rows(x, &x->vh, width)))
        return status;
    x->width = width;
    x->figures = uni20_select(x->figures, 1, 0);
    x->s = uni20__subspace_front(x->figures, 0, width);
    return make_rows(x, &x->projected, projected);
}

/* Computes the first `count` rows of `projected`. */
static uni20_status project(const uni20__subspace *x, int64_t count)
{
    return uni20_gemm(x->op->stream, uni20__subspace_front(x->projected, 0, count), 1,
                      uni20_adjoint(uni20__subspace_front(x->u, 1, count)), x->a, 0);
}

uni20_status uni20__subspace_begin(uni20__subspace *x, int64_t width, const uni20_tensor *start,
                                   uint64_t seed)
{
    uni20_stream *stream = x->op->stream;
    const int64_t given = start ? start->extents[1] : 0;
    uni20_status status = make_triplets(x, width, width);
    if (status || (status = make_rows(x, &x->rows, width)) ||
        (status = make_columns(x, &x->image, width)) ||
        (status = make(x, &x->small, x->a.dtype, width, width)))
        return status;
    status = uni20_random_normal(stream, uni20_slice(x->u, 1, given, width, 1), seed);
    if (!status && start)
        status = uni20_copy(stream, uni20__subspace_front(x->u, 1, given), *start);
    return status ? status : project(x, width);
}

static double figure(const uni20__subspace *x, const void *figures, int64_t i)
{
    return x->figures.dtype == UNI20_F32 ? ((const float *)figures)[i]
                                         : ((const double *)figures)[i];
}

static uni20_status read_state(uni20__subspace *x, bool has_next)
{
    void *figures = uni20__malloc((size_t)x->width + 2, sizeof(double));
    if (!figures)
        return UNI20_ERROR_OUT_OF_MEMORY;
    const uni20_status status = uni20_download(x->op->stream, figures, x->figures);
    x->state = (uni20__subspace_state){0};
    if (!status && figure(x, figures, 0) > 0) {
        const double first = figure(x, figures, 0), last = figure(x, figures, x->wanted - 1);
        const double ratio = last > 0 ? figure(x, figures, x->width - 1) / last : 0;
        x->state.residual = figure(x, figures, x->width) / first;
        x->state.rate = ratio * ratio;
        x->state.next_residual = figure(x, figures, x->width + 1) / first;
        x->state.gap = has_next ? (last - figure(x, figures, x->wanted)) / first : 0;
    }
    uni20__free(figures);
    return status;
}

/* Takes the norms of the residual's wanted rows and of its next one, which it forms in `room`. */
static uni20_status measure(uni20__subspace *x, uni20_tensor room, bool has_next)
{
    uni20_stream *stream = x->op->stream;
    const int64_t count = x->wanted + has_next;
    const uni20_tensor rest = uni20__subspace_front(room, 0, count);
    uni20_status status = uni20_multiply_real(
        stream, uni20_transpose(rest), uni20_transpose(uni20__subspace_front(x->vh, 0, count)),
        uni20__subspace_front(x->s, 0, count));
    if (!status)
        status = uni20_subtract(stream, rest, uni20__subspace_front(x->projected, 0, count), rest);
    if (!status)
        status = uni20_norm(stream, uni20_select(x->figures, 0, x->width),
                            uni20__subspace_front(rest, 0, x->wanted));
    if (!status)
        status = uni20_norm(stream, uni20_select(x->figures, 0, x->width + 1),
                            uni20_slice(rest, 0, x->wanted, count, 1));
    return status ? status : read_state(x, has_next);
}

/* With `image` = u diag(s) small, the right vectors are `small` times `rows`. */
static uni20_status find_triplets(const uni20__subspace *x)
{
    uni20_stream *stream = x->op->stream;
    const uni20_status status = uni20_svd(stream, x->u, x->s, x->small, x->image, NULL);
    return status ? status : uni20_gemm(stream, x->vh, 1, x->small, x->rows, 0);
}

uni20_status uni20__subspace_advance(uni20__subspace *x, int64_t count)
{
    uni20_stream *stream = x->op->stream;
    uni20_status status = UNI20_OK;
    for (int64_t left = count; left > 0 && !status; --left, ++x->iterations) {
        status = uni20_lq(stream, x->small, x->rows, x->projected);
        if (!status)
            status = uni20_gemm(stream, x->image, 1, x->a, uni20_adjoint(x->rows), 0);
        if (!status)
            status = left > 1 ? uni20_qr(stream, x->u, x->small, x->image) : find_triplets(x);
        if (!status)
            status = project(x, x->width);
    }
    return status ? status : measure(x, x->rows, true);
}

uni20_status uni20__subspace_solve_whole(uni20__subspace *x)
{
    const int64_t m = x->a.extents[0], n = x->a.extents[1];
    uni20_status status = make_triplets(x, m < n ? m : n, x->wanted);
    if (status || (status = make_rows(x, &x->rows, x->wanted)) ||
        (status = uni20_svd(x->op->stream, x->u, x->s, x->vh, x->a, NULL)) ||
        (status = project(x, x->wanted)))
        return status;
    return measure(x, x->rows, false);
}
