/* General eigenpairs by LAPACK's geevx, on the calling thread. */
#include <lapacke.h>

#include "base/memory.h"
#include "linalg/blas/turn.h"
#include "linalg/solve/geev.h"
#include "linalg/solve/pass.h"

/* `reals` has room for 3 n doubles. A `count` of -1 asks how many `elements` should be. */
static lapack_int run(const uni20__geev *p, bool balance, double *reals, void *elements,
                      lapack_int count)
{
    const lapack_int n = p->n;
    lapack_int low, high;
    double unused[1];
    void *none = unused, *scales = reals, *more = reals + n;
    void *imaginary = (char *)p->values + n * uni20__dtype_size(p->dtype);
#define GEEVX(routine, last, ...)                                                                  \
    routine(LAPACK_COL_MAJOR, balance ? 'B' : 'P', 'N', p->vectors ? 'V' : 'N', 'N', n, p->a, n,   \
            __VA_ARGS__, NULL, 1, p->vectors, n, &low, &high, scales, none, NULL, NULL, elements,  \
            count, last)
    switch (p->dtype) {
    case UNI20_F32:
        return GEEVX(LAPACKE_sgeevx_work, more, p->values, imaginary);
    case UNI20_F64:
        return GEEVX(LAPACKE_dgeevx_work, more, p->values, imaginary);
    case UNI20_C64:
        return GEEVX(LAPACKE_cgeevx_work, more, p->values);
    default:
        return GEEVX(LAPACKE_zgeevx_work, more, p->values);
    }
#undef GEEVX
}

static size_t bytes_of_reals(const uni20__geev *p)
{
    return 2 * (size_t)p->n * sizeof(uni20_c128);
}

static bool make_workspace(uni20__geev *p)
{
    uni20_c128 answer = {0, 0};
    double *reals = uni20__malloc(bytes_of_reals(p), 1);
    if (!reals)
        return false;
    (void)run(p, true, reals, &answer, -1);
    uni20__free(reals);
    /* A float may have rounded the count down. */
    p->workspace_elements =
        (int)(uni20__number_get((const char *)&answer, p->dtype, 0).re * (1 + FLT_EPSILON)) +
        3 * p->n;
    p->workspace = uni20__malloc(
        bytes_of_reals(p) + (size_t)p->workspace_elements * (size_t)uni20__dtype_size(p->dtype), 1);
    return p->workspace;
}

uni20_status uni20__geev_lapack(uni20__geev *problem, bool balance)
{
    if (!problem->workspace && !make_workspace(problem))
        return UNI20_ERROR_OUT_OF_MEMORY;
    uni20__blas_turn_begin();
    const lapack_int info =
        run(problem, balance, (double *)problem->workspace,
            problem->workspace + bytes_of_reals(problem), problem->workspace_elements);
    uni20__blas_turn_end();
    return info ? UNI20_ERROR_NOT_CONVERGED : UNI20_OK;
}
