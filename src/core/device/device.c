/* A device's health, facts and counters. */
#include "core/device/device.h"

#include <stdio.h>

#include "base/clock.h"
#include "base/sized.h"
#include "core/lease/loan.h"
#include "core/memory/storage.h"
#include "core/stream/stream.h"

enum {
    WAIT_SLICE_NS = 100 * 1000 * 1000
};

uni20_status uni20__device_check_open(const uni20_device *device)
{
    if (!device)
        return uni20__fail_null("device");
    if (!device->opens)
        return uni20__fail(UNI20_ERROR_STALE, "the device has been closed");
    return UNI20_OK;
}

uni20_status uni20__device_check(const uni20_device *device)
{
    uni20_status status = uni20__device_check_open(device);
    return status ? status : uni20__device_health(device);
}

uni20_status uni20__device_report_failure(const uni20_device *device)
{
    return uni20__fail(UNI20_ERROR_DEVICE_FAILED, "%s has failed, first in %s", device->name,
                       device->failure);
}

void uni20__device_mark_failed(uni20_device *device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    if (!device->failed) {
        (void)snprintf(device->failure, sizeof device->failure, "%s", uni20_last_error());
        device->failed = true;
    }
    pthread_mutex_unlock(&lock);
}

uni20_status uni20__device_wait(uni20_device *device, uni20_status (*wait)(void *, void *, int64_t),
                                void *object, int64_t timeout_ns)
{
    uni20__timer timer = timeout_ns ? uni20__timer_start(timeout_ns) : (uni20__timer){0};
    for (int64_t left = timeout_ns;;) {
        uni20_status status = uni20__device_health(device);
        if (status)
            return status;
        int64_t slice = left < WAIT_SLICE_NS ? left : WAIT_SLICE_NS;
        status = uni20__device_note(device, wait(device->context, object, slice));
        if (device->traced && timeout_ns)
            uni20__trace_collect(true);
        if (status != UNI20_PENDING || left == 0)
            return status ? status : uni20__device_health(device);
        left = uni20__timer_left(&timer);
    }
}

const uni20_device_properties *uni20__device_properties(const uni20_device *device)
{
    return &device->properties;
}

uni20_status uni20__kernel_prepare(int *blocks, uni20_device *device, const uni20__launch *launch)
{
    return UNI20__DRIVE(device, kernel_prepare, blocks, launch);
}

const char *uni20_device_name(const uni20_device *device)
{
    return device ? device->name : "";
}

uni20_device_kind uni20_device_kind_of(const uni20_device *device)
{
    return device ? device->properties.kind : (uni20_device_kind)0;
}

uni20_status uni20_device_get_properties(uni20_device_properties *properties,
                                         const uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check_open(device)))
        return status;
    return uni20__sized_write(properties, &device->properties, sizeof *properties, "properties");
}

uni20_status uni20_device_get_counters(uni20_device_counters *counters, uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check_open(device)))
        return status;
    uni20__traffic traffic = uni20__streams_traffic(device);
    uni20__device_memory memory = uni20__storage_snapshot(device);
    uni20_device_counters found = {
        .waits_issued = traffic.waits_issued,
        .waits_skipped = traffic.waits_skipped,
        .events_recorded = traffic.events_recorded,
        .events_created = device->events_created,
        .events_live = device->events_live,
        .buffers_live = memory.buffers_live,
        .bytes_live = memory.bytes_live,
        .bytes_peak = memory.bytes_peak,
        .bytes_pending = memory.bytes_pending,
    };
    return uni20__sized_write(counters, &found, sizeof found, "counters");
}

uni20_status uni20_device_synchronize(uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    uni20__loans_end_overdue((uni20__loan_filter){.device = device});
    status = uni20__streams_synchronize(device);
    if (status)
        return status;
    uni20__graveyard_poll(device, INT64_MAX);
    uni20__graveyard_settle(device);
    return uni20__device_health(device);
}

uni20_status uni20_device_trim(uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    uni20__loans_end_overdue((uni20__loan_filter){.device = device});
    uni20__graveyard_poll(device, INT64_MAX);
    int64_t free_bytes;
    status = uni20__device_health(device);
    return status ? status : UNI20__DRIVE(device, memory_trim, &free_bytes);
}

uni20_status uni20_device_enable_peer_access(uni20_device *device, uni20_device *owner)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = uni20__device_check(device)))
        return status;
    if (!owner)
        return uni20__fail_null("owner");
    if ((status = uni20__device_check(owner)))
        return status;
    if (device->properties.kind != owner->properties.kind)
        return uni20__fail(UNI20_ERROR_WRONG_DEVICE, "%s and %s are of different kinds",
                           device->name, owner->name);
    return device == owner ? UNI20_OK : UNI20__DRIVE(device, device_enable_peer, owner->context);
}
