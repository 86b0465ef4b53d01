/* Elementwise arithmetic: the host time of a small call, and the bandwidth of large ones. Each
 * figure comes with other cases, so that nothing is tuned for one shape. */
#include <math.h>

#include "bench/axpby_problem.h"
#include "bench/lease_kernel.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A figure is the worst of the first few cases of its list. */
static const axpby_case small_cases[] = {
    {AXPBY_HOST_SCALARS, UNI20_F64, 1, BENCH_LEASE_ELEMENTS, false},
    {AXPBY_HOST_SCALARS, UNI20_C128, 16, 16, false},
    {AXPBY_HOST_SCALARS, UNI20_C128, 16, 16, true},
    {AXPBY_DEVICE_SCALARS, UNI20_F64, 1, BENCH_LEASE_ELEMENTS, false},
};

static const axpby_case contiguous_cases[] = {
    {AXPBY_HOST_SCALARS, UNI20_F32, 16384, 16384, false},
    {AXPBY_HOST_SCALARS, UNI20_F64, 16384, 8192, false},
    {AXPBY_HOST_SCALARS, UNI20_C64, 16384, 8192, false},
    {AXPBY_HOST_SCALARS, UNI20_C128, 8192, 8192, false},
    {AXPBY_DEVICE_SCALARS, UNI20_F32, 16384, 16384, false},
    {AXPBY_DEVICE_SCALARS, UNI20_C128, 8192, 8192, false},
    {AXPBY_SCALE_ROWS, UNI20_C128, 8192, 8192, false},
    {AXPBY_SCALE_COLUMNS, UNI20_C128, 8192, 8192, false},
    {AXPBY_SCALE_ROWS, UNI20_C64, 9001, 7003, false},
    {AXPBY_SCALE_COLUMNS, UNI20_F32, 9001, 7003, false},
    {AXPBY_THREE_INPUTS, UNI20_F64, 8192, 8192, false},
};

static const axpby_case adjoint_cases[] = {
    {AXPBY_HOST_SCALARS, UNI20_C128, 8192, 8192, true},
    {AXPBY_DEVICE_SCALARS, UNI20_C128, 8192, 8192, true},
    {AXPBY_HOST_SCALARS, UNI20_C128, 7001, 5003, true},
    {AXPBY_HOST_SCALARS, UNI20_C128, 4096, 4096, true},
    {AXPBY_HOST_SCALARS, UNI20_C128, 200, 200000, true},
    {AXPBY_HOST_SCALARS, UNI20_C128, 200000, 200, true},
    {AXPBY_HOST_SCALARS, UNI20_C64, 8192, 8192, true},
    {AXPBY_HOST_SCALARS, UNI20_F64, 10000, 10000, true},
    {AXPBY_HOST_SCALARS, UNI20_F32, 16384, 16384, true},
    {AXPBY_HOST_SCALARS, UNI20_F32, 9001, 7003, true},
    {AXPBY_SCALE_COLUMNS, UNI20_C128, 8192, 8192, true},
    {AXPBY_THREE_INPUTS, UNI20_C128, 6000, 6000, true},
    {AXPBY_THREE_INPUTS, UNI20_F32, 8192, 8192, true},
};

/* Two arrays from outside the library, for a bare launch or a cudaMemcpy. */
typedef struct baseline {
    cudaStream_t stream;
    void *to, *from;
    size_t bytes;
} baseline;

static void run_launch(void *context)
{
    const baseline *b = context;
    BENCH_CUDA(bench_launch_increment(b->stream, b->to, b->from));
}

static void run_memcpy(void *context)
{
    const baseline *b = context;
    BENCH_CUDA(cudaMemcpyAsync(b->to, b->from, b->bytes, cudaMemcpyDeviceToDevice, b->stream));
}

/* Gives our time over a bare launch's if the case is small, else our bandwidth over cudaMemcpy's
 * on one operand. */
static double measure(uni20_stream *stream, axpby_case c, bool small)
{
    baseline bare = {.stream = uni20_stream_native(stream),
                     .bytes = (size_t)(c.rows * c.columns * uni20_dtype_size(c.dtype))};
    BENCH_CUDA(cudaMalloc(&bare.to, bare.bytes));
    BENCH_CUDA(cudaMalloc(&bare.from, bare.bytes));
    BENCH_CUDA(cudaMemsetAsync(bare.from, 1, bare.bytes, bare.stream));
    axpby_problem *problem = axpby_problem_create(stream, c);
    bench_task tasks[] = {axpby_problem_task(problem),
                          {.run = small ? run_launch : run_memcpy, .context = &bare}};
    bench_compare(tasks, 2,
                  small ? (bench_timing){.clock = BENCH_WALL, .calls = 2000, .samples = 41}
                        : (bench_timing){BENCH_DEVICE, bare.stream, .calls = 4, .samples = 7});
    const double slowness = tasks[0].seconds / tasks[1].seconds;
    const double ratio =
        small ? slowness
              : (double)axpby_problem_bytes(problem) / (2 * (double)bare.bytes) / slowness;
    axpby_problem_finish(problem, tasks[0].seconds, ratio);
    BENCH_CUDA(cudaFree(bare.from));
    BENCH_CUDA(cudaFree(bare.to));
    return ratio;
}

static const struct {
    const char *name;
    const axpby_case *cases;
    int count, counted;
    bool small;
} figures[] = {
    {"small_axpby", small_cases, COUNT_OF(small_cases), 1, true},
    {"axpby_contiguous", contiguous_cases, COUNT_OF(contiguous_cases), 4, false},
    {"axpby_adjoint", adjoint_cases, COUNT_OF(adjoint_cases), 1, false},
};

void bench_axpby(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    for (int f = 0; f < COUNT_OF(figures); ++f) {
        if (!bench_wants(figures[f].name))
            continue;
        bench_note("\n%s, from the first %d of these", figures[f].name, figures[f].counted);
        double worst = NAN;
        for (int i = 0; i < figures[f].count; ++i) {
            const double ratio = measure(stream, figures[f].cases[i], figures[f].small);
            if (i < figures[f].counted)
                worst = figures[f].small ? fmax(worst, ratio) : fmin(worst, ratio);
        }
        bench_report(figures[f].name, worst);
    }
    BENCH_OK(uni20_stream_destroy(stream));
}
