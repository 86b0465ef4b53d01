/* The eigenpairs of general matrices. The whole stack goes to the host, for LAPACK. cuSOLVER's geev
 * has been seen to lose the device, so only a build without LAPACK calls it. */
#include "base/memory.h"
#include "linalg/factorize/problem.h"
#include "linalg/solve/eigenpairs.h"
#include "linalg/solve/stacks.h"

enum {
    ATTEMPTS = UNI20_WITH_LAPACK ? 2 : 1, /* LAPACK's second is without balancing */
    /* A matrix is scaled until its largest entry is within these powers of two of 1. */
    SINGLE_RANGE = 30,
    DOUBLE_RANGE = 400
};

enum {
    VALUES,
    VECTORS,
    OUTPUTS
};

typedef struct job {
    uni20__stacks work;
    uni20_dtype dtype; /* of the outputs */
    uni20__geev problem;
    /* In one allocation. The first three are whole stacks. */
    char *a, *w, *v;
    uni20__eigenvalue *sorted;
    uni20_c128 *room;
} job;

static bool has_a_routine(uni20__stacks *work)
{
#if !UNI20_WITH_LAPACK && UNI20_WITH_CUDA
    if (!uni20__cusolver_has_geev)
        work->status = uni20__fail(UNI20_ERROR_UNSUPPORTED,
                                   "the library was built without LAPACKE, and with a cuSOLVER "
                                   "that has no geev; that came with CUDA 12.6.2");
#endif
    return !work->status;
}

static uni20_status run(job *j, int attempt)
{
#if UNI20_WITH_LAPACK
    return uni20__geev_lapack(&j->problem, attempt == 0);
#elif UNI20_WITH_CUDA
    (void)attempt;
    return uni20__geev_cusolver(&j->problem, j->work.op.stream);
#else
    (void)j, (void)attempt;
    return UNI20_ERROR_UNSUPPORTED; /* not reached: such a build refuses the call at once */
#endif
}

static double factor_for(const char *a, uni20_dtype dtype, int64_t size)
{
    double largest = 0;
    for (int64_t i = 0; i < size; ++i) {
        const uni20_c128 z = uni20__number_get(a, dtype, i);
        largest = larger(largest, larger(fabs(z.re), fabs(z.im)));
    }
    const int exponent = largest > 0 ? ilogb(largest) : 0;
    const int range = uni20__is_single(dtype) ? SINGLE_RANGE : DOUBLE_RANGE;
    return ldexp(1, exponent > range    ? range - exponent
                    : exponent < -range ? -range - exponent
                                        : 0);
}

/* Leaves the sorted values of `factor` times `a`, and writes its vectors unless `v` is NULL. */
static uni20_status find_pairs(job *j, char *v, const char *a, double factor)
{
    const uni20__geev *p = &j->problem;
    uni20_status status = UNI20_ERROR_NOT_CONVERGED;
    for (int attempt = 0; attempt < ATTEMPTS && status == UNI20_ERROR_NOT_CONVERGED; ++attempt) {
        for (int64_t i = 0; i < (int64_t)p->n * p->n; ++i)
            uni20__number_set(
                p->a, p->dtype, i,
                uni20__multiply_by_real_c128(uni20__number_get(a, p->dtype, i), factor));
        if (!(status = run(j, attempt)) &&
            !(uni20__eigenvalues_sort(j->sorted, p) &&
              (!v || uni20__eigenvectors_write(v, j->dtype, p, j->sorted, a, factor, j->room))))
            status = UNI20_ERROR_NOT_CONVERGED;
    }
    return status;
}

static void solve_matrix(job *j, int64_t matrix)
{
    const int64_t n = j->problem.n, named = j->work.count > 1 ? matrix : -1;
    const char *a = j->a + matrix * n * n * uni20__dtype_size(j->problem.dtype);
    char *v = j->v ? j->v + matrix * n * n * uni20__dtype_size(j->dtype) : NULL;
    const double factor = factor_for(a, j->problem.dtype, n * n);
    if ((j->work.status = find_pairs(j, v, a, factor)) == UNI20_ERROR_NOT_CONVERGED)
        uni20__stacks_blame(&j->work, UNI20_ERROR_NOT_CONVERGED, "a", named,
                            "got accurate eigenpairs from no routine");
    for (int64_t i = 0; i < n && !j->work.status; ++i) {
        uni20__number_set(j->w, j->dtype, matrix * n + i,
                          uni20__divide_by_real_c128(j->sorted[i].value, factor));
        if (!uni20__number_is_finite(uni20__number_get(j->w, j->dtype, matrix * n + i)))
            uni20__stacks_blame(&j->work, UNI20_ERROR_NOT_FINITE, "a", named,
                                "has an eigenvalue that overflows");
    }
}

