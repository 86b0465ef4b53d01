/* The CUDA driver's timestamps, which are timed events. */
#include "base/clock.h"
#include "driver/cuda/cuda_gpu.h"

uni20_status uni20__cuda_stamp_record(void *context, void **stamp, void *stream)
{
    visit call;
    cudaEvent_t made = NULL;
    uni20_status status = enter_relaxed(&call, context);
    if (!status)
        status = UNI20__CUDA(cudaEventCreateWithFlags, &made, cudaEventDefault);
    if (!status && (status = UNI20__CU(event_record, made, stream)))
        ignore(cudaEventDestroy(made));
    if (!status)
        *stamp = made;
    return leave(&call, status);
}

uni20_status uni20__cuda_stamp_prepare(void *context)
{
    gpu *device = context;
    void *epoch = NULL;
    uni20_status status = uni20__cuda_stamp_record(device, &epoch, device->housekeeping);
    device->epoch = epoch;
    if (!status)
        status = uni20__cuda_driver.event_synchronize(device, epoch, INT64_MAX);
    device->epoch_ns = uni20__now();
    return status;
}

uni20_status uni20__cuda_stamp_read(void *context, int64_t *time_ns, void *stamp)
{
    gpu *device = context;
    uni20_status status = uni20__cuda_driver.event_synchronize(device, stamp, 0);
    if (status == UNI20_PENDING)
        return status;
    visit call;
    float milliseconds = 0;
    uni20_status entered = enter_relaxed(&call, device);
    if (!status && !(status = entered))
        status = UNI20__CUDA(cudaEventElapsedTime, &milliseconds, device->epoch, stamp);
    if (!status)
        *time_ns = device->epoch_ns + (int64_t)(1e6 * milliseconds);
    /* A float of milliseconds soon gets coarse, so the epoch keeps up with the stamps. */
    cudaEvent_t spent = stamp;
    if (!status && milliseconds > 100) {
        spent = device->epoch;
        device->epoch = stamp;
        device->epoch_ns = *time_ns;
    }
    ignore(cudaEventDestroy(spent));
    return leave(&call, status);
}
