/* An export's deleter has no status, and may run at any time, on any thread. */
#include "parcel.h"
#include "tests/support/process.h"
#include "tests/support/seam.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    THREADS = 4,
    ROUNDS = 200
};

static uni20_tensor new_tensor(uni20_stream *stream)
{
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F32, EXTENTS(TEST_WORDS), UNI20_ROW_MAJOR));
    leased_set(stream, x.buffer, 1);
    return x;
}

static parcel lend(dlpack_form form, uni20_tensor x, uni20_stream *consumer, bool write)
{
    parcel lent;
    if (parcel_export(&lent, form, x, consumer, write) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    return lent;
}

/* Until the capture ends, every stream seems to be captured. */
static void delete_during_a_capture(parcel lent)
{
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_ERROR_CAPTURING);
    seam_calls(SEAM_EVENT_RECORD);
    parcel_delete(lent);
    CHECK_EQ(seam_calls(SEAM_EVENT_RECORD), 0);
}

static void end_the_capture(void)
{
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_OK);
}

TEST_FORMS(needs_seam, an_export_outlives_its_tensor_and_stream_and_keeps_the_device_open)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_device_open(&device, "host:5"));
    CHECK_OK(uni20_stream_create(&stream, device));
    uni20_tensor x = new_tensor(stream);
    const parcel lent = lend(form, x, stream, false);
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_device_synchronize(device));
    CHECK_FAILS(uni20_device_close(device), UNI20_ERROR_IN_USE, "1 streams, 1 buffers");
    CHECK_EQ(((const uint32_t *)lent.tensor->data)[lent.tensor->shape[0] - 1], 1);
    parcel_delete(lent);
    CHECK_OK(uni20_device_close(device));
}

TEST_FORMS(needs_seam, the_deleter_leaves_the_threads_message_alone)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = new_tensor(stream);
    const parcel plain = lend(form, x, stream, false), captured = lend(form, x, stream, false);
    CHECK_NULL(uni20_stream_create(NULL, test_device()), "stream");
    parcel_delete(plain);
    delete_during_a_capture(captured);
    CHECK_STR(uni20_last_error(), "uni20_stream_create: stream is NULL");
    end_the_capture();
    CHECK_OK(uni20_tensor_destroy(&x));
}

TEST_FORMS(needs_seam, after_a_deleter_in_a_capture_later_work_still_follows_the_consumer)
{
    uni20_stream *ours = test_stream(), *consumer = test_stream();
    uni20_tensor x = new_tensor(ours);
    const parcel lent = lend(form, x, consumer, true);
    gate *shut = gate_shut(consumer);
    work_set_memory(consumer, lent.tensor->data, TEST_WORDS, 7);
    delete_during_a_capture(lent);
    uni20_access access;
    CHECK_FAILS(uni20_acquire_read_access_sync(&access, x), UNI20_ERROR_BUSY, "DLPack export");
    end_the_capture();
    leased_add(ours, x.buffer, 1);
    CHECK(stream_is_held(ours));
    gate_open(shut);
    CHECK(buffer_holds(x.buffer, 8));
    CHECK_OK(uni20_tensor_destroy(&x));
}

static void destroy_and_leave_overdue(dlpack_form form, uni20_tensor x, uni20_stream *stream)
{
    const parcel lent = lend(form, x, stream, false);
    CHECK_OK(uni20_tensor_destroy(&x));
    delete_during_a_capture(lent);
    end_the_capture();
}

static void leave_a_destroyed_tensor_overdue(dlpack_form form, uni20_stream *stream)
{
    destroy_and_leave_overdue(form, new_tensor(stream), stream);
    CHECK_EQ(test_counters().buffers_live, 1);
}

TEST_FORMS(needs_seam, a_synchronize_frees_what_a_deleter_in_a_capture_left)
{
    leave_a_destroyed_tensor_overdue(form, test_stream());
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK(test_counters().buffers_live == 0 && test_counters().bytes_pending == 0);
}

TEST_FORMS(needs_seam, an_allocation_that_is_short_of_memory_frees_it_too)
{
    uni20_stream *stream = test_stream();
    leave_a_destroyed_tensor_overdue(form, stream);
    seam_limit_memory(0);
    uni20_tensor x = new_tensor(stream);
    CHECK_OK(uni20_tensor_destroy(&x));
}

/* The caller may destroy the stream's native handle next. */
TEST_FORMS(needs_seam, destroying_the_stream_ends_a_lease_that_a_capture_left)
{
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_stream_create(&stream, test_device()));
    leave_a_destroyed_tensor_overdue(form, stream);
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST_FORMS(needs_seam, closing_the_device_ends_a_lease_that_a_capture_left)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_device_open(&device, test_device_name()));
    CHECK_OK(uni20_stream_create(&stream, device));
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F32, 0, NULL, UNI20_ROW_MAJOR));
    const parcel lent = lend(form, x, stream, false);
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_stream_destroy(stream));
    delete_during_a_capture(lent);
    end_the_capture();
    CHECK_OK(uni20_device_close(device));
    CHECK_EQ(test_counters().buffers_live, 0);
}

