/* Independent chains of slow, narrow kernels: on one stream, and on the automatic stream. */
#include "bench/lease_kernel.h"

enum {
    CHAINS = 8,
    STEPS = 20,
    SAMPLES = 11,
    KERNEL_NS = 50000,
    ELEMENTS = BENCH_LEASE_ELEMENTS
};

typedef struct program {
    uni20_stream *stream;
    uni20_tensor tensors[CHAINS][2];
} program;

/* One chain after another, as sequential code would be. */
static void run(void *context)
{
    program *p = context;
    for (int c = 0; c < CHAINS; ++c) {
        for (int i = 0; i < STEPS; ++i) {
            uni20_access x, y;
            uni20_request requests[] = {uni20_request_read(&x, &p->tensors[c][i % 2]),
                                        uni20_request_write(&y, &p->tensors[c][1 - i % 2])};
            BENCH_OK(uni20_acquire_all_async(2, requests, p->stream));
            BENCH_CUDA(bench_launch_slow_increment(uni20_stream_native(uni20_access_stream(&y)),
                                                   y.span.data, x.span.data, KERNEL_NS));
            BENCH_OK(uni20_release_all(2, requests));
        }
    }
}

static void start(program *p)
{
    for (int k = 0; k < 2 * CHAINS; ++k) {
        uni20_tensor *made = &p->tensors[k / 2][k % 2];
        BENCH_OK(uni20_tensor_create(made, p->stream, UNI20_F64, 1, (int64_t[]){ELEMENTS},
                                     UNI20_ROW_MAJOR));
        BENCH_OK(uni20_fill(p->stream, *made, 0.0));
    }
    BENCH_OK(uni20_stream_synchronize(p->stream));
}

static void check_and_end(program *p)
{
    for (int c = 0; c < CHAINS; ++c) {
        double values[ELEMENTS];
        BENCH_OK(uni20_download(p->stream, values, p->tensors[c][0]));
        for (int i = 0; i < ELEMENTS; ++i)
            if (values[i] != STEPS * (SAMPLES + 1))
                bench_fail("auto_streams: element %d of chain %d is %.17g", i, c, values[i]);
        BENCH_OK(uni20_tensor_destroy(&p->tensors[c][0]));
        BENCH_OK(uni20_tensor_destroy(&p->tensors[c][1]));
    }
    BENCH_OK(uni20_stream_destroy(p->stream));
}

void bench_automatic(const bench_setup *setup)
{
    program one, automatic;
    BENCH_OK(uni20_stream_create(&one.stream, setup->device));
    BENCH_OK(uni20_stream_create_automatic(&automatic.stream, setup->device));
    start(&one);
    start(&automatic);
    bench_task tasks[] = {{.run = run, .context = &one}, {.run = run, .context = &automatic}};
    bench_compare(tasks, 2, (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = SAMPLES});
    check_and_end(&one);
    check_and_end(&automatic);
    bench_note("\nauto_streams\n  one stream %.3f ms, the automatic stream %.3f ms",
               1e3 * tasks[0].seconds, 1e3 * tasks[1].seconds);
    bench_report("auto_streams", tasks[0].seconds / tasks[1].seconds);
}
