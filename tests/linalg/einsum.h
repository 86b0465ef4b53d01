/* Checks a contraction against a plain loop in long double. */
#ifndef TESTS_LINALG_EINSUM_H
#define TESTS_LINALG_EINSUM_H

#include <uni20/uni20.h>

#include "linalg/contract/contraction.h"
#include "tests/support/numbers.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    C,
    A,
    B,
    OPERANDS,
    LETTERS = 26
};

/* One call. Labels are small letters. */
typedef struct einsum {
    char labels[OPERANDS][UNI20_MAX_RANK + 1];
    uni20_tensor views[OPERANDS];
    arena *homes[OPERANDS];
    uni20_scalar scalars[2]; /* alpha and beta */
    const arena *scalar_homes[2];
    bool as_arrays; /* it calls uni20_contract_arrays() */
} einsum;

/* What a call did, by its launches' ranges. */
typedef struct effort {
    int launches;
    int64_t
        packed_bytes; /* written elsewhere than to c's buffer and to all of a stream's own buffer */
} effort;

/* Makes the call, and checks c's values and that no other byte of an arena changed. */
effort check_einsum(uni20_stream *stream, const einsum *call);

/* The same for new row-major tensors. `text` is like "ik*,kj->ij", where a star conjugates and a
 * prime makes an input real, and `extents` like "i=2,j=3,k=4". */
effort check_dense(uni20_stream *stream, uni20_dtype dtype, const char *text, const char *extents);

/* Overrules the planner until it is called again, wherever the method applies; UNI20__NOTHING gives
 * the choice back. `reshape` may be NULL, or change a gathering contraction's shape. */
typedef void reshaper(uni20__gather_shape *made, const uni20__gather_problem *problem,
                      void *context);
void force_method(uni20__contraction_method method, reshaper *reshape, void *context);

/* A reshaper that draws any valid shape from the rng that it is given. */
reshaper draw_shape;

/* What the last contraction with terms was planned to do. */
const uni20__contraction_choice *last_choice(void);

/* A row-major view of all of a new arena. */
uni20_tensor dense_view(arena *made, rng *random, uni20_stream *stream, uni20_dtype dtype,
                        const shape *of);

#endif
