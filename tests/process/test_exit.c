/* A program may exit with anything alive, and may clean up from an atexit handler. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include <uni20/uni20.h>

#include "tests/support/process.h"
#include "tests/support/support.h"

static struct {
    uni20_device *device;
    uni20_stream *own, *pooled;
    uni20_tensor x, y;
    uni20_completion *completion;
    uni20_access access;
    void *pinned;
    bool on_gpu;
} live;

static void make_tensor(uni20_tensor *tensor)
{
    CHECK_OK(
        uni20_tensor_create(tensor, live.own, UNI20_F64, 1, (int64_t[]){1 << 16}, UNI20_ROW_MAJOR));
}

/* One object of each kind, work in flight, a live lease, and a destroyed buffer that waits. */
static void make_live_objects(const char *device_name)
{
    const double value = 5;
    uni20_tensor temporary = UNI20_EMPTY;
    CHECK_OK(uni20_device_open(&live.device, device_name));
    live.on_gpu = uni20_device_kind_of(live.device) == UNI20_DEVICE_CUDA;
    CHECK_OK(uni20_stream_create(&live.own, live.device));
    CHECK_OK(uni20_stream_try_take(&live.pooled, live.device));
    CHECK_OK(uni20_pinned_allocate(&live.pinned, live.device, 64));
    make_tensor(&live.x);
    make_tensor(&live.y);
    make_tensor(&temporary);
    for (int i = 0; i < 20; ++i) {
        CHECK_OK(uni20_fill(live.own, temporary, &value));
        CHECK_OK(uni20_copy(live.pooled, live.x, temporary));
    }
    CHECK_OK(uni20_tensor_destroy(&temporary));
    CHECK_OK(uni20_completion_record(&live.completion, live.pooled));
    CHECK_OK(uni20_acquire_write_access_async(&live.access, live.y, live.own));
}

static void leave_everything_alive(void)
{
    make_live_objects(test_device_name());
}

TEST(exiting_with_live_objects_and_work_does_not_crash)
{
    test_in_new_process(__func__, leave_everything_alive);
}

static void never_return(void *unused)
{
    (void)unused;
    for (;;)
        pause();
}

static atomic_int leases;

static void *lease_for_ever(void *unused)
{
    for (; !tap_failed(); ++leases)
        leased_read(live.own, live.x.buffer);
    return unused;
}

static void leave_threads_running(void)
{
    pthread_t thread;
    make_live_objects("host");
    CHECK_OK(uni20_stream_call(live.pooled, never_return, NULL));
    CHECK_EQ(pthread_create(&thread, NULL, lease_for_ever, NULL), 0);
    while (leases == 0 && !tap_failed())
        sched_yield();
}

TEST(exit_waits_neither_for_a_stuck_stream_nor_for_a_thread_in_the_library)
{
    test_in_new_process(__func__, leave_threads_running);
}

static bool cuda_may_be_gone;

/* Whether the call succeeded. Once CUDA has shut down it may fail instead. */
static bool check_at_exit(uni20_status status, const char *call)
{
    bool excused =
        cuda_may_be_gone && (status == UNI20_ERROR_DRIVER || status == UNI20_ERROR_DEVICE_FAILED);
    if (status != UNI20_OK && !excused)
        FAIL("%s gives %s", call, uni20_status_name(status));
    return status == UNI20_OK;
}

#define CHECK_AT_EXIT(call) check_at_exit(call, #call)

static void use_and_destroy_everything(void)
{
    static double values[1 << 16];
    CHECK_AT_EXIT(uni20_release(&live.access));
    CHECK_AT_EXIT(uni20_completion_wait(live.completion, UNI20_FOREVER));
    if (CHECK_AT_EXIT(uni20_download(live.own, values, live.x)))
        CHECK(values[0] == 5 && values[COUNT_OF(values) - 1] == 5);
    uni20_completion_release(live.completion);
    CHECK_AT_EXIT(uni20_tensor_destroy(&live.x));
    CHECK_AT_EXIT(uni20_tensor_destroy(&live.y));
    CHECK_AT_EXIT(uni20_pinned_free(live.device, live.pinned));
    CHECK_AT_EXIT(uni20_stream_destroy(live.own));
    CHECK_AT_EXIT(uni20_stream_destroy(live.pooled));
    CHECK_AT_EXIT(uni20_device_close(live.device));
    test_exit_if_failed();
}

static void register_handler_last(void)
{
    leave_everything_alive();
    CHECK_EQ(atexit(use_and_destroy_everything), 0);
}

TEST(an_atexit_handler_may_use_and_destroy_everything)
{
    test_in_new_process(__func__, register_handler_last);
}

/* Handlers run in reverse, so this one runs after CUDA's own. */
static void register_handler_first(void)
{
    CHECK_EQ(atexit(use_and_destroy_everything), 0);
    leave_everything_alive();
    cuda_may_be_gone = live.on_gpu;
}

TEST(a_handler_that_runs_after_cuda_has_shut_down_neither_crashes_nor_hangs)
{
    test_in_new_process(__func__, register_handler_first);
}
