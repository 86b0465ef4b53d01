/* The host driver. A stream is a worker, and an event is a point on one. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "driver/driver.h"
#include "driver/host/host_tape.h"

/* Several, so that code for several GPUs can be developed without them. */
enum {
    DEVICES = 8
};

/* A host device has no state, but each needs a context of its own. */
static char contexts[DEVICES];

/* malloc promises more than the machine has, so running out is decided here. */
static _Atomic int64_t allocated_bytes;

static int64_t physical_bytes(void)
{
    static _Atomic int64_t bytes;
    if (!bytes)
        bytes = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return bytes;
}

static uni20_status device_count(int *count)
{
    *count = DEVICES;
    return UNI20_OK;
}

static uni20_status device_describe(uni20_device_properties *properties, int ordinal)
{
    *properties = (uni20_device_properties){
        .kind = UNI20_DEVICE_HOST,
        .ordinal = ordinal,
        .model = "host CPU",
        .memory_bytes = physical_bytes(),
        .processors = (int)sysconf(_SC_NPROCESSORS_ONLN),
    };
#ifdef _SC_LEVEL2_CACHE_SIZE
    long l2_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    properties->l2_bytes = l2_bytes > 0 ? l2_bytes : 0;
#endif
    return UNI20_OK;
}

static uni20_status device_open(void **context, int ordinal)
{
    *context = &contexts[ordinal];
    return UNI20_OK;
}

static void device_close(void *context)
{
    (void)context;
}

static uni20_status device_enable_peer(void *context, void *owner_context)
{
    (void)context, (void)owner_context;
    return UNI20_OK;
}

static uni20_status stream_create(void *context, void **stream)
{
    (void)context;
    uni20__worker *worker;
    uni20_status status = uni20__worker_start(&worker);
    if (!status)
        *stream = worker;
    return status;
}

static uni20_status stream_identify(void *context, uni20__stream_identity *identity, void *stream)
{
    (void)context, (void)identity, (void)stream;
    return uni20__fail(UNI20_ERROR_UNSUPPORTED, "the host device cannot adopt a CUDA stream");
}

static void stream_destroy(void *context, void *stream)
{
    (void)context;
    uni20__worker_stop(stream);
}

static uni20_status stream_check_capture(void *context, void *stream)
{
    (void)context, (void)stream;
    return UNI20_OK;
}

static uni20_status stream_synchronize(void *context, void *stream, int64_t timeout_ns)
{
    (void)context;
    return uni20__worker_wait(uni20__worker_tail(stream), timeout_ns) ? UNI20_OK : UNI20_PENDING;
}

static uni20_status enqueue(uni20__worker *worker, const uni20__task *task)
{
    uni20__tape *tape = *uni20__worker_tape(worker);
    if (tape)
        return uni20__tape_append(tape, task);
    uni20__worker_push(worker, task);
    return UNI20_OK;
}

static void run_wait(const uni20__task *task)
{
    uni20__worker_wait(task->point, INT64_MAX);
    uni20__worker_release(task->point.worker);
}

static uni20_status stream_wait(void *context, void *stream, void *event)
{
    (void)context;
    const uni20__worker_point *point = event;
    if (point->worker && !uni20__worker_wait(*point, 0)) {
        uni20__worker_retain(point->worker);
        uni20__worker_push(stream, &(uni20__task){.run = run_wait, .point = *point});
    }
    return UNI20_OK;
}

static void run_call(const uni20__task *task)
{
    task->call.function(task->call.argument);
}

static uni20_status stream_call(void *context, void *stream, void (*function)(void *), void *arg)
{
    (void)context;
    return enqueue(stream, &(uni20__task){.run = run_call, .call = {function, arg}});
}

static uni20_status event_create(void *context, void **event)
{
    (void)context;
    uni20__worker_point *point = uni20__calloc(1, sizeof *point);
    if (!point)
        return UNI20_ERROR_OUT_OF_MEMORY;
    *event = point;
    return UNI20_OK;
}

static void event_destroy(void *context, void *event)
{
    (void)context;
    uni20__worker_point *point = event;
    if (point->worker)
        uni20__worker_release(point->worker);
    uni20__free(point);
}

static uni20_status event_record(void *context, void *event, void *stream)
{
    (void)context;
    uni20__worker_point *point = event;
    if (point->worker != stream) {
        uni20__worker_retain(stream);
        if (point->worker)
            uni20__worker_release(point->worker);
    }
    *point = uni20__worker_tail(stream);
    return UNI20_OK;
}

static uni20_status event_synchronize(void *context, void *event, int64_t timeout_ns)
{
    (void)context;
    const uni20__worker_point *point = event;
    return !point->worker || uni20__worker_wait(*point, timeout_ns) ? UNI20_OK : UNI20_PENDING;
}

static uni20_status pinned_allocate(void *context, void **memory, size_t bytes)
{
    (void)context;
    void *made;
    if (bytes > (uint64_t)physical_bytes() || posix_memalign(&made, 256, bytes))
        return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", bytes);
    *memory = made;
    return UNI20_OK;
}

static void pinned_free(void *context, void *memory)
{
    (void)context;
    free(memory);
}

