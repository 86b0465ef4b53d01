/* Runs a Householder reduction on a list of sample matrices, and checks the results. */
#ifndef TESTS_STAGES_REDUCTION_H
#define TESTS_STAGES_REDUCTION_H

#include "linalg/condense/condense.h"
#include "linalg/condense/task.h"
#include "tests/support/numbers.h"

typedef enum family {
    RANDOM,
    GRADED_ROWS, /* down to denormal numbers, as are the next two */
    GRADED_COLUMNS,
    GRADED_UPWARDS,
    RANK_ONE,
    IDENTITY,
    ZERO,
    FAMILIES,
    NOT_FINITE /* its results are not checked */
} family;

typedef struct sample {
    int64_t m, n;
    family kind;
} sample;

typedef struct trial {
    uni20__condense_form form;
    uni20_dtype dtype;
    const sample *samples;
    int count;
} trial;

/* The bytes of a trial's arrays: its matrices and their outputs. */
int64_t trial_bytes(const trial *t);

/* The arrays before the reduction. Free them. */
char *trial_input(const trial *t, rng *random);

/* A tensor that holds the arrays, and then a workspace. Destroy it. */
uni20_tensor trial_upload(uni20_stream *stream, const trial *t, const char *input);

/* Enqueues the reduction of such a tensor. */
void trial_reduce(uni20_stream *stream, const trial *t, uni20_tensor memory);

/* Gives its arrays, and checks the guard behind its workspace. Free them. */
char *trial_download(uni20_stream *stream, uni20_tensor memory);

/* All of those three. */
char *trial_output(uni20_stream *stream, const trial *t, const char *input);

/* Reduces the list to each form, in each dtype from `first` to `last`, and checks the results. */
void check_reductions(const sample *samples, int count, uni20_dtype first, uni20_dtype last);

#endif
