/* The blocks of a ragged factorization, and the steps that it takes over all of them. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_SECTOR_H
#define UNI20_LINALG_RAGGED_FACTORIZE_SECTOR_H

#include "linalg/factorize/problem.h"
#include "ops/common/staging.h"

typedef struct uni20__sector {
    uni20__factor_problem problem;
    double *spectrum;         /* NULL, or room for all the singular values */
    uni20__temporary *staged; /* NULL, or a copy of the input, which the problem then reads */
    uni20_status status;      /* UNI20_PENDING until it is solved or has failed */
} uni20__sector;

/* What a message calls one view of a list. */
typedef struct uni20__sector_role {
    char text[sizeof "vh[-9223372036854775808]"];
} uni20__sector_role;

/* sector_access.c */

/* Gives the role's text. */
const char *uni20__sector_role_set(uni20__sector_role *role, const char *list, int64_t index);

/* Sets a claim for each of the sector's tensors, and gives their number. It leaves out those that
 * repeat a claim of the `previous` sector, which may be NULL. */
int uni20__sector_claims(uni20__claim *claims, const uni20__sector *sector,
                         const uni20__sector *previous);

/* Refuses outputs that overlap, and a conflict with a caller's lease. Then stages each input that
 * another sector's outputs may overlap, so that sectors can be solved in any order. */
uni20_status uni20__sectors_isolate(uni20_stream *stream, uni20__sector *sectors, int64_t count);

/* Frees what was staged. Returns `status` unless only this failed. */
uni20_status uni20__sectors_unstage(uni20__sector *sectors, int64_t count, uni20_status status);

/* small.c */

/* Runs a kernel on the pending sectors that suit one, which are of one kind and dtype, and blocks.
 * Those that do not converge stay pending. */
uni20_status uni20__sectors_solve_small(uni20_stream *stream, uni20__sector *sectors,
                                        int64_t count);

/* sector_truncate.c */

/* Cuts the sectors' spectra as one, and sets each sector's share of the rank. `discarded_weight`
 * may be NULL. */
uni20_status uni20__sectors_truncate(int64_t *ranks, double *discarded_weight,
                                     const uni20_truncation *limits, const uni20__sector *sectors,
                                     int64_t count);

#endif
