#include "ops/fill.h"

#include <string.h>

#include <uni20/copy.h>

#include "ops/operand.h"

uni20_status uni20__fill(const char *call, uni20_stream *stream, const uni20_tensor *dst,
                         const void *value, uni20_dtype dtype)
{
    uni20__placed placed;
    uni20_status status = uni20__operation_begin(call, stream);
    if (status == UNI20_OK)
        status = uni20__operand_check(&placed, stream, dst, true, dtype, "dst");
    if (status != UNI20_OK)
        return status;
    if (!value)
        return uni20__fail_null("value");
    uni20_c128 aligned = {0};
    memcpy(&aligned, value, (size_t)uni20__dtype_size(dst->dtype));
    const uni20__operand operand = uni20__operand_of(&placed);
    return uni20__map_fill(stream, &operand, &aligned);
}

uni20_status uni20_fill(uni20_stream *stream, uni20_tensor dst, const void *value)
{
    return uni20__fill(__func__, stream, &dst, value, 0);
}
