/* A random symmetric matrix on a stream of its own, with room for its square and its factors. */
#ifndef TESTS_PROCESS_PROBLEM_H
#define TESTS_PROCESS_PROBLEM_H

#include <uni20/uni20.h>

typedef struct problem {
    uni20_stream *stream;
    uni20_tensor a, left, right, values, product;
    int64_t side;
} problem;

/* The dtype is real. */
problem problem_make(uni20_device *device, uni20_dtype dtype, int64_t side, uint64_t seed);
void problem_destroy(problem *p);

/* Enqueues product = a a. */
void multiply(const problem *p);

/* Checks some rows of c = a diag(scales) b, or of c = a b without `scales`. */
void check_product(const problem *p, uni20_tensor c, uni20_tensor a, const uni20_tensor *scales,
                   uni20_tensor b);

/* QR, eigh and the SVD multiply back. */
void check_factorizations(const problem *p);

/* The product, and then the factorizations. */
void check_all(const problem *p);

#endif
