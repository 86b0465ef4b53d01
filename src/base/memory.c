#include "base/memory.h"

#include <stdlib.h>

#include "base/error.h"

/* At least 1, so that NULL always means failure; 0 if the product overflows. */
static size_t total_bytes(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return 0;
    return bytes ? bytes : 1;
}

static void *report(void *memory, size_t count, size_t size)
{
    if (!memory)
        uni20__set_message("out of host memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *uni20__calloc(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return report(bytes ? calloc(1, bytes) : NULL, count, size);
}

void *uni20__malloc(size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return report(bytes ? malloc(bytes) : NULL, count, size);
}

void *uni20__realloc(void *memory, size_t count, size_t size)
{
    size_t bytes = total_bytes(count, size);
    return report(bytes ? realloc(memory, bytes) : NULL, count, size);
}

void uni20__free(void *memory)
{
    free(memory);
}
