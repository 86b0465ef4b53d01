/* Whether a GPU can run this build. It is worked out from CUDA's rules of compatibility, since to
 * try a kernel would link one into every program, and wait for the GPU's running work. */
#include <stdio.h>

#include "base/error.h"
#include "driver/cuda/cuda_gpu.h"

/* Machine code also runs on later GPUs of the same major version. */
static bool has_machine_code(int capability)
{
    for (const int *each = uni20__cuda_architectures; *each; ++each)
        if (*each / 10 == capability / 10 && *each <= capability)
            return true;
    return false;
}

/* Leaves `obstacle` alone if there is none. PTX runs on any later GPU, but only a driver as new as
 * the toolkit can compile it. */
static void find_obstacle(char *obstacle, size_t size, const struct cudaDeviceProp *found,
                          int driver)
{
    const int capability = 10 * found->major + found->minor;
    if (!found->memoryPoolsSupported)
        (void)snprintf(
            obstacle, size,
            "it has no CUDA memory pools; on a virtual GPU, have unified memory enabled, "
            "and otherwise update the NVIDIA driver");
    else if (capability < uni20__cuda_architectures[0])
        (void)snprintf(obstacle, size,
                       "this build is for %d.%d and later; configure it with --with-cuda-arch=%d%s",
                       uni20__cuda_architectures[0] / 10, uni20__cuda_architectures[0] % 10,
                       capability, capability < 75 ? " and CUDA 12" : "");
    else if (!has_machine_code(capability) && driver / 10 < CUDART_VERSION / 10)
        (void)snprintf(obstacle, size,
                       "this build has only PTX for it, from CUDA %d.%d, and the NVIDIA driver "
                       "stops at %d.%d; update the driver, or configure with --with-cuda-arch=%d",
                       CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, driver / 1000,
                       driver % 1000 / 10, capability);
}

uni20_status uni20__cuda_check_fitness(int ordinal)
{
    struct cudaDeviceProp found;
    int driver = 0;
    char obstacle[200] = "";
    uni20_status status = UNI20__CUDA(cudaGetDeviceProperties, &found, ordinal);
    if (status || (status = UNI20__CUDA(cudaDriverGetVersion, &driver)))
        return status;
    find_obstacle(obstacle, sizeof obstacle, &found, driver);
    if (!obstacle[0])
        return UNI20_OK;
    return uni20__fail(UNI20_ERROR_NO_DEVICE,
                       "cuda:%d (%.64s, compute capability %d.%d) cannot be used: %s", ordinal,
                       found.name, found.major, found.minor, obstacle);
}
