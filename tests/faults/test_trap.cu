/* A real sticky error. It spoils CUDA for the process, so this program has no other test. */
#include <uni20/device.h>

#include "tests/support/cuda_checks.h"
#include "tests/support/fixture.h"
#include "waiters.h"

/* About ten seconds, so that the kernel ends even if the test does not get as far as its signal. */
#define LIMIT_CYCLES 20000000000LL

static int *signal_flag;

static __global__ void trap_on_signal(const volatile int *flag)
{
    const long long start = clock64();
    while (!*flag && clock64() - start < LIMIT_CYCLES)
        ;
    __trap();
}

static void hold(uni20_stream *stream)
{
    void *arguments[] = {&signal_flag};
    CHECK_CUDA(cudaLaunchKernel((const void *)trap_on_signal, 1, 1, arguments, 0,
                                uni20_stream_native(stream)));
}

static void lose(void)
{
    __atomic_store_n(signal_flag, 1, __ATOMIC_RELEASE);
}

/* The fixture would call CUDA after the trap. */
TEST(a_kernel_that_traps_wakes_every_waiter_and_all_can_be_destroyed)
{
    uni20_device *device = NULL;
    uni20_device_properties properties = {};
    properties.struct_size = sizeof properties;
    if (!CHECK_OK(uni20_device_open(&device, test_device_name())))
        return;
    CHECK_OK(uni20_device_get_properties(&properties, device));
    void *pinned = NULL;
    if (properties.kind != UNI20_DEVICE_CUDA) {
        tap_skip("the device is not a GPU");
    } else if (CHECK_OK(uni20_pinned_allocate(&pinned, device, sizeof *signal_flag))) {
        signal_flag = (int *)pinned;
        *signal_flag = 0;
        CHECK_CUDA(cudaSetDevice(properties.ordinal));
        check_waiters_wake(device, hold, lose);
    }
    CHECK_OK(uni20_pinned_free(device, pinned));
    CHECK_OK(uni20_device_close(device));
}
