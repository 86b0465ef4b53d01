/* Structs that begin with their own size, so that a caller may be older or newer than we are.
 *
 * A new field must start at or after the struct's old sizeof. One in the old padding would leave
 * the size as it was, and be read from an older caller's unset bytes. */
#ifndef UNI20_BASE_SIZED_H
#define UNI20_BASE_SIZED_H

#include <stddef.h>

#include <uni20/status.h>

/* The bytes of a struct up to the end of a field. */
#define UNI20__SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/* Reads the caller's options; NULL, and fields that the caller does not know, give zeros. Refuses
 * options that we do not know unless they are zero, and a size below `oldest_size`, the first
 * release's, which would silently drop some. */
uni20_status uni20__sized_read(void *ours, size_t size, size_t oldest_size, const void *theirs,
                               const char *name);

/* Fills the caller's struct, all but its size. Fields that we do not know become zero. Refuses a
 * size that leaves room for no field. */
uni20_status uni20__sized_write(void *theirs, const void *ours, size_t size, const char *name);

#endif
