#include "ops/common/staging.h"

#include "generated/map/map_operations.h"
#include "ops/map/map.h"
#include "tensor/tensor.h"

uni20_status uni20__submission_begin_pair(uni20__submission *submission, uni20__claim claims[2],
                                          uni20_stream *stream, const uni20__placed *written,
                                          const uni20__placed *read)
{
    int count = 0;
    if (written)
        claims[count++] = uni20__claim_of(written, true);
    if (read)
        claims[count++] = uni20__claim_of(read, false);
    return uni20__submission_begin(submission, stream, claims, count);
}

uni20_status uni20__take_turn(uni20_stream *stream, const uni20__placed *written,
                              const uni20__placed *read, uni20_completion **done)
{
    uni20__claim claims[2];
    uni20__submission submission;
    const uni20_status status =
        uni20__submission_begin_pair(&submission, claims, stream, written, read);
    return status ? status : uni20__submission_end(&submission, status, done);
}

uni20_status uni20__map_copy(const uni20__submission *submission, const uni20__placed *dst,
                             const uni20__placed *src)
{
    const uni20__map_job job = {.operation = &uni20__copy_operation, .tensors = {dst, src}};
    return uni20__map(submission, &job);
}

uni20_status uni20__temporary_create(uni20__temporary *temporary, uni20_stream *stream,
                                     const uni20__placed *like, const int64_t *strides)
{
    const uni20_tensor *view = like->view;
    uni20_tensor *tensor = &temporary->tensor;
    uni20_status status =
        uni20__tensor_create(tensor, stream, view->dtype, view->rank, view->extents, strides);
    if (status)
        return status;
    status = uni20__place(&temporary->placed, tensor, 0, "a temporary");
    if (status)
        (void)uni20__temporary_destroy(temporary, status);
    return status;
}

uni20_status uni20__temporary_destroy(uni20__temporary *temporary, uni20_status status)
{
    const uni20_status destroyed =
        uni20__buffer_destroy(temporary->tensor.buffer, UNI20__OWNED_BY_TENSOR);
    return status ? status : destroyed;
}
