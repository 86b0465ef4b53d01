/** @file
 * The version of the library that a program runs with. config.h has the version of the headers
 * that it was compiled with.
 */
#ifndef UNI20_VERSION_H
#define UNI20_VERSION_H

#include <uni20/compiler.h>
#include <uni20/config.h>

/** Encodes a version as one number that can be compared with others: 1.2.3 becomes 1002003. */
#define UNI20_MAKE_VERSION(major, minor, patch) (1000000 * (major) + 1000 * (minor) + (patch))

/** The version of these headers, for tests such as
 * `#if UNI20_VERSION >= UNI20_MAKE_VERSION(1, 2, 0)`. */
#define UNI20_VERSION                                                                              \
    UNI20_MAKE_VERSION(UNI20_VERSION_MAJOR, UNI20_VERSION_MINOR, UNI20_VERSION_PATCH)

UNI20__BEGIN_DECLS

/** Returns the UNI20_VERSION that the library was built with. A shared library may be newer than a
 * program's headers. */
int uni20_version(void);

/** Returns the UNI20_VERSION_STRING that the library was built with. The text is static. */
const char *uni20_version_string(void);

UNI20__END_DECLS

#endif
