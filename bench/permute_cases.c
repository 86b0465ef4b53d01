#include "bench/permute_cases.h"

#include <errno.h>
#include <stdlib.h>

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

static const char *parse_case(void *made, char *const fields[BENCH_CASE_FIELDS])
{
    permute_case *c = made;
    snprintf(c->name, sizeof c->name, "%s", fields[0]);
    c->rank = parse_list(c->extents, fields[1], 1);
    if (c->rank == 0)
        return "expected 1 to 64 positive extents, with commas between them";
    int64_t axes[UNI20_MAX_RANK];
    if (parse_list(axes, fields[2], 0) != c->rank)
        return "expected as many axes as extents";
    uint64_t seen = 0;
    for (int i = 0; i < c->rank; ++i) {
        if (axes[i] >= c->rank || (seen >> axes[i] & 1))
            return "the axes are not a permutation";
        seen |= UINT64_C(1) << axes[i];
        c->axes[i] = (int)axes[i];
    }
    return bench_case_text(c->text, fields);
}

permute_case *permute_cases_read(int *count, const char *path)
{
    return bench_read_cases(count, path, sizeof(permute_case), parse_case);
}
