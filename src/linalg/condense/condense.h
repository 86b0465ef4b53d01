/* Householder reductions of whole lists of matrices: to tridiagonal, triangular or bidiagonal form.
 *
 * A job's pointers are device pointers to column-major arrays of the list's dtype, except that d
 * and e are always double. Sides run from 1 to 2^30. Entries must be finite and of order one at
 * most. A column or row whose norm falls below 2^-900 (2^-86 in single precision) counts as reduced
 * already.
 *
 * A reflector is H = I - tau v v^H. The first entry of v is 1, which is not stored. */
#ifndef UNI20_LINALG_CONDENSE_CONDENSE_H
#define UNI20_LINALG_CONDENSE_CONDENSE_H

#include "ops/common/op.h"

UNI20__BEGIN_DECLS

/* a = Q T Q^H, as LAPACK's hetd2 with 'L'. Q is the product of n - 1 reflectors, which lie in `a`
 * from its second row on, as a QR's would. The rest of `a` is left undefined. */
typedef struct uni20__tridiagonalize_job {
    void *a; /* n x n and Hermitian, with both triangles given */
    int64_t n, lda;
    double *d, *e; /* n and n - 1 */
    void *tau;     /* n - 1 */
} uni20__tridiagonalize_job;

/* a = Q R, as LAPACK's geqr2: R, whose diagonal is real, lies above Q's reflectors. */
typedef struct uni20__triangularize_job {
    void *a; /* m x n, of any shape */
    int64_t m, n, lda;
    void *tau; /* min(m, n) */
} uni20__triangularize_job;

/* a = Q B P^H with B upper bidiagonal, as LAPACK's gebd2. Q's n reflectors lie below the diagonal
 * of `a`, as a QR's would. P's n - 1 reflectors lie in `v` from its second row on, as those of a
 * tridiagonalization do. The rest of `a` and `v` is left undefined. */
typedef struct uni20__bidiagonalize_job {
    void *a; /* m x n, with m >= n */
    int64_t m, n, lda;
    double *d, *e;     /* n and n - 1 */
    void *tauq, *taup; /* n and n - 1 */
    void *v;           /* n x n */
    int64_t ldv;
} uni20__bidiagonalize_job;

/* Each stage has three calls. `_room` gives the bytes of workspace that the stage needs, and
 * `_microseconds` estimates its time on a GPU; both read only the jobs' sizes. */

int64_t uni20__tridiagonalize_room(const uni20_device *device, uni20_dtype dtype,
                                   const uni20__tridiagonalize_job *jobs, int64_t count);
double uni20__tridiagonalize_microseconds(const uni20_device *device, uni20_dtype dtype,
                                          const uni20__tridiagonalize_job *job);
uni20_status uni20__tridiagonalize(uni20__op *op, uni20_dtype dtype,
                                   const uni20__tridiagonalize_job *jobs, int64_t count,
                                   char *workspace);

int64_t uni20__triangularize_room(const uni20_device *device, uni20_dtype dtype,
                                  const uni20__triangularize_job *jobs, int64_t count);
double uni20__triangularize_microseconds(const uni20_device *device, uni20_dtype dtype,
                                         const uni20__triangularize_job *job);
uni20_status uni20__triangularize(uni20__op *op, uni20_dtype dtype,
                                  const uni20__triangularize_job *jobs, int64_t count,
                                  char *workspace);

int64_t uni20__bidiagonalize_room(const uni20_device *device, uni20_dtype dtype,
                                  const uni20__bidiagonalize_job *jobs, int64_t count);
double uni20__bidiagonalize_microseconds(const uni20_device *device, uni20_dtype dtype,
                                         const uni20__bidiagonalize_job *job);
uni20_status uni20__bidiagonalize(uni20__op *op, uni20_dtype dtype,
                                  const uni20__bidiagonalize_job *jobs, int64_t count,
                                  char *workspace);

UNI20__END_DECLS

#endif
