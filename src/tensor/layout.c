#include "tensor/layout.h"

#include <inttypes.h>
#include <stdio.h>

const char *uni20__tuple_format(uni20__tuple *tuple, int count, const int64_t *values)
{
    const size_t longest_entry = sizeof ", -9223372036854775808, ...)";
    size_t used = 0;
    int i = 0;
    tuple->text[used++] = '(';
    for (; i < count && used + longest_entry <= sizeof tuple->text; ++i)
        used += (size_t)snprintf(tuple->text + used, sizeof tuple->text - used, "%s%" PRId64,
                                 i > 0 ? ", " : "", values[i]);
    (void)snprintf(tuple->text + used, sizeof tuple->text - used, i < count ? ", ...)" : ")");
    return tuple->text;
}

uni20_status uni20__order_check(uni20_order order)
{
    if (order != UNI20_ROW_MAJOR && order != UNI20_COLUMN_MAJOR)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "order is %d, neither UNI20_ROW_MAJOR nor UNI20_COLUMN_MAJOR",
                           (int)order);
    return UNI20_OK;
}

uni20_status uni20__shape_check(int64_t *size, int rank, const int64_t *extents,
                                int64_t element_size, const char *role)
{
    if (rank < 0 || rank > UNI20_MAX_RANK)
        return uni20__fail(UNI20_ERROR_RANK, "%s has rank %d, outside 0 to %d", role, rank,
                           UNI20_MAX_RANK);
    if (rank > 0 && !extents)
        return uni20__fail_null("extents");
    int64_t product = 1, bytes = 0;
    bool empty = false, overflow = false;
    for (int axis = 0; axis < rank; ++axis) {
        if (extents[axis] < 0)
            return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "%s has extent %" PRId64 " on axis %d",
                               role, extents[axis], axis);
        if (extents[axis] == 0)
            empty = true;
        else
            overflow |= __builtin_mul_overflow(product, extents[axis], &product);
    }
    if (overflow || __builtin_mul_overflow(product, element_size, &bytes))
        return uni20__fail(UNI20_ERROR_OVERFLOW, "%s has extents %s, whose size overflows 64 bits",
                           role, UNI20__TUPLE(rank, extents));
    *size = empty ? 0 : product;
    return UNI20_OK;
}

/* For a view with elements. False if a bound, or the distance between them, overflows as bytes. */
static bool find_reach(uni20__reach *reach, const uni20_tensor *view, int64_t element_size)
{
    int64_t begin = view->offset, end = 0, length = 0, bytes = 0;
    bool overflow = __builtin_add_overflow(begin, 1, &end);
    for (int axis = 0; axis < view->rank; ++axis) {
        overflow |= __builtin_mul_overflow(view->extents[axis] - 1, view->strides[axis], &length);
        if (length < 0)
            overflow |= __builtin_add_overflow(begin, length, &begin);
        else
            overflow |= __builtin_add_overflow(end, length, &end);
    }
    overflow |= __builtin_sub_overflow(end, begin, &length);
    overflow |= __builtin_mul_overflow(length, element_size, &bytes);
    overflow |= __builtin_mul_overflow(begin, element_size, &bytes);
    overflow |= __builtin_mul_overflow(end, element_size, &bytes);
    reach->begin = begin;
    reach->end = end;
    return !overflow;
}

static uni20_status dtype_check(uni20_dtype dtype, const char *role)
{
    if (uni20__dtype_size(dtype) == 0)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has the unknown dtype %d", role, (int)dtype);
    return UNI20_OK;
}

uni20_status uni20__layout_check(uni20__reach *reach, const uni20_tensor *view, const char *role)
{
    const int64_t element_size = uni20__dtype_size(view->dtype);
    *reach = (uni20__reach){0};
    uni20_status status = dtype_check(view->dtype, role);
    if (!status)
        status = uni20__shape_check(&reach->size, view->rank, view->extents, element_size, role);
    if (status || reach->size == 0 || find_reach(reach, view, element_size))
        return status;
    return uni20__fail(UNI20_ERROR_OVERFLOW,
                       "%s has offset %" PRId64 ", extents %s and strides %s, "
                       "whose reach overflows 64 bits",
                       role, view->offset, UNI20__TUPLE(view->rank, view->extents),
                       UNI20__TUPLE(view->rank, view->strides));
}

uni20_status uni20__layout_set(uni20__reach *reach, uni20_tensor *view, uni20_dtype dtype, int rank,
                               const int64_t *extents, const int64_t *strides)
{
    const uni20_status status = uni20__shape_check(&reach->size, rank, extents, 1, "the tensor");
    if (status)
        return status;
    if (rank > 0 && !strides)
        return uni20__fail_null("strides");
    view->dtype = dtype;
    view->rank = rank;
    for (int axis = 0; axis < rank; ++axis) {
        view->extents[axis] = extents[axis];
        view->strides[axis] = strides[axis];
    }
    return uni20__layout_check(reach, view, "the tensor");
}

void uni20__dense_strides(int64_t *strides, int rank, const int64_t *extents, uni20_order order)
{
    int64_t stride = 1;
    for (int i = 0; i < rank; ++i) {
        const int axis = uni20__axis_by_speed(i, rank, order);
        const int64_t extent = extents[axis];
        strides[axis] = stride;
        stride *= extent > 0 ? extent : 1;
    }
}

static uint64_t magnitude(int64_t stride)
{
    return stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
}

void uni20__packed_strides(int64_t *strides, const uni20_tensor *view)
{
    for (int axis = 0; axis < view->rank; ++axis) {
        const uint64_t own = magnitude(view->strides[axis]);
        strides[axis] = 1;
        for (int other = 0; other < view->rank; ++other) {
            const uint64_t theirs = magnitude(view->strides[other]);
            if (theirs < own || (theirs == own && other > axis))
                strides[axis] *= view->extents[other];
        }
    }
}

bool uni20__has_strides(const uni20_tensor *view, const int64_t *strides)
{
    bool same = true;
    for (int axis = 0; axis < view->rank; ++axis) {
        if (view->extents[axis] == 0)
            return true;
        same &= view->extents[axis] == 1 || view->strides[axis] == strides[axis];
    }
    return same;
}

bool uni20__is_dense(const uni20_tensor *view, uni20_order order)
{
    int64_t strides[UNI20_MAX_RANK];
    uni20__dense_strides(strides, view->rank, view->extents, order);
    return uni20__has_strides(view, strides);
}
