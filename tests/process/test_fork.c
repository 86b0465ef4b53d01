/* A child of fork has none of the parent's threads and no CUDA, so it is refused. */
#include <stdatomic.h>

#include <uni20/uni20.h>

#include "tests/support/process.h"
#include "tests/support/support.h"

static struct {
    uni20_stream *stream;
    uni20_buffer buffer;
    uni20_completion *completion;
    uni20_access access;
} live;

#define CHECK_FORKED(call) CHECK_FAILS(call, UNI20_ERROR_FORKED, "exec in the child")

static void check_open_is_refused(void)
{
    uni20_device *device = NULL;
    CHECK_FORKED(uni20_device_open(&device, "auto"));
    CHECK_FORKED(uni20_device_open(&device, "host:3"));
    CHECK_PTR(device, NULL);
}

static void check_all_is_refused(void)
{
    uni20_device *device = uni20_stream_device(live.stream);
    uni20_stream *stream = NULL;
    uni20_buffer buffer = UNI20_EMPTY;
    uni20_access access;
    uni20_device_counters counters = {.struct_size = sizeof counters};
    float value = 0;
    const uni20_tensor view =
        uni20_view(live.buffer, UNI20_F32, 0, 1, (int64_t[]){1}, (int64_t[]){1});
    check_open_is_refused();
    CHECK_FORKED(uni20_stream_create(&stream, device));
    CHECK_FORKED(uni20_stream_take(&stream, device, UNI20_FOREVER));
    CHECK_FORKED(uni20_buffer_create(&buffer, live.stream, 1, 1));
    CHECK_FORKED(uni20_acquire_buffer_read_access_async(&access, live.buffer, live.stream));
    CHECK_FORKED(uni20_acquire_buffer_write_access_sync(&access, live.buffer));
    CHECK_FORKED(uni20_fill(live.stream, view, &value));
    CHECK_FORKED(uni20_download(live.stream, &value, view));
    CHECK_FORKED(uni20_completion_query(live.completion));
    CHECK_FORKED(uni20_completion_wait(live.completion, UNI20_FOREVER));
    CHECK_FORKED(uni20_stream_synchronize(live.stream));
    CHECK_FORKED(uni20_device_synchronize(device));
    CHECK_FORKED(uni20_device_get_counters(&counters, device));

    /* What a child's clean-up would call. */
    CHECK(!uni20_access_is_live(&live.access));
    CHECK_FORKED(uni20_release(&live.access));
    uni20_release_at_scope_exit(&live.access);
    uni20_completion_release(live.completion);
    CHECK_FORKED(uni20_buffer_destroy(&live.buffer));
    CHECK_FORKED(uni20_stream_destroy(live.stream));
    CHECK_FORKED(uni20_device_close(device));
}

static void make_live_objects(void)
{
    live.stream = test_stream();
    live.buffer = test_buffer(TEST_WORDS, 0);
    leased_set(live.stream, live.buffer, 1);
    live.completion = test_completion(live.stream);
    CHECK_OK(uni20_acquire_buffer_read_access_async(&live.access, live.buffer, live.stream));
}

TEST(a_child_gets_a_clear_error_and_the_parent_goes_on)
{
    make_live_objects();
    test_in_fork(check_all_is_refused);
    CHECK_OK(uni20_release(&live.access));
    leased_add(live.stream, live.buffer, 1);
    CHECK(buffer_holds(live.buffer, 2));
}

/* Thread 0 forks, while the others keep taking the locks that the child's calls would need. */
static void fork_or_work(int index, void *shared)
{
    atomic_int *forks_left = shared;
    for (; index == 0 && *forks_left > 0; --*forks_left)
        test_in_fork(check_all_is_refused);
    while (*forks_left > 0) {
        leased_read(live.stream, live.buffer);
        test_counters();
    }
}

TEST(a_child_does_not_hang_on_locks_that_the_parents_threads_held)
{
    atomic_int forks_left = 10;
    make_live_objects();
    test_threads(3, fork_or_work, &forks_left);
    CHECK_OK(uni20_release(&live.access));
}

static void use_the_host(void)
{
    uni20_device *device = NULL;
    uni20_stream *stream = NULL;
    CHECK_OK(uni20_device_open(&device, "host"));
    CHECK_OK(uni20_stream_create(&stream, device));
    CHECK(stream_finishes(stream));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_device_close(device));
}

static void fork_before_and_after_use(void)
{
    test_in_fork(use_the_host);
    use_the_host();
    test_in_fork(use_the_host);
}

TEST(a_child_may_use_the_library_if_nothing_was_open)
{
    test_in_new_process(__func__, fork_before_and_after_use);
}

static void fork_after_counting_gpus(void)
{
    int count = 0;
    CHECK_OK(uni20_device_count(&count, UNI20_DEVICE_CUDA));
    test_in_fork(check_open_is_refused);
}

TEST_IF(needs_gpu, a_child_is_refused_once_cuda_has_started_though_nothing_is_open)
{
    test_in_new_process(__func__, fork_after_counting_gpus);
}
