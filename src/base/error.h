/* The thread's error message, and the checks that begin a public call. */
#ifndef UNI20_BASE_ERROR_H
#define UNI20_BASE_ERROR_H

#include <uni20/status.h>

UNI20__BEGIN_DECLS

/* Marks a function that a lease seldom calls, to keep it out of the usual path. */
#define UNI20__SELDOM __attribute__((cold, noinline))

enum {
    UNI20__MESSAGE_SIZE = 512
};

/* Begins a public call: later messages on this thread start with its name. Fails in the child of a
 * fork, where a lock may be held by a thread that no longer exists, so it must come first. Code
 * inside the library calls internal functions, which leave the name alone. */
uni20_status uni20__enter(const char *call);

const char *uni20__current_call(void);

/* Sets the thread's message to "call: text". */
UNI20__SELDOM void uni20__set_message(const char *format, ...)
    __attribute__((format(printf, 1, 2)));

/* Sets the message, and gives the status: `return uni20__fail(UNI20_ERROR_RANK, "...", ...)`. A
 * macro, so that the compiler and the analyser see which status comes back. */
#define uni20__fail(status, ...) (uni20__set_message(__VA_ARGS__), (status))

/* Fails with UNI20_ERROR_NULL_ARGUMENT, naming the argument. */
#define uni20__fail_null(name) uni20__fail(UNI20_ERROR_NULL_ARGUMENT, "%s is NULL", name)

/* The call's name and message, kept across cleanup or a caller's code that may overwrite them. */
typedef struct uni20__saved_error {
    const char *call;
    char message[UNI20__MESSAGE_SIZE];
} uni20__saved_error;

UNI20__SELDOM void uni20__error_save(uni20__saved_error *saved);
UNI20__SELDOM void uni20__error_restore(const uni20__saved_error *saved);

/* Marks this process as the child of a fork. */
void uni20__mark_forked(void);
bool uni20__is_forked(void);

UNI20__END_DECLS

#endif
