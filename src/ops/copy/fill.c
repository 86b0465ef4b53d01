#include "ops/copy/fill.h"

#include <uni20/copy.h>

#include "generated/map/map_operations.h"
#include "ops/common/operand.h"
#include "ops/map/map.h"

uni20_status uni20__map_fill(const uni20__op *op, const uni20__placed *dst, const void *value)
{
    const uni20__map_job job = {
        .operation = &uni20__fill_operation, .tensors = {dst}, .scalars = value};
    return uni20__map(op, &job);
}

/* With no input to stage, a fill need not link the copy's kernels. */
static uni20_status fill(uni20__op *op, const uni20_tensor *dst, const void *value,
                         uni20_dtype dtype)
{
    uni20__placed placed;
    uni20_status status = uni20__operand_check(&placed, op->stream, dst, true, dtype, "dst");
    if (status)
        return status;
    if (!value)
        return uni20__fail_null("value");
    uni20__op_writes(op, &placed);
    status = uni20__op_lease(op);
    return status ? status : uni20__map_fill(op, &placed, value);
}

uni20_status uni20__fill(const char *call, uni20_stream *stream, const uni20_tensor *dst,
                         const void *value, uni20_dtype dtype)
{
    uni20__op op;
    const uni20_status status = uni20__op_begin(&op, call, stream);
    return uni20__op_end(&op, status ? status : fill(&op, dst, value, dtype));
}

uni20_status uni20_fill(uni20_stream *stream, uni20_tensor dst, const void *value)
{
    return uni20__fill(__func__, stream, &dst, value, 0);
}
