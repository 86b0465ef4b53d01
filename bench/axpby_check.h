/* Operands of small whole numbers, on which any number of calls is exact, and their check. */
#ifndef UNI20_BENCH_AXPBY_CHECK_H
#define UNI20_BENCH_AXPBY_CHECK_H

#include "bench/harness.h"

UNI20__BEGIN_DECLS

/* out = factor * factors[0] * factors[1] + addend. An absent span has no data. */
typedef struct axpby_formula {
    uni20_c128 factor;
    uni20_span factors[2], addend;
    uni20_dtype dtype, second_dtype; /* of all the operands but one, and of factors[1] */
} axpby_formula;

/* Gives a dense tensor numbers from -8 to 7, which depend on the seed. */
void axpby_scramble(cudaStream_t stream, const uni20_span *dense, uni20_dtype dtype, int seed);

/* Whether a row-major tensor holds the formula's values. Blocks. */
bool axpby_matches(cudaStream_t stream, const void *out, const axpby_formula *formula);

UNI20__END_DECLS

#endif
