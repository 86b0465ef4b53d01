/* The passes that choose the gauge and write the caller's outputs, whoever solved the task. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_OUTPUT_PASSES_H
#define UNI20_LINALG_RAGGED_FACTORIZE_OUTPUT_PASSES_H

#include "linalg/ragged_factorize/share.h"

UNI20__BEGIN_DECLS

/* Element i of the vector that goes in place j of a factor. The stages leave the kept vectors alone
 * and in order, the second factor conjugated, and a QR's R above its reflectors. */
UNI20_INLINE uni20_c128 uni20__pass_vector(const uni20__share *s, const uni20__factor_task *task,
                                           bool staged, int which, int i, int j)
{
    const uni20__factor_params *list = s->list;
    if (staged && which && list->method == UNI20__BY_QR)
        return i < j ? uni20__make_c128(0, 0)
                     : uni20__number_get(list->workspace + task->staging, list->dtype,
                                         j + i * task->rows);
    const int column = staged ? j : uni20__pass_pick(s, task, j);
    const uni20_c128 z = uni20__number_get(uni20__task_factor(list, task, which), list->dtype,
                                           i + column * (which ? task->columns : task->rows));
    return staged && which ? uni20__conj_c128(z) : z;
}

/* The largest square in a stretch of left vector j. With a `bar` that is not negative, it is
 * instead the number of rows from the first square that reaches the bar to the vector's end. */
UNI20_INLINE double uni20__pass_search(const uni20__share *s, const uni20__factor_task *task, int j,
                                       int stretch, double bar)
{
    const bool staged = s->verdict->staged;
    const int left = task->transposed, rows = left ? task->columns : task->rows;
    const int first = stretch * UNI20__STRETCH;
    const int end = rows - first < UNI20__STRETCH ? rows : first + UNI20__STRETCH;
    double found = 0;
    UNROLL(4)
    for (int i = first + s->threads.lane; i < end; i += s->threads.lanes) {
        const double square = uni20__abs2_c128(uni20__pass_vector(s, task, staged, left, i, j));
        found = larger(bar < 0 ? square : square >= bar ? rows - i : 1, found);
    }
    return uni20__team_largest(s->threads, found);
}

UNI20_INLINE double *uni20__pass_peaks(const uni20__share *s, const uni20__factor_task *task)
{
    return (double *)(s->list->workspace + task->factors - uni20__task_peak_bytes(task));
}

UNI20_INLINE void uni20__pass_survey(const uni20__share *s)
{
    const uni20__factor_task task = *s->task;
    const int stretches = uni20__task_stretches(&task);
    for (int at = s->number; stretches > 1 && at < stretches * s->verdict->kept; at += s->teams) {
        const double peak = uni20__pass_search(s, &task, at / stretches, at % stretches, -1);
        if (s->threads.lane == 0)
            uni20__pass_peaks(s, &task)[at] = peak;
    }
}

/* The first entry within 0.1% of the largest magnitude. */
UNI20_INLINE int uni20__pass_pivot(const uni20__share *s, const uni20__factor_task *task, int j)
{
    const team w = s->threads;
    const int stretches = uni20__task_stretches(task), surveyed = stretches > 1 ? stretches : 0;
    const double *peaks = uni20__pass_peaks(s, task) + (int64_t)j * surveyed;
    double largest = surveyed ? 0 : uni20__pass_search(s, task, j, 0, -1), from_end = 1;
    for (int i = w.lane; i < surveyed; i += w.lanes)
        largest = larger(peaks[i], largest);
    const double bar = 0.999 * 0.999 * uni20__team_largest(w, largest);
    for (int i = w.lane; i < surveyed; i += w.lanes)
        from_end = larger(peaks[i] >= bar ? surveyed - i : 1, from_end);
    const int stretch = stretches - (int)uni20__team_largest(w, from_end);
    return (task->transposed ? task->columns : task->rows) -
           (int)uni20__pass_search(s, task, j, stretch, bar);
}

