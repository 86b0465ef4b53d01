/** @file
 * The version of the library that a program runs with. config.h has that of the headers.
 */
#ifndef UNI20_VERSION_H
#define UNI20_VERSION_H

#include <uni20/compiler.h>
#include <uni20/config.h>

/** One number for a version, which orders as versions do: 1.2.3 is 1002003. */
#define UNI20_MAKE_VERSION(major, minor, patch) (1000000 * (major) + 1000 * (minor) + (patch))

/** The version of these headers: `#if UNI20_VERSION >= UNI20_MAKE_VERSION(1, 2, 0)`. */
#define UNI20_VERSION                                                                              \
    UNI20_MAKE_VERSION(UNI20_VERSION_MAJOR, UNI20_VERSION_MINOR, UNI20_VERSION_PATCH)

UNI20__BEGIN_DECLS

/** The library's UNI20_VERSION. A shared library may be later than a program's headers. */
int uni20_version(void);

/** The library's UNI20_VERSION_STRING. The text is static. */
const char *uni20_version_string(void);

UNI20__END_DECLS

#endif
