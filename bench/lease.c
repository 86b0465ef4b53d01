/* What leases add to a launch.
 *
 * Each variant runs a chain of y = x + 1 in which x and y swap at every step. So each launch needs
 * the one before it, and the final values count the launches that ran in order. */
#include <stdlib.h>

#include "bench/lease_kernel.h"

enum {
    ELEMENTS = BENCH_LEASE_ELEMENTS
};

typedef struct chain {
    uni20_stream *streams[2]; /* step i runs on streams[i % 2]; they may be the same */
    cudaStream_t natives[2];
    uni20_tensor tensors[2]; /* step i reads tensors[i % 2], and writes the other */
    uni20_access held[2];    /* for a chain without leases, to reach the same kind of memory */
    cudaEvent_t events[2];
    int64_t steps;
} chain;

/* Counts a step, and gives its parity. */
static int advance(chain *c)
{
    return (int)(c->steps++ & 1);
}

static void launch(cudaStream_t stream, const uni20_access *y, const uni20_access *x)
{
    BENCH_CUDA(bench_launch_increment(stream, y->span.data, x->span.data));
}

/* The baseline of each figure stays on one stream, since nothing would order it across two. */
static void step_bare(void *context)
{
    chain *c = context;
    int i = advance(c);
    launch(c->natives[0], &c->held[!i], &c->held[i]);
}

/* The fewest CUDA calls that a lease could make. */
static void step_with_events(void *context)
{
    chain *c = context;
    int i = advance(c);
    if (c->natives[0] != c->natives[1])
        BENCH_CUDA(cudaStreamWaitEvent(c->natives[i], c->events[!i], 0));
    launch(c->natives[i], &c->held[!i], &c->held[i]);
    BENCH_CUDA(cudaEventRecord(c->events[i], c->natives[i]));
}

static void step_with_group(void *context)
{
    chain *c = context;
    int i = advance(c);
    uni20_access x, y;
    uni20_request requests[] = {uni20_request_read(&x, &c->tensors[i]),
                                uni20_request_write(&y, &c->tensors[!i])};
    BENCH_OK(uni20_acquire_all_async(2, requests, c->streams[i]));
    launch(c->natives[i], &y, &x);
    BENCH_OK(uni20_release_all(2, requests));
}

static void step_with_separate_leases(void *context)
{
    chain *c = context;
    int i = advance(c);
    uni20_access x, y;
    BENCH_OK(uni20_acquire_read_access_async(&x, c->tensors[i], c->streams[i]));
    BENCH_OK(uni20_acquire_write_access_async(&y, c->tensors[!i], c->streams[i]));
    launch(c->natives[i], &y, &x);
    BENCH_OK(uni20_release(&y));
    BENCH_OK(uni20_release(&x));
}

enum {
    BARE,
    EVENTS,
    GROUP,
    SEPARATE,
    VARIANTS
};

static const struct {
    const char *name;
    void (*step)(void *context);
    bool takes_leases;
} variants[VARIANTS] = {
    [BARE] = {"bare launch", step_bare, false},
    [EVENTS] = {"launch with bare events (the floor)", step_with_events, false},
    [GROUP] = {"launch under two leases, taken together", step_with_group, true},
    [SEPARATE] = {"launch under two leases, taken one by one", step_with_separate_leases, true},
};

static void start_chain(chain *c, int variant, uni20_stream *first, uni20_stream *second)
{
    double values[ELEMENTS];
    for (int j = 0; j < ELEMENTS; ++j)
        values[j] = j;
    *c = (chain){.streams = {first, second}};
    for (int i = 0; i < 2; ++i) {
        c->natives[i] = uni20_stream_native(c->streams[i]);
        BENCH_CUDA(cudaEventCreateWithFlags(&c->events[i], cudaEventDisableTiming));
        BENCH_OK(uni20_tensor_create(&c->tensors[i], first, UNI20_F64, 1, (int64_t[]){ELEMENTS},
                                     UNI20_ROW_MAJOR));
        BENCH_OK(uni20_upload(first, c->tensors[i], values));
        if (!variants[variant].takes_leases)
            BENCH_OK(uni20_acquire_write_access_sync(&c->held[i], c->tensors[i]));
    }
}

static void check_and_end_chain(chain *c, int variant)
{
    for (int i = 0; i < 2; ++i)
        BENCH_OK(uni20_release(&c->held[i]));
    double values[ELEMENTS];
    BENCH_OK(uni20_download(c->streams[0], values, c->tensors[c->steps & 1]));
    for (int j = 0; j < ELEMENTS; ++j)
        if (values[j] != (double)(j + c->steps))
            bench_fail("%s: element %d is %.17g after %lld steps", variants[variant].name, j,
                       values[j], (long long)c->steps);
    for (int i = 0; i < 2; ++i) {
        BENCH_OK(uni20_tensor_destroy(&c->tensors[i]));
        BENCH_CUDA(cudaEventDestroy(c->events[i]));
    }
}

static void measure(const char *figure, uni20_stream *first, uni20_stream *second)
{
    if (!bench_wants(figure))
        return;
    chain *chains = bench_allocate(VARIANTS, sizeof *chains);
    bench_task tasks[VARIANTS];
    for (int v = 0; v < VARIANTS; ++v) {
        start_chain(&chains[v], v, first, second);
        tasks[v] = (bench_task){.run = variants[v].step, .context = &chains[v]};
    }
    bench_compare(tasks, VARIANTS,
                  (bench_timing){.clock = BENCH_WALL, .calls = 2000, .samples = 41});

    bench_note("\n%s", figure);
    for (int v = 0; v < VARIANTS; ++v) {
        check_and_end_chain(&chains[v], v);
        bench_note("  %-42s %6.3f us  %5.3f", variants[v].name, 1e6 * tasks[v].seconds,
                   tasks[v].seconds / tasks[BARE].seconds);
    }
    bench_report(figure, tasks[GROUP].seconds / tasks[BARE].seconds);
    free(chains);
}

void bench_lease(const bench_setup *setup)
{
    uni20_stream *first, *second, *deferred;
    BENCH_OK(uni20_stream_create(&first, setup->device));
    BENCH_OK(uni20_stream_create(&second, setup->device));
    BENCH_OK(uni20_stream_create_deferred(&deferred, setup->device));
    measure("lease_same_stream", first, first);
    measure("lease_across_streams", first, second);
    measure("lease_deferred", deferred, deferred);
    BENCH_OK(uni20_stream_destroy(deferred));
    BENCH_OK(uni20_stream_destroy(second));
    BENCH_OK(uni20_stream_destroy(first));
}
