/* The Schur form A = Z T adjoint(Z) of a small matrix whose entries are at most about 1.
 *
 * Every change is a plane rotation. The arithmetic is complex, but a real matrix only ever meets
 * real rotations, so it stays real, and T has a block of order 2 for each conjugate pair. All the
 * lanes follow the same path, and share the work of each rotation. */
#ifndef UNI20_KRYLOV_SCHUR_H
#define UNI20_KRYLOV_SCHUR_H

#include "krylov/team.h"

typedef struct schur {
    number *t, *z;
    int order, pitch;
    bool real, hermitian;
} schur;

INLINED number *entry(const schur *form, int i, int j)
{
    return &form->t[i + j * form->pitch];
}

INLINED void clear_entry(const schur *form, int i, int j)
{
    MEET();
    if (LANE == 0)
        *entry(form, i, j) = real_number(0);
    MEET();
}

/* It takes (x, y) to (conj(c) x + conj(s) y, c y - s x). */
typedef struct rotation {
    number c, s;
} rotation;

INLINED void turn(number *x, number *y, rotation by)
{
    const number old_x = *x, old_y = *y;
    *x = plus_product(uni20__multiply_c128(uni20__conj_c128(by.c), old_x), uni20__conj_c128(by.s),
                      old_y);
    *y = minus(uni20__multiply_c128(by.c, old_y), uni20__multiply_c128(by.s, old_x));
}

/* The rotation that makes y zero. */
INLINED rotation rotation_of(number x, number y)
{
    if (size_of(y) == 0) {
        const rotation none = {real_number(1), real_number(0)};
        return none;
    }
    for (int i = 0; i < 2 && size_of(x) + size_of(y) < 0x1p-300; ++i)
        x = times(x, 0x1p400), y = times(y, 0x1p400);
    const double factor = 1 / sqrt(uni20__abs2_c128(x) + uni20__abs2_c128(y));
    const rotation by = {times(x, factor), times(y, factor)};
    return by;
}

/* Rotates rows and columns i and i + 1. Row i + 1 gets an exact zero in column `cleared`. */
INLINED void rotate(const schur *form, int i, rotation by, int cleared)
{
    MEET();
    for (int j = LANE; j < form->order; j += LANES) {
        turn(entry(form, i, j), entry(form, i + 1, j), by);
        if (j == cleared)
            *entry(form, i + 1, j) = real_number(0);
    }
    MEET();
    const rotation back = {uni20__conj_c128(by.c), uni20__conj_c128(by.s)};
    for (int row = LANE; row < 2 * form->order; row += LANES) {
        number *matrix = row < form->order ? form->t + row : form->z + (row - form->order);
        turn(matrix + i * form->pitch, matrix + (i + 1) * form->pitch, back);
    }
    MEET();
}

/* Makes rows and columns `low` to `high` a Hessenberg matrix. When its turn comes, a column has no
 * entry more than `depth` below the diagonal. */
INLINED void make_hessenberg(const schur *form, int low, int high, int depth)
{
    for (int j = low; j + 2 <= high; ++j)
        for (int i = j + depth < high ? j + depth : high; i >= j + 2; --i)
            if (size_of(*entry(form, i, j)) != 0)
                rotate(form, i - 1, rotation_of(*entry(form, i - 1, j), *entry(form, i, j)), j);
}

/* An eigenvalue of the block of order 2 at i: the one nearer its last entry, or the `other`. Of a
 * conjugate pair, the other has the negative imaginary part. */
ROUTINE number block_eigenvalue(const schur *form, int i, bool other)
{
    const number last = *entry(form, i + 1, i + 1);
    const number half = times(minus(*entry(form, i, i), last), 0.5);
    const number square = plus_product(uni20__multiply_c128(half, half), *entry(form, i, i + 1),
                                       *entry(form, i + 1, i));
    number root;
    if (form->hermitian || (form->real && square.re >= 0))
        root = real_number(sqrt(fabs(square.re)));
    else
        root = form->real ? uni20__make_c128(0, sqrt(-square.re)) : uni20__sqrt_c128(square);
    if ((half.re * root.re + half.im * root.im > 0) != other)
        root = uni20__negate_c128(root);
    return uni20__add_c128(last, uni20__add_c128(half, root));
}

/* One QR step on rows and columns `low` to `high`; with `both`, also one by the conjugate shift. */
INLINED void qr_step(const schur *form, int low, int high, number shift, bool both)
{
    number x = minus(*entry(form, low, low), shift), y = *entry(form, low + 1, low);
    if (both) {
        number z = times(y, entry(form, low + 2, low + 1)->re);
        const double diagonal = x.re + entry(form, low + 1, low + 1)->re - shift.re;
        x = real_number(uni20__abs2_c128(x) + entry(form, low, low + 1)->re * y.re);
        y = times(y, diagonal);
        const rotation by = rotation_of(y, z);
        turn(&y, &z, by);
        rotate(form, low + 1, by, -1);
    }
    rotate(form, low, rotation_of(x, y), -1);
    make_hessenberg(form, low, high, both ? 3 : 2);
}

