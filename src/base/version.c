#include <uni20/version.h>

int uni20_version(void)
{
    return UNI20_VERSION;
}

const char *uni20_version_string(void)
{
    return UNI20_VERSION_STRING;
}
