/* A call that enqueues holds the checker's lock, so the checker and the driver see one order. */
#include "watch.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "checker.h"
#include "core/stream/stream.h"
#include "devices.h"
#include "tests/support/fixture.h"
#include "tests/support/recordings.h"

enum {
    MAX_TOUCHES = 64, /* of one launch */
    ANSWER_ONE_QUERY_IN = 4,
    YIELD_ONE_CALL_IN = 64
};

typedef struct watched_event {
    void *real;
    order_point *point;
} watched_event;

static const uni20__driver *real;
static uni20__driver wrapper;
static uni20_device_kind kind;
static watch_options chosen;

static _Thread_local rng dice;
static _Thread_local bool in_destroy;

/* What the hook has told of this thread's next launch. */
static _Thread_local struct {
    const void *start;
    size_t bytes;
    bool write;
} touches[MAX_TOUCHES];
static _Thread_local int touch_count;

/* Threads switch here, in the middle of the library's calls, even on one core. */
static void enter(void)
{
    if (!chosen.replayable && rng_one_in(&dice, YIELD_ONE_CALL_IN))
        sched_yield();
    order_lock();
}

static uni20_status leave_work(void *context, void *stream, uni20_status status)
{
    order_unlock();
    if (!status && chosen.lockstep && !stream_is_recording(stream))
        return real->stream_synchronize(context, stream, UNI20_FOREVER);
    return status;
}

/* Recorded work is checked twice: against other work at each replay, and against the rest of its
 * graph now, at addresses that no memory has and no other thread uses. */
static void note_access(const void *stream, const void *start, size_t bytes, bool write,
                        const char *what)
{
    const bool recorded = recording_takes(stream, start, bytes, write);
    const uintptr_t apart = recorded ? (uintptr_t)(1 + uni20__thread_serial() % 32767) << 48 : 0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    order_access(stream, (const void *)((uintptr_t)start + apart), bytes, write, what);
}

static uni20_status event_create(void *context, void **event)
{
    watched_event *made = calloc(1, sizeof *made);
    if (!made)
        tap_bail_out("out of memory");
    const uni20_status status = real->event_create(context, &made->real);
    if (status)
        free(made);
    else
        *event = made;
    return status;
}

static void event_destroy(void *context, void *event)
{
    watched_event *watched = event;
    real->event_destroy(context, watched->real);
    order_point_release(watched->point);
    free(watched);
}

static uni20_status event_record(void *context, void *event, void *stream)
{
    watched_event *watched = event;
    enter();
    const uni20_status status = real->event_record(context, watched->real, stream);
    if (!status) {
        order_point_release(watched->point);
        watched->point = order_record(stream);
    }
    order_unlock();
    return status;
}

static int times_to_wait(const order_point *point)
{
    switch (chosen.mutation) {
    case MUTATE_DROP_WRITER_WAITS:
        return order_reason_to_wait(point) != ORDER_FOR_WRITER;
    case MUTATE_DROP_READER_WAITS:
        return order_reason_to_wait(point) != ORDER_FOR_READER;
    case MUTATE_REPEAT_WAITS:
        return 2;
    default:
        return 1;
    }
}

static uni20_status stream_wait(void *context, void *stream, void *event)
{
    const watched_event *watched = event;
    uni20_status status = UNI20_OK;
    enter();
    for (int left = times_to_wait(watched->point); left > 0 && !status; --left)
        if (!(status = real->stream_wait(context, stream, watched->real)))
            order_wait(stream, watched->point);
    order_unlock();
    return status;
}

/* Waits for an event or a stream, which stands for `point`. Drops the reference. */
static uni20_status await(uni20_status (*wait)(void *, void *, int64_t), void *context,
                          void *object, int64_t timeout_ns, order_point *point)
{
    const bool query = timeout_ns == 0;
    uni20_status status = UNI20_PENDING;
    if (query && in_destroy && chosen.mutation == MUTATE_SKIP_QUERIES_IN_DESTROY) {
        status = UNI20_OK;
    } else if (!query || rng_one_in(&dice, ANSWER_ONE_QUERY_IN)) {
        status = wait(context, object, chosen.replayable ? UNI20_FOREVER : timeout_ns);
        if (!status)
            order_host_saw(point);
    }
    order_point_release(point);
    return status;
}

static uni20_status event_synchronize(void *context, void *event, int64_t timeout_ns)
{
    const watched_event *watched = event;
    enter();
    order_point *point = order_point_retain(watched->point);
    order_unlock();
    return await(real->event_synchronize, context, watched->real, timeout_ns, point);
}

static uni20_status stream_synchronize(void *context, void *stream, int64_t timeout_ns)
{
    return await(real->stream_synchronize, context, stream, timeout_ns, order_tail(stream));
}

static void stream_destroy(void *context, void *stream)
{
    order_stream_gone(stream);
    recording_forget(stream);
    real->stream_destroy(context, stream);
}

static uni20_status memory_allocate(void *context, void **memory, size_t bytes, void *stream)
{
    enter();
    const uni20_status status = real->memory_allocate(context, memory, bytes, stream);
    if (!status)
        order_allocate(stream, *memory, bytes);
    return leave_work(context, stream, status);
}

static void memory_free(void *context, void *memory, size_t bytes, bool poison)
{
    order_free(memory, bytes);
    real->memory_free(context, memory, bytes, poison);
}

