/* The SVDs of a block tensor's sectors in one call, beside a loop over cuSOLVER. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include <cusolverDn.h>

#include "bench/harness.h"
#include "bench/models.h"

enum {
    MOST_BLOCKS = 200,
    LARGEST_EXTENT = 64
};

/* In memory a block is tall and column-major, as gesvd needs; a wide one is that one's transpose.
 * Its input and both of its factors lie at `offset` in their arrays, and its values at `first`. */
typedef struct block {
    int rows, columns;
    bool wide;
    int64_t offset, first;
} block;

typedef struct peer {
    cusolverDnHandle_t handle;
    gesvdjInfo_t options;
    char *original, *a, *u, *v, *work;
    double *s, *real_work;
    int *infos, work_size;
} peer;

typedef struct problem {
    uni20_stream *stream;
    uni20_dtype dtype;
    int count;
    int64_t size, values;
    block blocks[MOST_BLOCKS];
    uni20_tensor a, left, right, s;
    uni20_tensor as[MOST_BLOCKS], us[MOST_BLOCKS], ss[MOST_BLOCKS], vhs[MOST_BLOCKS];
    peer peer;
} problem;

static void check_cusolver(cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        bench_fail("ragged_svd: cuSOLVER gave status %d", (int)status);
}

static uni20_tensor matrix_at(uni20_tensor whole, const block *b, int rows)
{
    const uni20_tensor tall = uni20_view(whole.buffer, whole.dtype, b->offset, 2,
                                         (int64_t[]){rows, b->columns}, (int64_t[]){1, rows});
    return b->wide ? uni20_transpose(tall) : tall;
}

