/* Whether a lease gets slower as operations pile up, or buffers do.
 *
 * A chain of y = x + 1 goes round a ring of buffers, under two leases a step, and changes stream
 * now and then. Each launch needs the one before it, so the last buffer counts the launches. */
#include <stdlib.h>

#include "bench/lease_kernel.h"

enum {
    ELEMENTS = BENCH_LEASE_ELEMENTS,
    STEPS_A_STREAM = 64,
    /* A prime, so the chain visits every buffer, in an order that no prefetcher follows. */
    HOP = 7919
};

typedef struct ring {
    uni20_stream *streams[2];
    double *memory;
    uni20_buffer *buffers;
    int64_t size;
    int64_t launches, idle_steps;
} ring;

static uni20_buffer buffer_at(const ring *r, int64_t step)
{
    return r->buffers[step * HOP % r->size];
}

static void take_step(const ring *r, int64_t step, bool launch)
{
    uni20_stream *stream = r->streams[step / STEPS_A_STREAM % 2];
    uni20_access x, y;
    uni20_request requests[] = {uni20_request_buffer_read(&x, buffer_at(r, step)),
                                uni20_request_buffer_write(&y, buffer_at(r, step + 1))};
    BENCH_OK(uni20_acquire_all_async(2, requests, stream));
    if (launch)
        BENCH_CUDA(bench_launch_increment(uni20_stream_native(stream), y.span.data, x.span.data));
    BENCH_OK(uni20_release_all(2, requests));
}

static void step_with_launch(void *context)
{
    ring *r = context;
    take_step(r, r->launches++, true);
}

static void step_without_launch(void *context)
{
    ring *r = context;
    take_step(r, r->idle_steps++, false);
}

static void age(ring *r, int64_t operations)
{
    while (r->launches + r->idle_steps < operations)
        step_without_launch(r);
}

static ring start_ring(uni20_device *device, int64_t size)
{
    ring r = {.buffers = bench_allocate((size_t)size, sizeof *r.buffers), .size = size};
    const size_t bytes = (size_t)size * ELEMENTS * sizeof *r.memory;
    BENCH_CUDA(cudaMalloc((void **)&r.memory, bytes));
    BENCH_CUDA(cudaMemset(r.memory, 0, bytes));
    BENCH_CUDA(cudaDeviceSynchronize());
    for (int i = 0; i < 2; ++i)
        BENCH_OK(uni20_stream_create(&r.streams[i], device));
    for (int64_t i = 0; i < size; ++i)
        BENCH_OK(uni20_buffer_wrap(&r.buffers[i], device, r.memory + i * ELEMENTS, ELEMENTS,
                                   sizeof *r.memory, NULL));
    return r;
}

static void check_and_end_ring(ring *r, uni20_device *device)
{
    uni20_access last;
    double values[ELEMENTS];
    BENCH_OK(uni20_acquire_buffer_read_access_sync(&last, buffer_at(r, r->launches)));
    BENCH_CUDA(cudaMemcpy(values, last.span.data, sizeof values, cudaMemcpyDeviceToHost));
    BENCH_OK(uni20_release(&last));
    for (int i = 0; i < ELEMENTS; ++i)
        if (values[i] != (double)r->launches)
            bench_fail("flat: element %d is %.17g after %lld launches", i, values[i],
                       (long long)r->launches);
    for (int64_t i = 0; i < r->size; ++i)
        BENCH_OK(uni20_buffer_destroy(&r->buffers[i]));
    for (int i = 0; i < 2; ++i)
        BENCH_OK(uni20_stream_destroy(r->streams[i]));
    BENCH_OK(uni20_device_synchronize(device));
    BENCH_CUDA(cudaFree(r->memory));
    free(r->buffers);
}

/* The seconds of a step with its launch. Each case has the device to itself, or a cost that grew
 * with the whole device's history would fall on both alike. */
static double time_case(uni20_device *device, int64_t buffers, int64_t operations)
{
    ring r = start_ring(device, buffers);
    age(&r, operations);
    bench_task tasks[] = {{.run = step_with_launch, .context = &r},
                          {.run = step_without_launch, .context = &r}};
    bench_compare(tasks, 2, (bench_timing){.clock = BENCH_WALL, .calls = 2000, .samples = 25});
    uni20_device_counters counters = {.struct_size = sizeof counters};
    BENCH_OK(uni20_device_get_counters(&counters, device));
    bench_note("  %8lld %12lld %11.3f us %11.3f us %8lld", (long long)buffers,
               (long long)operations, 1e6 * tasks[0].seconds, 1e6 * tasks[1].seconds,
               (long long)counters.events_live);
    check_and_end_ring(&r, device);
    return tasks[0].seconds;
}

void bench_flat(const bench_setup *setup)
{
    static const struct {
        const char *figure;
        int64_t buffers[2], operations[2]; /* the small case, then the large */
    } rows[] = {
        {"flat_operations", {10, 10}, {100000, 10000000}},
        {"flat_buffers", {1000, 100000}, {200000, 200000}},
    };
    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; ++i) {
        if (!bench_wants(rows[i].figure))
            continue;
        bench_note("\n%s\n  %8s %12s %14s %14s %8s", rows[i].figure, "buffers", "operations",
                   "with a launch", "leases alone", "events");
        double small = time_case(setup->device, rows[i].buffers[0], rows[i].operations[0]);
        double large = time_case(setup->device, rows[i].buffers[1], rows[i].operations[1]);
        bench_report(rows[i].figure, large / small);
    }
}
