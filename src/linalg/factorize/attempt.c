/* A routine, with the steps around it. */
#include "linalg/factorize/attempt.h"

/* Reflectors leave R's diagonal with any signs, which Q takes over. */
uni20_status uni20__orthonormalize(const uni20__arena *arena, const uni20__operands *qr)
{
    const uni20__step copy = uni20__step_copy(qr->left, qr->work);
    const uni20__step turn = {
        .kind = UNI20__STEP_PHASES, .out = qr->left, .x = qr->left, .y = qr->work};
    uni20_status status = uni20__routine_run(NULL, arena, UNI20__GEQRF, qr);
    if (!status)
        status = uni20__arena_steps(arena, &copy, 1);
    if (!status)
        status = uni20__routine_run(NULL, arena, UNI20__UNGQR, qr);
    return status ? status : uni20__arena_steps(arena, &turn, 1);
}

/* cuSOLVER's workspace for a wide matrix is out of all proportion. Its first k columns settle Q,
 * and the rest of R is Q^H times the others. */
static uni20_status triangularize(const uni20__arena *arena, uni20__operands operands)
{
    const int k = arena->left.columns, rest = arena->a.columns - k;
    operands.work.columns = k;
    const uni20__step triangle = {.kind = UNI20__STEP_TRIANGLE,
                                  .out = uni20__dense_columns(arena->right, 0, k),
                                  .x = operands.work};
    uni20_status status = uni20__orthonormalize(arena, &operands);
    if (status || (status = uni20__arena_steps(arena, &triangle, 1)) || rest == 0)
        return status;
    const uni20__product product = {
        arena->a.dtype,
        k,
        rest,
        k,
        1,
        .c = uni20__dense_plain(uni20__dense_columns(arena->right, k, rest)),
        .a = uni20__dense_adjoint(arena->left),
        .b = uni20__dense_plain(uni20__dense_columns(arena->a, k, rest)),
        .alpha = {1, 0}};
    uni20__linalg_claim(arena->op);
    status = uni20__op_lease(arena->op);
    return uni20__op_release(arena->op, status ? status : uni20__gemm_launch(arena->op, &product),
                             NULL);
}

static uni20_status run_routine(uni20__attempt *attempt, const uni20__arena *arena)
{
    if (attempt->routine == UNI20__DILATION)
        return uni20__dilation_run(arena);
    const uni20__operands operands = {arena->work, arena->left, arena->right, arena->raw,
                                      .values_only = !attempt->vectors};
    uni20__step copy =
        uni20__step_copy(attempt->routine == UNI20__HEEVD ? arena->left : arena->work, arena->a);
    if (attempt->dithered) {
        copy.kind = UNI20__STEP_DITHER;
        copy.factors[0] = uni20__arena_epsilon(arena);
    }
    const uni20_status status = uni20__arena_steps(arena, &copy, 1);
    if (status)
        return status;
    return attempt->routine == UNI20__GEQRF
               ? triangularize(arena, operands)
               : uni20__routine_run(&attempt->perturbation, arena, attempt->routine, &operands);
}

/* Values at the level of rounding may be negative or out of order. They are forced into order, and
 * the residual then tells whether that was harmless. */
static uni20__step last_step(const uni20__attempt *attempt, const uni20__arena *arena)
{

    return (uni20__step){.kind = attempt->routine == UNI20__HEEVD ? UNI20__STEP_RISING
                                                                  : UNI20__STEP_FALLING,
                         .out = arena->values,
                         .x = arena->raw};
}

uni20_status uni20__attempt_run(uni20__attempt *attempt, const uni20__arena *arena)
{
    /* A routine need not write its info if all is well. */
    const uni20__step clear = {.kind = UNI20__STEP_ZERO, .out = arena->report};
    const uni20__step last = last_step(attempt, arena);
    uni20_status status = uni20__arena_steps(arena, &clear, 1);
    if (!status)
        status = run_routine(attempt, arena);
    return status || attempt->routine == UNI20__GEQRF ? status
                                                      : uni20__arena_steps(arena, &last, 1);
}
