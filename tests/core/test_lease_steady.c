/* What leases cost in steady state. */
#include <pthread.h>

#include <uni20/tensor_access.h>

#include "tests/support/heap.h"
#include "tests/support/seam.h"
#include "tests/support/support.h"

static _Thread_local int global_locks;

/* The linker sends the program's mutexes through here, and puts its globals between these two. */
extern char etext, end;
int __real_pthread_mutex_lock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex);

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    global_locks += (uintptr_t)mutex >= (uintptr_t)&etext && (uintptr_t)mutex < (uintptr_t)&end;
    return __real_pthread_mutex_lock(mutex);
}

typedef struct pipeline {
    uni20_stream *streams[3];
    uni20_buffer x, y;
} pipeline;

/* Leases of each kind, on each stream. */
static void lease_round(const pipeline *work)
{
    for (int i = 0; i < COUNT_OF(work->streams); ++i) {
        uni20_access x, y;
        const uni20_request requests[] = {uni20_request_buffer_write(&x, work->x),
                                          uni20_request_buffer_read(&y, work->y)};
        CHECK_OK(uni20_acquire_all_async(2, requests, work->streams[i]));
        CHECK_OK(uni20_release_all(2, requests));
        leased_read(work->streams[(i + 1) % COUNT_OF(work->streams)], work->x);
    }
}

static void drain(const pipeline *work)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, work->x));
    CHECK_OK(uni20_release(&access));
    CHECK_OK(uni20_device_synchronize(test_device()));
}

/* Behind a gate more work is pending at once than ever will be again, whatever the timing. */
static void warm_up(const pipeline *work)
{
    for (int pass = 0; pass < 4; ++pass) {
        gate *shut = gate_shut(work->streams[0]);
        for (int i = 0; i < 8; ++i)
            lease_round(work);
        gate_open(shut);
        drain(work);
    }
}

TEST_IF(needs_seam, steady_leases_allocate_nothing_create_no_event_and_run_no_callback)
{
    pipeline work = {
        {test_stream(), test_stream(), test_stream()}, test_buffer(1, 0), test_buffer(1, 0)};
    warm_up(&work);
    const int64_t allocations = heap_allocations();
    CHECK(allocations > 0);
    test_counted();
    seam_calls(SEAM_STREAM_CALL);
    for (int i = 0; i < 500; ++i) {
        lease_round(&work);
        drain(&work);
    }
    CHECK_EQ(heap_allocations(), allocations);
    CHECK_EQ(test_counted().events_created, 0);
    CHECK_EQ(seam_calls(SEAM_STREAM_CALL), 0);
}

TEST_IF(needs_seam, the_counters_agree_with_what_the_driver_was_asked)
{
    pipeline work = {
        {test_stream(), test_stream(), test_stream()}, test_buffer(1, 0), test_buffer(1, 0)};
    warm_up(&work);
    uni20_device_counters counters = test_counters();
    CHECK(counters.waits_issued > 0);
    CHECK_EQ(counters.waits_issued, seam_calls(SEAM_STREAM_WAIT));
    CHECK_EQ(counters.events_recorded, seam_calls(SEAM_EVENT_RECORD));
}

/* The CUDA runtime has global locks of its own. */
TEST_IF(needs_host, steady_leases_take_no_global_lock)
{
    pipeline work = {
        {test_stream(), test_stream(), test_stream()}, test_buffer(1, 0), test_buffer(1, 0)};
    warm_up(&work);
    CHECK(global_locks > 0);
    global_locks = 0;
    for (int i = 0; i < 500; ++i)
        lease_round(&work);
    CHECK_EQ(global_locks, 0);
}
