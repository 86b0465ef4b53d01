#include "seam.h"

#include <stdatomic.h>

#include "base/error.h"
#include "driver/driver.h"
#include "support.h"

static const uni20__driver *real;
static uni20__driver wrapper;
static _Atomic uni20_status faults[SEAM_CALL_COUNT];
static atomic_int counts[SEAM_CALL_COUNT];
static void (*_Atomic hooks[SEAM_CALL_COUNT])(void);
static atomic_bool limited;
static _Atomic int64_t room;

static uni20_status intercept(seam_call call)
{
    atomic_fetch_add(&counts[call], 1);
    void (*hook)(void) = hooks[call];
    if (hook)
        hook();
    uni20_status fault = atomic_load(&faults[call]);
    return fault ? uni20__fail(fault, "injected fault") : UNI20_OK;
}

static uni20_status stream_check_capture(void *context, void *stream)
{
    uni20_status fault = intercept(SEAM_STREAM_CHECK_CAPTURE);
    return fault ? fault : real->stream_check_capture(context, stream);
}

static uni20_status stream_synchronize(void *context, void *stream, int64_t timeout_ns)
{
    uni20_status fault = intercept(SEAM_STREAM_SYNCHRONIZE);
    return fault ? fault : real->stream_synchronize(context, stream, timeout_ns);
}

static uni20_status stream_wait(void *context, void *stream, void *event)
{
    uni20_status fault = intercept(SEAM_STREAM_WAIT);
    return fault ? fault : real->stream_wait(context, stream, event);
}

static uni20_status stream_call(void *context, void *stream, void (*function)(void *), void *arg)
{
    uni20_status fault = intercept(SEAM_STREAM_CALL);
    return fault ? fault : real->stream_call(context, stream, function, arg);
}

static uni20_status event_record(void *context, void *event, void *stream)
{
    uni20_status fault = intercept(SEAM_EVENT_RECORD);
    return fault ? fault : real->event_record(context, event, stream);
}

static uni20_status memory_allocate(void *context, void **memory, size_t bytes, void *stream)
{
    uni20_status fault = intercept(SEAM_MEMORY_ALLOCATE);
    if (!fault && limited && (int64_t)bytes > room)
        fault = uni20__fail(UNI20_ERROR_OUT_OF_MEMORY, "the test's limit is reached");
    uni20_status status = fault ? fault : real->memory_allocate(context, memory, bytes, stream);
    if (!status)
        room -= (int64_t)bytes;
    return status;
}

static void memory_free(void *context, void *memory, size_t bytes, bool poison)
{
    (void)intercept(SEAM_MEMORY_FREE);
    real->memory_free(context, memory, bytes, poison);
    room += (int64_t)bytes;
}

static uni20_status memory_trim(void *context, int64_t *free_bytes)
{
    if (!limited)
        return real->memory_trim(context, free_bytes);
    *free_bytes = room;
    return UNI20_OK;
}

static uni20_status event_synchronize(void *context, void *event, int64_t timeout_ns)
{
    uni20_status fault = intercept(SEAM_EVENT_SYNCHRONIZE);
    return fault ? fault : real->event_synchronize(context, event, timeout_ns);
}

/* The wrapper stays for the rest of the program: completions outlive their device. */
static void install(void)
{
    uni20_device *device;
    if (uni20_device_open(&device, test_device_name()) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    uni20_device_kind kind = uni20_device_kind_of(device);
    CHECK_OK(uni20_device_close(device));
    real = uni20__drivers[kind];
    wrapper = *real;
    wrapper.stream_check_capture = stream_check_capture;
    wrapper.stream_synchronize = stream_synchronize;
    wrapper.stream_wait = stream_wait;
    wrapper.stream_call = stream_call;
    wrapper.event_record = event_record;
    wrapper.memory_allocate = memory_allocate;
    wrapper.memory_free = memory_free;
    wrapper.memory_trim = memory_trim;
    wrapper.event_synchronize = event_synchronize;
    uni20__drivers[kind] = &wrapper;
}

static void reset(void)
{
    for (int call = 0; call < SEAM_CALL_COUNT; ++call) {
        atomic_store(&faults[call], UNI20_OK);
        atomic_store(&counts[call], 0);
        hooks[call] = NULL;
    }
    limited = false;
}

const char *needs_seam(void)
{
    if (!real)
        install();
    const char *obstacle = needs_gates();
    reset();
    tap_after_test(reset);
    return obstacle;
}

void seam_fail(seam_call call, uni20_status status)
{
    atomic_store(&faults[call], status);
}

int seam_calls(seam_call call)
{
    return atomic_exchange(&counts[call], 0);
}

void seam_before(seam_call call, void (*hook)(void))
{
    hooks[call] = hook;
}

void seam_limit_memory(int64_t bytes)
{
    room = bytes;
    limited = true;
}
