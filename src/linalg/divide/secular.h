/* The roots of a merge's secular equation, and the z for which they are exact. */
#ifndef UNI20_LINALG_DIVIDE_SECULAR_H
#define UNI20_LINALG_DIVIDE_SECULAR_H

#include "linalg/divide/tree.h"

enum {
    /* After these, a step must be under half the one before, or else the bracket is halved. */
    TRUSTED_STEPS = 3,
    MOST_STEPS = 200
};

/* The bidiagonal problem is the tridiagonal one in the squares of the poles. */
UNI20_INLINE double gap_between(bool singular, double pole, double origin)
{
    return singular ? (pole - origin) * (pole + origin) : pole - origin;
}

/* Sums over poles of z^2 / distance^p, for p = 1, 2 and 3, and of the first one's magnitudes. */
typedef struct moments {
    double first, second, third, size;
} moments;

UNI20_INLINE void add_pole(moments *sum, double z, double distance)
{
    const double inverse = reciprocal(distance), ratio = z * inverse, square = ratio * ratio;
    sum->first += z * ratio;
    sum->second += square;
    sum->third += square * inverse;
    sum->size += fabs(z * ratio);
}

/* The search for the root between two poles, which is origin + shift. The origin is the nearer
 * pole, so the root's distance from every pole is known to a few ulps. */
typedef struct search {
    int below, above; /* the same pole for the greatest root */
    double origin, shift;
    double low, high;
    double move; /* the last step, relative to the shift */
} search;

/* Leaves out the two poles beside the root. */
UNI20_INLINE moments far_moments(const node *m, bool singular, team w, int live, const search *at)
{
    moments sum = {0, 0, 0, 0};
    UNROLL(4)
    for (int i = w.lane; i < live; i += w.lanes) {
        const double z = reals(m, Z)[i];
        add_pole(&sum, i == at->below || i == at->above ? 0 : z,
                 gap_between(singular, reals(m, POLE)[i], at->origin) - at->shift);
    }
    for (int step = w.lanes / 2; step; step /= 2) {
        sum.first += TEAM_OTHER(w, sum.first, step);
        sum.second += TEAM_OTHER(w, sum.second, step);
        sum.third += TEAM_OTHER(w, sum.third, step);
        sum.size += TEAM_OTHER(w, sum.size, step);
    }
    return sum;
}

/* The root of a model that has the origin's own term, -weight / shift, and for all the rest a
 * constant and one free pole, which match its value and two derivatives. Convergence is cubic. The
 * free pole is never inside the bracket, but the root may be outside it, or be a NaN. */
UNI20_INLINE double model_root(double weight, double shift, double rest, const moments *sum)
{
    const double bend = sum->second > 0 ? sum->third * reciprocal(sum->second) : 0;
    const double q = 1 + bend * shift, sign = shift > 0 ? 1 : -1;
    const double a = sum->second - rest * bend, c = weight * q;
    const double b = rest * q + weight * bend - sum->second * shift;
    const double root = sign * sqrt(b * b + 4 * a * c);
    const bool alike = b * sign >= 0;
    return (alike ? 2 * c : root - b) * reciprocal(alike ? b + root : 2 * a);
}

/* Halves the bracket's logarithm, since a root may be very near its origin. */
UNI20_INLINE double halve(const search *at)
{
    const double product = at->low * at->high;
    return product > 0 ? copysign(sqrt(product), at->high) : (at->low + at->high) / 256;
}

/* Moves the shift, given the moments of all poles but the origin. Returns true at the root. */
UNI20_INLINE bool improve(search *at, double weight, double constant, const moments *sum, int step)
{
    const double own = weight * reciprocal(at->shift), rest = constant + sum->first;
    const double next = model_root(weight, at->shift, rest, sum);
    const bool found = fabs(rest - own) <= 2 * DBL_EPSILON * (constant + sum->size + fabs(own));
    /* The model's error is the cube of the move. */
    const double move = fabs((next - at->shift) * reciprocal(next + at->shift));
    const bool close = move <= 0x1p-20;
    at->low = rest < own ? at->shift : at->low;
    at->high = rest < own ? at->high : at->shift;
    const bool good =
        next > at->low && next < at->high && (step < TRUSTED_STEPS || 2 * move < at->move);
    at->move = good ? move : 2;
    if (close || !found)
        at->shift = close || good ? next : halve(at);
    return close || found;
}

