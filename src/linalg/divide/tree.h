/* The tree of a divide and conquer, and where its numbers are kept.
 *
 * A node is a range of rows, and merges the solutions of its two halves. In their basis its matrix
 * is a diagonal one, of "poles", changed by a vector z: by a multiple of z z^T in the tridiagonal
 * problem, and by z^T as a row in the bidiagonal one.
 *
 * A bidiagonal node is "open" unless it ends the matrix: its last row, which joins it to the next
 * node, counts as zero. It keeps the resulting singular value 0 in its last column. */
#ifndef UNI20_LINALG_DIVIDE_TREE_H
#define UNI20_LINALG_DIVIDE_TREE_H

#include "linalg/divide/team.h"

/* Arrays with an entry for each row. The order is that of the halves' columns ("source"), or that
 * of the sorted poles, which is also the order of the node's own columns. */
enum {
    VALUE,    /* the eigenvalues or singular values */
    FIRST,    /* the first row of the (right) vectors */
    LAST,     /* their last row */
    OUTER,    /* by source: FIRST of the left half, then LAST of the right half */
    SORTED,   /* the poles before the rotations */
    SORTED_Z, /* z before the rotations */
    POLE,     /* the pole of this one's group */
    Z,        /* zero but at the end of a group */
    ORIGIN,   /* a root is this pole... */
    SHIFT,    /* ...plus this, or in the bidiagonal problem, its square is the pole's plus this */
    ROW_POLE, /* by source: a root's vector is ROW_Z over the distance from ROW_POLE to the root */
    ROW_Z,
    REAL_ARRAYS,
    ALONG = ORIGIN, /* a rotated pole's vector is SORTED_Z times this, from START to itself... */
    ACROSS = SHIFT  /* ...and this in the next place */
};

enum {
    PLACE, /* by source: the place among the sorted poles */
    START, /* the first place of this one's group */
    GROUP, /* the last place of the group, which alone has a root */
    INDEX_ARRAYS
};

/* What the first step of a merge finds out for the later ones. */
typedef struct summary {
    int live;         /* the poles whose z is not negligible, which are sorted to the front */
    int exponent;     /* those poles and their z are divided by 2^exponent */
    double tolerance; /* scaled likewise */
    double constant;  /* the secular function is this plus the sum of z^2 / (pole - x) */
    double reach;     /* no root is further than this from the greatest pole */
    double c, s;      /* bidiagonal: the rotation of the two halves' null vectors */
} summary;

/* The size of a tree's arrays, for each row. */
enum {
    ROW_DOUBLES = REAL_ARRAYS + sizeof(summary) / sizeof(double) + (INDEX_ARRAYS + 1) / 2
};

/* A matrix, or a piece of one. Side 0 is the eigenvectors or the right singular vectors, and side 1
 * is the left singular vectors. */
typedef struct tree {
    int n;
    bool open;
    const double *d, *e;
    double *values; /* NULL in a piece that is not the whole matrix */
    double *vectors[2];
    int64_t ld;
    double *arrays;   /* n ROW_DOUBLES */
    double *matrices; /* MATRICES_SIZE(n) for each side */
} tree;

/* Rows [begin, begin + size) of a tree. Its arrays and matrices start at its first row. */
typedef struct node {
    const tree *owner;
    int depth, begin, size;
    int left;                  /* the size of the left half */
    int left_null, right_null; /* the sources of the halves' null vectors, or -1 */
} node;

UNI20_INLINE int sides(bool singular)
{
    return singular ? 2 : 1;
}

/* The least depth at which no node has more than `size` rows. */
UNI20_INLINE int depth_for(int64_t n, int size)
{
    int depth = 0;
    while ((int64_t)size << depth < n)
        ++depth;
    return depth;
}

UNI20_INLINE int node_begin(const tree *t, int depth, int index)
{
    return (int)((int64_t)index * t->n >> depth);
}

UNI20_INLINE node node_at(const tree *t, bool singular, int depth, int index)
{
    const int begin = node_begin(t, depth, index), end = node_begin(t, depth, index + 1);
    const int size = end - begin, left = node_begin(t, depth + 1, 2 * index + 1) - begin;
    const bool nulls = singular && size > 1, open = t->open || end < t->n;
    const node m = {
        t, depth, begin, size, left, nulls ? left - 1 : -1, nulls && open ? size - 1 : -1};
    return m;
}

UNI20_INLINE double *reals(const node *m, int array)
{
    return m->owner->arrays + array * m->owner->n + m->begin;
}

UNI20_INLINE summary *summary_of(const node *m)
{
    return (summary *)(m->owner->arrays + REAL_ARRAYS * m->owner->n) + m->begin;
}

UNI20_INLINE int *indices(const node *m, int array)
{
    return (int *)(summary_of(m) - m->begin + m->owner->n) + array * m->owner->n + m->begin;
}

typedef struct matrix {
    double *data;
    int64_t ld;
} matrix;

/* A mixing matrix, and half a matrix of vectors. */
#define MATRICES_SIZE(n) ((n) * ((n) + ((n) + 1) / 2))

/* The node's vectors in the basis of its halves' vectors. */
UNI20_INLINE matrix mixing_of(const node *m, int side)
{
    const matrix mixing = {
        m->owner->matrices + side * MATRICES_SIZE((int64_t)m->owner->n) + m->begin, m->owner->n};
    return mixing;
}

/* The vectors of the node that begins at `row`. Those of one depth are stacked, each from column 0,
 * so odd depths need only half a matrix, and even ones use the result's memory. */
UNI20_INLINE matrix vectors_at(const tree *t, int side, int depth, int row)
{
    const int64_t n = t->n;
    const matrix even = {(side ? t->vectors[1] : t->vectors[0]) + row, t->ld};
    const matrix odd = {t->matrices + side * MATRICES_SIZE(n) + n * n + row, n};
    return depth % 2 ? odd : even;
}

UNI20_INLINE matrix vectors_of(const node *m, int side)
{
    return vectors_at(m->owner, side, m->depth, m->begin);
}

#endif
