/* The CUDA driver's graphs, which come from stream capture. */
#include "driver/cuda/cuda_gpu.h"

/* In the relaxed mode any thread may end the capture, and no other CUDA call is forbidden. */
uni20_status uni20__cuda_capture_begin(void *context, void *stream, void *origin)
{
    if (origin)
        return UNI20_OK;
    visit call;
    uni20_status status = enter_relaxed(&call, context);
    if (!status)
        status = UNI20__CUDA(cudaStreamBeginCapture, stream, cudaStreamCaptureModeRelaxed);
    return leave(&call, status);
}

uni20_status uni20__cuda_capture_end(void *context, void **graph, void *origin)
{
    visit call;
    cudaGraph_t captured = NULL;
    cudaGraphExec_t made = NULL;
    uni20_status entered = enter_relaxed(&call, context);
    uni20_status status = UNI20__CUDA(cudaStreamEndCapture, origin, &captured);
    if (!status && !(status = entered) && graph)
        status = UNI20__CUDA(cudaGraphInstantiateWithFlags, &made, captured, 0);
    if (captured)
        ignore(cudaGraphDestroy(captured));
    if (!status && graph)
        *graph = made;
    return leave(&call, status);
}

uni20_status uni20__cuda_graph_launch(void *context, void *stream, void *graph)
{
    visit call;
    uni20_status status = enter_relaxed(&call, context);
    return leave(&call, status ? status : UNI20__CUDA(cudaGraphLaunch, graph, stream));
}

void uni20__cuda_graph_destroy(void *context, void *graph)
{
    visit call;
    (void)enter_relaxed(&call, context);
    ignore(cudaGraphExecDestroy(graph));
    leave(&call, UNI20_OK);
}
