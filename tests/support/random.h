/* Seeded random numbers. `$UNI20_TEST_SEED` replaces the fixed seed. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <uni20/compiler.h>

UNI20__BEGIN_DECLS

/* One thread's generator. */
typedef struct rng {
    uint64_t state;
} rng;

/* Starts from the seed, and prints it. A test gets the same numbers alone as in its program. */
rng rng_start(void);

/* An independent generator, for another thread. */
rng rng_split(rng *parent);

uint64_t rng_next(rng *generator);

/* From `low` to `high`, both included. */
int64_t rng_between(rng *generator, int64_t low, int64_t high);

/* True once in `n` times. */
bool rng_one_in(rng *generator, int n);

UNI20__END_DECLS

#endif
