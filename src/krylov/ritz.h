/* The projected eigenproblem, and the Krylov-Schur restart: the projection's Schur form is ordered
 * with the wanted eigenvalues first, and its leading part is kept. */
#ifndef UNI20_KRYLOV_RITZ_H
#define UNI20_KRYLOV_RITZ_H

#include "krylov/schur.h"

/* The eigenvalue of T's row i, which is in the block that starts at `at`. */
INLINED number eigenvalue_of(const schur *form, int at, int i)
{
    const number value =
        block_order(form, at) == 2 ? block_eigenvalue(form, at, i > at) : *entry(form, i, i);
    return form->hermitian ? real_number(value.re) : value;
}

/* Higher is more wanted. Of equal magnitudes, the one furthest right wins, whatever the rounding.
 */
INLINED double merit_of(const schur *form, int at, double tie)
{
    const number value = eigenvalue_of(form, at, at);
    return form->hermitian ? -value.re : sqrt(uni20__abs2_c128(value)) + tie * value.re;
}

/* A restart must not cut a block in two, so the last place that it keeps goes to one of order 1.
 * There is one, since an odd number of places is left. */
INLINED void bring_wanted_forward(const schur *form, const uni20__krylov_ritz *task)
{
    const double tie = is_single(task->problem.dtype) ? 1e-4 : 1e-10;
    for (int place = 0; place < (task->keep ? task->keep : task->problem.count);) {
        int best = place;
        double top = -INFINITY;
        for (int at = place; at < form->order; at += block_order(form, at)) {
            const double merit = merit_of(form, at, tie);
            if (merit > top && (place != task->keep - 1 || block_order(form, at) == 1))
                top = merit, best = at;
        }
        const int order = block_order(form, best);
        while (best > place) {
            const int before = best - 2 >= place ? block_order(form, best - 2) : 1;
            best -= before;
            swap_blocks(form, best, before, order);
        }
        place += order;
    }
}

/* Sets x to T's eigenvector for row i, by back substitution. Gives how many entries it has.
 * A coupling below `noise` between equal eigenvalues is dropped, so their vectors stay apart. */
INLINED int find_eigenvector(number *x, number *value, const schur *form, int i, double noise)
{
    const int at = i > 0 && block_order(form, i - 1) == 2 ? i - 1 : i;
    const int end = at + block_order(form, at);
    *value = eigenvalue_of(form, at, i);
    x[at] = real_number(1);
    if (end == at + 2) {
        const number right = *entry(form, at, at + 1), below = *entry(form, at + 1, at);
        const number first = minus(*value, *entry(form, at, at));
        const number second = minus(*value, *entry(form, at + 1, at + 1));
        const bool by_first = size_of(right) + size_of(first) > size_of(below) + size_of(second);
        x[at] = by_first ? right : second;
        x[at + 1] = by_first ? first : below;
    }
    for (int row = at; row > 0;) {
        const int order = row > 1 ? block_order(form, row - 2) : 1;
        row -= order;
        for (int r = row; r < row + order; ++r) {
            x[r] = real_number(0);
            for (int j = row + order; j < end && !form->hermitian; ++j)
                x[r] = minus(x[r], uni20__multiply_c128(*entry(form, r, j), x[j]));
        }
        if (order == 1 && size_of(x[row]) <= noise * size_of(x[at]) &&
            size_of(minus(*entry(form, row, row), *value)) <= 16 * noise)
            x[row] = real_number(0);
        else if (!form->hermitian)
            solve_sylvester(x + row, form, row, order, value, 1, noise);
    }
    return end;
}

/* Scales y to norm 1, with its largest entry real and positive. */
INLINED void normalize(number *y, int length)
{
    int largest = 0;
    for (int i = 1; i < length; ++i)
        largest = size_of(y[i]) > size_of(y[largest]) ? i : largest;
    const double factor = ldexp(1.0, -exponent_of(size_of(y[largest])));
    double squares = 0;
    for (int i = 0; i < length; ++i)
        squares += uni20__abs2_c128(y[i] = times(y[i], factor));
    const number back =
        times(uni20__conj_c128(y[largest]), 1 / sqrt(squares * uni20__abs2_c128(y[largest])));
    for (int i = 0; i < length; ++i)
        y[i] = uni20__multiply_c128(y[i], back);
}

/* One lane's work: Ritz pair i. T is the projection over `scale`. Gives the part of the residual
 * that lies outside the basis, which more steps reduce. The rest is rounding, or asymmetry. */
INLINED double find_ritz_pair(const schur *form, const uni20__krylov_projected *problem, int i,
                              number *x, double scale)
{
    const uni20__krylov_arrays *arrays = &problem->arrays;
    number *y = arrays->results + i * arrays->room, value;
    const double noise = 16 * epsilon_of(problem->dtype) + problem->tolerance / 2;
    const int length = find_eigenvector(x, &value, form, i, noise);
    for (int row = 0; row < problem->columns; ++row) {
        number sum = real_number(0);
        for (int j = 0; j < length && row < form->order; ++j)
            sum = plus_product(sum, form->z[row + j * form->pitch], x[j]);
        x[arrays->room + row] = sum;
    }
    x += arrays->room;
    normalize(x, form->order);
    double inside = 0, outside = 0;
    for (int row = 0; row < form->order + problem->count; ++row) {
        number sum = real_number(0);
        for (int j = 0; j < form->order; ++j)
            sum = plus_product(sum, arrays->projection[row + j * arrays->room], x[j]);
        sum = times(sum, 1 / scale);
        if (row < form->order)
            inside += uni20__abs2_c128(minus(sum, uni20__multiply_c128(value, x[row])));
        else
            outside += uni20__abs2_c128(sum);
    }
    for (int row = 0; row < problem->columns; ++row)
        y[row] = x[row];
    arrays->progress->values[i] = times(value, scale);
    arrays->progress->residuals[i] = scale * sqrt(inside + outside);
    return scale * sqrt(outside);
}

