/* A list of factorizations, run as one ragged call. */
#ifndef TESTS_LINALG_SECTORS_H
#define TESTS_LINALG_SECTORS_H

#include "factorizations.h"

enum {
    MOST_SECTORS = 600
};

typedef struct sectors {
    uni20_stream *stream;
    method method; /* any but LQ */
    uni20_svd_options options;
    int count;
    factorization each[MOST_SECTORS];
    uni20_status statuses[MOST_SECTORS];
    const uni20_truncation *limits;   /* unless NULL, an SVD or eigh is truncated */
    const uni20_split_options *split; /* unless NULL, an SVD is a split */
    bool async; /* the call does not wait, and its statuses are then downloaded */
    int64_t ranks[MOST_SECTORS];
    double discarded_weight;
} sectors;

/* An empty list, which lasts until the next call. Its statuses are UNI20_PENDING and its other
 * results -1. */
sectors *sectors_start(uni20_stream *stream, method how);

/* Adds a sector, with outputs as from factorization_of(). */
factorization *sectors_add(sectors *list, uni20_tensor a);

/* The same for a new matrix, which is square for eigh. */
factorization *sectors_add_new(sectors *list, rng *random, uni20_dtype dtype, matrix_kind kind,
                               int64_t rows, int64_t columns);

uni20_status sectors_run(sectors *list);

/* Whether every status is UNI20_OK, and every output is right. */
bool sectors_check(const sectors *list);

#endif
