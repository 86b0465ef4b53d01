#include "tensor/check.h"

#include <inttypes.h>
#include <stdio.h>

#include "tensor/overlap.h"

/* An invalid view has no axes, so its message lives in the bytes of its extents. */
void uni20__view_invalidate(uni20_tensor *view, uni20_status status)
{
    *view = (uni20_tensor){.status = status};
    (void)snprintf((char *)view->extents, sizeof view->extents, "%s", uni20_last_error());
}

static uni20_status fail_invalid(const uni20_tensor *view, const char *role)
{
    return uni20__fail(view->status, "%s is an invalid view: %.*s", role, (int)sizeof view->extents,
                       (const char *)view->extents);
}

static uni20_status presence_check(const uni20_tensor *view, const char *role)
{
    if (view->status)
        return fail_invalid(view, role);
    if (view->buffer.id == 0)
        return uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s has no buffer", role);
    return UNI20_OK;
}

uni20_status uni20__descriptor_check(uni20__reach *reach, const uni20_tensor *view,
                                     const char *role)
{
    const uni20_status status = presence_check(view, role);
    return status ? status : uni20__layout_check(reach, view, role);
}

uni20_status uni20__owner_check(const uni20_tensor *tensor)
{
    const uni20_status status = presence_check(tensor, "tensor");
    if (!status && !tensor->owner)
        return uni20__fail(UNI20_ERROR_NOT_OWNER, "tensor is a view, and does not own its storage");
    return status;
}

static uni20_status fit_check(const uni20__reach *reach, const uni20_tensor *view,
                              const uni20__buffer_facts *buffer, const char *role)
{
    const int64_t element_size = uni20__dtype_size(view->dtype);
    if (((uintptr_t)buffer->data & (uintptr_t)(element_size - 1)) != 0)
        return uni20__fail(UNI20_ERROR_MISALIGNED,
                           "%s has its buffer at %p, but %s needs a multiple of %" PRId64, role,
                           (void *)buffer->data, uni20_dtype_name(view->dtype), element_size);
    if (reach->begin < 0 || reach->end * element_size > buffer->bytes)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "%s reaches elements %" PRId64 " to %" PRId64
                           ", but its buffer holds %" PRId64 " of %s",
                           role, reach->begin, reach->end - 1, buffer->bytes / element_size,
                           uni20_dtype_name(view->dtype));
    return UNI20_OK;
}

uni20_status uni20__place(uni20__placed *placed, const uni20_tensor *view, uni20_dtype dtype,
                          const char *role)
{
    uni20__reach reach;
    uni20__buffer_facts buffer;
    uni20_status status = uni20__descriptor_check(&reach, view, role);
    if (!status)
        status = uni20__buffer_describe(&buffer, view->buffer, role);
    if (!status)
        status = fit_check(&reach, view, &buffer, role);
    if (status)
        return status;
    if (dtype != 0 && view->dtype != dtype)
        return uni20__fail(UNI20_ERROR_DTYPE, "%s has dtype %s, but %s is needed", role,
                           uni20_dtype_name(view->dtype), uni20_dtype_name(dtype));

    const int64_t element_size = uni20__dtype_size(view->dtype);
    *placed = (uni20__placed){
        .view = view,
        .role = role,
        .device = buffer.device,
        .data = reach.size > 0 ? buffer.data + view->offset * element_size : buffer.data,
        .size = reach.size,
        .begin = (uintptr_t)buffer.data + (uintptr_t)(reach.begin * element_size),
        .end = (uintptr_t)buffer.data + (uintptr_t)(reach.end * element_size),
        .read_only = buffer.read_only,
    };
    return UNI20_OK;
}

uni20_status uni20__place_output(uni20__placed *placed, const uni20_tensor *view, uni20_dtype dtype,
                                 const char *role)
{
    const uni20_status status = uni20__place(placed, view, dtype, role);
    if (status)
        return status;
    if (view->conjugate || view->read_only || placed->read_only)
        return uni20__fail(UNI20_ERROR_READ_ONLY, "%s is %s, and cannot be written", role,
                           view->conjugate ? "conjugated" : "read-only");
    const uni20__overlap overlap = placed->size > 1 ? uni20__self_overlap(view) : UNI20__DISJOINT;
    if (overlap != UNI20__DISJOINT)
        return uni20__fail(UNI20_ERROR_OVERLAP, "%s, with extents %s and strides %s, %s", role,
                           UNI20__TUPLE(view->rank, view->extents),
                           UNI20__TUPLE(view->rank, view->strides),
                           overlap == UNI20__OVERLAPPING
                               ? "overlaps itself"
                               : "is too intricate to show that it does not overlap itself");
    return UNI20_OK;
}
