/* The sweep over the CUDA driver's own files, failing each CUDA call beneath them. Whatever fails,
 * the thread keeps its context and its capture mode, and finds no error left in the runtime. */
#include "fake_cuda.h"
#include "sweep.h"

static const char *first_gpu(void)
{
    return "cuda:0";
}

static void check_thread(void)
{
    CHECK_PTR(fake.context, fake_context(FAKE_GPUS));
    CHECK_EQ(fake.capture_mode, cudaStreamCaptureModeThreadLocal);
    CHECK_EQ(fake.last_error, 0);
}

static void set_thread(void)
{
    fake.context = fake_context(FAKE_GPUS);
    fake.capture_mode = cudaStreamCaptureModeThreadLocal;
}

static void check_the_end(void)
{
    check_thread();
    CHECK_EQ(fake_objects_live(), 0);
    for (int gpu = 0; gpu < FAKE_GPUS; ++gpu)
        CHECK(fake.retains[gpu] <= 1);
    fake.context = NULL;
    fake.capture_mode = cudaStreamCaptureModeGlobal;
}

const platform the_platform = {first_gpu, true, set_thread, check_thread, check_the_end};
