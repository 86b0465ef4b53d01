/* Operators whose spectra are known, and the plain loops that judge a solver's results. */
#ifndef TESTS_KRYLOV_OPERATORS_H
#define TESTS_KRYLOV_OPERATORS_H

#include <math.h>

#include <uni20/uni20.h>

#include "tests/support/fixture.h"
#include "tests/support/numbers.h"

enum {
    MOST = 64, /* the order of a matrix */
    MOST_PAIRS = 6
};

#define FOR_EACH_DTYPE(dtype) for (uni20_dtype dtype = UNI20_F32; dtype <= UNI20_C128; ++dtype)
#define OPTIONS(...) (&(uni20_krylov_options){sizeof(uni20_krylov_options), __VA_ARGS__})
#define CHECK_NEAR(got, want, bound) check_near(TAP_AT(#got), got, want, bound)

typedef struct matrix {
    uni20_stream *stream;
    uni20_dtype dtype;
    int order;
    number entries[MOST][MOST];
    uni20_tensor tensor, products;
    int steps; /* that the latest solve took */
} matrix;

/* A zero matrix. There is one at a time. */
matrix *matrix_begin(uni20_stream *stream, uni20_dtype dtype, int order);

/* Changes the basis by a random unitary matrix, which keeps the eigenvalues. */
void matrix_scramble(matrix *a, rng *random);

/* Rounds the entries to the dtype, and puts them on the device. */
uni20_operator matrix_operator(matrix *a);

void matrix_times(number *y, const matrix *a, const number *x);

/* A vector of that dtype, zero if `random` is NULL. It lasts until the test ends. */
uni20_tensor some_vector(uni20_stream *stream, uni20_dtype dtype, int64_t size, rng *random);

number inner_product(const number *x, const number *y, int size);

/* What a solver gave. */
typedef struct pairs {
    uni20_status status;
    number values[MOST_PAIRS], residuals[MOST_PAIRS], vectors[MOST_PAIRS][MOST];
} pairs;

/* Runs a solver, and checks each vector's norm. Unless it is to stay orthogonal to others, this
 * checks the reported residual against the true one. NULL starts are zero. */
pairs find_pairs(matrix *a, bool lowest, int count, const uni20_tensor *starts,
                 const uni20_krylov_options *options);

/* Some hundred times the default tolerance. */
long double accuracy_of(uni20_dtype dtype);

bool check_near(const char *file, int line, const char *text, number got, number want,
                long double bound);

/* For an operator whose context points to a tensor of the vectors' shape. */
uni20_status multiply_by_diagonal(void *context, uni20_stream *stream, uni20_tensor y,
                                  uni20_tensor x);

#endif
