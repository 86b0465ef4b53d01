#include "ops/staging.h"

#include "tensor/tensor.h"

static uni20__claim claim_of(const uni20__placed *placed, bool write)
{
    return (uni20__claim){.handle = placed->view->buffer, .write = write, .role = placed->role};
}

static uni20_status submit(uni20_stream *stream, const uni20__placed *to, const uni20__placed *from,
                           void *array, int64_t bytes, uni20_completion **done)
{
    uni20__claim claims[2];
    int count = 0;
    if (to)
        claims[count++] = claim_of(to, true);
    if (from)
        claims[count++] = claim_of(from, false);
    uni20__submission submission;
    uni20_status status = uni20__submission_begin(&submission, stream, claims, count);
    if (status != UNI20_OK)
        return status;
    if (bytes > 0)
        status = uni20__submit_copy(&submission, to ? to->data : array, to ? to->device : NULL,
                                    from ? from->data : array, from ? from->device : NULL, bytes);
    return uni20__submission_end(&submission, status, done);
}

uni20_status uni20__touch(uni20_stream *stream, const uni20__placed *written,
                          const uni20__placed *read, uni20_completion **done)
{
    return submit(stream, written, read, NULL, 0, done);
}

uni20_status uni20__copy_memory(uni20_stream *stream, const uni20__placed *to,
                                const uni20__placed *from, void *array, uni20_completion **done)
{
    return submit(stream, to, from, array, uni20__placed_bytes(to ? to : from), done);
}

uni20_status uni20__copy_elements(uni20_stream *stream, const uni20__placed *to,
                                  const uni20__placed *from)
{
    const uni20__operand dst = uni20__operand_of(to), src = uni20__operand_of(from);
    return uni20__map_copy(stream, &dst, &src);
}

uni20_status uni20__temporary_create(uni20__temporary *temporary, uni20_stream *stream,
                                     const uni20__placed *like, const int64_t *strides)
{
    const uni20_tensor *view = like->view;
    uni20_tensor *tensor = &temporary->tensor;
    uni20_status status =
        uni20__tensor_create(tensor, stream, view->dtype, view->rank, view->extents, strides);
    if (status != UNI20_OK)
        return status;
    status = uni20__place(&temporary->placed, tensor, 0, "a temporary");
    if (status != UNI20_OK)
        (void)uni20__temporary_destroy(temporary, status);
    return status;
}

uni20_status uni20__temporary_destroy(uni20__temporary *temporary, uni20_status status)
{
    const uni20_status destroyed =
        uni20__buffer_destroy(temporary->tensor.buffer, UNI20__OWNED_BY_TENSOR);
    return status == UNI20_OK ? destroyed : status;
}
