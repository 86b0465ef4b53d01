#include "base/environment.h"

#include <stdlib.h>
#include <strings.h>

const char *uni20__switched_on(const char *variable)
{
    static const char *const off[] = {"", "0", "off", "false", "no"};
    const char *value = getenv(variable);
    for (size_t i = 0; value && i < sizeof off / sizeof *off; ++i)
        if (strcasecmp(value, off[i]) == 0)
            return NULL;
    return value;
}
