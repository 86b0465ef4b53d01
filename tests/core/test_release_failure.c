/* A release ends its lease whatever the driver does. */
#include <uni20/tensor_access.h>

#include "tests/support/seam.h"
#include "tests/support/support.h"

/* A write lease whose work is held shut. */
typedef struct scene {
    uni20_stream *stream, *other;
    uni20_buffer buffer;
    gate *shut;
    uni20_access access;
} scene;

static scene new_scene(void)
{
    scene s = {
        .stream = test_stream(), .other = test_stream(), .buffer = test_buffer(TEST_WORDS, 0)};
    s.shut = gate_shut(s.stream);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&s.access, s.buffer, s.stream));
    return s;
}

/* From now on a release can only synchronize, and has to wait for the gate. */
static void fail_records_under_work(scene *s)
{
    work_set(s->stream, &s->access, 10);
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    gate_open_soon(s->shut);
}

static void check_usable(const scene *s)
{
    CHECK(access_is_empty(&s->access));
    seam_fail(SEAM_EVENT_RECORD, UNI20_OK);
    leased_add(s->other, s->buffer, 1);
    CHECK(buffer_holds(s->buffer, 11));
}

TEST_IF(needs_seam, a_release_that_cannot_record_synchronizes_instead)
{
    scene s = new_scene();
    fail_records_under_work(&s);
    CHECK_OK(uni20_release(&s.access));
    CHECK(gate_is_open(s.shut));
    check_usable(&s);
}

TEST_IF(needs_seam, a_group_release_that_cannot_record_synchronizes_instead)
{
    scene s = new_scene();
    const uni20_request request = uni20_request_buffer_write(&s.access, s.buffer);
    fail_records_under_work(&s);
    CHECK_OK(uni20_release_all(1, &request));
    CHECK(gate_is_open(s.shut));
    check_usable(&s);
}

TEST_IF(needs_seam, an_access_completion_that_cannot_record_synchronizes_once_for_all)
{
    uni20_buffer input = test_buffer(TEST_WORDS, 0);
    scene s = new_scene();
    uni20_access read;
    uni20_access_completion shared;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&read, input, s.stream));
    fail_records_under_work(&s);
    CHECK_OK(uni20_access_completion_record(&shared, s.stream));
    CHECK(gate_is_open(s.shut));

    seam_calls(SEAM_EVENT_RECORD);
    seam_calls(SEAM_STREAM_SYNCHRONIZE);
    CHECK_OK(uni20_release_through(&read, &shared));
    CHECK_OK(uni20_release_through(&s.access, &shared));
    CHECK_EQ(seam_calls(SEAM_EVENT_RECORD), 0);
    CHECK_EQ(seam_calls(SEAM_STREAM_SYNCHRONIZE), 0);
    uni20_access_completion_destroy(&shared);
    check_usable(&s);
}

TEST_IF(needs_seam, a_synchronized_access_completion_does_not_cover_a_later_lease)
{
    uni20_stream *stream = test_stream(), *other = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    uni20_access access;
    uni20_access_completion shared;
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    CHECK_OK(uni20_access_completion_record(&shared, stream));
    seam_fail(SEAM_EVENT_RECORD, UNI20_OK);
    gate_shut(stream);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    CHECK_OK(uni20_release_through(&access, &shared));
    uni20_access_completion_destroy(&shared);
    leased_read(other, buffer);
    CHECK(stream_is_held(other));
}

TEST_IF(needs_seam, a_completion_that_cannot_be_recorded_is_not_given_out)
{
    uni20_stream *stream = test_stream();
    uni20_completion *completion = NULL;
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    CHECK_FAILS(uni20_completion_record(&completion, stream), UNI20_ERROR_DRIVER, "injected");
    CHECK_PTR(completion, NULL);
    seam_fail(SEAM_EVENT_RECORD, UNI20_OK);
    CHECK(stream_finishes(stream));
}

TEST_IF(needs_seam, an_acquire_whose_wait_fails_holds_nothing_and_forgets_nothing)
{
    scene s = new_scene();
    CHECK_OK(uni20_release(&s.access));
    seam_fail(SEAM_STREAM_WAIT, UNI20_ERROR_DRIVER);
    CHECK_FAILS(uni20_acquire_buffer_write_access_async(&s.access, s.buffer, s.other),
                UNI20_ERROR_DRIVER, "injected");
    CHECK(access_is_empty(&s.access));
    seam_fail(SEAM_STREAM_WAIT, UNI20_OK);
    leased_set(s.other, s.buffer, 1);
    CHECK(stream_is_held(s.other));
}

TEST_IF(needs_seam, a_release_is_refused_while_the_driver_reports_a_capture)
{
    scene s = new_scene();
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_ERROR_CAPTURING);
    CHECK_STATUS(uni20_release(&s.access), UNI20_ERROR_CAPTURING);
    CHECK(uni20_access_is_live(&s.access));
    seam_fail(SEAM_STREAM_CHECK_CAPTURE, UNI20_OK);
    CHECK_OK(uni20_release(&s.access));
    leased_read(s.other, s.buffer);
    CHECK(stream_is_held(s.other));
}

