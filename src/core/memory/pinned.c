/* Page-locked host memory. A free waits for the transfers that use it, and is put off while a graph
 * has some. */
#include <inttypes.h>

#include "base/memory.h"
#include "core/memory/storage.h"

typedef struct allocation {
    uni20__range range;
    void *data;
    uni20_device *device; /* retained: another device's graph may keep the memory past its close */
    uni20__ledger transfers;
    atomic_long references; /* one until it is freed, and one for each recorded transfer */
} allocation;

typedef struct uni20__pinned_use {
    allocation *memory;
    struct uni20__pinned_use *next;
} uni20__pinned_use;

/* The memory lock guards this set, the ledgers in it, and recordings' lists of uses. */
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
    UNI20__DRIVE_OR_RETRY(status, device, pinned_allocate, memory, (size_t)bytes);
    if (status) {
        uni20__free(made);
        return status;
    }
    uintptr_t start = (uintptr_t)*memory;
    *made = (allocation){
        {.start = start, .end = start + (uintptr_t)bytes}, *memory, device, .references = 1};
    uni20__ledger_init(&made->transfers);
    ++device->references;
    pthread_mutex_lock(&uni20__memory_lock);
    uni20__range_insert(&allocations, &made->range);
    ++device->memory.pinned_live;
    pthread_mutex_unlock(&uni20__memory_lock);
    return UNI20_OK;
}

static void let_go(allocation *memory)
{
    uni20_device *device = memory->device;
    if (--memory->references)
        return;
    device->driver->pinned_free(device->context, memory->data);
    uni20__free(memory);
    uni20__device_release(device);
}

uni20_status uni20__pinned_keep(uni20__recording *recording, const void *address)
{
    uni20__pinned_use *use = uni20__malloc(1, sizeof *use);
    if (!use)
        return UNI20_ERROR_OUT_OF_MEMORY;
    pthread_mutex_lock(&uni20__memory_lock);
    allocation *found = find(address);
    if (found) {
        ++found->references;
        *use = (uni20__pinned_use){found, recording->pinned};
        recording->pinned = use;
    }
    pthread_mutex_unlock(&uni20__memory_lock);
    if (!found)
        uni20__free(use);
    return UNI20_OK;
}

void uni20__pinned_let_go(uni20__pinned_use *uses)
{
    for (uni20__pinned_use *use; (use = uses);) {
        uses = use->next;
        let_go(use->memory);
        uni20__free(use);
    }
}

void uni20__pinned_note_transfer(const void *address, uni20_completion *done)
{
    pthread_mutex_lock(&uni20__memory_lock);
    allocation *found = find(address);
    const bool noted =
        !found || uni20__ledger_add(&found->transfers, (uni20__entry){.completion = done});
    pthread_mutex_unlock(&uni20__memory_lock);
    if (!noted)
        uni20__completion_outlast(done);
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
    for (int i = 0; i < freed->transfers.count; ++i)
        uni20__completion_outlast(freed->transfers.entries[i].completion);
    uni20__ledger_destroy(&freed->transfers);
    let_go(freed);
    return UNI20_OK;
}
