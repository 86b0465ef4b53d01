/* One try at a factorization by one routine, and the verdict on it. */
#ifndef UNI20_LINALG_FACTORIZE_ATTEMPT_H
#define UNI20_LINALG_FACTORIZE_ATTEMPT_H

#include "linalg/factorize/routine.h"

/* The routines to try, in order. */
typedef struct uni20__choice {
    int count;
    uni20__routine routines[3];
    bool dilates; /* UNI20__DILATION is among them */
} uni20__choice;

uni20__choice uni20__routines_choose(const uni20__factor_problem *problem, bool on_gpu);

typedef struct uni20__attempt {
    uni20__routine routine; /* for a QR, UNI20__GEQRF */
    bool vectors;           /* else only singular values are computed */
    bool dithered;          /* the routine gets the matrix with noise at the level of rounding */
    double perturbation;    /* as the routine reports it */
} uni20__attempt;

/* Whether the arena's `right` then holds V, and not V^H. */
static inline bool uni20__attempt_gives_v(const uni20__attempt *attempt)
{
    return attempt->routine == UNI20__JACOBI || attempt->routine == UNI20__GESVDP ||
           attempt->routine == UNI20__DILATION;
}

/* Enqueues the factorization of the arena's `a` into `left`, `values` and `right`. */
uni20_status uni20__attempt_run(uni20__attempt *attempt, const uni20__arena *arena);

/* Parts of that. The first leaves Q in `left`, and R with any phases in `work`. The second fills
 * the arena's `left`, `raw` and `right`. */
uni20_status uni20__orthonormalize(const uni20__arena *arena, const uni20__operands *qr);
uni20_status uni20__dilation_run(const uni20__arena *arena);

/* Measures the result and fetches the report. Returns UNI20_ERROR_NOT_CONVERGED, with the reason
 * and the input's role, unless the result is sound. */
uni20_status uni20__attempt_verify(const uni20__attempt *attempt, const uni20__arena *arena,
                                   const char *role);

#endif
