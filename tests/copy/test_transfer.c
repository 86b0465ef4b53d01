/* Uploads and downloads. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uni20/uni20.h>

#include "base/error.h"
#include "driver/driver.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    MOST = 1 << 17, /* elements in a random view */
    ARRAY_BYTES = MOST * 16 + 64,
    GUARD_BYTE = 0xa5
};

static void finish(uni20_status status, uni20_completion **done)
{
    if (CHECK_OK(status))
        CHECK_OK(uni20_completion_wait(*done, UNI20_FOREVER));
    uni20_completion_release(*done);
}

static void check_upload(rng *random, uni20_stream *stream, const shape *of, char *array,
                         bool async)
{
    arena to;
    const uni20_tensor dst = random_view(&to, random, stream, random_dtype(random), of, false);
    void *values = random_values(random, dst.dtype, view_size(&dst));
    uni20_completion *done = NULL;
    memcpy(array, values, view_bytes(&dst));
    if (async)
        finish(uni20_upload_async(stream, dst, array, &done), &done);
    else
        CHECK_OK(uni20_upload(stream, dst, array));
    memset(array, 0, view_bytes(&dst));
    mirror_write(&to, &dst, values);
    if (!CHECK(arena_matches(&to)))
        view_note("dst", &dst);
    free(values);
    arena_destroy(&to);
}

static void check_download(rng *random, uni20_stream *stream, const shape *of, char *array,
                           bool async)
{
    arena from;
    const uni20_tensor src = random_view(&from, random, stream, random_dtype(random), of, true);
    const size_t bytes = view_bytes(&src);
    void *values = mirror_read(&from, &src);
    uni20_completion *done = NULL;
    memset(array - 1, GUARD_BYTE, bytes + 2);
    if (async)
        finish(uni20_download_async(stream, array, src, &done), &done);
    else
        CHECK_OK(uni20_download(stream, array, src));
    CHECK(array[-1] == (char)GUARD_BYTE && array[bytes] == (char)GUARD_BYTE);
    if (!CHECK(memcmp(array, values, bytes) == 0))
        view_note("src", &src);
    free(values);
    arena_destroy(&from);
}

static void check_random_transfers(char *memory, bool async)
{
    rng random = rng_start();
    uni20_stream *stream = test_stream();
    for (int round = 0; round < 300 && !tap_failed(); ++round) {
        const shape of = random_shape(&random, round % 10 == 0 ? MOST : 1 << 10);
        check_upload(&random, stream, &of, memory + rng_between(&random, 1, 16), async);
        check_download(&random, stream, &of, memory + rng_between(&random, 1, 16), async);
    }
}

static void *pinned(int64_t bytes)
{
    void *memory = NULL;
    if (uni20_pinned_allocate(&memory, test_device(), bytes) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    return memory;
}

TEST(random_views_move_through_plain_arrays_of_any_alignment)
{
    static char memory[ARRAY_BYTES];
    check_random_transfers(memory, false);
}

TEST(random_views_move_through_pinned_arrays)
{
    void *memory = pinned(ARRAY_BYTES);
    check_random_transfers(memory, true);
    check_random_transfers(memory, false);
    CHECK_OK(uni20_pinned_free(test_device(), memory));
}

TEST_IF(needs_gates, async_transfers_do_not_block)
{
    uni20_stream *first = test_stream(), *second = test_stream();
    const uni20_tensor x = counting_tensor(first, UNI20_F32, EXTENTS(2));
    float *array = pinned(4 * sizeof(float));
    memcpy(array, (float[]){5, 6, 0, 0}, 4 * sizeof(float));
    uni20_completion *done = NULL;
    gate *shut = gate_shut(first);
    CHECK_OK(uni20_upload_async(first, x, array, NULL));
    const uni20_status status = uni20_download_async(second, array + 2, x, &done);
    CHECK_STATUS(uni20_completion_query(done), UNI20_PENDING);
    gate_open(shut);
    finish(status, &done);
    CHECK(array[2] == 5 && array[3] == 6);
    CHECK_OK(uni20_pinned_free(test_device(), array));
}

typedef struct download_job {
    uni20_stream *stream;
    uni20_tensor src;
    float value;
} download_job;

static void *download_on_thread(void *argument)
{
    download_job *job = argument;
    CHECK_OK(uni20_download(job->stream, &job->value, job->src));
    return NULL;
}

TEST_IF(needs_gates, a_blocked_download_does_not_hold_up_other_threads)
{
    uni20_stream *writer = test_stream();
    download_job job = {test_stream(), counting_tensor(writer, UNI20_F32, 0, NULL), 0};
    CHECK_OK(uni20_fill(writer, job.src, 1.0F));
    CHECK_OK(uni20_stream_synchronize(writer));
    gate *shut = gate_shut(writer);
    CHECK_OK(uni20_fill(writer, job.src, 2.0F));
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, NULL, download_on_thread, &job), 0);
    for (int tries = 0; tries < 5000 && !stream_is_held(job.stream); ++tries)
        usleep(1000);
    CHECK_OK(uni20_fill(writer, job.src, 2.0F));
    gate_open(shut);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_EQ(job.value, 2);
}

