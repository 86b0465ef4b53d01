/* A step is one run of a ragged plan. Its recipe says how to write the plan's table from the
 * operands' structures, labels and signs, and is also its key in the cache. */
#ifndef UNI20_SYMMETRIC_STEP_H
#define UNI20_SYMMETRIC_STEP_H

#include "symmetric/labels.h"

/* The rows of a plan while it is written. The arrays are those of batch_table.h. */
typedef struct uni20__step_table {
    int rank;                  /* of the extents */
    int axes[UNI20__SYM_AXES]; /* of a sum: which entries of a term's arrays make up a row */
    int64_t count, room;
    int64_t *extents, *offsets[3], *strides[3];
    uni20_c128 *coefficients;
    uni20_status status; /* the first failure, after which nothing more is added */
} uni20__step_table;

typedef struct uni20__step uni20__step;
typedef void uni20__step_writer(uni20__step_table *table, const uni20__step *step);

struct uni20__step {
    uni20__step_writer *write;
    /* Written first, then read. Of a sum, the last has the weights, and may be NULL. One that has
     * no structure is a plain array, whose layout the writer knows. */
    const uni20__sym_operand *operands[3];
    const uni20__structure *guide; /* another that the writer needs, or NULL */
    int axis;                      /* a leg that the writer needs */
    /* Its rows are matrix products, and not sums. If a factor is real, they count real numbers. */
    bool products;
};

/* One term of a sum: `y += coefficient * weight * x`, where each array has an entry for each leg.
 */
typedef struct uni20__step_term {
    const int64_t *extents, *y_strides, *x_strides;
    int64_t y, x, weight;
    int coefficient; /* 0 only names y, which is then set to zero if it has no other term */
} uni20__step_term;

/* step.c */

/* Makes the rows of a sum from those legs of the form, among the bits of `wanted`, that have a
 * sector of more than one index. */
void uni20__table_choose_axes(uni20__step_table *table, const uni20__form *form, uint32_t wanted);

void uni20__table_add_term(uni20__step_table *table, const uni20__step_term *term);
void uni20__table_add_zero(uni20__step_table *table, const uni20__sym_place *block);

/* Makes room for another row, and gives its number, or -1. */
int64_t uni20__table_add_row(uni20__step_table *table);

uni20_status uni20__step_run(uni20__sym_call *call, const uni20__step *step);

/* move.c */

/* Sets each block of `y` to the block of `x` that has the same charge for each label, or to zero if
 * there is none. Where `y` has a shorter sector, it takes the first indices. */
uni20_status uni20__sym_move(uni20__sym_call *call, const uni20__sym_operand *y,
                             const uni20__sym_operand *x);

/* Moves an operand to a temporary with this form and these labels. This applies its signs and
 * its conjugation. */
uni20_status uni20__sym_rearrange(uni20__sym_call *call, uni20__sym_operand *operand,
                                  const uni20__form *form, uni20__word labels);

/* Gives the operand that the call's last step writes, for a result of this form. It lies in the
 * result's view if it can, so the step must write every block and allow for more sectors. */
uni20_status uni20__sym_target(uni20__sym_call *call, uni20__sym_operand *target,
                               const uni20__form *form, uni20__word labels);

/* Assigns a target or a temporary to the caller's variable. */
uni20_status uni20__sym_assign(uni20__sym_call *call, uni20_sym_tensor *result,
                               const uni20__sym_operand *value);

/* Labels for tensors that the caller gave none. */
uni20__word uni20__plain_labels(int rank);

#endif
