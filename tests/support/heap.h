/* The library's use of the heap. A program that includes this links with $(count_heap). */
#ifndef TESTS_SUPPORT_HEAP_H
#define TESTS_SUPPORT_HEAP_H

#include <stdint.h>

/* Calls that asked for memory, since the program started. */
int64_t heap_allocations(void);

/* Bytes held now. */
int64_t heap_bytes(void);

#endif
