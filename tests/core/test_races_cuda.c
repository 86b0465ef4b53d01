/* One thread captures a graph, in CUDA's strictest mode, while another uses the library. That one
 * makes no CUDA call of its own but launches, since most would ruin the capture. */
#include <pthread.h>

#include <uni20/uni20.h>

#include "tests/support/cuda_checks.h"
#include "tests/support/support.h"

typedef struct race {
    void (*use)(const struct race *r);
    pthread_barrier_t step;
    cudaStream_t capturing;
    cudaGraph_t graph;
    uint32_t *words;
    uni20_stream *streams[2];
    uni20_buffer buffer;
} race;

/* Records one node before the other thread's turn, and one after. */
static void capture(race *r)
{
    CHECK_CUDA(cudaStreamBeginCapture(r->capturing, cudaStreamCaptureModeGlobal));
    CHECK_CUDA(cudaMemsetAsync(r->words, 1, TEST_BYTES, r->capturing));
    pthread_barrier_wait(&r->step);
    pthread_barrier_wait(&r->step);
    CHECK_CUDA(cudaMemsetAsync(r->words, 2, TEST_BYTES / 2, r->capturing));
    CHECK_CUDA(cudaStreamEndCapture(r->capturing, &r->graph));
}

static void capture_or_use(int index, void *shared)
{
    race *r = shared;
    if (index == 0) {
        capture(r);
        return;
    }
    pthread_barrier_wait(&r->step);
    r->use(r);
    pthread_barrier_wait(&r->step);
}

static void check_replay(const race *r)
{
    size_t nodes = 0;
    cudaGraphExec_t replay = NULL;
    CHECK_CUDA(cudaGraphGetNodes(r->graph, NULL, &nodes));
    CHECK_EQ(nodes, 2);
    if (CHECK_CUDA(cudaGraphInstantiateWithFlags(&replay, r->graph, 0))) {
        CHECK_CUDA(cudaGraphLaunch(replay, r->capturing));
        CHECK_CUDA(cudaStreamSynchronize(r->capturing));
        CHECK_CUDA(cudaGraphExecDestroy(replay));
    }
    CHECK(memory_holds(r->words, TEST_WORDS / 2, 0x02020202));
    CHECK(memory_holds(r->words + TEST_WORDS / 2, TEST_WORDS / 2, 0x01010101));
    CHECK_CUDA(cudaGraphDestroy(r->graph));
}

/* `use` must leave the race's buffer holding `value`. */
static void check_capture_survives(void (*use)(const race *r), uint32_t value)
{
    race r = {.use = use};
    r.words = test_memory(TEST_BYTES);
    r.streams[0] = test_stream();
    r.streams[1] = test_stream();
    r.buffer = test_buffer(TEST_WORDS, 0);
    CHECK_CUDA(cudaStreamCreateWithFlags(&r.capturing, cudaStreamNonBlocking));
    pthread_barrier_init(&r.step, NULL, 2);
    test_threads(2, capture_or_use, &r);
    pthread_barrier_destroy(&r.step);
    if (CHECK(r.graph != NULL))
        check_replay(&r);
    CHECK_CUDA(cudaStreamDestroy(r.capturing));
    CHECK(buffer_holds(r.buffer, value));
}

/* The sizes grow, so that each round needs new memory from the pool. */
static void lease_and_allocate(const race *r)
{
    for (int round = 0; round < 100; ++round) {
        uni20_buffer temporary = UNI20_EMPTY;
        uni20_access access;
        CHECK_OK(uni20_buffer_create(&temporary, r->streams[0], (round + 1) << 14, 4));
        leased_set(r->streams[1], temporary, 1);
        leased_add(r->streams[round % 2], r->buffer, 1);
        CHECK_OK(uni20_buffer_destroy(&temporary));
        CHECK_OK(uni20_acquire_buffer_read_access_sync(&access, r->buffer));
        CHECK_OK(uni20_release(&access));
    }
}

TEST_IF(needs_gpu, a_capture_survives_another_threads_leases_and_allocations)
{
    check_capture_survives(lease_and_allocate, 100);
}

static void keep_house(const race *r)
{
    uni20_device *device = uni20_stream_device(r->streams[0]);
    uni20_stream *streams[2] = {NULL, NULL};
    CHECK_OK(uni20_stream_create(&streams[0], device));
    CHECK_OK(uni20_stream_try_take(&streams[1], device));
    for (int i = 0; i < COUNT_OF(streams); ++i) {
        leased_add(streams[i], r->buffer, 1);
        CHECK(stream_finishes(streams[i]));
        CHECK_OK(uni20_stream_synchronize(streams[i]));
        CHECK_OK(uni20_stream_destroy(streams[i]));
    }
    CHECK_OK(uni20_device_synchronize(device));
    CHECK_OK(uni20_device_trim(device));
}

TEST_IF(needs_gpu, a_capture_survives_another_threads_streams_waits_and_trim)
{
    check_capture_survives(keep_house, 2);
}

static void run_operations(const race *r)
{
    float values[TEST_WORDS] = {0};
    const float one = 1;
    const uni20_tensor view =
        uni20_view(r->buffer, UNI20_F32, 0, 1, (int64_t[]){TEST_WORDS}, (int64_t[]){1});
    CHECK_OK(uni20_upload(r->streams[0], view, values));
    CHECK_OK(uni20_fill(r->streams[1], view, &one));
    CHECK_OK(uni20_download(r->streams[0], values, view));
    CHECK(values[0] == one && values[TEST_WORDS - 1] == one);
}

TEST_IF(needs_gpu, a_capture_survives_another_threads_operations)
{
    const uint32_t bits_of_one = 0x3f800000;
    check_capture_survives(run_operations, bits_of_one);
}
