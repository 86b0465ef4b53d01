/* A case of contraction, with random operands. */
#ifndef UNI20_BENCH_CONTRACT_PROBLEM_H
#define UNI20_BENCH_CONTRACT_PROBLEM_H

#include "bench/contract_cases.h"

typedef struct contract_problem {
    uni20_stream *stream;
    const contract_case *of;
    char labels[CONTRACT_OPERANDS * (UNI20_MAX_RANK + 2)];
    uni20_tensor owners[CONTRACT_OPERANDS], views[CONTRACT_OPERANDS];
} contract_problem;

void contract_problem_create(contract_problem *p, uni20_stream *stream, const contract_case *c,
                             uni20_dtype dtype);

/* For a bench_task. */
void contract_problem_run(void *context);

/* Checks some elements, the last among them, against dot products. */
void contract_problem_check(const contract_problem *p);

/* Gives the bytes that the operands had. */
double contract_problem_destroy(contract_problem *p);

#endif
