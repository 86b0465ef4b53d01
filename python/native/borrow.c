#include "borrow.h"

#include "core/memory/storage.h"
#include "tensor/layout.h"

static void count_buffers(uni20_device *device, int change)
{
    pthread_mutex_lock(&uni20__memory_lock);
    device->memory.buffers_live += change;
    pthread_mutex_unlock(&uni20__memory_lock);
}

uni20_status uni20__borrow(uni20_tensor *tensor, uni20_device *device, char *data)
{
    uni20__reach reach;
    uni20_status status = uni20__enter("uni20.borrow");
    if (status || (status = uni20__device_check(device)) ||
        (status = uni20__layout_check(&reach, tensor, "the array")))
        return status;
    if (!data && reach.size > 0)
        return uni20__fail_null("the array's data");
    uni20__buffer *made = uni20__buffer_new(NULL);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    const int64_t element_size = uni20__dtype_size(tensor->dtype);
    made->owner = UNI20__OWNED_BY_TENSOR;
    made->storage = (uni20__storage){.wrapped = true};
    made->facts = (uni20__buffer_facts){
        .device = device,
        .data = reach.size > 0 ? data + reach.begin * element_size : NULL,
        .bytes = (reach.end - reach.begin) * element_size,
        .element_size = element_size,
        .read_only = tensor->read_only,
        .tag = (int)tensor->dtype,
    };
    count_buffers(device, +1);
    tensor->buffer = uni20__buffer_publish(made);
    tensor->offset = -reach.begin;
    return UNI20_OK;
}

/* If a lease or a graph still keeps the buffer, the last of those buries it. */
void uni20__give_back(uni20_buffer buffer)
{
    uni20__buffer *found = uni20__buffer_lock(buffer);
    if (!found)
        return;
    found->destroyed = true;
    if (!uni20__buffer_unlock(found))
        return;
    uni20_device *device = found->facts.device;
    uni20__buffer_delete(found);
    count_buffers(device, -1);
}
