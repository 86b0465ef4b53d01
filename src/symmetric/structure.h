/* A structure says where each block of a symmetric tensor lies in its data. It never changes.
 *
 * The legs form two sides, the rows and the columns. A tuple picks a sector of each leg of a side.
 * The row tuples that have one coupled charge, and the column tuples that complete the total
 * charge, form one column-major matrix. A block is a pair of tuples, so blocks are never listed.
 * Tuples are in lexicographic order, and within a tuple the first leg's index is the fastest. */
#ifndef UNI20_SYMMETRIC_STRUCTURE_H
#define UNI20_SYMMETRIC_STRUCTURE_H

#include <uni20/symmetric.h>

#include "symmetric/space.h"

enum {
    UNI20__SYM_AXES = UNI20_MAX_LEGS + 1, /* a tensor's legs, and a new one beside them */
    UNI20__ROWS = 0,
    UNI20__COLUMNS = 1
};

/* What a structure is made from. */
typedef struct uni20__form {
    uni20_symmetry symmetry;
    uni20_charge charge;
    int rank, rows;
    uint32_t incoming; /* a bit for each leg */
    const uni20__space *spaces[UNI20__SYM_AXES];
} uni20__form;

typedef struct uni20__sym_tuple {
    int64_t start; /* its first row or column in its matrix */
    int matrix;
    uint32_t odd; /* a bit for each leg whose sector is odd */
} uni20__sym_tuple;

typedef struct uni20__sym_side {
    int first_leg, legs, count;
    uni20__sym_tuple *tuples;
    int *sectors; /* `legs` for each tuple */
    int *grouped; /* the tuples' numbers, matrix by matrix */
    int *slots;   /* a hash table of a tuple's number plus 1, or 0; it follows `grouped` */
    uint32_t slot_mask;
} uni20__sym_side;

typedef struct uni20__sym_matrix {
    uni20_charge charge; /* of its row tuples */
    int64_t offset, extents[2], first_block;
    int first[2], counts[2]; /* its stretch of each side's `grouped` */
} uni20__sym_matrix;

typedef struct uni20__structure {
    uni20__object object;
    uni20__form form;
    bool has_odd;
    int64_t size, block_count;
    int matrix_count;
    uni20__sym_matrix *matrices;
    uni20__sym_side sides[2];
} uni20__structure;

/* One block, and where it lies. */
typedef struct uni20__sym_place {
    int64_t offset;
    uint32_t odd;
    int sectors[UNI20__SYM_AXES];
    int64_t extents[UNI20__SYM_AXES], strides[UNI20__SYM_AXES];
} uni20__sym_place;

/* Visits the blocks in the order of their numbers. All zero is the start. */
typedef struct uni20__sym_walk {
    int matrix, row, column;
    uni20__sym_place block;
} uni20__sym_walk;

static inline int uni20__default_rows(int rank)
{
    return (rank + 1) / 2;
}

static inline bool uni20__form_is_incoming(const uni20__form *form, int axis)
{
    return form->incoming >> axis & 1;
}

static inline void uni20__form_append(uni20__form *form, const uni20__space *space, bool incoming)
{
    if (incoming)
        form->incoming |= UINT32_C(1) << form->rank;
    form->spaces[form->rank++] = space;
}

/* The number of a matrix's `index`-th tuple on one side. */
static inline int uni20__matrix_tuple(const uni20__structure *structure, int matrix, int side,
                                      int index)
{
    return structure->sides[side].grouped[structure->matrices[matrix].first[side] + index];
}

static inline const int *uni20__tuple_sectors(const uni20__sym_side *side, int tuple)
{
    return side->sectors + (size_t)tuple * (size_t)side->legs;
}

/* structure_build.c */

uni20__object_drop uni20__structure_drop;

/* The form's legs have its symmetry, and its charge has been checked. */
uni20_status uni20__structure_create(const uni20__structure **structure, const uni20__form *form);

/* structure.c */

bool uni20__form_equal(const uni20__form *a, const uni20__form *b);

/* The slot that has the tuple with these sectors, or else the empty one where it would go. */
int *uni20__tuple_slot(const uni20__sym_side *side, const int *sectors);

/* The number of the tuple with these sectors, or -1 if it is in no block. */
static inline int uni20__tuple_find(const uni20__sym_side *side, const int *sectors)
{
    return side->count > 0 ? *uni20__tuple_slot(side, sectors) - 1 : -1;
}

/* Sets all of the block from its `sectors`, if the structure has it. A sector may be -1. */
bool uni20__structure_locate(uni20__sym_place *block, const uni20__structure *structure);

bool uni20__walk_next(uni20__sym_walk *walk, const uni20__structure *structure);

/* A walk whose next block has this number. */
uni20__sym_walk uni20__walk_from(const uni20__structure *structure, int64_t number);

#endif