static uni20_status memory_set(void *context, void *stream, void *memory, int byte, size_t bytes)
{
    enter();
    const uni20_status status = real->memory_set(context, stream, memory, byte, bytes);
    if (!status)
        order_access(stream, memory, bytes, true, "a memset");
    return leave_work(context, stream, status);
}

static uni20_status memory_copy(void *context, void *stream, const uni20__copy *copy)
{
    enter();
    const uni20_status status = real->memory_copy(context, stream, copy);
    if (!status) {
        /* The library's own heap array may lie where a host device's buffer was freed. */
        if (!copy->from_context)
            order_allocate(NULL, copy->from, copy->bytes);
        if (!copy->to_context)
            order_allocate(NULL, copy->to, copy->bytes);
        note_access(stream, copy->from, copy->bytes, false, "a memcpy");
        note_access(stream, copy->to, copy->bytes, true, "a memcpy");
    }
    return leave_work(context, stream, status);
}

/* The accesses take their place at the launch, on the stream that it really goes to. */
static void note_touch(const void *start, size_t bytes, bool write)
{
    if (touch_count == MAX_TOUCHES)
        tap_bail_out("a launch has more than %d ranges", MAX_TOUCHES);
    touches[touch_count].start = start;
    touches[touch_count].bytes = bytes;
    touches[touch_count++].write = write;
}

static uni20_status launch(void *context, void *stream, const uni20__launch *work)
{
    enter();
    if (chosen.mutation != MUTATE_SILENCE_LAUNCHES)
        work->list_ranges(work->plan, note_touch);
    const uni20_status status = real->launch(context, stream, work);
    if (touch_count == 0)
        order_report(ORDER_SILENT_LAUNCH, "a launch listed no ranges");
    for (int i = 0; i < touch_count && !status; ++i)
        note_access(stream, touches[i].start, touches[i].bytes, touches[i].write, "a launch");
    touch_count = 0;
    return leave_work(context, stream, status);
}

static uni20_status capture_begin(void *context, void *stream, void *origin)
{
    const uni20_status status = real->capture_begin(context, stream, origin);
    if (!status)
        recording_begin(stream, origin);
    return status;
}

/* It follows nothing outside its graph, so this tells the checker nothing about other work. */
static void forget_recorded_work(const void *stream)
{
    order_point *tail = order_tail(stream);
    order_host_saw(tail);
    order_point_release(tail);
}

static uni20_status capture_end(void *context, void **graph, void *origin)
{
    const uni20_status status = real->capture_end(context, graph, origin);
    recording_end(origin, graph && !status ? *graph : NULL, forget_recorded_work);
    return status;
}

static void note_replayed(const void *stream, const void *start, size_t bytes, bool write)
{
    order_access(stream, start, bytes, write, "a replay");
}

static uni20_status graph_launch(void *context, void *stream, void *graph)
{
    enter();
    const uni20_status status = real->graph_launch(context, stream, graph);
    if (!status)
        recording_play(graph, stream, note_replayed);
    return leave_work(context, stream, status);
}

static void graph_destroy(void *context, void *graph)
{
    recording_forget(graph);
    real->graph_destroy(context, graph);
}

static uni20_device_properties test_device_properties(void)
{
    uni20_device *device;
    uni20_device_properties properties = {.struct_size = sizeof properties};
    if (uni20_device_open(&device, test_device_name()) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    tap_note("device %s, shown as %d", uni20_device_name(device), WATCH_DEVICES);
    CHECK_OK(uni20_device_get_properties(&properties, device));
    CHECK_OK(uni20_device_close(device));
    return properties;
}

/* The wrapper stays for the rest of the program. */
static void install(void)
{
    const uni20_device_properties properties = test_device_properties();
    kind = properties.kind;
    real = uni20__drivers[kind];
    wrapper = *real;
    simulate_devices(&wrapper, real, properties.ordinal, WATCH_DEVICES);
    wrapper.stream_destroy = stream_destroy;
    wrapper.stream_synchronize = stream_synchronize;
    wrapper.stream_wait = stream_wait;
    wrapper.event_create = event_create;
    wrapper.event_destroy = event_destroy;
    wrapper.event_record = event_record;
    wrapper.event_synchronize = event_synchronize;
    wrapper.memory_allocate = memory_allocate;
    wrapper.memory_free = memory_free;
    wrapper.memory_set = memory_set;
    wrapper.memory_copy = memory_copy;
    wrapper.launch = launch;
    wrapper.capture_begin = capture_begin;
    wrapper.capture_end = capture_end;
    wrapper.graph_launch = graph_launch;
    wrapper.graph_destroy = graph_destroy;
    uni20__drivers[kind] = &wrapper;
}

uni20_device_kind watch_device_kind(void)
{
    if (!real)
        install();
    return kind;
}

void watch_start(watch_options options)
{
    (void)watch_device_kind();
    chosen = options;
    order_reset();
}

uni20_device *watch_open_device(int index)
{
    char name[sizeof "cuda:-2147483648"];
    (void)snprintf(name, sizeof name, "%s:%d", kind == UNI20_DEVICE_CUDA ? "cuda" : "host", index);
    uni20_device *device;
    if (uni20_device_open(&device, name) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    return device;
}

void watch_seed_thread(rng random)
{
    dice = random;
}

void watch_set_destroying(bool destroying)
{
    in_destroy = destroying;
}

const void *watch_name_of(const uni20_stream *stream)
{
    return stream ? stream->native : NULL;
}
