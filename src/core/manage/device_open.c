/* Listing, opening and closing devices. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/environment.h"
#include "base/sized.h"
#include "core/device/name.h"
#include "core/memory/storage.h"

enum {
    MAX_ORDINALS = 64
};

static const char *const kind_names[] = {
    [UNI20_DEVICE_HOST] = "host", [UNI20_DEVICE_CUDA] = "cuda"};

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static uni20_device *open_devices[UNI20_DEVICE_CUDA + 1][MAX_ORDINALS];

static uni20_status check_kind(uni20_device_kind kind)
{
    if (kind != UNI20_DEVICE_HOST && kind != UNI20_DEVICE_CUDA)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT, "kind %d is neither host nor CUDA",
                           (int)kind);
    return UNI20_OK;
}

static uni20_status check_exists(uni20_device_kind kind, long ordinal)
{
    int count = 0;
    uni20_status status = uni20__drivers[kind]->device_count(&count);
    if (!status && (ordinal < 0 || ordinal >= count || ordinal >= MAX_ORDINALS))
        return uni20__fail(UNI20_ERROR_NO_DEVICE, "there is no %s:%ld; the last is %s:%d",
                           kind_names[kind], ordinal, kind_names[kind], count - 1);
    return status;
}

uni20_status uni20_device_count(int *count, uni20_device_kind kind)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = check_kind(kind)))
        return status;
    if (!count)
        return uni20__fail_null("count");
    int found = 0;
    status = uni20__drivers[kind]->device_count(&found);
    if (status && status != UNI20_ERROR_NO_DEVICE)
        return status;
    *count = found;
    return UNI20_OK;
}

uni20_status uni20_device_describe(uni20_device_properties *properties, uni20_device_kind kind,
                                   int ordinal)
{
    uni20_status status = uni20__enter(__func__);
    if (status || (status = check_kind(kind)) || (status = check_exists(kind, ordinal)))
        return status;
    uni20_device_properties found;
    status = uni20__drivers[kind]->device_describe(&found, ordinal);
    return status ? status : uni20__sized_write(properties, &found, sizeof found, "properties");
}

static uni20_status start_device(uni20_device **device, uni20_device_kind kind, int ordinal)
{
    const uni20__driver *driver = uni20__drivers[kind];
    uni20_device_properties properties;
    uni20_status status = driver->device_describe(&properties, ordinal);
    if (status)
        return status;
    uni20_device *made = uni20__device_new();
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    if ((status = driver->device_open(&made->context, ordinal))) {
        uni20__device_release(made);
        return status;
    }
    made->driver = driver;
    made->ease_shortage = uni20__storage_ease_shortage;
    made->properties = properties;
    made->poison = uni20__switched_on("UNI20_POISON");
    made->pool_size = 8;
    (void)snprintf(made->name, sizeof made->name, "%s:%d", kind_names[kind], ordinal);
    if ((status = uni20__trace_attach(made))) {
        driver->device_close(made->context);
        uni20__device_release(made);
        return status;
    }
    *device = made;
    return UNI20_OK;
}

static uni20_status open_device(uni20_device **device, uni20_device_kind kind, long ordinal)
{
    uni20_status status = check_exists(kind, ordinal);
    if (status)
        return status;
    pthread_mutex_lock(&open_lock);
    uni20_device **entry = &open_devices[kind][ordinal];
    status = *entry ? uni20__device_health(*entry) : start_device(entry, kind, (int)ordinal);
    if (!status) {
        ++(*entry)->opens;
        *device = *entry;
    }
    pthread_mutex_unlock(&open_lock);
    return status;
}

/* Whether the name is the kind's, alone or with ":N". */
static bool parse_name(long *ordinal, const char *name, uni20_device_kind kind)
{
    size_t length = strlen(kind_names[kind]);
    if (strncmp(name, kind_names[kind], length) != 0)
        return false;
    const char *rest = name + length;
    *ordinal = 0;
    if (!*rest)
        return true;
    if (rest[0] != ':' || rest[1] < '0' || rest[1] > '9')
        return false;
    char *end;
    *ordinal = strtol(rest + 1, &end, 10);
    return !*end;
}

uni20_status uni20_device_open(uni20_device **device, const char *name)
{
    uni20_status status = uni20__enter(__func__);
    if (status)
        return status;
    if (!device)
        return uni20__fail_null("device");
    const char *source = name ? "name" : "UNI20_DEVICE";
    if (!name && (!(name = getenv("UNI20_DEVICE")) || !*name))
        name = "cuda";
    if (strcmp(name, "auto") == 0) {
        status = open_device(device, UNI20_DEVICE_CUDA, 0);
        return status == UNI20_ERROR_NO_DEVICE ? open_device(device, UNI20_DEVICE_HOST, 0) : status;
    }
    long ordinal;
    if (parse_name(&ordinal, name, UNI20_DEVICE_CUDA))
        return open_device(device, UNI20_DEVICE_CUDA, ordinal);
    if (parse_name(&ordinal, name, UNI20_DEVICE_HOST))
        return open_device(device, UNI20_DEVICE_HOST, ordinal);
    return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                       "%s is \"%.64s\", not cuda, cuda:N, host, host:N or auto", source,
                       uni20__printable(name).text);
}

static uni20_status check_unused(uni20_device *device)
{
    int streams = uni20__streams_in_use(device);
    uni20__device_memory memory = uni20__storage_snapshot(device);
    /* A deleter that has yet to run may be what frees the pinned memory. */
    bool pinned = memory.pinned_live && !memory.wrapped.count && !memory.being_freed;
    if (streams || memory.buffers_live || pinned)
        return uni20__fail(UNI20_ERROR_IN_USE,
                           "%s is still in use: %d streams, %" PRId64 " buffers and %" PRId64
                           " pinned allocations are alive or leased",
                           device->name, streams, memory.buffers_live, memory.pinned_live);
    return UNI20_OK;
}

static bool is_drained(uni20_device *device)
{
    uni20__device_memory memory = uni20__storage_snapshot(device);
    return !memory.allocated.count && !memory.wrapped.count && !memory.being_freed &&
           !uni20__streams_exist(device);
}

/* With open_lock held. UNI20_PENDING if there is work to wait for first. */
static uni20_status try_close(uni20_device *device)
{
    uni20_status status = uni20__device_check_open(device);
    if (status)
        return status;
    if (device->opens > 1) {
        --device->opens;
        return UNI20_OK;
    }
    if ((status = check_unused(device)))
        return status;
    if (!is_drained(device))
        return UNI20_PENDING;
    device->opens = 0;
    open_devices[device->properties.kind][device->properties.ordinal] = NULL;
    status = device->traced ? uni20__trace_detach(device) : UNI20_OK;
    uni20__attachments_drop(device);
    device->driver->device_close(device->context);
    uni20__device_release(device);
    return status;
}

uni20_status uni20_device_close(uni20_device *device)
{
    uni20_status status = uni20__enter(__func__);
    if (status || !device || (status = uni20__device_check_open(device)))
        return status;
    uni20__loans_end_overdue((uni20__loan_filter){.device = device});
    uni20__graveyard_poll(device, INT64_MAX);
    for (;;) {
        pthread_mutex_lock(&open_lock);
        status = try_close(device);
        pthread_mutex_unlock(&open_lock);
        if (status != UNI20_PENDING)
            return status;
        /* Without the lock: this blocks, and runs deleters. */
        uni20__streams_drain(device);
        uni20__graveyard_drain(device);
    }
}
