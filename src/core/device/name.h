/* The names that callers give buffers and streams, and how messages show them. */
#ifndef UNI20_CORE_NAME_H
#define UNI20_CORE_NAME_H

#include <stdint.h>

#include "base/printable.h"

typedef struct uni20__name {
    char text[64];
} uni20__name;

/* NULL clears the name. A long one is cut between two UTF-8 characters. */
void uni20__name_set(uni20__name *name, const char *text);

/* `noun "name"`, or `noun 7` for an object without a name. */
uni20__label uni20__name_label(const uni20__name *name, const char *noun, uint32_t number);

#endif
