/* Structs that begin with their own size, so that a caller may be older or newer than we are. */
#ifndef UNI20_BASE_SIZED_H
#define UNI20_BASE_SIZED_H

#include <uni20/status.h>

/* Reads the caller's options; NULL, and fields that the caller does not know, give zeros. Refuses
 * options that we do not know unless they are zero. */
uni20_status uni20__sized_read(void *ours, size_t size, const void *theirs, const char *name);

/* Fills the caller's struct, all but its size. Fields that we do not know become zero. */
uni20_status uni20__sized_write(void *theirs, const void *ours, size_t size, const char *name);

#endif
