/* What each way of releasing publishes. */
#include <string.h>

#include "tests/support/support.h"

/* A lease on a stream that is held shut, and two free streams. */
typedef struct scene {
    uni20_stream *stream, *elsewhere, *next;
    uni20_buffer buffer;
    gate *shut;
    uni20_access access;
} scene;

static scene new_scene(void)
{
    scene s = {.stream = test_stream(),
               .elsewhere = test_stream(),
               .next = test_stream(),
               .buffer = test_buffer(TEST_WORDS, 0)};
    s.shut = gate_shut(s.stream);
    return s;
}

static void begin_write(scene *s, uni20_stream *stream)
{
    CHECK_OK(uni20_acquire_buffer_write_access_async(&s->access, s->buffer, stream));
    test_counted();
}

static void check_released(const scene *s, int64_t events)
{
    CHECK(access_is_empty(&s->access));
    CHECK_EQ(test_counted().events_recorded, events);
}

/* The next writer waits for the gate, and for no other. */
static void check_next_writer_waits(const scene *s)
{
    leased_add(s->next, s->buffer, 1);
    CHECK(stream_is_held(s->next));
    gate_open(s->shut);
    CHECK(stream_finishes(s->next));
}

TEST_IF(needs_gates, release_publishes_the_streams_tail_at_release)
{
    scene s = new_scene();
    begin_write(&s, s.elsewhere);
    s.shut = gate_shut(s.elsewhere);
    CHECK_OK(uni20_release(&s.access));
    check_released(&s, 1);
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, release_with_completion_publishes_that_point_and_no_later_one)
{
    scene s = new_scene();
    uni20_completion *completion = NULL;
    begin_write(&s, s.stream);
    CHECK_OK(uni20_completion_record(&completion, s.stream));
    gate_shut(s.stream);
    CHECK_OK(uni20_release_with_completion(&s.access, completion));
    uni20_completion_release(completion);
    check_released(&s, 1);
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, a_writers_completion_may_come_from_another_stream)
{
    scene s = new_scene();
    begin_write(&s, s.elsewhere);
    CHECK_OK(uni20_release_with_completion(&s.access, test_completion(s.stream)));
    leased_read(s.elsewhere, s.buffer);
    CHECK(stream_is_held(s.elsewhere));
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, a_readers_completion_holds_writers_and_not_readers)
{
    scene s = new_scene();
    CHECK_OK(uni20_acquire_buffer_read_access_async(&s.access, s.buffer, s.elsewhere));
    CHECK_OK(uni20_release_with_completion(&s.access, test_completion(s.stream)));
    CHECK(buffer_holds(s.buffer, 0));
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, a_completion_from_elsewhere_joins_the_earlier_writer)
{
    scene s = new_scene();
    leased_set(s.stream, s.buffer, 10);
    begin_write(&s, s.stream);
    CHECK_OK(uni20_release_with_completion(&s.access, test_completion(s.elsewhere)));
    leased_read(s.elsewhere, s.buffer);
    CHECK(stream_is_held(s.elsewhere));
    check_next_writer_waits(&s);
    CHECK(buffer_holds(s.buffer, 11));
}

TEST_IF(needs_gates, a_completion_from_elsewhere_joins_the_earlier_readers)
{
    scene s = new_scene();
    leased_read(s.stream, s.buffer);
    begin_write(&s, s.stream);
    CHECK_OK(uni20_release_with_completion(&s.access, test_completion(s.elsewhere)));
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, an_old_completion_does_not_replace_a_later_entry_of_its_stream)
{
    scene s = new_scene();
    uni20_completion *old = test_completion(s.elsewhere);
    s.shut = gate_shut(s.elsewhere);
    leased_read(s.elsewhere, s.buffer);
    CHECK_OK(uni20_acquire_buffer_read_access_async(&s.access, s.buffer, s.elsewhere));
    CHECK_OK(uni20_release_with_completion(&s.access, old));
    begin_write(&s, s.elsewhere);
    CHECK_OK(uni20_release_with_completion(&s.access, old));
    check_next_writer_waits(&s);
}

TEST_IF(needs_gpu_gates, a_completion_of_the_other_kind_of_device_is_waited_for_on_the_host)
{
    uni20_stream *host = test_other_host_stream();
    scene s = new_scene();
    begin_write(&s, s.elsewhere);
    gate *shut = gate_shut(host);
    uni20_completion *completion = test_completion(host);
    gate_open_soon(shut);
    CHECK_OK(uni20_release_with_completion(&s.access, completion));
    CHECK(gate_is_open(shut));
    CHECK(buffer_holds(s.buffer, 0));
}

