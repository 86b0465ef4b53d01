/* Strings of labels, and the fermion signs that follow from them.
 *
 * A tensor's legs stand in an order: their own, or its reverse if the tensor is conjugated. Two odd
 * legs that pass each other give a sign. An incoming leg followed at once by its outgoing partner
 * contracts with no sign. Every sign comes from these two rules. */
#ifndef UNI20_SYMMETRIC_LABELS_H
#define UNI20_SYMMETRIC_LABELS_H

#include "symmetric/call.h"

/* Labels in some order. */
typedef struct uni20__word {
    char text[2 * UNI20__SYM_AXES + 1];
    int length;
} uni20__word;

/* What a string says about one tensor. */
typedef struct uni20__term {
    uni20__word word;
    bool star;
    int rows; /* of a result */
} uni20__term;

/* Reads a string with this many terms before and after its arrow. */
uni20_status uni20__terms_parse(uni20__term *terms, const char *labels, int inputs, int outputs);

/* Gives an input its term's labels and conjugation. Only with `repeats` may a label come twice. */
uni20_status uni20__labels_attach(uni20__sym_operand *operand, const uni20__term *term,
                                  bool repeats, const char *role);

/* The place of a label, or -1. */
static inline int uni20__label_find(const char *labels, char label)
{
    for (int i = 0; labels[i]; ++i)
        if (labels[i] == label)
            return i;
    return -1;
}

uni20__word uni20__word_of(const char *labels);
uni20__word uni20__word_join(uni20__word first, uni20__word second);
uni20__word uni20__word_reverse(uni20__word word);

/* The labels of `word` that are in `others`, or those that are not. */
uni20__word uni20__word_select(const char *word, const char *others, bool present);

static inline void uni20__set_labels(uni20__sym_operand *operand, uni20__word word)
{
    memcpy(operand->labels, word.text, (size_t)word.length + 1);
}

static inline const uni20__space *uni20__space_labelled(const uni20__sym_operand *operand,
                                                        char label)
{
    return operand->structure->form.spaces[uni20__label_find(operand->labels, label)];
}

/* The side of the operand whose labels are `word`, in that order, or -1. */
int uni20__side_of(const uni20__sym_operand *operand, const uni20__word *word);

/* The order that the operand's legs stand in. */
uni20__word uni20__standing(const uni20__sym_operand *operand);

/* Whether a leg is incoming, after any conjugation. */
static inline bool uni20__is_incoming(const uni20__sym_operand *operand, int axis)
{
    return uni20__form_is_incoming(&operand->structure->form, axis) != operand->conjugate;
}

/* The form with the operand's legs in the order of `word`, after any conjugation. */
uni20__form uni20__form_select(const uni20__sym_operand *operand, uni20__word word, int rows);

/* Refuses to join two legs unless their directions differ and their sectors agree. */
uni20_status uni20__legs_join(const uni20__sym_operand *a, int a_axis, const char *a_role,
                              const uni20__sym_operand *b, int b_axis, const char *b_role);

/* Multiplies the operand's signs by those of taking its legs from one order to another. */
void uni20__signs_reorder(uni20__sym_operand *operand, uni20__word from, uni20__word to);

/* Multiplies them by -1 where this leg is odd. */
void uni20__signs_twist(uni20__sym_operand *operand, int axis);

static inline bool uni20__is_negative(const uni20__signs *signs, uint32_t odd)
{
    uint32_t met = 0;
    for (uint32_t rest = odd; rest; rest &= rest - 1)
        met ^= signs->pairs[__builtin_ctz(rest)];
    return __builtin_parity(met & odd);
}

/* The sign of the first block of one of the operand's matrices. */
bool uni20__matrix_is_negative(const uni20__sym_operand *operand, int matrix);

/* Whether all the blocks of each matrix have one sign. With `positive`, it must be +1. */
bool uni20__signs_are_uniform(const uni20__sym_operand *operand, bool positive);

#endif
