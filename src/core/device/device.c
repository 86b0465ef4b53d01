/* A device's record, health and facts. */
#include "core/device/device.h"

#include <stdio.h>

#include "base/sized.h"

static uni20__table table = UNI20__TABLE(uni20_device);

/* Devices that are open, or that a completion keeps. */
static atomic_int devices_alive;

static void after_fork_in_child(void)
{
    if (devices_alive)
        uni20__mark_forked();
}

static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

uni20_device *uni20__device_new(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_fork);
    uni20_device *made = uni20__table_take(&table);
    if (!made)
        return NULL;
    UNI20__SLOT_CLEAR(made);
    made->references = 1;
    ++devices_alive;
    return made;
}

void uni20__device_release(uni20_device *device)
{
    if (atomic_fetch_sub(&device->references, 1) > 1)
        return;
    uni20__table_give_back(&table, &device->slot);
    --devices_alive;
}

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

const uni20_device_properties *uni20__device_properties(const uni20_device *device)
{
    return &device->properties;
}

uni20_status uni20__kernel_prepare(int *blocks, uni20_device *device, const uni20__launch *launch)
{
    uni20_status status;
    UNI20__DRIVE_OR_RETRY(status, device, kernel_prepare, blocks, launch);
    return status;
}

bool uni20__shortage_ease(uni20__shortage *shortage, uni20_device *device, uni20_status *status)
{
    return device->ease_shortage(shortage, device, status);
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
