#include "faulty_driver.h"

#include "core/stream/stream.h"
#include "fault.h"
#include "tests/support/recordings.h"
#include "tests/support/tap.h"
#include "timeline.h"

enum {
    KINDS = UNI20_DEVICE_CUDA + 1,
    ORDINALS = 64,
    /* After this many queries in a row that find work pending, it ends: the caller is polling. */
    PATIENCE = 200
};

/* Opening and describing a GPU take milliseconds, so trials share the real results. */
typedef struct real_device {
    void *context;
    uni20_device_properties properties;
} real_device;

static const uni20__driver *reals[KINDS];
static uni20__driver wrappers[KINDS];
static real_device devices[KINDS][ORDINALS];
static bool sites_are_beneath;
static driver_objects live;
static int futile_queries;

static const uni20__driver *real(const void *context)
{
    for (int ordinal = 0; ordinal < ORDINALS; ++ordinal)
        if (devices[UNI20_DEVICE_HOST][ordinal].context == context)
            return reals[UNI20_DEVICE_HOST];
    return reals[UNI20_DEVICE_CUDA];
}

static uni20_status inject(fault_site site, const char *function)
{
    uni20_status status = sites_are_beneath ? UNI20_OK : fault_at(site, function);
    return status ? uni20__fail(status, "a fault in %s", function) : UNI20_OK;
}

