/* out = exp(t H) v. Each basis covers a part of the time, and the next starts from its result. */
#include <inttypes.h>

#include "krylov/solver.h"

/* `factor` has a NULL view unless t is on the device. */
static uni20_status advance(uni20__solver *solver, const uni20_scalar *t,
                            const uni20__placed *factor, double share)
{
    uni20__krylov_advance task = {.t = {t->re, t->im},
                                  .factor = uni20__krylov_numbers_of(factor),
                                  .conjugate = factor->view && factor->view->conjugate,
                                  .share = share,
                                  .all_or_nothing = share == 0 && !uni20__solver_is_full(solver)};
    uni20__launch launch = {.kernel = UNI20__KRYLOV_KERNEL(advance),
                            .routine = uni20__krylov_advance_host,
                            .params_size = sizeof task,
                            .threads = (unsigned)(solver->columns * solver->columns)};
    return uni20__solver_project(solver, &launch, &task.problem, 3, factor->view ? factor : NULL);
}

/* Compressing leaves the old basis's last vector second, where the next step overwrites it. */
static uni20_status restart(uni20__solver *solver)
{
    const uni20_status status = uni20__solver_compress(solver, 1);
    solver->columns = 0;
    return status;
}

/* The fewest bases that hold the steps share them, and the time, equally. */
static uni20_status take_fixed_steps(uni20__solver *solver, const uni20_scalar *t,
                                     const uni20__placed *factor)
{
    int64_t bases = solver->most_columns == solver->size
                        ? 1
                        : (solver->max_steps - 1) / solver->most_columns + 1;
    for (;; --bases) {
        if (solver->most_columns < solver->size)
            solver->most_columns = (int)((solver->max_steps - solver->steps - 1) / bases + 1);
        uni20_status status = uni20__solver_grow(solver);
        if (status || (status = advance(solver, t, factor, 1.0 / (double)bases)))
            return status;
        if (bases == 1)
            return uni20__solver_deliver(solver);
        if ((status = restart(solver)))
            return status;
    }
}

static uni20_status meet_tolerance(uni20__solver *solver, const uni20_scalar *t,
                                   const uni20__placed *factor)
{
    uni20__krylov_progress progress = {.finished = false};
    uni20_status status = UNI20_OK;
    while (!progress.finished) {
        if ((status = uni20__solver_grow(solver)) ||
            (status = advance(solver, t, factor, uni20__solver_is_spent(solver) ? 1 : 0)) ||
            (status = uni20__solver_fetch(solver, &progress)))
            return status;
        if (!progress.finite)
            return uni20__fail(UNI20_ERROR_NOT_FINITE,
                               "the result overflows, or t, v or one of the operator's first "
                               "%" PRId64 " results holds a NaN or an infinity",
                               solver->steps);
        if (!progress.finished && uni20__solver_is_full(solver) && (status = restart(solver)))
            return status;
    }
    if ((status = uni20__solver_deliver(solver)) || progress.residuals[0] <= solver->tolerance)
        return status;
    return uni20__fail(UNI20_ERROR_NOT_CONVERGED,
                       "the residual is %g after %" PRId64 " steps, but the tolerance is %g",
                       progress.residuals[0], solver->steps, solver->tolerance);
}

static uni20_status evolve(uni20__solver *solver, const uni20_scalar *t)
{
    if (solver->excluded)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "options->orthogonal_count is %d, but only eigenvectors can be kept "
                           "orthogonal to others",
                           solver->excluded);
    uni20_c128 rounded;
    uni20__placed factor = {.view = NULL};
    uni20_status status = uni20__scalar_check(&rounded, &factor, solver->op.stream, t,
                                              solver->starts[0].view->dtype, "t");
    if (status || (status = uni20__solver_start(solver, false)))
        return status;
    return solver->tolerance > 0 ? meet_tolerance(solver, t, &factor)
                                 : take_fixed_steps(solver, t, &factor);
}

uni20_status(uni20_krylov_exp)(uni20_stream *stream, uni20_tensor out, uni20_tensor residual,
                               uni20_scalar t, uni20_tensor v, uni20_operator h,
                               const uni20_krylov_options *options)
{
    const uni20__krylov_call call = {.count = 1,
                                     .starts = &v,
                                     .outputs = &out,
                                     .residuals = &residual,
                                     .starts_name = "v",
                                     .outputs_name = "out",
                                     .residuals_name = "residual",
                                     .h = h,
                                     .options = options};
    uni20__solver solver;
    const uni20_status status = uni20__solver_begin(&solver, __func__, stream, &call);
    return uni20__op_end(&solver.op, status ? status : evolve(&solver, &t));
}
