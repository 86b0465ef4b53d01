/* The passes over stacks of matrices. */
#include "linalg/solve/pass.h"

constexpr int warp_threads = 32;

/* Not in an unnamed namespace, where nvcc would still make its stub a global symbol. */
static __global__ void __launch_bounds__(UNI20__STACK_THREADS)
    stack_pass(const __grid_constant__ uni20__stack_pass pass)
{
    const int lanes = pass.lanes, lane = threadIdx.x % lanes, teams = UNI20__STACK_THREADS / lanes;
    const team threads = {lane, lanes,
                          ~0U >> (warp_threads - lanes) << (threadIdx.x % warp_threads - lane)};
    for (int64_t at = (int64_t)blockIdx.x * teams + threadIdx.x / lanes;
         at < pass.x.count * pass.x.columns; at += (int64_t)gridDim.x * teams)
        uni20__stack_pass_column(&pass, threads, at / pass.x.columns, (int)(at % pass.x.columns));
}

const void *const uni20__stack_pass_kernel = (const void *)stack_pass;
