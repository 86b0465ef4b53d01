#include "ops/copy/fill.h"

#include <uni20/copy.h>

#include "generated/map/map_operations.h"
#include "ops/common/operand.h"
#include "ops/map/map.h"

uni20_status uni20__map_fill(const uni20__submission *submission, const uni20__placed *dst,
                             const void *value)
{
    const uni20__map_job job = {
        .operation = &uni20__fill_operation, .tensors = {dst}, .scalars = value};
    return uni20__map(submission, &job);
}

/* With no input to stage, a fill need not link the copy's kernels. */
static uni20_status submit(uni20_stream *stream, const uni20__placed *dst, const void *value)
{
    uni20__claim claim = uni20__claim_of(dst, true);
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, stream, &claim, 1);
    if (status)
        return status;
    status = uni20__map_fill(&submission, dst, value);
    return uni20__submission_end(&submission, status, NULL);
}

uni20_status uni20__fill(const char *call, uni20_stream *stream, const uni20_tensor *dst,
                         const void *value, uni20_dtype dtype)
{
    uni20__placed placed;
    uni20_status status = uni20__operation_begin(call, stream);
    if (!status)
        status = uni20__operand_check(&placed, stream, dst, true, dtype, "dst");
    if (status)
        return status;
    return value ? submit(stream, &placed, value) : uni20__fail_null("value");
}

uni20_status uni20_fill(uni20_stream *stream, uni20_tensor dst, const void *value)
{
    return uni20__fill(__func__, stream, &dst, value, 0);
}
