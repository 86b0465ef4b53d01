/* The direct methods on the host. LAPACKE's `_work` calls neither allocate nor print. */
#include <lapacke.h>

#include "linalg/blas/turn.h"
#include "linalg/solve/direct.h"

#define LAPACK(routine, ...)                                                                       \
    (dtype == UNI20_F32   ? LAPACKE_s##routine##_work(LAPACK_COL_MAJOR, __VA_ARGS__)               \
     : dtype == UNI20_F64 ? LAPACKE_d##routine##_work(LAPACK_COL_MAJOR, __VA_ARGS__)               \
     : dtype == UNI20_C64 ? LAPACKE_c##routine##_work(LAPACK_COL_MAJOR, __VA_ARGS__)               \
                          : LAPACKE_z##routine##_work(LAPACK_COL_MAJOR, __VA_ARGS__))

static lapack_int run(const uni20__direct_call *call, void *a, void *b)
{
    const uni20_dtype dtype = call->a.dtype;
    const lapack_int n = call->a.rows, k = call->b.columns;
    if (call->method == UNI20__BY_LU)
        return LAPACK(gesv, n, k, a, n, call->pivots, b, n);
    if (call->method == UNI20__BY_CHOLESKY)
        return LAPACK(potrf, 'L', n, a, n);
    const char triangle = call->method == UNI20__BY_LOWER ? 'L' : 'U';
    return LAPACK(trtrs, triangle, 'N', 'N', n, k, a, n, b, n);
}

void uni20__direct_lapack(const void *params)
{
    const uni20__direct_call *call = params;
    for (int64_t i = 0; i < call->a.count; ++i) {
        char *b = call->b.data ? call->b.data + i * uni20__stack_matrix_bytes(call->b) : NULL;
        uni20__blas_turn_begin();
        const lapack_int info = run(call, call->a.data + i * uni20__stack_matrix_bytes(call->a), b);
        uni20__blas_turn_end();
        if (call->infos)
            call->infos[i] = (int)info;
    }
}
