/* A CUDA that does not start. The library starts it once for good, so only the last test may. */
#include <uni20/uni20.h>

#include "fake_cuda.h"
#include "tests/support/tap.h"

static void check_no_gpu(int error, const char *reason)
{
    fake.start_error = error;
    int count = -1;
    uni20_device *device = NULL;
    CHECK_OK(uni20_device_count(&count, UNI20_DEVICE_CUDA));
    CHECK_EQ(count, 0);
    CHECK_FAILS(uni20_device_open(&device, "cuda"), UNI20_ERROR_NO_DEVICE, reason);
    CHECK_OK(uni20_device_open(&device, "auto"));
    CHECK_STR(uni20_device_name(device), "host:0");
    CHECK_OK(uni20_device_close(device));
    CHECK_EQ(fake.last_error, 0);
    fake.start_error = 0;
}

TEST(with_no_driver_cuda_is_refused_and_auto_is_the_host)
{
    check_no_gpu(cudaErrorInsufficientDriver, "the NVIDIA driver is missing");
}

TEST(with_no_gpu_cuda_is_refused_and_auto_is_the_host)
{
    check_no_gpu(cudaErrorNoDevice, "cudaErrorNoDevice");
}

TEST(a_driver_that_lacks_a_call_is_refused_by_that_name)
{
    uni20_device *device = NULL;
    fake.missing_entry = "cuEventQuery";
    CHECK_FAILS(uni20_device_open(&device, "cuda"), UNI20_ERROR_DRIVER, "has no cuEventQuery");
    CHECK_PTR(device, NULL);
    fake.missing_entry = NULL;
}

TEST(a_start_that_fails_at_any_call_leaves_nothing_and_can_be_tried_again)
{
    uni20_device *device = NULL;
    int site = 0;
    for (; !device && !tap_failed(); ++site) {
        CHECK_EQ(fake_objects_live(), 0);
        fault_arm(FAULT_ONCE, site);
        uni20_status status = uni20_device_open(&device, "cuda:1");
        CHECK(status == (device ? UNI20_OK : UNI20_ERROR_DRIVER));
        CHECK(!fake.context && !fake.last_error);
        fault_reset();
    }
    CHECK(site > 10);
    CHECK_OK(uni20_device_close(device));
    CHECK_EQ(fake.retains[0], 0);
    CHECK_EQ(fake.retains[1], 1);
}
