/* Ragged products beside cuBLAS: its grouped call, which takes no complex type, and a loop. */
#include <math.h>
#include <stdlib.h>

#include <cublas_v2.h>

#include "bench/harness.h"
#include "bench/models.h"

enum {
    MOST_PRODUCTS = 2000,
    MOST_EXTENT = 128
};

enum {
    C,
    A,
    B,
    LISTS
};

/* Every block is dense and column-major. */
typedef struct shapes {
    const char *name;
    int count;
    int m[MOST_PRODUCTS], n[MOST_PRODUCTS], k[MOST_PRODUCTS];
} shapes;

typedef struct problem {
    uni20_stream *stream;
    cublasHandle_t handle;
    const shapes *of;
    uni20_dtype dtype;
    uni20_tensor wholes[LISTS];
    uni20_batch *batch;
    /* The baseline has copies of the lists, and the addresses of their blocks on either side. */
    char *plain[LISTS];
    void *blocks[LISTS][MOST_PRODUCTS];
    void **device_blocks;
    cublasOperation_t operations[MOST_PRODUCTS];
    double alphas[MOST_PRODUCTS], betas[MOST_PRODUCTS];
    int group_sizes[MOST_PRODUCTS];
} problem;

static void check_cublas(cublasStatus_t status)
{
    if (status != CUBLAS_STATUS_SUCCESS)
        bench_fail("ragged_gemm: cuBLAS gave %s", cublasGetStatusName(status));
}

static void add_shape(shapes *to, int m, int n, int k)
{
    to->m[to->count] = m;
    to->n[to->count] = n;
    to->k[to->count++] = k;
}

static void add_random_shapes(shapes *to, int count)
{
    uint64_t state = 1;
    while (count-- > 0) {
        int extents[3];
        for (int i = 0; i < 3; ++i)
            extents[i] = (int)bench_random_extent(&state, MOST_EXTENT);
        add_shape(to, extents[0], extents[1], extents[2]);
    }
}

static size_t bytes_of(uni20_tensor whole)
{
    return (size_t)(whole.extents[0] * uni20_dtype_size(whole.dtype));
}

