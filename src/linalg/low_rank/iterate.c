/* When subspace iteration checks its triplets, when it widens its basis, and when it stops. */
#include <float.h>
#include <math.h>

#include "linalg/low_rank/subspace.h"

enum {
    PATIENCE = 12, /* the iterations that one width is worth */
    WHOLE_FROM = 3 /* with a third of all the vectors, the whole SVD is as fast */
};

typedef struct course {
    const uni20_low_rank_options *options;
    double goal;     /* the tolerance, if that is above rounding errors for certain */
    double rounding; /* up to here, an error that has stopped falling is due to them */
    double error;    /* at the last check */
    bool finished;
} course;

static course course_of(const uni20__subspace *x, const uni20_low_rank_options *options)
{
    const double epsilon = uni20_dtype_real(x->a.dtype) == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
    const double unit = epsilon * sqrt((double)x->wanted);
    const double sides = (double)x->a.extents[0] + (double)x->a.extents[1];
    return (course){options, fmax(options->tolerance, 2 * unit), 4 * unit * sqrt(sides), INFINITY,
                    false};
}

/* The next value may still overtake the wanted ones while its residual exceeds the gap. */
static void judge(course *run, const uni20__subspace *x)
{
    const double doubt = x->state.next_residual * run->goal / (run->goal + x->state.gap);
    const double error = fmax(x->state.residual, doubt);
    run->finished = error <= run->goal || (error <= run->rounding && error > 0.9 * run->error) ||
                    x->iterations == run->options->max_iterations;
    run->error = error;
}

/* At least 1, and more than PATIENCE if there is no telling. */
static int64_t iterations_needed(const course *run, double rate)
{
    const double needed = rate < 1 ? log(run->goal / run->error) / log(fmax(rate, DBL_MIN)) : NAN;
    return needed < PATIENCE ? 1 + (int64_t)needed : PATIENCE + 1;
}

/* Returns unfinished if a wider basis would do better. A check costs an SVD in place of a QR, so
 * there is one only where it may succeed. */
static uni20_status iterate_at_this_width(course *run, uni20__subspace *x, int64_t count)
{
    const int64_t limit = run->options->max_iterations, before = x->iterations;
    while (limit || x->iterations - before + count <= PATIENCE) {
        if (limit && count > limit - x->iterations)
            count = limit - x->iterations;
        const uni20_status status = uni20__subspace_advance(x, count);
        if (status)
            return status;
        judge(run, x);
        if (run->finished)
            break;
        count = iterations_needed(run, x->state.rate);
    }
    return UNI20_OK;
}

uni20_status uni20__subspace_iterate(uni20__subspace *x, const uni20_low_rank_options *options)
{
    const int64_t m = x->a.extents[0], n = x->a.extents[1], widest = (m < n ? m : n) / WHOLE_FROM;
    const uni20_tensor *start = options->start;
    const int64_t given = start ? start->extents[1] : 0,
                  least = given > x->wanted ? given : x->wanted;
    if (options->oversampling > widest - least)
        return uni20__subspace_solve_whole(x);
    course run = course_of(x, options);
    uni20_tensor basis;
    uint64_t seed = options->seed;
    for (int64_t width = least + options->oversampling; width <= widest; width *= 2) {
        uni20_status status = uni20__subspace_begin(x, width, start, seed++);
        if (!status)
            status = iterate_at_this_width(&run, x, start ? 1 : 2);
        if (status || run.finished)
            return status;
        basis = x->u;
        start = &basis;
    }
    return uni20__subspace_solve_whole(x);
}
