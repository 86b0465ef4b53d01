/* The passes around a factorization's routine. */
#include "linalg/factorize/step.h"

/* Not in an unnamed namespace, where nvcc would still make its stub a global symbol. */
static __global__ void __launch_bounds__(UNI20__STEP_THREADS)
    factor_step(const __grid_constant__ uni20__step step)
{
    const unsigned at = blockIdx.x * UNI20__STEP_THREADS + threadIdx.x, rows = step.out.rows;
    const int i = at % rows, j = at / rows;
    if (j < step.out.columns)
        uni20__dense_set(&step.out, i, j, uni20__step_element(&step, i, j));
}

const void *const uni20__step_kernel = (const void *)factor_step;
