/* What every pass over a task builds on. A task has some teams, each a warp on a GPU. On the host
 * it has one team of one thread. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_SHARE_H
#define UNI20_LINALG_RAGGED_FACTORIZE_SHARE_H

#include <string.h>

#include "linalg/divide/team.h"
#include "linalg/factorize/step.h"
#include "linalg/ragged_factorize/task.h"

UNI20__BEGIN_DECLS

/* A team takes a patch at a time, in which a warp's accesses fill whole sectors of memory along
 * either axis. */
enum {
    UNI20__PATCH_ROWS = 8,
    UNI20__PATCH_COLUMNS = 16
};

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

/* Which of the task's values goes in place j. */
UNI20_INLINE int uni20__pass_pick(const uni20__share *s, const uni20__factor_task *task, int j)
{
    return s->list->order ? s->list->order[task->first_value + j] : j;
}

UNI20__END_DECLS

#endif
