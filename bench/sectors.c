/* Factorizations of a DMRG step's sectors, and of single matrices, beside cuSOLVER's syevd. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <cusolverDn.h>

#include "bench/cases.h"
#include "bench/factors.h"

static const uni20_dtype dtypes[] = {UNI20_F64, UNI20_C128};

static const struct {
    const char *figure;
    void (*run)(void *list);
} methods[] = {{"sector_eigh", bench_run_eigh},
               {"sector_split", bench_run_split},
               {"sector_svd", bench_run_svd_truncated},
               {"sector_qr", bench_run_qr}};

enum {
    DTYPES = sizeof dtypes / sizeof *dtypes,
    METHODS = sizeof methods / sizeof *methods,
    LARGEST_SIDE = 16384
};

typedef struct sector_case {
    char name[32];
    bench_sectors sizes;
} sector_case;

/* The yardstick: syevd on each of a list's Hermitian matrices in turn. */
typedef struct yardstick {
    const bench_factors *list;
    cusolverDnHandle_t handle;
    size_t device_bytes, host_bytes;
    void *workspace, *host_workspace;
    int *info;
} yardstick;

static void check_cusolver(cusolverStatus_t status)
{
    if (status != CUSOLVER_STATUS_SUCCESS)
        bench_fail("cuSOLVER gave status %d", (int)status);
}

/* Until there is a workspace, it only finds the most that a matrix needs. */
static void solve_by_syevd(yardstick *y, int64_t n, void *a, void *w)
{
    const cudaDataType type = y->list->a[0].dtype == UNI20_F64 ? CUDA_R_64F : CUDA_C_64F;
#define PROBLEM                                                                                    \
    y->handle, NULL, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, n, type, a, n, CUDA_R_64F,  \
        w, type
    if (y->info) {
        check_cusolver(cusolverDnXsyevd(PROBLEM, y->workspace, y->device_bytes, y->host_workspace,
                                        y->host_bytes, y->info));
        return;
    }
    size_t device_bytes, host_bytes;
    check_cusolver(cusolverDnXsyevd_bufferSize(PROBLEM, &device_bytes, &host_bytes));
#undef PROBLEM
    y->device_bytes = device_bytes > y->device_bytes ? device_bytes : y->device_bytes;
    y->host_bytes = host_bytes > y->host_bytes ? host_bytes : y->host_bytes;
}

/* syevd works in place, so each matrix is copied first. */
static void run_yardstick(void *context)
{
    yardstick *y = context;
    const bench_factors *list = y->list;
    for (int i = 0; i < list->count; ++i) {
        uni20_access a, w;
        BENCH_OK(uni20_copy(list->stream, list->left[i], list->a[i]));
        BENCH_OK(uni20_acquire_buffer_write_access_async(&a, list->left[i].buffer, list->stream));
        BENCH_OK(uni20_acquire_buffer_write_access_async(&w, list->values[i].buffer, list->stream));
        solve_by_syevd(y, list->a[i].extents[0], uni20_access_data(&a), uni20_access_data(&w));
        BENCH_OK(uni20_release(&w));
        BENCH_OK(uni20_release(&a));
    }
}

static yardstick yardstick_create(const bench_factors *list)
{
    yardstick y = {.list = list};
    check_cusolver(cusolverDnCreate(&y.handle));
    check_cusolver(cusolverDnSetStream(y.handle, uni20_stream_native(list->stream)));
    run_yardstick(&y);
    BENCH_CUDA(cudaMalloc(&y.workspace, y.device_bytes + 1));
    BENCH_CUDA(cudaMalloc((void **)&y.info, sizeof *y.info));
    y.host_workspace = bench_allocate(y.host_bytes, 1);
    return y;
}

static void yardstick_destroy(const yardstick *y)
{
    free(y->host_workspace);
    BENCH_CUDA(cudaFree(y->info));
    BENCH_CUDA(cudaFree(y->workspace));
    check_cusolver(cusolverDnDestroy(y->handle));
}

