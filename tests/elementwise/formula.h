/* Checks an elementwise operation against a plain loop in long double. */
#ifndef TESTS_ELEMENTWISE_FORMULA_H
#define TESTS_ELEMENTWISE_FORMULA_H

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

enum {
    MAX_TENSORS = 5,
    MAX_SCALARS = 4
};

/* In both functions, t[0] is the output, the other t are the inputs, and s are the scalars. */
typedef struct formula {
    uni20_status (*call)(uni20_stream *stream, const uni20_tensor *t, const uni20_scalar *s);
    number (*value)(const number *t, const number *s);
    int inputs, scalars;
    unsigned real;         /* bit k: tensor k is real in the complex types too */
    unsigned real_scalars; /* the same for scalar k */
    bool real_only;        /* it takes no complex dtype */
    int ulps;  /* the error allowed, in epsilons of the result's magnitude plus `terms` */
    int terms; /* bounds what may cancel, for parts from -1 to 1 */
} formula;

/* Defines a formula. The fields from `inputs` on follow the two expressions. */
#define FORMULA(name, call_expression, value_expression, ...)                                      \
    static uni20_status call_##name(uni20_stream *stream, const uni20_tensor *t,                   \
                                    __attribute__((unused)) const uni20_scalar *s)                 \
    {                                                                                              \
        return call_expression;                                                                    \
    }                                                                                              \
    static number value_##name(__attribute__((unused)) const number *t,                            \
                               __attribute__((unused)) const number *s)                            \
    {                                                                                              \
        return value_expression;                                                                   \
    }                                                                                              \
    static const formula name = {.call = call_##name, .value = value_##name, __VA_ARGS__}

/* Defines a formula, and its tests on random views of every dtype. */
#define TESTED_FORMULA(name, ...)                                                                  \
    FORMULA(name, __VA_ARGS__);                                                                    \
    TEST(name##_matches_a_plain_loop)                                                              \
    {                                                                                              \
        try_every_dtype(&name, APART);                                                             \
    }                                                                                              \
    TEST(name##_reads_all_that_overlaps_its_output_first)                                          \
    {                                                                                              \
        try_every_dtype(&name, TOGETHER);                                                          \
    }

/* The arguments of one call, and the arenas that hold them. */
typedef struct arguments {
    uni20_tensor tensors[MAX_TENSORS];
    uni20_scalar scalars[MAX_SCALARS];
    arena *tensor_homes[MAX_TENSORS], *scalar_homes[MAX_SCALARS];
} arguments;

/* formula.c */

/* Makes the call, and checks the output's values and that no other byte of an arena changed. */
void check_call(uni20_stream *stream, const formula *of, const arguments *given);

/* trials.c */

typedef enum placement {
    APART,   /* each tensor and device scalar has its own buffer */
    TOGETHER /* they share one, and overlap at random */
} placement;

/* Checks calls on random views and scalars. TOGETHER needs dtypes of one precision. */
void try_dtypes(rng *random, const formula *of, uni20_dtype output, uni20_dtype input,
                placement where);
void try_every_dtype(const formula *of, placement where);

#endif
