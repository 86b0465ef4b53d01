/* The check of a result, in O(n^2): every element of the residual, and that X X^T leaves a fixed
 * probe vector as it is, for the vectors X of each side. A NaN fails every comparison. */
#ifndef UNI20_LINALG_DIVIDE_CHECK_H
#define UNI20_LINALG_DIVIDE_CHECK_H

#include "linalg/divide/tree.h"

UNI20_INLINE double check_limit(const tree *t)
{
    return 8 * DBL_EPSILON * (t->n + 4);
}

/* Its magnitudes are in [1/2, 1), and follow no pattern. */
UNI20_INLINE double probe(int i)
{
    const uint32_t once = (uint32_t)(i + 1) * 0x9e3779b1U, bits = (once ^ once >> 15) * 0x85ebca6bU;
    return (bits >> 31 ? -0x1p-32 : 0x1p-32) * (bits | 0x80000000U);
}

/* X^T times the probe. The merges have no more use for their arrays. */
UNI20_INLINE double *probed(const tree *t, int side)
{
    return t->arrays + side * t->n;
}

/* Returns whether this lane's part of the column's residual is small. */
UNI20_INLINE bool check_column(const tree *t, bool singular, team w, int j)
{
    const double *right = t->vectors[0] + j * t->ld, *left = t->vectors[singular] + j * t->ld;
    const double norm = larger(fabs(t->values[0]), fabs(t->values[t->n - 1])), value = t->values[j];
    const double limit = check_limit(t) * larger(norm, DBL_MIN);
    double sum_right = 0, sum_left = 0;
    bool good = true;
    UNROLL(4)
    for (int i = w.lane; i < t->n; i += w.lanes) {
        const double after = i + 1 < t->n ? t->e[i] * right[i + 1] : 0;
        const double before = !singular && i ? t->e[i - 1] * right[i - 1] : 0;
        good &= fabs(before + t->d[i] * right[i] + after - value * left[i]) <= limit;
        sum_right += probe(i) * right[i];
        sum_left += probe(i) * left[i];
    }
    sum_right = team_sum(w, sum_right);
    sum_left = singular ? team_sum(w, sum_left) : 0;
    if (!w.lane)
        probed(t, 0)[j] = sum_right;
    if (!w.lane && singular)
        probed(t, 1)[j] = sum_left;
    return good;
}

/* Returns whether X X^T gives back element i of the probe. */
UNI20_INLINE bool check_row(const tree *t, bool singular, team w, int i)
{
    double right = 0, left = 0;
    UNROLL(4)
    for (int j = w.lane; j < t->n; j += w.lanes) {
        right += t->vectors[0][i + j * t->ld] * probed(t, 0)[j];
        left += t->vectors[singular][i + j * t->ld] * probed(t, singular)[j];
    }
    right = team_sum(w, right);
    left = singular ? team_sum(w, left) : right;
    return fabs(right - probe(i)) <= check_limit(t) && fabs(left - probe(i)) <= check_limit(t);
}

#endif
