/* Giving memory back when something cannot be allocated. */
#include "base/clock.h"
#include "core/memory/storage.h"
#include "driver/cuda/cuda_memory.h"

enum {
    /* A pool keeps about this much beyond its live buffers in any loop, since it grows in steps. */
    USUAL_SPARE_BYTES = 64 << 20
};

uni20_status uni20__storage_await_a_free(uni20_device *device, int64_t pending)
{
    uni20__timer timer = uni20__timer_start(UNI20_FOREVER);
    uni20_status status;
    do {
        uni20__timer_pause(&timer);
        uni20__graveyard_poll(device, INT64_MAX);
        bool stuck = uni20__graveyard_is_stuck(device);
        status = uni20__device_health(device);
        if (!status && stuck)
            return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY,
                               "%s is out of memory, and cannot wait for its destroyed buffers: %s",
                               device->name, uni20_last_error());
    } while (!status && uni20__storage_snapshot(device).bytes_pending == pending);
    return status;
}

/* Other threads may destroy buffers for ever, so without a size to go by, the tries are counted. */
static bool is_worth_waiting(const uni20__shortage *shortage)
{
    if (!shortage->pending_bytes)
        return false;
    return shortage->wanted ? shortage->free_bytes + shortage->pending_bytes >= shortage->wanted
                            : shortage->tries <= shortage->most_tries;
}

static uni20_status give_back(uni20__shortage *shortage, uni20_device *device)
{
    uni20_status status = UNI20_OK;
    if (shortage->tries && (status = uni20__storage_await_a_free(device, shortage->pending_bytes)))
        return status;
    uni20__graveyard_poll(device, INT64_MAX);
    /* Before the try, so that no free between the two is missed. */
    uni20__device_memory memory = uni20__storage_snapshot(device);
    shortage->pending_bytes = memory.bytes_pending;
    if (!shortage->tries++)
        shortage->most_tries = memory.allocated.count + memory.being_freed;
    return UNI20__DRIVE(device, memory_trim, &shortage->free_bytes);
}

bool uni20__storage_ease_shortage(uni20__shortage *shortage, uni20_device *device,
                                  uni20_status *status)
{
    if (shortage->tries && !is_worth_waiting(shortage))
        return false;
    uni20__graveyard_hold_deleters(!shortage->wanted);
    uni20_status eased = give_back(shortage, device);
    uni20__graveyard_hold_deleters(-!shortage->wanted);
    if (eased)
        *status = eased;
    return !eased;
}

/* Gives UNI20_ERROR_OUT_OF_MEMORY, with no message, if a GPU has less than `bytes` free. */
static uni20_status check_room(uni20_device *device, int64_t bytes)
{
    uni20_status status = UNI20_OK;
    int64_t free_bytes = bytes;
#if UNI20_WITH_CUDA
    if (device->properties.kind == UNI20_DEVICE_CUDA)
        status = uni20__cuda_free_bytes(device->context, &free_bytes);
#endif
    return free_bytes < bytes ? UNI20_ERROR_OUT_OF_MEMORY : uni20__device_note(device, status);
}

uni20_status uni20__shortage_prevent(uni20_device *device, int64_t bytes)
{
    uni20_status status;
    UNI20__RETRY_IF_SHORT(status, device, check_room(device, bytes));
    return uni20__device_health(device);
}

uni20_status uni20__shortage_watch(int64_t *roomy, uni20_device *device, int64_t bytes)
{
    uni20_status status = UNI20_OK;
    int64_t pool_bytes = 0;
#if UNI20_WITH_CUDA
    status = uni20__device_note(device, uni20__cuda_pool_bytes(device->context, &pool_bytes));
#endif
    /* Without the memory lock, which is global. */
    const int64_t live = __atomic_load_n(&device->memory.bytes_live, __ATOMIC_RELAXED);
    if (status || pool_bytes <= *roomy || pool_bytes - live <= USUAL_SPARE_BYTES)
        return status;
    if (check_room(device, bytes))
        return uni20__shortage_prevent(device, bytes);
    *roomy = pool_bytes;
    return UNI20_OK;
}
