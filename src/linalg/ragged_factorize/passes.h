/* The passes over all the tasks of a list, before, between and after the stages. They cost little
 * beside those, so one piece of code serves every dtype and both devices, in double precision. */
#ifndef UNI20_LINALG_RAGGED_FACTORIZE_PASSES_H
#define UNI20_LINALG_RAGGED_FACTORIZE_PASSES_H

#include "linalg/ragged_factorize/output_passes.h"
#include "linalg/ragged_factorize/staging_passes.h"

UNI20__BEGIN_DECLS

typedef enum uni20__pass {
    UNI20__MEASURE,  /* finds the largest and the least entry of the input */
    UNI20__LOAD,     /* copies the input, with its largest entry scaled into [1/2, 1) */
    UNI20__CONCLUDE, /* scales the values back, and gives the verdict */
    UNI20__EXPAND,   /* copies the kept real vectors into the factors, for the reflectors */
    UNI20__SURVEY,   /* finds the largest entry in each stretch of a long vector */
    UNI20__GAUGE,    /* chooses each vector's phase */
    UNI20__STORE,    /* writes the caller's outputs */
    UNI20__PASSES
} uni20__pass;

enum {
    UNI20__PASS_LANES = 32,
    UNI20__PASS_THREADS = 256
};

/* By pass. */
extern const void *const uni20__pass_kernels[UNI20__PASSES];

UNI20_INLINE void uni20__pass_run(uni20__pass pass, const uni20__share *s)
{
    if (pass == UNI20__STORE)
        uni20__pass_store(s);
    else if (pass == UNI20__SURVEY && !s->verdict->status)
        uni20__pass_survey(s);
    else if (pass == UNI20__GAUGE && !s->verdict->status)
        uni20__pass_gauge(s);
    else if (pass == UNI20__MEASURE && s->verdict->staged)
        uni20__pass_measure(s);
    else if (pass == UNI20__LOAD && s->verdict->staged)
        uni20__pass_load(s);
    else if (pass == UNI20__CONCLUDE && s->verdict->staged)
        uni20__pass_conclude(s);
    else if (pass == UNI20__EXPAND && s->verdict->staged)
        uni20__pass_expand(s);
}

UNI20__END_DECLS

#endif
