/* A sticky error at the seam, while the work that threads wait for never finishes. */
#include "tests/support/seam.h"
#include "tests/support/support.h"
#include "waiters.h"

static uni20_stream *bystander;

static void hold(uni20_stream *stream)
{
    gate_shut(stream);
}

/* Waits for events go on succeeding, so the waiters can only learn of it from this thread. */
static void lose(void)
{
    seam_fail(SEAM_STREAM_SYNCHRONIZE, UNI20_ERROR_DEVICE_FAILED);
    seam_fail(SEAM_MEMORY_ALLOCATE, UNI20_ERROR_DEVICE_FAILED);
    uni20_buffer buffer;
    CHECK_STATUS(uni20_buffer_create(&buffer, bystander, TEST_BYTES, 1), UNI20_ERROR_DEVICE_FAILED);
}

TEST_IF(needs_seam, a_sticky_error_on_one_thread_wakes_every_waiter)
{
    bystander = test_stream();
    check_waiters_wake(test_device(), hold, lose);
}
