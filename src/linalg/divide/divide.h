/* The eigenproblem of real symmetric tridiagonal matrices and the SVD of real upper bidiagonal
 * ones, by divide and conquer, for a whole list at once. */
#ifndef UNI20_LINALG_DIVIDE_DIVIDE_H
#define UNI20_LINALG_DIVIDE_DIVIDE_H

#include "ops/common/op.h"

/* T = z diag(values) z^T, where T has the diagonal d[0..n) and the off-diagonal e[0..n - 1). The
 * pointers are the device's, and n is at least 1. `*failed` is set to 1 if the result fails a check
 * of its residual and orthogonality, and is otherwise left alone. */
typedef struct uni20__tridiagonal_solve_job {
    int64_t n;
    const double *d, *e;
    double *values; /* rising */
    double *z;
    int64_t ldz;
    int *failed;
} uni20__tridiagonal_solve_job;

/* B = u diag(values) v^T, where B has the diagonal d and the superdiagonal e. The rest is as above.
 */
typedef struct uni20__bidiagonal_solve_job {
    int64_t n;
    const double *d, *e;
    double *values; /* falling, and not negative */
    double *u, *v;
    int64_t ld;
    int *failed;
} uni20__bidiagonal_solve_job;

/* The bytes of workspace, from the sizes alone: about 12 n^2 for each tridiagonal matrix and 24 n^2
 * for each bidiagonal one, and next to nothing where n is small. */
int64_t uni20__tridiagonal_solve_room(const uni20_device *device,
                                      const uni20__tridiagonal_solve_job *jobs, int64_t count);
int64_t uni20__bidiagonal_solve_room(const uni20_device *device,
                                     const uni20__bidiagonal_solve_job *jobs, int64_t count);

/* Enqueue the work, and do not wait. `jobs` is on the host. */
uni20_status uni20__tridiagonal_solve(uni20__op *op, const uni20__tridiagonal_solve_job *jobs,
                                      int64_t count, char *workspace);
uni20_status uni20__bidiagonal_solve(uni20__op *op, const uni20__bidiagonal_solve_job *jobs,
                                     int64_t count, char *workspace);

#endif
