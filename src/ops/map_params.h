/* What an elementwise operation's kernels and host loops are given. Operand 0 is the output. */
#ifndef UNI20_OPS_MAP_PARAMS_H
#define UNI20_OPS_MAP_PARAMS_H

#include <string.h>

#include "tensor/tile.h"

UNI20_BEGIN_DECLS

enum {
    UNI20__SCALAR_BYTES = 64,
    UNI20__LINE_THREADS = 256
};

/* An element of 16 bytes that is only moved. */
typedef struct uni20__bits128 {
    UNI20_ALIGNAS(16) uint64_t low;
    uint64_t high;
} uni20__bits128;

typedef struct uni20__map_arguments {
    /* The operation's scalars, laid out as a struct of them. */
    UNI20_ALIGNAS(16) unsigned char scalars[UNI20__SCALAR_BYTES];
    char *data[UNI20__MAX_OPERANDS];
    /* Bit i negates the 32-bit word i of each element read. Conjugating this way keeps a NaN's
     * payload, and also serves for two complex numbers that are moved as one element. */
    uint8_t flips[UNI20__MAX_OPERANDS];
} uni20__map_arguments;

/* A loop of one axis. */
typedef struct uni20__map_line {
    uni20__map_arguments arguments;
    uni20__loop_axis axis;
    bool packed; /* every operand is dense, and aligned for the kernel's vectors */
} uni20__map_line;

/* Any other loop. */
typedef struct uni20__map_tiles {
    uni20__map_arguments arguments;
    uni20__tile_plan plan;
} uni20__map_tiles;

/* Runs a line on the host. */
typedef void uni20__map_routine(const uni20__map_line *line);

/* The addresses of one instantiation's kernels. */
typedef struct uni20__map_kernels {
    const void *line, *tiles;
} uni20__map_kernels;

/* An entry of generator/operations.py. The arrays have an item for each of its `elements`. */
typedef struct uni20__map_operation {
    int inputs, scalars;
    bool bitwise;
    uni20__map_routine *const *routines;
    const uni20__map_kernels *kernels; /* NULL in a build without CUDA */
} uni20__map_operation;

/* Applies `flips` to an element of `size` bytes. */
UNI20_INLINE void uni20__map_flip(void *element, size_t size, unsigned flips)
{
    /* A real number of one word is never conjugated. */
    for (size_t i = 1; i < size / sizeof(uint32_t); i += 2) {
        uint32_t word;
        memcpy(&word, (char *)element + i * sizeof word, sizeof word);
        word ^= (uint32_t)(flips >> i) << 31;
        memcpy((char *)element + i * sizeof word, &word, sizeof word);
    }
}

UNI20_END_DECLS

#endif
