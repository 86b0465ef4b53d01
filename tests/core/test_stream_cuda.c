/* The caller's own CUDA streams, and the caller's graph captures. */
#include <pthread.h>

#include "tests/support/cuda_checks.h"
#include "tests/support/support.h"

static cudaStream_t new_native(void)
{
    cudaStream_t native = NULL;
    if (!CHECK_CUDA(cudaStreamCreateWithFlags(&native, cudaStreamNonBlocking)))
        tap_bail_out("cannot make a CUDA stream");
    return native;
}

static uni20_stream *adopt(cudaStream_t native)
{
    uni20_stream *stream = NULL;
    if (uni20_stream_adopt(&stream, test_device(), native) != UNI20_OK)
        tap_bail_out("%s", uni20_last_error());
    return stream;
}

/* Leases order the caller's stream before one of ours, and after it. */
static void check_ordered(cudaStream_t native)
{
    uni20_stream *adopted = adopt(native), *own = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    gate_prepare(adopted);
    uni20_stream *orders[][2] = {{adopted, own}, {own, adopted}};
    for (uint32_t i = 0; i < 2; ++i) {
        gate *shut = gate_shut(orders[i][0]);
        CHECK(stream_finishes(orders[i][1]));
        leased_set(orders[i][0], buffer, 10 * i);
        leased_add(orders[i][1], buffer, 1);
        CHECK(stream_is_held(orders[i][1]));
        CHECK_STR(cudaGetErrorName(cudaStreamQuery(native)), "cudaErrorNotReady");
        gate_open(shut);
        CHECK(buffer_holds(buffer, 10 * i + 1));
    }
    CHECK_OK(uni20_stream_destroy(adopted));
}

TEST_IF(needs_gpu_gates, leases_order_an_adopted_stream_which_the_caller_still_owns)
{
    cudaStream_t native = new_native();
    check_ordered(native);
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_CUDA(cudaStreamSynchronize(native));
    CHECK_CUDA(cudaStreamDestroy(native));
}

TEST_IF(needs_gpu_gates, leases_order_the_legacy_stream)
{
    check_ordered(NULL);
}

TEST_IF(needs_gpu_gates, leases_order_the_per_thread_stream)
{
    check_ordered(cudaStreamPerThread);
}

TEST_IF(needs_gpu, adopting_a_known_stream_gives_the_same_object)
{
    cudaStream_t native = new_native();
    uni20_stream *first = adopt(native), *own = test_stream();
    CHECK_PTR(uni20_stream_native(first), native);
    CHECK_PTR(adopt(native), first);
    CHECK_OK(uni20_stream_destroy(first));
    CHECK(stream_finishes(first));
    CHECK_OK(uni20_stream_destroy(first));
    CHECK_CUDA(cudaStreamDestroy(native));

    CHECK_PTR(adopt(uni20_stream_native(own)), own);
    CHECK_OK(uni20_stream_destroy(own));
    CHECK(stream_finishes(own));
}

TEST_IF(needs_gpu, null_is_the_legacy_stream_and_not_the_per_thread_one)
{
    uni20_stream *streams[] = {adopt(NULL), adopt(cudaStreamLegacy), adopt(cudaStreamPerThread)};
    CHECK_PTR(streams[0], streams[1]);
    CHECK(streams[0] != streams[2]);
    /* NULL would mean another stream in code built with --default-stream per-thread. */
    CHECK_PTR(uni20_stream_native(streams[0]), cudaStreamLegacy);
    for (int i = 0; i < COUNT_OF(streams); ++i)
        CHECK_OK(uni20_stream_destroy(streams[i]));
}

