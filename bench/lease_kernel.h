/* The small kernel that the lease figures launch. */
#ifndef UNI20_BENCH_LEASE_KERNEL_H
#define UNI20_BENCH_LEASE_KERNEL_H

#include "bench/harness.h"

UNI20_BEGIN_DECLS

enum {
    BENCH_LEASE_ELEMENTS = 256
};

/* y = x + 1. */
cudaError_t bench_launch_increment(cudaStream_t stream, double *y, const double *x);

UNI20_END_DECLS

#endif
