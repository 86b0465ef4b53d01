/* A factorization from end to end: load and scale the input, try routines until a result is sound,
 * and store it. */
#include <float.h>

#include "base/memory.h"
#include "linalg/factorize/attempt.h"
#include "ops/map/elementwise.h"

enum {
    HIGHEST_EXPONENT = 484 /* as in LAPACK, which would scale a larger matrix itself */
};

typedef struct job {
    const uni20__factor_problem *problem;
    bool transposed; /* the arena holds the transpose, since SVD routines want tall matrices */
    int exponent;    /* the input is the arena's `a` times 2 to this */
    uni20__choice choice;
    uni20__attempt attempt;
    uni20__arena arena;
} job;

static const char *input_role(const job *work)
{
    return work->problem->tensors[UNI20__INPUT].role;
}

static uni20__step scaling(uni20__dense x, int exponent)
{
    return (uni20__step){.kind = UNI20__STEP_SCALE,
                         .out = x,
                         .x = x,
                         .factors = {ldexp(1, exponent / 2), ldexp(1, exponent - exponent / 2)}};
}

static uni20_status copy_input(const job *work)
{
    const uni20__arena *arena = &work->arena;
    const uni20__placed *input = &work->problem->tensors[UNI20__INPUT];
    const bool eigh = work->problem->kind == UNI20__EIGH;
    uni20__own_view copy;
    uni20__arena_view(&copy, arena, eigh ? arena->work : arena->a);
    if (work->transposed)
        uni20__matrix_transpose(&copy.tensor);
    uni20__op_reads(arena->op, input);
    uni20_status status = uni20__op_lease(arena->op);
    if (!status)
        status = uni20__map_copy(arena->op, &copy.placed, input);
    const uni20__step steps[] = {
        {.kind = UNI20__STEP_ZERO, .out = arena->report},
        {.kind = UNI20__STEP_HERMITIAN, .out = arena->a, .x = arena->work},
    };
    for (int i = 0; i < (eigh ? 2 : 1) && !status; ++i)
        status = uni20__step_launch(arena->op, &steps[i]);
    return uni20__op_release(arena->op, status, NULL);
}

/* Also fetches the input's largest entry. No routine may see a NaN: some never return. */
static uni20_status load(const job *work)
{
    const uni20__arena *arena = &work->arena;
    uni20_status status = copy_input(work);
    if (!status)
        status =
            uni20__arena_measure(arena, UNI20__REPORT_PEAK, &uni20__max_abs_reduction, arena->a);
    if (!status)
        status = uni20__arena_fetch(arena, arena->report.rows);
    if (status)
        return status;
    const double peak = uni20__arena_figure(arena, UNI20__REPORT_PEAK);
    if (!isfinite(peak))
        return uni20__fail(UNI20_ERROR_NOT_FINITE, "%s holds %s", input_role(work),
                           isnan(peak) ? "a NaN" : "an infinity");
    return UNI20_OK;
}

/* Some routines divide by the norm. The values are zero already. */
static uni20_status factorize_zero(const job *work)
{
    const uni20__arena *arena = &work->arena;
    const uni20__step steps[] = {
        {.kind = UNI20__STEP_IDENTITY, .out = arena->left},
        {.kind = uni20__is_svd(work->problem->kind) ? UNI20__STEP_IDENTITY : UNI20__STEP_ZERO,
         .out = arena->right},
    };
    return uni20__arena_steps(arena, steps, 2);
}

/* The last routine gets a second try, with noise. Exact structure, such as equal columns, can make
 * what is left of a matrix shrink at every step until it underflows, and noise breaks that. */
