/* The small kernels that the figures of launch costs use. */
#ifndef UNI20_BENCH_LEASE_KERNEL_H
#define UNI20_BENCH_LEASE_KERNEL_H

#include "bench/harness.h"

UNI20__BEGIN_DECLS

enum {
    BENCH_LEASE_ELEMENTS = 256
};

/* y = x + 1. */
cudaError_t bench_launch_increment(cudaStream_t stream, double *y, const double *x);

/* The same, in one block that takes this long. */
cudaError_t bench_launch_slow_increment(cudaStream_t stream, double *y, const double *x,
                                        int64_t nanoseconds);

UNI20__END_DECLS

#endif
