/* What the kernels that write a piece of a table are given. */
#ifndef UNI20_RAGGED_PIECE_H
#define UNI20_RAGGED_PIECE_H

#include <uni20/compiler.h>

UNI20__BEGIN_DECLS

enum {
    UNI20__PIECE_THREADS = 256,
    /* A launch copies all of its kernel's parameters, so a small piece has a kernel that takes
     * fewer. */
    UNI20__SMALL_PIECE = 250,
    UNI20__MIDDLE_PIECE = 1020,
    UNI20__LARGE_PIECE = 8186 /* words: parameters end at 32,764 bytes */
};

typedef struct uni20__piece_head {
    uint32_t *to;
    uint64_t count; /* of the words that follow */
} uni20__piece_head;

/* For the three sizes. They exist only in a build with CUDA. */
extern const void *const uni20__piece_kernels[];

UNI20__END_DECLS

#endif