/* Declares `status`: a fault, or else what the real call of the same name gives. */
#define FORWARD(site, function, ...)                                                               \
    uni20_status status = inject(site, #function);                                                 \
    if (!status)                                                                                   \
    status = real(context)->function(context, __VA_ARGS__)

static uni20_status count(int *counter, uni20_status status)
{
    *counter += !status;
    return status;
}

static uni20_status finish_work(void *context, void *stream, uni20_status status)
{
    if (status || stream_is_recording(stream))
        return status;
    futile_queries = 0;
    fault_pause(true);
    CHECK_OK(real(context)->stream_synchronize(context, stream, UNI20_FOREVER));
    fault_pause(false);
    return UNI20_OK;
}

static void touch(const void *stream, const void *start, size_t bytes, bool write)
{
    if (!recording_takes(stream, start, bytes, write))
        timeline_touch(stream, start, bytes, write);
}

static uni20_status observe(const void *handle, int64_t timeout_ns, uni20_status status)
{
    if (status || timeline_follows(NULL, handle))
        return status;
    if (timeout_ns == 0 && ++futile_queries < PATIENCE)
        return UNI20_PENDING;
    futile_queries = 0;
    timeline_follow(NULL, handle);
    return UNI20_OK;
}

static uni20_status count_devices(int kind, int *found)
{
    uni20_status status = inject(SITE_DRIVER, "device_count");
    return status ? status : reals[kind]->device_count(found);
}

static uni20_status describe_device(int kind, uni20_device_properties *properties, int ordinal)
{
    uni20_device_properties *known = &devices[kind][ordinal].properties;
    uni20_status status = inject(SITE_DRIVER, "device_describe");
    if (!status && (sites_are_beneath || !known->kind))
        status = reals[kind]->device_describe(known, ordinal);
    if (!status)
        *properties = *known;
    return status;
}

static uni20_status open_device(int kind, void **context, int ordinal)
{
    void **known = &devices[kind][ordinal].context;
    uni20_status status = inject(SITE_DRIVER, "device_open");
    if (!status && (sites_are_beneath || !*known))
        status = reals[kind]->device_open(known, ordinal);
    if (!status)
        *context = *known;
    return count(&live.devices, status);
}

/* These calls have no context to tell their kind by. */
#define DEFINE_FOR_KIND(prefix, kind)                                                              \
    static uni20_status prefix##_count(int *found)                                                 \
    {                                                                                              \
        return count_devices(kind, found);                                                         \
    }                                                                                              \
    static uni20_status prefix##_describe(uni20_device_properties *properties, int ordinal)        \
    {                                                                                              \
        return describe_device(kind, properties, ordinal);                                         \
    }                                                                                              \
    static uni20_status prefix##_open(void **context, int ordinal)                                 \
    {                                                                                              \
        return open_device(kind, context, ordinal);                                                \
    }
DEFINE_FOR_KIND(host, UNI20_DEVICE_HOST)
DEFINE_FOR_KIND(cuda, UNI20_DEVICE_CUDA)

static void device_close(void *context)
{
    --live.devices;
    if (sites_are_beneath)
        real(context)->device_close(context);
}

static uni20_status device_enable_peer(void *context, void *owner_context)
{
    FORWARD(SITE_WORK, device_enable_peer, owner_context);
    return status;
}

static uni20_status stream_create(void *context, void **stream)
{
    heap_threads_can_fail = real(context) == reals[UNI20_DEVICE_HOST];
    FORWARD(SITE_DRIVER, stream_create, stream);
    heap_threads_can_fail = false;
    return count(&live.streams, status);
}

static uni20_status stream_identify(void *context, uni20__stream_identity *identity, void *stream)
{
    FORWARD(SITE_DRIVER, stream_identify, identity, stream);
    return status;
}

static void stream_destroy(void *context, void *stream)
{
    --live.streams;
    timeline_forget(stream);
    recording_forget(stream);
    real(context)->stream_destroy(context, stream);
}

static uni20_status stream_check_capture(void *context, void *stream)
{
    FORWARD(SITE_DRIVER, stream_check_capture, stream);
    return status;
}

static uni20_status stream_synchronize(void *context, void *stream, int64_t timeout_ns)
{
    FORWARD(SITE_DRIVER, stream_synchronize, stream, UNI20_FOREVER);
    return observe(stream, timeout_ns, status);
}

static uni20_status stream_wait(void *context, void *stream, void *event)
{
    FORWARD(SITE_DRIVER, stream_wait, stream, event);
    if (!status)
        timeline_follow(stream, event);
    return status;
}

static uni20_status stream_call(void *context, void *stream, void (*function)(void *), void *arg)
{
    FORWARD(SITE_WORK, stream_call, stream, function, arg);
    return finish_work(context, stream, status);
}

static uni20_status event_create(void *context, void **event)
{
    FORWARD(SITE_DRIVER, event_create, event);
    return count(&live.events, status);
}

static void event_destroy(void *context, void *event)
{
    --live.events;
    timeline_forget(event);
    real(context)->event_destroy(context, event);
}

static uni20_status event_record(void *context, void *event, void *stream)
{
    FORWARD(SITE_DRIVER, event_record, event, stream);
    if (!status) {
        timeline_forget(event);
        timeline_follow(event, stream);
    }
    return status;
}

static uni20_status event_synchronize(void *context, void *event, int64_t timeout_ns)
{
    FORWARD(SITE_DRIVER, event_synchronize, event, UNI20_FOREVER);
    return observe(event, timeout_ns, status);
}

static uni20_status memory_allocate(void *context, void **memory, size_t bytes, void *stream)
{
    FORWARD(SITE_DRIVER, memory_allocate, memory, bytes, stream);
    if (!status)
        timeline_touch(stream, *memory, bytes, true);
    return count(&live.allocations, finish_work(context, stream, status));
}

static void memory_free(void *context, void *memory, size_t bytes, bool poison)
{
    --live.allocations;
    timeline_touch(NULL, memory, bytes, true);
    real(context)->memory_free(context, memory, bytes, poison);
}

static uni20_status memory_trim(void *context, int64_t *free_bytes)
{
    FORWARD(SITE_DRIVER, memory_trim, free_bytes);
    return status;
}

static uni20_status memory_set(void *context, void *stream, void *memory, int byte, size_t bytes)
{
    FORWARD(SITE_WORK, memory_set, stream, memory, byte, bytes);
    if (!status)
        timeline_touch(stream, memory, bytes, true);
    return finish_work(context, stream, status);
}

static uni20_status memory_copy(void *context, void *stream, const uni20__copy *copy)
{
    FORWARD(SITE_WORK, memory_copy, stream, copy);
    if (!status) {
        touch(stream, copy->from, copy->bytes, false);
        touch(stream, copy->to, copy->bytes, true);
    }
    return finish_work(context, stream, status);
}

static uni20_status pinned_allocate(void *context, void **memory, size_t bytes)
{
    FORWARD(SITE_DRIVER, pinned_allocate, memory, bytes);
    return count(&live.pinned, status);
}

static void pinned_free(void *context, void *memory)
{
    --live.pinned;
    real(context)->pinned_free(context, memory);
}

static uni20_status kernel_prepare(void *context, int *blocks, const uni20__launch *work)
{
    FORWARD(SITE_DRIVER, kernel_prepare, blocks, work);
    return status;
}

static _Thread_local void *launching_stream;

static void launch_touches(const void *start, size_t bytes, bool write)
{
    touch(launching_stream, start, bytes, write);
}

static uni20_status launch(void *context, void *stream, const uni20__launch *work)
{
    launching_stream = stream;
    work->list_ranges(work->plan, launch_touches);
    FORWARD(SITE_WORK, launch, stream, work);
    return finish_work(context, stream, status);
}

static uni20_status capture_begin(void *context, void *stream, void *origin)
{
    FORWARD(SITE_DRIVER, capture_begin, stream, origin);
    if (!status)
        recording_begin(stream, origin);
    return status;
}

/* The capture ends even if this fails. */
static uni20_status capture_end(void *context, void **graph, void *origin)
{
    const uni20_status injected = inject(SITE_DRIVER, "capture_end");
    uni20_status status = real(context)->capture_end(context, injected ? NULL : graph, origin);
    status = injected ? injected : status;
    recording_end(origin, graph && !status ? *graph : NULL, NULL);
    return graph ? count(&live.graphs, status) : status;
}

static uni20_status graph_launch(void *context, void *stream, void *graph)
{
    FORWARD(SITE_WORK, graph_launch, stream, graph);
    if (!status)
        recording_play(graph, stream, timeline_touch);
    return finish_work(context, stream, status);
}

static void graph_destroy(void *context, void *graph)
{
    --live.graphs;
    recording_forget(graph);
    real(context)->graph_destroy(context, graph);
}

static uni20_status stamp_prepare(void *context)
{
    uni20_status status = inject(SITE_DRIVER, "stamp_prepare");
    return status ? status : real(context)->stamp_prepare(context);
}

static uni20_status stamp_record(void *context, void **stamp, void *stream)
{
    FORWARD(SITE_DRIVER, stamp_record, stamp, stream);
    return finish_work(context, stream, status);
}

const void *faulty_driver_handle(const uni20_stream *stream)
{
    return stream ? stream->native : NULL;
}

static void block_is_freed(const void *block)
{
    timeline_touch(NULL, block, 1, true);
}

static void wrap(int kind)
{
    bool host = kind == UNI20_DEVICE_HOST;
    uni20__driver *table = &wrappers[kind];
    reals[kind] = uni20__drivers[kind];
    *table = *reals[kind];
    table->device_count = host ? host_count : cuda_count;
    table->device_describe = host ? host_describe : cuda_describe;
    table->device_open = host ? host_open : cuda_open;
    table->device_close = device_close;
    table->device_enable_peer = device_enable_peer;
    table->stream_create = stream_create;
    table->stream_identify = stream_identify;
    table->stream_destroy = stream_destroy;
    table->stream_check_capture = stream_check_capture;
    table->stream_synchronize = stream_synchronize;
    table->stream_wait = stream_wait;
    table->stream_call = stream_call;
    table->event_create = event_create;
    table->event_destroy = event_destroy;
    table->event_record = event_record;
    table->event_synchronize = event_synchronize;
    table->memory_allocate = memory_allocate;
    table->memory_free = memory_free;
    table->memory_trim = memory_trim;
    table->memory_set = memory_set;
    table->memory_copy = memory_copy;
    table->pinned_allocate = pinned_allocate;
    table->pinned_free = pinned_free;
    table->kernel_prepare = kernel_prepare;
    table->launch = launch;
    table->capture_begin = capture_begin;
    table->capture_end = capture_end;
    table->graph_launch = graph_launch;
    table->graph_destroy = graph_destroy;
    table->stamp_prepare = stamp_prepare;
    table->stamp_record = stamp_record;
    uni20__drivers[kind] = table;
}

static void close_shared_devices(void)
{
    for (int kind = UNI20_DEVICE_HOST; kind < KINDS; ++kind)
        for (int ordinal = 0; ordinal < ORDINALS; ++ordinal)
            if (devices[kind][ordinal].context)
                reals[kind]->device_close(devices[kind][ordinal].context);
}

void faulty_driver_install(bool beneath)
{
    if (!beneath)
        tap_after_all(close_shared_devices);
    sites_are_beneath = beneath;
    wrap(UNI20_DEVICE_HOST);
    wrap(UNI20_DEVICE_CUDA);
    heap_free_hook = block_is_freed;
}

driver_objects faulty_driver_objects(void)
{
    return live;
}