/* Sets the yardstick's time over that of each of the first `count` methods. */
static void measure(double *ratios, int count, uni20_stream *stream, uni20_dtype dtype,
                    const sector_case *sectors)
{
    bench_factors *hermitian = bench_factors_create(stream, dtype, &sectors->sizes, true);
    bench_factors *general = bench_factors_create(stream, dtype, &sectors->sizes, false);
    yardstick y = yardstick_create(hermitian);
    bench_task tasks[1 + METHODS] = {{.run = run_yardstick, .context = &y}};
    for (int i = 0; i < count; ++i) {
        tasks[1 + i] = (bench_task){.run = methods[i].run, .context = i ? general : hermitian};
        bench_factors_check(tasks[1 + i].context, methods[i].run);
    }
    bench_compare(tasks, 1 + count, (bench_timing){.clock = BENCH_WALL, .calls = 1, .samples = 5});
    char line[128] = "";
    for (int i = 0; i < count; ++i) {
        ratios[i] = tasks[0].seconds / tasks[1 + i].seconds;
        (void)snprintf(line + strlen(line), sizeof line - strlen(line), " %7.2f (%4.1f)",
                       1e3 * tasks[1 + i].seconds, ratios[i]);
    }
    bench_note("  %-12s %5s %7.2f%s", sectors->name, uni20_dtype_name(dtype),
               1e3 * tasks[0].seconds, line);
    yardstick_destroy(&y);
    bench_factors_destroy(general);
    bench_factors_destroy(hermitian);
}

static const char *parse_case(void *made, char *const fields[BENCH_CASE_FIELDS])
{
    sector_case *sectors = made;
    if (!fields[1] || fields[2])
        return "a case is a name, and sizes with commas between them";
    (void)snprintf(sectors->name, sizeof sectors->name, "%s", fields[0]);
    for (char *next = fields[1];; ++next) {
        if (sectors->sizes.count == BENCH_MOST_SECTORS)
            return "a case has at most 256 sizes";
        int64_t *extents = sectors->sizes.extents[sectors->sizes.count++];
        extents[0] = strtoll(next, &next, 10);
        extents[1] = *next == 'x' ? strtoll(next + 1, &next, 10) : extents[0];
        if (extents[0] < 1 || extents[1] < 1 || extents[0] > LARGEST_SIDE ||
            extents[1] > LARGEST_SIDE || (*next && *next != ','))
            return "a size is N or ROWSxCOLUMNS, with sides from 1 to 16384";
        if (!*next)
            return NULL;
    }
}

void bench_sector_factors(const bench_setup *setup)
{
    int count;
    sector_case *cases = bench_read_cases(&count, setup->sector_cases, sizeof *cases, parse_case);
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    bench_note("\nmilliseconds, and (syevd's time over ours)\n"
               "  sectors      dtype   syevd           eigh          split  truncated SVD"
               "             QR");
    double logarithms[METHODS] = {0};
    for (int i = 0; i < DTYPES * count; ++i) {
        double ratios[METHODS];
        measure(ratios, METHODS, stream, dtypes[i / count], &cases[i % count]);
        for (int m = 0; m < METHODS; ++m)
            logarithms[m] += log(ratios[m]);
    }
    for (int m = 0; m < METHODS; ++m)
        bench_report(methods[m].figure, exp(logarithms[m] / (DTYPES * count)));
    BENCH_OK(uni20_stream_destroy(stream));
    free(cases);
}

void bench_eigh_single(const bench_setup *setup)
{
    static const sector_case cases[] = {{"512", {1, {{512, 512}}}}, {"1024", {1, {{1024, 1024}}}}};
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    bench_note("\n  side         dtype   syevd           eigh");
    double lowest = INFINITY;
    for (size_t i = 0; i < DTYPES * sizeof cases / sizeof *cases; ++i) {
        double ratio;
        measure(&ratio, 1, stream, dtypes[i % DTYPES], &cases[i / DTYPES]);
        lowest = fmin(lowest, ratio);
    }
    bench_report("eigh_single", lowest);
    BENCH_OK(uni20_stream_destroy(stream));
}
