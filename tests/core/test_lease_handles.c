/* Copies, moves and scopes of accesses. */
#include "tests/support/support.h"

static void check_written(uni20_buffer buffer, bool held)
{
    uni20_access access;
    CHECK_STATUS(uni20_acquire_buffer_read_access_sync(&access, buffer),
                 held ? UNI20_ERROR_BUSY : UNI20_OK);
    CHECK_OK(uni20_release(&access));
}

static uni20_access stale_copy(uni20_buffer buffer, uni20_stream *stream)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    uni20_access copy = access;
    CHECK_OK(uni20_release(&access));
    return copy;
}

static void check_every_release(uni20_access *access, uni20_stream *stream, uni20_status expected)
{
    uni20_completion *completion = test_completion(stream);
    uni20_access_completion shared;
    CHECK_OK(uni20_access_completion_record(&shared, stream));
    test_counted();
    CHECK_STATUS(uni20_release(access), expected);
    CHECK_STATUS(uni20_release_with_completion(access, completion), expected);
    CHECK_STATUS(uni20_release_after_synchronization(access), expected);
    CHECK_STATUS(uni20_release_through(access, &shared), expected);
    CHECK_EQ(test_counted().events_recorded, 0);
    uni20_access_completion_destroy(&shared);
}

static void check_gives_nothing(const uni20_access *access)
{
    CHECK(!uni20_access_is_live(access));
    CHECK_PTR(uni20_access_data(access), NULL);
    CHECK_EQ(uni20_access_size(access), 0);
    CHECK_EQ(uni20_access_size_bytes(access), 0);
    CHECK_EQ(uni20_access_storage(access).id, 0);
    CHECK_PTR(uni20_access_stream(access), NULL);
}

TEST(an_empty_or_released_access_gives_nothing_and_releases_harmlessly)
{
    uni20_stream *stream = test_stream();
    uni20_access access = UNI20_EMPTY;
    check_gives_nothing(&access);
    check_every_release(&access, stream, UNI20_OK);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, test_buffer(1, 0), stream));
    CHECK_OK(uni20_release(&access));
    check_gives_nothing(&access);
    check_every_release(&access, stream, UNI20_OK);
}

TEST(a_null_access_gives_nothing_and_is_not_released)
{
    uni20_access *null = NULL, empty = UNI20_EMPTY;
    check_gives_nothing(null);
    check_every_release(null, test_stream(), UNI20_ERROR_NULL_ARGUMENT);
    CHECK_NULL(uni20_access_move(null, &empty), "dst");
    CHECK_NULL(uni20_access_move(&empty, null), "src");
}

TEST(a_stale_copy_gives_nothing_and_does_not_end_the_next_lease)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(1, 0);
    uni20_access stale = stale_copy(buffer, stream), next;
    CHECK_FAILS(uni20_release(&stale), UNI20_ERROR_STALE, "copy");
    CHECK_OK(uni20_acquire_buffer_write_access_async(&next, buffer, stream));
    check_gives_nothing(&stale);
    check_every_release(&stale, stream, UNI20_ERROR_STALE);
    check_written(buffer, true);
    CHECK_OK(uni20_release(&next));
}

TEST(a_stale_copy_of_a_reader_does_not_end_another_reader)
{
    uni20_buffer buffer = test_buffer(1, 0);
    uni20_access first, second, writer;
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&first, buffer));
    CHECK_OK(uni20_acquire_buffer_read_access_sync(&second, buffer));
    uni20_access copy = first;
    CHECK_OK(uni20_release(&copy));
    CHECK_STATUS(uni20_release(&first), UNI20_ERROR_STALE);
    CHECK_STATUS(uni20_acquire_buffer_write_access_sync(&writer, buffer), UNI20_ERROR_BUSY);
    CHECK_OK(uni20_release(&second));
}

TEST(a_stale_copy_stays_stale_when_another_buffer_takes_the_place_of_its_own)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(1, 0);
    uni20_access stale = stale_copy(buffer, stream), next;
    for (int i = 0; i < 20; ++i) {
        CHECK_OK(uni20_buffer_destroy(&buffer));
        CHECK_OK(uni20_device_synchronize(test_device()));
        CHECK_STATUS(uni20_release(&stale), UNI20_ERROR_STALE);
        buffer = test_buffer(1, 0);
        CHECK_OK(uni20_acquire_buffer_write_access_async(&next, buffer, stream));
        CHECK_STATUS(uni20_release(&stale), UNI20_ERROR_STALE);
        CHECK_OK(uni20_release(&next));
    }
}

