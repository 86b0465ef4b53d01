/* The Krylov routines on the host device. */
#include <string.h>

#include "krylov/advance.h"
#include "krylov/passes.h"
#include "krylov/ritz.h"

INLINED void sum_over_lanes(double *sums, const double *terms, int count)
{
    (void)count;
    memcpy(sums, terms, (GROUP + 2) * sizeof *sums);
}

INLINED void sum_over_teams(number *latest, const number *sums, int length)
{
    memcpy(latest, sums, (size_t)length * sizeof *sums);
}

/* A constant dtype gives each call a loop of its own. */
void uni20__krylov_extend_host(const void *task)
{
    const uni20_dtype dtype = ((const uni20__krylov_extend *)task)->dtype;
    extension memory;
    if (dtype == UNI20_F32)
        extend(task, &memory, UNI20_F32);
    else if (dtype == UNI20_F64)
        extend(task, &memory, UNI20_F64);
    else if (dtype == UNI20_C64)
        extend(task, &memory, UNI20_C64);
    else
        extend(task, &memory, UNI20_C128);
}

void uni20__krylov_combine_host(const void *task)
{
    number tile[UNI20__COMBINE_TILE] = {{0, 0}};
    combine(task, tile);
}

void uni20__krylov_ritz_host(const void *task)
{
    const uni20__krylov_ritz *ritz = task;
    solve_ritz(ritz, ritz->problem.arrays.work);
}

void uni20__krylov_advance_host(const void *task)
{
    const uni20__krylov_advance *step = task;
    advance(step, step->problem.arrays.work);
}
