/* The routines of LAPACK and cuSOLVER, behind one interface. */
#ifndef UNI20_LINALG_FACTORIZE_ROUTINE_H
#define UNI20_LINALG_FACTORIZE_ROUTINE_H

#include "linalg/factorize/arena.h"

typedef enum uni20__routine {
    UNI20__GESVD,    /* work -> left, raw and right, which is V^H */
    UNI20__GESDD,    /* the same, on the host */
    UNI20__JACOBI,   /* the same, but right is V */
    UNI20__GESVDP,   /* as the last, on a GPU */
    UNI20__HEEVD,    /* left -> left and raw */
    UNI20__GEQRF,    /* work -> work and raw */
    UNI20__UNGQR,    /* left and raw -> left */
    UNI20__DILATION, /* no library's: an SVD that an attempt makes of the last three */
    UNI20__ROUTINES
} uni20__routine;

/* Matrices of an arena. Those that a routine does not use may be all zero. */
typedef struct uni20__operands {
    uni20__dense work, left, right, raw;
    bool values_only; /* for gesvd and gesdd */
} uni20__operands;

/* What a routine tells the calling thread. */
typedef struct uni20__routine_reply {
    size_t device_bytes, host_bytes; /* of workspace */
    double perturbation;             /* how far gesvdp moved the matrix */
} uni20__routine_reply;

/* A launch's parameters: work is (m, n), left (m, k) and right (k, n). */
typedef struct uni20__routine_call {
    uni20__routine routine;
    bool values_only;
    uni20_dtype dtype;
    int m, n, k;
    void *work, *left, *right, *raw;
    int *info;
    char *workspace; /* NULL to ask for its size */
    size_t workspace_bytes;
    /* These last only until the launch returns, and cuSOLVER is called at once. */
    void *host_workspace;
    uni20__routine_reply *reply;
    const uni20__op *op;
} uni20__routine_call;

/* Finds the routine its workspace, and enqueues it. Its info goes to the report. A routine that
 * gives up at once returns UNI20_ERROR_NOT_CONVERGED. `perturbation` may be NULL. */
uni20_status uni20__routine_run(double *perturbation, const uni20__arena *arena,
                                uni20__routine routine, const uni20__operands *operands);

size_t uni20__lapack_workspace(const uni20__routine_call *call);

/* A launch's routine and call. */
void uni20__lapack_run(const void *params);
uni20_status uni20__cusolver_run(const void *params);

#endif
