/* What is at an address, and whether a device may use it. */
#include <inttypes.h>

#include "base/sized.h"
#include "core/memory/storage.h"
#include "driver/cuda/cuda_memory.h"

uni20_status uni20_pointer_type_of(uni20_memory_type *type, const void *address)
{
    uni20_pointer pointer;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__cuda_inspect_pointer(&pointer, address)))
        return status;
    if (!type)
        return uni20__fail_null("type");
    *type = pointer.type;
    return UNI20_OK;
}

uni20_status uni20_pointer_context_of(struct CUctx_st **context, const void *address)
{
    uni20_pointer pointer;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__cuda_inspect_pointer(&pointer, address)))
        return status;
    if (!context)
        return uni20__fail_null("context");
    *context = pointer.context;
    return UNI20_OK;
}

uni20_status uni20_pointer_wrap(uni20_pointer *pointer, const void *address)
{
    uni20_pointer found;
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__cuda_inspect_pointer(&found, address)))
        return status;
    return uni20__sized_write(pointer, &found, sizeof found, "pointer");
}

static uni20_status check_within(const char *role, const void *data, int64_t bytes, uintptr_t start,
                                 uintptr_t end)
{
    if ((uintptr_t)bytes > end - (uintptr_t)data)
        return uni20__fail(UNI20_ERROR_OUT_OF_BOUNDS,
                           "%s needs %" PRId64 " bytes from %p on, which run past the end of its "
                           "allocation of %" PRIuPTR " bytes at %#" PRIxPTR,
                           role, bytes, data, end - start, start);
    return UNI20_OK;
}

/* Without concurrent access, a touch by the host crashes whenever any kernel is running. */
static uni20_status check_host_may_touch(const uni20_pointer *pointer, const char *role)
{
    bool shared = true;
    uni20_status status = UNI20_OK;
#if UNI20_WITH_CUDA
    if (pointer->type == UNI20_MEMORY_MANAGED)
        status = uni20__cuda_shares_managed(&shared, pointer->device < 0 ? 0 : pointer->device);
#endif
    if (!status && !shared)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "%s (%p) is managed memory, which the host cannot touch while a kernel "
                           "runs, since this system has no concurrent managed access; use it on "
                           "the GPU, or use pinned memory",
                           role, pointer->address);
    return status;
}

/* A lost GPU does not take the host device with it. */
static uni20_status inspect_for(uni20_pointer *pointer, uni20_device *device, const void *data)
{
    uni20_status status = uni20__cuda_inspect_pointer(pointer, data);
    if (status != UNI20_ERROR_DEVICE_FAILED || device->properties.kind == UNI20_DEVICE_CUDA)
        return uni20__device_note(device, status);
    *pointer = uni20__non_cuda_pointer(data);
    return UNI20_OK;
}

static uni20_status inspect_range(uni20_pointer *pointer, uni20_device *device, const char *role,
                                  const void *data, int64_t bytes)
{
    if ((uintptr_t)bytes > UINTPTR_MAX - (uintptr_t)data)
        return uni20__fail(UNI20_ERROR_OVERFLOW,
                           "%s's %" PRId64 " bytes at %p overflow the address space", role, bytes,
                           data);
    uni20_status status = inspect_for(pointer, device, data);
    if (!status && device->properties.kind == UNI20_DEVICE_HOST)
        status = check_host_may_touch(pointer, role);
    if (status || !pointer->range_bytes)
        return status;
    uintptr_t start = (uintptr_t)pointer->range_start;
    return check_within(role, data, bytes, start, start + (uintptr_t)pointer->range_bytes);
}

static bool is_gpu_only(const uni20_pointer *pointer)
{
    return pointer->type == UNI20_MEMORY_DEVICE || pointer->type == UNI20_MEMORY_ARRAY;
}

uni20_status uni20__device_range_check(uni20_device *device, const void *data, int64_t bytes)
{
    uni20_pointer pointer;
    uni20_status status = inspect_range(&pointer, device, "data", data, bytes);
    if (status)
        return status;
    bool cuda = device->properties.kind == UNI20_DEVICE_CUDA;
    if (is_gpu_only(&pointer) && (!cuda || pointer.device != device->properties.ordinal))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "data (%p) is cuda:%d's memory, not %s's",
                           data, pointer.device, device->name);
    if (cuda && pointer.device_alias != data)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "data (%p) is host memory that %s cannot address; upload it instead",
                           data, device->name);
    return UNI20_OK;
}

uni20_status uni20__host_array_check(bool *pinned, uni20_device *device, const void *array,
                                     int64_t bytes)
{
    uni20_pointer pointer;
    uni20_status status = inspect_range(&pointer, device, "array", array, bytes);
    if (status)
        return status;
    if (is_gpu_only(&pointer))
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE,
                           "array (%p) is cuda:%d's memory, not the host's; wrap it and copy",
                           array, pointer.device);
    /* The host device pins nothing, but keeps the rule, so that its programs run on a GPU. */
    uintptr_t start, end;
    bool ours = uni20__pinned_find(&start, &end, device->properties.kind, array);
    if (ours && (status = check_within("array", array, bytes, start, end)))
        return status;
    *pinned = ours || pointer.type == UNI20_MEMORY_HOST;
    return UNI20_OK;
}
