/* Views that reorder, cut and reinterpret axes. */
#include "tensor/view.h"

#include <inttypes.h>

bool uni20__view_begin(const char *call, uni20_tensor *x)
{
    if (x->status)
        return false;
    uni20__reach reach;
    uni20_status status = uni20__enter(call);
    if (!status)
        status = uni20__descriptor_check(&reach, x, "x");
    x->owner = false;
    uni20__view_end(x, status);
    return !status;
}

/* base + count * step. In a checked view this wraps around only where the result is never used:
 * along an axis of extent 1, or where there are no elements. */
static int64_t advance(int64_t base, int64_t count, int64_t step)
{
    return (int64_t)((uint64_t)base + (uint64_t)count * (uint64_t)step);
}

static uni20_status axis_check(const uni20_tensor *x, int axis, const char *name)
{
    if (axis < 0 || axis >= x->rank)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "%s is %d, but x has rank %d", name, axis,
                           x->rank);
    return UNI20_OK;
}

static void drop_axis(uni20_tensor *x, int axis)
{
    for (--x->rank; axis < x->rank; ++axis) {
        x->extents[axis] = x->extents[axis + 1];
        x->strides[axis] = x->strides[axis + 1];
    }
}

uni20_tensor uni20_view(uni20_buffer buffer, uni20_dtype dtype, int64_t offset, int rank,
                        const int64_t *extents, const int64_t *strides)
{
    uni20_tensor x = {.buffer = buffer, .offset = offset};
    uni20__reach reach;
    uni20__placed placed;
    uni20_status status = uni20__enter(__func__);
    if (!status)
        status = uni20__layout_set(&reach, &x, dtype, rank, extents, strides);
    if (!status)
        status = uni20__place(&placed, &x, 0, "the tensor");
    uni20__view_end(&x, status);
    return x;
}

static uni20_status permute(uni20_tensor *x, int rank, const int *axes)
{
    if (rank != x->rank)
        return uni20__fail(UNI20_ERROR_RANK, "rank is %d, but x has rank %d", rank, x->rank);
    if (rank > 0 && !axes)
        return uni20__fail_null("axes");
    int64_t extents[UNI20_MAX_RANK], strides[UNI20_MAX_RANK];
    uint64_t seen = 0;
    for (int i = 0; i < rank; ++i) {
        const int axis = axes[i];
        if (axis < 0 || axis >= rank)
            return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS, "axes[%d] is %d, but x has rank %d", i,
                               axis, rank);
        if (seen >> axis & 1)
            return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "axes[%d] repeats axis %d", i, axis);
        seen |= UINT64_C(1) << axis;
        extents[i] = x->extents[axis];
        strides[i] = x->strides[axis];
    }
    for (int i = 0; i < rank; ++i) {
        x->extents[i] = extents[i];
        x->strides[i] = strides[i];
    }
    return UNI20_OK;
}

uni20_tensor uni20_permute(uni20_tensor x, int rank, const int *axes)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, permute(&x, rank, axes));
    return x;
}

static void swap(int64_t *a, int64_t *b)
{
    const int64_t kept = *a;
    *a = *b;
    *b = kept;
}

static void transpose(uni20_tensor *x)
{
    for (int low = 0, high = x->rank - 1; low < high; ++low, --high) {
        swap(&x->extents[low], &x->extents[high]);
        swap(&x->strides[low], &x->strides[high]);
    }
}

static void conjugate(uni20_tensor *x)
{
    x->conjugate = uni20_dtype_is_complex(x->dtype) && !x->conjugate;
}

uni20_tensor uni20_transpose(uni20_tensor x)
{
    if (uni20__view_begin(__func__, &x))
        transpose(&x);
    return x;
}

uni20_tensor uni20_conj(uni20_tensor x)
{
    if (uni20__view_begin(__func__, &x))
        conjugate(&x);
    return x;
}

uni20_tensor uni20_adjoint(uni20_tensor x)
{
    if (uni20__view_begin(__func__, &x)) {
        transpose(&x);
        conjugate(&x);
    }
    return x;
}

/* Keeps `count` indices of an axis, from `start` on. */
static void keep(uni20_tensor *x, int axis, int64_t start, int64_t count, int64_t step)
{
    if (count > 0)
        x->offset = advance(x->offset, start, x->strides[axis]);
    if (count > 1)
        x->strides[axis] = advance(0, step, x->strides[axis]);
    x->extents[axis] = count;
}

