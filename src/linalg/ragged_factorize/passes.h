/* The passes over all the tasks of a list, before, between and after the stages. They cost little
 * beside those, so one piece of code serves every dtype and both devices, in double precision.
 *
 * A task has some teams, each a warp on a GPU. On the host it has one team of one thread. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_PASSES_H
#define UNI20_LINALG_RAGGED_FACTORIZE_PASSES_H

#include <string.h>

#include "linalg/divide/team.h"
#include "linalg/factorize/step.h"
#include "linalg/ragged_factorize/task.h"

UNI20__BEGIN_DECLS

typedef enum uni20__pass {
    UNI20__MEASURE,  /* finds the largest and the least entry of the input */
    UNI20__LOAD,     /* copies the input, with its largest entry scaled into [1/2, 1) */
    UNI20__CONCLUDE, /* scales the values back, and gives the verdict */
    UNI20__EXPAND,   /* copies the kept real vectors into the factors, for the reflectors */
    UNI20__SURVEY,   /* finds the largest entry in each stretch of a long vector */
    UNI20__GAUGE,    /* chooses each vector's phase */
    UNI20__STORE,    /* writes the caller's outputs */
    UNI20__PASSES
} uni20__pass;

enum {
    UNI20__PASS_LANES = 32,
    UNI20__PASS_THREADS = 256,
    /* A team takes a patch at a time, in which a warp's accesses fill whole sectors of memory along
     * either axis. */
    UNI20__PATCH_ROWS = 8,
    UNI20__PATCH_COLUMNS = 16
};

/* By pass. */
extern const void *const uni20__pass_kernels[UNI20__PASSES];

/* One team's share of one task. */
typedef struct uni20__share {
    const uni20__factor_params *list;
    uni20__factor_task *task;
    uni20__verdict *verdict;
    team threads;
    int number, teams;
} uni20__share;

/* Runs the statement that follows for each element (i, j) of the share of a matrix. */
#define UNI20__FOR_SHARE(s, rows, columns, i, j)                                                   \
    for (int down_ = ((rows) + UNI20__PATCH_ROWS - 1) / UNI20__PATCH_ROWS, patch_ = (s)->number;   \
         down_ > 0 && patch_ / down_ * UNI20__PATCH_COLUMNS < (columns); patch_ += (s)->teams)     \
        for (int top_ = patch_ % down_ * UNI20__PATCH_ROWS,                                        \
                 left_ = patch_ / down_ * UNI20__PATCH_COLUMNS, at_ = (s)->threads.lane, i, j;     \
             at_ < UNI20__PATCH_ROWS * UNI20__PATCH_COLUMNS; at_ += (s)->threads.lanes)            \
            if ((i) = top_ + at_ % UNI20__PATCH_ROWS, (j) = left_ + at_ / UNI20__PATCH_ROWS,       \
                (i) < (rows) && (j) < (columns))

/* Magnitudes order as their bits do, with a NaN above infinity. */
UNI20_INLINE unsigned long long uni20__pass_bits(double x)
{
    unsigned long long bits;
    memcpy(&bits, &x, sizeof bits);
    return bits << 1 >> 1;
}

