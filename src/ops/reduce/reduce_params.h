/* What the kernels and host loops of a reduction to one element are given. */
#ifndef UNI20_OPS_REDUCE_PARAMS_H
#define UNI20_OPS_REDUCE_PARAMS_H

#include <uni20/kernel/map_params.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__REDUCE_INPUTS = 2,
    UNI20__REDUCE_THREADS = UNI20__TILE_THREADS,
    UNI20__REDUCE_BATCH = 4, /* vectors that a thread loads before it uses the first */
    UNI20__REDUCE_MOST_BLOCKS = 4096,
    UNI20__TOTAL_PARTS = 3,
    UNI20__REDUCE_STRETCH = 16 /* terms that the host adds plainly, between compensated sums */
};

/* What is known of some elements. Each reduction has its own use for the parts; all zero stands for
 * no elements, and an element that is zero changes nothing. */
typedef struct uni20__total {
    double parts[UNI20__TOTAL_PARTS];
} uni20__total;

typedef struct uni20__reduce_arguments {
    char *data[UNI20__REDUCE_INPUTS];
    bool conjugate[UNI20__REDUCE_INPUTS];
    unsigned blocks;      /* of the launch that reads the inputs */
    uni20__total *totals; /* one for each of those blocks; NULL if there is only one */
    char *out;
} uni20__reduce_arguments;

/* A loop of one axis. */
typedef struct uni20__reduce_line {
    uni20__reduce_arguments arguments;
    uni20__loop_axis axis;
    bool packed; /* every input is dense, and aligned for vectors */
} uni20__reduce_line;

/* Any other loop. */
typedef struct uni20__reduce_tiles {
    uni20__reduce_arguments arguments;
    uni20__tile_grid grid;
    uni20__tile_walk walks[UNI20__REDUCE_INPUTS];
} uni20__reduce_tiles;

typedef struct uni20__reduce_kernels {
    const void *line, *tiles, *totals;
} uni20__reduce_kernels;

/* What a host loop finds in its line's `data`, after the inputs. */
typedef struct uni20__reduce_progress {
    uni20__total total;
    uni20__total lost; /* what rounding has left out of the total */
    bool conjugate[UNI20__REDUCE_INPUTS];
} uni20__reduce_progress;

typedef struct uni20__reduce_routines {
    uni20__map_routine *line;
    void (*finish)(void *out, uni20__total total);
} uni20__reduce_routines;

/* What the generator makes of a reduction. Its arrays are by dtype, from UNI20_F32 on. With two
 * inputs, c64 and c128 then come again, for a second input that is real. */
typedef struct uni20__reduction {
    int inputs;
    bool real; /* the result is */
    const uni20__reduce_routines *routines;
    const uni20__reduce_kernels *kernels; /* NULL without CUDA */
} uni20__reduction;

UNI20__END_DECLS

#endif
