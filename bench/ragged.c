/* Ragged batches of conjugate-transposes, beside one cudaMemcpy of the same bytes. */
#include <stdlib.h>
#include <time.h>

#include "bench/harness.h"

typedef struct block {
    int64_t rows, columns, offset;
} block;

typedef struct problem {
    uni20_stream *stream;
    int64_t count, size;
    block *blocks;
    uni20_tensor x, y;
    uni20_batch *batch;
    char *plain; /* twice the bytes, for the baseline */
} problem;

static uni20_tensor view_of(uni20_tensor whole, int64_t offset, int64_t rows, int64_t columns)
{
    return uni20_view(whole.buffer, UNI20_C128, offset, 2, (int64_t[]){rows, columns},
                      (int64_t[]){columns, 1});
}

/* Gives the seconds that planning took. */
static double plan(problem *p)
{
    uni20_tensor *views = bench_allocate(2 * (size_t)p->count, sizeof *views);
    for (int64_t i = 0; i < p->count; ++i) {
        const block *b = &p->blocks[i];
        views[i] = view_of(p->y, b->offset, b->columns, b->rows);
        views[p->count + i] = uni20_adjoint(view_of(p->x, b->offset, b->rows, b->columns));
    }
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    BENCH_OK(uni20_batch_create(&p->batch, p->stream, p->count, views, views + p->count));
    clock_gettime(CLOCK_MONOTONIC, &end);
    free(views);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static void run_plain(void *context)
{
    const problem *p = context;
    const size_t bytes = (size_t)p->size * sizeof(uni20_c128);
    BENCH_CUDA(cudaMemcpyAsync(p->plain, p->plain + bytes, bytes, cudaMemcpyDeviceToDevice,
                               uni20_stream_native(p->stream)));
}

static void run_batch(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_batch_copy(p->stream, p->batch, p->y.buffer, p->x.buffer));
}

/* Element k of x is k + i. */
static void check(const problem *p, uni20_c128 *values)
{
    BENCH_OK(uni20_download(p->stream, values, p->y));
    for (const block *b = p->blocks; b < p->blocks + p->count; ++b) {
        for (int64_t k = 0; k < b->rows * b->columns; ++k) {
            const int64_t source = b->offset + k % b->rows * b->columns + k / b->rows;
            if (values[b->offset + k].re != (double)source || values[b->offset + k].im != -1)
                bench_fail("ragged_copy: element %lld of block %td is wrong", (long long)k,
                           b - p->blocks);
        }
    }
}

/* The first block is `first` square, if that is not 0. Gives our time over the baseline's. */
static double measure(uni20_stream *stream, int64_t count, int64_t most, int64_t first)
{
    problem p = {
        .stream = stream, .count = count, .blocks = bench_allocate((size_t)count, sizeof(block))};
    uint64_t state = 1;
    for (block *b = p.blocks; b < p.blocks + count; ++b) {
        b->rows = first && b == p.blocks ? first : bench_random_extent(&state, most);
        b->columns = first && b == p.blocks ? first : bench_random_extent(&state, most);
        b->offset = p.size;
        p.size += b->rows * b->columns;
    }
    uni20_c128 *values = bench_allocate((size_t)p.size, sizeof *values);
    for (int64_t k = 0; k < p.size; ++k)
        values[k] = (uni20_c128){(double)k, 1};
    BENCH_OK(uni20_tensor_create(&p.x, stream, UNI20_C128, 1, &p.size, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_tensor_create(&p.y, stream, UNI20_C128, 1, &p.size, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_upload(stream, p.x, values));
    BENCH_CUDA(cudaMalloc((void **)&p.plain, 2 * (size_t)p.size * sizeof *values));
    const double planning = plan(&p);

    bench_task tasks[] = {{.run = run_plain, .context = &p}, {.run = run_batch, .context = &p}};
    bench_compare(tasks, 2, (bench_timing){.clock = BENCH_WALL, .calls = 50, .samples = 11});
    check(&p, values);
    bench_note("  %7lld %6lld %6lld %8.1f %9.2f %9.1f %9.1f %6.2f", (long long)count,
               (long long)most, (long long)first, 1e-6 * (double)p.size * sizeof *values,
               1e3 * planning, 1e6 * tasks[1].seconds, 1e6 * tasks[0].seconds,
               tasks[1].seconds / tasks[0].seconds);
    BENCH_OK(uni20_batch_destroy(p.batch));
    BENCH_OK(uni20_tensor_destroy(&p.x));
    BENCH_OK(uni20_tensor_destroy(&p.y));
    BENCH_CUDA(cudaFree(p.plain));
    free(values);
    free(p.blocks);
    return tasks[1].seconds / tasks[0].seconds;
}

void bench_ragged(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    bench_note(
        "\nragged_copy\n   blocks   most  first       MB   plan ms   ours us memcpy us  ratio");
    const double ratio = measure(stream, 2000, 128, 0);
    measure(stream, 100000, 16, 0);
    measure(stream, 500, 1000, 0);
    measure(stream, 2000, 4, 4096);
    bench_report("ragged_copy", ratio);
    BENCH_OK(uni20_stream_destroy(stream));
}