TEST_IF(needs_gates, a_null_completion_is_refused_and_the_lease_stays)
{
    scene s = new_scene();
    begin_write(&s, s.stream);
    CHECK_NULL(uni20_release_with_completion(&s.access, NULL), "completion");
    CHECK_NULL(uni20_release_through(&s.access, NULL), "shared");
    CHECK(uni20_access_is_live(&s.access));
    CHECK_OK(uni20_release(&s.access));
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, release_after_synchronization_publishes_nothing)
{
    scene s = new_scene();
    begin_write(&s, s.elsewhere);
    work_set(s.elsewhere, &s.access, 10);
    CHECK_OK(uni20_stream_synchronize(s.elsewhere));
    gate_shut(s.elsewhere);
    test_counted();
    CHECK_OK(uni20_release_after_synchronization(&s.access));
    check_released(&s, 0);
    leased_add(s.next, s.buffer, 1);
    CHECK_EQ(test_counted().waits_issued, 0);
    CHECK(buffer_holds(s.buffer, 11));
}

TEST_IF(needs_gates, a_synchronized_reader_leaves_the_other_readers_in_the_ledger)
{
    scene s = new_scene();
    leased_read(s.stream, s.buffer);
    CHECK_OK(uni20_acquire_buffer_read_access_async(&s.access, s.buffer, s.elsewhere));
    CHECK_OK(uni20_stream_synchronize(s.elsewhere));
    CHECK_OK(uni20_release_after_synchronization(&s.access));
    check_next_writer_waits(&s);
}

TEST_IF(needs_gates, a_sync_lease_publishes_nothing_unless_it_is_given_a_completion)
{
    scene s = new_scene();
    uni20_access_completion shared;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&s.access, s.buffer));
    test_counted();
    CHECK_OK(uni20_release(&s.access));
    check_released(&s, 0);

    CHECK_OK(uni20_acquire_buffer_write_access_sync(&s.access, s.buffer));
    CHECK_OK(uni20_access_completion_record(&shared, s.stream));
    CHECK_OK(uni20_release_through(&s.access, &shared));
    uni20_access_completion_destroy(&shared);

    CHECK_OK(uni20_acquire_buffer_write_access_sync(&s.access, s.buffer));
    work_set(s.stream, &s.access, 10);
    CHECK_OK(uni20_release_with_completion(&s.access, test_completion(s.stream)));
    check_next_writer_waits(&s);
    CHECK(buffer_holds(s.buffer, 11));
}

TEST_IF(needs_gates, an_access_completion_is_one_event_for_all_the_leases_of_an_operation)
{
    uni20_buffer input = test_buffer(TEST_WORDS, 10);
    scene s = new_scene();
    uni20_access read;
    uni20_access_completion shared;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&read, input, s.stream));
    begin_write(&s, s.stream);
    work_copy(s.stream, &s.access, &read);
    CHECK_OK(uni20_access_completion_record(&shared, s.stream));
    gate_shut(s.stream);
    CHECK_OK(uni20_release_through(&read, &shared));
    CHECK_OK(uni20_release_through(&s.access, &shared));
    uni20_access_completion_destroy(&shared);
    check_released(&s, 1);

    leased_set(s.elsewhere, input, 0);
    CHECK(stream_is_held(s.elsewhere));
    check_next_writer_waits(&s);
    CHECK(buffer_holds(s.buffer, 11));
}

static void check_plain_release(scene *s, uni20_access_completion *shared)
{
    test_counted();
    CHECK_OK(uni20_release_through(&s->access, shared));
    check_released(s, 1);
    uni20_access_completion_destroy(shared);
    check_next_writer_waits(s);
}

TEST_IF(needs_gates, an_access_completion_that_is_older_than_the_lease_gives_a_plain_release)
{
    scene s = new_scene();
    uni20_access_completion shared;
    CHECK_OK(uni20_access_completion_record(&shared, s.elsewhere));
    begin_write(&s, s.elsewhere);
    s.shut = gate_shut(s.elsewhere);
    check_plain_release(&s, &shared);
}

TEST_IF(needs_gates, an_access_completion_from_another_stream_gives_a_plain_release)
{
    scene s = new_scene();
    uni20_access_completion shared;
    begin_write(&s, s.stream);
    CHECK_OK(uni20_access_completion_record(&shared, s.elsewhere));
    check_plain_release(&s, &shared);
}

TEST_IF(needs_gates, a_destroyed_access_completion_is_empty_and_gives_a_plain_release)
{
    scene s = new_scene();
    uni20_access_completion shared;
    begin_write(&s, s.stream);
    CHECK_OK(uni20_access_completion_record(&shared, s.stream));
    uni20_access_completion_destroy(&shared);
    check_plain_release(&s, &shared);
}

TEST_IF(needs_gates, a_refused_access_completion_is_empty_and_gives_a_plain_release)
{
    scene s = new_scene();
    uni20_access_completion shared;
    memset(&shared, 0xa5, sizeof shared);
    begin_write(&s, s.stream);
    CHECK_NULL(uni20_access_completion_record(NULL, s.stream), "shared");
    CHECK_NULL(uni20_access_completion_record(&shared, NULL), "stream");
    uni20_access_completion_destroy(NULL);
    check_plain_release(&s, &shared);
}
