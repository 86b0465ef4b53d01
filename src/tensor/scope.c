/* A scope is a list of the buffers of tensors. */
#include "base/memory.h"
#include "tensor/check.h"
#include "tensor/tensor.h"

struct uni20_scope {
    uni20_buffer *buffers;
    size_t count, room;
};

uni20_status uni20_scope_create(uni20_scope **scope)
{
    const uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!scope)
        return uni20__fail_null("scope");
    uni20_scope *made = uni20__calloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    *scope = made;
    return UNI20_OK;
}

uni20_status uni20__scope_reserve(uni20_scope *scope)
{
    if (scope->count < scope->room)
        return UNI20_OK;
    const size_t room = 2 * scope->room + 8;
    uni20_buffer *buffers = uni20__realloc(scope->buffers, room, sizeof *buffers);
    if (!buffers)
        return UNI20_ERROR_OUT_OF_MEMORY;
    scope->buffers = buffers;
    scope->room = room;
    return UNI20_OK;
}

void uni20__scope_take(uni20_scope *scope, uni20_tensor *tensor)
{
    scope->buffers[scope->count++] = tensor->buffer;
    tensor->owner = false;
}

uni20_status uni20_scope_adopt(uni20_scope *scope, uni20_tensor *tensor)
{
    uni20__placed placed;
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!scope || !tensor)
        return uni20__fail_null(scope ? "tensor" : "scope");
    if (!(status = uni20__place(&placed, tensor, 0, "tensor")) &&
        !(status = uni20__owner_check(tensor)) && !(status = uni20__scope_reserve(scope)))
        uni20__scope_take(scope, tensor);
    return status;
}

uni20_status uni20_scope_destroy(uni20_scope *scope)
{
    const uni20_status status = uni20__enter(__func__);
    if (status || !scope)
        return status;
    /* This fails only for a buffer that a copy of its former owner has destroyed already. */
    for (size_t i = 0; i < scope->count; ++i)
        (void)uni20__buffer_destroy(scope->buffers[i], UNI20__OWNED_BY_TENSOR);
    uni20__free(scope->buffers);
    uni20__free(scope);
    return UNI20_OK;
}
