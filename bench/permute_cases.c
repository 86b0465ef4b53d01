#include "bench/permute_cases.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

/* Gives the length of a list of integers from `least` up, or 0 if the text is not one. */
static int parse_list(int64_t *values, const char *text, int64_t least)
{
    for (int count = 0; text && count < UNI20_MAX_RANK;) {
        char *end;
        errno = 0;
        values[count] = strtoll(text, &end, 10);
        if (end == text || errno != 0 || values[count++] < least)
            return 0;
        if (*end != ',')
            return *end ? 0 : count;
        text = end + 1;
    }
    return 0;
}

/* Gives what is wrong with the line, or NULL. */
static const char *parse_case(permute_case *c, char *line)
{
    char *rest;
    snprintf(c->name, sizeof c->name, "%s", strtok_r(line, blanks, &rest));
    c->rank = parse_list(c->extents, strtok_r(NULL, blanks, &rest), 1);
    if (c->rank == 0)
        return "expected 1 to 64 positive extents, with commas between them";
    int64_t axes[UNI20_MAX_RANK];
    if (parse_list(axes, strtok_r(NULL, blanks, &rest), 0) != c->rank)
        return "expected as many axes as extents";
    uint64_t seen = 0;
    for (int i = 0; i < c->rank; ++i) {
        if (axes[i] >= c->rank || (seen >> axes[i] & 1))
            return "the axes are not a permutation";
        seen |= UINT64_C(1) << axes[i];
        c->axes[i] = (int)axes[i];
    }
    return strtok_r(NULL, blanks, &rest) ? "there is text after the axes" : NULL;
}

permute_case *permute_cases_read(int *count, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        bench_fail("cannot read %s: %s", path, strerror(errno));
    permute_case *cases = NULL;
    char *line = NULL;
    size_t capacity = 0, used = 0;
    for (int number = 1; getline(&line, &capacity, file) >= 0; ++number) {
        line[strcspn(line, "#")] = '\0';
        if (!line[strspn(line, blanks)])
            continue;
        permute_case *more = realloc(cases, (used + 1) * sizeof *cases);
        if (!more)
            bench_fail("out of memory");
        cases = more;
        const char *fault = parse_case(&cases[used++], line);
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
