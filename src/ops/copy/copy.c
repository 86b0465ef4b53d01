/* dst = src. */
#include <uni20/copy.h>

#include "ops/common/operand.h"
#include "ops/copy/copy_across.h"
#include "ops/map/elementwise.h"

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

static uni20_status copy(uni20__op *op, const uni20_tensor *dst, const uni20_tensor *src)
{
    uni20__placed to, from;
    uni20_status status = uni20__place_output(&to, dst, 0, "dst");
    if (status || (status = uni20__place(&from, src, 0, "src")) ||
        (status = uni20__operands_match(&to, &from)) ||
        (status = devices_check(op->stream, &to, &from)))
        return status;
    if (to.device != from.device)
        return uni20__copy_across(op->stream, &to, &from);
    const uni20__map_job job = {.operation = &uni20__copy_operation, .tensors = {&to, &from}};
    return uni20__elementwise(op, &job);
}

uni20_status uni20_copy(uni20_stream *stream, uni20_tensor dst, uni20_tensor src)
{
    uni20__op op;
    const uni20_status status = uni20__op_begin(&op, __func__, stream);
    return uni20__op_end(&op, status ? status : copy(&op, &dst, &src));
}
