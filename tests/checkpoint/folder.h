/* Files in a temporary folder, which goes when the test ends. */
#ifndef TESTS_CHECKPOINT_FOLDER_H
#define TESTS_CHECKPOINT_FOLDER_H

#include <stddef.h>

/* The path of a file there. The same name gives the same pointer until the test ends. */
const char *test_path(const char *name);

/* How many entries the folder has. */
int test_folder_size(void);

void write_file(const char *path, const void *bytes, size_t size);

/* All of a file, for free(). */
unsigned char *read_file(size_t *size, const char *path);

#endif
