/* What leases cost in steady state. The linker sends the library's heap calls through this file. */
#include <stdatomic.h>

#include <uni20/tensor_access.h>

#include "support/seam.h"
#include "support/support.h"

static atomic_int allocations;

void *__real_uni20__malloc(size_t count, size_t size);
void *__real_uni20__calloc(size_t count, size_t size);
void *__real_uni20__realloc(void *memory, size_t count, size_t size);
void *__wrap_uni20__malloc(size_t count, size_t size);
void *__wrap_uni20__calloc(size_t count, size_t size);
void *__wrap_uni20__realloc(void *memory, size_t count, size_t size);

void *__wrap_uni20__malloc(size_t count, size_t size)
{
    ++allocations;
    return __real_uni20__malloc(count, size);
}

void *__wrap_uni20__calloc(size_t count, size_t size)
{
    ++allocations;
    return __real_uni20__calloc(count, size);
}

void *__wrap_uni20__realloc(void *memory, size_t count, size_t size)
{
    ++allocations;
    return __real_uni20__realloc(memory, count, size);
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
        CHECK_OK(uni20_acquire_all_async(requests, 2, work->streams[i]));
        CHECK_OK(uni20_release_all(requests, 2));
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
    CHECK(atomic_exchange(&allocations, 0) > 0);
    test_counted();
    seam_calls(SEAM_STREAM_CALL);
    for (int i = 0; i < 500; ++i) {
        lease_round(&work);
        drain(&work);
    }
    CHECK_EQ(allocations, 0);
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

TEST_IF(needs_seam, endless_reads_with_no_write_keep_a_handful_of_events)
{
    uni20_stream *streams[] = {test_stream(), test_stream()};
    uni20_buffer buffer = test_buffer(1, 0);
    for (int i = 0; i < 20000; ++i)
        leased_read(streams[i % 2], buffer);
    CHECK(test_counters().events_live <= 16);
}
