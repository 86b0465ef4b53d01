#include <uni20/config.h>

#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "backend.h"
#include "gate.h"
#include "work.h"

enum {
    MAX_OWNED = 1024
};

static struct {
    uni20_device *device, *other_host;
    uni20_stream *setup;
    uni20_device_counters counted;
    uni20_stream *streams[MAX_OWNED];
    uni20_buffer buffers[MAX_OWNED];
    uni20_completion *completions[MAX_OWNED];
    void *memory[MAX_OWNED];
    int stream_count, buffer_count, completion_count, memory_count;
} owned;

static int next_index(int *count)
{
    if (*count == MAX_OWNED)
        tap_bail_out("a test made more than %d objects of one kind", MAX_OWNED);
    return (*count)++;
}

static void tear_down(void)
{
    const backend *device_backend = backend_of(owned.device);
    gate_open_all();
    for (int i = 0; i < owned.buffer_count; ++i) {
        uni20_status status = uni20_buffer_destroy(&owned.buffers[i]);
        CHECK(status == UNI20_OK || status == UNI20_ERROR_STALE);
    }
    for (int i = 0; i < owned.completion_count; ++i)
        uni20_completion_release(owned.completions[i]);
    for (int i = 0; i < owned.stream_count; ++i)
        CHECK_OK(uni20_stream_destroy(owned.streams[i]));
    CHECK_OK(uni20_device_close(owned.other_host));
    CHECK_OK(uni20_device_close(owned.device));
    for (int i = 0; i < owned.memory_count; ++i)
        device_backend->free(owned.memory[i]);
    memset(&owned, 0, sizeof owned);
}

const char *test_device_name(void)
{
    const char *name = getenv("UNI20_DEVICE");
    return name && *name ? name : "auto";
}

uni20_device *test_device(void)
{
    if (owned.device)
        return owned.device;
    if (uni20_device_open(&owned.device, test_device_name()) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    tap_after_test(tear_down);
    static bool announced;
    if (!announced)
        tap_note("device %s", uni20_device_name(owned.device));
    announced = true;
    backend_of(owned.device)->start(owned.device);
    return owned.device;
}

bool test_on_gpu(void)
{
    return uni20_device_kind_of(test_device()) == UNI20_DEVICE_CUDA;
}

const backend *backend_of(const uni20_device *device)
{
#if UNI20_WITH_CUDA
    if (uni20_device_kind_of(device) == UNI20_DEVICE_CUDA)
        return &gpu_backend;
#endif
    (void)device;
    return &host_backend;
}

static uni20_stream *new_stream(uni20_device *device, bool deferred)
{
    uni20_stream *stream;
    if ((deferred ? uni20_stream_create_deferred : uni20_stream_create)(&stream, device) !=
        UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    owned.streams[next_index(&owned.stream_count)] = stream;
    gate_prepare(stream);
    return stream;
}

uni20_stream *test_stream(void)
{
    return new_stream(test_device(), false);
}

uni20_stream *test_deferred_stream(void)
{
    return new_stream(test_device(), true);
}

uni20_stream *test_other_host_stream(void)
{
    const char *name = strcmp(uni20_device_name(test_device()), "host:1") ? "host:1" : "host:0";
    if (!owned.other_host)
        CHECK_OK(uni20_device_open(&owned.other_host, name));
    return new_stream(owned.other_host, false);
}

void test_own_buffer(uni20_buffer buffer)
{
    owned.buffers[next_index(&owned.buffer_count)] = buffer;
}

uni20_buffer test_buffer(int64_t size, uint32_t value)
{
    if (!owned.setup)
        owned.setup = test_stream();
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&buffer, owned.setup, size, sizeof value));
    test_own_buffer(buffer);
    leased_set(owned.setup, buffer, value);
    /* This leaves the ledger knowing that the write is over, so it adds to no count of waits. */
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, buffer));
    CHECK_OK(uni20_release(&access));
    return buffer;
}

uni20_completion *test_completion(uni20_stream *stream)
{
    uni20_completion *completion = NULL;
    CHECK_OK(uni20_completion_record(&completion, stream));
    owned.completions[next_index(&owned.completion_count)] = completion;
    return completion;
}

void *test_memory(size_t bytes)
{
    void *memory = backend_of(test_device())->allocate(bytes);
    if (!memory)
        tap_bail_out("no room for %zu bytes", bytes);
    owned.memory[next_index(&owned.memory_count)] = memory;
    return memory;
}

uni20_device_counters test_counters(void)
{
    uni20_device_counters counters = {.struct_size = sizeof counters};
    CHECK_OK(uni20_device_get_counters(&counters, test_device()));
    return counters;
}

uni20_device_counters test_counted(void)
{
    uni20_device_counters now = test_counters(), before = owned.counted;
    owned.counted = now;
    return (uni20_device_counters){
        .waits_issued = now.waits_issued - before.waits_issued,
        .waits_skipped = now.waits_skipped - before.waits_skipped,
        .events_recorded = now.events_recorded - before.events_recorded,
        .events_created = now.events_created - before.events_created,
    };
}

uni20_buffer_properties test_properties(uni20_buffer buffer)
{
    uni20_buffer_properties properties = {.struct_size = sizeof properties};
    CHECK_OK(uni20_buffer_get_properties(&properties, buffer));
    return properties;
}

const char *needs_gpu(void)
{
    return test_on_gpu() ? NULL : "the device is not a GPU";
}

const char *needs_host(void)
{
    return test_on_gpu() ? "the device is not the host" : NULL;
}

const char *needs_linalg(void)
{
    return UNI20_WITH_LAPACK || test_on_gpu() ? NULL : "the host device was built without LAPACK";
}