TEST_IF(needs_gpu_gates, a_new_stream_still_waits_if_it_gets_a_destroyed_streams_handle)
{
    uni20_stream *producer = test_stream();
    uni20_buffer buffer = test_buffer(TEST_WORDS, 0);
    cudaStream_t native = new_native();
    uni20_stream *stream = adopt(native);
    gate_prepare(stream);
    gate *shut = gate_shut(producer);
    leased_set(producer, buffer, 10);
    for (int round = 0; round < 3; ++round) {
        test_counted();
        leased_add(stream, buffer, 1);
        CHECK_EQ(test_counted().waits_issued, 1);
        CHECK(stream_is_held(stream));
        CHECK_OK(uni20_stream_destroy(stream));
        CHECK_CUDA(cudaStreamDestroy(native));
        native = new_native();
        stream = adopt(native);
    }
    gate_open(shut);
    CHECK(buffer_holds(buffer, 13));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_CUDA(cudaStreamDestroy(native));
}

typedef struct pair {
    pthread_barrier_t step;
    uni20_stream *streams[2];
    uni20_buffer buffer;
    uni20_access access;
    gate *shut;
} pair;

/* Thread 0 writes behind a gate, and thread 1 after it, each on its own per-thread stream. */
static void write_in_turn(int index, void *shared)
{
    pair *p = shared;
    uni20_stream *stream = p->streams[index] = adopt(cudaStreamPerThread);
    gate_prepare(stream);
    pthread_barrier_wait(&p->step);
    CHECK(p->streams[0] != p->streams[1]);
    if (index == 0) {
        p->shut = gate_shut(stream);
        leased_set(stream, p->buffer, 10);
    }
    pthread_barrier_wait(&p->step);
    if (index == 1) {
        leased_add(stream, p->buffer, 1);
        CHECK(stream_is_held(stream));
        gate_open(p->shut);
    }
    pthread_barrier_wait(&p->step);
    CHECK_OK(uni20_stream_synchronize(stream));
    CHECK_OK(uni20_stream_destroy(stream));
}

TEST_IF(needs_gpu_gates, two_threads_per_thread_streams_are_two_streams)
{
    pair p = {.buffer = test_buffer(TEST_WORDS, 0)};
    pthread_barrier_init(&p.step, NULL, 2);
    test_threads(2, write_in_turn, &p);
    pthread_barrier_destroy(&p.step);
    CHECK(buffer_holds(p.buffer, 11));
}

static void do_nothing(void *argument)
{
    (void)argument;
}

/* A live lease on a stream that cannot be touched for now. */
typedef struct blocked {
    uni20_stream *stream;
    uni20_buffer unleased;
    uni20_completion *elsewhere;
    uni20_access access;
    uni20_status status;
} blocked;

static blocked lease_on(uni20_stream *stream, uni20_status status)
{
    blocked b = {.stream = stream,
                 .unleased = test_buffer(1, 0),
                 .elsewhere = test_completion(test_stream()),
                 .status = status};
    CHECK_OK(
        uni20_acquire_buffer_write_access_async(&b.access, test_buffer(TEST_WORDS, 0), stream));
    work_set(stream, &b.access, 10);
    return b;
}

static void check_all_refused(int index, void *shared)
{
    (void)index;
    blocked *b = shared;
    uni20_access access;
    uni20_access_completion shared_completion;
    uni20_completion *completion;
    uni20_buffer buffer;
    CHECK_FAILS(uni20_release(&b->access), b->status,
                b->status == UNI20_ERROR_CAPTURING ? "capture" : "thread");
    CHECK(uni20_access_is_live(&b->access));
    CHECK_STATUS(uni20_acquire_buffer_read_access_async(&access, b->unleased, b->stream),
                 b->status);
    CHECK_STATUS(uni20_access_completion_record(&shared_completion, b->stream), b->status);
    CHECK_STATUS(uni20_completion_record(&completion, b->stream), b->status);
    CHECK_STATUS(uni20_buffer_create(&buffer, b->stream, 1, 1), b->status);
    CHECK_STATUS(uni20_stream_wait(b->stream, b->elsewhere), b->status);
    CHECK_STATUS(uni20_stream_call(b->stream, do_nothing, NULL), b->status);
    CHECK_STATUS(uni20_stream_synchronize(b->stream), b->status);
}