/* Lays out the list's blocks end to end, with random values, for both sides. */
static void make_list(problem *p, int list, uni20_tensor *views)
{
    const int *rows = list == B ? p->of->k : p->of->m, *columns = list == A ? p->of->k : p->of->n;
    int64_t size = 0, offset = 0;
    for (int i = 0; i < p->of->count; ++i)
        size += (int64_t)rows[i] * columns[i];
    uni20_tensor *whole = &p->wholes[list];
    BENCH_OK(uni20_tensor_create(whole, p->stream, p->dtype, 1, &size, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_random_normal(p->stream, *whole, (uint64_t)list));
    void *values = bench_allocate(bytes_of(*whole), 1);
    BENCH_OK(uni20_download(p->stream, values, *whole));
    BENCH_CUDA(cudaMalloc((void **)&p->plain[list], bytes_of(*whole)));
    BENCH_CUDA(cudaMemcpy(p->plain[list], values, bytes_of(*whole), cudaMemcpyHostToDevice));
    free(values);
    for (int i = 0; i < p->of->count; ++i) {
        views[i] = uni20_view(whole->buffer, p->dtype, offset, 2, (int64_t[]){rows[i], columns[i]},
                              (int64_t[]){1, rows[i]});
        p->blocks[list][i] = p->plain[list] + offset * uni20_dtype_size(p->dtype);
        offset += (int64_t)rows[i] * columns[i];
    }
}

static void set_up(problem *p)
{
    uni20_tensor *views[LISTS];
    for (int list = 0; list < LISTS; ++list) {
        views[list] = bench_allocate((size_t)p->of->count, sizeof *views[list]);
        make_list(p, list, views[list]);
    }
    BENCH_OK(
        uni20_batch_create_gemm(&p->batch, p->stream, p->of->count, views[C], views[A], views[B]));
    for (int list = 0; list < LISTS; ++list)
        free(views[list]);
    for (int i = 0; i < p->of->count; ++i) {
        p->operations[i] = CUBLAS_OP_N;
        p->alphas[i] = 1;
        p->group_sizes[i] = 1;
    }
    BENCH_CUDA(cudaMalloc((void **)&p->device_blocks, sizeof p->blocks));
    BENCH_CUDA(cudaMemcpy((void *)p->device_blocks, (const void *)p->blocks, sizeof p->blocks,
                          cudaMemcpyHostToDevice));
    BENCH_CUDA(cudaDeviceSynchronize());
}

static void tear_down(problem *p)
{
    BENCH_OK(uni20_batch_destroy(p->batch));
    BENCH_CUDA(cudaFree((void *)p->device_blocks));
    for (int list = 0; list < LISTS; ++list) {
        BENCH_OK(uni20_tensor_destroy(&p->wholes[list]));
        BENCH_CUDA(cudaFree(p->plain[list]));
    }
}

static void run_ours(void *context)
{
    const problem *p = context;
    BENCH_OK(uni20_batch_gemm(p->stream, p->batch, p->wholes[C].buffer, 1, p->wholes[A].buffer,
                              p->wholes[B].buffer, 0));
}

static void run_grouped(void *context)
{
    const problem *p = context;
    const shapes *of = p->of;
    void **c = p->device_blocks, **a = c + MOST_PRODUCTS, **b = a + MOST_PRODUCTS;
    check_cublas(cublasDgemmGroupedBatched(p->handle, p->operations, p->operations, of->m, of->n,
                                           of->k, p->alphas, (const double *const *)a, of->m,
                                           (const double *const *)b, of->k, p->betas,
                                           (double *const *)c, of->m, of->count, p->group_sizes));
}

static void run_loop(void *context)
{
    const problem *p = context;
    const cuDoubleComplex one = {1, 0}, zero = {0, 0};
    for (int i = 0; i < p->of->count; ++i) {
        const int m = p->of->m[i], n = p->of->n[i], k = p->of->k[i];
        void *c = p->blocks[C][i], *a = p->blocks[A][i], *b = p->blocks[B][i];
        check_cublas(p->dtype == UNI20_F64 ? cublasDgemm(p->handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n,
                                                         k, &one.x, a, m, b, k, &zero.x, c, m)
                                           : cublasZgemm(p->handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n,
                                                         k, &one, a, m, b, k, &zero, c, m));
    }
}

static void check(const problem *p)
{
    const size_t bytes = bytes_of(p->wholes[C]);
    double *ours = bench_allocate(bytes, 1), *theirs = bench_allocate(bytes, 1);
    BENCH_OK(uni20_download(p->stream, (void *)ours, p->wholes[C]));
    BENCH_CUDA(cudaMemcpy(theirs, p->plain[C], bytes, cudaMemcpyDeviceToHost));
    for (size_t i = 0; i < bytes / sizeof *ours; ++i)
        if (!(fabs(ours[i] - theirs[i]) < 1e-9))
            bench_fail("ragged_gemm: number %zu of %s is %g, but cuBLAS gives %g", i, p->of->name,
                       ours[i], theirs[i]);
    free(ours);
    free(theirs);
}

/* `p` has its stream and handle. Gives the baseline's time over ours. */
static double measure(problem *p, const shapes *of, uni20_dtype dtype, void (*baseline)(void *))
{
    p->of = of;
    p->dtype = dtype;
    set_up(p);
    bench_task tasks[] = {{.run = baseline, .context = p}, {.run = run_ours, .context = p}};
    bench_compare(tasks, 2, (bench_timing){.clock = BENCH_WALL, .calls = 20, .samples = 5});
    check(p);
    tear_down(p);
    bench_note("  %-18s %5s %8d %9.1f %9.1f %-8s %7.2f", of->name, uni20_dtype_name(dtype),
               of->count, 1e6 * tasks[1].seconds, 1e6 * tasks[0].seconds,
               baseline == run_loop ? "loop" : "grouped", tasks[0].seconds / tasks[1].seconds);
    return tasks[0].seconds / tasks[1].seconds;
}

/* A model's square blocks, and then random ones. */
static void measure_model(problem *p, shapes *room, const bench_model *model, int random)
{
    room->name = model->name;
    room->count = 0;
    for (const int *size = model->sizes; *size > 0; ++size)
        add_shape(room, *size, *size, *size);
    add_random_shapes(room, random);
    measure(p, room, UNI20_F64, run_loop);
    measure(p, room, UNI20_C128, run_loop);
}

/* These have no target. */
static void measure_others(problem *p, shapes *room)
{
    for (int i = 0; i < BENCH_MODELS; ++i)
        measure_model(p, room, &bench_models[i], 0);
    measure_model(p, room, &(bench_model){"three of 1000", {1000, 1000, 1000}}, 50);
}

void bench_ragged_gemm(const bench_setup *setup)
{
    problem *p = bench_allocate(1, sizeof *p);
    shapes *of = bench_allocate(1, sizeof *of);
    BENCH_OK(uni20_stream_create(&p->stream, setup->device));
    check_cublas(cublasCreate(&p->handle));
    check_cublas(cublasSetStream(p->handle, uni20_stream_native(p->stream)));
    bench_note("\nragged_gemm\n  list               dtype products   ours us cuBLAS us "
               "           ratio");
    of->name = "random";
    add_random_shapes(of, MOST_PRODUCTS);
    if (bench_wants("ragged_gemm_f64"))
        bench_report("ragged_gemm_f64", measure(p, of, UNI20_F64, run_grouped));
    if (bench_wants("ragged_gemm_c128"))
        bench_report("ragged_gemm_c128", measure(p, of, UNI20_C128, run_loop));
    measure_others(p, of);
    check_cublas(cublasDestroy(p->handle));
    BENCH_OK(uni20_stream_destroy(p->stream));
    free(of);
    free(p);
}
