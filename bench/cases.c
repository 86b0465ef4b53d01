#include "bench/cases.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static const char *parse_line(void *made, char *line, bench_case_parser *parse)
{
    char *fields[BENCH_CASE_FIELDS], *rest;
    for (int i = 0; i < BENCH_CASE_FIELDS; ++i)
        fields[i] = strtok_r(i == 0 ? line : NULL, blanks, &rest);
    const char *fault = parse(made, fields);
    return !fault && strtok_r(NULL, blanks, &rest) ? "there is text after the last field" : fault;
}

const char *bench_case_text(char text[BENCH_CASE_TEXT], char *const fields[BENCH_CASE_FIELDS])
{
    const int length = snprintf(text, BENCH_CASE_TEXT, "%s %s", fields[1], fields[2]);
    return length < BENCH_CASE_TEXT ? NULL : "the line is too long";
}

void *bench_read_cases(int *count, const char *path, size_t size, bench_case_parser *parse)
{
    FILE *file = fopen(path, "r");
    if (!file)
        bench_fail("cannot read %s: %s", path, strerror(errno));
    char *cases = NULL, *line = NULL;
    size_t capacity = 0, used = 0;
    for (int number = 1; getline(&line, &capacity, file) >= 0; ++number) {
        line[strcspn(line, "#")] = '\0';
        if (!line[strspn(line, blanks)])
            continue;
        char *more = realloc(cases, (used + 1) * size);
        if (!more)
            bench_fail("out of memory");
        cases = more;
        const char *fault = parse_line(memset(cases + used++ * size, 0, size), line, parse);
        if (fault)
            bench_fail("%s:%d: %s", path, number, fault);
    }
    free(line);
    fclose(file);
    if (used == 0)
        bench_fail("%s holds no case", path);
    *count = (int)used;
    return cases;
}
