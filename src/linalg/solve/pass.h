/* The cheap passes around the routines and products, the same on either device. A team takes one
 * column of one matrix. One kernel serves every pass and dtype, in double precision. */
#ifndef UNI20_LINALG_SOLVE_PASS_H
#define UNI20_LINALG_SOLVE_PASS_H

#include "linalg/divide/team.h"
#include "linalg/factorize/step.h"

UNI20__BEGIN_DECLS

enum {
    UNI20__STACK_THREADS = 128,
    /* A pivot must exceed this many epsilons of what was subtracted to form it. Earlier steps can
     * magnify an LU's errors, but single precision has no digits to spare for that. */
    UNI20__PIVOT_ERRORS = 8,
    UNI20__DOUBLE_LU_ERRORS = 64,
    UNI20__POWERS = 4,          /* of a matrix, from which its Taylor polynomial is built */
    UNI20__SPARED_SQUARINGS = 6 /* the most that small powers of a matrix may save */
};

/* Dense column-major matrices, one after another. */
typedef struct uni20__stack {
    char *data;
    uni20_dtype dtype;
    int rows, columns;
    int64_t count;
} uni20__stack;

/* What can be wrong with a matrix. An earlier fault may cause a later one. */
typedef enum uni20__flaw {
    UNI20__A_NOT_FINITE,
    UNI20__B_NOT_FINITE,
    UNI20__SINGULAR,
    UNI20__INDEFINITE,
    UNI20__UNDERFLOWS,
    UNI20__OVERFLOWS,
    UNI20__FLAWS
} uni20__flaw;

/* What the host waits for. The passes only ever raise these. */
typedef struct uni20__findings {
    unsigned long long flaw;      /* the first, as ~(matrix * UNI20__FLAWS + flaw); or 0 */
    unsigned long long squarings; /* the most that a matrix needs */
    unsigned long long doubtful;  /* 1 if a pivot is beyond the bound, which voids the flaw */
} uni20__findings;

/* For each matrix of an exponential. It is halved until its norm is small. The norms of its powers
 * may then show that fewer halvings will do, and each of those costs a squaring. */
typedef struct uni20__scaling {
    unsigned long long halvings, squarings;
} uni20__scaling;

typedef enum uni20__stack_pass_kind {
    UNI20__CLEAR,    /* the findings, and any scalings */
    UNI20__POINT,    /* lists the addresses of the matrices of x, and then those of y[0] */
    UNI20__IDENTITY, /* makes x the identity */
    /* These report an entry that is not finite, and make it zero. The last three also make zero
     * what is not to be used. */
    UNI20__SCREEN,
    UNI20__SCREEN_LOWER,
    UNI20__SCREEN_UPPER,
    UNI20__SCREEN_HERMITIAN,
    UNI20__JUDGE_LU,       /* the pivots in x */
    UNI20__JUDGE_CHOLESKY, /* the same, and makes the upper triangle zero */
    UNI20__DIVIDE_COLUMNS, /* x = conj(x) / diag(y[0]), or zero for a value up to the cut-off */
    UNI20__COUNT_HALVINGS,
    UNI20__HALVE,
    UNI20__COUNT_SQUARINGS, /* from x, which is that `number`th power */
    UNI20__POLYNOMIAL,      /* x = the sum of the weights times the identity and y[0] to y[3] */
    UNI20__SQUARE,          /* ends squaring `number`, counting from 0, with x x in y[0] */
    UNI20__UNSHIFT          /* after `number` squarings */
} uni20__stack_pass_kind;

typedef struct uni20__stack_pass {
    uni20__stack_pass_kind kind;
    uni20__flaw flaw; /* what a screen reports */
    uni20__stack x;
    const char *y[UNI20__POWERS];
    double weights[UNI20__POWERS + 1];
    /* The relative cut-off; the norm that halving must reach; or, unless it is 0, the factor from 1
     * beyond which an LU's pivot is doubtful. */
    double bound;
    int number;
    int lanes; /* of a team in the kernel */
    uni20__findings *findings;
    const int *infos; /* a routine's, for each matrix */
    char **addresses;
    int64_t spacings[2]; /* of those addresses, in bytes */
    uni20__scaling *scalings;
    /* An exponential is kept less the identity where its diagonal is near 1, so that squaring loses
     * no small entry. These say where, for each column, and each squaring writes the other half. */
    unsigned char *shifts;
} uni20__stack_pass;

/* A team's column. */
typedef struct uni20__column {
    const uni20__stack_pass *pass;
    team threads;
    int64_t matrix, first; /* `first` is the index of its first element in the stack */
    int j;
} uni20__column;

