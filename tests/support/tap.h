/* A small TAP producer. A test program is a list of TEST blocks; main() is in tap.c.
 *
 *     tests/x/test_x            runs every test, and prints one TAP line for each
 *     tests/x/test_x NAME...    runs the named tests, or those of a named file, such as test_y.c
 *     tests/x/test_x --list     prints their names
 *
 * A check that fails prints why and marks the test, which goes on. Each gives whether it passed,
 * and may be used from any thread. */
#ifndef TESTS_SUPPORT_TAP_H
#define TESTS_SUPPORT_TAP_H

#include <uni20/status.h>

UNI20__BEGIN_DECLS

typedef struct tap_test {
    const char *name, *file;
    int line;
    const char *(*obstacle)(void);
    void (*run)(void);
    struct tap_test *next;
} tap_test;

/* Defines a test that is skipped if `obstacle()` gives a reason, and run if it gives NULL. */
#define TEST_IF(obstacle, name)                                                                    \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static tap_test test = {#name, __FILE__, __LINE__, obstacle, name, NULL};                  \
        tap_register(&test);                                                                       \
    }                                                                                              \
    static void name(void)

/* Defines a test: `TEST(a_name_that_states_the_behaviour) { ... }` */
#define TEST(name) TEST_IF(NULL, name)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define TAP_AT(text) __FILE__, __LINE__, text

#define CHECK(condition) tap_check(TAP_AT(#condition), (condition))
#define CHECK_EQ(got, want) tap_check_integer(TAP_AT(#got), (int64_t)(got), (int64_t)(want))
#define CHECK_PTR(got, want) tap_check_pointer(TAP_AT(#got), (got), (want))
#define CHECK_STR(got, want) tap_check_string(TAP_AT(#got), (got), (want))
#define CHECK_CONTAINS(got, part) tap_check_contains(TAP_AT(#got), (got), (part))
#define CHECK_STATUS(call, want) tap_check_status(TAP_AT(#call), (call), (want), "")
#define CHECK_OK(call) tap_check_status(TAP_AT(#call), (call), UNI20_OK, "")

/* The call gives this status, and leaves a message that contains `part`. */
#define CHECK_FAILS(call, want, part) tap_check_status(TAP_AT(#call), (call), (want), (part))

/* The call refuses a null argument, and names it. */
#define CHECK_NULL(call, name)                                                                     \
    tap_check_status(TAP_AT(#call), (call), UNI20_ERROR_NULL_ARGUMENT, name " is ")

/* Fails the test with a printf-style message. */
#define FAIL(...) tap_fail(__FILE__, __LINE__, __VA_ARGS__)

/* Marks the running test as skipped, unless a check fails. The caller then returns. */
void tap_skip(const char *reason);

/* Prints a comment line. */
void tap_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the program, as a failure. For when no later test could mean anything. */
void tap_bail_out(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* Whether a check of the running test has failed. */
bool tap_failed(void);

/* Run a function when the test, or the last test, is over; the latest first. Main thread only. */
void tap_after_test(void (*function)(void));
void tap_after_all(void (*function)(void));

/* What the macros call. */
void tap_register(tap_test *test);
void tap_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool tap_check(const char *file, int line, const char *text, bool passed);
bool tap_check_integer(const char *file, int line, const char *text, int64_t got, int64_t want);
bool tap_check_pointer(const char *file, int line, const char *text, const void *got,
                       const void *want);
bool tap_check_string(const char *file, int line, const char *text, const char *got,
                      const char *want);
bool tap_check_contains(const char *file, int line, const char *text, const char *got,
                        const char *part);
bool tap_check_status(const char *file, int line, const char *text, uni20_status got,
                      uni20_status want, const char *part);

UNI20__END_DECLS

#endif
