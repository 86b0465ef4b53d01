/* One thread is stopped in the middle of a call, at the worst place, while a second makes its own.
 * The driver's seam and deleters stop the first. The linker sends the library's polling through
 * this file, which tells when a thread has begun to wait. So no outcome depends on timing. */
#include <stdatomic.h>

#include <uni20/uni20.h>

#include "base/clock.h"
#include "tests/support/seam.h"
#include "tests/support/support.h"

enum {
    FIRST,
    SECOND,
    NEITHER,
    BIG = 1 << 20 /* bytes; with the limit set, two do not fit */
};

static struct scene {
    void (*parts[2])(void);
    void (*second_pauses)(void);
    atomic_int stops, pauses[2], done[2], deleted;
    uni20_stream *streams[4];
    uni20_buffer buffer, other;
    uni20_access access;
} scene;

static _Thread_local int role = NEITHER;

bool __real_uni20__timer_pause(uni20__timer *timer);
bool __wrap_uni20__timer_pause(uni20__timer *timer);

bool __wrap_uni20__timer_pause(uni20__timer *timer)
{
    if (role != NEITHER)
        ++scene.pauses[role];
    if (role == SECOND && scene.second_pauses)
        scene.second_pauses();
    return __real_uni20__timer_pause(timer);
}

static bool is_patient(uni20__timer *timer, const char *condition)
{
    if (__real_uni20__timer_pause(timer))
        return true;
    FAIL("a thread is stuck: %s stays false", condition);
    return false;
}