UNI20_INLINE void uni20__raise(unsigned long long *figure, unsigned long long value)
{
    if (value <= *(volatile unsigned long long *)figure)
        return;
#ifdef __CUDA_ARCH__
    atomicMax(figure, value);
#else
    *figure = value;
#endif
}

UNI20_INLINE void uni20__column_report(const uni20__column *c, uni20__flaw flaw)
{
    uni20__raise(&c->pass->findings->flaw, ~(unsigned long long)(c->matrix * UNI20__FLAWS + flaw));
}

UNI20_INLINE uni20_c128 uni20__column_of(const uni20__column *c, const char *stack, int64_t i)
{
    return uni20__number_get(stack, c->pass->x.dtype, c->first + i);
}

UNI20_INLINE uni20_c128 uni20__column_get(const uni20__column *c, int64_t i)
{
    return uni20__column_of(c, c->pass->x.data, i);
}

UNI20_INLINE void uni20__column_set(const uni20__column *c, int i, uni20_c128 z)
{
    uni20__number_set(c->pass->x.data, c->pass->x.dtype, c->first + i, z);
}

/* Entry (j, k) of the column's matrix. */
UNI20_INLINE uni20_c128 uni20__column_mirror(const uni20__column *c, int k)
{
    return uni20__column_get(c, c->j + (int64_t)(k - c->j) * c->pass->x.rows);
}

UNI20_INLINE bool uni20__is_single(uni20_dtype dtype)
{
    return dtype == UNI20_F32 || dtype == UNI20_C64;
}

UNI20_INLINE double uni20__epsilon_of(uni20_dtype dtype)
{
    return uni20__is_single(dtype) ? FLT_EPSILON : DBL_EPSILON;
}

UNI20_INLINE bool uni20__number_is_finite(uni20_c128 z)
{
    return fabs(z.re) <= DBL_MAX && fabs(z.im) <= DBL_MAX;
}

/* At least the magnitude, and at most sqrt(2) times it. */
UNI20_INLINE double uni20__taxicab(uni20_c128 z)
{
    return fabs(z.re) + fabs(z.im);
}

/* sum + weight z */
UNI20_INLINE uni20_c128 uni20__plus_weighted(uni20_c128 sum, double weight, uni20_c128 z)
{
    return uni20__add_c128(sum, uni20__multiply_by_real_c128(z, weight));
}

UNI20_INLINE void uni20__column_clear(const uni20__column *c)
{
    const uni20__stack_pass *pass = c->pass;
    if (c->matrix == 0)
        pass->findings->flaw = pass->findings->squarings = pass->findings->doubtful = 0;
    if (pass->scalings)
        pass->scalings[c->matrix].halvings = pass->scalings[c->matrix].squarings = 0;
}

/* Here `x` counts as one column for each matrix. */
UNI20_INLINE void uni20__column_point(const uni20__column *c)
{
    const uni20__stack_pass *pass = c->pass;
    pass->addresses[c->matrix] = pass->x.data + c->matrix * pass->spacings[0];
    pass->addresses[pass->x.count + c->matrix] = (char *)pass->y[0] + c->matrix * pass->spacings[1];
}

UNI20_INLINE void uni20__column_screen(const uni20__column *c)
{
    const uni20__stack_pass_kind kind = c->pass->kind;
    const bool hermitian = kind == UNI20__SCREEN_HERMITIAN;
    for (int i = c->threads.lane; i < c->pass->x.rows; i += c->threads.lanes) {
        uni20_c128 z = uni20__column_get(c, i);
        const bool used =
            kind == UNI20__SCREEN || (kind == UNI20__SCREEN_UPPER ? i <= c->j : i >= c->j);
        if (hermitian && i == c->j)
            uni20__column_set(c, i, z = uni20__make_c128(z.re, 0));
        if (used && !uni20__number_is_finite(z))
            uni20__column_report(c, c->pass->flaw);
        if (!used || !uni20__number_is_finite(z))
            uni20__column_set(c, i, uni20__make_c128(0, 0));
        if (kind != UNI20__SCREEN && !hermitian && i == c->j && uni20__taxicab(z) == 0)
            uni20__column_report(c, UNI20__SINGULAR);
    }
}

/* Whether a pivot is exactly zero depends on how a device rounds, so one that could be all rounding
 * error counts as zero too. The scales of the rows and the columns do not enter that test. */
