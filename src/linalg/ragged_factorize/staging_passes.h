/* The passes that bring a task into the stages, and take their results out. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_STAGING_PASSES_H
#define UNI20_LINALG_RAGGED_FACTORIZE_STAGING_PASSES_H

#include "linalg/ragged_factorize/share.h"

UNI20__BEGIN_DECLS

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

UNI20__END_DECLS

#endif
