/* Seeded random symmetric tensors, their dense forms, and the plain loops that say what an
 * operation must give. Legs and tensors made here last until sym_clear() or the end of the test. */
#ifndef TESTS_SYMMETRIC_MODEL_H
#define TESTS_SYMMETRIC_MODEL_H

#include <uni20/uni20.h>

#include "tests/support/numbers.h"
#include "tests/support/support.h"

enum {
    MOST_AXES = 8,
    MOST_INDICES = 512
};

#define SECTORS(...)                                                                               \
    (int)(sizeof((const uni20_sector[]){__VA_ARGS__}) / sizeof(uni20_sector)),                     \
        ((const uni20_sector[]){__VA_ARGS__})

extern const uni20_symmetry u1, fermions;

/* What the tensors of one trial share. */
typedef struct trial {
    rng *random;
    uni20_stream *stream;
    uni20_dtype dtype;
    uni20_symmetry symmetry;
    int most_extent; /* of a sector */
} trial;

/* Runs `body` for many symmetries and dtypes, until one fails. */
void run_trials(int count, void (*body)(const trial *t));

/* The trial, or one time in three the same with the real dtype. */
trial perhaps_real(const trial *t);

/* An empty variable, whose tensor is destroyed in the end. */
uni20_sym_tensor *sym_slot(void);
uni20_tensor *dense_slot(void);
void sym_clear(void);

uni20_leg leg_of(uni20_symmetry symmetry, uni20_direction direction, int count,
                 const uni20_sector *sectors);
uni20_leg random_leg(const trial *t);

/* A leg to join with this one: its dual, or else one with other sectors in another order. */
uni20_leg random_partner(const trial *t, uni20_leg leg);

/* A shape with random rows, and nearly always a total charge that allows some block. */
uni20_sym_shape random_sym_shape(const trial *t, int rank, const uni20_leg *legs);
uni20_sym_tensor random_tensor(const trial *t, const uni20_sym_shape *of);

/* Shuffles a string's letters. */
void shuffle(rng *random, char *labels);

/* A tensor on the host, with all its zeros. */
typedef struct model {
    uni20_sym_shape shape;
    uni20_dtype dtype;
    int64_t size, extents[MOST_AXES], strides[MOST_AXES];
    struct model_index {
        uni20_charge charge;
        int64_t within; /* its sector */
        bool odd;
    } indices[MOST_AXES][MOST_INDICES];
    number values[];
} model;

/* Reads a tensor through its list of blocks. It lasts as the tensors do. */
model *model_of(uni20_stream *stream, uni20_sym_tensor tensor);

/* Whether the total charge allows element `n`, counted in row-major order. */
bool model_allows(const model *of, int64_t n);

bool numbers_agree(const number *got, const number *want, int64_t count, uni20_dtype dtype);

/* Checks that two tensors have equal legs, total charges and values, in whatever layouts. */
void check_same(uni20_stream *stream, uni20_sym_tensor got, uni20_sym_tensor want);

/* Checks `got` against a sum over all indices, with a sign for each exchange of odd ones. `b` is
 * NULL for an operation on one tensor. */
void check_einsum(const model *got, const model *a, const model *b, const char *labels);

#endif