static uni20_status try_routines(job *work)
{
    uni20_status status = UNI20_ERROR_NOT_CONVERGED;
    const int count = work->choice.count;
    for (int i = 0; i <= count && status == UNI20_ERROR_NOT_CONVERGED; ++i) {
        uni20__attempt *attempt = &work->attempt;
        *attempt = (uni20__attempt){.routine = work->choice.routines[i < count ? i : count - 1],
                                    .dithered = i == count};
        /* Only the values of gesvd and gesdd are trusted without vectors to check them by. */
        attempt->vectors =
            work->problem->kind != UNI20__SVD_VALUES || uni20__attempt_gives_v(attempt);
        status = uni20__attempt_run(attempt, &work->arena);
        if (!status)
            status = uni20__attempt_verify(attempt, &work->arena, input_role(work));
    }
    return status;
}

static uni20_status factorize_scaled(job *work)
{
    const uni20__step scale = scaling(work->arena.a, -work->exponent);
    const uni20_status status = uni20__arena_steps(&work->arena, &scale, 1);
    return status ? status : try_routines(work);
}

/* Double precision has room for the squares of all single-precision numbers. The results go back to
 * the first arena, and the report stays in double precision. */
static uni20_status factorize_in_double(job *work)
{
    const uni20__arena *arena = &work->arena;
    uni20__factor_problem problem = *work->problem;
    problem.dtype = uni20_dtype_is_complex(problem.dtype) ? UNI20_C128 : UNI20_F64;
    job wide = {&problem, work->transposed, 0, work->choice, {0}, {0}};
    uni20_status status =
        uni20__arena_create(&wide.arena, arena->op, &problem, wide.transposed, wide.choice.dilates);
    const uni20__step widen = uni20__step_copy(wide.arena.a, arena->a);
    const uni20__step narrow[] = {uni20__step_copy(arena->left, wide.arena.left),
                                  uni20__step_copy(arena->right, wide.arena.right),
                                  uni20__step_copy(arena->report, wide.arena.report)};
    if (!status && !(status = uni20__arena_steps(arena, &widen, 1)) &&
        !(status = try_routines(&wide)))
        status = uni20__arena_steps(arena, narrow, 3);
    uni20__free(arena->fetched.data);
    work->arena.fetched = wide.arena.fetched;
    work->attempt = wide.attempt;
    work->exponent = 0;
    return status;
}

/* Whether some entry is so far below the peak that its square would underflow after scaling. */
static uni20_status find_faint(bool *faint, const uni20__arena *arena, double peak)
{
    const double ratio = arena->report.dtype == UNI20_F32 ? 0x1p-40 : 0x1p-400;
    const uni20__step mark = {
        .kind = UNI20__STEP_FAINT, .out = arena->work, .x = arena->a, .factors = {peak * ratio}};
    uni20_status status = uni20__arena_steps(arena, &mark, 1);
    if (!status && !(status = uni20__arena_measure(arena, UNI20__REPORT_FAINT,
                                                   &uni20__max_abs_reduction, arena->work)))
        status = uni20__arena_fetch(arena, UNI20__REPORT_FIGURES);
    *faint = !status && uni20__arena_figure(arena, UNI20__REPORT_FAINT) != 0;
    return status;
}

/* cuSOLVER's SVDs and syevd scale a matrix to a norm of 1, and so lose what LAPACK keeps. Our own
 * kernels hand over only a matrix that really suffers from that, which is rare. */
static void consider_lapack(job *work)
{
    const uni20__factor_problem *problem = work->problem;
    if (!UNI20_WITH_LAPACK || !problem->handed_over || problem->kind == UNI20__QR ||
        problem->driver != UNI20_SVD_AUTO || problem->m * problem->n >= UNI20__LAPACK_ELEMENTS ||
        !uni20__op_on_gpu(work->arena.op))
        return;
    work->arena.borrows_lapack = true;
    work->choice = uni20__routines_choose(problem, false);
}

/* With its largest entry in [1/2, 1), no routine overflows or underflows on the matrix. But faint
 * entries would be lost, so then the largest goes as high as sums of squares allow. */
