/* The private memory of one factorization: dense matrices in one buffer, and work on them. */
#ifndef UNI20_LINALG_FACTORIZE_ARENA_H
#define UNI20_LINALG_FACTORIZE_ARENA_H

#include <float.h>

#include "linalg/factorize/problem.h"
#include "linalg/factorize/step.h"
#include "ops/common/staging.h"
#include "ops/reduce/reduce.h"

/* The report holds these, as real numbers, and then the values. */
enum {
    UNI20__REPORT_INFO,     /* the driver's, as an int in the first bytes */
    UNI20__REPORT_NORM,     /* of a */
    UNI20__REPORT_RESIDUAL, /* its norm */
    UNI20__REPORT_SKEW,     /* the largest entry of the Gram matrices less the identity */
    UNI20__REPORT_PEAK,     /* the largest entry of a, and later of what carries its scale */
    UNI20__REPORT_FIGURES
};

/* It points into itself, so it must not be moved. */
typedef struct uni20__arena {
    uni20_stream *stream;
    uni20__temporary memory;
    uni20__dense a;           /* (m, n): the input, scaled; for an SVD, m >= n */
    uni20__dense work;        /* (m, n): what a driver destroys, and later the residual */
    uni20__dense left, right; /* (m, k) and (k, n) */
    uni20__dense grams;       /* (k, k) for each orthonormal factor, side by side */
    uni20__dense raw;         /* (k): a driver's values, or its reflectors' coefficients */
    uni20__dense values;      /* (k): within the report */
    uni20__dense report;
    /* These are empty unless the SVD may go by way of the dilation. */
    uni20__dense dilation;     /* (m + n, m + n) */
    uni20__dense eigenvalues;  /* (m + n) */
    uni20__dense coefficients; /* (k): of reflectors */
    uni20__dense fetched;      /* room for the report on the host */
} uni20__arena;

/* The problem is not empty. */
uni20_status uni20__arena_create(uni20__arena *arena, uni20_stream *stream,
                                 const uni20__factor_problem *problem, bool transposed,
                                 bool dilated);

/* As uni20__temporary_destroy(). */
uni20_status uni20__arena_destroy(uni20__arena *arena, uni20_status status);

static inline int64_t uni20__dense_bytes(uni20__dense x)
{
    return (int64_t)x.rows * x.columns * uni20__dtype_size(x.dtype);
}

/* `count` columns from `first` on. */
uni20__dense uni20__dense_columns(uni20__dense x, int first, int count);

/* Tells the touch hook, if there is one, of a matrix, if it has data. */
void uni20__dense_touch(uni20_stream *stream, uni20__dense x, bool write);

/* Describes a matrix of the arena as a tensor. Do not destroy it. */
void uni20__arena_view(uni20__temporary *view, const uni20__arena *arena, uni20__dense x);

static inline uni20__step uni20__step_copy(uni20__dense out, uni20__dense x)
{
    return (uni20__step){.kind = UNI20__STEP_SCALE, .out = out, .x = x, .factors = {1, 1}};
}

/* Launches a step inside a submission that holds the arena. */
uni20_status uni20__step_submit(const uni20__submission *submission, const uni20__step *step);

/* The rest are submissions of their own. */

uni20_status uni20__arena_steps(const uni20__arena *arena, const uni20__step *steps, int count);

/* Reduces the real and imaginary parts of x to one figure of the report. */
uni20_status uni20__arena_measure(const uni20__arena *arena, int figure,
                                  const uni20__reduction *reduction, uni20__dense x);

/* Blocks until the first `count` numbers of the report are in `fetched`. */
uni20_status uni20__arena_fetch(const uni20__arena *arena, int count);

static inline double uni20__arena_epsilon(const uni20__arena *arena)
{
    return arena->report.dtype == UNI20_F32 ? FLT_EPSILON : DBL_EPSILON;
}

/* A fetched number. */
static inline double uni20__arena_figure(const uni20__arena *arena, int figure)
{
    return uni20__dense_get(&arena->fetched, figure, 0).re;
}

#endif