TEST_IF(needs_host, the_array_may_be_the_memory_that_the_tensor_wraps)
{
    float memory[5] = {0, 1, 2, 3, 4};
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(uni20_tensor_wrap(&x, test_device(), memory, UNI20_F32, EXTENTS(4), INT64S(1), NULL));
    CHECK_OK(uni20_download(test_stream(), memory + 1, x));
    CHECK(memory[1] == 0 && memory[2] == 1 && memory[3] == 2 && memory[4] == 3);
    CHECK_OK(uni20_tensor_destroy(&x));
}

TEST(an_empty_view_needs_no_array)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(3, 0));
    uni20_completion *done = NULL;
    CHECK_OK(uni20_download(stream, NULL, x));
    finish(uni20_upload_async(stream, x, NULL, &done), &done);
}

TEST(a_refused_transfer_changes_nothing)
{
    uni20_stream *s = test_stream(), *other = test_other_host_stream();
    const uni20_tensor x = counting_tensor(s, UNI20_F32, EXTENTS(2)), flipped = uni20_reverse(x, 0);
    float array[2] = {7, 7};
    char *small = pinned(256);
    uni20_completion *done = NULL;
    CHECK_FAILS(uni20_upload(NULL, x, array), UNI20_ERROR_NULL_ARGUMENT, "stream");
    CHECK_FAILS(uni20_upload(s, x, NULL), UNI20_ERROR_NULL_ARGUMENT, "array");
    CHECK_FAILS(uni20_download(s, NULL, x), UNI20_ERROR_NULL_ARGUMENT, "array");
    CHECK_FAILS(uni20_upload(s, uni20_read_only(x), array), UNI20_ERROR_READ_ONLY, "dst");
    CHECK_FAILS(uni20_upload(other, x, array), UNI20_ERROR_WRONG_DEVICE, "dst is on");
    CHECK_FAILS(uni20_download(other, array, x), UNI20_ERROR_WRONG_DEVICE, "src is on");
    CHECK_FAILS(uni20_upload_async(s, x, array, &done), UNI20_ERROR_INVALID_ARGUMENT, "not pinned");
    CHECK_FAILS(uni20_download_async(s, array, x, &done), UNI20_ERROR_INVALID_ARGUMENT,
                "not pinned");
    CHECK_STATUS(uni20_download_async(s, small + 252, x, &done), UNI20_ERROR_OUT_OF_BOUNDS);

    uni20_access held;
    CHECK_OK(uni20_acquire_write_access_sync(&held, x));
    CHECK_FAILS(uni20_upload(s, x, array), UNI20_ERROR_BUSY, "dst");
    CHECK_FAILS(uni20_upload_async(s, flipped, small, &done), UNI20_ERROR_BUSY, "dst");
    CHECK_FAILS(uni20_download(s, array, flipped), UNI20_ERROR_BUSY, "src");
    CHECK_OK(uni20_release(&held));
    CHECK_PTR(done, NULL);
    CHECK(array[0] == 7 && array[1] == 7);
    CHECK(view_holds(s, x, NUMBERS(0, 1)));
    CHECK_OK(uni20_pinned_free(test_device(), small));
}

static uni20_status refuse_launch(void *context, void *stream, const uni20__launch *launch)
{
    (void)context, (void)stream, (void)launch;
    return uni20__fail(UNI20_ERROR_OUT_OF_MEMORY, "no room to launch");
}

static uni20_device *open_host_that_cannot_launch(void)
{
    static uni20__driver refusing;
    const uni20__driver *real = uni20__drivers[UNI20_DEVICE_HOST];
    uni20_device *device = NULL;
    refusing = *real;
    refusing.launch = refuse_launch;
    uni20__drivers[UNI20_DEVICE_HOST] = &refusing;
    CHECK_OK(uni20_device_open(&device, "host:1"));
    uni20__drivers[UNI20_DEVICE_HOST] = real;
    return device;
}

TEST(an_upload_that_fails_halfway_leaves_the_tensor_as_it_was)
{
    uni20_device *device = open_host_that_cannot_launch();
    uni20_stream *stream = NULL;
    uni20_tensor x = UNI20_EMPTY;
    const float before[] = {1, 2}, after[] = {3, 4};
    CHECK_OK(uni20_stream_create(&stream, device));
    CHECK_OK(uni20_tensor_create(&x, stream, UNI20_F32, EXTENTS(2), UNI20_ROW_MAJOR));
    CHECK_OK(uni20_upload(stream, x, before));
    CHECK_FAILS(uni20_upload(stream, uni20_reverse(x, 0), after), UNI20_ERROR_OUT_OF_MEMORY,
                "no room to launch");
    CHECK(view_holds(stream, x, NUMBERS(1, 2)));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_OK(uni20_device_close(device));
}

TEST_IF(needs_gpu, the_memory_of_a_gpu_is_not_a_host_array)
{
    uni20_stream *stream = test_stream();
    const uni20_tensor x = counting_tensor(stream, UNI20_F32, EXTENTS(2));
    CHECK_FAILS(uni20_upload(stream, x, test_memory(8)), UNI20_ERROR_WRONG_DEVICE, "array");
    CHECK_FAILS(uni20_download(stream, test_memory(8), x), UNI20_ERROR_WRONG_DEVICE, "array");
}
