/* The projected exponential: y(s) = exp(s P) e1, for as much of the time as the basis is good for.
 *
 * The approximation misses the equation by the projection's last row times y(s). The integral of
 * that, relative to the norm of y(s), estimates the error. It is summed over equal slices of the
 * time. Matrices and vectors stay near 1, and their powers of two are counted apart. */
#ifndef UNI20_KRYLOV_ADVANCE_H
#define UNI20_KRYLOV_ADVANCE_H

#include "krylov/team.h"

enum {
    SLICES = 16,
    MOST_TRIES = 60
};

typedef struct propagator {
    number *matrix, *spare, *generator; /* square */
    number *y, *next;                   /* columns */
    int order, pitch;
    number phase;    /* one slice multiplies by phase 2^exponent matrix */
    double exponent; /* a whole number */
} propagator;

/* matrix = diagonal + factor left matrix. `left` has nothing more than `depth` below its diagonal.
 */
INLINED void multiply(propagator *by, const number *left, int depth, double factor, double diagonal)
{
    for (int at = LANE; at < by->order * by->order; at += LANES) {
        const int i = at % by->order, j = at / by->order;
        number sum = real_number(0);
        for (int k = i > depth ? i - depth : 0; k < by->order; ++k)
            sum = plus_product(sum, left[i + k * by->pitch], by->matrix[k + j * by->pitch]);
        by->spare[i + j * by->pitch] =
            uni20__add_by_real_c128(times(sum, factor), diagonal * (i == j));
    }
    MEET();
    number *product = by->spare;
    by->spare = by->matrix, by->matrix = product;
}

/* Makes the propagator exp(time P), by Taylor's series and squaring, about P's mean eigenvalue. */
INLINED void exponentiate(propagator *by, const uni20__krylov_arrays *arrays, number time)
{
    const int order = by->order;
    number mean = real_number(0);
    for (int i = 0; i < order; ++i)
        mean = uni20__add_c128(mean, times(arrays->projection[i + i * arrays->room], 1.0 / order));
    double norm = 0;
    for (int j = 0; j < order; ++j) {
        double sum = 0;
        for (int i = 0; i <= j + 1 && i < order; ++i)
            sum += size_of(minus(arrays->projection[i + j * arrays->room], times(mean, i == j)));
        norm = larger(norm, sum * size_of(time));
    }
    const int squarings = norm > 0.5 ? exponent_of(norm) + 2 : 0;
    norm = fmin(ldexp(norm, -squarings), 1.0);
    MEET();
    for (int at = LANE; at < order * order; at += LANES) {
        const int i = at % order, j = at / order;
        const number centred = minus(arrays->projection[i + j * arrays->room], times(mean, i == j));
        by->generator[i + j * by->pitch] =
            times(uni20__multiply_c128(centred, time), ldexp(1.0, -squarings));
        by->matrix[i + j * by->pitch] = real_number(i == j);
    }
    MEET();
    int degree = 1;
    double term = norm;
    while (term > 0x1p-64)
        term *= norm / ++degree;
    for (; degree > 0; --degree)
        multiply(by, by->generator, 1, 1.0 / degree, 1);
    by->exponent = 0;
    for (int i = 0; i < squarings; ++i) {
        const int excess = 2 * exponent_of(largest_entry(by->matrix, order, order, by->pitch));
        multiply(by, by->matrix, order, ldexp(1.0, -excess), 0);
        by->exponent = 2 * by->exponent + excess;
    }
    number power = uni20__multiply_c128(time, mean);
    const double twos = floor(power.re / M_LN2);
    power.re = fabs(twos) < 0x1p40 ? fma(-twos, M_LN2, power.re) : 0;
    by->phase = uni20__exp_c128(power);
    by->exponent += twos;
}

/* How far y has come. The vector is weight 2^exponent y, and y has norm 1. */
typedef struct journey {
    int slices;
    double error, weight, exponent;
} journey;

/* Takes slices from e1 on while the error stays within `allowed` for each; all if that is 0. `leak`
 * is the length of a slice times the projection's last row. */
