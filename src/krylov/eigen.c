/* Eigenpairs by the block Krylov-Schur method, which for a Hermitian operator is Lanczos's with
 * thick restarts. There are as many starts as wanted pairs, so each copy of a repeated eigenvalue
 * is found. */
#include <inttypes.h>

#include "krylov/solver.h"

/* Keeps the wanted vectors and about half of the others. */
static int keep_of(const uni20__solver *solver)
{
    const int quarter = (solver->columns - solver->count) / 4;
    return solver->columns - 2 * (quarter > 1 ? quarter : 1);
}

static uni20_status find_ritz_pairs(uni20__solver *solver, bool hermitian, int keep)
{
    uni20__krylov_ritz task = {.hermitian = hermitian, .keep = keep};
    uni20__launch launch = {.kernel = UNI20__KRYLOV_KERNEL(ritz),
                            .routine = uni20__krylov_ritz_host,
                            .params_size = sizeof task,
                            .threads = 2 * (unsigned)solver->columns};
    return uni20__solver_project(solver, &launch, &task.problem, 2, NULL);
}

static uni20_status progress_check(const uni20__solver *solver,
                                   const uni20__krylov_progress *progress)
{
    if (progress->alive < solver->count)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "count is %d, but orthogonal leaves a space of dimension %d",
                           solver->count, progress->alive);
    if (!progress->finite)
        return uni20__fail(UNI20_ERROR_NOT_FINITE,
                           "an input or one of the operator's first %" PRId64
                           " results holds a NaN or an infinity",
                           solver->steps);
    if (progress->asymmetric)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "the operator is not Hermitian; see uni20_krylov_largest()");
    return UNI20_OK;
}

static uni20_status fail_to_converge(const uni20__solver *solver,
                                     const uni20__krylov_progress *progress)
{
    double worst = 0;
    for (int i = 0; i < solver->count; ++i)
        worst = progress->residuals[i] > worst ? progress->residuals[i] : worst;
    if (progress->finished)
        return uni20__fail(UNI20_ERROR_NOT_CONVERGED,
                           "the starts span an invariant subspace, and %" PRId64
                           " steps are too few to search the rest",
                           solver->max_steps);
    return uni20__fail(UNI20_ERROR_NOT_CONVERGED,
                       "a residual is %g after %" PRId64 " steps, but the tolerance allows %g",
                       worst, solver->steps, solver->tolerance * progress->norm);
}

/* Starts that lie in an invariant subspace would converge at once, to what may not be the wanted
 * pairs. With a tolerance to meet, the search then begins again from random vectors. */
static uni20_status iterate(uni20__solver *solver, bool hermitian)
{
    uni20__krylov_progress progress = {.finished = false};
    bool from_starts = true, trapped = false;
    uni20_status status = uni20__solver_start(solver, false);
    while (!status && !(status = uni20__solver_grow(solver))) {
        const bool spent = uni20__solver_is_spent(solver);
        const int keep = !spent && uni20__solver_is_full(solver) ? keep_of(solver) : 0;
        status = find_ritz_pairs(solver, hermitian, keep);
        if (!status && solver->tolerance > 0 && !(status = uni20__solver_fetch(solver, &progress)))
            status = progress_check(solver, &progress);
        if (status)
            return status;
        trapped = from_starts && progress.invariant;
        from_starts &= !trapped && !keep;
        if (trapped && solver->max_steps - solver->steps >= solver->count)
            status = uni20__solver_start(solver, true);
        else if (spent || trapped || progress.finished)
            break;
        else if (keep)
            status = uni20__solver_compress(solver, keep);
    }
    if (status || (status = uni20__solver_deliver(solver)))
        return status;
    return solver->tolerance > 0 && (trapped || !progress.finished)
               ? fail_to_converge(solver, &progress)
               : UNI20_OK;
}

static uni20_status solve(const char *name, uni20_stream *stream, uni20__krylov_call *call)
{
    call->starts_name = "starts";
    call->outputs_name = "vectors";
    call->residuals_name = "residuals";
    uni20__solver solver;
    uni20_status status = uni20__solver_begin(&solver, name, stream, call);
    if (!status && solver.size < solver.count)
        status = uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                             "count is %d, but the vectors have %" PRId64 " elements", solver.count,
                             solver.size);
    return uni20__op_end(&solver.op, status ? status : iterate(&solver, !call->complex_results));
}

uni20_status uni20_krylov_lowest(uni20_stream *stream, uni20_tensor values, uni20_tensor residuals,
                                 int count, const uni20_tensor *vectors, const uni20_tensor *starts,
                                 uni20_operator h, const uni20_krylov_options *options)
{
    uni20__krylov_call call = {count,      starts, vectors,           &values,
                               &residuals, .h = h, .options = options};
    return solve(__func__, stream, &call);
}

uni20_status uni20_krylov_largest(uni20_stream *stream, uni20_tensor values, uni20_tensor residuals,
                                  int count, const uni20_tensor *vectors,
                                  const uni20_tensor *starts, uni20_operator h,
                                  const uni20_krylov_options *options)
{
    uni20__krylov_call call = {count,      starts,
                               vectors,    &values,
                               &residuals, .complex_results = true,
                               .h = h,     .options = options};
    return solve(__func__, stream, &call);
}
