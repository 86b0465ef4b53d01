/* Scenarios with UNI20_TRACE set. A mark that cannot be made must not disturb the call. */
#include <stdlib.h>

#include "fault.h"
#include "sweep.h"

static void stop_tracing(void)
{
    unsetenv("UNI20_TRACE");
}

/* The first mark makes a table that the trace keeps until the program ends. */
static const char *while_tracing(void)
{
    setenv("UNI20_TRACE", "/dev/null", 1);
    tap_after_test(stop_tracing);
    busy_subject(HOME);
    world_destroy();
    heap_forget_blocks();
    return NULL;
}

SCENARIO_IF(while_tracing, uni20_device_open, traced)
{
    uni20_device **device = device_slot(HOME);
    uni20_status status =
        ATTEMPT(uni20_device_open(device, device_name_of(HOME)), .has_no_device = true);
    CHECK_OUTPUT(status, *device);
}

SCENARIO_IF(while_tracing, uni20_copy, traced)
{
    subject *y = busy_subject(HOME), *x = busy_subject(HOME);
    y->if_written = x->value;
    ATTEMPT(uni20_copy(main_stream(), y->tensor, x->tensor));
}