#define AWAIT(condition)                                                                           \
    for (uni20__timer timer = uni20__timer_start(INT64_C(8000000000));                             \
         !(condition) && is_patient(&timer, #condition);)

static void set_scene(void)
{
    scene = (struct scene){0};
    for (int i = 0; i < COUNT_OF(scene.streams); ++i)
        scene.streams[i] = test_stream();
}

static void play_part(int index, void *unused)
{
    (void)unused;
    role = index;
    AWAIT(role == FIRST || scene.stops > 0);
    scene.parts[role]();
    scene.done[role] = true;
}

/* The second part starts once the first has been stopped. */
static void play(void (*first)(void), void (*second)(void))
{
    scene.parts[FIRST] = first;
    scene.parts[SECOND] = second;
    test_threads(2, play_part, NULL);
}

static void stop_until_second_is_done(void)
{
    if (role != FIRST)
        return;
    ++scene.stops;
    AWAIT(scene.done[SECOND]);
}

static void stop_until_second_waits(void)
{
    if (role != FIRST)
        return;
    const int stop = ++scene.stops;
    AWAIT(scene.pauses[SECOND] >= stop || scene.done[SECOND]);
}

static void fill_without_pause(void)
{
    const float zero = 0;
    const uni20_tensor view =
        uni20_view(scene.buffer, UNI20_F32, 0, 1, (int64_t[]){TEST_WORDS}, (int64_t[]){1});
    uni20_status status = UNI20_OK;
    for (int i = 0; i < 100 && status == UNI20_OK && !scene.done[SECOND]; ++i)
        status = uni20_fill(scene.streams[FIRST], view, &zero);
    CHECK(status == UNI20_OK || status == UNI20_ERROR_BUSY);
}

/* The waiter sleeps through every gap between two fills, unless the filler stands back. */
static void oversleep(void)
{
    AWAIT(scene.stops > scene.pauses[SECOND] || scene.pauses[FIRST] > 0 || scene.done[FIRST]);
}

static void lease_and_count_overtakes(void)
{
    uni20_access access;
    CHECK_OK(uni20_acquire_buffer_read_access_async(&access, scene.buffer, scene.streams[SECOND]));
    const int overtakes = scene.stops - 1;
    CHECK_EQ(overtakes, 0);
    CHECK_OK(uni20_release(&access));
}

TEST_IF(needs_seam, a_thread_that_submits_without_pause_does_not_overtake_a_waiting_lease)
{
    set_scene();
    scene.buffer = test_buffer(TEST_WORDS, 0);
    scene.second_pauses = oversleep;
    seam_before(SEAM_EVENT_RECORD, stop_until_second_waits);
    play(fill_without_pause, lease_and_count_overtakes);
}

static void read_on_the_full_stream(void)
{
    leased_read(scene.streams[FIRST], scene.buffer);
}

static void do_everything_else(void)
{
    uni20_stream *stream = scene.streams[SECOND], *pooled = NULL;
    uni20_buffer doomed = scene.buffer, made = UNI20_EMPTY;
    uni20_access refused;
    leased_read(stream, scene.buffer);
    CHECK_STATUS(uni20_acquire_buffer_write_access_async(&refused, scene.other, stream),
                 UNI20_ERROR_BUSY);
    CHECK_OK(uni20_buffer_destroy(&doomed));
    CHECK_EQ(test_counters().buffers_live, 2);
    CHECK_OK(uni20_buffer_wrap(&made, test_device(), NULL, 0, 1, NULL));
    CHECK_OK(uni20_buffer_destroy(&made));
    CHECK_OK(uni20_stream_try_take(&pooled, test_device()));
    CHECK_OK(uni20_stream_destroy(pooled));
}

/* A full queue is a driver call that does not return. */
static void check_a_full_queue_blocks_no_other_thread(seam_call blocked)
{
    uni20_stream *pooled = NULL;
    set_scene();
    scene.buffer = test_buffer(TEST_WORDS, 0);
    scene.other = test_buffer(TEST_WORDS, 0);
    CHECK_OK(uni20_stream_try_take(&pooled, test_device()));
    gate_prepare(pooled);
    CHECK_OK(uni20_stream_destroy(pooled));
    CHECK_OK(
        uni20_acquire_buffer_read_access_async(&scene.access, scene.other, scene.streams[FIRST]));
    gate_shut(scene.streams[2]);
    leased_set(scene.streams[2], scene.buffer, 1);
    seam_before(blocked, stop_until_second_is_done);
    play(read_on_the_full_stream, do_everything_else);
    CHECK_OK(uni20_release(&scene.access));
}

TEST_IF(needs_seam, an_acquire_that_meets_a_full_queue_blocks_no_other_thread)
{
    check_a_full_queue_blocks_no_other_thread(SEAM_STREAM_WAIT);
}

TEST_IF(needs_seam, a_release_that_meets_a_full_queue_blocks_no_other_thread)
{
    check_a_full_queue_blocks_no_other_thread(SEAM_EVENT_RECORD);
}

static uni20_buffer create(uni20_stream *stream, int64_t bytes)
{
    uni20_buffer buffer = UNI20_EMPTY;
    CHECK_OK(uni20_buffer_create(&buffer, stream, bytes, 1));
    return buffer;
}

static void destroy(uni20_buffer buffer)
{
    CHECK_OK(uni20_buffer_destroy(&buffer));
}

static void destroy_the_buffer(void)
{
    destroy(scene.buffer);
}

static void create_a_big_buffer(void)
{
    destroy(create(scene.streams[SECOND], BIG));
}

/* Takes the limit's room, with a buffer whose work is over. */
static uni20_buffer use_up_the_memory(void)
{
    seam_limit_memory(BIG + BIG / 2);
    uni20_buffer big = create(scene.streams[FIRST], BIG), refused = UNI20_EMPTY;
    CHECK_STATUS(uni20_buffer_create(&refused, scene.streams[FIRST], BIG, 1),
                 UNI20_ERROR_OUT_OF_MEMORY);
    CHECK(stream_finishes(scene.streams[FIRST]));
    return big;
}

TEST_IF(needs_seam, memory_that_another_thread_is_freeing_is_not_reported_as_missing)
{
    set_scene();
    scene.buffer = use_up_the_memory();
    seam_before(SEAM_MEMORY_FREE, stop_until_second_waits);
    play(destroy_the_buffer, create_a_big_buffer);
}

TEST_IF(needs_seam, an_allocation_that_is_short_of_memory_does_not_wait_for_unrelated_work)
{
    set_scene();
    uni20_buffer big = use_up_the_memory(), small = test_buffer(1, 0);
    gate_shut(scene.streams[2]);
    leased_read(scene.streams[2], small);
    destroy(small);
    gate *brief = gate_shut(scene.streams[3]);
    leased_read(scene.streams[3], big);
    destroy(big);
    gate_open_soon(brief);
    create_a_big_buffer();
    CHECK(gate_is_open(brief));
    CHECK(stream_is_held(scene.streams[2]));
}

static void stop_and_delete(void *stop)
{
    (*(void (**)(void))stop)();
    scene.deleted = true;
}

static uni20_buffer wrap_with_slow_deleter(void (*stop)(void))
{
    static void (*context)(void);
    const uni20_wrap_options options = {
        .struct_size = sizeof options, .deleter = stop_and_delete, .context = &context};
    uni20_buffer buffer = UNI20_EMPTY;
    context = stop;
    CHECK_OK(uni20_buffer_wrap(&buffer, test_device(), test_memory(4), 1, 4, &options));
    return buffer;
}

static void synchronize_the_device(void)
{
    CHECK_OK(uni20_device_synchronize(test_device()));
}

TEST_IF(needs_seam, an_allocation_that_is_short_of_memory_does_not_wait_for_a_deleter)
{
    set_scene();
    const uni20_buffer buffers[] = {wrap_with_slow_deleter(stop_until_second_is_done),
                                    use_up_the_memory()};
    gate *shut = gate_shut(scene.streams[FIRST]);
    for (int i = 0; i < COUNT_OF(buffers); ++i) {
        leased_read(scene.streams[FIRST], buffers[i]);
        destroy(buffers[i]);
    }
    gate_open(shut);
    play(synchronize_the_device, create_a_big_buffer);
}

static void synchronize_and_expect_deletion(void)
{
    synchronize_the_device();
    CHECK(scene.deleted);
}

TEST(device_synchronize_waits_for_a_deleter_that_another_thread_runs)
{
    set_scene();
    scene.buffer = wrap_with_slow_deleter(stop_until_second_waits);
    play(destroy_the_buffer, synchronize_and_expect_deletion);
}
