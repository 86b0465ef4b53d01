/* Gates and work on the host device: functions on the stream's worker. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "backend.h"
#include "core/core.h"
#include "tap.h"

enum {
    POLL_NS = 200000,
    ALIGNMENT = 256,
    MAX_RECORDED_JOBS = 1 << 16
};

static void start(uni20_device *device)
{
    (void)device;
}

static const char *gate_obstacle(void)
{
    return NULL;
}

static void warm(uni20_stream *stream)
{
    (void)stream;
}

static void wait_until_open(void *argument)
{
    gate_flags *flags = argument;
    for (int64_t slept = 0; slept < GATE_LIMIT_NS; slept += POLL_NS) {
        if (__atomic_load_n(&flags->open, __ATOMIC_ACQUIRE))
            return;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    __atomic_store_n(&flags->expired, 1, __ATOMIC_RELEASE);
}

static gate_flags *hold(uni20_stream *stream, int index)
{
    static gate_flags flags[MAX_GATES];
    CHECK_OK(uni20_stream_call(stream, wait_until_open, &flags[index]));
    return &flags[index];
}

static void run_job(void *argument)
{
    const job *work = argument;
    for (int64_t i = 0; i < work->count; ++i)
        job_step(work, i);
}

static void run_and_free(void *argument)
{
    run_job(argument);
    free(argument);
}

/* A graph runs its jobs any number of times, so they last as long as the program. */
static void record(uni20_stream *stream, job work)
{
    static job recorded[MAX_RECORDED_JOBS];
    static _Atomic int count;
    int index = count++;
    if (index >= MAX_RECORDED_JOBS)
        tap_bail_out("too many recorded jobs");
    recorded[index] = work;
    CHECK_OK(uni20_stream_call(stream, run_job, &recorded[index]));
}

static void run(uni20_stream *stream, job work)
{
    if (uni20__stream_check_eager(stream, "a job")) {
        record(stream, work);
        return;
    }
    job *copy = malloc(sizeof *copy);
    if (!copy)
        tap_bail_out("out of memory");
    *copy = work;
    if (!CHECK_OK(uni20_stream_call(stream, run_and_free, copy)))
        free(copy);
}

static void peek(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static void *allocate(size_t bytes)
{
    return aligned_alloc(ALIGNMENT, (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
}

const backend host_backend = {start, gate_obstacle, warm, hold, run, peek, allocate, free};
