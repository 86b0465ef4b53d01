#include "devices.h"

/* The library opens and closes devices under one lock, which guards these. */
static const uni20__driver *real;
static int real_ordinal, simulated_count, opens;
static void *real_context;

static uni20_status device_count(int *count)
{
    *count = simulated_count;
    return UNI20_OK;
}

static uni20_status device_describe(uni20_device_properties *properties, int ordinal)
{
    const uni20_status status = real->device_describe(properties, real_ordinal);
    if (!status)
        properties->ordinal = ordinal;
    return status;
}

static uni20_status device_open(void **context, int ordinal)
{
    (void)ordinal;
    const uni20_status status = opens ? UNI20_OK : real->device_open(&real_context, real_ordinal);
    if (!status) {
        ++opens;
        *context = real_context;
    }
    return status;
}

static void device_close(void *context)
{
    if (--opens == 0)
        real->device_close(context);
}

void simulate_devices(uni20__driver *wrapper, const uni20__driver *driver, int ordinal, int count)
{
    real = driver;
    real_ordinal = ordinal;
    simulated_count = count;
    wrapper->device_count = device_count;
    wrapper->device_describe = device_describe;
    wrapper->device_open = device_open;
    wrapper->device_close = device_close;
}