UNI20_INLINE void uni20__column_judge_lu(const uni20__column *c)
{
    const double errors = uni20__is_single(c->pass->x.dtype)
                              ? UNI20__PIVOT_ERRORS * FLT_EPSILON
                              : UNI20__DOUBLE_LU_ERRORS * DBL_EPSILON;
    double noise = 0;
    for (int k = c->threads.lane; k < c->j; k += c->threads.lanes)
        noise += errors * uni20__taxicab(uni20__column_mirror(c, k)) *
                 uni20__taxicab(uni20__column_get(c, k));
    noise = team_sum(c->threads, noise);
    const uni20_c128 pivot = uni20__column_get(c, c->j);
    const double size = uni20__taxicab(pivot), bound = c->pass->bound;
    if (bound > 0 && (c->pass->infos[c->matrix] || !(size < bound && size * bound > 1)))
        uni20__raise(&c->pass->findings->doubtful, 1);
    const bool finite = uni20__number_is_finite(pivot) && noise <= DBL_MAX;
    if (c->pass->infos[c->matrix] || (finite && size <= noise))
        uni20__column_report(c, UNI20__SINGULAR);
    else if (!finite)
        uni20__column_report(c, UNI20__OVERFLOWS);
}

UNI20_INLINE void uni20__column_judge_cholesky(const uni20__column *c)
{
    const double errors = UNI20__PIVOT_ERRORS * uni20__epsilon_of(c->pass->x.dtype);
    double subtracted = 0;
    for (int k = c->threads.lane; k < c->j; k += c->threads.lanes) {
        subtracted += uni20__abs2_c128(uni20__column_mirror(c, k));
        uni20__column_set(c, k, uni20__make_c128(0, 0));
    }
    subtracted = team_sum(c->threads, subtracted);
    const double root = uni20__column_get(c, c->j).re;
    if (c->pass->infos[c->matrix] || !(root > 0 && root * root > errors * subtracted))
        uni20__column_report(c, UNI20__INDEFINITE);
}

UNI20_INLINE void uni20__column_divide(const uni20__column *c)
{
    const uni20__stack_pass *pass = c->pass;
    const uni20_dtype real = uni20__is_single(pass->x.dtype) ? UNI20_F32 : UNI20_F64;
    const int64_t first = c->matrix * pass->x.columns;
    const double value = uni20__number_get(pass->y[0], real, first + c->j).re;
    const bool kept = value > pass->bound * uni20__number_get(pass->y[0], real, first).re;
    for (int i = c->threads.lane; i < pass->x.rows; i += c->threads.lanes)
        uni20__column_set(
            c, i,
            kept ? uni20__divide_by_real_c128(uni20__conj_c128(uni20__column_get(c, i)), value)
                 : uni20__make_c128(0, 0));
}

/* The halvings of a matrix that bring this column of its `power`th power within the bound. */
UNI20_INLINE double uni20__column_excess(const uni20__column *c, int power)
{
    double norm = 0;
    for (int i = c->threads.lane; i < c->pass->x.rows; i += c->threads.lanes)
        norm += uni20__taxicab(uni20__column_get(c, i));
    norm = fmin(team_sum(c->threads, norm), DBL_MAX);
    return ceil(log2(norm) / power - log2(c->pass->bound));
}

UNI20_INLINE void uni20__column_count_squarings(const uni20__column *c)
{
    uni20__scaling *scaling = &c->pass->scalings[c->matrix];
    const double more =
        fmax(uni20__column_excess(c, c->pass->number), -(double)UNI20__SPARED_SQUARINGS);
    const unsigned long long count =
        (unsigned long long)fmax((double)scaling->halvings + more, 0.0);
    uni20__raise(&scaling->squarings, count);
    uni20__raise(&c->pass->findings->squarings, count);
}

/* An entry may underflow only if it cannot matter, even times the largest off the diagonal. */
UNI20_INLINE void uni20__column_halve(const uni20__column *c)
{
    const double factor = ldexp(1.0, -(int)c->pass->scalings[c->matrix].halvings);
    const double least = uni20__is_single(c->pass->x.dtype) ? FLT_MIN : DBL_MIN;
    const double epsilon = uni20__epsilon_of(c->pass->x.dtype);
    for (int i = c->threads.lane; i < c->pass->x.rows; i += c->threads.lanes) {
        const uni20_c128 z = uni20__column_get(c, i);
        const double size = uni20__taxicab(z);
        if (size * factor < least && size > epsilon * (i == c->j ? 1 : factor))
            uni20__column_report(c, UNI20__UNDERFLOWS);
        uni20__column_set(c, i, uni20__multiply_by_real_c128(z, factor));
    }
}

