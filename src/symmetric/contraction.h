/* A contraction of two symmetric tensors, and the two ways to compute it. */
#ifndef UNI20_SYMMETRIC_CONTRACTION_H
#define UNI20_SYMMETRIC_CONTRACTION_H

#include "symmetric/step.h"

typedef struct uni20__sym_contraction {
    uni20__sym_call *call;
    uni20__sym_operand inputs[2], output;
    uni20__word free[2], summed; /* each input's free labels, and those that both have */
} uni20__sym_contraction;

/* product.c: a matrix product for each coupled charge, with the moves that this needs. The inputs
 * have their signs, and the output's are those from the order of `free`. */
uni20_status uni20__sym_multiply(uni20__sym_contraction *c);

/* apply.c: one pass, which takes the elements of input `small` as the weights of a sum. */

/* Gives the structure that guides that pass, or NULL if the products are the faster way. */
uni20_status uni20__sym_consider_applying(const uni20__structure **guide,
                                          const uni20__sym_contraction *c, int small);

uni20_status uni20__sym_apply(const uni20__sym_contraction *c, int small,
                              const uni20__structure *guide);

#endif