UNI20_INLINE bool has_root(const node *m, int live, int place)
{
    return place < live && indices(m, GROUP)[place] == place;
}

/* Finds the root above one pole. If the steps run out, the check of the result will tell. */
UNI20_INLINE void find_root(const node *m, bool singular, team w, int place)
{
    const summary found = *summary_of(m);
    if (!has_root(m, found.live, place))
        return;
    const bool last = place + 1 == found.live;
    const int above = last ? place : indices(m, GROUP)[place + 1];
    const double *poles = reals(m, POLE);
    double z = reals(m, Z)[place], other_z = last ? 0 : reals(m, Z)[above];
    double gap = gap_between(singular, poles[above], poles[place]);
    const double high = last ? 2 * found.reach : gap;
    search at = {place, above, poles[place], high / 2, 0, high, 0};
    for (int step = 0; step < MOST_STEPS; ++step) {
        moments sum = far_moments(m, singular, w, found.live, &at);
        /* The sign at the midpoint tells which pole is the nearer. */
        if (!step && !last && (found.constant + sum.first) * at.shift + other_z * other_z < z * z) {
            const search from_above = {place, above, poles[above], -at.shift, -gap, 0, 0};
            at = from_above;
            gap = -gap;
            other_z = z;
            z = reals(m, Z)[above];
        }
        add_pole(&sum, other_z, gap - at.shift);
        if (improve(&at, z * z, found.constant, &sum, step))
            break;
    }
    if (w.lane)
        return;
    const double root = singular ? sqrt(at.origin * at.origin + at.shift) : at.origin + at.shift;
    reals(m, VALUE)[place] = ldexp(root, found.exponent);
    reals(m, ORIGIN)[place] = at.origin;
    reals(m, SHIFT)[place] = at.shift;
}

/* The square of the z for which the computed roots are exact, up to the constant. Vectors made from
 * it are orthogonal however near the roots are (Gu and Eisenstat). The roots and poles interlace,
 * so no partial product can overflow. */
UNI20_INLINE double exact_weight(const node *m, bool singular, team w, int live, int group)
{
    const double pole = reals(m, POLE)[group];
    double product = 1;
    UNROLL(4)
    for (int j = w.lane; j < live; j += w.lanes) {
        const double to_root =
            gap_between(singular, reals(m, ORIGIN)[j], pole) + reals(m, SHIFT)[j];
        const double to_pole = j == group ? 1 : gap_between(singular, reals(m, POLE)[j], pole);
        const double ratio = to_root * reciprocal(to_pole);
        product *= reals(m, Z)[j] != 0 ? ratio : 1;
    }
    for (int step = w.lanes / 2; step; step /= 2)
        product *= TEAM_OTHER(w, product, step);
    return fabs(product);
}

/* Gives one source its share of its group's z, which undoes the rotations. */
UNI20_INLINE void weigh_row(const node *m, bool singular, team w, int source)
{
    const summary found = *summary_of(m);
    const bool null = source == m->left_null || source == m->right_null;
    const int place = null ? 0 : indices(m, PLACE)[source];
    double pole = 16, z = 0; /* beyond every root */
    if (place < found.live) {
        const int group = indices(m, GROUP)[place];
        const double null_share = source == m->left_null ? found.c : found.s;
        const double share =
            null ? null_share : reals(m, SORTED_Z)[place] * reciprocal(fabs(reals(m, Z)[group]));
        pole = reals(m, POLE)[group];
        z = share * sqrt(exact_weight(m, singular, w, found.live, group));
    }
    if (w.lane)
        return;
    reals(m, ROW_POLE)[source] = pole;
    reals(m, ROW_Z)[source] = z;
}

#endif