/* Sets T to the projection over `scale`, and Z to the identity. */
INLINED void load_projection(const schur *form, const uni20__krylov_arrays *arrays, double scale)
{
    for (int at = LANE; at < form->order * form->order; at += LANES) {
        const int i = at % form->order, j = at / form->order;
        number value = arrays->projection[i + j * arrays->room];
        if (form->hermitian && i <= j) {
            value = uni20__conj_c128(arrays->projection[j + i * arrays->room]);
            value.im = i == j ? 0 : value.im;
        }
        *entry(form, i, j) = times(value, 1 / scale);
        form->z[i + j * form->pitch] = real_number(i == j);
    }
    MEET();
}

/* One lane's work: what the host needs to know when it has a tolerance to meet. */
INLINED void judge(const schur *form, const uni20__krylov_projected *problem, const number *outside,
                   double scale)
{
    uni20__krylov_progress *progress = problem->arrays.progress;
    const number *projection = problem->arrays.projection;
    const int room = problem->arrays.room, count = problem->count;
    const double norm = larger(
        progress->norm, scale * largest_entry(form->t, form->order, form->order, form->pitch));
    progress->norm = norm;
    progress->finished = progress->finite = true;
    for (int i = 0; i < count; ++i) {
        progress->finished &= outside[i].re <= problem->tolerance * norm;
        progress->finite &= size_of(progress->values[i]) + progress->residuals[i] <=
                            (is_single(problem->dtype) ? FLT_MAX : DBL_MAX);
    }
    progress->invariant = progress->asymmetric = false;
    for (int j = 0; j < form->order; ++j) {
        progress->invariant |=
            j + count < progress->alive && form->order < progress->alive &&
            size_of(projection[j + count + j * room]) <= 64 * epsilon_of(problem->dtype) * norm;
        for (int i = 0; i <= j && form->hermitian; ++i)
            progress->asymmetric |= size_of(minus(projection[i + j * room],
                                                  uni20__conj_c128(projection[j + i * room]))) >
                                    (is_single(problem->dtype) ? 1e-2 : 1e-5) * norm;
    }
}

/* With the kept Schur vectors as the basis, the projection is T's leading part, over the last
 * `count` rows times those vectors. */
INLINED void restart(const schur *form, const uni20__krylov_ritz *task, double scale)
{
    const uni20__krylov_arrays *arrays = &task->problem.arrays;
    const int room = arrays->room, keep = task->keep, count = task->problem.count;
    number *last_rows = arrays->work + 2 * room * room;
    MEET();
    for (int at = LANE; at < count * keep; at += LANES) {
        number sum = real_number(0);
        for (int k = 0; k < form->order; ++k)
            sum = plus_product(sum, arrays->projection[form->order + at % count + k * room],
                               form->z[k + at / count * form->pitch]);
        last_rows[at] = sum;
    }
    MEET();
    for (int at = LANE; at < room * keep; at += LANES) {
        const int i = at % room, j = at / room;
        arrays->kept[at] = i < form->order ? form->z[i + j * form->pitch] : real_number(0);
        arrays->projection[at] = i < keep           ? times(*entry(form, i, j), scale)
                                 : i < keep + count ? last_rows[i - keep + j * count]
                                                    : real_number(0);
    }
}

/* Makes every result a NaN, and so too all that a restart would build on. */
INLINED void give_up(const uni20__krylov_ritz *task)
{
    const uni20__krylov_arrays *arrays = &task->problem.arrays;
    const number unknown = uni20__make_c128(NAN, NAN);
    MEET();
    for (int at = LANE; at < arrays->room * task->problem.count; at += LANES)
        arrays->results[at] = unknown;
    for (int at = LANE; at < arrays->room * task->keep; at += LANES)
        arrays->kept[at] = arrays->projection[at] = unknown;
    for (int i = LANE; i < task->problem.count; i += LANES)
        arrays->progress->values[i] = unknown, arrays->progress->residuals[i] = NAN;
    if (LANE == 0)
        arrays->progress->finite = false;
}

INLINED void solve_ritz(const uni20__krylov_ritz *task, number *shared)
{
    const uni20__krylov_projected *problem = &task->problem;
    const uni20__krylov_arrays *arrays = &problem->arrays;
    const int alive = arrays->progress->alive, count = problem->count, room = arrays->room;
    const int order = alive < problem->columns ? alive : problem->columns;
    const int pitch = uni20__krylov_pitch(order);
    number *t = problem->in_shared ? shared : arrays->work;
    const schur form = {t,     t + pitch * order,           order,
                        pitch, !is_complex(problem->dtype), task->hermitian};
    const double largest = largest_entry(arrays->projection, order + count, order, room);
    const double scale = ldexp(1.0, exponent_of(largest));
    load_projection(&form, arrays, scale);
    if (order < count || !isfinite(largest) || !make_triangular(&form)) {
        give_up(task);
        return;
    }
    bring_wanted_forward(&form, task);
    number *outside = arrays->work + 2 * room * room, *columns = outside + room * room;
    for (int i = LANE; i < count; i += LANES)
        outside[i].re = find_ritz_pair(&form, problem, i, columns + 2 * i * room, scale);
    MEET();
    if (LANE == 0 && problem->tolerance > 0)
        judge(&form, problem, outside, scale);
    if (task->keep)
        restart(&form, task, scale);
}

#endif
