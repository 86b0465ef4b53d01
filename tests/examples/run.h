/* Running an example as a user does. */
#ifndef TESTS_EXAMPLES_RUN_H
#define TESTS_EXAMPLES_RUN_H

#include "tests/support/fixture.h"

typedef struct outcome {
    int status;
    char text[16384];
} outcome;

/* Runs a command in examples/, and keeps its standard output. */
outcome run(const char *command);

void check_message(const char *command, int status, const char *part);

/* Each run starts the device anew, which is slow on a GPU, so that gets few cases. */
const char *needs_host_linalg(void);

#endif
