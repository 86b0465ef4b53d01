#include "sweep.h"

#include <string.h>

#include "base/error.h"
#include "fault.h"
#include "faulty_driver.h"
#include "timeline.h"

static scenario *table;

static struct trial {
    const scenario *scenario;
    fault_mode mode;
    int site, attempts;
    uni20_status status;
} trial;

const scenario *sweep_table(void)
{
    return table;
}

void sweep_enter(scenario *entry, tap_test *test)
{
    entry->next = table;
    table = entry;
    tap_register(test);
}

static void run_hook(void (*hook)(void))
{
    if (hook)
        hook();
}

static bool device_is_gone(void)
{
    return trial.mode == FAULT_STICKY && fault_history().first;
}

static void check_no_race(const char *when, bool excused)
{
    const char *race = timeline_take_race();
    if (race && !excused)
        FAIL("%s, %s", when, race);
}

void attempt_begin(void)
{
    check_no_race("before the call", false);
    CHECK_OK(uni20__enter("no call"));
    uni20__set_message("this message is an old one");
    ++trial.attempts;
    run_hook(the_platform.before_attempt);
    fault_arm(trial.mode, trial.site);
}

/* A call may get round a fault, or meet it only once its work is done. If not, it reports the
 * fault, or the loss of the device. */
static void check_status(uni20_status status, manner how)
{
    fault_log log = fault_history();
    const char *call = trial.scenario->call;
    if (!log.first || how.never_fails)
        CHECK_STATUS(status, how.unfaulted);
    else if (status == how.unfaulted)
        CHECK(!log.work_was_refused);
    else if (!(log.statuses >> status & 1) && status != UNI20_ERROR_DEVICE_FAILED)
        FAIL("the call gives %s", uni20_status_name(status));
    if (status != how.unfaulted)
        CHECK(strncmp(uni20_last_error(), call, strlen(call)) == 0);
}

/* Beneath the seam, a wait and its fallback make some of the same calls. */
static bool blocks_every_way(void)
{
    bool lasts = trial.mode == FAULT_SAME_CALL || trial.mode == FAULT_FAMINE;
    return trial.mode == FAULT_STICKY || trial.mode == FAULT_ALL_CALLS ||
           (lasts && the_platform.is_fake);
}

static void check_health(uni20_status status, manner how)
{
    if (how.has_no_device || !world_is_open())
        return;
    if (trial.mode != FAULT_STICKY)
        CHECK_EQ(world_has_failed(), status == UNI20_ERROR_DEVICE_FAILED);
    /* CUDA's destroys have no status to tell of it; the next call does. */
    else if (status == UNI20_ERROR_DEVICE_FAILED || !the_platform.is_fake)
        CHECK_EQ(world_has_failed(), device_is_gone());
    if (world_has_failed() && !how.has_no_fallback && !blocks_every_way())
        FAIL("the device is given up, though there was a way round the fault");
}

uni20_status attempt_end(uni20_status status, manner how)
{
    fault_disarm();
    check_status(status, how);
    check_health(status, how);
    run_hook(the_platform.after_attempt);
    return trial.status = status;
}

static void check_nothing_is_left(void)
{
    driver_objects live = faulty_driver_objects();
    bool clean = CHECK_EQ(live.devices, 0) && CHECK_EQ(live.streams, 0) &&
                 CHECK_EQ(live.events, 0) && CHECK_EQ(live.allocations, 0) &&
                 CHECK_EQ(live.pinned, 0) && CHECK_EQ(live.graphs, 0) &&
                 CHECK_EQ(heap_blocks(), 0) && CHECK_EQ(heap_handles(), 0);
    if (!clean)
        tap_bail_out("%s leaks when %s fails %s, which would fail every later trial",
                     trial.scenario->call, fault_history().first, fault_mode_name(trial.mode));
}

/* Gives whether the call had that many sites. */
static bool run_trial(const scenario *entry, fault_mode mode, int site)
{
    trial = (struct trial){.scenario = entry, .mode = mode, .site = site};
    fault_reset();
    timeline_reset();
    entry->play();
    CHECK_EQ(trial.attempts, 1);
    /* A call that cannot wait in any way can only say so, and a close cannot even do that. */
    check_no_race("in the call", blocks_every_way() && (trial.status == UNI20_ERROR_DEVICE_FAILED ||
                                                        !world_is_open()));
    if (device_is_gone() || world_has_failed())
        world_check_refusals();
    else
        world_check_subjects(trial.status == UNI20_OK, mode == FAULT_ONCE);
    check_no_race("in later leases", false);
    world_destroy();
    check_no_race("in the last destroys", device_is_gone());
    check_nothing_is_left();
    run_hook(the_platform.after_trial);
    const char *struck = fault_history().first;
    if (tap_failed())
        tap_note("site %d, %s, failed %s; the call gave %s", site, struck ? struck : "none",
                 fault_mode_name(mode), uni20_status_name(trial.status));
    return struck;
}

const char *needs_linalg_kernels(void)
{
    return UNI20_WITH_LAPACK || !needs_cuda() ? NULL : "the host device was built without LAPACK";
}

void sweep(const scenario *entry, const char *(*obstacle)(void))
{
    static bool started;
    if (!started) {
        faulty_driver_install(the_platform.is_fake);
        world_start(the_platform.device_name(), !the_platform.is_fake);
    }
    started = true;
    timeline_reset();
    const char *reason = obstacle ? obstacle() : NULL;
    if (reason) {
        tap_skip(reason);
        return;
    }
    int faults = 0;
    for (int mode = 0; mode < FAULT_MODES; ++mode)
        for (int site = 0; !tap_failed() && run_trial(entry, (fault_mode)mode, site); ++site)
            ++faults;
    fault_reset();
    tap_note("%d faults", faults);
}