TEST_FORMS(needs_seam, a_wait_for_the_stream_or_its_next_export_ends_it_too)
{
    uni20_stream *stream = test_stream();
    leave_a_destroyed_tensor_overdue(form, stream);
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK_EQ(test_counters().buffers_live, 0);
    leave_a_destroyed_tensor_overdue(form, stream);
    uni20_tensor x = new_tensor(stream);
    parcel_delete(lend(form, x, stream, false));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_EQ(test_counters().buffers_live, 0);
}

static uni20_tensor wrap_word(uni20_device *device, void *word, void (*deleter)(void *),
                              void *context)
{
    uni20_tensor x = UNI20_EMPTY;
    const uni20_wrap_options options = {sizeof options, .deleter = deleter, .context = context};
    CHECK_OK(uni20_tensor_wrap(&x, device, word, UNI20_F32, 0, NULL, NULL, &options));
    return x;
}

TEST_FORMS(needs_seam, a_lease_that_a_capture_left_stops_no_wrap_and_no_free_of_its_memory)
{
    uni20_stream *stream = test_stream();
    void *word = NULL;
    CHECK_OK(uni20_pinned_allocate(&word, test_device(), sizeof(float)));
    for (int i = 0; i < 2; ++i)
        destroy_and_leave_overdue(form, wrap_word(test_device(), word, NULL, NULL), stream);
    /* Ending the lease records a point, which the stream then has to pass. */
    gate *shut = gate_shut(stream);
    CHECK_STATUS(uni20_pinned_free(test_device(), word), UNI20_ERROR_IN_USE);
    CHECK_EQ(test_counters().buffers_live, 0);
    gate_open(shut);
    CHECK(stream_finishes(stream));
    CHECK_OK(uni20_pinned_free(test_device(), word));
}

/* A record may block, and the stream's owner may be about to capture it again. */
TEST_FORMS(needs_seam, calls_that_such_a_lease_is_not_in_the_way_of_leave_its_stream_alone)
{
    uni20_stream *other = NULL;
    CHECK_OK(uni20_stream_create(&other, test_device()));
    uni20_tensor y = new_tensor(other);
    uni20_access held, refused;
    CHECK_OK(uni20_acquire_write_access_sync(&held, y));
    uni20_stream *consumer = test_stream();
    const parcel lent =
        lend(form, uni20_view(test_buffer(1, 0), UNI20_F32, 0, 0, NULL, NULL), consumer, false);
    delete_during_a_capture(lent);
    end_the_capture();
    CHECK_STATUS(uni20_acquire_read_access_sync(&refused, y), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&held));
    CHECK_OK(uni20_tensor_destroy(&y));
    CHECK_OK(uni20_stream_destroy(other));
    CHECK_EQ(seam_calls(SEAM_EVENT_RECORD), 0);
}

static void close_device(void *device)
{
    CHECK_OK(uni20_device_close(device));
}

static void close_while_a_deleter_runs(dlpack_form form, uni20_device *first, uni20_device *second)
{
    static float words[2];
    uni20_device *devices[] = {first, second};
    parcel lent[2];
    for (int i = 0; i < 2; ++i) {
        uni20_stream *stream = NULL;
        CHECK_OK(uni20_stream_create(&stream, devices[i]));
        uni20_tensor x = wrap_word(devices[i], &words[i], i ? NULL : close_device, second);
        lent[i] = lend(form, x, stream, false);
        CHECK_OK(uni20_tensor_destroy(&x));
        CHECK_OK(uni20_stream_destroy(stream));
    }
    delete_during_a_capture(lent[0]);
    delete_during_a_capture(lent[1]);
    end_the_capture();
    /* The record then fails over to a wait, so the first deleter is due at once. */
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    CHECK_OK(uni20_device_close(first));
}

static const char *needs_host_seam(void)
{
    const char *obstacle = needs_seam();
    if (!obstacle && uni20_device_kind_of(test_device()) != UNI20_DEVICE_HOST)
        return "this needs the host device";
    return obstacle;
}

TEST_FORMS(needs_host_seam, ending_one_devices_leases_does_not_keep_another_from_closing)
{
    uni20_device *first = NULL, *second = NULL;
    CHECK_OK(uni20_device_open(&first, "host:5"));
    CHECK_OK(uni20_device_open(&second, "host:6"));
    close_while_a_deleter_runs(form, first, second);
}

static void synchronize_and_count(void *count)
{
    CHECK_OK(uni20_device_synchronize(test_device()));
    ++*(int *)count;
}

