/* The sizes of the square sectors of some real models, from yastn_benchmarks. */
#ifndef UNI20_BENCH_MODELS_H
#define UNI20_BENCH_MODELS_H

typedef struct bench_model {
    const char *name;
    int sizes[22]; /* up to a zero */
} bench_model;

static const bench_model bench_models[] = {
    {"Heisenberg", {2, 11, 29, 39, 29, 11, 2}},
    {"Heisenberg large", {40, 40, 103, 103, 164}},
    {"Hubbard", {2, 2, 2, 2, 2, 2, 2, 2, 5, 5, 5, 5, 11, 11, 12, 12, 16, 17, 18, 18, 24}},
};

enum {
    BENCH_MODELS = sizeof bench_models / sizeof bench_models[0]
};

#endif
