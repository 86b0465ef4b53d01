/* The factorizations of one matrix, behind one interface, so that a test can cover them all. */
#ifndef TESTS_LINALG_FACTORIZATIONS_H
#define TESTS_LINALG_FACTORIZATIONS_H

#include <uni20/uni20.h>

#include "matrices.h"
#include "tests/support/support.h"
#include "tests/support/views.h"

typedef enum method {
    SVD,
    EIGH,
    QR,
    LQ,
    METHODS
} method;

typedef struct factorization {
    uni20_stream *stream;
    method method;
    uni20_svd_options options;
    uni20_tensor a, left, values, right; /* a method may leave an output unused */
} factorization;

/* With new outputs, which last until the test ends. */
factorization factorization_of(uni20_stream *stream, method how, uni20_tensor a);

/* Whether the test's device has a driver. */
bool has_driver(uni20_svd_driver driver);

uni20_status factorization_run(const factorization *f);

/* Whether the outputs are right. */
bool factorization_check(const factorization *f);

/* Whether the outputs still hold what factorization_of() gave them. */
bool factorization_is_untouched(const factorization *f);

#endif
