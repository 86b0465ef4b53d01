/* The private memory of one factorization: dense matrices in one buffer, and work on them. */
#ifndef UNI20_LINALG_FACTORIZE_ARENA_H
#define UNI20_LINALG_FACTORIZE_ARENA_H

#include <float.h>

#include "linalg/blas/gemm.h"
#include "linalg/factorize/problem.h"
#include "linalg/factorize/step.h"
#include "ops/reduce/reduce.h"

/* The report holds these, as real numbers, and then the values. */
enum {
    UNI20__REPORT_INFO,     /* the routine's, as an int in the first bytes */
    UNI20__REPORT_NORM,     /* of a */
    UNI20__REPORT_RESIDUAL, /* its norm */
    UNI20__REPORT_SKEW,     /* the largest entry of the Gram matrices less the identity */
    UNI20__REPORT_PEAK,     /* the largest entry of a, and later of what carries its scale */
    UNI20__REPORT_FAINT,    /* 1 if a has entries that are far below its largest */
    UNI20__REPORT_FIGURES
};

typedef struct uni20__arena {
    uni20__op *op; /* owns the memory, and holds no lease between the calls below */
    const uni20__placed *memory;
    uni20__dense a;           /* (m, n): the input, scaled; for an SVD, m >= n */
    uni20__dense work;        /* (m, n): what a routine destroys, and later the residual */
    uni20__dense left, right; /* (m, k) and (k, n) */
    uni20__dense grams;       /* (k, k) for each orthonormal factor, side by side */
    uni20__dense raw;         /* (k): a routine's values, or its reflectors' coefficients */
    uni20__dense values;      /* (k): within the report */
    uni20__dense report;
    /* These are empty unless the SVD may go by way of the dilation. */
    uni20__dense dilation;     /* (m + n, m + n) */
    uni20__dense eigenvalues;  /* (m + n) */
    uni20__dense coefficients; /* (k): of reflectors */
    uni20__dense fetched;      /* room for the report on the host */
    bool borrows_lapack; /* it is on a GPU, but routines run on the calling thread, on a copy */
} uni20__arena;

/* The problem is not empty. The caller frees `fetched.data`, even after a failure. */
uni20_status uni20__arena_create(uni20__arena *arena, uni20__op *op,
                                 const uni20__factor_problem *problem, bool transposed,
                                 bool dilated);

static inline int64_t uni20__dense_bytes(uni20__dense x)
{
    return (int64_t)x.rows * x.columns * uni20__dtype_size(x.dtype);
}

/* `count` columns from `first` on. */
uni20__dense uni20__dense_columns(uni20__dense x, int first, int count);

/* Describes a matrix of the arena as a tensor. */
void uni20__arena_view(uni20__own_view *view, const uni20__arena *arena, uni20__dense x);

static inline uni20__matrix uni20__dense_plain(uni20__dense x)
{
    return (uni20__matrix){.data = x.data, .row_stride = 1, .column_stride = x.rows};
}

static inline uni20__matrix uni20__dense_adjoint(uni20__dense x)
{
    return (uni20__matrix){
        .data = x.data, .row_stride = x.rows, .column_stride = 1, .conjugate = true};
}

static inline uni20__step uni20__step_copy(uni20__dense out, uni20__dense x)
{
    return (uni20__step){.kind = UNI20__STEP_SCALE, .out = out, .x = x, .factors = {1, 1}};
}

/* Launches a step under a lease of the arena's op. */
uni20_status uni20__step_launch(const uni20__op *op, const uni20__step *step);

/* The rest lease and release. */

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
