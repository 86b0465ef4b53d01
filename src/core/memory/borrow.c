/* Buffers over memory whose owner orders all the work on it. */
#include "core/memory/storage.h"

static void count_buffers(uni20_device *device, int change)
{
    pthread_mutex_lock(&uni20__memory_lock);
    device->memory.buffers_live += change;
    pthread_mutex_unlock(&uni20__memory_lock);
}

uni20_status uni20__buffer_borrow(uni20_buffer *buffer, const uni20__buffer_facts *facts)
{
    const uni20_status status = uni20__device_check(facts->device);
    if (status)
        return status;
    if (!facts->data && facts->bytes)
        return uni20__fail_null("data");
    uni20__buffer *made = uni20__buffer_new(NULL);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    made->owner = UNI20__OWNED_BY_TENSOR;
    made->facts = *facts;
    made->storage = (uni20__storage){.wrapped = true};
    count_buffers(facts->device, +1);
    *buffer = uni20__buffer_publish(made);
    return UNI20_OK;
}

/* If a lease or a graph still keeps the buffer, the last of those buries it. */
void uni20__buffer_give_back(uni20_buffer buffer)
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
