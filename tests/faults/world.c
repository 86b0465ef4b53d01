#include "world.h"

#include <stdio.h>

#include "core/device/device.h"
#include "faulty_driver.h"
#include "tests/support/tap.h"
#include "timeline.h"

enum {
    MAX_OF_A_KIND = 80
};

static char names[SIDES][32]; /* empty if there is no such device */
static uni20_device_kind home_kind;
static bool values_are_real;

static struct {
    uni20_device *devices[SIDES];
    uni20_stream *main, *writers[SIDES], *readers[SIDES];
    uni20_stream *streams[MAX_OF_A_KIND];
    uni20_completion *completions[MAX_OF_A_KIND];
    uni20_access accesses[MAX_OF_A_KIND];
    subject subjects[MAX_OF_A_KIND];
    void *pinned[MAX_OF_A_KIND];
    int stream_count, completion_count, access_count, subject_count, pinned_count;
} world;

static void find_side(side where, uni20_device_kind kind, int ordinal)
{
    int count = 0;
    CHECK_OK(uni20_device_count(&count, kind));
    if (ordinal < count)
        snprintf(names[where], sizeof names[where], "%s:%d",
                 kind == UNI20_DEVICE_HOST ? "host" : "cuda", ordinal);
}

void world_start(const char *device_name, bool kernels_run)
{
    uni20_device *device;
    if (uni20_device_open(&device, device_name) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    tap_note("device %s", uni20_device_name(device));
    home_kind = uni20_device_kind_of(device);
    find_side(HOME, home_kind, device->properties.ordinal);
    find_side(PEER, home_kind, !device->properties.ordinal);
    if (home_kind == UNI20_DEVICE_CUDA)
        find_side(FOREIGN, UNI20_DEVICE_HOST, 0);
    CHECK_OK(uni20_device_close(device));
    values_are_real = kernels_run;
}

const char *needs_peer(void)
{
    return *names[PEER] ? NULL : "there is one device of this kind";
}

const char *needs_cuda(void)
{
    return home_kind == UNI20_DEVICE_CUDA ? NULL : "the device is not a GPU";
}

const char *device_name_of(side where)
{
    return names[where];
}

static int next_index(int *count)
{
    if (*count == MAX_OF_A_KIND)
        tap_bail_out("a trial made more than %d objects of one kind", MAX_OF_A_KIND);
    return (*count)++;
}

uni20_device **device_slot(side where)
{
    return &world.devices[where];
}

uni20_stream **stream_slot(void)
{
    return &world.streams[next_index(&world.stream_count)];
}

uni20_completion **completion_slot(void)
{
    return &world.completions[next_index(&world.completion_count)];
}

uni20_access *access_slot(void)
{
    return &world.accesses[next_index(&world.access_count)];
}

void **pinned_slot(void)
{
    return &world.pinned[next_index(&world.pinned_count)];
}

subject *blank_subject(void)
{
    return &world.subjects[next_index(&world.subject_count)];
}

static uni20_stream *stream_of(uni20_device *device)
{
    uni20_stream **stream = stream_slot();
    CHECK_OK(uni20_stream_create(stream, device));
    return *stream;
}

uni20_device *device_of(side where)
{
    if (!world.devices[where]) {
        CHECK_OK(uni20_device_open(&world.devices[where], names[where]));
        if (where == HOME)
            world.main = stream_of(world.devices[HOME]);
    }
    return world.devices[where];
}

uni20_stream *new_stream(side where)
{
    return stream_of(device_of(where));
}

uni20_stream *main_stream(void)
{
    device_of(HOME);
    return world.main;
}

double *pinned_array(void)
{
    void **array = pinned_slot();
    CHECK_OK(uni20_pinned_allocate(array, device_of(HOME), SUBJECT_BYTES));
    return *array;
}

void work_under(const uni20_access *access, bool write)
{
    timeline_touch(faulty_driver_handle(uni20_access_stream(access)), uni20_access_data(access),
                   (size_t)uni20_access_size_bytes(access), write);
}

void lease_and_work(uni20_stream *stream, uni20_buffer buffer, bool write)
{
    uni20_access access;
    uni20_request request = {.access = &access, .buffer = buffer, .write = write};
    CHECK_OK(uni20_acquire_all_async(1, &request, stream));
    work_under(&access, write);
    CHECK_OK(uni20_release(&access));
}

static subject *make_subject(side where, bool plain)
{
    const int64_t extents[] = {SUBJECT_EXTENT, SUBJECT_EXTENT}, strides[] = {SUBJECT_EXTENT, 1};
    if (!world.writers[where]) {
        world.writers[where] = new_stream(where);
        world.readers[where] = new_stream(where);
    }
    uni20_stream *writer = world.writers[where];
    subject *made = blank_subject();
    made->home = where;
    made->value = made->if_written = world.subject_count;
    if (plain) {
        CHECK_OK(uni20_buffer_create(&made->plain, writer, SUBJECT_SIZE, sizeof(double)));
        made->tensor = uni20_view(made->plain, UNI20_F64, 0, 2, extents, strides);
    } else {
        CHECK_OK(
            uni20_tensor_create(&made->tensor, writer, UNI20_F64, 2, extents, UNI20_ROW_MAJOR));
    }
    CHECK_OK(uni20_fill(writer, made->tensor, &made->value));
    lease_and_work(world.readers[where], made->tensor.buffer, false);
    return made;
}

subject *busy_subject(side where)
{
    return make_subject(where, false);
}

subject *busy_buffer(side where)
{
    return make_subject(where, true);
}

bool world_is_open(void)
{
    return world.devices[HOME];
}

bool world_has_failed(void)
{
    for (int where = 0; where < SIDES; ++where)
        if (world.devices[where] && world.devices[where]->failed)
            return true;
    return false;
}

static void release_accesses(void)
{
    for (int i = 0; i < world.access_count; ++i) {
        uni20_status status = uni20_release(&world.accesses[i]);
        CHECK(status == UNI20_OK || (status == UNI20_ERROR_DEVICE_FAILED && world_has_failed()));
        CHECK(!uni20_access_is_live(&world.accesses[i]));
    }
}

/* A call that fails late may have done its work, but never a part of it. */
static void check_values(const subject *x, uni20_stream *stream, bool succeeded)
{
    double values[SUBJECT_SIZE];
    if (!CHECK_OK(uni20_download(stream, values, x->tensor)))
        return;
    double want = succeeded || values[0] != x->value ? x->if_written : x->value;
    int right = 0;
    for (int i = 0; i < SUBJECT_SIZE; ++i)
        right += values[i] == want;
    CHECK_EQ(right, SUBJECT_SIZE);
}

static uni20_buffer storage_of(const subject *x)
{
    return x->plain.id ? x->plain : x->tensor.buffer;
}

/* A new stream knows nothing but what a ledger tells it. The call's own stream must not believe in
 * a wait that failed, which only a write shows; but that would cover any work of its own that the
 * ledger had lost, so trials do some of each. */
void world_check_subjects(bool succeeded, bool retry_writes)
{
    release_accesses();
    const subject *end = world.subjects + world.subject_count;
    for (const subject *x = world.subjects; x < end; ++x) {
        if (!storage_of(x).id)
            continue;
        uni20_stream *stranger = NULL;
        CHECK_OK(uni20_stream_create(&stranger, device_of(x->home)));
        if (!succeeded && x->home != FOREIGN)
            lease_and_work(main_stream(), storage_of(x), retry_writes);
        lease_and_work(stranger, storage_of(x), false);
        lease_and_work(stranger, storage_of(x), true);
        CHECK_OK(uni20_stream_destroy(stranger));
    }
    for (const subject *x = world.subjects; x < end && values_are_real; ++x)
        if (storage_of(x).id && x->value != 0)
            check_values(x, world.readers[x->home], succeeded);
}

void world_check_refusals(void)
{
    for (int i = 0; i < world.subject_count; ++i) {
        const subject *x = &world.subjects[i];
        uni20_access access;
        if (storage_of(x).id && world.devices[x->home]->failed) {
            release_accesses();
            CHECK_FAILS(uni20_acquire_buffer_write_access_sync(&access, storage_of(x)),
                        UNI20_ERROR_DEVICE_FAILED, "has failed, first in uni20_");
        }
    }
}

void world_destroy_objects(void)
{
    release_accesses();
    for (subject *x = world.subjects; x < world.subjects + world.subject_count; ++x) {
        CHECK_OK(x->plain.id ? uni20_buffer_destroy(&x->plain) : uni20_tensor_destroy(&x->tensor));
        *x = (subject){0};
    }
    for (int i = 0; i < world.completion_count; ++i) {
        uni20_completion_release(world.completions[i]);
        world.completions[i] = NULL;
    }
    /* This fails on a lost device, whose memory can still be freed. */
    for (int where = 0; where < SIDES && world.pinned_count; ++where)
        if (world.devices[where])
            (void)uni20_device_synchronize(world.devices[where]);
    for (int i = 0; i < world.pinned_count; ++i) {
        CHECK_OK(uni20_pinned_free(world.devices[HOME], world.pinned[i]));
        world.pinned[i] = NULL;
    }
    for (int i = 0; i < world.stream_count; ++i) {
        CHECK_OK(uni20_stream_destroy(world.streams[i]));
        world.streams[i] = NULL;
    }
    world.access_count = world.subject_count = world.completion_count = 0;
    world.pinned_count = world.stream_count = 0;
    world.main = NULL;
}

void world_destroy(void)
{
    world_destroy_objects();
    for (int where = 0; where < SIDES; ++where) {
        uni20_device_counters counters = {.struct_size = sizeof counters};
        if (world.devices[where])
            CHECK_OK(uni20_device_get_counters(&counters, world.devices[where]));
        CHECK_EQ(counters.buffers_live, 0);
        CHECK_EQ(counters.bytes_live, 0);
        CHECK_OK(uni20_device_close(world.devices[where]));
        world.devices[where] = NULL;
        world.writers[where] = world.readers[where] = NULL;
    }
}

const void *address_of(const subject *x)
{
    uni20__buffer_facts facts = {0};
    CHECK_OK(uni20__buffer_describe(&facts, storage_of(x), "subject"));
    return facts.data;
}

void stream_writes(uni20_stream *stream, const void *memory)
{
    timeline_touch(faulty_driver_handle(stream), memory, SUBJECT_BYTES, true);
}

void host_reuses(const void *memory)
{
    stream_writes(NULL, memory);
}
