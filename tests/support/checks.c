/* The comparisons behind the CHECK macros. */
#include "tap.h"

#include <inttypes.h>
#include <string.h>

bool tap_check(const char *file, int line, const char *text, bool passed)
{
    if (!passed)
        tap_fail(file, line, "%s is false", text);
    return passed;
}

bool tap_check_integer(const char *file, int line, const char *text, int64_t got, int64_t want)
{
    if (got != want)
        tap_fail(file, line, "%s is %" PRId64 ", not %" PRId64, text, got, want);
    return got == want;
}

bool tap_check_pointer(const char *file, int line, const char *text, const void *got,
                       const void *want)
{
    if (got != want)
        tap_fail(file, line, "%s is %p, not %p", text, got, want);
    return got == want;
}

bool tap_check_string(const char *file, int line, const char *text, const char *got,
                      const char *want)
{
    bool passed = got && strcmp(got, want) == 0;
    if (!passed)
        tap_fail(file, line, "%s is \"%s\", not \"%s\"", text, got ? got : "(null)", want);
    return passed;
}

bool tap_check_contains(const char *file, int line, const char *text, const char *got,
                        const char *part)
{
    bool passed = got && strstr(got, part);
    if (!passed)
        tap_fail(file, line, "%s is \"%s\", without \"%s\"", text, got ? got : "(null)", part);
    return passed;
}

bool tap_check_status(const char *file, int line, const char *text, uni20_status got,
                      uni20_status want, const char *part)
{
    if (got != want) {
        tap_fail(file, line, "%s gives %s, not %s", text, uni20_status_name(got),
                 uni20_status_name(want));
        return false;
    }
    if (!strstr(uni20_last_error(), part)) {
        tap_fail(file, line, "%s leaves a message without \"%s\"", text, part);
        return false;
    }
    return true;
}