static uni20_status slice(uni20_tensor *x, int axis, int64_t start, int64_t stop, int64_t step)
{
    const uni20_status status = axis_check(x, axis, "axis");
    if (status)
        return status;
    if (step == 0)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "step is 0");
    const int64_t extent = x->extents[axis];
    const bool inside = step > 0 ? 0 <= start && start <= stop && stop <= extent
                                 : -1 <= stop && stop <= start && start < extent;
    if (!inside)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "start %" PRId64 ", stop %" PRId64 " and step %" PRId64
                           " do not fit axis %d, whose extent is %" PRId64,
                           start, stop, step, axis, extent);
    /* Neither side is negated, since the step may be INT64_MIN. */
    const int64_t last = step > 0 ? stop - 1 : stop + 1;
    keep(x, axis, start, start == stop ? 0 : (last - start) / step + 1, step);
    return UNI20_OK;
}

uni20_tensor uni20_slice(uni20_tensor x, int axis, int64_t start, int64_t stop, int64_t step)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, slice(&x, axis, start, stop, step));
    return x;
}

static uni20_status select_index(uni20_tensor *x, int axis, int64_t index)
{
    const uni20_status status = axis_check(x, axis, "axis");
    if (status)
        return status;
    if (index < 0 || index >= x->extents[axis])
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "index is %" PRId64 ", but axis %d has extent %" PRId64, index, axis,
                           x->extents[axis]);
    keep(x, axis, index, 1, 1);
    drop_axis(x, axis);
    return UNI20_OK;
}

uni20_tensor uni20_select(uni20_tensor x, int axis, int64_t index)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, select_index(&x, axis, index));
    return x;
}

static uni20_status reverse(uni20_tensor *x, int axis)
{
    const uni20_status status = axis_check(x, axis, "axis");
    if (!status)
        keep(x, axis, x->extents[axis] - 1, x->extents[axis], -1);
    return status;
}

uni20_tensor uni20_reverse(uni20_tensor x, int axis)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, reverse(&x, axis));
    return x;
}

static uni20_status diagonal(uni20_tensor *x, int axis1, int axis2)
{
    uni20_status status = axis_check(x, axis1, "axis1");
    if (!status)
        status = axis_check(x, axis2, "axis2");
    if (status)
        return status;
    if (axis1 == axis2)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "axis1 and axis2 are both %d", axis1);
    const int64_t extent = x->extents[x->extents[axis1] < x->extents[axis2] ? axis1 : axis2];
    const int64_t stride = advance(x->strides[axis1], 1, x->strides[axis2]);
    drop_axis(x, axis1 > axis2 ? axis1 : axis2);
    drop_axis(x, axis1 > axis2 ? axis2 : axis1);
    x->extents[x->rank] = extent;
    x->strides[x->rank++] = stride;
    return UNI20_OK;
}

uni20_tensor uni20_diagonal(uni20_tensor x, int axis1, int axis2)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, diagonal(&x, axis1, axis2));
    return x;
}

/* Part 0 of a complex element is real, and part 1 imaginary. */
static void take_part(uni20_tensor *x, int part)
{
    x->dtype = uni20_dtype_real(x->dtype);
    x->conjugate = false;
    x->offset = advance(part, 2, x->offset);
    for (int axis = 0; axis < x->rank; ++axis)
        x->strides[axis] = advance(0, 2, x->strides[axis]);
}

uni20_tensor uni20_real(uni20_tensor x)
{
    if (uni20__view_begin(__func__, &x) && uni20_dtype_is_complex(x.dtype))
        take_part(&x, 0);
    return x;
}

static uni20_status imaginary(uni20_tensor *x)
{
    if (!uni20_dtype_is_complex(x->dtype))
        return uni20__fail(UNI20_ERROR_DTYPE, "x has dtype %s, which has no imaginary part",
                           uni20_dtype_name(x->dtype));
    if (x->conjugate)
        return uni20__fail(UNI20_ERROR_NEEDS_COPY,
                           "x is conjugated, and a view cannot negate; copy it first");
    take_part(x, 1);
    return UNI20_OK;
}

uni20_tensor uni20_imag(uni20_tensor x)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, imaginary(&x));
    return x;
}

uni20_tensor uni20_read_only(uni20_tensor x)
{
    if (uni20__view_begin(__func__, &x))
        x.read_only = true;
    return x;
}
