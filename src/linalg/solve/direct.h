/* The direct methods of LAPACK, cuBLAS and cuSOLVER, for a whole stack and without a wait. */
#ifndef UNI20_LINALG_SOLVE_DIRECT_H
#define UNI20_LINALG_SOLVE_DIRECT_H

#include "linalg/solve/stacks.h"

typedef enum uni20__direct_method {
    UNI20__BY_LU,       /* a becomes its factors, and b the solution */
    UNI20__BY_CHOLESKY, /* a's lower triangle becomes its factor */
    UNI20__BY_LOWER,    /* b becomes the solution */
    UNI20__BY_UPPER
} uni20__direct_method;

/* A launch's parameters. `b` has a matrix for each of `a`, or none. */
typedef struct uni20__direct_call {
    uni20__direct_method method;
    uni20__stack a, b;
    int *infos;   /* for each matrix that is factorized: 0, or where that failed */
    void *pivots; /* room for an int64_t for each row of each matrix */
    /* The rest are for a GPU, whose libraries are called at once. */
    const uni20__op *op;
    char **addresses;        /* for the batched routines: of a's matrices, and then of b's */
    void *workspace;         /* for cuSOLVER; NULL to ask for its size */
    int *workspace_elements; /* that size */
} uni20__direct_call;

/* Runs the method, and judges the pivots. If the findings are then doubtful, load the stacks and
 * call this once more: it will take one matrix at a time. */
void uni20__direct_run(uni20__stacks *work, uni20__direct_method method, uni20__stack a,
                       uni20__stack b);

/* A launch's routine and call. */
void uni20__direct_lapack(const void *params);
uni20_status uni20__direct_cuda(const void *params);

#endif