static void make_blocks(problem *p, const int (*extents)[2])
{
    for (int i = 0; i < p->count; ++i) {
        const bool wide = extents[i][0] < extents[i][1];
        p->blocks[i] = (block){extents[i][wide], extents[i][!wide], wide, p->size, p->values};
        p->size += (int64_t)extents[i][0] * extents[i][1];
        p->values += p->blocks[i].columns;
    }
    uni20_tensor *arrays[] = {&p->a, &p->left, &p->right};
    for (int t = 0; t < 3; ++t)
        BENCH_OK(uni20_tensor_create(arrays[t], p->stream, p->dtype, 1, &p->size, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_tensor_create(&p->s, p->stream, UNI20_F64, 1, &p->values, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_random_normal(p->stream, p->a, 1));
    for (int i = 0; i < p->count; ++i) {
        const block *b = &p->blocks[i];
        p->as[i] = matrix_at(p->a, b, b->rows);
        (b->wide ? p->vhs : p->us)[i] = matrix_at(p->left, b, b->rows);
        (b->wide ? p->us : p->vhs)[i] = matrix_at(p->right, b, b->columns);
        p->ss[i] =
            uni20_view(p->s.buffer, UNI20_F64, b->first, 1, &(int64_t){b->columns}, &(int64_t){1});
    }
}

static size_t bytes_of(const problem *p, int64_t elements)
{
    return (size_t)(elements * uni20_dtype_size(p->dtype));
}

static void *device_memory(size_t bytes)
{
    void *memory;
    BENCH_CUDA(cudaMalloc(&memory, bytes));
    return memory;
}

static int work_size_for(const problem *p, const block *b)
{
    const peer *c = &p->peer;
    const int m = b->rows, n = b->columns;
    const cusolverEigMode_t mode = CUSOLVER_EIG_MODE_VECTOR;
    int sizes[2];
    if (p->dtype == UNI20_F64) {
        check_cusolver(cusolverDnDgesvd_bufferSize(c->handle, m, n, &sizes[0]));
        check_cusolver(cusolverDnDgesvdj_bufferSize(c->handle, mode, 1, m, n, (void *)c->a, m, c->s,
                                                    (void *)c->u, m, (void *)c->v, n, &sizes[1],
                                                    c->options));
    } else {
        check_cusolver(cusolverDnZgesvd_bufferSize(c->handle, m, n, &sizes[0]));
        check_cusolver(cusolverDnZgesvdj_bufferSize(c->handle, mode, 1, m, n, (void *)c->a, m, c->s,
                                                    (void *)c->u, m, (void *)c->v, n, &sizes[1],
                                                    c->options));
    }
    return sizes[0] > sizes[1] ? sizes[0] : sizes[1];
}

static void make_peer(problem *p, const double *input)
{
    peer *c = &p->peer;
    check_cusolver(cusolverDnCreate(&c->handle));
    check_cusolver(cusolverDnSetStream(c->handle, uni20_stream_native(p->stream)));
    check_cusolver(cusolverDnCreateGesvdjInfo(&c->options));
    const size_t bytes = bytes_of(p, p->size);
    c->original = device_memory(bytes);
    c->a = device_memory(bytes);
    c->u = device_memory(bytes);
    c->v = device_memory(bytes);
    c->s = device_memory((size_t)p->values * sizeof(double));
    c->real_work = device_memory(5 * (size_t)p->values * sizeof(double));
    c->infos = device_memory(MOST_BLOCKS * sizeof(int));
    for (const block *b = p->blocks; b < p->blocks + p->count; ++b) {
        const int size = work_size_for(p, b);
        c->work_size = size > c->work_size ? size : c->work_size;
    }
    c->work = device_memory(bytes_of(p, c->work_size));
    BENCH_CUDA(cudaMemcpy(c->original, input, bytes, cudaMemcpyHostToDevice));
    BENCH_CUDA(cudaDeviceSynchronize());
}

static void destroy(problem *p)
{
    const peer *c = &p->peer;
    void *memory[] = {c->original, c->a, c->u, c->v, c->s, c->real_work, c->infos, c->work};
    for (size_t i = 0; i < sizeof memory / sizeof *memory; ++i)
        BENCH_CUDA(cudaFree(memory[i]));
    check_cusolver(cusolverDnDestroyGesvdjInfo(c->options));
    check_cusolver(cusolverDnDestroy(c->handle));
    uni20_tensor *arrays[] = {&p->a, &p->left, &p->right, &p->s};
    for (int t = 0; t < 4; ++t)
        BENCH_OK(uni20_tensor_destroy(arrays[t]));
    free(p);
}

static cusolverStatus_t solve_by_peer(const problem *p, int i, bool jacobi)
{
    const peer *c = &p->peer;
    const int m = p->blocks[i].rows, n = p->blocks[i].columns;
    const size_t at = bytes_of(p, p->blocks[i].offset);
    void *a = c->a + at, *u = c->u + at, *v = c->v + at, *work = c->work;
    double *s = c->s + p->blocks[i].first;
    const cusolverEigMode_t mode = CUSOLVER_EIG_MODE_VECTOR;
    if (p->dtype == UNI20_F64)
        return jacobi ? cusolverDnDgesvdj(c->handle, mode, 1, m, n, a, m, s, u, m, v, n, work,
                                          c->work_size, c->infos + i, c->options)
                      : cusolverDnDgesvd(c->handle, 'S', 'S', m, n, a, m, s, u, m, v, n, work,
                                         c->work_size, c->real_work, c->infos + i);
    return jacobi ? cusolverDnZgesvdj(c->handle, mode, 1, m, n, a, m, s, u, m, v, n, work,
                                      c->work_size, c->infos + i, c->options)
                  : cusolverDnZgesvd(c->handle, 'S', 'S', m, n, a, m, s, u, m, v, n, work,
                                     c->work_size, c->real_work, c->infos + i);
}

/* cuSOLVER destroys its input, so one copy restores all the blocks. */
static void run_peer(const problem *p, bool jacobi)
{
    BENCH_CUDA(cudaMemcpyAsync(p->peer.a, p->peer.original, bytes_of(p, p->size),
                               cudaMemcpyDeviceToDevice, uni20_stream_native(p->stream)));
    for (int i = 0; i < p->count; ++i)
        check_cusolver(solve_by_peer(p, i, jacobi));
}

static void run_gesvd(void *context)
{
    run_peer(context, false);
}

static void run_gesvdj(void *context)
{
    run_peer(context, true);
}

static void run_batch(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_ragged_svd(p->stream, p->count, p->us, p->ss, p->vhs, NULL, p->as, NULL));
}

static double *download(const problem *p, uni20_tensor array)
{
    double *values = bench_allocate(2 * (size_t)array.extents[0], sizeof *values);
    BENCH_OK(uni20_download(p->stream, (void *)values, array));
    return values;
}

static double complex entry(const problem *p, const double *array, int64_t at)
{
    return p->dtype == UNI20_F64 ? array[at] : array[2 * at] + I * array[2 * at + 1];
}

/* The factors must give the input back, and the values be those of the last loop that ran. */
static void check(const problem *p, const double *a)
{
    double *left = download(p, p->left), *right = download(p, p->right), *s = download(p, p->s);
    double *theirs = bench_allocate((size_t)p->values, sizeof *theirs);
    BENCH_CUDA(
        cudaMemcpy(theirs, p->peer.s, (size_t)p->values * sizeof *theirs, cudaMemcpyDeviceToHost));
    for (const block *b = p->blocks; b < p->blocks + p->count; ++b) {
        const int64_t m = b->rows, n = b->columns;
        double error = 0;
        for (int64_t j = 0; j < n; ++j) {
            error += fabs(s[b->first + j] - theirs[b->first + j]);
            for (int64_t i = 0; i < m; ++i) {
                double complex rest = entry(p, a, b->offset + i + j * m);
                for (int64_t k = 0; k < n; ++k)
                    rest -= entry(p, left, b->offset + i + k * m) * s[b->first + k] *
                            entry(p, right, b->offset + k + j * n);
                error += cabs(rest);
            }
        }
        if (!(error <= 1e-9 * theirs[b->first]))
            bench_fail("ragged_svd: block %td is off by %g", b - p->blocks, error);
    }
    free(theirs);
    free(s);
    free(right);
    free(left);
}

/* Gives the faster loop's time over ours. */
static double measure(uni20_stream *stream, uni20_dtype dtype, const char *name, int count,
                      const int (*extents)[2])
{
    problem *p = bench_allocate(1, sizeof *p);
    p->stream = stream;
    p->dtype = dtype;
    p->count = count;
    make_blocks(p, extents);
    double *input = download(p, p->a);
    make_peer(p, input);
    bench_task tasks[] = {{.run = run_gesvdj, .context = p},
                          {.run = run_gesvd, .context = p},
                          {.run = run_batch, .context = p}};
    bench_compare(tasks, 3, (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = 5});
    check(p, input);
    const double ratio = fmin(tasks[0].seconds, tasks[1].seconds) / tasks[2].seconds;
    bench_note("  %-16s %5s %6d %9.3f %9.2f %9.2f %6.1f", name, uni20_dtype_name(dtype), count,
               1e3 * tasks[2].seconds, 1e3 * tasks[1].seconds, 1e3 * tasks[0].seconds, ratio);
    free(input);
    destroy(p);
    return ratio;
}

static void measure_models(uni20_stream *stream)
{
    for (int i = 0; i < BENCH_MODELS; ++i) {
        int extents[MOST_BLOCKS][2], count = 0;
        for (; bench_models[i].sizes[count]; ++count)
            extents[count][0] = extents[count][1] = bench_models[i].sizes[count];
        measure(stream, UNI20_F64, bench_models[i].name, count, (const int(*)[2])extents);
    }
}

void bench_ragged_svd(const bench_setup *setup)
{
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    int extents[MOST_BLOCKS][2];
    uint64_t state = 1;
    for (int i = 0; i < 2 * MOST_BLOCKS; ++i)
        extents[i / 2][i % 2] = (int)bench_random_extent(&state, LARGEST_EXTENT);
    bench_note(
        "\nragged_svd\n  sectors          dtype blocks   ours ms  gesvd ms gesvdj ms  ratio");
    const int(*random)[2] = (const int(*)[2])extents;
    const double real = measure(stream, UNI20_F64, "random", MOST_BLOCKS, random);
    bench_report("ragged_svd",
                 fmin(real, measure(stream, UNI20_C128, "random", MOST_BLOCKS, random)));
    measure_models(stream);
    BENCH_OK(uni20_stream_destroy(stream));
}
