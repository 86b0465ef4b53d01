/* Ragged products beside cuBLAS: its grouped call, which takes no complex type, and a loop. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <cublas_v2.h>

#include "bench/harness.h"
#include "bench/lease_kernel.h"
#include "bench/models.h"

enum {
    MOST_PRODUCTS = 2000,
    MOST_EXTENT = 128,
    LARGE = 2048, /* the side of the product that sets the yardstick for sectors */
    SECTOR_COPIES = 20,
    MOST_CHECKED = 4000000 /* elements */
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
    cudaStream_t native;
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
    uni20_access values;
    BENCH_OK(uni20_acquire_read_access_sync(&values, *whole));
    BENCH_CUDA(cudaMalloc((void **)&p->plain[list], bytes_of(*whole)));
    BENCH_CUDA(
        cudaMemcpy(p->plain[list], values.span.data, bytes_of(*whole), cudaMemcpyDeviceToDevice));
    BENCH_CUDA(cudaDeviceSynchronize());
    BENCH_OK(uni20_release(&values));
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

static void multiply(const problem *p, int index, int m, int n, int k)
{
    const cuDoubleComplex one = {1, 0}, zero = {0, 0};
    void *c = p->blocks[C][index], *a = p->blocks[A][index], *b = p->blocks[B][index];
    check_cublas(p->dtype == UNI20_F64 ? cublasDgemm(p->handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k,
                                                     &one.x, a, m, b, k, &zero.x, c, m)
                                       : cublasZgemm(p->handle, CUBLAS_OP_N, CUBLAS_OP_N, m, n, k,
                                                     &one, a, m, b, k, &zero, c, m));
}

static void run_loop(void *context)
{
    const problem *p = context;
    for (int i = 0; i < p->of->count; ++i)
        multiply(p, i, p->of->m[i], p->of->n[i], p->of->k[i]);
}

/* Takes each whole list for one matrix. */
static void run_large(void *context)
{
    multiply(context, 0, LARGE, LARGE, LARGE);
}

