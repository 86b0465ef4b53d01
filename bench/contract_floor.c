/* Contractions, beside their floor: the longer of the time that memcpy takes for the operands'
 * bytes, and the time that a large GEMM takes for their arithmetic. */
#include <math.h>
#include <stdlib.h>

#include <cublas_v2.h>

#include "bench/contract_problem.h"

enum {
    CALLS = 3,
    SAMPLES = 5,
    DTYPES = 4,
    SIDE = 4096,
    COPIED_BYTES = 512 << 20,
    MOST_RATIOS = 1 << 14
};

typedef struct baseline {
    cublasHandle_t handle;
    cudaStream_t stream;
    uni20_dtype dtype;
    char *memory; /* room for two copies, or three matrices */
} baseline;

static double seconds_of(void (*run)(void *), void *context, cudaStream_t stream, int calls)
{
    bench_task task = {.run = run, .context = context};
    bench_compare(&task, 1, (bench_timing){BENCH_DEVICE, stream, calls, SAMPLES});
    return task.seconds;
}

static void copy(void *context)
{
    const baseline *of = context;
    BENCH_CUDA(cudaMemcpyAsync(of->memory + COPIED_BYTES, of->memory, COPIED_BYTES,
                               cudaMemcpyDeviceToDevice, of->stream));
}

static void multiply(void *context)
{
    static const cudaDataType types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    static const float floats[] = {1, 0, 0, 0};
    static const double doubles[] = {1, 0, 0, 0};
    const baseline *of = context;
    const bool single = uni20_dtype_real(of->dtype) == UNI20_F32;
    const cudaDataType type = types[of->dtype - UNI20_F32];
    const int64_t bytes = uni20_dtype_size(of->dtype) * SIDE * SIDE;
    const cublasStatus_t status = cublasGemmEx(
        of->handle, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE,
        single ? (const void *)floats : doubles, of->memory, type, SIDE, of->memory + bytes, type,
        SIDE, single ? (const void *)(floats + 2) : doubles + 2, of->memory + 2 * bytes, type, SIDE,
        single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT);
    if (status != CUBLAS_STATUS_SUCCESS)
        bench_fail("contract_floor: cuBLAS gave %s", cublasGetStatusName(status));
}

/* A second's bytes, read or written, and its terms. */
typedef struct rates {
    double bytes, terms;
} rates;

static rates measure_rates(uni20_stream *stream, uni20_dtype dtype)
{
    const int64_t size = 2 * (int64_t)COPIED_BYTES / uni20_dtype_size(dtype);
    baseline of = {.stream = uni20_stream_native(stream), .dtype = dtype};
    uni20_tensor room;
    uni20_access access;
    BENCH_OK(uni20_tensor_create(&room, stream, dtype, 1, &size, UNI20_ROW_MAJOR));
    BENCH_OK(uni20_random_normal(stream, room, 1));
    BENCH_OK(uni20_acquire_write_access_async(&access, room, stream));
    of.memory = access.span.data;
    if (cublasCreate(&of.handle) != CUBLAS_STATUS_SUCCESS ||
        cublasSetStream(of.handle, of.stream) != CUBLAS_STATUS_SUCCESS)
        bench_fail("contract_floor: cuBLAS does not start");
    rates made = {.bytes = 2.0 * COPIED_BYTES / seconds_of(copy, &of, of.stream, CALLS)};
    made.terms = pow(SIDE, 3) / seconds_of(multiply, &of, of.stream, 1);
    (void)cublasDestroy(of.handle);
    BENCH_OK(uni20_release(&access));
    BENCH_OK(uni20_tensor_destroy(&room));
    bench_note("%-5s memcpy %.0f GB/s, GEMM %.1f TFLOP/s", uni20_dtype_name(dtype),
               1e-9 * made.bytes, (uni20_dtype_is_complex(dtype) ? 8e-12 : 2e-12) * made.terms);
    return made;
}

/* Our time in seconds, and the floor's. */
typedef struct timing {
    double ours, floor;
} timing;

static timing time_case(uni20_stream *stream, const contract_case *c, uni20_dtype dtype, rates of)
{
    double terms = 1;
    for (int label = 0; label < CONTRACT_LETTERS; ++label)
        terms *= c->extents[label] > 0 ? (double)c->extents[label] : 1;
    contract_problem p;
    contract_problem_create(&p, stream, c, dtype);
    const double ours = seconds_of(contract_problem_run, &p, uni20_stream_native(stream),
                                   terms / of.terms > 1e-3 ? 1 : CALLS);
    contract_problem_check(&p);
    return (timing){ours, fmax(contract_problem_destroy(&p) / of.bytes, terms / of.terms)};
}

/* Appends a ratio for each case and dtype. Gives the new count. */
static int time_list(double *ratios, int done, uni20_stream *stream, const char *path,
                     const rates *of)
{
    int count;
    contract_case *cases = contract_cases_read(&count, path);
    if (count > (MOST_RATIOS - done) / DTYPES)
        bench_fail("%s has more than %d cases", path, MOST_RATIOS / DTYPES);
    for (const contract_case *c = cases; c < cases + count; ++c) {
        timing t[DTYPES];
        for (int d = 0; d < DTYPES; ++d) {
            t[d] = time_case(stream, c, (uni20_dtype)(UNI20_F32 + d), of[d]);
            ratios[done++] = t[d].floor / t[d].ours;
        }
        const double *r = ratios + done - DTYPES;
        bench_note("%-18s %8.1f %5.2f %8.1f %5.2f %8.1f %5.2f %8.1f %5.2f", c->name,
                   1e6 * t[0].ours, r[0], 1e6 * t[1].ours, r[1], 1e6 * t[2].ours, r[2],
                   1e6 * t[3].ours, r[3]);
    }
    free(cases);
    return done;
}

void bench_contract_floor(const bench_setup *setup)
{
    static const char *const lists[] = {"contract_random_cases.txt", "contract_tccg_cases.txt"};
    uni20_stream *stream;
    BENCH_OK(uni20_stream_create(&stream, setup->device));
    rates of[DTYPES];
    for (int d = 0; d < DTYPES; ++d)
        of[d] = measure_rates(stream, (uni20_dtype)(UNI20_F32 + d));
    bench_note("\n%-18s %14s %14s %14s %14s", "us, floor / ours", "f32", "f64", "c64", "c128");
    double *ratios = bench_allocate(MOST_RATIOS, sizeof *ratios), log_sum = 0;
    int count = setup->floor_cases ? time_list(ratios, 0, stream, setup->floor_cases, of) : 0;
    for (size_t i = 0; !setup->floor_cases && i < sizeof lists / sizeof *lists; ++i) {
        char *path = bench_find(lists[i]);
        count = time_list(ratios, count, stream, path, of);
        free(path);
    }
    bench_note("median %.3f", bench_median(ratios, count));
    for (int i = 0; i < count; ++i)
        log_sum += log(ratios[i]);
    bench_report("contract_floor_mean", exp(log_sum / count));
    bench_report("contract_floor_worst", ratios[0]);
    free(ratios);
    BENCH_OK(uni20_stream_destroy(stream));
}