static void check_release_now_works(blocked *b)
{
    uni20_buffer buffer = uni20_access_storage(&b->access);
    CHECK_OK(uni20_release(&b->access));
    CHECK(buffer_holds(buffer, 10));
    leased_set(b->stream, b->unleased, 1);
    CHECK(buffer_holds(b->unleased, 1));
}

TEST_IF(needs_gpu, another_thread_cannot_use_a_per_thread_stream)
{
    blocked b = lease_on(adopt(cudaStreamPerThread), UNI20_ERROR_WRONG_THREAD);
    test_threads(1, check_all_refused, &b);
    check_release_now_works(&b);
    CHECK_OK(uni20_stream_destroy(b.stream));
}

/* The capture ends well, and holds the test's one kernel and nothing of the library's. */
static void check_capture_refuses(uni20_stream *stream)
{
    blocked b = lease_on(stream, UNI20_ERROR_CAPTURING);
    cudaStream_t native = uni20_stream_native(stream);
    cudaGraph_t graph = NULL;
    size_t nodes = 0;
    CHECK_CUDA(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal));
    work_add(stream, &b.access, 1);
    check_all_refused(0, &b);
    if (CHECK_CUDA(cudaStreamEndCapture(native, &graph))) {
        CHECK_CUDA(cudaGraphGetNodes(graph, NULL, &nodes));
        CHECK_CUDA(cudaGraphDestroy(graph));
    }
    CHECK_EQ(nodes, 1);
    check_release_now_works(&b);
}

TEST_IF(needs_gpu, calls_on_an_adopted_stream_refuse_the_callers_capture_and_leave_it_whole)
{
    cudaStream_t native = new_native();
    uni20_stream *stream = adopt(native);
    check_capture_refuses(stream);
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_CUDA(cudaStreamDestroy(native));
}

TEST_IF(needs_gpu, calls_on_our_own_stream_refuse_the_callers_capture_and_leave_it_whole)
{
    check_capture_refuses(test_stream());
}

TEST_IF(needs_gpu, a_capture_on_a_deferred_stream_refuses_only_waits_for_unrecorded_work)
{
    uni20_stream *deferred = test_deferred_stream(), *reader = test_stream();
    uni20_buffer before = test_buffer(TEST_WORDS, 0), after = test_buffer(TEST_WORDS, 0),
                 dead = test_buffer(TEST_WORDS, 0);
    cudaStream_t native = uni20_stream_native(deferred);
    cudaGraph_t graph = NULL;
    uni20_access access;
    leased_set(deferred, before, 1);
    (void)test_completion(deferred);
    leased_copy(deferred, after, before);
    leased_copy(deferred, dead, before);
    CHECK_CUDA(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal));
    leased_read(reader, before);
    CHECK_OK(uni20_buffer_destroy(&dead));
    CHECK_FAILS(uni20_acquire_buffer_read_access_async(&access, after, reader),
                UNI20_ERROR_CAPTURING, "uni20_completion_record()");
    if (CHECK_CUDA(cudaStreamEndCapture(native, &graph)))
        CHECK_CUDA(cudaGraphDestroy(graph));
    CHECK(buffer_holds(after, 1));
}

TEST_IF(needs_gpu, adopting_a_capturing_stream_is_refused_and_leaves_the_capture_whole)
{
    cudaStream_t native = new_native();
    cudaGraph_t graph = NULL;
    uni20_stream *stream = NULL;
    CHECK_CUDA(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal));
    CHECK_STATUS(uni20_stream_adopt(&stream, test_device(), native), UNI20_ERROR_CAPTURING);
    if (CHECK_CUDA(cudaStreamEndCapture(native, &graph)))
        CHECK_CUDA(cudaGraphDestroy(graph));
    CHECK_OK(uni20_stream_destroy(stream));
    CHECK_CUDA(cudaStreamDestroy(native));
}
