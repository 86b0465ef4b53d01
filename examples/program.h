/* What the examples share as programs: options, and errors, any of which ends the program. */
#ifndef UNI20_EXAMPLES_PROGRAM_H
#define UNI20_EXAMPLES_PROGRAM_H

#include <uni20/uni20.h>

/* An option sets one of its four places. A number lies from `least` to `most`, and a flag takes no
 * value. */
typedef struct program_option {
    const char *name;
    double least, most;
    int64_t *whole;
    double *real;
    const char **text;
    bool *flag;
    const char *const *choices; /* all that `text` may be, ending with NULL; or NULL for anything */
    bool required;
} program_option;

enum {
    MOST_OPTIONS = 32
};

/* Reads the command line, and opens the device that it names. `usage` lists the options, to which
 * this adds --device and --help. */
uni20_device *start_program(int argc, char **argv, const char *usage, const program_option *options,
                            int count);

/* The steps of start_program(), for a program that opens its device itself. The first exits if it
 * finds --help; the second gives the device's name. */
void offer_help(int argc, char **argv, const char *usage);
const char *read_options(int argc, char **argv, const program_option *options, int count);

/* Closes the device, and makes sure that the output was written. */
void finish_program(uni20_device *device);

/* If set, runs between an error's message and the exit. */
extern void (*on_failure)(int exit_status);

_Noreturn void die(const char *message);
__attribute__((format(printf, 1, 2))) _Noreturn void die_with(const char *format, ...);
void check(uni20_status status);

/* Zeroed host memory, for free(). */
void *allocate(int64_t count, size_t size);

/* A time in seconds. */
double now(void);

#endif
