/* The direct methods on a GPU: batched if the call has addresses, and else a matrix at a time. */
#include "linalg/blas/cublas_handle.h"
#include "linalg/factorize/cusolver_handle.h"
#include "linalg/solve/direct.h"

enum {
    MOST_IN_A_BATCH = 65535 /* some routines have a grid's second dimension for it */
};

/* Some matrices of a call, in the libraries' terms. */
typedef struct part {
    const uni20__direct_call *call;
    uni20_dtype dtype;
    int n, k, count;
    void *a, *b; /* a matrix, or the addresses of a batch */
    int *pivots, *infos;
} part;

#define BY_DTYPE(check, library, routine, ...)                                                     \
    (p->dtype == UNI20_F32   ? check(library##S##routine, __VA_ARGS__)                             \
     : p->dtype == UNI20_F64 ? check(library##D##routine, __VA_ARGS__)                             \
     : p->dtype == UNI20_C64 ? check(library##C##routine, __VA_ARGS__)                             \
                             : check(library##Z##routine, __VA_ARGS__))
#define CUBLAS(routine, ...) BY_DTYPE(UNI20__CUBLAS, cublas, routine, handle, __VA_ARGS__)
#define CUSOLVER(routine, ...)                                                                     \
    BY_DTYPE(UNI20__CUSOLVER, cusolverDn, routine, solver->handle, __VA_ARGS__)

static uni20_status lu_of_a_batch(cublasHandle_t handle, const void *params)
{
    const part *p = params;
    int bad_argument = 0;
    const uni20_status status =
        CUBLAS(getrfBatched, p->n, p->a, p->n, p->pivots, p->infos, p->count);
    return status ? status
                  : CUBLAS(getrsBatched, CUBLAS_OP_N, p->n, p->k, p->a, p->n, p->pivots, p->b, p->n,
                           &bad_argument, p->count);
}

static uni20_status lu_of_one(const uni20__cusolver *solver, const void *params)
{
    const part *p = params;
    const uni20__direct_call *call = p->call;
    if (!call->workspace)
        return CUSOLVER(getrf_bufferSize, p->n, p->n, p->a, p->n, call->workspace_elements);
    const uni20_status status =
        CUSOLVER(getrf, p->n, p->n, p->a, p->n, call->workspace, p->pivots, p->infos);
    return status ? status
                  : CUSOLVER(getrs, CUBLAS_OP_N, p->n, p->k, p->a, p->n, p->pivots, p->b, p->n,
                             call->infos + call->a.count);
}

static uni20_status cholesky(const uni20__cusolver *solver, const void *params)
{
    const part *p = params;
    const uni20__direct_call *call = p->call;
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    if (call->addresses)
        return CUSOLVER(potrfBatched, lower, p->n, p->a, p->n, p->infos, p->count);
    if (!call->workspace)
        return CUSOLVER(potrf_bufferSize, lower, p->n, p->a, p->n, call->workspace_elements);
    return CUSOLVER(potrf, lower, p->n, p->a, p->n, call->workspace, *call->workspace_elements,
                    p->infos);
}

static uni20_status substitute(cublasHandle_t handle, const void *params)
{
    const part *p = params;
    const cublasFillMode_t triangle =
        p->call->method == UNI20__BY_LOWER ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    uni20_c128 element;
    void *one = &element;
    uni20__element_set(one, p->dtype, 1, 0);
#define ARGUMENTS                                                                                  \
    CUBLAS_SIDE_LEFT, triangle, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, p->n, p->k, one, p->a, p->n,    \
        p->b, p->n
    return p->call->addresses ? CUBLAS(trsmBatched, ARGUMENTS, p->count) : CUBLAS(trsm, ARGUMENTS);
#undef ARGUMENTS
}

static part part_from(const uni20__direct_call *call, int64_t first)
{
    const uni20__stack a = call->a, b = call->b;
    part p = {call, a.dtype, a.rows, b.columns, .count = 1};
    if (call->addresses) {
        p.count = a.count - first < MOST_IN_A_BATCH ? (int)(a.count - first) : MOST_IN_A_BATCH;
        p.a = call->addresses + first;
        p.b = call->addresses + a.count + first;
    } else {
        p.a = a.data + first * uni20__stack_matrix_bytes(a);
        p.b = b.data ? b.data + first * uni20__stack_matrix_bytes(b) : NULL;
    }
    p.pivots = call->pivots ? (int *)call->pivots + first * a.rows : NULL;
    p.infos = call->infos ? call->infos + first : NULL;
    return p;
}

static uni20_status run(const part *p)
{
    const uni20__op *op = p->call->op;
    switch (p->call->method) {
    case UNI20__BY_LU:
        return p->call->addresses ? uni20__with_cublas(op, lu_of_a_batch, p)
                                  : uni20__with_cusolver(op, lu_of_one, p);
    case UNI20__BY_CHOLESKY:
        return uni20__with_cusolver(op, cholesky, p);
    default:
        return uni20__with_cublas(op, substitute, p);
    }
}

uni20_status uni20__direct_cuda(const void *params)
{
    const uni20__direct_call *call = params;
    const bool only_asks = call->infos && !call->addresses && !call->workspace;
    uni20_status status = UNI20_OK;
    for (int64_t first = 0; first < (only_asks ? 1 : call->a.count) && !status;) {
        const part p = part_from(call, first);
        status = run(&p);
        first += p.count;
    }
    return status;
}
