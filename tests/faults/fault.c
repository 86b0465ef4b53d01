#include "fault.h"

#include <string.h>

static _Thread_local struct {
    fault_mode mode;
    int countdown;
    bool armed, paused;
    fault_log log;
} plan;

void fault_arm(fault_mode mode, int index)
{
    plan.mode = mode;
    plan.countdown = index;
    plan.armed = true;
}

void fault_disarm(void)
{
    plan.armed = false;
}

void fault_reset(void)
{
    memset(&plan, 0, sizeof plan);
}

bool fault_is_armed(void)
{
    return plan.armed;
}

void fault_pause(bool paused)
{
    plan.paused = paused;
}

static bool is_shortage(void)
{
    return plan.mode == FAULT_SHORTAGE || plan.mode == FAULT_FAMINE;
}

static bool strikes(fault_site site, const char *function)
{
    bool drivers_only = plan.mode == FAULT_STICKY || is_shortage();
    if (plan.paused || (drivers_only && site == SITE_HEAP))
        return false;
    if (!plan.log.first)
        return plan.armed && plan.countdown-- == 0;
    if (plan.mode == FAULT_SAME_CALL || plan.mode == FAULT_FAMINE)
        return plan.armed && strcmp(function, plan.log.first) == 0;
    return plan.mode == FAULT_STICKY || (plan.mode == FAULT_ALL_CALLS && plan.armed);
}

uni20_status fault_at(fault_site site, const char *function)
{
    if (!strikes(site, function)) {
        /* Work that was refused for lack of memory may be tried again. */
        if (plan.mode == FAULT_SHORTAGE && plan.armed && plan.log.first &&
            strcmp(function, plan.log.first) == 0)
            plan.log.work_was_refused = false;
        return UNI20_OK;
    }
    uni20_status status =
        plan.mode == FAULT_STICKY ? UNI20_ERROR_DEVICE_FAILED : UNI20_ERROR_DRIVER;
    if (site == SITE_HEAP || is_shortage())
        status = UNI20_ERROR_OUT_OF_MEMORY;
    if (!plan.log.first)
        plan.log.first = function;
    plan.log.statuses |= 1U << status;
    plan.log.work_was_refused |= site == SITE_WORK;
    return status;
}

fault_log fault_history(void)
{
    return plan.log;
}

const char *fault_mode_name(fault_mode mode)
{
    static const char *const names[FAULT_MODES] = {
        "once",         "once for lack of memory", "from then on for lack of memory",
        "from then on", "with all that follows",   "as a sticky error"};
    return names[mode];
}
