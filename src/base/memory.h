/* Host memory for the library's own records. */
#ifndef UNI20_BASE_MEMORY_H
#define UNI20_BASE_MEMORY_H

#include <uni20/status.h>

UNI20__BEGIN_DECLS

/* Each gives NULL, with the message for UNI20_ERROR_OUT_OF_MEMORY set, if memory ran out or the
 * size overflows. All of the library's heap use goes through them, so that tests can fail it. */
void *uni20__calloc(size_t count, size_t size);
void *uni20__malloc(size_t count, size_t size);
void *uni20__realloc(void *memory, size_t count, size_t size);
void uni20__free(void *memory);

UNI20__END_DECLS

#endif