/* It would wait for the very call that runs it, if that were still ending the lease. */
TEST_FORMS(needs_host_seam, the_deleter_of_memory_that_such_a_lease_kept_may_synchronize)
{
    float word = 0;
    int deletions = 0;
    destroy_and_leave_overdue(
        form, wrap_word(test_device(), &word, synchronize_and_count, &deletions), test_stream());
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_EQ(deletions, 1);
}

static void begin_a_capture(void)
{
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_ERROR_CAPTURING);
}

/* An event that is recorded in a capture stands for no work, and a wait for it spoils the capture.
 */
TEST_FORMS(needs_seam, a_capture_that_begins_while_the_deleter_runs_gets_no_event_published)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = new_tensor(stream);
    const parcel lent = lend(form, x, stream, true);
    seam_before(SEAM_EVENT_RECORD, begin_a_capture);
    parcel_delete(lent);
    seam_before(SEAM_EVENT_RECORD, NULL);
    UNI20_SCOPED uni20_access access = UNI20_EMPTY;
    CHECK_FAILS(uni20_acquire_read_access_sync(&access, x), UNI20_ERROR_BUSY, "DLPack export");
    end_the_capture();
    CHECK(buffer_holds(x.buffer, 1));
    CHECK_OK(uni20_tensor_destroy(&x));
}

static void reuse_the_holder(void *holder)
{
    ((uni20_tensor *)holder)->offset = 7;
}

TEST_IF(needs_seam, a_destroy_leaves_the_tensor_alone_once_its_deleter_may_have_freed_it)
{
    void *word = NULL;
    CHECK_OK(uni20_pinned_allocate(&word, test_device(), sizeof(float)));
    uni20_tensor x;
    x = wrap_word(test_device(), word, reuse_the_holder, &x);
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK(x.buffer.id == 0 && x.offset == 7);
    CHECK_OK(uni20_pinned_free(test_device(), word));
}

typedef struct crowd {
    uni20_tensor x;
    uni20_stream *streams[THREADS];
    parcel lent[THREADS][ROUNDS];
} crowd;

static void delete_a_share(int index, void *shared)
{
    crowd *all = shared;
    for (int i = 0; i < ROUNDS; ++i)
        parcel_delete(all->lent[index][i]);
}

static void write_or_collect(int index, void *shared)
{
    crowd *all = shared;
    CHECK_OK(index % 2 ? uni20_fill(all->streams[index], all->x, &(float){0})
                       : uni20_stream_synchronize(all->streams[index]));
}

/* No thread may find the tensor busy while another is ending the leases. */
TEST_FORMS(needs_seam, many_threads_delete_and_then_meet_the_leases_that_a_capture_left)
{
    static crowd all;
    for (int i = 0; i < THREADS; ++i)
        all.streams[i] = test_stream();
    all.x = new_tensor(all.streams[0]);
    for (int pass = 0; pass < 20; ++pass) {
        for (int i = 0; i < THREADS * ROUNDS; ++i)
            all.lent[i / ROUNDS][i % ROUNDS] = lend(form, all.x, all.streams[i % THREADS], false);
        seam_fail(SEAM_STREAM_CHECK_CAPTURE, pass % 2 ? UNI20_ERROR_CAPTURING : UNI20_OK);
        test_threads(THREADS, delete_a_share, &all);
        end_the_capture();
        test_threads(THREADS, write_or_collect, &all);
    }
    CHECK_OK(uni20_tensor_destroy(&all.x));
}

static parcel inherited;

static void delete_in_the_child(void)
{
    seam_calls(SEAM_EVENT_RECORD);
    parcel_delete(inherited);
    CHECK_EQ(seam_calls(SEAM_EVENT_RECORD), 0);
    uni20_tensor x = UNI20_EMPTY;
    CHECK_STATUS(uni20_dlpack_import(&x, NULL, NULL, NULL), UNI20_ERROR_FORKED);
    CHECK_STATUS(uni20_dlpack_export_read(NULL, x, NULL), UNI20_ERROR_FORKED);
}

TEST_FORMS(needs_seam, in_a_forks_child_the_deleter_touches_no_stream)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = new_tensor(stream);
    inherited = lend(form, x, stream, true);
    test_in_fork(delete_in_the_child);
    parcel_delete(inherited);
    CHECK(buffer_holds(x.buffer, 1));
    CHECK_OK(uni20_tensor_destroy(&x));
}

TEST_FORMS(needs_seam, a_deleter_that_loses_the_device_is_reported_by_the_next_call)
{
    uni20_stream *stream = test_stream();
    uni20_tensor x = new_tensor(stream);
    const parcel lent = lend(form, x, stream, true);
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DEVICE_FAILED);
    parcel_delete(lent);
    CHECK_FAILS(uni20_stream_synchronize(stream), UNI20_ERROR_DEVICE_FAILED,
                "the deleter of an export");
    CHECK_OK(uni20_tensor_destroy(&x));
}
