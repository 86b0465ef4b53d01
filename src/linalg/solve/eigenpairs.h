/* Gives a routine's eigenpairs their order and gauge, and checks them. This is all on the host,
 * and takes O(n^2) time. */
#ifndef UNI20_LINALG_SOLVE_EIGENPAIRS_H
#define UNI20_LINALG_SOLVE_EIGENPAIRS_H

#include "linalg/solve/geev.h"

typedef struct uni20__eigenvalue {
    uni20_c128 value;
    double key; /* by which it is being sorted */
    int column; /* of the routine's */
} uni20__eigenvalue;

/* Reads and sorts the n values. Gives whether they are finite. */
bool uni20__eigenvalues_sort(uni20__eigenvalue *sorted, const uni20__geev *solved);

/* Writes the sorted values' vectors to `v`, which is column-major with a complex `dtype`. Gives
 * whether they are eigenvectors of `factor` times `a`. `room` is for 3 n numbers. */
bool uni20__eigenvectors_write(void *v, uni20_dtype dtype, const uni20__geev *solved,
                               const uni20__eigenvalue *sorted, const char *a, double factor,
                               uni20_c128 *room);

#endif
