/* An einsum equation: the labels of any number of inputs and one result, from a string in NumPy's
 * grammar or from integers, and the index that each label stands for. */
#ifndef UNI20_LINALG_CONTRACT_EQUATION_H
#define UNI20_LINALG_CONTRACT_EQUATION_H

#include "tensor/check.h"

/* One tensor's labels. A string gives code points, and -1, -2 and so on for the axes of `...`,
 * counting from the last. */
typedef struct uni20__subscripts {
    const uni20_tensor *view; /* NULL for a result whose shape is to be found */
    const char *role;
    int rank;
    int labels[UNI20_MAX_RANK];
    int indices[UNI20_MAX_RANK]; /* each label's place in the equation's list */
} uni20__subscripts;

typedef struct uni20__index {
    int64_t extent;
    int label;
    int input, axis; /* where the extent comes from */
} uni20__index;

/* The caller provides the arrays, and sets each term's view and role. */
typedef struct uni20__equation {
    int inputs;
    uni20__subscripts *terms; /* the inputs, and then the result */
    uni20__index *indices;    /* with room for one for each axis of each input */
    int index_count;
    bool from_text; /* labels are characters, and extents of 1 broadcast */
} uni20__equation;

/* parse.c */

/* Sets every term's rank and labels. */
uni20_status uni20__equation_parse(uni20__equation *equation, const char *text);

typedef struct uni20__shown_label {
    char text[sizeof "'...'" + sizeof "-2147483648"];
} uni20__shown_label;

/* A label as messages show it. */
uni20__shown_label uni20__label_show(const uni20__equation *equation, int label);

/* labels.c */

/* Sets a term's rank and labels from a caller's array, which messages call `name`. */
uni20_status uni20__subscripts_set(uni20__subscripts *term, const int *labels, const char *name);

/* Lists the indices, and checks the labels against the extents. */
uni20_status uni20__equation_bind(uni20__equation *equation);

#endif
