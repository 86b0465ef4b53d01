/* What the tests of reductions share: one way to call them all, and plain loops in long double. */
#ifndef TESTS_REDUCE_REFERENCE_H
#define TESTS_REDUCE_REFERENCE_H

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

typedef enum reduction {
    SUM,
    DOT,
    NORM,
    MAX_ABS,
    TRACE,
    REDUCTIONS
} reduction;

uni20_dtype result_dtype(reduction which, uni20_dtype dtype);

/* Only a dot looks at y. */
uni20_status reduce(reduction which, uni20_stream *stream, uni20_tensor out, uni20_tensor x,
                    uni20_tensor y);
uni20_status reduce_to_host(reduction which, uni20_stream *stream, void *result, uni20_tensor x,
                            uni20_tensor y);

/* The result, which must succeed. */
number reduced(reduction which, uni20_stream *stream, uni20_tensor x, uni20_tensor y);

/* A right answer, and the sum of its terms' magnitudes, which bounds the rounding errors. */
typedef struct answer {
    number value;
    long double scale;
} answer;

/* For row-major arrays. */
answer plain_reduce(reduction which, uni20_dtype dtype, const void *x, const void *y, int64_t size);

/* Allows for sums in double, and then one rounding to the dtype. Prints a value that is wrong. */
bool is_close(number got, answer want, uni20_dtype dtype);

/* Compares a row-major output with its answers, and every other byte of its arena with the mirror.
 */
void check_output(arena *to, uni20_tensor out, const answer *want);

/* A row-major tensor that lasts until the test ends. NULL values leave it unset. */
uni20_tensor tensor_of(uni20_stream *stream, uni20_dtype dtype, int rank, const int64_t *extents,
                       const void *values);

/* The same, with random values. */
uni20_tensor random_tensor(rng *random, uni20_stream *stream, uni20_dtype dtype, int rank,
                           const int64_t *extents);

#endif
