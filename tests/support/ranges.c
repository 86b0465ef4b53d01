#include "ranges.h"

#include "core/device/device.h"
#include "fixture.h"

static const uni20__driver *real;
static uni20__driver wrapper;
static uni20__range_sink *watcher;
static int launches;

static uni20_status launch(void *context, void *stream, const uni20__launch *work)
{
    launches += watcher != NULL;
    if (watcher)
        work->list_ranges(work->plan, watcher);
    return real->launch(context, stream, work);
}

static void stop(void)
{
    watcher = NULL;
}

/* The wrapper stays on the device, since its completions may outlive the test. */
int watch_ranges(uni20__range_sink *sink)
{
    uni20_device *device = test_device();
    if (device->driver != &wrapper) {
        real = device->driver;
        wrapper = *real;
        wrapper.launch = launch;
        device->driver = &wrapper;
        tap_after_test(stop);
    }
    const int counted = launches;
    watcher = sink;
    launches = 0;
    return counted;
}