/* Of a long list it checks the end, which holds a whole copy of the sectors. */
static void check(const problem *p)
{
    const int64_t size = p->wholes[C].extents[0],
                  first = size > MOST_CHECKED ? size - MOST_CHECKED : 0;
    const uni20_tensor end = uni20_slice(p->wholes[C], 0, first, size, 1);
    const size_t bytes = bytes_of(end);
    double *ours = bench_allocate(bytes, 1), *theirs = bench_allocate(bytes, 1);
    BENCH_OK(uni20_download(p->stream, (void *)ours, end));
    BENCH_CUDA(cudaMemcpy(theirs, p->plain[C] + first * uni20_dtype_size(p->dtype), bytes,
                          cudaMemcpyDeviceToHost));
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

/* Gives our flop rate over that of one large product. */
static double measure_rate(problem *p, const shapes *of, uni20_dtype dtype)
{
    p->of = of;
    p->dtype = dtype;
    set_up(p);
    if (p->wholes[C].extents[0] < LARGE * LARGE)
        bench_fail("ragged_gemm: the lists of %s cannot hold the large product", of->name);
    bench_task tasks[] = {{.run = run_large, .context = p}, {.run = run_ours, .context = p}};
    bench_compare(tasks, 2, (bench_timing){.clock = BENCH_WALL, .calls = 10, .samples = 5});
    run_loop(p);
    check(p);
    tear_down(p);
    double work = 0;
    for (int i = 0; i < of->count; ++i)
        work += (double)of->m[i] * of->n[i] * of->k[i];
    const double ratio = work / tasks[1].seconds / (pow(LARGE, 3) / tasks[0].seconds);
    bench_note("  %-18s %5s %8d %9.1f %9.1f %-8s %7.2f", of->name, uni20_dtype_name(dtype),
               of->count, 1e6 * tasks[1].seconds, 1e6 * tasks[0].seconds, "2048^3", ratio);
    return ratio;
}

/* Copies of the square sectors of a U(1) DMRG. The model's name is the figure's. */
static void measure_sectors(problem *p, shapes *room, const bench_model *model)
{
    if (!bench_wants(model->name))
        return;
    room->name = model->name;
    room->count = 0;
    for (int copy = 0; copy < SECTOR_COPIES; ++copy)
        for (const int *size = model->sizes; *size > 0; ++size)
            add_shape(room, *size, *size, *size);
    const double real = measure_rate(p, room, UNI20_F64);
    bench_report(model->name, fmin(real, measure_rate(p, room, UNI20_C128)));
}

/* The random list as a table. Its blocks are column-major, so it gives their strides. */
typedef struct table {
    const problem *p;
    int64_t extents[MOST_PRODUCTS][3], offsets[LISTS][MOST_PRODUCTS],
        strides[LISTS][MOST_PRODUCTS][2];
    uni20_c128 coefficients[MOST_PRODUCTS];
    uni20_block_table lists[LISTS];
} table;

static void fill_table(table *rows, const problem *p)
{
    const shapes *of = p->of;
    rows->p = p;
    for (int i = 0; i < of->count; ++i) {
        memcpy(rows->extents[i], (int64_t[]){of->m[i], of->n[i], of->k[i]},
               sizeof rows->extents[i]);
        rows->coefficients[i].re = 1;
        for (int list = 0; list < LISTS; ++list) {
            rows->offsets[list][i] =
                ((char *)p->blocks[list][i] - p->plain[list]) / uni20_dtype_size(p->dtype);
            rows->strides[list][i][0] = 1;
            rows->strides[list][i][1] = list == B ? of->k[i] : of->m[i];
        }
    }
    for (int list = 0; list < LISTS; ++list)
        rows->lists[list] = (uni20_block_table){p->wholes[list].buffer, rows->offsets[list],
                                                rows->strides[list][0], false};
}

static uni20_batch *plan_table(const table *rows)
{
    uni20_batch *batch;
    BENCH_OK(uni20_batch_create_products(&batch, rows->p->stream, rows->p->dtype,
                                         rows->p->of->count, rows->extents[0], rows->coefficients,
                                         &rows->lists[C], &rows->lists[A], &rows->lists[B]));
    return batch;
}

static void run_planning(void *rows)
{
    BENCH_OK(uni20_batch_destroy(plan_table(rows)));
}

static void run_bare_launch(void *context)
{
    const problem *p = context;
    BENCH_CUDA(bench_launch_increment(p->native, p->blocks[C][0], p->blocks[A][0]));
}

/* Gives the host's time to make and destroy a plan, in launches of a small kernel. */
static double measure_planning(problem *p, const shapes *of)
{
    table *rows = bench_allocate(1, sizeof *rows);
    p->of = of;
    p->dtype = UNI20_F64;
    set_up(p);
    fill_table(rows, p);
    bench_task launch = {.run = run_bare_launch, .context = p},
               plan = {.run = run_planning, .context = rows};
    bench_compare(&launch, 1, (bench_timing){.clock = BENCH_HOST, .calls = 200, .samples = 15});
    bench_compare(&plan, 1, (bench_timing){.clock = BENCH_HOST, .calls = 4, .samples = 15});
    BENCH_OK(uni20_batch_destroy(p->batch));
    p->batch = plan_table(rows);
    run_ours(p);
    run_loop(p);
    check(p);
    tear_down(p);
    free(rows);
    bench_note("  %-18s %5s %8d %9.1f %9.1f %-8s %7.2f", "planning", uni20_dtype_name(UNI20_F64),
               of->count, 1e6 * plan.seconds, 1e6 * launch.seconds, "launch",
               plan.seconds / launch.seconds);
    return plan.seconds / launch.seconds;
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
    p->native = uni20_stream_native(p->stream);
    check_cublas(cublasSetStream(p->handle, p->native));
    bench_note("\nragged_gemm\n  list               dtype products   ours us cuBLAS us "
               "           ratio");
    of->name = "random";
    add_random_shapes(of, MOST_PRODUCTS);
    if (bench_wants("ragged_gemm_f64"))
        bench_report("ragged_gemm_f64", measure(p, of, UNI20_F64, run_grouped));
    if (bench_wants("ragged_gemm_c128"))
        bench_report("ragged_gemm_c128", measure(p, of, UNI20_C128, run_loop));
    if (bench_wants("ragged_plan"))
        bench_report("ragged_plan", measure_planning(p, of));
    measure_sectors(p, of,
                    &(bench_model){"sector_gemm_1024", {3, 28, 120, 255, 305, 210, 82, 19, 2}});
    measure_sectors(p, of,
                    &(bench_model){"sector_gemm_4096", {8, 80, 370, 870, 1200, 980, 455, 118, 15}});
    measure_others(p, of);
    check_cublas(cublasDestroy(p->handle));
    BENCH_OK(uni20_stream_destroy(p->stream));
    free(of);
    free(p);
}