INLINED journey march(const propagator *by, double leak, double allowed)
{
    journey made = {0, 0, 1, 0};
    for (int i = LANE; i < by->order; i += LANES)
        by->y[i] = real_number(i == 0);
    for (; made.slices < SLICES; ++made.slices) {
        MEET();
        for (int i = LANE; i < by->order; i += LANES) {
            number sum = real_number(0);
            for (int k = 0; k < by->order; ++k)
                sum = plus_product(sum, by->matrix[i + k * by->pitch], by->y[k]);
            by->next[i] = uni20__multiply_c128(sum, by->phase);
        }
        MEET();
        double squares = 0;
        for (int i = 0; i < by->order; ++i)
            squares += uni20__abs2_c128(by->next[i]);
        const double length = sqrt(squares);
        const double error = made.error + leak * size_of(by->next[by->order - 1]) / length;
        if (allowed > 0 && !(error <= allowed * (made.slices + 1)))
            break;
        for (int i = LANE; i < by->order; i += LANES)
            by->y[i] = times(by->next[i], 1 / length);
        const int excess = exponent_of(made.weight * length);
        made.error = error;
        made.weight = ldexp(made.weight * length, -excess);
        made.exponent += by->exponent + excess;
    }
    MEET();
    return made;
}

/* Sets the coefficients of the result, and of the unit vector from which a restart goes on. */
INLINED void arrive(const uni20__krylov_projected *problem, const propagator *by, journey made,
                    double elapsed)
{
    const uni20__krylov_arrays *arrays = &problem->arrays;
    uni20__krylov_progress *progress = arrays->progress;
    double weight = progress->weight * made.weight;
    const int excess = exponent_of(weight);
    const double exponent = progress->exponent + made.exponent + excess;
    weight = ldexp(weight, -excess);
    const double norm =
        isnan(exponent) ? NAN : ldexp(weight, (int)fmax(fmin(exponent, 4000.0), -4000.0));
    for (int i = LANE; i < problem->columns; i += LANES) {
        arrays->kept[i] = i < by->order ? by->y[i] : real_number(0);
        arrays->results[i] = times(arrays->kept[i], norm);
    }
    MEET();
    if (LANE != 0)
        return;
    progress->weight = weight, progress->exponent = exponent, progress->elapsed = elapsed;
    progress->residuals[0] += isnan(norm) ? NAN : made.error;
    progress->finished = elapsed == 1;
    progress->finite =
        elapsed == 1 ? norm <= (is_single(problem->dtype) ? FLT_MAX : DBL_MAX) : !isnan(norm);
}

INLINED number time_of(const uni20__krylov_advance *task)
{
    if (!task->factor.data)
        return task->t;
    const number factor = load(task->factor.data, task->factor.dtype, 0);
    return uni20__multiply_c128(task->t, task->conjugate ? uni20__conj_c128(factor) : factor);
}

INLINED void advance(const uni20__krylov_advance *task, number *shared)
{
    const uni20__krylov_projected *problem = &task->problem;
    const uni20__krylov_arrays *arrays = &problem->arrays;
    /* After a breakdown the answer is exact, and the later vectors play no part in it. */
    int order = 0;
    double coupling = arrays->progress->weight;
    for (; order < problem->columns && coupling != 0; ++order)
        coupling = arrays->projection[order + 1 + order * arrays->room].re;
    const int pitch = uni20__krylov_pitch(order), square = pitch * order;
    number *memory = problem->in_shared ? shared : arrays->work;
    propagator by = {memory,
                     memory + square,
                     memory + 2 * square,
                     memory + 3 * square,
                     memory + 3 * square + order,
                     order,
                     pitch,
                     {1, 0},
                     0};
    const number t = time_of(task);
    const double elapsed = arrays->progress->elapsed, left = 1 - elapsed;
    journey made = {SLICES, 0, 1, 0};
    if (order == 0 ||
        !isfinite(size_of(t) * largest_entry(arrays->projection, order + 1, order, arrays->room))) {
        made.weight = order ? NAN : 1;
        by.order = 0;
        arrive(problem, &by, made, 1);
        return;
    }
    double span = task->share > 0 ? task->share * left : left;
    for (int tries = 1;; ++tries) {
        const number slice = times(t, span / SLICES);
        const bool forced = task->share > 0 || tries == MOST_TRIES;
        exponentiate(&by, arrays, slice);
        made =
            march(&by, size_of(slice) * coupling, forced ? 0 : problem->tolerance * span / SLICES);
        if (task->all_or_nothing && made.slices < SLICES) {
            if (LANE == 0)
                arrays->progress->finished = false, arrays->progress->finite = true;
            return;
        }
        if (made.slices >= SLICES / 4)
            break;
        span *= (made.slices + 1.0) / SLICES;
    }
    span *= (double)made.slices / SLICES;
    arrive(problem, &by, made, span == left ? 1 : elapsed + span);
}

#endif
