/* Each rule of checker.h, on a history written by hand. No device takes part. */
#include "checker.h"
#include "tests/support/fixture.h"
#include "tests/support/tap.h"

enum {
    MAX_POINTS = 8
};

static const char a[1], b[1], c[1]; /* streams */
static const char memory[16];
static const order_lease writer = {1, 1, ORDER_WHOLE, true}, reader = {1, 1, ORDER_WHOLE, false};

static order_point *points[MAX_POINTS];
static int point_count;

static void clean_up(void)
{
    while (point_count > 0)
        order_point_release(points[--point_count]);
    order_reset();
}

/* Records a point at which the lease ends. */
static order_point *end_lease(const char *stream, order_lease lease)
{
    if (point_count == 0)
        tap_after_test(clean_up);
    order_call_begin("release", &lease, 1);
    order_point *point = points[point_count++] = order_record(stream);
    order_call_end();
    return point;
}

static void wait_to_lease(const char *stream, const order_point *point, order_lease lease)
{
    order_call_begin("acquire", &lease, 1);
    order_wait(stream, point);
    order_call_end();
}

static order_point *write_all(const char *stream)
{
    order_access(stream, memory, sizeof memory, true, "a test");
    return end_lease(stream, writer);
}

static void read_all(const char *stream)
{
    order_access(stream, memory, sizeof memory, false, "a test");
}

static void see(const order_point *point)
{
    order_call_begin("query", NULL, 0);
    order_host_saw(point);
    order_call_end();
}

#define CHECK_ONLY(fault) CHECK_EQ(order_faults(), 1U << (fault))
#define CHECK_NEEDLESS(why) CHECK_CONTAINS(order_finding(ORDER_NEEDLESS_WAIT), why)

TEST(order_passes_through_a_third_stream_and_through_the_host)
{
    wait_to_lease(b, write_all(a), reader);
    wait_to_lease(c, end_lease(b, reader), writer);
    see(write_all(c));
    read_all(a);
    CHECK_EQ(order_faults(), 0);
}

TEST(a_wait_does_not_order_work_after_its_point)
{
    const order_point *early = write_all(a);
    write_all(a);
    wait_to_lease(b, early, reader);
    read_all(b);
    CHECK_ONLY(ORDER_READ_AFTER_WRITE);
}

TEST(accesses_conflict_only_if_they_share_a_byte)
{
    see(write_all(a));
    order_access(a, memory, 8, true, "a test");
    order_access(b, memory + 8, 8, true, "a test");
    CHECK_EQ(order_faults(), 0);
    order_access(b, memory + 7, 1, true, "a test");
    CHECK_ONLY(ORDER_WRITE_AFTER_WRITE);
}

TEST(a_write_must_follow_every_reader)
{
    read_all(a);
    read_all(b);
    wait_to_lease(c, end_lease(b, reader), writer);
    CHECK_EQ(order_faults(), 0);
    write_all(c);
    CHECK_ONLY(ORDER_WRITE_AFTER_READ);
}

TEST(a_narrow_write_does_not_hide_a_wide_one)
{
    write_all(a);
    order_access(a, memory, 1, true, "a test");
    order_access(NULL, memory + 1, 1, false, "a test");
    CHECK_ONLY(ORDER_READ_AFTER_WRITE);
}

TEST(a_new_stream_does_not_follow_the_one_whose_handle_it_has)
{
    write_all(a);
    order_stream_gone(a);
    read_all(a);
    CHECK_ONLY(ORDER_READ_AFTER_WRITE);
}

TEST(freed_memory_must_be_allocated_before_it_is_used)
{
    see(write_all(a));
    order_free(memory, sizeof memory);
    order_allocate(b, memory, sizeof memory);
    see(write_all(b));
    order_free(memory, sizeof memory);
    CHECK_EQ(order_faults(), 0);
    read_all(a);
    CHECK_ONLY(ORDER_USE_AFTER_FREE);
}

TEST(a_wait_for_the_same_stream_is_needless)
{
    wait_to_lease(a, write_all(a), reader);
    CHECK_NEEDLESS("its own");
}

static void finish_stream_a(int index, void *last_point)
{
    (void)index;
    see(last_point);
    order_stream_gone(a);
}

/* The library decides on a wait before it issues it, and other threads go on meanwhile. */
TEST(a_new_stream_may_wait_for_one_that_ends_during_the_call)
{
    order_point *last = write_all(a);
    order_call_begin("acquire", &reader, 1);
    test_threads(1, finish_stream_a, last);
    order_wait(b, last);
    order_call_end();
    CHECK_EQ(order_faults(), 0);
    wait_to_lease(b, write_all(b), reader);
    CHECK_NEEDLESS("its own");
}

TEST(a_wait_for_a_stream_that_ended_before_the_call_is_needless)
{
    order_point *last = write_all(a);
    test_threads(1, finish_stream_a, last);
    wait_to_lease(b, last, reader);
    CHECK_NEEDLESS("the host has seen");
}

TEST(a_wait_for_a_point_that_was_waited_past_is_needless)
{
    const order_point *early = write_all(a);
    wait_to_lease(b, write_all(a), reader);
    wait_to_lease(b, early, reader);
    CHECK_NEEDLESS("waited that far");
}

TEST(a_wait_for_work_that_was_seen_over_is_needless)
{
    const order_point *early = write_all(a);
    see(write_all(a));
    wait_to_lease(b, early, reader);
    CHECK_NEEDLESS("the host has seen");
}

TEST(two_waits_in_a_row_for_one_stream_are_needless)
{
    const order_point *early = write_all(a), *late = write_all(a);
    order_call_begin("acquire", &reader, 1);
    order_wait(b, early);
    order_wait(b, late);
    order_call_end();
    CHECK_NEEDLESS("merged");
}

TEST(a_wait_for_later_unrelated_work_is_needless)
{
    write_all(a);
    wait_to_lease(b, end_lease(a, (order_lease){2, 2, ORDER_WHOLE, true}), reader);
    CHECK_NEEDLESS("no conflicting lease");
}

TEST(a_wait_of_one_reader_for_another_is_needless)
{
    wait_to_lease(b, end_lease(a, reader), reader);
    CHECK_NEEDLESS("no conflicting lease");
}

TEST(a_wait_for_another_part_is_needless)
{
    const order_point *first_part = end_lease(a, (order_lease){1, 1, 0, true});
    wait_to_lease(b, first_part, reader);
    CHECK_EQ(order_faults(), 0);
    wait_to_lease(c, first_part, (order_lease){1, 1, 1, true});
    CHECK_NEEDLESS("no conflicting lease");
}
