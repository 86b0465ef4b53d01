/* The CUDA driver of a build without CUDA: it has no devices, and knows no memory. */
#include "base/error.h"
#include "driver/driver.h"

/* NOLINTNEXTLINE(readability-non-const-parameter): the seam fixes the type. */
static uni20_status device_count(int *count)
{
    (void)count;
    return uni20__fail(UNI20_ERROR_NO_DEVICE, "this library was built without CUDA");
}

const uni20__driver uni20__cuda_driver = {.device_count = device_count};

uni20_status uni20__cuda_inspect_pointer(uni20_pointer *pointer, const void *address)
{
    *pointer = uni20__non_cuda_pointer(address);
    return UNI20_OK;
}