/* Gives the place of the next part of an allocation, which keeps the parts aligned. */
static size_t reserve(size_t *total, int64_t bytes)
{
    const size_t place = *total;
    *total += (size_t)uni20__divide_up(bytes, sizeof(uni20_c128)) * sizeof(uni20_c128);
    return place;
}

static bool allocate(job *j, const uni20__placed *outputs)
{
    uni20__geev *p = &j->problem;
    const bool has_vectors = outputs[VECTORS].view;
    const int64_t n = p->n, column = n * uni20__dtype_size(p->dtype);
    size_t total = 0;
    (void)reserve(&total, uni20__placed_bytes(&j->work.a));
    const size_t w = reserve(&total, uni20__placed_bytes(&outputs[VALUES])),
                 v = reserve(&total, has_vectors ? uni20__placed_bytes(&outputs[VECTORS]) : 0),
                 sorted = reserve(&total, n * (int64_t)sizeof *j->sorted),
                 room = reserve(&total, 3 * n * (int64_t)sizeof *j->room),
                 copy = reserve(&total, n * column), values = reserve(&total, 2 * column),
                 vectors = reserve(&total, has_vectors * n * column);
    if (!(j->a = uni20__malloc(total, 1))) {
        j->work.status = UNI20_ERROR_OUT_OF_MEMORY;
        return false;
    }
    j->w = j->a + w;
    j->v = has_vectors ? j->a + v : NULL;
    j->sorted = (uni20__eigenvalue *)(j->a + sorted);
    j->room = (uni20_c128 *)(j->a + room);
    p->a = j->a + copy;
    p->values = j->a + values;
    p->vectors = has_vectors ? j->a + vectors : NULL;
    return true;
}

static void solve(job *j, const uni20__placed *outputs)
{
    uni20__stacks *work = &j->work;
    const int count = outputs[VECTORS].view ? OUTPUTS : 1;
    const uni20__held_stack a = uni20__stacks_make(work, work->a.view, 2);
    uni20__held_stack results[OUTPUTS];
    for (int k = 0; k < count; ++k)
        results[k] = uni20__stacks_make(work, outputs[k].view, k == VECTORS ? 2 : 1);
    uni20__stacks_load(work, &a, NULL);
    uni20__stacks_screen(work, a.stack, UNI20__A_NOT_FINITE);
    uni20__stacks_wait(work);
    if (work->status || !allocate(j, outputs))
        return;
    uni20__stacks_transfer(work, a.placed, j->a, false);
    for (int64_t matrix = 0; matrix < work->count && !work->status; ++matrix)
        solve_matrix(j, matrix);
    for (int k = 0; k < count; ++k)
        uni20__stacks_transfer(work, results[k].placed, k == VECTORS ? j->v : j->w, true);
    uni20__stacks_store(work, count, outputs, results);
}

static bool check_outputs(job *j, uni20__placed *outputs, const uni20_tensor *w,
                          const uni20_tensor *v)
{
    uni20_tensor like = *j->work.a.view;
    j->problem = (uni20__geev){like.dtype, .n = (int)like.extents[like.rank - 1]};
    j->dtype = like.dtype = uni20__is_single(like.dtype) ? UNI20_C64 : UNI20_C128;
    if (v && !uni20__stacks_check_output(&j->work, &outputs[VECTORS], v, &like, "v"))
        return false;
    --like.rank;
    return uni20__stacks_check_output(&j->work, &outputs[VALUES], w, &like, "w") &&
           !(j->work.status = uni20__check_apart(&outputs[VECTORS], &outputs[VALUES]));
}

static uni20_status eig(const char *call, uni20_stream *stream, const uni20_tensor *w,
                        const uni20_tensor *v, const uni20_tensor *a)
{
    job j = {0};
    uni20__placed outputs[OUTPUTS] = {{0}};
    if (uni20__stacks_begin(&j.work, call, stream, a, true) && check_outputs(&j, outputs, w, v) &&
        has_a_routine(&j.work) && j.work.a.size > 0)
        solve(&j, outputs);
    uni20__free(j.a);
    uni20__free(j.problem.workspace);
    return uni20__stacks_end(&j.work);
}

uni20_status uni20_eig(uni20_stream *stream, uni20_tensor w, uni20_tensor v, uni20_tensor a)
{
    return eig(__func__, stream, &w, &v, &a);
}

uni20_status uni20_eig_values(uni20_stream *stream, uni20_tensor w, uni20_tensor a)
{
    return eig(__func__, stream, &w, NULL, &a);
}
