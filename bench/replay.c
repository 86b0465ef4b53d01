/* An operation in a replayed graph, beside a bare launch. */
#include "bench/lease_kernel.h"

enum {
    CHAIN = 100,
    CALLS = 20,
    SAMPLES = 21,
    ELEMENTS = BENCH_LEASE_ELEMENTS
};

typedef struct chain {
    uni20_stream *stream;
    uni20_graph *graph;
    double *plain; /* two arrays, for the baseline */
} chain;

static void run_bare(void *context)
{
    const chain *c = context;
    for (int i = 0; i < CHAIN; ++i)
        BENCH_CUDA(bench_launch_increment(uni20_stream_native(c->stream),
                                          c->plain + (ptrdiff_t)(i % 2) * ELEMENTS,
                                          c->plain + (ptrdiff_t)(1 - i % 2) * ELEMENTS));
}

static void run_graph(void *context)
{
    const chain *c = context;
    BENCH_OK(uni20_graph_replay(c->stream, c->graph));
}

static uni20_tensor filled(uni20_stream *stream, double value)
{
    uni20_tensor made;
    BENCH_OK(
        uni20_tensor_create(&made, stream, UNI20_F64, 1, (int64_t[]){ELEMENTS}, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_fill(stream, made, value));
    return made;
}

void bench_replay(const bench_setup *setup)
{
    chain c;
    uni20_stream *recorder;
    BENCH_OK(uni20_stream_create(&c.stream, setup->device));
    BENCH_CUDA(cudaMalloc((void **)&c.plain, 2 * sizeof(double[ELEMENTS])));
    uni20_tensor x = filled(c.stream, 1), y = filled(c.stream, 0);
    BENCH_OK(uni20_graph_begin(&c.graph, &recorder, setup->device));
    for (int i = 0; i < CHAIN; ++i)
        BENCH_OK(uni20_axpby(recorder, y, 1, x, 1));
    BENCH_OK(uni20_graph_end(c.graph));

    bench_task tasks[] = {{.run = run_bare, .context = &c}, {.run = run_graph, .context = &c}};
    bench_compare(tasks, 2,
                  (bench_timing){.clock = BENCH_WALL, .calls = CALLS, .samples = SAMPLES});
    double values[ELEMENTS];
    BENCH_OK(uni20_download(c.stream, values, y));
    for (int i = 0; i < ELEMENTS; ++i)
        if (values[i] != CHAIN * CALLS * (SAMPLES + 1))
            bench_fail("graph_replay: element %d is %.17g", i, values[i]);
    bench_note("\ngraph_replay\n  an axpby in a replay %.3f us, a bare launch %.3f us",
               1e6 * tasks[1].seconds / CHAIN, 1e6 * tasks[0].seconds / CHAIN);
    bench_report("graph_replay", tasks[1].seconds / tasks[0].seconds);

    BENCH_OK(uni20_graph_destroy(c.graph));
    BENCH_OK(uni20_tensor_destroy(&x));
    BENCH_OK(uni20_tensor_destroy(&y));
    BENCH_CUDA(cudaFree(c.plain));
    BENCH_OK(uni20_stream_destroy(c.stream));
}
