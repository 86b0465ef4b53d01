/* The columns of a merge's mixing matrices. These hold the deflated vectors and the rotations too,
 * so a product with the halves' vectors is all that remains, and its shape is known beforehand. */
#ifndef UNI20_LINALG_DIVIDE_MIXING_H
#define UNI20_LINALG_DIVIDE_MIXING_H

#include "linalg/divide/secular.h"

/* One element of each side. */
typedef struct pair {
    double right, left;
} pair;

/* A column that is being written, with the first and last elements of the vector that it makes. */
typedef struct column {
    double *right, *left;
    double first, last;
} column;

UNI20_INLINE void put(column *out, const node *m, bool singular, int source, pair x)
{
    const double edge = x.right * reals(m, OUTER)[source];
    out->first += source < m->left ? edge : 0;
    out->last += source < m->left ? 0 : edge;
    out->right[source] = x.right;
    if (singular)
        out->left[source] = x.left;
}

UNI20_INLINE pair root_element(const node *m, bool singular, double origin, double shift,
                               int source)
{
    const double pole = reals(m, ROW_POLE)[source];
    const double x =
        reals(m, ROW_Z)[source] * reciprocal(gap_between(singular, pole, origin) - shift);
    const pair both = {x, source == m->left_null ? -1 : pole * x};
    return both;
}

UNI20_INLINE void put_root_vector(column *out, const node *m, bool singular, team w, int place)
{
    const double origin = reals(m, ORIGIN)[place], shift = reals(m, SHIFT)[place];
    pair squares = {0, 0};
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes) {
        const pair x = root_element(m, singular, origin, shift, i);
        squares.right += x.right * x.right;
        squares.left += x.left * x.left;
    }
    squares.right = team_sum(w, squares.right);
    squares.left = singular ? team_sum(w, squares.left) : 1;
    const pair scale = {reciprocal(sqrt(squares.right)), reciprocal(sqrt(squares.left))};
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes) {
        const pair x = root_element(m, singular, origin, shift, i);
        const pair unit = {x.right * scale.right, x.left * scale.left};
        put(out, m, singular, i, unit);
    }
}

UNI20_INLINE void put_rotated_vector(column *out, const node *m, bool singular, team w, int place)
{
    const int start = indices(m, START)[place];
    const double along = reals(m, ALONG)[place], across = reals(m, ACROSS)[place];
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes) {
        const int at = indices(m, PLACE)[i];
        const double x = at >= start && at <= place ? reals(m, SORTED_Z)[at] * along
                         : at == place + 1          ? across
                                                    : 0;
        const pair both = {x, x};
        put(out, m, singular, i, both);
    }
}

/* A vector of one half that stays as it is, or one of the rotated null vectors. */
UNI20_INLINE void put_kept_vector(column *out, const node *m, bool singular, team w, int place)
{
    const bool joined = m->left_null >= 0 && place == 0, null = place == m->right_null;
    const double c = summary_of(m)->c, s = summary_of(m)->s;
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes) {
        const double unit = indices(m, PLACE)[i] == place;
        pair x = {unit, unit};
        if (i == m->left_null)
            x.right = joined ? c : null ? -s : 0;
        if (i == m->right_null)
            x.right = joined ? s : null ? c : 0;
        put(out, m, singular, i, x);
    }
}

/* Eigenvalues rise and singular values fall. A NaN counts as infinite, so no two share a rank. */
UNI20_INLINE int rank_of(const node *m, bool singular, team w, int place)
{
    const double value = smaller(reals(m, VALUE)[place], INFINITY);
    int rank = 0;
    UNROLL(4)
    for (int i = w.lane; i < m->size; i += w.lanes) {
        const double other = smaller(reals(m, VALUE)[i], INFINITY);
        rank += (singular ? other > value : other < value) || (other == value && i < place);
    }
    return team_count(w, rank);
}

/* Only the last merge of a matrix puts its columns in order. */
UNI20_INLINE void mix_column(const node *m, bool singular, team w, int place)
{
    const bool final = m->depth == 0 && m->owner->values;
    const int to = final ? rank_of(m, singular, w, place) : place, live = summary_of(m)->live;
    const matrix right = mixing_of(m, 0), left = mixing_of(m, singular);
    column out = {right.data + to * right.ld, left.data + to * left.ld, 0, 0};
    if (has_root(m, live, place))
        put_root_vector(&out, m, singular, w, place);
    else if (place < live)
        put_rotated_vector(&out, m, singular, w, place);
    else
        put_kept_vector(&out, m, singular, w, place);
    out.first = team_sum(w, out.first);
    out.last = team_sum(w, out.last);
    if (w.lane)
        return;
    if (final)
        m->owner->values[to] = reals(m, VALUE)[place];
    if (m->size > 1) {
        reals(m, FIRST)[place] = out.first;
        reals(m, LAST)[place] = out.last;
    }
}

/* The rows of a node's vectors that come from one half, from `first` on, are a b. */
typedef struct half_product {
    int first, rows;
    matrix a, b;
} half_product;

UNI20_INLINE half_product product_of(const node *m, int side, int half)
{
    const int first = half ? m->left : 0;
    half_product x = {first, half ? m->size - first : m->left,
                      vectors_at(m->owner, side, m->depth + 1, m->begin + first),
                      mixing_of(m, side)};
    x.b.data += first;
    return x;
}

/* One column of both products. A lane takes several rows at once, which share their loads of b. */
UNI20_INLINE void multiply_column(const node *m, team w, int side, matrix out, int j)
{
    enum {
        AT_ONCE = 4
    };
    for (int half = 0; half < 2; ++half) {
        const half_product x = product_of(m, side, half);
        for (int i = w.lane; i < x.rows; i += AT_ONCE * w.lanes) {
            const double *a = x.a.data + i, *b = x.b.data + j * x.b.ld;
            double sums[AT_ONCE] = {0};
            UNROLL(2)
            for (int k = 0; k < x.rows; ++k, a += x.a.ld)
                for (int r = 0; r < AT_ONCE; ++r)
                    sums[r] += (i + r * w.lanes < x.rows ? a[r * w.lanes] : 0) * b[k];
            for (int r = 0; r < AT_ONCE; ++r)
                if (i + r * w.lanes < x.rows)
                    out.data[x.first + i + r * w.lanes + j * out.ld] = sums[r];
        }
    }
}

#endif
