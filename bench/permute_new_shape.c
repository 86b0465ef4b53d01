/* The host's time for a small permuted copy, when no shape ever comes twice. */
#include <stdlib.h>

#include "bench/lease_kernel.h"
#include "bench/permute_copy.h"

enum {
    CALLS = 100,
    SAMPLES = 21,
    SHAPES = CALLS * (SAMPLES + 1),
    RANK = 4,
    EXTENTS = 13, /* each is from 2 to 14 */
    ALL_SHAPES = EXTENTS * EXTENTS * EXTENTS * EXTENTS,
    STEP = 7919 /* shares no factor with ALL_SHAPES, so that stepping by it never repeats */
};

static permute_case nth_case(int n)
{
    static const int orders[][RANK] = {{3, 2, 1, 0}, {1, 3, 0, 2}, {2, 0, 3, 1}, {0, 3, 2, 1}};
    permute_case c = {.rank = RANK};
    for (int a = 0, code = n * STEP % ALL_SHAPES; a < RANK; ++a, code /= EXTENTS) {
        c.extents[a] = 2 + code % EXTENTS;
        c.axes[a] = orders[n % 4][a];
    }
    return c;
}

static void run_next_copy(void *context)
{
    permute_copy **next = context;
    permute_copy_run((*next)++);
}

typedef struct bare_launch {
    cudaStream_t stream;
    double *values;
} bare_launch;

static void run_bare_launch(void *context)
{
    const bare_launch *bare = context;
    BENCH_CUDA(bench_launch_increment(bare->stream, bare->values, bare->values));
}

void permute_measure_new_shapes(uni20_stream *stream)
{
    permute_copy *copies = bench_allocate(SHAPES, sizeof *copies);
    for (int n = 0; n < SHAPES; ++n) {
        const permute_case c = nth_case(n);
        permute_copy_create(&copies[n], stream, &c, (uni20_dtype)(UNI20_F32 + n / 4 % 4));
    }
    bare_launch bare = {uni20_stream_native(stream), NULL};
    const size_t bytes = BENCH_LEASE_ELEMENTS * sizeof *bare.values;
    BENCH_CUDA(cudaMalloc((void **)&bare.values, bytes));
    BENCH_CUDA(cudaMemsetAsync(bare.values, 0, bytes, bare.stream));

    permute_copy *next = copies;
    bench_task tasks[] = {{.run = run_next_copy, .context = (void *)&next},
                          {.run = run_bare_launch, .context = &bare}};
    bench_compare(tasks, 2,
                  (bench_timing){.clock = BENCH_HOST, .calls = CALLS, .samples = SAMPLES});
    for (int n = 0; n < SHAPES; ++n)
        permute_copy_finish(&copies[n], "a new shape");
    BENCH_CUDA(cudaFree(bare.values));
    free(copies);

    bench_note("\npermute_new_shape\n  a copy of a new shape %.3f us, a bare launch %.3f us",
               1e6 * tasks[0].seconds, 1e6 * tasks[1].seconds);
    bench_report("permute_new_shape", tasks[0].seconds / tasks[1].seconds);
}
