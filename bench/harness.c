/* Checks and timing. */
#include "bench/harness.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

void bench_check_status(uni20_status status, const char *call)
{
    if (status != UNI20_OK)
        bench_fail("%s gave %s: %s", call, uni20_status_name(status), uni20_last_error());
}

void bench_check_cuda(cudaError_t error, const char *call)
{
    if (error != cudaSuccess)
        bench_fail("%s gave %s: %s", call, cudaGetErrorName(error), cudaGetErrorString(error));
}

void *bench_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        bench_fail("out of host memory for %zu items of %zu bytes", count, size);
    return memory;
}

double bench_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void repeat(const bench_task *task, int calls)
{
    for (int call = 0; call < calls; ++call)
        task->run(task->context);
}

static double sample_on_host(const bench_task *task, const bench_timing *timing)
{
    double start = bench_now();
    repeat(task, timing->calls);
    double submitted = bench_now();
    BENCH_CUDA(cudaDeviceSynchronize());
    return (timing->clock == BENCH_HOST ? submitted : bench_now()) - start;
}

static double sample_on_device(const bench_task *task, const bench_timing *timing)
{
    cudaEvent_t start, stop;
    BENCH_CUDA(cudaEventCreate(&start));
    BENCH_CUDA(cudaEventCreate(&stop));
    repeat(task, 1);
    BENCH_CUDA(cudaEventRecord(start, timing->stream));
    repeat(task, timing->calls);
    BENCH_CUDA(cudaEventRecord(stop, timing->stream));
    BENCH_CUDA(cudaDeviceSynchronize());
    float milliseconds;
    BENCH_CUDA(cudaEventElapsedTime(&milliseconds, start, stop));
    BENCH_CUDA(cudaEventDestroy(stop));
    BENCH_CUDA(cudaEventDestroy(start));
    return 1e-3 * milliseconds;
}

static double sample(const bench_task *task, const bench_timing *timing)
{
    if (task->torch)
        return bench_torch_ask(task->torch, "%s", task->question);
    double seconds = timing->clock == BENCH_DEVICE ? sample_on_device(task, timing)
                                                   : sample_on_host(task, timing);
    return seconds / timing->calls;
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

void bench_compare(bench_task *tasks, int count, bench_timing timing)
{
    double *seconds = bench_allocate((size_t)count * (size_t)timing.samples, sizeof *seconds);
    BENCH_CUDA(cudaDeviceSynchronize());
    for (int task = 0; task < count; ++task)
        sample(&tasks[task], &timing);
    for (int turn = 0; turn < timing.samples; ++turn) {
        /* The order rotates, so that no task always opens a turn. */
        for (int i = 0; i < count; ++i) {
            int task = (turn + i) % count;
            seconds[task * timing.samples + turn] = sample(&tasks[task], &timing);
        }
    }
    for (int task = 0; task < count; ++task)
        tasks[task].seconds = bench_median(&seconds[task * timing.samples], timing.samples);
    free(seconds);
}

int64_t bench_random_extent(uint64_t *state, int64_t most)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)exp((double)(*state >> 11) * 0x1p-53 * log((double)most + 1));
}
