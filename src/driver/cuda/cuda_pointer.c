/* What the CUDA driver knows about an address. */
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "driver/cuda/cuda_api.h"
#include "driver/driver.h"

static int is_libcuda(struct dl_phdr_info *library, size_t size, void *unused)
{
    (void)size, (void)unused;
    return library->dlpi_name && strstr(library->dlpi_name, "libcuda.so");
}

/* Starting CUDA takes a second and spoils fork, and a process that has not loaded the driver can
 * have no CUDA memory. */
static bool driver_is_loaded(void)
{
    static atomic_bool loaded;
    if (!loaded && (uni20__cuda_is_started() || dl_iterate_phdr(is_libcuda, NULL)))
        loaded = true;
    return loaded;
}

/* Asking must not create a context, so an inactive one gives NULL. */
static uni20_status find_primary_context(CUcontext *context, int device)
{
    unsigned flags = 0;
    int active = 0;
    uni20_status status = UNI20__CU(primary_state, device, &flags, &active);
    if (status || !active)
        return status;
    status = UNI20__CU(primary_retain, context, device);
    return status ? status : UNI20__CU(primary_release, device);
}

/* The driver gives this alias only for the current context, and the thread may have none. */
static uni20_status find_device_alias(uni20_pointer *pointer)
{
    CUcontext before = NULL;
    uni20_status status = UNI20__CU(context_get, &before);
    if (!status && !before)
        status = UNI20__CU(context_set, pointer->context);
    if (status)
        return status;
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_DEVICE_POINTER;
    void *output = &pointer->device_alias;
    status = UNI20__CU(pointer_attributes, 1, &attribute, &output, (CUdeviceptr)pointer->address);
    if (!before)
        (void)uni20__cu.context_set(NULL);
    return status;
}

static uni20_memory_type type_from(unsigned driver_type, bool managed)
{
    if (managed || driver_type == CU_MEMORYTYPE_UNIFIED)
        return UNI20_MEMORY_MANAGED;
    if (driver_type == CU_MEMORYTYPE_HOST)
        return UNI20_MEMORY_HOST;
    if (driver_type == CU_MEMORYTYPE_DEVICE)
        return UNI20_MEMORY_DEVICE;
    return driver_type == CU_MEMORYTYPE_ARRAY ? UNI20_MEMORY_ARRAY : UNI20_MEMORY_NON_CUDA;
}

static uni20_status ask_driver(uni20_pointer *pointer)
{
    unsigned type = 0;
    unsigned managed = 0;
    size_t range_bytes = 0;
    uni20_pointer found = {.address = pointer->address};
    CUpointer_attribute attributes[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_CONTEXT,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,   CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    void *outputs[] = {&type,          &managed,          &found.device,
                       &found.context, &found.host_alias, &found.range_start,
                       &range_bytes};
    uni20_status status = UNI20__CU(pointer_attributes, sizeof outputs / sizeof *outputs,
                                    attributes, outputs, (CUdeviceptr)found.address);
    found.type = type_from(type, managed);
    if (status || found.type == UNI20_MEMORY_NON_CUDA)
        return status;

    found.range_bytes = (int64_t)range_bytes;
    if (!found.context && found.device >= 0)
        status = find_primary_context(&found.context, found.device);
    if (found.type != UNI20_MEMORY_HOST)
        found.device_alias = (void *)found.address;
    else if (!status && found.context)
        status = find_device_alias(&found);
    if (!status)
        *pointer = found;
    return status;
}

uni20_status uni20__cuda_inspect_pointer(uni20_pointer *pointer, const void *address)
{
    uni20_pointer found = uni20__non_cuda_pointer(address);
    uni20_status status = UNI20_OK;
    if (address && driver_is_loaded()) {
        int devices;
        status = uni20__cuda_load(&devices);
        if (status == UNI20_ERROR_NO_DEVICE)
            status = UNI20_OK;
        else if (!status)
            status = ask_driver(&found);
    }
    if (!status)
        *pointer = found;
    return status;
}
