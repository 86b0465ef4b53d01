/* DLPack with CUDA's own captures, streams and kinds of memory. */
#include "parcel.h"
#include "tests/support/cuda_checks.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

static uni20_tensor view_of(uni20_buffer words)
{
    return uni20_view(words, UNI20_F32, 0, EXTENTS(TEST_WORDS), INT64S(1));
}

static void end_capture_and_see_it_whole(cudaStream_t native)
{
    cudaGraph_t graph = NULL;
    size_t nodes = 1;
    if (!CHECK_CUDA(cudaStreamEndCapture(native, &graph)))
        return;
    CHECK_CUDA(cudaGraphGetNodes(graph, NULL, &nodes));
    CHECK_EQ(nodes, 0);
    CHECK_CUDA(cudaGraphDestroy(graph));
}

TEST_FORMS(needs_gpu_gates, a_deleter_spoils_no_capture_and_loses_no_order)
{
    uni20_stream *ours = test_stream(), *consumer = test_stream(), *other = test_stream();
    const uni20_buffer words = test_buffer(TEST_WORDS, 0);
    for (uint32_t own = 0; own < 2; ++own) {
        cudaStream_t captured = uni20_stream_native(own ? consumer : other);
        parcel lent;
        CHECK_OK(parcel_export(&lent, form, view_of(words), consumer, true));
        gate *shut = gate_shut(consumer);
        work_set_memory(consumer, lent.tensor->data, TEST_WORDS, 10 * own);
        CHECK_CUDA(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
        parcel_delete(lent);
        end_capture_and_see_it_whole(captured);
        leased_add(ours, words, 1);
        CHECK(stream_is_held(ours));
        gate_open(shut);
        CHECK(buffer_holds(words, 10 * own + 1));
    }
}

TEST_FORMS(needs_gpu, the_per_thread_stream_is_refused_as_a_consumer)
{
    uni20_stream *stream = NULL;
    parcel lent;
    CHECK_OK(uni20_stream_adopt(&stream, test_device(), cudaStreamPerThread));
    CHECK_FAILS(parcel_export(&lent, form, view_of(test_buffer(TEST_WORDS, 0)), stream, false),
                UNI20_ERROR_WRONG_THREAD, "may run on any thread");
    CHECK_OK(uni20_stream_destroy(stream));
}

TEST_FORMS(needs_gpu, managed_memory_serves_the_gpu_and_then_the_host)
{
    double *memory = NULL;
    if (!CHECK_CUDA(cudaMallocManaged((void **)&memory, sizeof *memory, cudaMemAttachGlobal)))
        return;
    uni20_stream *gpu = test_stream(), *host = test_other_host_stream();
    DLTensor from = parcel_describe(test_device(), memory, 0, NULL, NULL);
    from.device = (DLDevice){kDLCUDAManaged, 0};
    const parcel given = parcel_make(form, from, NULL);
    uni20_tensor x = UNI20_EMPTY;
    CHECK_OK(parcel_import(&x, test_device(), given, NULL));
    CHECK_OK(uni20_fill(gpu, x, &(double){6}));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(parcel_import(&x, uni20_stream_device(host), given, NULL));
    CHECK(view_holds(host, x, NUMBERS(6)));
    CHECK_OK(uni20_tensor_destroy(&x));
    CHECK_OK(uni20_device_synchronize(test_device()));
    CHECK_OK(uni20_device_synchronize(uni20_stream_device(host)));
    parcel_delete(given);
    CHECK_CUDA(cudaFree(memory));
}

TEST_FORMS(needs_gpu, plain_memory_that_claims_to_be_the_gpus_is_refused)
{
    double plain = 0;
    uni20_tensor x = UNI20_EMPTY;
    const parcel given =
        parcel_make(form, parcel_describe(test_device(), &plain, 0, NULL, NULL), NULL);
    CHECK_FAILS(parcel_import(&x, test_device(), given, NULL), UNI20_ERROR_WRONG_DEVICE,
                "host memory");
    parcel_delete(given);
}
