/* What the programs on symmetric tensors share: the models of a chain, and small helpers. As in
 * program.h, any error ends the program. */
#ifndef UNI20_EXAMPLES_CHAIN_H
#define UNI20_EXAMPLES_CHAIN_H

#include "program.h"

enum {
    MOST_STATES = 4, /* of a site */
    MOST_OBSERVABLES = 3
};

/* An operator on one site that is diagonal in its states. */
typedef struct observable {
    const char *name;
    double values[MOST_STATES];
} observable;

typedef struct model {
    uni20_symmetry symmetry;
    uni20_leg site;    /* outgoing */
    uni20_leg trivial; /* outgoing, with one index of charge zero */
    /* The Hamiltonian's tensor for each site, with the legs (left, site out, site in, right). Index
     * 0 of a bond means that no term has begun on its left, and index 1 that one has ended. */
    uni20_sym_tensor mpo;
    uni20_charge
        odd_charge; /* of the ground state, if the number of sites is odd; else it is zero */
    int observable_count;
    observable observables[MOST_OBSERVABLES];
} model;

/* "spin-half", "spin-one" or "hubbard". Only the last uses `u`. */
model model_create(uni20_stream *stream, const char *name, double u);
void model_destroy(model *made);

/* Assigns `*result` the tensor whose dense form is a row-major array. */
void tensor_from_array(uni20_stream *stream, uni20_sym_tensor *result, uni20_dtype dtype,
                       const uni20_sym_shape *shape, const void *array);

/* A vector on the device, with a copy of `values` unless that is NULL. */
uni20_tensor vector_create(uni20_stream *stream, uni20_dtype dtype, int64_t size,
                           const void *values);

int64_t leg_extent(uni20_leg leg);

/* Sets the rank-0 `out` to <state| diagonal |state>, for a real diagonal on one leg. */
void expect(uni20_stream *stream, uni20_tensor out, uni20_sym_tensor state, int axis,
            uni20_tensor diagonal);

void reverse_tensors(uni20_sym_tensor *tensors, int64_t count);

/* Destroys the tensors, and frees the array. */
void free_tensors(uni20_sym_tensor *tensors, int64_t count);

#endif
