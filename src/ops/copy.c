/* dst = src. */
#include <uni20/copy.h>

#include "ops/copy_across.h"

/* The temporary lies as dst does, so only the first pass permutes. */
static uni20_status copy_staged(uni20_stream *stream, const uni20__placed *dst,
                                const uni20__placed *src)
{
    int64_t strides[UNI20_MAX_RANK];
    uni20__packed_strides(strides, dst->view);
    uni20__temporary staged;
    uni20_status status = uni20__touch(stream, dst, src, NULL);
    if (status == UNI20_OK)
        status = uni20__temporary_create(&staged, stream, dst, strides);
    if (status != UNI20_OK)
        return status;
    status = uni20__copy_elements(stream, &staged.placed, src);
    if (status == UNI20_OK)
        status = uni20__copy_elements(stream, dst, &staged.placed);
    return uni20__temporary_destroy(&staged, status);
}

static uni20_status devices_check(const uni20_stream *stream, const uni20__placed *dst,
                                  const uni20__placed *src)
{
    const uni20_device *device = uni20_stream_device(stream);
    if (device != dst->device && device != src->device)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "dst is on %s and src is on %s, but the stream is on %s",
                           uni20_device_name(dst->device), uni20_device_name(src->device),
                           uni20_device_name(device));
    return UNI20_OK;
}

uni20_status uni20_copy(uni20_stream *stream, uni20_tensor dst, uni20_tensor src)
{
    uni20__placed to, from;
    uni20_status status = uni20__operation_begin(__func__, stream);
    if (status == UNI20_OK)
        status = uni20__place_output(&to, &dst, 0, "dst");
    if (status == UNI20_OK)
        status = uni20__place(&from, &src, 0, "src");
    if (status == UNI20_OK)
        status = uni20__operands_match(&to, &from);
    if (status == UNI20_OK)
        status = devices_check(stream, &to, &from);
    if (status != UNI20_OK)
        return status;

    if (to.device != from.device)
        return uni20__copy_across(stream, &to, &from);
    if (uni20__needs_staging(&to, &from))
        return copy_staged(stream, &to, &from);
    return uni20__copy_elements(stream, &to, &from);
}
