/* Seeded random programs, run under the checker. */
#ifndef TESTS_ORDER_PROGRAM_H
#define TESTS_ORDER_PROGRAM_H

#include "checker.h"
#include "watch.h"

enum {
    MAX_ACTORS = 8,
    MAX_STEP_KINDS = 64
};

/* One thread of a program. */
typedef struct actor actor;

/* A kind of operation. `run` gives false if it did nothing, as when its buffer was busy. */
typedef struct step {
    const char *name;
    int weight;
    bool (*run)(actor *self);
} step;

/* What programs are made of. */
extern const step mix[];
extern const int mix_count;

typedef struct program {
    uint64_t seed;
    int threads;        /* with one, timing decides nothing */
    int buffers;        /* at a time; the fewer, the more conflicts */
    int64_t operations; /* steps that did something */
    mutation mutation;
    const step *faulty_step; /* joins the mix, if not NULL */
    unsigned stop_at;        /* the faults that end it early */
} program;

/* Runs it, leaving the findings with the checker. Adds to `done`, which may be NULL, how often each
 * step of the mix did something. */
void program_run(const program *plan, int64_t *done);

#endif