/* Term k also undoes, k times, the halvings that proved needless. */
UNI20_INLINE void uni20__column_polynomial(const uni20__column *c)
{
    const uni20__stack_pass *pass = c->pass;
    const uni20__scaling scaling = pass->scalings[c->matrix];
    const double factor = ldexp(1.0, (int)scaling.halvings - (int)scaling.squarings);
    for (int i = c->threads.lane; i < pass->x.rows; i += c->threads.lanes) {
        uni20_c128 sum = {0, 0};
        for (int k = UNI20__POWERS; k > 0; --k)
            sum = uni20__multiply_by_real_c128(
                uni20__plus_weighted(sum, pass->weights[k], uni20__column_of(c, pass->y[k - 1], i)),
                factor);
        sum.re += i == c->j ? pass->weights[0] : 0;
        uni20__column_set(c, i, sum);
    }
}

UNI20_INLINE unsigned char *uni20__column_shifts(const uni20__column *c, int squarings)
{
    const uni20__stack *x = &c->pass->x;
    return c->pass->shifts + (squarings % 2 * x->count + c->matrix) * x->columns;
}

/* What entry (i, i) lacks. */
UNI20_INLINE int uni20__column_shift(const uni20__column *c, int i)
{
    return c->pass->number == 0 ? 1 : uni20__column_shifts(c, c->pass->number)[i];
}

/* With d for the shifts, (x + d)^2 = (x x + d x + x d) + d. */
UNI20_INLINE void uni20__column_square(const uni20__column *c)
{
    const uni20__stack_pass *pass = c->pass;
    const bool done = (unsigned)pass->number >= pass->scalings[c->matrix].squarings;
    const int shift = uni20__column_shift(c, c->j);
    for (int i = c->threads.lane; i < pass->x.rows; i += c->threads.lanes) {
        uni20_c128 z = uni20__column_get(c, i);
        if (!done)
            z = uni20__plus_weighted(uni20__column_of(c, pass->y[0], i),
                                     shift + uni20__column_shift(c, i), z);
        if (i == c->j) {
            const int next = done ? shift : z.re + shift > 0.5;
            uni20__column_shifts(c, pass->number + 1)[i] = (unsigned char)next;
            z.re += shift - next;
        }
        uni20__column_set(c, i, z);
    }
}

UNI20_INLINE void uni20__column_unshift(const uni20__column *c)
{
    for (int i = c->threads.lane; i < c->pass->x.rows; i += c->threads.lanes) {
        const uni20_c128 z = uni20__column_get(c, i);
        if (!uni20__number_is_finite(z))
            uni20__column_report(c, UNI20__OVERFLOWS);
        if (i == c->j)
            uni20__column_set(c, i, uni20__add_by_real_c128(z, uni20__column_shift(c, i)));
    }
}

UNI20_INLINE void uni20__stack_pass_column(const uni20__stack_pass *pass, team threads,
                                           int64_t matrix, int j)
{
    const uni20__column column = {pass, threads, matrix,
                                  (matrix * pass->x.columns + j) * pass->x.rows, j};
    const uni20__column *c = &column;
    switch (pass->kind) {
    case UNI20__CLEAR:
        uni20__column_clear(c);
        break;
    case UNI20__POINT:
        uni20__column_point(c);
        break;
    case UNI20__IDENTITY:
        for (int i = c->threads.lane; i < pass->x.rows; i += c->threads.lanes)
            uni20__column_set(c, i, uni20__make_c128(i == j, 0));
        break;
    case UNI20__JUDGE_LU:
        uni20__column_judge_lu(c);
        break;
    case UNI20__JUDGE_CHOLESKY:
        uni20__column_judge_cholesky(c);
        break;
    case UNI20__DIVIDE_COLUMNS:
        uni20__column_divide(c);
        break;
    case UNI20__COUNT_HALVINGS:
        uni20__raise(&pass->scalings[matrix].halvings,
                     (unsigned long long)fmax(uni20__column_excess(c, 1), 0.0));
        break;
    case UNI20__HALVE:
        uni20__column_halve(c);
        break;
    case UNI20__COUNT_SQUARINGS:
        uni20__column_count_squarings(c);
        break;
    case UNI20__POLYNOMIAL:
        uni20__column_polynomial(c);
        break;
    case UNI20__SQUARE:
        uni20__column_square(c);
        break;
    case UNI20__UNSHIFT:
        uni20__column_unshift(c);
        break;
    default:
        uni20__column_screen(c);
    }
}

/* Takes a uni20__stack_pass, with any number of blocks. */
extern const void *const uni20__stack_pass_kernel;

UNI20__END_DECLS

#endif
