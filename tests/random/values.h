/* Fills a tensor, and reads its real numbers back. */
#ifndef TESTS_RANDOM_VALUES_H
#define TESTS_RANDOM_VALUES_H

#include <uni20/uni20.h>

typedef struct recipe {
    bool normal;
    uni20_dtype dtype;
    uint64_t seed;
} recipe;

enum {
    RECIPE_KINDS = 8
};

/* Each distribution and dtype in turn. */
recipe recipe_of_kind(int kind, uint64_t seed);

bool is_single(uni20_dtype dtype);
int parts_of(uni20_dtype dtype);

uni20_status fill_by(recipe how, uni20_stream *stream, uni20_tensor out);

/* A view's real numbers in row-major order. Free them. */
double *numbers_of(uni20_stream *stream, uni20_tensor view);

/* The first `count` real numbers of a new dense tensor. Free them. */
double *numbers_by(recipe how, uni20_stream *stream, int64_t count);

#endif