TEST(a_move_keeps_the_lease_and_empties_its_source)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 4);
    uni20_access from, to = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&from, buffer, stream));
    test_counted();
    CHECK_OK(uni20_access_move(&to, &from));
    CHECK_EQ(test_counted().events_recorded, 0);
    CHECK(access_is_empty(&from));
    CHECK(access_holds(&to, 4));
    CHECK_EQ(to.span.mapping.extents[0], TEST_WORDS);
    CHECK_PTR(uni20_access_stream(&to), stream);
    check_written(buffer, true);
    CHECK_OK(uni20_release(&to));
    check_written(buffer, false);
}

TEST_IF(needs_gates, a_move_onto_a_live_lease_releases_it_and_publishes_its_work)
{
    uni20_stream *writer = test_stream(), *reader = test_stream();
    uni20_buffer replaced = test_buffer(TEST_WORDS, 0), moved = test_buffer(TEST_WORDS, 0);
    uni20_access to, from;
    gate_shut(writer);
    CHECK_OK(uni20_acquire_buffer_write_access_async(&to, replaced, writer));
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&from, moved));
    CHECK_OK(uni20_access_move(&to, &from));
    CHECK_EQ(uni20_access_storage(&to).id, moved.id);
    leased_read(reader, replaced);
    CHECK(stream_is_held(reader));
    CHECK_OK(uni20_release(&to));
}

TEST(moving_an_empty_access_releases_the_target)
{
    uni20_buffer buffer = test_buffer(1, 0);
    uni20_access to, from = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&to, buffer));
    CHECK_OK(uni20_access_move(&to, &from));
    CHECK(access_is_empty(&to));
    check_written(buffer, false);
}

TEST(a_move_onto_itself_or_its_own_copy_keeps_the_lease)
{
    uni20_buffer buffer = test_buffer(1, 0);
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, buffer));
    uni20_access copy = access, *same = &access;
    CHECK_OK(uni20_access_move(&access, same));
    CHECK_OK(uni20_access_move(&access, &copy));
    CHECK(uni20_access_is_live(&access));
    check_written(buffer, true);
    CHECK_OK(uni20_release(&access));
}

TEST(a_move_from_or_onto_a_stale_copy_changes_nothing)
{
    uni20_access stale = stale_copy(test_buffer(1, 0), test_stream()), live;
    uni20_buffer buffer = test_buffer(1, 0);
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&live, buffer));
    CHECK_FAILS(uni20_access_move(&live, &stale), UNI20_ERROR_STALE, "uni20_access_move");
    CHECK_STATUS(uni20_access_move(&stale, &live), UNI20_ERROR_STALE);
    CHECK_EQ(uni20_access_storage(&live).id, buffer.id);
    CHECK_OK(uni20_release(&live));
}

static void set_in_a_scope(uni20_stream *stream, uni20_buffer buffer, uint32_t value)
{
    UNI20_SCOPED uni20_access unused = UNI20_EMPTY;
    UNI20_SCOPED uni20_access access = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_buffer_write_access_async(&access, buffer, stream));
    work_set(stream, &access, value);
    CHECK(access_is_empty(&unused));
}

TEST_IF(needs_gates, leaving_a_scope_releases_and_publishes)
{
    uni20_stream *stream = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate *shut = gate_shut(stream);
    set_in_a_scope(stream, buffer, 5);
    gate_open_soon(shut);
    CHECK(buffer_holds(buffer, 5));
}

static uni20_status fail_in_a_scope(uni20_buffer buffer)
{
    UNI20_SCOPED uni20_access access = UNI20_EMPTY;
    CHECK_OK(uni20_acquire_buffer_write_access_sync(&access, buffer));
    return uni20_device_trim(NULL);
}

TEST(leaving_a_scope_keeps_the_message_of_the_error_that_is_being_returned)
{
    uni20_buffer buffer = test_buffer(1, 0);
    CHECK_FAILS(fail_in_a_scope(buffer), UNI20_ERROR_NULL_ARGUMENT, "uni20_device_trim");
    check_written(buffer, false);
}
