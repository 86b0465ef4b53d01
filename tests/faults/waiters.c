#include "waiters.h"

#include <stdatomic.h>
#include <time.h>

#include <uni20/uni20.h>

#include "tests/support/fixture.h"

enum {
    FOR_COMPLETION,
    FOR_STREAM,
    FOR_DEVICE,
    FOR_LEASE,
    FOR_POOL,
    FOR_DOWNLOAD,
    WAITERS
};

typedef struct scene {
    uni20_device *device;
    uni20_stream *held, *other;
    uni20_completion *tail;
    uni20_tensor written, leased;
    void (*lose)(void);
    atomic_int started, woken;
} scene;

static uni20_status wait_as(int waiter, scene *s)
{
    static double value;
    uni20_access access;
    uni20_stream *taken;
    switch (waiter) {
    case FOR_COMPLETION:
        return uni20_completion_wait(s->tail, UNI20_FOREVER);
    case FOR_STREAM:
        return uni20_stream_synchronize(s->held);
    case FOR_DEVICE:
        return uni20_device_synchronize(s->device);
    case FOR_LEASE:
        return uni20_acquire_read_access_sync(&access, s->written);
    case FOR_POOL:
        return uni20_stream_take(&taken, s->device, UNI20_FOREVER);
    default:
        return uni20_download(s->other, &value, s->written);
    }
}

static void take_part(int index, void *shared)
{
    scene *s = shared;
    if (index < WAITERS) {
        ++s->started;
        CHECK_STATUS(wait_as(index, s), UNI20_ERROR_DEVICE_FAILED);
        ++s->woken;
        return;
    }
    /* The pause lets the others block. One that is late gets the same status. */
    do
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    while (s->started < WAITERS);
    CHECK_EQ(s->woken, 0);
    s->lose();
}

static void make_scene(scene *s, void (*hold)(uni20_stream *))
{
    double value = 0;
    CHECK_OK(uni20_device_set_stream_pool_size(s->device, 1));
    CHECK_OK(uni20_stream_try_take(&s->held, s->device));
    CHECK_OK(uni20_stream_create(&s->other, s->device));
    CHECK_OK(uni20_tensor_create(&s->written, s->held, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
    CHECK_OK(uni20_tensor_create(&s->leased, s->held, UNI20_F64, 0, NULL, UNI20_ROW_MAJOR));
    /* On a GPU, the first use of a kernel or a stream may wait for the work that is running. */
    CHECK_OK(uni20_fill(s->held, s->written, &value));
    CHECK_OK(uni20_download(s->other, &value, s->written));
    hold(s->held);
    CHECK_OK(uni20_fill(s->held, s->written, &value));
    CHECK_OK(uni20_completion_record(&s->tail, s->held));
}

void check_waiters_wake(uni20_device *device, void (*hold)(uni20_stream *), void (*lose)(void))
{
    scene s = {.device = device, .lose = lose};
    make_scene(&s, hold);
    uni20_access live;
    CHECK_OK(uni20_acquire_write_access_async(&live, s.leased, s.held));
    test_threads(WAITERS + 1, take_part, &s);

    CHECK_STATUS(uni20_completion_query(s.tail), UNI20_ERROR_DEVICE_FAILED);
    CHECK_STATUS(uni20_release(&live), UNI20_ERROR_DEVICE_FAILED);
    CHECK(!uni20_access_is_live(&live));
    uni20_completion_release(s.tail);
    CHECK_OK(uni20_tensor_destroy(&s.written));
    CHECK_OK(uni20_tensor_destroy(&s.leased));
    CHECK_OK(uni20_stream_destroy(s.other));
    CHECK_OK(uni20_stream_destroy(s.held));
}
