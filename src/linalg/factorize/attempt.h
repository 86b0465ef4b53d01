/* One try at a factorization by one driver, and the verdict on it. */
#ifndef UNI20_LINALG_FACTORIZE_ATTEMPT_H
#define UNI20_LINALG_FACTORIZE_ATTEMPT_H

#include "linalg/factorize/driver.h"

typedef struct uni20__attempt {
    uni20__routine routine; /* for a QR, UNI20__GEQRF */
    bool vectors;           /* else only singular values are computed */
    double perturbation;    /* as the driver reports it */
} uni20__attempt;

/* Whether the arena's `right` then holds V, and not V^H. */
static inline bool uni20__attempt_gives_v(const uni20__attempt *attempt)
{
    return attempt->routine == UNI20__JACOBI || attempt->routine == UNI20__GESVDP;
}

/* Enqueues the factorization of the arena's `a` into `left`, `values` and `right`. */
uni20_status uni20__attempt_run(uni20__attempt *attempt, const uni20__arena *arena);

/* Measures the result and fetches the report. Returns UNI20_ERROR_NOT_CONVERGED, with the reason
 * and the input's role, unless the result is sound. */
uni20_status uni20__attempt_verify(const uni20__attempt *attempt, const uni20__arena *arena,
                                   const char *role);

#endif
