/* A driver, with the steps around it. */
#include "linalg/factorize/attempt.h"

static uni20__step copy_of(uni20__dense out, uni20__dense x)
{
    return (uni20__step){.kind = UNI20__STEP_SCALE, .out = out, .x = x, .factors = {1, 1}};
}

/* Reflectors leave R's diagonal with any signs, which Q takes over. */
static uni20_status finish_qr(uni20__attempt *attempt, const uni20__arena *arena)
{
    const uni20__step unpack[] = {
        {.kind = UNI20__STEP_TRIANGLE, .out = arena->right, .x = arena->work},
        copy_of(arena->left, arena->work),
    };
    const uni20__step turn = {
        .kind = UNI20__STEP_PHASES, .out = arena->left, .x = arena->left, .y = arena->work};
    uni20_status status = uni20__arena_steps(arena, unpack, 2);
    if (status == UNI20_OK)
        status = uni20__driver_run(&attempt->perturbation, arena, UNI20__UNGQR, true);
    return status == UNI20_OK ? uni20__arena_steps(arena, &turn, 1) : status;
}

uni20_status uni20__attempt_run(uni20__attempt *attempt, const uni20__arena *arena)
{
    const bool eigh = attempt->routine == UNI20__HEEVD;
    /* A driver need not write its info if all is well. */
    const uni20__step prepare[] = {
        {.kind = UNI20__STEP_ZERO, .out = arena->report},
        copy_of(eigh ? arena->left : arena->work, arena->a),
    };
    uni20_status status = uni20__arena_steps(arena, prepare, 2);
    if (status == UNI20_OK)
        status =
            uni20__driver_run(&attempt->perturbation, arena, attempt->routine, attempt->vectors);
    if (status != UNI20_OK)
        return status;
    if (attempt->routine == UNI20__GEQRF)
        return finish_qr(attempt, arena);
    /* Values at the level of rounding may be negative or out of order. They are forced into order,
     * and the residual then tells whether that was harmless. */
    const uni20__step order = {.kind = eigh ? UNI20__STEP_RISING : UNI20__STEP_FALLING,
                               .out = arena->values,
                               .x = arena->raw};
    return uni20__arena_steps(arena, &order, 1);
}
