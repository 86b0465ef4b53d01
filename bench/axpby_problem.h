/* One elementwise call to time: its operands, and the check of what all its runs have left. */
#ifndef UNI20_BENCH_AXPBY_PROBLEM_H
#define UNI20_BENCH_AXPBY_PROBLEM_H

#include "bench/harness.h"

typedef enum axpby_kind {
    AXPBY_HOST_SCALARS,   /* out += alpha x */
    AXPBY_DEVICE_SCALARS, /* the same */
    AXPBY_SCALE_ROWS,     /* out = x y, where y is a real column */
    AXPBY_SCALE_COLUMNS,  /* or a real row */
    AXPBY_THREE_INPUTS    /* out = alpha x y + z */
} axpby_kind;

/* The output is a row-major matrix, as are y and z. */
typedef struct axpby_case {
    axpby_kind kind;
    uni20_dtype dtype;
    int64_t rows, columns;
    bool adjoint; /* x is the adjoint of a row-major matrix */
} axpby_case;

typedef struct axpby_problem {
    axpby_case c;
    uni20_stream *stream;
    uni20_tensor out, x_storage, x, y, z; /* for axpby, z is what `out` started as */
    uni20_tensor device_scalars[2];
    uni20_scalar alpha, beta;
    int64_t calls;
} axpby_problem;

axpby_problem *axpby_problem_create(uni20_stream *stream, axpby_case c);

/* The task for bench_compare(). */
bench_task axpby_problem_task(axpby_problem *problem);

/* What one call must read and write. */
int64_t axpby_problem_bytes(const axpby_problem *problem);

/* Checks the result, notes the case with its time and ratio, and frees the problem. */
void axpby_problem_finish(axpby_problem *problem, double seconds, double ratio);

#endif
