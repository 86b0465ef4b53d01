/* The table of figures, and the program's input and output. It builds without CUDA. */
#ifndef UNI20_BENCH_FIGURES_H
#define UNI20_BENCH_FIGURES_H

#include <stdio.h>

#include <uni20/device.h>

UNI20__BEGIN_DECLS

typedef struct bench_setup {
    uni20_device *device; /* a GPU, and the thread's current CUDA device */
    const char *permute_cases, *contract_cases, *sector_cases; /* the paths of readable files */
    const char *floor_cases; /* the same, or NULL for the lists that the targets count */
} bench_setup;

/* Asks for the figures that match a shell pattern. False if none does. */
bool bench_select(const char *pattern);

/* Whether a figure that matches a shell pattern was asked for. */
bool bench_wants(const char *pattern);

/* Lists the figures with their targets. */
void bench_list(FILE *file);

/* Runs each group that has a selected figure, then sums up. False if one went unmeasured. */
bool bench_measure(const bench_setup *setup);

/* Prints a figure on standard output, if it was asked for. */
void bench_report(const char *name, double value);

/* Prints a line on standard error. */
void bench_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints a line on standard error, and ends the program. */
void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* Formats a string, for free(). */
char *bench_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The path of a file in the source tree's bench/, for free(). */
char *bench_find(const char *name);

/* The folder that this program was built in, for free(). */
char *bench_build_folder(void);

UNI20__END_DECLS

#endif
