/* The files of block_dmrg: its checkpoint, and its table of measurements. */
#ifndef UNI20_EXAMPLES_BLOCK_FILES_H
#define UNI20_EXAMPLES_BLOCK_FILES_H

#include "block_sweep.h"

enum {
    MOST_STEPS = 64, /* that the program chooses by itself */
    REMEMBERED = 5
};

typedef struct settings {
    const char *model, *csv, *checkpoint;
    int64_t sites, bond, sweeps, steps;
    double u;
    bool profile;
} settings;

/* All that decides the next sweep, besides the state. */
typedef struct progress {
    int64_t sweeps, steps, bond;
    int64_t steady;                         /* sweeps since the widest bond last changed */
    double discarded, energies[REMEMBERED]; /* the latest first */
} progress;

void save_run(const dmrg *d, const progress *p, const settings *s);

/* Gives false, and sets nothing, if there is no checkpoint yet. */
bool resume_run(dmrg *d, progress *p, uni20_stream *stream, const model *chain, const settings *s);

/* Ends the program now if the table could not be written later, or would replace the checkpoint. */
void check_csv(const settings *s);

/* Measures the state, after which `d` can only be destroyed. */
void write_csv(const char *path, dmrg *d);

#endif