static uni20_status memory_allocate(void *context, void **memory, size_t bytes, void *stream)
{
    (void)stream;
    if ((int64_t)bytes > physical_bytes() - allocated_bytes)
        return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY, "out of host memory for %zu bytes", bytes);
    uni20_status status = pinned_allocate(context, memory, bytes);
    if (!status)
        allocated_bytes += (int64_t)bytes;
    return status;
}

static void memory_free(void *context, void *memory, size_t bytes, bool poison)
{
    /* Through a volatile pointer, or the compiler drops a store to memory about to be freed. */
    static void *(*const volatile set)(void *, int, size_t) = memset;
    if (poison)
        set(memory, 0xff, bytes);
    pinned_free(context, memory);
    allocated_bytes -= (int64_t)bytes;
}

static uni20_status memory_trim(void *context, int64_t *free_bytes)
{
    (void)context;
    *free_bytes = physical_bytes() - allocated_bytes;
    return UNI20_OK;
}

static void run_set(const uni20__task *task)
{
    memset(task->set.to, task->set.byte, task->set.bytes);
}

static uni20_status memory_set(void *context, void *stream, void *memory, int byte, size_t bytes)
{
    (void)context;
    return enqueue(stream, &(uni20__task){.run = run_set, .set = {memory, bytes, byte}});
}

static void run_copy(const uni20__task *task)
{
    memmove(task->copy.to, task->copy.from, task->copy.bytes);
}

static uni20_status memory_copy(void *context, void *stream, const uni20__copy *copy)
{
    (void)context;
    uni20__task task = {.run = run_copy, .copy = {copy->to, copy->from, copy->bytes}};
    return enqueue(stream, &task);
}

static uni20_status kernel_prepare(void *context, int *blocks, const uni20__launch *launch)
{
    (void)context, (void)launch;
    *blocks = 1;
    return UNI20_OK;
}

static void run_routine(const uni20__task *task)
{
    task->routine(task->owned);
}

static uni20_status launch_routine(void *context, void *stream, const uni20__launch *launch)
{
    (void)context;
    void *params = uni20__malloc(1, launch->params_size);
    if (!params)
        return UNI20_ERROR_OUT_OF_MEMORY;
    memcpy(params, launch->params, launch->params_size);
    uni20__task task = {.run = run_routine, .owned = params, .routine = launch->routine};
    uni20_status status = enqueue(stream, &task);
    if (status)
        uni20__free(params);
    return status;
}

/* A recording worker runs nothing, so its points are all passed, and waits for them do nothing. */
static uni20_status capture_begin(void *context, void *stream, void *origin)
{
    (void)context;
    uni20__tape *tape = origin ? *uni20__worker_tape(origin) : uni20__tape_create();
    *uni20__worker_tape(stream) = tape;
    return tape ? UNI20_OK : UNI20_ERROR_OUT_OF_MEMORY;
}

static void graph_destroy(void *context, void *graph)
{
    (void)context;
    uni20__tape_destroy(graph);
}

static uni20_status capture_end(void *context, void **graph, void *origin)
{
    if (graph)
        *graph = *uni20__worker_tape(origin);
    else
        graph_destroy(context, *uni20__worker_tape(origin));
    return UNI20_OK;
}

static uni20_status graph_launch(void *context, void *stream, void *graph)
{
    return stream_call(context, stream, uni20__tape_play, graph);
}

static uni20_status stamp_prepare(void *context)
{
    (void)context;
    return UNI20_OK;
}

static void take_stamp(void *stamp)
{
    atomic_store((_Atomic int64_t *)stamp, uni20__now());
}

static uni20_status stamp_record(void *context, void **stamp, void *stream)
{
    void *made = uni20__calloc(1, sizeof(_Atomic int64_t));
    if (!made)
        return UNI20_ERROR_OUT_OF_MEMORY;
    *stamp = made;
    return stream_call(context, stream, take_stamp, made);
}

static uni20_status stamp_read(void *context, int64_t *time_ns, void *stamp)
{
    (void)context;
    int64_t taken = atomic_load((_Atomic int64_t *)stamp);
    if (!taken)
        return UNI20_PENDING;
    uni20__free(stamp);
    *time_ns = taken;
    return UNI20_OK;
}

const uni20__driver uni20__host_driver = {
    .device_count = device_count,
    .device_describe = device_describe,
    .device_open = device_open,
    .device_close = device_close,
    .device_enable_peer = device_enable_peer,
    .stream_create = stream_create,
    .stream_identify = stream_identify,
    .stream_destroy = stream_destroy,
    .stream_check_capture = stream_check_capture,
    .stream_synchronize = stream_synchronize,
    .stream_wait = stream_wait,
    .stream_call = stream_call,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_record = event_record,
    .event_synchronize = event_synchronize,
    .memory_allocate = memory_allocate,
    .memory_free = memory_free,
    .memory_trim = memory_trim,
    .memory_set = memory_set,
    .memory_copy = memory_copy,
    .pinned_allocate = pinned_allocate,
    .pinned_free = pinned_free,
    .kernel_prepare = kernel_prepare,
    .launch = launch_routine,
    .capture_begin = capture_begin,
    .capture_end = capture_end,
    .graph_launch = graph_launch,
    .graph_destroy = graph_destroy,
    .stamp_prepare = stamp_prepare,
    .stamp_record = stamp_record,
    .stamp_read = stamp_read,
};