UNI20_INLINE double uni20__pass_number(unsigned long long bits)
{
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

UNI20_INLINE unsigned long long uni20__pass_most(unsigned long long a, unsigned long long b)
{
    return a > b ? a : b;
}

UNI20_INLINE unsigned long long uni20__team_most(team w, unsigned long long x)
{
    for (int step = w.lanes / 2; step; step /= 2)
        x = uni20__pass_most(x, TEAM_OTHER(w, x, step));
    return x;
}

/* Of numbers that are not negative. */
UNI20_INLINE double uni20__team_largest(team w, double x)
{
    return uni20__pass_number(uni20__team_most(w, uni20__pass_bits(x)));
}

UNI20_INLINE void uni20__pass_raise(team w, unsigned long long *most, unsigned long long x)
{
    x = uni20__team_most(w, x);
#ifdef __CUDA_ARCH__
    if (w.lane == 0 && x > __ldcv(most))
        atomicMax(most, x);
#else
    *most = uni20__pass_most(*most, x);
#endif
}

UNI20_INLINE unsigned long long uni20__pass_largest_part(uni20_c128 z)
{
    return uni20__pass_most(uni20__pass_bits(z.re), uni20__pass_bits(z.im));
}

/* Times a power of two that may lie beyond the range of a double. */
UNI20_INLINE uni20_c128 uni20__pass_scaled(uni20_c128 z, int exponent)
{
    const int half = exponent / 2, bias = DBL_MAX_EXP - 1, place = DBL_MANT_DIG - 1;
    const double first = uni20__pass_number((unsigned long long)(bias + half) << place);
    const double second = uni20__pass_number((unsigned long long)(bias + exponent - half) << place);
    return uni20__multiply_by_real_c128(uni20__multiply_by_real_c128(z, first), second);
}

UNI20_INLINE bool uni20__pass_finite(const uni20__factor_task *task)
{
    return uni20__pass_number(task->peak) <= DBL_MAX;
}

/* The input is the staged matrix times 2 to this. */
UNI20_INLINE int uni20__pass_exponent(const uni20__factor_task *task)
{
    int exponent = 0;
    if (uni20__pass_finite(task))
        (void)frexp(uni20__pass_number(task->peak), &exponent);
    return exponent;
}

/* Of a Hermitian matrix, only the lower triangle and the real part of the diagonal count. */
UNI20_INLINE uni20_c128 uni20__pass_input(const uni20__share *s, const uni20__factor_task *task,
                                          int i, int j)
{
    const bool hermitian = s->list->method == UNI20__BY_EIGH, mirrored = hermitian && i < j;
    const int64_t *strides = task->a.strides;
    uni20_c128 z = uni20__number_get(task->a.data, s->list->dtype,
                                     mirrored ? j * strides[0] + i * strides[1]
                                              : i * strides[0] + j * strides[1]);
    z.im = hermitian && i == j ? 0 : mirrored != task->conjugate ? -z.im : z.im;
    return z;
}

UNI20_INLINE void uni20__pass_measure(const uni20__share *s)
{
    const uni20__factor_task *task = s->task;
    unsigned long long peak = 0, least = 0;
    UNI20__FOR_SHARE (s, task->rows, task->columns, i, j) {
        const unsigned long long bits = uni20__pass_largest_part(uni20__pass_input(s, task, i, j));
        peak = uni20__pass_most(peak, bits);
        least = uni20__pass_most(least, bits ? ~bits : 0);
    }
    uni20__pass_raise(s->threads, &s->task->peak, peak);
    uni20__pass_raise(s->threads, &s->task->least, least);
}

/* The stages get zeros in place of a matrix that is not finite. */
UNI20_INLINE void uni20__pass_load(const uni20__share *s)
{
    const uni20__factor_task task = *s->task;
    char *work = uni20__task_staging(s->list, &task).work;
    const int exponent = uni20__pass_exponent(&task);
    UNI20__FOR_SHARE (s, task.rows, task.columns, i, j) {
        const uni20_c128 z =
            uni20__pass_finite(&task) ? uni20__pass_input(s, &task, i, j) : uni20__make_c128(0, 0);
        uni20__number_set(work, s->list->dtype, i + j * task.rows,
                          uni20__pass_scaled(z, -exponent));
    }
}

/* Value j of the staged matrix, or for a QR element j of R's diagonal. */
UNI20_INLINE double uni20__pass_value(const uni20__share *s, const uni20__staging *staging, int j)
{
    if (s->list->method == UNI20__BY_QR)
        return uni20__number_get(staging->work, s->list->dtype, j + j * s->task->rows).re;
    if (s->list->method == UNI20__BY_DENSITY)
        return sqrt(larger(staging->values[staging->side - 1 - j], 0));
    return staging->values[j];
}

/* The stages are accurate relative to the largest entry. Where some entry and some value lie very
 * far below that, the scaling may have lost them, and the vendor's route takes more care. */
UNI20_INLINE void uni20__pass_conclude(const uni20__share *s)
{
    const uni20__factor_params *list = s->list;
    const uni20__factor_task *task = s->task;
    const uni20__staging staging = uni20__task_staging(list, task);
    const uni20_dtype real = uni20__task_real(list->dtype);
    const int exponent = uni20__pass_exponent(task), k = uni20__task_rank(task);
    const double limit = real == UNI20_F32 ? FLT_MAX : DBL_MAX;
    const double faint =
        real == UNI20_F32 ? 0x1p-70 : 0x1p-800; /* a little above condense.h's floor */
    unsigned long long largest = 0, vanishes = 0;
    for (int j = s->threads.lane; j < k; j += s->threads.lanes) {
        const double staged = uni20__pass_value(s, &staging, j);
        const uni20_c128 value = uni20__pass_scaled(uni20__make_c128(staged, 0), exponent);
        uni20__number_set(uni20__task_values(list, task), real, j, value);
        largest = uni20__pass_most(largest, uni20__pass_largest_part(value));
        vanishes |= fabs(staged) < faint;
    }
    const double peak = uni20__pass_number(task->peak);
    /* An entry of R is no larger than the norm of a column. */
    if (list->method == UNI20__BY_QR && peak > limit / (2.0 * task->rows)) {
        UNI20__FOR_SHARE (s, k, task->columns, i, j) {
            const uni20_c128 z = uni20__number_get(staging.work, list->dtype, i + j * task->rows);
            if (i < j)
                largest = uni20__pass_most(
                    largest, uni20__pass_largest_part(uni20__pass_scaled(z, exponent)));
        }
    }
    const bool overflows = !(uni20__pass_number(uni20__team_most(s->threads, largest)) <= limit);
    const bool doubtful = uni20__team_most(s->threads, vanishes) && list->watched &&
                          list->method != UNI20__BY_DENSITY &&
                          uni20__pass_number(~task->least) < faint * peak;
    if (s->threads.lane == 0)
        s->verdict->status = !uni20__pass_finite(task)    ? UNI20_ERROR_NOT_FINITE
                             : (task->failed || doubtful) ? UNI20_ERROR_NOT_CONVERGED
                             : overflows                  ? UNI20_ERROR_NOT_FINITE
                                                          : UNI20_OK;
}

/* Which of the task's values goes in place j. */
UNI20_INLINE int uni20__pass_pick(const uni20__share *s, const uni20__factor_task *task, int j)
{
    return s->list->order ? s->list->order[task->first_value + j] : j;
}

UNI20_INLINE void uni20__pass_expand(const uni20__share *s)
{
    const uni20__factor_params *list = s->list;
    const uni20__factor_task task = *s->task;
    const uni20__staging staging = uni20__task_staging(list, &task);
    const int side = staging.side, kept = s->verdict->kept;
    for (int which = 0; which <= (list->method == UNI20__BY_SVD); ++which) {
        char *factor = uni20__task_factor(list, &task, which);
        const double *vectors = which ? staging.vectors[1] : staging.vectors[0];
        const int rows = which ? task.columns : task.rows;
        UNI20__FOR_SHARE (s, rows, kept, i, j) {
            const int64_t from =
                list->method == UNI20__BY_DENSITY ? side - 1 - j : uni20__pass_pick(s, &task, j);
            uni20__number_set(factor, list->dtype, i + j * rows,
                              uni20__make_c128(i < side ? vectors[i + from * side] : 0, 0));
        }
    }
}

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
        const uni20__gauge gauge = {uni20__step_turn(uni20__make_c128(1, 0), entry, -1), pivot};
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

UNI20_INLINE void uni20__pass_run(uni20__pass pass, const uni20__share *s)
{
    if (pass == UNI20__STORE)
        uni20__pass_store(s);
    else if (pass == UNI20__SURVEY && !s->verdict->status)
        uni20__pass_survey(s);
    else if (pass == UNI20__GAUGE && !s->verdict->status)
        uni20__pass_gauge(s);
    else if (pass == UNI20__MEASURE && s->verdict->staged)
        uni20__pass_measure(s);
    else if (pass == UNI20__LOAD && s->verdict->staged)
        uni20__pass_load(s);
    else if (pass == UNI20__CONCLUDE && s->verdict->staged)
        uni20__pass_conclude(s);
    else if (pass == UNI20__EXPAND && s->verdict->staged)
        uni20__pass_expand(s);
}

UNI20__END_DECLS

#endif
