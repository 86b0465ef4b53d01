#include "bench/contract_cases.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool contract_labels_parse(contract_case *c, const char *text)
{
    static const char *const ends[CONTRACT_OPERANDS] = {",", "->", ""};
    for (int k = 0; text && k < CONTRACT_OPERANDS; ++k) {
        const size_t rank = strspn(text, letters);
        if (rank > UNI20_MAX_RANK)
            return false;
        memcpy(c->labels[k], text, rank);
        text += rank;
        c->conjugate[k] = k != CONTRACT_C && *text == '*';
        text += c->conjugate[k];
        c->real[k] = k != CONTRACT_C && *text == '\'';
        text += c->real[k];
        if (strncmp(text, ends[k], strlen(ends[k])) != 0)
            return false;
        text += strlen(ends[k]);
    }
    return text && !*text;
}

bool contract_extents_parse(contract_case *c, const char *text)
{
    while (text && *text && strchr(letters, *text) && text[1] == '=') {
        char *end;
        errno = 0;
        const int64_t extent = c->extents[(int)*text] = strtoll(text + 2, &end, 10);
        if (errno != 0 || extent < 1 || *end != ',')
            return errno == 0 && extent > 0 && !*end;
        text = end + 1;
    }
    return false;
}

static const char *parse_case(void *made, char *const fields[BENCH_CASE_FIELDS])
{
    contract_case *c = made;
    snprintf(c->name, sizeof c->name, "%s", fields[0]);
    if (!contract_labels_parse(c, fields[1]))
        return "expected labels such as ik*,kj->ij";
    if (!contract_extents_parse(c, fields[2]))
        return "expected positive extents such as i=2,j=3,k=4";
    for (int k = 0; k < CONTRACT_OPERANDS; ++k)
        for (const char *label = c->labels[k]; *label; ++label)
            if (c->extents[(int)*label] == 0)
                return "a label has no extent";
    return bench_case_text(c->text, fields);
}

contract_case *contract_cases_read(int *count, const char *path)
{
    return bench_read_cases(count, path, sizeof(contract_case), parse_case);
}
