/* Page-locked host memory. */
#include <inttypes.h>

#include "base/memory.h"
#include "core/storage.h"

uni20_status uni20_pinned_allocate(void **memory, uni20_device *device, int64_t bytes)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    if (!memory)
        return uni20__fail_null("memory");
    if (bytes < 0)
        return uni20__fail(UNI20_ERROR_NEGATIVE_EXTENT, "bytes is %" PRId64 ", which is negative",
                           bytes);
    if (bytes == 0) {
        *memory = NULL;
        return UNI20_OK;
    }
    uni20_device_properties host;
    (void)uni20__host_driver.device_describe(&host, 0);
    if (bytes > host.memory_bytes)
        return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY,
                           "out of host memory: %" PRId64
                           " bytes are wanted, and there are %" PRId64,
                           bytes, host.memory_bytes);
    uni20__range *range = uni20__malloc(1, sizeof *range);
    if (!range)
        return UNI20_ERROR_OUT_OF_MEMORY;
    if ((status = UNI20__DRIVE(device, pinned_allocate, memory, (size_t)bytes))) {
        uni20__free(range);
        return status;
    }
    range->start = (uintptr_t)*memory;
    range->end = range->start + (uintptr_t)bytes;
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__range_insert(&device->memory.pinned, range);
    ++device->memory.pinned_live;
    pthread_mutex_unlock(&uni20__memory_lock);
    return UNI20_OK;
}

/* With the memory lock held. */
static uni20_status unlist(uni20__range **range, uni20_device *device, void *memory)
{
    uintptr_t start = (uintptr_t)memory;
    uni20__range *found = uni20__range_find(device->memory.pinned, start, start + 1);
    if (!found || found->start != start)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "memory (%p) is not a live pinned allocation of %s", memory,
                           device->name);
    if (uni20__storage_is_wrapped(found->start, found->end))
        return uni20__fail(UNI20_ERROR_IN_USE,
                           "memory (%p) is in use: a buffer wraps it, or that buffer's work is not "
                           "over",
                           memory);
    uni20__range_remove(&device->memory.pinned, found);
    --device->memory.pinned_live;
    *range = found;
    return UNI20_OK;
}

uni20_status uni20_pinned_free(uni20_device *device, void *memory)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check_open(device)) || !memory)
        return status;
    uni20__range *range = NULL;
    pthread_mutex_lock(&uni20__memory_lock);
    status = unlist(&range, device, memory);
    pthread_mutex_unlock(&uni20__memory_lock);
    if (status)
        return status;
    uni20__free(range);
    device->driver->pinned_free(device->context, memory);
    return UNI20_OK;
}
