/* The permuted copies to measure, and their file format. */
#ifndef UNI20_BENCH_PERMUTE_CASES_H
#define UNI20_BENCH_PERMUTE_CASES_H

#include "bench/cases.h"

/* Axis i of a row-major output is axis `axes[i]` of a row-major source. */
typedef struct permute_case {
    char name[64], text[BENCH_CASE_TEXT];
    int rank;
    int64_t extents[UNI20_MAX_RANK]; /* of the source */
    int axes[UNI20_MAX_RANK];
} permute_case;

/* Reads lines of `name extents axes`, where both lists have commas. Gives an array for free(). */
permute_case *permute_cases_read(int *count, const char *path);

#endif
