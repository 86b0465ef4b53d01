/* The cases of bench/contract_cases.txt. */
#ifndef UNI20_BENCH_CONTRACT_CASES_H
#define UNI20_BENCH_CONTRACT_CASES_H

#include "bench/cases.h"

enum {
    CONTRACT_A,
    CONTRACT_B,
    CONTRACT_C,
    CONTRACT_OPERANDS,
    CONTRACT_LETTERS = 'z' + 1
};

typedef struct contract_case {
    char name[64], text[BENCH_CASE_TEXT];
    char labels[CONTRACT_OPERANDS][UNI20_MAX_RANK + 1];
    bool conjugate[CONTRACT_OPERANDS], real[CONTRACT_OPERANDS];
    int64_t extents[CONTRACT_LETTERS]; /* by letter */
} contract_case;

/* Sets the labels from a field such as ik',kj*->ij. A prime makes an input real in any dtype, and a
 * star conjugates it. False if the field is malformed or NULL. */
bool contract_labels_parse(contract_case *c, const char *text);

/* Sets the extents from a field such as i=2,j=3. False if it is malformed or NULL. */
bool contract_extents_parse(contract_case *c, const char *text);

/* For free(). */
contract_case *contract_cases_read(int *count, const char *path);

#endif
