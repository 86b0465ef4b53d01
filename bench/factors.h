/* Lists of graded matrices to factorize, and checks of their factors. */
#ifndef UNI20_BENCH_FACTORS_H
#define UNI20_BENCH_FACTORS_H

#include "bench/harness.h"

enum {
    BENCH_MOST_SECTORS = 256
};

typedef struct bench_sectors {
    int count;
    int64_t extents[BENCH_MOST_SECTORS][2];
} bench_sectors;

/* Singular value i of the k of each matrix is 1e-12^sqrt(i / k). All tensors are row-major. */
typedef struct bench_factors {
    uni20_stream *stream;
    int count;
    uni20_tensor a[BENCH_MOST_SECTORS], left[BENCH_MOST_SECTORS], values[BENCH_MOST_SECTORS],
        right[BENCH_MOST_SECTORS];
    int64_t ranks[BENCH_MOST_SECTORS];
    uni20_truncation half; /* keeps half of all the values */
    double discarded_weight;
} bench_factors;

/* Hermitian matrices are squares of the shorter side. */
bench_factors *bench_factors_create(uni20_stream *stream, uni20_dtype dtype,
                                    const bench_sectors *sizes, bool hermitian);
void bench_factors_destroy(bench_factors *list);

/* For a bench_task, whose context is the list. The last two keep half. */
void bench_run_eigh(void *list);
void bench_run_qr(void *list);
void bench_run_svd(void *list);
void bench_run_svd_truncated(void *list);
void bench_run_split(void *list);

/* Runs one of those, and ends the program unless its factors are orthonormal and multiply back. */
void bench_factors_check(bench_factors *list, void (*run)(void *list));

#endif
