/* Page-locked host memory. */
#include <inttypes.h>

#include "base/memory.h"
#include "core/memory/storage.h"

typedef struct allocation {
    uni20__range range;
    const uni20_device *device;
} allocation;

/* Guarded by the memory lock. */
static uni20__range *allocations;

static allocation *find(const void *address)
{
    return (allocation *)uni20__range_find(allocations, (uintptr_t)address, (uintptr_t)address + 1,
                                           NULL);
}

bool uni20__pinned_find(uintptr_t *start, uintptr_t *end, uni20_device_kind kind,
                        const void *address)
{
    pthread_mutex_lock(&uni20__memory_lock);
    const allocation *found = find(address);
    bool usable = found && found->device->properties.kind == kind;
    if (usable) {
        *start = found->range.start;
        *end = found->range.end;
    }
    pthread_mutex_unlock(&uni20__memory_lock);
    return usable;
}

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
    allocation *made = uni20__malloc(1, sizeof *made);
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    if ((status = UNI20__DRIVE(device, pinned_allocate, memory, (size_t)bytes))) {
        uni20__free(made);
        return status;
    }
    uintptr_t start = (uintptr_t)*memory;
    *made = (allocation){{.start = start, .end = start + (uintptr_t)bytes}, device};
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__range_insert(&allocations, &made->range);
    ++device->memory.pinned_live;
    pthread_mutex_unlock(&uni20__memory_lock);
    return UNI20_OK;
}

/* With the memory lock held. */
static uni20_status unlist(allocation **freed, uni20_device *device, void *memory)
{
    allocation *found = find(memory);
    if (!found || found->range.start != (uintptr_t)memory || found->device != device)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "memory (%p) is not a live pinned allocation of %s", memory,
                           device->name);
    if (uni20__addresses_in_use(found->range.start, found->range.end))
        return uni20__fail(UNI20_ERROR_IN_USE,
                           "memory (%p) is in use: a buffer wraps it, or that buffer's work is not "
                           "over",
                           memory);
    uni20__range_remove(&allocations, &found->range);
    --device->memory.pinned_live;
    *freed = found;
    return UNI20_OK;
}

uni20_status uni20_pinned_free(uni20_device *device, void *memory)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check_open(device)) || !memory)
        return status;
    uni20__loan_filter inside = {0};
    if (uni20__pinned_find(&inside.start, &inside.end, device->properties.kind, memory))
        uni20__loans_end_overdue(inside);
    allocation *freed = NULL;
    pthread_mutex_lock(&uni20__memory_lock);
    status = unlist(&freed, device, memory);
    pthread_mutex_unlock(&uni20__memory_lock);
    if (status)
        return status;
    uni20__free(freed);
    device->driver->pinned_free(device->context, memory);
    return UNI20_OK;
}
