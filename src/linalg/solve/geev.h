/* The eigenpairs of one general matrix in host memory, by LAPACK or cuSOLVER. Both block. */
#ifndef UNI20_LINALG_SOLVE_GEEV_H
#define UNI20_LINALG_SOLVE_GEEV_H

#include "linalg/blas/linalg.h"

/* The arrays have the dtype, and are column-major. For a real dtype, `values` has the real parts
 * and then the imaginary ones. Of a conjugate pair, the value with the positive imaginary part
 * comes first, and their two columns of `vectors` hold the real and imaginary parts of its vector.
 */
typedef struct uni20__geev {
    uni20_dtype dtype;
    int n;
    void *a;       /* destroyed */
    void *values;  /* room for 2 n elements */
    void *vectors; /* NULL if they are not wanted */
    /* LAPACK's, made on first use, for uni20__free(). */
    char *workspace;
    int workspace_elements;
} uni20__geev;

/* Each returns UNI20_ERROR_NOT_CONVERGED if its iteration fails. */

/* To balance is to scale the rows and columns, which helps a graded matrix's values, but can spoil
 * the vectors. */
uni20_status uni20__geev_lapack(uni20__geev *problem, bool balance);

/* Whether the toolkit has that routine. */
extern const bool uni20__cusolver_has_geev;
uni20_status uni20__geev_cusolver(const uni20__geev *problem, uni20_stream *stream);

#endif
