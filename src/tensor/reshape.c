/* Views under new extents: broadcast and reshape. */
#include <inttypes.h>

#include "tensor/view.h"

static uni20_status new_shape_check(int64_t *size, const uni20_tensor *x, int rank,
                                    const int64_t *extents)
{
    return uni20__shape_check(size, rank, extents, uni20__dtype_size(x->dtype), "the new shape");
}

static void set_axes(uni20_tensor *x, int rank, const int64_t *extents, const int64_t *strides)
{
    x->rank = rank;
    for (int axis = 0; axis < rank; ++axis) {
        x->extents[axis] = extents[axis];
        x->strides[axis] = strides[axis];
    }
}

static bool find_broadcast_strides(int64_t *strides, const uni20_tensor *x, int rank,
                                   const int64_t *extents)
{
    const int added = rank - x->rank;
    for (int axis = 0; axis < rank; ++axis) {
        const int old = axis - added;
        if (old >= 0 && x->extents[old] == extents[axis])
            strides[axis] = x->strides[old];
        else if (old < 0 || x->extents[old] == 1)
            strides[axis] = 0;
        else
            return false;
    }
    return added >= 0;
}

static uni20_status broadcast(uni20_tensor *x, int rank, const int64_t *extents)
{
    int64_t size = 0, strides[UNI20_MAX_RANK];
    const uni20_status status = new_shape_check(&size, x, rank, extents);
    if (status)
        return status;
    if (!find_broadcast_strides(strides, x, rank, extents))
        return uni20__fail(UNI20_ERROR_SHAPE, "x has extents %s, which do not broadcast to %s",
                           UNI20__TUPLE(x->rank, x->extents), UNI20__TUPLE(rank, extents));
    set_axes(x, rank, extents, strides);
    return UNI20_OK;
}

uni20_tensor uni20_broadcast(uni20_tensor x, int rank, const int64_t *extents)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, broadcast(&x, rank, extents));
    return x;
}

/* From the fastest axis on, each new axis is cut from a run of `left` evenly spaced elements. Old
 * axes join the run until the new one divides it. The sizes are equal and not zero, so old axes
 * never run out. */
static bool find_reshape_strides(int64_t *strides, const uni20_tensor *x, int rank,
                                 const int64_t *extents, uni20_order order)
{
    int64_t left = 1, step = 1;
    int joined = 0;
    for (int i = 0; i < rank; ++i) {
        const int axis = uni20__axis_by_speed(i, rank, order);
        while (left % extents[axis] != 0) {
            const int old = uni20__axis_by_speed(joined++, x->rank, order);
            if (x->extents[old] == 1)
                continue;
            if (left == 1)
                step = x->strides[old];
            else if (x->strides[old] != step * left)
                return false;
            left *= x->extents[old];
        }
        strides[axis] = step;
        step *= extents[axis];
        left /= extents[axis];
    }
    return true;
}

static uni20_status reshape(uni20_tensor *x, int rank, const int64_t *extents, uni20_order order)
{
    int64_t size = 0, old_size = 1, strides[UNI20_MAX_RANK];
    uni20_status status = new_shape_check(&size, x, rank, extents);
    if (!status)
        status = uni20__order_check(order);
    if (status)
        return status;
    for (int axis = 0; axis < x->rank; ++axis)
        old_size *= x->extents[axis];
    if (size != old_size)
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "x has %" PRId64 " elements, but extents %s hold %" PRId64, old_size,
                           UNI20__TUPLE(rank, extents), size);
    if (size == 0)
        uni20__dense_strides(strides, rank, extents, order);
    else if (!find_reshape_strides(strides, x, rank, extents, order))
        return uni20__fail(UNI20_ERROR_NEEDS_COPY,
                           "x, with extents %s and strides %s, must be copied to get extents %s",
                           UNI20__TUPLE(x->rank, x->extents), UNI20__TUPLE(x->rank, x->strides),
                           UNI20__TUPLE(rank, extents));
    set_axes(x, rank, extents, strides);
    return UNI20_OK;
}

uni20_tensor uni20_reshape(uni20_tensor x, int rank, const int64_t *extents, uni20_order order)
{
    if (uni20__view_begin(__func__, &x))
        uni20__view_end(&x, reshape(&x, rank, extents, order));
    return x;
}
