/* Holds the example's second collective back until the host submits the twentieth. A host that
 * waits in a step never gets there, and work that does not wait for the collective goes wrong. The
 * first step runs freely, since loading a kernel may wait for the GPU. */
#include <nccl.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    HELD_STEP = 2,
    LAST_STEP = 20
};

__typeof__(ncclAllGather) __real_ncclAllGather, __wrap_ncclAllGather;

static atomic_int step;

static void hold(void *unused)
{
    (void)unused;
    while (step < LAST_STEP)
        sched_yield();
}

ncclResult_t __wrap_ncclAllGather(const void *src, void *dst, size_t count, ncclDataType_t type,
                                  ncclComm_t communicator, cudaStream_t stream)
{
    if (++step == HELD_STEP && cudaLaunchHostFunc(stream, hold, NULL) != cudaSuccess)
        return ncclUnhandledCudaError;
    return __real_ncclAllGather(src, dst, count, type, communicator, stream);
}
