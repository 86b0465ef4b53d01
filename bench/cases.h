/* Files of cases: one to a line, in fields with blanks between them. A # starts a comment. */
#ifndef UNI20_BENCH_CASES_H
#define UNI20_BENCH_CASES_H

#include "bench/harness.h"

enum {
    BENCH_CASE_FIELDS = 3,
    BENCH_CASE_TEXT = 2048
};

/* Fills a zeroed case. Gives what is wrong with the fields, or NULL. A missing field is NULL. */
typedef const char *bench_case_parser(void *made, char *const fields[BENCH_CASE_FIELDS]);

/* For a parser's last step: keeps the fields after the name, which are what PyTorch is asked. */
const char *bench_case_text(char text[BENCH_CASE_TEXT], char *const fields[BENCH_CASE_FIELDS]);

/* An array of cases of `size` bytes, for free(). A bad line ends the program. */
void *bench_read_cases(int *count, const char *path, size_t size, bench_case_parser *parse);

#endif
