#include "ops/common/operand.h"

#include <string.h>

#include "tensor/overlap.h"

uni20_status uni20__operand_check(uni20__placed *placed, const uni20_stream *stream,
                                  const uni20_tensor *view, bool written, uni20_dtype dtype,
                                  const char *role)
{
    const uni20_status status = written ? uni20__place_output(placed, view, dtype, role)
                                        : uni20__place(placed, view, dtype, role);
    const uni20_device *device = uni20_stream_device(stream);
    if (!status && placed->device != device)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "%s is on %s, but the stream is on %s", role,
                           uni20_device_name(placed->device), uni20_device_name(device));
    return status;
}

uni20_status uni20__matrix_check(const uni20__placed *placed)
{
    if (placed->view->rank != 2)
        return uni20__fail(UNI20_ERROR_RANK, "%s has rank %d, but must be a matrix", placed->role,
                           placed->view->rank);
    return UNI20_OK;
}

bool uni20__same_shape(const uni20_tensor *a, const uni20_tensor *b)
{
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; ++axis)
        same = a->extents[axis] == b->extents[axis];
    return same;
}

uni20_status uni20__precisions_match(uni20_dtype a, const char *a_role, uni20_dtype b,
                                     const char *b_role)
{
    if (a != b && uni20_dtype_real(a) != uni20_dtype_real(b))
        return uni20__fail(UNI20_ERROR_DTYPE,
                           "%s has dtype %s, but %s has %s; precisions must match, so convert one "
                           "with uni20_convert()",
                           a_role, uni20_dtype_name(a), b_role, uni20_dtype_name(b));
    return UNI20_OK;
}

uni20_status uni20__shapes_match(const uni20__placed *a, const uni20__placed *b)
{
    if (!uni20__same_shape(a->view, b->view))
        return uni20__fail(UNI20_ERROR_SHAPE, "%s has extents %s, but %s has %s", a->role,
                           UNI20__TUPLE(a->view->rank, a->view->extents), b->role,
                           UNI20__TUPLE(b->view->rank, b->view->extents));
    return UNI20_OK;
}

uni20_status uni20__operands_match(const uni20__placed *a, const uni20__placed *b)
{
    const uni20_status status =
        uni20__precisions_match(a->view->dtype, a->role, b->view->dtype, b->role);
    if (status)
        return status;
    if (a->view->dtype != b->view->dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but %s has %s", a->role,
                           uni20_dtype_name(a->view->dtype), b->role,
                           uni20_dtype_name(b->view->dtype));
    return uni20__shapes_match(a, b);
}

uni20_status uni20__broadcast_check(const uni20__placed *output, const uni20__placed *input)
{
    const uni20_tensor *to = output->view, *from = input->view;
    const int missing = to->rank - from->rank;
    bool fits = missing >= 0;
    for (int axis = 0; fits && axis < from->rank; ++axis)
        fits = from->extents[axis] == 1 || from->extents[axis] == to->extents[missing + axis];
    if (!fits)
        return uni20__fail(UNI20_ERROR_SHAPE,
                           "%s has extents %s, which do not broadcast to %s's %s", input->role,
                           UNI20__TUPLE(from->rank, from->extents), output->role,
                           UNI20__TUPLE(to->rank, to->extents));
    return UNI20_OK;
}

void uni20__element_set(void *element, uni20_dtype dtype, double re, double im)
{
    const float singles[] = {(float)re, (float)im};
    const double doubles[] = {re, im};
    /* Constant sizes make these plain stores. */
    if (dtype == UNI20_F32)
        memcpy(element, singles, sizeof *singles);
    else if (dtype == UNI20_C64)
        memcpy(element, singles, sizeof singles);
    else if (dtype == UNI20_F64)
        memcpy(element, doubles, sizeof *doubles);
    else
        memcpy(element, doubles, sizeof doubles);
}

uni20_status uni20__scalar_store(void *element, uni20_dtype dtype, const uni20_scalar *scalar,
                                 const char *name)
{
    if (scalar->im != 0 && !uni20_dtype_is_complex(dtype))
        return uni20__fail(UNI20_ERROR_DTYPE,
                           "%s has the imaginary part %g, but the operands have dtype %s", name,
                           scalar->im, uni20_dtype_name(dtype));
    uni20__element_set(element, dtype, scalar->re, scalar->im);
    return UNI20_OK;
}

uni20_status uni20__device_scalar_check(uni20__placed *placed, const uni20_stream *stream,
                                        const uni20_tensor *tensor, uni20_dtype dtype,
                                        const char *name)
{
    if (!tensor)
        return uni20__fail_null(name);
    const uni20_status status = uni20__operand_check(placed, stream, tensor, false, 0, name);
    if (!status && tensor->dtype != dtype && tensor->dtype != uni20_dtype_real(dtype))
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but the operands have %s", name,
                           uni20_dtype_name(tensor->dtype), uni20_dtype_name(dtype));
    return status;
}

uni20_status uni20__scalar_check(void *element, uni20__placed *placed, const uni20_stream *stream,
                                 const uni20_scalar *scalar, uni20_dtype dtype, const char *name)
{
    uni20_status status = uni20__scalar_store(element, dtype, scalar, name);
    if (status || !scalar->on_device)
        return status;
    status = uni20__device_scalar_check(placed, stream, scalar->tensor, dtype, name);
    if (!status && scalar->tensor->rank != 0)
        return uni20__fail(UNI20_ERROR_RANK, "%s has rank %d, but a scalar must have rank 0", name,
                           scalar->tensor->rank);
    return status;
}

bool uni20__needs_staging(const uni20__placed *output, const uni20__placed *input)
{
    const bool identical = output->data == input->data &&
                           output->view->dtype == input->view->dtype &&
                           uni20__same_shape(output->view, input->view) &&
                           uni20__has_strides(output->view, input->view->strides);
    return !identical && uni20__overlap_of(output, input) != UNI20__DISJOINT;
}
