/* No routine is taken at its word: its factors are multiplied out on the device. */
#include <string.h>

#include "linalg/blas/gemm.h"
#include "linalg/factorize/attempt.h"

/* The error allowed, in epsilons for each unit of growth. Jacobi rotations come nearest to it,
 * since their errors add up with every sweep. */
static const double slack = 32;

/* What a huge matrix in single precision must still meet. */
static const double loosest = 0x1p-8;

/* The errors of a long sum mostly cancel, but those of equal terms add up. */
static double tolerance_of(const uni20__arena *arena)
{
    const double length = fmax(arena->a.rows, arena->a.columns);
    const double growth = arena->left.columns + sqrt(length) + length / 128;
    return fmin(slack * uni20__arena_epsilon(arena) * growth, loosest);
}

/* Sets `expected.out` by that step, and then takes the product of a and b from it. */
static uni20_status launch_difference(const uni20__op *op, uni20__step expected, uni20__matrix a,
                                      uni20__matrix b, int inner)
{
    const uni20__dense out = expected.out;
    const uni20__product product = {.dtype = out.dtype,
                                    .m = out.rows,
                                    .n = out.columns,
                                    .k = inner,
                                    .batch = 1,
                                    .c = uni20__dense_plain(out),
                                    .a = a,
                                    .b = b,
                                    .alpha = {-1, 0},
                                    .beta = {1, 0}};
    const uni20_status status = uni20__step_launch(op, &expected);
    return status ? status : uni20__gemm_launch(op, &product);
}

/* A - Q R; or U S - A V, which has the norm of A - U S V^H, since V is square. */
static uni20_status launch_residual(const uni20__op *op, const uni20__attempt *attempt,
                                    const uni20__arena *arena)
{
    const int k = arena->left.columns;
    if (attempt->routine == UNI20__GEQRF)
        return launch_difference(op, uni20__step_copy(arena->work, arena->a),
                                 uni20__dense_plain(arena->left), uni20__dense_plain(arena->right),
                                 k);
    const uni20__step weigh = {
        .kind = UNI20__STEP_WEIGH, .out = arena->work, .x = arena->left, .y = arena->values};
    const uni20__matrix v = attempt->routine == UNI20__HEEVD  ? uni20__dense_plain(arena->left)
                            : uni20__attempt_gives_v(attempt) ? uni20__dense_plain(arena->right)
                                                              : uni20__dense_adjoint(arena->right);
    return launch_difference(op, weigh, uni20__dense_plain(arena->a), v, k);
}

static uni20_status multiply_out(const uni20__attempt *attempt, const uni20__arena *arena)
{
    uni20__linalg_claim(arena->op);
    uni20_status status = uni20__op_lease(arena->op);
    if (!status)
        status = launch_residual(arena->op, attempt, arena);
    const int k = arena->grams.rows;
    for (int first = 0; first < arena->grams.columns && !status; first += k) {
        const uni20__dense factor = first == 0 ? arena->left : arena->right;
        const uni20__step identity = {.kind = UNI20__STEP_IDENTITY,
                                      .out = uni20__dense_columns(arena->grams, first, k)};
        status = launch_difference(arena->op, identity, uni20__dense_adjoint(factor),
                                   uni20__dense_plain(factor), factor.rows);
    }
    return uni20__op_release(arena->op, status, NULL);
}

static uni20_status measure_factors(const uni20__attempt *attempt, const uni20__arena *arena)
{
    uni20_status status = multiply_out(attempt, arena);
    if (!status)
        status = uni20__arena_measure(arena, UNI20__REPORT_RESIDUAL, &uni20__norm_reduction,
                                      arena->work);
    if (!status)
        status = uni20__arena_measure(arena, UNI20__REPORT_SKEW, &uni20__max_abs_reduction,
                                      arena->grams);
    return status;
}

/* All that values alone can be held to is that their norm is the matrix's. */
static double residual_of(const uni20__attempt *attempt, const uni20__arena *arena)
{
    if (attempt->vectors)
        return uni20__arena_figure(arena, UNI20__REPORT_RESIDUAL);
    double squares = 0;
    for (int i = UNI20__REPORT_FIGURES; i < arena->report.rows; ++i)
        squares += uni20__arena_figure(arena, i) * uni20__arena_figure(arena, i);
    return fabs(sqrt(squares) - uni20__arena_figure(arena, UNI20__REPORT_NORM));
}

static uni20_status judge(const uni20__attempt *attempt, const uni20__arena *arena,
                          const char *role)
{
    static const char *const names[UNI20__ROUTINES] = {[UNI20__GESVD] = "gesvd",
                                                       [UNI20__GESDD] = "gesdd",
                                                       [UNI20__JACOBI] = "Jacobi's method",
                                                       [UNI20__GESVDP] = "gesvdp",
                                                       [UNI20__HEEVD] = "syevd",
                                                       [UNI20__GEQRF] = "geqrf",
                                                       [UNI20__DILATION] = "syevd of the dilation"};
    const char *name = names[attempt->routine];
    int info;
    memcpy(&info, arena->fetched.data, sizeof info);
    if (info != 0)
        return uni20__fail(UNI20_ERROR_NOT_CONVERGED, "%s gave up on %s, with info %d", name, role,
                           info);
    const double norm = uni20__arena_figure(arena, UNI20__REPORT_NORM);
    const double tolerance = tolerance_of(arena);
    /* A perturbation is no rounding error, so its limit does not grow with the matrix. */
    const struct {
        const char *what;
        double size, limit;
    } errors[] = {
        {"a relative perturbation", attempt->perturbation / norm,
         slack * uni20__arena_epsilon(arena)},
        {"a loss of orthonormality", uni20__arena_figure(arena, UNI20__REPORT_SKEW), tolerance},
        {"a relative residual", residual_of(attempt, arena) / norm, tolerance},
    };
    for (size_t i = 0; i < sizeof errors / sizeof *errors; ++i)
        if (!(errors[i].size <= errors[i].limit))
            return uni20__fail(UNI20_ERROR_NOT_CONVERGED,
                               "%s factorized %s with %s of %.3g, but the limit is %.3g", name,
                               role, errors[i].what, errors[i].size, errors[i].limit);
    return UNI20_OK;
}

uni20_status uni20__attempt_verify(const uni20__attempt *attempt, const uni20__arena *arena,
                                   const char *role)
{
    const uni20__dense scaled = attempt->routine == UNI20__GEQRF ? arena->right : arena->values;
    uni20_status status = attempt->vectors ? measure_factors(attempt, arena) : UNI20_OK;
    if (!status)
        status = uni20__arena_measure(arena, UNI20__REPORT_NORM, &uni20__norm_reduction, arena->a);
    if (!status)
        status = uni20__arena_measure(arena, UNI20__REPORT_PEAK, &uni20__max_abs_reduction, scaled);
    if (!status)
        status = uni20__arena_fetch(arena, arena->report.rows);
    return status ? status : judge(attempt, arena, role);
}