static uni20_status factorize(job *work)
{
    const uni20__arena *arena = &work->arena;
    const bool single = arena->report.dtype == UNI20_F32;
    const double largest = uni20__arena_figure(arena, UNI20__REPORT_PEAK);
    bool faint = false;
    uni20_status status = find_faint(&faint, arena, largest);
    (void)frexp(largest, &work->exponent);
    if (faint && !single)
        consider_lapack(work);
    if (faint && work->exponent > 0)
        work->exponent = work->exponent > HIGHEST_EXPONENT ? work->exponent - HIGHEST_EXPONENT : 0;
    if (status || (status = faint && single ? factorize_in_double(work) : factorize_scaled(work)))
        return status;
    const double peak = uni20__arena_figure(arena, UNI20__REPORT_PEAK);
    if (ldexp(peak, work->exponent) > (single ? FLT_MAX : DBL_MAX))
        return uni20__fail(UNI20_ERROR_NOT_FINITE,
                           "the factors of %s would hold %g times 2^%d, which overflows %s",
                           input_role(work), peak, work->exponent,
                           uni20_dtype_name(arena->a.dtype));
    return UNI20_OK;
}

/* The leading part of a result, turned to match the output `which`. */
static void view_result(uni20__own_view *result, const job *work, int which)
{
    const uni20__arena *arena = &work->arena;
    const uni20__placed *out = &work->problem->tensors[which];
    const bool right = which == (work->transposed ? UNI20__LEFT : UNI20__RIGHT);
    uni20__arena_view(result, arena,
                      which == UNI20__VALUES ? arena->values
                      : right                ? arena->right
                                             : arena->left);
    uni20_tensor *view = &result->tensor;
    const bool adjoint = right && uni20__attempt_gives_v(&work->attempt);
    if (which != UNI20__VALUES && adjoint != work->transposed)
        uni20__matrix_transpose(view);
    view->conjugate = adjoint && uni20_dtype_is_complex(view->dtype);
    for (int axis = 0; axis < view->rank; ++axis)
        view->extents[axis] = out->view->extents[axis];
    result->placed.size = out->size;
}

static uni20_status store(const job *work)
{
    const uni20__arena *arena = &work->arena;
    const uni20__factor_problem *problem = work->problem;
    for (int which = 0; which < UNI20__INPUT; ++which)
        uni20__op_writes(arena->op, &problem->tensors[which]);
    uni20_status status = uni20__op_lease(arena->op);
    if (status)
        return status;
    const uni20__step unscale =
        scaling(problem->kind == UNI20__QR ? arena->right : arena->values, work->exponent);
    status = uni20__step_launch(arena->op, &unscale);
    for (int which = 0; which < UNI20__INPUT && !status; ++which) {
        if (problem->tensors[which].size == 0)
            continue;
        uni20__own_view result;
        view_result(&result, work, which);
        status = uni20__map_copy(arena->op, &problem->tensors[which], &result.placed);
    }
    return uni20__op_release(arena->op, status, NULL);
}

static uni20_status run(job *work)
{
    const uni20__arena *arena = &work->arena;
    uni20_status status = load(work);
    if (!status)
        status = uni20__arena_figure(arena, UNI20__REPORT_PEAK) == 0 ? factorize_zero(work)
                                                                     : factorize(work);
    return status ? status : store(work);
}

uni20_status uni20__factor_solve(uni20_stream *stream, const uni20__factor_problem *problem)
{
    uni20__op op;
    uni20__op_init(&op, stream);
    job work = {.problem = problem,
                .transposed = uni20__is_svd(problem->kind) && problem->m < problem->n,
                .choice = uni20__routines_choose(problem, uni20__op_on_gpu(&op))};
    uni20_status status =
        uni20__arena_create(&work.arena, &op, problem, work.transposed, work.choice.dilates);
    status = uni20__op_end(&op, status ? status : run(&work));
    uni20__free(work.arena.fetched.data);
    return status;
}
