/* Stacks of matrices on the host, and plain loops over them. All that is made here lasts until the
 * test ends. */
#ifndef TESTS_SOLVE_STACK_H
#define TESTS_SOLVE_STACK_H

#include <uni20/uni20.h>

#include "tests/support/fixture.h"
#include "tests/support/numbers.h"

/* Row-major. */
typedef struct stack {
    int64_t count, rows, columns;
    number *at;
} stack;

#define EACH_DTYPE(dtype)                                                                          \
    uni20_dtype dtype = UNI20_F32;                                                                 \
    (dtype) <= UNI20_C128;                                                                         \
    ++(dtype)

/* One matrix, row by row. */
#define MATRIX(rows, columns, ...) stack_copy((stack){1, rows, columns, (number[]){__VA_ARGS__}})

/* The test's own. */
uni20_stream *the_stream(void);

/* A stack of one is repeated for every `matrix`. */
number *entry(stack x, int64_t matrix, int64_t i, int64_t j);
int64_t stack_size(stack x);

stack stack_zeros(int64_t count, int64_t rows, int64_t columns);
stack stack_identity(int64_t n);
stack stack_copy(stack x);

/* Entries from -1 to 1, which are real if the dtype is. */
stack stack_random(uni20_dtype dtype, int64_t count, int64_t rows, int64_t columns);

/* The same, with `shift` added to the diagonal. */
stack stack_shifted(uni20_dtype dtype, int64_t count, int64_t n, long double shift);

stack stack_times(stack x, number factor);
stack stack_product(stack a, stack b);
stack stack_adjoint(stack x);

/* The Frobenius norm of one matrix. */
long double stack_norm(stack x, int64_t matrix);

/* Views in random layouts. An output holds random values, and an input holds x. */
uni20_tensor output_shaped(uni20_dtype dtype, int rank, const int64_t *extents);
uni20_tensor input_shaped(uni20_dtype dtype, stack x, int rank, const int64_t *extents);

/* The same, of rank 2 for one matrix and of rank 3 for more. */
uni20_tensor output_for(uni20_dtype dtype, int64_t count, int64_t rows, int64_t columns);
uni20_tensor input_of(uni20_dtype dtype, stack x);

/* The view's values, with its last two axes as a matrix, or its last one as a column. */
stack stack_of(uni20_tensor view);
stack columns_of(uni20_tensor view);

/* Whether no byte has changed in the buffer of any view that was made here. */
bool nothing_was_written(void);

/* Whether each matrix of `got` is within `tolerance` times the norm of the one in `want`. */
bool check_near(stack got, stack want, long double tolerance);

/* Whether a x = b, to within what changing `a` by this many epsilons would explain. */
bool check_product(uni20_dtype dtype, stack a, stack x, stack b, long double epsilons);

#endif
