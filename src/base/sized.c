#include "base/sized.h"

#include <string.h>

#include "base/error.h"

/* No struct of ours comes near this, so a larger size was never set. */
enum {
    LARGEST_SIZE = 4096
};

static uni20_status read_size(size_t *size, size_t least, const void *theirs, const char *name)
{
    memcpy(size, theirs, sizeof *size);
    if (*size < least || *size > LARGEST_SIZE)
        return uni20__fail(UNI20_ERROR_INVALID_ARGUMENT,
                           "%s->struct_size is %zu; set it to the struct's sizeof", name, *size);
    return UNI20_OK;
}

uni20_status uni20__sized_read(void *ours, size_t size, size_t oldest_size, const void *theirs,
                               const char *name)
{
    memset(ours, 0, size);
    if (!theirs)
        return UNI20_OK;
    size_t their_size;
    uni20_status status = read_size(&their_size, oldest_size, theirs, name);
    if (status)
        return status;
    for (size_t at = size; at < their_size; ++at)
        if (((const char *)theirs)[at])
            return uni20__fail(UNI20_ERROR_UNSUPPORTED,
                               "%s sets a field at byte %zu that this version does not know", name,
                               at);
    memcpy(ours, theirs, their_size < size ? their_size : size);
    return UNI20_OK;
}

uni20_status uni20__sized_write(void *theirs, const void *ours, size_t size, const char *name)
{
    if (!theirs)
        return uni20__fail_null(name);
    size_t their_size;
    uni20_status status = read_size(&their_size, sizeof their_size + 1, theirs, name);
    if (status)
        return status;
    memset(theirs, 0, their_size);
    memcpy(theirs, ours, their_size < size ? their_size : size);
    memcpy(theirs, &their_size, sizeof their_size);
    return UNI20_OK;
}
