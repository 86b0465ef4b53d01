/* What leases cost in steady state. */
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <uni20/tensor_access.h>

#include "core/device/device.h"
#include "tests/support/heap.h"
#include "tests/support/process.h"
#include "tests/support/seam.h"
#include "tests/support/support.h"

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

/* A lock of any kind is taken by writing it, so the program's variables, which the linker puts
 * between these two symbols, are made read-only for a while. */
extern char data_start, end;
static void *volatile written_global;

static void protect_globals(int protection)
{
    const uintptr_t first = (uintptr_t)&data_start & -(uintptr_t)getpagesize();
    if (mprotect((void *)first, (uintptr_t)&end - first, protection))
        _exit(1);
}

static void note_write(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    protect_globals(PROT_READ | PROT_WRITE);
    written_global = info->si_addr;
}

/* The first run binds the symbols that `body` needs, which writes to the same pages. */
static void *global_written_by(void (*body)(const pipeline *), const pipeline *work)
{
    body(work);
    written_global = NULL;
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = note_write,
                                  .sa_flags = (int)(SA_SIGINFO | SA_RESETHAND)},
              NULL);
    protect_globals(PROT_READ);
    body(work);
    protect_globals(PROT_READ | PROT_WRITE);
    return written_global;
}

static void create_a_buffer(const pipeline *work)
{
    uni20_buffer buffer;
    CHECK_OK(uni20_buffer_create(&buffer, work->streams[0], 1, 1));
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

static void lease_rounds(const pipeline *work)
{
    for (int i = 0; i < 500; ++i)
        lease_round(work);
}

/* A device's locks are as good as global. A lease that wants one waits until the alarm. */
static void lease_with_every_global_lock_out_of_reach(void)
{
    uni20_device *device = test_device();
    pipeline work = {{test_stream(), test_stream()}, test_buffer(1, 0), test_buffer(1, 0)};
    CHECK_OK(uni20_stream_create_automatic(&work.streams[2], device));
    CHECK(global_written_by(create_a_buffer, &work) != NULL);
    alarm(60);
    uni20__take_lock(&device->slot.lock);
    uni20__take_lock(&device->spares_lock);
    CHECK_PTR(global_written_by(lease_rounds, &work), NULL);
    uni20__unlock(&device->spares_lock);
    uni20__unlock(&device->slot.lock);
    CHECK_OK(uni20_stream_destroy(work.streams[2]));
}

/* The CUDA runtime has global locks of its own, and the seam counts in global variables. */
TEST_IF(needs_host, steady_leases_take_no_global_lock)
{
    test_in_new_process(__func__, lease_with_every_global_lock_out_of_reach);
}