UNI20_INLINE void uni20__pass_gauge(const uni20__share *s)
{
    const uni20__factor_task task = *s->task;
    for (int j = s->number; j < s->verdict->kept; j += s->teams) {
        const int pivot = uni20__pass_pivot(s, &task, j);
        const uni20_c128 entry =
            uni20__pass_vector(s, &task, s->verdict->staged, task.transposed, pivot, j);
        /* A density matrix's remainder may be too small to give a phase of magnitude 1. */
        const uni20_c128 one = uni20__make_c128(1, 0);
        const uni20__gauge gauge = {
            uni20__abs2_c128(entry) < DBL_MIN ? one : uni20__step_turn(one, entry, -1), pivot};
        if (s->threads.lane == 0)
            s->list->gauges[task.first_value + j] = gauge;
    }
}

UNI20_INLINE double uni20__pass_kept_value(const uni20__share *s, const uni20__factor_task *task,
                                           int j)
{
    return uni20__number_get(uni20__task_values(s->list, task), uni20__task_real(s->list->dtype),
                             uni20__pass_pick(s, task, j))
               .re *
           s->list->scale;
}

/* Element (i, j) of an output. A staged R, and a density matrix's remainder, are still scaled. */
UNI20_INLINE uni20_c128 uni20__pass_output(const uni20__share *s, const uni20__factor_task *task,
                                           bool staged, int which, int i, int j)
{
    const uni20__factor_params *list = s->list;
    uni20_c128 z = uni20__pass_vector(s, task, staged, which, i, j);
    if (list->method == UNI20__BY_QR) {
        if (!staged || (which && i < j))
            return z;
        z = uni20__step_turn(z, uni20__pass_vector(s, task, true, 1, j, j), 1);
        return which ? uni20__pass_scaled(uni20__make_c128(z.re, i == j ? 0 : z.im),
                                          uni20__pass_exponent(task))
                     : z;
    }
    const bool right = which != task->transposed;
    const uni20__gauge gauge = list->gauges[task->first_value + j];
    z = uni20__multiply_c128(z, right ? uni20__conj_c128(gauge.phase) : gauge.phase);
    if (!right && i == gauge.pivot)
        z.im = 0;
    if (staged && which && list->method == UNI20__BY_DENSITY)
        return uni20__pass_scaled(uni20__multiply_by_real_c128(z, list->scale),
                                  uni20__pass_exponent(task));
    const int half_power = right ? list->half_powers[1] : list->half_powers[0];
    if (half_power == 0)
        return z;
    const double value = uni20__pass_kept_value(s, task, j);
    return uni20__multiply_by_real_c128(z, half_power == 1 ? sqrt(value) : value);
}

UNI20_INLINE void uni20__pass_store(const uni20__share *s)
{
    const uni20__factor_params *list = s->list;
    const uni20__factor_task task = *s->task;
    const uni20__verdict verdict = *s->verdict;
    if (task.status_output && s->number == 0 && s->threads.lane == 0)
        uni20__number_set(task.status_output, list->status_dtype, 0,
                          uni20__make_c128(verdict.status, 0));
    if (verdict.status && list->watched)
        return;
    const double blank = verdict.status ? NAN : 0;
    const int kept = verdict.status ? 0 : verdict.kept;
    for (int which = 0; which < 2; ++which) {
        const uni20__strided out = which ? task.outputs[1] : task.outputs[0];
        const int rows = !out.data ? 0 : which ? task.columns : task.rows;
        UNI20__FOR_SHARE (s, rows, task.wanted, i, j)
            uni20__number_set(out.data, list->dtype, i * out.strides[0] + j * out.strides[1],
                              j < kept ? uni20__pass_output(s, &task, verdict.staged, which, i, j)
                                       : uni20__make_c128(blank, blank));
    }
    const int values = task.values_output ? task.wanted : 0, lanes = s->threads.lanes;
    for (int j = s->number * lanes + s->threads.lane; j < values; j += s->teams * lanes)
        uni20__number_set(
            task.values_output, uni20__task_real(list->dtype), j * task.values_stride,
            uni20__make_c128(verdict.status ? blank : uni20__pass_kept_value(s, &task, j), 0));
}

UNI20__END_DECLS

#endif