INLINED bool splits_at(const schur *form, int i)
{
    const double around = 1 + size_of(*entry(form, i - 1, i - 1)) + size_of(*entry(form, i, i));
    return size_of(*entry(form, i, i - 1)) <= DBL_EPSILON / 2 * around;
}

/* T is A and Z is the identity at first. Gives false if the iteration does not converge. */
INLINED bool make_triangular(const schur *form)
{
    make_hessenberg(form, 0, form->order - 1, form->order);
    for (int high = form->order - 1, tries = 0; high > 0;) {
        int low = high;
        while (low > 0 && !splits_at(form, low))
            --low;
        if (low > 0)
            clear_entry(form, low, low - 1);
        number shift = low < high ? block_eigenvalue(form, high - 1, false) : real_number(0);
        const bool pair = form->real && !form->hermitian && shift.im != 0;
        if (low == high || (pair && low == high - 1)) {
            high = low - 1, tries = 0;
            continue;
        }
        if (++tries > 400)
            return false;
        /* The usual shift can leave a matrix as it is, as it does a cyclic permutation. */
        if (tries % 12 == 0)
            shift.re += 0.7 * size_of(*entry(form, high, high - 1));
        qr_step(form, low, high, shift, pair);
    }
    return true;
}

/* The order of the diagonal block that starts at i. */
INLINED int block_order(const schur *form, int i)
{
    return i + 1 < form->order && size_of(*entry(form, i + 1, i)) != 0 ? 2 : 1;
}

/* Solves A X - X B = C for the block A of order p at `at`, and a column-major B of order q. `x` is
 * C at first. A pivot is at least `least`, so X is finite even if A and B share an eigenvalue. */
ROUTINE void solve_sylvester(number *x, const schur *form, int at, int p, const number *b, int q,
                             double least)
{
    const int n = p * q;
    number rows[4][5];
    for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j)
            rows[i][j] =
                minus(i / p == j / p ? *entry(form, at + i % p, at + j % p) : real_number(0),
                      i % p == j % p ? b[j / p + i / p * q] : real_number(0));
        rows[i][n] = x[i];
    }
    for (int k = 0; k < n; ++k) {
        int best = k;
        for (int i = k + 1; i < n; ++i)
            best = size_of(rows[i][k]) > size_of(rows[best][k]) ? i : best;
        for (int j = k; j <= n; ++j) {
            const number moved = rows[best][j];
            rows[best][j] = rows[k][j], rows[k][j] = moved;
        }
        const number pivot = size_of(rows[k][k]) < least ? real_number(least) : rows[k][k];
        const number inverse = times(uni20__conj_c128(pivot), 1 / uni20__abs2_c128(pivot));
        for (int j = k + 1; j <= n; ++j) {
            rows[k][j] = uni20__multiply_c128(rows[k][j], inverse);
            for (int i = k + 1; i < n; ++i)
                rows[i][j] = minus(rows[i][j], uni20__multiply_c128(rows[i][k], rows[k][j]));
        }
    }
    for (int k = n - 1; k >= 0; --k) {
        x[k] = rows[k][n];
        for (int j = k + 1; j < n; ++j)
            x[k] = minus(x[k], uni20__multiply_c128(rows[k][j], x[j]));
    }
}

/* Exchanges the block of order p at `at` with the next one, of order q. The columns of (X; 1) span
 * the second one's invariant subspace, and the rotations take them to the front. */
ROUTINE void swap_blocks(const schur *form, int at, int p, int q)
{
    number b[4] = {{0, 0}}, x[4] = {{0, 0}}, span[2][4];
    for (int j = 0; j < q; ++j) {
        for (int i = 0; i < q; ++i)
            b[i + j * q] = *entry(form, at + p + i, at + p + j);
        for (int i = 0; i < p; ++i)
            x[i + j * p] = uni20__negate_c128(*entry(form, at + i, at + p + j));
    }
    solve_sylvester(x, form, at, p, b, q, DBL_EPSILON);
    for (int j = 0; j < 2; ++j)
        for (int i = 0; i < 4; ++i)
            span[j][i] = i < p && j < q ? x[i + j * p] : real_number(i - p == j);
    for (int j = 0; j < q; ++j)
        for (int i = p + j; i > j; --i) {
            const rotation by = rotation_of(span[j][i - 1], span[j][i]);
            for (int k = j; k < q; ++k)
                turn(&span[k][i - 1], &span[k][i], by);
            rotate(form, at + i - 1, by, -1);
        }
    for (int k = LANE; k < p * q; k += LANES)
        *entry(form, at + q + k % p, at + k / p) = real_number(0);
    MEET();
}

#endif
