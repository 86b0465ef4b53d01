/* The generator is SplitMix64. */
#include "random.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tap.h"

rng rng_start(void)
{
    rng generator = {20};
    const char *text = getenv("UNI20_TEST_SEED");
    if (text && *text) {
        char *end;
        generator.state = strtoull(text, &end, 0);
        if (*end)
            tap_bail_out("UNI20_TEST_SEED is \"%s\", which is not a number", text);
    }
    tap_note("UNI20_TEST_SEED=%" PRIu64, generator.state);
    return generator;
}

rng rng_split(rng *parent)
{
    return (rng){rng_next(parent)};
}

uint64_t rng_next(rng *generator)
{
    uint64_t bits = generator->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

int64_t rng_between(rng *generator, int64_t low, int64_t high)
{
    return low + (int64_t)(rng_next(generator) % ((uint64_t)(high - low) + 1));
}

bool rng_one_in(rng *generator, int n)
{
    return rng_between(generator, 1, n) == 1;
}