TEST_IF(needs_seam, a_failed_allocation_leaves_no_buffer)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = UNI20_EMPTY;
    seam_fail(SEAM_MEMORY_ALLOCATE, UNI20_ERROR_OUT_OF_MEMORY);
    CHECK_FAILS(uni20_buffer_create(&buffer, stream, TEST_WORDS, 4), UNI20_ERROR_OUT_OF_MEMORY,
                "4000");
    CHECK_EQ(buffer.id, 0);
    CHECK_EQ(test_counters().buffers_live, 0);
    seam_fail(SEAM_MEMORY_ALLOCATE, UNI20_OK);
    CHECK(buffer_holds(test_buffer(TEST_WORDS, 1), 1));
}

/* The tests below leave no work on a buffer, since a failed device need not wait for it. */

static void fail_records_and_synchronization(void)
{
    seam_fail(SEAM_EVENT_RECORD, UNI20_ERROR_DRIVER);
    seam_fail(SEAM_STREAM_SYNCHRONIZE, UNI20_ERROR_DRIVER);
}

static void do_nothing(void *argument)
{
    (void)argument;
}

/* The driver works again, so only the device's own mark can make these fail. */
static void check_device_failed(const scene *s)
{
    seam_fail(SEAM_EVENT_RECORD, UNI20_OK);
    seam_fail(SEAM_STREAM_SYNCHRONIZE, UNI20_OK);
    const uni20_status failed = UNI20_ERROR_DEVICE_FAILED;
    uni20_access access;
    uni20_buffer buffer;
    uni20_stream *stream;
    uni20_completion *completion;
    void *memory;
    CHECK(access_is_empty(&s->access));
    CHECK_FAILS(uni20_acquire_buffer_read_access_sync(&access, s->buffer), failed, "injected");
    CHECK_STATUS(uni20_acquire_buffer_write_access_async(&access, s->buffer, s->other), failed);
    CHECK_STATUS(uni20_buffer_create(&buffer, s->other, 1, 1), failed);
    CHECK_STATUS(uni20_buffer_wrap(&buffer, test_device(), NULL, 0, 1, NULL), failed);
    CHECK_STATUS(uni20_stream_create(&stream, test_device()), failed);
    CHECK_STATUS(uni20_stream_take(&stream, test_device(), UNI20_FOREVER), failed);
    CHECK_STATUS(uni20_stream_call(s->other, do_nothing, NULL), failed);
    CHECK_STATUS(uni20_stream_synchronize(s->other), failed);
    CHECK_STATUS(uni20_completion_record(&completion, s->other), failed);
    CHECK_STATUS(uni20_pinned_allocate(&memory, test_device(), 1), failed);
    CHECK_STATUS(uni20_device_synchronize(test_device()), failed);
    CHECK_EQ(test_counters().buffers_live, 1);
}

TEST_IF(needs_seam, a_release_that_can_neither_record_nor_synchronize_fails_the_device)
{
    scene s = new_scene();
    fail_records_and_synchronization();
    CHECK_FAILS(uni20_release(&s.access), UNI20_ERROR_DEVICE_FAILED, "uni20_release");
    check_device_failed(&s);
}

TEST_IF(needs_seam, an_access_completion_that_can_do_neither_fails_the_device)
{
    scene s = new_scene();
    uni20_access_completion shared;
    fail_records_and_synchronization();
    CHECK_STATUS(uni20_access_completion_record(&shared, s.stream), UNI20_ERROR_DEVICE_FAILED);
    CHECK_STATUS(uni20_release_through(&s.access, &shared), UNI20_ERROR_DEVICE_FAILED);
    uni20_access_completion_destroy(&shared);
    check_device_failed(&s);
}

TEST_IF(needs_seam, a_sticky_error_from_any_call_fails_the_device_and_leases_still_end)
{
    scene s = new_scene();
    seam_fail(SEAM_STREAM_CALL, UNI20_ERROR_DEVICE_FAILED);
    CHECK_STATUS(uni20_stream_call(s.other, do_nothing, NULL), UNI20_ERROR_DEVICE_FAILED);
    seam_fail(SEAM_STREAM_CALL, UNI20_OK);
    CHECK_STATUS(uni20_release(&s.access), UNI20_ERROR_DEVICE_FAILED);
    check_device_failed(&s);
}

TEST_IF(needs_seam, a_pending_completion_of_a_failed_device_gives_the_error)
{
    scene s = new_scene();
    uni20_completion *pending = test_completion(s.stream);
    fail_records_and_synchronization();
    CHECK_STATUS(uni20_release(&s.access), UNI20_ERROR_DEVICE_FAILED);
    CHECK_STATUS(uni20_completion_query(pending), UNI20_ERROR_DEVICE_FAILED);
    CHECK_STATUS(uni20_completion_wait(pending, UNI20_FOREVER), UNI20_ERROR_DEVICE_FAILED);
}
