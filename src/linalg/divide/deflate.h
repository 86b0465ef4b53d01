/* The first two steps of a merge, which set aside the poles that need no root. */
#ifndef UNI20_LINALG_DIVIDE_DEFLATE_H
#define UNI20_LINALG_DIVIDE_DEFLATE_H

#include "linalg/divide/tree.h"

/* z is alpha times the last row of the left half's vectors, then beta times the first row of the
 * right half's. */
typedef struct coupling {
    double alpha, beta;
    double norm; /* the greatest of these and the poles, by magnitude */
} coupling;

UNI20_INLINE coupling coupling_of(const node *m, bool singular, team w)
{
    const int row = m->begin + m->left - 1;
    const double beta = m->size > 1 ? m->owner->e[row] : 0;
    const double alpha = singular && m->size > 1 ? m->owner->d[row] : fabs(beta);
    double norm = larger(fabs(alpha), fabs(beta));
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes)
        norm = larger(fabs(reals(m, VALUE)[i]), norm);
    for (int step = w.lanes / 2; step; step /= 2)
        norm = larger(TEAM_OTHER(w, norm, step), norm);
    const coupling link = {alpha, beta, norm};
    return link;
}

UNI20_INLINE double z_of(const node *m, const coupling *link, int source)
{
    return (source < m->left ? link->alpha : link->beta) *
           reals(m, source < m->left ? LAST : FIRST)[source];
}

UNI20_INLINE double negligible(const coupling *link)
{
    return DBL_EPSILON * link->norm;
}

/* Live poles sort by their value. The left null vector comes before them, even if its z is
 * negligible, and the other poles and then the right null vector come after them. */
UNI20_INLINE double sort_key(const node *m, const coupling *link, int source)
{
    const double value = reals(m, VALUE)[source];
    const bool live = fabs(z_of(m, link, source)) > negligible(link) && fabs(value) < DBL_MAX;
    return source == m->left_null ? -1 : live && source != m->right_null ? value : INFINITY;
}

/* Rotates the null vectors so that only the left one has a z, and returns that. */
UNI20_INLINE double join_nulls(summary *found, const node *m, const coupling *link)
{
    const double x = z_of(m, link, m->left_null);
    const double y = m->right_null < 0 ? 0 : z_of(m, link, m->right_null);
    if (y == 0) {
        found->c = x < 0 ? -1 : 1;
        return fabs(x);
    }
    const double size = larger(fabs(x), fabs(y)), c = x / size, s = y / size;
    const double length = sqrt(c * c + s * s), inverse = reciprocal(length);
    found->c = c * inverse;
    found->s = s * inverse;
    return size * length;
}

UNI20_INLINE summary summarize(const coupling *link, bool singular, int live)
{
    summary found = UNI20_EMPTY;
    found.live = live;
    found.tolerance = DBL_EPSILON * frexp(link->norm, &found.exponent);
    const double alpha = ldexp(link->alpha, -found.exponent);
    const double beta = ldexp(link->beta, -found.exponent);
    found.constant = singular ? 1 : alpha;
    found.reach = singular ? alpha * alpha + beta * beta : 2 * alpha;
    return found;
}

/* Puts one pole and its z in their place. Only live poles are scaled, so the others stay exact. */
UNI20_INLINE void sort_pole(const node *m, bool singular, team w, int source)
{
    const coupling link = coupling_of(m, singular, w);
    const double key = sort_key(m, &link, source);
    int place = 0, live = 0;
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes) {
        const double other = sort_key(m, &link, i);
        place += other < key || (other == key && i < source);
        live += other < INFINITY;
    }
    place = team_count(w, place);
    live = team_count(w, live);
    if (w.lane)
        return;
    /* A null vector that is alone needs no root: its singular value is its z. */
    summary found = summarize(&link, singular, singular && live == 1 ? 0 : live);
    double pole = reals(m, VALUE)[source], z = z_of(m, &link, source);
    const bool null = source == m->left_null;
    if (null)
        z = pole = join_nulls(&found, m, &link);
    if (place < found.live) {
        pole = ldexp(pole, -found.exponent);
        z = ldexp(z, -found.exponent);
        /* The pole at 0 cannot be rotated away, so it gets a z, and the others keep off it. */
        z = null ? larger(z, found.tolerance) : z;
        pole = null ? 0 : singular ? larger(pole, found.tolerance) : pole;
    }
    indices(m, PLACE)[source] = place;
    reals(m, SORTED)[place] = pole;
    reals(m, SORTED_Z)[place] = z;
    reals(m, OUTER)[source] = reals(m, source < m->left ? FIRST : LAST)[source];
    if (place == 0)
        *summary_of(m) = found;
}

/* Whether the rotation that moves a z onto that of the next pole leaves a negligible element off
 * the diagonal. If it does not, the poles are more than twice the tolerance apart. */
UNI20_INLINE bool can_rotate(const node *m, const summary *found, int place, double pole, double z)
{
    const double next_z = reals(m, SORTED_Z)[place + 1], gap = reals(m, SORTED)[place + 1] - pole;
    return fabs(gap * z * next_z) <= found->tolerance * (z * z + next_z * next_z);
}

UNI20_INLINE bool near_next(const node *m, bool singular, const summary *found, int place)
{
    return place >= singular && place + 1 < found->live &&
           can_rotate(m, found, place, reals(m, SORTED)[place], reals(m, SORTED_Z)[place]);
}

/* Rotates the z of neighbouring poles, from `start` on, onto the last of them, and returns its
 * place. */
UNI20_INLINE int rotate_group(const node *m, bool singular, const summary *found, int start)
{
    double pole = reals(m, SORTED)[start], z = reals(m, SORTED_Z)[start], square = z * z;
    int at = start;
    for (; near_next(m, singular, found, at) && can_rotate(m, found, at, pole, z); ++at) {
        const double next = reals(m, SORTED)[at + 1], next_z = reals(m, SORTED_Z)[at + 1];
        square += next_z * next_z;
        const double length = sqrt(square), inverse = reciprocal(length);
        const double c = next_z * inverse, s = z * inverse, move = s * s * (next - pole);
        reals(m, VALUE)[at] = ldexp(pole + move, found->exponent);
        reals(m, ALONG)[at] = c * reciprocal(z);
        reals(m, ACROSS)[at] = -s;
        pole = next - move;
        z = length;
    }
    for (int i = start; i <= at; ++i) {
        indices(m, START)[i] = start;
        indices(m, GROUP)[i] = at;
        reals(m, POLE)[i] = pole;
        reals(m, Z)[i] = i == at ? z : 0;
    }
    return at;
}

/* A rotation only widens the gap to the pole before, so runs of near poles are independent. The
 * first of each run does its rotations. */
UNI20_INLINE void rotate_run(const node *m, bool singular, int place)
{
    const summary found = *summary_of(m);
    if (place >= found.live) {
        reals(m, VALUE)[place] = reals(m, SORTED)[place];
    } else if (!near_next(m, singular, &found, place - 1)) {
        do
            place = rotate_group(m, singular, &found, place) + 1;
        while (near_next(m, singular, &found, place - 1));
    }
}

#endif
